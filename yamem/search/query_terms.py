"""Which words of a query to search for, and what each is worth in this memory."""

import math
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from yamem.language import latin
from yamem.language.synonyms import other_stems
from yamem.language.terms import Word, fold, query_words, stems, terms
from yamem.search import queries
from yamem.search.index import Index

#: Words are weighed as if the memory had this many more entries, or a new one could tell none apart.
UNSEEN_PASSAGES = 40
LOOKED_UP_WORDS = 150
#: A long text is searched by this many of its rarest words. A hook, which must be quick, takes fewer.
RAREST_WORDS, RAREST_UNASKED = 40, 12
#: In a score, a rare word counts for more than its rarity alone would say.
RARITY_POWER = 1.3
#: A name such as `fs.s3a.Store` is counted by its pieces too, so the whole needs less.
WHOLE_NAME, PART_OF_NAME = 0.4, 0.8
#: What two of the query's words add where they stand side by side in a note too.
PAIR, RAREST_PAIR = 0.15, 7
#: What the same word in another alphabet or language counts for, and another word for the same thing.
FOREIGN_WEIGHT, SYNONYM_WEIGHT = 0.7, 0.7
SHORT_QUERY = 20


class Term(NamedTuple):
    word: Word
    found_in: int
    #: How much of the query's information it holds.
    weight: float
    #: How much it counts in a score.
    emphasis: float
    #: What else counts as finding it, and for how much: its stems in the memory's other languages, the
    #: German compounds that have it, and its synonyms.
    variants: dict[str, float]


class Query(NamedTuple):
    #: The rarest first.
    terms: list[Term]
    #: Of all its words, with those that no note has.
    weight: float
    #: Pieces of a passage's terms that add to its score but find nothing, each with what it adds.
    extras: dict[str, float]
    #: The weight of a word that only one passage has.
    rarest: float


def read_query(index: Index, text: str, asked: bool) -> Query:
    words, said = query_words(text), stems(text)
    if len(words) > LOOKED_UP_WORDS:  # a request stands before or after what was pasted
        words = words[: LOOKED_UP_WORDS // 2] + words[-LOOKED_UP_WORDS // 2 :]
    repeats, own = Counter(said), {word.stem for word in words}
    # `db01` must not find every note with `01`, but a note with `db` and `01` is a better one.
    parts = (
        [term for term in dict.fromkeys(terms(text).split()) if term[0] != "_" and term not in own]
        if asked
        else []
    )
    wanted = {term for word in words for term in word[:3] if term} | set(map(latin.prefix, latin.LANGUAGES))
    # A pasted text has words enough of its own.
    typed = re.findall(r"\w+(?:-\w+)?", text) if len(words) <= SHORT_QUERY else []
    synonyms = {(stems(word) or [""])[0]: other_stems(word) for word in typed if stems(word)}
    counts = queries.term_counts(index, wanted.union(parts[:LOOKED_UP_WORDS], *synonyms.values()))
    languages = [name for name in latin.LANGUAGES if latin.prefix(name) in counts]
    passages = queries.passage_count(index) + UNSEEN_PASSAGES

    def rarity(found_in: int) -> float:
        return math.log(1 + (passages - found_in + 0.5) / (max(found_in, 0.5) + 0.5))

    found, foreign = [], _variants(index, [word.typed for word in words if word.typed], languages)
    for word in words:
        variants = foreign.get(word.typed, {})
        others = {one: counts[one] for one in sorted(synonyms.get(word.stem, ())) if one in counts}
        word = Word(word.stem, *(term if term in counts else "" for term in word[1:3]))
        found_in = max(counts.get(word.stem, 0) + counts.get(word.foreign, 0), *variants.values(), 0)
        found_in = found_in or sum(others.values())
        found_in = found_in or counts.get(word.loose, 0)
        # Half of the character pairs in a Chinese sentence straddle two words and mean nothing.
        weight = rarity(found_in) / (2 if word.stem >= "\u0e00" and not found_in else 1)
        emphasis = weight**RARITY_POWER * (1 + math.log(repeats[word.stem] or 1))
        emphasis *= WHOLE_NAME if "_" in word.stem else 1
        worths = dict.fromkeys(variants, FOREIGN_WEIGHT) | {
            one: SYNONYM_WEIGHT * min(rarity(count) / weight, 1) for one, count in others.items()
        }
        found.append(Term(word, found_in, weight, emphasis, worths))
    present = sorted(
        (term for term in found if term.found_in), key=lambda t: t.found_in / (repeats[t.word.stem] or 1)
    )
    most = RAREST_WORDS if asked else RAREST_UNASKED
    unspaced = sum(term.word.stem >= "\u0e00" for term in present)  # there a word is two terms
    rare_parts = sorted(
        (part for part in parts if 0 < counts.get(part, 0) < passages / 10), key=counts.__getitem__
    )
    extras = {
        f" {part} ": PART_OF_NAME * rarity(counts[part]) ** RARITY_POWER for part in rare_parts[: most // 3]
    }
    chosen = present[: most + min(unspaced, most)]
    extras |= _pairs(said, chosen) if asked else {}
    return Query(chosen, sum(term.weight for term in found), extras, rarity(1))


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
        f" {' '.join(filter(None, [a.word.stem, a.word.loose, b.word.stem]))} ": PAIR
        * min(a.weight + b.weight, RAREST_PAIR)
        for a, b in neighbours
    }
