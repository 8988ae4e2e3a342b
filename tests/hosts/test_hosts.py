"""Installing into projects, and the hooks' answers."""

import json
import os
import subprocess
import sys
import tomllib

import pytest
from conftest import as_json, git, hook, session, snapshot, told, write, yamem

from yamem import Memory
from yamem.hosts.install import HOSTS

EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "src/a.py"}}


def test_init_lists_its_changes_twice_is_once_and_uninstall_takes_it_back(project, tmp_path):
    mine = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "модель": "x"}
    write(project, ".claude/settings.json", json.dumps(mine, indent=4, ensure_ascii=False))
    write(
        project,
        ".codex/config.toml",
        '# mine\n[sandbox_workspace_write]\nwritable_roots = ["/data"] # keep\n',
    )
    write(project, "AGENTS.md", "\ufeff# Ours\r\nBe brief.\r\n")
    write(project, "CLAUDE.md", "No final newline")
    before, home = snapshot(project), snapshot(tmp_path / "home")
    hosts = [word for host in HOSTS for word in ("--host", host)]
    done = yamem("init", *hosts)
    after = snapshot(project)
    assert set(done.stdout.split("\n")[:-1]) == {path for path in after if after[path] != before.get(path)}
    assert "trust the folder and its hooks" in done.stderr
    assert "can read the memory" in done.stderr
    assert b"@AGENTS.md" in after["CLAUDE.md"]
    assert after["AGENTS.md"].count(b"\n") == after["AGENTS.md"].count(b"\r")
    roots = tomllib.loads(after[".codex/config.toml"].decode())["sandbox_workspace_write"]["writable_roots"]
    assert roots == ["/data", "../.agents/memory", "~/.agents/memory"]
    assert "settings.local.json" not in git(project, "status", "--porcelain", "-uall")

    assert yamem("init", *hosts).stdout == ""
    assert snapshot(project) == after
    for host in HOSTS:
        yamem("install", host, "--mcp")
    yamem("uninstall")
    assert {p: data for p, data in snapshot(project).items() if not p.startswith(".agents/memory/")} == before
    assert (project / ".agents/memory/MEMORY.md").exists()
    assert snapshot(tmp_path / "home").keys() - home.keys() == {".config/yamem/memories.jsonl"}


def test_permission_covers_only_everyday_commands(project):
    yamem("init", "--host", "claude")
    allowed = json.loads((project / ".claude/settings.json").read_text())["permissions"]["allow"]
    verbs = {rule.removeprefix("Bash(yamem ").strip(" *)") for rule in allowed}
    assert {"wake", "remember", "sleep"} <= verbs
    assert not verbs & {"", "forget", "share", "sync", "bank", "loop", "init", "install", "tidy", "import"}
    assert not (project / "CLAUDE.md").exists()
    assert (project / ".claude/skills/yamem/SKILL.md").exists()


def test_hosts_are_found_on_the_machine_and_a_missing_command_is_reported(project, tmp_path):
    (tmp_path / "home/.codex").mkdir()
    (project / "sub").mkdir()
    report = as_json("init", "--lang", "ru", cwd=project / "sub", PATH="")
    assert report["hosts"] == ["codex"]
    assert "not on PATH" in report["left"][-1]
    assert "## Правила" in (project / ".agents/memory/MEMORY.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("claude", ".claude/settings.json", '{"hooks": '),
        ("claude", ".claude/settings.json", '{"hooks": []}'),
        ("gemini", ".gemini/settings.json", "/* never closed\n{}"),
        ("codex", ".codex/config.toml", "[broken"),
        ("cursor", "AGENTS.md", "<!-- yamem:begin -->\nmine"),
    ],
)
def test_broken_settings_are_refused_untouched(memory, project, host, path, text):
    write(project, path, text)
    before = snapshot(project)
    assert f"{path} cannot be edited safely" in yamem("install", host, code=1).stderr
    assert snapshot(project) == before


def test_install_refreshes_the_skill_and_leaves_hook_definitions(memory, project):
    yamem("install", "codex")
    hooks = project / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace("10", "30"))
    write(project, ".agents/skills/yamem/SKILL.md", "an old yamem skill")
    assert yamem("install", "codex").stdout == ".agents/skills/yamem/SKILL.md\n"
    assert as_json("status")["hosts"]["codex"] == {"wired": True, "last_hook": None, "advice": []}
    hook("codex", "start")
    assert as_json("status")["hosts"]["codex"]["last_hook"].startswith("2026-03-23T10:00")


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@pytest.mark.parametrize("path", [".claude/settings.json", ".gemini/settings.json"])
def test_hook_commands_succeed_for_a_teammate_without_yamem(project, path):
    yamem("init", "--host", "claude", "--host", "gemini")
    [group] = json.loads((project / path).read_text())["hooks"]["SessionStart"]
    for search_path in ("", os.environ["PATH"]):
        command = ["/bin/sh", "-c", group["hooks"][0]["command"]]
        done = subprocess.run(
            command, env=os.environ | {"PATH": search_path}, input=b"{}", capture_output=True
        )
        assert (done.returncode, b"yamem" in done.stdout) == (0, bool(search_path))


@pytest.mark.parametrize(
    "stdin", ["", "not json", "[]", '{"cwd": 5, "prompt": null, "tool_input": "{"}', '{"cwd": "/no/such"}']
)
def test_hooks_exit_zero_whatever_the_input(memory, stdin):
    for args in (["claude", "prompt"], ["codex", "tool"], ["nobody", "start"], []):
        assert yamem("hook", *args, stdin=stdin).stdout == ""


def test_a_hook_gives_up_on_input_that_never_ends(memory):
    with subprocess.Popen(
        [sys.executable, "-m", "yamem", "hook", "claude", "start"], stdin=subprocess.PIPE
    ) as process:
        assert process.wait(timeout=30) == 0


def test_each_host_gets_its_own_shape(memory):
    digest = memory.wake().text
    nested = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": digest}}
    shapes = {
        "opencode": {"context": digest},
        "pi": {"context": digest},
        "cursor": {"additional_context": digest},
        "copilot": {"additionalContext": digest},
    }
    for host in set(HOSTS) - {"antigravity"}:
        assert hook(host, "start", source="compact") == shapes.get(host, nested)
    payload = {"conversation_id": "c", "workspace_roots": [str(memory.project)]}
    assert (
        "yamem"
        in yamem(
            "hook", "cursor", "start", stdin="\ufeff" + json.dumps(payload), cwd=memory.project.parent
        ).stdout
    )


def test_hosts_that_also_run_claudes_hooks_are_answered_once(memory):
    assert "additional_context" in hook("claude", "start", cursor_version="3")
    for host, mark in (("cursor", {"cursor_version": "3"}), ("copilot", {"timestamp": "now"})):
        yamem("install", host)
        assert hook("claude", "start", session_id=host, **mark) == {}


def test_subagents_get_a_digest_and_gemini_gets_its_lost_one_back(memory):
    memory.remember("Never push to main", fields={"type": "rule"})
    reply = hook("claude", "start", hook_event_name="SubagentStart")
    assert reply["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    assert "Never push" in told(reply)
    digest = told(hook("gemini", "start"))
    hook("gemini", "start", hook_event_name="PreCompress", trigger="auto")
    assert hook("gemini", "prompt", prompt=f"<hook_context>{digest}</hook_context>\nhello") == {}
    hook("gemini", "start", hook_event_name="PreCompress", trigger="manual")
    assert "Never push" in told(hook("gemini", "prompt", prompt="hello"))
    assert hook("gemini", "prompt", prompt="hello") == {}


def test_the_stop_hook_reminds_once_and_only_after_unsaved_work(memory):
    for command in ("ls -la", "git status | head", "cat a 2>/dev/null", "yamem recall 'a > b'", "rg x"):
        hook("gemini", "tool", tool_name="run_shell_command", tool_input={"command": command})
    assert hook("gemini", "stop") == {}
    hook("gemini", "tool", **EDIT)
    session(memory, "s1").log("saved")
    assert hook("gemini", "stop") == {}
    hook("gemini", "tool", **EDIT)
    assert "yamem sleep" in hook("gemini", "stop")["reason"]
    hook("gemini", "tool", **EDIT)
    assert hook("gemini", "stop", stop_hook_active=False) == {}


def test_work_done_through_the_shell_or_a_patch_counts(memory, project):
    hook("codex", "tool", tool_name="Bash", tool_input={"command": "echo x > made.txt"})
    write(project, "made.txt", "x")
    assert hook("codex", "stop")["decision"] == "block"
    hook(
        "codex",
        "tool",
        tool_name="apply_patch",
        tool_input={"command": "*** Begin Patch\n*** Add File: b.py\n+x"},
    )
    assert session(memory, "s1").sleep().handoff.text == "Edited made.txt, b.py"


def test_no_reminder_in_a_headless_run(memory, project):
    hook("claude", "tool", **EDIT)
    assert hook("claude", "stop", env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == {}
    transcript = write(project, "rollout.jsonl", '{"type":"session_meta","payload":{"source":"exec"}}\n')
    assert hook("codex", "stop", transcript_path=str(transcript)) == {}
    assert "yamem sleep" in told(hook("claude", "stop"))


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_cursor_appends_its_input_to_the_command(project):
    yamem("init", "--host", "cursor", "--host", "claude")
    [own] = json.loads((project / ".cursor/hooks.json").read_text())["hooks"]["sessionStart"]
    [group] = json.loads((project / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    session(Memory.open(), "c1").focus_push("client/acme")
    appended = ' <<\'END\'\n{"conversation_id": "c1", "cursor_version": "3"}\nEND'
    ours, claudes = (
        subprocess.run(["/bin/sh", "-c", one["command"] + appended], input=b"", capture_output=True).stdout
        for one in (own, group["hooks"][0])
    )
    assert "client/acme" in json.loads(ours)["additional_context"]
    assert claudes == b""


def test_copilot_gets_both_shapes_from_claudes_hooks(memory):
    memory.remember("Mind the schema", fields={"when": "path db/*"})
    edits = {"replacements": [{"filePath": "a.py"}, {"filePath": "db/b.py"}]}
    as_copilot = {"timestamp": "now", "tool_name": "multi_replace_string_in_file", "tool_input": edits}
    reply = hook("claude", "tool", hook_event_name="PreToolUse", **as_copilot)
    assert "Mind the schema" in told(reply)
    assert reply["additionalContext"] == told(reply)
    reply = hook("claude", "stop", hook_event_name="Stop", timestamp="now")
    assert reply["decision"] == reply["hookSpecificOutput"]["decision"] == "block"


def test_uninstall_finds_its_import_in_any_claude_file(project):
    local = write(project, "CLAUDE.local.md", "Mine.\n")
    yamem("init", "--host", "claude")
    write(project, "CLAUDE.md", "Ours.\n")
    yamem("uninstall")
    assert local.read_text() == "Mine.\n"


def test_init_stays_where_it_is_told(project, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    refused = yamem("init", "--dir", "notes", "--remote", tmp_path / "remote.git", code=1)
    assert "A team memory lives in" in refused.stderr
    assert not (tmp_path / ".agents").exists()
    yamem("init", "--no-hosts", YAMEM_DIR="~/notes")
    assert (tmp_path / "home/notes/MEMORY.md").exists()
    assert not (project / "~").exists()


def test_a_topic_called_like_a_local_folder_is_tracked(memory, project):
    memory.remember("Retry twice", topic="loop/retries")
    assert "topics/loop/retries.md" in git(project, "status", "--porcelain", "-uall")


def test_antigravity_wakes_at_the_first_prompt_and_obeys_a_guard(memory, project, tmp_path):
    memory.remember("It drops the cluster.", guard="terraform destroy")
    memory.remember("Never push to main.")
    rows = []

    def call(event, **given):
        log = write(tmp_path, "transcript.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
        common = {"conversationId": "c", "workspacePaths": [str(project)], "transcriptPath": str(log)}
        return yamem("hook", "antigravity", event, stdin=json.dumps(common | given), cwd=tmp_path).stdout

    rows.append(
        {"type": "USER_INPUT", "source": "USER_EXPLICIT", "content": "<USER_REQUEST>\nHi\n</USER_REQUEST>"}
    )
    assert "Never push" in json.loads(call("prompt"))["injectSteps"][0]["userMessage"]
    rows.append({"type": "PLANNER_RESPONSE", "source": "MODEL", "content": "Hello there"})
    destroy = {"toolCall": {"name": "run_command", "args": {"CommandLine": "terraform destroy"}}}
    assert json.loads(call("tool", **destroy))["decision"] == "deny"
    assert call("tool", **destroy) == call("prompt") == call("stop") == ""  # it takes `{}` for a refusal
    assert sorted(hit.text for hit in memory.recall(history=True).hits) == ["Hello there", "Hi"]


@pytest.mark.parametrize(
    ("host", "compaction", "after"),
    [
        ("cursor", {"hook_event_name": "preCompact"}, {"hook_event_name": "postToolUse"}),
        ("copilot", {"trigger": "auto"}, {"toolResult": {}}),
    ],
)
def test_the_digest_comes_back_after_a_compaction_in_mid_turn(memory, host, compaction, after):
    memory.remember("Never push to main.")
    hook(host, "start")
    assert hook(host, "start", **compaction) == {}
    after |= {"tool_name": "Bash", "tool_input": {"command": "make"}}
    assert ["Never push" in str(hook(host, "tool", **after)) for _ in range(2)] == [True, False]


def test_cursors_subagent_gets_the_rules(memory):
    memory.remember("Never push to main.")
    assert (
        "Never push"
        in hook("cursor", "start", hook_event_name="subagentStart", subagent_id="a")["additional_context"]
    )


def test_the_ending_that_cmd_passes_on_is_no_flag(memory):
    yamem("install", "codex")
    assert "yamem" in yamem("hook", "codex", "start", ";", "exit", "0", stdin='{"session_id": "s"}').stdout
