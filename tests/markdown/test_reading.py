"""Files as people and other tools really write them."""

import mdformat
import pytest
from conftest import entries, read, snapshot, texts, write

from yamem import YamemError

DAY = "diary/2026-03-04.md"


def front(text):
    return f"---\n{text}\n---\nbody\n"


def problems(memory):
    return "\n".join(map(str, memory.check()))


@pytest.mark.parametrize(
    ("text", "fields", "warning"),
    [
        (front("description: Kiln: cool it first"), {"description": "Kiln: cool it first"}, "Other YAML"),
        (
            front('description: "Too hot" means vent'),
            {"description": '"Too hot" means vent'},
            "not valid YAML",
        ),
        (front("name: Glaze crack (bug #12)"), {"name": "Glaze crack (bug #12)"}, "cut"),
        (front("keywords: [kiln, печь]   # synonyms"), {"keywords": "kiln, печь"}, ""),
        (front("name: a\nmetadata: \n  type: feedback"), {"name": "a", "type": "feedback"}, ""),
        (
            front('note-added: x\nts_iso: "2026-03-04T10:00"'),
            {"note-added": "x", "ts_iso": "2026-03-04T10:00"},
            "",
        ),
        ("\ufeff" + front("type: rule"), {"type": "rule"}, "byte order mark"),
        ("---\r\ntype: rule\r\n---\r\nbody\r\n", {"type": "rule"}, ""),
        (
            front("title: no\nsid: 01234567\ncreated: 2026-02-30"),
            {"title": "no", "sid": "01234567", "created": "2026-02-30"},
            "topics/a.md:4: error: `created: 2026-02-30` is not a date",
        ),
        (front("tags:\n\t- a\n\t- b"), {"tags": "a, b"}, "Indent with spaces"),
        (front("tags: [a, b"), {"tags": "[a, b"}, "topics/a.md:2: error"),
    ],
)
def test_front_matter(memory, text, fields, warning):
    write(memory, "topics/a.md", text)
    [entry] = entries(memory)
    assert (entry.text, entry.fields) == ("body", fields)
    assert warning in problems(memory) if warning else not problems(memory)
    assert read(memory, "topics/a.md") == text


def test_a_header_edit_keeps_comments_order_and_line_endings(memory):
    write(memory, "topics/a.md", "\ufeff---\r\nkeywords: [a]   # synonyms\r\nmeta: \r\n  x: 1\r\n---\r\nbody")
    memory.set("a", {"keywords": "b, no", "description": "Kiln: hot"})
    assert read(memory, "topics/a.md") == (
        "\ufeff---\r\nkeywords: [b, 'no']   # synonyms\r\nmeta: \r\n  x: 1\r\ndescription: 'Kiln: hot'\r\n---\r\nbody"
    )


def test_an_unclosed_header_is_text_and_cannot_be_edited(memory):
    write(memory, "topics/a.md", "---\ntype: rule\nbody")
    assert "body" in entries(memory)[0].text
    assert "never closed" in problems(memory)
    with pytest.raises(YamemError, match=r"topics/a\.md:1"):
        memory.set("a", {"tags": "x"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Kiln\n\nFire slowly.", [("Kiln", "Fire slowly.")]),
        ("---\nPlain prose\n---\nrest", [("Plain prose", "Plain prose\n\nrest")]),
        ("## Real\n~~~\n## Sample\n# c\n~~~", [("Real", "Real\n\n~~~\n## Sample\n# c\n~~~")]),
        ("## A\ntext\n\n---\n\n## B", [("A", "A\n\ntext"), ("B", "B")]),
        ("## A\n### Deeper\nx", [("A", "A\n\n### Deeper\nx")]),
        ("## A\n<details>\n## B", [("A", "A\n\n<details>"), ("B", "B")]),
        ("## A\n- plain\n- alone\n  - pin: true", [("A", "A\n\n- plain"), ("alone", "alone")]),
        ("## A\n- host: db\n- port: 1", [("A", "A\n\n- host: db\n- port: 1")]),
    ],
)
def test_sections(memory, text, expected):
    write(memory, "topics/a.md", text)
    assert [(entry.title, entry.text) for entry in entries(memory)] == expected


def test_twins_have_their_own_lasting_ids(memory):
    write(memory, "topics/a.md", "## Decision\none\n## Decision\none\n")
    first, second = entries(memory)
    memory.forget(first.id)
    assert first.id != second.id == entries(memory, "topics/a.md")[0].id


def test_appending_after_a_missing_newline_or_an_open_fence(memory):
    write(memory, "MEMORY.md", "## Facts\n- last fact")
    write(memory, "topics/a.md", "## Old\n```sh\nls")
    assert "never closed" in problems(memory)
    memory.remember("new fact")
    memory.remember("new section", topic="a")
    assert texts(entries(memory)) == ["last fact", "new fact", "Old\n\n```sh\nls\n```", "new section"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff\n## 15:10 AEST - Oven", [("AEST - Oven", "2026-03-04", "15:10")]),
        ("- fed the cat\n- fixed the gate", [("- fed the cat", "2026-03-04", None)]),
        ("# March 4, 2026\nx", [("March 4, 2026", "2026-03-04", None)]),
        ("# 2026-03-04 日志\nx", [("2026-03-04 日志", "2026-03-04", None)]),
        (
            "# 2026-03-02\na\n# 2026-03-03 ~ 2026-03-04\nb",
            [("2026-03-02", "2026-03-02", None), ("2026-03-03 ~ 2026-03-04", "2026-03-03", None)],
        ),
        (
            "## 🕘 09:00 - Oven\n## Oven (14:05-14:30)\n## 2026-03-04 13:40 Oven\n## Oven",
            [("Oven", "2026-03-04", time) for time in ("09:00", "14:05", "13:40", None)],
        ),
        ("## Next check: 13:00", [("Next check: 13:00", "2026-03-04", None)]),
    ],
)
def test_diary(memory, text, expected):
    write(memory, DAY, text)
    assert [(e.title, e.date, e.fields.get("time")) for e in entries(memory)] == expected
    assert ("differs from the file's name" in problems(memory)) == ("03-02" in text)


@pytest.mark.parametrize(
    ("path", "role", "session"),
    [
        ("diary/2026-03-04-0930.md", "diary", None),
        ("diary/2026-03-04_oven.md", "diary", None),
        ("diary/2026-03/2026-03-04.ab12cd34.md", "diary", "ab12cd34"),
        ("diary/archive/2026-03/2026-03-04.md", "diary", None),
        ("memory/lessons/20260304-oven.md", "topic", None),
        ("memory/playbook.md", "topic", None),
        ("local/feedback_tone.md", "topic", None),
        ("local/tasks/oven/spec.md", "artefact", None),
    ],
)
def test_paths(memory, path, role, session):
    write(memory, path, "Oven")
    [entry] = entries(memory)
    assert (entry.role, entry.fields.get("session")) == (role, session)
    assert entry.date == ("2026-03-04" if role == "diary" else None)


@pytest.mark.parametrize(
    "line", ["- [{}] - Chose oak", "[{}] - Chose oak", "- {} - Chose oak", "{} - Chose oak"]
)
def test_timestamped_lines(memory, line):
    write(memory, "topics/log.md", "\n".join(line.format(f"2026-03-0{n} 10:00:00") for n in (4, 5)))
    assert [(e.date, e.fields["time"]) for e in entries(memory)] == [
        ("2026-03-04", "10:00"),
        ("2026-03-05", "10:00"),
    ]


def test_task_fields_at_any_indent(memory):
    oven = "- [ ] Oven\n      created: 2026-03-01\n      result: two parts:\n        - door\n        - seal\n"
    gate = "- [/] Gate\n  notes: set mode: slow. See: topics/gate.md\n"
    write(memory, "backlog.md", oven + gate)
    first, second = entries(memory)
    assert first.fields == {"created": "2026-03-01", "result": "two parts:\n- door\n- seal", "status": "open"}
    assert second.fields == {"notes": "set mode: slow. See: topics/gate.md", "status": "in-progress"}
    for task in (first, second):
        memory.set(task.id, {"owner": "me"})
    assert read(memory, "backlog.md") == (
        f"{oven}      id: {first.id}\n      owner: me\n{gate}  id: {second.id}\n  owner: me\n"
    )


def test_russian_sections_and_their_footer(memory):
    write(memory, "backlog.md", "## Ожидает\n- [ ] Clay\n## Идеи\n\nЗавершённые задачи: см. archive.md")
    memory.task_add("Glaze", idea=True)
    assert [(t.title, t.fields["status"]) for t in memory.task_list()] == [
        ("Clay", "waiting"),
        ("Glaze", "idea"),
    ]
    assert read(memory, "backlog.md").endswith("2026-03-23\n\nЗавершённые задачи: см. archive.md")


def test_what_is_and_is_not_a_task(memory):
    write(
        memory,
        "backlog.md",
        "<!--\n- [ ] hint\n-->\n- [ ] (пример) Sample\n- [ ] [shop] Fix door → tasks/2026-01-05-door/\n"
        "- [✓] Sand\n- ✅ Paint\n- [ ] Trim\n  - [x] Left\n* [X] Upper\n-[ ] Tight\n- [х] Cyrillic\n",
    )
    tasks = {task.title: task.fields for task in memory.task_list(all=True)}
    assert tasks == {
        "(пример) Sample": {"status": "open", "sample": "true"},
        "Fix door": {"status": "open", "area": "shop", "folder": "tasks/2026-01-05-door/"},
        "Trim": {"status": "open", "steps": "1 of 1"},
        "Tight": {"status": "open"},
        **{title: {"status": "done"} for title in ("Sand", "Upper", "Cyrillic")},
    }


def test_a_backlog_without_checkboxes_is_searchable_and_reported(memory):
    write(memory, "backlog.md", "## Now\n1. Mend the\n   fence")
    assert texts(memory.recall("fence")) == ["Mend the\nfence"]
    assert "No checkbox tasks" in problems(memory)


def test_tags_come_only_from_a_labelled_line(memory):
    write(memory, "topics/a.md", "**标签**: #窑炉 #釉料\n\nsee #41 in #general")
    assert memory.tags()["tags"] == {"窑炉": 1, "釉料": 1}


def test_links(memory, project):
    write(project, "src/a.py", "")
    write(memory, "feedback_oven_door.md", "---\nname: Oven rule\n---\n[[Oven rule]] `[[bin]]` [[GO: home]]")
    write(memory, "extra.md", "[[feedback-oven-door]] [code](../../src/a.py)")
    write(memory, "MEMORY.md", "- [Door](feedback_oven_door.md)\n- [Gone](gone.md)\n")
    assert [(p.path, p.line, p.level, p.message) for p in memory.check()] == [
        ("MEMORY.md", 2, "error", "The link to gone.md is dead"),
        ("extra.md", 1, "warning", "MEMORY.md is an index of notes, but does not list this one"),
        ("feedback_oven_door.md", 4, "warning", "No note is called [[GO: home]]"),
    ]


def test_a_moved_entry_keeps_its_links(memory, project):
    write(project, "src/a.py", "")
    write(memory, "topics/a.md", "## Parser\n\nSee [it](../../../src/a.py#top).\n")
    assert "[it](../../src/a.py#top)" in memory.forget("Parser").text
    assert not problems(memory)


def test_a_mangled_path_is_kept_and_reported(memory):
    write(memory, "MEMORY.md", "- Logs are in C:\temp")
    assert texts(entries(memory)) == ["Logs are in C:\temp"]
    assert "MEMORY.md:1: warning: This looks like a Windows path" in problems(memory)


def test_inheritance(memory):
    write(
        memory,
        "topics/a.md",
        "---\nscope: client/acme, env/prod\ntags: [a]\nttl: 7d\n---\n## S\n- type: incident\n- pin: true\n\n"
        "text\n\n- B\n  - scope: env/test\n  - tags: b\n  - color: red\n  - plain item\n  - guard: true\n",
    )
    assert entries(memory)[1].fields == {
        "scope": "client/acme, env/test", "tags": "a, b", "ttl": "7d", "type": "incident", "color": "red",
        "section": "S",
    }  # fmt: skip


CLEAN = """# Memory

## Facts

- Port is 5433.
  - scope: env/staging
  - created: 2026-03-04
  - when: `path src/*_test.py`
- Second fact
  - pin: true
"""


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace("- ", "* "),
        lambda text: text.replace("- ", "• "),
        lambda text: text.replace("- ", "-\xa0"),
        lambda text: text.replace("  - ", "\t- "),
        lambda text: text.replace("  - ", "    - "),
        lambda text: text.replace("  - ", "  "),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("scope:", "Scope:").replace("pin:", "**Pin**:"),
        lambda text: text.replace("scope: ", "scope:"),
        lambda text: text.replace("2026-03-04", "04.03.2026"),
        lambda text: text.replace("2026-03-04", "4 марта 2026"),
        lambda text: text.replace("2026-03-04", "4\xa0March\xa02026"),
        lambda text: text.replace("## ", "##"),
        lambda text: mdformat.text(text.replace("`", "")),
    ],
)
def test_a_retyped_file_reads_as_the_clean_one(memory, retype):
    def reading():
        return [(e.id, e.text, e.date, e.fields | {"created": ""}) for e in entries(memory)]

    write(memory, "MEMORY.md", CLEAN)
    clean = reading()
    write(memory, "MEMORY.md", retype(CLEAN))
    assert reading() == clean
    assert len(clean) == 2
    assert not problems(memory)
    memory.set(clean[0][0], {"tags": "x"})
    memory.remember("Third")
    assert [e.text for e in entries(memory)] == ["Port is 5433.", "Second fact", "Third"]


def test_conflict_markers_are_survived_and_reported(memory):
    write(memory, "MEMORY.md", "- base\n<<<<<<< HEAD\n- ours\n=======\n- theirs\n>>>>>>> other\n")
    assert texts(entries(memory)) == ["base", "ours", "theirs"]
    assert "MEMORY.md:2: error: Conflict markers" in problems(memory)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_never_rewritten(memory, encoding):
    write(memory, "MEMORY.md", "- Сервер в подвале\n".encode(encoding))
    before = snapshot(memory.root)
    digest = memory.wake().text
    assert "MEMORY.md:1: warning: Not UTF-8" in digest
    assert "memory is empty" not in digest
    with pytest.raises(YamemError, match=r"MEMORY\.md: Not UTF-8"):
        memory.remember("new")
    assert snapshot(memory.root) == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x" * 5_000_001, "Larger than 5,000,000 bytes"),
        ("".join("  " * depth + "- x\n" for depth in range(200)), "Nested deeper"),
        (front("a: [&a [x], " + ", ".join(["*a"] * 50) + "]"), "more than 20 aliases"),
        (front("a: " + "[" * 2000 + "]" * 2000), "levels of nesting"),
    ],
    ids=["size", "lists", "aliases", "yaml"],
)
def test_past_a_limit_the_file_is_named_and_the_rest_works(memory, text, message):
    write(memory, "topics/big.md", text)
    memory.remember("The kiln is blue")
    assert texts(memory.recall("kiln")) == ["The kiln is blue"]
    assert any(p.path == "topics/big.md" and message in p.message for p in memory.check())


def test_yaml_escapes_as_json_writes_them(memory):
    write(memory, "topics/a.md", '---\ntitle: "Launch \\ud83d\\ude80"\nnote: "\\UFFFFFFFF"\n---\nSoon.\n')
    assert [entry.title for entry in entries(memory)] == ["Launch 🚀"]
    assert "names no character" in str(*memory.check())


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("## A\n\n- scope: client/a\n- scope: client/b\n\nText.\n", 4, "given twice"),
        ("## A\n\nText.\n\n### B\n\nprivate: true\n\nMore.\n", 7, "only text"),
    ],
)
def test_check_names_a_scope_or_privacy_that_does_not_hold(memory, text, line, said):
    write(memory, "topics/a.md", text)
    assert [problem.line for problem in memory.check() if said in problem.message] == [line]


def test_a_limit_of_zero_is_refused_and_a_scopes_keys_are_spelled_freely(memory):
    write(memory, "config.yaml", "recall_limit: 0\nscopes:\n  client/a:\n    Recall-Limit: 1\n")
    write(memory, "MEMORY.md", "- port one\n- port two\n")
    assert len(memory.recall("port").hits) == 2
    assert "above 0" in str(*memory.warnings)
    memory.focus_push("client/a")
    assert len(memory.recall("port").hits) == 1
