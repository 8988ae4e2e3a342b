"""The lock that lets one yamem at a time write to a memory."""

import contextlib
from collections.abc import Iterator

from yamem.errors import YamemError
from yamem.store import files, journal
from yamem.store.settings import FORMAT
from yamem.store.store import Store

LOCK_SECONDS = 20


@contextlib.contextmanager
def locked(store: Store, time_limit: float | None = None) -> Iterator[None]:
    """Hold the lock, after finishing the change of a writer that was killed."""
    time_limit = LOCK_SECONDS if time_limit is None else time_limit
    if store.settings.format > FORMAT:
        raise YamemError(
            f"This memory has format {store.settings.format}, and this yamem writes only "
            f"format {FORMAT}. Upgrade yamem; reading still works."
        )
    try:
        refusal = (
            f"Another yamem has held the lock {store.local('lock')} for {time_limit:g} s, so nothing "
            "was written. Try again, or end that process."
        )
        with files.lock(store.local("lock"), time_limit, refusal):
            journal.recover(store)
            yield
    except OSError as error:
        if held := files.held_open(error):
            raise YamemError(f"Cannot change {held}. Close the program that has it open.") from error
        raise files.cannot_write(store.root, error) from error
