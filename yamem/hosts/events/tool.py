"""A tool is about to run: a guard may refuse it, and notes that name it are offered."""

from pathlib import Path

from yamem.entries.notebook import Notebook
from yamem.hosts.call import Call, Json
from yamem.hosts.host import Host
from yamem.language.shell import only_looks
from yamem.session import offers, reminders


def respond(book: Notebook, host: Host, call: Call) -> Json | None:
    paths = reminders.in_project(book.store, call.paths, Path(call.cwd))
    if not (call.command or paths):
        return None
    if not call.after:
        acts = call.edits or not only_looks(call.command)
        if reason := offers.objection(book, call.command, paths if acts else None):
            return host.refusal(reason)
        reminders.note_action(book.store, call.command, paths if call.edits else [])
        if call.edits:
            _capture_edits(book, paths)
    elif call.command:
        from yamem.hosts.events.result import capture_result

        capture_result(book, call)
    if host.tells_after and not call.after:
        return None
    # The cure is looked up first, so that a note which is both is given as the answer to the failure.
    cure = offers.for_failure(book, call.command, *call.failure) if call.failure else ""
    text = "\n".join(filter(None, (cure, offers.for_action(book, call.command, paths, call.edits))))
    return host.context(call.event, text) if text else None


def _capture_edits(book: Notebook, paths: list[str]) -> None:
    from yamem.capture.recording import capture
    from yamem.store.history import Kind

    for path in paths:
        if not book.store.contains(path):
            capture(book, Kind.EDITED, path)
