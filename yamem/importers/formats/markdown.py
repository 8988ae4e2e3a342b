"""Any folder of Markdown, such as an Obsidian or Logseq vault."""

from yamem.importers import markdown_files
from yamem.importers.source import Format

FORMAT = Format("Markdown", lambda source: True, markdown_files.read)
