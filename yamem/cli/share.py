"""sync, bank, share and sanitize."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from yamem import plumbing
from yamem.cli.common import Group, command, emit, memory, named_dir, progress, put, say, text_of, wants_json
from yamem.memory import Doubt

SANITIZED_BYTES = 50_000_000


def _agreed(question: str) -> bool:
    return sys.stdin.isatty() and click.confirm(question, err=True)


@command()
@click.option("--yes", is_flag=True, help="Go on even if over a fifth of the entries would be deleted.")
@click.option("--automatic", is_flag=True, hidden=True)
def sync(yes: bool, automatic: bool) -> None:
    """Commit the memory, or exchange it and its banks."""
    opened = memory()
    with progress("Syncing", at_once=True):
        results = opened.sync(yes=yes, automatic=automatic)
    unconfirmed = [result.message.partition(" If ")[0] for result in results if result.state == "unconfirmed"]
    if unconfirmed and _agreed(f"{' '.join(unconfirmed)} Go on?"):
        results = opened.sync(yes=True)
    lines = {f"{result.name}: {result.message}": result.state for result in results}
    emit([result.to_json() for result in results], "\n".join(line for line in lines if lines[line] == "ok"))
    say(*(line for line in lines if lines[line] != "ok"))
    click.get_current_context().exit(int(any(state != "ok" for state in lines.values())))


@click.group(cls=Group)
def bank() -> None:
    """Add, list and remove shared banks of topics."""


@bank.command()
@click.argument("name")
@click.argument("url", default="")
@click.option("--author", metavar="'NAME <EMAIL>'", default="", help="Who its commits are from.")
@click.option("--submodule", is_flag=True, help="Add it to the project as a git submodule.")
def add(name: str, url: str, author: str, submodule: bool) -> None:
    """Add a bank from a git URL or a folder, and approve that URL."""
    added = memory().bank_add(name, url, author=author, submodule=submodule)
    emit(added._asdict(), added.path)


@bank.command("list")
def list_banks() -> None:
    """List the banks."""
    banks = memory().bank_list()
    emit(
        [one._asdict() for one in banks],
        "\n".join(f"{b.name} ({b.kind}) {b.url}".strip() for b in banks) or "No banks.",
    )


@bank.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a bank's copy, unless it has unsent notes."""
    removed = memory().bank_remove(name)
    emit(removed._asdict(), removed.path)


@bank.command("check-push", hidden=True, prints_data=False)
@click.argument("name")
def check_push(name: str) -> None:
    """The pre-push hook of a bank's clone."""
    plumbing.check_push(memory(), name, text_of("-"))


@command()
@click.argument("id")
@click.option("--to", metavar="BANK", help="Put the copy in this bank.")
@click.option("--out", metavar="FILE", help="Write the copy to this file instead.")
@click.option("--term", "terms", multiple=True, help="Another private word to replace.")
@click.option("--title", default="", help="The copy's title, and its file's name.")
@click.option("--description", default="", help="Its line on a colleague's map.")
@click.option("--via", metavar="HOST", default="", help="Have this agent read it too, as `distill` takes.")
@click.option("--afresh", is_flag=True, help="Ignore the answers from when it was last shared.")
@click.option("--yes", is_flag=True, help="Do not ask, and replace every doubtful word.")
def share(id: str, to: str | None, out: str | None, via: str, yes: bool, **options: Any) -> None:
    """Share a sanitized copy of a topic or an entry."""
    if bool(to) == bool(out):
        raise click.UsageError("Give either --to BANK or --out FILE.")

    def confirm(path: str, text: str) -> bool:
        replaces = out and Path(path).exists()
        say(f"This would leave, as {path}{', and replace that file' if replaces else ''}:\n")
        if wants_json():
            click.echo(text, err=True)
        else:
            put(text)
        return yes or _agreed("No tool sees every name, or any business context. Share it?")

    def is_private(doubt: "Doubt") -> bool:
        if doubt.earlier is not None:
            return doubt.earlier
        say(f"\n  {doubt.context}")
        return click.confirm(f'Is "{doubt.value}" private?', default=True, err=True)

    def may_send(plan: str) -> bool:
        say(plan)
        return yes or bool(required) or _agreed("Send it?")

    opened, asks = memory(), sys.stdin.isatty() and not yes
    required = str(opened.user_config().get("share_via")["value"])
    with contextlib.nullcontext() if via or required else contextlib.suppress(ImportError):
        from yamem.distill.second_reader import installed, second_reader  # that folder may have been deleted

        offers = asks and installed() and not (via or required)
        if via or required or (offers and _agreed("Have your agent look for what patterns cannot see?")):
            options["second_reader"] = second_reader(opened, via or required, may_send)
    shared = opened.share(
        id, to=to, out=out, confirm=confirm, is_private=is_private if asks else None, **options
    )
    emit(shared, "")
    say(
        f"Written to {shared['path']}." + (" `yamem sync` sends it." if shared["pending"] else ""),
        *opened.notices,
    )


@command()
@click.argument("file", default="-")
@click.option("--term", "terms", multiple=True, help="Another private word to replace.")
@click.option("--strict", is_flag=True, help="Replace doubtful words, numbers and amounts too.")
def sanitize(file: str, terms: tuple[str, ...], strict: bool) -> None:
    """Print a text with what is private replaced."""
    text = text_of(file, SANITIZED_BYTES) if file == "-" else plumbing.read_text(file)
    if named_dir() or plumbing.has_memory(Path.cwd()):
        result = memory().sanitize(text, terms=terms, strict=strict)
    else:
        result = plumbing.sanitize(text, terms, strict)
    emit(result.to_json(), "")
    if not wants_json():
        put(result.text.encode(), end_line=False)
        if result.doubts:
            listed = ", ".join(doubt.value for doubt in result.doubts[:10])
            more = " and more" if len(result.doubts) > 10 else ""
            say(f"Left in, but may be private: {listed}{more}. `--strict` replaces them.")


@command("merge-driver", hidden=True, prints_data=False)
@click.argument("files", nargs=3, type=Path)
@click.argument("path")
def merge_driver(files: tuple[Path, Path, Path], path: str) -> None:
    """Merge one file of the memory for git."""
    plumbing.merge_file(*files, path)
