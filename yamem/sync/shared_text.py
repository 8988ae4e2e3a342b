"""The part of a note or a topic that may be shared: no signs of who wrote it, when or for whom."""

import re
import textwrap

from yamem.budget import one_line
from yamem.errors import YamemError
from yamem.markdown import edit, keys
from yamem.markdown.dates import read_date
from yamem.markdown.document import Block, Document
from yamem.markdown.entry import Entry
from yamem.markdown.fields import FieldLines, read_field
from yamem.markdown.outline import fenced_lines
from yamem.markdown.parse import parse
from yamem.markdown.wording import short_title
from yamem.sync.leak_check import private_marks

#: The only fields that a shared copy keeps. Others could tell who wrote it, when or for whom.
_SHARED_FIELDS = frozenset({
    "type", "tags", "title", "description", "keywords", "certainty", "when", "problem", "conditions",
    "failed", "worked", "method", "criteria", "trigger", "reflex", "failure-signal", "notes",
})  # fmt: skip
#: Matches comments and links to files, which a copy loses. Its `code` group matches code that only looks like
#: them, such as a code span or `rows[0](x)`, so that it can be kept.
_INWARD = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`{1,3})[^`\n].{0,500}?(?P=ticks)|\w\[[^\[\]\n]*\]\([^()\n./]*\))"
    r"|<!--(?s:.*?)(?:-->|\Z)|!?\[(?P<label>[^\[\]\n]*)\]\((?![a-z]+:|#)[^()\n]*\)"
    r"|^ {0,3}\[[^\[\]\n]+\]: (?![a-z]+:).*\n?",
    re.M,
)


def without_provenance(text: str) -> str:
    """Drop fields, comments and links that tell the origin. Fenced code is kept, whatever it looks like."""
    if private_marks(text):
        raise YamemError("A part of that is marked private. Give the part a `##` section of its own first.")
    text = _without_links_and_comments(text)
    lines, code = text.split("\n"), fenced_lines(text)
    unquoted = [re.sub(r"^(?: *> ?)+", "", line) for line in lines]
    found = (read_field(unquoted, n, len(lines)) for n in range(len(lines)) if n not in code)
    drop = {n for field in found if field and _tells_origin(field) for n in field.span}
    kept: list[str] = []
    for n, line in enumerate(lines):
        widens_gap = not line and kept[-1:] == [""] and n not in code
        if n not in drop and not widens_gap:
            kept.append(line)
    return "\n".join(kept)


def _without_links_and_comments(text: str) -> str:
    code = fenced_lines(text)
    prose = "\n".join(" " * len(line) if n in code else line for n, line in enumerate(text.split("\n")))
    pieces, done = [], 0
    for found in _INWARD.finditer(prose):
        pieces += [text[done : found.start()], found["code"] or found["label"] or ""]
        done = found.end()
    return "".join(pieces) + text[done:]


def _tells_origin(field: FieldLines) -> bool:
    """Whether a `key: value` line tells the origin, unlike a step such as `Branch: cut one from main`."""
    if field.key in keys.DATES:
        return bool(read_date(field.value))
    if field.key in keys.LINKS | {"id", "branch", "scope"}:
        return all(" " not in item for item in keys.items(field.value))
    return field.key in ("source", "author", "agent", "session", "evidence", "owner", "secret")


def one_entry(source: Document, entry: Entry) -> Document:
    block = source.block(entry.id)
    if not block:
        raise YamemError(f"[{entry.id}] has just been changed or moved. Look it up again.")
    fields = {key: value for key, value in block.entry.fields.items() if key in _SHARED_FIELDS}
    words = without_provenance(block.entry.text).strip()
    about = fields.get("description") or fields.get("problem") or words.split("```")[0]
    # `heading_of` cuts these once they are sanitized. Half of a phone number would not be recognised.
    whole = {"title": words.partition("\n")[0] or block.entry.title, "description": about}
    header = {key: one_line(value)[:1000] for key, value in whole.items()}
    doc = edit.set_header(parse("", "topics/shared.md"), header)
    return edit.add(doc, block.entry.text, {key: value for key, value in fields.items() if key != "title"})[0]


def heading_of(header: keys.Fields) -> keys.Fields:
    """An entry's first sentence as its title, and its first words as its description."""
    sentence = re.split(r"(?<=[.!?:;]) | — ", header.get("title", ""))[0].rstrip(".:;")
    return {
        "title": textwrap.shorten(sentence, 80, placeholder="") or sentence[:80],
        "description": textwrap.shorten(header.get("description", ""), 160, placeholder="…"),
    }


def without_cut_headings(doc: Document) -> Document:
    """A heading that only repeats the start of its text may end in half of a private value."""
    blocks = (block for block in doc.blocks if block.heading and block.heading.title.endswith("…"))
    return _with_headings(
        doc, [(b, "") for b in blocks if b.heading and not b.entry.text.startswith(b.heading.title)]
    )


def with_cut_headings(doc: Document) -> Document:
    """Puts them back, cut from the sanitized text."""
    blocks = (block for block in doc.blocks if block.heading and block.heading.title == "…")
    return _with_headings(doc, [(block, short_title(block.entry.text).removesuffix("…")) for block in blocks])


def _with_headings(doc: Document, titles: list[tuple[Block, str]]) -> Document:
    headings = [(block.heading, title) for block, title in titles if block.heading]
    new = {heading.span.start: [f"{'#' * heading.level} {title}…"] for heading, title in headings}
    return edit.splice(doc, (n for heading, _ in headings for n in heading.span), new)


def whole_topic(source: Document) -> Document:
    withheld = [
        block
        for block in source.blocks
        if block.entry.private or block.entry.fields.keys() & {"superseded-by", "forgotten"}
    ]
    if len(withheld) == len(source.blocks):
        raise YamemError("That topic has nothing that may be shared.")
    drop = {
        *source.outline.hidden,
        *range(source.header.length),
        *(n for block in withheld for n in block.lines),
    }
    for run in source.field_runs:
        drop.update(n for field in run if field.key not in _SHARED_FIELDS for n in field.span)
    body = "\n".join(line for n, line in enumerate(source.lines) if n not in drop).strip()
    header = {key: value for key, value in source.header.fields.items() if key in _SHARED_FIELDS}
    return edit.set_header(parse(f"{body}\n", "topics/shared.md"), header)
