"""Doubts that show in a shape and not in a word: amounts, numbers, passwords and names of machines."""

import re

from yamem.sanitizer import public, vocabulary, words
from yamem.sanitizer.business import PAPER, STANDARDS, ending_in
from yamem.sanitizer.heuristics import TOKEN, is_home_made
from yamem.sanitizer.names import MACHINE
from yamem.sanitizer.rules import Rule
from yamem.secrets import patterns

_FIGURE = r"\d{1,3}(?:[ ,.\xa0]?\d{3}){0,4}(?:[.,]\d\d?)?"
_DATE = r"\d\d?/\d\d?/\d{2,4}|20\d\d(?:[/-]?[0-3]\d){1,2}|20\d\d[/-]20\d\d|\d\d-\d\d-\d{4}"
_START, _END = r"(?<![\w$%=:+*/\\.-])", r"(?![\w(=%/\\-]|[.,:]\w)"
_NAME = (
    rf"(?!{STANDARDS})(?=(?P<value>[^\W\d_]{{2,20}}+\d{{0,2}}(?:-[^\W_]{{1,20}}+){{0,3}}+){_END}(?! --?\w))"
)
_PLACE = rf"(?:{MACHINE}|(?i:\b(?:on|to|from|ping|reboot(?:ed)?|called|named|на|с|со|до)) |\((?=[\w-]+\))|(?:\d|-\w{{1,9}})(?:,| and| и) )`?"
#: These end the names of accounts and of programs' parts too: `Share Capital`, `Developer Tools`.
_IN_LABELS = public.word_set("""
    bank capital care finance group health insurance media practice print properties services supplies supply
    tools transport travel trust
""")
#: Unlike `web` or `file`, these are hardly ever a part of anything but a machine's name.
_SURE_ROLES = "ap dc fs fw gw nas nvr pc srv sw vds vm vps пк".split()
_ROLES = public.ROLES.union(_SURE_ROLES)
#: What explains itself: a figure after its label or before its unit, and a compound such as `web-based`.
EXPLAINED = re.compile(
    r"(?i)\b(?:error|err|event|status|port|build|version|form|limit|size|[pug]id|kb|msg|sqlstate|chmod|ошибк|событи|порт|сборк|верси|релиз|форм|кнд|кбк|гост|фсбу|пбу)"
    r"[а-яs]{0,2}(?: id| code)?:? [\w./-]{1,30}|\b[\d-]{1,12} ?(?:[kmgt]i?b|ms|sec|min|hour|day|byte|row|line|item|шт|строк|сек|мин|дн|[кмг]б)"
    r"|(?-i:\b[A-Z]{5,}\d{3,6}\b|\b[A-Z]{2,}\d{3,6}(?=: ))|\b(?:non|pre|post|self|read|auto|multi|eu|us)-\w|\b\w{1,20}-(?:only|based|side|level|specific)\b"
)


def _is_serial(number: str) -> bool:
    """Five digits or more, which are no date, range of years, or round figure such as 86400 and 65535."""
    digits = re.sub(r"\D", "", number)
    is_date = re.fullmatch(_DATE, number)
    is_round = number.isdecimal() and (number.endswith("00") or (int(number) + 1) % 256 < 2)
    is_version = "." in number and not re.search(r"\d{6}", number)
    return len(digits) > 4 and not (is_date or is_version or is_round or re.match(STANDARDS[:-1], number))


def _is_machine(name: str) -> bool:
    """`chi-fw`, `reception2` and `OLDSERVER`, but not `read-only`, `gitlab-runner` or `eth0`."""
    parts = re.findall(r"[^\W\d_]+", name.lower())
    if not (name.islower() or name.isupper()) or words.is_common(name):
        return False
    if any(map(words.is_product, parts)):
        return any(map(words.is_odd, parts)) and name.isascii()
    is_role, is_jargon = not _ROLES.isdisjoint(parts), not vocabulary.TECHNICAL.isdisjoint(parts)
    if numbered := re.fullmatch(r"\D{4,}(\d{1,2})", name):
        return (is_role or not is_jargon) and numbered[1] not in public.TECHNICAL_NUMBERS
    if len(parts) == 1:
        return bool(re.fullmatch(r"(?i)\w{3,}(?:srv|server|dc|pc)|(?:srv|sql)\w{3,}", name))
    has_code = any(len(part) > 2 and not words.is_common(part) for part in parts)
    return is_role or (has_code and name.isascii() and not is_jargon)


def _has_a_role(name: str) -> bool:
    """Whether it is a machine's name wherever it stands: `nvr-yard`, `FRONT-DESK`, `TILL2`."""
    has_role = re.search(rf"(?i)\b(?:{'|'.join(_SURE_ROLES)})\d*\b", name)
    is_spelled_out = name.isupper() and "-" in name and all(map(words.is_common, name.split("-")))
    return is_spelled_out or (bool(has_role or re.fullmatch(r"[A-Z]{4,}-?\d+", name)) and _is_machine(name))


def _is_a_fancy_name(name: str) -> bool:
    """`Copper Kettle`, unlike `Print Spooler`."""
    return any(map(words.is_pet_name, name.split())) and words.Sense.TECHNICAL not in map(
        words.sense, name.split()
    )


def _is_told(password: str) -> bool:
    is_explained = patterns.ORDINARY.regex.fullmatch(password) or patterns.PLACEHOLDER.regex.match(password)
    return not (is_explained or words.is_common(password))


RULES = (
    Rule("sign before a figure", "AMOUNT", rf"(?<![\w$])(?P<value>(?:[£€₽]|\$(?=\d[\d,.]\d)|(?:USD|EUR|GBP|RUB) ){_FIGURE}(?:[kKmM]| million)?)(?!\w)"),
    Rule("currency after a figure", "AMOUNT", rf"(?<![\w.,])(?P<value>{_FIGURE} ?(?:(?:тыс|млн|млрд)\.? ?)?(?:[₽€]|р\.|(?:руб(?:л[а-я]{{1,3}})?|USD|EUR|GBP|RUB|евро|доллар[а-я]{{0,2}}|тенге|dollars|euros|pounds)\b))"),
    Rule("figure with thousands and cents", "AMOUNT", r"(?<![\w.,])(?P<value>\d{1,3}(?:[ ,\xa0]\d{3})+[.,]\d\d)(?![\w.,]\d|\w)"),
    Rule("serial number", "ID", r"(?<![^\W_])(?P<value>[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[A-Z\d]{8,12}\b)[A-Z]*(?:\d+[A-Z]+){2,}\d*)\b"),
    Rule("long number", "ID", rf"{_START}(?P<value>[A-ZА-Я\d]{{1,20}}+(?:[/.-][A-ZА-Я\d]{{1,20}}+){{0,4}}+){_END}", _is_serial),
    Rule("short number of a paper", "ID", rf"{PAPER} (?P<value>(?!20[0-3]\d\b)(?:\d{{3,4}}|\d{{1,4}}[/-]\w{{1,2}}|(?<=[а-я] )(?<![её]т )(?<![её]т. )\d\d)){_END}"),
    Rule("word like a password", "ID", TOKEN, is_home_made),
    Rule("end of a sentence about a password", "ID", r"(?i:password|passphrase|парол)[^\n.]{0,40}?(?: is(?: still| now)?| was|:| —) `?(?P<value>[^\s`]{5,40}?)`?(?:[.,;](?!\S)|$)", _is_told),
    Rule("backup code", "ID", r"(?i:(?:backup|recovery|резервн\w+|запасн\w+) (?:codes?|код\w*))\b[^\n\d]{0,30}?[ `](?P<value>(?=[\w -]{0,9}\d)[A-Za-z\d]{4,10}(?:(?:[ -]|, )(?=[A-Za-z]*\d)[A-Za-z\d]{4,10}){0,20})"),
    Rule("code of a door or a card", "ID", rf"(?i:\b(?:(?:door|alarm|gate|safe|access) code|код от|pin|пин|ending(?: in)?))\b[^\n.\d]{{0,20}} (?P<value>\d{{4}}){_END}"),
    Rule("name in the place of a machine", "NAME", rf"{_PLACE}{_NAME}", _is_machine),
    Rule("name with the role of a machine", "NAME", rf"{_START}{_NAME}", _has_a_role),
    Rule("plain words and a trade", "NAME", ending_in(vocabulary.WIDER_TRADES - _IN_LABELS), lambda name: words.Sense.TECHNICAL not in map(words.sense, name.split())),
    Rule("plain words as a title", "NAME", r"(?<=[a-z,:] )(?P<value>[A-Z][a-z]+(?: [A-Z][a-z]+){1,2})(?! [A-Z>→]|\w)", _is_a_fancy_name),
    Rule("plain Russian words in quotes", "NAME", r"(?<![>→] )«(?P<value>[А-Я][а-яё]+(?:[ыи]й|[ая]я|ое) [а-яё]+)»", lambda name: not any(map(words.is_label, name.split()))),
    Rule("pet name of a machine", "NAME", rf"(?:{MACHINE}|\b(?:[Oo]n|[Rr]eboot(?:ed)?|ssh to|called|named|hostname is|[Нн]а) )`?(?P<value>[a-z]{{4,20}})(?=`?(?:[,;:)]|\.?$|\. | (?:is|was|has|and|the|to|with|as|at|\w+ed|\w+s|[а-я]+)\b| \())", words.is_pet_name),
)  # fmt: skip
