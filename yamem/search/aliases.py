"""The other names of an entity in a query: its `aliases`, and those of entities that are `same-as` it."""

import re

from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType
from yamem.search import where
from yamem.search.index import Index
from yamem.search.terms import stems
from yamem.search.where import Condition


def names_of(entity: Entry) -> list[str]:
    """An entity that says "db1 is the main database" is called db1."""
    return [
        entity.title.rstrip("."),
        *re.findall(r"^[^\s:,]*[\d.-][^\s:,]*|^[^:—]{1,40}(?=:| —)", entity.title),
        *keys.items(entity.fields.get("aliases")),
        *(pair.rpartition("/")[2] for pair in keys.items(entity.scope)[-1:]),
    ]


def other_names(index: Index, said: set[str], visible: Condition) -> dict[str, set[str]]:
    """For the stem that begins each name among those `said`, the stems of that thing's other names."""
    linked = where.has_field("aliases", "same-as") | where.linked_by("same-as")
    entities = index.entries(where.type(EntryType.ENTITY) & linked & visible)
    # A longer title is a sentence about the thing, and not its name.
    names = {e.id: [name for name in map(stems, names_of(e)) if 0 < len(name) <= 4] for e in entities}
    same = {entity.id: {entity.id} for entity in entities}
    for entity in entities:
        for other in same.keys() & keys.items(entity.fields.get("same-as")):
            joined = same[entity.id] | same[other]
            same |= dict.fromkeys(joined, joined)
    found: dict[str, set[str]] = {}
    for id, own in names.items():
        for name in filter(said.issuperset, own):
            others = {other[0] for one in same[id] for other in names[one]}
            found.setdefault(name[0], set()).update(others - said)
    return found
