"""The loop as a process: killed, stopped, chatted with, and its exit code."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest
from conftest import TOP, as_json, entries, read, texts, until, user_config, yamem
from mock_server import call, needs_bwrap

from yamem import Memory
from yamem.loop.ledgers import Ledgers
from yamem.loop.status import ask_to_stop

pytest_plugins = ["mock_server"]


def started(*args, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "yamem", "loop", *args], stderr=subprocess.PIPE, text=True, **options
    )


@needs_bwrap
def test_a_killed_loop_resumes_and_repeats_nothing(run, server, memory):
    user_config("loop:\n  models: [small]\n  tools: {shell: allow}\n")
    server.script = [[call("shell", command="echo x >> count; sleep 20"), call("log", text="never")]]
    with started("run") as process:
        until((memory.root / "loop/workspace/count").exists)
        process.kill()
    run()
    assert [result.partition(":")[0] for result in server.results()] == ["Outcome unknown", "Not run"]
    assert read(memory, "loop/workspace/count") == "x\n"
    assert "Tick 2 of 30" in server.said()


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
@pytest.mark.parametrize("how", ["stop", "ctrl-c"])
def test_one_runner_at_a_time_and_it_sleeps_before_it_stops(server, memory, how):
    server.script = ["working", call("sleep", summary="Told to stop")]
    with started("run", "--pause", "600") as process:
        until(lambda: "pausing" in as_json("loop", "status")["doing"])
        assert "already running" in yamem("loop", "run", code=1).stderr
        yamem("loop", "stop") if how == "stop" else process.send_signal(signal.SIGINT)
        assert "[agent, tick 1, 100 tokens] working" in process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert texts(entries(memory)) == ["Told to stop"]


def test_chat_with_the_example_agent(server, tmp_path):
    agent = shutil.copytree(TOP / "examples/agent", tmp_path / "agent")
    user_config((agent / "user-config.yaml").read_text())

    def once_the_message_is_there():
        until(Ledgers(Memory.open(agent)).unread)
        return call("get_messages")

    server.script = [once_the_message_is_there, call("send_message", text="Hello, owner")]
    done = yamem("loop", "chat", stdin="Hello, agent\n", cwd=agent)
    assert done.stdout == "agent: Hello, owner\n"
    assert "Hello, agent" in server.said(1)
    assert "library of tested shell scripts" in server.said(0)
    assert "shell" in server.tools(0)


@pytest.mark.parametrize("before", [[], [call("log", text="work")]])
def test_a_stop_does_not_wait_for_a_server_that_hangs(run, server, memory, monkeypatch, before):
    monkeypatch.setattr("yamem.loop.model.STOP_GRACE_SECONDS", 0)
    run_ended, answered = threading.Event(), threading.Event()

    def hang():
        ask_to_stop(memory)
        run_ended.wait(60)
        answered.set()
        return "too late"

    try:
        assert run(*before, hang) == "it was stopped"
        assert not answered.is_set()
    finally:
        run_ended.set()
    assert len(server.requests) == len(before) + 1
    assert len(memory.recall(type="handoff").hits) == len(before)


def test_a_call_that_answers_soon_after_a_stop_is_kept(run, memory):
    def stop_then_answer():
        ask_to_stop(memory)
        return call("log", text="Last work")

    assert run(stop_then_answer, call("sleep", summary="Stopped")) == "it was stopped"
    assert texts(entries(memory)) == ["Last work", "Stopped"]


def test_chat_ends_cleanly_while_its_input_is_still_open(server, memory):
    with started("chat", "--max-ticks", "1", stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert process.stderr.read().endswith("The loop ended: it reached 1 ticks.\n")


def test_a_stuck_task_exits_with_1_and_stays_open(server, memory):
    done = yamem("loop", "run", "--task", "Count the kilns", "--json", code=1)
    assert json.loads(done.stdout) == {"ended": "the agent is stuck", "results": []}
    assert "not finished" in done.stderr
    assert texts(memory.task_list()) == ["Count the kilns"]


def test_a_task_exits_with_1_at_the_daily_cap_and_with_0_when_done(server, memory):
    user_config("loop:\n  models: [small]\n  daily_tokens: 50\n")
    assert "daily cap" in yamem("loop", "run", "--task", "Count", code=1).stdout
    user_config("loop:\n  models: [small]\n")
    server.script = [call("task", action="done", id="Count"), call("sleep", summary="Counted")]
    assert "the task ended" in yamem("loop", "run", "--task", "Count").stdout
