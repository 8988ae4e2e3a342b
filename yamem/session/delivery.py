"""Words the notes that an agent did not ask for, gives each once within the budgets, and records that."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from yamem.budget import clip, clip_characters, fitting, one_line, size
from yamem.learning import skills
from yamem.markdown import links
from yamem.markdown.entry import Entry, Role
from yamem.notes import display
from yamem.notes.authorship import name_authors
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.session.moment import Cause
from yamem.session.past import Lead
from yamem.store.sessions import Event, SessionLog
from yamem.store.store import Store

#: How much of the session's budget may be spent before each cause falls silent. The surer ones last longer,
#: so that a talkative morning cannot keep the cure of an error from the afternoon.
_BUDGET_SHARES = {Cause.PROMPT: 0.6, Cause.COMMAND: 0.8, Cause.READ: 0.8, Cause.EDIT: 0.8}
_HEADING = "yamem: notes that may bear on this (`yamem show ID` opens one). The user's words win."
_FAILURE_HEADING = "yamem: notes that may bear on this error (`yamem show ID` opens one)."
#: A guard's reason is given even if the budgets are smaller than this.
_LEAST_GUARD_BYTES = 1000


class Offer(NamedTuple):
    entry: Entry
    cause: Cause
    #: False for a one-line lead.
    is_whole: bool = True
    #: The stems that it shares with the moment.
    words: Sequence[str] = ()


def mark(text: str) -> int:
    """Stands for a note's words in the session's log, which must not keep what is later erased."""
    return zlib.crc32(text.casefold().encode())


def deliver(book: Notebook, offers: list[Offer], cause: Cause, heading: str = "") -> str:
    """The text of as many offers as fit, noted as being in the agent's context now."""
    store = book.store
    if not (offers := _unseen(store.session, offers, cause)):
        return ""
    entries = [offer.entry for offer in offers]
    assess(book, entries)
    name_authors(book, entries)
    skills.annotate(book, entries)
    lines = [store.say(heading or (_FAILURE_HEADING if cause is Cause.FAILURE else _HEADING))]
    given, used = [], size(lines[0])
    for offer in offers:
        room = _room(store, offer.cause) - used - 1
        if offer.cause is Cause.GUARD:
            room = max(room // len(offers), _LEAST_GUARD_BYTES)
        elif offer.is_whole and offer is not offers[-1]:
            room = room * 3 // 4  # the leads after it must fit too
        line = _whole(book, offer.entry, room) if offer.is_whole else ""
        if offer.cause is Cause.GUARD:
            line = clip(line, room)
        elif not line or size(line) > room:
            line, offer = _lead(book, offer.entry), offer._replace(is_whole=display.is_short(offer.entry))
        if size(line) <= room:
            lines.append(line)
            given.append(offer)
            used += size(line) + 1
    if not given:
        return ""
    store.record(
        Event.SHOWN if cause is Cause.PROMPT else Event.FIRED,
        ids=[_key(offer.entry) for offer in given if offer.is_whole],
        leads=[_key(offer.entry) for offer in given if not offer.is_whole],
        reasons={_key(o.entry): [o.cause, [mark(word) for word in o.words[:8]]] for o in given},
        bytes=used,
    )
    return "\n".join(lines)


def deliver_leads(store: Store, leads: list[Lead], cause: Cause) -> str:
    """The same for leads to past conversations and commits."""
    heading = store.say(
        "yamem: this came up before. If it may have been decided there, read it before you act."
    )
    new = [lead for lead in leads if lead.key not in store.session.led]
    given = [new[n] for n in fitting([lead.text for lead in new], _room(store, cause) - size(heading))]
    text = "\n".join([heading, *(lead.text for lead in given)]) if given else ""
    if given:
        reasons = {lead.record.id: [cause, []] for lead in given}
        store.record(
            Event.SHOWN, ids=[], leads=[lead.key for lead in given], reasons=reasons, bytes=size(text)
        )
    return text


def _room(store: Store, cause: Cause) -> int:
    left = store.settings.session_budget * _BUDGET_SHARES.get(cause, 1) - store.session.unasked_bytes
    return int(min(store.settings.prompt_budget, left))


def _key(entry: Entry) -> str:
    """What is given once in a session. Two passages of one long note count separately."""
    return f"{entry.id}#{entry.line}" if entry.truncated else entry.id


def _unseen(session: SessionLog, offers: list[Offer], cause: Cause) -> list[Offer]:
    """A note that the agent already has is recalled to it once, in a line, when an action surely needs it."""
    found: dict[str, Offer] = {}
    for offer in offers:
        key = _key(offer.entry)
        is_known = not {key, offer.entry.id}.isdisjoint(session.shown)
        if offer.cause is Cause.GUARD:
            found[key] = offer
        elif key in session.fired or (is_known and (cause is Cause.PROMPT or not offer.is_whole)):
            continue
        elif offer.cause is Cause.TRIGGER or (offer.is_whole and not is_known and key not in session.opened):
            found.setdefault(key, offer)
        elif key not in session.led:
            found.setdefault(key, offer._replace(is_whole=False))
    return list(found.values())


def _whole(book: Notebook, entry: Entry, room: int) -> str:
    about = clip_characters(one_line(entry.fields.get("description", "")), display.LEAD_CHARACTERS)
    about = "" if about.removesuffix("…") in one_line(entry.text) else about
    if room > size(about) + display.LEAD_CHARACTERS:
        entry = display.shortened(entry, room - size(about) - 4)
    return display.hit(entry, about, say=book.store.say)


def _lead(book: Notebook, entry: Entry) -> str:
    """It begins with the topic's name, by which the agent can open all the notes around it."""
    path, about = links.index_line(entry.path, entry.text) if entry.role == Role.FACTS else ("", "")
    place = book.store.place(path or entry.path)
    if path and place.role == Role.TOPIC:
        return (
            f"- {place.name}: {clip_characters(one_line(about or entry.text), display.LEAD_CHARACTERS // 2)}"
        )
    topic = f"{place.name}: " if entry.role == place.role == Role.TOPIC else ""
    day = entry.date if entry.role in (Role.DIARY, Role.ARTEFACT) else None
    return display.line(
        entry, display.box(entry) + topic + display.opening(entry), day or "", say=book.store.say
    )
