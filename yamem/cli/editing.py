"""set, verify, forget and undo."""

import click

from yamem.cli.common import command, emit, emit_written, field_option, memory, pairs, text_of


@command("set")
@click.argument("id")
@click.argument("changes", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--text", help="Replace the entry's text.")
@field_option
def set_entry(id: str, changes: tuple[str, ...], text: str | None, fields: tuple[str, ...]) -> None:
    """Change an entry. `KEY=` removes a field."""
    emit_written(memory().set(id, pairs(changes + fields), text=text and text_of(text)))


@command()
@click.argument("id")
@field_option
def verify(id: str, fields: tuple[str, ...]) -> None:
    """Note that an entry still holds today."""
    emit_written(memory().verify(id, pairs(fields)))


@command()
@click.argument("id")
@click.option("--erase", is_flag=True, help="Delete it for good, with the index and all undo copies.")
def forget(id: str, erase: bool) -> None:
    """Move an entry to the archive."""
    emit_written(memory().forget(id, erase=erase), where=not erase)


@command()
def undo() -> None:
    """Take back the last change, byte for byte."""
    undone = memory().undo()
    emit(undone, f"Took back `{undone['undone']}` in {', '.join(undone['paths'])}.")
