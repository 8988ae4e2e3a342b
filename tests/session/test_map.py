"""Wake is a map, the writer files the note, and no guess hides anything."""

import ast
import re

import pytest
from conftest import TOP, as_json, entries, hook, read, session, snapshot, texts, told, write, yamem

from yamem import Memory
from yamem.store.russian import RUSSIAN


def tool(name, session_id="s1", **given):
    return hook("claude", "tool", session_id=session_id, tool_name=name, tool_input=given)


@pytest.mark.parametrize(
    "pair",
    [
        ("Never deploy on Friday.", "Never deploy on Sunday."),
        ("The database is on port 5433.", "The database is on port 6544."),
        ("Всегда сливать коммиты в один.", "Никогда не сливать коммиты в один."),
    ],
)
def test_two_notes_that_may_disagree_both_come_with_their_dates(memory, at, pair):
    old = memory.remember(pair[0])
    at("2026-08-01T10:00")
    new = memory.remember(pair[1])
    assert texts(new.similar) == [old.text]
    digest = memory.wake().text
    assert f"{old.text} (2026-03-23 · compare [{new.id}])" in digest
    assert f"{new.text} (2026-08-01 · compare [{old.id}])" in digest
    yamem("set", old.id, f"superseded-by={new.id}")
    assert old.text not in memory.wake().text


def test_the_map_has_a_line_for_each_topic(memory):
    about = "Posting money received; open before recording a payment"
    yamem("remember", "Match a payment by its invoice number.", "--topic", "payments", "--description", about)
    yamem("remember", "Never net a refund against a payment.", "--topic", "payments")
    yamem("remember", "Reports are in euros.", "--rule")
    write(memory, "topics/kiln.md", "## Firing\n\nSlowly.\n\n## Glazes\n\nThinly.\n")
    digest = memory.wake().text
    assert "## Rules\n- Reports are in euros." in digest
    assert f"- kiln (2): Firing; Glazes\n- payments (2): {about}\n" in digest
    assert "refund" not in digest
    shown = yamem("show", "payments").stdout
    assert all(text in shown for text in (about, "by its invoice number", "Never net a refund"))
    assert "created" not in shown


def test_at_2600_notes_wake_shortens_before_it_omits(memory):
    rules = "".join(f"- Never open valve {n}. {'It floods the cellar. ' * 12}\n" for n in range(40))
    write(memory, "MEMORY.md", f"## Rules\n{rules}")
    for n in range(650):
        name = f"clients/client-number-{n}" if n >= 20 else f"subject-{n}"
        notes = "".join(f"- Note {k} of {n}\n" for k in range(4))
        write(memory, f"topics/{name}.md", f"---\ndescription: {'What is inside. ' * 9}\n---\n{notes}")
    digest = memory.wake().text
    assert len(digest.encode()) <= 9500
    assert all(f"Never open valve {n}." in digest for n in range(40))
    assert all(f"- subject-{n}" in digest for n in range(20))
    assert "- clients/ (topics: 630)" in digest
    assert digest.endswith('--next "NEXT"')
    assert "- clients/client-number-100 (1): What is inside." in memory.show("clients/").text


def test_move_files_notes_as_one_change_and_keeps_their_ids(memory):
    notes = [memory.remember(text, tags="kiln") for text in ("The kiln is blue.", "It cools for a day.")]
    before = snapshot(memory.root)
    yamem("move", *(note.id for note in notes), "--topic", "kiln", "--description", "Open before firing")
    assert [(e.id, e.text, e.fields["tags"]) for e in entries(memory, "topics/kiln.md")] == [
        (note.id, note.text, "kiln") for note in notes
    ]
    assert "\n- The kiln is blue.\n" in read(memory, "topics/kiln.md")
    assert "- kiln (2): Open before firing" in memory.wake().text
    yamem("undo")
    assert snapshot(memory.root) == before


def test_remember_names_the_nearest_notes_and_how_to_file(memory):
    for text in ("The kiln cools for a day.", "The kiln is blue.", "The kiln is old.", "The kiln is big."):
        memory.remember(text, topic="pottery")
    said = yamem("remember", "The kiln cools for two days.").stderr
    assert said.count("(pottery)") == 3
    assert re.search(r"yamem move \w+ --topic pottery", said)


def test_a_lesson_of_a_long_file_arrives_whole(memory):
    lessons = (f"- Lesson {n} is about shelf {n}. {'Nothing else happened. ' * 9}\n" for n in range(80))
    cure = "- The ledger exporter dies with a checksum mismatch.\n  Rebuild its cache with `make ledger`.\n"
    write(memory, "topics/lessons.md", "# Lessons\n\n" + "".join(lessons) + cure)
    said = told(hook("claude", "prompt", prompt="the ledger exporter reports a checksum mismatch again"))
    assert "make ledger" in said
    assert "shelf" not in said


def test_a_long_report_finds_its_note_and_a_short_order_finds_none(memory):
    memory.remember("Invoice totals use banker's rounding, which the auditor asked for.", topic="billing")
    memory.remember("Commit messages are in English.", topic="git")
    story = "I opened the page this morning and clicked through several customers as usual. " * 6
    report = f"{story}The invoice total is a cent off, so the rounding seems wrong. {story}"
    assert "banker" in told(hook("claude", "prompt", prompt=report))
    assert hook("claude", "prompt", prompt="commit this") == {}


def test_a_files_note_comes_when_it_is_read_and_a_scripts_when_its_help_is(memory):
    memory.remember("api/schema.py is generated, so edits are lost.", topic="api")
    memory.remember("scripts/seed.py wipes the demo account.", topic="demo")
    assert "edits are lost" in told(tool("Read", file_path="api/schema.py"))
    assert "wipes" in told(tool("Bash", command="python scripts/seed.py --help"))
    assert "wipes" in told(tool("Bash", "s2", command="cat scripts/seed.py"))


def test_an_edit_is_matched_by_its_new_text(memory):
    memory.remember("Calling flush_ledger_cache inside a transaction deadlocks the exporter.", topic="ledger")
    change = {"file_path": "app/jobs.py", "new_string": "with transaction():\n    flush_ledger_cache()"}
    assert "deadlocks" in told(tool("Edit", **change))


@pytest.mark.parametrize(
    ("guard", "command", "stops"),
    [
        ("git push --force", "git push -f origin main", True),
        ("git push -f", "git push origin main --force", True),
        ("git push --force", "git push origin main", False),
        ("docker compose down -v", "docker-compose down --volumes", True),
        ("git branch -D", "git branch -D old", True),
        ("git branch -D", "git branch -d old", False),
    ],
)
def test_a_guard_matches_other_spellings_whatever_the_budget(memory, guard, command, stops):
    write(memory, "config.yaml", "session_budget: 1\nprompt_budget: 1\n")
    yamem("remember", "Ask the owner first.", "--guard", guard)
    reply = tool("Bash", command=command).get("hookSpecificOutput", {})
    assert ("Ask the owner first." in reply.get("permissionDecisionReason", "")) == stops


def test_a_warning_about_a_command_is_offered_a_guard(memory):
    assert "--guard 'terraform apply'" in yamem("remember", "`terraform apply` drops the VPN.").stderr


def test_recall_knows_aliases_and_same_as(memory):
    old = memory.remember("gw2", fields={"type": "entity", "aliases": "gatekeeper"})
    memory.remember("edge7", fields={"type": "entity", "same-as": old.id})
    memory.remember("edge7 reboots each night.", topic="network")
    assert "edge7 reboots each night." in texts(memory.recall("gatekeeper"))
    memory.remember("Drain edge7 first.", fields={"type": "lesson", "tags": "ops"})
    for narrowed in (["--type", "lesson"], ["--tag", "ops"]):
        assert "Drain edge7 first." in yamem("recall", "gatekeeper", *narrowed).stdout


def test_a_russian_memory_gets_a_russian_digest(project):
    memory = Memory.init(lang="ru")
    memory.remember("Никогда не перезагружать сервер днём.")
    memory.remember("Копии лежат в подвале.", topic="копии", description="Где лежат копии")
    memory.remember("Столовая закрывается в три.")
    memory.task_add("Сдать отчёт", due="2026-03-25")
    memory.log("Починили принтер")
    memory.sleep("Отчёт начат", next="дописать")
    prose = re.sub(r"`[^`]*`|\[\w+\]|--[\w-]+|yamem( [a-z]+)*|shop api|main|ID", "", as_json("wake")["text"])
    assert re.findall(r"[A-Za-z]+", prose) == []


def test_every_phrase_for_the_agent_has_a_russian_form():
    calls = (
        node
        for file in TOP.glob("yamem/**/*.py")
        if file.parent.name not in ("cli", "ui")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and re.search(r"\bsay$", ast.unparse(node.func)) and node.args
    )
    phrases = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert len(phrases) > 20
    assert [phrase for phrase in phrases if phrase.partition("\n")[0] not in RUSSIAN] == []


def test_recall_only_names_what_the_session_has_just_read_in_a_topic(memory):
    text = "The kiln must be warmed for an hour before it is loaded, or the lowest shelf cracks."
    note, agent = memory.remember(text, topic="kiln"), session(memory, "s1")
    agent.show("kiln")
    assert ("cracks" in agent.recall("kiln").text, note.id in agent.recall("kiln").text) == (False, True)
    assert agent.recall("kiln").hits[0].text in session(memory, "s2").recall("kiln").text
