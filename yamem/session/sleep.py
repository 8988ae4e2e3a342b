"""Sleep: the handoff, and derived state written back."""

from typing import Any, NamedTuple

from yamem import secrets
from yamem.errors import YamemError
from yamem.learning import events
from yamem.learning.traits import all_traits
from yamem.markdown.entry import Entry, EntryType
from yamem.markdown.keys import Fields
from yamem.notes import diary
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.session.autosync import sync_briefly
from yamem.session.handoffs import keep_aside, ordering_fields
from yamem.store.sessions import Event

SYNC_SECONDS = 8


class Slept(NamedTuple):
    #: None if there was nothing to hand over: an empty handoff would hide the last useful one.
    handoff: Entry | None
    notices: list[str]

    def to_json(self) -> dict[str, Any]:
        return (self.handoff.to_json() if self.handoff else {}) | {"notices": self.notices}


def sleep(book: Notebook, summary: str, fields: Fields, outcomes: dict[str, str]) -> Slept:
    store = book.store
    edited = secrets.mask(", ".join(list(store.session.files)[-12:]))
    handoff = None
    with Transaction(book, "sleep") as tx:
        unanswered = events.settle(tx, outcomes)
        if summary or edited or fields.get("next") or fields.get("pressure") or fields.get("serves"):
            text = summary or (f"Edited {edited}" if edited else "No summary was left")
            handoff = diary.log(tx, text, {"type": EntryType.HANDOFF} | fields | ordering_fields(tx))
    store.record_save()
    if handoff:
        keep_aside(store, handoff)
    # A change of its own: rules must count the handoff, and a fault here must not lose it.
    notices = derive(book, store.session_key) + _question(book, unanswered, bool(fields.get("serves")))
    store.record(Event.SLEPT)
    return Slept(handoff, notices + sync_briefly(book, SYNC_SECONDS, banks=False))


def _question(book: Notebook, unanswered: list[str], knows_purpose: bool) -> list[str]:
    """An agent that saves as it goes gets no reminder, so it is asked here."""
    asked = [f"how {', '.join(unanswered[:8])} turned out: `yamem outcome ID ok|failed|noise`"] * bool(
        unanswered
    )
    if not knows_purpose and any("streak" in trait.fields.get("raise-if", "") for trait in all_traits(book)):
        asked.append('what the work served: `yamem log "WHY" -f serves=request|value|growth|upkeep`')
    return [f"Say {', and '.join(asked)}."] if asked else []


def derive(book: Notebook, session: str) -> list[str]:
    try:
        with Transaction(book, "sleep", time_limit=1) as tx:
            return events.write_back(tx, session)
    except YamemError as error:
        return [f"Stages and weights were not written back: {error}"]
