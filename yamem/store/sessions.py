"""What each session has done in this checkout, as a log of events that needs no lock."""

import contextlib
import json
import os
import time
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Any

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.store import files

#: The variables that hold a session's id in each host's shell.
HOST_VARIABLES = {
    "CODEX_THREAD_ID": "Codex",
    "CLAUDE_CODE_SESSION_ID": "Claude Code",
    "CURSOR_CONVERSATION_ID": "Cursor",
    "COPILOT_AGENT_SESSION_ID": "Copilot",
    "HERMES_SESSION_ID": "Hermes Agent",
    "ANTIGRAVITY_CONVERSATION_ID": "Antigravity",
    "PI_SESSION_ID": "pi",
}
NAMELESS = "nameless"
#: The session of a person who uses `yamem ui`. It has its own undo history, but is no agent at work.
PAGE_SESSION = "yamem-ui"
KEPT_DAYS = 30


class Event(StrEnum):
    """The kinds of line in a session's log."""

    #: The start hook has begun, and has given its digest.
    STARTING = "starting"
    START = "start"
    PROMPT = "prompt"
    EDIT = "edit"
    COMMAND = "command"
    FOCUS = "focus"
    #: Entries reached the agent: in the digest or for a prompt, for an action or a failure, or as a refusal.
    SHOWN = "shown"
    FIRED = "fired"
    GUARDED = "guarded"
    #: The agent opened these with `show`.
    OPENED = "opened"
    #: The agent's context was cut, so it no longer has what it was shown.
    COMPACTED = "compacted"
    #: A subagent began or ended, in a host that does not tell its hooks from its parent's.
    DELEGATED = "delegated"
    FAILED = "failed"
    PROPOSED = "proposed"
    REMINDED = "reminded"
    SAVED = "saved"
    SLEPT = "slept"
    #: In the nameless log: an MCP server wrote to the memory, under the session id that the event gives.
    MCP_WRITE = "mcp-write"


#: These describe one agent's context, which a session and its subagents do not share.
_PER_CONTEXT = (Event.SHOWN, Event.FIRED, Event.GUARDED, Event.OPENED, Event.COMPACTED)
#: When an event happened: by yamem's clock, which YAMEM_NOW can stop, and then by the system's.
Instant = tuple[float, float]
NEVER: Instant = (0, 0)


def short_id(session: str) -> str:
    """A hash and not a prefix, because some hosts' ids all start with the same characters."""
    return sha256(session.encode(errors="replace")).hexdigest()[:8] if session else ""


def session_from_environment() -> tuple[str, str]:
    """The session's id and the agent's name, either of which may be empty."""
    variable = next((name for name in HOST_VARIABLES if os.environ.get(name)), "")
    agent = HOST_VARIABLES.get(variable, "Gemini CLI" if os.environ.get("GEMINI_CLI") else "")
    return os.environ.get("YAMEM_SESSION") or os.environ.get(variable, ""), agent


class SessionLog:
    """A session as its main agent sees it, or as one of its subagents does.

    Edits, commands and saves count for the whole session, whoever made them. What was shown, fired
    and guarded is kept for each agent apart. A subagent follows the session's focus but cannot move it.
    """

    def __init__(self, root: Path, name: str, subagent: str = "", copy: Path | None = None) -> None:
        """`copy` is a file to read in place of the session's own."""
        self.root, self.name, self.subagent = root, name or NAMELESS, subagent
        self.agent = self.branch = ""
        #: When it began, was last active, last saved a note and last slept, in epoch seconds.
        self.started = self.seen = self.saved = self.slept = 0.0
        self.focus: list[dict[str, str]] = []
        #: Entries that are whole in the agent's context, and those of them that came for an action.
        self.shown: set[str] = set()
        self.fired: set[str] = set()
        #: Those that it has a lead to, and those that it opened itself.
        self.led: set[str] = set()
        self.opened: set[str] = set()
        #: What came for an action, a failure or a trigger. A compaction does not clear this.
        self.ever_fired: set[str] = set()
        self.guarded: set[str] = set()
        #: How many bytes of notes have arrived unasked since the digest.
        self.unasked_bytes = 0
        #: Every event by which entries reached this agent.
        self.deliveries: list[dict[str, Any]] = []
        #: Files edited since the last sleep; edits and commands since the last save.
        self.files: dict[str, None] = {}
        self.edits = self.commands = 0
        #: When the first of those commands ran, by the system's clock, to compare with files' times.
        self.commands_since = 0.0
        self.reminded = False
        #: The proposals that it has made, and that no reminder has named yet.
        self.proposed: list[str] = []
        #: When each MCP server last wrote, by its session id.
        self.mcp_writes: dict[str, Instant] = {}
        self.subagents: set[str] = set()
        #: The latest event of each kind.
        self.last: dict[str, dict[str, Any]] = {}
        with contextlib.suppress(OSError, YamemError):
            for line in (copy or self.file()).read_bytes().splitlines():
                with contextlib.suppress(ValueError, LookupError, TypeError):
                    self._apply(json.loads(line))

    @property
    def scope(self) -> str:
        """Each frame narrows those below it: `env/prod` does not lift `client/acme`."""
        scope = ""
        for frame in self.focus:
            scope = "" if frame.get("scope") == "" else keys.narrow(scope, frame.get("scope"))
        return scope

    @property
    def has_digest(self) -> bool:
        return any(event.get("cause") == "wake" for event in self.deliveries)

    @property
    def has_lost_digest(self) -> bool:
        """Whether the start hook met its deadline, or the host ignored its answer after a compaction."""
        # Before its deadline it may still be at work, because Copilot runs two hooks side by side.
        is_unfinished = self.latest(Event.STARTING) > self.latest(Event.START) and not self.subagent
        was_stopped = is_unfinished and self.last[Event.STARTING].get("deadline", 0) < time.time()
        return was_stopped or bool(self.last.get(Event.COMPACTED, {}).get("digest_lost"))

    def latest(self, *kinds: Event) -> Instant:
        """When an event of one of these kinds last happened."""
        return max((_instant(self.last[kind]) for kind in kinds if kind in self.last), default=NEVER)

    def record(self, kind: Event, at: float, **details: Any) -> bool:
        """Returns False if the log cannot be written. That is no error: a read-only memory can be read."""
        event = {"kind": kind, "at": at, "clock": time.time(), **details}
        if self.subagent:
            event["subagent"] = self.subagent
        self._apply(event)
        try:
            (files.ignored_folder(self.root, ".local") / "sessions").mkdir(exist_ok=True)
            with self.file().open("ab") as log:
                log.write(json.dumps(event).encode() + b"\n")
        except (OSError, YamemError):
            return False
        return True

    def file(self) -> Path:
        return files.inside(self.root, f".local/sessions/{self.name}.jsonl")

    def _apply(self, event: dict[str, Any]) -> None:
        self.seen = float(event["at"])
        self.started = self.started or self.seen
        self.agent = event.get("agent") or self.agent
        self.branch = event.get("branch") or self.branch
        by = event.get("subagent", "")
        self.subagents.update([by] if by else ())
        if by != self.subagent and (event["kind"] in _PER_CONTEXT or (by and event["kind"] == Event.FOCUS)):
            return
        self.last[event["kind"]] = event
        match event["kind"]:
            case Event.COMPACTED:
                self.shown, self.fired, self.led, self.opened = set(), set(), set(), set()
                self.unasked_bytes = 0
            case Event.OPENED:
                self.opened.update(event["ids"])
            case Event.GUARDED:
                self.guarded.update(event["ids"])
            case Event.SHOWN | Event.FIRED as kind:
                self.shown.update(event["ids"])
                self.led.update(event.get("leads", ()))
                self.fired.update(event["ids"] if kind == Event.FIRED else ())
                causes = {id: cause for id, (cause, _) in dict(event.get("reasons", {})).items()}
                self.ever_fired.update(id for id in event["ids"] if causes.get(id, "prompt") != "prompt")
                self.unasked_bytes += event.get("bytes", 0)
                self.deliveries.append(event)
            case Event.FOCUS:
                self.focus = list(event["stack"])
            case Event.EDIT:
                self.files |= dict.fromkeys(event["files"])
                self.edits += 1
            case Event.COMMAND:
                self.commands_since = self.commands_since if self.commands else event["clock"]
                self.commands += 1
            case Event.REMINDED:
                self.reminded, self.proposed = self.reminded or not event.get("proposals_only"), []
            case Event.PROPOSED:
                self.proposed += event["ids"]
            case Event.SAVED:
                self.saved, self.edits, self.commands = self.seen, 0, 0
            case Event.SLEPT:
                self.slept, self.files = self.seen, {}
            case Event.MCP_WRITE:
                self.mcp_writes[event["session"]] = _instant(event)


def _instant(event: dict[str, Any]) -> Instant:
    return event["at"], event.get("clock", 0)


def recent_sessions(root: Path, now: float, limit: int = 20) -> list[SessionLog]:
    """The latest sessions, newest first. The logs beyond them are deleted after `KEPT_DAYS`."""
    logs = []
    with contextlib.suppress(OSError, YamemError):
        found = (
            log for log in os.scandir(files.inside(root, ".local/sessions")) if log.name.endswith(".jsonl")
        )
        logs = sorted(found, key=lambda log: -log.stat().st_mtime)
        for log in logs[limit:]:
            if log.name != f"{NAMELESS}.jsonl" and log.stat().st_mtime < now - KEPT_DAYS * 86400:
                os.unlink(log)
    latest = (SessionLog(root, log.name.removesuffix(".jsonl")) for log in logs[:limit])
    return sorted(latest, key=lambda one: -one.seen)
