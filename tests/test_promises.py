"""What a release has offered keeps working. Add to tests/promises; change nothing that is there."""

import inspect
import json
import shutil

import click
import pytest
import yaml
from conftest import TOP, as_json, entries, snapshot, write
from test_docs import contexts

import yamem
from yamem import Memory
from yamem.hosts import install
from yamem.hosts.dialects import EVENTS, EVERY_HOST
from yamem.loop.ledgers import Ledgers
from yamem.store.settings import Settings
from yamem.tools import TOOLS

PROMISES = TOP / "tests/promises"
JSON_COMMANDS = [
    "wake", "recall port", "show pgport", "remember x", "log x", "sleep x", "task list", "task add x", "set pgport pin=true",
    "verify lock1", "outcome lock1 ok", "forget pgport", "undo", "status", "check", "tags", "focus push a/b", "self",
    "review --since 2026-01-01", "tidy", "sync", "bank list", "sanitize private.txt", "share deploys --to team --yes",
    "import old", "init --no-hosts", "install codex", "uninstall", "loop status", "loop pay 1 x", "loop say x", "loop stop",
]  # fmt: skip
LATER_JSON_COMMANDS = [
    "inbox", "why", "why lock1", "config list", "config get wake_budget", "config set tidy_days 40", "task list --ready",
    "recall --history x", "remember --personal x", "import --history --dry-run", "install codex --user", "uninstall --user",
]  # fmt: skip


@pytest.fixture
def released(project):
    shutil.copytree(PROMISES / "format-1", project, dirs_exist_ok=True)
    return Memory.open()


def assert_whole(memory, listing):
    found = {entry.id: entry.to_json() for entry in entries(memory)}
    expected = json.loads((PROMISES / listing).read_text(encoding="utf-8"))
    assert found.keys() == expected.keys()
    for id, entry in expected.items():
        assert entry.pop("fields").items() <= found[id]["fields"].items()
        entry.pop("labels", None)  # they are computed at each read, and are not stored
        assert entry.items() <= found[id].items()
    assert [problem for problem in memory.check() if problem.level == "error"] == []


def test_a_format_1_memory_opens_whole_and_unchanged(released):
    before = snapshot(released.root)
    assert_whole(released, "format-1.json")
    assert (Ledgers(released).balance(), Ledgers(released).unread()[0].text) == (7, "Good morning")
    assert released.store().settings.private_terms == ("Zenith",)
    assert snapshot(released.root) == before


def test_results_are_plain_data_that_a_yaml_writer_takes(released):
    write(released, "topics/broken.md", "## Kiln\n\n- ttl: soonish\n")
    task = released.task_add("Fire the kiln")
    results = [task, released.task_done(task.id), released.wake(), released.recall("kiln"), released.tidy()]
    results += [released.show(task.id), released.sleep("Done"), *released.sync(), *released.check()]
    data = [one.to_json() if hasattr(one, "to_json") else one._asdict() for one in results]
    data += [released.status(), released.tags()]
    assert yaml.safe_load(yaml.safe_dump(data)) == json.loads(json.dumps(data))


def test_a_memory_with_the_later_fields_opens_whole_and_keeps_its_meaning(project):
    shutil.copytree(PROMISES / "later-fields", project, dirs_exist_ok=True)
    memory = Memory.open()
    before = snapshot(memory.root)
    assert_whole(memory, "later-fields.json")
    assert [task.title for task in memory.task_list(ready=True)] == ["Close the books"]
    digest = memory.wake().text
    assert "tell the team" in digest
    assert memory.store().settings.session_budget == 5000
    assert snapshot(memory.root) == before


def keys_in(data, path):
    """The keys of JSON, as deep as they are ours and not the user's."""
    if isinstance(data, list):
        yield from (key for item in data for key in keys_in(item, f"{path}[]"))
    elif isinstance(data, dict) and not path.endswith(
        ("fields", "labels", "added", "skipped", "tags", "scopes", "types")
    ):
        for key, value in data.items():
            yield f"{path}.{key}"
            yield from keys_in(value, f"{path}.{key}")


def surface(project):
    for context in contexts():
        yield context.command_path
        arguments = [one for one in context.command.params if isinstance(one, click.Argument)]
        yield from (f"{context.command_path} argument {n}" for n in range(len(arguments)))
        # A command may come to need fewer arguments than it did, but never more.
        needed = sum(one.required for one in context.command.params)
        yield from (
            f"{context.command_path} needs {n}" for n in range(needed, max(needed, len(arguments)) + 1)
        )
        for option in (one for one in context.command.params if one not in arguments):
            yield from (f"{context.command_path} {name}" for name in option.opts)
    yield from (f"yamem hook {host} {event}" for host in EVERY_HOST for event in EVENTS)
    yield from (f"yamem.{name}" for name in yamem.__all__)
    yield from (f"setting {name}" for name in Settings._fields)
    yield from (f"tool {name}({argument})" for name, tool in TOOLS.items() for argument in tool.arguments)
    verbs = [
        getattr(Memory, name) for name in vars(Memory) if name[0] != "_" and name not in ("store", "notebook")
    ]
    for function in [*verbs, install.install, install.uninstall]:
        for n, one in enumerate(inspect.signature(function).parameters.values()):
            place = "*" if one.kind is one.KEYWORD_ONLY else n
            yield f"{function.__qualname__}({place}: {one.name}{'' if one.default is one.empty else '='})"
    write(project, "private.txt", "10.1.1.1")
    write(project, "old/note.md", "x")
    for command in JSON_COMMANDS + LATER_JSON_COMMANDS:
        yield from keys_in(as_json(*command.split()), f"json {command}: ")


def test_no_command_flag_json_key_or_python_name_is_gone(released, project):
    promised = {
        line for file in PROMISES.glob("*surface.txt") for line in file.read_text("utf-8").splitlines()
    }
    assert len(promised) > 1200
    assert promised - set(surface(project)) == set()
