"""Adds what happens in a session to its history, masked and cut short, and looks for proposals in it."""

import contextlib

from yamem import secrets
from yamem.capture.finding import propose_from
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.language import shell
from yamem.language.errors import printed_trouble
from yamem.language.requests import is_rebuke, without_injected
from yamem.store import history, signals
from yamem.store.history import Kind, Record
from yamem.store.sessions import Event
from yamem.store.signals import Signal

LONGEST_TEXT = {Kind.USER: 3000, Kind.AGENT: 1500}
LONGEST_COMMAND = 600
#: Secrets are looked for in this many characters at each end of a text, which is more than is kept.
_SEARCHED = 10_000


def is_reminder(prompt: str) -> bool:
    """Some hosts pass the reminder on as if the user had typed it."""
    return prompt.strip().startswith("yamem: this session has ")


def compact(raw: Record) -> Record | None:
    """The record as the history keeps it, or None if it keeps nothing of it."""
    text = _ends(raw.text.strip(), 2 * _SEARCHED)
    if raw.kind is Kind.USER:
        text = without_injected(text)
    # yamem's own commands hold notes, which may be private or about to be erased.
    if not text or (raw.kind in (Kind.PASSED, Kind.FAILED) and shell.runs_yamem(text)):
        return None
    if raw.kind is Kind.EDITED:
        return raw._replace(text=secrets.mask(text[:LONGEST_COMMAND]))
    output, error = _ends(raw.error, 2 * _SEARCHED), ""
    hide = secrets.wary_masker(f"{text}\n{output}")
    if raw.kind is Kind.FAILED:
        error = "\n".join(printed_trouble(hide(output), surely_failed=True))
    return raw._replace(text=_ends(hide(text), LONGEST_TEXT.get(raw.kind, LONGEST_COMMAND)), error=error)


def _ends(text: str, most: int) -> str:
    """A request stands before or after what was pasted. The `[…]` line counts as the start of a paste."""
    return text if len(text) <= most else f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"


def capture(book: Notebook, kind: Kind, text: str, error: str = "") -> None:
    """Record one event of the present session. A memory that cannot be written to records nothing."""
    store = book.store
    if not store.settings.capture:
        return
    if not (record := compact(Record(store.now, kind, text, error, store.session.scope))):
        return
    with contextlib.suppress(OSError, YamemError):
        history.append(store, store.session.name, [record])
        if kind is Kind.FAILED:
            store.record(Event.FAILED)
        if kind is Kind.USER:
            if is_rebuke(record.text):
                signals.note(store, Signal.CORRECTION, record.mark)
            if new := propose_from(book, store.session.name, [record]):
                store.record(Event.PROPOSED, ids=new)
