"""Hermes Agent. `hermes_provider.py` is the memory provider that runs the hooks."""

from yamem.hosts.adapters.relayed import Assistant


class Hermes(Assistant):
    name, title, home, plugin = "hermes", "Hermes Agent", ".hermes", "hermes_provider.py"
    home_variable = "HERMES_HOME"
    hook_file = user_hook_file = "plugins/yamem/__init__.py"
    user_left = "Run `hermes config set memory.provider yamem`. Hermes takes one such provider at a time."


HOST = Hermes()
