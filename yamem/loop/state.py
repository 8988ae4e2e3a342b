"""What an agent is in the middle of. It is saved in `loop/` at every step, so that a killed loop resumes."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from yamem.loop.kinds import Ending, Perk
from yamem.memory import Memory
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search.index import Index
from yamem.store import files

#: One message of a chat, in the JSON form of OpenAI's API.
Message = dict[str, Any]
#: state.json keeps the conversation under this key. Renaming it would lose the state of saved loops.
_CONVERSATION_KEY = "session"
TOKENS_LOG_BYTES = 100_000


def loop_file(memory: Memory, name: str) -> Path:
    files.ignored_folder(memory.root, "loop")
    return files.inside(memory.root, f"loop/{name}")


@contextlib.contextmanager
def transaction(memory: Memory, label: str = "loop", undoable: bool = False) -> Iterator[Transaction]:
    """A transaction that does not refresh the index first, because the loop's files are not in it."""
    store = memory.store()
    with (
        contextlib.closing(Index(store)) as index,
        Transaction(Notebook(store, index), label, undoable=undoable) as tx,
    ):
        yield tx


@dataclass
class Conversation:
    """The exchange with the model from one wake to the next sleep."""

    #: The session under which the memory records this agent's writes.
    id: str = ""
    tick: int = 0
    #: Only ever appended to, so that the prompt's prefix can be cached.
    history: list[Message] = field(default_factory=list)
    context_tokens: int = 0
    #: The id of the tool call that has begun and has no result yet.
    running: str = ""
    #: Messages that are in the history, but that the model has not seen yet.
    delivered: list[str] = field(default_factory=list)
    #: The model has read a message and has not answered it.
    owes_answer: bool = False
    #: The model has worked since it last wrote to its memory.
    unsaved: bool = False
    #: The model has written its handoff.
    slept: bool = False
    #: Why the next tick must be the last.
    ending: Ending | None = None
    #: The last tick's tool calls, and how many ticks in a row made the same ones.
    last_step: str = ""
    repeats: int = 0
    #: Failed ticks in a row, and the position in the `models` setting that they have led to.
    failures: int = 0
    model: int = 0


class Trial(NamedTuple):
    """An approved change, which is taken back if the first ticks that read it fail."""

    path: str
    #: The text before the change, or None if there was no such file.
    replaced: str | None
    #: The change has reached the model. A prompt may wait for the next wake, or for the last tick.
    is_read: bool = False
    failures: int = 0


@dataclass
class Effort:
    """What a task has taken so far, over all its sessions."""

    tokens: int = 0
    #: In model calls and tools. Pauses do not count.
    seconds: float = 0
    #: Requests, messages and waits with which the agent turned to the owner.
    interruptions: int = 0
    #: The position in the `models` setting that stuck sessions and failed checks have led to.
    model: int = 0

    def as_fields(self, way: str) -> dict[str, str]:
        counts = {"tokens": self.tokens, "seconds": round(self.seconds), "interruptions": self.interruptions}
        return {"done-by": way} | {key: str(count) for key, count in counts.items()}


@dataclass
class State:
    conversation: Conversation = field(default_factory=Conversation)
    #: Lines for the next tick, such as the results of approved requests.
    news: list[str] = field(default_factory=list)
    #: When each file in the workspace was last changed, as of the last wake.
    workspace: dict[str, int] = field(default_factory=dict)
    #: Pauses since the owner last wrote, and the number of that message.
    pauses: int = 0
    heard: int = 0
    #: Ticks bought with credits, by kind.
    bought: dict[Perk, int] = field(default_factory=dict)
    trial: Trial | None = None
    #: The last reply called a tool.
    busy: bool = False
    #: The last command in the sandbox, if it succeeded.
    passed: str = ""
    #: One line for `loop status`.
    doing: str = ""
    #: By id, the open tasks that it has taken up, and the one that it works on now.
    efforts: dict[str, Effort] = field(default_factory=dict)
    working_on: str = ""

    @property
    def effort(self) -> Effort:
        """That of the present task. With no task, one that nobody keeps."""
        return self.efforts.get(self.working_on) or Effort()

    def take_up(self, task: str) -> None:
        self.working_on = task
        self.efforts.setdefault(task, Effort())

    @classmethod
    def load(cls, memory: Memory) -> "State":
        """A fresh state if none was saved, or if the file is damaged."""
        file = loop_file(memory, "state.json")
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            saved = json.loads(file.read_bytes())
            conversation = Conversation(**saved.pop(_CONVERSATION_KEY))
            conversation.ending = Ending(conversation.ending) if conversation.ending else None
            state = cls(conversation, **saved)
            state.trial = Trial(*state.trial) if state.trial else None
            state.bought = {Perk(perk): ticks for perk, ticks in state.bought.items()}
            state.efforts = {task: Effort(**saved["efforts"][task]) for task in state.efforts}
            return state
        return cls()

    def save(self, memory: Memory) -> None:
        saved = asdict(self)
        saved[_CONVERSATION_KEY] = saved.pop("conversation")
        files.replace(loop_file(memory, "state.json"), json.dumps(saved).encode())


class Spending:
    """Tokens by day, for a parent and its children together."""

    def __init__(self, memory: Memory, run_cap: int | None = None) -> None:
        self.file, self.run_cap, self.this_run = loop_file(memory, "tokens.log"), run_cap, 0

    def on(self, day: date) -> int:
        lines = self.file.read_text(errors="replace").splitlines() if self.file.exists() else []
        counts = (line.rpartition(" ")[2] for line in lines if line.startswith(str(day)))
        return sum(int(count) for count in counts if count.isdecimal())

    def add(self, day: date, tokens: int) -> None:
        self.this_run += tokens
        # Only before a day's first line, so that the daily cap never loses count.
        if self.file.exists() and self.file.stat().st_size > TOKENS_LOG_BYTES and not self.on(day):
            (history := self.file.with_name("history")).mkdir(exist_ok=True)
            self.file.replace(history / f"{day}-tokens.log")
        with self.file.open("a") as log:
            log.write(f"{day} {tokens}\n")
