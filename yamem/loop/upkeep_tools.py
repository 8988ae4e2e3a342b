"""What the owner may ask for in chat. Each tool here that changes something waits for an approval."""

import copy
from typing import Annotated, Literal

from yamem.errors import YamemError
from yamem.loop.context import ToolContext
from yamem.notes.transaction import Transaction
from yamem.store.undo import Undo, history, last_of_session


def report(context: ToolContext, kind: Literal["review", "self", "tidy"]) -> str:
    """For the owner: what changed lately, what works and fails, or a numbered plan to tidy the memory."""
    memory = context.memory
    return (
        memory.tidy() if kind == "tidy" else memory.self_model() if kind == "self" else memory.review()
    ).text


def apply_tidy(context: ToolContext, steps: Annotated[str, "Numbers from the plan, like 1 3"]) -> str:
    """Ask the owner to let you do steps of the last tidy plan."""
    numbers = steps.replace(",", " ").split()
    if not numbers or not all(number.isdecimal() for number in numbers):
        raise YamemError("Give the steps as numbers, like 1 3.")
    return context.memory.tidy(apply=[int(number) for number in numbers]).text


def configure(context: ToolContext, key: str, value: str) -> str:
    """Ask the owner to change one of the memory's settings. For your own settings, use `propose`."""
    context.memory.config().set(key, value)
    return f"{key} is now {value}."


def _described(change: Undo) -> str:
    paths = ", ".join(patch.path for patch in change.patches)
    return f"{change.label} in {paths} (change {change.name.removesuffix('.json').lstrip('0')})"


def last_change(context: ToolContext) -> str:
    """The request names it, so that the owner approves the undoing of this change and of no later one."""
    if not (change := next(history(context.memory.store()), None)):
        raise YamemError("Nothing to undo.")
    return _described(change)


def undo(context: ToolContext, change: Annotated[str, "Leave it out"] = "") -> str:
    """Ask the owner to take back the last change to the memory."""
    if change != last_change(context):
        raise YamemError(
            f"Not undone: the memory has changed since. The last change is {last_change(context)}."
        )
    memory = copy.copy(context.memory)
    memory.session = ""  # a session may take back only its own changes, and this is the owner's wish
    with memory.notebook() as book, Transaction(book, "undo") as tx:
        tx.take_back(last_of_session(tx.store))
    return f"Undone: {change}."
