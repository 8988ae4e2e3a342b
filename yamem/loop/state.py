"""What an agent is in the middle of, saved at every step so that a killed loop resumes."""

import contextlib
import json
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from yamem.store import files

Message = dict[str, Any]


@dataclass
class Session:
    id: str = ""
    tick: int = 0
    #: Only ever appended to, so that the prompt's prefix can be cached.
    history: list[Message] = field(default_factory=list)
    context_tokens: int = 0
    #: The call that has begun and has no receipt yet.
    running: str = ""
    #: Messages that are in the history, but that the model has not seen yet.
    delivered: list[str] = field(default_factory=list)
    owes_answer: bool = False
    unsaved: bool = False
    slept: bool = False
    #: Why the next tick must be the last.
    ending: str = ""
    last_step: str = ""
    repeats: int = 0
    failures: int = 0
    model: int = 0


class Trial(NamedTuple):
    """An approved change, which is taken back if the next tick fails."""

    path: str
    #: None if there was no such file.
    replaced: str | None


@dataclass
class State:
    session: Session = field(default_factory=Session)
    #: Lines for the next tick, such as the results of approved requests.
    news: list[str] = field(default_factory=list)
    workspace: dict[str, int] = field(default_factory=dict)
    #: The step on the ladder of pauses, and how many messages the owner had sent when it was reset.
    pauses: int = 0
    heard: int = 0
    #: Ticks bought with credits, by kind.
    bought: dict[str, int] = field(default_factory=dict)
    trial: Trial | None = None
    busy: bool = False
    doing: str = ""

    @classmethod
    def load(cls, file: Path) -> "State":
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads(file.read_bytes())
            trial = Trial(*saved["trial"]) if saved.get("trial") else None
            return cls(**saved | {"session": Session(**saved["session"]), "trial": trial})
        return cls()

    def save(self, file: Path) -> None:
        files.replace(file, json.dumps(asdict(self)).encode())


class Spending:
    """Tokens by day, for a parent and its children together."""

    def __init__(self, file: Path, run_cap: int | None = None) -> None:
        self.file, self.run_cap, self.this_run = file, run_cap, 0

    def on(self, day: date) -> int:
        lines = self.file.read_text(errors="replace").splitlines() if self.file.exists() else []
        counts = (line.rpartition(" ")[2] for line in lines if line.startswith(str(day)))
        return sum(int(count) for count in counts if count.isdecimal())

    def add(self, day: date, tokens: int) -> None:
        self.this_run += tokens
        with self.file.open("a") as log:
            log.write(f"{day} {tokens}\n")
