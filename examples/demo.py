"""A scratch project: one agent works and sleeps, another picks up, and months later an old note helps."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def environment(project: Path, now: str) -> dict[str, str]:
    """With a home of its own, so that the demo neither reads nor changes anything of yours."""
    theirs = ("YAMEM_", "CODEX_", "CLAUDE_", "XDG_")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(theirs)}
    return kept | dict.fromkeys(("HOME", "USERPROFILE", "APPDATA"), str(project.parent)) | {"YAMEM_NOW": now}


def day(project: Path, now: str, session: dict[str, str], *commands: str) -> None:
    for command in commands:
        print(f"\n$ yamem {command}", flush=True)
        arguments = [sys.executable, "-m", "yamem", *shlex.split(command)]
        env = environment(project, now) | session
        # With no terminal to read from, `init` asks nothing.
        subprocess.run(arguments, cwd=project, env=env, stdin=subprocess.DEVNULL, check=True)


def failure(project: Path, now: str, command: str, error: str) -> None:
    """What Claude Code sends to its hook after a failed command, and what the agent is then told."""
    print(f"\n$ {command}\n{error}\n", flush=True)
    sent = {"session_id": "june", "cwd": str(project), "tool_input": {"command": command}, "error": error}
    hook = [sys.executable, "-m", "yamem", "hook", "claude", "result"]
    reply = subprocess.check_output(hook, input=json.dumps(sent), text=True, env=environment(project, now))
    print(json.loads(reply)["hookSpecificOutput"]["additionalContext"])


with tempfile.TemporaryDirectory() as scratch:
    shop = Path(scratch, "shop-api")
    shop.mkdir()
    subprocess.run(["git", "init", "--quiet", "--initial-branch=feat/refunds"], cwd=shop, check=True)
    compose = shop / "docker-compose.yml"
    compose.write_text('ports: ["5433:5432"]\n')

    print("# Friday, in Codex")
    day(
        shop,
        "2026-03-20T17:40",
        {"CODEX_THREAD_ID": "friday"},
        "init --no-hosts",
        "remember 'Never edit a migration that is already on main.'",
        "log 'alembic upgrade hung on a lock timeout. Stopping the export job first fixed it.'",
        """remember 'Staging Postgres is on 5433.' -f 'evidence=docker-compose.yml "5433:5432"'""",
        "task add 'Refund API' --due 2026-03-25",
        "log 'Rounding each line makes totals drift'",
        "sleep 'partial refunds work' --next 'fix the 1-cent error in refunds/split.py'",
    )
    compose.write_text('ports: ["6543:5432"]\n')
    print("\n# Monday, in Claude Code, after somebody changed the port")
    day(shop, "2026-03-23T09:00", {"CLAUDE_CODE_SESSION_ID": "monday"}, "wake")
    print("\n# In June, a command fails")
    failure(
        shop, "2026-06-15T11:00", "alembic upgrade head", "ERROR: canceling statement due to lock timeout"
    )
