"""python install_own_copy.py SOURCE FOLDER: keeps a copy of the plugin's yamem installed, in the background.

Only the dependencies are downloaded. A package called yamem in an index is not ours.
"""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

RETRY_SECONDS = 24 * 3600


def install(source: Path, folder: Path) -> None:
    ready, failed, python = folder / "ready", folder / "failed", folder / "venv/bin/python"
    files = sorted([*source.glob("yamem/**/*.py"), source / "skill.md", source / "pyproject.toml"])
    stamp = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two sessions may start together; a killed one holds no lock
        # After an upgrade of Python, the copy's own Python no longer finds its packages.
        works = python.exists() and not subprocess.run([python, "-I", "-c", "import yamem"]).returncode
        if works and ready.exists() and ready.read_text() == stamp:
            return
        if (
            failed.exists()
            and failed.read_text() == stamp
            and time.time() - failed.stat().st_mtime < RETRY_SECONDS
        ):
            return
        try:
            if not works:
                ready.unlink(missing_ok=True)
                subprocess.run([sys.executable, "-I", "-m", "venv", "--clear", folder / "venv"], check=True)
            subprocess.run([python, "-I", "-m", "pip", "install", source], check=True)
        except (OSError, subprocess.CalledProcessError):
            failed.write_text(stamp)
            raise
        failed.unlink(missing_ok=True)
        ready.write_text(stamp)
    for other in folder.parent.glob("plugin-*"):
        if version_of(other) < version_of(folder):  # a newer one may serve another agent
            shutil.rmtree(other, ignore_errors=True)


def version_of(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.name)]


if __name__ == "__main__" and not os.fork():
    os.setsid()  # so that it outlives the hook and the agent
    install(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
