"""The user has written: notes that bear on it are offered, and the words go into the history."""

from yamem.history.command_ends import as_record
from yamem.history.recording import capture, started_command
from yamem.history.typed_words import without_injected
from yamem.hosts.call import Answer, Call
from yamem.hosts.host import Host
from yamem.notes import scopes
from yamem.notes.notebook import Notebook
from yamem.session.moment import Cause, Moment
from yamem.session.offers import notes_for
from yamem.store.history import Kind
from yamem.store.sessions import Event


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    store = book.store
    if call.result and (command := started_command(store, call.result.task)):
        ended = as_record(store.now, command, call.result._replace(task=""))
        capture(book, ended.kind, command, ended.detail)
    if not (typed := without_injected(call.prompt)):
        return Answer()
    store.record(Event.PROMPT, agent=store.agent, branch=store.branch)
    notice = scopes.follow_prompt(book, typed)
    if not call.subagent:  # a subagent's prompt is written by a model
        capture(book, Kind.SCRIPT if call.is_scripted else Kind.USER, typed)
    if store.session.has_lost_digest:
        return Answer()  # the digest comes instead
    return Answer("\n".join(filter(None, [notice, notes_for(book, Moment(Cause.PROMPT, typed))])))
