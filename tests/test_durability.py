"""Parallel writers, kills, a full disk, a held lock, damaged state."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import entries, read, snapshot, texts, user_config, write, yamem
from filelock import FileLock

from yamem import Memory, YamemError
from yamem.store import change

WRITER = """
import sys, yamem
memory = yamem.Memory.open()
for n in range(50):
    (memory.remember, memory.log, memory.task_add)[n % 3](f"note {sys.argv[1]}x{n}")
"""


def test_eight_writers_lose_and_double_nothing(memory):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)]) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert sorted(texts(entries(memory))) == sorted(f"note {w}x{n}" for w in range(8) for n in range(50))


def interrupted(root, step, call, fault):
    """Run `call` in a process that meets `fault` at its n-th fsync, replace or unlink."""
    if not (child := os.fork()):
        count = iter(range(step, -(10**6), -1))

        def faulty(real):
            return lambda *args, **more: real(*args, **more) if next(count) else fault()

        os.fsync, os.replace, os.unlink = map(faulty, (os.fsync, os.replace, os.unlink))
        try:
            call(Memory.open(root))
        except YamemError:
            os._exit(1)
        except BaseException:
            os._exit(2)
        os._exit(0 if next(count) >= 0 else 3)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def kill():
    os.kill(os.getpid(), 9)


def disk_full():
    raise OSError(28, "No space left on device")


WRITES = {
    "remember": lambda m: m.remember("new", topic="t"),
    "supersede": lambda m: m.remember("newer", supersedes="old fact", topic="t"),
    "task done": lambda m: m.task_done("old task"),
    "task note": lambda m: m.task_note("old task", "tried"),
    "forget": lambda m: m.forget("old fact"),
    "private": lambda m: m.set("old fact", {"private": True}),
    "sleep": lambda m: m.sleep("done"),
    "tidy": lambda m: m.tidy(apply=True),
    "import": lambda m: m.import_from("old"),
    "undo": lambda m: m.undo(),
}


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("fault", [kill, disk_full])
@pytest.mark.parametrize("name", WRITES)
def test_a_write_stopped_at_any_step_is_whole_or_absent(memory, tmp_path, name, fault):
    memory.remember("old fact")
    memory.task_add("old task")
    memory.remember("expired", fields={"expires": "2020-01-01"})
    for source in ("old/a.md", "old/b.md"):
        write(memory.project, source, "imported")
    memory.task_done(memory.task_add("finished").id)

    def notes(root):
        return {path: data for path, data in snapshot(root).items() if path.endswith(".md")}

    def copy(label):
        return shutil.copytree(memory.root, tmp_path / f"copy-{label}")

    before = notes(memory.root)
    WRITES[name](Memory.open(whole := copy("whole")))
    after = notes(whole)
    for step in range(60):
        code = interrupted(root := copy(step), step, WRITES[name], fault)
        assert code != 2
        assert all(data in (before.get(path), after.get(path)) for path, data in notes(root).items())
        assert {"old fact", "old task", "finished"} <= set(texts(entries(Memory.open(root))))
        Memory.open(root).wake()
        assert notes(root) in (before, after)
        if code == 0:
            break
    assert step > 3 and notes(root) == after


def test_a_held_lock_stops_writes_but_not_reads(memory, monkeypatch):
    memory.remember("known")
    monkeypatch.setitem(change.changing.__wrapped__.__kwdefaults__, "patience", 0.1)
    with FileLock(memory.root / ".local/lock"):
        assert "known" in yamem("wake").stdout
        with pytest.raises(YamemError, match="held the lock"):
            memory.remember("new")


def read_only(memory, *args):
    """A real read-only mount, because permissions do not bind root."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    command = ["unshare", "-rm", "sh", "-c", script, memory.root]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("needs mount namespaces")
    return subprocess.run([*command, sys.executable, "-m", "yamem", *args], capture_output=True, text=True)


@pytest.mark.parametrize("indexed", [True, False])
def test_a_read_only_memory_is_read_fresh(memory, indexed):
    memory.remember("old kiln")
    memory.recall("kiln")
    if not indexed:
        shutil.rmtree(memory.root / ".local")
    write(memory, "MEMORY.md", "- new kiln\n")
    assert "new kiln" in read_only(memory, "recall", "kiln").stdout
    assert "new kiln" in read_only(memory, "wake").stdout
    refused = read_only(memory, "remember", "x")
    assert refused.returncode == 1 and "Read-only file system" in refused.stderr


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk", lambda data: data[:5000], lambda data: data[:4096] + b"\xff" * (len(data) - 4096)],
)
def test_damaged_local_state_is_rebuilt(memory, damage):
    memory.remember("The kiln is blue")
    memory.wake()
    for file in (memory.root / ".local").rglob("*"):
        if file.is_file():
            file.write_bytes(damage(file.read_bytes()))
    assert texts(memory.recall("kiln")) == ["The kiln is blue"]
    assert memory.remember("Still writable").path == "MEMORY.md"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("format: [1", "config.yaml:1: error: Not valid YAML"),
        ("format: 1\nwake_budget: lots", "config.yaml:2: error: `wake_budget` must be a whole number"),
        ("language: russian", "`language` must be en or ru"),
        ("wake_budgt: 1", "is not a setting"),
        ("loop:\n  tools: {shell: allow}", "`loop` grants power"),
        ("just words", "Expected `key: value`"),
    ],
)
def test_a_broken_config_is_named_and_the_memory_works(memory, config, message):
    write(memory, "config.yaml", config)
    assert message in yamem("remember", "fact").stderr
    assert "- fact" in memory.wake().text


def test_settings_resolve_in_order(memory):
    for n in range(9):
        memory.log(f"note {n}")
    user_config("recall_limit: 5\n")
    assert len(memory.recall().hits) == 5
    write(
        memory,
        "config.yaml",
        "\ufeffRecall-Limit: 4 # few\r\nscopes:\r\n\tclient/a:\r\n\t\trecall_limit: 3\r\n",
    )
    assert len(memory.recall().hits) == 4
    memory.focus_push("client/a")
    assert (len(memory.recall().hits), len(memory.recall(limit=2).hits)) == (3, 2)


def test_a_newer_format_is_read_but_not_written(memory):
    memory.remember("known")
    write(memory, "config.yaml", "format: 2\n")
    assert "format 2" in yamem("remember", "new", code=1).stderr
    assert "known" in memory.wake().text and "new" not in read(memory, "MEMORY.md")


def test_the_diary_follows_the_writers_own_clock(memory, at):
    for now in ("2026-03-23T23:59:00+12:00", "2026-03-24T00:01:00+12:00", "2026-03-23T05:00:00-08:00"):
        at(now)
        memory.log(now)
    assert [(e.date, e.fields["time"]) for e in entries(memory)] == [
        ("2026-03-23", "23:59"), ("2026-03-23", "05:00"), ("2026-03-24", "00:01"),
    ]  # fmt: skip
    assert "YAMEM_NOW" in yamem("wake", code=1, YAMEM_NOW="noon").stderr
