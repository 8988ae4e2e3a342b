"""Probes: the owner's own questions, each with the entry that it must find."""

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.session.recall import Search, recall

DEPTH = 5


def failing_probes(book: Notebook) -> list[Entry]:
    """A probe that only has a `task` is for `yamem loop trial`, and asks nothing of the search."""
    probes = book.current(where.type(EntryType.PROBE))
    return [p for p in probes if ("expect" in p.fields or "task" not in p.fields) and not _passes(book, p)]


def _passes(book: Notebook, probe: Entry) -> bool:
    found = {hit.id for hit in recall(book, Search(probe.text, book.visible(probe.scope), DEPTH, 10**6)).hits}
    for id in list(found):  # an entry's successor answers for it
        found.update(old.id for old in book.linking_to(id, "superseded-by"))
    try:
        expected = {book.find(target).id for target in keys.items(probe.fields.get("expect"))}
    except YamemError:
        return False
    return bool(expected) and expected <= found
