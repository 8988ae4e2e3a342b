"""Finds what the user has plainly laid down in a session, with no model."""

import re
from collections.abc import Iterable, Iterator

from yamem.capture.inbox import is_known
from yamem.entries.notebook import Notebook
from yamem.language.requests import requests_in
from yamem.markdown.kinds import EntryType
from yamem.store import proposals
from yamem.store.history import Kind, Record
from yamem.store.proposals import Proposal, ProposalKind


def propose_from(book: Notebook, session: str, records: Iterable[Record]) -> list[str]:
    """Returns the ids of the proposals that are new in the inbox."""
    found = {proposal.id: proposal for proposal in _laid_down(session, records)}
    known = {proposal.id: proposal for proposal in proposals.read(book.store)} if found else {}
    new = []
    for proposal in found.values():
        twin = known.get(proposal.id)
        is_news = not (twin and (twin.date > proposal.date or twin == proposal))
        if is_news and not is_known(book, proposal) and proposals.write(book.store, proposal) and not twin:
            new.append(proposal.id)
    return new


def _laid_down(session: str, records: Iterable[Record]) -> Iterator[Proposal]:
    """Only the user's own messages are read, so no tool's output or fetched page can become a rule."""
    for record in (record for record in records if record.kind is Kind.USER):
        for is_rule, text, quote in requests_in(record.text):
            if is_rule or "<SECRET>" not in text:
                kind = ProposalKind.RULE if is_rule else ProposalKind.NOTE
                id = proposals.id_for(kind, " ".join([record.scope, *re.findall(r"\w+", text.casefold())]))
                fields = {"type": EntryType.RULE if is_rule else "", "scope": record.scope}
                fields = {key: value for key, value in fields.items() if value}
                yield Proposal(id, kind, text, quote, f"{record.at:%Y-%m-%d}", session, fields)
