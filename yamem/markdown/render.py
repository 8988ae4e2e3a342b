"""Writes entries as Markdown that reads back as the same text, with no accidental field or entry."""

import re
from collections.abc import Callable, Iterator

from yamem.errors import YamemError
from yamem.markdown import keys, wording
from yamem.markdown.entry import TaskStatus
from yamem.markdown.fields import field_lines, quote
from yamem.markdown.keys import Fields
from yamem.markdown.outline import CONFLICT_MARKER
from yamem.markdown.parse import parse

MARKS: dict[str, str] = {TaskStatus.IN_PROGRESS: "/", TaskStatus.DONE: "x", TaskStatus.DROPPED: "-"}
_FIELD_LIKE = re.compile(rf"(?im)^[ \t]*[-*+] +(?:{'|'.join(sorted(keys.KNOWN))}):")


def fields_as_lines(fields: Fields, prefix: str) -> list[str]:
    return [line for key, value in fields.items() for line in field_lines(key, value, prefix)]


def bullet(text: str, status: str = "", marker: str = "- ") -> list[str]:
    """The lines of a bullet, or of a task if it has a `status`, without its fields."""
    lead = marker + (f"[{MARKS.get(status, ' ')}] " if status else "")
    # To a reader with only the files, a field inside the text would look like a real one.
    forms = [quote(text)] if _FIELD_LIKE.search(text) else [text.split("\n"), quote(text)]
    for first, *rest in forms:
        lines = [lead + first, *(" " * len(marker) + line if line else "" for line in rest)]

        def sample(fields: Fields, lines: list[str] = lines) -> list[str]:
            own = fields_as_lines(fields, " " * len(marker) + "- ")
            return ["## A", "- type: a", "", *lines, *own, f"{marker}next"]

        if _reads_back(sample, "archive.md", text, bool(status)):
            return lines
    raise _unwritable()


def section(text: str, time: str = "", in_diary: bool = False) -> tuple[str, list[str]]:
    """A heading's words and the lines below the heading's fields."""
    for title, body in _section_forms(text):
        heading = f"{time} {title}".strip()

        def sample(fields: Fields, heading: str = heading, body: list[str] = body) -> list[str]:
            return [f"## {heading}", "", *fields_as_lines(fields, "- "), "", *body, "", "## next"]

        if _reads_back(sample, "diary/2000-01-01.md" if time or in_diary else "topics/a.md", text, False):
            return heading, body
    raise _unwritable()


def _section_forms(text: str) -> Iterator[tuple[str, list[str]]]:
    """Ways to write the text, the most natural first."""
    first, _, rest = text.partition("\n\n")
    if "\n" not in first and len(first) <= 2 * wording.TITLE_LENGTH:
        if not _FIELD_LIKE.search(text):
            yield first, rest.split("\n") if rest else []
        if rest:
            yield first, quote(rest)
    # A title that ends in "…" is known to repeat the start of the text below it.
    title = wording.short_title(text).lstrip("#>-*`~ ").removesuffix("…") + "…"
    if not _FIELD_LIKE.search(text):
        yield title, text.split("\n")
    yield title, quote(text)
    yield "…", quote(text)


def _reads_back(sample: Callable[[Fields], list[str]], path: str, text: str, task: bool) -> bool:
    """Whether the parser reads the sample back as `text`, with and without fields, before another entry."""
    for fields in ({}, {"id": "a"}):
        lines = sample(fields)
        if any(CONFLICT_MARKER.match(line) for line in lines):
            return False
        doc = parse("\n".join(lines), path)
        if [entry.text for entry in doc.entries] != [text, "next"] or doc.problems:
            return False
        block = doc.blocks[0]
        if block.own != fields or "tags" in block.entry.fields or bool(block.box) != task:
            return False
    return True


def _unwritable() -> YamemError:
    return YamemError("This text is nested too deeply to be kept as Markdown. Flatten it.")
