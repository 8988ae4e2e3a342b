"""What the hooks have seen of how sessions behave, for the counters of traits. It holds no words."""

import contextlib
from enum import StrEnum

from yamem.errors import YamemError
from yamem.store.store import Store

_LOG = "signals.log"


class Signal(StrEnum):
    #: The user corrected the agent.
    CORRECTION = "correction"
    #: The agent finished after edits, and nothing or something had checked them.
    UNCHECKED_DONE = "unchecked-done"
    CHECKED_DONE = "checked-done"


def note(store: Store, signal: Signal, subject: object = "") -> None:
    """The same signal on the same subject counts once in a session."""
    if (line := f"{store.today} {signal} {store.session_key} {subject}\n") not in store.read_local(_LOG):
        with contextlib.suppress(OSError, YamemError), store.local(_LOG).open("ab") as log:
            log.write(line.encode())


def since(store: Store, signal: Signal, day: object) -> list[str]:
    """One line for each time that it was seen, the oldest first."""
    return [
        line for line in store.read_local(_LOG).splitlines() if f" {signal} " in line and line >= str(day)
    ]
