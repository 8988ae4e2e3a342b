"""The repository as a plugin, and wiring for all of a user's projects."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import TOP, git, hook, snapshot, told, until, write, yamem

from yamem import Memory
from yamem.hosts.adapters import ASSISTANTS, HOSTS
from yamem.hosts.install import DIALECTS
from yamem.version import VERSION

DESCRIPTION = "Long-term project memory, kept as Markdown that people can read and share"
#: The plugin's commands for people. `{}` stands for what the person typed after one.
COMMANDS = {
    "remember": (
        "Save a note in the memory",
        "Save this with `yamem remember`, worded so that it stands alone, and say where it went. If there is "
        "nothing here, propose what this conversation has that is worth keeping.\n\n{}",
    ),
    "inbox": (
        "Settle the proposed notes",
        "Run `yamem inbox` and show me the proposals. Ask which to keep, then settle them with "
        "`yamem inbox keep ID` and `yamem inbox drop ID`.\n\n{}",
    ),
    "review": (
        "Show what changed in the memory",
        "Run `yamem review`, with `--since` if I name a time. Tell me what changed and what waits for me. "
        "Change nothing.\n\n{}",
    ),
    "tidy": (
        "Put the memory in order",
        "Run `yamem tidy` and answer its batches. Then show me its numbered plan, and apply what I approve with "
        "`yamem tidy --apply N`.\n\n{}",
    ),
}
WITHOUT_COMMAND = "If there is no `yamem` command, do the same by the yamem skill. "
posix_only = pytest.mark.skipif(os.name == "nt", reason="the plugin's launcher is a shell script")


def generated_files():
    """Every file of the plugins that repeats something: the skill, the hooks, the version, the commands."""

    def hooks(host, top):
        return DIALECTS[host].hooks(f'sh "{top}/bin/yamem" hook {{}} --plugin')

    about = {"name": "yamem", "version": VERSION, "description": DESCRIPTION}
    # Gemini CLI reads only hooks/hooks.json, and Claude Code reads that file too. Hooks in the marketplace's
    # entry replace that file's, while those in a .claude-plugin/plugin.json would run beside them.
    for_claude = {"source": "./", "strict": False} | hooks("claude", "${CLAUDE_PLUGIN_ROOT}")
    tables = {
        ".claude-plugin/marketplace.json": {  # Codex reads it too
            "name": "yamem",
            "description": DESCRIPTION,
            "owner": {"name": "yamem"},
            "plugins": [about | for_claude],
        },
        ".codex-plugin/plugin.json": about | {"skills": "./skills/", "hooks": "./hooks/codex.json"},
        "hooks/codex.json": hooks("codex", "${PLUGIN_ROOT}"),
        "gemini-extension.json": about,
        "hooks/hooks.json": hooks("gemini", "${extensionPath}"),
    }
    files = {path: json.dumps(table, indent=2) + "\n" for path, table in tables.items()}
    files["skills/yamem/SKILL.md"] = (TOP / "skill.md").read_text(encoding="utf-8")
    for name, (description, prompt) in COMMANDS.items():
        header = f"---\ndescription: {description}\ndisable-model-invocation: true\n---\n"
        files[f"commands/{name}.md"] = f"{header}{WITHOUT_COMMAND}{prompt.format('$ARGUMENTS')}\n"
        text = json.dumps(WITHOUT_COMMAND + prompt.format("{{args}}"))
        files[f"commands/yamem/{name}.toml"] = f'description = "{description}"\nprompt = {text}\n'
    return files


def test_the_plugins_copies_equal_their_sources():
    for path, text in generated_files().items():
        if os.environ.get("YAMEM_TEST_UPDATE"):
            write(TOP, path, text)
        assert (TOP / path).read_text(encoding="utf-8") == text, (
            f"{path} is generated. Refresh it with `YAMEM_TEST_UPDATE=1 pytest tests/hosts/test_plugin.py`."
        )


def test_what_is_shipped_has_a_version_of_its_own():
    """Hosts update a plugin only if its version has changed."""

    def last_change(*paths):
        return int(git(TOP, "log", "-1", "--format=%ct", "--", *paths, check=False) or 0)

    shipped, remedy = ("yamem", "bin", "hooks", "skill.md"), "Raise VERSION in yamem/version.py."
    assert last_change(*shipped) - last_change("yamem/version.py") < 86400 or git(
        TOP, "diff", "yamem/version.py"
    ), remedy
    if changed := git(TOP, "diff", "--name-only", "origin/main", "--", *shipped, check=False).split():
        assert "yamem/version.py" in changed, remedy
    assert f"## {VERSION}" in (TOP / "CHANGELOG.md").read_text(encoding="utf-8")


def flagged(host, event, flag, cwd=".", **payload):
    given = {"session_id": "s2", "cwd": str(Path(cwd).absolute())} | payload
    return json.loads(yamem("hook", host, event, flag, stdin=json.dumps(given)).stdout or "{}")


@pytest.fixture
def launch(project, tmp_path):
    """Runs the plugin's start hook with nothing on PATH but a few tools and what is added to `launch.bin`."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("sed", "grep", "mkdir"):
        (tools / name).symlink_to(shutil.which(name))

    def launch(**env):
        command = ["/bin/sh", TOP / "bin/yamem", "hook", "claude", "start", "--plugin"]
        given = json.dumps({"hook_event_name": "SessionStart", "cwd": str(project)})
        env = os.environ | {"PATH": f"{TOP / 'bin'}:{tools}"} | env
        done = subprocess.run(command, input=given, env=env, capture_output=True, text=True, check=True)
        assert done.stderr == ""
        return told(json.loads(done.stdout or "{}"))

    launch.bin, launch.copy = tools, Path.home() / f".local/share/yamem/plugin-{VERSION}"
    return launch


@posix_only
def test_the_plugin_says_once_that_python_is_missing_and_then_uses_a_yamem_on_path(launch, memory):
    assert "needs Python 3.11" in launch()
    assert launch() == ""
    memory.remember("Kilns are hot")
    (launch.bin / "yamem").symlink_to(Path(sys.executable).with_name("yamem"))
    assert "Kilns are hot" in launch()
    yamem("install", "claude")
    assert launch() == ""


@posix_only
def test_a_failed_install_is_told_once(launch):
    (launch.bin / "python3").symlink_to(Path(sys.executable).resolve())
    write(launch.copy, "venv", "a file in the way")
    assert "being installed" in launch()
    until((launch.copy / "failed").exists)
    assert "could not be installed" in launch()
    assert launch() == ""


@posix_only
def test_the_plugins_own_copy_serves_a_wired_project_whose_hooks_find_no_yamem(launch, memory):
    yamem("install", "claude")
    write(launch.copy, "ready", "")
    (launch.copy / "venv").symlink_to(sys.prefix)
    assert f'run "{launch.copy}/venv/bin/yamem" in its place' in launch()


@pytest.mark.parametrize("host", HOSTS + ASSISTANTS)
def test_uninstall_for_the_user_takes_back_exactly_what_was_added(project, host):
    Memory.open_personal()
    write(
        Path.home(),
        ".claude/settings.json",
        '{\n  // mine\n  "permissions": {"allow": ["Bash(yamem wake)"]}\n}\n',
    )
    write(Path.home(), ".codex/config.toml", '[sandbox_workspace_write]\nwritable_roots = ["/data"]\n')
    before = snapshot(Path.home())
    changed = yamem("install", host, "--user").stdout.splitlines()
    assert f"yamem hook {host}" in "".join(Path(file).read_text() for file in changed)
    assert yamem("install", host, "--user").stdout == ""
    yamem("uninstall", "--user")
    assert (snapshot(Path.home()), snapshot(project)) == (before, {})


@posix_only
def test_settings_that_are_a_link_into_dotfiles_stay_a_link(tmp_path):
    real, link = write(tmp_path, "dotfiles/claude.json", '{"model": "x"}\n'), tmp_path / "moved/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    yamem("install", "claude", "--user", CLAUDE_CONFIG_DIR=str(link.parent))
    assert "yamem hook claude start --user" in real.read_text()
    yamem("uninstall", "claude", "--user", CLAUDE_CONFIG_DIR=str(link.parent))
    assert (link.is_symlink(), real.read_text()) == (True, '{"model": "x"}\n')


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_of_three_copies_of_a_hook_one_answers(memory, project, host):
    def answering(cwd=project):
        return [
            flag for flag in ("--user", "--plugin") if flagged(host, "start", flag, cwd, source="compact")
        ]

    yamem("install", host, "--user")
    assert answering() == answering(Path.home()) == ["--user"]
    yamem("install", host)
    assert answering() == []
    (project / "src").mkdir()
    assert answering(project / "src") == (["--user"] if host == "gemini" else [])


def test_with_no_memory_at_all_the_agent_learns_how_to_begin(project):
    assert "yamem init --no-hosts" in told(flagged("claude", "start", "--plugin"))
    assert flagged("claude", "prompt", "--plugin", prompt="hello") == {}
    assert (list(project.iterdir()), (Path.home() / ".agents").exists()) == ([project / ".git"], False)


@pytest.mark.parametrize("under_home", [True, False])
def test_projects_with_no_memory_get_the_personal_notes_and_nothing_of_each_other(tmp_path, under_home):
    personal = Memory.open_personal()
    personal.remember("Always answer in Russian")
    personal.remember("Zebra lesson", fields={"type": "lesson", "when": "command rm risky", "guard": True})
    personal.sleep("Glazed the okapi kiln", next="fire the okapi kiln")  # as an agent under the home might
    first, second = ((Path.home() if under_home else tmp_path) / name for name in ("first", "second"))
    for folder in (first, second):
        folder.mkdir()
        git(folder, "init")
    here = {"cwd": str(first)}
    assert "Always answer in Russian" in told(hook("claude", "start", **here))
    hook("claude", "prompt", prompt="From now on never deploy the okapi on Fridays.", **here)
    hook("claude", "tool", tool_name="Write", tool_input={"file_path": "okapi.py"}, **here)
    assert "Zebra lesson" in str(hook("claude", "tool", tool_input={"command": "rm risky"}, **here))
    assert hook("claude", "stop", last_assistant_message="The okapi is done", **here) == {}
    there = {"cwd": str(second), "session_id": "s2"}
    digest = told(hook("claude", "start", **there))
    assert "remember --personal" in digest
    assert "okapi" not in digest + told(
        hook("claude", "prompt", prompt="who glazed the okapi kiln?", **there)
    )
    assert (personal.inbox(), personal.recall("Fridays", history=True).hits) == ([], [])
    assert [item.name for item in first.iterdir()] == [".git"]


def test_the_hermes_plugin_loads_in_a_python_that_has_no_yamem(memory, tmp_path):
    yamem("install", "hermes")
    write(tmp_path, "hermes/agent/memory_provider.py", "class MemoryProvider: ...")
    plugin = Path.home() / ".hermes/plugins/yamem/__init__.py"
    env = os.environ | {"PYTHONPATH": str(tmp_path / "hermes")}
    done = subprocess.run([sys.executable, "-S", plugin], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("host", ASSISTANTS)
def test_an_assistant_uses_the_personal_memory_unless_told_otherwise(memory, monkeypatch, host):
    memory.remember("Kilns are hot")
    yamem("install", host)
    hook(host, "prompt", prompt="From now on never call me on Fridays.")
    hook(host, "prompt", prompt="From now on never skip the okapi report.", agent_id="job")
    digest = hook(host, "start", session_id="s2")["context"]
    assert "UNCONFIRMED: From now on never call me on Fridays." in digest
    assert not any(word in digest for word in ("Kilns", "okapi"))
    assert "Fridays" not in memory.wake().text
    assert f"{host}: wired for all projects, last hook 2026" in yamem("status").stdout
    monkeypatch.setenv("YAMEM_DIR", str(memory.root))
    assert "Kilns are hot" in hook(host, "start")["context"]
