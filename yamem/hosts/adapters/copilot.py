"""GitHub Copilot, in its CLI and in VS Code."""

import re
from pathlib import Path

from yamem.history.command_ends import CommandEnd, failed_by
from yamem.hosts.call import Call, HookEvent, Json, Start, text_at
from yamem.hosts.host import IN_PROJECT, TIMEOUT_SECONDS, Edit, Host, SettingsEdit, mcp_servers


class Copilot(Host):
    name, title, home = "copilot", "Copilot", ".copilot"
    home_variable = "COPILOT_HOME"
    hook_file, user_hook_file = ".github/hooks/yamem.json", "hooks/yamem.json"
    events = {
        "sessionStart": HookEvent.START,
        "userPromptSubmitted": HookEvent.PROMPT,
        "preToolUse": HookEvent.TOOL,
        "agentStop": HookEvent.STOP,
        "postToolUse": HookEvent.TOOL,
        "subagentStart": HookEvent.START,
        "preCompact": HookEvent.START,
    }
    mcp = mcp_servers(".github/mcp.json")
    left = "Trust this folder in Copilot."
    tells_after = True

    def variant(self, payload: Json) -> Host:
        return WithClaudesNames() if "hook_event_name" in payload else self

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        if "parentAgentId" in payload:  # a subagent has a session of its own
            payload = payload | {"session_id": payload["parentAgentId"], "agent_id": payload.get("agentId")}
        call = super().read(event, payload)
        return call._replace(start=Start.SILENT_COMPACTION) if call and "trigger" in payload else call

    def result(self, payload: Json) -> CommandEnd:
        given = payload.get("toolResult") or payload.get("tool_result")
        text = text_at(given, "textResultForLlm", "text_result_for_llm") or text_at(
            payload, "tool_response", "error"
        )
        # The CLI calls any command that ran a success, and adds the exit code as a last line.
        if ending := re.search(r"<[^<>\n]*with exit code (-?\d{1,10})>\s*\Z", text):
            return CommandEnd(text[: ending.start()], failed_by(int(ending[1])))
        return CommandEnd(text, failed=None)

    def context(self, event: str, text: str) -> Json:
        return {"additionalContext": text}

    def refusal(self, text: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": text}

    def edits(self, project: Path, memory: str) -> list[Edit]:
        return [SettingsEdit(self.hook_file, self.hooks())]

    def hooks(self, form: str = IN_PROJECT) -> Json:
        hooks = {
            event: [
                {"type": "command", "bash": command, "powershell": command, "timeoutSec": TIMEOUT_SECONDS}
            ]
            for event, command in self.commands(form).items()
        }
        return {"version": 1, "hooks": hooks}


class WithClaudesNames(Copilot):
    """Input in Claude Code's format comes from VS Code, or from the CLI when it runs Claude Code's hooks.

    VS Code reads a nested answer and the CLI a flat one, so these answers hold both.
    """

    tells_after = False

    def context(self, event: str, text: str) -> Json:
        return Host.context(self, event, text) | super().context(event, text)

    def refusal(self, text: str) -> Json:
        return Host.refusal(self, text)

    def reminder(self, text: str) -> Json:
        flat = super().reminder(text)
        return {"hookSpecificOutput": {"hookEventName": "Stop", **flat}, **flat}


HOST = Copilot()
