"""The other words for what a word of a query means. They are listed in synonyms.txt."""

import os
from functools import cache

from yamem.search.terms import terms

#: Russian speakers type short Latin names letter by letter: `впн`, `днс`, `пхп`.
_LETTERS = str.maketrans("абвгдезиклмнопрстуфхц", "abvgdeziklmnoprstufhc")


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
