"""What every button shares: one change at a time, an answer for the page's script, and Undo."""

import functools
import secrets
import threading
from collections.abc import Callable
from typing import NamedTuple

import flask

from yamem.errors import YamemError
from yamem.memory import Entry
from yamem.ui.current import memory, posted, translate, translate_message

routes = flask.Blueprint("actions", __name__)
_one_at_a_time = threading.Lock()


class Done(NamedTuple):
    message: str
    #: The entry that was written. Its notices are told too, and its own page follows it to a new id.
    entry: Entry | None = None
    #: Undoes the part that `Memory.undo` does not know of, such as a proposal leaving the inbox.
    take_back: Callable[[], None] | None = None
    undoable: bool = True


class _Undoable(NamedTuple):
    key: str
    #: `Memory.last_change` right after it, or nothing if no file of notes changed.
    change: str
    take_back: Callable[[], None] | None


def _undoable() -> list[_Undoable]:
    stack: list[_Undoable] = flask.current_app.extensions["undo"]
    return stack


def action(change: Callable[[], Done]) -> Callable[[], dict[str, str]]:
    @functools.wraps(change)
    def answer() -> dict[str, str]:
        with _one_at_a_time:
            before = memory().last_change()
            done = change()
            after = memory().last_change()
            notices = done.entry.notices if done.entry else []
            told = {"message": " ".join(map(translate_message, [done.message, *notices]))}
            if done.undoable and (after != before or done.take_back):
                told["undo"] = secrets.token_hex(8)
                _undoable().append(_Undoable(told["undo"], after if after != before else "", done.take_back))
        if done.entry:
            told["entry"] = flask.url_for("notes.entry", id=done.entry.id)
        return told

    return answer


@routes.post("/undo")
def undo() -> dict[str, str]:
    with _one_at_a_time:
        stack = _undoable()
        if (
            not stack
            or stack[-1].key != posted("key")
            or stack[-1].change not in ("", memory().last_change())
        ):
            raise YamemError("Not undone: a later change came after it.")
        if stack[-1].change:
            memory().undo()
        if take_back := stack.pop().take_back:
            take_back()
        return {"message": translate("Undone."), "undo": stack[-1].key if stack else ""}
