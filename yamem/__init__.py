"""Long-term project memory for AI agents, kept as Markdown."""

from typing import TYPE_CHECKING

from yamem.errors import YamemError
from yamem.version import VERSION as __version__

if TYPE_CHECKING:
    from yamem.markdown.entry import Entry
    from yamem.memory import Memory

__all__ = ["Entry", "Memory", "YamemError", "__version__"]


def __getattr__(name: str) -> object:
    # Hooks import this package on every prompt and must not pay for the facade.
    if name in ("Entry", "Memory"):
        from yamem import memory

        return getattr(memory, name)
    raise AttributeError(f"module 'yamem' has no attribute {name!r}")
