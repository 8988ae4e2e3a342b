"""The cheapest way that does a task, and trials of a change on the owner's own tasks."""

import pytest
from conftest import as_json, session, snapshot, texts, user_config, write, yamem
from mock_server import call, needs_bwrap

from yamem import YamemError

pytest_plugins = ["mock_server"]
pytestmark = needs_bwrap
TASK = "Write the kiln report"
WORK, DONE = call("shell", command="touch report"), call("task", action="done", id=TASK)
SLEEP = call("sleep", summary="Ended")


@pytest.fixture(autouse=True)
def two_models(server):
    user_config("loop:\n  models: [small, large]\n  tools: {shell: allow}\n")


@pytest.fixture
def reflex(memory, project):
    """A recipe that the owner has approved, and that has worked in five sessions."""
    fields = {"type": "recipe", "id": "rx", "when": "prompt kiln report"}
    memory.remember(
        "Make it", fields=fields | {"run": "test ! -e broken && touch report", "check": "ls report"}
    )
    for n in range(5):
        session(memory, f"s{n}").run("rx", approve=lambda text: True)
    (project / "report").unlink()


def finished(memory):
    return memory.task_list(all=True)[0].fields


def models(server):
    return [request["model"] for request in server.requests]


def test_a_reflex_finishes_a_task_in_the_sandbox_with_no_request(run, server, memory, project, reflex):
    assert run(task=TASK) == "the task ended"
    assert server.requests == []
    assert (memory.root / "loop/workspace/report").exists()
    assert not (project / "report").exists()
    assert "done-by reflex rx, tokens 0" in memory.self_model().text
    memory.task_add("The next kiln report")
    run(call("task", action="start", id="next kiln"))
    assert "has done this task" in server.results()[0]


def test_a_reflex_that_is_guarded_or_no_longer_approved_is_not_run(run, server, memory, reflex):
    guard = memory.remember("No touching", fields={"when": "command touch", "guard": True})
    run(task=TASK)
    assert "A guard stops" in server.said()
    memory.forget(guard.id)
    memory.set("rx", {"run": "touch report"})
    run(task="Another kiln report")
    assert len(memory.task_list()) == 2
    assert not (memory.root / "loop/workspace/report").exists()


def test_a_broken_reflex_and_then_a_failed_check_escalate(run, server, memory, reflex):
    write(memory, "loop/workspace/broken", "")
    task = memory.task_add(TASK, fields={"check": "test -e report"})
    memory.run(task.id, approve=lambda text: True)
    run([call("send_message", text="Where is it?"), DONE], WORK, DONE, SLEEP, task=TASK)
    assert "The reflex [rx] did not do this task" in server.said(0)
    assert models(server)[:3] == ["small", "large", "large"]
    record = finished(memory)
    assert (record["done-by"], record["tokens"], record["interruptions"]) == ("model large", "300", "1")


def test_a_stuck_task_reaches_the_next_model_and_is_dropped_only_with_reasons(run, server, memory):
    drop = call("task", action="drop", id=TASK)
    notes = [call("task", action="note", id=TASK, kind=kind, text=kind) for kind in ("attempt", "blocker")]
    run(*["hm"] * 6, [drop, notes[0], drop, notes[1], drop], SLEEP, task=TASK)
    assert models(server)[:7] == ["small"] * 6 + ["large"]
    assert ["Not dropped" in result for result in server.results()] == [True, False, True, False, False]
    assert memory.task_list() == []


@pytest.mark.parametrize("broken", [False, True])
def test_an_old_reflex_is_first_compared_with_the_model(run, server, memory, reflex, broken):
    write(memory, f"loop/workspace/{'broken' if broken else 'fine'}", "")
    server.wait(100 * 86_400)
    run([WORK, call("sleep", summary="Copy")], task=TASK, ticks=1)
    [journal] = memory.root.glob("**/journal.md")
    assert f"{'FAIL' if broken else 'pass'} pass" in " ".join(journal.read_text().split())
    assert (memory.root / "loop/workspace/report").exists() != broken
    assert texts(memory.task_list()) == [TASK] * broken


def propose(run, target, text):
    run(call("propose", target=target, text=text, reason="better"), ticks=1)


def test_a_trial_shows_up_a_bad_prompt_and_changes_nothing(run, server, memory, tmp_path):
    memory.remember("Reports", fields={"type": "probe", "id": "p", "task": TASK, "check": "test -e report"})
    assert memory.check() == []
    propose(run, "prompt:system", "You are broken")
    assert "yamem run p --approve" in yamem("loop", "trial", 1, code=1).stderr
    memory.run("p", approve=lambda text: True)
    before = snapshot(memory.root)

    def answer():
        notes = [call("remember", text="From the trial", personal=personal) for personal in (False, True)]
        return [SLEEP] if "You are broken" in server.said() else [*notes, WORK, DONE]

    server.script = [answer, answer]
    table = yamem("loop", "trial", 1, "--model", "other").stdout
    assert "passes 1 of 1 0 of 1 tokens 100 100" in " ".join(table.split())
    assert models(server)[1:] == ["small", "other"]
    changed = {path for path, data in snapshot(memory.root).items() if before.get(path) != data}
    assert {path.split("/")[1] for path in changed} == {"tokens.log", "trials"}
    assert not (tmp_path / "home/.agents").exists()
    assert as_json("loop", "status")["tokens_today"] == 300
    assert table.strip() in yamem("loop", "approve", 1).stdout
    assert "not finished" in yamem("loop", "trial", "--max-tokens", 1, code=1).stderr
    propose(run, "settings", "network: true")
    assert "`network` is not tried" in yamem("loop", "trial", 2, code=1).stderr


def test_a_change_is_judged_only_by_ticks_that_have_read_it(run, server, memory):
    propose(run, "prompt:system", "You are broken")
    yamem("loop", "approve")
    run("fine", 400, 400, SLEEP, ticks=2)
    with pytest.raises(YamemError, match="refused the key"):
        run(500, 500, 401)
    assert (memory.root / "loop/prompts/system.md").exists()
    run(400, 400, ticks=1)
    assert "You are broken" in server.said(-2)
    assert "You are broken" not in server.said()
    assert "rolled back" in server.said()


def test_a_check_that_the_model_typed_holds_only_until_its_next_command(run, server, memory):
    memory.task_add(TASK, fields={"check": "test -e report"})
    check = call("shell", command="test -e report")
    run([WORK, check, call("shell", command="rm report"), DONE, WORK, check, DONE], SLEEP, task=TASK)
    assert "Not done" in server.results()[3]
    assert finished(memory)["done-by"] == "model small"
