"""Codex's own memory: a MEMORY.md of task groups, beside summaries of the sessions that it came from."""

import re

from yamem.importers.source import Format, Items, Source, SourcePage
from yamem.markdown.wording import slug
from yamem.store.sources import codex_notes


def matches(source: Source) -> bool:
    return "MEMORY.md" in source.markdown and source.raw("MEMORY.md").lstrip().startswith("# Task Group:")


def read(source: Source) -> Items:
    for title, notes in re.findall(
        r"(?ms)^# Task Group: *([^\n]*)(.*?)(?=^# Task Group:|\Z)", codex_notes(source.text("MEMORY.md"))
    ):
        yield SourcePage("MEMORY.md", f"# {title}{notes}", slug(title, "codex"))
    source.skipped |= {
        path: "A summary, which MEMORY.md sums up" for path in source.markdown if path != "MEMORY.md"
    }


FORMAT = Format("Codex", matches, read)
