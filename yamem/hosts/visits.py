"""Sessions that work outside the memory of the folder where they began.

In a project that has no memory, the hooks open an empty stand-in, with the personal one read beside it as
in any project. Each project has its own stand-in, so one's sessions are never told to another.

A session that began in a folder above a project gets that project's memory when it touches its files.
"""

import os
import re
from hashlib import sha256
from pathlib import Path

from yamem.hosts.call import Call
from yamem.search import shell
from yamem.store import files, locate
from yamem.store.settings import read_config
from yamem.store.store import Store

MOST_WORDS = 20
HOW_TO_SAVE = """## This project has no memory
Save only what holds in all the user's projects, with yamem remember --personal "A RULE OR A TASTE".
If the user wants notes or handoffs kept for this project, first run `yamem init --no-hosts`."""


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
    store.config = store.config._replace(settings=settings)
    store.how_to_save = store.say(HOW_TO_SAVE)
    return store


def inner_memories(cwd: Path, call: Call) -> list[tuple[Path, Path]]:
    """The memories of the projects below `cwd` whose files or folders a tool names."""
    words = (word for step in shell.steps(call.command) for word in step[:MOST_WORDS] if word[:1] != "-")
    quoted = (found[1] for found in re.findall(r"""(["'])([^\n"']{1,500})\1""", call.command)[:MOST_WORDS])
    paths = (*call.paths, call.command_folder, *words, *quoted)
    named = {Path(os.path.normpath(cwd / path)) for path in paths}
    inside = (path for path in named if path != cwd and path.is_relative_to(cwd))
    folders = {path if os.path.isdir(path) else path.parent for path in inside}
    found = filter(None, (locate.find_memory(folder) for folder in folders - {cwd} if os.path.isdir(folder)))
    return sorted(
        {one for one in found if one[1] != cwd and one[1].is_relative_to(cwd) and locate.has_files(one[0])}
    )
