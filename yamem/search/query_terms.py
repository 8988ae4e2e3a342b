"""Which words of a query to search for, with their synonyms and aliases, and what each is worth here."""

import math
import os
import re
from collections import Counter
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from yamem.markdown import keys
from yamem.markdown.entry import Entry, EntryType
from yamem.search import latin, queries, thresholds, where
from yamem.search.filters import Filter
from yamem.search.index import Index
from yamem.search.terms import Word, fold, query_words, stems, terms
from yamem.search.where import Condition

#: Of a long text this many words are looked up, and it is searched by this many of the rarest.
LOOKED_UP_WORDS, RAREST_WORDS = 150, 40
#: A longer query has words enough of its own, and gets no synonyms.
SHORT_QUERY = 20
#: Russian speakers type short Latin names letter by letter: `впн`, `днс`, `пхп`.
_LETTERS = str.maketrans("абвгдезиклмнопрстуфхц", "abvgdeziklmnoprstufhc")


class Term(NamedTuple):
    word: Word
    found_in: int
    #: In rare words. See `thresholds`.
    weight: float
    #: What else counts as finding it, and for how much: its stems in the memory's other languages, the
    #: German compounds that have it, its synonyms and its aliases.
    variants: dict[str, float]
    #: It is a word of the background only, so it adds to a match but makes none.
    is_background: bool


class Query(NamedTuple):
    #: The rarest first.
    terms: list[Term]
    #: Of all its words, with those that no note has.
    weight: float
    #: Pieces of a passage's terms that add to its score but find nothing, each with what it adds.
    extras: dict[str, float]


def read_query(index: Index, text: str, background: str, within: Filter) -> Query:
    words, said = _ends(query_words(text)), stems(text)
    repeats, own = Counter(said), {word.stem for word in words}
    words += (word for word in _ends(query_words(background)) if word.stem not in own)
    # `db01` must not find every note with `01`, but a note with `db` and `01` is a better one.
    parts = [term for term in dict.fromkeys(terms(text).split()) if term[0] != "_" and term not in own]
    # A thing keeps its other names, whatever type, tag or days are asked for.
    named_in = Filter(within.today, within.scope, historical=within.historical, outside=within.outside)
    others = other_names(index, set(said), named_in.condition())
    for typed in re.findall(r"\w+(?:-\w+)?", text) if len(own) <= SHORT_QUERY else ():
        for first in stems(typed)[:1]:
            others.setdefault(first, set()).update(other_stems(typed))
    wanted = {term for word in words for term in word[:3] if term} | set(map(latin.prefix, latin.LANGUAGES))
    counts = queries.term_counts(index, wanted.union(parts[:LOOKED_UP_WORDS], *others.values()))
    languages = [name for name in latin.LANGUAGES if latin.prefix(name) in counts]
    passages = queries.passage_count(index) + thresholds.UNSEEN_PASSAGES

    def rarity(found_in: int) -> float:
        return math.log((passages + 1) / (max(found_in, 0.5) + 0.5)) / math.log((passages + 1) / 1.5)

    found, foreign = [], _variants(index, [word.typed for word in words if word.typed], languages)
    for word in words:
        variants = foreign.get(word.typed, {})
        known = {one: counts[one] for one in sorted(others.get(word.stem, ())) if one in counts}
        kept = Word(word.stem, *(term if term in counts else "" for term in word[1:3]))
        found_in = max(counts.get(kept.stem, 0) + counts.get(kept.foreign, 0), *variants.values(), 0)
        found_in = found_in or min(sum(known.values()), passages - 1) or counts.get(kept.loose, 0)
        weight = rarity(found_in) * _worth(word, found_in) * (1 + math.log(repeats[word.stem] or 1))
        worths = dict.fromkeys(variants, thresholds.OTHER_WORD) | {
            one: thresholds.OTHER_WORD * min(rarity(count) / rarity(found_in), 1)
            for one, count in known.items()
        }
        share = 1 if word.stem in own else thresholds.REQUEST_WEIGHT
        found.append(Term(kept, found_in, weight * share, worths, word.stem not in own))
    present = sorted((term for term in found if term.found_in), key=lambda term: -term.weight)
    unspaced = sum(term.word.stem >= "\u0e00" for term in present)  # there a word is two terms
    chosen = sorted(present[: RAREST_WORDS + min(unspaced, RAREST_WORDS)], key=lambda term: term.found_in)
    rare_parts = sorted(
        (part for part in parts if 0 < counts.get(part, 0) < passages / 10), key=counts.__getitem__
    )
    extras = {
        f" {part} ": thresholds.PART_OF_NAME * rarity(counts[part]) * _worth(Word(part), counts[part])
        for part in rare_parts[: RAREST_WORDS // 3]
    }
    return Query(chosen, sum(term.weight for term in found), extras | _pairs(said, chosen))


def _ends(words: list[Word]) -> list[Word]:
    """A request stands before or after what was pasted."""
    half = LOOKED_UP_WORDS // 2
    return words if len(words) <= LOOKED_UP_WORDS else words[:half] + words[-half:]


def _worth(word: Word, found_in: int) -> float:
    """What a word says by its form, however rare it is."""
    if word.stem >= "\u0e00":  # half of the character pairs in a Chinese sentence straddle two words
        return 0.7 if found_in else 0.35
    length = min(len(word.typed or word.stem), thresholds.LONGEST_LENGTH) / thresholds.USUAL_LENGTH
    return math.pow(length, thresholds.LENGTH_POWER) * (thresholds.WHOLE_NAME if "_" in word.stem else 1)


def _variants(index: Index, words: list[str], languages: list[str]) -> dict[str, dict[str, int]]:
    """For each word, its terms in the memory's other languages, and in how many passages they stand."""
    if not languages:
        return {}
    # A stemmer may cut more from a short form than from a long one, so the word itself is tried too.
    forms = {
        word: {
            form
            for name in languages
            for form in (latin.term_of(word, name), latin.prefix(name) + fold(word))
        }
        for word in words
    }
    counts, german = queries.term_counts(index, set().union(*forms.values())), latin.prefix("german")
    found = {word: {form: counts[form] for form in sorted(forms[word]) if form in counts} for word in words}
    for word in words if "german" in languages else ():
        if len(part := latin.term_of(word, "german").removeprefix(german).removesuffix("ung")) > 3:
            found[word] |= queries.terms_holding(index, german, part)
    return found


def _pairs(said: list[str], chosen: list[Term]) -> dict[str, float]:
    by_stem = {term.word.stem: term for term in chosen}
    neighbours = ((by_stem[a], by_stem[b]) for a, b in pairwise(said) if a in by_stem and b in by_stem)
    return {
        f" {' '.join(filter(None, [a.word.stem, a.word.loose, b.word.stem]))} ": thresholds.PAIR
        * min(a.weight, b.weight)
        for a, b in neighbours
    }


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
