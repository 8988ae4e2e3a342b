"""What every button shares: one change at a time, an answer for the page's script, and Undo."""

import contextlib
import functools
import os
import secrets
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

import flask

from yamem.errors import YamemError
from yamem.memory import Entry
from yamem.ui.current import fingerprint, memory, posted, translate, translate_message

routes = flask.Blueprint("actions", __name__)
_one_at_a_time = threading.Lock()


class Done(NamedTuple):
    message: str
    #: The entry that was written. Its notices are told too, and its own page follows it to a new id.
    entry: Entry | None = None
    #: Undoes the part that `Memory.undo` does not know of, such as a proposal leaving the inbox.
    take_back: Callable[[], object] | None = None
    undoable: bool = True


class _Undoable(NamedTuple):
    key: str
    #: `Memory.last_change` right after it, or nothing if no file of notes changed.
    change: str
    take_back: Callable[[], object] | None


def _undoable() -> list[_Undoable]:
    stack: list[_Undoable] = flask.current_app.extensions["undo"]
    return stack


def undo_key() -> str:
    """Names the change that Undo would take back. Every view has it, so it outlives a reload."""
    return _undoable()[-1].key if _undoable() else ""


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
                _undoable().append(_Undoable(secrets.token_hex(8), after * (after != before), done.take_back))
            told["undo"] = undo_key()
        if done.entry:
            told["entry"] = flask.url_for("notes.entry", id=done.entry.id)
        return told

    return answer


@routes.post("/undo")
def undo() -> dict[str, str]:
    with _one_at_a_time:
        stack = _undoable()
        if not stack or stack[-1].key != posted("key"):
            raise YamemError("Not undone: a later change came after it.")
        last = stack.pop()  # even if it is refused, or it would stand before all the earlier ones
        if last.change not in ("", memory().last_change()):
            raise YamemError("Not undone: a later change came after it.")
        if last.change:
            memory().undo()
        if last.take_back:
            last.take_back()
        return {"message": translate("Undone."), "undo": undo_key()}


@routes.get("/revision")
def revision() -> str:
    """Lets an open page notice that the files have changed."""
    store = memory().store()
    folders = (store.root, store.history_folder / "inbox", store.local_folder / "sessions")
    return fingerprint("\n".join(stamp for folder in folders for stamp in _stamps(str(folder))))


def _stamps(folder: str) -> Iterator[str]:
    with contextlib.suppress(OSError), os.scandir(folder) as found:
        for one in (one for one in found if not one.name.startswith(".")):
            if one.is_dir(follow_symlinks=False):
                yield from _stamps(one.path)
            else:
                stat = one.stat(follow_symlinks=False)
                yield f"{one.path} {stat.st_size} {stat.st_mtime_ns}"
