"""The loop works in a copy of the project, and what it learns changes what it does."""

import json

from conftest import git, write, yamem
from mock_server import call, needs_bwrap

from yamem import Memory
from yamem.loop.status import status

pytest_plugins = ["mock_server"]
SHELL = {"tools": {"shell": "allow"}}


@needs_bwrap
def test_it_works_in_a_copy_and_the_owner_applies_the_diff(run, server, memory, project):
    write(project, "app/total.py", "RATE = 1\n")
    write(project, ".gitignore", ".env\n")
    write(project, ".env", "hidden")
    git(project, "add", "app")
    memory.remember("Rates are in per cent.", topic="rates", tags="money", fields={"when": "path app/*.py"})
    memory.remember("Run the tests first.", topic="rates", fields={"when": "stop"})
    done = call("task", action="done", id="Fix the rate")
    edit = "ls -A; sed -i s/1/20/ app/tot*; echo x > new.txt; mkdir -p .agents/memory; echo x > .agents/memory/SOUL.md"
    script = [
        call("shell", command=edit),
        done,
        call("shell", command="true"),
        done,
        call("sleep", summary="Fixed"),
    ]
    run(*script, task="Fix the rate", config=SHELL, project=True)
    assert all(
        words in server.said(0) for words in ("/project, your copy", "Tags in use: money", "- rates (2)")
    )
    assert server.results()[0].split()[3:] == [".gitignore", "app"]
    assert "Rates are in per cent." in server.requests[1]["messages"][-1]["content"]
    assert "Run the tests first." in server.results()[1]
    assert ((project / "app/total.py").read_text(), "+RATE = 20" in yamem("loop", "apply").stdout) == (
        "RATE = 1\n",
        True,
    )

    write(project, "app/total.py", "RATE = 5\n")
    assert "does not apply" in yamem("loop", "apply", "--yes", code=1).stderr
    assert not (project / "new.txt").exists()
    write(project, "app/total.py", "RATE = 1\n")
    yamem("loop", "apply", "--yes")
    assert ((project / "app/total.py").read_text(), (memory.root / "SOUL.md").exists()) == (
        "RATE = 20\n",
        False,
    )
    assert "applied the loop's changes to app/total.py, new.txt" in memory.wake().text
    assert "changed nothing" in yamem("loop", "apply", code=1).stderr


@needs_bwrap
def test_a_diff_that_fails_half_way_loses_nothing_and_one_that_applies_keeps_the_rights(run, memory, project):
    for path in ("conf/a", "conf/x.pyc", "notes.txt"):
        write(project, path, "mine\n").chmod(0o600)
    write(project, ".gitignore", "*.pyc\n")
    run(
        call("shell", command="rm -r conf; echo x > conf; echo 2 >> notes.txt"),
        config=SHELL,
        project=True,
        ticks=1,
    )
    yamem("loop", "apply", "--yes", code=1)
    assert [(project / path).read_text() for path in ("conf/a", "notes.txt")] == ["mine\n"] * 2
    (project / "conf/x.pyc").unlink()
    yamem("loop", "apply", "--yes")
    assert ((project / "notes.txt").read_text(), (project / "notes.txt").stat().st_mode & 0o777) == (
        "mine\n2\n",
        0o600,
    )


@needs_bwrap
def test_the_copy_has_submodules_and_new_repositories_and_drops_what_is_now_ignored(
    run, server, project, tmp_path
):
    git(tmp_path, "init", "lib")
    write(tmp_path, "lib/core.py", "A = 1\n")
    git(tmp_path / "lib", "add", ".")
    git(tmp_path / "lib", "commit", "-m", "Core")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib", "lib")
    write(project, ".env", "hidden")
    run(call("sleep", summary="Looked"), config=SHELL, project=True, ticks=1)
    write(project, ".gitignore", ".env\n")
    work = "cat .env; echo B = 2 >> lib/core.py; git init -q tool; echo x > tool/main.rs"
    run(call("shell", command=work), project=True, ticks=1)
    assert not (project / ".agents/memory/loop/project/.env").exists()
    yamem("loop", "apply", "--yes")
    assert [(project / path).read_text() for path in ("lib/core.py", "tool/main.rs")] == [
        "A = 1\nB = 2\n",
        "x\n",
    ]


@needs_bwrap
def test_the_ignore_rules_above_a_project_hold_in_its_copy(server, run, project):
    run(config=SHELL, ticks=1)
    write(project, ".gitignore", "node_modules\n/app/dist/\n")
    write(project, "app/main.js", "1\n")
    yamem("init", "--no-hosts", "--dir", project / "app/.agents/memory")
    server.script = [call("shell", command="mkdir node_modules dist; touch node_modules/x dist/y new.js")]
    yamem("loop", "run", "--project", "--max-ticks", "1", cwd=project / "app")
    assert "Applied to new.js." in yamem("loop", "apply", "--yes", cwd=project / "app").stderr


def test_the_home_folder_is_never_the_project(run, project):
    run(config=SHELL, ticks=1)
    personal = Memory.open_personal()
    said = yamem("--dir", personal.root, "loop", "run", "--project", "--max-ticks", "1", code=1).stderr
    assert ("whole home folder" in said, (personal.root / "loop/project").exists()) == (True, False)


@needs_bwrap
def test_a_run_names_its_results(server, run, project):
    write(project, ".gitignore", "*.log\n")
    run(config=SHELL, ticks=1)
    server.script = [
        call("shell", command="touch ~/report.txt made.txt out.log"),
        call("sleep", summary="Done"),
    ]
    said = yamem("loop", "run", "--project", "--max-ticks", "2", "--pause", "0").stdout
    assert all(
        words in said
        for words in (
            "loop/workspace: new (1): report.txt",
            "yamem loop apply",
            "made.txt",
            "ignores them: out.log",
        )
    )


def test_the_next_model_is_asked_before_a_drop_and_begins_the_next_such_task(run, server, memory):
    memory.task_add("Port the March invoices to the ledger", fields={"id": "port"})
    notes = [
        call("task", action="note", id="port", kind=kind, text="Hard") for kind in ("attempt", "blocker")
    ]
    ending = [call("task", action=action, id="port") for action in ("drop", "done")]
    run(
        notes,
        *ending,
        call("sleep", summary="Ported"),
        task="Port the March invoices to the ledger",
        config={"models": ["cheap", "strong"]},
    )
    assert [request["model"] for request in server.requests[:3]] == ["cheap", "cheap", "strong"]
    for task, model in (("Port the April invoices to the ledger", "strong"), ("Water the plants", "cheap")):
        run("thinking", task=task, ticks=1)
        assert server.requests[-1]["model"] == model


def test_an_answered_task_does_not_pause(run, server, memory):
    run(call("task", action="wait", id="Sum the sales", text="Which month?"), task="Sum the sales", ticks=1)
    yamem("loop", "say", "December")
    server.times = []
    run(
        call("get_messages"),
        *(call("recall", query=word) for word in "abcd"),
        task="Sum the sales",
        pause=None,
    )
    assert set(server.pauses()) == {0}


def test_a_model_that_takes_tools_only_through_the_responses_api(run, server, memory):
    thought = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "opaque"}
    saving = {"type": "function_call", "call_id": "c", **call("remember", text="The kiln is blue.")}
    said = {"type": "message", "content": [{"type": "output_text", "text": "Saved."}]}
    refusal = (400, {"error": {"message": "This model is only supported in v1/responses"}})
    run(refusal, (200, {"output": [thought, saving]}), (200, {"output": [said]}), ticks=2)
    assert memory.recall("kiln").hits[0].text == "The kiln is blue."
    assert [item.get("type") for item in server.requests[-1]["input"][-4:-1]] == [
        "reasoning",
        "function_call",
        "function_call_output",
    ]
    assert status(memory).doing == "Saved."


@needs_bwrap
def test_a_proposal_is_tried_first_and_a_check_that_already_passes_is_flagged(run, server, memory):
    for id, check in (("report", "test -s report.txt"), ("idle", "true")):
        memory.remember(id, fields={"type": "probe", "id": id, "task": f"Do {id}", "check": check})
        memory.run(id, approve=lambda _: True)
    proposal = call("propose", target="prompt:system", text="Be idle.", reason="Cheaper")
    present = [call("shell", command="echo x > report.txt"), call("sleep", summary="Done")]
    run(proposal, *present, call("sleep", summary="Idled"), config=SHELL, ticks=1)
    [request] = status(memory).requests
    assert "Worse: it fails [report], which passes now." in request.trial
    assert "[idle] already passes before any work" in request.trial
    assert "Be idle." in json.dumps(server.requests[-1])
