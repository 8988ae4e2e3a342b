"""`yamem review`: the person's weekly page of findings, under headings."""

import contextlib
from collections import Counter
from typing import Any, NamedTuple

from yamem.budget import clip, fitting, one_line
from yamem.learning import skills, weights
from yamem.markdown import wording
from yamem.markdown.entry import KNOW_HOW, Entry, Role, TaskStatus
from yamem.notes import authorship
from yamem.notes.display import counted
from yamem.notes.freshness import MAY_BE_IN_DOUBT, assess
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.store import undo
from yamem.tasks import backlog

SECTION_BYTES = 2500


class Item(NamedTuple):
    text: str
    #: The entries that show it.
    entries: list[Entry]
    #: The command that prints it, if that is not the report's own. Programs get it from both.
    printed_by: str = ""

    def __str__(self) -> str:
        places = [f"[{entry.id}] {entry.path}:{entry.line}" for entry in self.entries[:3]]
        return f"- {clip(one_line(self.text), 400)} {', '.join(places)}".rstrip()


def about(entry: Entry, remark: str = "", printed_by: str = "") -> Item:
    scope = f" ({entry.scope})" if entry.scope else ""
    return Item(
        f"{entry.title.rstrip('.') if remark else entry.title}{scope}{remark and f': {remark}'}",
        [entry],
        printed_by,
    )


class Report(NamedTuple):
    title: str
    #: By JSON key. A heading is its key, in words.
    sections: dict[str, list[Item]]

    @property
    def text(self) -> str:
        parts = [self.title]
        for key, items in self.sections.items():
            lines = [str(item) for item in items if not item.printed_by]
            kept = [lines[n] for n in fitting(lines, SECTION_BYTES)]
            more = (
                [f"Not shown: {counted(len(lines) - len(kept), 'line')} (`--json`)."] if kept != lines else []
            )
            if lines:
                parts.append("\n".join([f"## {key.replace('_', ' ').capitalize()}", *kept, *more]))
        others = Counter(item.printed_by for items in self.sections.values() for item in items)
        parts += (f"See also `yamem {name}`: {counted(n, 'line')}." for name, n in others.items() if name)
        return "\n\n".join(parts if len(parts) > 1 else [*parts, "Nothing to report yet."])

    def to_json(self) -> dict[str, Any]:
        return {
            key: [{"text": item.text, "entries": [e.to_json() for e in item.entries]} for item in items]
            for key, items in self.sections.items()
        }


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
