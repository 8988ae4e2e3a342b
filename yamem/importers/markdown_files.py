"""Reads plain Markdown files as pages, facts and tasks. Most formats are built from these readers."""

from collections.abc import Iterator

from yamem.importers import statuses, templates
from yamem.importers.day_files import day_file_name
from yamem.importers.format import Items, Note, Page
from yamem.importers.source import Source, stem, without_suffix
from yamem.markdown import keys, wording
from yamem.markdown.kinds import FINISHED, Role, TaskStatus
from yamem.markdown.places import PRIVATE_FOLDER, place_of


def read(source: Source) -> Items:
    for path in source.markdown:
        yield from read_file(source, path)


def read_named(source: Source) -> Items:
    """Like `read`, but a page with no `title` in its front matter takes its `name` as the title."""
    for item in read(source):
        if isinstance(item, Page) and "title" not in (header := source.header(item.origin)):
            item.fields["title"] = header.get("name", "")
        yield item


def read_file(source: Source, path: str) -> Items:
    if place_of(path).role == Role.FACTS:
        yield from facts(source, path)
    elif not skip_template(source, path):
        yield (whole := page(source, path))
        if not whole.fields["obsolete-because"] and not templates.may_be_template(path):
            yield from tasks(source, path, whole.private)


def skip_template(source: Source, path: str) -> bool:
    """Whether the file is a blank form. If so, it is listed as skipped."""
    if found := templates.is_template(source, path):
        source.skipped[path] = "A template"
    return found


def page(source: Source, path: str, name: str = "", **fields: str) -> Page:
    """The file as a day of the diary if its name is a date, and else as the topic `name`."""
    doc = source.doc(path)
    day = day_file_name(source, path)
    name = day or name or without_suffix(path.removeprefix(PRIVATE_FOLDER).removeprefix("topics/"))
    is_personal = stem(path) == "USER" or doc.header.fields.get("type") == "user"
    private = is_personal or source.is_private(path) or any(entry.private for entry in doc.entries)
    fields["obsolete-because"] = statuses.why_obsolete(doc, is_day=bool(day))
    return Page(path, doc.text, name, fields, private, is_day=bool(day))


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
