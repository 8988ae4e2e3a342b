"""The agent ends its turn: it is reminded of work that it has not saved."""

from yamem.capture.recording import capture
from yamem.entries.notebook import Notebook
from yamem.hosts.call import Call, Json
from yamem.hosts.host import Host
from yamem.session import reminders
from yamem.store.history import Kind


def respond(book: Notebook, host: Host, call: Call) -> Json | None:
    if call.subagent:
        return None  # a reminder would restart it; the main agent gets one for its work
    if not call.continued:  # else the message answers our reminder
        capture(book, Kind.AGENT, call.answer)
    text = reminders.reminder(book, attended=not (call.headless or call.continued))
    return host.reminder(text) if text else None
