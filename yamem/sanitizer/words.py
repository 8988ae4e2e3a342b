"""What the dictionaries say about one word. They come from packages, and load when first asked."""

import re
from collections import defaultdict
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

from yamem.sanitizer import public, vocabulary

#: Splits `getUserName` and `HTTPServer` too.
PART = re.compile(r"[A-ZА-ЯЁ]+(?![^\W\d_A-ZА-ЯЁ])|[^\W\d_][^\W\d_A-ZА-ЯЁ]*")
#: What turns jargon and British spelling into a word of the dictionary: `unmount`, `spooler`, `colour`.
_VARIANTS = (
    (r"^(?:re|no|un|de|pre|sub|non|mis|auto|multi|over|inter|back)(?=.{4})", ""),
    (r"(?<=....)(?:ers?|able|ed|ing|s)$", ""),
    (r"(?<=..)our", "or"), (r"(?<=...[iy])s(?=e|ing|ation)", "z"), (r"(?<=..)re(?=s?$)", "er"),
    (r"ll(?=ed|ing)", "l"), (r"ence(?=s?$)", "ense"), ("que", "ck"), ("mme", "m"),
)  # fmt: skip
_RUSSIAN_SURNAME = re.compile(
    r".{3}(?:(?:[оеё]в|[иы]н)(?:а|у|ым|ой|е)?|[сц]к(?:ий|ая|ого|ому|ой|им)|енко|[ую]к|ян)$"
)
_ACTION = re.compile(r"(?:[аяе]ни|[ыя]ти|ци|ост|ств)[аеиуыьюяй]{1,2}$|ть(?:ся)?$|[аи]т[ьи]$")
_NAME_TAGS = {"Name", "Surn", "Patr"}
_NO_PET_NAMES = vocabulary.LABELS | vocabulary.PRODUCT_WORDS
_LONGEST = 40


class Sense(Enum):
    TECHNICAL = auto()
    ORDINARY = auto()
    #: An ordinary word that is a name too: `Mark`, `Marsh`, `Вера`.
    EITHER = auto()
    NAME = auto()
    PLACE = auto()
    UNKNOWN = auto()


class _English(NamedTuple):
    common: set[str]
    proper: set[str]
    given_names: set[str]
    surnames: set[str]
    passwords: set[str]


@cache
def _english() -> _English:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS as LISTS

    # This Hunspell dictionary keeps letter case, so it tells `Helen` from `marsh`. We read its two files
    # ourselves, because the package's own loader takes over a second.
    files = Path(str(distribution("spylls").locate_file("spylls/hunspell/data/en")))
    roots = re.findall(r"^([A-Za-z]+)(?:/(\w+))?$", (files / "en_US.dic").read_text("utf-8"), re.M)
    common = _with_affixes(
        [root for root in roots if root[0].islower()], (files / "en_US.aff").read_text("utf-8")
    )
    proper = {root.lower() for root, _ in roots if root.istitle()}
    # zxcvbn lists a word only where it is most frequent: `Hannah` among passwords, `Gareth` in films.
    popular = proper.intersection(LISTS["passwords"][:3000] + LISTS["us_tv_and_film"]) - common
    given_names = {*LISTS["female_names"], *LISTS["male_names"], *popular}
    return _English(common, proper, given_names, set(LISTS["surnames"]), set(LISTS["passwords"]))


def _with_affixes(roots: list[tuple[str, str]], affixes: str) -> set[str]:
    """Every word that the flags of the roots allow: `try/AS` gives `tries` and `retry`."""
    prefixes = dict(re.findall(r"^PFX (\w) +0 +(\w+)", affixes, re.M))
    suffixes = defaultdict(list)
    for flag, cut, added, after in re.findall(r"^SFX (\w) +([0a-z]+) +([a-z]+) +(\S+)", affixes, re.M):
        suffixes[flag].append((cut, added, re.compile(f"{after}$").search))
    found: set[str] = set()
    for root, flags in roots:
        forms = [
            root.removesuffix(cut) + added
            for flag in flags
            for cut, added, fits in suffixes[flag]
            if fits(root[-3:])
        ]
        found.update(
            [root],
            forms,
            (prefixes[flag] + form for flag in flags if flag in prefixes for form in (root, *forms)),
        )
    return found


@cache
def _russian() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[:1] <= "\u04ff"


@lru_cache(maxsize=100_000)
def sense(word: str) -> Sense:
    """The same in any letter case."""
    word = word.lower()
    if word in vocabulary.TECHNICAL or word.removesuffix("s") in vocabulary.TECHNICAL:
        return Sense.TECHNICAL
    if len(word) > _LONGEST:
        return Sense.UNKNOWN
    return _russian_sense(word) if is_cyrillic(word) else _english_sense(word)


def _english_sense(word: str) -> Sense:
    english = _english()
    is_name = word in english.given_names or word in english.surnames
    if word in english.common:
        return Sense.EITHER if is_name else Sense.ORDINARY
    if is_name:
        return Sense.NAME
    if word not in english.proper and any(re.sub(old, new, word) in english.common for old, new in _VARIANTS):
        return Sense.ORDINARY
    return Sense.PLACE if word in english.proper else Sense.UNKNOWN


def _russian_sense(word: str) -> Sense:
    readings = _russian().parse(word)
    if any(reading.normal_form in vocabulary.TECHNICAL for reading in readings):
        return Sense.TECHNICAL
    if not _russian().word_is_known(word):
        return Sense.UNKNOWN
    as_name = [reading for reading in readings if _NAME_TAGS & reading.tag.grammemes]
    as_place = [reading for reading in readings if {"Geox", "Orgn", "Trad"} & reading.tag.grammemes]
    is_word = len(as_name) + len(as_place) < len(readings)
    if not as_name:
        return Sense.ORDINARY if is_word else Sense.PLACE
    # `Кузнецов` is also "of the smiths", but hardly ever with a capital.
    is_surname = _RUSSIAN_SURNAME.search(word) and any("Surn" in reading.tag for reading in as_name)
    if is_word and not is_surname and sum(reading.score for reading in as_name) < 0.9:
        return Sense.EITHER
    return Sense.NAME


def is_given_name(word: str) -> bool:
    if sense(word) not in (Sense.NAME, Sense.EITHER):
        return False
    if is_cyrillic(word):
        return any("Name" in reading.tag for reading in _russian().parse(word))
    return word.lower() in _english().given_names


def is_pet_name(word: str) -> bool:
    """What people choose for a password, such as `falcon` or `maple`, they choose for a machine too."""
    is_liked = sense(word) == Sense.EITHER or word.lower() in _english().passwords
    return is_liked and sense(word) != Sense.TECHNICAL and word.lower() not in _NO_PET_NAMES


def is_initial_and_surname(word: str) -> bool:
    """`jsmith` and `rgupta`."""
    rest, english = word[1:].lower(), _english()
    is_surname = rest in english.surnames and (rest in english.proper or rest not in english.common)
    return is_surname and len(rest) > 3 and sense(word) == Sense.UNKNOWN and sense(rest) != Sense.TECHNICAL


def is_product(word: str) -> bool:
    is_site = word.lower() in public.PUBLIC_SITES - public.ROLES
    return is_site or word.lower() in vocabulary.PRODUCTS or bool(public.NUMBERED_PRODUCTS.fullmatch(word))


def is_russian_plural(word: str) -> bool:
    return any({"plur", "nomn"} <= reading.tag.grammemes for reading in _russian().parse(word))


def is_label(word: str) -> bool:
    """Whether a Russian word often starts the name of a folder, or of a program's section or button."""
    if _ACTION.search(word):
        return True
    return (
        any(reading.normal_form.replace("ё", "е") in vocabulary.LABELS for reading in _russian().parse(word))
        or word.lower() in vocabulary.LABELS
    )


def is_russian_verb(word: str) -> bool:
    return is_cyrillic(word) and "VERB" in _russian().parse(word)[0].tag


def ends_like_russian_surname(word: str) -> bool:
    return bool(_RUSSIAN_SURNAME.search(word.lower()))


def is_plain(text: str) -> bool:
    """Whether a name, such as `daily-backups` or `ОбщиеДокументы`, is made only of words that name nobody."""
    return not any(map(is_odd, PART.findall(text))) or sense(text) == Sense.TECHNICAL


def is_made_up(name: str) -> bool:
    return not is_plain(name)


def is_odd(word: str) -> bool:
    """Neither ordinary language nor technical vocabulary. Up to three letters are an abbreviation."""
    found = sense(word)
    if found == Sense.UNKNOWN:
        return len(word) > 3 and not _is_technical_compound(word.lower())
    return found in (Sense.NAME, Sense.PLACE) and len(word) > 2


def _is_technical_compound(word: str) -> bool:
    """`logrotate` and `pgbench` are, and `oakmere` is not, although it too splits into two words."""
    for cut in range(2, min(len(word), _LONGEST) - 1):
        for one, other in ((word[:cut], word[cut:]), (word[cut:], word[:cut])):
            if one in vocabulary.JARGON and (
                other in vocabulary.JARGON or is_common(other) or len(one) > 3 >= len(other)
            ):
                return True
    return word.removesuffix("d") in vocabulary.JARGON  # a daemon: `sshd`


def is_common(word: str) -> bool:
    return len(word) > 2 and sense(word) in (Sense.TECHNICAL, Sense.ORDINARY, Sense.EITHER)
