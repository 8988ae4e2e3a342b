"""A small log of unexpected failures, for bug reports. It holds no text of any note.

An exception's message may quote a note, so only its type and the lines of code that led to it are kept.
"""

import contextlib
import sqlite3
import sys
import time
import traceback
from pathlib import Path
from types import FrameType

from yamem.store.settings import user_folder
from yamem.version import VERSION

#: A larger log becomes `failures.log.1`, and replaces the one before it.
MOST_BYTES = 100_000
#: `status` stops mentioning a failure after this long.
RECENT_SECONDS = 7 * 86400


def log_file() -> Path:
    return user_folder() / "failures.log"


def record(command: str, cause: BaseException | FrameType) -> str:
    """Log an exception, or the frame in which a hook met its deadline. Returns the logged text."""
    import platform

    if isinstance(cause, BaseException):
        frames, what = traceback.extract_tb(cause.__traceback__), type(cause).__name__
    else:
        frames, what = traceback.extract_stack(cause), "Stopped at the deadline"
    versions = f"yamem {VERSION}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    heading = f"{time.strftime('%Y-%m-%d %H:%M:%S')} yamem {command} ({versions}, {sys.platform})"
    text = f"{heading}\n{''.join(frames.format())}{what}\n"
    with contextlib.suppress(OSError):
        file = log_file()
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists() and file.stat().st_size > MOST_BYTES:
            file.replace(file.with_suffix(".log.1"))
        with file.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{text}\n")
    return text


def latest() -> str:
    """When the last failure was and where to read about it, or nothing if there was none lately."""
    with contextlib.suppress(OSError):
        if time.time() - (at := log_file().stat().st_mtime) < RECENT_SECONDS:
            return f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(at))}, see {log_file()}"
    return ""
