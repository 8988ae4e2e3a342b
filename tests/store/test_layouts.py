"""Memories of the original skill, and link indexes, work where they are."""

import re

from conftest import entries, read, snapshot, texts, write, yamem

from yamem import Memory


def adopt(project, files):
    root = project / ".agents/memory"
    for path, text in files.items():
        write(root, path, text)
    yamem("init", "--no-hosts")
    assert snapshot(root).keys() - files.keys() == {"config.yaml", ".gitattributes", ".gitignore"}
    return Memory.open(root, session="s")


def test_core_files_in_a_local_folder(project):
    memory = adopt(
        project,
        {
            "local/MEMORY.md": "Последняя оптимизация: —\n\n## Ограничения\n- Не трогать прод\n\n## Факты\n",
            "local/backlog.md": "## Активные\n- [ ] Печь\n      created: 2026-03-01\n",
            "shared/team/topics/oven.md": "Oven recipe",
        },
    )
    digest = memory.wake().text
    assert "## Rules\n- Не трогать прод" in digest
    assert "Последняя" not in digest
    assert memory.status()["last_tidy"] is None
    written = [
        memory.remember("a"),
        memory.remember("b", topic="t"),
        memory.log("c"),
        memory.task_done("Печь"),
    ]
    assert [entry.path for entry in written] == [
        "local/MEMORY.md", "local/topics/t.md", "local/diary/2026-03-23.043a7187.md", "local/archive.md",
    ]  # fmt: skip
    assert memory.recall("oven").hits[0].bank == "team"


def test_the_old_config_names_the_folder(project):
    config = "# mine\nlocal:\n  path: own\ndiary_read_days: 1\n"
    days = {f"own/diary/2026-03-0{n}.md": f"## 10:00 Day {n}" for n in (1, 2)}
    memory = adopt(project, {"yamem.config.yaml": config, "own/MEMORY.md": "- fact\n", **days})
    digest = memory.wake().text
    assert "- fact" in digest
    assert "Day 2" in digest
    assert "Day 1" not in digest
    assert memory.remember("more").path == "own/MEMORY.md"


TASK = "---\ntitle: Fix the oven\ncreated: 2026-03-01\nupdated: 2026-03-02\nstatus: new\nurgent: да\nepic: kiln\ndeadline: 2026-03-24\n---\n**Готово, когда:** греет\n"
VIEW = "<!-- yamem:backlog:begin -->\n## В работе (1)\n| Fix the oven |\n- [ ] Fix the oven\n<!-- yamem:backlog:end -->\n"


def test_banks_and_task_files(project):
    memory = adopt(
        project,
        {
            "MEMORY.md": "## Факты\n",
            "backlog.md": VIEW,
            "tasks/2026-03/oven/task.md": TASK,
            "banks/local/topics/oven.md": "## Mine\n- pin: true\n",
            "banks/team/topics/oven.md": "## Theirs\n- pin: true\n",
            ".sessions/ab12cd34.md": "started: 2026-03-23 09:50\nhosts: —\ntopic: glaze\n",
        },
    )
    digest = memory.wake().text
    assert "DUE Tue: Fix the oven" in digest
    assert "- Mine" in digest
    assert "- Theirs" not in digest
    assert "last seen at 09:50. Topic: glaze.\n" in digest
    assert [(hit.text, hit.bank) for hit in memory.recall("mine").hits] == [("Mine", ""), ("Theirs", "team")]

    [task] = memory.task_list()
    assert memory.task_start("oven").fields["status"] == "in-progress"
    memory.task_note(task.id, "the seal leaks")
    assert "the seal leaks" in read(memory, "tasks/2026-03/oven/journal.md")
    assert memory.task_done(task.id).date == "2026-03-23"
    done = (
        TASK.replace("new", "done").replace("03-02", "03-23").replace("\n---\n*", f"\nid: {task.id}\n---\n*")
    )
    assert re.sub("(owner|claimed-by): .*\n", "", read(memory, "tasks/2026-03/oven/task.md")) == done

    new = memory.task_add("Купить глину: белую\n\n## не заголовок", due="2026-04-01")
    assert (new.path, new.text) == (
        "tasks/2026-03/kupit-glinu-beluyu-ne-zagolovok/task.md",
        "Купить глину: белую\n\n## не заголовок",
    )
    assert "deadline: 2026-04-01" in read(memory, new.path)
    assert memory.task_drop(new.id).fields["status"] == "dropped"
    assert memory.task_list() == []
    assert read(memory, "backlog.md") == VIEW
    assert memory.remember("x", topic="new").path == "banks/local/topics/new.md"
    assert memory.log("y").path == "diary/2026-03/2026-03-23.043a7187.md"


def test_a_link_index(project):
    note = "---\nname: Oven door\ndescription: When the door sticks\n---\nLift it first.\n"
    memory = adopt(project, {"MEMORY.md": "- [Oven](oven_door.md) — it sticks\n", "oven_door.md": note})
    assert "- oven_door (1): it sticks" in memory.wake().text
    assert memory.recall("lift").hits[0].title == "Oven door"
    assert memory.remember("Oil the hinge", topic="Oven_Door").path == "oven_door.md"
    memory.remember("A plain fact")
    assert texts(entries(memory, "MEMORY.md")) == ["[Oven](oven_door.md) — it sticks", "A plain fact"]
    assert memory.check() == []
