"""Serena: plain Markdown in .serena/memories, where a file's name tells what kind of note it is."""

import re

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Source, stem

_TYPES = {"command|complet": "recipe", "convention|style": "rule"}


def matches(source: Source) -> bool:
    return ".serena" in source.root.parts


def read(source: Source) -> Items:
    for path in source.markdown:
        kind = next((kind for words, kind in _TYPES.items() if re.search(words, path)), "")
        yield markdown_files.page(source, path, type=kind, title="" if source.doc(path).title else stem(path))


FORMAT = Format("Serena", matches, read, lambda project: [project / ".serena/memories"])
