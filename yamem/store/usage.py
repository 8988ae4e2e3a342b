"""Counts that outlive the sessions: which entries were used, and how agents behaved. They hold no words."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from datetime import date
from enum import StrEnum

from yamem.errors import YamemError
from yamem.store import files
from yamem.store.store import Store

_LOG = "use.log"
#: Past this many lines, the older half is dropped.
MOST_LINES = 10_000
_SIGNALS = "signals.log"


def record_use(store: Store, ids: Iterable[str]) -> None:
    """A memory that cannot be written to is used all the same, so a failure is ignored."""
    if lines := "".join(f"{store.today} {store.session_key} {id}\n" for id in ids):
        with contextlib.suppress(OSError, YamemError), store.local(_LOG).open("ab") as log:
            log.write(lines.encode())


def days_of_use(store: Store) -> dict[str, Counter[date]]:
    """For each id, how many sessions used it on each day."""
    logged = store.read_local(_LOG).splitlines()
    lines = list(dict.fromkeys(logged))
    if len(logged) > MOST_LINES:
        with contextlib.suppress(OSError, YamemError):
            files.replace(store.local(_LOG), "".join(f"{x}\n" for x in lines[-MOST_LINES // 2 :]).encode())
    found: dict[str, Counter[date]] = {}
    for line in lines:
        with contextlib.suppress(ValueError):
            day, _, id = line.split(" ", 2)
            found.setdefault(id, Counter())[date.fromisoformat(day)] += 1
    return found


class Signal(StrEnum):
    #: The user corrected the agent.
    CORRECTION = "correction"
    #: The agent finished after edits, and nothing or something had checked them.
    UNCHECKED_DONE = "unchecked-done"
    CHECKED_DONE = "checked-done"


def note_signal(store: Store, signal: Signal, subject: object = "") -> None:
    """The same signal on the same subject counts once in a session."""
    if (line := f"{store.today} {signal} {store.session_key} {subject}\n") not in store.read_local(_SIGNALS):
        with contextlib.suppress(OSError, YamemError), store.local(_SIGNALS).open("ab") as log:
            log.write(line.encode())


def signals_since(store: Store, signal: Signal, day: object) -> list[str]:
    """One line for each time that it was seen, the oldest first."""
    return [
        line for line in store.read_local(_SIGNALS).splitlines() if f" {signal} " in line and line >= str(day)
    ]
