"""Codex: sessions/YEAR/MONTH/DAY/rollout-*.jsonl, whose first line says whose session it is."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from yamem.capture.results import Result, failed_by
from yamem.importers.agent_logs.json_lines import Advance, Json, parsed, rows_of, table, text
from yamem.importers.agent_logs.log import Log, Project, end_of_turn, folder_in, local_time, ran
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
    calls: dict[str, str] = {}
    for row in rows_of(file, advance):
        at, payload = local_time(row.get("timestamp")), table(row, "payload")
        match row.get("type"), payload.get("type"):
            case "event_msg", "item_completed":
                calls.pop(text(table(payload, "item").get("id")), None)
                yield from _item(at, table(payload, "item"))
            # Older versions of Codex log a prompt this way, and not as an item.
            case "event_msg", "user_message":
                yield Record(at, Kind.USER, text(payload.get("message")))
            case "event_msg", "task_complete":
                yield Record(at, Kind.AGENT, text(payload.get("last_agent_message")))
                yield end_of_turn(at)
            case "response_item", "function_call":
                given = parsed([text(payload.get("arguments")).encode()])
                if command := _command(given.get("cmd") or given.get("command")):
                    calls[text(payload.get("call_id"))] = command
            case "response_item", "function_call_output":
                head, _, output = text(payload.get("output")).partition("Output:\n")
                code = re.search(r"(?:Process exited with code|Exit code:) (-?\d{1,10})", head)
                if (command := calls.pop(text(payload.get("call_id")), "")) and code:
                    yield ran(at, command, Result(output, failed_by(int(code[1]))))


def _item(at: datetime, item: Json) -> Iterator[Record]:
    match item.get("type"):
        case "UserMessage":
            yield Record(at, Kind.USER, text(item.get("content")))
        case "CommandExecution" if isinstance(item.get("exit_code"), int):
            result = Result(text(item.get("aggregated_output")), failed_by(item["exit_code"]))
            yield ran(at, _command(item.get("command")), result)
        case "FileChange" if item.get("status") == "completed":
            yield from (Record(at, Kind.EDITED, text(path)) for path in table(item, "changes"))


def _command(given: object) -> str:
    """The script alone, if it is given as `["bash", "-lc", SCRIPT]`."""
    if not isinstance(given, list):
        return text(given)
    words = [text(word) for word in given]
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") else " ".join(words)
