"""Adds a session that the hooks missed, whole or in part, without ever holding all of it in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from yamem.capture.finding import propose_from
from yamem.capture.recording import compact
from yamem.entries.notebook import Notebook
from yamem.store import history
from yamem.store.history import Kind, Record
from yamem.store.store import Store

#: Records are written this many at a time.
BATCH = 2000


def add_past_session(
    book: Notebook, session: str, raw: Iterable[Record], dry_run: bool = False
) -> tuple[int, list[str]]:
    """Add what the history lacks of a session. Returns how many records that was, and the new proposals."""
    count, proposed = 0, list[str]()
    compared = _compared(book.store, session, raw)
    while batch := list(islice(compared, BATCH)):
        new = [record for record, is_new in batch if is_new]
        count += len(new)
        if new and not dry_run:
            # Proposals come first, because a second run does not look at what an interrupted one wrote.
            proposed += propose_from(book, session, new)
            history.append(book.store, session, new)
    return count, proposed


def _compared(store: Store, session: str, raw: Iterable[Record]) -> Iterator[tuple[Record, bool]]:
    """Each record as the history would keep it, and whether it is new. Erased ones are left out."""
    known, erased, scopes = Counter[str](), set[str](), dict[str, str]()
    for record in _kept_records(store, session):
        known[record.mark] += 1
        if record.kind is Kind.ERASED:
            erased.add(record.mark)
        elif record.scope:
            scopes[record.mark] = record.scope
    first_day = history.first_day(store)
    for record in filter(
        None, (compact(store, session, one) for one in raw if f"{one.at:%Y-%m-%d}" >= first_day)
    ):
        if (mark := record.mark) not in erased:
            is_new = not known[mark]
            if not is_new:
                known[mark] -= 1
            yield record._replace(scope=scopes.get(mark, "")), is_new


def _kept_records(store: Store, session: str) -> Iterator[Record]:
    for file in history.files_of(store, session):
        with file.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
            block: list[str] = []
            for line in lines:
                if not line[0].isspace():  # only a record's first line is not indented
                    yield from history.parse("".join(block))
                    block = []
                block.append(line)
            yield from history.parse("".join(block))
