"""The one way to change a memory."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self

from yamem.errors import YamemError
from yamem.markdown.document import Document
from yamem.markdown.entry import Entry
from yamem.markdown.parse import parse
from yamem.notes.notebook import Notebook
from yamem.store import files, journal
from yamem.store.files import FileChange
from yamem.store.lock import locked
from yamem.store.undo import Undo


class Transaction(Notebook):
    """A notebook that can also edit. The edits stay in memory, and reach the disk together or not at all.

    `with Transaction(book, "remember") as tx:` takes the lock, and commits when the block ends without
    an error. Outside a `with` it is a dry run, which can show its changes but cannot commit them.
    `read` and `open` see the pending edits. Queries see what is committed, with no need to refresh.
    """

    def __init__(
        self, book: Notebook, label: str, *, undoable: bool = True, time_limit: float | None = None
    ) -> None:
        """`label` is the command that `undo` names. `time_limit` is how many seconds to wait for the lock."""
        super().__init__(book.store, book.index)
        self.book, self.notices = book, book.notices
        self.label, self.undoable, self.time_limit = label, undoable, time_limit
        #: Set this to leave no copy of the removed text in the undo history or the index.
        self.erases = False
        #: The ids of entries whose edit leaves no date in the file, so that `review` can still list them.
        self.edited: list[str] = []
        #: Set this where yamem has seen a command end, or copies an outcome that was recorded so.
        self.may_observe = False
        #: Orders the changes of several memories for `undo`. Those that have the same one are one change.
        self.began = time.time_ns()
        self._lock: contextlib.ExitStack | None = None
        self._clear()

    def __enter__(self) -> Self:
        self._lock = contextlib.ExitStack()
        self._lock.enter_context(locked(self.store, self.time_limit))
        self._lock.push(self._commit_unless_failed)
        self.index.notice_other_writers()
        return self

    def __exit__(self, *failure: Any) -> None:
        assert self._lock
        try:
            self._lock.__exit__(*failure)
        finally:
            self._lock = None

    def _clear(self) -> None:
        self._found: dict[str, bytes | None] = {}
        self._written: dict[str, bytes | None] = {}
        self._parsed: dict[str, Document] = {}
        self._receivers: set[str] = set()

    def read(self, path: str, any_size: bool = False) -> bytes | None:
        """The file as this transaction has left it so far, or None if there is no such file."""
        if path not in self._found:
            self._found[path] = files.read_bytes(self.store.root, path, any_size)
        return self._written.get(path, self._found[path])

    def open(self, path: str, if_new: str = "") -> Document:
        if path in self._parsed:
            return self._parsed[path]
        if (data := self.read(path)) is None:
            return parse(if_new, path, self.store.place(path))
        self._parsed[path] = parse(files.decode(data, path), path, self.store.place(path))
        return self._parsed[path]

    def write(self, path: str, data: bytes | None, any_size: bool = False) -> None:
        """None deletes the file."""
        if not any_size and len(data or b"") > files.size_limit(path):
            raise YamemError(f"{path} would grow past {files.size_limit(path):,} bytes. Split it.")
        self.read(path, any_size)
        self._parsed.pop(path, None)
        self._written[path] = data

    def save(self, doc: Document) -> None:
        self.write(doc.path, doc.text.encode())
        self._parsed[doc.path] = doc

    def write_first(self, path: str) -> None:
        """Replace this file before the others, because it receives the entries that they lose."""
        self._receivers.add(path)

    def write_merged(self, merged: Mapping[str, bytes | None], prefix: str = "") -> None:
        """Write the result of a merge, in which entries may have moved to the files that grew."""
        for path, data in merged.items():
            if len(data or b"") > len(self.read(prefix + path, any_size=True) or b""):
                self.write_first(prefix + path)
            self.write(prefix + path, data, any_size=True)

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the block raises, its edits are dropped and the earlier ones stay."""
        written, parsed = dict(self._written), dict(self._parsed)
        try:
            yield
        except YamemError:
            self._written, self._parsed = written, parsed
            raise

    def changes(self) -> list[FileChange]:
        paths = sorted(self._written, key=lambda path: path not in self._receivers)
        changes = (FileChange(path, self._found[path], self._written[path]) for path in paths)
        return [change for change in changes if change.before != change.after]

    def commit(self) -> list[FileChange]:
        """Write the pending edits now, for a caller that must see the result while it holds the lock."""
        assert self._lock, "a dry run cannot commit"
        if changes := self.changes():
            if not self.may_observe:
                self._refuse_claimed_observations()
            if self.erases:
                self.index.close()  # Windows cannot delete an open file
            record = journal.PendingChange(
                self.label, self.store.session_id, changes, self.undoable, erases=self.erases
            )
            journal.apply(self.store, record, self.edited, self.began)
            self.store.just_written.update(self._parsed)
            self.index.outdate(changes)
        self._clear()
        return changes

    def _refuse_claimed_observations(self) -> None:
        def observation(entry: Entry | None) -> list[str]:
            fields = entry.fields if entry else {}
            is_one = "of" in fields and fields.get("certainty", "").lower() == "observed"
            return [fields.get(key, "") for key in ("of", "result", "session")] if is_one else []

        for doc in (doc for path, doc in self._parsed.items() if path in self._written):
            for entry in filter(observation, doc.entries):
                if observation(self.by_id(entry.id)) != observation(entry):
                    raise YamemError(
                        "An outcome is observed only if yamem saw its command end. Use `yamem run ID`."
                    )

    def _commit_unless_failed(self, failure: object, *_: object) -> None:
        if not failure:
            self.commit()

    def take_back(self, record: Undo) -> None:
        """Undo a committed change."""
        assert self._lock, "a dry run cannot undo"
        journal.take_back(self.store, record)
        self.index.outdate()
        self._clear()
