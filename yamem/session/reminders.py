"""Telling real work from looking around, so that the reminder to save comes only when it is due."""

from collections.abc import Iterable
from pathlib import Path

from yamem.budget import clip, one_line
from yamem.history.inbox import is_known
from yamem.learning import triggers
from yamem.notes.notebook import Notebook
from yamem.notes.sources import usable
from yamem.search.shell import only_looks
from yamem.session.delivery import Offer, deliver
from yamem.session.moment import Cause
from yamem.store import locate, usage
from yamem.store.git import Git
from yamem.store.proposals import waiting
from yamem.store.sessions import NEVER, Event, SessionLog
from yamem.store.store import Store
from yamem.store.usage import Signal

#: With no file edited, it takes this many commands that change something to count as work.
WORKING_COMMANDS = 4
REMINDER = (
    "yamem: this session has work that is not in the memory. Save what the next one needs: "
    '`yamem remember "FACT"` for anything lasting, and `yamem sleep "DONE" --next "NEXT"`. '
    "If nothing is worth keeping, just stop. This reminder comes once."
)
UNCHECKED = "yamem: this session has edits that nothing has checked. Before you finish:"
OUTCOMES = (
    "These came up. Say in the same `sleep` how each turned out, and what the work was for: "
    "`--outcome ID=ok|failed|noise --serves request|value|growth|upkeep`."
)
PROPOSALS = (
    "yamem: this session has proposals. Keep those that should last, and drop the rest, in one call: "
    "`yamem inbox keep ID… --drop ID`. With one ID, `--text` gives it clearer words."
)


def in_project(store: Store, paths: Iterable[str], cwd: Path) -> list[str]:
    """Paths from the top of the project, without those that lie outside it."""
    top = store.project.resolve()
    files = ((cwd / path).resolve() for path in paths)
    return [file.relative_to(top).as_posix() for file in files if file.is_relative_to(top)]


def note_action(store: Store, command: str, edited: list[str]) -> None:
    """Log an edit, or a command that changes something, as work that has yet to be saved."""
    who = {"agent": store.agent, "branch": store.branch}
    if edited and all(map(store.contains, edited)):
        store.record(Event.SAVED)  # an agent may write its notes with its file tools
    elif edited:
        store.record(Event.EDIT, files=edited[:50], **who)
    elif command and not only_looks(command):
        store.record(Event.COMMAND, **who)


def _changed_by_commands(store: Store) -> list[str]:
    """Files that git sees as changed since this session began to run commands."""
    if not locate.checkout_of(store.project):
        return []
    listed = Git(store.project, timeout=0.7).ask("ls-files", "-z", "-mo", "--exclude-standard")
    files = (store.project / path for path in listed.split("\0")[:2000] if path)
    return [
        file.relative_to(store.project).as_posix()
        for file in files
        if not file.is_relative_to(store.root)
        and file.is_file()
        and file.stat().st_mtime >= store.session.commands_since - 0.05
    ]


def note_mcp_write(store: Store) -> None:
    """An MCP server cannot tell which session it serves, so it leaves word where every stop hook looks."""
    SessionLog(store.root, "").record(Event.MCP_WRITE, store.now.timestamp(), session=store.session_id)


def _done_under_other_ids(store: Store) -> set[Event]:
    """Which of saving and sleeping happened after this session's last work, but is not in its own log.

    Some hosts give the agent's shell no session id, and an MCP server has an id of its own or, after
    Claude Code's `/clear`, that of an earlier session.
    """
    session = store.session
    last_work = session.latest(Event.EDIT, Event.COMMAND)
    if last_work == NEVER or session.latest(Event.SLEPT) > last_work:
        return set()
    nameless = SessionLog(store.root, "")
    servers = (SessionLog(store.root, name) for name, at in nameless.mcp_writes.items() if at > last_work)
    # An id that got a prompt during this session belongs to an agent that works beside this one.
    logs = [nameless, *(log for log in servers if log.latest(Event.PROMPT)[0] < session.started)]
    return {kind for kind in (Event.SAVED, Event.SLEPT) for log in logs if log.latest(kind) > last_work}


def reminder(book: Notebook, attended: bool) -> str:
    """The reminder to save, if it is due now that the agent stops.

    Also logs the files that its commands changed, so that the next wake can name them if it never sleeps.
    """
    store = book.store
    session, done = store.session, _done_under_other_ids(store)
    if Event.EDIT in session.last:
        usage.note_signal(store, Signal.UNCHECKED_DONE if _is_unchecked(session) else Signal.CHECKED_DONE)
    traits = unchecked_edits(book) if attended and store.settings.remind else ""
    if session.commands and (changed := set(_changed_by_commands(store)) - session.files.keys()):
        store.record(Event.EDIT, files=sorted(changed)[:50], found=True)
    if Event.SAVED in done and (session.edits or session.commands):
        store.record_save()
    if Event.SLEPT in done:
        store.record(Event.SLEPT)
    worked = session.edits or session.commands >= WORKING_COMMANDS
    if not (attended and store.settings.remind):
        return ""
    is_due, proposed = bool(worked) and not session.reminded, _proposals_to_settle(book)
    if not (is_due or proposed) or not store.record(Event.REMINDED, proposals_only=not is_due):
        return traits
    return "\n".join(
        filter(None, [traits, *([REMINDER, outcomes_to_report(book)] if is_due else []), proposed])
    )


def _is_unchecked(session: SessionLog) -> bool:
    """An edit that was only found after a command is that command's own work."""
    is_last = session.latest(Event.EDIT) > session.latest(Event.COMMAND)
    return is_last and not session.last[Event.EDIT].get("found")


def unchecked_edits(book: Notebook) -> str:
    """The notes with `when: stop`, if no command has run since the last edit."""
    if not _is_unchecked(book.store.session):
        return ""
    habits = (entry for one in book.sources for entry in triggers.matching(one, stopping=True))
    offers = [Offer(entry, Cause.TRIGGER) for entry in habits if usable(book, entry)]
    return deliver(book, offers, Cause.TRIGGER, UNCHECKED)


def outcomes_to_report(book: Notebook) -> str:
    if not book.store.session.ever_fired:
        return ""
    from yamem.learning.events import unanswered

    lines = [f"- {clip(entry.title, 120)} [{entry.id}]" for entry in unanswered(book)[:8]]
    return "\n".join([OUTCOMES, *lines]) if lines else ""


def _proposals_to_settle(book: Notebook) -> str:
    if not (ids := book.store.session.proposed):
        return ""
    own = [one for one in waiting(book.store, "") if one.id in ids and not is_known(book, one)]
    lines = [f"- {clip(one_line(proposal.text), 200)} [{proposal.id}]" for proposal in own[:8]]
    return "\n".join([PROPOSALS, *lines]) if lines else ""
