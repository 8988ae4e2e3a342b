"""How a sync ended, and the record of the last one. Hooks read this, so it imports nothing heavy."""

import contextlib
import json
from enum import StrEnum
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.store import files
from yamem.store.store import LAST_SYNC, Store


class SyncState(StrEnum):
    OK = "ok"
    OFFLINE = "offline"
    REFUSED = "refused"
    #: It would delete many entries, and waits for the person's yes.
    UNCONFIRMED = "unconfirmed"


class Synced(NamedTuple):
    #: "memory", or "bank NAME".
    name: str
    state: SyncState
    message: str

    def to_json(self) -> dict[str, str]:
        return self._asdict() | {"state": self.state.value}  # a YAML writer refuses an enum


class LastSync(NamedTuple):
    at: str
    results: list[Synced]


def keep_results(store: Store, results: list[Synced]) -> None:
    last = {"at": store.now.isoformat(timespec="seconds"), "results": [one.to_json() for one in results]}
    files.replace(store.local(LAST_SYNC), json.dumps(last).encode())


def last_sync(store: Store) -> LastSync:
    with contextlib.suppress(YamemError, ValueError, TypeError, LookupError):
        last = json.loads(files.read_text(store.root, f".local/{LAST_SYNC}") or "")
        return LastSync(
            last["at"], [Synced(r["name"], SyncState(r["state"]), r["message"]) for r in last["results"]]
        )
    return LastSync("", [])
