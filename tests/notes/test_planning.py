"""Steps, dependencies, priorities, repeats and owners."""

import pytest
from conftest import git, read, session, texts, write, yamem

from yamem import Memory, YamemError


def test_steps_are_added_ticked_and_counted(memory):
    task = memory.task_add("Close the month")
    for step in ("Reconcile the bank", "Post accruals"):
        yamem("task", "step", task.id, step)
    memory.task_done("Reconcile")
    assert "Close the month (1 of 2)" in yamem("task", "list").stdout
    assert "1 of 2" in memory.wake().text


def test_after_blocks_until_the_other_ends_and_a_cycle_is_refused(memory):
    first = memory.task_add("Collect receipts")
    second = memory.task_add("File the return", fields={"after": "receipts"})
    third = memory.task_add("Pay the tax", fields={"after": second.id})
    assert texts(memory.task_list(ready=True)) == [first.text]
    with pytest.raises(YamemError, match="cycle"):
        memory.set(first.id, {"after": third.id})
    memory.task_drop(first.id)
    assert texts(memory.task_list(ready=True)) == [second.text]
    assert "blocks nothing" in memory.task_add("Rest", fields={"after": "lunch"}).notices[0]


def test_priority_and_obsidians_dates_order_a_hand_typed_list(memory):
    write(
        memory,
        "backlog.md",
        "- [ ] Low\n  - priority: low\n- [ ] Plain\n- [ ] High\n  - priority: P1\n- [ ] Due 📅 2026-03-24\n",
    )
    assert [task.title[:3] for task in memory.task_list()] == ["Due", "Hig", "Pla", "Low"]
    assert "## Tasks\n- DUE " in memory.wake().text


@pytest.mark.parametrize(
    ("every", "dues"),
    [
        ("month", ["2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30"]),
        ("month", ["2026-01-30", "2026-02-28", "2026-03-30"]),
        ("месяц", ["2026-02-28", "2026-03-28", "2026-04-28"]),
        ("quarter", ["2026-06-30", "2026-09-30", "2026-12-31", "2027-03-31"]),
        ("year", ["2028-02-29", "2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]),
        ("7d", ["2026-03-06", "2026-03-27", "2026-04-03"]),
        ("Friday", ["2026-03-27", "2026-04-03"]),
    ],
)
def test_an_accountants_calendar(memory, every, dues):
    memory.task_add("File VAT\n- [x] sum it up", due=dues[0], fields={"every": every})
    for due in dues:
        (task,) = memory.task_list()
        assert task.fields["due"] == due
        memory.task_done(task.id)
    assert memory.task_list()[0].fields["steps"] == "0 of 1"


def test_a_task_done_on_two_machines_repeats_once(tmp_path, at):
    git(tmp_path, "init", "--bare", "remote.git")
    one = Memory.init(tmp_path / "one/.agents/memory", remote=str(tmp_path / "remote.git"))
    task = one.task_add("Run payroll", due="2026-03-31", fields={"every": "month"})
    one.sync()
    two = Memory.init(tmp_path / "two/.agents/memory", remote=str(tmp_path / "remote.git"))
    one.task_done(task.id)
    at("2026-03-25T10:00")
    two.task_done(task.id)
    for memory in (one, two, one):
        memory.sync()
    assert [task.fields["due"] for task in one.task_list()] == ["2026-04-30"]


def test_a_task_ticked_by_hand_repeats_at_the_next_tidy(memory):
    write(memory, "backlog.md", "- [x] Pay rent\n  - due: 2026-03-05\n  - every: month\n")
    memory.tidy()
    memory.tidy(apply=True)
    assert [task.fields["due"] for task in memory.task_list()] == ["2026-04-05"]


def test_starting_claims_a_task(memory):
    task, _ = memory.task_add("Audit"), memory.task_add("Other")
    session(memory, "a", "Codex").task_start(task.id)
    assert texts(memory.task_list(mine=True)) == ["Audit"]
    assert "tester (Codex" in session(memory, "b").task_start(task.id).notices[0]
    write(memory, "config.yaml", "author: teammate\n")
    assert "already has this task" in yamem("task", "start", task.id).stderr
    assert "owner: tester" in read(memory, "backlog.md")
    assert memory.task_list(mine=True) == []


def test_a_period_beyond_the_calendar_is_told_and_the_task_is_kept(memory):
    task = memory.task_add("Wait", fields={"every": "99999y"})
    assert "does not repeat" in " ".join(task.notices)
