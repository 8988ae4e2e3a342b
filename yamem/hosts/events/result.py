"""A command has ended: that goes into the history, and a failure brings the notes on its error."""

from pathlib import Path

from yamem.capture.recording import capture
from yamem.capture.results import as_record, possible_failure
from yamem.entries.notebook import Notebook
from yamem.hosts.call import Answer, Call
from yamem.hosts.host import Host
from yamem.session import moment
from yamem.session.offers import notes_for
from yamem.session.own_runs import observe_own_run
from yamem.store.sessions import Event


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    # A logged command shows that this session runs the tool hook, which compares every file with the index.
    book.index.follows_a_sweep = Event.COMMAND in book.store.session.last
    text = after_command(book, call)
    return Answer(text)


def after_command(book: Notebook, call: Call) -> str:
    if not (result := call.result):
        return ""
    if result.failed is not None and not result.task:
        observe_own_run(book, call.command, Path(call.cwd, call.command_folder), result.failed)
    record = as_record(book.store.now, call.command, result)
    capture(book, record.kind, record.text, record.detail)
    failure = possible_failure(call.command, result)
    return notes_for(book, moment.of_failure(call.command, failure.output, failure.failed)) if failure else ""
