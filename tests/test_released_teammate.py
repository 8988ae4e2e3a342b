"""A teammate who still runs the first release reads, writes and syncs what this one wrote."""

import json
import os
import subprocess
import sys

import pytest
from conftest import TOP, entries, git, read, texts, write

from yamem import Memory

RELEASE = "2be2ad1"


@pytest.fixture
def old_yamem(tmp_path):
    if not git(TOP, "rev-parse", "--verify", "--quiet", f"{RELEASE}^{{commit}}", check=False):
        pytest.skip("this copy of the project has no history")
    git(TOP, "archive", "-o", tmp_path / "release.zip", RELEASE, "yamem", "templates", "skill.md")
    subprocess.run(
        [sys.executable, "-m", "zipfile", "-e", tmp_path / "release.zip", tmp_path / "release"], check=True
    )

    def run(folder, *args):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "release")}
        done = subprocess.run(
            [sys.executable, "-m", "yamem", *args], cwd=folder, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "inbox" not in run(tmp_path, "--help")
    return run


def test_both_releases_share_one_team_memory(project, tmp_path, old_yamem):
    remote, theirs = tmp_path / "remote.git", tmp_path / "theirs"
    git(tmp_path, "init", "--bare", remote)
    git(tmp_path, "init", theirs)
    ours = Memory.init(project / ".agents/memory", remote=str(remote))
    ours.remember("Never force-push to main.")
    ours.remember("The proxy answers on 3128.", fields={"check": "curl -s localhost:3128", "when": "never"})
    books = ours.task_add("Close the books", due="2026-03-31", fields={"every": "month", "priority": "high"})
    ours.task_add("File the return", fields={"after": books.id})
    ours.task_step(books.id, "Match the bank statement")
    ours.log("The invoice as it came", attach=write(project, "scan.png", b"\x89PNG\0"))
    ours.config().set("session_budget", "5000")
    ours.sleep("Set things up", next="close March")
    assert [result.state for result in ours.sync()] == ["ok"]

    old_yamem(theirs, "init", "--remote", str(remote), "--no-hosts")
    seen = json.loads(old_yamem(theirs, "recall", "--all", "--limit", "99", "--budget", "99999", "--json"))[
        "hits"
    ]
    assert {hit["id"]: hit["text"] for hit in seen} == {entry.id: entry.text for entry in entries(ours)}
    assert "close March" in old_yamem(theirs, "wake")
    old_yamem(theirs, "remember", "The VPN needs a token.")
    old_yamem(theirs, "set", books.id, "owner=Clerk")
    ours.remember("Invoices are numbered by year.")
    ours.sync()
    old_yamem(theirs, "sync")

    assert [result.state for result in ours.sync()] == ["ok"]
    assert {"The VPN needs a token.", "Invoices are numbered by year."} <= set(texts(entries(ours)))
    fields = ours.show(books.id).entry.fields
    assert (fields["owner"], fields["every"], fields["priority"]) == ("Clerk", "month", "high")
    assert read(ours, "backlog.md") == (theirs / ".agents/memory/backlog.md").read_bytes().decode()
    assert [problem for problem in ours.check() if problem.level == "error"] == []
