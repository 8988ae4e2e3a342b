"""Times each feature through each interface: python benchmarks/speed.py DATA [YEARS...] [--keep FOLDER]

A year's memory has 24 topics of 11 notes, 250 diary files and 100 sessions, in git. Its words are XQuAD's
sentences in English and Russian. Every time is also given as a multiple of `python -c pass` in the same run.
"""

import argparse
import asyncio
import compileall
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import mean

from mcp import Client, StdioServerParameters

import yamem
from yamem import Memory
from yamem.store import history
from yamem.store.history import Kind, Record
from yamem.ui.server import application

ROUNDS = 7
YAMEM = [sys.executable, "-m", "yamem"]
VIEWS = ("", "inbox", "findings", "notes?q=university+research", "tasks", "sessions", "learning")
Works = dict[str, Callable[[], object]]


def sentences_of(data: Path) -> list[str]:
    files = (data / f"xquad/xquad.{language}.json" for language in ("en", "ru"))
    articles = (article for file in files for article in json.loads(file.read_bytes())["data"])
    texts = (" ".join(one["context"].split()) for article in articles for one in article["paragraphs"])
    return [one[:300] for text in texts for one in re.split(r"(?<=\.) ", text) if one[0].isalpha()]


def lived_in(project: Path, years: int, say: Callable[[int], str]) -> None:
    subprocess.run(["git", "init", "-q", project], check=True)
    memory, now = Memory.init(project / ".agents/memory"), datetime.now().astimezone()
    facts = "".join(f"- {say(1)}\n  - created: {now.date()}\n" for _ in range(30 * years))
    files = {
        "MEMORY.md": "## Rules\n\n" + "".join(f"- {say(1)}\n" for _ in range(20)) + f"\n## Facts\n\n{facts}",
        "backlog.md": "".join(f"- [ ] {say(1)[:80]}\n" for _ in range(20 * years)),
    }
    for n in range(24 * years):
        notes = "".join(f"- {say(2)}\n  - created: {now.date()}\n" for _ in range(11))
        files[f"topics/subject-{n}.md"] = f"---\ndescription: Subject {n}\n---\n{notes}"
    for n in range(250 * years):
        entries = (f"## 1{hour}:00 {say(1)[:60]}\n\n{say(2)}\n" for hour in range(3))
        files[f"diary/{(now - timedelta(n * 1.4)).date()}.{n:08x}.md"] = "\n".join(entries)
    for path, text in files.items():
        (memory.root / path).parent.mkdir(exist_ok=True)
        (memory.root / path).write_text(text, encoding="utf-8")
    for n in range(100 * years):
        at, kinds = now - timedelta(1 + n % 170), (Kind.USER, Kind.PASSED, Kind.PASSED, Kind.AGENT) * 5
        history.append(memory.store(), f"{n:08x}", [Record(at, kind, say(2)) for kind in kinds])
    for command in (
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qmAll"],
    ):
        subprocess.run(["git", "-C", project, *command], check=True)


def run(*arguments: str, stdin: str = "") -> None:
    done = subprocess.run([*YAMEM, *arguments], input=stdin.encode(), capture_output=True)
    if done.returncode or ("hook" in arguments and done.stderr):
        raise SystemExit((done.stdout + done.stderr).decode())


def one_round(n: int, words: str, memory: Memory, page: Callable[[str], object]) -> Works:
    command = {"tool_name": "Bash", "tool_input": {"command": f"make deploy TARGET=web{n}"}}
    hooks = {
        "start": ("start", {}),
        "prompt": ("prompt", {"prompt": words}),
        "tool": ("tool", command),
        "result, failed": ("result", command | {"error": f"Exit code 1\nError: {words}"}),
        "result, passed": ("result", command),
        "stop": ("stop", {"last_assistant_message": "Done."}),
    }
    commands = {
        "wake": ["wake"],
        "recall": ["recall", words],
        "recall --history": ["recall", "--history", words],
        "show": ["show", "subject-3"],
        "task list": ["task", "list"],
        "check": ["check"],
        "tidy": ["tidy"],
        "log": ["log", f"Entry {n}"],
        "remember --topic": ["remember", f"{words} {n}", "--topic", "subject-1"],
        "remember": ["remember", words],
    }
    works: Works = {
        f"hook {name}": partial(
            run, "hook", "claude", event, stdin=json.dumps({"session_id": str(n)} | given)
        )
        for name, (event, given) in hooks.items()
    }
    works |= {name: partial(run, *arguments) for name, arguments in commands.items()}
    works |= {"API wake": memory.wake, "API recall": partial(memory.recall, words)}
    works |= {"API remember": partial(memory.remember, f"{n} {words}")}
    return works | {f"page /{view.partition('?')[0]}": partial(page, view) for view in VIEWS}


async def through_mcp(questions: list[str], times: dict[str, list[float]]) -> None:
    server = StdioServerParameters(command=YAMEM[0], args=[*YAMEM[1:], "mcp"], env=dict(os.environ))
    async with Client(server) as client:
        for words in questions:
            for tool, arguments in (("recall", {"query": words}), ("remember", {"text": f"Also: {words}"})):
                start = time.perf_counter()
                await client.call_tool(tool, arguments)
                times[f"MCP {tool}"].append(time.perf_counter() - start)


def measure(project: Path, questions: list[str]) -> dict[str, float]:
    """Mean seconds. A shared core swings between two speeds, and a median would jump between them."""
    os.chdir(project)
    times, memory = defaultdict[str, list[float]](list), Memory.open()
    client = application(memory).test_client()

    def page(view: str) -> None:
        if (response := client.get(f"/{view}", base_url="http://localhost:8000")).status_code != 200:
            raise SystemExit(response.text)

    def timed(name: str, work: Callable[[], object]) -> None:
        start = time.perf_counter()
        work()
        times[name].append(time.perf_counter() - start)

    timed("first index", partial(run, "index"))
    for n, words in enumerate(questions):
        for name, work in one_round(n, words, memory, page).items():
            timed("bare start", partial(subprocess.run, [sys.executable, "-c", "pass"]))
            timed(name, work)
        time.sleep(0.05)
        run("status")  # reads are timed on an index that has seen the writes
    asyncio.run(through_mcp(questions, times))
    return {name: mean(seconds) for name, seconds in times.items()}


def main(data: Path, sizes: list[int], scratch: Path) -> None:
    sentences, rng = sentences_of(data), random.Random(0)
    os.environ["HOME"] = os.environ["XDG_CONFIG_HOME"] = str(scratch)  # so that no personal memory is read
    compileall.compile_dir(Path(yamem.__file__).parent, quiet=1)
    columns = []
    for years in sizes:
        lived_in(scratch / f"{years}", years, lambda count: " ".join(rng.sample(sentences, count)))
        columns.append(measure(scratch / f"{years}", [one[:120] for one in rng.sample(sentences, ROUNDS)]))
    print(f"{'Years':20}", *(f"{years:18}" for years in sizes))
    for name in columns[0]:
        cells = (f"{one[name] * 1000:7.0f} ms {one[name] / one['bare start']:6.1f}x" for one in columns)
        print(f"{name:20}", *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("years", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--keep", type=Path, help="leave the projects in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(options.data.resolve(), options.years, (options.keep or Path(folder)).resolve())
