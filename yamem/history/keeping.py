"""Keeping a proposal as a note."""

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.notes import editing, moves, remember
from yamem.notes.privacy import privacy_by_words
from yamem.notes.transaction import Transaction
from yamem.store.proposals import Proposal, ProposalKind, mark_of


def keep(tx: Transaction, proposal: Proposal, text: str) -> Entry:
    """`text` replaces the proposal's own words. The note names the session that it comes from."""
    if proposal.seen not in ("", mark_of(map(tx.by_id, keys.items(proposal.fields.get("derived-from"))))):
        raise YamemError("Not kept: its notes have changed since it was proposed. Dismiss it.")
    if retired := proposal.fields.get("retires"):
        return editing.forget(tx, retired)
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
    entry = remember.remember(tx, text, fields, "", replaced[0] if replaced else None)
    # If the text is word for word that of a replaced note, that note is the one that stays.
    for old in (old for old in replaced[1:] if old.id != entry.id):
        moves.archive(tx, old, {"superseded-by": entry.id})
    return entry
