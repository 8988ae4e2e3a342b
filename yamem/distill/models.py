"""The user's own agent, or the loop's endpoint, as a model that takes a text and gives a text."""

import dataclasses
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from yamem import secrets
from yamem.errors import YamemError
from yamem.hosts import adapters
from yamem.hosts.hook import NO_HOOKS
from yamem.memory import Memory

TIMEOUT_SECONDS = 600
LOOP = "loop"
_CODEX_FEATURES = (
    "hooks", "plugins", "apps", "shell_tool", "unified_exec", "multi_agent", "goals", "view_image",
    "image_generation", "sleep_tool", "tool_suggest", "memories",
)  # fmt: skip
#: Takes the instructions and the material, and gives the reply.
Ask = Callable[[str, str], str]


class Model(NamedTuple):
    #: Who gets the text, in words for the user.
    receiver: str
    ask: Ask


class Question(NamedTuple):
    """A client runs in an empty folder, so that it finds none of the project's files or settings."""

    folder: Path
    instructions: str
    material: str
    #: `--model NAME`, which all the clients take, or nothing.
    model: list[str]

    def run(self, client: str, *arguments: str, **variables: str) -> str:
        env = os.environ | {NO_HOOKS: "1", "PWD": str(self.folder)} | variables
        try:
            done = subprocess.run(
                [shutil.which(client) or client, *arguments], input=self.material, cwd=self.folder, env=env,
                capture_output=True, encoding="utf-8", errors="replace", timeout=TIMEOUT_SECONDS,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            raise YamemError(f"`{client}` did not answer in {TIMEOUT_SECONDS} seconds.") from None
        if done.returncode:
            said = secrets.mask(f"{done.stdout}\n{done.stderr}"[-5000:]).strip()[-500:]
            raise YamemError(f"`{client}` failed with exit code {done.returncode}: {said}")
        return done.stdout

    def file(self, name: str, text: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")
        return str(self.folder / name)


def _claude(request: Question) -> str:
    # Not `--bare`, which would also leave out the login of a subscription.
    flags = ["--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
    instructions = request.file("instructions.md", request.instructions)
    return request.run("claude", "-p", *flags, "--system-prompt-file", instructions, *request.model)


def _codex(request: Question) -> str:
    features = [word for feature in _CODEX_FEATURES for word in ("--disable", feature)]
    # Codex has no switch for all MCP servers, so each of the user's is turned off by its name.
    servers = json.loads(request.run("codex", "mcp", "list", "--json", *features))
    instructions = json.dumps(request.file("instructions.md", request.instructions), ensure_ascii=False)
    settings = ['web_search="disabled"', "project_doc_max_bytes=0", "agents.enabled=false"]
    settings += [f"model_instructions_file={instructions}"]
    # In a key of `-c`, a dot inside a server's name would begin a new table.
    off = ", ".join(f"{json.dumps(server['name'])} = {{enabled = false}}" for server in servers)
    settings += [f"mcp_servers={{{off}}}"]
    flags = ["--ephemeral", "--skip-git-repo-check", "-s", "read-only", *features]
    flags += [word for setting in settings for word in ("-c", setting)]
    return request.run("codex", "exec", *flags, *request.model, "-")


def _gemini(request: Question) -> str:
    settings = {"hooksConfig": {"enabled": False}, "tools": {"core": []}, "skills": {"enabled": False}}
    request.file(".gemini/settings.json", json.dumps(settings))
    flags = ["-e", "none", "--allowed-mcp-server-names", "none", "-o", "json", "-p", "Reply now."]
    printed = request.run(
        "gemini", *flags, *request.model,
        GEMINI_SYSTEM_MD=request.file("instructions.md", request.instructions),
        GEMINI_CLI_TRUST_WORKSPACE="true",  # or it ignores the folder's settings
    )  # fmt: skip
    return str(json.loads(printed)["response"])


def _opencode(request: Question) -> str:
    agent = {"mode": "primary", "prompt": request.instructions, "permission": {"*": "deny"}}
    config = json.dumps({"agent": {"distill": agent}, "share": "disabled"})
    flags = ["--pure", "--agent", "distill", "--title", "distill", "--format", "json", *request.model]
    # It would also read Claude Code's global instructions.
    variables = {"OPENCODE_DB": ":memory:", "OPENCODE_DISABLE_CLAUDE_CODE": "1"}
    printed = request.run("opencode", "run", *flags, OPENCODE_CONFIG_CONTENT=config, **variables)
    events = (json.loads(line) for line in printed.splitlines() if line.startswith("{"))
    return "\n".join(event["part"]["text"] for event in events if event["type"] == "text")


_ASKERS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode}
CLIENTS = {name: ask for name, ask in _ASKERS.items() if name in adapters.HOSTS}


def choose(memory: Memory, via: str, name: str) -> Model:
    """With no `via`, the installed agent that last worked in this project."""
    if via == LOOP:
        return _endpoint(memory, name)
    if via and via not in CLIENTS:
        raise YamemError(f"`--via` takes {', '.join(CLIENTS)} or {LOOP}, not {via!r}.")
    wanted, store = [via] if via else list(CLIENTS), memory.store()
    if not (installed := [client for client in wanted if shutil.which(client)]):
        raise YamemError(f"Found no {' or '.join(wanted)} on PATH. `--via {LOOP}` uses the loop's endpoint.")
    client = max(installed, key=lambda client: store.read_local(f"fired-{client}"))
    receiver = f"{name or 'the default model'} of {adapters.load(client).title}, on your account"
    return Model(receiver, partial(_ask_client, client, name))


def _ask_client(client: str, name: str, instructions: str, material: str) -> str:
    with tempfile.TemporaryDirectory(prefix="yamem-distill-", ignore_cleanup_errors=True) as folder:
        request = Question(Path(folder), instructions, material, ["--model", name] if name else [])
        try:
            return CLIENTS[client](request)
        except (ValueError, LookupError, TypeError):
            raise YamemError(f"`{client}` printed something other than its usual JSON.") from None


def _endpoint(memory: Memory, name: str) -> Model:
    from yamem.loop.amendments import current_settings
    from yamem.loop.model import ModelFailure
    from yamem.loop.openai_model import OpenAIModel

    settings = current_settings(memory, base_url=os.environ.get("OPENAI_BASE_URL", ""))
    if not (name := name or "".join(settings.models[:1])):
        raise YamemError("Name a model with `--model`, or under `loop: models:` in your config.")
    endpoint = OpenAIModel(dataclasses.replace(settings, reply_tokens=settings.reply_tokens or 8000))

    def ask(instructions: str, material: str) -> str:
        try:
            reply = endpoint.complete(
                name,
                [{"role": "system", "content": instructions}, {"role": "user", "content": material}],
                [],
                0,
            )
        except ModelFailure as failure:
            raise YamemError(f"The model failed: {failure}") from failure
        return str(reply.message["content"])

    return Model(f"{name} at {secrets.mask(str(endpoint.client.base_url))}", ask)
