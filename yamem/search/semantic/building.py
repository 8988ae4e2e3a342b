"""The slow work: download the model and embed the notes. Recall leaves it to a background process."""

import contextlib
import time
from collections.abc import Callable
from typing import TypedDict

from yamem.budget import clip, one_line
from yamem.errors import YamemError
from yamem.search.index import Index
from yamem.search.semantic import models
from yamem.search.semantic.vectors import passage_texts
from yamem.store import background, files
from yamem.store.store import Store

#: The builder holds the lock, and keeps one line on its progress or its failure in the other file.
_LOCK, _STATE = "embedding.lock", "embedding.txt"
_FAILED = "Failed: "
RETRY_SECONDS = 60


class Embedded(TypedDict):
    model: str
    passages: int
    #: How many of them had no vectors before.
    added: int


def build(index: Index, multilingual: bool, report: Callable[[str], None]) -> Embedded:
    """If another process is building, follow its progress, and then do what is left."""
    store, last = index.store, ""

    def tell(line: str) -> None:
        nonlocal last
        if line != last:
            store.write_local(_STATE, last := line)
            report(line)

    while True:
        with contextlib.suppress(files.Busy), files.lock(store.local(_LOCK), 0.5):
            try:
                built = _build(index, multilingual, tell)
            except Exception as error:
                store.write_local(_STATE, f"{_FAILED}{error}")
                raise
            store.write_local(_STATE, "")
            return built
        if (theirs := _state(store)) not in ("", last):
            report(last := theirs)


def _build(index: Index, multilingual: bool, tell: Callable[[str], None]) -> Embedded:
    name = models.choose(passage_texts(index).values(), multilingual)
    # These need the extra, whose absence `choose` has explained.
    from yamem.search.semantic.download import download
    from yamem.search.semantic.vectors import Vectors

    if not (model := models.find(name)):
        try:
            folder = download(name, tell)
        except Exception as error:  # the hub's library lets the errors of its HTTP clients through
            raise models.cannot_load(name, error) from error
        model = models.record(name, folder)
    index.outdate()  # notes may have been added or erased during the wait for the lock or the download
    texts = passage_texts(index)
    with contextlib.closing(Vectors(index.store, model, texts)) as vectors:
        for done in vectors.add_missing():
            if not vectors.is_saving:
                raise YamemError(f"Cannot save the vectors in {index.store.local_folder}.")
            tell(f"Embedding {len(vectors.missing):,} passages: {100 * done // len(vectors.missing)}%")
        return Embedded(model=name, passages=len(texts), added=len(vectors.missing))


def start(store: Store, multilingual: bool, work: str) -> str:
    """Start a builder, unless one is running or has just failed. Returns a sentence on where it stands."""
    state = _state(store)
    has_failed = state.startswith(_FAILED)
    try:
        with files.lock(store.local(_LOCK), 0):
            if has_failed and time.time() - store.local(_STATE).stat().st_mtime < RETRY_SECONDS:
                return state.removeprefix(_FAILED)
            store.write_local(_STATE, state if has_failed else work)
        background.start(store.root, "embed", *["--multilingual"] * multilingual)
    except files.Busy:
        work = state or work
    except (OSError, YamemError):
        return f"Vectors cannot be saved in {store.local_folder}. Run `yamem embed` where they can."
    if has_failed:
        return state.removeprefix(_FAILED)
    return f"{work}, in the background. `yamem embed` waits for it."


def _state(store: Store) -> str:
    return clip(one_line(store.read_local(_STATE)), 500)
