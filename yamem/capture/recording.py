"""Adds what happens in a session to its history, masked and cut short, and looks for proposals in it."""

import contextlib
from collections.abc import Sequence

from yamem.capture.finding import propose_from
from yamem.capture.masking import masker_for
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.language import shell
from yamem.language.errors import printed_trouble
from yamem.language.requests import is_rebuke, without_injected
from yamem.store import files, history, proposals, signals
from yamem.store.history import Kind, Record
from yamem.store.sessions import Event
from yamem.store.signals import Signal
from yamem.store.store import Store

LONGEST_TEXT = {Kind.USER: 3000, Kind.SCRIPT: 1500, Kind.AGENT: 1500}
LONGEST_COMMAND = 600
#: Secrets are looked for in this many characters at each end of a text, which is more than is kept.
_SEARCHED = 10_000


def compact(store: Store, session: str, raw: Record) -> Record | None:
    """The record as the history keeps it, or None if it keeps nothing of it."""
    text = _ends(raw.text.strip(), 2 * _SEARCHED)
    text = without_injected(text) if raw.kind in (Kind.USER, Kind.SCRIPT) else text
    # yamem's own commands hold notes, which may be private or about to be erased.
    if not text or (raw.kind in (Kind.PASSED, Kind.FAILED, Kind.STARTED) and shell.runs_yamem(text)):
        return None
    output = _ends(raw.detail, 2 * _SEARCHED) if raw.kind is Kind.FAILED else ""
    hide = masker_for(store, session, f"{text}\n{output}", is_path=raw.kind is Kind.EDITED)
    detail = "\n".join(printed_trouble(hide(output), surely_failed=True)) if output else raw.detail
    return raw._replace(text=_ends(hide(text), LONGEST_TEXT.get(raw.kind, LONGEST_COMMAND)), detail=detail)


def _ends(text: str, most: int) -> str:
    """A request stands before or after what was pasted. The `[…]` line counts as the start of a paste."""
    return text if len(text) <= most else f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"


def capture(book: Notebook, kind: Kind, text: str, detail: str = "") -> None:
    """Record one event of the present session. A memory that cannot be written to records nothing."""
    store, session = book.store, book.store.session
    with contextlib.suppress(OSError, YamemError):
        raw = Record(store.now, kind, text, detail, session.scope)
        if not (record := store.settings.capture and compact(store, session.name, raw)):
            return
        history.append(store, session.name, [record])
        if kind is Kind.FAILED:
            store.record(Event.FAILED)
        if kind is Kind.USER:
            if is_rebuke(record.text):
                signals.note(store, Signal.CORRECTION, record.mark)
            if new := propose_from(book, session.name, [record]):
                store.record(Event.PROPOSED, ids=new)


def capture_missed(book: Notebook, typed: Sequence[str]) -> None:
    """Record words of the user's that no hook was given, unless one was after all."""
    store = book.store
    known = {record.mark for record in history.of_session(store, store.session.name)} if typed else set()
    for text in dict.fromkeys(typed) if store.settings.capture else ():
        record = compact(store, store.session.name, Record(store.now, Kind.USER, text))
        if record and record.mark not in known:
            capture(book, Kind.USER, text)


def disown_last_prompt(store: Store) -> None:
    """A host may tell only at the end of a turn that a schedule began it, and not the user."""
    for file in history.files_of(store, store.session.name)[:1]:
        records = history.parse(history.text_of(file))
        last = max((n for n, one in enumerate(records) if one.kind in (Kind.USER, Kind.SCRIPT)), default=None)
        if last is not None and records[last].kind is Kind.USER:
            records[last] = records[last]._replace(kind=Kind.SCRIPT)
            files.replace(file, history.as_bytes(records))
            for proposal in proposals.read(store):
                if proposal.id in store.session.proposed and proposal.text in records[last].text:
                    (store.history_folder / proposals.FOLDER / f"{proposal.id}.json").unlink()


def started_command(store: Store, task: str) -> str:
    """The command that the host knows by this id, which has now ended in the background."""
    records = reversed(history.of_session(store, store.session.name))
    return next((one.text for one in records if one.kind is Kind.STARTED and one.detail == task), "")
