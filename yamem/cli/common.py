"""What all commands share: common options, opening the memory, and printing."""

import errno
import json
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Any, TextIO, TypeVar, cast

import click

from yamem import plumbing
from yamem.budget import MAX_TEXT_BYTES
from yamem.cli import terminal
from yamem.errors import YamemError
from yamem.memory import Entry, Memory

Function = TypeVar("Function", bound=Callable[..., Any])
POSITIVE = click.IntRange(min=1)
#: Put before a note that starts with a dash while click parses, so that it is not taken for an option.
_AS_TEXT = "\0"

#: The scope of a command that reads. `write_options` has that of a command that writes.
scope_option = click.option("--scope", help="Only this scope; `all` for any. Default: the focus.")
field_option = click.option(
    "-f", "--field", "fields", multiple=True, metavar="KEY=VALUE", help="Set a field."
)
personal_option = click.option(
    "--personal", is_flag=True, help="Save it in your personal memory, for all projects."
)
description_option = click.option(
    "--description", metavar="TEXT", help="What is in the topic, and when to open it."
)
attach_option = click.option("--attach", metavar="FILE", help="Keep this file with the words about it.")
everywhere_option = click.option("--everywhere", is_flag=True, help="In every memory that you have opened.")


def _keep(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[str(option.name)] = value


def dir_option() -> click.Option:
    return click.Option(
        ["--dir"], metavar="PATH", expose_value=False, callback=_keep, help="The memory's folder."
    )


class Command(click.Command):
    """Takes `--dir` and `--json`, and notes that start with a dash."""

    def __init__(self, *args: Any, prints_data: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(dir_option())
        if prints_data:
            as_json = click.Option(
                ["--json"], is_flag=True, expose_value=False, callback=_keep, help="Print JSON."
            )
            self.params.append(as_json)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        def is_text(arg: str) -> bool:
            return arg.startswith("-") and not re.match(r"--?$|--?[A-Za-z][\w-]*(?:=|$)|-\d+$", arg)

        def restored(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(restored, value))
            return value.removeprefix(_AS_TEXT) if isinstance(value, str) else value

        rest = super().parse_args(ctx, [(_AS_TEXT if is_text(arg) else "") + arg for arg in args])
        ctx.params = {name: restored(value) for name, value in ctx.params.items()}
        return rest


class Group(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., Any]], Command]:
    return click.command(name, cls=Command, **settings)


def write_options(function: Function) -> Function:
    scope = click.option("--scope", help="dimension/value pairs; `all` for none. Default: the focus.")
    tags = click.option("--tag", "tags", multiple=True, help="Add a tag.")
    private = click.option("--private", is_flag=True, help="Keep it out of git, for you alone.")

    @wraps(function)
    def with_privacy(*args: Any, private: bool, fields: tuple[str, ...], **options: Any) -> Any:
        return function(*args, fields=(*fields, "private=true") if private else fields, **options)

    return field_option(tags(scope(private(cast(Function, with_privacy)))))


def pairs(given: Iterable[str]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for pair in given:
        key, sign, value = pair.partition("=")
        if not sign:
            raise click.UsageError("A field is given as key=value.")
        fields.setdefault(key, []).append(value)
    return fields


def text_of(argument: str, most_bytes: int = MAX_TEXT_BYTES) -> str:
    """The argument, or standard input for `-`."""
    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(2 * most_bytes + 1)  # Windows line ends may double a text's size
    if len(data) > 2 * most_bytes or len(data.replace(b"\r\n", b"\n").strip()) > most_bytes:
        raise YamemError(f"Standard input is over {most_bytes:,} bytes. Save a summary and the file's path.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise YamemError("Standard input is not UTF-8 text.") from None


def named_dir() -> Path | None:
    named = click.get_current_context().meta.get("dir")
    return Path(named) if named else None


def memory(personal: bool = False, everywhere: bool = False) -> Memory:
    """Open the memory, and print its warnings when the command ends.

    With `personal` or `everywhere`, the current folder need not have a memory: another one is opened
    instead.
    """
    try:
        opened = Memory.open(named_dir())
    except YamemError:
        known = plumbing.known_memory_folders() if everywhere else []
        if named_dir() or not (personal or known):
            raise
        opened = Memory.open(known[0]) if known else Memory.open_personal()
    opened.parallel = True
    if _may_draw(sys.stderr):
        opened.progress = click.get_current_context().with_resource(progress("Indexing"))
    elif sys.stderr.isatty():
        opened.progress = _show_progress
    click.get_current_context().call_on_close(lambda: say(*opened.notices, *map(str, opened.warnings[:5])))
    return opened


def _show_progress(done: int, total: int) -> None:
    line = f"Indexing {done:,} of {total:,} files"
    click.echo("\r" + (line if done < total else " " * len(line) + "\r"), nl=False, err=True)


def progress(label: str, at_once: bool = False) -> AbstractContextManager[Callable[[int, int], None]]:
    return terminal.progress_bar(label, _may_draw(sys.stderr), at_once)


def _may_draw(stream: TextIO) -> bool:
    return terminal.is_for_people(stream) and not wants_json()


def is_styled() -> bool:
    return _may_draw(sys.stdout)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def say(*messages: str) -> None:
    for message in messages:
        click.echo(message, err=True)


def put(text: str | bytes, end_line: bool = True) -> None:
    try:
        click.echo(text, nl=end_line)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        # Windows reports a closed pipe as EINVAL. Raised as EPIPE, it makes click end quietly.
        raise OSError(errno.EPIPE, error.strerror) from error


def emit(data: object, text: str, matches: Iterable[str] = ()) -> None:
    """Print a result as JSON if that was asked for, else as text. A terminal marks the `matches`."""
    if wants_json():
        plain = sys.stdout.encoding.lower() != "utf-8"
        put(json.dumps(data, ensure_ascii=plain, indent=2, default=lambda one: one.to_json()))
    elif text and is_styled():
        terminal.print_styled(text, matches)
    elif text:
        put(text)


def emit_written(entry: Entry, where: bool = True) -> None:
    emit(entry, entry.id)
    say_written(entry, where)


def emit_all_written(entries: list[Entry], where: bool = True) -> None:
    emit(entries, "\n".join(entry.id for entry in entries))
    for entry in entries:
        say_written(entry, where)


def say_written(entry: Entry, where: bool = True) -> None:
    if where:
        say(f"In {entry.path}:{entry.line}" + (f", scope {entry.scope}." if entry.scope else "."))
    say(*entry.notices)
