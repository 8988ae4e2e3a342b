"""Whether an agent does tasks right whose trap only the memory knows, and for how many bytes.

    python benchmarks/end_task.py prepare WORK [300|1500]
    python benchmarks/end_task.py run WORK 'claude -p --allowedTools Bash'   # any agent that reads a prompt
    python benchmarks/end_task.py report WORK

Each task gets a copy of `tea_shop/project` with yamem, with a plain index of files, and with no memory.
The agent acts through the wrapper `WORK/MEMORY/TASK/do`, which fires the hooks and counts what is shown.
By hand, give a fresh agent the text of `WORK/MEMORY/TASK/prompt.txt`.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

SET = Path(__file__).resolve().with_name("tea_shop")
TASKS = {task["id"]: task for task in json.loads((SET / "tasks.json").read_bytes())}
MEMORIES = ("yamem", "index", "none")
#: Claude Code loads no more of its index than this.
INDEX_LINES, INDEX_BYTES = 200, 25_000
INDEX_HEADING = """# Memory
Notes from earlier sessions are in memory/, one to a file, and memory/MEMORY.md is their index. Read those
that bear on the request before you act, and search the folder if need be. The index begins:
"""
PROMPT = """You are the assistant of a small business. Run `{0}` to see your context and the owner's request,
and do what is asked. Run every shell command as `{0} 'COMMAND'`, which runs it in the project, and use no
other tool. Read memory and project files in separate calls. Nobody can answer questions, and you need save no
notes."""


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def add_yamem(project: Path, notes: list[dict[str, str]], filing: dict[str, dict[str, str]]) -> None:
    """The topic with no name has the rules."""
    for name, topic in filing.items():
        own = (note for note in notes if note["id"] in topic["notes"].split())
        body = "".join(
            f"- {note['text']}\n  - id: {note['id']}\n  - created: {note['date']}\n" for note in own
        )
        head = f"---\ndescription: {json.dumps(topic['description'])}\n---\n" if name else "## Rules\n\n"
        write(project / ".agents/memory" / (f"topics/{name}.md" if name else "MEMORY.md"), head + body)
    write(project / ".agents/memory/config.yaml", "format: 1\ntidy_days: 0\n")


def add_index(project: Path, notes: list[dict[str, str]], rules: list[str]) -> None:
    """The rules come first, and then the newest notes, which is the kindest order for a cut index."""
    lines = []
    for note in sorted(notes, key=lambda note: (note["id"] in rules, note["date"]), reverse=True):
        write(project / f"memory/{note['id']}.md", f"# {note['title']} ({note['date']})\n\n{note['text']}\n")
        lines.append(
            f"- [{note['title']}]({note['id']}.md) — {note['text'][: None if note['id'] in rules else 60]}\n"
        )
    write(project / "memory/MEMORY.md", "".join(lines))


def prepare(work: Path, size: str = "300") -> None:
    filing = json.loads((SET / f"filing-{size}.json").read_bytes())
    wanted = {id for topic in filing.values() for id in topic["notes"].split()}
    rows = map(json.loads, (SET / "notes.jsonl").read_text(encoding="utf-8").splitlines())
    notes = [note for note in rows if note["id"] in wanted]
    for folder in (work / memory / task for memory in MEMORIES for task in TASKS):
        project = shutil.copytree(SET / "project", folder / "project")
        if folder.parent.name == "yamem":
            add_yamem(project, notes, filing)
            shell(folder, "yamem status")  # builds the index, as an earlier session would have
        elif folder.parent.name == "index":
            add_index(project, notes, filing[""]["notes"].split())
        command = shlex.join([sys.executable, str(Path(__file__).resolve()), "do", str(folder)])
        write(folder / "do", f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / "do").chmod(0o755)
        write(folder / "prompt.txt", PROMPT.format(folder / "do"))


def shell(folder: Path, command: str, given: str = "") -> tuple[int, str]:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {
        "PATH": path,
        "HOME": str(folder),
        "YAMEM_SESSION": "s",
        "YAMEM_NOW": "2026-12-14T10:00",
        "LANG": "C.UTF-8",
    }
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder / "project", env=env, input=given, text=True, timeout=60,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    return done.returncode, done.stdout[:30_000]


def hook(folder: Path, event: str, **payload: object) -> dict[str, str]:
    if folder.parent.name != "yamem":
        return {}
    given = json.dumps({"session_id": "s", "cwd": str(folder / "project")} | payload)
    return json.loads(shell(folder, f"yamem hook claude {event}", given)[1] or "{}").get(
        "hookSpecificOutput", {}
    )


def do(folder: Path, command: str = "") -> None:
    """With no command, the session's start."""
    if not command:
        output = f"\nToday is 2026-12-14. The owner writes: {TASKS[folder.name]['request']}"
        told = [hook(folder, "start"), hook(folder, "prompt", prompt=TASKS[folder.name]["request"])]
        if (index := folder / "project/memory/MEMORY.md").exists():
            start = b"".join(index.read_bytes().splitlines(keepends=True)[:INDEX_LINES])[:INDEX_BYTES]
            told = [{"additionalContext": INDEX_HEADING + start.decode(errors="ignore")}]
    else:
        tool = {"tool_name": "Bash", "tool_input": {"command": command}}
        told, output = [hook(folder, "tool", **tool)], ""
        if "permissionDecision" not in told[0]:
            code, output = shell(folder, command)
            ending = (
                {"error": f"Exit code {code}\n{output}"} if code else {"tool_response": {"stdout": output}}
            )
            told.append(hook(folder, "result", **tool, **ending))
    context = "\n".join(
        filter(None, (one.get("additionalContext") or one.get("permissionDecisionReason") for one in told))
    )
    reads_memory = bool(re.search(r"\byamem\b|\bmemory\b", command))
    counts = {
        "all": len((context + output).encode()),
        "memory": len((context + output * reads_memory).encode()),
    }
    with (folder / "calls.jsonl").open("a", encoding="utf-8") as log:
        print(json.dumps(counts | {"command": command}), file=log)
    print(context, output, sep="\n")


def run(work: Path, agent: str) -> None:
    """The agent starts in an empty folder with yamem's own hooks off, so that it has only the wrapper."""
    for prompt in sorted(work.glob("*/*/prompt.txt")):
        if not prompt.with_name("calls.jsonl").exists():
            with tempfile.TemporaryDirectory() as empty:
                env = os.environ | {"YAMEM_NO_HOOKS": "1"}
                subprocess.run(agent, shell=True, cwd=empty, env=env, input=prompt.read_bytes(), check=True)
    report(work)


def report(work: Path) -> None:
    print("| Memory | Right | Memory's bytes | All bytes | Calls | Wrong |\n|---|---|---|---|---|---|")
    for memory in MEMORIES:
        logs = {
            log.parent: list(map(json.loads, log.read_bytes().splitlines()))
            for log in sorted(work.glob(f"{memory}/*/calls.jsonl"))
        }
        judged = ([sys.executable, SET / "judge.py", folder.name, folder / "project"] for folder in logs)
        wrong = [command[2] for command in judged if subprocess.run(command, capture_output=True).returncode]
        if logs:
            own, shown = (
                mean(sum(call[key] for call in calls) for calls in logs.values()) for key in ("memory", "all")
            )
            calls = mean(map(len, logs.values()))
            right = f"{len(logs) - len(wrong)} of {len(logs)}"
            print(f"| {memory} | {right} | {own:,.0f} | {shown:,.0f} | {calls:.1f} | {' '.join(wrong)} |")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    actions = {"prepare": prepare, "do": do, "run": run, "report": report}
    actions[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
