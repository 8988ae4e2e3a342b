"""init, install, uninstall and import."""

import shutil
import sys
from typing import TYPE_CHECKING

import click

from yamem.cli.common import command, emit, is_styled, memory, named_dir, progress, say
from yamem.cli.history import import_history
from yamem.hosts.adapters import ASSISTANTS, HOSTS
from yamem.memory import Memory
from yamem.output import counted

if TYPE_CHECKING:
    from yamem.hosts.install import Outcome

HOST = click.Choice(HOSTS + ASSISTANTS)
CAPTURE = (
    "The hooks keep a history of your sessions, on this machine only and with secrets masked. "
    "`capture: false` in the config turns that off."
)


@command()
@click.option(
    "--host",
    "hosts",
    type=click.Choice(HOSTS),
    multiple=True,
    help="Wire this agent. Default: those installed.",
)
@click.option("--no-hosts", is_flag=True, help="Wire no agent's hooks or settings.")
@click.option("--lang", type=click.Choice(["en", "ru"]), help="The language of the templates.")
@click.option("--traits", is_flag=True, help="Add a starter SOUL.md and five traits.")
@click.option(
    "--remote", metavar="URL", default="", help="Keep the memory in a repository of its own, on this remote."
)
@click.option("--personal", is_flag=True, help="Create your personal memory, which all your projects read.")
def init(
    hosts: tuple[str, ...], no_hosts: bool, lang: str | None, traits: bool, remote: str, personal: bool
) -> None:
    """Create the memory and wire your agents to it."""
    from yamem.hosts.setup import init_project

    if personal:
        created = Memory.open_personal(lang=lang or "", remote=remote)
        emit(
            {"memory": str(created.root)},
            f"Your personal memory is in {created.root}. Save to it with `--personal`.",
        )
        say(*created.notices)
        return
    if hosts and no_hosts:
        raise click.UsageError("Give --host or --no-hosts, not both.")
    done = init_project(named_dir(), () if no_hosts else hosts or None, lang or "", traits, remote)
    ready = [f"The memory is ready in {done.memory.root}."] if done.outcome.problems else []
    readers = "Whoever can read this repository can read the memory, except its private/ folder."
    captures = [CAPTURE] if done.memory.store().settings.capture else []
    _report(done.outcome, *ready, readers, *captures, memory=str(done.memory.root))
    _offer_auto_tidy()


def _offer_auto_tidy() -> None:
    config = Memory.user_config()
    client = next(filter(shutil.which, ("claude", "codex", "gemini", "opencode")), "")
    if not (client and sys.stdin.isatty() and is_styled()) or config.get("auto_tidy")["value"]:
        return
    question = (
        f"Let `{client}` file your notes and read the history in the background? That uses your account, for "
        f"at most {config.get('auto_tidy_bytes')['value']:,} bytes a day, in all your projects."
    )
    if click.confirm(question, err=True):
        config.set("auto_tidy", client)


def _report(outcome: "Outcome", *remarks: str, **more_json: str) -> None:
    """Print what was done, then what was not. The command fails if anything was not."""
    emit(more_json | outcome._asdict(), "\n".join(outcome.changed))
    if not (outcome.changed or outcome.problems):
        say("Nothing to change.")
    say(*(f"Left for you: {step}" for step in outcome.left), *remarks, *outcome.problems)
    if outcome.problems:
        click.get_current_context().exit(1)


@command()
@click.argument("host", type=HOST)
@click.option("--mcp", is_flag=True, help="Also register `yamem mcp`.")
@click.option("--user", is_flag=True, help="Wire it for all your projects, in its own settings.")
def install(host: str, mcp: bool, user: bool) -> None:
    """Wire one agent, or refresh its skill."""
    from yamem.hosts.install import wire
    from yamem.hosts.user_install import wire_user

    user = user or host in ASSISTANTS
    if user and mcp:
        raise click.UsageError("--mcp serves one project's memory, so it does not go with --user.")
    _report(wire_user([host]) if user else wire(memory(), [host], mcp=mcp))


@command()
@click.argument("host", type=HOST, required=False)
@click.option("--user", is_flag=True, help="Take back `install --user`.")
def uninstall(host: str | None, user: bool) -> None:
    """Unwire one agent or all. The memory stays."""
    from yamem.hosts.install import unwire
    from yamem.hosts.user_install import unwire_user

    hosts = [host] if host else []
    _report(unwire_user(hosts) if user or host in ASSISTANTS else unwire(memory(), hosts))


@command("import")
@click.argument("path", required=False)
@click.option("--history", is_flag=True, help="Instead of PATH, read your agents' past sessions here.")
@click.option("--dry-run", is_flag=True, help="Only say what would be added.")
@click.option("--tasks", is_flag=True, help="Also make its open checkboxes tasks.")
@click.option("--transcripts", is_flag=True, help="Also bring in session transcripts.")
def import_from(path: str | None, history: bool, **options: bool) -> None:
    """Bring in another tool's memory, or past sessions."""
    if history and (path is not None or options["tasks"] or options["transcripts"]):
        raise click.UsageError("--history takes no PATH, --tasks or --transcripts.")
    if history:
        import_history(options["dry_run"])
        return
    if path is None:
        raise click.UsageError("Give a PATH, or --history.")
    with progress("Importing", at_once=True):
        found = memory().import_from(path, **options)
    verb = "Would add" if found["dry_run"] else "Added"
    lines = [f"{verb} {counted(number, 'entry')}: {file}" for file, number in found["added"].items()]
    lines += (f"{'Would update' if found['dry_run'] else 'Updated'} {file}" for file in found["updated"])
    lines = [*(lines or ["Nothing new."]), *found["notices"]]
    lines += (f"Skipped {file}: {reason}" for file, reason in found["skipped"].items())
    lines += (f"Masked a secret from {file}" for file in found["masked"])
    emit(found, "\n".join([f"Format: {found['format']}", *lines]))
