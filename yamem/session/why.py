"""`yamem why`: what a session was told and what brought each note, or how one entry is read."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from yamem.budget import clip, one_line
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import UNFINISHED, Entry, EntryType, Freshness, Role
from yamem.notes import scopes
from yamem.notes.display import counted
from yamem.notes.freshness import assess, is_pinned, rivals
from yamem.notes.notebook import Notebook
from yamem.search import shell, where
from yamem.search.terms import stem
from yamem.session.delivery import mark
from yamem.session.moment import Cause
from yamem.session.wake import wake
from yamem.store import history, proposals
from yamem.store.sessions import Event, SessionLog, short_id
from yamem.store.usage import days_of_use

_CAUSES = {
    Cause.WAKE: "in the digest",
    Cause.PROMPT: "a prompt had its words",
    Cause.COMMAND: "a command had its words",
    Cause.READ: "it names a file that was read",
    Cause.EDIT: "an edit had its words",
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


class _Delivered(NamedTuple):
    id: str
    time: str
    cause: Cause
    words: list[str]
    text: str
    is_lead: bool
    to_subagent: bool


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
        session = max(sessions, key=lambda log: log.latest(Event.SHOWN, Event.FIRED))
    agents = [session, *(SessionLog(store.root, session.name, one) for one in sorted(session.subagents))]
    told = [one for agent in agents for event in agent.deliveries for one in _deliveries_in(book, event)]
    began = datetime.fromtimestamp(session.started, store.now.tzinfo)
    about = filter(
        None, [f"Session {session.name}", session.agent, session.branch, f"{began:%Y-%m-%d %H:%M}"]
    )
    lines = [" · ".join(about)]
    for one in told:
        words = f" ({' '.join(one.words)})" if one.words else ""
        lines.append(
            f"- {one.time} {_CAUSES[one.cause]}{words}{', as a lead' * one.is_lead}"
            f"{', to a subagent' * one.to_subagent}: {one.text} [{one.id}]"
        )
    lines.append(
        f"Unasked since the digest: {session.unasked_bytes:,} of {store.settings.session_budget:,} bytes."
    )
    if others := [log.name for log in sessions if log.name != session.name][:5]:
        lines.append(f"Other sessions (`--session ID`): {', '.join(others)}.")
    return Explanation("\n".join(lines), {"session": session.name, "told": [one._asdict() for one in told]})


def _deliveries_in(book: Notebook, event: dict[str, Any]) -> Iterator[_Delivered]:
    time = f"{datetime.fromtimestamp(event['at'], book.store.now.tzinfo):%H:%M}"
    reasons = event.get("reasons") or {id: [Cause.WAKE, []] for id in event["ids"]}
    proposed = {proposal.id: proposal.text for proposal in proposals.read(book.store)}
    sources = [
        book,
        *book.other_sources,
        *filter(None, map(book.open_past, (history.FOLDER, history.COMMITS))),
    ]
    for key, (cause, marks) in reasons.items():
        id = re.sub(r"#\d+$", "", key)
        parts = (part for one in sources for part in one.index.passages(where.id(id)).values())
        text = "\n".join(part.text for part in parts) or proposed.get(id, "")
        spelled = {mark(stem(word)): word for word in re.findall(r"[^\W_]+", text)}
        words, opening = [spelled[one] for one in marks if one in spelled], clip(one_line(text), 120)
        yield _Delivered(
            id,
            time,
            Cause(cause),
            words,
            opening or "(no longer in the memory)",
            key not in event["ids"],
            "subagent" in event,
        )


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
        yield f"As a rule, because it stands under Rules. To change that: {change} type=fact`."
    elif entry.role in (Role.FACTS, Role.TOPIC):
        yield f"As a fact. To make it a rule: {change} type=rule`."
    else:
        yield f"As {'a task' if entry.is_task else f'part of the {entry.role}'}."
    if entry.scope:
        yield f"For {entry.scope} only. To change that: {change} scope=all`."
    yield from (f"{label}. {reason}".strip() for label, reason in entry.labels.items())
    for rival in rivals(book, entry)[:1]:
        yield f"Like [{rival.id}]. If that replaces it: {change} superseded-by={rival.id}`."


def _arrivals(book: Notebook, entry: Entry) -> Iterator[str]:
    if entry.freshness == Freshness.HISTORICAL:
        yield "Only with `yamem recall --all`."
        return
    scope = entry.scope or scopes.reading_scope(book, None)
    if entry.id in wake(book, book.store.settings.wake_budget, scope).ids:
        always = is_pinned(entry) or entry.type == EntryType.RULE
        yield "At every wake." if always else "At wake, as long as there is room for it."
    elif entry.status in UNFINISHED:
        yield "At wake, among the tasks, until it is idle."
    elif entry.role in (Role.FACTS, Role.TOPIC) and not entry.bank:
        told = "The map at wake names its topic" if entry.role == Role.TOPIC else "Not at wake"
        yield f"{told}. To have the note itself there: `yamem set {entry.id} pin=true`."
    when = entry.fields.get("when", "")
    if when and not keys.never_fires(when):
        guard = " It refuses that action once." if keys.is_true(entry.fields.get("guard")) else ""
        yield f"On its `when` line: {'; '.join(when.splitlines())}.{guard}"
    elif not when and not entry.bank:
        names = [*shell.commands_in(entry.text), *shell.paths_in(entry.text)]
        such_as = f", such as {', '.join(f'`{name}`' for name in names[:8])}" if names else ""
        yield (
            f"With a command or a file that it speaks of{such_as}. To choose exactly: "
            f"`yamem set {entry.id} 'when=command WORDS'`, or `when=never`."
        )
    yield "With a prompt or a failed command's error that has enough of its rarer words."
