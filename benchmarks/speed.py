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
from statistics import mean, median

from corpora import many_files

import yamem

#: A larger memory gets fewer rounds, but at least the second number.
ROUNDS, FEWEST_ROUNDS = 30, 9
#: Run through this script, so that each checkout starts as an installed `yamem` does.
LAUNCHER = "import sys; sys.path.insert(0, {!r}); from yamem.__main__ import main; main()"
#: What is timed: its name, its arguments and its input.
Call = tuple[str, list[str], str]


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


def hook_calls(session: str, prompt: str, command: str, error: str) -> list[Call]:
    """One short session of Claude Code."""
    ran = {"tool_name": "Bash", "tool_input": {"command": command}}
    hooks = {
        "start hook": ("start", {}),
        "prompt hook": ("prompt", {"prompt": prompt}),
        "tool hook": ("tool", ran),
        "result hook, failed": ("result", ran | {"error": f"Exit code 1\n{error}"}),
        "result hook, passed": ("result", {"tool_name": "Bash", "tool_input": {"command": "ls -l"}}),
        "stop hook": ("stop", {"last_assistant_message": "Done."}),
    }
    return [
        (name, ["hook", "claude", event], json.dumps({"session_id": session} | payload))
        for name, (event, payload) in hooks.items()
    ]


def launchers(checkouts: dict[str, Path]) -> dict[str, list[str]]:
    for top in checkouts.values():
        compileall.compile_dir(top / "yamem", quiet=1)
    return {name: [sys.executable, "-P", "-c", LAUNCHER.format(str(top))] for name, top in checkouts.items()}


def compare(commands: dict[str, list[str]], projects: dict[str, Path], rounds: list[list[Call]]) -> float:
    """Prints each call's mean time as a multiple of a bare start, and returns that start's seconds.

    A shared core swings between two speeds. A median jumps from one to the other, and a mean does not.
    """
    times: dict[str, dict[str, list[float]]] = {}
    bare = []
    for calls in rounds:
        for what, arguments, stdin in calls:
            for name, project in projects.items():
                if name != "released" or arguments[2:] != ["result"]:  # the release has no such hook
                    bare.append(run([sys.executable, "-c", "pass"], project))
                    seconds = run([*commands[name], *arguments], project, stdin)
                    times.setdefault(what, {}).setdefault(name, []).append(seconds)
        time.sleep(0.05)
        for name, project in projects.items():
            run([*commands[name], "status"], project)  # reads are timed on an index that has seen the writes
    for what, by_name in times.items():
        print(f"  {what:22}", *(f"{mean(seconds) / mean(bare):6.1f}" for seconds in by_name.values()))
    return mean(bare)


def one_round(n: int, question: str) -> list[Call]:
    verbs = (["wake"], ["recall", question], ["log", f"Entry {n}"], ["remember", question])
    hooks = hook_calls(str(n), question, f"make deploy TARGET=web{n}", f"Error: {question}")
    return hooks + [(verb[0], verb, "") for verb in verbs]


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
    commands = launchers(checkouts)
    for count in counts:
        projects = {name: scratch / f"{name}-{count}" for name in commands}
        print(f"\n{count:,} files, as multiples of `python -c pass`:", *commands)
        for name, project in projects.items():
            root = many_files(data, project, count)
            print(
                "  first index, {}: {:.1f} s, {:.0f} MB".format(name, *first_build(commands[name], project))
            )
        asked = questions[: max(ROUNDS * 1000 // count, FEWEST_ROUNDS)]
        bare = compare(commands, projects, [one_round(n, question) for n, question in enumerate(asked)])
        for what, seconds in others(root.parents[1], root, asked).items():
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
