"""Adds what happens in a session to its history, masked and cut short, and looks for proposals in it."""

import contextlib
import re
from collections.abc import Callable, Sequence
from hashlib import sha256

from yamem import secrets
from yamem.errors import YamemError
from yamem.history.inbox import propose_from
from yamem.history.typed_words import is_rebuke, without_injected
from yamem.notes.notebook import Notebook
from yamem.search import shell
from yamem.search.error_lines import printed_trouble
from yamem.secrets import patterns
from yamem.store import files, history, proposals, usage
from yamem.store.history import Kind, Record
from yamem.store.sessions import Event
from yamem.store.store import Store
from yamem.store.usage import Signal

LONGEST_TEXT = {Kind.USER: 3000, Kind.SCRIPT: 1500, Kind.AGENT: 1500}
LONGEST_COMMAND = 600
#: Secrets are looked for in this many characters at each end of a text, which is more than is kept.
_SEARCHED = 10_000
#: For each secret, 32 bits of a hash. Far too many words share those for them to give the secret away.
_MARKS = "masked.txt"
_WORD = r"""[^\s"'`=:,;()|<>]{4,}"""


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
                usage.note_signal(store, Signal.CORRECTION, record.mark)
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


def masker_for(store: Store, session: str, text: str, is_path: bool) -> Callable[[str], str]:
    """A function that hides the secrets of `text` in any piece of it."""
    values = secrets.secret_values(text)
    known = set(history.text_of(store.history_folder / _MARKS).split())
    # In `POSTGRES_PASSWORD=postgres` the word also names something, so it will again.
    own = (value for value in values if not value.isalpha() or text.lower().count(value.lower()) == 1)
    if new := {_mark(value, session) for value in own} - known:
        with history.private_file(store, _MARKS).open("a", encoding="utf-8") as file:
            file.write("".join(f"{mark}\n" for mark in new))
    words = set(re.findall(_WORD, text)) if known else set()
    # A password may be joined to a flag or a host, or end a sentence.
    forms = {form for word in words for form in (word, word.rstrip(".!?"), word[2:], word.rpartition("@")[0])}
    values |= {form for form in forms if _mark(form, session) in known}
    return secrets.masker_of(values) if is_path else secrets.wary_masker(text, values)


def _mark(value: str, session: str) -> str:
    """A plain word or a hash may have been taken for a secret by mistake, so it counts in one session."""
    is_ordinary = value.isalpha() or bool(patterns.NAME_OR_HASH.regex.fullmatch(value))
    return sha256(f"{session * is_ordinary} {value}".encode(errors="replace")).hexdigest()[:8]
