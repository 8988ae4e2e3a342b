"""Whether the host on PATH is too old for yamem's hooks."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from yamem.hosts import host_settings
from yamem.hosts.host import Host
from yamem.store.store import Store

ANSWER_SECONDS = 5


def too_old(host: Host, store: Store) -> str:
    """Says so, with the remedy. A host that is missing or gives no version is not judged."""
    program = shutil.which(host.name)
    # A relative path, as Windows gives for the working folder, may lead to a program of the repository's.
    if not (host.last_too_old and program and os.path.isabs(program)):
        return ""
    # A host may be slow to answer, so one that was new enough is asked again only when it has changed.
    asked = f"{os.path.realpath(program)} {os.stat(program).st_ctime_ns} {host.last_too_old}"
    if store.read_local(f"new-enough-{host.name}") == ascii(asked):
        return ""
    found = re.search(r"\d+\.\d+\.\d+", _npm_version(host, program) or _printed_version(program))
    version = found[0] if found and found[0] != "0.0.0" else ""  # a build from source calls itself 0.0.0
    if version and _numbers(version) <= _numbers(host.last_too_old):
        return f"{host.title} {version} is too old, and ignores yamem's hooks or some of them. Update it."
    if version:
        store.write_local(f"new-enough-{host.name}", ascii(asked))
    return ""


def _npm_version(host: Host, program: str) -> str:
    """A host that npm installed takes seconds to start, and its package says the same at once."""
    for folder in Path(program).resolve().parents:
        package = host_settings.read(folder / "package.json")
        if isinstance(package.get("bin"), dict) and host.name in package["bin"]:
            return str(package.get("version", ""))
    return ""


def _printed_version(program: str) -> str:
    try:
        done = subprocess.run(
            [program, "--version"],
            cwd=Path(program).anchor,  # in the project, a host may load the repository's code
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=ANSWER_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]
