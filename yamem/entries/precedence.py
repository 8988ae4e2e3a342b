"""Where the project's notes meet those from beside it: the same note is not given twice."""

from yamem.entries.notebook import Notebook
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType
from yamem.search import queries, where
from yamem.search.compare import gist
from yamem.store.side_stores import BRANCHES, PERSONAL


def is_news(book: Notebook, entry: Entry) -> bool:
    """False for an entry from beside that the project has too, or from a branch, that it has forgotten."""
    if entry.side not in (PERSONAL, BRANCHES) or entry.side == book.store.side:
        return True
    same = where.gist(gist(entry.text)) & where.OWN
    same = (
        same | where.id(entry.id) if entry.side == BRANCHES else same & book.visible(entry.scope).condition()
    )
    return not queries.count(book.index, same)


def usable(book: Notebook, entry: Entry) -> bool:
    """Whether it may come unasked. A handoff in the personal memory is about work in some other folder."""
    is_foreign = (entry.side, entry.type) == (PERSONAL, EntryType.HANDOFF) or "stranger" in entry.fields
    return not is_foreign and is_news(book, entry)
