"""Derives the stage of a lesson or recipe from its outcomes. A `stage` typed in the file is ignored."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from yamem.markdown.dates import days_before
from yamem.markdown.entry import KNOW_HOW, UNCONFIRMED, Entry, EntryType, Freshness
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.search.index import Order


class Verdict(StrEnum):
    """How following an entry turned out."""

    OK = "ok"
    FAILED = "failed"
    NOISE = "noise"
    UNKNOWN = "unknown"


class Stage(StrEnum):
    CANDIDATE = "candidate"
    VALIDATED = "validated"
    ACTIVE = "active"
    REFLEX = "reflex"
    SUSPENDED = "suspended"
    RETIRED = "retired"


#: Each stage, and how many successes in other sessions it takes.
LADDER = ((Stage.CANDIDATE, 0), (Stage.VALIDATED, 2), (Stage.ACTIVE, 3), (Stage.REFLEX, 5))
RECHECK_DAYS = 90
_BOOSTS = {
    Stage.VALIDATED: 1.15,
    Stage.ACTIVE: 1.3,
    Stage.REFLEX: 1.4,
    Stage.SUSPENDED: 0.8,
    Stage.RETIRED: 0.5,
}


class Standing(NamedTuple):
    stage: Stage
    worked: int
    tried: int
    last_success: str
    #: How many of the tries yamem saw for itself.
    observed: int


def session_of(entry: Entry) -> str:
    """The `Store.session_key` of whoever wrote it."""
    return entry.fields.get("session") or entry.date or ""


def result_of(event: Entry) -> str:
    return event.fields.get("result", "").lower()


def is_observed(event: Entry) -> bool:
    """Whether yamem saw the command end, unlike an outcome that an agent or a person reported."""
    return event.fields.get("certainty", "").lower() == "observed"


def events_about(
    book: Notebook, ids: Iterable[str], kind: EntryType = EntryType.OUTCOME
) -> dict[str, list[Entry]]:
    """Each entry's events, oldest first."""
    found: dict[str, list[Entry]] = {id: [] for id in ids}
    for event in book.index.entries(where.links_to(found, "of"), Order.OLDEST_FIRST) if found else ():
        # An agent with only file tools may leave the type out.
        if (event.type or EntryType.OUTCOME) == kind and event.fields["of"] in found:
            found[event.fields["of"]].append(event)
    return found


def standing(entry: Entry, outcomes: list[Entry]) -> Standing:
    verdicts: dict[str, Entry] = {}
    for event in outcomes:
        session, seen = session_of(event), is_observed(event)
        # Only a session's last outcome counts. One that was reported, and not observed, is ignored if the
        # session has an observed one, or if the session wrote the entry itself.
        may_count = seen or not (
            session == session_of(entry) or (session in verdicts and is_observed(verdicts[session]))
        )
        if result_of(event) in (Verdict.OK, Verdict.FAILED) and may_count:
            verdicts.pop(session, None)
            verdicts[session] = event
    results = [result_of(event) for event in verdicts.values()]
    seen_ok = sum(is_observed(event) and result_of(event) == Verdict.OK for event in verdicts.values())
    may_be_reflex = seen_ok >= LADDER[-1][1] if "run" in entry.fields else "when" in entry.fields
    ladder = LADDER if may_be_reflex else LADDER[:-1]

    def step(successes: int) -> int:
        return sum(successes >= needed for _, needed in ladder) - 1

    successes = 0
    for result in [*results, *([Verdict.FAILED] if entry.freshness == Freshness.CHANGED else [])]:
        successes = successes + 1 if result == Verdict.OK else ladder[max(step(successes) - 1, 0)][1]
    stage = (
        Stage.SUSPENDED if results[-2:] == [Verdict.FAILED, Verdict.FAILED] else ladder[step(successes)][0]
    )
    tries = [e for e in outcomes if result_of(e) != Verdict.NOISE and e.fields.get("certainty") != "unknown"]
    told = list(map(result_of, tries))
    last = max(
        (event.date or "" for event in verdicts.values() if result_of(event) == Verdict.OK), default=""
    )
    return Standing(
        Stage.RETIRED if "retired" in entry.fields else stage,
        told.count(Verdict.OK),
        len(told),
        last,
        sum(map(is_observed, tries)),
    )


def annotate(book: Notebook, entries: Iterable[Entry]) -> None:
    """Give lessons and recipes their `stage` and `record`."""
    for other, its_entries in book.elsewhere(entries := list(entries)):
        annotate(other, its_entries)
    wanted = [e for e in entries if e.type in KNOW_HOW and not stage_of(e) and UNCONFIRMED not in e.labels]
    if not wanted:
        return
    assess(book, [entry for entry in wanted if "evidence" in entry.fields])
    outcomes = events_about(book, (entry.id for entry in wanted))
    for entry in wanted:
        stage, worked, tried, last, observed = standing(entry, outcomes[entry.id])
        kinds = {"observed": observed, "reported": tried - observed}
        how = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
        record = (
            f"{stage}, worked {worked} of {tried} ({how}); after use: `yamem outcome {entry.id} ok|failed`"
        )
        entry.derive({"stage": stage.value} | ({"record": record} if tried else {}))
        if stage in (Stage.SUSPENDED, Stage.RETIRED):
            entry.labels[stage.upper()] = "It failed twice in a row." if stage == Stage.SUSPENDED else ""
        confirmed = max(last, entry.fields.get("verified", "")[:10])
        since = days_before(book.store.today, RECHECK_DAYS)
        if stage == Stage.REFLEX and confirmed < str(since):
            entry.labels["RECHECK"] = f"Not confirmed since {confirmed}; check that it still works."


def stage_of(entry: Entry) -> Stage | None:
    """What `annotate` derived. A `stage` that the file claims does not count."""
    return Stage(entry.derived["stage"]) if "stage" in entry.derived else None


def boost(entry: Entry) -> float:
    return _BOOSTS.get(stage_of(entry) or Stage.CANDIDATE, 1)
