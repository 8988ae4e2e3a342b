"""The public API for answering what the loop asks its owner."""

from yamem.loop.kinds import RequestState
from yamem.loop.ledgers import Ledgers
from yamem.memory import Entry, Memory


def pending(memory: Memory) -> list[Entry]:
    """The requests that the loop has not acted on. The field `state` is waiting, approved or denied."""
    ledgers = Ledgers(memory)
    found = ledgers.requests.in_state(RequestState.WAITING, RequestState.APPROVED, RequestState.DENIED)
    for request in found:
        request.derive({"trial": ledgers.trial_of(request)})
    return found


def answer(memory: Memory, id: str, *, approved: bool) -> None:
    Ledgers(memory).decide(id, approved)


def take_back(memory: Memory, id: str) -> None:
    """Make an answered request wait again. Refused once the loop has acted on the answer."""
    Ledgers(memory).take_back(id)
