"""Moves the older part of the loop's records to `loop/history/`, so that a tick never reads years of them."""

from yamem.loop.kinds import MessageState, RequestState
from yamem.loop.ledgers import Ledger, Ledgers, credits_in
from yamem.loop.state import loop_file, transaction
from yamem.markdown import edit
from yamem.memory import Memory

#: A ledger is cut down to this many entries once it has twice as many.
KEPT_ENTRIES = 100
LOG_BYTES = 1_000_000
_FINISHED = (MessageState.READ, MessageState.SEEN, RequestState.SETTLED)


def rotate(memory: Memory, stamp: str) -> None:
    """`stamp` begins the names of the new files in the history."""
    ledgers = Ledgers(memory)
    for ledger in (ledgers.messages, ledgers.requests, ledgers.wallet):
        if len(ledger.entries()) > 2 * KEPT_ENTRIES:
            _move_finished(ledger, f"loop/history/{stamp}-{ledger.path.removeprefix('loop/')}")
    actions = loop_file(memory, "actions.jsonl")
    if actions.exists() and actions.stat().st_size > LOG_BYTES:
        actions.replace(loop_file(memory, f"history/{stamp}-actions.jsonl"))


def _move_finished(ledger: Ledger, archive: str) -> None:
    """The newest entries stay, so no number is used again. So does whatever still waits for someone."""
    with transaction(ledger.memory) as tx:
        doc = tx.open(ledger.path)
        older = doc.blocks[:-KEPT_ENTRIES]
        old = [b for b in older if "units" in b.entry.fields or b.entry.fields.get("state") in _FINISHED]
        if old:
            spans = [range(block.lines[0], block.lines[-1] + 1) for block in old]
            moved = ("\n".join(doc.lines[n] for n in span).strip() for span in spans)
            tx.write(archive, "".join(f"{text}\n\n" for text in moved).encode())
            gaps = [s.stop for s in spans if s.stop < len(doc.lines) and not doc.lines[s.stop].strip()]
            tx.save(edit.splice(doc, [*gaps, *(n for span in spans for n in span)], {}))
            if credits := credits_in([block.entry for block in old]):
                ledger.add_in(tx, f"Brought forward from {archive}", units=str(credits))
