"""OpenClaw. `openclaw.js` is the plugin that runs the hooks."""

import json

from yamem.hosts.adapters.relayed import Assistant
from yamem.hosts.host import Edit, WholeFile
from yamem.version import VERSION

_PACKAGE = {"name": "yamem", "version": VERSION, "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_MANIFEST = {"id": "yamem", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}


class OpenClaw(Assistant):
    name, title, home, plugin = "openclaw", "OpenClaw", ".openclaw", "openclaw.js"
    home_variable = "OPENCLAW_STATE_DIR"
    hook_file = user_hook_file = "extensions/yamem/index.js"
    tells_after = True  # it has no hook that could tell before, so `tool` only guards
    user_left = (
        "Run `openclaw plugins enable yamem` and "
        "`openclaw config set plugins.entries.yamem.hooks.allowConversationAccess true`, "
        "and restart its gateway."
    )

    def user_edits(self) -> list[Edit]:
        return [
            *super().user_edits(),
            WholeFile("extensions/yamem/package.json", json.dumps(_PACKAGE, indent=2) + "\n"),
            WholeFile("extensions/yamem/openclaw.plugin.json", json.dumps(_MANIFEST, indent=2) + "\n"),
        ]


HOST = OpenClaw()
