"""The agent's part of a tidy, other hosts' memories, and evidence that nobody asked for."""

import json
import re
from pathlib import Path

import pytest
from conftest import entries, git, hook, read, snapshot, texts, told, write, yamem


def answer(**given):
    return yamem("tidy", "--answer", "-", stdin=json.dumps(given)).stdout


def test_a_memory_that_the_last_release_muddled_comes_out_as_a_map(memory):
    rules = "- Never push to main.\n- The kiln must be warm, said the supplier.\n- Reports are in euros.\n"
    write(memory, "MEMORY.md", f"## Rules\n{rules}")
    facts = "".join(
        f"## Shelf {n} holds {' '.join(f'clay{n}x{k}' for k in range(15))}\n\n- created: 2026-01-01\n\n"
        for n in range(300)
    )
    write(memory, "topics/facts.md", f"# facts\n\n{facts}")
    before = {entry.id: entry.text for entry in entries(memory)}
    batch, calls = yamem("tidy").stdout, 0
    assert "Never push" not in batch
    while found := re.findall(r"(?m)^- \[(\w+)\] (?:\S+: )?(\w+) (\w+)", batch):
        assert len(batch.encode()) < 30_000
        topics = {}
        for id, first, second in found:
            topics.setdefault(f"aisle-{int(second) // 20}" if first == "Shelf" else first, []).append(id)
        kept = topics.pop("Reports", [])
        pairs = re.findall(r"(?m)^- \[(\w+)\] .*\n  or \[(\w+)", batch)
        batch = answer(file=topics, describe=dict.fromkeys(topics, "Shelves"), keep=kept, both_hold=pairs)
        calls += 1
        assert calls <= 5
    assert {e.id: e.text for e in entries(memory) if e.type != "tidy"} == before
    digest = memory.wake().text
    assert re.findall(r"(?m)^- ([A-Z]\w+) .*\]$", digest) == ["Never", "Reports"]
    assert (digest.count("(20): Shelves"), "- facts" in digest) == (15, False)


def test_a_topic_that_is_too_large_comes_whole_in_one_batch(memory):
    for name, count in (("clay", 60), ("glaze", 50)):
        notes = (f"- {' '.join(f'{name}{n}x{k}' for k in range(25))}\n" for n in range(count))
        write(memory, f"topics/{name}.md", f"---\ndescription: {name}\n---\n{''.join(notes)}")
    batch = yamem("tidy").stdout
    for name, count in (("clay", 60), ("glaze", 50)):
        ids = re.findall(r"(?m)^- \[(\w+)\]", batch)
        assert (len(ids), len(re.findall(rf"{name}\d+x0 ", batch))) == (count, count)
        topics = {f"{name}-old": ids[:30], f"{name}-new": ids[30:]}
        batch = answer(file=topics, describe=dict.fromkeys(topics, "Some"))


def test_an_answer_is_one_undo_and_a_bad_part_costs_only_itself(memory):
    kiln, clay = memory.remember("The kiln is blue."), memory.remember("Clay is in the cellar.")
    before = snapshot(memory.root)
    said = answer(file={"kiln": [kiln.id, "nope"], "../out": [clay.id]}, describe={"none": "x"})
    assert (said.count("Skipped:"), "Notes filed: 1." in said, clay.id in said) == (3, True, True)
    yamem("undo")
    assert snapshot(memory.root) == before
    assert "no JSON" in yamem("tidy", "--answer", "file it all", code=1).stderr


def test_what_is_answered_is_never_asked_again(memory):
    friday, sunday = (memory.remember(f"Never deploy on {day}.") for day in ("Friday", "Sunday"))
    loose = memory.remember("The kiln is blue.")
    assert re.search(rf"  or \[({friday.id}|{sunday.id})\]", yamem("tidy").stdout)
    assert "Nothing more to judge." in answer(both_hold=[[friday.id, sunday.id]], keep=[loose.id])
    assert "compare" not in memory.wake().text


def test_merging_guarding_and_retiring_wait_for_the_person(memory):
    said = ("The port is 5433.", "The port is 6543.", "Never run `make wipe` by day.", "The fax is broken.")
    old, new, warning, fax = (memory.remember(text) for text in said)
    wishes = [
        {"replaces": [old.id, new.id], "text": new.text},
        {"replaces": [warning.id], "guard": "make wipe"},
        {"retires": fax.id},
    ]
    answer(propose=wishes)
    assert sorted(texts(memory.recall(type="fact, rule"))) == sorted(said)
    memory.inbox_keep(*(proposal.id for proposal in memory.inbox()))
    assert sorted(texts(memory.recall(type="fact, rule"))) == [warning.text, new.text]
    assert "deny" in str(hook("claude", "tool", tool_name="Bash", tool_input={"command": "make wipe"}))


def test_wake_offers_no_tidy_where_there_is_nothing_to_do(memory, at):
    memory.remember("The kiln is blue.", topic="kiln", description="Firing")
    at("2026-09-01T10:00")
    assert "tidy" not in memory.wake().text
    memory.remember("Clay is in the cellar.", topic="clay")
    assert "topics to describe or divide: 1" in memory.wake().text


def test_a_hosts_own_memory_reaches_the_others_and_stays_out_of_git(memory, project):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    note = "---\nname: Kiln\ndescription: How to fire\ntype: project\n---\nWarm the kiln slowly.\n"
    write(Path.home(), f".claude/projects/{slug}/memory/kiln.md", note)
    write(Path.home(), f".claude/projects/{slug}/memory/MEMORY.md", "- [Kiln](kiln.md) — firing\n")
    write(Path.home(), ".gemini/tmp/shop/.project_root", str(project))
    write(Path.home(), ".gemini/tmp/shop/memory/MEMORY.md", "- The kiln is in the yard.\n")
    groups = (
        f"# Task Group: Pots\nscope: a, b\napplies_to: cwd={folder}; x\n\n## Learned\n\n- The kiln of {whose} smokes.\n"
        for folder, whose in ((project, "ours"), ("/srv/other", "theirs"))
    )
    write(Path.home(), ".codex/memories/MEMORY.md", "".join(groups))
    before = snapshot(project)
    for host in ("claude", "codex", "gemini"):
        digest = told(hook(host, "start", session_id=host))
        assert set(re.findall(r"(?m)^- (\w+)/", digest)) == {"claude", "codex", "gemini"} - {host}
    found = memory.recall("kiln").text
    assert ("slowly" in found, "yard" in found, "ours" in found, "theirs" in found) == (
        True,
        True,
        True,
        False,
    )
    assert "Warm the kiln" in memory.show("claude/kiln").text
    assert "only reads" in yamem("forget", "Warm the kiln", code=1).stderr
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("note", "evidence"),
    [
        ("Page size is 25 (POSTS_PER_PAGE in config.py).", 'app/config.py "POSTS_PER_PAGE = 25"'),
        ("LEVEL in app/config.py is debug.", 'app/config.py "LEVEL = debug"'),
        ("The port in config.py is 5433.", 'app/config.py "PORT: int = 5433"'),
        ("config.py took 25 minutes to write.", None),
        ("Never edit config.py.", None),
    ],
)
def test_a_value_that_a_note_names_in_a_file_is_its_evidence(memory, project, note, evidence):
    write(project, "app/config.py", 'POSTS_PER_PAGE = 25\nAGE = 25\nLEVEL = "debug"\nPORT: int = 5433\n')
    git(project, "add", "-A")
    saved = memory.remember(note)
    assert (saved.fields.get("evidence"), saved.labels) == (evidence, {})
    write(project, "app/config.py", "POSTS_PER_PAGE = 50\n")
    assert ("CHANGED" in memory.recall("config.py").text) == bool(evidence)


def test_sleep_writes_a_committed_change_down_for_readers_of_the_files(memory, project):
    def commit():
        git(project, "add", "-A")
        git(project, "commit", "-m", "work")

    write(project, "config.py", "SIZE = 25\n")
    memory.remember("SIZE in config.py is 25.")
    commit()
    for text, is_committed, is_marked in (("50", False, False), ("50", True, True), ("25", True, False)):
        write(project, "config.py", f"SIZE = {text}\n")
        if is_committed:
            commit()
        memory.sleep("Worked")
        assert ("evidence-gone: 2026-03-23" in read(memory, "MEMORY.md")) == is_marked


@pytest.mark.parametrize("change", [{"text": "Invoices go out on Tuesday."}, {"fields": {"private": True}}])
def test_a_merge_is_not_kept_once_its_notes_have_changed(memory, change):
    ids = [memory.remember(text).id for text in ("Invoices go by post.", "Invoices go out on Monday.")]
    answer(propose=[{"replaces": ids, "text": "Invoices go by post on Monday."}])
    memory.set(ids[1], **change)
    assert "have changed" in yamem("inbox", "keep", memory.inbox()[0].id, code=1).stderr
    assert "by post on Monday" not in read(memory, "MEMORY.md")


def test_private_notes_are_asked_about_apart(memory):
    shared = memory.remember("Invoices go out on the fifth.")
    private = memory.remember("The hearing is on May 3.", fields={"private": True})
    assert private.id not in yamem("tidy").stdout
    batch = answer(file={"dates": [shared.id]}, describe={"dates": "Invoice days"})
    assert (private.id in batch, "These notes are private" in batch) == (True, True)
    answer(file={"dates": [private.id]}, describe={"dates": "The hearing"})
    assert "hearing" not in read(memory, "topics/dates.md")
