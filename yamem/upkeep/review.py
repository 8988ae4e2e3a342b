"""`yamem review`: the person's weekly page."""

import contextlib

from yamem.learning import skills, weights
from yamem.markdown import wording
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import KNOW_HOW, Role, TaskStatus
from yamem.notes import authorship
from yamem.notes.freshness import MAY_BE_IN_DOUBT, assess
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.store import undo
from yamem.tasks import backlog
from yamem.upkeep.report import Item, Report, about


def review(book: Notebook, since: str) -> Report:
    set_lately, committed_lately = _edited_since(book, since), authorship.edited_since(book, since)
    may_be_listed = (
        MAY_BE_IN_DOUBT
        | where.type(*KNOW_HOW)
        | where.id(*set_lately, *committed_lately)
        | where.field_since(since, "created", "updated", "verified", "as-of", "completed")
    )
    roles = (role for role in Role if role not in (Role.DIARY, Role.ARTEFACT))
    entries = book.index.entries(where.OWN & where.role(*roles) & may_be_listed)
    assess(book, entries)
    skills.annotate(book, entries)

    def recent(entry: Entry, *keys: str) -> bool:
        return any(wording.iso(entry.fields.get(key)) >= since for key in keys)

    live = [e for e in entries if e.role != Role.ARCHIVE]
    added = [e for e in live if recent(e, "created")]
    edited = set_lately | (committed_lately - {e.id for e in added})
    new_ids = {e.id for e in entries if recent(e, "created", "updated")}
    decisions = [about(trait, "keeps pressing and nothing changes; keep, reword or retire it?")
                 for trait in weights.stalled_traits(book)]  # fmt: skip
    for label, question in _QUESTIONS.items():
        decisions += (about(e, question, "self" * (label == "SUSPENDED")) for e in live if label in e.labels)
    for task in backlog.list_tasks(book, ""):
        if "" < wording.iso(task.fields.get("due")) < str(book.store.today):
            decisions.append(about(task, f"was due on {task.fields['due']}"))
        elif task.status == TaskStatus.WAITING:
            decisions.append(about(task, f"waits for {task.fields.get('blocker', 'something')}"))
    return Report(
        f"Review since {since}",
        {
            "added": [about(e) for e in added],
            "changed": [
                about(e) for e in live if e.id in edited or recent(e, "updated", "verified", "as-of")
            ],
            "superseded": [
                about(e, e.labels["HISTORICAL"])
                for e in entries
                if e.fields.get("superseded-by") in new_ids | edited or recent(e, "forgotten")
            ],
            "finished": [about(e, e.status or "") for e in entries if e.is_task and recent(e, "completed")],
            "stale": _labelled(live, "CHANGED", "STALE", "HISTORICAL"),
            "contradictory": _labelled(live, "CONTRADICTED"),
            "for_you_to_decide": decisions,
        },
    )


def _labelled(entries: list[Entry], *labels: str) -> list[Item]:
    return [
        about(entry, entry.labels[label]) for entry in entries for label in labels if label in entry.labels
    ]


_QUESTIONS = {
    "SUSPENDED": "failed twice in a row; mend or retire it?",
    "RECHECK": "not confirmed for long; does it still work?",
    "ASSUMED": "only assumed; is it true?",
    "HYPOTHESIS": "a hypothesis; is it true?",
}


def _edited_since(book: Notebook, since: str) -> set[str]:
    """`set` leaves no date in the file, but this checkout's undo records have one."""
    with contextlib.suppress(OSError):
        return {id for record in undo.history(book.store) if record.day >= since for id in record.edited}
    return set()
