"""A MEMORY.md that links to notes beside it, each with a `name` in its front matter."""

from yamem.importers import markdown_files
from yamem.importers.source import Format

FORMAT = Format("link index", lambda source: "memory" in source.names, markdown_files.read_named)
