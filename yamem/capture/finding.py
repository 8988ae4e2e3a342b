"""Finds proposals in a session's history, with no model."""

import re
from collections.abc import Iterator

from yamem.budget import clip, one_line
from yamem.capture.inbox import is_known, overlap
from yamem.entries.notebook import Notebook
from yamem.language import errors, shell
from yamem.language.mentions import LOOKING_VERBS
from yamem.language.requests import Meant, requests_in
from yamem.markdown.kinds import EntryType
from yamem.store import proposals
from yamem.store.history import Kind, Record
from yamem.store.proposals import Proposal, ProposalKind

MOST_STEPS = 6
#: A command that passes more than this many records after it failed was mended by something else.
LONGEST_STRUGGLE = 300
#: Two requests that share this much of their words are one.
SAME_REQUEST = 0.7
#: The agent's own slips in the code that it is writing. Mending them teaches nothing for another day.
_SLIP = r"(?i)assert|(?:Syntax|Indentation|Name)Error|\bexpected\b.*\b(?:got|received)\b|error TS\d|: [EF]\d+"
_KINDS = {
    Meant.RULE: ProposalKind.RULE,
    Meant.NOTE: ProposalKind.NOTE,
    Meant.CORRECTION: ProposalKind.CORRECTION,
}


def propose_from(book: Notebook, session: str, records: list[Record]) -> list[str]:
    """Returns the ids of the proposals that are new in the inbox."""
    new = []
    cures = {cure.id: cure for cure in _cures(session, records)}  # the latest for each error
    earlier_cures = proposals.read(book.store, ProposalKind.CURE) if cures else []
    for found in (*_requests(session, records), *cures.values()):
        earlier = earlier_cures if found.id in cures else proposals.read(book.store, ProposalKind(found.kind))
        twin = next((one for one in earlier if _is_same(one, found)), None)
        if found.kind == ProposalKind.CORRECTION and twin and twin.session != session:
            proposals.remove(book.store, twin.id)
            found, twin = _repeated(found, twin), None
        if twin and (twin.date > found.date or twin._replace(id=found.id) == found):
            continue
        is_hidden = found.kind == ProposalKind.CORRECTION
        if is_hidden or not is_known(book, found):
            written = proposals.write(book.store, found._replace(id=twin.id) if twin else found)
            new += [found.id] if written and not (twin or is_hidden) else []
    return new


def _is_same(one: Proposal, other: Proposal) -> bool:
    if one.id == other.id or one.kind == ProposalKind.CURE:
        return one.id == other.id
    alike = min(overlap(one.text, other.text), overlap(other.text, one.text)) >= SAME_REQUEST
    is_repeat = one.kind == ProposalKind.CORRECTION and overlap(one.text, other.text) >= SAME_REQUEST
    return (alike or is_repeat) and one.fields.get("scope") == other.fields.get("scope")


def _repeated(again: Proposal, first: Proposal) -> Proposal:
    id = proposals.id_for(ProposalKind.RULE, first.id)
    fields = again.fields | {"type": EntryType.RULE, "also-said": f"{first.date}: {first.quote}"}
    return again._replace(id=id, kind=ProposalKind.RULE, fields=fields)


def _proposal(
    kind: ProposalKind, subject: str, session: str, source: Record, text: str, quote: str, **fields: str
) -> Proposal:
    fields = {key: value for key, value in (fields | {"scope": source.scope}).items() if value}
    id = proposals.id_for(kind, " ".join([source.scope, *re.findall(r"\w+", subject.casefold())]))
    return Proposal(id, kind, text, quote, f"{source.at:%Y-%m-%d}", session, fields)


def _requests(session: str, records: list[Record]) -> Iterator[Proposal]:
    """Only the user's own messages are read, so no tool's output or fetched page can become a rule."""
    for record in (record for record in records if record.kind is Kind.USER):
        for meant, text, quote in dict.fromkeys(requests_in(record.text)):
            if "<SECRET>" not in text or meant is Meant.RULE:
                type = EntryType.RULE if meant is Meant.RULE else ""
                yield _proposal(_KINDS[meant], text, session, record, text, quote, type=type)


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
    ran = [r.text for r in between if r.kind is Kind.PASSED and not _only_looks(r.text)]
    ran += [success.text] if success.text != failure.text else []
    edited = list(dict.fromkeys(record.text for record in between if record.kind is Kind.EDITED))
    lines = errors.telling_lines(failure.error, surely_failed=True)
    if not lines or not (ran or edited) or (not ran and re.search(_SLIP, failure.error)):
        return None
    steps = [f"`{clip(one_line(command), 160)}`" for command in dict.fromkeys(ran)][-MOST_STEPS:]
    steps += [f"edited {', '.join(edited[-MOST_STEPS:])}"] if edited else []
    error = clip(" / ".join(failure.error.splitlines()[:4]), 500)
    told = next((record.text for record in after if record.kind is Kind.AGENT), "")
    identity = " ".join([re.sub(r"\d+", "", " ".join(lines)), *errors.refused_ports(lines)])
    return _proposal(
        ProposalKind.CURE, identity, session, failure,
        f"`{clip(one_line(failure.text), 160)}` failed with: {error}", failure.error.partition("\n")[0],
        type=EntryType.LESSON, worked="; ".join(steps), **{"agent-said": clip(one_line(told), 300)},
    )  # fmt: skip


def _only_looks(command: str) -> bool:
    return all(LOOKING_VERBS.intersection(run.arguments[:2]) for run in shell.invocations(command))
