"""A session in a project that has no memory: it gets the personal notes, and leaves nothing for others.

The hooks open an empty stand-in for the project's memory, with the personal one read beside it as in any
project. Each project has its own stand-in, so one's sessions are never told to another.
"""

import os
from hashlib import sha256
from pathlib import Path

from yamem.store import files, locate
from yamem.store.settings import read_config
from yamem.store.store import Store

HOW_TO_SAVE = """## This project has no memory
Save only what holds in all the user's projects, with yamem remember --personal "A RULE OR A TASTE".
If the user wants notes or handoffs kept for this project, first run `yamem init --no-hosts`."""


def is_visit(found: tuple[Path, Path] | None, cwd: Path) -> bool:
    """`found` is the nearest memory. The personal one is a session's own only in the home folder itself."""
    if not found:
        return True
    is_personal = os.path.realpath(found[0]) == os.path.realpath(locate.personal_folder())
    return is_personal and not os.environ.get("YAMEM_DIR") and cwd.resolve() != Path.home().resolve()


def stand_in(cwd: Path, session: str, agent: str) -> Store | None:
    """None if there is no personal memory either."""
    personal = locate.personal_folder()
    if not locate.has_files(personal):
        return None
    checkout = locate.checkout_of(cwd)
    project = checkout if checkout and checkout != Path.home() else cwd
    files.ignored_folder(personal, ".local")
    root = files.inside(personal, f".local/visits/{sha256(os.fsencode(project)).hexdigest()[:16]}")
    root.mkdir(parents=True, exist_ok=True)
    store = Store(root, project, session, agent)
    # No command could reach a history or a proposal in here, and a handoff has nowhere to go.
    settings = read_config(personal).settings._replace(capture=False, remind=False, commit=False, include=())
    store.config, store.how_to_save = store.config._replace(settings=settings), HOW_TO_SAVE
    return store
