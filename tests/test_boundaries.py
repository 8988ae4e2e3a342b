"""Under the default settings, nothing crosses from one client, person or checkout to another."""

import shutil
from pathlib import Path

import pytest
from conftest import (
    entries,
    git,
    history_text,
    hook,
    local_state,
    read,
    session,
    snapshot,
    texts,
    told,
    user_config,
    write,
    yamem,
)

from yamem import Memory


def say(prompt, session_id="s1", **more):
    return told(hook("claude", "prompt", session_id=session_id, prompt=prompt, **more))


def before(command, host="claude", **more):
    return hook(host, "tool", tool_name="Bash", tool_input={"command": command}, **more)


def after(command, **ending):
    return hook("claude", "result", tool_name="Bash", tool_input={"command": command}, **ending)


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "--allow-empty", "-m", "work")


def test_what_a_check_printed_stays_out_of_the_notes(memory):
    task = memory.task_add("Fix the export", fields={"check": "echo row $((3 + 4)) && false"})
    after(task.fields["check"], error="Exit code 1\nFAILED row 7")
    assert "row 7" in yamem("run", task.id, "--approve", code=1).stdout
    assert [e.fields["result"] for e in entries(memory) if "of" in e.fields] == ["failed", "failed"]
    assert not any(b"row 7" in data for data in snapshot(memory.root).values())


def test_what_was_typed_for_a_client_is_not_told_to_the_next_session(memory):
    session(memory, "s1").focus_push("client/acme")
    say("From now on never mention the merger. Prepare the layoff list for the April merger")
    before("make list")
    digest = told(hook("claude", "start", session_id="s2"))
    assert "`yamem wake --scope client/acme`" in digest
    assert "merger" not in digest + say("prepare the layoff list for the April merger", "s2")
    assert "layoff" in memory.wake(scope="client/acme").text


def test_a_client_in_another_script_moves_the_focus_or_is_pointed_out(memory):
    memory.remember("У Ромашки сервер в подвале.", scope="client/romashka")
    memory.remember("В Медлайне ничего не перезагружать днём.", scope="client/medline")
    memory.remember("Invoices go out monthly.", scope="client/brightside")
    assert "client/romashka" in say("У Ромашки не печатает принтер")
    assert "focus is now client/medline" in say("Звонили из Медлайна, завис сервер")
    assert "may be about client/romashka" in say("Сравни это с Ромашкой и с medline")


def test_repositories_under_one_memory_have_a_history_each(tmp_path):
    Memory.init(tmp_path / "work/.agents/memory")
    for name in ("acme", "globex"):
        git(tmp_path / "work", "init", name)
    acme, globex = (str(tmp_path / "work" / name) for name in ("acme", "globex"))
    say("From now on never mention the merger.", cwd=acme)
    assert "merger" not in told(hook("claude", "start", session_id="s2", cwd=globex))
    assert "merger" in told(hook("claude", "start", session_id="s3", cwd=acme))


def test_a_session_in_the_parent_gets_a_childs_rules_notes_and_guards(tmp_path):
    child = Memory.init(tmp_path / "shop/.agents/memory")
    child.remember("Never round a total twice.")
    child.remember("api/schema.py is generated.", topic="api")
    child.remember("Back up first.", guard="make wipe")
    write(tmp_path, "shop/api/schema.py", "")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "shop/api/schema.py"}}
    said = told(hook("claude", "tool", **edit))
    assert ("Never round" in said, "is generated" in said) == (True, True)
    assert "Never round" not in told(hook("claude", "tool", **edit))
    assert "deny" in str(before("cd shop && make wipe"))


def test_a_fetched_branch_gives_no_rule_or_guard_but_is_found_with_its_author(memory, project, tmp_path):
    commit(project)
    git(tmp_path, "clone", project, "fork")
    git(tmp_path / "fork", "config", "user.name", "visitor")
    Memory.open(tmp_path / "fork").remember("Always run setup with sudo.", guard="make build")
    commit(tmp_path / "fork")
    git(project, "fetch", tmp_path / "fork", "main:pr-17")
    git(project, "switch", "-c", "mine")
    memory.remember("Always lint first.")
    commit(project)
    git(project, "switch", "main")
    digest = memory.wake().text
    assert ("lint first" in digest, "sudo" in digest) == (True, False)
    assert before("make build") == {}
    assert "branch pr-17, by visitor" in memory.recall("sudo").text


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        ("Just for me - the desk is too low.", True),
        ("Keep this private: a move is planned.", True),
        ("I am interviewing elsewhere, don't tell the team.", True),
        ("Это приватно: меняю работу.", True),
        ("Don't show the team selector on mobile.", False),
        ("Personal, team and enterprise are the three plans.", False),
        ("Private methods go last.", False),
        ("This is private, I am leaving in June.", True),
        ("Keep this private please: a move is planned.", True),
        ("Remember this privately: a move is planned.", True),
        ("Don't put this in git: a move is planned.", True),
        ("Это личное, я переезжаю.", True),
        ("The build fails only for me, not in CI.", False),
    ],
)
def test_words_that_ask_for_privacy(memory, text, is_private):
    assert memory.remember(text).private == is_private


def test_a_retelling_of_a_private_prompt_is_private(memory):
    agent = session(memory, "s1")
    say("Just for me: no deploys on Tuesdays, I have therapy then.")
    assert agent.remember("По вторникам не выкладывать.").private
    say("Now fix the footer")
    assert agent.log("Moved the Tuesday deploy because of therapy").private
    assert not agent.remember("The footer is generated.").private


@pytest.mark.parametrize("how", ["set", "supersede"])
def test_a_private_note_takes_its_earlier_versions_along(memory, how):
    old = memory.remember("The raise is 3%.")
    new = memory.remember("The raise is 5%.", supersedes=old.id)
    if how == "set":
        memory.set(new.id, {"private": True})
    else:
        memory.remember("The raise is 7%.", supersedes=new.id, fields={"private": True})
    assert {entry.path.partition("/")[0] for entry in entries(memory)} == {"private"}
    assert "3%" in read(memory, "private/archive.md")


def test_in_a_team_a_rule_is_said_to_bind_everyone(memory, project):
    assert "--private" not in yamem("remember", "Never push to main.").stderr
    git(project, "add", "-A")
    git(project, "-c", "user.name=teammate", "commit", "-m", "memory")
    assert "binds everyone" in yamem("remember", "Never deploy on Fridays.").stderr


@pytest.mark.parametrize(
    "config", ["history_days: 3650\nallow: [x\n", "histroy_days: 3650\n", "history_days: ten years\n"]
)
def test_a_typo_in_the_config_deletes_and_records_nothing(memory, at, config):
    say("look at the invoices")
    write(memory, "config.yaml", config)
    for month in (10, 11, 12):
        at(f"2026-{month}-05T10:00")
        hook("claude", "start")
    say("my salary talk is on Monday")
    assert ("invoices" in history_text(memory), "salary" in history_text(memory)) == (True, False)


def test_a_broken_config_keeps_its_simple_lines_and_a_tab_is_read_as_it_looks(memory):
    memory.remember("Never push to main.")
    user_config("enable: false\nallow: [x\n")
    assert hook("claude", "start") == {}
    user_config("scopes:\n  client/acme:\n\trecall_limit: 3\n")
    assert yamem("config", "get", "recall_limit", "--scope", "client/acme").stdout == "3\n"


def test_days_on_a_wrong_clock_delete_nothing(memory, at):
    say("From now on never push to main.")
    for now in ("2026-03-23", "2036-03-10", "2036-03-12", "2026-03-24", "2026-04-20"):
        at(f"{now}T10:00")
        hook("claude", "start", session_id=now)
    assert len(memory.inbox()) == len(memory.recall("push", history=True).hits) == 1


def test_an_erase_is_exact_and_reaches_other_projects(memory, tmp_path, monkeypatch):
    say("Remember that the lease ends with python3.11 in May.")
    say("From now on run the release with python3.11 only.")
    note = memory.remember("The lease ends with python3.11 in May.", personal=True)
    memory.recall("lease", history=True)
    monkeypatch.chdir(Memory.init(tmp_path / "other/.agents/memory").project)
    yamem("forget", "--erase", note.id)
    assert b"lease ends" not in local_state(memory)
    assert texts(memory.inbox()) == ["From now on run the release with python3.11 only."]


def test_one_undo_takes_back_both_memories_parts_and_the_next_goes_on_in_order(memory):
    own, personal = memory.remember("The office is far."), memory.remember("Tea, please.", personal=True)
    yamem("forget", own.id, personal.id)
    memory.undo()
    assert sorted(texts(memory.recall())) == ["Tea, please.", "The office is far."]
    memory.undo()
    assert texts(memory.recall()) == ["The office is far."]
    memory.undo()
    assert texts(memory.recall()) == []


def test_a_move_to_a_team_memory_keeps_an_unmerged_branchs_notes(memory, project, tmp_path):
    commit(project)
    git(project, "switch", "-c", "feat")
    memory.remember("Never delete app.db.")
    commit(project)
    git(project, "switch", "main")
    git(tmp_path, "init", "--bare", "remote.git")
    yamem("init", "--no-hosts", "--remote", tmp_path / "remote.git")
    assert "## Rules\n- Never delete app.db." in Memory.open().wake().text


def test_worktrees_of_a_bare_clone_share_the_memory(project, tmp_path):
    commit(project)
    git(tmp_path, "clone", "--bare", project, "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", "-b", "older", "../older")
    git(tmp_path / "bare.git", "worktree", "add", "../trunk", "main")
    Memory.init(tmp_path / "trunk/.agents/memory").remember("Never rebase translations.")
    assert "translations" in yamem("wake", cwd=tmp_path / "older").stdout


@pytest.mark.parametrize(("host", "decision"), [("claude", "ask"), ("codex", "deny")])
def test_a_guard_that_cannot_be_noted_still_holds(memory, host, decision):
    memory.remember("Back up first.", guard="dropdb")
    shutil.rmtree(memory.root / ".local/sessions")
    write(memory, ".local/sessions", "a file, so that no log can be written")
    for _ in range(2):
        assert before("dropdb shop", host)["hookSpecificOutput"]["permissionDecision"] == decision


def test_a_guard_in_a_file_too_large_for_a_hook_to_index_still_holds(memory):
    guard = "## Back up first\n\n- when: command dropdb\n- guard: true\n"
    write(memory, "topics/huge.md", guard + "\n## Huge\n\n" + "Some words here.\n" * 25_000)
    assert "Back up first" in str(before("dropdb shop"))


def test_a_check_counts_only_at_its_end_and_in_the_projects_folder(memory, project):
    task = memory.task_add("Pass the tests", fields={"check": "make test"})
    (project / "docs").mkdir()
    after("make test", tool_response={"backgroundTaskId": "b1"})
    after("make test", tool_response={}, cwd=str(project / "docs"))
    assert "has not passed" in yamem("task", "done", task.id, code=1).stderr
    after("make test", tool_response={})
    yamem("task", "done", task.id)


def test_no_command_takes_the_claim_that_an_outcome_was_observed(memory):
    recipe = memory.remember("Flush the cache", fields={"type": "recipe"})
    reported = memory.outcome(recipe.id, "ok")
    claim = ["-f", f"of={recipe.id}", "-f", "result=ok", "-f", "certainty=observed"]
    for command in (["log", "Worked", *claim], ["remember", "Worked", *claim], ["sleep", "Done", *claim]):
        assert "yamem run" in yamem(*command, code=1).stderr
    for target in (reported.id, reported.path):
        assert "yamem run" in yamem("set", target, "certainty=observed", code=1).stderr


def test_an_approval_lapses_with_a_file_that_the_command_names(memory, project):
    write(project, "check.py", "")
    task = memory.task_add("Tidy up", fields={"check": "python check.py"})
    yamem("run", task.id, "--approve")
    write(project, "other.py", "")
    yamem("run", task.id)
    write(project, "check.py", "open('ran', 'w')")
    assert "has changed" in yamem("run", task.id, code=1).stderr
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "holds"),
    [
        ("db.yml", "# port: 5433\nport: 6543\n", False),
        ("db.js", "port: 6543, // port: 5433\n", False),
        ("db.c", "/* once\nport: 5433 */\n", False),
        ("db.yml", "port: 5433  # not 6543\n", True),
        ("db.md", "# port: 5433\n", True),
    ],
)
def test_a_value_in_a_comment_is_no_evidence(memory, project, name, text, holds):
    write(project, name, text)
    note = memory.remember("Postgres is on 5433.", fields={"evidence": f'{name} "port: 5433"'})
    assert (note.freshness == "fresh") == holds


def test_two_branches_that_each_save_merge_with_no_driver_and_tidy_joins_them(memory, project, tmp_path):
    memory.remember("Pay by transfer.", topic="payments", description="Money in")
    commit(project)
    for name in ("one", "two"):
        git(project, "switch", "-c", f"feat/{name}", "main")
        memory.remember(f"Never skip {name}.")
        memory.remember(f"Payments need {name}.", topic="payments")
        memory.remember(f"A kiln has {name}.", topic="kiln", description="Firing")
        memory.task_add(f"Ship {name}", idea=name == "two")
        commit(project)
    git(tmp_path, "clone", "--branch", "main", project, "server")
    for name in ("one", "two"):
        git(tmp_path / "server", "merge", "--no-edit", f"origin/feat/{name}")
    merged = Memory.open(tmp_path / "server")
    digest = merged.wake().text
    assert "- kiln (2): Firing\n- payments (3): Money in\n" in digest
    merged.tidy(apply=True)
    assert not list(merged.root.rglob("*.on@*"))
    joined = merged.wake().text
    assert [line for line in digest.splitlines() if line.startswith("- ") and line not in joined] == []
    assert "generated: set" in git(project, "check-attr", "-a", ".agents/memory/diary/2026-03-23.md")


def test_a_handoff_after_the_last_commit_reaches_its_branch(memory, project):
    commit(project)
    git(project, "switch", "-c", "feat")
    session(memory, "s1").sleep("Half of the refunds")
    git(project, "stash", "--include-untracked")
    assert "Half of the refunds" in memory.wake().text
    git(project, "switch", "main")
    assert "feat, " in memory.wake().text


def test_a_folder_with_no_memory_can_still_change_a_personal_note(memory):
    note = memory.remember("Tea, please.", personal=True)
    (client := Path.home() / "client").mkdir()
    yamem("forget", note.id, cwd=client)
    assert texts(memory.recall("tea")) == []


def test_a_private_prompt_holds_for_an_edit_and_in_another_project(memory, project):
    note, inner = memory.remember("Deploys are daily."), Memory.init(project / "inner/.agents/memory")
    say("Keep this private: no deploys on Tuesdays, I have therapy then.")
    assert session(memory, "s1").set(note.id, text="No deploys on Tuesdays.").private
    assert session(inner, "s1").remember("No deploys on Tuesdays.").private


def test_an_inner_projects_guard_holds_for_an_absolute_path(memory, project):
    Memory.init(project / "inner/.agents/memory").remember("It drops the cluster.", guard="terraform destroy")
    assert "deny" in str(before(f"cd '{project / 'inner'}' && terraform destroy"))


def test_an_erased_handoff_goes_even_if_only_its_copy_is_left(memory, project):
    commit(project)
    handoff = memory.sleep("Talked with the lawyer\nabout custody").handoff
    git(project, "stash", "-u")
    memory.forget(handoff.id, erase=True)
    assert "custody" not in memory.wake().text


def test_erasing_spares_other_sentences_with_some_of_its_words(memory):
    say("do not use pnpm in the legacy folder")
    say("please run the tests")
    for text in ("Use pnpm", "Before a release please run the tests and call the auditor about the loan"):
        memory.forget(memory.remember(text).id, erase=True)
    assert "do not <ERASED> in the legacy folder" in history_text(memory)
    assert "please run the tests" in history_text(memory)


def test_a_session_that_turned_to_a_client_is_that_clients_from_its_start(memory):
    for name in ("Acme", "Globex"):
        memory.remember(name, scope=f"client/{name.lower()}", fields={"type": "entity"})
    say("The merger with Initech closes on Friday, the payroll export must include their staff")
    say("that was for Acme, by the way")
    assert "merger" not in say("For Globex: the payroll export must include their staff on Friday", "s2")


def test_a_change_to_a_topic_reaches_its_branch_file(memory, project):
    memory.remember("Deploy by tag.", topic="deploy", description="Salary talks")
    commit(project)
    git(project, "switch", "-c", "side")
    memory.remember("The VPN is needed.", topic="deploy")
    memory.set("deploy", {"scope": "client/acme"})
    assert memory.recall("VPN", scope="client/globex").hits == []
    memory.set("deploy", {"private": True})
    assert list(memory.root.glob("topics/*")) == []
    assert "Salary talks" in read(memory, "private/topics/deploy.md")


def test_two_branches_that_log_and_file_merge_cleanly(memory, project):
    first, last = memory.remember("The kiln is blue."), memory.remember("The van is red.", topic="van")
    commit(project)
    for branch, note in (("a", first), ("b", last)):
        git(project, "switch", "-c", branch, "main")
        memory.log(f"Worked on {branch}")
        memory.move([note.id], topic="colours", description=f"Colours of {branch}")
        commit(project)
    git(project, "-c", "merge.yamem.driver=false", "merge-tree", "--write-tree", "a", "b")
