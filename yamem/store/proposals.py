"""The inbox on the disk: one file for each proposal, beside the history and as private."""

import contextlib
import json
import os
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.dates import days_before
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import UNCONFIRMED, Role
from yamem.store import files
from yamem.store.store import Store

FOLDER = ".local/inbox"
_SETTLED = "inbox-settled.txt"
#: Of each kind, the oldest beyond this many lapse early.
MOST_OF_A_KIND = 150


class ProposalKind(StrEnum):
    RULE = "rule"
    #: The user asked to keep it, and it is no instruction.
    NOTE = "note"
    #: Release 270e79d proposed these, and its inboxes still have them.
    CURE = "cure"
    #: A correction that was made in one session only. It is shown nowhere until it is made again.
    CORRECTION = "correction"
    #: Found by `distill`.
    DISTILLED = "distilled"


LISTED = (ProposalKind.RULE, ProposalKind.NOTE, ProposalKind.CURE, ProposalKind.DISTILLED)


class Proposal(NamedTuple):
    id: str
    kind: str
    text: str
    #: The words of the source that it rests on.
    quote: str
    date: str
    session: str
    #: The fields that its note will have.
    fields: keys.Fields

    def as_entry(self) -> Entry:
        fields = self.fields | {"quote": self.quote, "session": self.session}
        title, path = self.text.partition("\n")[0], f"{FOLDER}/{self.id}.json"
        entry = Entry(self.id, path, 1, title, self.text, self.date, fields, Role.FACTS)
        entry.labels[UNCONFIRMED] = ""
        return entry


def id_for(kind: ProposalKind, subject: str) -> str:
    """The same each time that the same thing is found, so that a dropped proposal stays dropped."""
    return f"{kind[:3]}{sha256(subject.encode(errors='replace')).hexdigest()[:6]}"


def _files(store: Store, kind: str = "") -> list[Path]:
    with contextlib.suppress(OSError, YamemError):
        folder = files.inside(store.root, FOLDER)
        return [
            folder / name
            for name in os.listdir(folder)
            if name.startswith(kind[:3]) and name.endswith(".json")
        ]
    return []


def read(store: Store, *kinds: ProposalKind) -> list[Proposal]:
    """The newest first, without those that have lapsed."""
    found = []
    for file in {file for kind in kinds or [""] for file in _files(store, kind)}:
        with contextlib.suppress(OSError, ValueError, TypeError):
            proposal = Proposal(**json.loads(file.read_bytes()))
            if proposal.date >= _first_day(store, proposal.kind):
                found.append(proposal)
    return sorted(found, key=lambda proposal: (proposal.date, proposal.id), reverse=True)


def waiting(store: Store, scope: str, *kinds: ProposalKind) -> list[Proposal]:
    """The proposals in this scope, the newest first. Some may have been saved as notes since."""
    wanted = keys.dimensions(scope)
    return [one for one in read(store, *(kinds or LISTED)) if keys.in_scope(one.fields.get("scope"), wanted)]


def _first_day(store: Store, kind: str) -> str:
    """A proposal outlives its history, because an error may take most of a year to come again."""
    days = store.config.settings.history_days
    return str(days_before(store.today, days if kind == ProposalKind.CORRECTION else 2 * days))


def write(store: Store, proposal: Proposal) -> bool:
    """Returns False if it was kept or dropped before."""
    if proposal.id in store.read_local(_SETTLED).split():
        return False
    store.local("inbox").mkdir(0o700, exist_ok=True)
    data = json.dumps(proposal._asdict(), ensure_ascii=False, indent=1).encode(errors="replace")
    files.replace(files.inside(store.root, f"{FOLDER}/{proposal.id}.json"), data)
    return True


def remove(store: Store, id: str) -> None:
    files.inside(store.root, f"{FOLDER}/{id}.json").unlink(missing_ok=True)


def settle(store: Store, id: str) -> None:
    with store.local(_SETTLED).open("a", encoding="utf-8") as settled:
        settled.write(f"{id}\n")
    remove(store, id)


def restore(store: Store, listed: Entry) -> None:
    """The reverse of `settle`, from what `Proposal.as_entry` gave."""
    kind = next((kind for kind in ProposalKind if listed.id.startswith(kind[:3])), None)
    if not kind or UNCONFIRMED not in listed.labels:
        raise YamemError("That is no proposal. Give an entry that `inbox` listed.")
    others = (id for id in store.read_local(_SETTLED).split() if id != listed.id)
    store.write_local(_SETTLED, "".join(f"{id}\n" for id in others))
    fields = dict(listed.stored)
    quote, session = fields.pop("quote"), fields.pop("session")
    write(store, Proposal(listed.id, kind, listed.text, quote, listed.date or "", session, fields))


def remove_lapsed(store: Store) -> None:
    live = read(store)
    kept = {one.id for kind in ProposalKind for one in [p for p in live if p.kind == kind][:MOST_OF_A_KIND]}
    for file in _files(store):
        if file.stem not in kept:
            file.unlink(missing_ok=True)
