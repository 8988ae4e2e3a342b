"""A command has ended: that goes into the history, and a failure brings its earlier cure."""

from yamem.capture.recording import capture
from yamem.entries.notebook import Notebook
from yamem.hosts.call import Call, Json
from yamem.hosts.host import Host
from yamem.session.own_runs import observe_own_run
from yamem.store.history import Kind
from yamem.store.sessions import Event


def respond(book: Notebook, host: Host, call: Call) -> Json | None:
    # A logged command shows that this session runs the tool hook, which compares every file with the index.
    book.index.follows_a_sweep = Event.COMMAND in book.store.session.last
    capture_result(book, call)
    if not call.failure:
        return None
    from yamem.session.offers import for_failure

    text = for_failure(book, call.command, *call.failure)
    return host.context(call.event, text) if text else None


def capture_result(book: Notebook, call: Call) -> None:
    if call.result and call.result.failed is not None:
        observe_own_run(book, call.command, call.result.output, call.result.failed)
    output, failed = call.failure or ("", False)
    if failed is None:
        from yamem.language.errors import sounds_failed

        failed = sounds_failed(output)
    capture(book, Kind.FAILED if failed else Kind.PASSED, call.command, output if failed else "")
