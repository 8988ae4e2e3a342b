"""Gemini CLI."""

import os
from pathlib import Path

from yamem.history.command_ends import CommandEnd, gemini_result
from yamem.hosts.call import Call, HookEvent, Json, Start, text_at
from yamem.hosts.host import TIMEOUT_SECONDS, Edit, Host, SettingsEdit, import_of_agents_md, mcp_servers


class Gemini(Host):
    name, title, home = "gemini", "Gemini CLI", ".gemini"
    hook_file, user_hook_file = ".gemini/settings.json", "settings.json"
    last_too_old = "0.25.0"  # its hooks are off by default
    events = {
        "SessionStart": HookEvent.START,
        "BeforeAgent": HookEvent.PROMPT,
        "BeforeTool": HookEvent.TOOL,
        "AfterAgent": HookEvent.STOP,
        "AfterTool": HookEvent.TOOL,
        "PreCompress": HookEvent.START,
    }
    delegating_tool = "invoke_agent"
    matchers = dict.fromkeys(
        ("BeforeTool", "AfterTool"), "run_shell_command|read_file|write_file|replace|invoke_agent"
    )
    timeout = TIMEOUT_SECONDS * 1000  # it counts in milliseconds
    mcp = mcp_servers(hook_file)
    left = "Trust this folder in Gemini CLI, and start it here: in a subfolder it runs no project hooks."
    tells_after = True

    def variant(self, payload: Json) -> Host:
        given = payload.get("tool_input")
        return (
            Delegating(given)
            if payload.get("tool_name") == self.delegating_tool and isinstance(given, dict)
            else self
        )

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        call = super().read(event, payload)
        if call and call.event == "PreCompress":
            # "auto" comes before every request, whether or not anything is then compressed.
            return (
                call._replace(start=Start.SILENT_COMPACTION) if payload.get("trigger") == "manual" else None
            )
        # A headless run puts the start hook's text in front of the prompt; an interactive one makes it
        # a message of its own. Nothing else in a hook's input or environment tells the two apart.
        return call and call._replace(
            prompt=call.prompt.rpartition("</hook_context>")[2],
            headless=call.prompt.startswith("<hook_context>"),
            is_scripted=call.prompt.startswith("<hook_context>"),
        )

    def result(self, payload: Json) -> CommandEnd:
        response = payload.get("tool_response")
        could_not_run = isinstance(response, dict) and bool(response.get("error"))
        return gemini_result(text_at(response, "llmContent"), could_not_run)

    def refusal(self, text: str) -> Json:
        return {"decision": "deny", "reason": text}

    def edits(self, project: Path, memory: str) -> list[Edit]:
        return [SettingsEdit(self.hook_file, self.hooks()), *import_of_agents_md(project, "GEMINI.md")]

    def user_folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).absolute() / self.home

    def project_hook_files(self, cwd: Path, top: Path) -> list[Path]:
        return [cwd / self.hook_file]


class Delegating(Gemini):
    """A subagent gets no hook's context, so its digest is put in front of its prompt."""

    def __init__(self, given: Json) -> None:
        self._given = given

    def context(self, event: str, text: str) -> Json:
        given = self._given | {"prompt": f"{text}\n\n{text_at(self._given, 'prompt')}"}
        return {"hookSpecificOutput": {"hookEventName": event, "tool_input": given}}


HOST = Gemini()
