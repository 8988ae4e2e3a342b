"""The other names of a query's words: everyday synonyms, and an entity's `aliases` and `same-as`."""

import os
import re
from functools import cache

from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType
from yamem.search import where
from yamem.search.index import Index
from yamem.search.terms import stems, terms
from yamem.search.where import Condition

#: Russian speakers type short Latin names letter by letter: `впн`, `днс`, `пхп`.
_LETTERS = str.maketrans("абвгдезиклмнопрстуфхц", "abvgdeziklmnoprstufhc")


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


def other_stems(word: str) -> set[str]:
    """The search terms of the word's synonyms."""
    word, own = word.casefold().replace("ё", "е"), _term(word)
    # Only the few words that begin alike are stemmed, because a hook has no time for the whole list.
    alike = (line.split() for line in _lines() if word[:3] in line)
    lines = [line for line in alike if any(w[:3] == word[:3] and _term(w) == own for w in line)]
    spelled = [word.translate(_LETTERS)] if 2 < len(word) < 5 and not word.isascii() else []
    # The stemmer keeps "linter" and "editor" apart from what they do.
    deed = [word[:-2] + "ing"] if len(word) > 5 and word.endswith(("er", "or")) else []
    return {_term(other) for line in (*lines, spelled, deed) for other in line} - {own}


def _term(word: str) -> str:
    return terms(word).partition(" ")[0]


@cache
def _lines() -> list[str]:
    with open(os.path.join(os.path.dirname(__file__), "synonyms.txt"), encoding="utf-8") as file:
        return [line for line in file if not line.startswith("#")]
