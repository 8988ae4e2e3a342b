"""Turns a model's reply into proposals. Nothing in the reply is trusted."""

import contextlib
import json
import re

from yamem import secrets
from yamem.budget import one_line
from yamem.distill.material import Batch, Item
from yamem.errors import YamemError
from yamem.history.inbox import is_known
from yamem.history.typed_words import typed_sentences
from yamem.markdown.entry import EntryType
from yamem.notes.notebook import Notebook
from yamem.search.compare import gist, subject_words
from yamem.search.sentences import is_plain_instruction
from yamem.store import proposals
from yamem.store.history import Kind, Record
from yamem.store.proposals import Proposal, ProposalKind

SHORTEST_QUOTE, LONGEST_TEXT, MOST_OF_A_REPLY = 12, 1000, 20
#: This share of a rule's words must be in its quote. Otherwise a model could back any rule by quoting
#: anything that the user typed.
RULE_WORDS_IN_QUOTE = 0.3
_FROM_SESSIONS, _FROM_NOTES = ("rule", "decision", "lesson"), ("merge", "answer", "summary")


def offered_in(reply: str) -> list[object]:
    """The reply's list of proposals. Models put fences and remarks around their JSON."""
    for start in reversed(list(re.finditer(r'\{\s*"proposals"\s*:\s*\[', reply))):
        with contextlib.suppress(ValueError, RecursionError, TypeError):
            return list(json.JSONDecoder().raw_decode(reply, start.start())[0]["proposals"])[:MOST_OF_A_REPLY]
    raise YamemError("The model did not reply with a list of proposals. Try again, or another `--model`.")


def checked(offered: object, batch: Batch, today: str) -> Proposal | None:
    """What the model offered as a proposal, or None if no suitable record or note has its quote."""
    match offered:
        case {"kind": str(kind), "text": str(text), "quote": str(quote)}:
            text, quote = (
                one_line(s.encode(errors="replace").decode().replace("\0", "")) for s in (text, quote)
            )
        case _:
            return None
    if not (0 < len(text) <= LONGEST_TEXT and SHORTEST_QUOTE <= len(quote) <= LONGEST_TEXT):
        return None
    text = secrets.mask(text)
    for item in batch.items:
        if item.record and kind in _FROM_SESSIONS and _backs(item.record, kind, text, quote):
            day, _, session = item.bookmark[0].partition("/")
            return _proposal(item, quote, text, quote, day, session, {"type": kind})
        if kind in _FROM_NOTES and any(_has(note.text, quote) for note in item.notes):
            # The first of the replaced notes gives the new one its place and its fields.
            notes = sorted(item.notes, key=lambda note: note.type != EntryType.RULE)
            is_rule = notes[0].type == EntryType.RULE
            if is_plain_instruction(text) and not is_rule:
                continue
            ids = ", ".join(note.id for note in notes)
            fields = {"derived-from": ids, "type": EntryType.RULE if is_rule else ""}
            fields["replaces"] = ids if item.replaces and kind != "summary" else ""
            proposal = _proposal(item, item.bookmark[0], text, quote, today, "distill", fields)
            return proposal._replace(seen=proposals.mark_of(notes))
    return None


def _has(source: str, quote: str) -> bool:
    return quote.casefold() in one_line(source).casefold()


def _backs(record: Record, kind: str, text: str, quote: str) -> bool:
    """Whether the record has the quote.

    A rule, or any text worded like one, must quote what the user typed.
    """
    if kind != "rule" and not is_plain_instruction(text):
        return _has(f"{record.text} {record.detail}", quote)
    is_typed = record.kind is Kind.USER and _has(" ".join(typed_sentences(record.text)), quote)
    words = subject_words(text)
    return is_typed and len(words & subject_words(quote)) >= RULE_WORDS_IN_QUOTE * len(words)


def _proposal(
    item: Item, subject: str, text: str, quote: str, day: str, session: str, fields: dict[str, str]
) -> Proposal:
    """The id is made from the source, so a dropped proposal stays dropped even if a model rewords it."""
    words = re.findall(r"\w+", subject.casefold())
    id = proposals.id_for(ProposalKind.DISTILLED, " ".join([item.scope, *words]))
    fields = {key: value for key, value in (fields | {"scope": item.scope}).items() if value}
    return Proposal(id, ProposalKind.DISTILLED, text, quote, day, session, fields)


def is_new(book: Notebook, proposal: Proposal) -> bool:
    """Whether neither the memory nor another proposal already says it."""
    scope = proposal.fields.get("scope")
    others = [p for p in proposals.read(book.store) if p.id != proposal.id]
    is_waiting = "derived-from" not in proposal.fields and any(
        other.fields.get("scope") == scope and gist(proposal.text) == gist(other.text) for other in others
    )
    return not (is_waiting or is_known(book, proposal))
