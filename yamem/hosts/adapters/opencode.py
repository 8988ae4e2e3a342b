"""OpenCode."""

import os
from pathlib import Path

from yamem.hosts.adapters.relayed import Relayed
from yamem.hosts.host import SettingsEdit


class OpenCode(Relayed):
    name, title, home, plugin = "opencode", "OpenCode", ".config/opencode", "opencode.js"
    hook_file, user_hook_file = ".opencode/plugins/yamem.js", "plugins/yamem.js"
    last_too_old = "1.3.2"  # it loads only a plugin that is a function
    mcp = SettingsEdit("opencode.json", {"mcp": {"yamem": {"type": "local", "command": ["yamem", "mcp"]}}})
    tells_after = True

    def user_folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").absolute() / "opencode"


HOST = OpenCode()
