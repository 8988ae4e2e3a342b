"""Deadlines are read as they were meant, and reach the user. Today is Monday, 23 March 2026."""

import icalendar
import pytest
from conftest import git, read, texts, write, yamem


@pytest.mark.parametrize(
    ("text", "due", "following"),
    [
        ("File VAT every month by the 25th", "2026-03-25", "2026-04-25"),
        ("Сдавать отчёт каждый месяц до 25 числа", "2026-03-25", "2026-04-25"),
        ("Pay rent monthly on the 5th", "2026-04-05", "2026-05-05"),
        ("Back up every Friday", "2026-03-27", "2026-04-03"),
        ("Выплачивать аванс 20 числа каждого месяца", "2026-04-20", "2026-05-20"),
        ("Close the books every month by the last day", "2026-03-31", "2026-04-30"),
        ("Сверять кассу по пятницам", "2026-03-27", "2026-04-03"),
        ("Water the fern every other week", None, "2026-04-06"),
        ("Поливать фикус каждые две недели", None, "2026-04-06"),
        ("Сдать декларацию до 20 марта", "2026-03-20", None),
        ("Разбить выручку по годам", None, None),
        ("Удалить записи до 2020-01-01", None, None),
        ("Finish the slides by the last day of the sprint", None, None),
        ("Fix the monthly report", None, None),
        ("Check every field", None, None),
        ("Send the report by March 20", "2026-03-20", None),
        ("Report by April 20, 2025", "2025-04-20", None),
        ("Don't forget to pay by Friday", "2026-03-27", None),
        ("Delete logs created before January 5", None, None),
        ("Don't deploy before April 20", None, None),
        ("Не выкатывать до пятницы", None, None),
    ],
)
def test_what_a_task_says_of_its_dates(memory, text, due, following):
    task = memory.task_add(text)
    assert (task.fields.get("due"), "as a repeat" in str(task.notices)) == (due, bool(following))
    memory.task_done(task.id)
    assert [one.fields["due"] for one in memory.task_list()] == [following] * bool(following)


def test_an_unfinished_round_does_not_hide_the_next(memory):
    memory.task_add("File VAT", due="2026-02-25", fields={"every": "month"})
    assert "next-round 2026-03-25" in memory.wake().text


def test_a_task_waits_for_its_start(memory, at):
    memory.task_add("Prune the pears", fields={"start": "1 April"})
    write(memory, "backlog.md", "- [ ] Sow\n  - start: 2026-04-01\n\n" + read(memory, "backlog.md"))
    assert (memory.task_list(ready=True), "pears" in memory.wake().text) == ([], False)
    at("2026-04-01T09:00")
    assert (len(memory.task_list(ready=True)), "pears" in memory.wake().text) == (2, True)


def test_a_personal_task_blocks_a_projects(memory):
    memory.task_add("Renew my passport", personal=True)
    memory.task_add("Book the flight", fields={"after": "passport"})
    assert texts(memory.task_list(ready=True)) == ["Renew my passport"]


def test_imports_keep_start_dates_and_dependencies(memory, project):
    task = "---\nid: TASK-{}\ntitle: {}\nstatus: To Do\ndependencies: [{}]\n---\n"
    write(project, "backlog/tasks/task-1 - a.md", task.format(1, "Design", ""))
    write(project, "backlog/tasks/task-2 - b.md", task.format(2, "Load", "task-1"))
    issue = '{{"status": "open", "priority": 2, "id": "g-{}", "title": "{}", {}}}\n'.format
    part = '"dependencies": [{"depends_on_id": "g-1", "type": "parent-child"}]'
    write(
        project,
        ".beads/issues.jsonl",
        issue(1, "Shed", '"defer_until": "2026-11-01"') + issue(2, "Slab", part),
    )
    for source in ("backlog", ".beads"):
        memory.import_from(project / source)
    assert [task.title for task in memory.task_list(ready=True)] == ["Design"]


def test_a_deadline_and_unfinished_work_belong_to_no_branch(memory, project):
    def commit():
        git(project, "add", "-A")
        git(project, "commit", "-m", "work")

    old = memory.task_add("Renew the lease")
    memory.task_done(memory.task_add("Another of that day", due="2026-03-26").id)
    commit()
    git(project, "switch", "-c", "side")
    memory.set(old.id, {"due": "2026-03-26"})
    memory.task_add("File VAT", due="2026-03-25")
    memory.task_add("Rename a variable")
    memory.sleep("Half of the refunds", next="round the cents")
    commit()
    git(project, "switch", "main")
    listed = [(task.title, task.fields["due"], task.fields["origin"]) for task in memory.task_list()]
    assert listed == [
        ("File VAT", "2026-03-25", "branch side"),
        ("Renew the lease", "2026-03-26", "branch side"),
    ]
    assert all(words in memory.wake().text for words in ("File VAT", "round the cents"))


def test_the_calendar_keeps_its_ids_and_the_users_words(memory):
    def events():
        found = icalendar.Calendar.from_ical(yamem("task", "list", "--ics").stdout).walk("VEVENT")
        return {str(event["dtstart"].dt): (str(event["uid"]), str(event["summary"])) for event in found}

    task = memory.task_add("Сдать; НДС, END:VEVENT", due="2026-03-31", fields={"every": "month"})
    memory.task_add("No date")
    before = events()
    assert (len(before), before["2026-04-30"][1]) == (13, task.title)
    memory.task_done(task.id)
    assert events()["2026-05-31"] == before["2026-05-31"]


def test_a_task_that_was_pasted_with_colours_is_a_task(memory):
    write(memory, "backlog.md", pasted := "\x1b[1m- [ ] Sweep\x1b[0m\n\x1b[32m- [ ] Glaze\x1b[0m\n")
    memory.task_add("Fire")
    assert sorted(texts(memory.task_list())) == ["Fire", "Glaze", "Sweep"]
    assert pasted in read(memory, "backlog.md")
