"""The real clients with yamem installed once for all projects. Opt-in, as `test_clients.py` is."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import TOP, entries, git, until, write, yamem
from test_clients import CLIENTS, RULE, history, unwired  # noqa: F401

from yamem import Memory
from yamem.hosts.install import EVERY_HOST
from yamem.version import VERSION

pytestmark = pytest.mark.clients
DIGEST = "Notes from earlier sessions. The user's words win"
#: The README's commands, with the repository's path or address as `$0`.
INSTALL = {
    "claude": "claude plugin marketplace add $0 && claude plugin install yamem@yamem",
    "codex": "codex plugin marketplace add $0 && codex plugin add yamem@yamem",
    "gemini": "gemini extensions install $0 --consent",
}
VALIDATE = {"claude": ["claude", "plugin", "validate"], "gemini": ["gemini", "extensions", "validate"]}
URL = "https://git.example/yamem.git"


@pytest.fixture
def run(unwired):  # noqa: F811
    return unwired


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """The dependencies, since a client has no network. No wheel of yamem is among them."""
    folder = tmp_path_factory.mktemp("wheels")
    pip = [Path(sys.executable).resolve(), "-m", "pip"]
    subprocess.run([*pip, "download", "--quiet", "--dest", folder, TOP, "hatchling"], check=True)
    assert not list(folder.glob("yamem*"))
    return folder


@pytest.mark.parametrize("client", INSTALL)
@pytest.mark.parametrize("source", ["url", "path"])
def test_the_plugin_installs_itself_and_carries_a_note(run, project, tmp_path, wheels, client, source):
    home, clone, run.tools = tmp_path / f"home-{client}", tmp_path / "clone", tmp_path / "bin"
    git(tmp_path, "clone", TOP, clone)
    run.tools.mkdir()
    (run.tools / "python3").symlink_to(Path(sys.executable).resolve())
    if source == "url":
        write(home, ".gitconfig", f'[url "{clone.as_uri()}"]\ninsteadOf = {URL}\n')
    elif client in VALIDATE:
        run(client, "", instead=[*VALIDATE[client], str(clone)])
    run(client, "", instead=["sh", "-c", INSTALL[client], URL if source == "url" else str(clone)])
    files = {".config/pip/pip.conf": f"[global]\nno-index = true\nfind-links = {wheels}\n"}
    if client == "claude":
        files[".claude/settings.json"] = (home / ".claude/settings.json").read_text()
    if client == "codex":  # `run` writes this file anew
        config = (home / ".codex/config.toml").read_text()
        files[".codex/config.toml"] = config[config.index("[marketplaces") :]

    [request] = run(client, "hello", more_files=files)
    assert "being installed in the background" in request
    assert re.search("yamem:yamem|skills/yamem/SKILL.md", request)
    copy = home / f".local/share/yamem/plugin-{VERSION}"
    subprocess.run(["flock", copy / "lock", "true"], check=True, timeout=300)  # waits for the installer
    assert (copy / "ready").exists(), (copy / "install.log").read_text()

    command = "yamem" if client == "claude" else str(copy / "venv/bin/yamem")
    # A plugin cannot grant these, so a person would be asked.
    allowed = {
        "claude": ["--allowedTools", "Bash(yamem *)"],
        "codex": ["--add-dir", str(home / ".agents/memory")],
    }
    (home / ".agents/memory").mkdir(parents=True)
    save = f'{command} remember --personal "Glazes need cobalt"'
    first, *_ = run(client, "hello", save, flags=allowed.get(client, ()), more_files=files)
    assert str(copy / "venv/bin/yamem") in first
    [request] = run(client, "hello", more_files=files)
    assert (request.count(DIGEST), request.count("Glazes need cobalt")) == (1, 1)
    assert os.listdir(project) == [".git"]
    run(client, "", instead=[str(copy / "venv/bin/yamem"), "status", "--dir", str(home)], more_files=files)
    [told] = [line for line in run.stdout.splitlines() if line.startswith(f"{client}:")]
    assert "has the plugin, last hook" in told
    if client != "codex":  # its plugins have no commands
        run.prefix = ["env", "YAMEM_NO_HOOKS=1"]  # headless, Gemini CLI sees no command behind a hook's text
        assert "show me its numbered plan" in run(client, "/yamem:tidy", more_files=files)[0]


def test_the_plugin_of_the_last_release_is_updated_from_a_git_address(run, tmp_path, wheels):
    home, clone, run.tools = tmp_path / "home-claude", tmp_path / "clone", tmp_path / "bin"
    git(tmp_path, "clone", TOP, clone)
    git(clone, "reset", "--hard", "270e79d")
    download = [Path(sys.executable).resolve(), "-m", "pip", "download", "--quiet", "--dest", wheels]
    subprocess.run([*download, clone], check=True)
    run.tools.mkdir()
    (run.tools / "python3").symlink_to(Path(sys.executable).resolve())
    write(home, ".gitconfig", f'[url "{clone.as_uri()}"]\ninsteadOf = {URL}\n')
    write(home, ".config/pip/pip.conf", f"[global]\nno-index = true\nfind-links = {wheels}\n")
    copies = home / ".local/share/yamem"

    def session():
        [request] = run("claude", "hello")
        for lock in copies.glob("*/lock"):
            subprocess.run(["flock", lock, "true"], timeout=300)  # waits for the installer
        return request

    run("claude", "", instead=["sh", "-c", INSTALL["claude"], URL])
    session()
    assert (copies / "plugin-1.0.0/ready").exists()
    git(clone, "pull")
    run(
        "claude",
        "",
        instead=["sh", "-c", "claude plugin marketplace update && claude plugin update yamem@yamem"],
    )
    assert "yamem init --no-hosts" in session()  # the old copy serves meanwhile
    until(lambda: os.listdir(copies) == [f"plugin-{VERSION}"])
    assert f"plugin-{VERSION}/venv/bin/yamem" in session()


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_the_installed_commands_run_in_powershell(memory, project, host):
    if not (pwsh := shutil.which("pwsh", path=os.environ["YAMEM_TEST_CLIENTS"])):
        pytest.skip("pwsh is not in YAMEM_TEST_CLIENTS")
    memory.remember("Никогда не выкатывай в пятницу.")
    command = next(iter(EVERY_HOST[host].commands().values()))
    assert not re.search(r"\|\||&&", command)  # PowerShell 5.1 cannot parse these

    def start(path):
        given = json.dumps({"session_id": host, "cwd": str(project)})
        env = os.environ | {"PATH": path, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        return subprocess.run(
            [pwsh, "-NoProfile", "-c", command],
            input=given,
            env=env,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    assert "в пятницу" in str(json.loads(start(f"{Path(sys.executable).parent}:/usr/bin:/bin")))
    assert start("/usr/bin:/bin") == ""


@pytest.mark.parametrize("client", CLIENTS)
def test_wired_for_the_user_and_then_for_the_project_too(run, project, tmp_path, monkeypatch, client):
    home = tmp_path / f"home-{client}"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CONFIG_HOME")
    # `run` writes the client's settings anew each time, so the install follows it in each run.
    script = f'yamem install {client} --user && exec "$@"'
    run.prefix = ["sh", "-c", script, "sh"]
    run(client, "hello", 'yamem remember --personal "Glazes need cobalt"')
    assert os.listdir(project) == [".git"]
    [request] = run(client, "hello")
    assert (request.count(DIGEST), request.count("Glazes need cobalt")) == (1, 1)
    yamem("init", "--host", client)
    [request] = run(client, "Which kiln suits the okapi?")
    assert (request.count(DIGEST), request.count("Glazes need cobalt")) == (1, 1)
    history = "".join(file.read_text() for file in project.glob(".git/yamem/*/history/*/*.txt"))
    assert history.count("suits the okapi") == 1


def test_opencode_2(run, project, monkeypatch):
    """It has the same command as version 1, so YAMEM_TEST_OPENCODE_2 names its folder apart."""
    if not (folder := os.environ.get("YAMEM_TEST_OPENCODE_2")):
        pytest.skip("needs YAMEM_TEST_OPENCODE_2")
    monkeypatch.setenv("YAMEM_TEST_CLIENTS", f"{folder}:{os.environ['YAMEM_TEST_CLIENTS']}")
    yamem("init", "--host", "opencode")
    memory = Memory.open()
    memory.remember("Zebra lesson", fields={"type": "lesson", "when": "command touch risky", "guard": True})
    memory.set("lessons", {"description": "Animals"})
    error = "touch: cannot touch 'kiln/glaze.lock': No such file or directory"
    memory.remember(f"{error}. Fixed by mounting the okapi volume", topic="build", description="Builds")
    steps = ["touch risky first", "touch risky second", "touch kiln/glaze.lock"]
    steps += [
        'yamem remember "Glazes need cobalt" --topic glazes --description Colours',
        'yamem sleep "Slept well"',
    ]
    requests = run("opencode", "hello", *steps, flags=["--standalone"])
    assert [(project / name).exists() for name in ("first", "second")] == [False, True]
    assert ["Zebra lesson" in request for request in requests[:2]] == [False, True]
    assert [request.count("mounting the okapi volume") for request in requests[2:4]] == [0, 1]
    assert [history(memory)[n] for n in (0, -1)] == ["user hello", "agent DONE"]
    assert [e.fields["agent"] for e in entries(memory) if e.type == "handoff"] == ["OpenCode"]
    run.prefix = ["sh", "-c", 'yamem install opencode --user && exec "$@"', "sh"]
    requests = run("opencode", "why do glazes need cobalt?", "true", flags=["--standalone"])
    for told in (DIGEST, "Slept well", "Glazes need cobalt"):
        assert [request.count(told) for request in requests] == [1, 1]


@pytest.mark.parametrize(("client", "shell"), [("hermes", "terminal"), ("openclaw", "exec")])
def test_an_assistant_carries_a_note_and_a_rule(run, project, tmp_path, client, shell):
    if not shutil.which(client, path=os.environ["YAMEM_TEST_CLIENTS"]):
        pytest.skip(f"{client} is not in YAMEM_TEST_CLIENTS")
    left = " && ".join(re.findall("`(.*?)`", EVERY_HOST[client].user_left))
    run.prefix = ["sh", "-c", f'yamem install {client} && {left} && exec "$@"', "sh"]
    save = [shell, {"command": 'yamem remember "Glazes need cobalt" --topic glazes --dir "$HOME"'}]
    assert run(client, RULE, save, answer="Fridays are out.")[0].count(DIGEST) == 1
    memory = Memory.open(tmp_path / f"home-{client}")
    assert history(memory) == [f"user {RULE}", "agent Fridays are out."]
    memory.remember("Zebra lesson", fields={"type": "lesson", "when": "command touch risky", "guard": True})
    requests = run(
        client, "why do glazes need cobalt?", [shell, {"command": f"touch risky '{tmp_path}/made'"}]
    )
    assert f"UNCONFIRMED: {RULE}" in requests[0]
    assert "Glazes need cobalt" in requests[0]
    assert (tmp_path / "made").exists() == (client == "hermes")  # a memory provider cannot stop a tool
