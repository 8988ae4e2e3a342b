"""Gemini CLI: tmp/NAME/chats/session-*.jsonl. Subagents have files in a folder below, which is not read."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from yamem.history.agent_logs.json_lines import Advance, Json, rows_of, table, tables, text
from yamem.history.agent_logs.log import Log, Project, folder_in, local_time
from yamem.history.command_ends import as_record, gemini_result
from yamem.store.history import Kind, Record

#: A message that begins like this is in the user's role, but the host wrote it.
_NOT_TYPED = ("<session_context>", "<state_snapshot>", "System: ")
_ATTACHED_FILES = "--- Content from referenced files ---"


def logs(project: Project) -> Iterator[Log]:
    for marker in sorted(folder_in("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/.project_root")):
        cwd = text(marker.read_bytes().decode(errors="replace")).strip()
        for file in project.recent(marker.parent, "chats/session-*.jsonl") if project.has(cwd) else ():
            head = next(rows_of(file), {})
            if (session := text(head.get("sessionId"))) and head.get("kind") != "subagent":
                began = local_time(head.get("startTime"))
                yield Log(session, Path(cwd), began, file.stat().st_size, partial(_records, file))


def _records(file: Path, advance: Advance) -> Iterator[Record]:
    """A message is written again each time that it changes, so each prompt and call is taken only once."""
    taken: set[int] = set()

    def is_first(item: Json) -> bool:
        count = len(taken)
        taken.add(hash(text(item.get("id"))))
        return len(taken) > count

    for row in rows_of(file, advance):
        at = local_time(row.get("timestamp"))
        if row.get("type") == "user" and (prompt := _typed(row)) and is_first(row):
            # Only a headless run has the start hook's text in front of its prompt.
            is_script = text(row.get("content")).startswith("<hook_context>")
            yield Record(at, Kind.SCRIPT if is_script else Kind.USER, prompt)
        elif row.get("type") == "gemini":
            if not (calls := tables(row.get("toolCalls"))):
                yield Record(at, Kind.AGENT, text(row.get("content")))
            for call in calls:
                if call.get("status") == "success" and is_first(call):
                    yield from _outcome(call)


def _typed(message: Json) -> str:
    content = message.get("displayContent") or message.get("content")
    parts = [text(part.get("text")) for part in tables(content)] or [text(content)]
    if any("functionResponse" in part for part in tables(content)) or parts[0].startswith(_NOT_TYPED):
        return ""
    own = (part.rpartition("</hook_context>")[2] for part in parts)
    return "\n".join(own).partition(_ATTACHED_FILES)[0].strip()


def _outcome(call: Json) -> Iterator[Record]:
    at, given = local_time(call.get("timestamp")), table(call, "args")
    if call.get("name") in ("write_file", "replace"):
        yield Record(at, Kind.EDITED, text(given.get("file_path")))
    elif call.get("name") == "run_shell_command":
        responses = (table(part, "functionResponse", "response") for part in tables(call.get("result")))
        output = "\n".join(text(response.get("output")) for response in responses)
        result = gemini_result(output.partition("<hook_context>")[0], could_not_run=False)
        yield as_record(at, text(given.get("command")), result)
