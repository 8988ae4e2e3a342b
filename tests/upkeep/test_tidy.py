import pytest
from conftest import as_json, entries, snapshot, write, yamem


def test_review_names_each_change_with_its_place(memory, at):
    old, edited, _ = (
        memory.remember(text, fields=f) for text, f in (("Old", {}), ("Edited", {}), ("Aged", {"ttl": "7d"}))
    )
    at("2026-04-20T10:00")
    new = memory.remember("New", supersedes=old.id, fields={"certainty": "assumed"})
    memory.set(edited.id, text="Reworded")
    found = {
        key: [item["entries"][0]["text"] for item in items]
        for key, items in as_json("review").items()
        if items
    }
    assert found == {
        "added": ["New"],
        "changed": ["Reworded"],
        "superseded": ["Old"],
        "stale": ["Aged"],
        "for_you_to_decide": ["New"],
    }
    assert f"[{new.id}] MEMORY.md:{new.line + 1}" in memory.review().text


@pytest.fixture
def untidy(memory):
    facts = "".join(
        f"- [Detail{n}x](backlog.md) {f'w{chr(0x430 + n % 30)}{chr(0x430 + n // 30)}rd ' * 9}\n  - created: 2026-01-01\n"
        for n in range(70)
    )
    write(
        memory,
        "MEMORY.md",
        "# Memory\n\n## Facts\n\n- Pinned detail\n  - pin: true\n  - expires: 2027-01-01\n- Same thing\n- same thing.\n  - ttl: never\n"
        f"- The mail port is 25\n- The mail port is 587\n- Promo\n  - expires: 2026-01-01\n{facts}",
    )
    write(
        memory, "backlog.md", "- [x] Ticked\n  - created: 2025-05-05\n- [ ] Idle\n  - created: 2025-05-05\n"
    )
    for name, time in (("a", "11:00"), ("b", "09:00"), ("linked", "12:00")):
        write(
            memory,
            f"diary/2026-01-05.{name}.md",
            f"---\nauthor: {name}\nbranch: x{name}\n---\n## {time} From {name}\n",
        )
    write(memory, "topics/notes.md", "See [then](../diary/2026-01-05.linked.md).")
    for day in (10, 11, 12):
        write(memory, f"diary/2026-03-{day}.md", "## 10:00 Printer jammed\n\n- tags: printer\n")
    return memory


def test_tidy_reports_then_applies_as_one_change_and_loses_nothing(untidy):
    before, ids = (
        snapshot(untidy.root),
        {entry.id: entry.text.replace("../", "") for entry in entries(untidy)},
    )
    assert (
        "`yamem tidy` (unfiled notes: 74, topics to describe or divide: 1, entries to archive: 2)"
        in untidy.wake().text
    )
    steps = as_json("tidy")["steps"]
    assert [(step["kind"], bool(step["diff"])) for step in steps] == [
        *((kind, True) for kind in ("duplicate", "expired", "ticked", "diaries")),
        *((kind, False) for kind in ("contradiction", "idle", "subject")),
    ]
    assert snapshot(untidy.root) == before
    assert "derived-from=" in steps[-1]["summary"]
    yamem("tidy", "--apply")
    after = {entry.id: entry for entry in entries(untidy)}
    assert {id: after[id].text.replace("../", "") for id in ids} == ids
    assert untidy.check() == []
    joined = [
        (e.text, e.fields["session"], e.fields["author"], e.fields["branch"])
        for e in entries(untidy, "diary/2026-01-05.md")
    ]
    assert joined == [("From b", "b", "b", "xb"), ("From a", "a", "a", "xa")]
    assert untidy.show("Pinned detail").entry.path == "MEMORY.md"
    assert untidy.show("Ticked").entry.date == "2025-05-05"
    assert untidy.remember("Same thing").fields["ttl"] == "never"
    assert "yamem tidy" not in untidy.wake().text
    yamem("undo")
    assert snapshot(untidy.root) == before


def test_tidy_applies_chosen_steps_and_spares_a_file_changed_since(untidy):
    untidy.tidy()
    assert untidy.tidy(apply=[3]).applied == [3]
    assert untidy.tidy(apply=[1]).applied == [1]
    assert "request for the agent" in yamem("tidy", "--apply", 6, code=1).stderr
    untidy.remember("Later")
    before = snapshot(untidy.root)
    assert "MEMORY.md has changed since the plan" in yamem("tidy", "--apply", 2, 4, code=1).stderr
    assert snapshot(untidy.root) == before


def test_a_tidy_that_breaks_a_probe_is_rolled_back(untidy):
    target = untidy.remember("A long note " + "that goes on " * 30 + "about a step", topic="long")
    for n in range(4):
        untidy.remember(f"Tidied step {n}")
    probe = untidy.remember("zebra", fields={"type": "probe", "expect": target.id})
    assert "does not find" in yamem("check", code=1).stdout
    untidy.set(probe.id, text="tidied steps")  # the diary's line about the tidy will crowd the target out
    before = snapshot(untidy.root)
    assert "Rolled back" in yamem("tidy", "--apply", code=1).stderr
    assert snapshot(untidy.root) == before


def test_a_copy_with_an_expiry_is_no_duplicate_of_a_lasting_fact(memory):
    write(memory, "MEMORY.md", "- Port is 80\n- Port is 80\n  - expires: 2026-04-01\n")
    memory.tidy(apply=True)
    assert [entry.fields.get("expires") for entry in entries(memory, "MEMORY.md")] == [None, "2026-04-01"]
