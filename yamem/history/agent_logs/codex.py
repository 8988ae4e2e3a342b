"""Codex: sessions/YEAR/MONTH/DAY/rollout-*.jsonl, whose first line says whose session it is."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from yamem.history.agent_logs.json_lines import Advance, Json, parsed, rows_of, table, text
from yamem.history.agent_logs.log import Log, Project, end_of_turn, folder_in, local_time
from yamem.history.command_ends import CommandEnd, as_record, failed_by
from yamem.store.history import Kind, Record


def logs(project: Project) -> Iterator[Log]:
    home = folder_in("CODEX_HOME", ".codex")
    for folder in (home / "sessions", home / "archived_sessions"):
        if any(project.recent(folder, "**/rollout-*.jsonl.zst")):
            project.notices.append(f"Skipped the compressed logs in {folder}. `unzstd` unpacks them.")
        for file in project.recent(folder, "**/rollout-*.jsonl"):
            head = table(next(rows_of(file), {}), "payload")
            session, cwd = text(head.get("id")), text(head.get("cwd"))
            is_subagent = head.get("thread_source") == "subagent" or "subagent" in table(head, "source")
            if session and project.has(cwd) and not (is_subagent or head.get("parent_thread_id")):
                began = local_time(head.get("timestamp"))
                yield Log(session, Path(cwd), began, file.stat().st_size, partial(_records, file))


def _records(file: Path, advance: Advance) -> Iterator[Record]:
    """Prompts come from the events, because the model's own view mixes them with injected text.

    A command that could not start has no event, so the calls in the model's view are read too.
    """
    commands = _Commands()
    rows = rows_of(file, advance)
    head = next(rows, {})
    speaker = Kind.SCRIPT if table(head, "payload").get("source") == "exec" else Kind.USER
    for row in _without_parents_turns(head, rows):
        at, payload = local_time(row.get("timestamp")), table(row, "payload")
        match row.get("type"), payload.get("type"):
            case "event_msg", "item_completed":
                commands.forget(text(table(payload, "item").get("id")))
                yield from _item(at, table(payload, "item"), speaker)
            # Older versions of Codex log a prompt this way, and not as an item.
            case "event_msg", "user_message":
                yield Record(at, speaker, text(payload.get("message")))
            case "event_msg", "task_complete":
                yield Record(at, Kind.AGENT, text(payload.get("last_agent_message")))
                yield end_of_turn(at)
            case _:
                yield from commands.ended_in(at, payload)


class _Commands:
    """Pairs calls with their ends. A slow command's end comes in answer to a later call that polls it."""

    def __init__(self) -> None:
        #: By the id of the call that began it, each command that has not ended.
        self._open: dict[str, str] = {}
        #: The call that began a command, by the id of its process and of each call that polls that.
        self._began: dict[str, str] = {}

    def forget(self, call: str) -> None:
        self._open.pop(call, None)

    def ended_in(self, at: datetime, payload: Json) -> Iterator[Record]:
        call, output = text(payload.get("call_id")), text(payload.get("output"))
        call = self._began.pop(call, call)
        match payload.get("type"):
            case "function_call":
                given = parsed([text(payload.get("arguments")).encode()])
                if command := _command(given.get("cmd") or given.get("command")):
                    self._open[call] = command
                elif began := self._began.get(str(given.get("session_id"))):
                    self._began[call] = began
            case "custom_tool_call" if payload.get("name") == "apply_patch":
                self._open[call] = text(payload.get("input"))
            case "custom_tool_call_output" if (patch := self._open.pop(call, "")) and "Success." in output:
                yield from (Record(at, Kind.EDITED, path) for path in paths_in_patch(patch))
            case "exec_command_end" if call in self._open:
                result = CommandEnd(
                    text(payload.get("aggregated_output")), failed_by(payload.get("exit_code"))
                )
                yield as_record(at, self._open.pop(call), result)
            case "function_call_output" if call in self._open:
                status, _, output = output.partition("Output:\n")
                if code := re.search(r"(?:Process exited with code|Exit code:) (-?\d{1,10})", status):
                    yield as_record(at, self._open.pop(call), CommandEnd(output, failed_by(int(code[1]))))
                elif process := re.search(r"Process running with session ID (\d+)", status):
                    self._began[process[1]] = call


def paths_in_patch(patch: str) -> list[str]:
    return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", patch)


def exit_code_in(lines: list[bytes], call: str) -> object:
    """Codex logs how a command ended before it runs the hook, which is told only the output."""
    items = (table(parsed([line]), "payload", "item") for line in reversed(lines) if call.encode() in line)
    return next((item.get("exit_code") for item in items if item.get("id") == call), None)


def _without_parents_turns(head: Json, rows: Iterator[Json]) -> Iterator[Json]:
    """A fork begins with a copy of its parent, in which every row has the time of the fork."""
    copied_until = local_time(head.get("timestamp")) + timedelta(seconds=1)
    is_fork = bool(table(head, "payload").get("forked_from_id"))
    return (row for row in rows if not (is_fork and local_time(row.get("timestamp")) < copied_until))


def _item(at: datetime, item: Json, speaker: Kind) -> Iterator[Record]:
    match item.get("type"):
        case "UserMessage":
            yield Record(at, speaker, text(item.get("content")))
        case "CommandExecution" if isinstance(item.get("exit_code"), int):
            result = CommandEnd(text(item.get("aggregated_output")), failed_by(item["exit_code"]))
            yield as_record(at, _command(item.get("command")), result)
        case "FileChange" if item.get("status") == "completed":
            yield from (Record(at, Kind.EDITED, text(path)) for path in table(item, "changes"))


def _command(given: object) -> str:
    """The script alone, if it is given as `["bash", "-lc", SCRIPT]`."""
    if not isinstance(given, list):
        return text(given)
    words = [text(word) for word in given]
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") else " ".join(words)
