"""What is sent to the model: tidy's open questions and the history that it has not read, in batches."""

import contextlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from yamem.budget import clip, size
from yamem.markdown.entry import Entry
from yamem.notes.freshness import contradictions
from yamem.notes.notebook import Notebook
from yamem.notes.privacy import private_words
from yamem.search.shell import only_looks
from yamem.store import files, history
from yamem.store.history import Kind, Record
from yamem.store.store import Store
from yamem.upkeep.tidy_requests import requests
from yamem.upkeep.tidy_steps import StepKind

BATCH_BYTES = 24_000
NOTE_BYTES, MOST_NOTES = 1500, 8
_HEADINGS = {
    StepKind.DUPLICATE: "Notes that may say the same",
    StepKind.CONTRADICTION: "Notes that may contradict each other",
    StepKind.SUBJECT: "Diary entries on one subject",
}
#: How many records of each `DAY/SESSION` have been read, and 1 for each `question/HASH` that was asked.
Bookmarks = dict[str, int]


class Item(NamedTuple):
    """One record of a session, or one question with its notes."""

    heading: str
    text: str
    scope: str
    #: The bookmark's name, and its value once this item has been read.
    bookmark: tuple[str, int]
    record: Record | None = None
    notes: tuple[Entry, ...] = ()
    #: True if the model's answer is to replace the notes. False for diary entries, which stay.
    replaces: bool = False


@dataclass
class Batch:
    """One request. It keeps to one scope, so that nothing about one client is proposed for another."""

    items: list[Item] = field(default_factory=list)
    text: str = ""

    def addition(self, item: Item) -> str:
        continues = item.record and self.items and self.items[-1].bookmark[0] == item.bookmark[0]
        return f"{item.text}\n" if continues else f"\n# {item.heading}\n{item.text}\n"


def read_bookmarks(store: Store, since: str) -> Bookmarks:
    """With `since`, the days from then on and all questions count as unread."""
    with contextlib.suppress(ValueError, TypeError, AttributeError):
        saved = json.loads(history.text_of(store.history_folder / history.DISTILLED))
        # A session's bookmark starts with its day, so `question/…` sorts after all of them, and `~` after
        # that.
        first, end = history.first_day(store), since or "~"
        return {name: int(count) for name, count in saved.items() if first <= name < end}
    return {}


def write_bookmarks(store: Store, bookmarks: Bookmarks) -> None:
    files.replace(history.private_file(store, history.DISTILLED), json.dumps(bookmarks).encode())


def sessions(book: Notebook, bookmarks: Bookmarks, since: str) -> Iterator[Item]:
    """The unread records, from the newest day back. A turn that the user called private is left out."""
    for file in history.all_files(book.store):
        if (day := file.parent.name) < since:
            break
        name, is_private = f"{day}/{file.stem}", False
        for n, record in enumerate(history.parse(history.text_of(file)), 1):
            is_idle = record.kind is Kind.ERASED or (record.kind is Kind.PASSED and only_looks(record.text))
            if record.kind in (Kind.USER, Kind.SCRIPT):
                is_private = bool(private_words(record.text))
            if n > bookmarks.get(name, 0) and not (is_idle or is_private):
                text = _indented(record.kind, f"{record.text}\n{record.detail}")
                yield Item(f"A session on {day}", text, record.scope, (name, n), record)


def questions(book: Notebook, bookmarks: Bookmarks) -> Iterator[Item]:
    asked, disputes = set(bookmarks), contradictions(book)
    for step in (step for step in requests(book) if step.kind in _HEADINGS):
        notes = list(step.entries[-MOST_NOTES:])
        if len(notes) == 1:  # tidy names only one side of a dispute
            others = filter(None, map(book.by_id, disputes.get(notes[0].id, [])))
            notes += list(others)[:1]
        if len(notes) < 2 or any(note.private or note.bank or note.scope != notes[0].scope for note in notes):
            continue
        lines = (_indented(f"note of {n.date or 'an unknown day'}", clip(n.text, NOTE_BYTES)) for n in notes)
        text = "\n".join(sorted(lines))
        name = f"question/{zlib.crc32(text.encode(errors='replace')):08x}"
        if name not in asked:
            asked.add(name)
            replaces = step.kind is not StepKind.SUBJECT
            yield Item(_HEADINGS[step.kind], text, notes[0].scope, (name, 1), None, tuple(notes), replaces)


def _indented(label: str, text: str) -> str:
    """Later lines are indented, so that no output can pass for the user's words."""
    return f"{label}: " + "\n    ".join(text.strip().splitlines())


def batches(items: Iterator[Item], max_bytes: int, overhead: int) -> tuple[list[Batch], int]:
    """Batches of as many items as fit in `max_bytes`, and the number of items left over.

    Each batch costs `overhead` more bytes, for the instructions.
    """
    found: list[Batch] = []
    for item in items:
        last = found[-1] if found else None
        if last and last.items[0].scope == item.scope and size(last.text + item.text) <= BATCH_BYTES:
            batch = last
        else:
            batch = Batch()
        max_bytes -= size(batch.addition(item)) + (0 if batch is last else overhead)
        if max_bytes < 0:
            return found, 1 + sum(1 for _ in items)
        batch.text += batch.addition(item)
        batch.items.append(item)
        found += [] if batch is last else [batch]
    return found, 0
