"""A session or a subagent begins, or has lost its context: it gets the digest."""

import time
import zlib

from yamem.errors import YamemError
from yamem.hosts.call import Answer, Call, Start
from yamem.hosts.host import Host, how_to_run
from yamem.notes.notebook import Notebook
from yamem.notes.scopes import reading_scope
from yamem.session.moment import Cause
from yamem.session.start import begin
from yamem.session.wake import wake
from yamem.store.sessions import Event
from yamem.store.store import Store

#: How many seconds the hook waits for a sync.
SYNC_SECONDS = 0.8
#: Two start hooks that have the same digest within this many seconds are one hook, installed twice.
DOUBLE_START_SECONDS = 1.7
#: For a subagent, and for a project inside the session's own.
SHORT_BUDGET = 4000


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    store = book.store
    if call.start is Start.SILENT_COMPACTION:
        store.record(Event.COMPACTED, digest_lost=True)
        return Answer()
    # With no session id, nothing but this hook tells one session from the next.
    has_forgotten = call.start is Start.COMPACTION or not call.session
    if has_forgotten:
        store.record(Event.COMPACTED)
    end, budget = how_to_run(), store.settings.wake_budget
    budget = min(budget, host.context_limit - host.measure(end)) if host.context_limit else budget
    if call.start is Start.INNER_PROJECT:
        store.how_to_save = store.say("To read or save its notes, run yamem in {}.", str(store.project))
    if call.subagent or call.start is Start.INNER_PROJECT:
        digest = wake(book, min(SHORT_BUDGET, budget), reading_scope(book, None), measure=host.measure)
        store.record(Event.SHOWN, ids=digest.ids, cause=Cause.WAKE)
        return Answer(digest.text + end)
    if call.session:
        store.record(Event.STARTING, deadline=call.deadline)
    digest = begin(book, budget, time_limit=SYNC_SECONDS, measure=host.measure)
    text = digest.text + end
    return Answer(text if has_forgotten or not _just_told(store, text) else "")


def _just_told(store: Store, digest: str) -> bool:
    """A hook in both the project's and the user's settings runs twice at once. Only the first answers."""
    try:
        for old in store.local_folder.iterdir():
            if old.name.startswith("told-") and time.time() - old.stat().st_mtime > DOUBLE_START_SECONDS:
                old.unlink()
        store.local(f"told-{store.session_id}-{zlib.crc32(digest.encode())}").touch(exist_ok=False)
    except (OSError, YamemError) as error:
        return isinstance(error, FileExistsError)
    return False
