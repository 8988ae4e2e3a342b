"""What is happening in a session, as words, commands and paths."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from yamem.search import error_lines, shell

#: Of the text that an edit writes, and of the text that it replaces, this much is read.
LONGEST_CHANGE = 4000


class Cause(StrEnum):
    """What brought a note."""

    WAKE = "wake"
    PROMPT = "prompt"
    COMMAND = "command"
    READ = "read"
    EDIT = "edit"
    FAILURE = "failure"
    #: The note's own `when` line.
    TRIGGER = "trigger"
    GUARD = "guard"


class Moment(NamedTuple):
    cause: Cause
    #: What to search for.
    words: str
    command: str = ""
    #: The files that are read, run or changed, from the project's top.
    paths: Sequence[str] = ()

    def is_named_in(self, note: str) -> bool:
        """Whether the note spells out this very command, error code or file."""
        if self.cause is Cause.FAILURE:
            return not error_lines.codes_in(self.words).isdisjoint(error_lines.codes_in(note))
        steps = shell.steps(self.command) if self.cause is Cause.COMMAND else []
        if steps and any(shell.runs(spelled, steps) for spelled in shell.commands_in(note)):
            return True
        named = shell.paths_in(note) if self.paths else []
        return any(shell.is_at(path, spelled) for path in self.paths for spelled in named)


def of_action(command: str, paths: Sequence[str], change: str | None = None) -> Moment:
    """`change` is the old and new text of an edit, or None if the action is no edit."""
    paths = [*paths, *shell.named_paths(command)]
    # The folders above a file's own are those of half the project.
    names = " ".join(" ".join(path.split("/")[-2:]) for path in paths)
    if change is not None:
        return Moment(Cause.EDIT, f"{names}\n{change[:LONGEST_CHANGE]}", command, paths)
    if shell.only_looks(command) or shell.asks_for_help(command):
        return Moment(Cause.READ, names, command, paths)
    words = (" ".join(word.split("/")[-2:]) for step in shell.steps(command) for word in step)
    return Moment(Cause.COMMAND, " ".join(words), command, paths)


def of_failure(command: str, output: str, failed: bool | None) -> Moment:
    """`failed` is None where the host does not say."""
    lines = error_lines.printed_trouble(output, surely_failed=bool(failed))
    return Moment(Cause.FAILURE, "\n".join([*lines, shell.main_program(command)]) if lines else "", command)
