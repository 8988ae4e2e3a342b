"""Gives notes to an agent that did not ask for them: once each, and within the session's budget."""

import zlib
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from yamem.budget import clip, fitting, size
from yamem.entries.notebook import Notebook
from yamem.markdown.entry import Entry
from yamem.store.sessions import Event


class Cause(StrEnum):
    """What brought a note."""

    WAKE = "wake"
    PROMPT = "prompt"
    COMMAND = "command"
    EDIT = "edit"
    FAILURE = "failure"
    #: The note's own `when` line.
    TRIGGER = "trigger"
    GUARD = "guard"


#: How much of the session's budget may be spent before each cause falls silent. The surer ones last longer,
#: so that a talkative morning cannot keep the cure of an error from the afternoon.
_BUDGET_SHARES = {Cause.PROMPT: 0.6, Cause.COMMAND: 0.8, Cause.EDIT: 0.8, Cause.FAILURE: 1, Cause.TRIGGER: 1}


class Offer(NamedTuple):
    entry: Entry
    cause: Cause
    #: The words of the note that matched.
    words: Sequence[str] = ()
    #: The part of a long note that matters, if not all of it does.
    excerpt: str = ""

    @property
    def key(self) -> str:
        """What is given once a session. Two parts of one long note count separately."""
        return f"{self.entry.id}#{mark(self.excerpt)}" if self.excerpt else self.entry.id


def mark(text: str) -> int:
    """Stands for a note's words in the session's log, which must not keep what is later erased."""
    return zlib.crc32(text.casefold().encode())


def deliver(book: Notebook, offers: list[Offer], heading: str, event: Event, spent: int = 0) -> str:
    """The text of as many offers as fit, noted as being in the agent's context now."""
    if not offers:
        return ""
    from yamem.entries import display
    from yamem.entries.authorship import name_authors
    from yamem.entries.freshness import assess
    from yamem.learning import skills

    store = book.store
    # A note from the digest fires all the same, and one that came before a command still answers its error.
    seen = {
        Event.SHOWN: store.session.shown,
        Event.FIRED: store.session.fired,
        Event.CURED: store.session.cured,
    }
    offers = _unseen(book, offers, seen[event])
    if not offers:
        return ""
    entries = [offer.entry for offer in offers]
    room = store.settings.prompt_budget - spent - size(heading) - 1
    assess(book, entries)
    name_authors(book, entries)
    skills.annotate(book, entries)
    for offer in offers:
        if offer.excerpt:
            offer.entry.text, offer.entry.title, offer.entry.truncated = offer.excerpt, "", True
        display.shorten(offer.entry, room // min(len(entries), 2))
    lines = [clip(display.hit(entry), room - 1) for entry in entries]
    kept, used = [], size(heading)
    for n in fitting(lines, room):
        allowed = store.settings.session_budget * _BUDGET_SHARES.get(offers[n].cause, float("inf"))
        if lines[n] and store.session.unasked_bytes + used + size(lines[n]) < allowed:
            kept.append(n)
            used += size(lines[n]) + 1
    if not kept:
        return ""
    reasons = [[offers[n].cause, [mark(word) for word in offers[n].words]] for n in kept]
    store.record(event, ids=[offers[n].key for n in kept], reasons=reasons, bytes=used)
    return "\n".join([heading, *(lines[n] for n in kept)])


def _unseen(book: Notebook, offers: list[Offer], seen: set[str]) -> list[Offer]:
    """Each note once, with the later fact in place of one that it has changed."""
    from yamem.entries.display import is_one_statement
    from yamem.entries.freshness import later_facts

    inferred = [offer for offer in offers if offer.cause not in (Cause.TRIGGER, Cause.GUARD)]
    later = later_facts(book, [offer.entry for offer in inferred]) if inferred else {}
    found: dict[str, Offer] = {}
    for offer in offers:
        if offer.entry.id in later and is_one_statement(offer.entry):
            offer = offer._replace(entry=later[offer.entry.id], excerpt="")
        if offer.cause is Cause.GUARD or not {offer.key, offer.entry.id} & seen:
            found.setdefault(offer.key, offer)
    return list(found.values())
