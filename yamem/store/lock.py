"""The lock that lets one yamem at a time write to a memory."""

import contextlib
import errno
from collections.abc import Iterator

from filelock import FileLock, Timeout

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
        with FileLock(store.local("lock")).acquire(timeout=time_limit, poll_interval=0.01):
            journal.recover(store)
            yield
    except Timeout as error:
        raise YamemError(
            f"Another yamem has held the lock {error.lock_file} for {time_limit:g} s, so nothing "
            "was written. Try again, or end that process."
        ) from None
    except OSError as error:
        if held := files.held_open(error):
            raise YamemError(f"Cannot change {held}. Close the program that has it open.") from error
        shut = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
        hint = " If it is read-only in Codex's sandbox, run `yamem install codex`." if shut else ""
        raise YamemError(f"Cannot write to {store.root}: {error.strerror}.{hint}") from error
