"""Where a topic divides into lessons: at headings and in long sections, but not inside a procedure."""

import re
from collections.abc import Iterator

from yamem.markdown import fields, keys, wording
from yamem.markdown.document import Document
from yamem.markdown.entry import LONGEST_LESSON
from yamem.markdown.outline import Heading

#: Any other field, such as `created` or `when`, shows that the section was written as one note.
_SHARED_FIELDS = {"id", "verified", "scope", "tags"}
#: In the front matter, these make the file's opening text one note.
FILE_ENTRY_KEYS = {"id", "pin", "when", "contradicts", "same-as", "expect"}
#: A longer numbered list is taken for a list of facts, unless the words above it announce a procedure.
MOST_STEPS = 15
_NUMBER = re.compile(r" {0,3}(\d{1,3})[.)]\s")
_PROCEDURE_TITLE = re.compile(
    r"(?i)\b(?:how to|steps|procedure|runbook|checklist|process|как|шаги|порядок|процедура|инструкция)\b"
)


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


def find_procedures(
    doc: Document, items: list[range], paragraphs: list[range], title: str
) -> Iterator[range]:
    """The lines of each procedure among a section's list items, with the words that introduce it."""
    lists = _numbered_lists(doc, items)
    ending_at = {span.stop - 1: span for span in (*items, *paragraphs)} if lists else {}
    taken_until = 0
    for steps in lists:
        if len(steps) < 2 or any(_has_fields(doc, step) for step in steps):
            continue  # an item with fields has been used as an entry of its own
        lead = ending_at.get(_line_above(doc, steps[0]))
        if lead and (lead.start < taken_until or _has_fields(doc, lead)):
            lead = None
        if lead and doc.lines[lead.stop - 1].rstrip("*_ ").endswith((":", "：")):
            start = lead.start
        elif wording.section_kind(title) == wording.Section.RULES:
            continue  # rules are often numbered, and each holds by itself
        elif len(steps) <= MOST_STEPS or _PROCEDURE_TITLE.search(title):
            start = lead.start if lead and lead in paragraphs else steps[0].start
        else:
            continue
        taken_until = _past_code(doc, steps[-1].stop)
        yield range(start, taken_until)


def _numbered_lists(doc: Document, items: list[range]) -> list[list[range]]:
    """Group numbered items into lists. A list goes on past text or code as long as its numbers do."""
    lists: list[list[range]] = []
    last = None
    for item in items:
        found = _NUMBER.match(doc.lines[item.start])
        number = int(found[1]) if found else None
        if number is not None:
            is_next = last is not None and (
                number == last + 1 or _line_above(doc, item) == lists[-1][-1].stop - 1
            )
            if is_next:
                lists[-1].append(item)
            else:
                lists.append([item])
        last = number
    return lists


def _has_fields(doc: Document, item: range) -> bool:
    return bool(fields.run_in_bullet(doc.lines, item, doc.outline.fenced))


def _line_above(doc: Document, span: range) -> int:
    return next((n for n in range(span.start - 1, -1, -1) if doc.lines[n].strip()), -1)


def _past_code(doc: Document, stop: int) -> int:
    """A code block right below the last step is that step's command."""
    for n in range(stop, len(doc.lines)):
        if n in doc.outline.fenced and not doc.outline.unclosed:
            stop = n + 1
        elif doc.lines[n].strip():
            break
    return stop
