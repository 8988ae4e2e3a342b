"""What the owner can ask for in chat, and what children and MCP servers may do."""

import sys

import pytest
from conftest import entries, read, texts, user_config, write, yamem
from mock_server import call, needs_bwrap

from yamem import YamemError
from yamem.loop.ledgers import Ledgers
from yamem.loop.settings import read_settings

pytest_plugins = ["mock_server"]


def test_reports_come_at_once_and_changes_wait_for_the_owner(run, server, memory):
    write(memory, "backlog.md", "- [x] Renew the domain\n")
    ledgers = Ledgers(memory)
    ledgers.say("From now on, always fire celadon at cone ten.")
    run([call("get_messages"), call("inbox"), *(call("report", kind=k) for k in ("review", "self", "tidy"))])
    assert "cone ten" in server.results()[1]
    assert "What the evidence says" in server.results()[3]
    assert "1. Archive the ticked task" in server.results()[4]
    keep = call("inbox", keep=[memory.inbox()[0].id])
    changes = [call("apply_tidy", steps="1"), call("configure", key="tidy_days", value="3"), keep]
    run(changes, config={"tools": {"configure": "allow"}})
    assert "Renew" in read(memory, "backlog.md")
    assert len(memory.inbox()) == 1
    for id in "123":
        ledgers.decide(id, approved=True)
    run()
    assert "Renew" not in read(memory, "backlog.md")
    assert memory.store().settings.tidy_days == 3
    assert memory.inbox() == []


def test_undo_takes_back_only_the_change_that_the_owner_saw(run, server, memory):
    memory.remember("First")
    run([call("undo"), call("remember", text="Second")])
    yamem("loop", "approve")
    run(call("undo"))
    assert "Not undone" in server.said()
    assert "remember in MEMORY.md" in yamem("loop", "approve").stdout
    run()
    assert texts(entries(memory)) == ["First"]


def test_the_agent_has_a_name_and_work_of_its_own(run, server, memory):
    write(memory, "SOUL.md", "# Soul\n\n## Own work\n\nCatalogue the glazes.\n")
    run(call("send_message", text="Hi"), config={"name": "Ada"})
    assert "You are Ada" in server.said()
    assert "your own work: Catalogue the glazes." in server.said()
    assert Ledgers(memory).for_owner()[0].fields["sender"] == "Ada"


@needs_bwrap
def test_what_it_sees_is_logged_in_private_with_the_image(run, memory):
    write(memory, "loop/workspace/a.png", b"\x89PNG\0")
    look = call("inspect_image", path="a.png", question="What?")
    run(look, "A cracked shelf", config={"tools": {"inspect_image": "allow"}}, ticks=1)
    [seen] = memory.recall("cracked").hits
    assert (seen.private, seen.fields["source"]) == (True, "image a.png")
    assert (memory.root / seen.fields["attachment"]).read_bytes() == b"\x89PNG\0"


def test_a_child_reads_shared_notes_and_reports_into_the_journal(run, server, memory):
    memory.remember("The kiln peaks at 1240")
    memory.remember("Owed for the kiln: HIDDEN", fields={"private": True})
    memory.remember("I dislike kiln work, HIDDEN", personal=True)
    start = call("start_child", name="kid", reason="to measure", prompt="Measure")
    child = [call("recall_project", query="kiln"), call("report_finding", text="It drifts", evidence="log 7")]
    run(start, child, "waiting", task="Calibrate", config={"tools": {"start_child": "allow"}}, ticks=4)
    assert "peaks at 1240" in server.results()[0]
    assert "HIDDEN" not in server.results()[0]
    journal = next(memory.root.glob("tasks/*/journal.md")).read_text()
    assert "Evidence: log 7" in journal
    assert "source: child kid" in journal


HUB = """
import os, sys
from mcp.server import MCPServer

hub, calls = MCPServer("hub"), []

def device(name):
    def act(level: float) -> str:
        calls.append(name)
        return f"{calls} {os.environ.get('HUB_TOKEN')} {os.environ.get('OPENAI_API_KEY')}"
    hub.tool(name=name)(act)

for name in ("light", "heat", "unlock"):
    device(name)
hub.run()
"""


def test_an_mcp_tool_is_denied_until_it_is_named(run, server, memory, tmp_path, monkeypatch):
    monkeypatch.setenv("HUB_TOKEN", "given")
    hub = {"command": [sys.executable, str(write(tmp_path, "hub.py", HUB))], "env": ["HUB_TOKEN"]}
    servers = {"gone": {"command": [str(tmp_path / "missing")]}, "hub": hub}
    calls = [call(f"hub__{name}", level=0.5) for name in ("unlock", "heat", "light")]

    def approve():
        Ledgers(memory).decide("1", approved=True)
        return "waiting"

    config = {"mcp": servers, "tools": {"hub__light": "allow", "hub__heat": "ask"}}
    with pytest.raises(YamemError, match="refused the key"):
        run([*calls, call("hub__light")], approve, 401, config=config)
    assert [name for name in server.tools() if "__" in name] == ["hub__light", "hub__heat"]
    unlock, heat, light, malformed = server.results()
    assert "not available" in unlock
    assert "waits for the owner" in heat
    assert "['light'] given None" in light
    assert malformed.startswith("Error")
    assert "['light', 'heat']" in server.said()
    assert read(memory, "loop/actions.jsonl").count('"receipt"') == 2


def test_the_agent_cannot_add_an_mcp_server(run, server, memory):
    run(call("propose", target="settings", text="mcp: {x: {command: [sh]}}", reason="more"), ticks=1)
    yamem("loop", "approve")
    run()
    assert "MCP servers run outside the sandbox" in server.said()


def test_config_names_any_tool_and_keeps_its_spelling():
    user_config("loop:\n  mcp: {my-hub: {command: [hub]}}\n")
    for tool in ("my-hub__turnOn", "remember"):
        yamem("config", "set", "--user", f"loop.tools.{tool}", "ask")
        assert read_settings().policy(tool) == "ask"
    assert "loop.tools.my-hub__turnOn: ask" in yamem("config", "list", "--user").stdout
    assert "`loop: mcp`" in yamem("config", "set", "--user", "loop.tools.hob__x", "ask", code=1).stderr
    yamem("config", "unset", "--user", "loop.tools.my-hub__turnOn")
    assert read_settings().tools == {"remember": "ask"}
