"""A command has ended: that goes into the history, and a failure brings the notes on its error."""

from pathlib import Path

from yamem.history.command_ends import as_record, possible_failure
from yamem.history.recording import capture
from yamem.hosts.call import Answer, Call
from yamem.hosts.host import Host
from yamem.notes.notebook import Notebook
from yamem.session import moment
from yamem.session.offers import notes_for
from yamem.session.own_checks import observe_own_run


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    return Answer(after_command(book, call))


def after_command(book: Notebook, call: Call) -> str:
    if not (result := call.result):
        return ""
    if result.failed is not None and not result.task:
        observe_own_run(book, call.command, Path(call.cwd, call.command_folder), result.failed)
    record = as_record(book.store.now, call.command, result)
    capture(book, record.kind, record.text, record.detail)
    failure = possible_failure(call.command, result)
    return notes_for(book, moment.of_failure(call.command, failure.output, failure.failed)) if failure else ""
