"""Hermes: memories/MEMORY.md and USER.md, with a `§` line between entries."""

import re

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Note, Source, SourcePage, stem


def matches(source: Source) -> bool:
    if not source.names or not source.names <= {"memory", "user"}:
        return False
    return source.root.name == "memories" or any("\n§" in source.text(path) for path in source.paths)


def read(source: Source) -> Items:
    for path in source.markdown:
        parts = [part.strip() for part in re.split(r"(?m)^§[ \t]*$", source.text(path))]
        if stem(path) == "USER":
            yield SourcePage(path, "\n\n".join(filter(None, parts)) + "\n", "user", private=True)
        elif len(parts) > 1:
            yield from (Note(path, part) for part in parts)
        else:
            yield from markdown_files.facts(source, path)


FORMAT = Format("Hermes", matches, read, lambda project: [project / "memories"])
