"""The user has written: notes that bear on it are offered, and the words go into the history."""

import time

from yamem.capture.recording import capture, started_command
from yamem.capture.results import as_record
from yamem.entries import focus
from yamem.entries.notebook import Notebook
from yamem.entries.privacy import private_words, word_marks
from yamem.hosts.call import Answer, Call, Start
from yamem.hosts.events import start
from yamem.hosts.host import Host
from yamem.language.requests import without_injected
from yamem.session.moment import Cause, Moment
from yamem.session.offers import notes_for
from yamem.store.history import Kind
from yamem.store.sessions import Event, SessionLog


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    store = book.store
    if call.result and (command := started_command(store, call.result.task)):
        ended = as_record(store.now, command, call.result._replace(task=""))
        capture(book, ended.kind, command, ended.detail)
    if not (typed := without_injected(call.prompt)) and not _lacks_its_digest(store.session):
        return Answer()
    private = word_marks(typed) if private_words(typed) else []
    store.record(Event.PROMPT, agent=store.agent, branch=store.branch, private=private)
    notice = focus.follow_prompt(book, typed)
    if not call.subagent:  # a subagent's prompt is written by a model
        capture(book, Kind.SCRIPT if call.is_scripted else Kind.USER, typed)
    if _lacks_its_digest(store.session):
        return start.respond(book, host, call._replace(start=Start.COMPACTION))
    return Answer("\n".join(filter(None, [notice, notes_for(book, Moment(Cause.PROMPT, typed))])))


def _lacks_its_digest(session: SessionLog) -> bool:
    # On a busy machine, the start hook may have met its deadline. Before that it may still be at work,
    # because Copilot runs the two hooks side by side.
    is_unfinished = session.latest(Event.STARTING) > session.latest(Event.START) and not session.subagent
    was_stopped = is_unfinished and session.last[Event.STARTING].get("deadline", 0) < time.time()
    return was_stopped or bool(session.last.get(Event.COMPACTED, {}).get("digest_lost"))
