"""Keeping a proposal as a note, and erasing a text from the history and the inbox."""

import re

from yamem import secrets
from yamem.capture.search import as_entry
from yamem.entries import facts, moves
from yamem.entries.arguments import privacy_by_words
from yamem.entries.notebook import Notebook
from yamem.entries.transaction import Transaction
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.search.compare import Likeness, compare
from yamem.store import files, history, proposals
from yamem.store.history import Kind
from yamem.store.proposals import Proposal, ProposalKind
from yamem.store.store import Store


def keep(tx: Transaction, proposal: Proposal, text: str) -> Entry:
    """`text` replaces the proposal's own words. The note names the session that it comes from."""
    text, fields = text or proposal.text, dict(proposal.fields)
    fields["source"] = f"session {proposal.session}, {proposal.date}"
    # The team may read the note, so what the user typed around the point stays in the history.
    quote = proposal.quote if proposal.kind == ProposalKind.DISTILLED else proposal.text
    if quote not in text and proposal.kind != ProposalKind.CURE:
        fields["quote"] = " ".join(quote.split())
    fields.pop("also-said", None)
    fields |= privacy_by_words(tx, proposal.quote)
    secrets.refuse_secrets("\n".join([text, *fields.values()]))
    replaced = [tx.find(id) for id in keys.items(fields.pop("replaces", ""))]
    entry = facts.remember(tx, text, fields, "", replaced[0] if replaced else None)
    # If the text is word for word that of a replaced note, that note is the one that stays.
    for old in (old for old in replaced[1:] if old.id != entry.id):
        moves.archive(tx, old, {"superseded-by": entry.id})
    return entry


def erase_traces(store: Store, erased: str, quote: str = "") -> int:
    """Erase the records and proposals that say what this text says. Returns how many."""
    pieces = [" ".join(text.casefold().split()).rstrip(".") for text in (erased, quote) if text.strip()]
    # An account number or an address is private in whatever sentence it stands.
    pieces += re.findall(r"(?=[\w.+-]*[\d@])\w[\w.@+-]{5,}\w", pieces[0])

    def tells(*texts: str) -> bool:
        text = " ".join(" ".join(texts).casefold().split())
        is_sentence = len(erased.split()) > 2
        return any(piece in text for piece in pieces) or (
            is_sentence and compare(erased, text) is not Likeness.UNRELATED
        )

    count = 0
    history.remove_lapsed(store)
    proposals.remove_lapsed(store)
    for file in history.all_files(store):
        records = history.parse(history.text_of(file))
        going = {r for r in records if r.kind is not Kind.ERASED and tells(r.text, r.error)}
        if going:
            left = (history.Record(r.at, Kind.ERASED, r.mark) if r in going else r for r in records)
            files.replace(file, history.as_bytes(left))
            count += len(going)
    for proposal in proposals.read(store):
        if tells(proposal.text, proposal.quote, *proposal.fields.values()):
            proposals.settle(store, proposal.id)
            count += 1
    return count


def find_trace(book: Notebook, reference: str) -> Entry | None:
    """The proposal or record with this id, or else a stand-in for a piece of text that a record has."""
    reference = reference.strip().strip("[]")
    for proposal in proposals.read(book.store):
        if proposal.id == reference:
            return proposal.as_entry()
    for file in history.all_files(book.store):
        for entry in (as_entry(file, record) for record in history.parse(history.text_of(file))):
            if entry.id != reference and len(reference) > 3 and reference.casefold() in entry.text.casefold():
                entry.text = entry.title = reference
            if reference in (entry.id, entry.text):
                return entry
    return None
