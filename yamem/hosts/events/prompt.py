"""The user has written: notes that bear on it are offered, and the words go into the history."""

import time

from yamem.capture.recording import capture, is_reminder
from yamem.entries import focus
from yamem.entries.notebook import Notebook
from yamem.hosts.call import Call, Json, Start
from yamem.hosts.host import Host
from yamem.session import moment
from yamem.session.offers import notes_for
from yamem.store.history import Kind
from yamem.store.sessions import Event


def respond(book: Notebook, host: Host, call: Call) -> Json | None:
    store = book.store
    if is_reminder(call.prompt):
        return None
    # On a busy machine, the start hook may have met its deadline. Before that it may still be at work,
    # because Copilot runs the two hooks side by side.
    is_unfinished = store.session.latest(Event.STARTING) > store.session.latest(Event.START)
    is_unfinished = is_unfinished and store.session.last[Event.STARTING].get("deadline", 0) < time.time()
    if store.session.last.get(Event.COMPACTED, {}).get("digest_lost") or (
        is_unfinished and not call.subagent
    ):
        from yamem.hosts.events import start

        digest = start.respond(book, host, call._replace(start=Start.COMPACTION))
        capture(book, Kind.USER, call.prompt)
        return digest
    store.record(Event.PROMPT, agent=store.agent, branch=store.branch)
    moved = focus.follow_prompt(book, call.prompt)
    notice = store.say("yamem: the focus is now {} (`yamem focus pop` goes back).", moved) if moved else ""
    text = "\n".join(filter(None, [notice, notes_for(book, moment.of_prompt(call.prompt))]))
    if not call.subagent:  # a subagent's prompt is written by a model
        capture(book, Kind.USER, call.prompt)
    return host.context(call.event, text) if text else None
