"""How a trait's weight moves: one step a session, for a reason that is logged."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from yamem.learning.skills import Verdict, events_about, result_of, session_of
from yamem.learning.traits import all_traits, pressures, weight_of
from yamem.markdown import keys
from yamem.markdown.dates import days_before, read_date
from yamem.markdown.entry import Entry, EntryType
from yamem.notes.notebook import Notebook
from yamem.store import usage
from yamem.store.usage import Signal

STEP = 0.05
#: Only the owner can set a weight higher.
CEILING = 0.95
#: After this many rises in a row with no success, raising the weight is not helping, so it stops.
FUTILE_RISES = 6
#: A weight fades if the trait was not needed for this many days, though it had this many chances.
FADE_DAYS, FADE_CHANCES = 14, 3
#: What a rule has added is taken back, a step a session, after this many days without a rise.
DRIFT_DAYS = 30


class Reason(StrEnum):
    """Why a weight moved, or stayed."""

    FAILURE = "failure"
    RULE = "rule"
    SUCCESS = "success"
    NOISE = "noise"
    TIME = "time"
    #: The owner edited the weight by hand.
    OWNER = "owner"
    #: Raising the weight has not changed the agent's behaviour.
    STALLED = "stalled"


class Adjustment(NamedTuple):
    trait: Entry
    weight: float
    cause: Reason
    reason: str
    #: The outcomes behind this adjustment. They do not count again.
    outcomes: list[Entry]
    #: The `Pressure.mark` of each rule behind it. These do not count again either.
    marks: list[str]


def adjustments(book: Notebook, session: str) -> list[Adjustment]:
    traits = all_traits(book)
    ids = [trait.id for trait in traits]
    outcomes, changes = events_about(book, ids), events_about(book, ids, EntryType.WEIGHT)
    planned = (
        _adjustment(book, trait, outcomes[trait.id], changes[trait.id])
        for trait in traits
        if not any(session_of(change) == session for change in changes[trait.id])
    )
    return list(filter(None, planned))


def _adjustment(
    book: Notebook, trait: Entry, outcomes: list[Entry], changes: list[Entry]
) -> Adjustment | None:
    weight = weight_of(trait)
    used = {id for change in changes for id in keys.items(change.fields.get("derived-from"))}
    news = [event for event in outcomes if event.id not in used]
    results = [result_of(event) for event in news]
    by_hand = bool(changes) and weight_of(changes[-1]) != weight
    run = [] if by_hand or Verdict.OK in results else changes

    counted = {mark for change in changes for mark in keys.items(change.fields.get("counted"))}
    holding = pressures(book, trait)
    rules = [rule for rule in holding if rule.mark not in counted]

    def moved(steps: int, cause: Reason, reason: str) -> Adjustment:
        marks = [rule.mark for rule in rules]
        return Adjustment(trait, round(max(weight + steps * STEP, 0), 2), cause, reason, news, marks)

    if Verdict.NOISE in results and results.count(Verdict.NOISE) >= results.count(Verdict.FAILED):
        return moved(-1, Reason.NOISE, "it was called noise")
    pressure = (Reason.FAILURE, "its failure signal was seen") if Verdict.FAILED in results else None
    pressure = pressure or next(((Reason.RULE, rule.reason) for rule in rules), None)
    stalled = _is_stalled(run)
    if pressure and not stalled:
        rises = [
            change.fields.get("cause") in (Reason.FAILURE, Reason.RULE) for change in run[-FUTILE_RISES:]
        ]
        if weight + STEP > CEILING + 0.001 or (len(rises) == FUTILE_RISES and all(rises)):
            return moved(0, Reason.STALLED, f"pressure has moved nothing ({pressure[1]})")
        return moved(1, *pressure)
    if by_hand:
        return moved(0, Reason.OWNER, "set by hand")
    if Verdict.OK in results:
        return moved(0, Reason.SUCCESS, "it helped")
    dated = [trait.date, trait.fields.get("as-of"), *(change.date for change in changes[-1:])]
    last = max(filter(None, map(read_date, dated)), default=None)
    if last is None:
        return moved(0, Reason.OWNER, "first seen")
    if not holding and _is_above_baseline(changes, days_before(book.store.today, DRIFT_DAYS)):
        return moved(-1, Reason.TIME, "the rule that raised it has long stopped holding")
    if weight > 0 and not holding and _was_not_needed(book, trait, last):
        return moved(-1, Reason.TIME, "sessions have lately checked their work unasked")
    return None


def _is_above_baseline(changes: list[Entry], lately: date) -> bool:
    """Whether rules have raised it since the owner last set it, though not lately, and that is not undone."""
    raised = 0
    for change in changes:
        cause = change.fields.get("cause")
        if cause in (Reason.RULE, Reason.FAILURE, Reason.STALLED) and (change.date or "") >= str(lately):
            return False
        step = (cause == Reason.RULE) - (cause in (Reason.TIME, Reason.NOISE))
        raised = 0 if cause == Reason.OWNER else max(raised + step, 0)
    return raised > 0


def _was_not_needed(book: Notebook, trait: Entry, since: date) -> bool:
    """Whether sessions have lately checked their work without the trait's reminder.

    The hooks can see that only for a `when: stop` trait. Any other trait fades when it is called noise.
    """
    store, lately = book.store, days_before(book.store.today, FADE_DAYS)
    at_stop = any(keys.split_trigger(line)[0] == "stop" for line in trait.fields.get("when", "").splitlines())
    chances = usage.signals_since(store, Signal.CHECKED_DONE, since)
    return (
        at_stop
        and since <= lately
        and len(chances) >= FADE_CHANCES
        and not usage.signals_since(store, Signal.UNCHECKED_DONE, lately)
    )


def _is_stalled(changes: list[Entry]) -> bool:
    return bool(changes) and changes[-1].fields.get("cause") == Reason.STALLED


def stalled_traits(book: Notebook) -> list[Entry]:
    """Traits whose weight stopped rising because that did not help. The owner must decide on them."""
    traits = all_traits(book)
    changes = events_about(book, (trait.id for trait in traits), EntryType.WEIGHT)
    return [
        trait
        for trait in traits
        if _is_stalled(changes[trait.id]) and weight_of(changes[trait.id][-1]) == weight_of(trait)
    ]
