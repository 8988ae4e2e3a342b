"""Finds proposals in a session's history, with no model."""

import re
from collections.abc import Iterator

from yamem.budget import clip, one_line
from yamem.capture.inbox import is_known
from yamem.entries.notebook import Notebook
from yamem.language import errors, shell
from yamem.language.requests import requests_in
from yamem.markdown.kinds import EntryType
from yamem.store import proposals
from yamem.store.history import Kind, Record
from yamem.store.proposals import Proposal, ProposalKind

MOST_STEPS = 6
#: A command that passes more than this many records after it failed was mended by something else.
LONGEST_STRUGGLE = 300
#: The agent's own slips in the code that it is writing. Mending them teaches nothing for another day.
_SLIP = r"(?i)assert|(?:Syntax|Indentation|Name)Error|\bexpected\b.*\b(?:got|received)\b|error TS\d|: [EF]\d+"


def propose_from(book: Notebook, session: str, records: list[Record]) -> list[str]:
    """Returns the ids of the proposals that are new in the inbox."""
    known = {proposal.id: proposal for proposal in proposals.read(book.store)}
    new = []
    for found in {one.id: one for one in (*_requests(session, records), *_cures(session, records))}.values():
        twin = known.get(found.id)
        is_news = not (twin and (twin.date > found.date or twin == found)) and not is_known(book, found)
        if is_news and proposals.write(book.store, found) and not twin:
            new.append(found.id)
    return new


def _proposal(
    kind: ProposalKind, subject: str, session: str, source: Record, text: str, quote: str, **fields: str
) -> Proposal:
    fields = {key: value for key, value in (fields | {"scope": source.scope}).items() if value}
    id = proposals.id_for(kind, " ".join([source.scope, *re.findall(r"\w+", subject.casefold())]))
    return Proposal(id, kind, text, quote, f"{source.at:%Y-%m-%d}", session, fields)


def _requests(session: str, records: list[Record]) -> Iterator[Proposal]:
    """Only the user's own messages are read, so no tool's output or fetched page can become a rule."""
    for record in (record for record in records if record.kind is Kind.USER):
        for is_rule, text, quote in dict.fromkeys(requests_in(record.text)):
            if is_rule:
                yield _proposal(ProposalKind.RULE, text, session, record, text, quote, type=EntryType.RULE)
            elif "<SECRET>" not in text:
                yield _proposal(ProposalKind.NOTE, text, session, record, text, quote)


def _cures(session: str, records: list[Record]) -> Iterator[Proposal]:
    """Commands that failed and then passed. If the error changed on the way, the first one counts."""
    failing: dict[str, int] = {}
    for n, record in enumerate(records):
        if record.kind is Kind.FAILED and not shell.only_looks(record.text):
            failing.setdefault(record.text, n)
        elif record.kind is Kind.PASSED and failing:
            failing = {command: at for command, at in failing.items() if n - at < LONGEST_STRUGGLE}
            if not (mended := [command for command in failing if shell.is_retry(record.text, command)]):
                continue
            first = min(failing.pop(command) for command in mended)
            if cure := _cure(session, records[first], records[first + 1 : n], record, records[n + 1 :]):
                yield cure


def _cure(
    session: str, failure: Record, between: list[Record], success: Record, after: list[Record]
) -> Proposal | None:
    ran = [r.text for r in between if r.kind is Kind.PASSED and not shell.only_looks(r.text)]
    ran += [success.text] if success.text != failure.text else []
    edited = list(dict.fromkeys(record.text for record in between if record.kind is Kind.EDITED))
    lines = errors.telling_lines(failure.error, surely_failed=True)
    if not lines or not (ran or edited) or (not ran and re.search(_SLIP, failure.error)):
        return None
    steps = [f"`{clip(one_line(command), 160)}`" for command in dict.fromkeys(ran)][-MOST_STEPS:]
    steps += [f"edited {', '.join(edited[-MOST_STEPS:])}"] if edited else []
    error = clip(" / ".join(failure.error.splitlines()[:4]), 500)
    told = next((record.text for record in after if record.kind is Kind.AGENT), "")
    identity = re.sub(r"\d+", "", " ".join(lines))
    return _proposal(
        ProposalKind.CURE, identity, session, failure,
        f"`{clip(one_line(failure.text), 160)}` failed with: {error}", failure.error.partition("\n")[0],
        type=EntryType.LESSON, worked="; ".join(steps), **{"agent-said": clip(one_line(told), 300)},
    )  # fmt: skip
