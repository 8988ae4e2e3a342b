"""Every test gets its own home, clock and project, and sees none of the developer's settings."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from yamem import Memory
from yamem.__main__ import main
from yamem.secrets import patterns

TOP = Path(__file__).parents[1]
#: Built here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "Zx81Qw7Lm3Np5Rt9Vb2Yc4Kd6Hf0Js1Ga8Ue"

#: Stress tests at their full size, and a new interpreter for every command. It takes minutes more.
FULL = bool(os.environ.get("YAMEM_TEST_FULL"))

# Once, instead of in each forked command. The parts that bring large packages load only where they are tested.
sys.dont_write_bytecode = False
for file in sorted(TOP.glob("yamem/*/*.py")):
    if file.parent.name not in ("loop", "ui") and "mcp" not in file.stem and file.stem != "__init__":
        importlib.import_module(f"yamem.{file.parent.name}.{file.stem}")
for pattern in vars(patterns).values():
    getattr(pattern, "regex", None)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    models = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    for name in list(os.environ):
        ours = name.startswith(("YAMEM_", "CLAUDE", "CODEX_", "GEMINI_", "OPENAI_", "XDG_", "GIT_"))
        if ours and not name.startswith("YAMEM_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each process compiles yamem anew
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("HF_HOME", models)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    monkeypatch.setenv("YAMEM_NOW", "2026-03-23T10:00:00")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "shop api"
    folder.mkdir()
    git(folder, "init")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def memory(project):
    return Memory.init(project / ".agents/memory")


@pytest.fixture
def at(monkeypatch):
    """Set the clock."""
    return lambda now: monkeypatch.setenv("YAMEM_NOW", now)


def git(folder, *args, check=True):
    done = subprocess.run(["git", *map(str, args)], cwd=folder, capture_output=True, encoding="utf-8")
    assert not (check and done.returncode), done.stderr
    return done.stdout.strip()


def _forked(args, stdin, cwd):
    """The command in a process of its own, without the start of an interpreter."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        if not (child := os.fork()):
            try:
                sys.settrace(None)  # to measure coverage in each of these would triple the suite's time
                for n, (name, file) in enumerate((("stdin", given), ("stdout", out), ("stderr", err))):
                    os.dup2(file.fileno(), n)
                    setattr(sys, name, os.fdopen(n, "w" if n else "r", 1, "utf-8"))
                os.chdir(cwd or ".")
                sys.argv = ["yamem", *args]
                main()
            except SystemExit as end:
                sys.stdout.flush()
                os._exit(end.code)
            finally:
                os._exit(70)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0), err.seek(0)
        return subprocess.CompletedProcess(args, code, out.read().decode(), err.read().decode())


def yamem(*args, stdin="", code=0, cwd=None, **env):
    args = list(map(str, args))
    if FULL or env or sys.platform != "linux":
        command = [sys.executable, "-m", "yamem", *args]
        # Text mode would change the line ends of what we send, on Windows.
        done = subprocess.run(
            command, input=stdin.encode(), capture_output=True, cwd=cwd, env=os.environ | env
        )
        done.stdout, done.stderr = (
            out.decode().replace(os.linesep, "\n") for out in (done.stdout, done.stderr)
        )
    else:
        done = _forked(args, stdin, cwd)
    assert "Traceback" not in done.stderr, done.stderr
    assert "unexpectedly" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def as_json(*args, **options):
    return json.loads(yamem(*args, "--json", **options).stdout)


def hook(host, event, env=None, **payload):
    payload = {"session_id": "s1", "cwd": os.getcwd()} | payload
    done = yamem("hook", host, event, stdin=json.dumps(payload), **(env or {}))
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


def until(condition):
    """Wait for what another process does, however slow the machine is."""
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def told(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def session(memory, name, agent=None):
    return Memory.open(memory.root, session=name, agent=agent)


def write(memory, path, text):
    file = (memory.root if isinstance(memory, Memory) else memory) / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def read(memory, path):
    return (memory.root / path).read_bytes().decode()


def user_config(text):
    write(Path(os.environ["XDG_CONFIG_HOME"]), "yamem/config.yaml", text)


def entries(memory, path=None):
    """Every entry, or those of one file, in the order of the files."""
    hits = memory.recall(all=True, scope="all", limit=10**5, budget=10**9).hits
    return sorted((e for e in hits if path in (None, e.path)), key=lambda e: (e.path, e.line))


def texts(found):
    return [entry.text for entry in getattr(found, "hits", found)]


def snapshot(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and not {".local", ".git"} & set(file.relative_to(folder).parts)
    }


def local_state(memory):
    folders = {memory.root / ".local", memory.store().history_folder}
    return b"".join(file.read_bytes() for top in folders for file in top.rglob("*") if file.is_file())


def history_text(memory):
    return "".join(
        f.read_text("utf-8") for f in sorted(memory.store().history_folder.glob("history/*/*.txt"))
    )
