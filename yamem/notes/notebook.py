"""An open memory for reading: its files and their index, and lookup by id, path or words."""

import contextlib
import re
import unicodedata
from collections.abc import Callable
from functools import cached_property

from yamem.budget import clip, one_line
from yamem.errors import YamemError
from yamem.markdown.entry import Entry, Role
from yamem.markdown.places import without_branch
from yamem.search import queries, where
from yamem.search.filters import Filter
from yamem.search.index import Index, Order
from yamem.search.where import Condition
from yamem.store.store import Store

SHOWN_CANDIDATES = 8


class NoSuchEntry(YamemError):
    """Nothing has the id, the path or the words that were given."""


class Notebook:
    def __init__(self, store: Store, index: Index) -> None:
        self.store, self.index = store, index
        #: What the caller should be told besides the result, such as how a date was understood.
        self.notices: list[str] = []
        #: Set by a search that had to do without the embedding model, to say so.
        self.words_only = ""
        #: Opens the personal memory, other branches and the docs. See `notes/sources.py`.
        self.open_other_sources: Callable[[], list[Notebook]] = list
        #: Opens the past sessions or the commits, by their folder's name, if there are any.
        self.open_past: Callable[[str], Notebook | None] = lambda _: None

    @cached_property
    def other_sources(self) -> list["Notebook"]:
        return self.open_other_sources()

    @property
    def sources(self) -> list["Notebook"]:
        return [self, *self.other_sources]

    def elsewhere(self, entries: list[Entry]) -> list[tuple["Notebook", list[Entry]]]:
        """Those of the entries that belong to a notebook beside this one, by notebook."""
        if all(entry.source == self.store.source for entry in entries):
            return []
        return [(book, [e for e in entries if e.source == book.store.source]) for book in self.other_sources]

    def holder_of(self, reference: str, tasks_only: bool = False) -> "Notebook":
        """The notebook in which a reference names something. This one, if it does here or nowhere."""
        id = reference.strip().strip("[]").encode(errors="replace").decode()
        if self.by_id(id) or not self.other_sources:
            return self
        for book in [*(book for book in self.other_sources if book.by_id(id)), self, *self.other_sources]:
            with contextlib.suppress(NoSuchEntry):
                book.resolve(reference, tasks_only)
                return book
        return self

    def visible(self, scope: str = "") -> Filter:
        return Filter(str(self.store.today), scope)

    def current(self, which: Condition, scope: str = "") -> list[Entry]:
        """The owner's entries that are in scope and not historical."""
        return self.index.entries(which & where.OWN & self.visible(scope).condition())

    def by_id(self, entry_id: str) -> Entry | None:
        return next(iter(_preferred(self.index.entries(where.id(entry_id)))), None)

    def linking_to(self, entry_id: str, key: str) -> list[Entry]:
        return self.index.entries(where.links_to([entry_id], key), Order.OLDEST_FIRST)

    def resolve(self, reference: str, tasks_only: bool = False) -> Entry | str:
        """An entry, or the path of a file, from an id, a path, a topic's name or a piece of text."""
        reference = reference.strip().encode(errors="replace").decode()
        if not reference:
            raise YamemError("Name an entry by its id, its path or a piece of its text.")
        found = self.index.entries(where.id(reference.strip("[]")))
        if not found and (spot := re.fullmatch(r"(.+):(\d{1,9})", reference)):
            found = self.index.entries(
                where.path(self.relative(spot[1])) & where.starts_by_line(int(spot[2]))
            )[-1:]
        if not found and not tasks_only and (paths := self.files_called(reference)):
            paths = [path for path in paths if not self.store.place(path).bank] or paths
            paths = [path for path in paths if without_branch(path) == path] or paths[:1]
            if len(paths) > 1:
                raise YamemError(f"{reference!r} names several files: {', '.join(paths)}.")
            return paths[0]
        found = found or self._holding(reference, tasks_only)
        if not found:
            what = "task" if tasks_only else "entry, file or topic"
            raise NoSuchEntry(f"No {what} matches that. Look for its id with `yamem recall WORDS`.")
        return _only(_preferred(found))

    def find(self, reference: str, tasks_only: bool = False) -> Entry:
        found = self.resolve(reference, tasks_only)
        return _only(self.index.entries(where.path(found))) if isinstance(found, str) else found

    def relative(self, path: str) -> str:
        path = path.replace("\\", "/").removeprefix("./").removeprefix(f"{self.store.root.as_posix()}/")
        return path.removeprefix(f".agents/{self.store.root.name}/")

    def files_called(self, name: str) -> list[str]:
        path = self.relative(name)
        return queries.paths_called(self.index, path, unicodedata.normalize("NFC", path.removesuffix(".md")))

    def _holding(self, piece: str, tasks_only: bool) -> list[Entry]:
        piece = one_line(piece.casefold())
        holding = where.text_has(piece)
        if tasks_only:  # a task is also known by its folder's name
            holding = where.IS_TASK & (holding | where.fields_have(f"/{piece}/"))
        in_focus = self.visible(self.store.session.scope)._replace(historical=True).condition()
        found = self.index.entries(holding & in_focus)
        return [entry for entry in found if one_line(entry.text.casefold()) == piece] or found


def _preferred(entries: list[Entry]) -> list[Entry]:
    """The owner's live entries, before archived ones and those of a bank."""

    def remoteness(entry: Entry) -> tuple[bool, bool]:
        return bool(entry.bank), entry.role == Role.ARCHIVE

    nearest = min(map(remoteness, entries), default=None)
    return [entry for entry in entries if remoteness(entry) == nearest]


def _only(entries: list[Entry]) -> Entry:
    if len(entries) == 1:
        return entries[0]
    if not entries:
        raise YamemError("That file has no entries. `yamem check` says if it cannot be read.")
    lines = [f"  {e.id}  {e.path}:{e.line}  {clip(e.title, 100)}" for e in entries[:SHOWN_CANDIDATES]]
    raise YamemError(
        "\n".join([f"That fits {len(entries)} entries. Name one by its id or path:line:", *lines])
    )
