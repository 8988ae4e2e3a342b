"""The copies that a cloud drive makes of a file that two machines changed at once."""

import re
from typing import NamedTuple

from yamem.markdown.entry import Level, Problem, Role
from yamem.markdown.places import place_of
from yamem.notes.notebook import Notebook
from yamem.search import queries, where

#: What Dropbox, Nextcloud, Syncthing, Synology, pCloud and Yandex Disk add to the name.
_MARKED = (
    r"(?i) ?[(\[][^()\[\]/]*(?:conflict(?!s)|conflit|konflikt|конфликт|копия с комп)[^/]*[)\]](?=\.md$)"
    r"|[._ -](?:sync-)?conflict-\d{8}[\w-]*(?=\.md$)|_[^_/]+_[\w-]+_Conflict(?=\.md$)"
)
#: Google Drive and iCloud add a number, and OneDrive the computer's name. A person might do so too.
_NUMBERED = r"(?: ?\(\d\d?\)| \d|-(?:[^\W_]+[- ])?(?:DESKTOP|LAPTOP|PC|MacBook|iMac)(?:[- ][\w -]*)?)\.md"
_PIECES = (" ", "(", "[", "onflict", "-DESKTOP", "-LAPTOP", "-PC", "-MacBook", "-iMac")


class ConflictCopy(NamedTuple):
    path: str
    original: str

    def problem(self) -> Problem:
        message = f"This is a cloud drive's conflict copy, and may have notes that {self.original} lacks"
        by_hand = place_of(self.original).role == Role.SOUL
        remedy = "Merge the two by hand" if by_hand else "`yamem tidy --apply` merges the two"
        return Problem(self.path, 1, Level.WARNING, message, remedy)


def mergeable_copies(book: Notebook) -> list[ConflictCopy]:
    """Models may run `tidy`, and only the owner may change SOUL.md."""
    return [copy for copy in conflict_copies(book) if place_of(copy.original).role != Role.SOUL]


def conflict_copies(book: Notebook) -> list[ConflictCopy]:
    found = []
    for path in queries.paths_with(book.index, _PIECES):
        marked = re.sub(_MARKED, "", path)
        for original in [marked] if marked != path else _without_number(path):
            place = book.store.place(original)
            if place.bank or not (book.store.root / original).is_file():
                continue
            is_named_freely = place.role in (Role.TOPIC, Role.ARTEFACT)
            if original == marked or not is_named_freely or _mostly_same(book, path, original):
                found.append(ConflictCopy(path, original))
                break
    return found


def _without_number(path: str) -> list[str]:
    """Both readings of a name such as `print-server-PC.md`, whose computer may be `PC` or `server-PC`."""
    starts = (n for n, character in enumerate(path) if character in " (-")
    return [path[:n] + ".md" for n in reversed(list(starts)) if re.fullmatch(_NUMBERED, path[n:])]


def _mostly_same(book: Notebook, path: str, original: str) -> bool:
    """`phase 2.md` may be a topic of its own beside `phase.md`. A copy repeats the original's entries."""
    copy, first = ({entry.text for entry in book.index.entries(where.path(p))} for p in (path, original))
    return bool(copy & first) and 2 * len(copy & first) >= min(len(copy), len(first))
