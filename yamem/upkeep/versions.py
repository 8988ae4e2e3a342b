"""`show ID --log`: the versions of one entry, from git and from what it superseded."""

from typing import NamedTuple

from yamem.markdown.entry import Entry
from yamem.markdown.keys import Fields
from yamem.markdown.parse import parse
from yamem.notes.notebook import Notebook
from yamem.search.compare import common_share
from yamem.search.rows import masked
from yamem.store.repository import Repository

#: A reworded entry has a new id. It is the one that went in the same commit and has this much of its words.
REWORDED = 0.4


class Version(NamedTuple):
    #: Empty if it is not committed, or is known only from the archive.
    commit: str
    date: str
    author: str
    text: str
    fields: Fields


def versions(book: Notebook, reference: str) -> list[Version]:
    """The newest first. Each has the commit that brought it."""
    store, entry = book.store, book.find(reference)
    present = masked(doc) if (doc := store.read(entry.path)) else []
    entry = next((one for one in present if one.id == entry.id), entry)
    found = [Version("", entry.date or "", entry.fields.get("author", ""), entry.text, _own(entry))]

    def entries_in(text: str) -> list[Entry]:
        return masked(parse(text, entry.path, store.place(entry.path)))

    followed, later, top, unparsed = entry, present, "", ""
    for commit, day, author, text in Repository(store.root).versions(entry.path):
        if top and text.startswith(top):  # most commits only add to a file's end, and parsing is slow
            found[-1], unparsed = found[-1]._replace(commit=commit, date=day, author=author), text
            continue
        then = entries_in(text)
        if not (candidates := [one for one in then if one.id == followed.id]):
            kept = {one.id for one in (entries_in(unparsed) if unparsed else later)}
            candidates = [
                e for e in then if e.id not in kept and common_share(e.text, followed.text) >= REWORDED
            ]
        if not candidates:
            break
        followed = max(candidates, key=lambda one: common_share(one.text, followed.text))
        later, top, unparsed = then, _down_to_the_next(text, then, followed), ""
        if (found[-1].text, found[-1].fields) == (followed.text, _own(followed)):
            found.pop()
        found.append(Version(commit, day, author, followed.text, _own(followed)))
    seen = {entry.id}
    while older := [one for one in book.linking_to(entry.id, "superseded-by") if one.id not in seen]:
        seen.add((entry := older[-1]).id)
        if all(entry.text != version.text for version in found):
            found.append(
                Version("", entry.date or "", entry.fields.get("author", ""), entry.text, _own(entry))
            )
    return found


def _down_to_the_next(text: str, entries: list[Entry], entry: Entry) -> str:
    """The top of a file, which decides how `entry` is read. Empty if no entry follows it."""
    return "\n".join(text.split("\n")[: next((one.line for one in entries if one.line > entry.line), 0)])


def _own(entry: Entry) -> Fields:
    return {key: value for key, value in entry.stored.items() if key != "id"}
