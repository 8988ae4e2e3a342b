"""A tool is about to run: a guard may refuse it, and notes that bear on it are offered."""

from pathlib import Path

from yamem.history.recording import capture
from yamem.hosts.call import Answer, Call, Effect
from yamem.hosts.events.result import after_command
from yamem.hosts.host import Host
from yamem.notes.notebook import Notebook
from yamem.session import guards, moment, reminders
from yamem.session.offers import notes_for
from yamem.store.history import Kind


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    store = book.store
    paths = reminders.in_project(store, call.paths, Path(call.cwd))
    if not (call.command or paths):
        return Answer()
    action = moment.of_action(call.command, paths, call.change if call.edits else None)
    if not call.after:
        if objection := guards.objection(book, action):
            return Answer(objection.reason, Effect.REFUSAL if objection.is_noted else Effect.QUESTION)
        reminders.note_action(store, call.command, paths if call.edits else [])
        for path in paths if call.edits else ():
            if not store.contains(path):
                capture(book, Kind.EDITED, path)
        if host.tells_after:
            return Answer()
    # The failure is looked up first, so that a note which fits both is given as the answer to it.
    told = [after_command(book, call) if call.after and call.command else ""]
    if not (paths and all(map(store.contains, paths))):  # an agent that works on a note needs no copy of it
        told.append(notes_for(book, action))
    text = "\n".join(filter(None, told))
    return Answer(text)
