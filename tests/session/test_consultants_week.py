"""One person's projects, branches and team."""

import os
from pathlib import Path

import pytest
from conftest import as_json, git, hook, read, snapshot, texts, told, write, yamem

from yamem import Memory


def commit(folder, message="notes", author="tester"):
    git(folder, "add", "-A")
    git(folder, "-c", f"user.name={author}", "commit", "--allow-empty", "-m", message)


def before(command, session_id="s1"):
    return told(
        hook("claude", "tool", session_id=session_id, tool_name="Bash", tool_input={"command": command})
    )


def all_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_a_week_with_three_clients_two_worktrees_two_machines_and_a_teammate(tmp_path, monkeypatch, at):
    for name in ("personal.git", "acme.git"):
        git(tmp_path, "init", "--bare", name)
    yamem("init", "--personal", "--remote", tmp_path / "personal.git")
    clients = {name: tmp_path / name for name in ("acme", "globex", "initech")}
    for name, folder in clients.items():  # Monday
        git(tmp_path, "init", name)
        yamem("init", "--no-hosts", cwd=folder)
        yamem("task", "add", f"Invoice {name}", cwd=folder)
        yamem("remember", f"The {name} ledger closes on the fifth.", cwd=folder)
        commit(folder)
    acme, globex = clients["acme"], clients["globex"]
    yamem("remember", "--personal", "Answer in Russian.", cwd=acme)
    yamem("remember", "My hourly rate here is secret-ish.", "-f", "private=true", cwd=acme)
    digest = yamem("wake", cwd=globex).stdout
    assert "- Answer in Russian. (personal)" in digest
    assert "acme" not in digest + yamem("recall", "ledger", cwd=globex).stdout
    listed = yamem("task", "list", "--everywhere", cwd=tmp_path).stdout
    assert all(f"Invoice {name} (project {name})" in listed for name in clients)
    assert {
        hit["fields"]["origin"] for hit in as_json("recall", "--everywhere", "ledger", cwd=acme)["hits"]
    } == {f"project {name}" for name in clients}

    at("2026-03-24T10:00")
    git(acme, "worktree", "add", "-b", "audit", tmp_path / "acme-audit")
    yamem("remember", "Never edit closed periods.", cwd=tmp_path / "acme-audit")
    assert "- Never edit closed periods. (branch audit)" in yamem("wake", cwd=acme).stdout
    commit(tmp_path / "acme-audit")
    git(acme, "merge", "audit")
    assert yamem("wake", cwd=acme).stdout.count("closed periods") == 1

    at("2026-03-25T10:00")
    git(acme, "push", tmp_path / "acme.git", "main")
    git(tmp_path, "clone", "acme.git", "mate")
    yamem("remember", "Always attach the bank statement.", cwd=tmp_path / "mate")
    commit(tmp_path / "mate", author="teammate")
    git(acme, "pull", tmp_path / "mate", "main")
    digest = yamem("wake", cwd=acme).stdout
    assert "## New from teammates\n- teammate: Always attach the bank statement." in digest
    assert "- Always attach the bank statement. (by teammate)" in digest
    assert "- Never edit closed periods. (by tester)" in digest
    assert "New from teammates" not in yamem("wake", cwd=acme).stdout

    at("2026-03-27T10:00")
    yamem("sync", cwd=globex)
    laptop = write(tmp_path, "laptop/.gitconfig", (Path.home() / ".gitconfig").read_text()).parent
    monkeypatch.setenv("HOME", str(laptop))
    monkeypatch.setenv("USERPROFILE", str(laptop))
    yamem("init", "--personal", "--remote", tmp_path / "personal.git")
    assert "Answer in Russian" in yamem("wake", cwd=globex).stdout
    shared, personal = (git(tmp_path / name, "log", "--all", "-p") for name in ("acme.git", "personal.git"))
    assert [word for word in ("Russian", "hourly", "globex") if word in shared] == []
    assert [word for word in ("ledger", "hourly", "Invoice") if word in personal] == []
    assert b"Russian" not in all_bytes(acme / ".agents")


def test_personal_notes_fire_and_their_ids_are_found(memory):
    note = memory.remember("terraform apply needs my VPN.", personal=True)
    task = memory.task_add("Renew the passport", personal=True)
    assert "(personal" in before("terraform apply")
    assert memory.show(note.id).entry.text == note.text
    memory.set(note.id, text="terraform apply needs my token.")
    memory.undo()
    assert texts(memory.recall("terraform")) == [note.text]
    assert texts(memory.task_list()) == [task.text]
    memory.task_done(task.id)
    assert "passport" in read(Memory.open_personal(), "archive.md")
    assert b"passport" not in all_bytes(memory.root)


def test_a_personal_rule_stays_beside_the_projects_opposite_one(memory):
    personal = memory.remember("Always squash commits.", personal=True)
    own = memory.remember("Never squash commits.")
    digest = memory.wake().text
    assert "The project's notes win over personal ones." in digest
    assert f"- Never squash commits. (2026-03-23 · compare [{personal.id}])" in digest
    assert f"- Always squash commits. (personal · 2026-03-23 · compare [{own.id}])" in digest


@pytest.fixture
def branched(memory, project):
    memory.remember("The kiln is red.")
    commit(project)
    git(project, "switch", "-c", "feat/x")
    memory.remember("Never run `make wipe` here.")
    memory.remember("Glaze cracks\n\nCool it slowly.", fields={"type": "lesson"})
    memory.task_add("Buy clay")
    commit(project)
    git(project, "switch", "main")
    return memory


def test_another_branchs_notes_are_found_and_labelled(branched, project):
    files = snapshot(project)
    assert "branch feat/x" in before("make wipe")
    for word in ("glaze", "clay"):
        (hit,) = branched.recall(word).hits
        assert hit.fields["origin"] == "branch feat/x"
    assert "on the branch feat/x" in yamem("task", "done", hit.id, code=1).stderr
    assert snapshot(project) == files
    branched.forget(hit.id)
    assert branched.recall("clay").hits == []


def test_nothing_comes_back_or_shows_twice_after_a_squash(branched, project):
    git(project, "merge", "--squash", "feat/x")
    assert len(branched.recall("wipe").hits) == 1
    commit(project)
    branched.tidy(apply=True)
    write(branched, "MEMORY.md", "- Never run `make wipe` on Mondays.\n")
    commit(project)
    assert texts(branched.recall("wipe kiln")) == ["Never run `make wipe` on Mondays."]


def test_what_a_merge_left_out_stays_out_when_its_branch_goes_on(branched, project):
    git(project, "merge", "-s", "ours", "-m", "without its notes", "feat/x")
    git(project, "switch", "feat/x")
    branched.task_add("Hire a potter")
    commit(project)
    git(project, "switch", "main")
    assert texts(branched.recall("wipe potter")) == ["Hire a potter"]


@pytest.mark.parametrize("path", ["topics/печь/new.md", "local/MEMORY.md", "banks/local/topics/new.md"])
def test_branches_are_read_in_every_layout_and_in_a_subfolder(project, path):
    root = project / "service/.agents/memory"
    write(root, path.replace("new", "old"), "## Notes\n\n- The clay is red.\n")
    commit(project)
    git(project, "switch", "-c", "side")
    write(root, path, "## Notes\n\n- The kiln is blue.\n")
    commit(project)
    git(project, "switch", "main")
    git(project, "pack-refs", "--all")
    assert [hit.fields["origin"] for hit in Memory.open(root).recall("kiln").hits] == ["branch side"]


def test_the_empty_git_folder_of_codexs_sandbox_hides_no_branch(branched):
    (branched.root / ".git").mkdir()
    assert len(branched.recall("wipe").hits) == 1


def test_an_erased_note_leaves_the_other_worktrees_too(memory, project, tmp_path):
    commit(project)
    git(project, "worktree", "add", "-b", "side", tmp_path / "side")
    note = memory.remember("The safe is behind the marmalade.")
    commit(project)
    git(project, "branch", "old")
    side = Memory.open(tmp_path / "side")
    assert texts(side.recall("marmalade")) == [note.text]
    memory.forget(note.id, erase=True)
    assert b"marmalade" not in all_bytes(side.root)
    assert side.recall("marmalade").hits == []


def test_a_write_that_lands_in_the_personal_memory_says_so(memory):
    warning = "personal memory, which every project reads"
    saved = yamem("remember", "--personal", "My desk is by the window.")
    assert warning in saved.stderr
    assert warning not in yamem("remember", "The kiln is blue.").stderr
    assert warning in yamem("remember", "My desk is upstairs.", "--supersedes", saved.stdout.strip()).stderr
    (client := Path.home() / "client").mkdir()
    for command in (["remember"], ["log"], ["sleep"], ["task", "add"]):
        refusal = yamem(*command, "Their router is old.", cwd=client, code=1).stderr
        assert ("`yamem init`" in refusal, "`--personal`" in refusal) == (True, True)
    assert "router" not in memory.recall("router").text
    assert warning in yamem("remember", "--personal", "I like tea.", cwd=client).stderr


def test_git_tells_of_hand_edits_and_versions(memory, project):
    write(memory, "MEMORY.md", "- The kiln fires at 900 degrees.\n  - created: 2020-01-01\n")
    commit(project)
    write(memory, "MEMORY.md", "- The kiln fires at 950 degrees.\n  - created: 2020-01-01\n")
    commit(project, author="teammate")
    assert "950" in memory.review().text
    assert [(v["author"], v["text"][-12:-9]) for v in as_json("show", "kiln fires", "--log")] == [
        ("teammate", "950"),
        ("tester", "900"),
    ]


def test_only_a_reworded_note_counts_as_edited_among_many_commits(memory, project, monkeypatch):
    notes = ["- The kiln fires at 900 degrees.\n", "- Glaze dries overnight.\n", "- Clay comes monthly.\n"]
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-05 10:00")
    for count in (2, 3):
        write(memory, "MEMORY.md", "".join(notes[:count]))
        commit(project, author=f"potter{count}")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-22 10:00")
    write(memory, "MEMORY.md", notes[0].replace("900", "950") + notes[1])
    write(memory, "topics/clay.md", notes[2])
    commit(project, author="teammate")
    write(memory, "MEMORY.md", read(memory, "MEMORY.md") + "- Soon.\n  - created: 22.03.2026\n")
    commit(project)
    sections = memory.review().sections
    assert [item.text for item in sections["changed"] + sections["added"]] == [
        "The kiln fires at 950 degrees.",
        "Soon.",
    ]
    assert [version.author for version in memory.versions("kiln fires")] == ["teammate", "potter2"]


def test_a_fresh_clone_is_told_how_to_join(project):
    write(project, ".agents/memory.remote", "url: origin\n")
    assert "`yamem init`" in told(hook("claude", "start"))


def test_included_docs_are_read_in_place(memory, project, tmp_path):
    write(project, "docs/adr/1.md", "# Queues\n\n## Decision\n\nNever run `celery purge` in production.\n")
    write(project, "docs/adr/old/2.md", "## Celery was chosen\n")
    write(project, "docs/other.md", "## Celery elsewhere\n")
    write(tmp_path, "outside/a.md", "## Celery outside\n")
    if os.name != "nt":
        (project / "docs/adr/link").symlink_to(tmp_path / "outside")
    write(memory, "config.yaml", "include: [docs/adr/**, ../outside/*.md]\nexclude: [docs/adr/old]\n")
    (hit,) = memory.recall("celery").hits
    assert hit.path == "docs/adr/1.md"
    assert "docs/adr/1.md" in before("celery purge")
    assert "leads out of the project" in memory.wake().text
    assert "only reads" in yamem("forget", hit.id, code=1).stderr
    assert not (project / ".local").exists()


def test_nothing_shows_twice_after_a_rebase(branched, project):
    git(project, "branch", "before-rebase", "feat/x")
    write(project, "other.txt", "x")
    commit(project)
    git(project, "rebase", "main", "feat/x")
    assert len(branched.recall("wipe").hits) == 1
    git(project, "switch", "main")
    assert len(branched.recall("wipe").hits) == 1
