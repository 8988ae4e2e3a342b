"""What the words of a heading or a line say about an entry, in English and Russian."""

import re
from enum import StrEnum
from functools import lru_cache

from anyascii import anyascii

from yamem.markdown.dates import read_date
from yamem.markdown.entry import TaskStatus
from yamem.markdown.keys import Fields


class Section(StrEnum):
    """The sections that yamem writes to. `WAITING` and `IDEAS` equal the `TaskStatus` of their tasks."""

    RULES = "rules"
    FACTS = "facts"
    ACTIVE = "active"
    WAITING = "waiting"
    IDEAS = "idea"


TITLE_LENGTH = 80
#: Each section's English name, Russian name and other names.
SECTIONS = {
    Section.RULES: ("Rules", "Правила", "Ограничения", "Constraints"),
    Section.FACTS: ("Facts", "Факты"),
    Section.ACTIVE: ("Active", "Активные", "В работе", "In progress"),
    Section.WAITING: ("Waiting", "Ожидает", "Ожидают", "Ожидание", "Blocked"),
    Section.IDEAS: ("Ideas", "Идеи", "Someday"),
}
_BOXES = {"/": TaskStatus.IN_PROGRESS, "-": TaskStatus.DROPPED} | dict.fromkeys(
    "xXхХ✓✔✅☑vV", TaskStatus.DONE
)
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_TIME = r"(?P<time>(?:[01]?\d|2[0-3]):[0-5]\d)(?::\d\d)?"
_DAY = r"(?P<day>\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4})"
_LEADING_TIME = re.compile(rf"[^\w]{{0,4}}(?:{_DAY}[ T,]+)?{_TIME}(?![\d:])[\])]?(?:\s+[-–—|·]|:)?\s*")
_TRAILING_TIME = re.compile(rf"\s?\({_TIME}(?: ?[-–] ?\d\d?:\d\d)?\)$")
STAMP = re.compile(rf"\[?{_DAY}[ T]{_TIME}\]?(?= [-–] |(?<=\])\s)")
_TAG_LINE = re.compile(r"^\W{0,5}(?:tags|теги|метки|标签)\**[:：]\**\s*(#.*)", re.I | re.M)


@lru_cache(maxsize=1024)
def section_kind(title: str) -> str:
    """Which of `SECTIONS` a heading names, whatever emoji or count stands beside it."""
    words = " ".join(re.findall(r"[^\W\d]+", title.lower()))
    for kind, names in SECTIONS.items():
        if any(re.fullmatch(rf"{name.lower()}(?: tasks| задачи)?", words) for name in names):
            return kind
    return ""


def box_status(mark: str) -> TaskStatus | None:
    """Editors have many marks for an open task, such as `[!]` and `[?]`. `[1]` is a footnote."""
    return None if mark.isdecimal() else _BOXES.get(mark, TaskStatus.OPEN)


def split_time(heading: str) -> tuple[str, str, str]:
    """A diary heading's title, day and time. `Next check: 13:00` has no time of its own."""
    if found := _LEADING_TIME.match(heading):
        return heading[found.end() :], iso(found["day"]), found["time"].zfill(5)
    if found := _TRAILING_TIME.search(heading):
        return heading[: found.start()], iso(heading), found["time"].zfill(5)
    return heading, iso(heading), ""


def iso(text: str | None) -> str:
    day = read_date(text)
    return day.isoformat() if day else ""


def letters(text: str) -> str:
    """Only the text's letters and digits. Ids are hashed from this, so its result must never change."""
    plain = text.encode(errors="replace").translate(None, _ASCII_SIGNS).decode()  # most of the work, fast
    return plain if plain.isalnum() else "".join(filter(str.isalnum, plain))


def word_set(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def share_in_common(one: set[str], other: set[str]) -> float:
    """From 0 for sets with no word in common to 1 for equal ones."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def short_title(text: str) -> str:
    line = text.partition("\n")[0].strip()
    if len(line) <= TITLE_LENGTH:
        return line
    return (line[:TITLE_LENGTH].rpartition(" ")[0] or line[:TITLE_LENGTH]).rstrip(",;:. ") + "…"


def implied_fields(text: str, is_task: bool) -> Fields:
    """Fields that older memories and other tools write inside the text."""
    fields: Fields = {}
    if "#" in text and (line := _TAG_LINE.search(text)):
        fields["tags"] = ", ".join(re.findall(r"#([^\W\d][\w/-]*)", line[1]))
    if "(пример)" in text and re.match(r"\W*\(пример\)|.*\(пример\)\W*$", text.partition("\n")[0]):
        fields["sample"] = "true"
    if is_task and (area := re.match(r"\[([\w -]+)\] ", text)):
        fields["area"] = area[1]
    if is_task and (folder := re.search(r"(?:→|->) `?(tasks/[^\s`]+)`?$", text, re.M)):
        fields["folder"] = folder[1]
    if is_task and (due := re.search(r"📅\ufe0f? *(\d{4}-\d\d-\d\d)", text.partition("\n")[0])):
        fields["due"] = due[1]
    # These keys are not in `keys.KNOWN`, so by themselves such lines stay part of the text. They still apply.
    if is_task and "\n" in text:
        fields |= dict(re.findall(r"(?m)^[-*+] (after|every|priority|start(?=: *\d{4}-)): *(\S.*?) *$", text))
    return fields


def task_title(text: str) -> str:
    return short_title(re.sub(r"^\[[\w -]+\] | (?:→|->) `?tasks/\S+$", "", text.split("\n")[0]))


def slug(text: str, fallback: str) -> str:
    """A few of the text's words as a file name that every system takes."""
    words = re.findall(r"[a-z0-9]+", anyascii(text[:200]).lower().replace("'", ""))
    name = "-".join(words[:6])[:50].strip("-")
    return f"{fallback}-{name}".strip("-") if re.fullmatch(r"|con|prn|aux|nul|(?:com|lpt)\d", name) else name
