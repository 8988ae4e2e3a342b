"""OpenCode. It has plugins instead of hooks, so `opencode.js` runs the hooks and reads their answers."""

import os
from pathlib import Path

from yamem.history.command_ends import CommandEnd, failed_by
from yamem.hosts.call import Call, HookEvent, Json, text_at
from yamem.hosts.host import Edit, Host, SettingsEdit, WholeFile


class OpenCode(Host):
    name, title, home = "opencode", "OpenCode", ".config/opencode"
    hook_file, user_hook_file = ".opencode/plugins/yamem.js", "plugins/yamem.js"
    last_too_old = "1.3.2"  # it loads only a plugin that is a function
    events = {event.value: event for event in HookEvent}
    mcp = SettingsEdit("opencode.json", {"mcp": {"yamem": {"type": "local", "command": ["yamem", "mcp"]}}})
    tells_after = True

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        call = super().read(event, payload)
        return call and call._replace(headless=bool(payload.get("headless")))

    def result(self, payload: Json) -> CommandEnd:
        return CommandEnd(
            text_at(payload, "output").removeprefix("(no output)"), failed_by(payload.get("exit_code"))
        )

    def context(self, event: str, text: str) -> Json:
        return {"context": text}

    def refusal(self, text: str) -> Json:
        return {"refusal": text}

    def reminder(self, text: str) -> Json:
        return {"context": text}

    def edits(self, project: "Path", memory: str) -> list[Edit]:
        return [WholeFile(self.hook_file, _plugin())]

    def user_edits(self) -> list[Edit]:
        return [WholeFile(self.user_hook_file, _plugin().replace("FOR_USER = false", "FOR_USER = true"))]

    def user_folder(self) -> "Path":
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").absolute() / "opencode"


def _plugin() -> str:
    return Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


HOST = OpenCode()
