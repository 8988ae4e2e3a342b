"""`yamem status` names what keeps a host's hooks from working."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import TOP, as_json, hook, write, yamem

posix_only = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


def stand_in(folder, name, script):
    program = write(folder, name, f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return program


def rewrite(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def advice(host, **env):
    return " ".join(as_json("status", **env)["hosts"][host]["advice"])


@posix_only
@pytest.mark.parametrize(
    ("script", "told"),
    [("echo 'No module named yamem' >&2; exit 1", "fails: No module named yamem"), ("", "another version")],
)
def test_the_yamem_that_a_hook_would_run_is_tried(memory, tmp_path, monkeypatch, script, told):
    yamem("install", "claude")
    stand_in(tmp_path, "bin/yamem", script)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    assert told in advice("claude")
    (tmp_path / "bin/yamem").unlink()
    assert "not on PATH" in advice("claude")


def test_the_trial_is_no_hook_that_ran(memory):
    yamem("install", "claude")
    assert "no hook has run yet\nclaude: Start a new session here" in yamem("status").stdout
    assert not (memory.root / ".local/fired-claude").exists()
    hook("claude", "start")
    assert "Start a new session" not in yamem("status").stdout


@posix_only
@pytest.mark.parametrize(
    "changed",
    [
        "yamem hook codex stop ; MINE",
        "yamem hook codex stop $(MINE)",
        "yamem hook codex stop\\nMINE",
        "MINE hook codex stop",
    ],
)
def test_a_projects_own_command_is_named_and_never_run(memory, project, tmp_path, changed):
    yamem("install", "codex")
    mine = stand_in(tmp_path, "tools/yamem", f"touch {tmp_path}/ran")
    rewrite(project / ".codex/hooks.json", "yamem hook codex stop", changed.replace("MINE", str(mine)))
    assert "hooks.json is not the command that yamem writes, so it was not tried" in advice("codex")
    hook("codex", "start")
    assert advice("codex") == ""
    assert not (tmp_path / "ran").exists()


@posix_only
def test_the_users_installed_command_is_the_one_that_is_tried(memory):
    yamem("install", "cursor", "--user")
    rewrite(Path.home() / ".cursor/hooks.json", "yamem hook cursor stop", "~/old/yamem hook cursor stop")
    assert "runs ~/old/yamem, which does not exist" in advice("cursor")
    stand_in(Path.home(), "old/yamem", "echo 'bad interpreter' >&2")
    assert "`~/old/yamem hook cursor stop --user` fails: bad interpreter" in advice("cursor")
    yamem("uninstall", "cursor", "--user")
    yamem("install", "cursor", "--user")
    assert advice("cursor") == ""


@posix_only
@pytest.mark.parametrize(
    ("host", "folder"),
    [
        ("claude", ".claude/plugins/cache/yamem/yamem/1.0.0"),
        ("codex", ".codex/plugins/cache/yamem/yamem/1.0.0"),
        ("gemini", ".gemini/extensions/yamem"),
    ],
)
def test_the_plugins_command_is_tried(memory, monkeypatch, host, folder):
    for part in ("bin", "hooks", ".claude-plugin"):
        shutil.copytree(TOP / part, Path.home() / folder / part)
    write(Path.home(), ".claude/settings.json", '{"enabledPlugins": {"yamem@yamem": true}}')
    write(Path.home(), ".codex/config.toml", '[plugins."yamem@yamem"]\nenabled = true')
    assert advice(host) == ""
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "The plugin has no yamem to run yet" in advice(host)
    (Path.home() / folder / "bin/yamem").unlink()
    assert f"hook {host} tool --plugin" in advice(host)


@posix_only
def test_a_host_that_is_too_old_is_named_and_a_new_one_is_asked_once(memory, tmp_path, monkeypatch):
    yamem("install", "codex")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{Path(sys.executable).parent}:/usr/bin:/bin")
    stand_in(tmp_path, "bin/codex", f"pwd >> {tmp_path}/asked; echo codex-cli 0.177.3")
    assert [advice("codex"), advice("codex")] == ["", ""]
    assert (tmp_path / "asked").read_text() == "/\n"
    stand_in(tmp_path, "bin/codex", "echo codex-cli 0.99.0")
    assert "Codex 0.99.0 is too old" in advice("codex")
    stand_in(tmp_path, "bin/codex", "echo 'needs Node 0.10.0'; exit 1")
    assert advice("codex") == ""


@pytest.mark.parametrize(
    ("host", "file", "text"),
    [
        ("claude", ".claude.json", '{"projects": {HERE: {"hasTrustDialogAccepted": true}}}'),
        ("codex", ".codex/config.toml", '[projects.HERE]\ntrust_level = "trusted"'),
        ("gemini", ".gemini/trustedFolders.json", '{HERE: "TRUST_FOLDER"}'),
    ],
)
def test_a_folder_that_is_not_trusted(memory, project, host, file, text):
    yamem("install", host)
    write(Path.home(), file, text.replace("HERE", '"/elsewhere"'))
    assert "does not trust this folder" in advice(host)
    write(Path.home(), file, text.replace("HERE", json.dumps(str(project))))
    assert advice(host) == ""


def test_wiring_for_all_projects_is_diagnosed_too(memory):
    write(
        Path.home(),
        ".claude/settings.json",
        '{"enabledPlugins": {"yamem@yamem": true}, "disableAllHooks": true}',
    )
    write(Path.home(), ".config/opencode/plugins/yamem.js", "// relays to `yamem hook opencode`\n")
    told = yamem("status").stdout
    assert "claude: has the plugin, no hook has run yet\nclaude: `disableAllHooks` in" in told
    assert "OpenCode 2 ignores it. Run `yamem install opencode --user`" in told


@posix_only
def test_a_host_from_npm_is_judged_without_being_started(memory, tmp_path, monkeypatch):
    yamem("install", "gemini")
    program = stand_in(tmp_path, "package/dist/gemini", f"touch {tmp_path}/ran")
    write(tmp_path, "package/package.json", '{"version": "0.24.5", "bin": {"gemini": "dist/gemini"}}')
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    assert "Gemini CLI 0.24.5 is too old" in advice("gemini")
    assert not (tmp_path / "ran").exists()
