"""The list of hosts. Each has a module here, with its hook dialect and what `install` writes for it."""

from importlib import import_module

from yamem.hosts.host import Host

HOSTS = ("claude", "codex", "gemini", "opencode", "cursor", "copilot", "antigravity", "pi")
#: These work in no project, so they are wired only for the user.
ASSISTANTS = ("hermes", "openclaw")
#: These hosts also run the hooks written for Claude Code. A key in the hook's input gives each away.
_GUESTS = {"cursor": "cursor_version", "copilot": "timestamp"}
RUN_CLAUDES_HOOKS = {name: key for name, key in _GUESTS.items() if name in HOSTS}


def load(name: str) -> Host:
    """Imports that one host only, so that a hook does not pay for the others."""
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host
