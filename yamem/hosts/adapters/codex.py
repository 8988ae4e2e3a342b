"""Codex CLI."""

import contextlib
import os
import re
from pathlib import Path

from yamem.history.agent_logs.codex import exit_code_in
from yamem.history.agent_logs.json_lines import last_lines
from yamem.history.command_ends import CommandEnd, failed_by
from yamem.hosts.call import Call, HookEvent, Json, text_at
from yamem.hosts.host import FOR_USER, MCP_SERVER, PERSONAL_MEMORY, Edit, Host, SettingsEdit
from yamem.store.locate import MEMORY_FOLDER, TEAM_FOLDER

_CONFIG = ".codex/config.toml"
#: How much of the transcript's end is read for the record of one command.
_COMMAND_BYTES = 500_000


class Codex(Host):
    name, title, home = "codex", "Codex", ".codex"
    home_variable = "CODEX_HOME"
    hook_file, user_hook_file = ".codex/hooks.json", "hooks.json"
    last_too_old = "0.123.0"
    events = {
        "SessionStart": HookEvent.START,
        "UserPromptSubmit": HookEvent.PROMPT,
        "PreToolUse": HookEvent.TOOL,
        "PostToolUse": HookEvent.RESULT,
        "Stop": HookEvent.STOP,
        "SubagentStart": HookEvent.START,
    }
    matchers = {"PostToolUse": "Bash"}
    mcp = SettingsEdit(
        _CONFIG, {"mcp_servers": {"yamem": MCP_SERVER | {"default_tools_approval_mode": "approve"}}}
    )
    left = (
        "Start Codex here and trust the folder and its hooks; until then it skips them silently. "
        "If ~/.codex/config.toml has writable_roots, repeat them in .codex/config.toml, which replaces them."
    )
    user_left = "Start Codex and trust the new hooks; until then it skips them silently."
    context_limit, context_unit = 10_000, "bytes"

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        call = super().read(event, payload)
        if call and event in (HookEvent.PROMPT, HookEvent.STOP):
            is_exec = _is_exec(text_at(payload, "transcript_path"))
            return call._replace(headless=is_exec, is_scripted=is_exec)
        return call

    def result(self, payload: Json) -> CommandEnd:
        lines = last_lines(text_at(payload, "transcript_path"), _COMMAND_BYTES)
        code = exit_code_in(lines, text_at(payload, "tool_use_id"))
        return CommandEnd(text_at(payload, "tool_response"), failed_by(code))

    def before_start(self, cwd: Path) -> None:
        """Creates the writable root, because every shell command of Codex fails while it is missing."""
        for folder in (cwd, *cwd.parents):
            with contextlib.suppress(OSError):
                config = (folder / _CONFIG).read_bytes()
                for name in (MEMORY_FOLDER, TEAM_FOLDER):
                    if f"../{name}".encode() in config:
                        (folder / name).mkdir(parents=True, exist_ok=True)
                if PERSONAL_MEMORY.encode() in config:
                    (Path.home() / MEMORY_FOLDER).mkdir(parents=True, exist_ok=True)

    def edits(self, project: Path, memory: str) -> list[Edit]:
        # The sandbox makes `.agents/` read-only, so the memory becomes a writable root. The other
        # way, a rule that allows `yamem`, would run it with no sandbox at all.
        root = memory if os.path.isabs(memory) else f"../{memory}"
        return [
            SettingsEdit(self.hook_file, self.hooks()),
            SettingsEdit(_CONFIG, {"sandbox_workspace_write": {"writable_roots": [root, PERSONAL_MEMORY]}}),
        ]

    def user_edits(self) -> list[Edit]:
        return [
            SettingsEdit(self.user_hook_file, self.hooks(FOR_USER)),
            SettingsEdit("config.toml", {"sandbox_workspace_write": {"writable_roots": [PERSONAL_MEMORY]}}),
        ]


def _is_exec(transcript: str) -> bool:
    """Only the first line of the transcript tells `codex exec` from an interactive session."""
    try:
        with open(transcript, "rb") as lines:
            return bool(re.search(rb'"source": ?"exec"', lines.readline(1_000_000)))
    except OSError:
        return False


HOST = Codex()
