"""A parsed file: its lines exactly as found, and which of them make each entry."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from yamem.markdown.entry import Entry, Form, Level, Problem, Role, TaskStatus
from yamem.markdown.fields import FieldLines, values
from yamem.markdown.front_matter import Header
from yamem.markdown.keys import Fields
from yamem.markdown.outline import Heading, Outline
from yamem.markdown.places import Place

BOM = "\ufeff"


@dataclass(eq=False)
class Block:
    """An entry and its lines."""

    entry: Entry
    form: Form
    #: The lines that hold its text, without the heading.
    body: list[int]
    run: list[FieldLines]
    heading: Heading | None = None
    #: The titles of the headings above it, outermost first.
    under: tuple[str, ...] = ()
    #: Other entries stand under its heading and inherit from it.
    has_children: bool = False
    #: What its checkbox says, if it has one.
    box: TaskStatus | None = None

    @property
    def own(self) -> Fields:
        return values(self.run)

    @property
    def is_preamble(self) -> bool:
        """It is the text at the top of a file, with no heading but the file's title."""
        return self.form == Form.SECTION and (not self.heading or self.heading.level == 1)

    @property
    def lines(self) -> list[int]:
        heading = self.heading.span if self.heading else ()
        return sorted({*heading, *self.body, *(n for item in self.run for n in item.span)})


@dataclass
class Document:
    path: str
    place: Place
    bom: str
    #: Each line without its line ending, and the ending of each line.
    lines: list[str]
    endings: list[str]
    header: Header
    outline: Outline
    blocks: list[Block] = field(default_factory=list)
    #: The fields under each heading, by the heading's first line.
    heading_runs: dict[int, list[FieldLines]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.bom + "".join(map(str.__add__, self.lines, self.endings))

    @property
    def newline(self) -> str:
        return re.sub(r"[^\r\n]", "", next(filter(None, self.endings), "\n"))

    @property
    def header_lines(self) -> list[str]:
        return self.lines[: self.header.length]

    @property
    def section_level(self) -> int:
        """The level of the headings that start entries. A day file may have `###` and no `##`."""
        levels = (heading.level for heading in self.outline.headings if heading.level > 1)
        return min(levels, default=2) if self.place.role == Role.DIARY else 2

    @property
    def entries(self) -> list[Entry]:
        return [block.entry for block in self.blocks]

    @property
    def field_runs(self) -> list[list[FieldLines]]:
        """The fields of every entry and every heading. Those under a heading may be listed twice."""
        return [*(block.run for block in self.blocks), *self.heading_runs.values()]

    @property
    def title(self) -> str:
        first = next((h.title for h in self.outline.headings if h.level == 1), "")
        return self.header.fields.get("title") or first or self.header.fields.get("name", "")

    @cached_property
    def parent_headings(self) -> set[tuple[str, ...]]:
        """Each chain of heading titles that has an entry below it."""
        return {block.under[: n + 1] for block in self.blocks for n in range(len(block.under))}

    def block(self, entry_id: str) -> Block | None:
        return next((block for block in self.blocks if block.entry.id == entry_id), None)

    def complain(self, index: int, level: Level, message: str, remedy: str) -> None:
        self.problems.append(Problem(self.path, index + 1, level, message, remedy))
