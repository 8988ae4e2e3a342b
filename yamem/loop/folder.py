"""A memory's `loop/` folder, which git and the search index both ignore."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from yamem.memory import Memory
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search.index import Index
from yamem.store import files


def loop_file(memory: Memory, name: str) -> Path:
    files.ignored_folder(memory.root, "loop")
    return files.inside(memory.root, f"loop/{name}")


@contextlib.contextmanager
def transaction(memory: Memory, label: str = "loop", undoable: bool = False) -> Iterator[Transaction]:
    """A transaction that does not refresh the index first, because the loop's files are not in it."""
    store = memory.store()
    with (
        contextlib.closing(Index(store)) as index,
        Transaction(Notebook(store, index), label, undoable=undoable) as tx,
    ):
        yield tx
