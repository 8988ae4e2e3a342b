"""Claude Code's own memory: a link index whose notes also have a `type`."""

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Source, SourcePage
from yamem.store.sources import claude_folders

_TYPES = {"feedback": "rule", "project": "reference", "reference": "reference", "user": "reference"}


def matches(source: Source) -> bool:
    return any(header.get("type") in _TYPES and "name" in header for header in source.sample_headers())


def read(source: Source) -> Items:
    for item in markdown_files.read_named(source):
        if isinstance(item, SourcePage) and (kind := source.header(item.origin).get("type", "")) in _TYPES:
            item.fields |= {"type": _TYPES[kind], "original-type": kind}
        yield item


FORMAT = Format("Claude Code", matches, read, claude_folders, stands_for_project=False)
