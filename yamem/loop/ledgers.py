"""What the owner and an agent both read and write: messages, the wallet, requests and their approvals.

The proof of an approval is kept in the owner's config folder, so that no file in the project can forge it.
"""

import hashlib
from pathlib import Path

from yamem.errors import YamemError
from yamem.loop.kinds import MessageState, RequestState
from yamem.loop.state import loop_file, transaction
from yamem.markdown import edit
from yamem.memory import Entry, Memory
from yamem.notes.arguments import clean
from yamem.notes.transaction import Transaction
from yamem.store import files
from yamem.store.settings import user_folder

OWNER = "owner"


class Ledger:
    """A Markdown file under `loop/` whose entries are numbered from 1."""

    def __init__(self, memory: Memory, name: str) -> None:
        self.memory, self.path = memory, f"loop/{name}.md"
        self._seen: tuple[bytes | None, list[Entry]] = (None, [])

    def entries(self) -> list[Entry]:
        """Cheap enough to poll: the file is parsed again only when it has changed."""
        if (data := files.read_bytes(self.memory.root, self.path)) != self._seen[0]:
            doc = self.memory.store().read(self.path)
            self._seen = data, doc.entries if doc else []
        return self._seen[1]

    def in_state(self, *states: MessageState | RequestState) -> list[Entry]:
        return [entry for entry in self.entries() if entry.fields.get("state") in states]

    def add(self, text: str, **fields: str) -> Entry:
        if not (text := clean(text)):
            raise YamemError("The text is empty.")
        with transaction(self.memory) as tx:
            return self.add_in(tx, text, **fields)

    def add_in(self, tx: Transaction, text: str, **fields: str) -> Entry:
        doc = tx.open(self.path)
        last = max((int(entry.id) for entry in doc.entries if entry.id.isdecimal()), default=0)
        own = {"id": str(last + 1), "created": f"{tx.store.now:%Y-%m-%d %H:%M}"}
        doc, block = edit.add(doc, text, own | {k: clean(v) for k, v in fields.items() if clean(v)})
        tx.save(doc)
        return block.entry

    def mark(self, ids: list[str], state: MessageState | RequestState, only_from: str = "") -> None:
        with transaction(self.memory) as tx:
            for id in ids:
                block = (doc := tx.open(self.path)).block(id)
                if block and only_from in ("", block.entry.fields.get("state")):
                    tx.save(edit.set_fields(doc, block, {"state": state.value})[0])


class Ledgers:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.messages, self.wallet, self.requests = (
            Ledger(memory, n) for n in ("messages", "wallet", "requests")
        )

    def say(self, text: str, sender: str = OWNER) -> Entry:
        """Send the agent a message."""
        return self.messages.add(text, sender=sender, state=MessageState.UNREAD)

    def unread(self) -> list[Entry]:
        return self.messages.in_state(MessageState.UNREAD)

    def for_owner(self) -> list[Entry]:
        return self.messages.in_state(MessageState.SENT)

    def balance(self) -> int:
        return credits_in(self.wallet.entries())

    def pay(self, units: int, reason: str) -> Entry:
        """Add credits. No tool calls this, so the agent cannot pay itself."""
        if units < 1:
            raise YamemError("Pay 1 credit or more.")
        return self.wallet.add(reason, units=str(units))

    def spend(self, units: int, purpose: str, kind: str) -> None:
        if not 0 < units <= self.balance():
            raise YamemError(
                f"That takes {units} credits, and the balance is {self.balance()}. Work goes on without."
            )
        self.wallet.add(purpose, units=str(-units), bought=kind)

    def waiting(self) -> list[Entry]:
        return self.requests.in_state(RequestState.WAITING)

    def trial_file(self, request: Entry) -> Path:
        """Named by the request's words, so that a table is never shown for a text that was not tried."""
        return loop_file(
            self.memory, f"trials/{hashlib.sha256(wording_of(request).encode()).hexdigest()}.txt"
        )

    def trial_of(self, request: Entry) -> str:
        """The table of the request's last trial, if it had one."""
        file = self.trial_file(request)
        return file.read_text(encoding="utf-8") if file.exists() else ""

    def decide(self, id: str | None, approved: bool) -> Entry:
        """Approve or deny a request. The id may be left out if only one is waiting."""
        found = [entry for entry in self.waiting() if id in (None, entry.id)]
        if len(found) != 1:
            listed = ", ".join(entry.id for entry in self.waiting()) or "none"
            raise YamemError(f"Name one request that waits ({listed}). `yamem loop status` shows them.")
        if approved:
            record_approval(self.memory, wording_of(found[0]))
        self.requests.mark([found[0].id], RequestState.APPROVED if approved else RequestState.DENIED)
        return found[0]

    def take_back(self, id: str) -> None:
        with transaction(self.memory) as tx:
            block = (doc := tx.open(self.requests.path)).block(id)
            state = block and block.entry.fields.get("state")
            if not block or state == RequestState.WAITING:
                raise YamemError("Not undone: that request has no answer to take back.")
            # The loop needs the same proof to run the call, so only one of us can have it.
            is_unused = state == RequestState.APPROVED and use_approval(self.memory, wording_of(block.entry))
            if not (is_unused or state == RequestState.DENIED):
                raise YamemError("Not undone: the agent has already acted on your answer.")
            tx.save(edit.set_fields(doc, block, {"state": RequestState.WAITING.value})[0])


def credits_in(entries: list[Entry]) -> int:
    units = (entry.fields.get("units", "") for entry in entries)
    return sum(int(one) for one in units if one.removeprefix("-").isdecimal())


def wording_of(request: Entry) -> str:
    """The text that an approval covers. If any of it is edited afterwards, the approval is void."""
    return "\n".join([request.id, request.fields.get("agent", ""), request.text])


def _proof(memory: Memory, text: str) -> Path:
    digest = hashlib.sha256(f"{memory.root.resolve()}\n{text}".encode()).hexdigest()
    return user_folder() / "approved" / digest


def record_approval(memory: Memory, text: str) -> None:
    files.replace(_proof(memory, text), b"")


def is_approved(memory: Memory, text: str) -> bool:
    return _proof(memory, text).exists()


def use_approval(memory: Memory, text: str) -> bool:
    """Whether the text was approved. The proof is deleted, so one approval runs one call."""
    try:
        _proof(memory, text).unlink()
    except FileNotFoundError:
        return False
    return True
