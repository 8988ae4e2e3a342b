"""Copies a team memory's files into the project's git folder, and brings them back if it is lost."""

import os
import shutil
from pathlib import Path

from yamem.markdown.places import LOCAL_FOLDERS
from yamem.notes.notebook import Notebook
from yamem.store import files, locate
from yamem.store.git import Git
from yamem.store.store import LAST_SYNC, Store

#: A flag in the team memory's `.git`. A clone without it is new, so it must first merge the copy in.
_IS_COPIED = ".git/yamem-copied"
_NEVER = b"never"


def update(book: Notebook, copy: Path, before: bool) -> None:
    """Restore the team memory if it is lost, and bring its copy up to date.

    `before` a call, files are copied only if the index has seen a change. After a write, they always are.
    """
    store = book.store
    flag = store.root / _IS_COPIED
    if not flag.exists() and (copy / locate.TEAM_COPY_RECORD).exists():
        was_left = locate.has_files(store.root) and not (store.project / locate.POINTER).exists()
        if was_left and not locate.is_team_memory(store.root):
            return  # the project has gone back to a tracked memory
        _restore(book, copy)
    if flag.exists() and flag.read_bytes() == _NEVER:
        return
    state = ""
    if before:
        book.index.unreadable()  # any query compares the index with the disk
        state = str(book.index.disk_state)
    if not state or state != store.read_local("team-state"):
        _copy_files(store.root, copy / "team")
        _record_remote(store, copy)
        flag.touch()
        files.replace(store.local("team-state"), state.encode())


def _copy_files(root: Path, target: Path) -> None:
    ours, copied = files.all_files(root, LOCAL_FOLDERS), files.all_files(target)
    if not locate.is_team_memory(root):
        raise FileNotFoundError(root)  # it is being deleted right now
    for path, facts in ours.items():
        old = copied.pop(path, None)
        if not old or (old.st_size, old.st_mtime_ns) != (facts.st_size, facts.st_mtime_ns):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            os.replace(shutil.copy2(root / path, target.with_name(f"team-{os.getpid()}.tmp")), target / path)
    files.write_all(target, dict.fromkeys(copied))


def _record_remote(store: Store, copy: Path) -> None:
    """Note the remote, and the last of its commits that these files include. Only a sync changes them."""
    record, synced = copy / locate.TEAM_COPY_RECORD, store.local_folder / LAST_SYNC
    if record.exists() and (not synced.exists() or synced.stat().st_mtime_ns < record.stat().st_mtime_ns):
        return
    from yamem.sync.clone import hashes_of

    git = Git(store.root, own=True)
    lines = [store.root.name, git("config", "remote.origin.url"), hashes_of(git)]
    files.replace(record, "\n".join([*lines, git.ask("merge-base", "HEAD", "@{upstream}")]).encode())


def _restore(book: Notebook, copy: Path) -> None:
    from yamem import merge
    from yamem.notes.transaction import Transaction
    from yamem.sync import clone

    store = book.store
    _, url, hashes, commit = (copy / locate.TEAM_COPY_RECORD).read_text(encoding="utf-8").split("\n")
    with Transaction(book, "restore", undoable=False) as tx:
        if not (store.root / ".git").exists():
            clone.prepare(store.root, store.root, url, locate.TEAM_BRANCH, hashes)
        saved = {path: (copy / "team" / path).read_bytes() for path in files.all_files(copy / "team")}
        tx.write_merged(merge.merge({}, {path: tx.read(path, any_size=True) for path in saved}, saved))
        tx.write(clone.applied_marker(""), commit.encode())
    (store.root / _IS_COPIED).touch()
    store.reload_settings()
    store.tell_at_wake(f"The team memory was gone. Restored it, with any unpushed notes, from {copy}.")


def give_up(store: Store) -> None:
    """Delete the copy after the remote's history was rewritten, or a new clone would restore purged notes."""
    (store.root / _IS_COPIED).write_bytes(_NEVER)
    if copy := locate.safety_folder(store.root):
        (copy / locate.TEAM_COPY_RECORD).unlink(missing_ok=True)
        shutil.rmtree(copy / "team", ignore_errors=True)
