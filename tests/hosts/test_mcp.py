import asyncio
import os
import sys

import pytest
from conftest import TOKEN, entries, write
from mcp import Client, StdioServerParameters

from yamem import YamemError
from yamem.tools import TOOLS

CALLS = [
    ("inbox", {}, "The inbox is empty"),
    (
        "remember",
        {"text": "The kiln is blue", "tags": ["kiln"], "fields": {"id": "k1", "type": "recipe"}},
        "[k1] is in",
    ),
    ("log", {"text": "Fired the kiln"}, "diary/"),
    ("recall", {"query": "blue"}, "The kiln is blue"),
    ("show", {"id": "k1"}, "type: recipe"),
    ("tags", {}, "kiln (1)"),
    ("set", {"id": "k1", "text": "The kiln is red"}, "[k1]"),
    ("move", {"ids": ["k1"], "topic": "kiln"}, "topics/kiln.md"),
    ("tidy", {"answer": {"describe": {"kiln": "Firing"}}}, "Topics described: 1"),
    ("verify", {"id": "k1"}, "[k1]"),
    ("outcome", {"id": "k1", "result": "ok"}, "diary/"),
    ("task", {"action": "add", "text": "Buy clay", "next": "call"}, "backlog.md"),
    ("task", {"action": "note", "id": "clay", "text": "sold out", "kind": "blocker"}, "journal.md"),
    ("task", {"action": "list"}, "blocker: sold out"),
    ("task", {"action": "done", "id": "clay", "text": "bought"}, "archive.md"),
    ("focus", {"action": "push", "target": "client/a"}, "Focus: client/a"),
    ("forget", {"id": "k1"}, "archive.md"),
    ("sleep", {"summary": "Fired", "next": "glaze"}, "scope client/a"),
    ("wake", {"budget": 10**6}, "Next: glaze"),
]
MISTAKES = [
    ("forget", {"id": "k1", "erase": True}, "there is no `erase`"),
    ("share", {}, "Use one of wake"),
    ("remember", {}, "`text` is missing"),
    ("remember", {"text": TOKEN}, "secret: env:NAME"),
    ("show", {"id": "config.yaml"}, "recall"),
    ("task", {"action": "done"}, "`id`"),
]


def test_the_sdks_client_drives_every_tool(memory):
    write(memory, "MEMORY.md", "".join(f"- fact number {n}\n" for n in range(2000)))
    server = StdioServerParameters(command=sys.executable, args=["-m", "yamem", "mcp"], env=dict(os.environ))

    async def drive():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {name for name, _, _ in CALLS}
            assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {
                "wake",
                "recall",
                "show",
                "tags",
            }
            assert {tool.name for tool in tools if tool.annotations.destructive_hint} == {"set", "forget"}
            for call in CALLS + MISTAKES:
                result = await client.call_tool(*call[:2])
                text = result.content[0].text
                assert call[2] in text, text
                assert result.is_error == (call in MISTAKES), text
                assert len(text.encode()) <= 9500, text

    asyncio.run(drive())
    assert [entry.text for entry in entries(memory, "archive.md")] == ["Buy clay", "The kiln is red"]


def test_the_task_tool_drops_no_argument(memory):
    task = TOOLS["task"]
    task.call(memory, {"action": "add", "text": "Fix the door", "next": "Buy oil", "id": ""})
    with pytest.raises(YamemError, match="without `due`"):
        task.call(memory, {"action": "start", "id": "door", "due": "3d"})
    assert memory.task_list()[0].fields["next"] == "Buy oil"
    task.call(memory, {"action": "done", "id": "door", "fields": {"cost": "12"}})
    assert entries(memory, "archive.md")[0].fields["cost"] == "12"
