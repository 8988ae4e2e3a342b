"""What Claude Code, Gemini CLI and Codex keep in memories of their own, read in place for the other hosts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from yamem.markdown.kinds import Role
from yamem.markdown.places import Place
from yamem.store import files, locate
from yamem.store.history import text_of
from yamem.store.sources import OwnIndexStore
from yamem.store.store import Store

_CLAUDE, _GEMINI, _CODEX = "Claude Code", "Gemini CLI", "Codex"


def _owners(project: Path) -> list[Path]:
    """All worktrees and subfolders of a repository share the memory of its main checkout."""
    checkout = locate.checkout_of(project)
    owners = [locate.main_worktree(checkout), project] if checkout else [project]
    return list(dict.fromkeys(path for owner in owners for path in (owner, owner.resolve())))


def claude_folders(project: Path) -> list[Path]:
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return [
        config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(path)) / "memory" for path in _owners(project)
    ]


def _gemini_folders(project: Path) -> Iterator[Path]:
    for folder in Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).glob(".gemini/tmp/*/memory"):
        if Path(text_of(folder.parent / ".project_root").strip()) in _owners(project):
            yield folder


def codex_notes(text: str, folders: list[Path] | None = None) -> str:
    """Codex's MEMORY.md without its bookkeeping. It serves all projects, so `folders` picks one's part."""
    kept = []
    for group in re.split(r"(?m)^(?=# Task Group:)", text):
        named = re.search(r"(?m)^applies_to:.*?cwd=([^;\r\n]+)", group)
        is_ours = folders is None or (
            named and any(Path(named[1].strip()).is_relative_to(top) for top in folders)
        )
        group = re.sub(r"(?m)^### (?:rollout_summary_files|keywords)\s*\n(?:(?!#).*\n?)*", "", group)
        kept += [re.sub(r"(?m)^(?:scope|applies_to):.*\n", "", group)] if is_ours else []
    return "".join(kept)


class HostStore(OwnIndexStore):
    """Each file is a private topic, in a folder named after the host."""

    def __init__(self, main: Store, root: Path, host: str) -> None:
        super().__init__(main, root, f"{host}'s memory", host.split()[0].lower())
        self._host = host

    def walk(self) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
        for folder, notes in files.walk(self.root, lambda _: self._host != _CODEX):
            yield folder, [note for note in notes if self._host != _CODEX or note.name == "MEMORY.md"]

    def place(self, path: str) -> Place:
        return Place(Role.TOPIC, f"{self.folder_name}/{path.rpartition('.')[0]}", private=True)

    def text_of(self, path: str) -> str | None:
        text = super().text_of(path)
        if text and self._host == _CODEX:
            return codex_notes(text, _owners(self.project))
        # An index only repeats the descriptions of the files that it links to.
        return (
            text and re.sub(r"(?m)^[-*] \[[^\]\n]*\]\([^):\n]*\.md\).*", "", text)
            if path == "MEMORY.md"
            else text
        )


def host_stores(store: Store) -> Iterator[Store]:
    """The session's own host has loaded its memory already."""
    folders = {
        _CLAUDE: claude_folders(store.project),
        _GEMINI: _gemini_folders(store.project),
        _CODEX: [Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "memories"],
    }
    for host, places in folders.items():
        if host != store.agent and (found := next(filter(locate.has_files, places), None)):
            yield HostStore(store, found, host)
