"""Claude Code."""

import contextlib
import os
import re
from pathlib import Path

from yamem.history.agent_logs.claude import task_ending, typed_in_mid_turn
from yamem.history.agent_logs.json_lines import last_lines, parsed
from yamem.history.command_ends import CommandEnd
from yamem.hosts.call import Call, HookEvent, Json, joined, text_at
from yamem.hosts.host import (
    BEGIN,
    FOR_USER,
    PERSONAL_MEMORY,
    Edit,
    Host,
    SettingsEdit,
    WholeFile,
    import_of_agents_md,
    mcp_servers,
)
from yamem.store.bundled import bundled

#: What an agent may run unasked. Erasing, sharing, settings and the loop stay with the person.
EVERYDAY = ("wake", "recall", "sleep", "remember", "log", "show", "task", "set", "move", "verify",
            "tags", "status", "check", "focus", "outcome", "why", "inbox")  # fmt: skip
_INSTRUCTION_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SHELLS = "Bash|PowerShell"
_LOCAL_SETTINGS = ".claude/settings.local.json"
_SCHEDULES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
#: How much of the transcript's end is read for a prompt, and for a whole turn.
_PROMPT_BYTES, _TURN_BYTES = 50_000, 2_000_000
_PERMISSIONS = {
    "permissions": {"allow": [f"Bash(yamem {name}{rest})" for name in EVERYDAY for rest in ("", " *")]},
    "sandbox": {"filesystem": {"allowWrite": [PERSONAL_MEMORY]}},
}


class Claude(Host):
    name, title, home = "claude", "Claude Code", ".claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    hook_file, user_hook_file = ".claude/settings.json", "settings.json"
    last_too_old = "1.0.61"  # it has no SessionStart
    events = {
        "SessionStart": HookEvent.START,
        "UserPromptSubmit": HookEvent.PROMPT,
        "PreToolUse": HookEvent.TOOL,
        "PostToolUse": HookEvent.RESULT,
        "PostToolUseFailure": HookEvent.RESULT,
        "Stop": HookEvent.STOP,
        "SubagentStart": HookEvent.START,
    }
    matchers = {
        "PreToolUse": f"{_SHELLS}|Read|Edit|Write|MultiEdit|NotebookEdit",
        "PostToolUse": _SHELLS,
        "PostToolUseFailure": _SHELLS,
    }
    mcp = mcp_servers(".mcp.json")
    context_limit = 10_000

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        if payload.get("is_interrupt"):
            return None  # the user stopped the command, so it neither passed nor failed
        call = super().read(event, payload)
        by_default = "0" if os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" else "1"
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", by_default) != "0"
        if not call or event not in (HookEvent.PROMPT, HookEvent.STOP):
            return call
        lines = last_lines(
            text_at(payload, "transcript_path"), _PROMPT_BYTES if event is HookEvent.PROMPT else _TURN_BYTES
        )
        is_scheduled = payload.get("source") in _SCHEDULES or _is_scheduled(
            lines, text_at(payload, "prompt_id")
        )
        return call._replace(
            headless=not attended,
            is_scripted=is_scheduled or not attended,
            typed_meanwhile=typed_in_mid_turn(lines) if event is HookEvent.STOP else (),
            result=task_ending(call.prompt),
        )

    def result(self, payload: Json) -> CommandEnd:
        if error := text_at(payload, "error"):
            return CommandEnd(re.sub(r"\AExit code \d+", "", error), failed=True)
        response = payload.get("tool_response")
        return CommandEnd(joined(response, "stdout", "stderr"), False, text_at(response, "backgroundTaskId"))

    def before_start(self, cwd: Path) -> None:
        """Its sandbox can open only a folder that is there."""
        for file in (self.user_folder() / self.user_hook_file, cwd / self.hook_file, cwd / _LOCAL_SETTINGS):
            with contextlib.suppress(OSError):
                if re.search(rb'"sandbox"\s*:\s*\{(?s:.{0,2000}?)"enabled"\s*:\s*true', file.read_bytes()):
                    Path(PERSONAL_MEMORY).expanduser().mkdir(parents=True, exist_ok=True)

    def question(self, text: str) -> Json:
        decision = {"permissionDecision": "ask", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def reminder(self, text: str) -> Json:
        # With `decision: block`, the user would read "Stop hook reported a problem".
        return self.context("Stop", text)

    def edits(self, project: Path, memory: str) -> list[Edit]:
        # Claude Code ignores AGENTS.md once one of these files exists. So none is created, and
        # one that is already there gets an import of AGENTS.md.
        existing = [name for name in _INSTRUCTION_FILES if (project / name).is_file()]
        importing = [name for name in existing if BEGIN.encode() in (project / name).read_bytes()]
        return [
            SettingsEdit(self.hook_file, self.hooks() | _PERMISSIONS),
            # Started in a subfolder, Claude Code reads only this file. A command in both runs once.
            SettingsEdit(_LOCAL_SETTINGS, self.hooks(), local=True),
            WholeFile(".claude/skills/yamem/SKILL.md", bundled("skill.md")),
            *(edit for name in importing or existing[:1] for edit in import_of_agents_md(project, name)),
        ]

    def user_edits(self) -> list[Edit]:
        return [SettingsEdit(self.user_hook_file, self.hooks(FOR_USER) | _PERMISSIONS)]

    def project_hook_files(self, cwd: Path, top: Path) -> list[Path]:
        started = cwd / os.environ.get("CLAUDE_PROJECT_DIR", "")  # `cwd` follows the agent's `cd`
        return [started / self.hook_file, started / _LOCAL_SETTINGS, top / _LOCAL_SETTINGS]


def _is_scheduled(lines: list[bytes], prompt_id: str) -> bool:
    """Only the transcript marks a prompt that the model has scheduled for itself."""
    rows = (parsed([line]) for line in lines if prompt_id and b'"promptSource"' in line)
    own = (row for row in rows if row.get("promptId") == prompt_id)
    return any(row.get("promptSource") == "system" and row.get("isMeta") for row in own)


HOST = Claude()
