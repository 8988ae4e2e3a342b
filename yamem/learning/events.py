"""Writing what was learned: outcomes, and the state that is derived from them."""

from yamem.errors import YamemError
from yamem.learning import skills, weights
from yamem.learning.skills import Stage, Verdict
from yamem.learning.traits import weight_of
from yamem.learning.weights import Reason
from yamem.markdown.entry import Entry
from yamem.markdown.keys import Fields
from yamem.markdown.kinds import KNOW_HOW, EntryType, Freshness, Role
from yamem.notes import diary, moves
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.store.git import Git


def _about(entry: Entry, kind: EntryType) -> Fields:
    """The fields of a diary event about an entry. It takes the entry's scope and privacy."""
    return {"type": kind, "of": entry.id, "scope": entry.scope, "private": "true" if entry.private else ""}


def outcome(tx: Transaction, reference: str, result: str, text: str, fields: Fields) -> Entry:
    if result not in tuple(Verdict):
        raise YamemError(f"A result is one of {', '.join(Verdict)}.")
    if fields.keys() & {"of", "result"}:
        raise YamemError("An outcome's `of` and `result` cannot be given as fields.")
    return record(tx, tx.find(reference), result, text, fields)


def record(tx: Transaction, entry: Entry, result: str, text: str, fields: Fields) -> Entry:
    own = _about(entry, EntryType.OUTCOME) | {"result": result}
    own["scope"] = tx.store.session.scope or entry.scope
    return diary.log(tx, text or f"Outcome: {result}", own | fields)


def unanswered(book: Notebook) -> list[Entry]:
    """The lessons, recipes and traits that fired in this session, and on which it has not reported."""
    ids = {key.partition("#")[0] for key in book.store.session.ever_fired}
    fired = book.current(where.id(*ids) & where.type(*KNOW_HOW, EntryType.TRAIT)) if ids else []
    outcomes = skills.events_about(book, (entry.id for entry in fired))
    return [e for e in fired if book.store.session_key not in map(skills.session_of, outcomes[e.id])]


def settle(tx: Transaction, results: dict[str, str]) -> list[str]:
    """Record what a session reports. Returns the ids that fired with no report, which get `unknown`."""
    answered = {outcome(tx, reference, result, "", {}).fields["of"] for reference, result in results.items()}
    silent = [entry for entry in unanswered(tx) if entry.id not in answered]
    for entry in silent:
        record(tx, entry, Verdict.UNKNOWN, "No outcome was reported", {"certainty": "unknown"})
    return [entry.id for entry in silent]


def write_back(tx: Transaction, session: str) -> list[str]:
    """Write stages and weights into the files, for agents that read them directly. Returns the changes."""
    today = str(tx.store.today)
    told = []
    for step in weights.adjustments(tx, session):
        old, new = f"{weight_of(step.trait):g}", f"{step.weight:g}"
        text = f"Weight {old} → {new}: {step.reason}" if old != new else f"Weight stays {new}: {step.reason}"
        used = ", ".join(event.id for event in step.outcomes)
        fields = {"weight": new, "cause": step.cause, "derived-from": used, "counted": ", ".join(step.marks)}
        if session != tx.store.session_key:
            fields["session"] = session
        moves.update(tx, step.trait, {"weight": new, "as-of": today})
        diary.log(tx, text, _about(step.trait, EntryType.WEIGHT) | fields)
        told += [f"{step.trait.title} [{step.trait.id}]: {text}."] if step.cause is not Reason.OWNER else []

    _mark_gone_evidence(tx)
    entries = tx.current(where.type(*KNOW_HOW) & ~where.role(Role.SOUL))
    skills.annotate(tx, entries)
    moved = [e for e in entries if e.derived["stage"] != e.stored.get("stage", Stage.CANDIDATE)]
    moves.update_all(tx, {entry: {"stage": entry.derived["stage"], "as-of": today} for entry in moved})
    return told + [f"{entry.title} [{entry.id}] is now {entry.derived['stage']}." for entry in moved]


def _mark_gone_evidence(tx: Transaction) -> None:
    """Only once the change is committed: while a file is being edited, the value may yet come back."""
    notes = tx.current(where.has_field("evidence") & where.role(Role.FACTS, Role.TOPIC))
    assess(tx, notes)
    differing = [e for e in notes if (e.freshness == Freshness.CHANGED) != ("evidence-gone" in e.stored)]
    edited = (
        Git(tx.store.project).ask("diff", "--name-only", "--relative", "HEAD").splitlines()
        if differing
        else []
    )
    settled = (e for e in differing if not any(path in e.fields["evidence"] for path in edited))
    moves.update_all(
        tx,
        {e: {"evidence-gone": "" if "evidence-gone" in e.stored else str(tx.store.today)} for e in settled},
    )
