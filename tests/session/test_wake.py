from conftest import as_json, git, hook, session, snapshot, told, write, yamem

from yamem import Memory


def test_an_empty_memory_says_how_to_fill_it(memory):
    assert "propose a few lasting facts" in memory.wake().text
    memory.remember("one")
    assert "propose" not in memory.wake().text


def test_our_handoff_comes_before_others(memory, project, at):
    at("2026-03-20T17:40")
    session(memory, "a", "Codex").sleep("partial refunds work", next="fix the cent")
    at("2026-03-21T10:00")
    git(project, "checkout", "-b", "other")
    session(memory, "b").sleep("my other branch")
    git(project, "checkout", "-b", "main")
    write(
        memory,
        "diary/2026-03-22.cafe0001.md",
        "---\nauthor: colleague\nbranch: main\n---\n## 09:00 theirs\n- type: handoff\n",
    )
    at("2026-03-23T09:00")
    digest = session(memory, "c").wake().text
    assert (
        "## Where you stopped (this branch, Fri 17:40, Codex)\nDone: partial refunds work. Next: fix the cent."
        in digest
    )
    assert (
        digest.index("partial")
        < digest.index("other, Sat 10:00: Done: my other")
        < digest.index("colleague: Done: theirs")
    )


def test_an_empty_sleep_does_not_hide_the_last_handoff(memory):
    memory.sleep("real work")
    assert "No handoff" in yamem("sleep").stderr
    assert "Done: real work." in memory.wake().text


def test_due_tasks_come_first(memory):
    memory.task_add("Someday", due="2026-09-01")
    memory.task_start(memory.task_add("Running").id)
    memory.task_add("Soon", due="среда")
    memory.task_add("Late", due="2026-03-01")
    lines = memory.wake().text.partition("## Tasks\n")[2].split("\n")[:4]
    assert [line.partition(" [")[0] for line in lines] == [
        "- OVERDUE since Mar 1: Late", "- DUE Wed: Soon", "- IN PROGRESS: Running (owner: tester)", "- DUE Sep 1: Someday",
    ]  # fmt: skip


def test_the_diary_shows_its_last_five_titles(memory):
    tools = "ant bee cat dog eel fox gnu hen jay".split()
    for month, tool in enumerate(tools, 1):
        write(memory, f"diary/2025-{month:02}-01.md", f"## 10:00 Decided on {tool}\n\nlong body")
    digest = memory.wake().text
    assert [tool for tool in tools if f"on {tool}" in digest] == tools[4:]
    assert "long body" not in digest
    assert "Not shown: diary entries: 4" in digest


def test_other_sessions_live_and_gone_without_sleep(memory, project, at):
    hook("claude", "start")
    hook("claude", "tool", tool_name="Edit", tool_input={"file_path": str(project / "refunds/split.py")})
    assert (
        "Claude Code on main is live, last seen at 10:00. It edited refunds/split.py"
        in session(memory, "b").wake().text
    )
    at("2026-03-24T09:00")
    digest = told(hook("codex", "start", session_id="c"))
    assert "Claude Code on main stopped Mon 10:00 without a handoff. It edited refunds/split.py" in digest
    session(memory, "c").sleep("took over")
    assert "split.py" not in session(memory, "d").wake().text


def test_reading_changes_nothing_outside_local(memory, project):
    write(memory, "MEMORY.md", "- fact")
    (memory.root / ".gitignore").unlink()
    git(project, "add", "-A")
    before = snapshot(project)
    for command in (["wake"], ["recall", "fact"], ["show", "fact"], ["status"], ["check"], ["tags"]):
        yamem(*command)
    assert snapshot(project) == before
    assert "??" not in git(project, "status", "--porcelain")


def test_the_memory_is_found_from_subfolders_and_worktrees(memory, project, tmp_path, monkeypatch):
    memory.remember("shared fact")
    git(project, "commit", "--allow-empty", "-m", "start")
    git(project, "worktree", "add", "-b", "side", tmp_path / "side")
    (tmp_path / "side/src").mkdir()
    (tmp_path / "side/.agents/memory/.codex").mkdir(parents=True)  # as Codex's sandbox leaves it
    digest = yamem("wake", cwd=tmp_path / "side/src").stdout
    assert "shared fact" in digest
    assert "on side" in digest
    assert "yamem init" in yamem("wake", cwd=tmp_path, code=1).stderr
    assert "shared fact" in yamem("--dir", memory.root, "wake", cwd=tmp_path).stdout
    monkeypatch.setenv("YAMEM_DIR", str(memory.root))
    monkeypatch.chdir(tmp_path)
    assert Memory.open().root == memory.root


def test_a_colleagues_handoff_is_not_called_ours(memory):
    write(memory, "diary/2026-03-22.md", "## 10:00 Built it\n\n- type: handoff\n- author: colleague\n")
    assert "## Where work stopped" in memory.wake().text
    assert as_json("sleep", "Tested it")["notices"] == []
    assert "## Where you stopped" in memory.wake().text
