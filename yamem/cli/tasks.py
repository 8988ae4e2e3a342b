"""task add, list, start, wait, note, done and drop."""

from typing import Any

import click

from yamem.cli.common import (
    POSITIVE,
    Group,
    attach_option,
    emit,
    emit_written,
    everywhere_option,
    field_option,
    is_styled,
    memory,
    pairs,
    personal_option,
    put,
    scope_option,
    text_of,
    write_options,
)
from yamem.cli.terminal import print_tasks
from yamem.output import task_list, task_row


@click.group(cls=Group)
def task() -> None:
    """Keep the backlog."""


@task.command()
@click.argument("text")
@click.option("--due", metavar="DATE", help="A date, or a time such as 3d.")
@click.option("--idea", is_flag=True, help="Put it under Ideas.")
@write_options
@personal_option
def add(text: str, fields: tuple[str, ...], **options: Any) -> None:
    """Add a task."""
    emit_written(memory(options["personal"]).task_add(text_of(text), fields=pairs(fields), **options))


@task.command()
@click.argument("id")
@click.argument("text")
def step(id: str, text: str) -> None:
    """Add a step. `task done WORDS` ticks it."""
    emit_written(memory().task_step(id, text_of(text)))


@task.command("list")
@scope_option
@click.option("--all", is_flag=True, help="Add the finished tasks.")
@click.option("--ready", is_flag=True, help="Only those that can be done now.")
@click.option("--mine", is_flag=True, help="Only those whose owner is you.")
@everywhere_option
@click.option("--page", type=POSITIVE, metavar="N", default=1, help="A later page of the text.")
@click.option("--ics", is_flag=True, help="Print those with a date as a calendar file.")
def list_tasks(page: int, ics: bool, **options: Any) -> None:
    """List open tasks, the most pressing first."""
    opened = memory(everywhere=options["everywhere"])
    tasks = opened.task_list(**options)
    if ics:
        put(opened.task_calendar(tasks).encode(), end_line=False)
    elif tasks and page == 1 and is_styled():
        print_tasks(map(task_row, tasks))
    else:
        emit(tasks, task_list(opened, tasks, options["scope"], page))


@task.command()
@click.argument("id")
def start(id: str) -> None:
    """Claim a task and mark it as in progress."""
    emit_written(memory().task_start(id))


@task.command()
@click.argument("id")
@click.argument("reason", default="")
def wait(id: str, reason: str) -> None:
    """Mark a task as waiting for something."""
    emit_written(memory().task_wait(id, text_of(reason)))


@task.command()
@click.argument("id")
@click.argument("text")
@click.option("--kind", type=click.Choice(["attempt", "finding", "blocker"]), help="What the note is.")
@click.option("--next", metavar="TEXT", help="The next step.")
@attach_option
@field_option
def note(id: str, text: str, fields: tuple[str, ...], **options: Any) -> None:
    """Add to a task's journal."""
    emit_written(memory().task_note(id, text_of(text), fields=pairs(fields), **options), where=False)


@task.command()
@click.argument("id")
@click.argument("result", default="")
@click.option("--unchecked", is_flag=True, help="Finish it though its `check` has not passed.")
@field_option
def done(id: str, result: str, fields: tuple[str, ...], unchecked: bool) -> None:
    """Finish a task and archive it."""
    emit_written(memory().task_done(id, text_of(result), fields=pairs(fields), unchecked=unchecked))


@task.command()
@click.argument("id")
@click.argument("reason", default="")
@field_option
def drop(id: str, reason: str, fields: tuple[str, ...]) -> None:
    """Give a task up and archive it."""
    emit_written(memory().task_drop(id, text_of(reason), fields=pairs(fields)))
