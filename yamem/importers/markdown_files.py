"""Reads plain Markdown as pages, journals, facts and tasks. Most formats are built from these readers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from yamem.importers import statuses
from yamem.importers.source import Items, Note, Source, SourcePage, stem, without_suffix
from yamem.markdown import dates, keys, wording
from yamem.markdown.entry import FINISHED, Role, TaskStatus
from yamem.markdown.places import PRIVATE_FOLDER, place_of
from yamem.store import files

_NAME = re.compile(r"(?i)(?<![^\W_])(?:templates?|templater|шаблоны?)(?![^\W_])")
#: Obsidian's `{{date}}`, Templater's and Logseq's `<% today %>`, and Foam's `$FOAM_TITLE`.
_PLACEHOLDER = re.compile(r"\{\{ ?(?:date|time|title)\b|<%[*_ -]* ?(?:tp\.|today)|\$\{?FOAM_", re.I)
#: The titles of MADR's, Templater's and adr-tools' forms.
_BLANK_TITLE = re.compile(r"\{.*\}$|\[[^\]]*title[^\]]*\]$|<%|NUMBER\. TITLE")
#: Where Obsidian and its Templater plugin record their folder of templates.
_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = re.compile(rf"(?i)^(?:{'|'.join(dates.WEEKDAYS)}|mon|tue|wed|thu|fri|sat|sun)[,_ -]+")
#: What may follow the date in a file's name.
_REST = r"(?P<rest>(?:[ ,_-].*)?)"
_NAMES = (
    rf"{_YEAR}[-_. ](?P<month>\d\d?|[^\W\d_]+)[-_. ](?P<day>\d\d?){_REST}",
    rf"{_YEAR}年(?P<month>\d\d?)月(?P<day>\d\d?)日{_REST}",
    # With words after it, `20260304-oven` is a note's serial number rather than a day.
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?P<rest>)",
    rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}{_REST}",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th)?[-_ ](?P<month>[^\W\d_]+)\.?,?[-_ ]{_YEAR}{_REST}",
    rf"(?P<month>[^\W\d_]+)\.?[-_ ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[-_ ]{_YEAR}{_REST}",
)
#: `2025/11/14`, `2025-11/14` and `2025/11-November/14`.
_FOLDERS = re.compile(
    rf"(?:^|/){_YEAR}[-/](?P<month>\d\d?|[^\W\d_]+)(?:[- ][^\W\d]+)?/(?P<day>\d\d?)(?P<rest>)\.\w+$"
)
#: `03-04-2025` is in March to some people and in April to others.
_EITHER_ORDER = re.compile(rf"(?P<first>\d\d?)[-_](?P<second>\d\d?)[-_]{_YEAR}{_REST}")


def read(source: Source) -> Items:
    for path in source.markdown:
        yield from read_file(source, path)


def read_named(source: Source) -> Items:
    """Like `read`, but a page with no `title` in its front matter takes its `name` as the title."""
    for item in read(source):
        if isinstance(item, SourcePage) and "title" not in (header := source.header(item.origin)):
            item.fields["title"] = header.get("name", "")
        yield item


def read_file(source: Source, path: str) -> Items:
    if place_of(path).role == Role.FACTS:
        yield from facts(source, path)
    elif not skip_template(source, path):
        yield (whole := page(source, path))
        if not whole.fields["obsolete-because"] and not may_be_template(path):
            yield from tasks(source, path, whole.private)


def skip_template(source: Source, path: str) -> bool:
    """Whether the file is a blank form. If so, it is listed as skipped."""
    if found := is_template(source, path):
        source.skipped[path] = "A template"
    return found


def page(source: Source, path: str, name: str = "", **fields: str) -> SourcePage:
    """The file as a day of the diary if its name is a date, and else as the topic `name`."""
    doc = source.doc(path)
    day = day_file_name(source, path)
    name = day or name or without_suffix(path.removeprefix(PRIVATE_FOLDER).removeprefix("topics/"))
    is_personal = stem(path) == "USER" or doc.header.fields.get("type") == "user"
    private = is_personal or source.is_private(path) or any(entry.private for entry in doc.entries)
    fields["obsolete-because"] = statuses.why_obsolete(doc, is_day=bool(day))
    return SourcePage(path, doc.text, name, fields, private, is_day=bool(day))


def facts(source: Source, path: str) -> Iterator[Note]:
    """Each bullet or paragraph as an entry of MEMORY.md, tagged with its heading."""
    for block in source.doc(path, Role.FACTS).blocks:
        entry = block.entry
        fields = {
            key: value for key, value in entry.fields.items() if key in block.own or key in keys.FILE_WIDE
        }
        if sections := [title for title in block.under[1:] if not wording.section_kind(title)]:
            fields.setdefault("tags", ", ".join(keys.items(sections[-1])))
        yield Note(path, entry.text, fields, entry.private)


def tasks(source: Source, path: str, private: bool) -> Iterator[Note]:
    """With `--tasks`, the file's checkboxes. Boxes left open in a finished note are not work to do."""
    if not source.with_tasks:
        return
    of_file = statuses.task_status(statuses.status_of(source.doc(path)))
    for block in source.doc(path, Role.BACKLOG).blocks:
        if block.box:
            status = next((one for one in (block.box, of_file) if one in FINISHED), TaskStatus.OPEN)
            hidden, finished = private or block.entry.private, status in FINISHED
            yield Note(path, block.entry.text, block.own, hidden, status=status, update_only=finished)


def is_template(source: Source, path: str) -> bool:
    """A name alone is not enough, since a note may be about templates. It must also have a placeholder."""
    if path.startswith(_template_folders(source)):
        return True
    if not _NAME.search(path):
        return False
    doc = source.doc(path)
    prose = "\n".join(line for n, line in enumerate(doc.lines) if n not in doc.outline.fenced)
    return bool(_BLANK_TITLE.match(doc.title) or _PLACEHOLDER.search(re.sub(r"`[^`\n]*`", "", prose)))


def may_be_template(path: str) -> bool:
    """Whether it is in a folder named for templates. Its checkboxes are then not work to do."""
    return any(_NAME.fullmatch(folder.strip("_0123456789 .-")) for folder in path.split("/")[:-1])


@lru_cache(maxsize=1)
def _template_folders(source: Source) -> tuple[str, ...]:
    folders = []
    for settings, key in _SETTINGS.items():
        with suppress(files.Unreadable, ValueError, LookupError, TypeError, AttributeError):
            folders.append(json.loads(files.read_text(source.root, settings) or "")[key].strip("/") + "/")
    return tuple(folders)


def day_file_name(source: Source, path: str) -> str:
    """The name for the diary, which starts with YYYY-MM-DD. Empty if the file is not a day's."""
    if day := place_of(path).day:
        return stem(path) if dates.read_date(day) else ""
    if path.removeprefix(PRIVATE_FOLDER).startswith(("topics/", "tasks/", "shared/", "banks/")):
        return ""
    name = _WEEKDAY.sub("", stem(path))
    for found in (*(re.fullmatch(form, name) for form in _NAMES), _FOLDERS.search(path)):
        if found:
            return _name(found, found["month"], found["day"])
    if found := _EITHER_ORDER.fullmatch(name):
        return _in_either_order(source, path, found)
    return ""


def _in_either_order(source: Source, path: str, found: re.Match[str]) -> str:
    day_first, month_first = (
        _name(found, found["second"], found["first"]),
        _name(found, found["first"], found["second"]),
    )
    if not (day_first and month_first) or day_first == month_first:
        return day_first or month_first
    orders = _day_positions(source)
    if len(orders) == 1:
        return day_first if "first" in orders else month_first
    source.notices.append(
        f"{path}: the name may mean {day_first[:10]} or {month_first[:10]}, so it is a topic with no date."
    )
    return ""


@lru_cache(maxsize=1)
def _day_positions(source: Source) -> set[str]:
    """Where the day stands in the source's other names. A number above 12 can only be a day."""
    names = filter(None, (_EITHER_ORDER.fullmatch(stem(path)) for path in source.paths))
    return {part for name in names for part in ("first", "second") if int(name[part]) > 12}


def _name(found: re.Match[str], month: str, day: str) -> str:
    number = int(month) if month.isdecimal() else dates.month_number(month)
    try:
        return f"{date(int(found['year']), number, int(day))}{found['rest']}"
    except ValueError:
        return ""
