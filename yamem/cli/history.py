"""inbox, import --history and distill."""

import sys

import click

from yamem import output
from yamem.cli.common import (
    POSITIVE,
    Command,
    Group,
    command,
    emit,
    emit_all_written,
    memory,
    progress,
    say,
    scope_option,
    text_of,
)
from yamem.errors import YamemError
from yamem.output import counted


def import_history(dry_run: bool) -> None:
    with progress("Reading") as report:
        found = memory().import_history(dry_run=dry_run, progress=report)
    sources = ", ".join(
        f"{counted(number, 'session')} of {host}" for host, number in found["sessions"].items()
    )
    added = f"{'Would add' if dry_run else 'Added'} {counted(found['records'], 'record')} from {sources}."
    lines = [added if sources else "Nothing new."]
    lines += [_proposed(found["proposals"])] if found["proposals"] else []
    emit(found, "\n".join([*lines, *found["notices"]]))


def _proposed(ids: list[str]) -> str:
    return f"Found {counted(len(ids), 'proposal')}." + (" See `yamem inbox`." if ids else "")


@command()
@click.option(
    "--via",
    metavar="HOST",
    default="",
    help="claude, codex, gemini, opencode or loop. Default: the last used.",
)
@click.option("--model", metavar="NAME", default="", help="The model. Default: the host's own.")
@click.option("--since", metavar="DATE", help="Read the history from this day on again.")
@click.option("--max-bytes", type=POSITIVE, metavar="N", help="Send at most this much. Default: 200000.")
@click.option("--yes", is_flag=True, help="Send without asking.")
def distill(via: str, model: str, since: str | None, max_bytes: int | None, yes: bool) -> None:
    """Have a model propose notes from the history."""
    from yamem.distill import distill

    def confirm(plan: str) -> bool:
        say(plan)
        if not (yes or sys.stdin.isatty()):
            raise YamemError("Nothing was sent. If the user agrees, run it again with `--yes`.")
        return yes or click.confirm("Send it?", err=True)

    with progress("Distilling") as report:
        done = distill(
            memory(), via=via, model=model, since=since, max_bytes=max_bytes, confirm=confirm, progress=report
        )
    lines = [_proposed(done["proposals"])] if done["requests"] else ["Nothing was sent."]
    if done["rejected"]:
        lines.append(f"Rejected {counted(done['rejected'], 'proposal')} that no quote backed.")
    if done["requests"] and done["left"]:
        lines.append(f"Still unread: {counted(done['left'], 'record')}. `yamem distill` goes on from here.")
    emit(done, "\n".join(lines) if done["plan"] else "Nothing new to read.")


class Inbox(Command, Group):
    """A group that is a command too, so that `yamem inbox --json` lists."""


@click.group(cls=Inbox, invoke_without_command=True)
@scope_option
def inbox(scope: str | None) -> None:
    """List what sessions found and nobody has saved."""
    if not click.get_current_context().invoked_subcommand:
        found = memory().inbox(scope=scope)
        emit(found, output.inbox(found))


@inbox.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--text", default="", help="Better words for a single proposal.")
@click.option("--drop", "dropped", multiple=True, metavar="ID", help="Dismiss this one in the same call.")
def keep(ids: tuple[str, ...], text: str, dropped: tuple[str, ...]) -> None:
    """Make proposals notes."""
    opened = memory()
    emit_all_written(opened.inbox_keep(*ids, text=text_of(text)))
    if dropped:
        say(f"Dropped {output.counted(len(opened.inbox_drop(*dropped)), 'proposal')}.")


@inbox.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
def drop(ids: tuple[str, ...]) -> None:
    """Dismiss proposals for good."""
    dropped = memory().inbox_drop(*ids)
    emit(dropped, f"Dropped {output.counted(len(dropped), 'proposal')}.")


@command("auto-tidy", prints_data=False, hidden=True)
def auto_tidy() -> None:
    """Tidy and distill unattended. The stop hook starts this in the background."""
    from yamem.distill import unattended

    unattended.run(memory())
