"""Applies a change to several files so that a kill or a full disk loses none of it."""

import base64
import contextlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown.places import stays_local
from yamem.merge import merge
from yamem.store import files, undo
from yamem.store.files import FileChange
from yamem.store.store import Store

PENDING = "pending.json"


class PendingChange(NamedTuple):
    """A change that is being applied. It stays on the disk until the last file is in place."""

    label: str
    session: str
    #: Additions come before removals: stopped half-way, an entry is in two files, never in none.
    steps: list[FileChange]
    undoable: bool = True
    #: The name of the undo record that this change takes back.
    undoes: str = ""
    day: str = ""
    #: It removes text for good, so the undo records and the indexes go with it.
    erases: bool = False

    def dump(self) -> bytes:
        steps = [[path, _pack(old), _pack(new)] for path, old, new in self.steps]
        return json.dumps(self._asdict() | {"steps": steps}).encode()

    @staticmethod
    def load(file: Path) -> "PendingChange | None":
        try:
            saved = json.loads(file.read_bytes())
            steps = [FileChange(path, _unpack(old), _unpack(new)) for path, old, new in saved["steps"]]
            return PendingChange(**saved | {"steps": steps})
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None


def _pack(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def _unpack(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)


def apply(store: Store, record: PendingChange, edited: Sequence[str] = (), began: int = 0) -> None:
    """Write every step, or none. The caller holds the lock. `edited` has entry ids for `review`."""
    # All the new bytes go to the disk first, so that a full disk stops us before any file changes.
    staged = [_stage(store, step) for step in record.steps]
    if record.undoable and not record.erases:
        undo.prepare(store, record.label, record.steps, edited, began)
    files.replace(store.local(PENDING), record.dump())
    done: list[FileChange] = []
    try:
        for step, temporary in zip(record.steps, staged, strict=True):
            if files.read_bytes(store.root, step.path, any_size=True) != step.before:
                raise YamemError(f"{step.path} was edited at the same moment. Try again.")
            _put(store, step, temporary)
            done.append(step)
    except (OSError, YamemError):
        for step in reversed(done):
            _put(store, step.reversed(), _stage(store, step.reversed()))
        store.local(PENDING).unlink()
        raise
    _finish(store, record)


def recover(store: Store) -> None:
    """Finish the change of a writer that was killed. The caller holds the lock."""
    for leftover in store.local("staged").glob(".yamem-*"):
        leftover.unlink()
    record = PendingChange.load(store.local(PENDING))
    for step in record.steps if record else ():
        try:
            current = files.read_bytes(store.root, step.path, any_size=True)
        except YamemError:
            break
        if current == step.before:
            _put(store, step, _stage(store, step))
        elif current != step.after:
            break  # edited by hand since: the later steps could remove the only copy
    if record:
        _finish(store, record)
    undo.abandon(store)


def take_back(store: Store, record: undo.Undo) -> None:
    changes = record.changes(store)
    if record.is_on_top(changes):
        apply(store, PendingChange("undo", store.session_id, changes, undoable=False, undoes=record.name))
    else:
        apply(store, PendingChange(undo.UNDO_OF + record.name, store.session_id, changes))


def _stage(store: Store, step: FileChange) -> Path | None:
    target = files.inside(store.root, step.path)
    if target.exists() and not os.access(target, os.W_OK):
        raise YamemError(f"{step.path} is read-only, so nothing was written.")
    store.local("staged").mkdir(exist_ok=True)
    if step.after is None:
        return None
    if stays_local(step.path):
        files.ignored_folder(store.root, step.path.partition("/")[0])
    return files.stage(step.after, store.local("staged"), target)


def _put(store: Store, step: FileChange, temporary: Path | None) -> None:
    """Replace or delete a file, and keep whatever another program wrote to it at the last moment."""
    target = files.inside(store.root, step.path)
    # Under a second name, the old file can still be read after it has been replaced.
    replaced = store.local("staged") / f".yamem-{os.urandom(8).hex()}.old"
    with contextlib.suppress(OSError):  # a new file, or a disk without hard links
        os.link(target, replaced)
    if temporary:
        files.move_into_place(temporary, target)
    else:
        files.remove(store.root, step.path)
    with contextlib.suppress(FileNotFoundError):
        late = replaced.read_bytes()
        replaced.unlink()
        if late != step.before:
            _keep_late_edit(store, step, late)


def _keep_late_edit(store: Store, step: FileChange, late: bytes) -> None:
    # Anything but an append may be a save that is only half written, so it may not delete entries.
    base = step.before if late.startswith(step.before or b"") else None
    current = files.read_bytes(store.root, step.path, any_size=True)
    for path, data in merge({step.path: base}, {step.path: late}, {step.path: current}).items():
        kept = FileChange(path, current if path == step.path else None, data)
        _put(store, kept, _stage(store, kept))


def _finish(store: Store, record: PendingChange) -> None:
    store.local("last-write").write_bytes(os.urandom(8))
    if record.erases:
        undo.discard_all(store)
        store.discard_indexes()
    else:
        undo.file_away(store, record.undoes)
    store.local(PENDING).unlink()
