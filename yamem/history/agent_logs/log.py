"""What the readers of all hosts share."""

import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from yamem.history.agent_logs.json_lines import Advance
from yamem.store import history, locate
from yamem.store.history import Kind, Record
from yamem.store.store import Store

#: The time of a record that has none. It is too old for any history.
UNDATED = datetime.fromtimestamp(0, UTC)


class Log(NamedTuple):
    """One session of the user's, never a subagent's."""

    #: The host's id for it, which its hooks get too.
    session: str
    cwd: Path
    began: datetime
    #: The number of bytes that `read` reports in total, for the progress bar.
    size: int
    #: Yields the records unfiltered: every message of the agent, and edited paths as the host wrote them.
    read: Callable[[Advance], Iterator[Record]]


class Project:
    """Tells this project's recent logs from all others."""

    def __init__(self, store: Store) -> None:
        top = store.project.resolve()
        inner = top.relative_to((own := locate.checkout_of(top)) or top)
        worktrees = [(checkout / inner).resolve() for checkout in (locate.worktrees(own) if own else ())]
        #: The project's folder in each worktree, as it is spelled and with links resolved.
        self.tops = list(dict.fromkeys([top, store.project, *worktrees]))
        self.first_day = history.first_day(store)
        #: What a reader could not read, for the user.
        self.notices: list[str] = []

    def top_of(self, path: Path) -> Path | None:
        """None if the path is outside the project, or in another project that lies inside it."""
        for folder in (path, *path.parents):
            if folder in self.tops:
                return folder
            if any(os.path.exists(folder / name) for name in (".git", locate.MEMORY_FOLDER)):
                return None
        return None

    def has(self, cwd: str) -> bool:
        return os.path.isabs(cwd) and self.top_of(Path(os.path.realpath(cwd))) is not None

    def recent(self, folder: Path, pattern: str) -> Iterator[Path]:
        """The readable files that were written since the history's first day."""
        for file in sorted(folder.glob(pattern)):
            if not (file.is_file() and os.access(file, os.R_OK)):
                self.notices.append(f"Skipped {file}: it cannot be read.")
            elif f"{datetime.fromtimestamp(file.stat().st_mtime):%Y-%m-%d}" >= self.first_day:
                yield file


def folder_in(variable: str, default: str) -> Path:
    """The folder that an environment variable names, else `default` in the user's home."""
    return Path(os.environ.get(variable) or Path.home() / default)


def local_time(given: object) -> datetime:
    """From ISO 8601, or from milliseconds since 1970."""
    try:
        if isinstance(given, int):
            return datetime.fromtimestamp(given / 1000).astimezone()
        return datetime.fromisoformat(str(given)).astimezone()
    except (ValueError, OverflowError, OSError):
        return UNDATED


def end_of_turn(at: datetime) -> Record:
    """An empty prompt. It is not stored, but it makes the agent's message before it the turn's last."""
    return Record(at, Kind.USER, "")
