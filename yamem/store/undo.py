"""The undo history. A record holds only the lines that a change removed or replaced."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.store import files
from yamem.store.files import FileChange
from yamem.store.store import Store

KEPT_CHANGES = 100
#: Begins the label of an undo from under later changes. Both records stay, to lead back to earlier bytes.
UNDO_OF = "undo "
#: The record of a change that is not complete yet.
_NEXT = "undo/next.json"


class Patch(NamedTuple):
    """How to get a file's old bytes back from its new ones."""

    path: str
    #: The hash of the new bytes, or None if the file was deleted.
    digest: str | None
    #: The old file in order: `[start, stop]` for lines that the new file also has, and the text of the
    #: others, with one character for each byte. None if there was no file.
    pieces: list[list[int] | str] | None

    @classmethod
    def of(cls, change: FileChange) -> "Patch":
        pieces = None if change.before is None else _pieces(_lines(change.before), _lines(change.after))
        return cls(change.path, _digest(change.after), pieces)

    def fits(self, found: Mapping[str, bytes | None]) -> bool:
        return _digest(found[self.path]) == self.digest

    def restore(self, current: bytes) -> bytes | None:
        if self.pieces is None:
            return None
        lines = _lines(current)
        return b"".join(
            piece.encode("latin-1") if isinstance(piece, str) else b"".join(lines[slice(*piece)])
            for piece in self.pieces
        )


def _lines(data: bytes | None) -> list[bytes]:
    return (data or b"").splitlines(keepends=True)


def _pieces(old: list[bytes], new: list[bytes]) -> list[list[int] | str]:
    """Build `Patch.pieces` in linear time. difflib is quadratic on a file with many equal lines."""
    position = {line: n for n, line in enumerate(new)}
    pieces: list[list[int] | str] = []
    for line in old:
        last = pieces[-1] if pieces else ""
        if isinstance(last, list) and new[last[1] : last[1] + 1] == [line]:
            last[1] += 1
        elif line in position:
            pieces.append([position[line], position[line] + 1])
        else:
            pieces.append(line.decode("latin-1"))
    return pieces


class Undo(NamedTuple):
    #: The record's file name.
    name: str
    label: str
    session: str
    day: str
    #: The ids of the entries that `set` changed.
    edited: list[str]
    patches: list[Patch]
    #: See `Transaction.began`.
    began: int
    #: The folder in which the command ran. The personal memory is changed from many.
    project: str

    def changes(self, store: Store) -> list[FileChange]:
        """What takes it back. Later saves in the same files stay, if they were about other entries."""
        now = {patch.path: files.read_bytes(store.root, patch.path) for patch in reversed(self.patches)}
        after = dict(now)
        later = takewhile(lambda one: one.name != self.name, history(store))
        for patch in (patch for one in later for patch in one.patches if patch.path in now):
            is_reached = any(own.path == patch.path and own.fits(after) for own in self.patches)
            if patch.fits(after) and not is_reached:
                after[patch.path] = patch.restore(after[patch.path] or b"")
        lost = [patch.path for patch in self.patches if not patch.fits(after)]
        before = {patch.path: patch.restore(after[patch.path] or b"") for patch in self.patches if not lost}
        if after != now and not lost:
            from yamem.merge import revert  # it loads the parser, and every hook loads this file

            before = revert(before, after, now)
            lost = [] if before else [path for path in now if now[path] != after[path]]
        if lost:
            raise YamemError(
                f"Not undone: {lost[0]} was edited or synced after `{self.label}`, and that edit "
                "would be lost. Change the file by hand."
            )
        return [FileChange(path, now[path], before[path]) for path in now]

    def is_on_top(self, changes: list[FileChange]) -> bool:
        return all(patch.fits({change.path: change.before for change in changes}) for patch in self.patches)


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def prepare(store: Store, label: str, changes: list[FileChange], edited: Sequence[str], began: int) -> None:
    """Write the undo record before the change, so that a full disk stops the change too."""
    record: dict[str, object] = {
        "label": label,
        "session": store.session_id,
        "day": str(store.today),
        "edited": list(edited),
    }
    record |= {"began": began, "project": str(store.project), "patches": list(map(Patch.of, changes))}
    files.replace(store.local(_NEXT), json.dumps(record).encode())


def abandon(store: Store) -> None:
    store.local(_NEXT).unlink(missing_ok=True)


def file_away(store: Store, taken_back: str) -> None:
    """Add the prepared record to the history, and drop the oldest ones and the one that was taken back."""
    kept = _files(store)
    for n, file in enumerate(kept):
        if file.name == taken_back or n >= KEPT_CHANGES:
            file.unlink()
    if store.local(_NEXT).exists():
        files.move_into_place(
            store.local(_NEXT), store.local(f"undo/{int(kept[0].stem) + 1 if kept else 1:09}.json")
        )


def discard_all(store: Store) -> None:
    for file in store.local("undo").glob("*"):
        file.unlink()


def _files(store: Store) -> list[Path]:
    return sorted(store.local("undo").glob("[0-9]" * 9 + ".json"), reverse=True)


def history(store: Store) -> Iterator[Undo]:
    """Newest first."""
    for file in _files(store):
        try:
            saved = json.loads(file.read_bytes())
            patches = [Patch(*patch) for patch in saved["patches"]]
            yield Undo(
                file.name,
                saved["label"],
                saved["session"],
                saved["day"],
                saved.get("edited", []),
                patches,
                saved.get("began", 0),
                saved.get("project", ""),
            )
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            continue


def last_of_session(store: Store, about: str = "") -> Undo:
    """A session takes back only its own changes, not those of a parallel agent, unless it names an entry."""
    taken_back = set[str]()
    for one in history(store):
        if one.label.startswith(UNDO_OF):
            taken_back.add(one.label.removeprefix(UNDO_OF))
        elif one.name not in taken_back and (
            about in one.edited if about else store.session_id in ("", one.session)
        ):
            return one
    others = " in this session. `yamem undo` in a plain terminal reaches other sessions' changes"
    raise YamemError(f"Nothing to undo{others if _files(store) and not about else ''}.")
