"""Claude Code: projects/FOLDER/SESSION.jsonl. Subagents have files in a folder below, which is not read."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from yamem.history.agent_logs.json_lines import Advance, Json, parsed, rows_of, table, tables, text
from yamem.history.agent_logs.log import Log, Project, end_of_turn, folder_in, local_time
from yamem.history.command_ends import CommandEnd, as_record, failed_by
from yamem.history.typed_words import without_injected
from yamem.store.history import Kind, Record

#: How a tool's result passes on what the user typed when refusing it, or when answering a question.
_USERS_WORDS = (
    r"(?s)The user doesn't want to proceed.*?the user said:\s*(.+?)(?:\n\nNote: The user's next.*)?"
    r"|User has answered your questions: (.+?)(?:\. You can now continue.*)?"
)
#: A row that has none of these holds no words that the prompt hook could have missed.
_SIGNS_OF_TYPING = (
    b"the user said",
    b"User has answered",
    b"queued_command",
    b"queue-operation",
    b'},{"type":"text"',
)
_SHELLS, _EDITORS = ("Bash", "PowerShell"), ("Edit", "Write", "MultiEdit", "NotebookEdit")
#: The working folder is named within this many lines.
_HEAD_LINES = 200


def logs(project: Project) -> Iterator[Log]:
    # A folder is named after the working folder, with dashes for signs, and cut short if that is long.
    beginnings = tuple(_letters(str(top))[:60] for top in project.tops)
    for folder in sorted(folder_in("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*")):
        for file in project.recent(folder, "*.jsonl") if _letters(folder.name).startswith(beginnings) else ():
            began = None
            for row in islice(rows_of(file), _HEAD_LINES):
                began = began or row.get("timestamp")
                if cwd := text(row.get("cwd")):
                    if project.has(cwd) and not row.get("isSidechain"):
                        read = partial(_records, file)
                        yield Log(file.stem, Path(cwd), local_time(began), file.stat().st_size, read)
                    break


def _letters(path: str) -> str:
    return re.sub(r"[^a-z0-9]", "", path.lower())


def _records(file: Path, advance: Advance) -> Iterator[Record]:
    calls: dict[str, tuple[str, str]] = {}
    started: dict[str, str] = {}
    queue = _Queue()
    for row in rows_of(file, advance):
        at, content = local_time(row.get("timestamp")), table(row, "message").get("content")
        if (
            row.get("type") == "user"
            and row.get("promptSource") == "system"
            and not task_ending(text(content))
        ):
            yield Record(at, Kind.SCRIPT, text(content))
            continue
        if any(row.get(key) for key in ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")):
            continue
        for words in queue.typed_in(row):
            yield Record(at, Kind.USER, words)
        if row.get("subtype") == "stop_hook_summary":
            yield end_of_turn(at)
        elif row.get("type") == "assistant":
            yield Record(at, Kind.AGENT, text(content))
            for block in (block for block in tables(content) if block.get("type") == "tool_use"):
                given = table(block, "input")
                subject = given.get("command") or given.get("file_path") or given.get("notebook_path")
                calls[text(block.get("id"))] = text(block.get("name")), text(subject)
        elif results := _results_in(row):
            for block in results:
                for record in _outcome(at, *calls.pop(text(block.get("tool_use_id")), ("", "")), block):
                    started |= {record.detail: record.text} if record.kind is Kind.STARTED else {}
                    yield record
        elif row.get("type") == "user":
            yield Record(at, Kind.SCRIPT if row.get("entrypoint") == "sdk-cli" else Kind.USER, text(content))
        notice = text(content) or text(row.get("content")) or text(table(row, "attachment").get("prompt"))
        if (ending := task_ending(notice)) and ending.task in started:
            yield as_record(at, started.pop(ending.task), ending._replace(task=""))


def _results_in(row: Json) -> list[Json]:
    return [
        block for block in tables(table(row, "message").get("content")) if block.get("type") == "tool_result"
    ]


def _outcome(at: datetime, tool: str, subject: str, result: Json) -> Iterator[Record]:
    output, is_error = text(result.get("content")), bool(result.get("is_error"))
    exit_code = re.match(r"Exit code \d+", output)
    if tool in _EDITORS and not is_error:
        yield Record(at, Kind.EDITED, subject)
    elif tool in _SHELLS and not is_error:
        moved = re.match(r"Command [^\n]*?background[^\n]*?ID: (\w+)", output)
        yield as_record(at, subject, CommandEnd(output, failed=False, task=moved[1] if moved else ""))
    elif tool in _SHELLS and exit_code:  # any other error means that it was refused, and never ran
        yield as_record(at, subject, CommandEnd(output[exit_code.end() :], failed=True))


def task_ending(notice: str) -> CommandEnd | None:
    """How a background command has ended, from the notice that Claude Code sends as a prompt."""
    if not notice.lstrip().startswith("<task-notification>"):
        return None
    parts = dict(re.findall(r"<(task-id|summary)>([^<]*)", notice))
    code = re.search(r"exit code (-?\d{1,10})", parts.get("summary", ""))
    return CommandEnd(parts["summary"], failed_by(int(code[1])), parts.get("task-id", "")) if code else None


class _Queue:
    """Finds what the user typed in the middle of a turn."""

    def __init__(self) -> None:
        self._waiting: list[str] = []
        #: Some versions log a queued prompt twice: as it leaves the queue, and as an attachment.
        self._given: set[str] = set()

    def typed_in(self, row: Json) -> list[str]:
        found = []
        match row.get("operation"), table(row, "attachment").get("type"):
            case "enqueue", _:
                self._waiting.append(text(row.get("content")))
                self._given.discard(self._waiting[-1])
            case "popAll", _:  # the user took them back to edit
                self._waiting.clear()
            case "dequeue", _:  # it begins the next turn, and has a row of its own
                del self._waiting[:1]
            case "remove", _:
                found, self._waiting = self._waiting[:1], self._waiting[1:]
            case _, "queued_command":
                found = [text(row["attachment"].get("prompt"))]
        found = [words for words in found if words not in self._given and without_injected(words)]
        self._given.update(found)
        told = (re.fullmatch(_USERS_WORDS, text(block.get("content"))) for block in _results_in(row))
        found += (words[1] or words[2] for words in told if words)
        # What is typed when approving a tool stands beside that tool's result.
        beside = without_injected(text(row["message"]["content"])) if _results_in(row) else ""
        return [*found, beside] if beside else found


def typed_in_mid_turn(lines: list[bytes]) -> list[str]:
    queue, rows = (
        _Queue(),
        (parsed([line]) for line in lines if any(sign in line for sign in _SIGNS_OF_TYPING)),
    )
    return [words for row in rows if not row.get("isSidechain") for words in queue.typed_in(row)]
