"""What model servers really send: errors, refusals, cut-off and malformed replies."""

import json

import pytest
from conftest import as_json, entries, texts
from mock_server import call

from yamem import YamemError
from yamem.loop.ledgers import Ledgers

pytest_plugins = ["mock_server"]


def refusal(message, code=400):
    return code, {"error": {"message": message}}


def test_what_a_server_refuses_is_not_sent_again(run, server):
    refusals = [
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0.7 with this model.",
        "Function tools with reasoning_effort are not supported.",
        "Unexpected role 'user' after role 'tool'",
    ]
    run(*map(refusal, refusals), call("tags"), "done", ticks=2)
    last = server.requests[-1]
    assert len(server.requests) == 6
    assert not any(server.pauses())
    assert last.keys() == {"model", "messages", "tools", "max_completion_tokens", "reasoning_effort"}
    assert [m["role"] for m in last["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]
    assert "Tick 1 of" in last["messages"][1]["content"]


def test_a_models_reasoning_goes_back_to_it(run, server):
    called = {"id": "c", "type": "function", "function": call("tags"), "extra_content": {"signature": "s"}}
    message = {"role": "assistant", "content": "", "reasoning_content": "Hm.", "tool_calls": [called]}
    run((200, {"choices": [{"index": 0, "message": message}]}))
    assert message in server.requests[-1]["messages"]


@pytest.mark.parametrize(
    ("said", "sleeps"),
    [
        ("context deadline exceeded", False),
        ("Input tokens exceed the limit", True),
        ("input length and `max_tokens` exceed context limit", True),
    ],
)
def test_only_a_full_context_ends_the_session(run, memory, said, sleeps):
    run("one", refusal(said, 500), "two", ticks=2)
    assert bool(entries(memory)) == sleeps


def answer(content="", finish="stop", calls=None, usage=None):
    message = {"role": "assistant", "content": content, "tool_calls": calls}
    choice = {"index": 0, "finish_reason": finish, "message": message}
    return 200, {"choices": [choice], "usage": usage or {"total_tokens": 100}}


def tool_call(arguments, **more):
    return {"id": "c", "type": "function", "function": {"name": "log", "arguments": arguments}} | more


def limits(server):
    return [request["max_tokens"] for request in server.requests]


@pytest.mark.parametrize(
    "cut_off",
    [
        answer(None, "length"),
        answer("<think>First I should", "length"),
        answer("", "length", [tool_call('{"text": "Half of the no"}')]),
        answer("", "stop", usage={"prompt_tokens": 10, "completion_tokens": 2000}),
    ],
)
def test_a_reply_that_was_cut_off_is_asked_for_again_with_more_room(run, server, memory, cut_off):
    run(cut_off, call("log", text="whole"), ticks=2)
    assert limits(server) == [2000, 8000, 8000]
    assert "cut off" in server.said(1)
    assert not any(server.pauses())
    assert texts(entries(memory)) == ["whole"]


@pytest.mark.parametrize(("config", "sent"), [({}, [2000, 8000, 16_000]), ({"reply_tokens": 500}, [500] * 3)])
def test_replies_that_are_always_cut_off_end_the_run_and_name_the_setting(run, server, config, sent):
    with pytest.raises(YamemError, match="reply_tokens"):
        run(*[answer("", "length")] * 12, config=config)
    assert limits(server) == sent


def test_text_that_was_cut_off_is_kept_and_the_model_is_told(run, server):
    run(answer("The kiln peaks at", "length"))
    assert "The kiln peaks at" in server.said()
    assert "cut off" in server.said()


def error(status, **fields):
    return status, {"error": fields}


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(429, code="insufficient_quota", message="You exceeded your current quota"), "out of credit"),
        (error(402, message="Payment required"), "out of credit"),
        (error(400, message="Your credit balance is too low"), "out of credit"),
        (error(200, code=402, message="Add more credits"), "out of credit"),
        (error(200, code="insufficient_quota"), "out of credit"),
        (error(200, code=401, message="No auth credentials found"), "refused the key"),
        (error(403, message="Country not supported for dummy-key-of-the-test"), "Country not supported"),
    ],
)
def test_what_only_the_owner_can_fix_ends_the_run_at_once(run, server, reply, advice):
    with pytest.raises(YamemError, match=advice) as raised:
        run(reply)
    assert len(server.requests) == 1
    assert "dummy-key" not in str(raised.value)


@pytest.mark.parametrize(
    "reply",
    [
        error(200, code=502, message="Provider returned error"),
        error(200, code=429, message="Slow down"),
        (200, {"error": "overloaded"}),
        (200, {"choices": [{"error": {"code": 502}, "message": {"content": "BROKEN"}}]}),
        answer("BROKEN", "error"),
        (429, [{"error": {"message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED"}}]),
        (200, "<html>Bad gateway</html>", {"Content-Type": "text/html"}),
    ],
)
def test_a_passing_error_is_waited_out_and_never_enters_the_history(run, server, reply):
    run(*[reply] * 4, ticks=1)
    assert server.pauses() == [1, 2, 4, 8]
    assert "BROKEN" not in server.said()


def test_a_full_context_inside_http_200_ends_the_session(run, memory):
    run("one", error(200, code=400, message="The maximum context length is 8192"), ticks=2)
    assert "its context was full" in entries(memory)[0].text


def moderated(status, quoted="…"):
    metadata = {"reasons": ["violence"], "flagged_input": quoted}
    return error(status, code=403, message="This model requires moderation", metadata=metadata)


@pytest.mark.parametrize(
    "reply",
    [
        moderated(403),
        moderated(200),
        moderated(403, 'The bank said "insufficient funds" and invalid_api_key'),
        error(400, code="content_filter", message="The prompt was filtered"),
        answer("", "content_filter"),
    ],
)
def test_after_moderation_a_new_session_starts_without_the_refused_text(run, server, memory, reply):
    run("REFUSED WORDS", reply, ticks=2)
    assert "REFUSED WORDS" not in server.said()
    assert "moderation refused" in entries(memory)[0].text


@pytest.mark.parametrize("script", [[moderated(403)], ["fetches it again", moderated(403)]])
def test_moderation_that_keeps_refusing_ends_the_run_and_does_not_blame_the_key(run, server, script):
    with pytest.raises(YamemError, match="moderation refused") as raised:
        run(*script * 9)
    assert len(server.requests) == 3 * len(script)
    assert "OPENAI_API_KEY" not in str(raised.value)


@pytest.mark.parametrize(
    "reply",
    [
        (200, "null"),
        (200, "[" * 3000),
        (200, {"choices": "none"}),
        (200, {"choices": [None], "usage": []}),
        (200, {"choices": [{"message": "hi", "finish_reason": {}}]}),
        answer({"text": "hi"}),
        answer(["hi", {"type": "text", "text": None}, 5]),
        answer("hi", usage={"total_tokens": "100"}),
        answer("hi", usage={"total_tokens": float("inf"), "prompt_tokens": {}}),
        answer(calls="log"),
        answer(calls=[None]),
        answer(calls=[{"function": {"name": ["log"]}}]),
        answer(calls=[tool_call("[" * 3000)]),
        answer(calls=[tool_call('{"text": NaN}')]),
        answer(calls=[tool_call('{"text": "half \\ud83d"}')]),
        answer(calls=[tool_call('{"text": "x", "fields": {"a": [[{"b": null}]]}}')]),
        answer(calls=[tool_call({"text": "one"}, id=7), tool_call("[]", id=None)]),
    ],
)
def test_the_loop_goes_on_after_an_odd_reply(run, server, memory, reply):
    assert run(reply, call("log", text="afterwards"), ticks=2) == "it reached 2 ticks"
    assert "afterwards" in texts(entries(memory))


BILLED = {"usage": {"total_tokens": 40_000}}


@pytest.mark.parametrize(
    "reply",
    [
        (200, {"choices": []} | BILLED),
        (200, {"error": {"code": 502}} | BILLED),
        (500, {"error": {"message": "BOOM"}} | BILLED),
        (400, {"error": {"message": "Unsupported value: 'temperature'"}} | BILLED),
        answer("", "length", usage={"prompt_tokens": "38000", "completion_tokens": 2000}),
        answer("", "content_filter", usage={"input_tokens": 40_000}),
    ],
)
def test_a_failed_call_that_was_billed_counts_towards_the_caps(run, server, reply):
    assert "30,000 tokens" in run(reply, reply, max_tokens=30_000)
    assert len(server.requests) == 1
    assert as_json("loop", "status")["tokens_today"] == 40_000


def test_a_small_model_is_forced_to_one_call_for_a_message_and_then_answers(run, server, memory):
    def forced(tool, **arguments):
        return json.dumps({"name": tool, "arguments": arguments})

    def choices(request):
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
        return [one["properties"]["name"]["const"] for one in schema.get("anyOf", ())]

    Ledgers(memory).say("The kiln peaks at 1240")
    script = [forced("get_messages"), forced("remember", text="Peak: 1240"), "Saved", "Idle"]
    config = {"small_models": ["small"], "tools": {"log": "allow", "recall": "deny"}}
    run(*script, config=config, session_ticks=5, ticks=5)
    assert list(map(choices, server.requests)) == [["get_messages"], ["log", "remember"], [], []]
    assert "remember ×1" in memory.recall(type="handoff").hits[0].text
    assert not any("tools" in request for request in server.requests)
    assert "Save as you go" not in server.said()
    assert texts(entries(memory, "MEMORY.md")) == ["Peak: 1240"]
    assert texts(Ledgers(memory).for_owner()) == ["Saved"]


def test_a_small_model_cannot_save_a_question_as_a_fact(run, server, memory):
    Ledgers(memory).say("Where does the kiln peak?")
    calls = [{"name": "get_messages", "arguments": {}}, {"name": "recall", "arguments": {"query": "kiln"}}]
    run(*map(json.dumps, calls), config={"small_models": ["small"], "tools": {"remember": "allow"}}, ticks=2)
    offered = server.requests[1]["response_format"]["json_schema"]["schema"]["anyOf"]
    assert [one["properties"]["name"]["const"] for one in offered] == ["recall"]
