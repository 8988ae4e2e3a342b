"""One run: say what will be sent, ask, and then send it a batch at a time."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypedDict

from yamem.budget import size
from yamem.distill import checking, material, models
from yamem.errors import YamemError
from yamem.markdown.typed_dates import PAST
from yamem.memory import Memory
from yamem.notes.arguments import as_date, positive
from yamem.notes.display import counted
from yamem.search.index import Progress
from yamem.store import proposals

MAX_BYTES = 200_000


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
    max_bytes = positive("cap", max_bytes) or MAX_BYTES
    instructions = Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")
    chosen = models.choose(memory, via, model)
    with memory.notebook() as book:
        first_day = as_date(book, since, PAST)
        bookmarks = material.read_bookmarks(book.store, first_day)
        unread = material.unread(book, bookmarks, first_day)
        batches, left = material.batches(unread, max_bytes, size(instructions))
    if left and not batches:
        raise YamemError(f"Not even one record fits in {max_bytes:,} bytes. Raise `--max-bytes`.")
    plan = _plan(batches, size(instructions), chosen.receiver) if batches else ""
    done = Distilled(plan=plan, requests=0, proposals=[], rejected=0, left=left)
    if not (batches and (yes or (confirm and confirm(plan)))):
        return done
    for batch in batches:
        if progress:
            progress(done["requests"], len(batches))
        try:
            offered = checking.offered_in(chosen.ask(instructions, batch.text))
        except YamemError as error:
            kept = f"{done['requests']} of {len(batches)} requests are done. `yamem distill` resumes."
            raise YamemError(f"{error}\n{kept}") from error
        _take(memory, offered, batch, done)
        bookmarks.update(item.bookmark for item in batch.items)
        material.write_bookmarks(memory.store(), bookmarks)
    if progress:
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
