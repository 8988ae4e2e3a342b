"""Whole processes, timed in turns: python benchmarks/speed.py DATA [FILES...] [--released CHECKOUT]

The files are those of `corpora.many_files`.
`rg` and `qmd` are timed too if they are on PATH. Needs Linux or macOS.
"""

import argparse
import compileall
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from corpora import many_files

import yamem

ROUNDS = 9
#: Run through this script, so that each checkout starts as an installed `yamem` does.
LAUNCHER = "import sys; sys.path.insert(0, {!r}); from yamem.__main__ import main; main()"


def run(command: list[str], project: Path, stdin: str = "") -> float:
    env = os.environ | {"XDG_CACHE_HOME": str(project / "cache"), "XDG_CONFIG_HOME": str(project / "config")}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=project, env=env, input=stdin.encode(), capture_output=True)
    if done.returncode or ("hook" in command and done.stderr):
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def first_build(yamem: list[str], project: Path) -> tuple[float, float]:
    """Seconds on the wall, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    child = subprocess.Popen([*yamem, "status"], cwd=project, stdout=subprocess.DEVNULL)
    usage = os.wait4(child.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def one_round(yamem: list[str], project: Path, n: int, question: str) -> dict[str, float]:
    ran = {"tool_name": "Bash", "tool_input": {"command": f"make deploy TARGET=web{n}"}}
    hooks = {
        "start hook": ("start", {}),
        "prompt hook": ("prompt", {"prompt": question}),
        "tool hook": ("tool", ran),
        "result hook, failed": ("result", ran | {"error": f"Exit code 1\nError: {question}"}),
        "result hook, passed": ("result", {"tool_name": "Bash", "tool_input": {"command": "ls -l"}}),
        "stop hook": ("stop", {"last_assistant_message": "Done."}),
    }
    has_result_hook = "result" in subprocess.check_output([*yamem, "hook", "--help"], text=True)
    times = {"python -c pass": run([sys.executable, "-c", "pass"], project)}
    for name, (event, payload) in hooks.items():
        if event != "result" or has_result_hook:
            given = json.dumps({"session_id": str(n)} | payload)
            times[name] = run([*yamem, "hook", "claude", event], project, given)
    for command in (["wake"], ["recall", question], ["log", f"Entry {n}"], ["remember", question]):
        times[command[0]] = run([*yamem, *command], project)
    time.sleep(0.05)
    run([*yamem, "status"], project)  # reads are timed on an index that has seen the writes
    return times


def others(project: Path, root: Path, questions: list[str]) -> dict[str, float]:
    times = {}
    if shutil.which("rg"):
        patterns = ("|".join(sorted(re.findall(r"\w+", question), key=len)[-5:]) for question in questions)
        times["ripgrep"] = median(run(["rg", "-il", pattern, str(root)], project) for pattern in patterns)
    if shutil.which("qmd") and len(list(root.glob("topics/*"))) <= 5000:
        run(["qmd", "collection", "add", str(root), "--name", "notes"], project)
        times["qmd search"] = median(run(["qmd", "search", question], project) for question in questions)
    return times


def main(data: Path, counts: list[int], checkouts: dict[str, Path], scratch: Path) -> None:
    articles = json.loads((data / "xquad/xquad.en.json").read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    questions = [p["qas"][0]["question"] for p in random.Random(0).sample(paragraphs, ROUNDS)]
    os.environ["HOME"] = str(scratch)  # so that no personal memory is read
    commands = {
        name: [sys.executable, "-P", "-c", LAUNCHER.format(str(top))] for name, top in checkouts.items()
    }
    for top in checkouts.values():
        compileall.compile_dir(top / "yamem", quiet=1)
    for count in counts:
        projects = {name: scratch / f"{name}-{count}" for name in commands}
        print(f"\n{count:,} files, as multiples of `python -c pass`:", *commands)
        for name, project in projects.items():
            root = many_files(data, project, count)
            print(
                "  first index, {}: {:.1f} s, {:.0f} MB".format(name, *first_build(commands[name], project))
            )
        rounds = [
            {name: one_round(commands[name], projects[name], n, question) for name in commands}
            for n, question in enumerate(questions)
        ]
        bare = median(times["python -c pass"] for one in rounds for times in one.values())
        for what in rounds[0]["yamem"]:
            timed = ([one[name][what] for one in rounds] for name in commands if what in rounds[0][name])
            print(f"  {what:22}", *(f"{median(times) / bare:6.1f}" for times in timed))
        for what, seconds in others(root.parents[1], root, questions).items():
            print(f"  {what:22}{seconds / bare:7.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("counts", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--released", type=Path, help="a checkout of the release, to time beside this one")
    options = parser.parse_args()
    tops = {"yamem": Path(yamem.__file__).parents[1]}
    tops |= {"released": options.released.resolve()} if options.released else {}
    with tempfile.TemporaryDirectory() as folder:
        main(options.data, options.counts, tops, Path(folder))
