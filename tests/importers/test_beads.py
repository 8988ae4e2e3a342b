"""beads' export."""

import json

from conftest import TOKEN, as_json, entries, snapshot, write, yamem

from yamem.markdown.entry import TaskStatus

EXPORT = ".beads/issues.jsonl"


def issue(id, title, needs=None, **more):
    links = [{"issue_id": id, "depends_on_id": to, "type": kind} for to, kind in (needs or {}).items()]
    usual = {
        "status": "open",
        "priority": 2,
        "issue_type": "task",
        "created_at": "2026-01-05T21:58:07.29-08:00",
    }
    return {"id": id, "title": title, **usual, "dependencies": links, **more}


def bring(memory, *records, path=EXPORT):
    lines = (one if isinstance(one, str) else json.dumps(one) for one in records)
    return memory.import_from(write(memory.project, path, "\n".join(lines) + "\n"))


def tasks(memory):
    return {task.id: task for task in memory.task_list(all=True)}


def test_issues_become_tasks(memory):
    records = [
        issue("bd-1", "Ship", {"bd-2": "blocks", "bd-1.1": "blocks", "bd-4": "parent-child", "bd-5": "related"},
              status="blocked", priority=0, assignee="potter", owner="filer", issue_type="bug", labels=["api"],
              due_at="2026-04-01T00:00:00Z", description="Why\n\n## Plan\n- due: never\n```\ncode",
              comments=[{"author": "potter", "text": "Seen on staging", "created_at": "2026-01-06T10:00:00Z"}]),
        issue("bd-2", "Test", status="closed", closed_at="2026-02-01T10:00:00Z", close_reason="Green"),
        issue("bd-1.1", "Test", status="in_progress"),
        issue("bd-4", "Epic", status="deferred"),
        issue("bd-5", "Ask the bank", status="blocked"),
        issue("bd-6", "Deleted", status="tombstone"),
        issue("bd-7", "Session ended", ephemeral=True),
        {"_type": "memory", "key": "kiln", "value": "The kiln is in the yard."},
    ]  # fmt: skip
    assert bring(memory, *records)["format"] == "beads"
    found = tasks(memory)
    assert {id: task.status for id, task in found.items()} == {
        "bd-1": "open", "bd-2": "done", "bd-1.1": TaskStatus.IN_PROGRESS, "bd-4": "idea", "bd-5": "waiting",
    }  # fmt: skip
    wanted = {"after": "bd-2, bd-1.1", "parent": "bd-4", "related": "bd-5", "priority": "0", "owner": "potter",
              "tags": "bug, api", "due": "2026-04-01", "created": "2026-01-05"}  # fmt: skip
    assert wanted.items() <= found["bd-1"].fields.items()
    assert found["bd-1"].title == "Ship"
    assert records[0]["description"] in found["bd-1"].text
    assert "Seen on staging" in found["bd-1"].text
    assert (found["bd-2"].path, found["bd-2"].fields["result"]) == ("archive.md", "Green")
    assert "The kiln is in the yard." in [entry.text for entry in entries(memory, "MEMORY.md")]
    assert [problem for problem in memory.check() if problem.level == "error"] == []

    before = snapshot(memory.root)
    for again in (
        bring(memory, *records),
        memory.import_from(".beads"),
        bring(memory, *records, path="x.jsonl"),
    ):
        assert (again["added"], again["notices"]) == ({}, [])
    assert snapshot(memory.root) == before


def test_a_later_export_is_followed_by_id(memory):
    bring(memory, *(issue(f"bd-{n}", f"Job {n}") for n in range(1, 6)))
    memory.set("bd-3", text="Mine")
    memory.task_done("bd-4")
    later = [
        issue("bd-1", "Wholly other words", status="closed"),
        issue("bd-2", "Job 2", status="tombstone"),
        issue("bd-3", "Theirs", status="in_progress"),
        issue("bd-4", "Job 4, reworded"),
        issue("bd-6", "Job 5", {"bd-5": "blocks"}),
    ]
    assert "[bd-3] changed both here and in the source" in bring(memory, *later)["notices"][0]
    assert bring(memory, *later)["added"] == {}
    assert {id: (task.text, task.status) for id, task in tasks(memory).items()} == {
        "bd-1": ("Wholly other words", "done"), "bd-2": ("Job 2", "dropped"), "bd-3": ("Mine", TaskStatus.IN_PROGRESS),
        "bd-4": ("Job 4", "done"), "bd-5": ("Job 5", "open"), "bd-6": ("Job 5", "open"),
    }  # fmt: skip
    assert tasks(memory)["bd-6"].fields["after"] == "bd-5"
    assert "bd-6" not in [task["id"] for task in as_json("task", "list", "--ready")]
    memory.task_done("bd-5")
    assert "bd-6" in [task["id"] for task in as_json("task", "list", "--ready")]


def test_links_follow_an_id_that_was_taken(memory):
    bring(memory, issue("bd-1", "Another project's"), path="other.jsonl")
    records = [issue("bd-1", "First"), issue("bd-2", "Second", {"bd-1": "blocks", "bd-9": "blocks"})]
    assert "waits for bd-9" in bring(memory, *records)["notices"][0]
    assert bring(memory, *records)["added"] == {}
    found = tasks(memory)
    assert (found["bd-1"].text, found["bd-1-2"].text) == ("Another project's", "First")
    assert (found["bd-2"].fields["after"], found["bd-2"].fields["original-after"]) == ("bd-1-2", "bd-9")


def test_bad_lines_are_named_and_secrets_masked(memory):
    odd = issue("bd-1", "Nul\0 \ud83d", description=f"Use {TOKEN}", labels=None, dependencies=7, comments=[1])
    report = bring(memory, "<<<<<<< HEAD", issue("bd-1", "Old"), odd, "[1]", issue("two words", "x"))
    assert sorted(report["skipped"]) == [f"issues.jsonl:{n}" for n in (1, 2, 4, 5)]
    assert report["masked"] == ["issues.jsonl"]
    assert [task.title for task in tasks(memory).values()] == ["Nul ?"]
    assert TOKEN.encode() not in b"".join(snapshot(memory.root).values())


def test_init_finds_it(project):
    write(project, EXPORT, json.dumps(issue("bd-1", "Ship")))
    assert "issues.jsonl" in yamem("init", "--no-hosts").stderr
