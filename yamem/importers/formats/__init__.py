"""The formats that `yamem import` knows.

To add one, write a module with a `FORMAT` (`serena.py` is a short example), list it below, and give it a
row in docs/import.md. A format only turns files into `Page`s and `Note`s. Masking secrets, rewriting links
and merging with an earlier import are done for it. To remove one, delete its module.
"""

import contextlib
from collections.abc import Iterator
from importlib import import_module

from yamem.importers.source import Format

#: The first one that matches is used, so the general formats come last.
MODULES = (
    "beads", "traits", "ai_life", "openclaw", "serena", "roo", "cline", "hermes", "backlog_md",
    "basic_memory", "codex", "claude_code", "link_index", "cursor", "markdown",
)  # fmt: skip


def _present_formats() -> Iterator[Format]:
    for name in MODULES:
        with contextlib.suppress(ModuleNotFoundError):
            yield import_module(f"{__name__}.{name}").FORMAT


FORMATS = tuple(_present_formats())
