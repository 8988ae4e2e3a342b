"""What refuses an action once: a note with `guard: true`, or in a `careful` scope a doubtful note."""

import re
from typing import NamedTuple

from yamem.learning import skills
from yamem.markdown import keys
from yamem.markdown.entry import Entry, Role
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.search import shell
from yamem.session import offers
from yamem.session.delivery import Offer, deliver
from yamem.session.matches import search
from yamem.session.moment import Cause, Moment
from yamem.store.sessions import Event
from yamem.store.usage import record_use

DOUBTS = frozenset({"STALE", "CHANGED", "ASSUMED", "HYPOTHESIS", "CLAIMED", "UNCERTAIN", "FAILED", "DOUBTED"})
_GUARD_HEADING = (
    "yamem stopped this once, so that you read the note below. If it is still right, run it again."
)
_UNNOTED_HEADING = (
    "yamem cannot write to its memory, so it cannot let this through on a retry. "
    "The user must decide, in view of the note below."
)
_CAREFUL_HEADING = (
    "yamem stopped this once: it relies on a doubtful note, and this scope is careful. Check the note "
    "(`yamem run ID`, if it has a `check`), then `yamem verify ID` or supersede it, and try again."
)
#: A host, an address, a port or a path, as opposed to an ordinary word.
_VALUE = r"(?<![\w.-])(?:\d{4,}|\w+(?:[._-]\w+)+|[a-z]+\d+)(?![\w-])"
_QUERY = r"(?i)(?:-[ce]|--command) ['\"]\s*(?:select|show|explain)\b[^;]*;?['\"]|--dry-run"
_READING_VERBS = frozenset({"get", "describe", "plan", "list", "show", "status", "logs", "ps"})


class Objection(NamedTuple):
    reason: str
    #: False if the session's log cannot be written, so that a retry would be refused again.
    is_noted: bool


def objection(book: Notebook, moment: Moment) -> Objection | None:
    store = book.store
    # A guard on a path is against changing the file, and not against reading it.
    found = offers.triggered(book, moment._replace(paths=()) if moment.cause is Cause.READ else moment)
    skills.annotate(book, found)
    guards = [e for e in found if keys.is_true(e.fields.get("guard")) and "SUSPENDED" not in e.labels]
    guards, heading = [e for e in guards if e.id not in store.session.guarded], _GUARD_HEADING
    is_careful = store.config.settings.careful or any(
        one.get("careful") for one in store.config.scopes.values()
    )
    if is_careful and not guards and moment.cause is Cause.COMMAND and not _only_asks(moment.command):
        guards = [e for e in _doubtful_notes(book, moment, found) if e.id not in store.session.guarded]
        heading = _CAREFUL_HEADING
    if not guards:
        return None
    record_use(store, (entry.id for entry in guards))
    if not (is_noted := store.record(Event.GUARDED, ids=[entry.id for entry in guards])):
        heading = _UNNOTED_HEADING
    return Objection(deliver(book, [Offer(e, Cause.GUARD) for e in guards], Cause.GUARD, heading), is_noted)


def _only_asks(command: str) -> bool:
    steps = (step[2:] if step[0] == "ssh" else step for step in shell.steps(command))
    return bool(re.search(_QUERY, command)) or all(
        _READING_VERBS.intersection(step[1:3]) or shell.only_looks(" ".join(step)) for step in steps
    )


def _doubtful_notes(book: Notebook, moment: Moment, triggered: list[Entry]) -> list[Entry]:
    """Those that match the command, or give a value that it uses."""
    values = set(re.findall(_VALUE, moment.command.casefold()))
    notes = book.visible(book.store.session.scope)._replace(roles=(Role.FACTS, Role.TOPIC), unasked=True)
    having = (match.entry for match in search(book, " ".join(values), notes, offers.RANKED))
    giving = [note for note in having if values.intersection(re.findall(_VALUE, note.text.casefold()))]
    relied_on = [*triggered, *(match.entry for match in offers.candidates(book, moment)), *giving]
    found = list({entry.id: entry for entry in relied_on}.values())
    assess(book, found)
    config, focus = book.store.config, book.store.session.scope
    return [
        e for e in found if DOUBTS & e.labels.keys() and config.for_scope(keys.narrow(focus, e.scope)).careful
    ]
