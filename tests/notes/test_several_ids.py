"""`forget` and `verify` with several ids."""

import pytest
from conftest import as_json, entries, git, local_state, read, snapshot, texts, write, yamem

FACTS = ["The kiln is in the yard.", "Glaze comes on Fridays.", "Clay is kept under the stairs."]


@pytest.fixture
def ids(memory):
    write(memory, "MEMORY.md", "".join(f"- {fact}\n" for fact in FACTS))
    return [entry.id for entry in entries(memory, "MEMORY.md")]


@pytest.mark.parametrize(("verb", "field"), [("forget", "forgotten"), ("verify", "verified")])
def test_several_are_one_change(memory, ids, verb, field):
    before = snapshot(memory.root)
    done = as_json(verb, ids[2], "MEMORY.md:1", "under the stairs")
    assert [one["id"] for one in done] == [ids[2], ids[0]]
    assert {entry.id for entry in entries(memory) if field in entry.fields} == {ids[0], ids[2]}
    for one in done:
        assert one["text"] in read(memory, one["path"]).splitlines()[one["line"] - 1]
    memory.undo()
    assert snapshot(memory.root) == before
    assert as_json(verb, ids[0])["id"] == ids[0]


@pytest.mark.parametrize("verb", ["forget", "verify", "forget --erase"])
@pytest.mark.parametrize("wrong", ["nosuchid", "soul1"])
def test_one_wrong_id_changes_nothing(memory, ids, verb, wrong):
    write(memory, "SOUL.md", "- Be kind.\n  - id: soul1\n")
    before = snapshot(memory.root)
    yamem(*verb.split(), ids[0], wrong, code=1)
    assert snapshot(memory.root) == before


def test_erasing_several_takes_ids_but_not_loose_words(memory, ids):
    assert "Argument 1" in yamem("forget", "--erase", "kiln", "Glaze", code=1).stderr
    memory.set(ids[1], {"contradicts": ids[0]})
    assert yamem("forget", "--erase", *ids[:2]).stdout.split() == ids[:2]
    assert texts(entries(memory, "MEMORY.md")) == FACTS[2:]
    assert b"Fridays" not in local_state(memory)


def test_entries_with_the_same_words(memory):
    write(memory, "MEMORY.md", "- Same.\n- Same.\n- Same.\n")
    first, second, third = (entry.id for entry in entries(memory, "MEMORY.md"))
    memory.forget_all([first, third])
    assert [entry.id for entry in entries(memory, "MEMORY.md")] == [second]


def test_personal_entries_and_another_branchs_among_them(memory, project, ids):
    git(project, "add", "-A")
    git(project, "commit", "-m", "notes")
    git(project, "switch", "-c", "feature")
    theirs = memory.remember("Handles are pulled by hand.").id
    git(project, "add", "-A")
    git(project, "commit", "-m", "handles")
    git(project, "switch", "main")
    mine, secret = (memory.remember(text, personal=True).id for text in ("I drink tea.", "My desk is blue."))

    yamem("forget", mine, ids[0], "nosuchid", code=1)
    assert yamem("verify", mine, ids[0]).stdout.split() == [mine, ids[0]]
    assert yamem("forget", mine, theirs, ids[0]).stdout.split() == [mine, theirs, ids[0]]
    assert yamem("forget", "--erase", secret, ids[1]).stdout.split() == [secret, ids[1]]
    assert texts(memory.recall("tea desk handles kiln glaze clay")) == FACTS[2:]
    assert b"drink tea" not in b"".join(snapshot(memory.root).values())
