"""Whole processes, timed in turns: python benchmarks/speed.py DATA [FILES...]

Files are 2 KB with four sections of XQuAD's sentences; half are diary days, half are topics.
`rg` and `qmd` are timed too if they are on PATH. Needs Linux or macOS.
"""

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
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import yamem

ROUNDS = 15
YAMEM = str(Path(sys.executable).with_name("yamem"))


def fill(project: Path, count: int, sentences: list[str]) -> Path:
    rng = random.Random(0)
    memory = yamem.Memory.init(project / ".agents/memory")
    for folder in ("diary", "topics"):
        (memory.root / folder).mkdir()
    for n in range(count):
        day = date.today() - timedelta(n // 20)
        path = f"diary/{day}.{n:08x}.md" if n % 2 else f"topics/t{n}.md"
        sections = (
            f"## {'10:00 ' * (n % 2)}{rng.choice(sentences)[:40]}\n\n- tags: t{rng.randrange(50)}\n\n"
            + " ".join(rng.sample(sentences, 4))[:440]
            for _ in range(4)
        )
        (memory.root / path).write_text("\n\n".join(sections) + "\n", encoding="utf-8")
    facts = "".join(f"- {sentence}\n" for sentence in rng.sample(sentences, 30))
    (memory.root / "MEMORY.md").write_text(f"## Facts\n\n{facts}", encoding="utf-8")
    return memory.root


def run(command: list[str], project: Path, stdin: str = "") -> float:
    env = os.environ | {"XDG_CACHE_HOME": str(project / "cache"), "XDG_CONFIG_HOME": str(project / "config")}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=project, env=env, input=stdin.encode(), capture_output=True)
    if done.returncode or ("hook" in command and done.stderr):
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def first_build(project: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    child = subprocess.Popen([YAMEM, "status"], cwd=project, stdout=subprocess.DEVNULL)
    usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(project: Path, root: Path, questions: list[str]) -> dict[str, float]:
    has_qmd = shutil.which("qmd") and len(list(root.glob("topics/*"))) <= 5000
    if has_qmd:
        run(["qmd", "collection", "add", str(root), "--name", "notes"], project)
    times: dict[str, list[float]] = {}
    for n, question in enumerate(questions):
        words = sorted(re.findall(r"\w+", question), key=len)[-5:]
        commands = {
            "python -c pass": [sys.executable, "-c", "pass"],
            "prompt hook": [YAMEM, "hook", "claude", "prompt"],
            "wake": [YAMEM, "wake"],
            "recall": [YAMEM, "recall", question],
            "log": [YAMEM, "log", f"Entry {n}"],
            "remember": [YAMEM, "remember", question],
        }
        if shutil.which("rg"):
            commands["ripgrep"] = ["rg", "-il", "|".join(words), str(root)]
        if has_qmd:
            commands["qmd search"] = ["qmd", "search", question]
        for name, command in commands.items():
            payload = json.dumps({"session_id": str(n), "prompt": question})
            times.setdefault(name, []).append(run(command, project, payload))
        time.sleep(0.05)
        run([YAMEM, "status"], project)  # reads are timed on an index that has seen the writes
    return {name: median(values) for name, values in times.items()}


def main(data: Path, counts: list[int]) -> None:
    compileall.compile_dir(Path(yamem.__file__).parent, quiet=1)
    articles = json.loads((data / "xquad/xquad.en.json").read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    sentences = [s for p in paragraphs for s in re.split(r"(?<=\.) ", " ".join(p["context"].split()))]
    questions = [p["qas"][0]["question"] for p in random.Random(0).sample(paragraphs, ROUNDS)]
    previous: dict[str, float] = {}
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            root = fill(Path(folder), count, sentences)
            seconds, megabytes = first_build(Path(folder))
            times = measure(Path(folder), root, questions) | {"first build (CPU)": seconds}
        print(f"\n{count:,} files; the first build peaked at {megabytes:.0f} MB")
        for name, value in times.items():
            growth = f"{value / previous[name]:6.1f}x the size before" if name in previous else ""
            print(f"  {name:18}{value * 1000:8.0f} ms{value / times['python -c pass']:8.1f}x python{growth}")
        previous = times


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(count) for count in sys.argv[2:]] or [1000, 10_000, 100_000])
