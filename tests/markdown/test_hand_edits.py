"""What people, editors and cloud drives leave in the files."""

import pytest
from conftest import entries, read, texts, write

from yamem import YamemError


def test_any_mark_in_a_box_makes_a_task(memory):
    write(memory, "backlog.md", "- [!] a\n- [?] b\n- [>] c\n- [] d\n- [X] e\n- [1] a footnote\n")
    found = {task.text: task.status for task in memory.task_list(all=True)}
    assert found == dict.fromkeys("abcd", "open") | {"e": "done"}


def test_a_step_is_finished_without_its_task(memory):
    write(memory, "backlog.md", "- [ ] Release\n  - [ ] write notes\n    - [ ] ask Ann\n  1. [ ] tag it\n")
    memory.task_done("ask Ann")
    memory.task_drop("tag it")
    with pytest.raises(YamemError, match="only a step"):
        memory.forget("write notes")
    assert "- [ ] Release\n  - [ ] write notes\n    - [x] ask Ann\n  1. [-] tag it\n" in read(
        memory, "backlog.md"
    )


def test_a_superseded_task_is_listed_as_dropped(memory):
    memory.remember("We rent instead", supersedes=memory.task_add("Buy a van").id)
    assert [(task.text, task.status) for task in memory.task_list(all=True)] == [("Buy a van", "dropped")]


def test_logseq_fields_are_fields_and_cpp_is_text(memory):
    write(
        memory, "topics/db.md", "tags:: [[ops]], db\n\n- Vacuum nightly\n  ttl:: 7d\n- std::vector is slow\n"
    )
    found = {entry.text: entry.fields for entry in entries(memory)}
    assert found["Vacuum nightly"]["ttl"] == "7d"
    assert found["Vacuum nightly"]["tags"] == "ops, db"
    assert "std::vector is slow" in found


def test_conflict_copies_are_named_and_merged(memory):
    memory.remember("Base")
    marks = [
        " (Ann's conflicted copy 2026-03-01)",
        ".sync-conflict-20260301-101010-ABC",
        " 2",
        "-DESKTOP-AB12",
    ]
    for n, mark in enumerate(marks):
        write(memory, f"MEMORY{mark}.md", read(memory, "MEMORY.md") + f"- Extra {n}\n")
    assert memory.wake().text.count("conflict copy, and") == 4
    memory.tidy(apply=True)
    assert sorted(texts(entries(memory, "MEMORY.md"))) == ["Base", *(f"Extra {n}" for n in range(4))]
    assert [file.name for file in memory.root.glob("MEMORY*")] == ["MEMORY.md"]


def test_only_the_dead_link_is_reported(memory, project):
    write(project, "src/a b.py", "")
    live = "[a](../../../src/a%20b.py#L3) [b](<src/a b.py:12>) [c](links) [d](./links.md?plain=1) [[MEMORY]]"
    write(memory, "topics/links.md", f"{live} handlers[0](event) if [[ -f x ]] [gone](nope.md)\n")
    assert [problem.message for problem in memory.check()] == ["The link to nope.md is dead"]


def test_code_that_looks_like_a_link_is_not_rewritten_by_a_move(memory):
    text = "Call handlers[0](event) first"
    assert memory.forget(memory.remember(text, topic="code").id).text == text


def test_a_numbered_procedure_is_one_entry(memory):
    write(memory, "MEMORY.md", "## Facts\n\nКак откатить:\n1) Остановить\n2) Вернуть дамп\n")
    assert texts(memory.recall("дамп")) == ["Как откатить:\n1) Остановить\n2) Вернуть дамп"]


def test_wake_names_a_guard_that_cannot_fire(memory):
    write(memory, "topics/git.md", "## No force\n\n- when: git push --force\n- guard: true\n")
    assert "`when: git push --force` cannot be read" in memory.wake().text


def test_indented_code_and_a_wiki_link_to_a_project_file_are_no_dead_links(memory, project):
    write(project, "src/a.py", "")
    write(
        memory,
        "topics/code.md",
        "# Code\n\nSee [[src/a.py]].\n\n    print('[x](gone.md)')\n\n- one\n\n    [x](lost.md)\n",
    )
    assert [problem.message for problem in memory.check()] == ["The link to lost.md is dead"]
