"""The other sources of notes: the personal memory, branches, docs, sessions, commits and hosts' memories."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from yamem.errors import YamemError
from yamem.markdown.entry import Level, Problem, Role
from yamem.markdown.places import Place
from yamem.store import files, history, locate
from yamem.store.history import text_of
from yamem.store.settings import CONFIG, read_config
from yamem.store.store import Store

PERSONAL, BRANCHES, DOCS = "personal", "branches", "docs"
#: In `.local`, what the other branches were like when their notes were last gathered.
BRANCHES_STATE = "branches-state"
_NEVER_DOCS = ("node_modules", "venv", "site-packages", "target")
_CLAUDE, _GEMINI, _CODEX = "Claude Code", "Gemini CLI", "Codex"


class SourceStore(Store):
    """It shares the session and the clock of the memory that was opened."""

    def __init__(self, main: Store, root: Path, source: str) -> None:
        self.main, self.root, self.source, self.project = main, root, source, main.project
        self.now, self.today, self.agent = main.now, main.today, main.agent
        self.config = (
            read_config(root) if source == PERSONAL or source.startswith("project ") else main.config
        )
        self.session_id, self.session = main.session_id, main.session


class OwnIndexStore(SourceStore):
    """Files that yamem only reads. Their index is in a folder of the opened memory's `.local`."""

    def __init__(self, main: Store, root: Path, source: str, folder_name: str) -> None:
        super().__init__(main, root, source)
        self.folder_name = folder_name

    @property
    def local_folder(self) -> Path:
        return self.main.local_folder / self.folder_name

    def local(self, name: str) -> Path:
        self.main.local(self.folder_name).mkdir(exist_ok=True)
        return files.inside(self.local_folder, name)

    def last_write(self) -> bytes:
        return b""


class DocsStore(OwnIndexStore):
    """The project's own Markdown that the `include` setting names. Each file is read as a topic."""

    def __init__(self, main: Store) -> None:
        super().__init__(main, main.project, DOCS, DOCS)
        settings = main.config.settings
        self._included = [_as_glob(one) for one in settings.include if not _leaves_project(main, one)]
        self._excluded = [_as_glob(one) for one in settings.exclude]

    def walk(self) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
        tops = sorted({_fixed_folder(glob) for glob in self._included})
        for top in (top for top in tops if not any(top != other and top.startswith(other) for other in tops)):
            for folder, notes in files.walk(self.root / top, partial(self._may_hold_docs, top)):
                if chosen := [note for note in notes if self._is_included(top + folder + note.name)]:
                    yield top + folder, chosen

    def _may_hold_docs(self, top: str, folder: str) -> bool:
        """A glob such as `*.md` must not make every hook walk the whole project."""
        parts = (top + folder).split("/")
        return parts[-1] not in _NEVER_DOCS and any(
            re.fullmatch(glob_pattern("/".join(glob.split("/")[: len(parts)])), top + folder)
            for glob in self._included
        )

    def _is_included(self, path: str) -> bool:
        is_note = (self.root / path).is_relative_to(self.main.root)
        return _matches(path, self._included) and not _matches(path, self._excluded) and not is_note

    def place(self, path: str) -> Place:
        return Place(Role.TOPIC, path.rpartition(".")[0])


class HistoryStore(SourceStore):
    """The past sessions, or the commits' messages. `source` is their folder in `Store.history_folder`."""

    def __init__(self, main: Store, source: str) -> None:
        super().__init__(main, main.history_folder, source)

    def walk(self) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
        first_day = history.first_day(self.main)
        days = (
            f"{self.source}/{day.name}/" for day in history.day_folders(self.root) if day.name >= first_day
        )
        for folder in days if self.source == history.FOLDER else [f"{self.source}/"]:
            yield folder, [file for file in os.scandir(f"{self.root}/{folder}") if file.name.endswith(".txt")]

    def place(self, path: str) -> Place:
        return Place(Role.DIARY)

    def is_still_growing(self, path: str) -> bool:
        return path.endswith(f"/{self.session.name}.txt")

    @property
    def local_folder(self) -> Path:
        return self.root / self.source / ".index"

    def local(self, name: str) -> Path:
        return history.private_file(self.main, f"{self.source}/.index/{name}")

    def last_write(self) -> bytes:
        return b""


def outside_globs(store: Store) -> list[Problem]:
    message, remedy = "leads out of the project, so it is ignored", "Give a path from the project's top"
    refused = (glob for glob in store.settings.include if _leaves_project(store, glob))
    return [Problem(CONFIG, 1, Level.WARNING, f"`include: {glob}` {message}", remedy) for glob in refused]


def lasting_paths(store: Store) -> list[str]:
    """Globs for the files that are read from other branches, and last the folder of topics.

    The diary stays with its branch, and private notes are already the same in every worktree.
    """
    return [*map(store.layout.file, ("MEMORY.*md", "backlog.*md", "archive.*md")), store.layout.topics]


def _as_glob(typed: str) -> str:
    return typed.replace("\\", "/").removeprefix("./").rstrip("/")


def _fixed_folder(glob: str) -> str:
    """Empty, or ending in `/`."""
    fixed = re.split(r"[*?]", glob)[0]
    return fixed[: fixed.rfind("/") + 1]


def _leaves_project(store: Store, typed: str) -> bool:
    """By its spelling, or through a symbolic link."""
    try:
        files.inside(store.project, _as_glob(typed))
    except YamemError:
        return True
    return typed.startswith("~") or ":" in typed


def glob_pattern(glob: str) -> str:
    """`*` stays within one folder and `**` does not."""
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    return "".join(wild.get(piece, re.escape(piece)) for piece in re.split(r"(\*\*/?|[*?])", glob))


def _matches(path: str, globs: list[str]) -> bool:
    """A glob that names a folder takes all that is in it."""
    return any(re.fullmatch(f"{glob_pattern(glob)}(?:/.*)?", path) for glob in globs)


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
