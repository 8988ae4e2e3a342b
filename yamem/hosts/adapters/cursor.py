"""Cursor."""

import contextlib
import json
import os
import re
from pathlib import Path

from yamem.history.command_ends import CommandEnd, failed_by
from yamem.hosts.call import Call, HookEvent, Json, Start, joined, text_at
from yamem.hosts.host import IN_PROJECT, TIMEOUT_SECONDS, Edit, Host, SettingsEdit, mcp_servers


class Cursor(Host):
    name, title, home = "cursor", "Cursor", ".cursor"
    hook_file, user_hook_file = ".cursor/hooks.json", "hooks.json"
    events = {
        "sessionStart": HookEvent.START,
        "beforeSubmitPrompt": HookEvent.PROMPT,
        "preToolUse": HookEvent.TOOL,
        "stop": HookEvent.STOP,
        "postToolUse": HookEvent.TOOL,
        "postToolUseFailure": HookEvent.TOOL,
        "afterAgentResponse": HookEvent.STOP,
        "subagentStart": HookEvent.START,
        "preCompact": HookEvent.START,
    }
    mcp = mcp_servers(".cursor/mcp.json")
    left = "Trust this workspace in Cursor."
    # Cursor appends the hook's input to the command, so nothing may follow. A failed hook does not stop it.
    command_end = ""
    context_limit = 10_000
    tells_after = True
    silence = "{}"

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        call = super().read(event, payload | {"agent_id": payload.get("subagent_id")})
        if call and call.event == "preCompact":
            call = call._replace(start=Start.SILENT_COMPACTION)
        if call and call.event == "afterAgentResponse":
            call = call._replace(answer=text_at(payload, "text"), headless=True)  # it takes no reminder
        return call and call._replace(cwd=call.cwd or _first_root(payload))

    def result(self, payload: Json) -> CommandEnd:
        if error := text_at(payload, "error_message"):
            return CommandEnd(error, failed=True)
        text = text_at(payload, "tool_output")
        with contextlib.suppress(ValueError):
            if isinstance(given := json.loads(text), dict):
                return CommandEnd(
                    joined(given, "output", "stdout", "stderr"), failed_by(given.get("exitCode"))
                )
        return CommandEnd(text, failed=None)

    def context(self, event: str, text: str) -> Json:
        return ({"continue": True} if "Prompt" in event else {}) | {"additional_context": text}

    def refusal(self, text: str) -> Json:
        return {"permission": "deny", "agent_message": text, "user_message": text}

    def reminder(self, text: str) -> Json:
        return {"followup_message": text}

    def edits(self, project: Path, memory: str) -> list[Edit]:
        return [SettingsEdit(self.hook_file, self.hooks())]

    def hooks(self, form: str = IN_PROJECT) -> Json:
        hooks = {
            event: [{"command": command, "timeout": TIMEOUT_SECONDS}]
            for event, command in self.commands(form).items()
        }
        return {"version": 1, "hooks": hooks}


def _first_root(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    return re.sub(r"^/(?=[A-Za-z]:)", "", root) if os.name == "nt" else root  # it writes /C:/project


HOST = Cursor()
