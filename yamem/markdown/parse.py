"""Parses a Markdown file into entries."""

import base64
import hashlib
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from yamem.markdown import fields, keys, task_file, wording
from yamem.markdown.document import BOM, Block, Document
from yamem.markdown.entry import Entry, EntryType, Form, Level, Role, TaskStatus
from yamem.markdown.fields import FieldLines
from yamem.markdown.front_matter import read_header
from yamem.markdown.keys import Fields
from yamem.markdown.lessons import FILE_ENTRY_KEYS, find_procedures, is_list_of_lessons, lesson_headings
from yamem.markdown.outline import MAX_NESTING, Heading, outline
from yamem.markdown.places import BULLET_ROLES, TIMED_ROLES, Place, place_of
from yamem.markdown.wording import Section

MARKER = re.compile(r"[ \t]*(?:[-*+•]|\d+[.)])\s{0,4}")
BOX = re.compile(r"\\?\[\s{0,2}([^\s\]]?)\ufe0f?\s?\\?\](?:\s+|$)")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *")
_TASK_LISTS = (Role.BACKLOG, Role.ARCHIVE)
_NEVER_PROSE = keys.FLAGS | {"scope", "tags", "aliases", "ttl", "certainty", "evidence", "superseded-by"}


class _Context(NamedTuple):
    """What a heading passes to the entries below it."""

    level: int
    titles: tuple[str, ...]
    fields: Fields
    day: str
    kind: str = ""


def parse(text: str, path: str, place: Place | None = None) -> Document:
    bom = BOM if text.startswith(BOM) else ""
    # The colour codes around a line that was pasted from a terminal are kept with the line ends.
    colours = r"(?:\x1b\[[\d;]*[mK])*+" if "\x1b[" in text else ""
    bom += re.findall(f"^{colours}", text[len(bom) :])[0]
    pieces = re.split(rf"({colours}(?:\r\n?|\n){colours})", text[len(bom) :])
    lines, endings = pieces[::2], [*pieces[1::2], ""]
    if not lines[-1]:
        del lines[-1], endings[-1]
    header = read_header(lines)
    place = place or place_of(path)
    doc = Document(path, place, bom, lines, endings, header, outline(lines, header.length))
    if place.role == Role.TASK:
        _read_task_file(doc)
    else:
        _read_sections(doc)
    _finish(doc)
    _note_problems(doc)
    return doc


def _read_sections(doc: Document) -> None:
    if doc.place.role == Role.TOPIC:
        headings = lesson_headings(doc)
    else:
        deepest = 6 if doc.place.role in BULLET_ROLES else doc.section_level
        headings = [heading for heading in doc.outline.headings if heading.level <= deepest]
    passed = keys.inherit(doc.header.fields, {}, keys.FILE_WIDE)
    stack = [_Context(0, (), passed, wording.iso(doc.place.day))]
    for heading, following in zip([None, *headings], [*headings, None], strict=True):
        while heading and stack[-1].level >= heading.level:
            stack.pop()
        stop = following.span.start if following else len(doc.lines)
        body = range(heading.span.stop if heading else doc.header.length, stop)
        has_subsections = bool(heading and following and following.level > heading.level)
        context = _read_section(doc, heading, body, stack[-1], has_subsections)
        if heading:
            stack.append(context)
        else:
            stack[0] = context
    _cover_file(doc)


def _read_section(
    doc: Document, heading: Heading | None, body: range, outer: _Context, has_subsections: bool
) -> _Context:
    bullets = _starting_in(doc.outline.bullets, body)
    run = _heading_run(doc, body, bullets)
    own = fields.values(run)
    title, day, time = heading.title if heading else "", "", ""
    if heading:
        doc.heading_runs[heading.span.start] = run
        title, day, time = wording.split_time(title)
        if doc.place.role not in TIMED_ROLES or heading.level == 1:
            title, time = heading.title, ""
    context = _Context(
        heading.level if heading else 0,
        (*outer.titles, title) if heading else (),
        outer.fields | keys.inherit(keys.inherit(outer.fields, own), {}),
        day or outer.day,
        (wording.section_kind(title) if doc.place.role in BULLET_ROLES else "") or outer.kind,
    )

    taken = {n for field in run for n in field.span}
    procedures = _procedures(doc, body, taken, context)
    taken.update(n for block in procedures for n in block.body)
    items = [item for item in bullets if item.start not in taken]
    is_list = doc.place.role in BULLET_ROLES or (
        doc.place.role == Role.TOPIC and is_list_of_lessons(doc, body, items)
    )
    children = [block for item in items if (block := _read_bullet(doc, item, context, is_list))]
    children += procedures + [b for b in _stamped_lines(doc, body, context) if b.body[0] not in taken]
    taken.update(n for child in children for n in child.lines)
    prose = _prose(doc, [n for n in body if n not in taken and n not in doc.outline.hidden])
    titled = context.level > 1 and doc.place.role not in BULLET_ROLES and not (children or has_subsections)
    if prose or own.keys() - keys.INHERITED or titled:
        line = heading.span.start if heading else min([*prose, *(f.span.start for f in run)])
        text, implied = _text([doc.lines[n] for n in prose])
        repeats_title = title.endswith("…") and wording.letters(text).startswith(wording.letters(title))
        if context.level > 1 and not (text and repeats_title):
            text = f"{title}\n\n{text}".strip()
        derived = _unless_typed(implied, own) | ({"time": time} if time else {})
        if doc.place.role in _TASK_LISTS and own.get("status") in tuple(TaskStatus):
            derived["status"] = own["status"]
        entry = _entry(doc, line, title, text, outer._replace(day=context.day), own, derived)
        doc.blocks.append(Block(entry, Form.SECTION, prose, run, heading, outer.titles, bool(children)))
    doc.blocks += sorted(children, key=lambda child: child.entry.line)
    return context


def _starting_in(spans: list[range], body: range) -> list[range]:
    first, last = (bisect_left(spans, at, key=lambda s: s.start) for at in (body.start, body.stop))
    return spans[first:last]


def _heading_run(doc: Document, body: range, bullets: list[range]) -> list[FieldLines]:
    """A heading's fields: `key: value` lines right under it, or the first items of its first list."""
    first = next((n for n in body if doc.lines[n].strip() and n not in doc.outline.hidden), None)
    starts = [] if first is None else [first]
    headings = doc.outline.headings
    below = bisect_left(headings, body.start, key=lambda heading: heading.span.start)
    if bullets and (below == len(headings) or bullets[0].start < headings[below].span.start):
        starts.append(bullets[0].start)
    for start in starts:
        run = fields.read_run(doc.lines, start, body.stop)
        for n, field in enumerate(run):
            # `- nginx: runs on 8080` with fields of its own is an entry, not a field.
            if field.prefix and fields.run_in_bullet(doc.lines, field.span, doc.outline.fenced):
                run = run[:n]
                break
        if any(_is_meant(field, doc.lines[field.span.start]) for field in run):
            return run
    return []


def _is_meant(field: FieldLines, line: str) -> bool:
    """Whether the line is meant as a field. `Scope: client/acme` is, but `Owner: Bob` is just a note."""
    is_type = field.key == "type" and field.value.islower() and field.value.isalpha()
    as_written = line[len(field.prefix) :].lstrip("*")[:1].islower()
    return field.key in keys.KNOWN and (as_written or is_type or field.key in _NEVER_PROSE)


def _read_bullet(doc: Document, item: range, context: _Context, is_list: bool) -> Block | None:
    role = doc.place.role
    marker = MARKER.match(doc.lines[item.start])
    width = marker.end() if marker else 0
    first = doc.lines[item.start][width:]
    run = fields.run_in_bullet(doc.lines, item, doc.outline.fenced)
    stamp = wording.STAMP.match(first)
    if not (is_list or run or stamp):
        return None
    box = BOX.match(first) if role in _TASK_LISTS else None
    status = wording.box_status(box[1]) if box else None
    if box and status:
        first = first[box.end() :]
    taken = {n for field in run for n in field.span}
    body = [n for n in item if n not in taken and n not in doc.outline.hidden]
    rest = [fields.dedent(doc.lines[n], width) for n in body[1:]]
    text, implied = _text([first, *rest], is_task=bool(status))
    if not (text or run):
        return None
    own = fields.values(run)
    derived = _unless_typed(implied | _section_field(doc, context), own)
    if status or "status" in own:  # only the box and the section decide a bullet's status
        parked = status == TaskStatus.OPEN and context.kind in (Section.WAITING, Section.IDEAS)
        derived["status"] = context.kind if parked else status or ""
    if stamp:
        context, derived["time"] = context._replace(day=wording.iso(stamp["day"])), stamp["time"]
    title = wording.task_title(text) if status else ""
    entry = _entry(doc, item.start, title, text, context, own, derived)
    return Block(entry, Form.BULLET, body, run, under=context.titles, box=status)


def _section_field(doc: Document, context: _Context) -> Fields:
    """The heading as a `section` field, since a fact such as "The IP is …" means little without it."""
    is_about_it = context.level > 1 and not wording.section_kind(context.titles[-1])
    if doc.place.role in (Role.FACTS, Role.TOPIC) and is_about_it:
        return {"section": context.titles[-1]}
    return {}


def _procedures(doc: Document, body: range, taken: set[int], context: _Context) -> list[Block]:
    """Each numbered procedure in MEMORY.md as one entry. Its steps would mislead as separate facts."""
    if doc.place.role != Role.FACTS:
        return []
    bullets, paragraphs = (
        [span for span in _starting_in(spans, body) if span.start not in taken]
        for spans in (doc.outline.bullets, doc.outline.paragraphs)
    )
    blocks = []
    for span in find_procedures(doc, bullets, paragraphs, context.titles[-1] if context.titles else ""):
        numbers = [n for n in span if n not in doc.outline.hidden]
        text = re.sub(r"^[-*+•]\s+", "", "\n".join(doc.lines[n] for n in numbers).strip())
        entry = _entry(doc, span.start, "", text, context, {}, _section_field(doc, context))
        blocks.append(Block(entry, Form.LINE, numbers, [], under=context.titles))
    return blocks


def _stamped_lines(doc: Document, body: range, context: _Context) -> list[Block]:
    """`[2026-03-04 10:00:00] - Chose oak`, written without a bullet."""
    blocks = []
    for paragraph in _starting_in(doc.outline.paragraphs, body):
        if not (stamps := {n: found for n in paragraph if (found := wording.STAMP.match(doc.lines[n]))}):
            continue
        for (start, stamp), stop in zip(stamps.items(), [*list(stamps)[1:], paragraph.stop], strict=False):
            dated = context._replace(day=wording.iso(stamp["day"]))
            text = "\n".join(doc.lines[start:stop]).strip()
            entry = _entry(doc, start, "", text, dated, {}, {"time": stamp["time"]})
            blocks.append(Block(entry, Form.LINE, list(range(start, stop)), [], under=context.titles))
    return blocks


def _prose(doc: Document, numbers: list[int]) -> list[int]:
    """The line numbers without the empty lines and horizontal rules at either end."""
    said = [
        position
        for position, n in enumerate(numbers)
        if doc.lines[n].strip() and not _RULE.fullmatch(doc.lines[n])
    ]
    return numbers[said[0] : said[-1] + 1] if said else []


def _text(lines: list[str], is_task: bool = False) -> tuple[str, Fields]:
    while lines and not lines[-1].strip():
        lines.pop()
    if (quoted := fields.unquote(lines)) is not None:
        return quoted.strip(), {}
    text = "\n".join(lines).strip()
    return text, wording.implied_fields(text, is_task)


def _unless_typed(implied: Fields, own: Fields) -> Fields:
    return {key: value for key, value in implied.items() if key not in own and value}


def _entry(
    doc: Document, at: int, title: str, text: str, context: _Context, own: Fields, derived: Fields
) -> Entry:
    stored = keys.inherit(context.fields, own, keys.FILE_WIDE)
    if "tags" in derived and "tags" in stored:
        derived["tags"] = ", ".join(keys.items(f"{stored['tags']}, {derived['tags']}"))
    if "type" not in stored and doc.place.role == Role.FACTS and context.kind == Section.RULES:
        derived["type"] = EntryType.RULE
    if "type" not in stored and doc.place.role == Role.TRAITS and "weight" in own:
        derived["type"] = EntryType.TRAIT
    title = title or wording.short_title(text)
    return Entry(
        "", doc.path, at + 1, title, text, context.day or None, stored, doc.place.role, derived=derived
    )


def _cover_file(doc: Document) -> None:
    """Give the front matter's own fields to the entry that opens the file."""
    header = doc.header.fields
    first = doc.blocks[0] if doc.blocks else None
    if first and first.is_preamble:
        first.entry.stored = header | first.entry.stored
        first.entry.fields = header | first.entry.fields
        if not first.heading and doc.title:
            first.entry.title = doc.title
    elif header.keys() & FILE_ENTRY_KEYS or (
        not first and (header.get("description") or _title_says_all(doc))
    ):
        text = "\n\n".join(filter(None, [doc.title, header.get("description")])) or doc.place.name
        entry = _entry(doc, 0, doc.title, text, _Context(0, (), {}, ""), header, {})
        doc.blocks.insert(0, Block(entry, Form.FILE, [], []))


def _title_says_all(doc: Document) -> bool:
    """A topic may be one sentence, written as its title. A title that only names the file says nothing."""
    return (
        doc.place.role == Role.TOPIC and len(doc.title.split()) > 2 and not doc.place.name.endswith(doc.title)
    )


def _read_task_file(doc: Document) -> None:
    """A `task.md` of an older layout: one task, with its fields in the front matter."""
    derived = task_file.derived_fields(doc.header.fields, doc.path)
    body = _prose(doc, list(range(doc.header.length, len(doc.lines))))
    title = doc.title or doc.path.split("/")[-2]
    text = f"{title}\n\n{_text([doc.lines[n] for n in body])[0]}".strip()
    entry = _entry(
        doc, 0, wording.short_title(title), text, _Context(0, (), {}, ""), doc.header.fields, derived
    )
    doc.blocks.append(Block(entry, Form.FILE, body, [], box=entry.status))


def _finish(doc: Document) -> None:
    """Add what follows from the file's place, and the dates and ids."""
    twins: Counter[str] = Counter()
    for entry in doc.entries:
        found = entry.fields
        derived = {key: "" for key in keys.RESERVED if key in found}
        if doc.place.bank:
            derived["bank"] = doc.place.bank
        if doc.place.private:
            derived["private"] = "true"
        if doc.place.session and "session" not in found:
            derived["session"] = doc.place.session
        entry.derive(derived)
        dates = (found.get("completed"), entry.date, found.get("created"), found.get("updated"))
        known = map(wording.iso, filter(None, (*dates, doc.header.fields.get("updated"))))
        entry.date = next(filter(None, known), None)
        substance = wording.letters(unicodedata.normalize("NFC", entry.text))
        entry.id = found.get("id", "").partition("\n")[0] or _hash(
            f"{unicodedata.normalize('NFC', doc.path)}\n{substance}\n{twins[substance]}"
        )
        twins[substance] += 1


def _hash(source: str) -> str:
    digest = hashlib.sha256(source.encode(errors="replace")).digest()
    # A leading letter keeps YAML from reading the id as a number.
    return chr(ord("a") + digest[-1] % 26) + base64.b32encode(digest[:5])[:6].decode().lower()


def looks_generated(id: str) -> bool:
    """Whether it has the shape that `_hash` gives."""
    return bool(re.fullmatch("[a-z][a-z2-7]{6}", id))


def _note_problems(doc: Document) -> None:
    for problem in doc.header.problems:
        doc.complain(*problem)
    if doc.bom and doc.header.length:
        message = "A byte order mark hides the front matter from other tools"
        doc.complain(0, Level.WARNING, message, "Save the file as UTF-8 without BOM")
    if doc.outline.conflicts:
        remedy = "Run `yamem sync`, or keep the right lines and delete the markers"
        doc.complain(doc.outline.conflicts[0], Level.ERROR, "Conflict markers from a merge", remedy)
    if doc.outline.unclosed:
        at, closer = doc.outline.unclosed
        message = "A code fence or comment is never closed, so it runs to the end of the file"
        doc.complain(at, Level.WARNING, message, f"Close it with {closer}")
    if doc.outline.too_deep is not None:
        message = f"Nested deeper than {MAX_NESTING // 2} levels, so what follows is one entry"
        doc.complain(doc.outline.too_deep, Level.ERROR, message, "Flatten the list")
    for heading in doc.outline.headings if doc.place.day else ():
        if heading.level == 1 and wording.iso(heading.title) not in ("", doc.place.day):
            message = "This heading's date differs from the file's name, and is the one used"
            doc.complain(heading.span.start, Level.WARNING, message, "Give each day a file of its own")
