"""The command tree, and the one place where errors become messages."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path

import click

from yamem import plumbing
from yamem.cli.common import Group, dir_option, say
from yamem.errors import YamemError
from yamem.version import VERSION

#: The commands by section of `--help`, each with the module of this folder that has it.
SECTIONS = {
    "Everyday": {"wake": "everyday", "recall": "everyday", "remember": "everyday", "log": "everyday",
                 "show": "everyday", "task": "tasks", "sleep": "everyday"},
    "Edit": dict.fromkeys(["edit", "set", "move", "verify", "forget", "restore", "undo"], "editing"),
    "Look after": {"ui": "hosts", "inbox": "history", "status": "upkeep", "check": "upkeep", "why": "upkeep",
                   "review": "upkeep", "tidy": "upkeep", "distill": "history", "tags": "upkeep",
                   "embed": "upkeep", "focus": "everyday"},
    "Learn": dict.fromkeys(["outcome", "run", "self"], "learn"),
    "Share": dict.fromkeys(["sync", "bank", "share", "sanitize"], "share"),
    "Set up": dict.fromkeys(["init", "install", "uninstall", "import"], "setup") | {"config": "config"},
    "Machines": {"hook": "hosts", "mcp": "hosts", "loop": "loop"},
}  # fmt: skip
_HIDDEN = {"merge-driver": "share", "index": "hosts", "auto-tidy": "history"}
_MODULES = {name: module for table in (*SECTIONS.values(), _HIDDEN) for name, module in table.items()}
#: Folders of the package that may be deleted. Only the commands that need them are lost.
_OPTIONAL_PARTS = ("loop", "ui", "distill", "importers")


class Commands(Mapping[str, click.Command]):
    """Imports a command when it is asked for, so that one command does not pay for the others."""

    def __getitem__(self, name: str) -> click.Command:
        found = vars(import_module(f"yamem.cli.{_MODULES[name]}")).values()
        commands = [one for one in found if isinstance(one, click.Command)]
        inner = [sub for one in commands if isinstance(one, click.Group) for sub in one.commands.values()]
        return next(one for one in commands if one.name == name and one not in inner)

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class Sections(Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{n:10}", self.commands[n].get_short_help_str(60)) for n in names])


@click.group(
    "yamem",
    cls=Sections,
    commands=Commands(),
    params=[dir_option()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message="yamem %(version)s")
def cli() -> None:
    """Long-term project memory for AI agents, kept as Markdown.

    You need five commands: init, remember, recall, inbox and tidy. Agents and hooks use the rest.

    A TEXT may be `-` for standard input. An ID may also be a path, a topic's name or a unique
    piece of the entry's text.
    """


def _deleted_part(error: Exception) -> str:
    """The name of the deleted folder, if the error comes from importing one."""
    module = error.name if isinstance(error, ImportError) else ""
    for part in _OPTIONAL_PARTS:
        is_deleted = not (Path(__file__).parents[1] / part / "__init__.py").exists()
        if is_deleted and f"{module}.".startswith(f"yamem.{part}."):
            return part
    return ""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A program that reads our output expects UTF-8, whatever the console's code page.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        # On Windows, click would expand `*` and `%NAME%` in the text of a note.
        cli.main(prog_name="yamem", windows_expand_args=False)
    except YamemError as error:
        say(str(error))
    except OSError as error:
        say(f"{error.filename or 'yamem'}: {error.strerror or error}.")
    except Exception as error:
        if part := _deleted_part(error):
            sys.exit(f"This command needs yamem/{part}/, which this copy of yamem does not have.")
        # Only the command's name is logged: its arguments may be the text of a note.
        log = plumbing.log_failure(next((word for word in sys.argv[1:] if word in _MODULES), ""), error)
        if os.environ.get("YAMEM_DEBUG"):
            raise
        say(f"yamem failed unexpectedly ({type(error).__name__}). The traceback is in {log}.")
    sys.exit(1)
