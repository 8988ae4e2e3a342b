"""A memory provider for Hermes Agent. It only relays its events to `yamem hook hermes`.

It runs in Hermes's own Python, and `yamem install hermes` rewrites it.
"""

import json
import subprocess
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]


class Yamem(MemoryProvider):  # type: ignore[misc]
    name = "yamem"

    def is_available(self) -> bool:
        return True

    def initialize(self, session_id: str, **details: Any) -> None:
        self._session, self._digest = session_id, ""
        # A scheduled job's prompt is not the user's words, so it gets notes but adds no history.
        is_job = details.get("agent_context", "primary") != "primary" or details.get("platform") == "cron"
        self._job = "job" if is_job else ""

    def on_session_switch(self, new_session_id: str, **details: Any) -> None:
        self._session = new_session_id
        self._digest = self._hook("start", source="compact")

    def system_prompt_block(self) -> str:
        self._digest = self._digest or self._hook("start", source="startup")
        return self._digest

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        return self._hook("prompt", session_id, prompt=query)

    def sync_turn(self, user_content: str, assistant_content: str, *, session_id: str = "", **_: Any) -> None:
        self._hook("stop", session_id, last_assistant_message=assistant_content)

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return []  # the agent saves with the `yamem` command, as the digest tells it

    def _hook(self, event: str, session: str = "", **payload: str) -> str:
        """Where yamem is missing or fails, the answer is empty and Hermes goes on."""
        given = json.dumps({"session_id": session or self._session, "agent_id": self._job, **payload})
        try:
            command = ["yamem", "hook", "hermes", event]
            done = subprocess.run(command, input=given.encode(), capture_output=True, timeout=5)
            return str(json.loads(done.stdout)["context"])
        except (OSError, subprocess.SubprocessError, ValueError, KeyError):
            return ""


def register(ctx: Any) -> None:
    ctx.register_memory_provider(Yamem())
