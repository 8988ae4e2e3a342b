"""Writing what was learned: outcomes, how checks ended, and the state derived from them. It runs nothing."""

import contextlib
import os
import time
import zlib
from collections.abc import Iterator

from yamem.errors import YamemError
from yamem.learning import skills, weights
from yamem.learning.skills import Stage, Verdict, events_about, is_observed, result_of, session_of
from yamem.learning.traits import weight_of
from yamem.learning.weights import Reason
from yamem.markdown.entry import KNOW_HOW, Entry, EntryType, Freshness, Role
from yamem.markdown.keys import Fields
from yamem.notes import diary, moves
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.store import locate, usage
from yamem.store.git import Git
from yamem.store.sessions import Event
from yamem.store.store import Store
from yamem.store.usage import Signal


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


def _pass_file(entry: Entry) -> str:
    """The file in `.local` that holds the time of the last pass.

    The diary is not trusted with this, because anyone can write there that a check has passed.
    """
    check = " ".join(entry.fields.get("check", "").split())
    return f"passed-{zlib.crc32(f'{entry.id} {check}'.encode()):08x}"


def observe(
    tx: Transaction, entry: Entry, result: Verdict, summary: str, begun: Entry | None = None
) -> Entry:
    """Record how the entry's commands ended. `begun` is the `unknown` outcome that was written before.

    What they printed is left out, because the diary goes to git.
    """
    tx.may_observe = True
    if begun:
        moves.remove(tx, [begun])
    moves.stamp(tx, entry)
    fields = {"certainty": "observed"}
    # An agent may run the tests twenty times in a session. The diary needs only each change of result.
    same_session = (
        e for e in events_about(tx, [entry.id])[entry.id] if session_of(e) == tx.store.session_key
    )
    last = [] if begun else [e for e in same_session if is_observed(e)][-1:]
    outcome = last[0] if last and result_of(last[0]) == result else record(tx, entry, result, summary, fields)
    has_passed = result is Verdict.OK and "check" in entry.fields
    if has_passed and not entry.is_task and entry.type not in KNOW_HOW:
        moves.update(tx, entry, {"verified": str(tx.store.today)})
    if entry.is_task:
        tx.store.write_local(_pass_file(entry), str(time.time()) if has_passed else "")
    return outcome


def fields_for_finishing(book: Notebook, task: Entry, unchecked: bool) -> Fields:
    """Refuses a task whose check has not passed since the last edit, unless `unchecked` admits that."""
    if "check" not in task.fields or not (reason := _why_unchecked(book.store, task)):
        return {}
    if not unchecked:
        raise YamemError(
            f"Not done: the check of [{task.id}] {reason}. Run `{task.fields['check']}` or "
            f"`yamem run {task.id}`. To finish without it, add `--unchecked`, which is recorded."
        )
    usage.note_signal(book.store, Signal.UNCHECKED_DONE, task.id)
    return {"unchecked": "true"}


def _why_unchecked(store: Store, task: Entry) -> str:
    try:
        passed = float(store.read_local(_pass_file(task)))
    except ValueError:
        return "has not passed"
    edit = store.session.last.get(Event.EDIT, {})
    if edit.get("clock", 0) > passed and not edit.get("found"):
        return "last passed before this session's latest edit"
    for path in _project_paths(store):
        with contextlib.suppress(OSError):
            if os.lstat(path).st_mtime > passed:
                return f"last passed before {os.path.relpath(path, store.project)} changed"
    return ""


def _project_paths(store: Store) -> Iterator[str]:
    """The project's files and folders. A folder's time changes when a file in it is deleted."""
    if locate.checkout_of(store.project):
        listed = Git(store.project).ask("ls-files", "-z", "-co", "--exclude-standard").split("\0")
        paths = [store.project / name for name in listed if name]
    else:
        paths = [path for path in store.project.rglob("*") if path.is_file()]
    paths = [path for path in paths if not path.is_relative_to(store.root)]
    yield from map(str, [*paths, store.project, *{path.parent for path in paths}])
