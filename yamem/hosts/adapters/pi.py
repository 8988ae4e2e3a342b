"""The pi coding agent."""

from yamem.hosts.adapters.relayed import Relayed
from yamem.hosts.host import mcp_servers


class Pi(Relayed):
    name, title, home, plugin = "pi", "pi", ".pi/agent", "pi.js"
    home_variable = "PI_CODING_AGENT_DIR"
    hook_file, user_hook_file = ".pi/extensions/yamem.js", "extensions/yamem.js"
    mcp = mcp_servers(".pi/mcp.json")
    left = "Trust this folder in pi, and start it here."
    tells_after = True


HOST = Pi()
