"""What the loop is doing, what it spent, and what waits for the owner."""

from dataclasses import asdict, dataclass
from typing import Any

from yamem.loop import amendments, children
from yamem.loop.ledgers import Ledgers
from yamem.loop.state import Spending, State, loop_file
from yamem.memory import Memory
from yamem.store import files


@dataclass(frozen=True)
class PendingRequest:
    """A tool call that waits for the owner's approval."""

    id: str
    agent: str | None
    text: str
    #: The table of its last trial, if it had one.
    trial: str = ""


@dataclass(frozen=True)
class LoopStatus:
    running: bool
    tick: int
    doing: str
    tokens_today: int
    daily_tokens: int
    credits: int
    unread_by_agent: int
    #: The folder of each living child's memory, by name.
    children: dict[str, str]
    #: Messages that the owner has not seen in a chat.
    messages: list[str]
    requests: list[PendingRequest]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def is_running(memory: Memory) -> bool:
    try:
        with files.lock(loop_file(memory, "runner.lock"), 0):
            return False
    except files.Busy:
        return True


def ask_to_stop(memory: Memory) -> bool:
    """False if no loop is running."""
    if running := is_running(memory):
        files.replace(loop_file(memory, "stop"), b"")
    return running


def status(memory: Memory) -> LoopStatus:
    state, ledgers = State.load(memory), Ledgers(memory)
    return LoopStatus(
        running=is_running(memory),
        tick=state.conversation.tick,
        doing=state.doing,
        tokens_today=Spending(memory).on(memory.clock().date()),
        daily_tokens=amendments.current_settings(memory).daily_tokens,
        credits=ledgers.balance(),
        unread_by_agent=len(ledgers.unread()),
        children={name: str(root) for name, root in children.children(memory).items()},
        messages=[message.text for message in ledgers.for_owner()],
        requests=[
            PendingRequest(one.id, one.fields.get("agent"), one.text, ledgers.trial_of(one))
            for one in ledgers.waiting()
        ],
    )
