"""The passages' vectors, kept by their text, so that an edit costs only the passages that it changed."""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy

from yamem.errors import YamemError
from yamem.search.index import Index
from yamem.search.semantic import encoder
from yamem.search.semantic.models import Model, short_hash
from yamem.store.store import Store

CHARACTERS_PER_TOKEN = 3.5
#: This much text is embedded at once. More would outgrow the processor's cache.
_BATCH_CHARACTERS = 4000
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, windows BLOB)"
#: Some models give any two texts a high cosine. What they give a query and these counts as nothing.
_UNRELATED = {
    -1: "The heron stood motionless among the reeds.",
    -2: "Fold the egg whites gently into the batter.",
    -3: "A comet's tail always points away from the sun.",
    -4: "Оркестр доиграл вальс далеко за полночь.",
    -5: "The goalkeeper saved two penalties in the final.",
}
#: The fields that say what an entry is about. A change to any other costs no new vector.
_TOLD_FIELDS = ("problem", "failed", "worked", "aliases")
_OVERLAP = 50


class Vectors:
    def __init__(self, store: Store, model: Model, texts: dict[int, str]) -> None:
        """`texts` has every passage of the memory, by row."""
        self._model, self._db, texts = model, _open(store, model), texts | _UNRELATED
        #: False once a write has failed: the file is read-only or busy, or an erase has deleted it.
        self.is_saving = True
        self._keys = {
            row: hashlib.sha256(f"{model.version}{text}".encode()).digest()[:16]
            for row, text in texts.items()
        }
        self._known: dict[bytes, bytes] = dict(self._db.execute("SELECT key, windows FROM vectors"))
        #: The texts that have no vectors yet.
        self.missing = {
            key: texts[row] for row, key in self._keys.items() if row > 0 and key not in self._known
        }

    def close(self) -> None:
        self._db.close()

    def add_missing(self) -> Iterator[int]:
        """Embed and save batch after batch. Yields how many passages are done."""
        if outdated := self._known.keys() - self._keys.values():
            self._save("DELETE FROM vectors WHERE key = ?", [(key,) for key in outdated])
        model, batch, size = encoder.load(self._model), {}, 0
        for done, (key, text) in enumerate(self.missing.items(), 1):
            batch[key] = windows(text, int(model.most_tokens * CHARACTERS_PER_TOKEN))
            size += len(text)
            if size >= _BATCH_CHARACTERS or done == len(self.missing):
                rows = iter(model.encode([window for parts in batch.values() for window in parts]))
                self._keep({key: b"".join(_pack(next(rows)) for _ in parts) for key, parts in batch.items()})
                batch, size = {}, 0
                yield done

    def similarities(self, query: str, rows: list[int]) -> dict[int, float]:
        """For each row, how near the query is to its nearest window: 0 if unrelated, and at most 1."""
        model, keys = encoder.load(self._model), [self._keys[row] for row in _UNRELATED]
        if not self._known.keys() >= set(keys):
            self._keep(dict(zip(keys, map(_pack, model.encode(list(_UNRELATED.values()))), strict=True)))
        wanted, rows = model.encode([query])[0], [*rows, *_UNRELATED]
        packed = [self._known[self._keys[row]] for row in rows]
        matrix = numpy.frombuffer(b"".join(packed), "int8").reshape(-1, len(wanted)).astype("float32")
        cosines = matrix @ wanted / numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix))
        firsts = numpy.cumsum([0, *map(len, packed[:-1])]) // len(wanted)
        nearest, own = numpy.maximum.reduceat(cosines, firsts), slice(-len(_UNRELATED))
        floor = max(numpy.median(nearest[own.stop :]), 0)
        return dict(zip(rows[own], ((nearest[own] - floor) / (1 - floor)).tolist(), strict=True))

    def _keep(self, new: dict[bytes, bytes]) -> None:
        self._known |= new
        self._save("INSERT OR REPLACE INTO vectors VALUES (?, ?)", list(new.items()))

    def _save(self, sql: str, rows: list[Any]) -> None:
        try:
            with self._db:
                self._db.executemany(sql, rows)
        except sqlite3.OperationalError:
            self.is_saving = False


def _pack(vector: Any) -> bytes:
    """One byte for each dimension. Only the direction matters, and this keeps it closely enough."""
    return bytes(numpy.rint(vector * (127 / numpy.abs(vector).max())).astype("int8").tobytes())


def _open(store: Store, model: Model) -> sqlite3.Connection:
    for _ in range(2):
        with contextlib.suppress(OSError, YamemError, sqlite3.OperationalError):
            db = sqlite3.connect(file := store.local(f"vectors-{short_hash(model.name)}.db"))
            try:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(_TABLE)
                db.execute("SELECT sum(length(windows)) FROM vectors")
                return db
            except sqlite3.DatabaseError as error:
                db.close()
                if isinstance(error, sqlite3.OperationalError):
                    break
                file.unlink()  # it is damaged, so the second round starts a new one
    db = sqlite3.connect(":memory:")
    db.execute(_TABLE)
    return db


def passage_texts(index: Index) -> dict[int, str]:
    """By row. A section is led by its titles, which often name what its own words leave out."""
    rows = index.select("SELECT row, f.title, e.title, text, fields FROM entries e JOIN files f USING (file)")
    texts = {}
    for row, file_title, title, text, fields in rows:
        stored, _ = json.loads(fields)
        titles = (t for t in dict.fromkeys([file_title, title]) if not text.startswith(t.removesuffix("…")))
        if whole := " ".join(filter(None, [*titles, text, *map(stored.get, _TOLD_FIELDS)])).strip():
            texts[row] = whole
    return texts


def windows(text: str, characters: int) -> list[str]:
    """A model reads only so much, so a long text gets a vector for each stretch of it."""
    text = " ".join(text.split())
    count = -(-len(text) // characters)
    return [
        text[max(n * len(text) // count - _OVERLAP, 0) : (n + 1) * len(text) // count] for n in range(count)
    ]
