"""`yamem why`: what a session was told and what brought each note, or how one entry is read."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from yamem.budget import clip, one_line
from yamem.entries import facts, scopes
from yamem.entries.display import counted
from yamem.entries.freshness import OUTDATED, assess, is_pinned
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.language.mentions import named_in
from yamem.language.rules import rule_cue
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import UNFINISHED, EntryType, Freshness, Role
from yamem.search import queries, where
from yamem.session.delivery import Cause, mark
from yamem.session.named_notes import can_fire
from yamem.session.wake import wake
from yamem.store import proposals
from yamem.store.sessions import Event, SessionLog, short_id
from yamem.store.usage import days_of_use

_CAUSES = {
    Cause.WAKE: "in the digest",
    Cause.PROMPT: "a prompt had its words",
    Cause.COMMAND: "it names a command that was run",
    Cause.EDIT: "it names a file that was edited",
    Cause.FAILURE: "a command's error had its words",
    Cause.TRIGGER: "its `when` line matched",
    Cause.GUARD: "its guard refused an action",
}


class Explanation(NamedTuple):
    text: str
    #: The same as JSON keys.
    details: dict[str, Any]

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return self.details | {"text": self.text}


class _Told(NamedTuple):
    id: str
    time: str
    cause: Cause
    words: list[str]
    text: str


def explain_session(book: Notebook, name: str) -> Explanation:
    store = book.store
    sessions = [log for log in store.recent_sessions if log.deliveries]
    if name:
        # A host's own id, or the short form that diary files and this command show.
        logs = (SessionLog(store.root, one) for one in (short_id(name), name) if re.fullmatch(r"\w+", one))
        if not (session := next((log for log in logs if log.started), None)):
            known = f" Recent ones: {', '.join(log.name for log in sessions)}." if sessions else ""
            raise YamemError(f"There is no record of the session {name!r}.{known}")
    elif not sessions:
        return Explanation("No session has been told anything yet.", {"session": "", "told": []})
    else:
        session = max(sessions, key=lambda log: log.latest(Event.SHOWN, Event.FIRED, Event.CURED))
    told = [one for event in session.deliveries for one in _told(book, event)]
    began = datetime.fromtimestamp(session.started, store.now.tzinfo)
    about = filter(
        None, [f"Session {session.name}", session.agent, session.branch, f"{began:%Y-%m-%d %H:%M}"]
    )
    lines = [" · ".join(about)]
    for one in told:
        words = f" ({' '.join(one.words)})" if one.words else ""
        lines.append(f"- {one.time} {_CAUSES[one.cause]}{words}: {one.text} [{one.id}]")
    lines.append(
        f"Unasked since the digest: {session.unasked_bytes:,} of {store.settings.session_budget:,} bytes."
    )
    if others := [log.name for log in sessions if log.name != session.name][:5]:
        lines.append(f"Other sessions (`--session ID`): {', '.join(others)}.")
    return Explanation("\n".join(lines), {"session": session.name, "told": [one._asdict() for one in told]})


def _told(book: Notebook, event: dict[str, Any]) -> Iterator[_Told]:
    if event["kind"] == Event.GUARDED:
        return  # the event after it has the same notes
    time = f"{datetime.fromtimestamp(event['at'], book.store.now.tzinfo):%H:%M}"
    # Sessions of the first release logged no cause.
    usual = event.get("cause") or (Cause.WAKE if event["kind"] == Event.SHOWN else Cause.TRIGGER)
    reasons = event.get("reasons") or [[usual, []]] * len(event["ids"])
    proposed = {proposal.id: proposal.text for proposal in proposals.read(book.store)}
    for key, (cause, marks) in zip(event["ids"], reasons, strict=True):
        id = re.sub(r"#\d+$", "", key)
        parts = (part for one in (book, *book.beside) for part in one.index.passages(where.id(id)).values())
        text = "\n".join(part.text for part in parts) or proposed.get(id, "")
        spelled = {
            mark(word): word for word in re.findall(r"\w+", text) + re.findall(r"[\w./*-]*[\w/]", text)
        }
        words = [spelled[one] for one in marks if one in spelled]
        yield _Told(id, time, Cause(cause), words, clip(one_line(text), 120) or "(no longer in the memory)")


def explain_entry(book: Notebook, reference: str) -> Explanation:
    entry = book.find(reference)
    assess(book, [entry])
    sessions = sum(days_of_use(book.store).get(entry.id, {}).values())
    reading, arrivals = list(_reading(book, entry)), list(_arrivals(book, entry))
    lines = [
        f"{clip(one_line(entry.text), 300)} [{entry.id}]",
        f"{entry.path}:{entry.line} · {entry.date or 'undated'} · used in {counted(sessions, 'session')}",
        "How it is read:",
        *(f"- {line}" for line in reading),
        "When it arrives:",
        *(f"- {line}" for line in arrivals),
    ]
    details = {"entry": entry.to_json(), "reading": reading, "arrives": arrivals, "used": sessions}
    return Explanation("\n".join(lines), details)


def _reading(book: Notebook, entry: Entry) -> Iterator[str]:
    change = f"`yamem set {entry.id}"
    if "type" in entry.stored:
        yield f"Its type is {entry.type}, as its field says."
    elif entry.type == EntryType.RULE:
        reason = f'it says "{cue}"' if (cue := rule_cue(entry.text)) else "it stands under Rules"
        yield f"As a rule, because {reason}. To change that: {change} type=fact`."
    elif entry.role in (Role.FACTS, Role.TOPIC):
        yield f"As a fact: no words of it make it a standing rule. To change that: {change} type=rule`."
    else:
        routine = queries.count(book.index, where.id(entry.id) & where.ROUTINE)
        kind = "a task" if entry.is_task else "a routine diary line" if routine else ""
        yield f"As {kind or f'part of the {entry.role}'}."
    if entry.scope:
        yield f"For {entry.scope} only. To change that: {change} scope=all`."
    for label, reason in entry.labels.items():
        remedy = f" If both hold: `yamem verify {entry.id}`." if label == OUTDATED else ""
        yield f"{label}. {reason}{remedy}".strip()
    yield from facts.replacement_notices(book, entry)


def _arrivals(book: Notebook, entry: Entry) -> Iterator[str]:
    if entry.freshness == Freshness.HISTORICAL:
        yield "Only with `yamem recall --all`."
        return
    scope = entry.scope or scopes.reading_scope(book, None)
    if entry.id in wake(book, book.store.settings.wake_budget, scope, []).ids:
        always = is_pinned(entry) or entry.type == EntryType.RULE
        yield "At every wake." if always else "At wake, as long as there is room for it."
    elif entry.status in UNFINISHED:
        yield "At wake, among the tasks, until it is idle."
    elif entry.role in (Role.FACTS, Role.TOPIC) and not entry.bank:
        yield f"Not at wake. To have it there: `yamem set {entry.id} pin=true`."
    when = entry.fields.get("when", "")
    if when and not keys.never_fires(when):
        guard = " It refuses that action once." if keys.is_true(entry.fields.get("guard")) else ""
        yield f"On its `when` line: {'; '.join(when.splitlines())}.{guard}"
    elif can_fire(book, entry):
        named = ", ".join(f"`{name}`" for name in named_in(entry.text)[:8])
        which = f"that it names, such as {named}" if named else "only if its words describe that"
        yield (
            f"Before a command or an edit {which}. To choose exactly: "
            f"`yamem set {entry.id} 'when=command WORDS'`, or `when=never`."
        )
    yield "With a prompt or a failed command's error that repeats enough of its words."
