"""How each host words a hook's input, and the one JSON shape that it takes for each answer."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")


class Call(NamedTuple):
    """A hook's input in our words. What a host did not send, or sent in another type, is empty."""

    #: The host's own name for the event.
    event: str
    session: str
    cwd: Path
    source: str
    prompt: str
    tool: str
    command: str
    paths: list[str]
    #: The tool has already run.
    after: bool
    #: The agent is going on only because a stop hook told it to.
    continued: bool
    transcript: str

    @property
    def edits(self) -> bool:
        return bool(re.search("edit|write|patch|replace|create|delete", self.tool.lower()))


def _text(source: Json, *names: str) -> str:
    found = next((source[name] for name in names if isinstance(source.get(name), str)), "")
    return str(found).encode(errors="replace").decode().replace("\0", "")


def _read_action(payload: Json) -> tuple[str, str, list[str]]:
    """The tool's name, the command that it runs, and the files that it names."""
    tool, given = _text(payload, "tool_name", "toolName"), payload.get("tool_input", payload.get("toolArgs"))
    if isinstance(given, str):
        given = json.loads(given) if given.startswith("{") else {"command": given}
    given = given if isinstance(given, dict) else {}
    if isinstance(given.get("command"), list):
        given["command"] = " ".join(map(str, given["command"]))
    command = _text(given, "command", "cmd", "patchText", "input")
    edits = given["replacements"] if isinstance(given.get("replacements"), list) else [given]
    paths = [_text(edit, *_PATH_KEYS) for edit in edits if isinstance(edit, dict)]
    if patch := re.search(r"(?s)\*\*\* Begin Patch(?:.*\*\*\* End Patch|.*)", command):
        paths += re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", patch[0])
        tool, command = "patch", command.replace(patch[0], "").strip()
    return tool, command, list(filter(None, paths))


def read_call(payload: Json) -> Call:
    tool, command, paths = _read_action(payload)
    roots = payload.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    if os.name == "nt":
        root = re.sub(r"^/(?=[A-Za-z]:)", "", root)
    event = _text(payload, "hook_event_name")
    return Call(
        event=event,
        session=_text(payload, "conversation_id", "session_id", "sessionId"),
        cwd=Path(_text(payload, "cwd") or root or "."),
        source=_text(payload, "source", "trigger"),
        # Gemini puts what earlier hooks said in front of the prompt.
        prompt=_text(payload, "prompt").rpartition("</hook_context>")[2],
        tool=tool,
        command=command,
        paths=paths,
        after=event.lower() in ("aftertool", "posttooluse") or "toolResult" in payload,
        continued=bool(payload.get("stop_hook_active") or payload.get("loop_count")),
        transcript=_text(payload, "transcript_path", "transcriptPath"),
    )


def _nested(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _nested_denial(text: str) -> Json:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _block(text: str) -> Json:
    return {"decision": "block", "reason": text}


def _claude_is_attended(call: Call) -> bool:
    headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "") == "sdk-cli"
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if headless else "1") != "0"


def _codex_is_attended(call: Call) -> bool:
    """`codex exec` shows only in the first line of the transcript."""
    try:
        with open(call.transcript, "rb") as transcript:
            return not re.search(rb'"source": ?"exec"', transcript.readline(1_000_000))
    except OSError:
        return True


class Dialect(NamedTuple):
    title: str
    #: The host's names for start, prompt, tool and stop.
    events: tuple[str, str, str, str]
    context: Callable[[str, str], Json]
    refusal: Callable[[str], Json]
    reminder: Callable[[str], Json]
    #: Context from a tool hook reaches the model only if it is given after the tool has run.
    tells_after: bool = False
    is_attended: Callable[[Call], bool] = lambda call: True
    silence: str = ""


EVENTS = ("start", "prompt", "tool", "stop")
_CLAUDE_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
DIALECTS = {
    "claude": Dialect(
        "Claude Code",
        _CLAUDE_EVENTS,
        _nested,
        _nested_denial,
        # With `decision: block`, the user would read "Stop hook reported a problem".
        lambda text: _nested("Stop", text),
        is_attended=_claude_is_attended,
    ),
    "codex": Dialect(
        "Codex", _CLAUDE_EVENTS, _nested, _nested_denial, _block, is_attended=_codex_is_attended
    ),
    "gemini": Dialect(
        "Gemini CLI",
        ("SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent"),
        _nested,
        lambda text: {"decision": "deny", "reason": text},
        _block,
        tells_after=True,
    ),
    "opencode": Dialect(
        "OpenCode",
        EVENTS,
        lambda event, text: {"context": text},
        lambda text: {"refusal": text},
        lambda text: {"context": text},
        tells_after=True,
    ),
    "cursor": Dialect(
        "Cursor",
        ("sessionStart", "beforeSubmitPrompt", "preToolUse", "stop"),
        lambda event, text: ({"continue": True} if "Prompt" in event else {}) | {"additional_context": text},
        lambda text: {"permission": "deny", "agent_message": text, "user_message": text},
        lambda text: {"followup_message": text},
        tells_after=True,
        silence="{}",
    ),
    "copilot": Dialect(
        "Copilot",
        ("sessionStart", "userPromptSubmitted", "preToolUse", "agentStop"),
        lambda event, text: {"additionalContext": text},
        lambda text: {"permissionDecision": "deny", "permissionDecisionReason": text},
        _block,
        tells_after=True,
    ),
}
#: With Claude's event names, Copilot in VS Code reads the nested answer, and its CLI the flat one.
VS_CODE = DIALECTS["claude"]._replace(
    title="Copilot",
    context=lambda event, text: _nested(event, text) | {"additionalContext": text},
    reminder=lambda text: {"hookSpecificOutput": {"hookEventName": "Stop", **_block(text)}, **_block(text)},
    is_attended=lambda call: True,
)
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".opencode/plugins/yamem.js",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/yamem.json",
}


def real_host(named: str, payload: Json) -> str:
    """Cursor and Copilot also run the hooks that were written for Claude Code."""
    if named == "claude" and "cursor_version" in payload:
        return "cursor"
    return "copilot" if named == "claude" and "timestamp" in payload else named


def dialect_of(host: str, payload: Json) -> Dialect:
    is_nested = host == "copilot" and "hook_event_name" in payload
    return VS_CODE if is_nested else DIALECTS[host]
