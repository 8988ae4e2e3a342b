"""A parsed file: its lines exactly as found, and which of them make each entry."""

from dataclasses import dataclass, field

from yamem.notes.entry import Entry, Problem
from yamem.notes.fields import FieldLines, values
from yamem.notes.header import Header
from yamem.notes.keys import Fields
from yamem.notes.outline import Heading, Outline
from yamem.notes.places import Place

BOM = "\ufeff"


@dataclass(eq=False)
class Block:
    """An entry and its lines."""

    entry: Entry
    #: "bullet", "line" (a timestamped one), "section", or "file" (fields in the front matter).
    form: str
    #: The lines that hold its text, without the heading.
    body: list[int]
    run: list[FieldLines]
    heading: Heading | None = None
    #: The titles of the headings above it, outermost first.
    under: tuple[str, ...] = ()
    #: Other entries stand under its heading and inherit from it.
    has_children: bool = False
    box: str = ""

    @property
    def own(self) -> Fields:
        return values(self.run)

    @property
    def lines(self) -> list[int]:
        heading = self.heading.span if self.heading else ()
        return sorted({*heading, *self.body, *(n for item in self.run for n in item.span)})


@dataclass
class Document:
    path: str
    place: Place
    bom: str
    #: Each line's text, and apart from it the line's own ending.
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
    def entries(self) -> list[Entry]:
        return [block.entry for block in self.blocks]

    @property
    def title(self) -> str:
        first = next((h.title for h in self.outline.headings if h.level == 1), "")
        return self.header.fields.get("title") or first or self.header.fields.get("name", "")

    def block(self, entry_id: str) -> Block | None:
        return next((block for block in self.blocks if block.entry.id == entry_id), None)

    def complain(self, index: int, level: str, message: str, remedy: str) -> None:
        self.problems.append(Problem(self.path, index + 1, level, message, remedy))
