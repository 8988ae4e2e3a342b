"""An open memory folder: who is using it, when, with which settings, and where its new entries go."""

import contextlib
import os
from collections.abc import Callable, Iterator
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from yamem.errors import YamemError
from yamem.markdown.places import PRIVATE_FOLDER, Place, in_private_folder, on_branch, place_of
from yamem.store import files, locate, sessions
from yamem.store.git import Git
from yamem.store.russian import RUSSIAN
from yamem.store.sessions import Event
from yamem.store.settings import Settings, read_config

if TYPE_CHECKING:
    from yamem.markdown.document import Document


Clock = Callable[[], datetime]
#: A write parses its whole file, so nothing more is added to one of this size.
LARGE_FILE_BYTES = 200_000
#: In `.local`: the time and the results of the last sync.
LAST_SYNC = "sync.json"
#: In `.local`: how the last unattended tidy ended, in words.
LAST_AUTO_TIDY = "auto-tidy.txt"


def wall_clock() -> datetime:
    fixed = os.environ.get("YAMEM_NOW")
    try:
        now = datetime.fromisoformat(fixed) if fixed else datetime.now()
    except ValueError:
        raise YamemError(f"YAMEM_NOW={fixed} is not a time like 2026-03-04T14:05.") from None
    return now if now.tzinfo else now.astimezone()


class Store:
    """Made anew for each call, so that nothing it caches can go out of date."""

    #: Empty for the memory that was opened. Each other source has a name.
    source = ""
    #: Replaces the end of the digest where the usual ways to save do not apply.
    how_to_save = ""

    def __init__(
        self,
        root: Path,
        project: Path,
        session: str = "",
        agent: str = "",
        clock: Clock = wall_clock,
        cwd: Path | None = None,
    ) -> None:
        self.root, self.project = root, project
        #: Where the session works.
        self.cwd = cwd or project
        #: The memory that was opened.
        self.main: Store = self
        self.now = clock()
        self.today: date = self.now.date()
        self.session_id = sessions.short_id(session)
        self.session = sessions.SessionLog(root, self.session_id)
        self.agent = agent or self.session.agent
        self.config = read_config(root)

    @cached_property
    def just_written(self) -> dict[str, "Document"]:
        """What the last transaction parsed, so that the index need not parse it again."""
        return {}

    @property
    def settings(self) -> Settings:
        return self.config.for_scope(self.session.scope) if self.config.scopes else self.config.settings

    def say(self, english: str, *values: object) -> str:
        """A phrase for the agent in the memory's language, with the values in place of its `{}`."""
        is_russian = self.main.settings.language == "ru"
        return (RUSSIAN.get(english.partition("\n")[0], english) if is_russian else english).format(*values)

    @property
    def session_key(self) -> str:
        """Calls with no session id count as one session a day."""
        return self.session_id or str(self.today)

    @cached_property
    def layout(self) -> "Layout":
        return detect_layout(self.root, self.settings.home)

    @cached_property
    def branch(self) -> str:
        return locate.branch_of(self.project)

    @cached_property
    def author(self) -> str:
        if self.settings.author:
            return self.settings.author
        named = Git(self.project, timeout=1).ask("config", "user.name")
        return named or os.environ.get("USER") or os.environ.get("USERNAME", "")

    @cached_property
    def recent_sessions(self) -> list[sessions.SessionLog]:
        return sessions.recent_sessions(self.root, self.now.timestamp())

    def place(self, path: str) -> Place:
        return place_of(path, self.settings.home)

    def file_for_adding(self, path: str) -> str:
        """On a branch, new notes go into files of the branch's own. Past a large file, into the month's.

        A server's merge runs no merge driver, and two branches that add to one file would conflict there.
        """
        if not in_private_folder(path) and self._will_be_merged:
            part = on_branch(path, self.branch)
        elif self.is_large(path):
            part = on_branch(path, f"{self.today:%Y-%m}")
        else:
            return path
        # If git ignores only the original, a file beside it would share what the user keeps back.
        ignored = Git(self.root).ask("-c", "core.quotePath=false", "check-ignore", "--", path, part)
        return path if ignored == path else part

    def is_large(self, path: str) -> bool:
        return (self.root / path).is_file() and (self.root / path).stat().st_size > LARGE_FILE_BYTES

    @cached_property
    def _will_be_merged(self) -> bool:
        """Whether this is a branch of a repository whose trunk has the memory."""
        if self.branch in ("", *locate.TRUNKS) or locate.checkout_of(self.root) != locate.checkout_of(
            self.project
        ):
            return False
        git, patterns = (
            Git(self.root),
            (f"refs/{where}/{name}" for where in ("heads", "remotes/*") for name in locate.TRUNKS),
        )
        return any(
            git.ask("ls-tree", trunk)
            for trunk in git.ask("for-each-ref", "--format=%(refname)", *patterns).split()
        )

    def contains(self, path: str) -> bool:
        """Whether a path from the project's top lies in the memory's folder."""
        return (self.project / path).is_relative_to(self.root)

    @property
    def local_folder(self) -> Path:
        return self.root / ".local"

    @cached_property
    def history_folder(self) -> Path:
        """Holds the history and the inbox. In git's own folder, they serve all worktrees and outlive each."""
        root = self.main.root
        inner = locate.inner_repository(root, self.main.project, self.main.cwd)
        return inner / "yamem" if inner else locate.safety_folder(root) or root / ".local"

    def walk(self) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
        """Each folder and its notes, as `files.walk` gives them."""
        return files.walk(self.root)

    def is_still_growing(self, path: str) -> bool:
        """Whether a hook may leave this file out of the index, because it never needs it."""
        return False

    def text_of(self, path: str) -> str | None:
        return files.read_text(self.root, path)

    def read(self, path: str) -> "Document | None":
        from yamem.markdown.parse import parse

        text = self.text_of(path)
        if (written := self.just_written.pop(path, None)) and written.text == text:
            return written
        return None if text is None else parse(text, path, self.place(path))

    def record(self, kind: Event, **details: object) -> bool:
        """Add an event to this session's log."""
        return self.session.record(kind, self.now.timestamp(), **details)

    def record_save(self) -> None:
        """Note that this session has saved something, so that it needs no reminder."""
        self.record(Event.SAVED, agent=self.agent, branch=self.branch)

    def reload_settings(self) -> None:
        self.config = read_config(self.root)
        self.__dict__.pop("layout", None)

    def read_local(self, name: str) -> str:
        """A small file of this checkout's disposable state, or nothing if it cannot be read."""
        try:
            return files.read_text(self.root, f".local/{name}") or ""
        except YamemError:
            return ""

    def write_local(self, name: str, text: str) -> None:
        """A read-only memory can still be read, so a failure is ignored."""
        with contextlib.suppress(OSError, YamemError):
            self.local(name).write_text(text, encoding="utf-8")

    def tell_at_wake(self, notice: str) -> None:
        with self.local("notices.txt").open("a", encoding="utf-8") as notices:
            notices.write(f"{notice}\n")

    def take_notices(self) -> list[str]:
        """What earlier calls left for the next wake. Each is told once."""
        if notices := self.read_local("notices.txt").splitlines():
            with contextlib.suppress(OSError):
                self.local("notices.txt").unlink()
        return notices

    def last_write(self) -> bytes:
        """Random bytes that change each time yamem writes to the memory."""
        try:
            return files.read_bytes(self.root, ".local/last-write") or b""
        except YamemError:
            return b""

    def discard_indexes(self) -> None:
        for file in self.local_folder.rglob("*.db*") if not files.is_link(self.local_folder) else ():
            try:
                file.unlink(missing_ok=True)
            except PermissionError:  # Windows deletes no file that a reader has open
                file.write_bytes(b"")

    def local(self, name: str) -> Path:
        """A path in the folder for this checkout's disposable state."""
        files.ignored_folder(self.root, ".local")
        return files.inside(self.root, f".local/{name}")


class LayoutName(StrEnum):
    #: The layout that `yamem init` makes.
    FLAT = "flat"
    #: The core files are in a subfolder.
    LOCAL = "local"
    #: Topics are in `banks/local/`, and the diary has a folder for each month.
    BANKS = "banks"


class Layout(NamedTuple):
    name: LayoutName
    #: The folders of the core files and of topics, each empty or ending in `/`.
    core: str
    topics: str
    #: Each task is a `task.md` in its own folder, and the backlog is only a view of them.
    task_files: bool

    @property
    def banks(self) -> str:
        return "banks/" if self.name is LayoutName.BANKS else "shared/"

    def file(self, name: str, private: bool = False) -> str:
        return (PRIVATE_FOLDER if private else self.core) + name

    def topic(self, name: str, private: bool = False) -> str:
        return f"{PRIVATE_FOLDER}topics/{name}.md" if private else f"{self.topics}{name}.md"

    def day_file(self, day: date, session: str, private: bool = False) -> str:
        month = f"{day:%Y-%m}/" if self.name is LayoutName.BANKS else ""
        return self.file(f"diary/{month}{day}{'.' + session if session else ''}.md", private)


def detect_layout(root: Path, home: str) -> Layout:
    """Tell the layout from the folders that exist, because most older memories have no config."""
    backlog = root / "backlog.md"
    is_view = backlog.is_file() and b"<!-- yamem:backlog:begin -->" in backlog.read_bytes()
    if (root / "banks/local").is_dir():
        return Layout(LayoutName.BANKS, "", "banks/local/topics/", True)
    old_core = any((root / home / name).exists() for name in ("MEMORY.md", "backlog.md", "diary"))
    if old_core and not (root / "MEMORY.md").exists():
        return Layout(LayoutName.LOCAL, f"{home}/", f"{home}/topics/", is_view)
    return Layout(LayoutName.FLAT, "", "topics/", is_view)
