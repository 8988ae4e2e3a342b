"""Checks that run, approvals, and what follows from evidence."""

import os
import subprocess
import sys
from datetime import date, timedelta

import pytest
from conftest import (
    as_json,
    entries,
    git,
    hook,
    local_state,
    read,
    session,
    snapshot,
    texts,
    told,
    until,
    write,
    yamem,
)

from yamem import Memory, YamemError
from yamem.hosts.adapters.claude import EVERYDAY
from yamem.tools import TOOLS

EXISTS = "python -c \"open('report.md')\""
TOUCH = "python -c \"open('ran', 'w')\""


def agree(text):
    return True


def shell(command, passed=True, host="claude", session_id="s1"):
    call = {"session_id": session_id, "tool_name": "Bash", "tool_input": {"command": command}}
    reply = hook(host, "tool", **call)
    hook(
        host, "result", **call, **({"tool_response": {"stdout": ""}} if passed else {"error": "Exit code 1"})
    )
    return reply.get("hookSpecificOutput", {})


def edit(session_id="s1"):
    hook("claude", "tool", session_id=session_id, tool_name="Edit", tool_input={"file_path": "a.py"})


def test_a_false_report_cannot_finish_a_checked_task(memory, project):
    task = memory.task_add("Write the report", fields={"check": EXISTS})
    memory.outcome(task.id, "ok")
    assert "observed only if" in yamem("outcome", task.id, "ok", "-f", "certainty=observed", code=1).stderr
    shell(EXISTS, host="codex")  # it does not say how a command ended
    assert "failed" in yamem("run", task.id, "--approve", code=1).stdout
    assert "has not passed" in yamem("task", "done", task.id, "report.md is written", code=1).stderr
    write(project, "report.md", "x")
    yamem("run", task.id)
    write(project, "report.md", "y")
    assert "before report.md changed" in yamem("task", "done", task.id, code=1).stderr
    shell(EXISTS)
    assert "unchecked" not in memory.task_done(task.id).fields
    other = memory.task_add("Another", fields={"check": "false"})
    assert as_json("task", "done", other.id, "--unchecked")["fields"]["unchecked"] == "true"


def test_a_check_verifies_a_fact_or_labels_it(memory, project, at):
    fact = memory.remember("The report is in the top folder.", fields={"check": EXISTS})
    assert "FileNotFoundError" in memory.run(fact.id, approve=agree).fields["output"]
    assert "FAILED: The report" in memory.wake().text
    write(project, "report.md", "x")
    memory.run(fact.id)
    hit = memory.recall("top folder").hits[0]
    assert (hit.fields["verified"], hit.labels) == ("2026-03-23", {})


def test_an_interrupted_run_is_unknown(memory, project):
    slow = memory.remember("Slow", fields={"run": f'{TOUCH} && python -c "import time; time.sleep(5)"'})
    assert memory.run(slow.id, approve=agree, timeout=0.5).fields["result"] == "unknown"
    (project / "ran").unlink(missing_ok=True)
    running = subprocess.Popen([sys.executable, "-m", "yamem", "run", slow.id])
    until((project / "ran").exists)
    running.kill()
    running.wait()
    assert [hit.fields["result"] for hit in memory.recall(type="outcome").hits] == ["unknown", "unknown"]


def test_no_clone_teammate_or_bank_gets_a_command_run(memory, project, tmp_path):
    recipe = memory.remember(
        "Tidy up", fields={"type": "recipe", "id": "tidy", "run": "echo hello", "when": "command make"}
    )
    assert "run: echo hello" in yamem("run", recipe.id, "--approve").stderr
    git(project, "add", "-A")
    git(project, "commit", "-m", "recipe")
    git(tmp_path, "clone", project, "clone")
    assert "not approved" in yamem("run", "tidy", cwd=tmp_path / "clone", code=1).stderr
    write(memory, "topics/recipes.md", read(memory, "topics/recipes.md").replace("echo hello", TOUCH))
    assert "not approved" in yamem("run", "tidy", code=1).stderr
    write(memory, "shared/team/x.md", f"## Theirs\n\n- id: theirs\n- run: {TOUCH}\n")
    assert "the bank team" in yamem("run", "theirs", "--approve", code=1).stderr
    hook("claude", "start")
    shell("make")
    assert not (project / "ran").exists()
    assert "run" not in {*TOOLS, *EVERYDAY}


def test_a_run_gets_secrets_and_declared_settings(memory, monkeypatch):
    memory.remember(
        "Days of backups to keep",
        fields={"type": "setting", "name": "keep_days", "kind": "number", "default": 7},
    )
    script = "python -c \"import os; print(os.environ['YAMEM_SETTING_KEEP_DAYS'], os.environ['DB_PASS'])\""
    recipe = memory.remember("Prune", scope="env/prod", fields={"run": script, "secret": "env:DB_PASS"})
    with pytest.raises(YamemError, match="not set"):
        memory.run(recipe.id, approve=agree)
    monkeypatch.setenv("DB_PASS", "marzipan")
    assert memory.run(recipe.id).fields["output"] == "7 <SECRET>"
    assert "whole number" in yamem("config", "set", "keep_days", "many", code=1).stderr
    yamem("config", "set", "keep_days", "30", "--scope", "env/prod")
    assert memory.run(recipe.id).fields["output"] == "30 <SECRET>"
    assert yamem("config", "get", "keep_days").stdout == "7\n"
    assert memory.check() == []
    assert b"marzipan" not in local_state(memory) + b"".join(snapshot(memory.root).values())


def test_six_months_of_doing_only_what_the_hooks_ask(project, at):
    at("2026-01-05T09:00")
    memory = Memory.init(project / ".agents/memory", traits=True)
    script = write(project, "backup.py", "")
    recipe = memory.remember("Back up", fields={"type": "recipe", "run": "python backup.py"})
    lesson = memory.remember("Warm the cache", fields={"type": "lesson", "when": "command make deploy"})
    weights, stages = [], []
    for week in range(0, 26, 2):
        at(f"{date(2026, 1, 5) + timedelta(weeks=week)}T10:00")
        name, is_hasty = f"week{week}", week < 6
        digest = told(hook("claude", "start", session_id=name))
        script.write_text("" if week < 20 else "raise SystemExit(1)")
        session(memory, name).run(recipe.id, approve=agree)
        edit(name)
        if not is_hasty:
            shell("make deploy", session_id=name)
        reminder = told(hook("claude", "stop", session_id=name))
        assert ("Check the real result" in reminder) == is_hasty
        assert "Pressure" not in digest
        answers = {lesson.id: "ok"} if f"[{lesson.id}]" in reminder and week < 12 else {}
        session(memory, name).sleep("done", outcomes=answers, serves="request")
        assert ("Pressure: A recent session" in memory.wake().text) == is_hasty
        weights.append(float(entries(memory, "TRAITS.md")[0].fields["weight"]))
        stages.append(memory.show(recipe.id).entry.fields["stage"])
    assert weights[:7] == [0.75, 0.8, 0.85, 0.85, 0.85, 0.8, 0.75]
    assert stages[3:5] + stages[9:12] == ["active", "reflex", "reflex", "active", "suspended"]
    assert "active, worked 3 of 3 (3 reported)" in memory.recall("warm cache").text
    assert "worked 10 of 13 (13 observed)" in memory.show(recipe.id).text


def test_the_same_evidence_raises_a_weight_once(memory, at):
    memory.remember("Listen", fields={"type": "trait", "weight": 0.5, "raise-if": "corrections 14d >= 2"})
    for prompt in ("no, the other file", "I told you to ask first"):
        hook("claude", "prompt", prompt=prompt)
    for day in range(24, 28):
        at(f"2026-03-{day}T10:00")
        session(memory, f"day{day}").sleep("done")
    assert entries(memory, "TRAITS.md")[0].fields["weight"] == "0.55"


def test_mistakes_and_sources_have_consequences(memory, at):
    for text in ("Used the old port", "Read an old price"):
        memory.log(text, fields={"type": "correction", "cause": "stale"})
    claims = [
        memory.remember(f"The {name} is fine", fields={"source": "vendor"})
        for name in ("pump", "fan", "belt")
    ]
    for claim in claims[:2]:
        memory.outcome(claim.id, "failed")
    digest = memory.wake().text
    assert "Weakness, corrected 2 times (stale)" in digest
    assert "- DOUBTED: The belt is fine" in digest
    guesses = [memory.remember(text, fields={"certainty": "assumed"}) for text in ("Likes tea", "Likes tabs")]
    at("2026-03-24T10:00")
    memory.verify(guesses[0].id)
    memory.remember("Likes tabs", fields={"certainty": "assumed"})
    assert "ASSUMED" not in memory.wake().text


def test_a_careful_scope_stops_a_changing_command_once(memory):
    write(memory, "config.yaml", "scopes:\n  env/prod:\n    careful: true\n")
    for host, scope in (("db1", "env/prod"), ("db2", "env/test")):
        memory.remember(f"The replica is {host}.", scope=scope, fields={"certainty": "assumed"})
    for harmless in ("ssh db1 cat /etc/motd", "ssh db1 systemctl status postgresql", "ssh db2 reboot"):
        assert "permissionDecision" not in shell(harmless)
    assert "yamem verify" in shell("ssh db1 reboot")["permissionDecisionReason"]
    assert "permissionDecision" not in shell("ssh db1 reboot")


def test_what_depends_on_an_entity(memory):
    database = memory.remember("db1", fields={"type": "entity", "aliases": "main database"})
    memory.remember("billing", fields={"type": "entity", "runs-on": "db1"})
    memory.remember("The nightly export", fields={"needs": "billing"})
    memory.remember("Reports read from the [[main database]].")
    assert {"billing", "The nightly export"} <= set(texts(memory.recall("what depends on db1?")))
    assert memory.show(database.id).text.partition("Points to it:\n")[2].count("\n") == 1


def test_an_attachment_is_kept_and_linked(memory, project):
    scan = write(project, "Счёт 5.PNG", b"\x89PNG\0")
    fields = as_json("log", "The invoice is stamped", "--attach", scan, "-f", "private=true")["fields"]
    assert fields["attachment"].startswith("private/attachments/")
    assert (memory.root / fields["attachment"]).read_bytes() == b"\x89PNG\0"
    task = memory.task_add("Pay it")
    yamem("task", "note", task.id, "here it is", "--attach", scan)
    assert "attachments/2026-03-23" in read(memory, "tasks/2026-03-23-pay-it/journal.md")
    assert "no file" in yamem("log", "x", "--attach", os.devnull + "x", code=1).stderr


def test_the_agents_own_runs_are_logged_when_their_result_changes(memory):
    memory.remember("The tests pass.", fields={"check": "make test"})
    for passed in (False, False, True, True):
        shell("make  test", passed)
    assert [hit.fields["result"] for hit in memory.recall(type="outcome").hits] == ["ok", "failed"]
