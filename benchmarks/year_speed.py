"""The hooks' speed after a year: python benchmarks/year_speed.py DATA [YEAR...] [--released CHECKOUT]

Replays a year as long_use.py does, adds topics until there are 1,000 files, and times sessions with that
year's own prompts and failures. So the hooks have git, a history and proposals to read, and notes to give.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path

from corpora import many_files
from long_use import YEARS, replay, set_clock
from speed import ROUNDS, compare, hook_calls, launchers, run

FILES = 1000


def time_year(data: Path, file: Path, checkouts: dict[str, Path], scratch: Path) -> None:
    year = json.loads(file.read_bytes())
    with multiprocessing.Pool(1) as pool:  # the replay changes its process's folder and variables
        pool.apply(replay, (checkouts["yamem"], year, True, scratch))
    os.environ["HOME"] = str(scratch / "home")
    set_clock(53, 0)
    memory, filler = scratch / "project/.agents/memory", many_files(data, scratch / "filler", 2 * FILES)
    for topic in sorted(filler.glob("topics/*"))[: FILES - len(list(memory.rglob("*.md")))]:
        shutil.copy(topic, memory / "topics")
    commands = launchers(checkouts)
    projects = {name: Path(shutil.copytree(scratch / "project", scratch / name)) for name in checkouts}
    for name, project in projects.items():
        run([*commands[name], "status"], project)
    failures = cycle(moment for moment in year["moments"] if moment["kind"] == "failure")
    sessions = enumerate(islice(zip(cycle(year["work"]), failures), ROUNDS))
    print(f"\n{file.stem}, as multiples of `python -c pass`:", *commands)
    compare(
        commands,
        projects,
        [hook_calls(str(n), work["prompt"], met["command"], met["output"]) for n, (work, met) in sessions],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("years", nargs="*", type=Path, default=sorted(YEARS.glob("*-unseen.json")))
    parser.add_argument("--released", type=Path, help="a checkout of the release, to time beside this one")
    options = parser.parse_args()
    tops = {"yamem": Path(__file__).resolve().parents[1]}
    tops |= {"released": options.released.resolve()} if options.released else {}
    for file in options.years:
        with tempfile.TemporaryDirectory() as folder:
            time_year(options.data.resolve(), file, tops, Path(folder))
