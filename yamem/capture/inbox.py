"""The inbox: proposals that wait for a person or an agent to keep or drop them."""

import re

from yamem.entries import scopes
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.language import cues, errors
from yamem.language.cues import Cue
from yamem.language.rules import subject_stems
from yamem.language.terms import stems
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.search import rank
from yamem.store import proposals
from yamem.store.proposals import Proposal, ProposalKind
from yamem.store.sessions import Event

#: The share of a proposal's words that a note must have to say the same. Less is enough on the same day.
SAME_WORDS, SAME_DAY_WORDS = 0.7, 0.4
#: And less again if the note is a rule.
RETOLD_WORDS = 0.2


def listed(book: Notebook, scope: str | None = None) -> list[Entry]:
    found = proposals.waiting(book.store, scopes.reading_scope(book, scope))
    return [proposal.as_entry() for proposal in found if not is_known(book, proposal)]


def overlap(text: str, other: str) -> float:
    """The share of the text's telling words that the other has too."""
    words = subject_stems(text)
    return len(words & set(stems(other))) / len(words) if words else 0


def quoted_error(cure: Proposal) -> list[str]:
    return errors.telling_lines(cure.text.partition(" failed with: ")[2].replace(" / ", "\n"), True)


def says(note: Entry, proposal: Proposal) -> bool:
    if not keys.in_scope(note.scope, keys.dimensions(proposal.fields.get("scope"))):
        return False
    if proposal.kind == ProposalKind.CURE:
        told = " ".join([note.text, *note.fields.values()])
        return errors.likeness(quoted_error(proposal), [], told).score >= errors.ENOUGH
    texts = (proposal.text, note.text)
    numbers, noted = (set(re.findall(r"\d+", text)) for text in texts)
    if note.role not in (Role.FACTS, Role.TOPIC) or not numbers <= noted:
        return False
    if (shared := overlap(*texts)) >= SAME_WORDS:  # but "always use npm" is not "never use npm"
        return len({bool(cues.find(Cue.PROHIBITION, text)) for text in texts}) == 1
    # An agent that hears something often saves it at once, in its own words. Of a rule, fewer will do.
    if note.date != proposal.date:
        return False
    if note.type == EntryType.RULE:
        return _may_retell(note.text, proposal)
    common = len(subject_stems(note.text) & subject_stems(proposal.quote))
    return common > 2 and min(shared, overlap(note.text, proposal.quote)) >= SAME_DAY_WORDS


def _may_retell(text: str, proposal: Proposal) -> bool:
    words = subject_stems(text)
    return len(words & subject_stems(proposal.quote)) > 1 and overlap(proposal.text, text) >= RETOLD_WORDS


def retells_a_rule(book: Notebook, text: str) -> bool:
    """Whether a new note has what the user laid down in this session. Agents often word that as a fact."""
    store = book.store
    if not store.session_id or Event.PROPOSED not in store.session.last:
        return False
    stated = proposals.read(store, ProposalKind.RULE)
    return any(one.session == store.session.name and _may_retell(text, one) for one in stated)


def is_known(book: Notebook, proposal: Proposal) -> bool:
    """Whether the memory already says it. A merge says what its originals do, and is needed all the same."""
    if "derived-from" in proposal.fields:
        return False
    within = book.visible()._replace(unasked=True)
    rows = [hit.row for hit in rank.rank(book.index, proposal.text, within, 20)[:6]]
    return any(says(note, proposal) for note in rank.load(book.index, rows).values())


def find(book: Notebook, ids: list[str]) -> list[Proposal]:
    """All of them, or an error before anything is settled."""
    known = {proposal.id: proposal for proposal in proposals.read(book.store, *proposals.LISTED)}
    ids = list(dict.fromkeys(id.strip("[], ") for id in ids))
    if missing := [id for id in ids if id not in known]:
        raise YamemError(f"No proposal has the id {missing[0]!r}. `yamem inbox` lists them.")
    return [known[id] for id in ids]
