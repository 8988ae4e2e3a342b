"""Sync, with real git and local bare repositories."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest
from conftest import FULL, TOKEN, as_json, entries, git, hook, read, session, texts, told, until, write, yamem
from filelock import FileLock

from yamem import Memory


def commit_all(folder, message="work"):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", message)


def synced(memory, **options):
    results = memory.sync(**options)
    assert {result.state for result in results} == {"ok"}, results
    return results[0].message


@pytest.fixture
def tracked(memory, project):
    write(project, "code.py", "one\n")
    memory.remember("base fact")
    memory.task_add("Fix the door")
    commit_all(project)
    return memory


def test_only_the_memory_is_committed_and_no_hook_runs(tracked, project):
    write(project, ".git/hooks/pre-commit", "#!/bin/sh\ngit add -A\n").chmod(0o755)
    write(project, "code.py", "staged\n")
    git(project, "add", "code.py")
    write(project, "code.py", "unstaged\n")
    write(project, "new.py", "untracked\n")
    tracked.log("news")
    tracked.remember("mine", fields={"private": True})
    (tracked.root / "archive.md").unlink()
    yamem("sync", GIT_INDEX_FILE=str(project / "inherited"))
    assert git(project, "show", "--format=", "--name-only").split("\n") == [
        ".agents/memory/archive.md", ".agents/memory/diary/2026-03-23.md",
    ]  # fmt: skip
    assert git(project, "status", "--porcelain") == "MM code.py\n?? new.py"
    assert git(project, "show", ":code.py") == "staged"
    assert synced(tracked) == "nothing to commit"


def test_no_commit_during_a_rebase_or_on_a_detached_head(tracked, project):
    tracked.log("news")
    (project / ".git/rebase-merge").mkdir()
    assert "during a rebase" in synced(tracked)
    (project / ".git/rebase-merge").rmdir()
    git(project, "checkout", "--detach")
    assert "detached" in synced(tracked)
    assert git(project, "diff", "--cached", "--name-only") == ""
    assert git(project, "rev-list", "--count", "HEAD") == "1"


def test_sleep_commits_only_if_configured_even_with_no_identity(tracked, project, tmp_path):
    write(tmp_path, "home/.gitconfig", "[user]\nuseConfigOnly = true\n")
    tracked.sleep("one")
    assert git(project, "rev-list", "--count", "HEAD") == "1"
    write(tracked, "config.yaml", "format: 1\ncommit: true\n")
    tracked.sleep("two")
    assert git(project, "log", "-1", "--format=%an") == "yamem"
    assert git(project, "status", "--porcelain") == ""


def diverge(tracked, project):
    git(project, "checkout", "-b", "side")
    write(tracked, "MEMORY.md", read(tracked, "MEMORY.md") + "- side fact\n  - scope: a/b\n")
    tracked.set("Fix the door", {"owner": "side"})
    commit_all(project)
    git(project, "checkout", "main")
    tracked.remember("main fact", scope="a/b")
    tracked.task_done("Fix the door")
    commit_all(project)


@pytest.mark.parametrize("driver", ["registered", "missing", "broken"])
def test_branches_merge_by_entry(tracked, project, driver):
    diverge(tracked, project)
    if driver == "missing":
        git(project, "config", "--remove-section", "merge.yamem")
    elif driver == "broken":
        git(
            project,
            "config",
            "merge.yamem.driver",
            "/no/such/" + git(project, "config", "merge.yamem.driver"),
        )
    git(project, "merge", "side", check=driver == "registered")
    assert ("<<<<<<<" in read(tracked, "MEMORY.md")) == (driver != "registered")
    assert ("during a merge" in synced(tracked)) == (driver != "registered")
    assert {(e.text, e.scope) for e in entries(tracked, "MEMORY.md")} == {
        ("base fact", ""),
        ("main fact", "a/b"),
        ("side fact", "a/b"),
    }
    [task] = tracked.task_list(all=True)
    assert (task.path, task.fields["status"], task.fields["owner"]) == ("archive.md", "done", "side")
    assert tracked.check() == []


def test_status_suggests_a_team_memory(tracked, project, tmp_path):
    assert not tracked.status()["advice"]
    git(project, "worktree", "add", tmp_path / "side")
    assert "init --remote" in yamem("status").stdout


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def join(remote, tmp_path):
    def join(name):
        git(tmp_path, "init", name)
        return session(Memory.init(tmp_path / name / ".agents/memory", remote=str(remote)), name)

    return join


def test_a_teammate_joins_by_the_pointer_on_the_projects_own_remote(project, remote, tmp_path):
    git(project, "remote", "add", "origin", remote)
    yamem("init", "--no-hosts", "--remote", "origin")
    yamem("remember", "from the first")
    yamem("sleep", "pushed at sleep")
    until(lambda: git(remote, "grep", "pushed at sleep", "yamem", check=False))
    commit_all(project)
    git(project, "push", "origin", "main")
    assert "memory/" not in git(project, "ls-files")
    git(tmp_path, "clone", remote, "mate")
    yamem("init", "--no-hosts", cwd=tmp_path / "mate")
    assert git(tmp_path / "mate", "status", "--porcelain") == ""
    yamem("sleep", "from the mate", cwd=tmp_path / "mate")
    git(project, "worktree", "add", tmp_path / "side")
    until(lambda: git(remote, "grep", "from the mate", "yamem", check=False))
    yamem("wake", cwd=tmp_path / "side")
    until(lambda: Memory.open().recall("mate").hits)
    digest = yamem("wake", cwd=tmp_path / "side").stdout
    assert "from the first" in digest
    assert "from the mate" in digest


def test_moving_a_tracked_memory_survives_an_old_branch(tracked, project, remote, tmp_path):
    git(project, "branch", "old")
    git(tmp_path, "clone", project, "mate")
    mate = Memory.open(tmp_path / "mate")
    mate.log("mate's draft")
    mate.remember("mate's own", fields={"private": True})
    tracked.remember("uncommitted")
    tracked.remember("my own", fields={"private": True})
    yamem("init", "--no-hosts", "--remote", remote)
    commit_all(project)
    yamem("remember", "not synced yet")
    shared = {"base fact", "Fix the door", "uncommitted"}
    for branch in ("old", "main"):
        git(project, "checkout", branch)
        assert set(texts(entries(Memory.open()))) == shared | {"my own", "not synced yet"}
        assert git(project, "status", "--porcelain") == ""
    git(tmp_path / "mate", "pull")
    assert "has not joined" in yamem("wake", cwd=tmp_path / "mate").stdout
    yamem("init", "--no-hosts", cwd=tmp_path / "mate")
    assert set(texts(entries(Memory.open(tmp_path / "mate")))) == shared | {"mate's draft", "mate's own"}
    assert "private" not in git(remote, "ls-tree", "-r", "yamem")


def test_edits_converge_and_idle_machines_make_no_commits(join, remote):
    one, two = join("one"), join("two")
    task, gone = one.task_add("Fix the door"), one.remember("to be erased")
    old = one.remember("The port is 1")
    synced(one), synced(two)
    one.task_done(task.id)
    one.forget(gone.id, erase=True)
    one.remember("The port is 2", supersedes=old.id)
    two.set(task.id, text="Fix the front door")
    two.remember("The port is 3", supersedes=old.id)
    synced(one), synced(two), synced(one)
    assert [(t.text, t.fields["status"]) for t in one.task_list(all=True)] == [("Fix the front door", "done")]
    assert [list(hit.labels) for hit in one.recall("port").hits] == [["CONTRADICTED"]] * 2
    assert "erased" not in read(two, "MEMORY.md")
    assert all(p.level == "warning" for p in one.check())
    head = git(remote, "rev-parse", "yamem")
    assert [synced(memory) for memory in (two, one, two)] == ["up to date"] * 3
    assert git(remote, "rev-parse", "yamem") == head
    assert git(one.root, "status", "--porcelain") == ""


def test_offline_is_one_line_and_a_hanging_remote_holds_no_hook(join, monkeypatch):
    one = join("one")
    one.remember("kept")
    git(one.root, "config", "core.sshCommand", "echo 'ssh: Network is unreachable' >&2; exit 255;")
    git(one.root, "config", "remote.origin.url", "ssh://localhost/x")
    [line] = until(lambda: [line for line in one.wake().text.split("\n") if "offline" in line])
    assert "sync of memory: offline" in line.lower()
    git(one.root, "config", "core.sshCommand", f"{sys.executable} -c 'import time; time.sleep(3)'")
    monkeypatch.chdir(one.project)
    assert "kept" in told(hook("claude", "start"))


def test_a_sync_that_is_both_slow_and_failing_is_reported(join, monkeypatch):
    one = join("one")
    write(one, "topics/ci.md", f"The token is {TOKEN}")
    [failed] = one.sync()
    monkeypatch.chdir(one.project)
    with FileLock(one.root / ".local/sync.lock"):
        digest = told(hook("claude", "start"))
    assert failed.state == "refused"
    assert "still running" in digest
    assert TOKEN not in digest
    assert f"Last sync of memory: {failed.message.splitlines()[0]}" in digest


@pytest.mark.parametrize("mode", ["tracked", "team"])
def test_no_commit_carries_a_secret(tracked, join, mode):
    memory = tracked if mode == "tracked" else join("one")
    head = git(memory.root, "rev-parse", "HEAD")
    write(memory, "tasks/x/env.txt", f"one\nKEY={TOKEN}\n".encode("utf-16"))
    message = yamem("sync", "--dir", memory.root, code=1).stderr
    assert "tasks/x/env.txt:2" in message
    assert TOKEN not in message
    assert git(memory.root, "rev-parse", "HEAD") == head


def test_no_push_carries_a_secret_that_a_later_commit_removed(join, remote):
    one = join("one")
    for text in (TOKEN, "clean"):
        write(one, "topics/a.md", text)
        commit_all(one.root)
    assert "reset --soft origin/yamem" in one.sync()[0].message
    git(one.root, "reset", "--soft", "origin/yamem")
    synced(one)
    assert TOKEN not in git(remote, "log", "-p", "yamem")


def test_a_purged_history_is_not_published_again(join, remote):
    one = join("one")
    clean = git(remote, "rev-parse", "yamem")
    one.remember("regretted")
    synced(one)
    git(remote, "update-ref", "refs/heads/yamem", clean)
    assert "rewritten" in one.sync()[0].message
    assert git(remote, "rev-parse", "yamem") == clean


def test_a_mass_deletion_stops_on_both_sides(join):
    one, two = join("one"), join("two")
    write(one, "MEMORY.md", "".join(f"- fact{n}\n" for n in range(20)))
    synced(one), synced(two)
    write(one, "MEMORY.md", "".join(f"- fact{n}\n" for n in range(15)))
    for memory in (one, two):
        assert "5 of 20 entries" in yamem("sync", "--dir", memory.root, code=1).stderr
        assert len(entries(two)) == 20
        synced(memory, yes=True)
    assert len(entries(two)) == 15


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_what_comes_in_touches_nothing_local(join, remote, tmp_path):
    one = join("one")
    one.remember("mine", fields={"private": True})
    git(tmp_path, "clone", "-b", "yamem", remote, "other")
    for path in ("private/MEMORY.md", ".local/pending.json", "topics/fine.md"):
        write(tmp_path / "other", path, "theirs")
    write(tmp_path / "other", ".gitignore", "!private/\n")
    (tmp_path / "other/link").symlink_to(tmp_path)
    git(tmp_path / "other", "add", "-Af")
    commit_all(tmp_path / "other")
    git(tmp_path / "other", "push")
    synced(one)
    one.log("later")
    synced(one)
    assert sorted(texts(entries(one))) == ["later", "mine", "theirs"]
    assert not (one.root / "link").is_symlink()
    assert git(remote, "show", "yamem:private/MEMORY.md") == "theirs"


WORKER = """
import random, sys, yamem
root, name, journal = sys.argv[1:]
memory, rng = yamem.Memory.open(root, session=name), random.Random(name)
for n in range(1000):
    text = f"{name}x{n}"
    entry = rng.choice([memory.remember, memory.log, memory.task_add])(text)
    with open(journal, "a") as done:
        done.write(text + "\\n")
    if entry.is_task and n % 2:
        memory.task_done(entry.id)
    if n % 3 == 0:
        memory.sync()
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_three_busy_clones_with_kills_converge_and_lose_nothing(join, tmp_path):
    clones, journal, rng = (
        [join(name) for name in ("a", "b", "c")],
        write(tmp_path, "done", ""),
        random.Random(0),
    )
    wanted = 200 if FULL else 20
    for round in range(100):
        command = [sys.executable, "-c", WORKER]
        workers = [subprocess.Popen([*command, c.root, f"{c.session}{round}", journal]) for c in clones]
        goal = len(journal.read_text().split()) + 10
        until(lambda goal=goal: len(journal.read_text().split()) >= goal)
        time.sleep(rng.uniform(0, 0.3))  # so that the kills land at different steps of a sync
        for worker in workers:
            worker.kill()
            assert worker.wait() == -signal.SIGKILL
        if len(written := journal.read_text().split()) >= wanted:
            break
    time.sleep(0.5)  # a killed worker's git may still be finishing
    for clone in clones * 2:
        synced(clone)
    found = texts(entries(clones[0]))
    assert len(written) >= wanted
    assert set(written) <= set(found)
    assert len(found) == len(set(found))
    assert len({git(clone.root, "rev-parse", "HEAD") for clone in clones}) == 1
    assert as_json("check", "--dir", clones[0].root)["problems"] == []


def test_an_example_of_conflict_markers_is_left_alone(tracked):
    text = "## Conflicts look like\n\n```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```\n"
    write(tracked, "topics/git.md", text)
    assert synced(tracked) == "committed"
    assert read(tracked, "topics/git.md") == text
    assert tracked.check() == []


def test_a_worktrees_notes_move_to_the_team_memory_too(tracked, project, remote, tmp_path):
    git(project, "worktree", "add", tmp_path / "side")
    Memory.open(tmp_path / "side").remember("committed on the side")
    commit_all(tmp_path / "side")
    assert "neither a remote" in yamem("init", "--remote", "orign", code=1).stderr
    yamem("init", "--no-hosts", "--remote", remote)
    assert texts(entries(Memory.open(), "MEMORY.md")) == ["base fact", "committed on the side"]


def test_git_settings_in_the_environment_reach_git(project, remote, monkeypatch):
    for key, value in (("COUNT", "1"), ("KEY_0", f"url.{remote}.insteadOf"), ("VALUE_0", "team:notes")):
        monkeypatch.setenv(f"GIT_CONFIG_{key}", value)
    memory = Memory.init(remote="team:notes")
    assert [result.state for result in memory.sync()] == ["ok"]
    assert git(remote, "rev-parse", "yamem")


def test_a_new_entry_that_reuses_an_archived_id_is_not_archived(tracked):
    tracked.task_done(tracked.task_add("Renew the licence", fields={"id": "t1"}).id)
    write(tracked, "backlog.md", "- [ ] Order paper\n  - id: t1\n")
    synced(tracked)
    assert texts(tracked.task_list()) == ["Order paper"]
    assert "Renew the licence" in read(tracked, "archive.md")


def test_a_rename_that_changes_only_letter_case(join):
    one, other = join("a"), join("b")
    one.remember("Kept", topic="vpn")
    synced(one), synced(other)
    git(one.root, "mv", "topics/vpn.md", "topics/VPN.md")
    git(one.root, "commit", "-m", "rename")
    synced(one), synced(other), synced(one)
    assert texts(entries(one)) == texts(entries(other)) == ["Kept"]


def test_sha256_repositories_sync_and_a_mismatch_is_named(tmp_path, remote):
    for made in (["shop"], ["--bare", "new.git"]):
        git(tmp_path, "init", "--object-format=sha256", *made)
    memory = Memory.init(tmp_path / "shop/.agents/memory", remote=str(tmp_path / "new.git"))
    memory.bank_add("team", remote)
    assert synced(memory) == "pushed"
    assert git(tmp_path / "new.git", "rev-parse", "yamem")
    notices = Memory.init(tmp_path / "plain/.agents/memory", remote=str(tmp_path / "new.git")).notices
    assert "does not use sha1" in notices[0]


def test_a_task_that_one_branch_finished_and_another_reworded_is_joined(tracked):
    task = tracked.set("Fix the door", {"tags": "home"})
    backlog = read(tracked, "backlog.md")
    tracked.task_done(task.id)
    write(tracked, "backlog.md", backlog.replace("Fix the door", "Replace both hinges"))
    synced(tracked)
    assert tracked.task_list() == []
    assert texts(entries(tracked, "archive.md")) == ["Replace both hinges"]
