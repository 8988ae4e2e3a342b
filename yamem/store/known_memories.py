"""The lists of the memories that this user has opened, and of the histories that hooks have begun."""

import contextlib
import json
from pathlib import Path

from yamem.store import locate
from yamem.store.settings import user_folder

MEMORIES, HISTORIES = "memories.jsonl", "histories.jsonl"


def listed(name: str) -> list[Path]:
    folders = []
    with contextlib.suppress(OSError, UnicodeError):
        for line in (user_folder() / name).read_text(encoding="utf-8").splitlines():
            with contextlib.suppress(ValueError, TypeError):
                folders.append(Path(json.loads(line)))
    return folders


def note_opened(folder: Path, name: str = MEMORIES) -> None:
    """A sandbox may forbid the write. The next hook, which runs outside it, does it then."""
    if folder not in listed(name):
        with contextlib.suppress(OSError):
            user_folder().mkdir(parents=True, exist_ok=True)
            with (user_folder() / name).open("a", encoding="utf-8") as file:
                file.write(f"{json.dumps(str(folder))}\n")


def known_memories() -> list[tuple[Path, Path]]:
    """The folder and the project of each that still exists."""
    roots = dict.fromkeys(root.resolve() for root in listed(MEMORIES))
    return [locate.named_memory(root) for root in roots if locate.has_files(root)]
