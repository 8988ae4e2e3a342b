"""How a command ended. This runs after every command, so it decides cheaply whether to search the memory."""

import re
from datetime import datetime
from typing import NamedTuple

from yamem.search.error_lines import sounds_failed
from yamem.search.shell import only_looks
from yamem.store.history import Kind, Record

#: Of a longer output, this many characters are kept from each end, where errors usually are.
KEPT_CHARACTERS = 20_000
_COLOURS = r"\x1b\[[0-9;?]*[A-Za-z]"
_QUOTED = r""""[^"]*"|'[^']*'"""
#: A shell reports only how the last step ended, so `make | tail` and `make; echo done` always pass.
_LATER_STEP = r"[|;\n]\s*\S"
#: Parts of the words that errors use. The list is broad, because it only decides whether to search.
_SIGNS_OF_TROUBLE = (
    "err", "fail", "fatal", "panic", "exception", "traceback", "fault", "abort", "crash", "kill", "denied",
    "refus", "reject", "forbid", "unauthori", "invalid", "illegal", "unable", "unknown", "unexpected",
    "unrecogni", "undefined", "unresolved", "unreachable", "unavailable", "unsupported", "missing",
    "mismatch", "conflict", "corrupt", "broken", "bad ", "expired", "exceed", "timeout", "timed out", "lock",
    "already", "too many", "too long", "too large", "out of", "reset by", "read-only", "require", "must ",
    "not ", "n't ", "no ", "***", "✗", "✖", "❌",
    "ошибк", "сбой", "отказ", "запрещ", "невозможно", "неверн", "недопустим", "недоступ", "неизвестн",
    "отсутств", "превыш", "истек", "истёк", "уже ", "не ", "нет ",
)  # fmt: skip
#: Gemini CLI puts these around a command's output. It gives no exit code if that is 0.
_GEMINI_WRAPPING = (
    r"(?m)^(?:</?untrusted_context>|Output: (?:\(empty\))?"
    r"|(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*)"
)
_GEMINI_BAD_ENDING = r"(?m)^(?:Exit Code: -?[1-9]|Signal: [A-Z1-9])"


class CommandEnd(NamedTuple):
    #: What the command printed, on both streams.
    output: str
    #: None if the host does not say, or if a later step of the command may have hidden a failure.
    failed: bool | None
    #: The host's id for it, if it has not ended but goes on in the background.
    task: str = ""


def possible_failure(command: str, result: CommandEnd) -> CommandEnd | None:
    """The result as the memory should see it, or None if the command plainly passed."""
    output, failed, _ = result
    if failed is False:
        if not re.search(_LATER_STEP, re.sub(_QUOTED, "''", command.replace("\\\n", " "))):
            return None
        failed = None
    if len(output) > 2 * KEPT_CHARACTERS:
        output = f"{output[:KEPT_CHARACTERS]}\n{output[-KEPT_CHARACTERS:]}"
    output = re.sub(_COLOURS, "", output).strip()
    lowered, program = output.lower(), command.strip().partition(" ")[0]
    # A file or a search result that mentions an error is no failure, unless the program itself complains.
    if not failed and only_looks(command) and not output.startswith(("fatal:", f"{program}:")):
        return None
    if failed or any(sign in lowered for sign in _SIGNS_OF_TROUBLE):
        return CommandEnd(output, failed)
    return None


def as_record(at: datetime, command: str, result: CommandEnd) -> Record:
    if result.task:
        return Record(at, Kind.STARTED, command, result.task)
    failure = possible_failure(command, result)
    if failure and (failure.failed or sounds_failed(failure.output)):
        return Record(at, Kind.FAILED, command, failure.output)
    return Record(at, Kind.PASSED, command)


def failed_by(exit_code: object) -> bool | None:
    return exit_code != 0 if isinstance(exit_code, int) else None


def gemini_result(text: str, could_not_run: bool) -> CommandEnd:
    """Gemini CLI gives a command's ending only inside its text, both to hooks and in its log."""
    if moved := re.search(r"(?m)^Command moved to background \(PID: (\d+)", text):
        return CommandEnd("", None, task=moved[1])
    failed = could_not_run or bool(re.search(_GEMINI_BAD_ENDING, text))
    return CommandEnd(re.sub(_GEMINI_WRAPPING, "", text), failed)
