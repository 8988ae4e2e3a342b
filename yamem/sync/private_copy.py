"""Merges a checkout's `private/` with the clone's copy of it, which all worktrees share."""

import os
from pathlib import Path

from yamem import merge
from yamem.markdown.places import PRIVATE_FOLDER
from yamem.notes.display import counted
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files
from yamem.sync.private_state import LAST_STATE, VERSION, private_state

#: In `.local`: what this checkout and the copy both held after their last merge. It is the next merge's base.
_BASE = "private-base"
_SECONDS = 0.5


def exchange(book: Notebook, copy: Path) -> None:
    store, base = book.store, book.store.local(_BASE)
    copy.mkdir(parents=True, exist_ok=True)
    transaction = Transaction(book, "private copy", undoable=False, time_limit=_SECONDS)
    with transaction as tx, files.lock(copy / "lock", _SECONDS):
        copy_id = (files.read_text(copy, VERSION) or os.urandom(8).hex()).partition(" ")[0]
        last, ours, theirs = map(_private_files, (base, store.root, copy))
        # People delete single notes or files. If the whole folder or `.local` is gone, we take it for
        # `git clean` or a new worktree, and merge without a base so that nothing counts as deleted.
        intact = store.read_local(LAST_STATE).startswith(copy_id) and (store.root / PRIVATE_FOLDER).is_dir()
        merged = merge.merge(last if intact else {}, ours, theirs)
        tx.write_merged(merge.differences(ours, merged))
        if (restored := tx.commit()) and not intact:
            store.tell_at_wake(f"Restored {counted(len(restored), 'file')} of private notes from {copy}.")
        outgoing = merge.differences(theirs, merged)
        if outgoing or not (copy / VERSION).exists():
            files.replace(copy / VERSION, f"{copy_id} {os.urandom(8).hex()}".encode())
        files.write_all(copy, outgoing)
        files.write_all(base, merge.differences(last, merged))
        state = private_state(store, copy)
        # If a file was edited during this merge, save a state that makes the next call merge again.
        is_level = not merge.differences(_private_files(store.root), merged)
        files.replace(store.local(LAST_STATE), (state if is_level else copy_id).encode())


def _private_files(root: Path) -> merge.Files:
    names = (
        name for name in files.all_files(root / PRIVATE_FOLDER) if not name.rpartition("/")[2].startswith(".")
    )
    return {PRIVATE_FOLDER + name: (root / PRIVATE_FOLDER / name).read_bytes() for name in names}
