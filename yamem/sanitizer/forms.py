"""A private term, or a name that was found once, in any letter case, inflection or transliteration."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from anyascii import anyascii

from yamem.sanitizer import words
from yamem.sanitizer.people import starts_sentence
from yamem.sanitizer.rules import before

_RESPELLINGS = (
    ("shch|sch|shh|sh", "6"), ("t?ch", "4"), ("kh", "h"), ("zh", "z"), ("ph", "f"), ("x", "ks"),
    ("t[sz]|c[kz]?|q", "k"), ("w", "v"), ("[jy]", "i"), (r"[\W_]", ""), (r"(.)\1+", r"\1"), ("i[eo]", "e"),
)  # fmt: skip
#: Russian case endings and the English plural, as `skeleton` spells them.
ENDING = "(?:i?[aeiou]|i?[aeiou](?:m|mi|h|v|i|ia|iu|go|mu|e)|s|es)?"
#: From this length a term is also found inside a longer word, as in `romashkabuh`.
DISTINCT_LENGTH = 7
_WORD = re.compile(r"[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[a-zа-яё]+|\d+|[^\W\d_A-Za-zА-Яа-яЁё]")
_LONGEST_WORD = 60
#: From this length a made-up name is also found glued to other letters, as in `hmarshwood`.
_DISTINCT = 6


@lru_cache(maxsize=50_000)
def skeleton(word: str) -> str:
    """The spelling that `Щедрополье`, `shchedropolye` and `schedropole` share."""
    word = anyascii(word).lower()
    for spellings, letter in _RESPELLINGS:
        word = re.sub(spellings, letter, word)
    return word


def _pattern(term: str) -> tuple[re.Pattern[str], int]:
    """A pattern for the term's skeleton, and how many words it may be written as."""
    words = _WORD.findall(term)
    parts = []
    for word in map(skeleton, words):
        stem = word.rstrip("aeiou")
        if len(stem) < 4:
            inflects = len(word) > 3 and not term.isascii()
            parts.append(f"{stem}{ENDING}" if inflects else f"{word}{ENDING if len(word) > 3 else ''}")
        else:
            # `Василёк` loses its last vowel in `Василька`.
            parts.append(re.sub("[eo]k$", "[eo]?k", stem) + ENDING)
    whole = "".join(parts)
    distinct = sum(len(skeleton(word).rstrip("aeiou")) for word in words) >= DISTINCT_LENGTH
    return re.compile(f"{whole}|(?P<inside>.*{whole}.*)" if distinct else whole), len(words) + 1


def find_terms(text: str, terms: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """Each mention's start and end, and the term that it is a form of."""
    patterns = {term: _pattern(term) for term in terms if _WORD.search(term)}
    words = list(_WORD.finditer(text)) if patterns else []
    longest = max((most for _, most in patterns.values()), default=0)
    verdicts: dict[tuple[str, int], str] = {}
    for n, first in enumerate(words):
        spelled = ""
        for count, word in enumerate(words[n : n + longest], 1):
            between = text[words[n + count - 2].end() : word.start()] if count > 1 else ""
            if len(word[0]) > _LONGEST_WORD or len(between) > 3 or between.strip(" \n\xa0-_.&«»\"'"):
                break
            spelled += word[0] if count == 1 else f" {word[0]}"
            if (spelled, count) not in verdicts:
                verdicts[spelled, count] = _term_spelled(spelled, count, patterns)
            if term := verdicts[spelled, count]:
                yield first.start(), word.end(), term


def _term_spelled(spelled: str, count: int, patterns: dict[str, tuple[re.Pattern[str], int]]) -> str:
    parts = [skeleton(word) for word in spelled.split(" ")]
    for term, (pattern, most) in patterns.items():
        match = pattern.fullmatch("".join(parts)) if count <= most else None
        # The `a` of "Acme a day later" is a word of its own, not an ending.
        if match and (count == 1 or not (match.lastgroup or pattern.fullmatch("".join(parts[:-1])))):
            return term
    return ""


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What `Тихонова`, `Тихоновой` and `tikhonov` have in common."""
    spelled = skeleton(word)
    cut = re.sub(
        f"(?<=...){ENDING}$" if words.is_cyrillic(word) else "(?<=....)[aeiou]+$", "", spelled, count=1
    )
    return cut or word.casefold()


def _stems(word: str) -> list[str]:
    """Each stem of which the word may be a form, the longest first."""
    spelled = skeleton(word)
    cuts = range(len(spelled), max(len(spelled) - 5, 1), -1)
    return [spelled[:cut] for cut in cuts if re.fullmatch(ENDING, spelled[cut:])]


class KnownNames:
    """Gives all the forms of one name one identity, so that they get one placeholder."""

    def __init__(self) -> None:
        #: The kind and identity of each name, by the stems of its words and of its whole.
        self._by_stem: dict[str, tuple[str, str]] = {}
        self._ordinary: set[str] = set()
        self._distinct: set[str] = set()
        self._in_any_case: set[str] = set()

    def add(self, name: str, kind: str) -> tuple[str, str]:
        """Add long names first, so that `Анне` joins `Анна Тихонова`. Returns the kind and the identity."""
        parts = [part for part in re.findall(r"[^\W\d_]{2,40}", name) if len(part) > 2]
        known = {next((self._by_stem[s] for s in _stems(part) if s in self._by_stem), None) for part in parts}
        if len(known) == 1 and (earlier := known.pop()):
            return earlier
        identity = kind, " ".join(map(stem, parts)) or name.casefold()
        if len(parts) > 1:
            self._add_stem(stem("".join(parts)), identity, is_ordinary=False)
        if len(parts) > 1 and kind == "PERSON":  # the login `hmarsh`
            self._add_stem(stem(parts[0][0] + parts[-1]), identity, is_ordinary=False)
        for n, part in enumerate(parts):
            # The `Tools` of `Oakmere Tools` names nobody, unlike the `Marsh` of `Helen Marsh`.
            if words.is_odd(part) or (
                words.sense(part) != words.Sense.TECHNICAL and (kind == "PERSON" or not n)
            ):
                # Russian firms take ordinary words for names, and people then write `у ромашки`.
                if kind == "COMPANY" and len(parts) == 1 and words.is_cyrillic(part):
                    self._in_any_case.add(stem(part))
                self._add_stem(stem(part), identity, is_ordinary=not words.is_odd(part))
        return self._by_stem.setdefault(identity[1], identity)

    def _add_stem(self, key: str, identity: tuple[str, str], is_ordinary: bool) -> None:
        self._by_stem.setdefault(key, identity)
        if is_ordinary:
            self._ordinary.add(key)
        elif len(key) >= _DISTINCT:
            self._distinct.add(key)

    def find(self, text: str) -> Iterator[tuple[int, int, str, str]]:
        """The start, end, kind and identity of each mention."""
        found = list(words.PART.finditer(text)) if self._by_stem else []
        for word, following in zip(found, [*found[1:], None], strict=False):
            if not 2 < len(word[0]) <= 40:
                continue
            if following and text[word.end() : following.start()] in ("", " ", "-", "_", "."):
                pair = word[0] + following[0][:40]
                if key := next(
                    (s for s in _stems(pair) if s in self._distinct and len(following[0]) > 2), ""
                ):
                    yield word.start(), following.end(), *self._by_stem[key]
            if key := self._key(word[0], before(text, word.start(), 12)):
                yield *word.span(), *self._by_stem[key]

    def _key(self, word: str, lead: str) -> str:
        for key in _stems(word):
            if key in self._by_stem and words.sense(word) != words.Sense.TECHNICAL:
                # A marsh in the middle of a sentence is only a marsh.
                is_proper = word[0].isupper() and (not starts_sentence(lead) or lead.endswith(("«", '"')))
                is_ordinary = key in self._ordinary or not words.is_odd(word)
                return key if is_proper or not is_ordinary or key in self._in_any_case else ""
        if not self._distinct or len(word) <= _DISTINCT or not words.is_odd(word):
            return ""
        spelled = skeleton(word)
        ends = (
            end
            for n in range(_DISTINCT, len(spelled))
            for end in (spelled[:n], spelled[-n:], spelled[1 : n + 1])
        )
        return next((end for end in ends if end in self._distinct), "")
