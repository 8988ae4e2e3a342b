"""Links by name: a field whose value names an entity (`runs-on: db1`), or a `[[wiki link]]`."""

import re

from yamem.markdown import keys
from yamem.markdown.entry import Entry, EntryType
from yamem.notes.notebook import Notebook
from yamem.search import query_terms, where
from yamem.search.where import Condition

MOST_NEIGHBOURS = 8


def names_of(book: Notebook, entry: Entry) -> set[str]:
    names = [
        entry.id,
        entry.title.rstrip("."),
        *keys.items(entry.fields.get("aliases")),
        entry.fields.get("name", ""),
    ]
    if entry.type == EntryType.ENTITY:
        names += query_terms.names_of(entry)
    elif entry.id == entry.path:
        names.append(book.store.place(entry.path).name)
    return {name.casefold() for name in names if name}


def pointing_to(book: Notebook, entry: Entry, visible: Condition) -> list[Entry]:
    found = book.index.entries(where.links_to(names_of(book, entry), keys.Lookup.NAME) & visible, limit=50)
    return [other for other in found if other.id != entry.id]


def neighbours(book: Notebook, entity: Entry, visible: Condition) -> list[Entry]:
    """What points to it, the entities that it names, and what points to the entities that point to it."""
    near = pointing_to(book, entity, visible)
    said = {
        name.casefold()
        for key, value in entity.stored.items()
        if key not in keys.KNOWN
        for name in keys.items(value)
    }
    said |= set(re.findall(r"\[\[([^][|#\n]+)", entity.text.casefold()))
    entities = book.index.entries(where.type(EntryType.ENTITY) & visible) if said else []
    named = [other for other in entities if other.id != entity.id and said & names_of(book, other)]
    further = [far for one in near if one.type == EntryType.ENTITY for far in pointing_to(book, one, visible)]
    return [*near, *named, *further][:MOST_NEIGHBOURS]
