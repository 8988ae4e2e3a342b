"""The loop's life cycle: sessions, pauses, failures, caps and messages."""

import json
from datetime import timedelta

import pytest
from conftest import as_json, entries, texts, write, yamem
from mock_server import call

from yamem import YamemError
from yamem.loop.ledgers import Ledgers

pytest_plugins = ["mock_server"]


def test_what_the_first_session_learns_serves_the_third(run, server, memory):
    first = [
        call("remember", text="The kiln peaks at 1240", topic="kiln"),
        call("sleep", summary="Measured", next="glaze"),
    ]
    run(*first, "OLD WORDS", "more", "no handoff", call("recall", query="kiln"), session_ticks=3)
    assert "Next: glaze" in server.said(2)
    assert server.tools(4) == ["sleep"]
    assert "no handoff of its own" in server.said(5)
    assert "Next: glaze" in server.said(5)
    assert "The kiln peaks at 1240" in server.results()[0]
    assert "OLD WORDS" not in server.said()
    assert len(list(memory.root.glob("loop/history/*.json"))) == 2
    before, after = server.requests[2:4]
    assert after["messages"][:3] == before["messages"]
    assert after["tools"] == before["tools"]


def test_the_last_ten_ticks_warn_and_more_strongly_of_unsaved_work(run, server):
    run("a", "b", call("send_message", text="hi"), call("log", text="saved"), session_ticks=12)
    last = [request["messages"][-1]["content"] for request in server.requests]
    assert ["ticks are left" in text for text in last] == [False, False, True, True, True]
    assert ["UNSAVED" in text for text in last] == [False, False, False, True, False]


def test_a_full_context_and_a_repeated_call_bring_sleep(run, server):
    run(*[call("tags")] * 5, call("sleep", summary="stuck"), ticks=6)
    assert "repeated the same step" in server.said(3)
    assert server.tools() == ["sleep"]
    server.usage = 900
    run("a", config={"context_tokens": 1000})
    assert server.tools() == ["sleep"]


def test_a_task_runs_without_pauses_and_ends_the_run(run, server, memory):
    script = [
        "thinking",
        call("task", action="done", id="Count the kilns", text="three"),
        call("sleep", summary="Counted"),
    ]
    assert run(*script, task="Count the kilns", pause=None, ticks=99) == "the task ended"
    assert server.pauses() == [0, 0]
    assert memory.task_list(all=True)[0].fields["result"] == "three"


def test_pauses_grow_and_a_message_ends_one_at_once(run, server, memory, monkeypatch):
    monkeypatch.setattr("yamem.loop.runner.POLL_SECONDS", 30)
    run(ticks=13, pause=None)
    assert server.pauses() == [0, 30, 60, 120, 300, 600, 1200, 2400, 3600, 7200, 14_400, 14_400]
    server.times, start = [], server.now
    monkeypatch.setattr("yamem.loop.runner.POLL_SECONDS", 5)

    def wait(seconds):
        server.wait(seconds)
        if server.now - start == timedelta(seconds=5):
            Ledgers(memory).say("Are you there?")

    run("a", call("get_messages"), 500, "Here", pause=None, wait=wait, ticks=5)
    assert server.pauses() == [5, 0, 1, 0, 30]
    assert "Unread messages: 1" in server.said(14)
    assert as_json("loop", "status")["messages"] == ["Here"]


def test_a_tick_that_fails_marks_nothing_read_and_a_bad_key_stops(run, server, memory):
    yamem("loop", "say", "Hello")
    with pytest.raises(YamemError, match="refused the key in OPENAI_API_KEY"):
        run(call("get_messages"), 401)
    assert len(Ledgers(memory).unread()) == 1


def test_failures_back_off_step_up_and_are_never_remembered(run, server, memory):
    broken = {"name": "log", "arguments": '{"text": '}
    run(429, 500, 503, broken, call("nothing"), "a", 413, "b", config={"models": ["small", "large"]}, ticks=4)
    assert server.pauses()[:3] == [1, 2, 4]
    assert [request["model"] for request in server.requests] == ["small"] * 3 + ["large"] * 4 + ["small"]
    assert "Call log again" in server.said(5)
    assert "not available" in server.said(5)
    assert [e.type for e in entries(memory)] == ["handoff"]
    assert "BOOM" not in str(texts(entries(memory)))


def test_caps_hold_across_restarts_and_without_usage(run, server):
    assert "250 tokens" in run(ticks=9, max_tokens=250)
    assert len(server.requests) == 3
    server.usage = 0
    for _ in range(2):
        assert "daily cap" in run(ticks=9, config={"daily_tokens": 400})
    assert len(server.requests) == 4
    server.wait(86_400)
    run(ticks=1)
    assert len(server.requests) == 5


def test_a_plain_answer_reaches_the_owner_and_the_last_tick_reads_no_mail(run, server, memory):
    Ledgers(memory).say("Urgent")
    run(call("get_messages"), call("sleep", summary="x"), session_ticks=2, ticks=2)
    assert len(Ledgers(memory).unread()) == 1
    run(call("get_messages"), call("tags"), "Half an emoji \ud83d", "thinking aloud")
    assert texts(Ledgers(memory).for_owner()) == ["Half an emoji ?"]


def test_a_task_that_waits_for_the_owner_pauses(run, server):
    run(call("task", action="wait", id="Count", text="an answer"), task="Count", pause=None, ticks=7)
    assert server.pauses() == [0, 30, 60, 120, 300, 600]


def test_a_mistyped_policy_stops_the_loop(run):
    with pytest.raises(YamemError, match="cannot name forgett"):
        run(config={"tools": {"forgett": "deny"}})


def test_a_private_next_step_is_carried_on_in_private(run, memory, at):
    at("2026-03-23T09:00")
    memory.sleep("Talked", next="Call the lawyer", fields={"private": True})
    run("one", session_ticks=1, ticks=1)
    assert [(e.private, e.fields["next"]) for e in entries(memory)] == [(True, "Call the lawyer")] * 2


def test_a_ledger_that_was_cut_by_hand_reuses_no_number(memory):
    write(memory, "loop/messages.md", "## Kept\n\n- id: 2\n- state: read\n")
    assert Ledgers(memory).say("New").id == "3"


def test_a_state_that_the_first_release_saved_is_resumed(run, server, memory):
    history = [{"role": "system", "content": "Be good"}, {"role": "user", "content": "EARLIER WORDS"}]
    session = {"id": "ab12", "tick": 4, "history": history, "ending": ""}
    write(memory, "loop/state.json", json.dumps({"session": session, "bought": {"temperature": 1}}))
    run()
    assert "EARLIER WORDS" in server.said()
    assert "Tick 5 of 30" in server.said()
    assert server.requests[0]["temperature"] == 1.4
