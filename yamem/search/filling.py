"""Reads changed files and puts their rows into the index."""

import os
import sqlite3
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from yamem.search.changes import has_settled, stat_of
from yamem.search.rows import FileRows, read_rows
from yamem.store.store import Store

#: Below this many files, starting more processes costs more than it saves.
PARALLEL_FILES = 500
MOST_WORKERS = 3
_COUNT = "UPDATE totals SET files = files + ?, passages = passages + ?, stamps = stamps + ?"


class ReadFile(NamedTuple):
    path: str
    #: False if it was written so lately that it could change again unseen.
    settled: bool
    mtime: int
    rows: FileRows


def _read(store: Store, path: str, known: Collection[int] = ()) -> ReadFile:
    found = stat_of(store.root / path)
    return ReadFile(
        path,
        bool(found and has_settled(found)),
        found.st_mtime_ns if found else 0,
        read_rows(store, path, known),
    )


def read_all(db: sqlite3.Connection, store: Store, paths: list[str], parallel: bool) -> Iterator[ReadFile]:
    """In their order. Only the command line is `parallel`: a library must not start copies of its caller."""
    workers = min(os.cpu_count() or 1, MOST_WORKERS)
    if not parallel or workers < 2 or len(paths) < PARALLEL_FILES:
        digests = "SELECT digest FROM files CROSS JOIN entries USING (file) WHERE path = ? AND digest"
        yield from (_read(store, path, {row[0] for row in db.execute(digests, [path])}) for path in paths)
        return
    import multiprocessing

    with multiprocessing.Pool(workers) as pool:
        # The workers read the next files while the caller writes these. Further ahead, results would pile up.
        pending: Iterator[ReadFile] = iter(())
        for start in range(0, len(paths), PARALLEL_FILES):
            ready = pending
            pending = pool.imap(partial(_read, store), paths[start : start + PARALLEL_FILES], chunksize=25)
            yield from ready
        yield from pending


def replace(db: sqlite3.Connection, store: Store, gone: list[str], new: list[tuple[ReadFile, int]]) -> None:
    """Take out the files that are gone, and put in those that were read, each with its stamp."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for path in gone:
            _delete(db, path, {})
        for read, stamp in new:
            file, kept = _delete(db, read.path, read.rows.kept)
            # If another process has dropped rows that we meant to keep, the file must be read again.
            is_whole = read.settled and kept == len(read.rows.kept)
            _insert(db, store, read, stamp if is_whole else -1, file)


def _delete(db: sqlite3.Connection, path: str, keeping: dict[int, int]) -> tuple[int | None, int]:
    """Returns the number that the file had, and how many of its rows were kept."""
    if not (found := db.execute("SELECT file, stamp FROM files WHERE path = ?", [path]).fetchone()):
        return None, 0
    (file, stamp), lines = found, dict(keeping)
    rows, moved = [], []
    for row, digest, line in db.execute(
        "SELECT row, digest, line FROM entries WHERE file = ?", [file]
    ).fetchall():
        if digest not in lines:
            rows.append((row,))
        elif (now := lines.pop(digest)) != line:
            moved.append((now, row))
    db.executemany("UPDATE entries SET line = ? WHERE row = ?", moved)
    for table, column in (("words", "rowid"), ("links", "row"), ("entries", "row")):
        db.executemany(f"DELETE FROM {table} WHERE {column} = ?", rows)
    db.execute("DELETE FROM files WHERE file = ?", [file])
    db.execute(_COUNT, [-1, -len(rows), -stamp])
    return file, len(keeping) - len(lines)


def _insert(db: sqlite3.Connection, store: Store, read: ReadFile, stamp: int, file: int | None) -> None:
    path, (title, about, problem, passages, kept) = read.path, read.rows
    place, folder = store.place(path), path[: path.rfind("/") + 1]
    size = sum(passage.terms.count(" ") for passage in passages)
    if kept:
        spaces = "length(terms) - length(replace(terms, ' ', ''))"
        size += db.execute(
            f"SELECT total({spaces}) FROM entries CROSS JOIN words ON words.rowid = row WHERE file = ?",
            [file],
        ).fetchone()[0]
    file = db.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [file, path, folder, stamp, place.role, place.name, title, about, problem, size, read.mtime],
    ).lastrowid
    for columns, terms, links in passages:
        row = db.execute(
            f"INSERT INTO entries VALUES (NULL, ?{', ?' * len(columns)})", [file, *columns]
        ).lastrowid
        db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", [row, terms])
        db.executemany("INSERT INTO links VALUES (?, ?, ?)", [(row, *link) for link in links])
    db.execute(_COUNT, [1, len(passages), stamp])
