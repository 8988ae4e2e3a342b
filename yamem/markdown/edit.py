"""Edits as splices: the lines outside an edit keep their bytes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown import fields, keys, render, wording
from yamem.markdown.document import Block, Document
from yamem.markdown.entry import KNOW_HOW, Form, Role
from yamem.markdown.front_matter import header_line
from yamem.markdown.keys import Fields
from yamem.markdown.outline import Heading, trimmed
from yamem.markdown.parse import BOX, MARKER, parse
from yamem.markdown.places import BULLET_ROLES

Edited = tuple[Document, Block]


def splice(doc: Document, drop: Iterable[int], insert: Mapping[int, list[str]]) -> Document:
    """Drop lines, and insert others before the given line numbers."""
    newline, dropped = doc.newline, set(drop)
    pieces = [doc.bom]
    for n in range(len(doc.lines) + 1):
        pieces += (line + newline for line in insert.get(n, ()))
        if n < len(doc.lines) and n not in dropped:
            pieces.append(doc.lines[n] + (doc.endings[n] or (newline if insert.get(n + 1) else "")))
    return parse("".join(pieces), doc.path, doc.place)


class NewEntry(NamedTuple):
    text: str
    fields: Fields
    #: For a section's heading in a diary or a journal.
    time: str = ""
    #: For a bullet's checkbox.
    status: str = ""


def add(
    doc: Document, text: str, own: Fields, *, section: str = "", time: str = "", status: str = ""
) -> Edited:
    doc, [block] = add_all(doc, [NewEntry(text, own, time, status)], section)
    return doc, block


def add_all(doc: Document, entries: list[NewEntry], section: str = "") -> tuple[Document, list[Block]]:
    """Add entries in the form that the file uses: bullets under the heading `section`, or `##` sections."""
    if doc.place.role in BULLET_ROLES:
        marker = _marker(doc)
        lines = [line for entry in entries for line in _bullet_lines(entry, marker)]
        doc, first = insert_bullet(doc, lines, section)
    elif doc.place.role == Role.TOPIC and all(map(_suits_a_bullet, entries)) and _opens_with_list(doc):
        lines = [line for entry in entries for line in _bullet_lines(entry, _marker(doc))]
        listed = _opening_list(doc)
        doc, first = _insert(doc, listed[-1].lines[-1] + 1, [], lines) if listed else append(doc, lines)
    else:
        doc, first = append(doc, [line for entry in entries for line in _section_lines(doc, entry)][1:])
    added = doc.blocks[doc.blocks.index(first) :][: len(entries)]
    if len(added) != len(entries):
        raise _tangled(doc, first.entry.line - 1)
    for block, entry in zip(added, entries, strict=True):
        _checked((doc, block), entry.text, entry.fields)
    return doc, added


def _suits_a_bullet(entry: NewEntry) -> bool:
    """A lesson's fields and a text with a title of its own read better as a section."""
    is_plain = "\n" not in entry.text and entry.fields.get("type") not in KNOW_HOW
    return is_plain and bool(entry.fields.keys() & keys.KNOWN)  # without fields it would be no entry


def _opens_with_list(doc: Document) -> bool:
    """Whether a topic keeps its notes as MEMORY.md does, or has none yet."""
    is_empty = not (
        doc.outline.bullets or doc.outline.paragraphs or doc.outline.fenced or doc.outline.headings[1:]
    )
    return bool(_opening_list(doc)) or (is_empty and all(block.form == Form.FILE for block in doc.blocks))


def _opening_list(doc: Document) -> list[Block]:
    """The entries that are bullets above the first section."""
    second = next((h.span.start for h in doc.outline.headings if h.level > 1), len(doc.lines))
    return [block for block in doc.blocks if block.form == Form.BULLET and block.entry.line <= second]


def _bullet_lines(entry: NewEntry, marker: str) -> list[str]:
    return render.bullet(entry.text, entry.status, marker) + render.fields_as_lines(
        entry.fields, "  " + marker
    )


def _section_lines(doc: Document, entry: NewEntry) -> list[str]:
    """The section, with an empty line above each of its parts."""
    heading, body = render.section(entry.text, entry.time, doc.place.role == Role.DIARY)
    parts = ([f"{'#' * doc.section_level} {heading}"], render.fields_as_lines(entry.fields, "- "), body)
    return [line for part in parts if part for line in ("", *part)]


def append(doc: Document, lines: list[str]) -> Edited:
    return _insert(doc, len(doc.lines), _before_new_block(doc), lines)


def _insert(doc: Document, at: int, lead: list[str], lines: list[str]) -> Edited:
    """Insert an entry's `lines`, with the `lead` that sets it apart from what is above."""
    return _at(splice(doc, (), {at: lead + lines}), at + len(lead))


def insert_bullet(doc: Document, lines: list[str], section: str) -> Edited:
    """Put a bullet last in a section, which is made if the file has none like it."""
    heading = _find_section(doc, section)
    if section and not heading:
        return _insert(doc, len(doc.lines), [*_before_new_block(doc), f"## {section}", ""], lines)
    if not heading:
        last = doc.blocks[-1] if doc.blocks else None
        if last and last.form == Form.BULLET and last.lines[-1] == len(doc.lines) - 1:
            return _insert(doc, len(doc.lines), [], lines)
        return append(doc, lines)
    later = (h.span.start for h in doc.outline.headings if h.span.start > heading.span.start)
    body = range(heading.span.stop, next(later, len(doc.lines)))
    bullets = [item for item in doc.outline.bullets if item.start in body]
    if bullets:
        at, lead = bullets[-1].stop, []
    else:
        # Below a template's hint, and above a footer.
        shown = (n for n in body if doc.lines[n].strip() and n not in doc.outline.hidden)
        above = range(heading.span.start, next(shown, body.stop))
        at, lead = trimmed(doc.lines, above, set()).stop, [""]
    trail = [""] if at < len(doc.lines) and doc.lines[at].strip() else []
    return _insert(doc, at, lead, lines + trail)


def _find_section(doc: Document, section: str) -> Heading | None:
    kind = wording.section_kind(section)
    for heading in doc.outline.headings if section else ():
        named = heading.title == section or (kind and wording.section_kind(heading.title) == kind)
        # A heading with fields would pass its scope on to the new entry.
        if named and not doc.heading_runs.get(heading.span.start):
            return heading
    return None


def _before_new_block(doc: Document) -> list[str]:
    if doc.outline.unclosed:
        return [doc.outline.unclosed[1], ""]
    return [""] if doc.lines and doc.lines[-1].strip() else []


def _marker(doc: Document) -> str:
    used = (doc.lines[item.start][0] for item in reversed(doc.outline.bullets))
    return next((sign for sign in used if sign in "-*+"), "-") + " "


def set_fields(doc: Document, block: Block, changes: Fields) -> Edited:
    """Set an entry's own fields. An empty value removes the field."""
    position = doc.blocks.index(block)
    doc = set_fields_of_all(doc, {position: changes})
    return doc, doc.blocks[position]


def set_fields_of_all(doc: Document, changes: Mapping[int, Fields]) -> Document:
    """Set the fields of several entries, each named by its position in `doc.blocks`, in one splice."""
    count = len(doc.blocks)
    stamped = [doc.blocks[n] for n in changes if doc.blocks[n].form == Form.LINE]
    if stamped:  # a timestamped line or a procedure must become a bullet before it can hold fields
        bullets = {block.body[0]: render.bullet(block.entry.text) for block in stamped}
        doc = splice(doc, (n for block in stamped for n in block.body), bullets)
    first = changes.get(0, {})
    in_header = {key: value for key, value in first.items() if _is_in_header(doc, doc.blocks[0], key, value)}
    if in_header:
        doc = set_header(doc, in_header)
        changes = {**changes, 0: {key: value for key, value in first.items() if key not in in_header}}
    if len(doc.blocks) < count:
        raise _tangled(doc, 0)
    if not any(changes.values()):
        return doc

    drop: list[int] = []
    insert: dict[int, list[str]] = {}
    for position, wanted in sorted(changes.items()):
        block, new = doc.blocks[position], {key: value for key, value in wanted.items() if value}
        for field in block.run:
            if field.key in wanted:
                drop += field.span
                if value := new.pop(field.key, ""):
                    insert[field.span.start] = fields.field_lines(field.key, value, field.prefix)
        if new:
            at, lines = _new_field_lines(doc, block, new)
            insert[at] = insert.get(at, []) + lines
    edited = splice(doc, drop, insert)
    if len(edited.blocks) != len(doc.blocks):
        raise _tangled(doc, doc.blocks[min(changes)].entry.line - 1)
    for position, wanted in changes.items():
        _checked((edited, edited.blocks[position]), None, {k: value for k, value in wanted.items() if value})
    return edited


def _is_in_header(doc: Document, block: Block, key: str, value: str) -> bool:
    """Whether the front matter is where this entry keeps the field."""
    if block.form == Form.FILE:
        return True
    # In the front matter, one entry's new `verified` or `expires` would apply to the whole file.
    spreads = value and key in keys.FILE_WIDE - keys.INHERITED and len(doc.blocks) > 1
    opens_file = block is doc.blocks[0] and block.is_preamble
    return opens_file and key in doc.header.spans.keys() - block.own and not spreads


def _new_field_lines(doc: Document, block: Block, new: Fields) -> tuple[int, list[str]]:
    if block.run:
        return block.run[-1].span.stop, render.fields_as_lines(new, block.run[-1].prefix)
    if block.form == Form.BULLET:
        marker = MARKER.match(doc.lines[block.body[0]])
        prefix = " " * (max(marker.end(), 2) if marker else 2) + _marker(doc)
        # If the bullet ends in a code fence, the fields go before it. An unclosed fence would swallow them.
        fence = (n for n in block.body[1:] if n in doc.outline.fenced)
        at = next(fence) if block.body[-1] in doc.outline.fenced else block.body[-1] + 1
        return at, render.fields_as_lines(new, prefix)
    at = block.heading.span.stop if block.heading else doc.header.length
    trail = [""] if at < len(doc.lines) and doc.lines[at].strip() else []
    return at, ([""] if block.heading else []) + render.fields_as_lines(new, "- ") + trail


def set_header(doc: Document, changes: Fields) -> Document:
    if doc.header.unclosed:
        raise YamemError(f"{doc.path}:1: the front matter is never closed. Add a `---` line first.")
    drop: list[int] = []
    insert: dict[int, list[str]] = {}
    new = []
    for key, value in changes.items():
        if span := doc.header.spans.get(key):
            drop += span
            insert[span.start] = [header_line(key, value, doc.lines[span.start])] if value else []
        elif value:
            new.append(header_line(key, value))
    if doc.header.length:
        insert[doc.header.length - 1] = new
    elif new:
        insert[0] = ["---", *new, "---"]
    return splice(doc, drop, insert)


def set_text(doc: Document, block: Block, text: str) -> Edited:
    if block.form == Form.FILE:
        doc = _set_file_text(doc, block, text)
        return doc, doc.blocks[0]
    start = block.entry.line - 1
    if block.form == Form.SECTION:
        edited = _set_section_text(doc, block, text)
    else:
        marker = MARKER.match(doc.lines[start]) if block.form == Form.BULLET else None
        lines = render.bullet(text, block.box or "", marker[0].rstrip() + " " if marker else "- ")
        edited = splice(doc, block.body, {start: lines})
    return _checked(_at(edited, start), text, {})


def _set_file_text(doc: Document, block: Block, text: str) -> Document:
    title, _, rest = text.partition("\n")
    rest = rest.strip()
    if doc.place.role != Role.TASK:
        return set_header(doc, {"title": title, "description": rest})
    body = fields.quote(rest) if re.search(r"^\W", rest, re.M) else rest.splitlines()
    at = block.body[0] if block.body else len(doc.lines)
    return set_header(splice(doc, block.body, {at: body}), {"title": title})


def _changed_lines(
    doc: Document, block: Block, at: int, new: list[str]
) -> tuple[list[int], dict[int, list[str]]]:
    """What `splice` needs for a new body. Lines that stay are not moved, so comments between them are not."""
    old = block.body
    if not old or old[-1] - old[0] < len(old):
        return old, {at: new}
    drop, insert = list[int](), dict[int, list[str]]()
    for kind, a, b, c, d in SequenceMatcher(None, [doc.lines[n] for n in old], new, False).get_opcodes():
        if kind != "equal":
            drop += old[a:b]
            insert[old[a] if a < len(old) else old[-1] + 1] = new[c:d]
    return drop, insert


def _set_section_text(doc: Document, block: Block, text: str) -> Document:
    heading = block.heading
    above = [*(heading.span if heading else ()), *(n for field in block.run for n in field.span)]
    at = block.body[0] if block.body else max(above) + 1
    lead = [] if block.body else [""]
    if heading and heading.level > 1:
        _, day, time = wording.split_time(heading.title)
        timed = time and "time" in block.entry.fields
        title, body = render.section(text, f"{day} {time}".strip() if timed else "")
        if doc.place.role in BULLET_ROLES and any(map(fields.ITEM.match, body)):
            body = fields.quote("\n".join(body))  # here a bullet would be an entry of its own
        drop, insert = _changed_lines(doc, block, at, lead + body if body else [])
        return splice(
            doc, [*heading.span, *drop], {heading.span.start: [f"{'#' * heading.level} {title}"]} | insert
        )
    edited = splice(doc, *_changed_lines(doc, block, at, lead + text.split("\n")))
    expected = [text if other is block else other.entry.text for other in doc.blocks]
    if [entry.text for entry in edited.entries] == expected and edited.problems == doc.problems:
        return edited
    return splice(doc, block.body, {at: lead + fields.quote(text)})


def set_box(doc: Document, block: Block, status: str) -> Edited:
    start = block.body[0]
    return _at(splice(doc, [start], {start: [with_box(doc.lines[start], status)]}), start)


def with_box(line: str, status: str) -> str:
    return BOX.sub(f"[{render.MARKS.get(status, ' ')}] ", line, count=1)


def remove(doc: Document, blocks: Sequence[Block]) -> Document:
    """Remove entries. What the entries below them inherit stays."""
    drop: set[int] = set()
    header_keys: set[str] = set()
    for block in sorted(blocks, key=lambda block: block.entry.line):
        drop.update(_lines_to_remove(doc, block, drop))
        if block.form == Form.FILE:
            header_keys = {key for key in doc.header.fields if fields.KEY.fullmatch(key)} - keys.FILE_WIDE
        elif block is doc.blocks[0] and block.is_preamble:
            header_keys = {"id", "pin", "when"}
    edited = splice(doc, drop, {})
    header_keys &= doc.header.spans.keys()
    return set_header(edited, dict.fromkeys(header_keys, "")) if header_keys else edited


def _lines_to_remove(doc: Document, block: Block, already_gone: set[int]) -> Iterable[int]:
    lines, heading = block.lines, block.heading
    if block.form == Form.FILE:
        return lines
    if holds_others(doc, block):
        kept = [field.span for field in block.run if field.key in keys.INHERITED]
        return set(lines).difference(heading.span if heading else (), *kept)
    above = lines[0] - 1
    while above in already_gone:
        above -= 1
    follows_gap = above >= 0 and not doc.lines[above].strip()
    if not (heading or follows_gap):
        return lines
    # Take the entry's empty lines along, so that no gap grows where entries were.
    end = next((n for n in range(lines[-1] + 1, len(doc.lines)) if doc.lines[n].strip()), None)
    first = above if end is None and follows_gap else lines[0]
    return [*lines, *(n for n in range(first, end or len(doc.lines)) if not doc.lines[n].strip())]


def holds_others(doc: Document, block: Block) -> bool:
    """Whether other entries depend on this one's heading and inherited fields."""
    if block.has_children or block.is_preamble:
        return True
    return block.heading is not None and (*block.under, block.heading.title) in doc.parent_headings


def _at(doc: Document, index: int) -> Edited:
    block = next((block for block in doc.blocks if block.entry.line == index + 1), None)
    if not block:
        raise _tangled(doc, index)
    return doc, block


def _checked(edited: Edited, text: str | None, own: Fields) -> Edited:
    """Refuse an edit that the Markdown around it would change."""
    doc, block = edited
    if text not in (None, block.entry.text) or not own.items() <= block.own.items():
        raise _tangled(doc, block.entry.line - 1)
    return edited


def _tangled(doc: Document, index: int) -> YamemError:
    return YamemError(
        f"{doc.path}:{index + 1}: the Markdown here would change the meaning of this edit, "
        "so nothing was written. Run `yamem check`, or edit the file by hand."
    )
