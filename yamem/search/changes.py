"""Finds the files that differ from the index: all of them, or those that a hook has time to look at."""

import contextlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable
from stat import S_ISDIR
from typing import NamedTuple

from yamem.store.store import Store

#: How far apart two writes must be for most disks to give them different times.
TICK_SECONDS = 0.02
#: A hook looks at the files and the folders that changed last.
RECENT_FILES, RECENT_FOLDERS = 50, 50


def stamp_of(name: str, stat: os.stat_result) -> int:
    """A number that changes with any edit: ctime sees one that keeps size and mtime."""
    facts = (zlib.crc32(name.encode("utf-8", "replace")), stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
    return hash(facts) & 0xFF_FFFF_FFFF


def stamps_of(notes: list[os.DirEntry[str]]) -> dict[str, int]:
    stamps = {}
    for note in notes:
        try:
            stamps[note.name] = stamp_of(note.name, note.stat(follow_symlinks=False))
        except FileNotFoundError:
            continue
    return stamps


def stat_of(file: str | os.PathLike[str]) -> os.stat_result | None:
    try:
        return os.lstat(file)
    except OSError:
        return None


def is_unicode(path: str) -> bool:
    """SQLite cannot hold a file name that is not valid Unicode."""
    return path == path.encode(errors="replace").decode()


def has_settled(found: os.stat_result) -> bool:
    """A file written within one tick of the disk's clock could change again, unseen."""
    changed = found.st_mtime_ns if os.name == "nt" else found.st_ctime_ns  # there, ctime is creation
    tick = 2 if changed % 10**7 == 0 else TICK_SECONDS  # a round time shows a coarse clock, as on FAT
    return abs(time.time_ns() - changed) > tick * 10**9


class Changes(NamedTuple):
    #: Files to read again, with their stamps.
    changed: dict[str, int]
    gone: list[str]
    #: The times of the folders that were listed, taken before the listing.
    folders: dict[str, int]


def _folder_time(store: Store, folder: str) -> int:
    found = stat_of(store.root / folder)
    return found.st_mtime_ns if found else 0


def everywhere(db: sqlite3.Connection, store: Store) -> Changes:
    sums = dict(db.execute("SELECT folder, sum(stamp) FROM files GROUP BY folder"))
    times, found = dict(db.execute("SELECT folder, mtime FROM folders")), Changes({}, [], {})
    for folder, notes in store.walk():
        stamps = stamps_of(notes)
        if stamps and times.get(folder) != (changed := _folder_time(store, folder)):
            found.folders[folder] = changed
        if sums.pop(folder, 0) != sum(stamps.values()):
            known = dict(db.execute("SELECT path, stamp FROM files WHERE folder = ?", [folder]))
            for name, stamp in stamps.items():
                if known.pop(folder + name, None) != stamp and is_unicode(folder + name):
                    found.changed[folder + name] = stamp
            found.gone.extend(known)
    for folder in sums:
        found.gone.extend(row[0] for row in db.execute("SELECT path FROM files WHERE folder = ?", [folder]))
    return found


def among(db: sqlite3.Connection, store: Store, paths: Iterable[str]) -> Changes:
    found, root = Changes({}, [], {}), str(store.root)
    for path in dict.fromkeys(paths):
        known = db.execute("SELECT stamp FROM files WHERE path = ?", [path]).fetchone()
        if not (stat := stat_of(f"{root}/{path}")):
            found.gone.extend([path] if known else [])
        elif known != (stamp := stamp_of(path.rpartition("/")[2], stat),) and not S_ISDIR(stat.st_mode):
            found.changed[path] = stamp
    return found


def after_write(db: sqlite3.Connection, store: Store, paths: list[str]) -> Changes:
    """What yamem has just written. With its folders' times noted, the next hook need not list them."""
    times = {
        folder: _folder_time(store, folder) for folder in {path[: path.rfind("/") + 1] for path in paths}
    }
    return among(db, store, paths)._replace(folders=times)


def likeliest(db: sqlite3.Connection, store: Store) -> Changes:
    """The core files, those with triggers or changed last, and what came to or left a changed folder."""
    core = "SELECT path FROM files WHERE folder IN ('', 'private/') LIMIT ?"
    recent = "SELECT path FROM files ORDER BY mtime DESC LIMIT ?"
    triggers = "SELECT DISTINCT path FROM entries CROSS JOIN files USING (file) WHERE triggered LIMIT ?"
    paths = [row[0] for sql in (core, recent, triggers) for row in db.execute(sql, [RECENT_FILES])]
    times = {}
    for folder, seen in db.execute(
        "SELECT * FROM folders ORDER BY mtime DESC LIMIT ?", [RECENT_FOLDERS]
    ).fetchall():
        if seen != (now := _folder_time(store, folder)):
            times[folder] = now
            known = {row[0] for row in db.execute("SELECT path FROM files WHERE folder = ?", [folder])}
            with contextlib.suppress(OSError):
                names = (name for name in os.listdir(store.root / folder) if name[-3:].lower() == ".md")
                paths += filter(is_unicode, known ^ {folder + name for name in names if name[0] != "."})
    return among(db, store, paths)._replace(folders=times)
