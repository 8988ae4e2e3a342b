"""wake, recall, show, remember, log, sleep and focus."""

import os
from typing import Any

import click

from yamem import output
from yamem.cli.common import (
    POSITIVE,
    Group,
    attach_option,
    command,
    description_option,
    emit,
    emit_written,
    everywhere_option,
    memory,
    pairs,
    personal_option,
    say,
    say_written,
    scope_option,
    text_of,
    write_options,
)
from yamem.output import focus_stack


@command()
@click.option("--budget", type=POSITIVE, metavar="BYTES", help="Default: 9,500.")
@click.option("--scope", help="Only this scope. Default: the focus.")
def wake(budget: int | None, scope: str | None) -> None:
    """Print what a new session must know."""
    digest = memory().wake(budget=budget, scope=scope)
    emit(digest.to_json(), digest.text)


@command()
@click.argument("query", nargs=-1)
@scope_option
@click.option("--tag", "tags", multiple=True, help="Only entries with this tag.")
@click.option("--type", multiple=True, help="Only this type, such as rule, lesson, task or diary.")
@click.option("--since", metavar="DATE", help="From a date, or for a time such as 7d.")
@click.option("--until", metavar="DATE", help="Up to a date.")
@click.option("--fresh", is_flag=True, help="Leave out all that is stale, changed, disputed or guessed.")
@click.option("--analogies", is_flag=True, help="Add other scopes' entries, labelled.")
@click.option("--all", is_flag=True, help="Add superseded, forgotten and expired entries.")
@click.option("--history", is_flag=True, help="Search past sessions instead of the notes.")
@click.option("--limit", type=POSITIVE, metavar="N", help="Default: 10.")
@click.option("--budget", type=POSITIVE, metavar="BYTES", help="Default: 8,000.")
@click.option("--page", type=POSITIVE, metavar="N", default=1, help="The next hits.")
@everywhere_option
def recall(query: tuple[str, ...], **options: Any) -> None:
    """Search the memory, or list its newest entries."""
    # With `semantic`, starting numpy's threads costs more than they save. A background build that this
    # command starts inherits the setting, and so takes only one core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    found = memory(everywhere=options["everywhere"]).recall(text_of(" ".join(query)), **options)
    emit(found, found.text, output.words_to_mark(" ".join(query)))


@command()
@click.argument("id")
@click.option("--page", type=POSITIVE, metavar="N", default=1, help="A later page.")
@click.option("--log", is_flag=True, help="Print the entry's versions instead.")
def show(id: str, page: int, log: bool) -> None:
    """Print an entry, a task, a topic or a file."""
    if log:
        versions = memory().versions(id)
        emit([version._asdict() for version in versions], output.versions(versions))
        return
    shown = memory().show(id, page=page)
    emit(shown.to_json(), shown.text)


@command()
@click.argument("text")
@click.option("--topic", metavar="NAME", help="File it in this topic, which may be new.")
@description_option
@click.option("--rule", is_flag=True, help="Give it to every session.")
@click.option("--guard", metavar="WORDS", help="Stop a command with these words once, to show the note.")
@click.option("--supersedes", metavar="ID", help="Archive the entry that this one replaces.")
@write_options
@personal_option
def remember(text: str, fields: tuple[str, ...], **options: Any) -> None:
    """Save a lasting fact, rule, lesson or recipe."""
    entry = memory(options["personal"]).remember(text_of(text), fields=pairs(fields), **options)
    emit_written(entry)
    say(*output.similar(entry), *output.how_to_file(entry))


@command()
@click.argument("text")
@write_options
@personal_option
@attach_option
def log(text: str, fields: tuple[str, ...], **options: Any) -> None:
    """Add what just happened to the diary."""
    emit_written(memory(options["personal"]).log(text_of(text), fields=pairs(fields), **options))


@command()
@click.argument("summary", default="")
@click.option("--next", metavar="TEXT", default="", help="What the next session should do first.")
@click.option("--pressure", metavar="TEXT", help="One line on what must not slip again.")
@click.option("--outcome", multiple=True, metavar="ID=RESULT", help="How a lesson or trait turned out.")
@click.option("--serves", help="What the work was for: request, value, growth, upkeep or noise.")
@write_options
def sleep(summary: str, next: str, fields: tuple[str, ...], outcome: tuple[str, ...], **options: Any) -> None:
    """End a piece of work with a handoff."""
    options["outcomes"] = {id: results[-1] for id, results in pairs(outcome).items()}
    slept = memory().sleep(text_of(summary), next=text_of(next), fields=pairs(fields), **options)
    emit(slept.to_json(), slept.handoff.id if slept.handoff else "")
    if slept.handoff:
        say_written(slept.handoff)
    else:
        say('No handoff was written. To leave one: yamem sleep "DONE" --next "NEXT"')
    say(*slept.notices)


@click.group(cls=Group)
def focus() -> None:
    """Keep this session's stack of scopes and tasks."""


@focus.command()
@click.argument("target", required=False)
@click.option("--scope", help="The same as a TARGET that is a scope.")
def push(target: str | None, scope: str | None) -> None:
    """Work on a scope, a task or a role."""
    if bool(target) == bool(scope):
        raise click.UsageError("Name one scope, task or role.")
    stack = memory().focus_push(target or scope or "")
    emit(stack, focus_stack(stack))


@focus.command()
def pop() -> None:
    """Go back to the work that was interrupted."""
    stack = memory().focus_pop()
    emit(stack, focus_stack(stack))


@focus.command("show")
def show_focus() -> None:
    """Print the stack, the current focus first."""
    stack = memory().focus_show()
    emit(stack, focus_stack(stack))
