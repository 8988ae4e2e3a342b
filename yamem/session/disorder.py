"""What waits to be put in order. Wake asks this, so it is all a matter of counting."""

from yamem.markdown import keys
from yamem.markdown.entry import FINISHED, EntryType, Role
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.session.standing_notes import TIDY_STAMP, UNFILED
from yamem.session.topic_map import MOST_TOPICS, joined

#: Past these numbers, a topic is too much to open, and unfiled notes cost every digest more than a map.
LARGE_TOPIC, MANY_UNFILED = 40, 15
NOTES = where.role(Role.FACTS, Role.TOPIC) & ~where.type(EntryType.PROBE)
TO_BE_FILED = UNFILED & ~where.type(EntryType.ENTITY) & ~where.text_has_exactly(TIDY_STAMP)


def settled(book: Notebook) -> set[str]:
    """The notes and topics that earlier tidies have answered for, as their diary entries record."""
    tidies = book.index.entries(where.type(EntryType.TIDY) & where.OWN)
    return {name for tidy in tidies for name in keys.items(tidy.fields.get("settled"))}


def untidy_topics(book: Notebook) -> list[queries.Topic]:
    """Those that are too large or have no description, the largest first."""
    store, kept = book.store, settled(book)
    paths = [
        path for path in queries.topic_names(book.index, None, MOST_TOPICS) if not store.place(path).bank
    ]
    indexed = queries.described_paths(book.index)
    topics = joined(queries.topics(book.index, paths, book.visible().condition()))
    untidy = (one for one in topics if one.notes > LARGE_TOPIC or not (one.about or one.path in indexed))
    return sorted((one for one in untidy if one.notes and one.name not in kept), key=lambda one: -one.notes)


def chores(book: Notebook) -> list[str]:
    """A few words on each kind of work that is worth a tidy."""
    store, current = book.store, where.OWN & book.visible().condition()
    unfiled = queries.count(book.index, TO_BE_FILED & current & ~where.id(*settled(book)))
    ticked = where.role(Role.BACKLOG) & where.status(*FINISHED) & ~where.PINNED
    expired = NOTES & where.expired(store.today) & ~where.PINNED
    counts = {
        "unfiled notes": unfiled if unfiled >= MANY_UNFILED else 0,
        "topics to describe or divide": len(untidy_topics(book)),
        "entries to archive": queries.count(book.index, (ticked | expired) & where.OWN),
    }
    return [f"{store.say(kind)}: {count}" for kind, count in counts.items() if count]
