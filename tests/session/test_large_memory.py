"""In a large memory a hook looks at few files, and still gives out nothing that is gone."""

import time

import pytest
from conftest import entries, hook, texts, told, until, write, yamem

from yamem.search import index


def before(command):
    given = {"tool_name": "Bash", "tool_input": {"command": command}}
    return told(hook("claude", "tool", session_id=str(time.time()), **given))


@pytest.fixture
def large(memory, monkeypatch):
    monkeypatch.setattr(index, "MANY_FILES", 100)  # the hooks are forked, so they see this too
    old = write(memory, "topics/old.md", "## Never run `terraform apply` on Fridays\n")
    time.sleep(0.05)
    for n in range(520):
        write(memory, f"topics/t{n}.md", f"## Note\nword{n}x")
    time.sleep(0.05)
    yamem("status")
    return old


def test_a_hand_edit_of_an_old_file_is_never_contradicted_and_soon_seen(large):
    large.write_text("## Never run `helm upgrade` on Mondays\n")
    assert before("terraform apply") == ""
    assert "Mondays" in until(lambda: before("helm upgrade"))


def test_new_files_and_core_files_are_seen_at_once(memory, large):
    write(memory, "topics/new.md", "## Never run `make wipe` here\n")
    write(memory, "MEMORY.md", "- Never run `make nuke` here.\n")
    assert "wipe" in before("make wipe")
    assert "nuke" in before("make nuke")


@pytest.mark.parametrize("edited", ["topics/old.md before", "topics/new.md during", "MEMORY.md during"])
def test_a_cure_written_before_or_during_a_command_answers_its_failure(memory, large, monkeypatch, edited):
    monkeypatch.setattr(index, "MANY_FILES", 2000)
    path, when = edited.split()
    given = {"tool_name": "Bash", "tool_input": {"command": "make glaze"}}
    for step in ("before", "during"):
        if step == when:
            write(memory, path, "- KilnError: glaze pump is frozen. Fixed by thawing it.\n")
        if step == "before":
            hook("claude", "tool", **given)
    failure = "Exit code 1\nKilnError: glaze pump is frozen"
    assert "thawing" in told(hook("claude", "result", error=failure, **given))


def test_recall_stays_exact_and_says_when_it_ranked_only_some(memory, large):
    large.write_text("## Kiln\n")
    assert texts(memory.recall("kiln")) == ["Kiln"]
    assert "all but the best 300 matches" in memory.recall("note").text


def test_edits_of_a_large_file_give_the_same_index_as_a_fresh_one(memory):
    lines = [f"- The shelf {n} holds item{n}x\n" for n in range(150)]
    for edited in (
        lines,
        ["- New first\n", *lines[:70], *lines[75:], lines[3]],
        [*lines, "- password: item9x9Zq!\n"],
        lines[::-1],
    ):
        write(memory, "MEMORY.md", "".join(edited))
        updated = [entry.to_json() for entry in entries(memory)], texts(memory.recall("item72x"))
        memory.store().discard_indexes()
        assert ([entry.to_json() for entry in entries(memory)], texts(memory.recall("item72x"))) == updated


def test_a_topic_that_is_only_a_title_is_found(memory):
    write(memory, "topics/a.md", "# The kiln needs a new door\n")
    assert texts(memory.recall("kiln")) == ["The kiln needs a new door"]
