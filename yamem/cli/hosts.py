"""hook and mcp: the commands that an agent's host runs."""

import click

from yamem import plumbing
from yamem.cli.common import command, memory
from yamem.cli.setup import HOST
from yamem.hosts.call import HookEvent
from yamem.hosts.hook import run_hook


@command(prints_data=False)
@click.argument("host", type=HOST)
@click.argument("event", type=click.Choice([event.value for event in HookEvent]))
@click.option("--user", "flag", flag_value="--user", help="Be silent where the project has the hook too.")
@click.option("--plugin", "flag", flag_value="--plugin", help="The same, and where the user has it.")
def hook(host: str, event: str, flag: str | None) -> None:
    """Answer an agent's hook. Always exits 0."""
    run_hook([host, event, flag or ""])


@command(prints_data=False)
def mcp() -> None:
    """Serve the memory's tools over stdio."""
    from yamem.hosts.mcp_server import serve

    serve(memory())


@command(prints_data=False, hidden=True)
def index() -> None:
    """Bring the indexes up to date. Hooks start this in the background."""
    plumbing.update_indexes(memory())
