"""What keeps a hook quick: few imports, stand-ins for slow ones, and patterns that stay compiled."""

import copy
import hashlib
import json
import os
import pickle
import py_compile
import shutil
import time
from pathlib import Path

import pytest
from conftest import TOKEN, TOP, hook, told, write, yamem

from yamem import lean
from yamem.markdown.entry import Problem
from yamem.markdown.kinds import Level, Role

SLOW = {
    "click",
    "yaml",
    "markdown_it",
    "filelock",
    "dataclasses",
    "typing",
    "hashlib",
    "yamem.search.semantic",
}
DEPLOY = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("start", {}),
        ("prompt", {"prompt": "Why does make deploy need the blue kiln?"}),
        ("tool", DEPLOY),
        ("result", DEPLOY | {"error": "Exit code 1\nKilnError: glaze pump is frozen"}),
    ],
)
def test_a_hook_that_answers_imports_nothing_slow(memory, event, payload):
    memory.remember("`make deploy` needs the blue kiln, or it fails with KilnError: glaze pump is frozen.")
    write(memory, "config.yaml", "format: 1\nsemantic: true\n")
    time.sleep(0.05)  # or the files would count as still changing, and be parsed again
    yamem("status")
    done = yamem("hook", "claude", event, stdin=json.dumps(payload), PYTHONPROFILEIMPORTTIME="1")
    assert "blue kiln" in done.stdout
    imported = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    assert not SLOW.intersection(imported[imported.index("site") :])


def test_saved_patterns_give_the_same_answers_even_after_damage(memory, tmp_path):
    package = shutil.copytree(
        TOP / "yamem", tmp_path / "copy/yamem", ignore=shutil.ignore_patterns("*.pyc.*")
    )
    (package / "__pycache__").mkdir(exist_ok=True)

    def proposals_after(rule):
        hook("claude", "prompt", {"PYTHONPATH": str(package.parent)}, prompt=f"{rule}. My token is {TOKEN}")
        return "\n".join(f"{entry.text} {entry.fields}" for entry in memory.inbox())

    assert "squash" in proposals_after("From now on squash commits")
    saved = {file: file.stat().st_mtime_ns for file in package.glob("__pycache__/*.pyc.*")}
    assert saved
    assert not any(
        b"squash commits" in file.read_bytes() or TOKEN.encode() in file.read_bytes() for file in saved
    )

    assert "tabs" in proposals_after("From now on indent with tabs")
    assert all(file.stat().st_mtime_ns == written for file, written in saved.items())

    for n, file in enumerate(saved):
        file.write_bytes([b"", b"junk", file.read_bytes()[:-40]][n % 3])
    found = proposals_after("From now on sign releases")
    assert "sign releases" in found
    assert TOKEN not in found


@pytest.mark.parametrize("bytecode", ["outdated", "missing", "of another Python"])
def test_a_hook_runs_the_source_as_it_is_now(memory, tmp_path, bytecode):
    memory.remember("`make deploy` needs the blue kiln.")
    package = shutil.copytree(TOP / "yamem", tmp_path / "copy/yamem")
    source, env = package / "session/offers.py", {"PYTHONPATH": str(package.parent)}
    cached, before = Path(py_compile.compile(source)), source.stat()
    assert "earlier sessions left" in told(hook("claude", "tool", env, **DEPLOY))
    source.write_bytes(source.read_bytes().replace(b"earlier sessions left", b"previous session left"))
    written = before.st_mtime + 10 * (bytecode == "outdated")
    os.utime(source, (written, written))
    if bytecode == "missing":
        cached.unlink()
    elif bytecode != "outdated":
        cached.write_bytes(b"\0\0" + cached.read_bytes()[2:])
    assert "previous session left" in told(hook("claude", "tool", env, session_id="s2", **DEPLOY))


def test_the_stand_ins_behave_as_callers_expect():
    problem = Problem("a.md", 3, Level.ERROR, message="Bad", remedy="Mend it")
    assert problem._replace(line=4) == ("a.md", 4, "error", "Bad", "Mend it")
    assert Problem._make(list(problem)) == problem
    assert list(problem._asdict()) == ["path", "line", "level", "message", "remedy"]
    for twin in (pickle.loads(pickle.dumps(problem)), copy.deepcopy(problem)):
        assert twin == problem
        assert twin.level is Level.ERROR
    for wrong in (lambda: Problem("a.md"), lambda: Problem(*problem, line=1), lambda: problem._replace(x=1)):
        with pytest.raises(TypeError):
            wrong()
    with pytest.raises(AttributeError):
        problem.line = 5

    assert Role("diary") is Role.DIARY
    assert (f"{Role.DIARY}", json.dumps(list(Level))) == ("diary", '["error", "warning"]')
    with pytest.raises(ValueError, match="dairy"):
        Role("dairy")
    assert lean.sha256(b"session").hexdigest() == hashlib.sha256(b"session").hexdigest()
