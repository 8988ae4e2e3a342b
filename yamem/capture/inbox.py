"""The inbox: proposals that wait for a person or an agent to keep or drop them."""

from yamem.entries import scopes
from yamem.entries.notebook import Notebook
from yamem.entries.resemblance import rivals
from yamem.errors import YamemError
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import Role
from yamem.search import where
from yamem.search.compare import gist
from yamem.store import proposals
from yamem.store.proposals import Proposal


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
