"""Telling from a file's metadata whether it has changed since it was indexed."""

import os
import time
import zlib

#: How far apart two writes must be for most disks to give them different times.
TICK_SECONDS = 0.02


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
