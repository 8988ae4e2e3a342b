"""Claude Code's own memory: a link index whose notes also have a `type`."""

import os
import re
from pathlib import Path

from yamem.importers import markdown_files
from yamem.importers.format import Format, Items, SourcePage
from yamem.importers.source import Source
from yamem.store import locate

_TYPES = {"feedback": "rule", "project": "reference", "reference": "reference", "user": "reference"}


def matches(source: Source) -> bool:
    return any(header.get("type") in _TYPES and "name" in header for header in source.sample_headers())


def places(project: Path) -> list[Path]:
    """All worktrees and subfolders of a repository share the memory of its main checkout."""
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    checkout = locate.checkout_of(project)
    owners = [locate.main_worktree(checkout), project] if checkout else [project]
    names = (re.sub(r"[^A-Za-z0-9]", "-", str(path)) for owner in owners for path in (owner, owner.resolve()))
    return [config / "projects" / name / "memory" for name in names]


def read(source: Source) -> Items:
    for item in markdown_files.read_named(source):
        if isinstance(item, SourcePage) and (kind := source.header(item.origin).get("type", "")) in _TYPES:
            item.fields |= {"type": _TYPES[kind], "original-type": kind}
        yield item


FORMAT = Format("Claude Code", matches, read, places, stands_for_project=False)
