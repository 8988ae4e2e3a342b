"""Notes with no fields reach the agent at their moment, and not otherwise."""

import itertools
import os
import sys
import time

import pytest
from conftest import FULL, as_json, git, hook, read, session, told, write, yamem

_sessions = itertools.count()


def before(command, session_id=None):
    session_id = session_id or f"s{next(_sessions)}"
    return told(
        hook("claude", "tool", session_id=session_id, tool_name="Bash", tool_input={"command": command})
    )


def after_failure(command, output):
    given = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
    return told(hook("claude", "result", session_id=f"s{next(_sessions)}", **given))


def section(digest, heading):
    return digest.partition(f"## {heading}\n")[2].partition("\n\n")[0]


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("Never force-push to main.", True),
        ("From\xa0now\xa0on reports are in euros.", True),
        ("The owner prefers short commit messages.", False),
        ("Migrations must be reviewed before a release.", False),
        ("Run the tests with make test-fast.", False),
        ("Никогда не перезагружать сервер днём.", True),
        ("Перед обновлением делать снимок.", False),
        ("The cache was never warmed last week.", False),
        ('The API answers "you must log in first".', False),
        ("Staging Postgres listens on port 5433.", False),
        ("Копия всегда занимала около часа.", False),
    ],
)
def test_only_a_plain_instruction_is_filed_as_a_rule_unasked(memory, text, is_rule):
    entry = memory.remember(text)
    assert any("Filed under Rules" in notice for notice in entry.notices) == is_rule
    assert (text in section(memory.wake().text, "Rules")) == is_rule
    assert "type:" not in read(memory, "MEMORY.md")


def test_a_field_wins_over_the_words(memory):
    rule = memory.remember("Never deploy on Fridays.")
    memory.set(rule.id, {"type": "fact"})
    assert "Fridays" in section(memory.wake().text, "Unfiled notes")
    memory.remember("`terraform apply` needs the VPN.", fields={"when": "never"})
    assert before("terraform apply") == ""
    assert memory.check() == []


def test_a_used_fact_keeps_its_place_and_being_listed_is_no_use(memory, at):
    used = memory.remember("The monthly export takes an hour, and longer at the end of a month or a quarter.")
    at("2026-04-01T10:00")
    for n in range(3):
        assert used.id in session(memory, f"w{n}").wake().ids
    names = (chr(97 + n % 26) * (3 + n // 26) for n in range(60))
    newer = "".join(
        f"- Warehouse {name} has a ramp, a gate and a yard.\n  - created: 2026-04-01\n" for name in names
    )
    write(memory, "MEMORY.md", read(memory, "MEMORY.md") + newer)
    assert used.id not in memory.wake(budget=1800).ids
    session(memory, "reader").show(used.id)
    assert used.id in memory.wake(budget=1800).ids


def test_idle_tasks_are_counted(memory, at):
    memory.task_add("Repaint the shed")
    noted = memory.task_add("Mend the fence")
    at("2026-06-01T10:00")
    memory.task_note(noted.id, "bought nails")
    digest = memory.wake().text
    assert "fence" in digest
    assert "shed" not in digest
    assert "Not shown: tasks: 1 (`yamem task list`)" in digest


def test_the_handoff_of_a_deleted_branch_retires(memory, project):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "switch", "-c", "spike")
    memory.sleep("half of the spike")
    git(project, "switch", "main")
    assert "half of the spike" in memory.wake().text
    git(project, "branch", "-D", "spike")
    assert "half of the spike" not in memory.wake().text


@pytest.mark.parametrize(
    ("command", "fires"),
    [
        ("terraform apply -auto-approve", True),
        ("cd infra && sudo terraform -chdir=prod apply", True),
        ("terraform fmt", False),
        ("git status", False),
        ("ls infra", False),
        ("git push --force origin main", True),
        ("ssh db1 'systemctl restart nginx'", True),
    ],
)
def test_a_note_fires_on_the_command_that_it_names(memory, command, fires):
    memory.remember("terraform apply hangs unless the VPN is up; git status is slow in infra too.")
    memory.remember("Never `git push --force` to main.")
    memory.remember("Вместо systemctl restart nginx делать reload.")
    assert bool(before(command, "one")) == fires
    assert before(command, "one") == ""


@pytest.mark.parametrize(
    ("command", "fires"),
    [
        ("npx tsx scripts/seed.ts", True),
        ("node --test", True),
        ("node server.js", False),
        ("sed -i s/a/b/ server/lib/params.ts", True),
        ("sed -i s/a/b/ server/lib/other.ts", False),
    ],
)
def test_a_note_fires_on_a_script_a_long_flag_and_a_module(memory, command, fires):
    memory.remember("scripts/seed.ts wipes the demo account.")
    memory.remember("`node --test` hides a child's output.")
    memory.remember("Read query strings through server/lib/params helpers.")
    assert bool(before(command, "one")) == fires


def test_a_cure_comes_for_a_command_whose_errors_are_redirected(memory):
    error = "touch: cannot touch 'kiln/glaze.lock': No such file or directory"
    memory.remember(f"{error}. Fixed by mounting the okapi volume", topic="build")
    run = {"tool_name": "Bash", "tool_input": {"command": "touch kiln/glaze.lock 2>&1 | tail"}}
    assert "okapi volume" in told(hook("codex", "result", session_id="s", tool_response=error, **run))


def test_unasked_notes_share_one_budget(memory):
    write(memory, "config.yaml", "session_budget: 1000\n")
    for n in range(12):
        memory.remember(f"`job{n}.sh` must never run twice, because it then doubles every invoice.")
    said = [before(f"./job{n}.sh", "one") for n in range(12)]
    assert said[0]
    assert not said[-1]
    assert sum(map(len, said)) <= 1000


def test_a_failure_brings_its_cure_from_an_old_diary(memory, at):
    memory.log("pg_restore died: could not resize shared memory segment. Fixed with shm_size: 1g in compose.")
    at("2026-12-01T10:00")
    error = 'ERROR: could not resize shared memory segment "/PostgreSQL.8812" to 4194304 bytes'
    assert "shm_size: 1g" in after_failure("psql -f big.sql", error)
    assert after_failure("psql -f big.sql", 'ERROR: relation "big" does not exist') == ""


def test_a_build_tools_summary_and_a_usage_line_tell_no_error_from_another(memory):
    summary = "> Task :db:migrate FAILED\nExecution failed for task ':db:migrate'.\n"
    memory.log(f"{summary}Migration checksum mismatch for version 14. Fixed by make db-reset.")
    memory.remember("A leak alert is raised when a smart meter shows continuous flow.")
    assert "db-reset" in after_failure("./gradlew migrate", f"{summary}Migration checksum mismatch for V9")
    assert after_failure("./gradlew migrate", f'{summary}ERROR: syntax error at or near ")"') == ""
    assert after_failure("tap meter show", "Usage: tap meter show SERIAL\nError: missing argument") == ""
    memory.remember("`usage: tap sync --region REGION` means that TAP_DEFAULT_REGION is not set.")
    assert "is not set" in after_failure("tap sync", "usage: tap sync --region REGION")


def test_a_system_error_code_names_its_error(memory):
    memory.remember("The dev server dying with ENOSPC is not about disk. Deleting web/coverage cures it.")
    assert "web/coverage" in after_failure("pnpm dev", "Error: ENOSPC: System limit for watchers reached")
    memory.remember("Reports use CREATE TABLE with ENGINE set by the analytics team.")
    assert after_failure("mysql shop", "ERROR 1064: bad syntax near 'ENGINE'") == ""


def test_a_remember_is_one_step_of_undo(memory):
    was = read(memory, "MEMORY.md")
    memory.remember("The database is on port 5433.")
    memory.undo()
    assert read(memory, "MEMORY.md") == was


def test_scope_follows_the_words(memory):
    for client in ("acme", "globex"):
        memory.remember("Invoices go out monthly.", scope=f"client/{client}")
    memory.focus_push("client/acme")
    assert memory.remember("Globex pays by card.").scope == "client/globex"
    assert memory.remember("Backups are nightly for all clients.").scope == ""
    assert memory.remember("The printer is upstairs.").scope == "client/acme"
    memory.focus_pop()
    assert {hit.scope for hit in memory.recall("globex invoices").hits} == {"client/globex"}


def test_why_tells_what_brought_each_note(memory):
    note = memory.remember("terraform apply hangs unless the VPN is up.", topic="infra")
    before("terraform apply", "one")
    (why,) = as_json("why")["told"]
    assert (why["id"], why["cause"], why["words"]) == (note.id, "command", ["terraform", "apply"])
    assert "a command had its words" in yamem("why", "--session", "one").stdout
    assert "no record" in yamem("why", "--session", "other", code=1).stderr
    assert "The map at wake names its topic" in yamem("why", note.id).stdout


def ask(prompt):
    return told(hook("claude", "prompt", session_id=f"s{next(_sessions)}", prompt=prompt))


@pytest.fixture
def office(memory):
    write(
        memory,
        "diary/2025-06-02.md",
        "## 10:00 Agreed with the auditor that receipts are kept for six years\n",
    )
    facts = [
        "Never push to trunk.", "The canteen closes at 15:00.", "Database snapshots go to the north bucket.", "VPN для филиала — OpenVPN на gw2.",
        "Источник питания: ИБП держит 20 минут.", "The lint script rewrites files in place, so commit first.",
        "Restarting billing drops open carts, so never do it by day.", "Рсинк архива без -H теряет жёсткие ссылки.",
        "OrderTable keeps its rows in a ref on purpose.", "Сканер пишет «Устройство занято», пока открыт старый клиент.",
        "Утром lease expired у всех агентов, перевыпустил токен.", "The image backup fails with 0x80070070 until old shadows are removed.",
    ]  # fmt: skip
    write(memory, "MEMORY.md", "".join(f"- {fact}\n" for fact in facts))


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("a visitor wants lunch, when does the canteen shut?", "15:00"),
        ("сколько протянет бесперебойник?", "20 минут"),
        ("какой впн в филиале", "OpenVPN"),
        ("where are the db backups", "north bucket"),
        ("how long do we have to hold on to receipts?", "six years"),
        ("rename the canteen variable and push", ""),
    ],
)
def test_a_question_in_other_words_gets_its_answer(office, prompt, answer):
    given = ask(prompt)
    assert answer in given
    assert bool(given) == bool(answer)


@pytest.mark.parametrize(
    ("command", "note"),
    [
        ("./scripts/lint.sh --all", "commit first"),
        ("kubectl rollout restart deployment/billing", "open carts"),
        ("git push origin trunk", "Never push"),
        ("git push origin feature", ""),
        ("kubectl rollout status deployment/billing", ""),
        ("./scripts/seed.sh", ""),
    ],
)
def test_a_note_fires_on_the_command_that_it_describes(office, command, note):
    given = before(command)
    assert note in given
    assert bool(given) == bool(note)


def test_a_component_named_without_its_ending_fires_on_its_file(office, project):
    edit = {"file_path": str(project / "web/OrderTable.tsx")}
    assert "in a ref" in told(hook("claude", "tool", tool_name="Edit", tool_input=edit))


@pytest.mark.parametrize(
    ("output", "cure"),
    [
        ("Ошибка 7: Устройство занято", "старый клиент"),
        ("renew: lease has expired (agent 14)", "перевыпустил"),
        ("The operation stopped. (0x80070070)", "old shadows"),
        ("The operation stopped. (0x80070005)", ""),
    ],
)
def test_a_cited_phrase_or_an_error_code_brings_the_cure(office, output, cure):
    given = after_failure("./job", output)
    assert cure in given
    assert bool(given) == bool(cure)


def test_a_doubtful_note_is_printed_by_review_alone(memory):
    memory.remember("The proxy is on 3128.", fields={"ttl": "1d", "created": "2026-01-05"})
    assert "3128" in yamem("review").stdout
    for command, key in (("check", "problems"), ("tidy", "steps")):
        done = yamem(command)
        assert "Last checked" not in done.stdout
        assert "In doubt: 1 note (`yamem review`)" in done.stdout + done.stderr
        assert "Last checked" in str(as_json(command)[key])


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Renew the certificate by April 20", "2026-04-20"),
        ("Заказать картриджи к пятнице, срочно", "2026-03-27"),
        ("Сдать отчёт до 25 числа", "2026-03-25"),
        ("Обновить Ubuntu до 24.04", None),
        ("Cut the build time by 2 days", None),
        ("Audit the code by 3rd party", None),
    ],
)
def test_a_deadline_in_a_tasks_words_is_its_due_date(memory, text, due):
    assert memory.task_add(text).fields.get("due") == due


@pytest.mark.parametrize(
    "given", [["Лично: в мае ухожу в отпуск"], ["Just for me: ask for a raise"], ["A raise", "--private"]]
)
def test_a_note_that_is_said_to_be_private_stays_out_of_git(memory, given):
    assert as_json("remember", *given)["path"] == "private/MEMORY.md"


def test_a_kept_proposal_has_nothing_else_of_its_prompt(memory):
    ask("The boss is a fool. Remember that the vault is in 1Password. Also always lint before a commit.")
    kept = [memory.inbox_keep(one.id, text=f"{one.text} Agreed.")[0].text for one in memory.inbox()]
    assert sorted(kept) == ["Also always lint before a commit. Agreed.", "the vault is in 1Password. Agreed."]
    assert "fool" not in read(memory, "MEMORY.md")


@pytest.mark.skipif(FULL or sys.platform != "linux", reason="the patch reaches only a forked hook")
def test_a_digest_that_the_start_hook_could_not_give_comes_with_the_first_prompt(memory, monkeypatch):
    memory.remember("Never deploy on Fridays.")
    with monkeypatch.context() as patch:
        patch.setattr("yamem.session.start.wake", lambda *_: os._exit(0))  # as at the deadline
        patch.setattr("yamem.hosts.hook.DEADLINE_SECONDS", 1)
        assert hook("claude", "start") == {}
        patch.setattr("yamem.hosts.hook.DEADLINE_SECONDS", 600)
        assert hook("claude", "start", session_id="slow") == {}
    assert hook("claude", "prompt", session_id="slow", prompt="hello") == {}  # its start may yet answer
    time.sleep(1)
    assert "Fridays" in told(hook("claude", "prompt", prompt="hello"))
    assert hook("claude", "prompt", prompt="hello") == {}


@pytest.mark.parametrize(
    ("note", "command", "other"),
    [
        ("`pytest -n auto` corrupts the shared fixture database.", "pytest tests -n auto", "pytest tests"),
        ("./gradlew :billing:migrate reads the staging URL.", "./gradlew :billing:migrate -i", "gradle test"),
        ("`go run ./cmd/replay` sends webhooks again.", "go run ./cmd/replay --all", "go vet"),
        ("`make image` needs the VPN.", "make image SVC=web", "make lint"),
        ("`du -sh /srv/mail` takes an hour.", "du -sh /srv/mail", "du /var/log"),
        ("go test ./labels/... rewrites the images.", "go test ./labels/png", "go vet"),
        (
            "`Restart-Service Spooler` drops the queue.",
            "icm ts1 { Restart-Service Spooler }",
            "icm ts1 { ls }",
        ),
        ("Never run plays/all.yml without --limit.", "ansible-playbook plays/all.yml", "ansible-lint"),
        ("`./mvnw deploy` signs with the old key.", "mvn deploy", "mvn package"),
        ("`docker-compose down -v` wipes the seed data.", "docker compose down -v", "docker ps"),
        ("`docker compose down -v` wipes the seed data.", "docker-compose down -v", "docker ps"),
        ("gradle publish needs the VPN.", "./gradlew :shop:api:publish", "./gradlew :shop:api:test"),
        ("`vitest run` hangs without --pool=forks.", "pnpm -C web exec vitest run", "pnpm -C web exec tsc"),
    ],
)
def test_a_command_is_found_behind_flags_and_wrappers(memory, note, command, other):
    memory.remember(note)
    assert note in before(command)
    assert before(other) == ""


def test_an_old_handoff_answers_no_prompt(memory, at):
    memory.sleep("Moved the kiln scheduler to the glaze queue")
    at("2026-09-01T10:00")
    memory.sleep("Paid the rent")
    assert ask("can the kiln scheduler use the glaze queue?") == ""


@pytest.mark.parametrize(
    "typed", ["- Ищу новую работу\n  - Приватно: да\n", "---\nлично: да\n---\n\n- Ищу новую работу\n"]
)
def test_a_private_mark_typed_in_russian_holds(memory, typed):
    write(memory, "topics/plans.md", typed)
    write(memory, "topics/post.md", "- Акт\n  - лично: передать директору\n")
    assert [hit.private for hit in memory.recall("работу").hits] == [True]
    assert [hit.private for hit in memory.recall("директору").hits] == [False]


def test_a_focus_on_a_personal_task_is_refused_with_the_cause(memory):
    task = as_json("task", "add", "--personal", "Renew the passport")
    assert "outside this project's memory" in yamem("focus", "push", task["id"], code=1).stderr


@pytest.mark.parametrize(
    ("note", "output"),
    [
        ("The LOCATION column is filled in.", "Error: locator.click: strict mode violation"),
        ("Orders failed with SQLSTATE 42P05 behind the pooler.", "ERROR: syntax error (SQLSTATE 42601)"),
        ("Gradle died on a class file of major version 67.", "Gradle failed: these files have violations"),
    ],
)
def test_a_word_that_many_errors_have_brings_no_cure(office, memory, note, output):
    memory.log(note)
    assert after_failure("make check", output) == ""


def test_a_builds_last_line_is_no_error_of_its_own(memory):
    memory.log("PKIX path building failed in Gradle, until the root CA was imported")
    assert after_failure("./gradlew test", "e: Unresolved reference 'days'.\nBUILD FAILED in 9s") == ""
    assert "root CA" in after_failure("./gradlew test", "PKIX path building failed\nBUILD FAILED in 9s")


def test_makes_own_complaint_is_an_error(memory):
    memory.log("make said missing separator: the editor had turned a tab into spaces")
    assert "a tab" in after_failure("make", "Makefile:42: *** missing separator.  Stop.")


def test_a_class_names_its_file(memory):
    memory.remember("The sort in WaitlistMatcher is by date on purpose.")
    given = {"tool_name": "Edit", "tool_input": {"file_path": "app/waitlist_matcher.rb"}}
    assert "on purpose" in told(hook("claude", "tool", **given))
