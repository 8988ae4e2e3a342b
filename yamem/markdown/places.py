"""What a file is for and who may see it, told from its path in any of the layouts that yamem reads."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from yamem.markdown.entry import Role

#: A larger Markdown file is neither read nor changed.
MAX_NOTE_BYTES = 5_000_000
PRIVATE_FOLDER = "private/"
#: Top-level folders that never leave this machine, and that no incoming file may overwrite.
LOCAL_FOLDERS = (".local", "private", "loop")
#: Files in which each top-level bullet is an entry.
BULLET_ROLES = frozenset({Role.FACTS, Role.TRAITS, Role.BACKLOG, Role.ARCHIVE})
#: Files whose headings start with a time.
TIMED_ROLES = frozenset({Role.DIARY, Role.ARTEFACT})

_CORE = {
    "memory.md": Role.FACTS,
    "traits.md": Role.TRAITS,
    "soul.md": Role.SOUL,
    "backlog.md": Role.BACKLOG,
    "archive.md": Role.ARCHIVE,
}
_DAY_FILE = r"(\d{4}-\d\d-\d\d)(?!\d)(?:\.([^.]+)\.md$)?"


class Place(NamedTuple):
    role: Role
    #: What a topic is called: its path below `topics/`, without `.md`.
    name: str = ""
    bank: str = ""
    private: bool = False
    day: str = ""
    session: str = ""


def in_private_folder(path: str) -> bool:
    return path.startswith(PRIVATE_FOLDER)


def stays_local(path: str) -> bool:
    return path.partition("/")[0].lower() in LOCAL_FOLDERS


def without_branch(path: str) -> str:
    """The file that a branch's own file, such as `MEMORY.on@refunds.md`, adds to."""
    return re.sub(r"\.on@[\w-]+\.md$", ".md", path) if ".on@" in path else path


def on_branch(path: str, branch: str) -> str:
    name = re.sub(r"\W+", "-", branch).strip("-")[-60:]
    return f"{without_branch(path)[:-3]}.on@{name}.md"


@lru_cache(maxsize=20_000)
def place_of(path: str, home: str = "local") -> Place:
    """`home` is the folder in which an older layout keeps the core files."""
    private = in_private_folder(path)
    parts = without_branch(path).removeprefix(PRIVATE_FOLDER if private else f"{home}/").split("/")
    bank = ""
    if parts[0] in ("shared", "banks") and len(parts) > 1 and not private:
        own = parts[:2] == ["banks", "local"] or parts == ["banks", parts[-1]]
        bank = "" if own else parts[1] if len(parts) > 2 else "shared"
        parts = parts[2:] or parts[1:]
    elif len(parts) == 1 and parts[0].lower() in _CORE:
        return Place(_CORE[parts[0].lower()], private=private)
    elif parts[0] == "tasks" and len(parts) > 1:
        return Place(Role.TASK if parts[-1] == "task.md" else Role.ARTEFACT, private=private)
    elif parts[0] != "topics" and (day := re.match(_DAY_FILE, parts[-1])):
        return Place(Role.DIARY, private=private, day=day[1], session=day[2] or "")
    name = "/".join(parts).removeprefix("topics/").rpartition(".")[0]
    return Place(Role.TOPIC, unicodedata.normalize("NFC", name), bank, private)
