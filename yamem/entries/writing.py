"""A write as the commands make it: one change, on an index that is current under the lock."""

import contextlib
from collections.abc import Iterator

from yamem.entries.notebook import Notebook
from yamem.store.change import Change, changing


@contextlib.contextmanager
def writing(book: Notebook, label: str) -> Iterator[Change]:
    book.index.follow_writers()  # a long first build must not hold the lock
    with changing(book.store, label) as change:
        book.index.follow_writers()
        yield change
        book.index.close()  # the next read compares with the disk again
    book.store.record("saved", agent=book.store.agent, branch=book.store.branch)
