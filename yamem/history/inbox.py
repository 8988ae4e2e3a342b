"""The inbox: what the user has plainly laid down, waiting for somebody to keep or drop it."""

import re
from collections.abc import Iterable, Iterator

from yamem.errors import YamemError
from yamem.history.typed_words import requests_in
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.notes import scopes
from yamem.notes.freshness import rivals
from yamem.notes.notebook import Notebook
from yamem.notes.privacy import private_words
from yamem.search import where
from yamem.search.compare import gist
from yamem.store import proposals
from yamem.store.history import Kind, Record
from yamem.store.proposals import Proposal, ProposalKind


def listed(book: Notebook, scope: str | None = None) -> list[Entry]:
    """One that resembles a note is listed all the same, with that note's id."""
    found = proposals.waiting(book.store, scopes.reading_scope(book, scope))
    entries = [proposal.as_entry() for proposal in found if not is_known(book, proposal)]
    for entry in entries:
        entry.similar = rivals(book, entry)[:1]
    return entries


def is_known(book: Notebook, proposal: Proposal) -> bool:
    """Whether a note has its very words. A merge may repeat one of its originals and still be needed."""
    same = where.gist(gist(proposal.text)) & where.role(Role.FACTS, Role.TOPIC)
    return "derived-from" not in proposal.fields and bool(
        book.current(same, proposal.fields.get("scope", ""))
    )


def find(book: Notebook, ids: list[str]) -> list[Proposal]:
    """All of them, or an error before anything is settled."""
    known = {proposal.id: proposal for proposal in proposals.read(book.store)}
    ids = list(dict.fromkeys(id.strip("[], ") for id in ids))
    if missing := [id for id in ids if id not in known]:
        raise YamemError(f"No proposal has the id {missing[0]!r}. `yamem inbox` lists them.")
    return [known[id] for id in ids]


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
                fields["private"] = "true" if private_words(record.text) else ""
                fields = {key: value for key, value in fields.items() if value}
                yield Proposal(id, kind, text, quote, f"{record.at:%Y-%m-%d}", session, fields)
