"""Tells cheaply whether a checkout's private notes or the clone's copy of them have changed."""

import zlib
from pathlib import Path

from yamem.markdown.places import PRIVATE_FOLDER
from yamem.store import files
from yamem.store.store import Store

#: In the safety folder: the private copy's own id, and a word that changes with every write to it.
VERSION = "private-version.txt"
#: In `.local`: what `private_state` gave after the last merge with the copy.
LAST_STATE = "private-state"


def private_state(store: Store, copy: Path) -> str:
    found = files.all_files(store.root / PRIVATE_FOLDER)
    stamps = sorted((path, one.st_mtime_ns, one.st_ctime_ns, one.st_size) for path, one in found.items())
    return f"{files.read_text(copy, VERSION) or ''} {zlib.crc32(ascii(stamps).encode())}"
