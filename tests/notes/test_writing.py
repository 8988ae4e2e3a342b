"""The commands that write, and what they refuse."""

import os

import pytest
from conftest import as_json, entries, git, local_state, read, session, snapshot, texts, write, yamem

from yamem import YamemError


def test_a_write_prints_its_id_and_json_has_the_entry(memory):
    done = yamem(
        "remember", "-", "--tag", "db", "--scope", "env/prod", "-f", "ttl=7d", stdin="\ufeffПорт 5433\r\n"
    )
    assert "scope env/prod" in done.stderr
    assert as_json("recall", "порты") == {
        "omitted": 0,
        "hits": [
            {
                "id": done.stdout.strip(), "path": "MEMORY.md", "line": 10, "title": "Порт 5433", "text": "Порт 5433",
                "date": "2026-03-23", "freshness": "fresh", "truncated": False, "labels": {},
                "fields": {"created": "2026-03-23", "ttl": "7d", "tags": "db", "scope": "env/prod"},
            }
        ],
    }  # fmt: skip


@pytest.mark.parametrize("text", ["- pin: true", "---", "-f is a flag", "## Rules\n- pin: true\n```"])
def test_a_note_may_look_like_an_option_or_like_markup(memory, text):
    assert as_json("remember", text)["text"] == text
    [entry] = entries(memory)
    assert entry.fields == {"created": "2026-03-23"}


def test_no_second_copy_in_the_same_scope(memory):
    first = memory.remember("Backups run at night.", scope="client/a")
    again = memory.remember("backups  run at night", scope="client/A", topic="ops", fields={"pin": True})
    assert again.id == first.id
    assert again.fields["pin"] == "true"
    memory.remember("Backups run at night.", scope="client/b")
    memory.remember("limit > 5")
    memory.remember("limit < 5")
    assert len(entries(memory)) == 4


def test_similar_entries_are_listed_and_can_be_superseded(memory):
    old = memory.remember("Staging Postgres listens on 5433", topic="db", scope="env/staging", tags="db")
    assert (
        f"Nearest: {old.text} (db) [{old.id}]"
        in yamem(
            "remember",
            "Staging Postgres listens on 6543",
            "--topic",
            "db",
            "--scope",
            "env/staging",
            "--tag",
            "db",
        ).stderr
    )
    new = memory.remember("Staging Postgres listens on 6543", supersedes=old.id)
    assert [(e.path, e.fields.get("superseded-by")) for e in entries(memory)] == [
        ("archive.md", new.id),
        ("topics/db.md", None),
    ]
    back = memory.remember(old.text, supersedes=new.id)
    assert len({old.id, new.id, back.id}) == 3
    assert (back.scope, back.path) == ("env/staging", "topics/db.md")
    assert memory.check() == []


def test_the_diary_has_a_file_per_session_that_names_its_writer_once(memory):
    codex = session(memory, "abc", "Codex")
    codex.log("one")
    path = codex.log("two", fields={"color": "red"}).path
    assert path == "diary/2026-03-23.ba7816bf.md"
    assert read(memory, path).startswith("---\nauthor: tester\nagent: Codex\nbranch: main\n---\n")
    assert read(memory, path).count("Codex") == 1
    assert entries(memory)[1].fields["color"] == "red"
    assert memory.log("three").path == "diary/2026-03-23.md"


def test_a_task_from_idea_to_archive(memory):
    task = memory.task_add("Refund API", idea=True, scope="client/a")
    steps = [memory.task_start(task.id), memory.task_wait("refund", "the bank"), memory.task_start(task.id)]
    assert [(t.fields["status"], t.fields.get("blocker")) for t in steps] == [
        ("in-progress", None), ("waiting", "the bank"), ("in-progress", None),
    ]  # fmt: skip
    assert "## Active\n\n- [/] Refund API" in read(memory, "backlog.md")
    done = memory.task_done(task.id, "shipped")
    assert (done.id, done.path, done.fields["result"], done.scope) == (
        task.id,
        "archive.md",
        "shipped",
        "client/a",
    )
    assert as_json("task", "list") == []
    with pytest.raises(YamemError, match="already done"):
        memory.task_start(task.id)


def test_show_gives_enough_to_resume_a_task(memory):
    task = memory.task_add("Перенести базу")
    memory.task_note(task.id, "pg_dump ran out of disk", kind="attempt")
    memory.task_note(task.id, "need a second volume", kind="blocker", next="order the volume")
    write(memory, "tasks/2026-03-23-perenesti-bazu/sizes.csv", "db,40G")
    shown = yamem("show", task.id).stdout
    for part in (
        "attempt: pg_dump ran out",
        "- blocker: need a second",
        "- next: order the volume",
        "sizes.csv",
    ):
        assert part in shown
    assert "db,40G" in memory.show("tasks/2026-03-23-perenesti-bazu/sizes.csv").text


def test_show_is_paged_and_loses_nothing(memory):
    text = "".join(f"строка {n}\n" for n in range(3000)) + "я" * 9000
    write(memory, "topics/big.md", text)
    pages = [memory.show("topics/big.md", page=n) for n in range(1, memory.show("topics/big.md").pages + 1)]
    assert all(len(page.text.encode()) <= 8000 for page in pages)
    assert "".join(page.entry.text for page in pages) == text
    assert "--page 2" in pages[0].text
    assert "no page 99" in yamem("show", "big", "--page", 99, code=1).stderr


def test_set_keeps_the_id_and_the_other_bytes(memory):
    write(memory, "MEMORY.md", "*   First\r\n*   Second\r\n    * pin: true\r\n\r\nFooter")
    entry = entries(memory)[1]
    yamem("set", "Second", "pin=", "expires=04.04.2026", "--text", "Changed")
    expected = f"*   First\r\n* Changed\r\n    * id: {entry.id}\r\n    * expires: 2026-04-04\r\n\r\nFooter"
    assert read(memory, "MEMORY.md") == expected


def test_an_ambiguous_reference_is_refused_with_the_candidates(memory):
    ids = [memory.remember(f"Port {n} is open").id for n in (1, 2)]
    message = yamem("forget", "is open", code=1).stderr
    assert all(id in message for id in ids)
    assert memory.forget("MEMORY.md:10").id == ids[0]


def test_private_entries_stay_out_of_git_and_are_recalled(memory, project):
    (memory.root / ".gitignore").unlink()
    fact = memory.remember("My dentist is on Friday", fields={"private": True})
    task = memory.task_add("Call the dentist", fields={"private": "yes"})
    memory.task_note(task.id, "dentist was busy")
    memory.task_done(task.id)
    memory.remember("My dentist is on Monday", supersedes=fact.id)
    memory.set(memory.log("Told the dentist").id, {"private": True})
    git(project, "add", "-A")
    assert git(project, "grep", "--cached", "-i", "dentist", check=False) == ""
    assert len(memory.recall("dentist").hits) == 4


def test_undo_restores_exact_bytes_step_by_step(memory):
    write(memory, "backlog.md", "\ufeff- [ ] Old\r\n      notes: x")
    states = []
    for step in (
        lambda: memory.task_note("Old", "x"),
        lambda: memory.task_done("Old"),
        lambda: memory.log("y"),
    ):
        states.append(snapshot(memory.root))
        step()
    for state in reversed(states):
        yamem("undo")
        assert snapshot(memory.root) == state
    assert "Nothing to undo" in yamem("undo", code=1).stderr


def test_undo_spares_later_edits_and_other_sessions(memory):
    mine, theirs = session(memory, "a"), session(memory, "b")
    mine.log("mine")
    theirs.remember("theirs")
    mine.undo()
    assert texts(entries(memory)) == ["theirs"]
    write(memory, "MEMORY.md", read(memory, "MEMORY.md") + "- by hand\n")
    with pytest.raises(YamemError, match=r"MEMORY\.md was edited"):
        theirs.undo()


@pytest.mark.parametrize(
    "name", ["../out", "/abs", "a\\b", "con", "NUL.txt", "a:b", "dot.", ".local/x", "q?", "x" * 200]
)
def test_topic_names_stay_inside_and_legal(memory, name):
    before = snapshot(memory.project.parent)
    with pytest.raises(YamemError, match="cannot name a file"):
        memory.remember("x", topic=name)
    assert snapshot(memory.project.parent) == before


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_symbolic_links_are_not_followed(memory, tmp_path):
    outside = write(tmp_path, "outside/note.md", "classified")
    (memory.root / "topics").symlink_to(outside.parent)
    (memory.root / "link.md").symlink_to(outside)
    assert entries(memory) == []
    for attempt in (lambda: memory.remember("x", topic="note"), lambda: memory.show("link.md")):
        with pytest.raises(YamemError, match="Symbolic links are not followed"):
            attempt()
    assert snapshot(outside.parent) == {"note.md": b"classified"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["remember", " "], "empty"),
        (["remember", "x", "-f", "expires=03/04/2026"], "could be day/month or month/day"),
        (["remember", "x", "-f", "ttl=soon"], "7d"),
        (["remember", "x", "-f", "Bad Key=1"], "no field name"),
        (["remember", "x", "-f", "contradicts=nothing"], "No entry"),
        (["remember", "x", "--scope", "acme"], "dimension/value"),
        (["recall", "--since", "whenever"], "not a date"),
        (["wake", "--dir", "nowhere"], "yamem init"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(memory, args, message):
    before = snapshot(memory.root)
    assert message in yamem(*args, code=1).stderr
    assert snapshot(memory.root) == before


def test_erase_leaves_no_copy(memory):
    old = memory.remember("The office is upstairs")
    entry = memory.remember("The office is in Zanzibarstrasse", supersedes=old.id)
    assert memory.recall("office").hits
    assert b"Zanzibar" in local_state(memory)
    assert "git history" in yamem("forget", entry.id, "--erase").stderr
    assert b"zanzibar" not in (local_state(memory) + b"".join(snapshot(memory.root).values())).lower()
    assert "Nothing to undo" in yamem("undo", code=1).stderr
    assert memory.recall("office").hits == []
    assert memory.check() == []


def test_check_names_file_line_and_remedy(memory):
    assert yamem("check").stdout == ""
    write(
        memory,
        "MEMORY.md",
        "- a\n  - id: x\n  - due: soon\n  - contradicts: nobody\n- b\n  - id: x\n  - private: true\n",
    )
    found = as_json("check", code=1)["problems"]
    assert [(p["line"], p["level"]) for p in found] == [
        (2, "error"),
        (3, "error"),
        (4, "error"),
        (6, "error"),
        (7, "warning"),
    ]
    assert all(p["path"] == "MEMORY.md" and p["remedy"] for p in found)


def test_output_on_a_console_that_is_not_utf8(memory):
    memory.remember("Привет 部署")
    assert "Привет 部署" in yamem("wake", PYTHONIOENCODING="ascii", LC_ALL="C").stdout


def test_a_hand_written_section_keeps_its_meaning(memory):
    write(
        memory,
        "MEMORY.md",
        "## Staging server\n- IP is 10.0.0.5\n- owner: Bob\n\n## DB\n- Type: PostgreSQL 16\n",
    )
    assert "- IP is 10.0.0.5 (Staging server)" in memory.wake().text
    assert memory.recall("postgresql").hits
    memory.remember("IP is 10.0.0.6", supersedes="10.0.0.5")
    found = [(e.text, e.fields["section"]) for e in entries(memory, "MEMORY.md")]
    assert found == [
        ("owner: Bob", "Staging server"),
        ("IP is 10.0.0.6", "Staging server"),
        ("Type: PostgreSQL 16", "DB"),
    ]


def test_a_tasks_journal_follows_its_scope_and_takes_nothing_private(memory):
    task = memory.task_add("Mail")
    memory.task_note(task.id, "the relay is slow")
    memory.set(task.id, {"scope": "client/a"})
    assert memory.recall("relay", scope="client/b").hits == []
    with pytest.raises(YamemError, match="shared task"):
        memory.task_note(task.id, "offer 250k", fields={"private": True})


@pytest.mark.parametrize("leave", [("forget", "--erase"), ("set", "private=true")])
def test_what_stays_of_a_hidden_entry_is_named(memory, leave):
    write(memory, "topics/a.md", "## Layoffs\n\nIn May.\n\n- Lease ends\n  - created: 2026-01-01\n")
    memory.outcome("In May", "ok")
    told = yamem(leave[0], "In May", leave[1])
    assert "Its heading stays in topics/a.md" in told.stdout + told.stderr
    assert "Its outcomes stay in diary/" in told.stdout + told.stderr
    assert [(e.text, e.private) for e in entries(memory, "topics/a.md")] == [("Lease ends", False)]


def test_verifying_a_files_opening_text_verifies_nothing_else(memory):
    write(memory, "topics/a.md", "---\nverified: 2025-01-01\nttl: 30d\n---\nOverview.\n\n## Ports\n\n80\n")
    memory.verify("Overview")
    assert [entry.freshness for entry in entries(memory)] == ["fresh", "stale"]


def test_a_note_that_inherits_an_expiry_says_so(memory):
    write(memory, "topics/a.md", "---\nexpires: 2026-01-01\n---\n## Old\n")
    told = "It has `expires: 2026-01-01` from the front matter of topics/a.md."
    assert told in memory.remember("new", topic="a").notices
    memory.remember("offer", fields={"expires": "7d"})
    assert "It has `expires: 2026-03-30`." in memory.remember("offer").notices


def test_an_entry_is_retired_and_brought_back_by_a_flag(memory):
    memory.remember("Restart it", fields={"type": "recipe"})
    assert as_json("set", "Restart it", "retired=true")["fields"]["retired"] == "2026-03-23"
    assert "retired" not in as_json("set", "Restart it", "retired=false")["fields"]


def test_a_task_marked_private_by_hand_gets_no_shared_journal(memory):
    write(memory, "backlog.md", "- [ ] See the doctor\n  - private: true\n")
    with pytest.raises(YamemError, match="private=true` first"):
        memory.task_note("doctor", "on Monday")
    memory.set("doctor", {"private": True})
    assert "private/tasks/" in memory.task_note("doctor", "on Monday").notices[0]


def test_nothing_is_added_to_a_large_file_and_tidy_joins_the_rest_once_it_is_small(memory):
    notes = "".join(f"- Shelf {n} holds {'green tea, ' * 100}\n  - created: 2026-01-01\n" for n in range(200))
    large = write(memory, "topics/stock.md", f"---\nscope: client/acme\n---\n{notes}").read_bytes()
    saved = memory.remember("The scales are off by two grams.", topic="stock")
    assert (saved.path, saved.scope) == ("topics/stock.on@2026-03.md", "client/acme")
    assert (memory.root / "topics/stock.md").read_bytes() == large
    assert [(topic.name, topic.notes) for topic in memory.topics()] == [("stock", 201)]
    assert not [step for step in memory.tidy().steps if "on@" in step.summary]
    write(memory, "topics/stock.md", "---\nscope: client/acme\n---\n")
    memory.tidy()
    memory.tidy(apply=True)
    assert memory.show(saved.id).entry.path == "topics/stock.md"


def test_a_file_beside_another_keeps_its_scope_and_is_shared_and_ignored_with_it(memory, tmp_path):
    notes = "".join(f"- Shelf {n} holds {'green tea, ' * 100}\n  - created: 2026-01-01\n" for n in range(200))
    write(memory, "topics/stock.md", f"# stock\n\n- scope: client/acme\n\n## Shelves\n\n{notes}")
    assert memory.remember("The scales are off.", topic="stock").scope == "client/acme"
    write(memory, "topics/stock.md", "# stock\n\n- The shelves are oak.\n")
    copy = memory.share("stock", out=tmp_path, yes=True)["text"]
    assert ("The shelves are oak." in copy, "The scales are off." in copy) == (True, True)
    write(memory, "topics/pay.md", notes)
    write(memory, ".gitignore", "/topics/pay.md\n")
    assert memory.remember("The driver earns more.", topic="pay").path == "topics/pay.md"


@pytest.mark.parametrize("ending", ["task_done", "forget"])
def test_undo_brings_an_entry_out_of_the_archive_after_another_sessions_save(memory, ending):
    task, mine = memory.task_add("Pay VAT", due="2026-03-25"), session(memory, "mine")
    getattr(mine, ending)(task.id)
    session(memory, "other").task_add("Water the fern")
    mine.undo()
    assert texts(memory.task_list()) == ["Pay VAT", "Water the fern"]
    assert "Pay VAT" not in read(memory, "archive.md")


def test_a_new_text_is_not_taken_for_a_field(memory):
    note = memory.remember("Always-on VPN is provided by IT.")
    assert (note.type, "--text" in yamem("set", note.id, "text=It is off.", code=1).stderr) == ("", True)
