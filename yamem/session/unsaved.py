"""The digest's parts that come from the history: a handoff that nobody wrote, and proposed rules."""

from datetime import datetime

from yamem.budget import clip, clip_characters, one_line
from yamem.history.inbox import is_known
from yamem.markdown import keys
from yamem.markdown.entry import UNCONFIRMED
from yamem.notes.display import day_name
from yamem.notes.notebook import Notebook
from yamem.search import shell
from yamem.session.digest import Line, Part
from yamem.session.handoffs import copy_of_handoff, other_sessions
from yamem.store import history, proposals
from yamem.store.history import Kind, Record
from yamem.store.proposals import ProposalKind
from yamem.store.sessions import Event, SessionLog
from yamem.store.store import Store

MOST_PROPOSALS = 5


def proposed_part(book: Notebook, scope: str) -> Part:
    say, waiting = book.store.say, proposals.waiting(book.store, scope, ProposalKind.RULE, ProposalKind.NOTE)
    waiting = [proposal for proposal in waiting if not is_known(book, proposal)]
    found = [one for one in waiting if history.may_come_unasked(one.fields.get("scope", ""), scope)]
    lines = []
    for proposal in found[:MOST_PROPOSALS]:
        aside = " · ".join(filter(None, [proposal.fields.get("scope"), proposal.date]))
        lines.append(
            Line(f"- {say(UNCONFIRMED)}: {one_line(proposal.text)} ({aside}) [{proposal.id}]", proposal.id)
        )
    heading = say("## The user said (`yamem inbox keep|drop ID`)")
    return Part(heading, lines, 0.15, "proposals", "yamem inbox", len(waiting) - len(lines))


def reconstructed_part(store: Store, scope: str) -> Part:
    """Tells of this session after a compaction, and otherwise of the last that worked and never slept."""
    session = store.session if Event.COMPACTED in store.session.last and store.session_id else _unslept(store)
    records = history.of_session(store, session.name) if session else []
    records = [record for record in records if session and record.at.timestamp() >= int(session.slept)]
    # A session that has turned to a client has said what it was about, and its start belongs there too.
    about_scope = next((record.scope for record in reversed(records) if record.scope), "")
    if not (session and records and keys.in_scope(about_scope, keys.dimensions(scope))):
        return Part("", [], 0)
    if not history.may_come_unasked(about_scope, scope):
        how = store.say("- It was under {0}: `yamem wake --scope {0}`.", about_scope.replace(" ", ""))
        return Part(store.say("## Work with no handoff ({})", store.say("reconstructed")), [Line(how)], 0.05)
    records = [record for record in records if history.may_come_unasked(record.scope, scope)]
    when = datetime.fromtimestamp(session.seen, store.now.tzinfo)
    about = [
        store.say("reconstructed"),
        session.agent,
        session.branch,
        f"{day_name(when.date(), store)} {when:%H:%M}",
    ]
    told = {store.say(label): one_line(text) for label, text in _story(records).items() if text}
    lines = [
        Line(
            f"- {label}: {clip_characters(text, 400)}",
            short=f"- {label}: {clip_characters(text, 100)}",
            is_needed=True,
        )
        for label, text in told.items()
    ]
    return Part(store.say("## Work with no handoff ({})", ", ".join(filter(None, about))), lines, 0.15)


def _unslept(store: Store) -> SessionLog | None:
    copies = store.history_folder.glob(f"{copy_of_handoff(store)}.*")
    kept = [SessionLog(store.root, copy.suffix[1:], copy=copy) for copy in copies]
    gone = [log for log in kept if not log.file().exists() and log.name != store.session.name]
    for session in sorted([*other_sessions(store), *gone], key=lambda log: -log.seen):
        if session.branch not in ("", store.branch):
            continue
        if session.latest(Event.EDIT, Event.COMMAND, Event.FAILED) > session.latest(Event.SLEPT):
            return session
        if session.slept:
            break  # its handoff tells where work stands
    return None


def _story(records: list[Record]) -> dict[str, str]:
    def texts(kind: Kind) -> list[str]:
        return [record.text for record in records if record.kind is kind]

    # The last prompt is often only "yes" or "go on".
    prompts = texts(Kind.USER) or texts(Kind.SCRIPT)
    requests = [text for text in prompts if len(text.split()) > 2] or prompts
    failing: list[Record] = []
    for record in records:
        if record.kind is Kind.PASSED:
            failing = [failed for failed in failing if not shell.is_retry(record.text, failed.text)]
        elif record.kind is Kind.FAILED and not shell.only_looks(record.text):
            failing.append(record)
    return {
        "First asked": requests[0] if len(requests) > 1 else "",
        "Asked": "".join(requests[-1:]),
        "The agent last said": "".join(texts(Kind.AGENT)[-1:]),
        "Edited": ", ".join(list(dict.fromkeys(texts(Kind.EDITED)))[-10:]),
        "Still failing": "".join(f"`{clip(r.text, 150)}`: {r.detail}" for r in failing[-1:]),
    }
