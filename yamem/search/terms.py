"""Text to search terms, the same for notes and for queries."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import snowballstemmer

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but
    by can could d did do does doing don done during each for from had has have having he her
    here hers him his how i if in into is it its just ll m many may me might more most much must
    my no nor not now of off on once only or other our out over re s same she should so some
    such t than that the their them then there these they this those through to too under until
    up us ve very was we were what when where which while who whom whose why will with would you
    your
    а без бы был была были было быть в вам вас ваш весь во вот все всех вы где да для до его ее
    ей если есть еще же за зачем и из или им их к как какая какие каким каких какого какое какой
    каком какую кем ко когда кого кому который которая которые которое кто куда ли мне меня мой
    мы на над нам нас наш не него нее нет ни них но ну о об он она они оно от по под после
    почему при про с сколько со так также там тебя тем то того тоже только том тот тут ты у уже
    чего чем через что чтобы эта эти это этого этой этом этот эту я
    """.split()
)
#: The first character of a script's block, and the stemmer for it.
_STEMMERS = (("\u0980", ""), ("\u0900", "hindi"), ("\u0700", ""), ("\u0600", "arabic"),
             ("\u0530", ""), ("\u0400", "russian"), ("\u0370", "greek"), ("", "english"))  # fmt: skip
#: Scripts that put no spaces between words, or glue particles to them.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0df3\u0e31-\u0e4e"
_SOUNDS = str.maketrans(
    dict(zip("абвгдезийклмнопрстуфыэюяьъywqc", [*"abvgdeziiklmnoprstufieua", "", "", *"ivkk"], strict=True))
    | {"ж": "j", "х": "h", "ц": "k", "ч": "kh", "ш": "sh", "щ": "sh", "x": "ks"}
)  # fmt: skip
SOUND_LENGTH = 5
#: Letters that Unicode does not take apart. With Russian vowels, Ukrainian endings suit the Russian stemmer.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ёіїєґıøłđðħŧ", "еииегiolddht", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)
_NAMES_WITH_SIGNS = (
    ("C++", "cpp"),
    ("c++", "cpp"),
    ("C#", "csharp"),
    ("c#", "csharp"),
    ("1С", "1C"),
    ("1с", "1c"),
)


class Word(NamedTuple):
    """One word of a query, and the terms that count as finding it."""

    stem: str
    #: The same word in the other alphabet: `микротик` for `MikroTik`.
    foreign: str = ""
    #: A word that merely starts alike. It adds to a score but finds nothing by itself.
    loose: str = ""
    #: As it was typed, to be stemmed in other languages.
    typed: str = ""


def terms(text: str) -> str:
    """What the index holds for a text, separated by spaces."""
    return " ".join(filter(None, map(_chunk_terms, _normal(text).split())))


def query_words(text: str) -> list[Word]:
    """Without stop words, unless the query has nothing else."""
    found = [word for chunk in _normal(text).split() for word in _chunk_words(chunk, True)]
    telling = [word for word, is_stop in found if not is_stop]
    return list({word.stem: word for word in telling or [word for word, _ in found]}.values())


def stems(text: str) -> list[str]:
    """The telling words of a text, in order, for comparing it with another."""
    return [found for chunk in _normal(text).split() for found in _chunk_stems(chunk)]


@lru_cache(maxsize=50_000)
def _chunk_stems(chunk: str) -> tuple[str, ...]:
    return tuple(word.stem for word, is_stop in _chunk_words(chunk, True) if word.stem and not is_stop)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return _stem_of_folded(fold(word)[:80])[0]


def _stem_of_folded(word: str) -> tuple[str, str]:
    """The stem, and the language that the word's script suggests."""
    language = "english" if word.isascii() else next(name for first, name in _STEMMERS if word[:1] >= first)
    return stemmer(language).stemWord(word) or word if language else word, language


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\xad", "").replace("\u02bc", "'")


@lru_cache(maxsize=200_000)
def _chunk_terms(chunk: str) -> str:
    words = _chunk_words(chunk, False)
    return " ".join(term for word, _ in words for term in (word.stem, word.loose) if term)


def _chunk_words(chunk: str, asked: bool) -> list[tuple[Word, bool]]:
    """The words in a run of non-space characters, each with whether it is a stop word."""
    if (bare := chunk.strip('.,;:!?()"')).isalpha() and bare[1:].islower() and _is_plain_script(bare):
        return [_word(bare)]  # most words of any text
    found: list[tuple[Word, bool]] = []
    for spelled, said in _NAMES_WITH_SIGNS:
        chunk = chunk.replace(spelled, said)
    # Character classes this large take milliseconds to compile, so most text avoids them.
    simple = _is_plain_script(chunk)
    if not simple:
        for run in re.findall(f"[{_UNSPACED}]+", chunk):
            found += ((word, False) for word in _character_pairs(run, asked))
        chunk = re.sub(f"[{_UNSPACED}]+", " ", chunk)
    letter = r"[^\W_]" if simple else rf"(?:[^\W_]|[{_MARKS}])"
    for name in re.findall(rf"{letter}+(?:[-_./:@]+{letter}+)*", chunk):
        pieces = re.findall(f"{letter}+", name)
        if len(pieces) > 1:
            found.append((Word("_".join(map(fold, pieces))[:80]), False))
        for piece in pieces:
            found.append(_word(piece))
            if not (piece.isalpha() and (piece[1:].islower() or piece.isupper())):
                parts = re.compile(r"[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[a-zа-яё]+|\d+").findall(piece)
                if 1 < len(parts) < 7 and "".join(parts) == piece:
                    # A part adds to the score; `db01` must not find every note with `01`.
                    weak = asked and not piece.isalpha()
                    found += (_word(part) for part in parts if not weak)
    return found


def _is_plain_script(chunk: str) -> bool:
    """Latin or Cyrillic, with no separate accents."""
    return chunk.isascii() or not any(
        "\u0300" <= c < "\u0400" or "\u0530" <= c < "\u2000" or "\u3000" <= c <= "\uffff" for c in chunk
    )


def _character_pairs(run: str, asked: bool) -> list[Word]:
    singles = [character for character in run if "\u3400" <= character <= "\u9fff"]
    if len(run) == 1:
        return [Word(run)]
    pairs = [Word(run[n : n + 2]) for n in range(len(run) - 1)]
    return pairs + [Word(character) for character in singles if not asked]


def fold(word: str) -> str:
    word = word.casefold()
    word = word if word.isascii() else re.sub("(?<=...)[ое]ві$", "", word).translate(_PLAIN_LETTERS)
    if word.isascii() or "\u0530" <= word[0] < "\u1e00" or word[0] >= "\u2000":
        return word
    apart = unicodedata.normalize("NFD", word.replace("й", "\0"))
    return "".join(c for c in apart if not unicodedata.combining(c)).replace("\0", "й")


@lru_cache(maxsize=50_000)
def _word(piece: str) -> tuple[Word, bool]:
    word = fold(piece)[:80]
    stem, language = _stem_of_folded(word)
    is_stop = word in STOP_WORDS and not (len(piece) > 1 and piece.isupper())
    if is_stop or language not in ("english", "russian") or not word.isalpha():
        return Word(stem), is_stop
    spoken = sound(word)
    if len(spoken) < 4:
        return Word(stem, typed=piece), False
    own, other = ("_l", "_c") if language == "english" else ("_c", "_l")
    return Word(stem, other + spoken[:SOUND_LENGTH], own + spoken[:SOUND_LENGTH], piece), False


def sound(word: str) -> str:
    """A rough spelling that a Latin name and its Russian transcription share."""
    if len(word) > 5 and word.endswith(("ами", "ах", "ам", "ом", "ов", "ой", "ей")):
        word = word[:-3] if word.endswith("ами") else word[:-2]
    for spelled, said in (("ph", "f"), ("th", "t"), ("ee", "i"), ("oo", "u"), ("дж", "j")):
        word = word.replace(spelled, said)
    return "".join([letter for letter, _ in groupby(word.translate(_SOUNDS))]).rstrip("aeiou")


@cache
def stemmer(language: str) -> Any:
    return snowballstemmer.stemmer(language)
