"""Where new entries go, in our layout and in those of the original skill."""

from datetime import date
from pathlib import Path
from typing import NamedTuple


class Layout(NamedTuple):
    #: "flat" (ours), "local" (core files in a subfolder) or "banks".
    name: str
    #: The folders of the core files and of topics, each empty or ending in `/`.
    core: str
    topics: str
    #: Each task is a `task.md` in its own folder, and the backlog is only a view of them.
    task_files: bool

    def file(self, name: str, private: bool = False) -> str:
        return ("private/" if private else self.core) + name

    def topic(self, name: str, private: bool = False) -> str:
        return f"{'private/topics/' if private else self.topics}{name}.md"

    def day_file(self, day: date, session: str, private: bool = False) -> str:
        month = f"{day:%Y-%m}/" if self.name == "banks" else ""
        return self.file(f"diary/{month}{day}{'.' + session if session else ''}.md", private)


def detect_layout(root: Path, home: str) -> Layout:
    """Most older memories have no config, so the tree decides."""
    backlog = root / "backlog.md"
    is_view = backlog.is_file() and b"<!-- yamem:backlog:begin -->" in backlog.read_bytes()
    if (root / "banks/local").is_dir():
        return Layout("banks", "", "banks/local/topics/", True)
    old_core = any((root / home / name).exists() for name in ("MEMORY.md", "backlog.md", "diary"))
    if old_core and not (root / "MEMORY.md").exists():
        return Layout("local", f"{home}/", f"{home}/topics/", is_view)
    return Layout("flat", "", "topics/", is_view)
