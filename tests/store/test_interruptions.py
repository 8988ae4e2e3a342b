"""Every writing command, killed or out of disk space at each of its steps."""

import filecmp
import itertools
import os
import re
import shutil

import pytest
from conftest import FULL, entries, git, hook, snapshot, texts, write

from yamem import Memory, YamemError
from yamem.hosts import install, user_install
from yamem.store.git import Git

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs fork")
GIT_WRITERS = {"init", "config", "fetch", "update-index", "update-ref", "commit", "push"}
FINISHED, REFUSED, CRASHED, SURVIVED = range(4)


def precede(owner, name, fault, counts=lambda *args: True):
    real = getattr(owner, name)

    def faulty(*args, **more):
        if counts(*args):
            fault()
        return real(*args, **more)

    setattr(owner, name, faulty)


def kill(is_due):
    def fault():
        if is_due():
            os.kill(os.getpid(), 9)

    precede(os, "replace", fault)
    precede(os, "rename", fault)
    precede(os, "unlink", fault, lambda path: os.path.isabs(path) and os.path.exists(path))
    precede(Git, "run", fault, lambda git, command, *_: command in GIT_WRITERS)


def disk_full(is_due):
    def fault():
        if is_due():
            raise OSError(28, "No space left on device")

    precede(os, "fsync", fault, os.path.isfile)
    precede(os, "replace", fault)


def interrupted(call, fault, step):
    """Run `call` in a process that meets the fault at that step. False if it has fewer steps."""
    if not (child := os.fork()):
        steps = itertools.count()
        fault(lambda: next(steps) == step)
        try:
            call()
            os._exit(FINISHED if next(steps) <= step else SURVIVED)
        except (YamemError, OSError):
            os._exit(REFUSED)
        finally:
            os._exit(CRASHED)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code != CRASHED
    return code != FINISHED


def restore(saved, folder):
    """Make `folder` equal to `saved` again. Few files differ after one step, so only those are copied."""
    wanted = set(os.listdir(saved))
    for item in list(folder.iterdir()):
        original = saved / item.name
        if item.is_dir() and original.is_dir():
            restore(original, item)
        elif item.is_dir():
            shutil.rmtree(item)
        elif not (original.is_file() and filecmp.cmp(original, item)):
            item.unlink()
    for name in wanted - set(os.listdir(folder)):
        (shutil.copytree if (saved / name).is_dir() else shutil.copy2)(saved / name, folder / name)


@pytest.fixture
def at_each_step(tmp_path, tmp_path_factory):
    """Yields after a whole run of a call, then after each interrupted one. All start from the same files."""

    def run(call, fault, stride=1):
        here, saved = os.getcwd(), tmp_path_factory.mktemp("saved") / "files"
        shutil.copytree(tmp_path, saved, ignore=shutil.ignore_patterns("*.sample"))
        call()
        for step in itertools.count(step=stride):
            yield
            restore(saved, tmp_path)
            os.chdir(here)
            if not interrupted(call, fault, step):
                assert step > 0
                return

    return run


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "--template=", "remote.git")
    return tmp_path / "remote.git"


def notes(folder):
    return {path: data for path, data in snapshot(folder).items() if path.endswith(".md")}


WRITES = {
    "remember": lambda m: m.remember("new", topic="t"),
    "supersede": lambda m: m.remember("newer", supersedes="old fact", topic="t"),
    "log": lambda m: m.log("new"),
    "task add": lambda m: m.task_add("new"),
    "task wait": lambda m: m.task_wait("old task"),
    "task done": lambda m: m.task_done("old task"),
    "task note": lambda m: m.task_note("old task", "tried"),
    "verify": lambda m: m.verify("old fact"),
    "outcome": lambda m: m.outcome("old fact", "ok"),
    "forget": lambda m: m.forget("old fact"),
    "private": lambda m: m.set("old fact", {"private": True}),
    "sleep": lambda m: m.sleep("done"),
    "tidy": lambda m: m.tidy(apply=True),
    "import": lambda m: m.import_from("old"),
    "share": lambda m: m.share("old fact", to="team", yes=True),
    "undo": lambda m: m.undo(),
    "task step": lambda m: m.task_step("old task", "a step"),
    "repeat": lambda m: m.task_done("monthly task"),
    "attach": lambda m: m.log("new", attach="old/a.md"),
    "forget several": lambda m: m.forget_all(["old fact", "monthly task"]),
    "inbox keep": lambda m: m.inbox_keep(*(proposal.id for proposal in m.inbox())),
}
#: All writes share one path, so the quick suite takes those with the most files or steps of their own.
USUAL_WRITES = [
    "supersede",
    "task note",
    "private",
    "sleep",
    "tidy",
    "import",
    "undo",
    "repeat",
    "inbox keep",
]
FAULTS = pytest.mark.parametrize("fault", [kill, disk_full] if FULL else [kill])


@pytest.mark.parametrize(
    ("name", "fault"),
    [(name, kill) for name in (WRITES if FULL else USUAL_WRITES)]
    + [(name, disk_full) for name in (WRITES if FULL else ["supersede"])],
)
def test_a_write_is_whole_or_absent(memory, at_each_step, name, fault):
    memory.bank_add("team")
    memory.remember("old fact")
    memory.task_add("old task")
    if name in ("repeat", "forget several"):
        memory.task_add("monthly task", due="2026-03-31", fields={"every": "month"})
    if name == "inbox keep":
        hook("claude", "prompt", prompt="From now on, never push to main.")
    memory.remember("expired", fields={"expires": "2020-01-01"})
    for source in ("old/a.md", "old/b.md"):
        write(memory.project, source, "imported")
    memory.task_done(memory.task_add("finished").id)
    before, at_once, after_wake = notes(memory.root), [], []
    for _ in at_each_step(lambda: WRITES[name](memory), fault):
        at_once.append(notes(memory.root))
        assert {"old fact", "old task", "finished"} <= {entry.title for entry in entries(memory)}
        memory.wake()
        after_wake.append(notes(memory.root))
    after = after_wake[0]
    assert after != before
    assert all(found in (before, after) for found in after_wake)
    assert all(data in (before.get(p), after.get(p)) for found in at_once for p, data in found.items())


@FAULTS
def test_an_erase_leaves_the_entry_or_no_copy_of_it(memory, at_each_step, fault):
    memory.remember("The safe's word is marzipan")
    memory.remember("other fact")
    for _ in at_each_step(lambda: memory.forget("marzipan", erase=True), fault):
        memory.wake()
        if not memory.recall("marzipan").hits:
            assert texts(entries(memory)) == ["other fact"]
            assert not list(memory.root.glob(".local/undo/*"))
            assert not [f for f in memory.root.rglob("*") if f.is_file() and b"marzipan" in f.read_bytes()]
    assert not memory.recall("marzipan").hits


def init(folder, remote):
    return lambda: Memory.init(folder / ".agents/memory", traits=True)


def wire(folder, remote):
    memory = Memory.init()
    write(folder, "AGENTS.md", "Our own rules.\n")
    return lambda: install.install(memory, ["claude"])


def unwire(folder, remote):
    wire(folder, remote)()
    return lambda: install.uninstall(Memory.open())


def move_to_a_team_memory(folder, remote):
    Memory.init().remember("tracked so far")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "work")
    return lambda: Memory.init(folder / ".agents/memory", remote=str(remote))


def sync_a_team_memory(folder, remote):
    ours, theirs = (
        Memory.init(top / ".agents/memory", remote=str(remote)) for top in (folder, folder.parent)
    )
    theirs.remember("theirs")
    theirs.sync()
    ours.remember("ours")
    return ours.sync


def commit_a_tracked_memory(folder, remote):
    Memory.init().remember("ours")
    return Memory.open().sync


def add_a_bank(folder, remote):
    theirs = Memory.init(folder.parent / "theirs")
    theirs.bank_add("team", remote)
    write(theirs, "shared/team/topics/one.md", "A recipe.\n")
    theirs.sync()
    shutil.rmtree(theirs.root)
    memory = Memory.init(folder.parent / "ours")
    return lambda: memory.bank_add("team", remote)


def add_a_folder_bank(folder, remote):
    write(folder.parent, "drive/topics/one.md", "A recipe.\n")
    memory = Memory.init(folder.parent / "ours")
    return lambda: memory.bank_add("team", folder.parent / "drive")


def change_a_setting(folder, remote):
    config = Memory.init().config()
    return lambda: config.set("wake_budget", "5000")


def wire_for_the_user(folder, remote):
    write(folder.parent, "home/.claude/settings.json", '{"model": "mine"}')
    return lambda: user_install.wire_user(["claude"])


SET_UPS = [init, wire, unwire, move_to_a_team_memory, sync_a_team_memory, commit_a_tracked_memory]
SET_UPS += [change_a_setting, wire_for_the_user]


@FAULTS
@pytest.mark.parametrize("prepare", [*SET_UPS, add_a_bank, add_a_folder_bank])
def test_a_command_that_is_run_again_ends_as_if_never_stopped(project, remote, at_each_step, prepare, fault):
    call, ends = prepare(project, remote), []
    for _ in at_each_step(call, fault, stride=1 if FULL or prepare in (wire, unwire) else 4):
        call()
        trees = [git(place, "log", "--all", "-1", "--format=%T") for place in (project, remote)]
        found = snapshot(project.parent).items()
        ends.append((trees, {path: data for path, data in found if not re.search(r"\.git/|\.tmp$", path)}))
        assert ends[-1][0] == ends[0][0]
        assert ends[-1][1] == ends[0][1]


@FAULTS
@pytest.mark.parametrize("add", [add_a_bank, add_a_folder_bank])
def test_a_half_removed_bank_deletes_nothing_for_others(project, remote, at_each_step, add, fault):
    add_again = add(project, remote)
    add_again()
    memory = Memory.open(project.parent / "ours")
    for _ in at_each_step(lambda: memory.bank_remove("team"), fault):
        add_again()
        assert {result.state for result in memory.sync()} == {"ok"}
        assert texts(entries(memory)) == ["A recipe."]
