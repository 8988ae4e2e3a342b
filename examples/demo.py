"""Two days in a scratch project: one agent works and sleeps, and another picks up."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def day(project: Path, now: str, session: dict[str, str], *commands: str) -> None:
    ours = {
        key: value for key, value in os.environ.items() if not key.startswith(("YAMEM_", "CODEX_", "CLAUDE_"))
    }
    for command in commands:
        print(f"\n$ yamem {command}", flush=True)
        arguments = [sys.executable, "-m", "yamem", *shlex.split(command)]
        subprocess.run(arguments, cwd=project, env=ours | session | {"YAMEM_NOW": now}, check=True)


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
        "remember 'Never edit a migration that is already on main.' -f type=rule",
        """remember 'Staging Postgres is on 5433.' -f 'evidence=docker-compose.yml "5433:5432"'""",
        "task add 'Refund API' --due 2026-03-25",
        "log 'Rounding each line makes totals drift'",
        "sleep 'partial refunds work' --next 'fix the 1-cent error in refunds/split.py'",
    )
    compose.write_text('ports: ["6543:5432"]\n')
    print("\n# Monday, in Claude Code, after somebody changed the port")
    day(shop, "2026-03-23T09:00", {"CLAUDE_CODE_SESSION_ID": "monday"}, "wake")
