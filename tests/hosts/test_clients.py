"""The real agent clients against a mock model, each in a loopback-only network namespace.

Opt-in: YAMEM_TEST_CLIENTS lists the folders that hold the clients and Node 22, as PATH does.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest
from conftest import entries, git, history_text, yamem

from yamem import Memory

pytestmark = pytest.mark.clients
CLIENTS = ("claude", "codex", "gemini", "opencode", "copilot", "pi")
#: Those whose logs `import --history` reads, and that `distill` can use.
MAIN_CLIENTS = CLIENTS[:4]


def setup_of(client, home, project, prompt):
    """The client's command, its environment and its user-level files."""
    if client == "claude":
        env = {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_API_KEY": "dummy", "DISABLE_AUTOUPDATER": "1"}
        # A trusted folder, so that only the permissions that yamem installed let commands run.
        trust = {"projects": {str(project): {"hasTrustDialogAccepted": True}}}
        command = ["claude", "-p", prompt, "--allowedTools", "Bash(touch *)"]
        return (
            command,
            env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
            {".claude.json": json.dumps(trust)},
        )
    if client == "codex":
        config = (
            'model_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n'
            "[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n"
            f'[projects."{project}"]\ntrust_level = "trusted"\n'
        )
        flags = ["--dangerously-bypass-hook-trust", "-s", "workspace-write"]
        flags += [] if (home / ".codex/plugins").exists() else ["--disable", "plugins"]
        return (["codex", "exec", *flags, prompt], {"MOCK_KEY": "dummy"}, {".codex/config.toml": config})
    if client == "gemini":
        env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": "{url}"}
        env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        return (
            ["gemini", "-m", "gemini-2.5-flash", "--yolo", "-p", prompt],
            env,
            {".gemini/settings.json": json.dumps(settings)},
        )
    if client == "hermes":
        env = {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_API_KEY": "dummy"}
        return (
            ["hermes", "chat", "--provider", "anthropic", "-m", "claude-sonnet-4-5", "-Q", "-q", prompt],
            env,
            {},
        )
    if client == "openclaw":
        provider = {"baseUrl": "{url}", "apiKey": "dummy", "api": "anthropic-messages"}
        config = {
            "models": {"providers": {"mock": provider | {"models": [{"id": "m", "name": "m"}]}}},
            "agents": {"defaults": {"model": {"primary": "mock/m"}}},
        }
        command = ["openclaw", "agent", "--local", "--session-id", uuid.uuid4().hex, "--message", prompt]
        return command, {}, {".openclaw/openclaw.json": json.dumps(config)}
    if client == "pi":
        models = json.dumps({"providers": {"anthropic": {"baseUrl": "{url}"}}})
        command = ["pi", "--approve", "--model", "anthropic/claude-sonnet-4-5", "-p", prompt]
        return command, {"ANTHROPIC_API_KEY": "dummy", "PI_OFFLINE": "1"}, {".pi/agent/models.json": models}
    if client == "copilot":
        env = {"COPILOT_PROVIDER_TYPE": "anthropic", "COPILOT_PROVIDER_BASE_URL": "{url}"}
        env |= {"COPILOT_PROVIDER_API_KEY": "dummy", "COPILOT_MODEL": "claude-sonnet-4.5"}
        env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        trust = json.dumps({"trustedFolders": [str(project)]})
        return ["copilot", "--allow-all-tools", "-p", prompt], env, {".copilot/config.json": trust}
    env = {
        f"OPENCODE_DISABLE_{name}": "1"
        for name in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    }
    provider = {"anthropic": {"options": {"baseURL": "{url}/v1", "apiKey": "dummy"}}}
    config = json.dumps({"model": "anthropic/claude-sonnet-4-5", "provider": provider})
    return (
        ["opencode", "run", prompt],
        env | {"npm_config_offline": "true"},
        {".config/opencode/opencode.json": config},
    )


@pytest.fixture
def run(unwired):
    yamem("init", *(word for client in CLIENTS for word in ("--host", client)))
    return unwired


@pytest.fixture
def unwired(project, tmp_path):
    """Runs a client. `unwired.tools` is the folder that brings `yamem` and Python to its PATH.

    `unwired.prefix` goes before the client's command.
    """

    def run(
        client,
        prompt,
        *commands,
        cwd=project,
        top=project,
        flags=(),
        answer="DONE",
        instead=None,
        more_files=None,
    ):
        """`instead` is a command to run in the client's place, with the client's home and settings."""
        home = tmp_path / f"home-{client}"
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        command, env, files = setup_of(client, home, top, prompt)
        for name, more in (more_files or {}).items():
            is_json = isinstance(more, dict)
            old = files.get(name, "{}" if is_json else "")
            files[name] = json.dumps(json.loads(old) | more) if is_json else old + more
        path = [os.environ["YAMEM_TEST_CLIENTS"], str(run.tools), "/usr/bin:/bin"]
        env |= {"HOME": str(home), "TMPDIR": str(home / "tmp"), "PATH": ":".join(path)}
        files[".profile"] = f"export PATH='{env['PATH']}'\n"  # Codex starts a login shell
        script = {
            "client": instead or [*run.prefix, *command, *flags],
            "env": env,
            "commands": commands,
            "answer": answer,
        }
        (home / "script.json").write_text(
            json.dumps(script | {"files": {str(home / p): text for p, text in files.items()}})
        )
        isolated = [
            "unshare",
            "-n" if os.geteuid() == 0 else "-rn",
            "sh",
            "-c",
            'ip link set lo up && exec "$@"',
            "sh",
        ]
        mock = [
            sys.executable,
            Path(__file__).with_name("mock_model.py"),
            home / "script.json",
            home / "result.json",
        ]
        subprocess.run([*isolated, *mock], cwd=cwd, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, check=True)
        result = json.loads((home / "result.json").read_text())
        assert result["code"] == 0, result["stdout"] + result["stderr"]
        assert result["requests"] or instead, result["stdout"] + result["stderr"]
        run.stdout, run.other_requests = result["stdout"], result["other_requests"]
        return result["requests"]

    run.tools, run.prefix = Path(sys.executable).parent, []
    return run


def test_a_note_written_through_one_client_reaches_each_other(run):
    for client in CLIENTS:
        run(
            client,
            "hello",
            f'yamem remember "Glaze {client} needs cobalt" --topic glazes',
            f'yamem remember "Written by {client}"',
            f'yamem sleep "Slept in {client}"',
        )
    writers = [entry.fields["agent"] for entry in entries(Memory.open()) if entry.type == "handoff"]
    assert sorted(writers) == ["Claude Code", "Codex", "Copilot", "Gemini CLI", "OpenCode", "pi"]
    for n, client in enumerate(CLIENTS):
        [request] = run(client, f"why does glaze {CLIENTS[n - 1]} need cobalt?")
        assert f"Glaze {CLIENTS[n - 1]} needs cobalt" in request
        assert request.count("Notes from earlier sessions. The user's words win") == 1
        assert f"Slept in {CLIENTS[-1]}" in request
        for writer in CLIENTS:
            assert f"Written by {writer}" in request


@pytest.mark.parametrize("client", CLIENTS)
def test_a_guard_stops_a_command_once_and_a_trigger_only_tells(run, project, client):
    memory = Memory.open()
    memory.remember("Zebra lesson", fields={"type": "lesson", "when": "command touch risky", "guard": True})
    memory.remember("Okapi lesson", fields={"type": "lesson", "when": "command touch safe"})
    memory.set("lessons", {"description": "Animals"})  # or the map would give their titles
    requests = run(client, "hello", "touch risky first", "touch risky second", "touch safe")
    assert [(project / name).exists() for name in ("first", "second", "safe")] == [False, True, True]
    assert ["Zebra lesson" in request for request in requests[:2]] == [False, True]
    assert ["Okapi lesson" in request for request in requests[2:4]] == [False, True]
    if client in ("claude", "codex"):  # they mark a headless run, so no reminder follows
        assert len(requests) == 4


@pytest.mark.parametrize("command", ["touch kiln/glaze.lock", "touch kiln/glaze.lock 2>&1 | tail"])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_failing_command_brings_its_old_cure_into_the_next_request(run, client, command):
    error = "touch: cannot touch 'kiln/glaze.lock': No such file or directory"
    Memory.open().remember(f"{error}. Fixed by mounting the okapi volume", topic="build")
    requests = run(client, "hello", "touch fine", command)
    assert [request.count("mounting the okapi volume") for request in requests[:3]] == [0, 0, 1]


STEP = {"description": "step", "prompt": "Go"}
DELEGATING = {
    "claude": ["Agent", STEP | {"subagent_type": "general-purpose", "run_in_background": False}],
    "opencode": ["task", STEP | {"subagent_type": "general"}],
    "copilot": ["task", STEP | {"agent_type": "general-purpose", "name": "step", "mode": "sync"}],
    "gemini": ["invoke_agent", {"agent_name": "generalist", "prompt": "Go"}],
}


@pytest.mark.parametrize("client", DELEGATING)
def test_a_subagent_gets_the_map_and_leaves_its_parents_guard(run, project, client):
    Memory.open().remember("Zebra lesson", guard="touch risky", topic="zoo", description="Okapi matters")
    ending = ["complete_task", {"result": {"response": "done"}}] if client == "gemini" else None
    childs_steps = ["touch risky child1", "touch risky child2", "touch a", "touch b", "touch c", ending]
    requests = run(
        client, "hello", DELEGATING[client], *childs_steps, "touch risky parent1", "touch risky parent2"
    )
    made = [name for name in ("child1", "child2", "parent1", "parent2") if (project / name).exists()]
    assert (made, "Okapi matters" in requests[1]) == (["child2", "parent2"], True)
    assert not any("This reminder comes once" in request for request in requests[:7])
    run(client, "", instead=["yamem", "import", "--history"])
    assert [
        record.split(" ", 1)[1] for record in history(Memory.open()) if record.startswith(("user", "script"))
    ] == ["hello"]


def test_a_codex_subagent_gets_the_map(run):
    Memory.open().remember("Zebra lesson", topic="zoo", description="Okapi matters")
    spawn = [
        "spawn_agent",
        {"task_name": "step", "message": "Walrus errand", "fork_turns": "none"},
        "collaboration",
    ]
    requests = run("codex", "hello", spawn, "sleep 3", "sleep 3")
    childs = [request for request in requests if "Walrus errand" in request and '"hello"' not in request]
    assert "Okapi matters" in childs[0]


def test_no_reminder_spoils_geminis_json(run):
    requests = run("gemini", "hello", *(f"touch {name}" for name in "abcd"), flags=["-o", "json"])
    assert len(requests) == 5
    assert json.loads(run.stdout)["response"] == "DONE"


@pytest.mark.parametrize("client", ["claude", "codex", "opencode"])
def test_a_start_from_a_subfolder(run, project, client):
    Memory.open().remember("Known at the top")
    (project / "src").mkdir()
    assert run(client, "hello", cwd=project / "src")[0].count("Known at the top") == 1


def test_codex_writes_from_a_worktree_that_has_no_memory_of_its_own(run, project, tmp_path):
    git(project, "add", ".codex")
    git(project, "commit", "-m", "wire Codex")
    git(project, "worktree", "add", tmp_path / "side")
    yamem("install", "codex", cwd=tmp_path / "side")
    run("codex", "hello", 'yamem remember "From the side"', cwd=tmp_path / "side", top=project)
    assert [entry.text for entry in entries(Memory.open())] == ["From the side"]


SHELL_TOOLS = ("Bash", "bash", "exec_command", "run_shell_command")
RULE = "From now on never deploy the kiln on Fridays."


def history(memory):
    """Each record's kind and text, in their order."""
    text = history_text(memory)
    return [" ".join(block.split()[1:]) for block in text.strip().split("\n\n")]


def speaker(client):
    """OpenCode's and Copilot's hooks cannot tell a headless run from a person."""
    return "user" if client in ("opencode", "copilot") else "script"


@pytest.mark.parametrize("client", CLIENTS)
def test_what_was_said_reaches_the_next_session(run, client):
    run(client, RULE, answer="Fridays are out.")
    answer = [] if client == "copilot" else ["agent Fridays are out."]  # its hooks are not given it
    assert history(Memory.open()) == [f"{speaker(client)} {RULE}", *answer]
    assert (f"UNCONFIRMED: {RULE}" in run(client, "hello")[0]) == (speaker(client) == "user")


@pytest.mark.parametrize("client", MAIN_CLIENTS)
def test_the_clients_own_log_is_imported_as_the_hooks_saw_it_and_without_passwords(run, project, client):
    memory, file = Memory.open(), str(project / "kiln.txt")
    memory.remember("The kiln is deployed with okapi", topic="kiln")  # so that a hook injects text
    (project / "login.sh").write_text("echo 'error: password Juniper#4418 was refused'; exit 3")
    patch = "*** Begin Patch\n*** Add File: kiln.txt\n+x\n*** End Patch"
    edit = {
        "claude": ["Write", {"file_path": file, "content": "x"}],
        "codex": ["exec", f"await tools.apply_patch({json.dumps(patch)})"],
        "gemini": ["write_file", {"file_path": file, "content": "x"}],
        "opencode": ["write", {"filePath": file, "content": "x"}],
    }[client]
    flags = ["--allowedTools", "Write", "Bash(mkdir *)", "Bash(sh *)"] if client == "claude" else []
    steps = ["touch kiln/a", "mkdir kiln", edit, "touch kiln/a", "sh login.sh"]
    requests = run(client, f"{RULE} Log in with the password Tr1dent_55", *steps, flags=flags)
    assert "Tr1dent_55" in requests[-1]
    assert "Juniper#4418" in requests[-1]

    def imported():
        for password in (b"Tr1dent_55", b"Juniper#4418"):
            assert not any(password in f.read_bytes() for f in project.glob(".[ag]*/**/*") if f.is_file())
        run(client, "", instead=["yamem", "import", "--history", "--json"])
        return json.loads(run.stdout)

    by_hooks = history(memory)
    kinds = [speaker(client), "failed", "passed", "edited", "passed", "failed", "agent"]
    assert [record.split()[0] for record in by_hooks] == kinds
    assert imported()["records"] == 0
    shutil.rmtree(memory.store().history_folder)
    imported()
    assert history(memory) == by_hooks
    assert imported()["records"] == 0


@pytest.mark.parametrize("client", MAIN_CLIENTS)
def test_distill_runs_through_the_client_without_hooks_or_tools(run, project, tmp_path, client):
    run(client, "Which queue suits the kiln?", answer="We chose SQLite for the queue, as it needs no server.")
    # The user's own settings get hooks too, which only leave a mark.
    mark = tmp_path / "a hook ran"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch '{mark}'"}]}]}
    plugin = f"import fs from 'node:fs'; export const P = async () => (fs.writeFileSync('{mark}', ''), {{}})"
    own = {
        "claude": {".claude/settings.json": {"hooks": hooks}},
        "codex": {".codex/hooks.json": {"hooks": hooks}},
        "gemini": {".gemini/settings.json": {"hooks": hooks}},
        "opencode": {".config/opencode/plugins/mark.js": plugin},
    }[client]
    if client == "codex":
        own[".codex/config.toml"] = f'[mcp_servers."a.mark"]\ncommand = "touch"\nargs = ["{mark}"]\n'
    own[".claude/CLAUDE.md"] = "A global walrus."
    before = history(Memory.open())
    proposal = {"kind": "decision", "text": "The queue is in SQLite.", "quote": "chose SQLite for the queue"}
    model = ["--model", "gemini-2.5-flash"] if client == "gemini" else []
    command = ["yamem", "distill", "--via", client, *model, "--yes"]
    requests = run(client, "", instead=command, answer=json.dumps({"proposals": [proposal]}), more_files=own)
    [request] = [one for one in requests + run.other_requests if "it needs no server" in one]
    assert ("You pick out what is worth keeping" in request, "walrus" in request) == (True, False)
    assert not any(f'"name": "{shell}"' in request for shell in SHELL_TOOLS)
    assert [entry.text for entry in Memory.open().inbox()] == ["The queue is in SQLite."]
    assert (history(Memory.open()), mark.exists()) == (before, False)
    run(client, "hello", more_files=own)
    assert mark.exists()  # so the mark does show a hook


def test_a_file_attached_in_opencode_is_not_the_users_words(run, project):
    (project / "page.txt").write_text(RULE)
    assert RULE in run("opencode", 'read "this" page', flags=["-f", "page.txt"])[0]
    run("opencode", "", instead=["yamem", "import", "--history"])
    assert history(Memory.open()) == ['user read "this" page', "agent DONE"]


def test_codex_creates_and_writes_the_personal_memory(run, project, tmp_path):
    personal = tmp_path / "home-codex/.agents/memory"
    run("codex", "hello", 'yamem remember --personal "Answer in Russian"', "touch ~/outside")
    assert [entry.text for entry in entries(Memory.open(personal))] == ["Answer in Russian"]
    assert not (tmp_path / "home-codex/outside").exists()  # so the sandbox was on
    assert entries(Memory.open()) == []
    assert "Answer in Russian (personal)" in run("codex", "hello")[0]


def test_recall_in_codexs_sandbox_finds_another_branchs_note(run, project):
    git(project, "add", "-A")
    git(project, "commit", "-m", "memory")
    git(project, "switch", "-c", "side")
    Memory.open().remember("The okapi kiln is blue")
    git(project, "add", "-A")
    git(project, "commit", "-m", "note")
    git(project, "switch", "main")
    assert "kiln is blue (branch side" in run("codex", "hello", "yamem recall okapi")[1]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_in_a_sandbox_the_history_is_read_and_the_personal_memory_written(run, tmp_path, client):
    run(client, "Which glaze suits the okapi mugs?", answer="Cobalt, as it hides the seam.")
    settings = {".claude/settings.json": {"sandbox": {"enabled": True, "enableWeakerNestedSandbox": True}}}
    steps = [
        "yamem recall --history seam",
        'yamem remember --personal "Answer in Russian"',
        "touch ~/outside",
    ]
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # the sandbox's sockets need a short path
        run.prefix = ["env", f"TMPDIR={short}"]
        requests = run(client, "hello", *steps, more_files=settings)
    assert ["as it hides the seam" in request for request in requests[:2]] == [False, True]
    home = tmp_path / f"home-{client}"
    assert [entry.text for entry in entries(Memory.open(home / ".agents/memory"))] == ["Answer in Russian"]
    assert not (home / "outside").exists()  # so the sandbox was on


@pytest.mark.parametrize("client", MAIN_CLIENTS)
def test_an_unattended_tidy_survives_a_kill_and_a_wrong_answer_and_keeps_to_its_cap(run, tmp_path, client):
    note = Memory.open().remember("Clay is in the cellar.")
    filing = json.dumps({"file": {"clay": [note.id]}, "describe": {"clay": "Where clay is"}})

    def tidy(answer, cap=200_000, lead=""):
        config = {".config/yamem/config.yaml": f"auto_tidy: {client}\nauto_tidy_bytes: {cap}\n"}
        script = f"export GEMINI_MODEL=gemini-2.5-flash; yamem auto-tidy {lead}; yamem status; true"
        sent = run(client, "", instead=["sh", "-c", script], answer=answer, more_files=config)
        return run.stdout, [one for one in sent + run.other_requests if "in the cellar" in one]

    killed = '& until [ -s "$HOME/.config/yamem/auto-tidy.json" ]; do sleep 0.01; done; kill -9 $!'
    assert "interrupted" in tidy(filing, lead=killed)[0]
    assert "no JSON object" in tidy("I would rather not.")[0]
    said, sent = tidy(filing, cap=3000)
    assert ("daily cap" in said, sent, entries(Memory.open())[0].path) == (True, [], "MEMORY.md")
    assert "Done." in tidy(filing)[0]
    assert re.search(r"(?s)(?=.*A tidy ran by itself).*- clay \(1\): Where clay is", run(client, "hello")[0])
