"""The read path: from a prompt, a tool or a failure to a whole note, a one-line lead, or silence."""

import math

from yamem.learning import triggers
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.notes import display, scopes
from yamem.notes.freshness import contradictions, remark, rivals
from yamem.notes.notebook import Notebook
from yamem.notes.sources import usable
from yamem.search import thresholds, where
from yamem.search.filters import Outside
from yamem.search.terms import stems
from yamem.session import past
from yamem.session.delivery import Offer, deliver, deliver_leads
from yamem.session.matches import Match, search
from yamem.session.moment import Cause, Moment
from yamem.store import history
from yamem.store.sessions import Event
from yamem.store.usage import record_use

#: In each source this many passages are ranked, and the best few of them are read.
RANKED, READ = 100, 12
#: These record what yamem or a session did. They hold no advice.
_RECORDS = (EntryType.HANDOFF, EntryType.OUTCOME, EntryType.WEIGHT, EntryType.ROLE, EntryType.TIDY)
_MARGINS = {Cause.PROMPT: 1, Cause.FAILURE: thresholds.ERROR_MARGIN}


def notes_for(book: Notebook, moment: Moment) -> str:
    """What the agent is told at this moment."""
    offers = [Offer(entry, Cause.TRIGGER) for entry in triggered(book, moment)]
    offers += _fitted(candidates(book, moment), moment)
    if moment.cause is not Cause.PROMPT:
        record_use(book.store, {offer.entry.id for offer in offers if offer.is_whole})
    told = deliver(book, _with_companions(book, offers), moment.cause)
    return "\n".join(
        filter(None, [told, _from_the_past(book, moment), "" if offers else _in_another_scope(book, moment)])
    )


def triggered(book: Notebook, moment: Moment) -> list[Entry]:
    """The entries whose `when` line fits."""
    if moment.cause is Cause.FAILURE:
        return []
    prompt = moment.words if moment.cause is Cause.PROMPT else ""
    sources = book.sources
    found = (e for one in sources for e in triggers.matching(one, prompt, moment.command, moment.paths))
    return [entry for entry in found if usable(book, entry)]


def candidates(book: Notebook, moment: Moment, outside: Outside | None = None) -> list[Match]:
    """The possible matches, the best first. A strength is scaled so that it means the same for each cause."""
    if not (said := set(stems(moment.words))) or (moment.cause is Cause.PROMPT and len(said) < 2):
        return []
    request = "" if moment.cause is Cause.PROMPT else history.last_request(book.store)
    within = book.visible(scopes.reading_scope(book, None))._replace(unasked=True, outside=outside)
    margin, found = _MARGINS.get(moment.cause, thresholds.ACTION_MARGIN), []
    matches = search(book, moment.words, within, RANKED, READ, request)
    naming = [match for match in matches if moment.is_named_in(match.entry.text)]
    for match in matches:
        is_named, ranked = match in naming, match.ranked
        gain = thresholds.NAMED / math.sqrt(len(naming)) if is_named else 0  # a name that many have says less
        ranked = ranked._replace(score=ranked.score + gain, strength=(ranked.strength + gain) / margin)
        # An agent reads many files, and one word may be shared by chance unless somebody asks about it.
        is_telling = moment.cause is not Cause.READ and (len(ranked.words) > 1 or "?" in moment.words[-2:])
        if (
            (is_named or is_telling)
            and ranked.strength >= thresholds.POSSIBLE
            and _may_come(match.entry, moment)
        ):
            found.append(match._replace(ranked=ranked))
    return sorted(found, key=lambda match: -match.ranked.score)


def _may_come(entry: Entry, moment: Moment) -> bool:
    is_action = moment.cause not in (Cause.PROMPT, Cause.FAILURE)
    if is_action and ("when" in entry.fields or entry.bank):  # a `when` line says by itself when it fires
        return False
    return entry.type not in _RECORDS and entry.fields.keys().isdisjoint(("sample", "retired", "stranger"))


def _fitted(matches: list[Match], moment: Moment) -> list[Offer]:
    """Only the best few count, so that a repeated command does not dredge up ever weaker matches."""
    offers: list[Offer] = []
    for place, (entry, source, ranked) in enumerate(matches):
        share, leads = ranked.score / matches[0].ranked.score, [o for o in offers if not o.is_whole]
        # A wrong note costs as much as it is long, so a long one needs a better match.
        needed = thresholds.SURE + len(entry.text) / thresholds.CHARACTERS_FOR_A_WORD
        if ranked.strength >= needed and share >= thresholds.WHOLE_SHARE and place < thresholds.MOST_WHOLE:
            offers.append(Offer(_with_its_end(source, entry, ranked.row), moment.cause, True, ranked.words))
        elif share >= thresholds.LEAD_SHARE and len(leads) < thresholds.MOST_LEADS:
            is_led_to = any(o.entry.path == entry.path for o in leads if entry.role == Role.TOPIC)
            if display.is_short(entry) or not is_led_to:
                offers.append(Offer(entry, moment.cause, False, ranked.words))
    return offers


def _with_its_end(source: Notebook, passage: Entry, row: int) -> Entry:
    """A long note is indexed in passages, and its cure may stand in those after the one that matched."""
    parts = (
        source.index.passages(where.id(passage.id) & where.path(passage.path)) if passage.truncated else {}
    )
    if 0 < len(rest := [parts[one].text for one in sorted(parts) if one >= row]) <= 3:
        return passage.excerpt("\n".join(rest), truncated=len(rest) < len(parts))
    return passage


def _with_companions(book: Notebook, offers: list[Offer]) -> list[Offer]:
    """After each of the first notes, a lead to what it should not be read without."""
    offered, found = {offer.entry.id: offer.entry for offer in offers}, []
    for place, offer in enumerate(offers):
        found.append(offer)
        if place >= thresholds.MOST_WHOLE:
            continue
        entry = offer.entry
        others = [*filter(None, map(book.by_id, contradictions(book).get(entry.id, ())))]
        others = [e for e in others if book.current(where.id(e.id), scopes.reading_scope(book, None))]
        for rival in [] if others else [one for one in rivals(book, entry) if usable(book, one)][:1]:
            remark(entry, offered.get(rival.id, rival))
            others.append(rival)
        if offer.cause is Cause.FAILURE and entry.role in (Role.DIARY, Role.ARTEFACT) and offer.is_whole:
            # A diary or a journal often has the error in one entry and what worked in the next.
            later = where.path(entry.path) & ~where.starts_by_line(entry.line) & ~where.type(*_RECORDS)
            others += book.current(later, scopes.reading_scope(book, None))[:1]
        found += (Offer(other, offer.cause, is_whole=False) for other in others if other.id not in offered)
    return found


def _from_the_past(book: Notebook, moment: Moment) -> str:
    """Leads to conversations and commits. They say that something is there, and claim nothing."""
    is_error = moment.cause is Cause.FAILURE
    if not (is_error or moment.cause is Cause.PROMPT) or len(set(stems(moment.words))) < 2:
        return ""
    within = book.visible(scopes.reading_scope(book, None))._replace(unasked=True)
    return deliver_leads(
        book.store, past.leads(book, moment.words, within, thresholds.PAST, is_error), moment.cause
    )


def _in_another_scope(book: Notebook, moment: Moment) -> str:
    """One client's words never reach another's work unasked, so this says only that there are some."""
    store = book.store
    if not store.session.scope or moment.cause not in (Cause.PROMPT, Cause.FAILURE):
        return ""
    matches = candidates(book, moment, Outside.KNOW_HOW)
    sure = [match.entry.id for match in matches[:1] if match.ranked.strength >= thresholds.SURE]
    if not sure or sure[0] in store.session.led:
        return ""
    store.record(Event.SHOWN, ids=[], leads=sure)
    return store.say(
        'yamem: another scope has a lesson that may fit. To ask: `yamem recall --analogies "WORDS"`.'
    )
