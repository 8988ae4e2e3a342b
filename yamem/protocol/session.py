"""The beginning of a session."""

from yamem.entries import focus
from yamem.entries.notebook import Notebook
from yamem.protocol import upkeep
from yamem.protocol.autosync import sync_briefly
from yamem.protocol.wake import Digest, wake


def begin(book: Notebook, budget: int = 0, scope: str | None = None, patience: float = 3) -> Digest:
    """`patience` is how many seconds a sync may take before the digest is made without it."""
    store = book.store
    notices = sync_briefly(book, patience, banks=True) + upkeep.before_wake(book)
    digest = wake(book, budget or store.settings.wake_budget, focus.reading_scope(book, scope), notices)
    if store.session_id:
        store.record("start", agent=store.agent, branch=store.branch)
        store.record("shown", ids=digest.ids)
    return digest
