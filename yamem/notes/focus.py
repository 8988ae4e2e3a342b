"""What a session is working on: a stack of scopes, tasks and roles."""

import re

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType
from yamem.notes.notebook import Notebook
from yamem.notes.scopes import (
    EVERYWHERE,
    as_pairs,
    clients_resembled,
    is_spelled_so_under,
    name_finder,
    own_scope,
    reading_scope,
    scope_named_in,
)
from yamem.store.sessions import Event

Frame = dict[str, str]


def push(book: Notebook, target: str) -> list[Frame]:
    """Focus on a scope, a task or a role."""
    pairs = keys.items(target)
    if pairs and all(re.fullmatch(r"[\w-]+/\S+", pair) and not pair.endswith(".md") for pair in pairs):
        frame = {"scope": ", ".join(pairs)}
    else:
        frame = _frame_for(book, target)
    return _keep(book, [*book.store.session.focus, frame])


def _frame_for(book: Notebook, target: str) -> Frame:
    if target.lower() in EVERYWHERE:
        return {"scope": ""}
    if len(target.split()) < 4 and not book.by_id(target):
        try:
            return {"scope": as_pairs(book, target)}
        except YamemError:
            pass  # no scope has that name, but an entry may
    if book.holder_of(target) is not book:
        raise YamemError("That entry is outside this project's memory, and a focus holds only within it.")
    entry = book.find(target)
    if entry.type == EntryType.ENTITY and entry.scope:
        return {"scope": own_scope(entry)}
    if entry.bank or not (entry.is_task or entry.type == EntryType.ROLE):
        raise YamemError("Focus on a scope such as client/acme, a task, or a `type: role` entry.")
    frame = {"task" if entry.is_task else "role": entry.id, "title": entry.title}
    return frame | ({"scope": entry.scope} if entry.scope else {})


def pop(book: Notebook) -> list[Frame]:
    if not book.store.session.focus:
        raise YamemError("This session has no focus to leave.")
    return _keep(book, book.store.session.focus[:-1])


def follow_prompt(book: Notebook, prompt: str) -> str:
    """Move the focus to the entity that a prompt names. Returns what the agent should know of that."""
    say, focused = book.store.say, set(keys.items(reading_scope(book, None)))
    scope = scope_named_in(book, prompt)
    resembled = {} if scope else clients_resembled(book, prompt)
    confirmed = [client for client, word in resembled.items() if is_spelled_so_under(book, client, word)]
    scope = confirmed[0] if len(confirmed) == 1 else scope
    if set(keys.items(scope)) <= focused:
        others = sorted({*name_finder(book)(prompt), *resembled} - focused) if focused else []
        form = "yamem: this may be about {}, whose notes are out of focus. If so: `yamem focus push SCOPE`."
        return say(form, ", ".join(others)) if others else ""
    stack = book.store.session.focus
    if stack and "by" in stack[-1]:
        stack, scope = stack[:-1], keys.narrow(stack[-1]["scope"], scope)
    book.store.record(Event.FOCUS, stack=[*stack, {"scope": scope, "by": "prompt"}])
    return say("yamem: the focus is now {} (`yamem focus pop` goes back).", book.store.session.scope)


def _keep(book: Notebook, stack: list[Frame]) -> list[Frame]:
    if not book.store.record(Event.FOCUS, stack=stack):
        raise YamemError(f"Cannot keep a focus: {book.store.root / '.local'} is read-only.")
    return stack


def focused(book: Notebook, kind: str) -> Entry | None:
    """The task or the role that the session is focused on."""
    frames = (frame for frame in reversed(book.store.session.focus) if kind in frame)
    return book.by_id(frame[kind]) if (frame := next(frames, None)) else None


def describe(stack: list[Frame]) -> str:
    """The current focus first, and below it the work that it interrupted."""
    lines = []
    for frame in reversed(stack):
        entry = next(
            (f"{kind} {frame['title']} [{frame[kind]}]" for kind in ("task", "role") if kind in frame), ""
        )
        lines.append(" · ".join(filter(None, [entry, frame.get("scope")])) or "everything")
    return "\n  before that: ".join(lines) or "none"
