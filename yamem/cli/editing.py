"""edit, set, move, verify, forget and undo."""

import os
import shlex
import subprocess
from pathlib import Path

import click

from yamem import plumbing
from yamem.cli.common import (
    command,
    description_option,
    emit,
    emit_all_written,
    emit_written,
    field_option,
    memory,
    pairs,
    text_of,
)
from yamem.errors import YamemError

#: How an editor is told a file and a line, where that is not `+LINE FILE`.
_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor"), ("--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx"), ("{file}:{line}",)),
    "notepad": ("{file}",),
}


@command(prints_data=False)
@click.argument("id")
def edit(id: str) -> None:
    """Open an entry in your editor, at its line."""
    file, line = plumbing.place_of(memory(), id)
    named = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not named:
        raise YamemError(f"Set EDITOR to your editor's command. The entry is at {file}:{line}.")
    try:
        editor = [word.strip('"') for word in shlex.split(named, posix=os.name != "nt")]
    except ValueError as error:
        raise YamemError(f"The editor's command, {named}, cannot be read: {error}.") from None
    place = _AT_LINE.get(Path(editor[0]).stem.lower(), ("+{line}", "{file}"))
    done = subprocess.run([*editor, *(word.format(file=file, line=line) for word in place)])
    click.get_current_context().exit(done.returncode)


@command("set")
@click.argument("id")
@click.argument("changes", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--text", help="Replace the entry's text.")
@field_option
def set_entry(id: str, changes: tuple[str, ...], text: str | None, fields: tuple[str, ...]) -> None:
    """Change an entry. `KEY=` removes a field."""
    emit_written(memory().set(id, pairs(changes + fields), text=text and text_of(text)))


@command()
@click.argument("id", nargs=-1, required=True)
@click.option("--topic", metavar="NAME", required=True, help="The topic, which may be new.")
@description_option
def move(id: tuple[str, ...], topic: str, description: str | None) -> None:
    """File notes in a topic."""
    emit_all_written(memory().move(id, topic=topic, description=description))


@command()
@click.argument("id", nargs=-1, required=True)
@field_option
def verify(id: tuple[str, ...], fields: tuple[str, ...]) -> None:
    """Note that entries still hold today."""
    if len(id) == 1:
        emit_written(memory().verify(id[0], pairs(fields)))
    else:
        emit_all_written(memory().verify_all(id, pairs(fields)))


@command()
@click.argument("id", nargs=-1, required=True)
@click.option("--erase", is_flag=True, help="Delete it for good, with the index and all undo copies.")
def forget(id: tuple[str, ...], erase: bool) -> None:
    """Move entries to the archive."""
    if len(id) == 1:
        emit_written(memory().forget(id[0], erase=erase), where=not erase)
    else:
        emit_all_written(memory().forget_all(id, erase=erase), where=not erase)


@command()
@click.argument("id")
def restore(id: str) -> None:
    """Bring back an archived note, or reopen a task."""
    emit_written(memory().restore(id))


@command()
def undo() -> None:
    """Take back the last change, byte for byte."""
    undone = memory().undo()
    emit(undone, f"Took back `{undone['undone']}` in {', '.join(undone['paths'])}.")
