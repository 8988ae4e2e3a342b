"""python install_own_copy.py SOURCE FOLDER: installs yamem from the plugin's source, in the background.

Only the dependencies are downloaded. A package called yamem in an index is not ours.
"""

import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

RETRY_SECONDS = 24 * 3600


def install(source: Path, folder: Path) -> None:
    ready, failed, venv = folder / "ready", folder / "failed", folder / "venv"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two sessions may start together; a killed one holds no lock
        if ready.exists() and (venv / "bin/python").exists():
            return
        if failed.exists() and time.time() - failed.stat().st_mtime < RETRY_SECONDS:
            return
        ready.unlink(missing_ok=True)
        try:
            subprocess.run([sys.executable, "-I", "-m", "venv", "--clear", venv], check=True)
            subprocess.run([venv / "bin/python", "-I", "-m", "pip", "install", source], check=True)
        except (OSError, subprocess.CalledProcessError):
            failed.touch()
            raise
        failed.unlink(missing_ok=True)
        ready.touch()


if __name__ == "__main__" and not os.fork():
    os.setsid()  # so that it outlives the hook and the agent
    install(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
