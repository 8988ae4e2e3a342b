"""A page of findings under headings, for a person to read or a program to take."""

from collections import Counter
from typing import Any, NamedTuple

from yamem.budget import clip, fitting, one_line
from yamem.markdown.entry import Entry
from yamem.notes.display import counted

SECTION_BYTES = 2500


class Item(NamedTuple):
    text: str
    #: The entries that show it.
    entries: list[Entry]
    #: The command that prints it, if that is not the report's own. Programs get it from both.
    printed_by: str = ""

    def __str__(self) -> str:
        places = [f"[{entry.id}] {entry.path}:{entry.line}" for entry in self.entries[:3]]
        return f"- {clip(one_line(self.text), 400)} {', '.join(places)}".rstrip()


def about(entry: Entry, remark: str = "", printed_by: str = "") -> Item:
    scope = f" ({entry.scope})" if entry.scope else ""
    return Item(
        f"{entry.title.rstrip('.') if remark else entry.title}{scope}{remark and f': {remark}'}",
        [entry],
        printed_by,
    )


class Report(NamedTuple):
    title: str
    #: By JSON key. A heading is its key, in words.
    sections: dict[str, list[Item]]

    @property
    def text(self) -> str:
        parts = [self.title]
        for key, items in self.sections.items():
            lines = [str(item) for item in items if not item.printed_by]
            kept = [lines[n] for n in fitting(lines, SECTION_BYTES)]
            more = (
                [f"Not shown: {counted(len(lines) - len(kept), 'line')} (`--json`)."] if kept != lines else []
            )
            if lines:
                parts.append("\n".join([f"## {key.replace('_', ' ').capitalize()}", *kept, *more]))
        others = Counter(item.printed_by for items in self.sections.values() for item in items)
        parts += (f"See also `yamem {name}`: {counted(n, 'line')}." for name, n in others.items() if name)
        return "\n\n".join(parts if len(parts) > 1 else [*parts, "Nothing to report yet."])

    def to_json(self) -> dict[str, Any]:
        return {
            key: [{"text": item.text, "entries": [e.to_json() for e in item.entries]} for item in items]
            for key, items in self.sections.items()
        }
