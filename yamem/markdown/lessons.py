"""Where a topic divides into lessons: at its `##` headings, and inside a section too long to be one note."""

from yamem.markdown import fields, keys
from yamem.markdown.document import Document
from yamem.markdown.kinds import LONGEST_LESSON
from yamem.markdown.outline import Heading

#: Any other field, such as `created` or `when`, shows that the section was written as one note.
_SHARED_FIELDS = {"id", "verified", "scope", "tags"}
#: In the front matter, these make the file's opening text one note.
FILE_ENTRY_KEYS = {"id", "pin", "when", "contradicts", "same-as", "expect"}


def lesson_headings(doc: Document) -> list[Heading]:
    """The headings that start an entry."""
    headings = doc.outline.headings
    if all(heading.level <= 2 for heading in headings):
        return headings

    def deepest_inside(start: int, level: int, position: int) -> int:
        following = (headings[n] for n in range(position, len(headings)))
        stop = next((h.span.start for h in following if h.level <= level), len(doc.lines))
        return 6 if _is_divisible(doc, range(start, stop)) else level

    chosen, deepest = [], deepest_inside(doc.header.length, 2, 0)
    for position, heading in enumerate(headings):
        if heading.level <= deepest:
            chosen.append(heading)
            deepest = deepest_inside(heading.span.stop, max(heading.level, 2), position + 1)
    return chosen


def is_list_of_lessons(doc: Document, body: range, bullets: list[range]) -> bool:
    """Whether each top-level bullet of a section is an entry, as in MEMORY.md.

    Numbered steps belong together, and so do bullets with text or code between them.
    """
    if not bullets or any(doc.lines[item.start].lstrip()[:1].isdecimal() for item in bullets):
        return False
    listed = {n for item in bullets for n in item} | doc.outline.hidden
    if any(doc.lines[n].strip("-*_ \t") for n in range(bullets[0].start, body.stop) if n not in listed):
        return False
    has_saved_note = any(fields.run_in_bullet(doc.lines, item, doc.outline.fenced) for item in bullets)
    return (has_saved_note and _opens_file(doc, body)) or _is_divisible(doc, body)


def _opens_file(doc: Document, body: range) -> bool:
    second = next((h.span.start for h in doc.outline.headings if h.level > 1), len(doc.lines))
    return body.start <= second


def _is_divisible(doc: Document, body: range) -> bool:
    if sum(len(doc.lines[n]) + 1 for n in body) <= LONGEST_LESSON:
        return False
    if _opens_file(doc, body) and doc.header.fields.keys() & FILE_ENTRY_KEYS:
        return False
    first = next((n for n in body if doc.lines[n].strip() and n not in doc.outline.hidden), body.stop)
    own = fields.values(fields.read_run(doc.lines, first, body.stop))
    return not (own.keys() & keys.KNOWN) - _SHARED_FIELDS
