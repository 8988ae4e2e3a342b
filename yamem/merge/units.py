"""A file as a sequence of entries and the text between them, and the same entry across versions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from yamem.markdown import wording
from yamem.markdown.document import Block, Document
from yamem.markdown.entry import Form, Role

#: A hand edit changes an entry's hash. With this share of its words left, it is still that entry.
SAME_ENTRY = 0.5
_MOST_COMPARISONS = 200_000


@dataclass
class Unit:
    """An entry's consecutive lines, or a heading or paragraph that belongs to no entry."""

    key: str
    path: str
    lines: list[str]
    #: The empty lines after it.
    gap: list[str]
    block: Block | None = None

    @property
    def is_heading(self) -> bool:
        return self.lines[0].startswith("#")

    @property
    def place(self) -> tuple[str, tuple[str, ...]]:
        return self.path, self.block.under if self.block and self.block.form == Form.BULLET else ()


def split_units(doc: Document) -> list[Unit]:
    """Split the lines below the front matter into units. Empty lines at the top are dropped."""
    owners = {n: block for block in doc.blocks if block.form != Form.FILE for n in block.lines}
    headings = {heading.span.start for heading in doc.outline.headings}
    units: list[Unit] = []
    started: set[Block] = set()
    for n in range(doc.header.length, len(doc.lines)):
        line, block, last = doc.lines[n], owners.get(n), units[-1] if units else None
        if not line.strip() and n not in doc.outline.fenced:
            if last:
                last.gap.append(line)
        elif block and block not in started:
            started.add(block)
            units.append(Unit(block.entry.id, doc.path, [line], [], block))
        elif last and last.block and (block is last.block or (not block and n < last.block.lines[-1])):
            last.lines += [*last.gap, line]
            last.gap = []
        elif last and not (last.block or last.gap or last.is_heading or n in headings):
            last.lines.append(line)
        else:
            units.append(Unit("", doc.path, [line], []))
    seen: Counter[str] = Counter()
    for unit in units:
        if not unit.block:
            text = "\n".join(line.rstrip() for line in unit.lines)
            unit.key = f"{doc.path}\n{seen[text]}\n{text}"
            seen[text] += 1
    return units


def entries_by_key(files: Mapping[str, list[Unit]]) -> dict[str, Unit]:
    found: dict[str, Unit] = {}
    for unit in (unit for path in sorted(files) for unit in files[path] if unit.block):
        while unit.key in found:  # an id that was typed twice
            unit.key += "'"
        found[unit.key] = unit
    return found


def trace(base: Mapping[str, Unit], side: dict[str, Unit]) -> dict[str, Unit]:
    """The entries of `side` by key.

    One that was moved or reworded by hand gets the key that it has in `base`.
    """
    gone = [unit for key, unit in base.items() if key not in side]
    new = [unit for key, unit in side.items() if key not in base]
    taken: set[str] = set()
    traced: set[int] = set()
    for _, old, unit in sorted(_likely_pairs(gone, new), key=lambda pair: -pair[0]):
        if old.key not in taken and id(unit) not in traced:
            unit.key = old.key
            taken.add(old.key)
            traced.add(id(unit))
    for unit in new:
        # Two people may each write the same words, at another time or about another client.
        if id(unit) not in traced and unit.block and "id" not in unit.block.own:
            entry = unit.block.entry
            is_event = entry.role in (Role.DIARY, Role.ARTEFACT)
            unit.key += (
                "\n".join(["", *unit.lines])
                if is_event
                else f"\n{entry.scope}\n{entry.fields.get('section')}"
            )
    return {unit.key: unit for unit in side.values()}


def _likely_pairs(gone: list[Unit], new: list[Unit]) -> Iterable[tuple[float, Unit, Unit]]:
    def text(unit: Unit) -> str:
        return unit.block.entry.text if unit.block else ""

    by_letters = {wording.letters(text(unit)): unit for unit in gone}
    yield from ((2, old, unit) for unit in new if (old := by_letters.get(wording.letters(text(unit)))))
    if len(gone) * len(new) > _MOST_COMPARISONS:
        return
    words = {id(unit): wording.word_set(text(unit)) for unit in gone + new}
    for old in gone:
        for unit in new:
            stamped = unit.block and "id" in unit.block.own and old.block and "id" in old.block.own
            near = unit.path == old.path or (unit.block and unit.block.entry.role == Role.ARCHIVE)
            if near and not stamped:
                share = wording.share_in_common(words[id(old)], words[id(unit)])
                if share >= SAME_ENTRY:
                    yield share, old, unit
