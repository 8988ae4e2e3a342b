"""The inbox on the disk: one file for each proposal, beside the history and as private."""

import json
from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.dates import days_before
from yamem.markdown.entry import UNCONFIRMED, Entry, Role
from yamem.store import files
from yamem.store.history import private_file, text_of
from yamem.store.store import Store

FOLDER, SETTLED = "inbox", "inbox-settled.txt"


class ProposalKind(StrEnum):
    RULE = "rule"
    #: The user asked to keep it, and it is no instruction.
    NOTE = "note"
    #: Release 270e79d proposed these, and its inboxes still have them.
    CURE = "cure"
    #: Found by `distill`.
    DISTILLED = "distilled"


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
    #: `mark_of` the notes that it would replace or retire.
    seen: str = ""

    def as_entry(self) -> Entry:
        fields = self.fields | {"quote": self.quote, "session": self.session}
        title, path = self.text.partition("\n")[0], f"{FOLDER}/{self.id}.json"
        entry = Entry(self.id, path, 1, title, self.text, self.date, fields, Role.FACTS)
        entry.labels[UNCONFIRMED] = ""
        return entry


def id_for(kind: ProposalKind, subject: str) -> str:
    """The same each time that the same thing is found, so that a dropped proposal stays dropped."""
    return f"{kind[:3]}{sha256(subject.encode(errors='replace')).hexdigest()[:6]}"


def mark_of(notes: Iterable[Entry | None]) -> str:
    """Changes if one of the notes is reworded, made private, archived or deleted."""
    states = [note and (note.text, note.private, note.role == Role.ARCHIVE) for note in notes]
    return sha256(repr(states).encode()).hexdigest()[:12]


def files_in(top: Path) -> list[Path]:
    """`top` is a `Store.history_folder`."""
    return [] if files.is_link(top) or files.is_link(top / FOLDER) else sorted(top.glob(f"{FOLDER}/*.json"))


def load(file: Path) -> Proposal | None:
    try:
        return Proposal(**json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def read(store: Store, *kinds: ProposalKind, dismissed: bool = False) -> list[Proposal]:
    """The newest first, without those that have lapsed."""
    beginnings = tuple(kind[:3] for kind in kinds or ProposalKind)
    found = filter(
        None, (load(file) for file in files_in(store.history_folder) if file.name.startswith(beginnings))
    )
    first_day, settled = str(days_before(store.today, days_kept(store))), _settled(store)
    waiting = (one for one in found if one.date >= first_day and (one.id in settled) == dismissed)
    return sorted(waiting, key=lambda proposal: (proposal.date, proposal.id), reverse=True)


def waiting(store: Store, scope: str, *kinds: ProposalKind) -> list[Proposal]:
    """The proposals in this scope, the newest first. Some may have been saved as notes since."""
    wanted = keys.dimensions(scope)
    return [one for one in read(store, *kinds) if keys.in_scope(one.fields.get("scope"), wanted)]


def days_kept(store: Store) -> int:
    return 2 * store.settings.history_days


def _settled(store: Store) -> set[str]:
    return {id for top in (store.history_folder, store.local_folder) for id in text_of(top / SETTLED).split()}


def write(store: Store, proposal: Proposal) -> bool:
    """Returns False if it was kept or dropped before."""
    if proposal.id in _settled(store):
        return False
    data = json.dumps(proposal._asdict(), ensure_ascii=False, indent=1).encode(errors="replace")
    files.replace(private_file(store, f"{FOLDER}/{proposal.id}.json"), data)
    return True


def settle(store: Store, id: str, dismissed: bool = False) -> None:
    """A sandbox may let an agent write only to the memory. The next hook then carries the mark over."""
    try:
        settle_in(private_file(store, SETTLED).parent, id, dismissed)
    except OSError:
        settle_in(store.local(SETTLED).parent, id)


def settle_in(top: Path, id: str, dismissed: bool = False) -> None:
    """The file of a dismissed one stays until it lapses, so that it can be restored."""
    with (top / SETTLED).open("a", encoding="utf-8") as settled:
        settled.write(f"{id}\n")
    if not dismissed:
        files.inside(top, f"{FOLDER}/{id}.json").unlink(missing_ok=True)


def restore(store: Store, listed: Entry) -> None:
    """The reverse of `settle`, from what `Proposal.as_entry` gave."""
    kind = next((kind for kind in ProposalKind if listed.id.startswith(kind[:3])), None)
    if not kind or UNCONFIRMED not in listed.labels:
        raise YamemError("That is no proposal. Give an entry that `inbox` listed.")
    others = "".join(f"{id}\n" for id in sorted(_settled(store) - {listed.id}))
    files.replace(private_file(store, SETTLED), others.encode())
    fields = dict(listed.stored)
    quote, session = fields.pop("quote"), fields.pop("session")
    write(store, Proposal(listed.id, kind, listed.text, quote, listed.date or "", session, fields))
