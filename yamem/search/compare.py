"""Whether two notes say the same, resemble each other, or are unrelated.

Only `SAME` is knowledge. `NEAR` is a guess: two such notes may repeat, replace or complement each other,
so it may add a remark for the reader but must never hide either of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from hashlib import sha256
from itertools import chain

from yamem.search.terms import STOP_WORDS, stem
from yamem.search.thresholds import NEAR_SHARE

#: Only the beginning of a long note is compared.
COMPARED_CHARACTERS = 2000
#: A word that more notes than this have does not pair them, or the work would grow with their square.
MOST_NOTES_OF_A_WORD = 50


class Likeness(StrEnum):
    SAME = "same"
    NEAR = "near"
    UNRELATED = "unrelated"


def compare(one: str, other: str) -> Likeness:
    ours, theirs = subject_words(one), subject_words(other)
    if ours == theirs and gist(one) == gist(other):
        return Likeness.SAME
    return Likeness.NEAR if _is_near(len(ours & theirs), ours, theirs) else Likeness.UNRELATED


def common_share(one: str, other: str) -> float:
    """How much of their words two texts have in common, from 0 to 1."""
    ours, theirs = subject_words(one), subject_words(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def near_pairs(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of each text and of the earlier one that is nearest to it, if any is near."""
    words = [subject_words(text) for text in texts]
    having: dict[str, list[int]] = defaultdict(list)
    for later, ours in enumerate(words):
        lists = [having[word] for word in sorted(ours)]
        counts = Counter(chain.from_iterable(notes[-MOST_NOTES_OF_A_WORD:] for notes in lists))
        for earlier, shared in counts.most_common(3):
            if _is_near(shared, ours, words[earlier]):
                yield earlier, later
                break
        for notes in lists:
            notes.append(later)


def _is_near(shared: int, ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return shared > 1 and 2 * shared >= NEAR_SHARE * (len(ours) + len(theirs))


@lru_cache(maxsize=5000)
def subject_words(text: str) -> frozenset[str]:
    """Without numbers, since two notes that differ only in those are the likeliest to disagree."""
    words = re.findall(r"[^\W\d_][^\W_]*", text[:COMPARED_CHARACTERS].casefold())
    return frozenset(stem(word) for word in words if word not in STOP_WORDS)


def gist(text: str) -> int:
    """The same number for texts that differ only in case, spacing, emphasis or a full stop."""
    # Case tells flags and code apart: -v is not -V.
    pieces = re.split(r"(`[^`]*`| -\S+)", " " + " ".join(text.split()))
    pieces[::2] = (piece.casefold().replace("ё", "е") for piece in pieces[::2])
    plain = "".join(pieces).replace("`", "").replace("\\", "").replace("**", "")
    digest = sha256(plain.rstrip(".!").encode()).digest()
    return int.from_bytes(digest[:7])
