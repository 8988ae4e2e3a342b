"""The sync that wake and sleep start by themselves, and wait for only briefly."""

import subprocess

from yamem.notes.notebook import Notebook
from yamem.store import background, locate
from yamem.store.background import start
from yamem.store.last_sync import SyncState, last_sync
from yamem.store.store import Store

HOW_TO_JOIN = (
    "This project has a team memory that this checkout has not joined. Ask the user to run `yamem init`."
)


def sync_briefly(book: Notebook, seconds: float, banks: bool) -> list[str]:
    """Returns one line for each thing that is not in sync. A slow sync goes on in the background."""
    store = book.store
    team, personal = locate.is_team_memory(store.root), locate.personal_folder()
    if locate.is_team_memory(personal) and personal != store.root:
        start(personal, "sync", "--automatic")  # not waited for: the next session gets what it brings
    if not team and (store.project / locate.POINTER).exists():
        return [store.say(HOW_TO_JOIN)]
    if not (team or (banks and _has_remote_banks(store)) or store.settings.commit):
        return []
    book.index.close()  # the sync is another process, and the next query must see what it brought
    try:
        background.start(store.root, "sync", "--automatic").wait(seconds)
    except subprocess.TimeoutExpired:
        # A remote that is always slower than our wait would otherwise fail unnoticed every day.
        return [
            store.say("Sync is still running in the background."),
            *_failures(store, "Last sync of {}: {}"),
        ]
    return _failures(store, "Sync of {}: {}")


def _failures(store: Store, form: str) -> list[str]:
    failed = (result for result in last_sync(store).results if result.state is not SyncState.OK)
    return [store.say(form, result.name, result.message) for result in failed]


def _has_remote_banks(store: Store) -> bool:
    folders = (store.root / name for name in ("shared", "banks"))
    clones = [clone for folder in folders if folder.is_dir() for clone in folder.glob("*/.git")]
    return bool(clones) or any("url" in bank for bank in store.config.banks.values())
