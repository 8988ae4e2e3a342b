"""A hook's input, translated from the hosts' JSON into one form."""

import json
import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from yamem.history.agent_logs.codex import paths_in_patch
from yamem.history.command_ends import CommandEnd

#: What a host sends or takes. Its shape is the host's, and is never relied on.
Json = dict[str, Any]
_EDITING_VERBS = ("edit", "write", "patch", "replace", "create", "delete")
_CHANGE_KEYS = (
    "new_string",
    "newString",
    "new_str",
    "content",
    "file_text",
    "new_source",
    "old_string",
    "oldString",
    "old_str",
)
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")


class HookEvent(StrEnum):
    """The EVENT of `yamem hook HOST EVENT`."""

    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"
    RESULT = "result"
    STOP = "stop"


class Start(StrEnum):
    """Why the `start` hook runs."""

    SESSION = "session"
    #: The agent's context was cut, so it needs the digest again.
    COMPACTION = "compaction"
    #: The same, but the host ignores this hook's answer, so the digest waits for the next prompt.
    SILENT_COMPACTION = "silent-compaction"
    #: A session that began in a folder above has touched this project's files.
    INNER_PROJECT = "inner-project"


class Call(NamedTuple):
    """What a host did not send, or sent in another type, is empty."""

    #: The host's own name for the event.
    event: str
    session: str
    #: The id of the session's subagent that caused this call, if one did.
    subagent: str
    cwd: str
    start: Start
    prompt: str
    tool: str
    command: str
    paths: list[str]
    #: The tool has already run.
    after: bool
    #: The agent is going on only because a stop hook told it to.
    continued: bool
    #: A script reads the agent's last answer, which a reply to the reminder would spoil.
    headless: bool = False
    #: A script or a schedule wrote the prompt of this turn, and not the user.
    is_scripted: bool = False
    #: What the user typed during the turn that has just ended, which no prompt hook may have got.
    typed_meanwhile: Sequence[str] = ()
    #: How the command ended, as the host says.
    result: CommandEnd | None = None
    #: The agent's last message of the turn that has just ended.
    answer: str = ""
    #: When the hook's process is stopped, in epoch seconds.
    deadline: float = 0
    #: The text that an edit writes, and the text that it replaces.
    change: str = ""
    #: Where the command runs, from `cwd`.
    command_folder: str = ""

    @property
    def edits(self) -> bool:
        return any(verb in self.tool.lower() for verb in _EDITING_VERBS)


class Effect(StrEnum):
    """What a hook's answer does."""

    CONTEXT = "context"
    REFUSAL = "refusal"
    #: The host asks the user whether the tool may run, or refuses it if it cannot ask.
    QUESTION = "question"
    REMINDER = "reminder"


class Answer(NamedTuple):
    text: str = ""
    effect: Effect = Effect.CONTEXT


def text_at(source: object, *names: str) -> str:
    """The first of these keys that holds a string, without characters that cannot be stored."""
    table = source if isinstance(source, dict) else {}
    found: str = next((table[name] for name in names if isinstance(table.get(name), str)), "")
    return found.encode(errors="replace").decode().replace("\0", "")


def joined(source: object, *names: str) -> str:
    """The strings under all of these keys, one after another."""
    return "\n".join(filter(None, (text_at(source, name) for name in names)))


def read_call(payload: Json, default_event: str) -> Call:
    """Reads the keys that hosts have in common. Each adapter adds what is particular to its host."""
    tool, command, paths, change = _read_action(payload)
    event = text_at(payload, "hook_event_name") or default_event
    return Call(
        event=event,
        session=text_at(payload, "conversation_id", "session_id", "sessionId"),
        subagent=text_at(payload, "agent_id") or ("unnamed" if event == "SubagentStart" else ""),
        cwd=text_at(payload, "cwd"),
        start=Start.COMPACTION if payload.get("source") in ("compact", "clear") else Start.SESSION,
        prompt=text_at(payload, "prompt"),
        tool=tool,
        command=command,
        paths=paths,
        change=change,
        command_folder=text_at(payload.get("tool_input"), "workdir", "dir_path", "working_directory", "cwd"),
        after=event.lower().startswith(("aftertool", "posttooluse")) or "toolResult" in payload,
        continued=bool(payload.get("stop_hook_active") or payload.get("loop_count")),
        answer=text_at(payload, "last_assistant_message", "prompt_response"),
    )


def _read_action(payload: Json) -> tuple[str, str, list[str], str]:
    """The tool's name, the command that it runs, the files that it names, and the text that it changes."""
    tool, given = (
        text_at(payload, "tool_name", "toolName"),
        payload.get("tool_input", payload.get("toolArgs")),
    )
    if isinstance(given, str):
        given = json.loads(given) if given.startswith("{") else {"command": given}
    given = given if isinstance(given, dict) else {}
    if isinstance(given.get("command"), list):
        given["command"] = " ".join(map(str, given["command"]))
    command = text_at(given, "command", "cmd", "patchText", "input")
    several = given.get("replacements") or given.get("edits")
    edits = [given, *(several if isinstance(several, list) else ())]
    paths = [text_at(edit, *_PATH_KEYS) for edit in edits]
    change = "\n".join(joined(edit, *_CHANGE_KEYS) for edit in edits)
    if "***" in command and (patch := re.search(r"(?s)\*\*\* Begin Patch(?:.*\*\*\* End Patch|.*)", command)):
        paths += paths_in_patch(patch[0])
        tool, command = "patch", command.replace(patch[0], "").strip()
        change = "\n".join(re.findall(r"(?m)^[-+](.*)", patch[0]))
    return tool, command, list(filter(None, paths)), change
