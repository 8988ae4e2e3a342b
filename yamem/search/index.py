"""The SQLite index: a disposable copy of the parsed files, compared with the disk on each use."""

import contextlib
import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any

from yamem.errors import YamemError
from yamem.markdown.entry import Entry, Level, Problem, Role
from yamem.search import changes
from yamem.search.changes import TICK_SECONDS, stamp_of, stat_of
from yamem.search.where import FIRST_PASSAGE, Condition, register_functions
from yamem.store import background, files
from yamem.store.sources import BRANCHES, HistoryStore
from yamem.store.store import Store
from yamem.version import VERSION

Progress = Callable[[int, int], None]

#: Raise this when a change to the parser or to the terms outdates existing indexes.
REVISION = 19
_SCHEMA = """
CREATE TABLE files (
    file INTEGER PRIMARY KEY, path TEXT UNIQUE, folder TEXT, stamp INTEGER, role TEXT, name TEXT,
    title TEXT, about TEXT, problem TEXT, size INTEGER, mtime INTEGER);
CREATE INDEX files_by_folder ON files (folder, stamp, size);
CREATE INDEX files_by_time ON files (mtime);
CREATE TABLE folders (folder TEXT PRIMARY KEY, mtime INTEGER);
CREATE TABLE totals (files INTEGER, passages INTEGER, stamps INTEGER);
INSERT INTO totals VALUES (0, 0, 0);
CREATE INDEX files_by_name ON files (name);
CREATE INDEX unreadable ON files (path) WHERE problem != '';
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, file INTEGER, part INTEGER, parts INTEGER, id TEXT, line INTEGER,
    role TEXT, date TEXT, time TEXT, type TEXT, scope TEXT, tags TEXT, status TEXT, bank TEXT,
    pinned INTEGER, triggered INTEGER, retired INTEGER, expires TEXT,
    urgency INTEGER, describes TEXT, gist INTEGER,
    title TEXT, fields TEXT, text TEXT, digest INTEGER);
CREATE INDEX by_file ON entries (file);
CREATE INDEX by_id ON entries (id);
CREATE INDEX by_gist ON entries (gist);
CREATE INDEX by_role ON entries (role, date, part, scope, type, retired, expires);
CREATE INDEX by_type ON entries (type, date);
CREATE INDEX scoped ON entries (scope) WHERE scope != '';
CREATE INDEX pins ON entries (row) WHERE pinned;
CREATE INDEX triggers ON entries (row) WHERE triggered;
CREATE INDEX index_lines ON entries (describes) WHERE describes IS NOT NULL;
CREATE TABLE links (row INTEGER, key TEXT, target TEXT, PRIMARY KEY (row, key, target));
CREATE INDEX by_target ON links (target);
CREATE VIRTUAL TABLE words USING fts5(terms, tokenize="ascii tokenchars '_'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
"""
_ENTRY_COLUMNS = "e.row, e.id, f.path, e.line, e.title, e.text, e.date, e.fields, e.role, e.parts, f.stamp"
_BATCH = 200
#: SQLite's page cache, in kilobytes. A hook reads most pages once, and would only lose time in getting RAM.
_LARGE_CACHE, _HOOKS_CACHE = 30_000, 200
#: A larger file could take a hook past its deadline by itself.
_QUICK_BYTES = 400_000
#: In a memory with more files, a hook looks only at the likeliest to have changed. It starts a look at all
#: of them in the background, but not more often than every so many seconds.
MANY_FILES, SWEEP_SECONDS = 2000, 3


class Order(StrEnum):
    BY_PLACE = "f.path, e.line"
    URGENT_FIRST = "e.urgency DESC, e.date DESC, f.path, e.line"
    # The diary's times are minutes. Within one minute, the file that was written last comes last.
    OLDEST_FIRST = "e.date, e.time, f.mtime, f.path, e.line"
    NEWEST_FIRST = "e.date DESC, e.time DESC, f.mtime DESC, f.path, e.line DESC"


class Index:
    """`time_limit` is how long a hook may spend reading files; the rest is left to the background."""

    def __init__(
        self,
        store: Store,
        time_limit: float | None = None,
        progress: Progress | None = None,
        parallel: bool = False,
    ) -> None:
        self.store, self._time_limit, self.progress, self._parallel = store, time_limit, progress, parallel
        #: Changed files that a hook had no time to read. Their old rows may hold what has been forgotten
        #: since, so those are not given out.
        self._unread: set[str] = set()
        #: The stamps of the files that are unread, or were written too lately for their stamps to be kept.
        self._fresh_stamps: dict[str, int] = {}
        #: If not empty, these are the only files that may differ from the index.
        self._written: list[str] = []
        self._saw_all_files = True
        self._db: sqlite3.Connection | None = None
        self._in_memory = False
        #: Whether it has been compared with the disk since the last write that we know of.
        self._is_current = False
        self._last_write = b""

    @property
    def behind(self) -> int:
        """How many changed files are not in the index yet."""
        return len(self._unread)

    @property
    def disk_state(self) -> int:
        """A number that changes with any edit of any note."""
        return int(self.select("SELECT stamps FROM totals")[0][0]) + sum(self._fresh_stamps.values())

    def sees_all_files(self) -> bool:
        """False for a hook in a large memory."""
        is_history = isinstance(self.store, HistoryStore)  # `history_days` limits its size
        return self._time_limit is None or self._in_memory or is_history or self._file_count() <= MANY_FILES

    def select(self, sql: str, *values: Any) -> list[Any]:
        """For `search/` only. Other parts use `entries`, `where` and `queries`."""
        try:
            if not self._is_current:
                self._catch_up()
            return self._connection().execute(sql, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            self._recover(error)
            return self._connection().execute(sql, values).fetchall()

    def entries(self, which: Condition, order: Order = Order.BY_PLACE, limit: int = -1) -> list[Entry]:
        """A long entry comes with its first passage only, and is marked `truncated`."""
        return list(self.passages(FIRST_PASSAGE & which, order, limit).values())

    def passages(self, which: Condition, order: Order = Order.BY_PLACE, limit: int = -1) -> dict[int, Entry]:
        """Each passage as an entry, by its row."""
        # Given few rows, SQLite would still walk an index on another of the conditions.
        by_row = "NOT INDEXED" if which.sql.lstrip("(").startswith("e.row IN") else ""
        rows = self.select(
            f"SELECT {_ENTRY_COLUMNS} FROM entries e {by_row} CROSS JOIN files f USING (file) "
            f"WHERE {which.sql} ORDER BY {order} LIMIT ?",
            *which.values,
            limit,
        )
        found, edited = {}, self._edited_unseen({row[2]: row[-1] for row in rows})
        for row, id, path, line, title, text, date, fields, role, parts, _ in rows:
            if path in self._unread or path in edited:
                continue
            stored, derived = json.loads(fields)
            found[row] = Entry(id, path, line, title, text, date, stored, Role(role), parts > 1, derived)
            if (side := self.store.source) and not isinstance(self.store, HistoryStore):
                found[row].source = side
                found[row].derive({"origin": stored.get("origin", side) if side == BRANCHES else side})
        return found

    def _edited_unseen(self, stamps: dict[str, int]) -> set[str]:
        """A hook that has not looked at every file must still give out nothing that is no longer there."""
        if self._saw_all_files:
            return set()
        found = {
            path: stat_of(f"{self.store.root}/{path}") for path in stamps if path not in self._fresh_stamps
        }
        return {
            p for p, stat in found.items() if not stat or stamp_of(p.rpartition("/")[2], stat) != stamps[p]
        }

    def unreadable(self) -> list[Problem]:
        rows = self.select("SELECT path, problem FROM files WHERE problem != '' ORDER BY path")
        return [Problem(path, 1, Level.WARNING, *json.loads(problem)) for path, problem in rows]

    def outdate(self, written: Sequence[files.FileChange] = ()) -> None:
        """Compare with the disk again before the next query: only the `written` files, if any are given."""
        notes = [change for change in written if files.is_note(change.path)]
        if written and not notes:
            return
        only_these = bool(written and (self._is_current or self._written))
        self._written = [*self._written, *(change.path for change in notes)] if only_these else []
        self._is_current = False
        is_large = any(len(change.after or b"") >= _QUICK_BYTES for change in notes)
        if only_these and self._time_limit is None and (is_large or self._file_count() > MANY_FILES):
            time.sleep(TICK_SECONDS)  # or the file would count as still changing, and be read again
            self.unreadable()  # the next hook would have no time for this, so it is done now

    def _file_count(self) -> int:
        try:
            return int(self._connection().execute("SELECT files FROM totals").fetchone()[0])
        except (sqlite3.Error, OSError):
            return 0  # the next query will mend the index

    def notice_other_writers(self) -> None:
        if self._last_write != self.store.last_write():
            self.outdate()

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db, self._is_current, self._written = None, False, []

    def _recover(self, error: Exception) -> None:
        """Rebuild a damaged index. Where the file cannot be written, go on with a copy in memory."""
        name = getattr(error, "sqlite_errorname", "")
        unwritable = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM")
        if isinstance(error, sqlite3.Error) and not any(word in name for word in unwritable):
            with contextlib.suppress(sqlite3.Error, OSError, YamemError):
                self.close()
                self.store.discard_indexes()
                self._catch_up()
                return
        self.close()
        self._in_memory = True
        for from_file in (True, False):
            try:
                self._db = self._copy_in_memory(from_file)
                self._catch_up()
                return
            except sqlite3.Error:
                if not from_file:
                    raise

    def _copy_in_memory(self, from_file: bool) -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:", isolation_level=None)
        if from_file:
            uri = self.store.local_folder.absolute().joinpath("index.db").as_uri() + "?mode=ro"
            with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=0.2)) as saved:
                saved.execute("BEGIN")
                saved.execute("SELECT 1 FROM files LIMIT 1")  # a backup would wait for ever
                saved.backup(copy)
        return self._prepare(copy)

    def _connection(self) -> sqlite3.Connection:
        if not self._db:
            try:
                file = self.store.local("index.db")
            except YamemError as error:
                raise OSError(str(error)) from error
            wait = 5 if self._time_limit is None else self._time_limit / 2
            self._db = sqlite3.connect(file, timeout=wait, isolation_level=None)
            self._prepare(self._db)
        return self._db

    def _prepare(self, db: sqlite3.Connection) -> sqlite3.Connection:
        register_functions(db)
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA secure_delete = OFF")  # `forget --erase` deletes the whole file
        db.execute(f"PRAGMA cache_size = -{_LARGE_CACHE if self._time_limit is None else _HOOKS_CACHE}")
        made_by = f"{VERSION} {REVISION} {self.store.settings.home} {_SCHEMA}"
        version = zlib.crc32(made_by.encode()) >> 1
        if db.execute("PRAGMA user_version").fetchone()[0] != version:
            with db:
                db.execute("BEGIN IMMEDIATE")
                if db.execute("PRAGMA user_version").fetchone()[0] != version:
                    # A virtual table goes first, and takes its own tables along.
                    tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rootpage"
                    for (table,) in db.execute(tables).fetchall():
                        db.execute(f'DROP TABLE IF EXISTS "{table}"')
                    for statement in _SCHEMA.split(";"):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {version}")
        return db

    def _catch_up(self) -> None:
        db, self._last_write = self._connection(), self.store.last_write()
        written, self._written = self._written, []
        if written:
            found = changes.after_write(db, self.store, [*written, *self._unread])
        elif not self.sees_all_files():
            found, self._saw_all_files = changes.likeliest(db, self.store), False
            self._sweep_in_background(SWEEP_SECONDS)
        else:
            found = changes.everywhere(db, self.store)
        for path in [p for p in found.changed if self._time_limit and self.store.is_still_growing(p)]:
            del found.changed[path]
        self._unread, self._fresh_stamps = set(found.changed), dict(found.changed)
        if found.changed or found.gone:
            self._read_files(db, found)
        if found.folders and not self._unread:
            with contextlib.suppress(sqlite3.OperationalError):  # they only save a later hook some time
                db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", found.folders.items())
        self._is_current = True

    def _read_files(self, db: sqlite3.Connection, found: changes.Changes) -> None:
        from yamem.search import filling

        db.execute(f"PRAGMA cache_size = -{_LARGE_CACHE}")
        deadline = None if self._time_limit is None else time.monotonic() + self._time_limit
        if found.gone:
            filling.replace(db, self.store, found.gone, [])
        # What wake needs comes first: the core files, then the newest diary.
        urgency = {Role.DIARY: 1, Role.TOPIC: 2, Role.ARTEFACT: 3}
        paths = sorted(found.changed, reverse=True)
        paths.sort(key=lambda path: urgency.get(self.store.place(path).role, 0))
        guarded: list[str] = []
        if deadline:  # a guard must not fail open, so its file is read however long that takes
            guarded = [path for path in paths if self._may_have_a_guard(path)]
            quick = [p for p in paths if getattr(stat_of(self.store.root / p), "st_size", 0) < _QUICK_BYTES]
            paths = list(dict.fromkeys([*guarded, *quick]))
        # Each commit rewrites pages all over the indexes, so a large build commits less often.
        batch, batch_size = [], min(max(_BATCH, len(paths) // 20), 10 * _BATCH)
        for done, read in enumerate(filling.read_all(db, self.store, paths, self._parallel), 1):
            batch.append((read, found.changed[read.path]))
            if read.settled:
                del self._fresh_stamps[read.path]
            late = deadline is not None and time.monotonic() > deadline and done >= len(guarded)
            if late or len(batch) == batch_size or done == len(paths):
                filling.replace(db, self.store, [], batch)
                self._unread.difference_update(one.path for one, _ in batch)
                batch = []
                if self.progress and len(paths) > _BATCH:
                    self.progress(done, len(paths))
            if late:
                break
        if self.behind and not self._in_memory:
            self._sweep_in_background(60)

    def _may_have_a_guard(self, path: str) -> bool:
        with contextlib.suppress(YamemError):
            is_lasting = self.store.place(path).role in (Role.FACTS, Role.TOPIC, Role.TRAITS)
            return is_lasting and b"guard:" in (files.read_bytes(self.store.root, path) or b"").lower()
        return False

    def _sweep_in_background(self, unless_within_seconds: float) -> None:
        background.start_once(self.store, "index", unless_within_seconds)
