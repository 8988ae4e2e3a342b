"""What a release has stored opens whole. Add to tests/promises; change nothing that is there."""

import json
import shutil

import pytest
import yaml
from conftest import TOP, entries, hook, snapshot, write

from yamem import Memory
from yamem.loop.ledgers import Ledgers

PROMISES = TOP / "tests/promises"


@pytest.fixture
def released(project):
    shutil.copytree(PROMISES / "format-1", project, dirs_exist_ok=True)
    return Memory.open()


def assert_whole(memory, listing):
    found = {entry.id: entry.to_json() for entry in entries(memory)}
    expected = json.loads((PROMISES / listing).read_text(encoding="utf-8"))
    assert found.keys() == expected.keys()
    for id, entry in expected.items():
        entry["fields"].pop("record", None)  # like the labels, it is computed at each read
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


def test_the_history_and_the_inbox_of_270e79d_are_carried_over_whole(project):
    shutil.copytree(PROMISES / "270e79d/memory", project / ".agents/memory")
    shutil.copytree(PROMISES / "270e79d/local", project / ".agents/memory/.local")
    memory, expected = Memory.open(), json.loads((PROMISES / "270e79d/expected.json").read_bytes())
    found = {
        "notes": entries(memory),
        "history": memory.recall(history=True, limit=99).hits,
        "inbox": memory.inbox(),
    }
    assert {name: {entry.id: entry.text for entry in listed} for name, listed in found.items()} == expected
    assert not list(memory.root.glob(".local/*/*/*.txt"))
    hook("claude", "prompt", prompt="Always wear gloves at the kiln.")  # this was dropped then
    assert len(memory.inbox()) == len(expected["inbox"])
    [cure] = [proposal for proposal in memory.inbox() if "worked" in proposal.fields]
    assert memory.inbox_keep(cure.id)[0].fields["worked"] == "`docker stop old-db`"
