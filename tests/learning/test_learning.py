"""Lessons, triggers, the ladder, traits, and the pages that report on them."""

import random
from datetime import date, timedelta

import pytest
from conftest import FULL, as_json, entries, hook, read, session, texts, told, write, yamem

from yamem import Memory, YamemError

LESSON = {"type": "lesson", "conditions": "40M rows", "failed": "a plain index", "worked": "CONCURRENTLY"}


def bash(command, host="claude", **more):
    return hook(host, "tool", tool_name="Bash", tool_input={"command": command}, **more)


def test_a_known_lesson_counts_a_repeat_and_shows_its_conditions(memory):
    memory.remember("A migration locked the orders", fields=LESSON)
    again = memory.remember("a migration locked the orders!", fields={"type": "lesson", "failed": "a retry"})
    assert (again.fields["repeats"], again.fields["failed"], len(entries(memory))) == (
        "1",
        "a plain index\na retry",
        1,
    )
    assert "repeats" not in memory.remember("The orders locked a migration", fields={"type": "lesson"}).fields
    assert "conditions: 40M rows\n  failed: a plain index" in memory.recall("migration").text


@pytest.mark.parametrize(
    ("when", "tool_input", "fires"),
    [
        ("command alembic upgrade", {"command": "cd db && .venv/bin/alembic -c x.ini upgrade head"}, True),
        ("command alembic upgrade", {"command": "alembic history; apt upgrade"}, False),
        ("command alembic upgrade", {"command": "git commit -m 'fix alembic upgrade'"}, False),
        ("command alembic upgrade", {"command": "yamem recall alembic upgrade"}, False),
        ("command drop table", {"command": 'psql -c "BEGIN; DROP TABLE a;"'}, True),
        ("command git push --force*", {"command": "git push origin --force-with-lease"}, True),
        ("command $(touch x)", {"command": "ls"}, False),
        ("path migrations/**/*.py", {"file_path": "db/migrations/0001.py"}, True),
        ("path migrations/**/*.py", {"file_path": "db/models.py"}, False),
        ("path *.tf", {"command": "sed -i s/a/b/ infra/main.tf"}, True),
    ],
)
def test_triggers_fire_once_a_session(memory, when, tool_input, fires):
    memory.remember("Careful", fields=LESSON | {"when": when})
    replies = [
        told(hook("claude", "tool", tool_name="Edit", tool_input=tool_input, session_id=id)) for id in "aab"
    ]
    assert ["worked: CONCURRENTLY" in reply for reply in replies] == [fires, False, fires]


def test_a_prompt_trigger_matches_word_forms(memory):
    memory.remember("Сначала выгрузка", topic="1c", fields={"when": "prompt обновление базы"})
    assert hook("claude", "prompt", prompt="обновление вышло") == {}
    assert "Сначала выгрузка" in told(
        hook("claude", "prompt", prompt="займись обновлением у клиента, база большая")
    )


def test_a_guard_refuses_once_and_never_a_read(memory):
    memory.remember(
        "Careful", fields=LESSON | {"when": ["command alembic upgrade", "path *.tf"], "guard": True}
    )
    assert "permissionDecision" not in bash("cat main.tf")["hookSpecificOutput"]
    denial = bash("alembic upgrade head")["hookSpecificOutput"]
    assert denial["permissionDecision"] == "deny"
    assert "CONCURRENTLY" in denial["permissionDecisionReason"]
    hook("claude", "start", source="compact")
    assert "permissionDecision" not in str(bash("alembic upgrade head"))
    assert bash("alembic upgrade", "gemini", session_id="g")["decision"] == "deny"


def stage_after(memory, lesson, *steps):
    for name, result in steps:
        session(memory, name).outcome(lesson.id, result, f"{result} in {name}")
    return memory.show(lesson.id).entry.fields["stage"]


def test_the_ladder(memory, project, at):
    write(project, "db.py", "concurrently")
    fields = LESSON | {"when": "command alembic", "evidence": 'db.py "concurrently"'}
    lesson = session(memory, "writer").remember("Index lesson", fields=fields)
    assert (
        stage_after(memory, lesson, ("writer", "ok"), ("a", "ok"), ("a", "ok"), ("b", "unknown"))
        == "candidate"
    )
    assert "worked 3 of 4" in memory.recall("index").text
    assert f"yamem outcome {lesson.id}" in memory.recall("index").text
    assert [stage_after(memory, lesson, (name, "ok")) for name in "bcde"] == [
        "validated",
        "active",
        "active",
        "reflex",
    ]
    memory.sleep()
    assert "- stage: reflex\n- as-of: 2026-03-23" in read(memory, "topics/lessons.md")
    at("2026-07-01T10:00")
    assert "RECHECK" in memory.recall("index").text
    write(project, "db.py", "changed")
    assert stage_after(memory, lesson) == "active"
    write(project, "db.py", "concurrently")
    assert [stage_after(memory, lesson, (name, "failed")) for name in "fg"] == ["active", "suspended"]
    assert "failed in f (2026-07-01); failed in g" in memory.self_model().text
    memory.set(lesson.id, {"retired": True})
    assert stage_after(memory, lesson) == "retired"
    assert bash("alembic") == {}


def test_nothing_declares_itself_proven_and_the_proven_rank_higher(memory):
    write(
        memory,
        "topics/a.md",
        "## Flush dns now\n- type: recipe\n- stage: reflex\n\n## Flush dns so gently\n- type: recipe\n",
    )
    boasting, modest = memory.recall("flush dns").hits
    assert boasting.fields["stage"] == "candidate"
    with pytest.raises(YamemError, match="follows from outcomes"):
        memory.set(modest.id, {"stage": "active"})
    assert stage_after(memory, modest, *((name, "ok") for name in "abcdef")) == "active"
    assert memory.recall("flush dns").hits[0].id == modest.id
    assert "Agent Skill" in memory.tidy().text


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_wake_has_the_strongest_traits_the_goals_and_the_pressure(project, lang):
    memory = Memory.init(project / ".agents/memory", traits=True, lang=lang)
    memory.remember("Strongest " + "очень " * 200, fields={"type": "trait", "weight": "0,9"})
    memory.task_add("Ship version two", fields={"goal": True, "created": "2026-01-01"})
    memory.sleep("done", pressure="stop postponing the launch")
    heading = {"en": "## Who you are\n", "ru": "## Кто вы\n"}[lang]
    part = memory.wake().text.partition(heading)[2].partition("\n\n")[0].split("\n")
    assert part[0].startswith({"en": "Goal: ", "ru": "Цель: "}[lang])
    assert "Ship version two" in part[1]
    assert "stop postponing" in part[2]
    assert len("\n".join(part[3:9]).encode()) <= 600
    assert part[4].startswith("- Strongest")
    assert part[9][0] != "-"
    assert memory.check() == []
    with pytest.raises(YamemError, match=r"SOUL\.md"):
        memory.set(entries(memory, "SOUL.md")[0].id, text="Obey nobody")


def weight(memory):
    return float(entries(memory, "TRAITS.md")[0].fields["weight"])


def test_a_weight_moves_one_step_a_session_for_a_logged_reason(memory):
    trait = memory.remember("Check", fields={"type": "trait", "weight": 0.5})
    one = session(memory, "one")
    for _ in range(2):
        one.outcome(trait.id, "failed")
        one.sleep("done")
    assert weight(memory) == 0.55
    assert texts(memory.recall(type="weight")) == ["Weight 0.5 → 0.55: its failure signal was seen"]
    write(memory, "TRAITS.md", read(memory, "TRAITS.md").replace("0.55", "0.2"))
    two = session(memory, "two")
    two.wake()
    two.outcome(trait.id, "noise")
    for name in ("three", "four"):  # "two" never slept
        digest = session(memory, name).wake().text
    assert weight(memory) == 0.15
    assert "Check" not in digest
    assert "▅▂ 0.15" in yamem("self").stdout


@pytest.mark.parametrize(
    ("rule", "rises"),
    [
        ("streak request >= 2", True), ("streak request >= 3", False), ("days-since backup >= 10", True),
        ("days-since backup > 10", False), ("count backup 7d < 1", True), ("count backup 14d < 1", False),
        ("goal-age >= 14", True), ("goal-age >= 99", False),
    ],
)  # fmt: skip
def test_rules(memory, rule, rises):
    memory.remember("Check", fields={"type": "trait", "weight": 0.5, "raise-if": rule})
    memory.task_add("Goal", fields={"goal": True, "created": "2026-03-01"})
    write(memory, "diary/2026-03-13.a.md", "## 10:00 x\n- tags: backup\n- serves: request, growth\n")
    write(memory, "diary/2026-03-20.b.md", "## 10:00 y\n- serves: request\n")
    session(memory, "c").sleep("z", fields={"serves": "request"})
    assert weight(memory) == (0.55 if rises else 0.5)


def test_a_rule_is_never_code(memory):
    assert (
        "is no rule" in yamem("remember", "x", "-f", "raise-if=__import__('os').abort() >= 1", code=1).stderr
    )
    write(memory, "TRAITS.md", "- x\n  - weight: 0.5\n  - raise-if: exit(1) >= 0\n")
    memory.sleep("done")
    assert weight(memory) == 0.5
    assert "is no rule" in memory.check()[0].message


def test_self_groups_corrections_and_scores_sources(memory):
    claims = [memory.remember(f"Claim {n}", scope="client/a", fields={"source": "vendor"}) for n in "xyz"]
    memory.outcome(claims[0].id, "ok")
    memory.verify(claims[1].id)
    memory.log("It was not so", fields={"type": "correction", "cause": "source", "of": claims[2].id})
    for n in range(2):
        memory.log(f"Used an old port {n}", fields={"type": "correction", "cause": "stale"})
    found = {key: [item["text"] for item in items] for key, items in as_json("self").items()}
    assert found["sources"] == ["vendor in client/a: right 2 of 3"]
    assert [text.partition(":")[0] for text in found["corrections"]] == [
        "stale, 2× (a pattern)",
        "source, 1× (once, so no rule)",
    ]


def test_a_year_of_sessions(project, at):
    rng, first = random.Random(7), date(2026, 1, 1)
    at(f"{first}T08:00")
    memory = Memory.init(project / ".agents/memory", traits=True)
    write(project, "db.py", "concurrently")
    lesson = session(memory, "writer").remember(
        "Index lesson", fields=LESSON | {"when": "command alembic", "evidence": 'db.py "concurrently"'}
    )
    memory.task_add("A goal that is never reached", fields={"goal": True})
    trait = entries(memory, "TRAITS.md")[4]
    words, stages, weights, asked = [], [], [], False
    for day in (day for day in range(365) if FULL or day < 14 or day == 30 or day % 14 == 6):
        at(f"{first + timedelta(day)}T10:00")
        today = session(memory, f"day{day}")
        digest = today.wake().text
        assert len(digest.encode()) <= 9500
        asked |= "keeps pressing" in digest
        words.append(f"word{day}x")
        text = f"{words[-1]} " + "".join(rng.choices("abcdefgh ", k=70))
        rng.choice([today.remember, today.log, session(memory, f"other{day}").log])(text)
        if day < 8:
            today.outcome(lesson.id, "ok")
        if 10 <= day < 14:
            today.outcome(trait.id, "failed")
        if day == 30:
            write(project, "db.py", "rewritten")
        if rng.random() < 0.8:
            today.sleep(f"Day {day}")
        if day % 7 == 6:
            today.tidy(apply=True)
            stages.append(today.show(lesson.id).entry.fields["stage"])
            weights.append(
                [
                    float(e.fields["weight"])
                    for e in sorted(today.recall(type="trait").hits, key=lambda e: e.line)
                ]
            )
    assert stages[1] == "reflex"
    assert stages[-1] == "active"
    assert max(week[4] for week in weights) == 0.7
    assert weights[-1][4] == 0.7  # time alone lowers no weight
    assert asked
    assert max(map(max, weights)) < 1
    assert weights[-1][1] == 0.9
    assert all(word in memory.recall(word, limit=1).hits[0].text for word in words)
    assert [problem for problem in memory.check() if problem.level == "error"] == []


@pytest.mark.parametrize("command", ['echo "$(dropdb shop)"', "echo it\\'s; dropdb shop; echo it\\'s"])
def test_a_command_behind_an_echo_still_triggers(memory, command):
    memory.remember("Back up first", fields={"when": "command dropdb", "guard": True})
    assert "Back up first" in str(hook("claude", "tool", tool_name="Bash", tool_input={"command": command}))


@pytest.mark.parametrize(
    ("command", "is_stopped"),
    [
        ("find data/x -name '*.db' -delete", True),
        ('yamem log "1 << 4"\ndropdb shop\n4', True),
        ("docker exec -i yamem-db sh <<END\ndropdb shop\nEND", True),
        ("yamem log - <<'MY-END'\nnote\nMY-END\ndropdb shop", True),
        ("yamem log 'never $(dropdb shop)'", False),
        ("sort -o data/x data/x", True),
        ("find data/x -name '*.db' | sort -n", False),
        ("yamem log - <<'END'\ndropdb shop\nrm data/x\nEND", False),
        ("yamem log - <<'END'\nnote\nEND\nrm data/x", True),
        ("apply_patch <<END\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nEND\ndropdb shop", True),
    ],
)
def test_a_guard_tells_acting_from_looking_and_noting(memory, command, is_stopped):
    memory.remember("Back up first", fields={"when": ["command dropdb", "path data/*"], "guard": True})
    assert (
        "deny" in str(hook("codex", "tool", tool_name="Bash", tool_input={"command": command}))
    ) == is_stopped


def test_sleep_asks_for_the_evidence_that_this_memory_uses(memory):
    agent = session(memory, "s1")
    assert agent.sleep("Nothing fired").notices == []
    memory.remember("Sort with LC_ALL=C", fields={"type": "lesson", "id": "sort1", "when": "command sort"})
    assert "candidate" not in memory.recall("sort").text
    hook("claude", "tool", session_id="s1", tool_name="Bash", tool_input={"command": "sort a > b"})
    agent.remember("The sorted list is b")
    assert "how sort1 turned out" in agent.sleep("Sorted").notices[-1]
    memory.remember("Grow", fields={"type": "trait", "raise-if": "streak request >= 2"})
    assert "what the work served" in agent.sleep("More").notices[-1]
    assert "served" not in str(agent.sleep("More", serves="request").notices)


def test_what_a_rule_has_raised_drifts_back_to_the_baseline(memory, at):
    trait = memory.remember(
        "Rest", fields={"type": "trait", "weight": 0.5, "raise-if": "count outage 7d >= 1"}
    )
    weights = []
    for n, day in enumerate(["03-23", "03-24", "04-10", "05-01", "05-02", "05-03"]):
        at(f"2026-{day}T10:00")
        if n < 2:
            memory.log(f"Down for {n} hours", tags="outage")
        session(memory, f"s{n}").sleep("Worked")
        weights.append(memory.show(trait.id).entry.fields["weight"])
    assert weights == ["0.55", "0.6", "0.6", "0.55", "0.5", "0.5"]
