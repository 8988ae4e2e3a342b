"""hook, mcp and ui: the commands that serve an agent's host or a browser."""

import contextlib

import click

from yamem import plumbing
from yamem.cli.common import command, memory, put, say
from yamem.cli.setup import HOST
from yamem.errors import missing_extra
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


@command(prints_data=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def ui(port: int, no_browser: bool) -> None:
    """See and correct the memory in the browser."""
    import webbrowser

    try:
        from yamem.ui.server import listen
    except ModuleNotFoundError:
        raise missing_extra("ui") from None

    url, serve = listen(memory(), port)
    put(url)
    say("Whoever has this address on this machine can read and change the memory. Ctrl-C stops the page.")
    if not no_browser:
        webbrowser.open(url)
    with contextlib.suppress(KeyboardInterrupt):
        serve()
