"""Keeps copies of the notes that git ignores, which `git clean` and `git worktree remove` would delete.

The copies are in git's own folder, which those commands spare and which is never pushed. Every call and
every hook comes through here, so this module only looks for a change, and imports the work if it finds one.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from yamem.errors import YamemError
from yamem.markdown.places import PRIVATE_FOLDER
from yamem.notes.notebook import Notebook
from yamem.store import locate
from yamem.store.store import LAST_SYNC, Store
from yamem.sync.private_state import LAST_STATE, VERSION, private_state


@contextlib.contextmanager
def kept(book: Notebook) -> Iterator[None]:
    """Restore lost notes and copy new ones before the `with` block, and again after it if it wrote."""
    if not (copy := locate.safety_folder(book.store.root)):
        yield
        return
    _update(book, copy, before=True)
    marks = _write_marks(book.store)
    try:
        yield
    finally:
        if _write_marks(book.store) != marks:
            _update(book, copy, before=False)


def _write_marks(store: Store) -> tuple[bytes, str]:
    return store.last_write(), store.read_local(LAST_SYNC)


def _update(book: Notebook, copy: Path, before: bool) -> None:
    store = book.store
    # Codex's sandbox cannot write to git's folder. The next hook, which runs outside it, catches up.
    with contextlib.suppress(OSError, YamemError):
        if locate.is_team_memory(store.root) or (copy / locate.TEAM_COPY_RECORD).exists():
            from yamem.sync import team_copy

            team_copy.update(book, copy, before)
    with contextlib.suppress(OSError, YamemError):
        has_any = (store.root / PRIVATE_FOLDER).is_dir() or (copy / VERSION).exists()
        if has_any and store.read_local(LAST_STATE) != private_state(store, copy):
            from yamem.sync import private_copy

            private_copy.exchange(book, copy)
