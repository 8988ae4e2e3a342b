"""What the command line needs besides `Memory`: the commands that git runs, and work with no memory."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from yamem.errors import YamemError
from yamem.history import commits
from yamem.memory import Memory
from yamem.search.index import Index
from yamem.store import failure_log, files, history, locate
from yamem.store.locate import known_memories
from yamem.store.settings import read_config
from yamem.store.sources import BRANCHES, HistoryStore
from yamem.sync import banks, pre_push
from yamem.sync.sync import scanner
from yamem.sync.tracked import drive_merge

if TYPE_CHECKING:
    from yamem.sanitizer.rules import Sanitized


def has_memory(folder: Path) -> bool:
    return locate.find_memory(folder) is not None


def read_text(file: str) -> str:
    return files.decode(Path(file).read_bytes(), file).removeprefix("\ufeff")


def sanitize(text: str, terms: Iterable[str] = (), strict: bool = False) -> Sanitized:
    """Like `Memory.sanitize`, for a text that belongs to no memory. The user's own config still applies."""
    from yamem.sync.private_terms import configured_sanitizer

    return configured_sanitizer(read_config(None), terms).sanitize(text, lambda _: strict)


def merge_file(base: Path, ours: Path, theirs: Path, path: str) -> None:
    """Git's merge driver: merge one file of a memory into `ours`."""
    drive_merge(base, ours, theirs, path)


def check_push(memory: Memory, bank: str, refs: str) -> None:
    """The pre-push hook of a bank's clone. `refs` is what git gave the hook."""
    with memory.notebook() as book:
        pre_push.check_push(book.store, banks.find_bank(book.store, bank), scanner(book), refs)


def log_failure(command: str, error: BaseException) -> Path:
    """Keep the traceback of an unexpected error, and return the file that has it."""
    failure_log.record(command, error)
    return failure_log.log_file()


def place_of(memory: Memory, reference: str) -> tuple[Path, int]:
    """The file and the line of an entry, a topic or a file, for an editor."""
    with memory.notebook() as book:
        holder = book.holder_of(reference)
        if holder.store.source == BRANCHES:
            raise YamemError("That is on another branch. Change it there, or merge that branch first.")
        found = holder.resolve(reference)
        path, line = (found, 1) if isinstance(found, str) else (found.path, found.line)
        return files.inside(holder.store.root, path), line


def known_memory_folders() -> list[Path]:
    return [root for root, _ in known_memories()]


def update_indexes(memory: Memory) -> None:
    """What a hook had no time for. If another process is already at it, this does nothing."""
    store = memory.store()
    with contextlib.suppress(files.Busy), files.lock(store.local("index.lock"), 0), memory.notebook() as book:
        for side in book.other_sources:
            side.index.unreadable()
        commits.catch_up(store, commits.MOST_COMMITS)
        for folder in (history.FOLDER, history.COMMITS):
            if (store.history_folder / folder).is_dir():
                with contextlib.closing(Index(HistoryStore(store, folder))) as index:
                    index.unreadable()
        store.local("index-started").touch()  # the pause before the next one counts from here
