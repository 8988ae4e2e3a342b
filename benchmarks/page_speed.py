"""How long each view of `yamem ui` takes: python benchmarks/page_speed.py DATA [FILES]

The time is that of the processor, git's included, so that other work on the machine counts less.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from corpora import many_files
from flask.testing import FlaskClient

from yamem import Memory
from yamem.ui.server import application

ROUNDS, COMMITS = 7, 30
VIEWS = (
    "", "findings", "notes", "notes?q=university+research", "notes/choices", "entry?id=edited",
    "entry/past?id=edited", "tasks", "sessions", "sessions/told", "sessions/next", "learning",
    "share", "revision",
)  # fmt: skip


def lived_in(data: Path, project: Path, count: int) -> Memory:
    """Many files that were never tidied, with tasks, lessons, traits, and a note that was often edited."""
    root = many_files(data, project, count)
    (root / "backlog.md").write_text("".join(f"- [ ] Count shelf {n}\n" for n in range(50)))
    lessons = "".join(f"- Warm up press {n} first.\n  - type: lesson\n" for n in range(50))
    (root / "topics/presses.md").write_text(lessons)
    git = ["git", "-C", str(project), "-c", "user.name=tester", "-c", "user.email=tester@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for n in range(COMMITS):
        (root / "topics/port.md").write_text(f"- The queue is on port {5000 + n}.\n  - id: edited\n")
        subprocess.run([*git, "add", "."], check=True)
        day = {"GIT_COMMITTER_DATE": f"{date.today() - timedelta(COMMITS - n)} 12:00"}
        subprocess.run([*git, "-c", "gc.auto=0", "commit", "-qm", "Save"], check=True, env=os.environ | day)
    (bank := project.with_name("bank")).mkdir()
    Memory.init(root, traits=True).bank_add("recipes", bank)
    Memory.open(root, session="agent").wake()
    return Memory.open(root)


def seconds_of(work: Callable[[], object]) -> float:
    def used() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    start = used()
    work()
    return used() - start


def get(client: FlaskClient, view: str) -> None:
    if (response := client.get(f"/{view}", base_url="http://localhost:8000")).status_code != 200:
        raise SystemExit(response.text)


def report(memory: Memory) -> None:
    client = application(memory).test_client()
    works = {f"/{view}": partial(get, client, view) for view in VIEWS} | {"`inspect()`": memory.inspect}
    rounds = [{name: seconds_of(work) for name, work in works.items()} for _ in range(ROUNDS)]
    times = {name: median(one[name] for one in rounds) for name in works}
    print("Each view, and as a multiple of `inspect()`, which only compares the index with the disk:")
    for name, seconds in times.items():
        print(f"  {name:30}{seconds * 1000:6.0f} ms{seconds / times['`inspect()`']:6.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch  # so that no personal memory is read
        report(lived_in(Path(sys.argv[1]), Path(scratch, "project"), int([*sys.argv, 10_000][2])))
