"""Work that must not hold up a hook: a first index build, a slow sync."""

import subprocess
import sys
import time
from pathlib import Path

from yamem.store.store import Store


def start(root: Path, *command: str, cwd: Path | None = None) -> "subprocess.Popen[bytes]":
    """Start a detached yamem command. If it inherited the hook's output, the host would wait for it."""
    detached = 0
    if sys.platform == "win32":
        detached = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        # Without -P, a folder called `yamem` in the current directory would be run instead.
        [sys.executable, "-P", "-m", "yamem", "--dir", str(root), *command],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=detached,
    )


def start_once(store: Store, command: str, seconds: float) -> None:
    """Start it for the memory that was opened, unless that was done within so many seconds."""
    marker = store.main.local(f"{command}-started")
    if not marker.exists() or abs(time.time() - marker.stat().st_mtime) > seconds:
        marker.touch()
        start(store.main.root, command, cwd=store.main.cwd)
