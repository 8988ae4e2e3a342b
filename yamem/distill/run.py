"""One run: say what will be sent, ask, and then send it a batch at a time."""

from collections.abc import Callable
from datetime import date
from itertools import chain
from pathlib import Path
from typing import TypedDict

from yamem.budget import size
from yamem.distill import checking, material, models
from yamem.distill.models import Ask
from yamem.errors import YamemError
from yamem.markdown.typed_dates import PAST
from yamem.memory import Memory
from yamem.notes.arguments import as_date, positive
from yamem.notes.display import counted
from yamem.search.index import Progress
from yamem.store import proposals

MAX_BYTES = 200_000
_INSTRUCTIONS = Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")


class Distilled(TypedDict):
    #: What would be sent and to whom, in words. Empty if there is nothing new to read.
    plan: str
    #: How many requests were answered.
    requests: int
    #: The ids of the proposals that were written.
    proposals: list[str]
    #: How many of the model's proposals had no quote that could back them.
    rejected: int
    #: How many records and questions did not fit under the cap.
    left: int


def distill(
    memory: Memory,
    *,
    via: str = "",
    model: str = "",
    since: str | date | None = None,
    max_bytes: int | None = None,
    yes: bool = False,
    confirm: Callable[[str], bool] | None = None,
    progress: Progress | None = None,
) -> Distilled:
    """Have a model propose notes. Nothing is sent unless `yes` is set or `confirm(plan)` is true."""
    chosen, cap = models.choose(memory, via, model), positive("cap", max_bytes) or MAX_BYTES
    with memory.notebook() as book:
        first_day = as_date(book, since, PAST)
        bookmarks = material.read_bookmarks(book.store, first_day)
        unread = chain(material.questions(book, bookmarks), material.sessions(book, bookmarks, first_day))
        batches, left = material.batches(unread, cap, size(_INSTRUCTIONS))
    if left and not batches:
        raise YamemError(f"Not even one record fits in {cap:,} bytes. Raise `--max-bytes`.")
    plan = _plan(batches, size(_INSTRUCTIONS), chosen.receiver) if batches else ""
    is_agreed = batches and (yes or (confirm and confirm(plan)))
    done = _send(memory, chosen.ask, batches if is_agreed else [], bookmarks, progress)
    return done | {"plan": plan, "left": left}


def read_with(memory: Memory, ask: Ask, max_bytes: int) -> Distilled:
    """Only the history, and with no question to the user."""
    with memory.notebook() as book:
        bookmarks = material.read_bookmarks(book.store, "")
        batches, _ = material.batches(material.sessions(book, bookmarks, ""), max_bytes, size(_INSTRUCTIONS))
    return _send(memory, ask, batches, bookmarks, None)


def _send(
    memory: Memory,
    ask: Ask,
    batches: list[material.Batch],
    bookmarks: material.Bookmarks,
    progress: Progress | None,
) -> Distilled:
    done = Distilled(plan="", requests=0, proposals=[], rejected=0, left=0)
    for batch in batches:
        if progress:
            progress(done["requests"], len(batches))
        try:
            offered = checking.offered_in(ask(_INSTRUCTIONS, batch.text))
        except YamemError as error:
            kept = f"{done['requests']} of {len(batches)} requests are done. `yamem distill` resumes."
            raise YamemError(f"{error}\n{kept}") from error
        _take(memory, offered, batch, done)
        bookmarks.update(item.bookmark for item in batch.items)
        material.write_bookmarks(memory.store(), bookmarks)
    if progress and batches:
        progress(len(batches), len(batches))
    return done


def _take(memory: Memory, offered: list[object], batch: material.Batch, done: Distilled) -> None:
    done["requests"] += 1
    with memory.notebook() as book:
        for proposal in (checking.checked(one, batch, str(book.store.today)) for one in offered):
            if not proposal:
                done["rejected"] += 1
            elif proposal.id not in done["proposals"] and checking.is_new(book, proposal):
                done["proposals"] += [proposal.id] if proposals.write(book.store, proposal) else []


def _plan(batches: list[material.Batch], overhead: int, receiver: str) -> str:
    items = [item for batch in batches for item in batch.items]
    days = sorted(item.bookmark[0].partition("/")[0] for item in items if item.record)
    notes = {note.id for item in items for note in item.notes}
    parts = [f"{counted(len(days), 'record')} of the history ({days[0]} to {days[-1]})"] if days else []
    parts += [f"{counted(len(notes), 'note')} that `tidy` asks about"] if notes else []
    total = sum(size(batch.text) + overhead for batch in batches)
    return (
        f"This sends {' and '.join(parts)} to {receiver}: "
        f"{total:,} bytes in {counted(len(batches), 'request')}, with secrets masked."
    )
