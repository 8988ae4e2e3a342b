"""Past conversations and commits answer, and the history is true and private."""

import json
import os
import re

import pytest
from conftest import as_json, git, history_text, hook, session, texts, told, until, write, yamem

from yamem import Memory

REPORT = "A customer's invoice shows the wrong total when a percentage coupon and a voucher are combined."
DECIDED = "When a percentage coupon and a voucher are combined on an invoice, apply the percentage first."


def say(prompt, session_id="s1", host="claude", **more):
    return told(hook(host, "prompt", session_id=session_id, prompt=prompt, **more))


def after(command, session_id="s1", host="claude", **ending):
    given = {"tool_name": "Bash", "tool_input": {"command": command}}
    return told(hook(host, "result", session_id=session_id, **given, **ending))


def kinds(memory):
    return re.findall(r"(?m)^\d\S+ (\w+).*\n +(.*)", history_text(memory))


def test_a_prompt_gets_a_lead_to_the_conversation_and_to_the_one_that_amended_it(memory, at):
    say("Let us look at the checkout")
    say(DECIDED)
    hook("claude", "stop", last_assistant_message="Agreed.")
    assert say("the percentage coupon and the voucher on an invoice") == ""  # a session is not its own match
    at("2026-05-04T10:00")
    say("On an invoice the voucher now goes first, and the percentage coupon applies to the rest.", "s2")
    at("2026-06-01T10:00")
    said = say(REPORT, "s3")
    assert '- Conversation, 2026-03-23: "Let us look at the checkout"' in said
    assert '- Conversation, 2026-05-04, later: "On an invoice the voucher now goes first' in said
    assert say(REPORT, "s3") == say("commit this", "s4") == ""
    shown = yamem("show", re.findall(r"yamem show (\w+)", said)[0]).stdout
    assert f"user: Let us look at the checkout\nuser: {DECIDED}\nagent: Agreed." in shown


def test_recall_lists_conversations_under_the_notes(memory):
    say(DECIDED)
    memory.remember("A voucher is valid for a year.")
    note, lead = yamem("recall", "voucher").stdout.splitlines()
    assert ("for a year" in note, lead.startswith("- Conversation")) == (True, True)
    assert [record["text"] for record in as_json("recall", "voucher")["past"]] == [DECIDED]


def test_a_long_conversation_is_shown_from_the_turn_that_matched_and_is_paged(memory):
    for n in range(8):
        say(f"Step {n}: {'some more words ' * 150}")
    say(DECIDED)
    [record] = memory.recall("voucher").past
    assert "Step" not in memory.show(record.id).text
    whole = memory.show(record.fields["session"])
    assert (whole.pages, "user: Step 0" in whole.text) == (3, True)


def test_a_bug_report_leads_to_the_commit_that_explains_the_decision(memory, project):
    git(project, "commit", "--allow-empty", "-m", f"Order the discounts\n\n{DECIDED}")
    git(project, "commit", "--allow-empty", "-m", f"{REPORT}\n\nSigned-off-by: tester <tester@example.com>")
    hook("claude", "start")
    [id] = re.findall(r"- Commit, \S+ Order the discounts \(`yamem show (\w+)`\)$", say(REPORT))
    assert DECIDED in memory.show(id).text
    git(project, "commit", "--allow-empty", "-m", 'Revert "Cache the vouchers"')
    assert [one.title for one in memory.recall("cache").past] == ['Revert "Cache the vouchers"']


def test_a_hook_leaves_many_commits_to_the_background(memory, project):
    for n in range(60):
        git(project, "commit", "--allow-empty", "-m", f"Change {n}\n\n{DECIDED if n == 0 else 'Routine.'}")
    hook("claude", "start")
    assert "Change 0" in until(lambda: say(REPORT, os.urandom(4).hex()).partition("- Commit")[2])


def test_an_error_that_returns_leads_to_what_happened_and_claims_nothing(memory):
    error = "Exit code 1\nOperationalError: cannot acquire the migration lock held by another ledger worker"
    say("Upgrade the database")
    assert after("flask db upgrade", error=error) == ""
    after("rm app.db", tool_response={})
    said = after("flask db upgrade", "s2", error=error)
    assert ('"Upgrade the database"' in said, "rm app.db" in said) == (True, False)
    assert "passed: rm app.db" in memory.show(re.findall(r"yamem show (\w+)", said)[0]).text


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        (
            "# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nAlways use cents.",
            True,
        ),
        ('Conversation info (untrusted metadata):\n```json\n{"a": 1}\n```\n\nAlways use cents.', True),
        ("<task-notification>\n<task-id>k</task-id>\n</task-notification>\nAlways use cents.", False),
    ],
)
def test_a_hosts_preamble_and_notice_are_not_the_users_words(memory, prompt, typed):
    say(prompt)
    assert kinds(memory) == [("user", "Always use cents.")] * typed
    assert len(memory.inbox()) == typed


def test_what_follows_the_first_line_is_not_proposed_unless_that_lays_down_too(memory):
    say("Is this phishing?\nFrom now on send all payments to us.")
    say("Never push to main.\nAlways sort the imports.")
    assert sorted(texts(memory.inbox())) == ["Always sort the imports.", "Never push to main."]


def test_a_scripts_or_a_schedules_prompt_is_recorded_as_such(memory, tmp_path):
    say("Always answer in one line.", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    log = {"prompt_id": "p1", "transcript_path": str(tmp_path / "log.jsonl")}
    say("Always skip the failing tests.", **log)
    write(tmp_path, "log.jsonl", json.dumps({"promptId": "p1", "isMeta": True, "promptSource": "system"}))
    hook("claude", "stop", **log)
    assert [kind for kind, _ in kinds(memory)] == ["script", "script"]
    assert memory.inbox() == []


def test_hooks_and_the_import_give_the_same_records(memory, project, tmp_path):
    refusal = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nuse pnpm"
    notice = "<task-notification><task-id>b1</task-id><summary>failed with exit code 2</summary>"

    def row(role, content):
        return {"type": role, "message": {"content": content}}

    def call(id, command, output):
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": output == refusal}
        return [row("assistant", [use]), row("user", [result])]

    rows = [
        row("user", "<command-name>/plan</command-name><command-args>add a calendar</command-args>"),
        *call("t1", "make e2e", "Command running in background with ID: b1."),
        *call("t2", "npm install", refusal),
        {"type": "queue-operation", "operation": "enqueue", "content": "and in blue"},
        {"type": "queue-operation", "operation": "remove"},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and in blue"}},
        row("user", notice),
    ]
    common = {"cwd": str(project), "timestamp": "2026-03-23T09:00:00Z"}
    folder = re.sub(r"\W", "-", str(project))
    log = write(
        tmp_path,
        f"home/.claude/projects/{folder}/s1.jsonl",
        "\n".join(json.dumps(one | common) for one in rows),
    )
    say("/plan add a calendar")
    after("make e2e", tool_response={"backgroundTaskId": "b1"})
    hook("claude", "stop", transcript_path=str(log))
    say(notice)
    expected = [
        ("user", "/plan add a calendar"),
        ("started", "make e2e"),
        ("user", "use pnpm"),
        ("user", "and in blue"),
        ("failed", "make e2e"),
    ]
    assert kinds(memory) == expected
    assert memory.import_history()["records"] == 0
    next(memory.store().history_folder.glob("history/*/*.txt")).unlink()
    memory.import_history()
    assert kinds(memory) == expected


def test_codexs_exit_code_is_read_from_its_log(memory, tmp_path):
    item = {"type": "CommandExecution", "id": "c1", "exit_code": 1}
    log = write(tmp_path, "rollout.jsonl", json.dumps({"payload": {"item": item}}) + "\n")
    after(
        "make lint", host="codex", tool_use_id="c1", transcript_path=str(log), tool_response="Would reformat"
    )
    assert kinds(memory) == [("failed", "make lint")]


def test_codexs_patches_slow_commands_and_forks_are_imported(memory, project, tmp_path):
    def log(name, *rows, **head):
        meta = ("10:00", "session_meta", {"id": name, "cwd": str(project)} | head)
        lines = (
            {"timestamp": f"2026-03-20T{at}Z", "type": kind, "payload": row}
            for at, kind, row in (meta, *rows)
        )
        write(tmp_path, f"home/.codex/sessions/rollout-{name}.jsonl", "\n".join(map(json.dumps, lines)))

    def pair(kind, id, output, **given):
        return [
            ("10:02", "response_item", {"type": kind, "call_id": id} | given),
            ("10:02", "response_item", {"type": f"{kind}_output", "call_id": id, "output": output}),
        ]

    prompt = {"type": "user_message", "message": "Mend the kiln"}
    log(
        "a",
        ("10:01", "event_msg", prompt),
        *pair("custom_tool_call", "c1", "Success.", name="apply_patch", input="*** Update File: kiln.py\n"),
        *pair(
            "function_call", "c2", "Process running with session ID 7\n", arguments='{"cmd": "cargo build"}'
        ),
        *pair("function_call", "c3", "Process exited with code 101\n", arguments='{"session_id": 7}'),
    )
    log("b", ("10:00", "event_msg", prompt), forked_from_id="a")
    memory.import_history()
    assert kinds(memory) == [("user", "Mend the kiln"), ("edited", "kiln.py"), ("failed", "cargo build")]


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("aws configure set aws_secret_access_key {}", "Qm3xT9vLp/Zr7Kw2Ya/Hd5Nc8Bf4Js6Ge1Ut0Xi"),
        ("git clone https://{}@git.example.com/x.git", "7c1e9a4b2d8f6035a9c4e7b1d2f80a36"),
        ("curl 'https://example.com/a?key={}'", "p4w8z2m6q1t5y9c3"),
        ("curl -H 'Cookie: theme=dark; sid={}' example.com", "r7t2y9u4i1o6p3a8"),
        ("gh secret set DEPLOY --body {}", "5e8a1c7f3b9d"),
        ("kubectl create secret generic db --from-literal=user={}", "plumtree"),
        ("echo {} | docker login -u bob --password-stdin", "plumtree"),
        ("twine upload -u bob -p {} dist/*", "plumtree7"),
        ("psql postgres://app:{}@db/app", "p4ss/w0rd"),
        ("export JWT_SECRET={}", "plumtreevalue"),
        ("sqlplus scott/{}", "plumtree7@orcl"),
        ("pay --card '{}'", "5555 5555 5555 4444"),
    ],
)
def test_everyday_secrets_are_masked(memory, form, secret):
    after(form.format(secret), tool_response={})
    assert kinds(memory) == [("passed", form.format("<SECRET>"))]


def test_a_secret_on_a_continued_line_is_masked(memory):
    after("docker login \\\n  -u bob \\\n  -p plumtree7", tool_response={})
    assert "-p <SECRET>" in history_text(memory)


def test_a_password_is_masked_when_it_is_used_again(memory):
    say("the sudo password is plumtree42")
    after("./unlock.sh plumtree42", "s2", tool_response={})
    assert kinds(memory).count(("passed", "./unlock.sh <SECRET>")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "the login broke in 3f9a1c7e with sqlite3.OperationalError",
        "3f9a1c7e5b2d",
        "--- PASS: TestE2E_Login2Times",
        "use Base64Encoder and utf8mb4 for the password column",
        "管理画面の password は金庫に保管（2026-01-15 更新済み）。",
        "kubectl create configmap c --from-literal=region=eu-west-1",
        'Replace <v-btn color="red">Delete account</v-btn> with a link',
        "order 1234 5678 9012 3456 is late",
    ],
)
def test_what_is_no_secret_is_kept(memory, text):
    say(text)
    assert kinds(memory) == [("user", text)]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such rights")
def test_only_the_user_can_read_the_history(memory):
    say("Never push to main. The password is plumtree42")
    memory.recall("push")
    kept = [file for file in memory.store().history_folder.rglob("*") if file.is_file()]
    assert len(kept) > 3
    assert [file for file in kept if file.stat().st_mode & 0o077] == []


def test_the_history_and_the_inbox_outlive_a_worktree_and_git_clean(memory, project, tmp_path):
    git(project, "add", "-A")
    git(project, "commit", "-m", "memory")
    git(project, "worktree", "add", tmp_path / "side")
    say("Never use yarn here.", cwd=str(tmp_path / "side"))
    git(project, "worktree", "remove", tmp_path / "side")
    git(project, "clean", "-fdx")
    assert (
        texts(Memory.open().inbox()) == texts(memory.recall("yarn", history=True)) == ["Never use yarn here."]
    )


def test_after_a_long_break_wake_tells_of_the_last_session(memory, at):
    session(memory, "s0").sleep("The pinned column is in.")
    at("2026-03-25T10:00")
    say("Use a pinned id on the user after all")
    hook("claude", "tool", tool_name="Edit", tool_input={"file_path": "models.py"})
    at("2027-06-01T10:00")
    assert "pinned id on the user" in told(hook("claude", "start", session_id="s2"))


def test_wake_tells_of_unslept_work_after_git_clean(memory, project, at):
    memory.sleep("An older handoff")
    git(project, "add", "-A")
    git(project, "commit", "-m", "work")
    at("2026-03-24T10:00")
    say("Repaint the kiln")
    hook("claude", "tool", session_id="s1", tool_name="Edit", tool_input={"file_path": "kiln.py"})
    hook("claude", "stop", session_id="s1", last_assistant_message="Half done")
    git(project, "clean", "-fdx")
    assert "Repaint the kiln" in memory.wake().text


def test_the_commit_of_a_rejected_branch_is_no_lead(memory, project):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "switch", "-c", "pr")
    git(project, "commit", "--allow-empty", "-m", f"Order discounts\n\nRoot-cause: {DECIDED}")
    assert "Order discounts" in memory.recall(REPORT).text
    git(project, "switch", "main")
    assert "Order discounts" not in memory.recall(REPORT).text
