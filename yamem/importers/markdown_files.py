"""Reads plain Markdown files as pages, facts and tasks. Most formats are built from these readers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from yamem.importers import statuses
from yamem.importers.day_files import day_file_name
from yamem.importers.format import Items, Note, SourcePage
from yamem.importers.source import Source, stem, without_suffix
from yamem.markdown import keys, wording
from yamem.markdown.kinds import FINISHED, Role, TaskStatus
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
