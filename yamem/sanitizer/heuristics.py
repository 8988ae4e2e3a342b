"""Words that look made up (a key, a password, a login, a machine) wherever they stand.

Only text that is shared gets these checks. They have too many false alarms to run on every saved note.
"""

import re
from collections.abc import Iterator

from yamem import secrets
from yamem.sanitizer import public, vocabulary
from yamem.sanitizer.rules import Span, before

_LONG_RANDOM = re.compile(r"(?<![\w+/=-])[A-Za-z0-9+/_-]{24,}+={0,2}")
TOKEN = r"(?<![\w$%/\\.-])(?P<value>[^\W_][\w!@$&%*^+#-]{5,40}+)(?![(/\\=]|\.\w)"
_PHRASE = re.compile(r"(?<![\w/.-])[a-z]{3,10}(?:-[a-z]{3,10}){3,6}(?![\w/-]|\.\w)")
_PASSWORD_CUE = re.compile(
    r"(?i)pass|pwd|\bpw\b|psk|secret|unlock|парол|пасс|секрет|wi-?fi|\bkey\b|sign in|log ?in|логин|вход|уч[её]т[кн]|cred|\|"
)
#: Hexadecimal, a quantity, a name with a short suffix, a model, a version, a width in bits, `S3AFileSystem`, `fail2ban`.
_TECHNICAL = re.compile(
    r"^0x|^[\da-f-]+$|^\d+-?\D+$|^[a-z\d-]+-[a-z\d]{1,3}$|^[A-Z-]{1,5}\d{3}|\Dv\d|S3[A-Z]|\D(?:32|64|256|365)(?!\d)|^[a-z]+2[a-z-]+$"
)
_WEAK = re.compile(r"(?:[A-ZА-ЯЁ]?[a-zа-яё]{3,15}){1,2}[_!#-]?\d{2,4}[!#*]?")
_NUMBERED = re.compile(r"(?i)(?:[a-z]{2,15}-){0,2}(?P<stem>[a-z]{1,20})-?(?P<number>\d{1,3})")
_SURNAME = r"[a-z]{3,18}(?:(?<!c)ov|[oe]va|(?<![dr])ev|[knlt]ina|enko|chuk|sk(?:iy|aya))"
_LOGIN = re.compile(
    rf"(?<![\w.$/-])(?:(?:[a-z]{{1,12}}[._-])?{_SURNAME}(?:[._]?[a-z]{{1,2}}|\d{{1,4}})?"
    r"|(?P<initial>[a-ln-z][._](?P<rest>[a-z]{6,20}))|(?:adm|svc)[._-][a-z]{4,20}"
    r"|[А-ЯЁ][а-яё]{3,20}(?:[А-ЯЁ]{2}|[._][А-ЯЁ]{1,2}))(?![\w(=-]|\.\w)"
)
_RUN_WITH_ARGUMENT = re.compile(r"(?<!\S)`([a-z]{1,40}) (?:--?\w|[^\s`]{0,40}/\w)")
_CODE = re.compile(r"(?i)\b(?:select|join|where|return|import|group by|order by)\b|[=({]")


def find_made_up(text: str) -> Iterator[Span]:
    for match in _LONG_RANDOM.finditer(text):
        is_digest = re.search(r"(?i)sha\d+[:-]|h1:|://\S*$", before(text, match.start() + 7, 90))
        is_path = re.search("/[a-z]{3,}/", match[0])
        if _is_mixed(match[0]) and secrets.is_random(match[0]) and not (is_digest or is_path):
            yield *match.span(), "SECRET"
    for match in re.finditer(TOKEN, text):
        word = match[0].rstrip("*")
        is_escaped = re.search(r"%[0-9A-F]{2}", word) and re.search(
            r"://\S*$", before(text, match.start(), 200)
        )
        if not is_escaped and (kind := _kind_of(word, text, match)):
            yield match.start(), match.start() + len(word), kind
    for match in _PHRASE.finditer(text):
        if _PASSWORD_CUE.search(before(text, match.start())):
            yield *match.span(), "SECRET"
    commands = set(_RUN_WITH_ARGUMENT.findall(text))
    for match in _LOGIN.finditer(text):
        is_attribute = match["initial"] and (
            match["rest"] in public.ATTRIBUTES or _CODE.search(_around(text, match))
        )
        is_code = is_attribute or match[0] in commands
        if not is_code and not match[0].endswith(public.FILE_ENDINGS) and not _is_english(match[0]):
            yield *match.span(), "USER"


def _around(text: str, match: re.Match[str]) -> str:
    return before(text, match.start(), 120) + text[match.end() : match.end() + 40].partition("\n")[0]


def _is_english(word: str) -> bool:
    return bool(
        re.search(
            r"(?:ov|ev)(?:e[drs]?|al|en|el|il)$|ina(?:l|ls|te|nt|ry|ge)$|^(?:catalina|retina|cordova)$", word
        )
    )


def _is_mixed(word: str) -> bool:
    return all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))


def is_home_made(word: str) -> bool:
    """Whether it is like a password that a person thought of: `Summer2023`, `c1scoRocks`, `vesna_1987`."""
    first = re.sub(r"[\d_-].*", "", word.lower())
    if _TECHNICAL.search(word) or first in public.TECHNICAL_STEMS | vocabulary.TOOLS | {"office"}:
        return False
    has_digits = re.search(r"\d\d|\d[^\W\d_]|[!@#$&].*\d|\d.*[!@#$&]", word)
    return len(word) > 6 and bool(has_digits) and sum(map(str.islower, word)) > 1


def _kind_of(word: str, text: str, match: re.Match[str]) -> str:
    if (
        not any(map(str.isdecimal, word))
        or public.NUMBERED_PRODUCTS.fullmatch(word)
        or re.fullmatch(r"0x[\dA-Fa-f]{1,16}", word)
    ):
        return ""
    if re.sub(r"[\d_-].*", "", word.lower()) in public.TECHNICAL_STEMS:
        return ""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[^\w-]", word)
    jumbled = len(word) / max(len(runs), 1) < 2.3 or re.search(r"\w[!%*^+#]\w", word)
    if len(word) >= 10 and word.isascii() and _is_mixed(word) and jumbled and not re.search("[_-]", word):
        return "SECRET"
    is_weak = _WEAK.fullmatch(word) and len(word) > 7 and not word.islower()
    has_a_word = re.search("[a-zа-яё]{3}", word) and "-" not in word
    if (is_weak or (has_a_word and is_home_made(word))) and _PASSWORD_CUE.search(_around(text, match)):
        return "SECRET"
    numbered = _NUMBERED.fullmatch(word)
    if not numbered or not (word.islower() or word.isupper()):
        return ""
    stem, number = numbered["stem"].lower(), numbered["number"]
    is_technical = stem in public.TECHNICAL_STEMS | vocabulary.TOOLS or number in public.TECHNICAL_NUMBERS
    if is_technical or re.fullmatch(r"[0-9a-fA-F]+", word):
        return ""
    if word[-len(number) - 1] == "-":  # `OPS-123` is a ticket, `step-2` a step
        return "NAME" if word.islower() and len(number) == 3 else ""
    return "NAME" if len(number) > 1 or ("-" in word and len(stem) > 1) else ""
