"""A year of lazy use, through the hooks: python benchmarks/long_use.py [YEAR...]

Each file in years/ has one person's plain saves, ordinary sessions, and the moments that need a note.
A moment is met if the note's key words are in what the hooks told that session. Needs Linux or macOS.
"""

import argparse
import contextlib
import importlib
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any

YEARS = Path(__file__).with_name("years")
FIRST_MONDAY = datetime(2025, 1, 6, 9)
SESSIONS_A_WEEK, WEEKS_BETWEEN_TIDIES = 3, 8
#: How much of one appended file a host loads.
LOADED_LINES = 200
Json = dict[str, Any]


def yamem(*arguments: str, stdin: str = "") -> str:
    """The real command in a forked process, which saves only the start of the interpreter."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(stdin.encode())
        given.seek(0)
        if not (child := os.fork()):
            try:
                os.dup2(given.fileno(), 0)
                os.dup2(printed.fileno(), 1)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w", 1, "utf-8")
                sys.argv = ["yamem", *arguments]
                importlib.import_module("yamem.__main__").main()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        printed.seek(0)
        return printed.read().decode()


class Session:
    """One session of Claude Code, and all that its hooks were told."""

    count = 0

    def __init__(self) -> None:
        Session.count += 1
        self.told = ""
        self.id = os.environ["YAMEM_SESSION"] = f"session-{Session.count}"

    def hook(self, event: str, name: str, **payload: object) -> str:
        payload |= {"session_id": self.id, "cwd": os.getcwd(), "hook_event_name": name}
        reply = json.loads(yamem("hook", "claude", event, stdin=json.dumps(payload)) or "{}")
        text: str = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        self.told += text and f"{text}\n"
        return text

    def open(self, prompt: str) -> "Session":
        self.hook("start", "SessionStart", source="startup")
        self.prompted = self.ask(prompt)
        return self

    def ask(self, prompt: str) -> str:
        return self.hook("prompt", "UserPromptSubmit", prompt=prompt)

    def run(self, command: str, error: str = "") -> tuple[str, str]:
        """What it is told before the command, and after."""
        tool = {"tool_name": "Bash", "tool_input": {"command": command}}
        before = self.hook("tool", "PreToolUse", **tool)
        if error:
            return before, self.hook("result", "PostToolUseFailure", **tool, error=f"Exit code 1\n{error}")
        return before, self.hook("result", "PostToolUse", **tool, tool_response={"stdout": "", "stderr": ""})

    def edit(self, path: str) -> None:
        self.hook("tool", "PreToolUse", tool_name="Edit", tool_input={"file_path": os.path.abspath(path)})

    def stop(self, last_message: str) -> None:
        self.hook("stop", "Stop", last_assistant_message=last_message)


def set_clock(week: int, hours: float) -> None:
    os.environ["YAMEM_NOW"] = (FIRST_MONDAY + timedelta(weeks=week - 1, hours=hours)).isoformat()


def live_through(save: Json) -> None:
    """The session in which the user stated a rule, or in which an error was solved."""
    if "said" in save:
        Session().open(save["said"]).stop("Done.")
    elif episode := save.get("episode"):
        session = Session()
        session.run(episode["command"], episode["output"])
        for path in episode.get("edits", ()):  # first, because the steps may end with the command itself
            session.edit(path)
        for step in episode.get("steps", ()):
            session.run(step)
        session.run(episode["command"])
        session.stop(episode["last_message"])


def work(plan: Json, routine: str, saves: bool) -> int:
    """Returns how many bytes the session was told."""
    session = Session().open(plan["prompt"])
    for command in plan["commands"]:
        session.run(command)
    session.edit(plan["edit"])
    if saves:
        yamem("log", routine)
        yamem("sleep", plan["done"], "--next", plan["next"])
    session.stop(plan["done"])
    return len(session.told.encode())


def face(moment: Json) -> str:
    session = Session().open(moment["prompt"])
    if "edit" in moment:
        session.edit(moment["edit"])
    if "command" in moment:
        session.run(moment["command"], moment.get("output", ""))
    return session.told


def has(text: str, piece: str) -> bool:
    return " ".join(piece.split()) in " ".join(text.split())


def is_met(moment: Json, told: str, save: Json, saves: bool) -> bool:
    if saves:
        return has(told, moment["key"])
    # Nothing was saved, so what arrives is in the words of the user or of the session that found the cure.
    if "said" in save:
        words = save["said"].split()
        return any(has(told, " ".join(words[n : n + 5])) for n in range(max(len(words) - 4, 1)))
    return has(told, save["episode"]["last_message"][:60])


def make_project(folder: Path, year: Json) -> None:
    home, project = folder / "home", folder / "project"
    for path in (home / ".keep", *(project / name for name in year["files"])):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX", "YAMEM", "XDG"))]:
        del os.environ[name]
    os.environ["HOME"] = str(home)
    os.chdir(project)
    subprocess.run(["git", "init", "-qb", "main"], check=True)
    set_clock(1, 0)
    importlib.import_module("yamem").Memory.init(lang=year["language"])


def warm_up(folder: Path, year: Json) -> None:
    """Compile yamem's patterns in this process, in a project that is then left, or each fork would."""
    make_project(folder, year)
    memory, hooks = (
        importlib.import_module("yamem").Memory.open(),
        importlib.import_module("yamem.hosts.hook"),
    )
    for save in year["saves"][:60]:
        with contextlib.suppress(Exception):
            memory.remember(save["text"])
    for moment in year["moments"][::3]:
        given = {"prompt": moment["prompt"], "tool_input": moment, "error": moment.get("output", "")}
        for event in ("start", "prompt", "tool", "result", "stop"):
            with contextlib.suppress(Exception):  # the release has no `result` hook
                hooks.answer("claude", event, given | {"session_id": "warm-up"})


def replay(year: Json, saves: bool, folder: Path) -> Json:
    for module in sorted(Path(__file__).parents[1].glob("yamem/*/*.py")):  # once, not in each fork
        if module.parent.name not in ("loop", "ui", "sanitizer") and "mcp" not in module.stem:
            importlib.import_module(f"yamem.{module.parent.name}.{module.stem}".removesuffix(".__init__"))
    warm_up(folder / "warm-up", year)
    make_project(folder, year)
    rng, by_id = random.Random(0), {save["id"]: save for save in year["saves"]}
    plain_file: list[str] = []
    moments, sizes, plain_sizes = [], [], []
    for week in range(1, 53):
        for n, save in enumerate(save for save in year["saves"] if save["week"] == week):
            set_clock(week, n / 2)
            live_through(save)
            if saves:
                yamem(*{"task": ["task", "add"]}.get(save["do"], [save["do"]]), "-", stdin=save["text"])
            plain_file += save["text"].splitlines()
        for n in range(SESSIONS_A_WEEK):
            set_clock(week, 24 * (n + 1))
            routine = rng.choice(year["routine"]).replace("{n}", str(rng.randrange(2, 400)))
            sizes.append(work(year["work"][(week * SESSIONS_A_WEEK + n) % len(year["work"])], routine, saves))
            plain_sizes.append(len("\n".join(plain_file[:LOADED_LINES]).encode()))
            plain_file.append(routine)
        for n, moment in enumerate(moment for moment in year["moments"] if moment["week"] == week):
            set_clock(week, 96 + n)
            save = by_id[moment["needs"]]
            if saves or "said" in save or ("episode" in save and moment["kind"] == "failure"):
                met = is_met(moment, told := face(moment), save, saves)
                moment["misled"] = not met and has(told, moment.get("old_key", "\0"))
                plain = has("\n".join(plain_file[:LOADED_LINES]), moment["key"])
                moments.append(moment | {"met": met, "plain": plain, "note": save["text"]})
        if saves and week % WEEKS_BETWEEN_TIDIES == 0:
            yamem("tidy")
            yamem("tidy", "--apply")
    waiting, told = inbox_size(), noise(year)
    sized = {"bytes": mean(sizes), "plain bytes": mean(plain_sizes)}
    return {"moments": moments, "proposals": inbox_size() - waiting} | sized | told


def inbox_size() -> int:
    set_clock(53, 0)
    return len(json.loads(yamem("inbox", "--json") or "[]"))


def noise(year: Json) -> Json:
    """What is told where nothing should be. Each try has a new session, so that nothing counts as seen."""
    set_clock(53, 0)
    commands = {command: Session().run(command)[0] for command in year["harmless_commands"]}
    failures = {f["output"]: Session().run(f["command"], f["output"])[1] for f in year["unrelated_failures"]}
    prompts = {prompt: Session().open(prompt).prompted for prompt in year["ordinary_prompts"]}
    return {"harmless commands": commands, "unrelated failures": failures, "ordinary prompts": prompts}


def share(marks: list[object]) -> str:
    return f"{sum(map(bool, marks))}/{len(marks)} ({sum(map(bool, marks)) / len(marks):.0%})"


def report(name: str, result: Json, show_misses: bool) -> None:
    moments = result["moments"]
    kinds, met = Counter(m["kind"] for m in moments), Counter(m["kind"] for m in moments if m["met"])
    print(f"  {name:12} met {share([m['met'] for m in moments])}, {result['bytes']:,.0f} bytes a session")
    print("      " + ", ".join(f"{kind} {met[kind]}/{count}" for kind, count in sorted(kinds.items())))
    print(f"      an outdated fact without the new one: {sum(moment['misled'] for moment in moments)}")
    for kind in ("harmless commands", "unrelated failures", "ordinary prompts"):
        print(f"      a word on {kind}: {share(list(result[kind].values()))}")
        for cause, text in result[kind].items() if show_misses else ():
            print(f"NOISE {cause!r}\n{text}\n" if text else "", end="")
    print(f"      proposals from those prompts: {result['proposals']}")
    for moment in moments if show_misses else ():
        print("" if moment["met"] else f"MISS {json.dumps(moment, ensure_ascii=False)}\n", end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("years", nargs="*", type=Path, default=sorted(YEARS.glob("*.json")))
    parser.add_argument("--never-saves", action="store_true", help="the agent saves nothing")
    parser.add_argument("--misses", action="store_true", help="print misses and noise; not for unseen years")
    parser.add_argument("--keep", type=Path, help="leave the projects in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.Pool(maxtasksperchild=1) as pool:
        top, saves = (options.keep or Path(scratch)).resolve(), not options.never_saves
        runs = {
            file.stem: pool.apply_async(replay, (json.loads(file.read_bytes()), saves, top / file.stem))
            for file in options.years
        }
        for year, run in runs.items():
            result = run.get()
            print(year)
            if saves:
                plain = share([moment["plain"] for moment in result["moments"]])
                print(f"  {'plain file':12} met {plain}, {result['plain bytes']:,.0f} bytes a session")
            report("yamem", result, options.misses and "unseen" not in year)


if __name__ == "__main__":
    main()
