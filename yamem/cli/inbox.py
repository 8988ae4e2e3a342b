"""inbox, inbox keep and inbox drop."""

import click

from yamem import output
from yamem.cli.common import Command, Group, emit, emit_all_written, memory, say, scope_option, text_of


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
