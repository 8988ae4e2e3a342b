"""Antigravity CLI. Only the hook before a model call can add context, and its input has no prompt."""

import re
from pathlib import Path

from yamem.history.agent_logs.json_lines import last_lines, parsed
from yamem.hosts.call import Call, HookEvent, Json, joined, text_at
from yamem.hosts.host import IN_PROJECT, Edit, Host, SettingsEdit, mcp_servers


class Antigravity(Host):
    name, title, home = "antigravity", "Antigravity", ".gemini/antigravity-cli"
    hook_file, user_hook_file = ".agents/hooks.json", "hooks.json"
    events = {"PreInvocation": HookEvent.PROMPT, "PreToolUse": HookEvent.TOOL, "Stop": HookEvent.STOP}
    matchers = {"PreToolUse": "run_command|write_to_file|.*replace_file_content"}
    mcp = mcp_servers(".agents/mcp_config.json")
    command_end = " || exit 0"  # it uses sh or cmd, and never PowerShell
    tells_after = True  # it has no hook that could tell before, so `tool` only guards
    has_start_event = False

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        tool, folders = payload.get("toolCall") or {}, payload.get("workspacePaths") or [""]
        given = {
            "command": text_at(tool.get("args"), "CommandLine"),
            "path": text_at(tool.get("args"), "TargetFile"),
            "content": joined(tool.get("args"), "CodeContent", "ReplacementContent"),
            "cwd": text_at(tool.get("args"), "Cwd"),
        }
        common = {"session_id": payload.get("conversationId"), "cwd": folders[0], "tool_input": given}
        call = super().read(event, common | {"tool_name": tool.get("name")})
        if not call or event is HookEvent.TOOL:
            return call
        rows = (parsed([line]) for line in reversed(last_lines(text_at(payload, "transcriptPath"), 200_000)))
        last = next((row for row in rows if row.get("type") in ("USER_INPUT", "PLANNER_RESPONSE")), {})
        if event is HookEvent.STOP:  # nothing tells a headless run, whose answer a reminder would spoil
            return call._replace(
                answer=text_at(last, "content") * (last.get("source") == "MODEL"), headless=True
            )
        typed = re.search(r"(?s)<USER_REQUEST>(.*)</USER_REQUEST>", text_at(last, "content"))
        return call._replace(prompt=typed[1]) if typed and last.get("source") == "USER_EXPLICIT" else None

    def context(self, event: str, text: str) -> Json:
        return {"injectSteps": [{"userMessage": text}]}  # an `ephemeralMessage` lasts for one call only

    def refusal(self, text: str) -> Json:
        return {"decision": "deny", "reason": text}

    def edits(self, project: Path, memory: str) -> list[Edit]:
        return [SettingsEdit(self.hook_file, self.hooks())]

    def hooks(self, form: str = IN_PROJECT) -> Json:
        groups = super().hooks(form)["hooks"]
        return {
            "yamem": {name: one if name in self.matchers else one[0]["hooks"] for name, one in groups.items()}
        }

    def user_folder(self) -> Path:
        return Path.home() / ".gemini/config"


HOST = Antigravity()
