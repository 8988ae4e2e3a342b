"""The agent ends its turn: it is reminded of work that it has not saved."""

from yamem.history.recording import capture, capture_missed, disown_last_prompt
from yamem.hosts.call import Answer, Call, Effect
from yamem.hosts.host import Host
from yamem.notes.notebook import Notebook
from yamem.session import reminders
from yamem.session.handoffs import keep_log_aside
from yamem.store import background
from yamem.store.history import Kind

#: No host tells reliably that a session is over, so an unattended tidy follows a turn, at most this often.
AUTO_TIDY_SECONDS = 3600


def respond(book: Notebook, host: Host, call: Call) -> Answer:
    if call.subagent:
        return Answer()  # a reminder would restart it; the main agent gets one for its work
    if call.is_scripted:
        disown_last_prompt(book.store)
    capture_missed(book, call.typed_meanwhile)
    if not call.continued:  # else the message answers our reminder
        capture(book, Kind.AGENT, call.answer)
    store = book.store
    if store.config.may_auto_tidy and not (store.how_to_save or call.is_scripted):
        background.start_once(store, "auto-tidy", AUTO_TIDY_SECONDS)
    keep_log_aside(store)
    text = reminders.reminder(book, attended=not (call.headless or call.continued))
    return Answer(text, Effect.REMINDER)
