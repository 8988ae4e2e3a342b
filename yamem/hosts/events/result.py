"""A command has ended: that goes into the history, and a failure brings the notes on its error."""

from yamem.capture.recording import capture
from yamem.entries.notebook import Notebook
from yamem.hosts.call import Call, Json
from yamem.hosts.host import Host
from yamem.language.errors import sounds_failed
from yamem.session import moment
from yamem.session.offers import notes_for
from yamem.session.own_runs import observe_own_run
from yamem.store.history import Kind
from yamem.store.sessions import Event


def respond(book: Notebook, host: Host, call: Call) -> Json | None:
    # A logged command shows that this session runs the tool hook, which compares every file with the index.
    book.index.follows_a_sweep = Event.COMMAND in book.store.session.last
    text = after_command(book, call)
    return host.context(call.event, text) if text else None


def after_command(book: Notebook, call: Call) -> str:
    if call.result and call.result.failed is not None:
        observe_own_run(book, call.command, call.result.output, call.result.failed)
    output, failed = call.failure or ("", False)
    seems_failed = sounds_failed(output) if failed is None else failed
    capture(book, Kind.FAILED if seems_failed else Kind.PASSED, call.command, output if seems_failed else "")
    return notes_for(book, moment.of_failure(call.command, *call.failure)) if call.failure else ""
