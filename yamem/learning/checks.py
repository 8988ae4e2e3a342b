"""Records how a note's command ended, and tells whether a task's check has passed. It runs nothing."""

import contextlib
import os
import time
import zlib
from collections.abc import Iterator

from yamem.errors import YamemError
from yamem.learning import events
from yamem.learning.skills import Verdict, events_about, is_observed, result_of, session_of
from yamem.markdown.entry import Entry
from yamem.markdown.keys import Fields
from yamem.markdown.kinds import KNOW_HOW
from yamem.notes import moves
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import locate, usage
from yamem.store.git import Git
from yamem.store.sessions import Event
from yamem.store.store import Store
from yamem.store.usage import Signal


def _pass_file(entry: Entry) -> str:
    """The file in `.local` that holds the time of the last pass.

    The diary is not trusted with this, because anyone can write there that a check has passed.
    """
    check = " ".join(entry.fields.get("check", "").split())
    return f"passed-{zlib.crc32(f'{entry.id} {check}'.encode()):08x}"


def observe(
    tx: Transaction, entry: Entry, result: Verdict, summary: str, begun: Entry | None = None
) -> Entry:
    """Record how the entry's commands ended. `begun` is the `unknown` outcome that was written before.

    What they printed is left out, because the diary goes to git.
    """
    tx.may_observe = True
    if begun:
        moves.remove(tx, [begun])
    moves.stamp(tx, entry)
    fields = {"certainty": "observed"}
    # An agent may run the tests twenty times in a session. The diary needs only each change of result.
    same_session = (
        e for e in events_about(tx, [entry.id])[entry.id] if session_of(e) == tx.store.session_key
    )
    last = [] if begun else [e for e in same_session if is_observed(e)][-1:]
    outcome = (
        last[0]
        if last and result_of(last[0]) == result
        else events.record(tx, entry, result, summary, fields)
    )
    has_passed = result is Verdict.OK and "check" in entry.fields
    if has_passed and not entry.is_task and entry.type not in KNOW_HOW:
        moves.update(tx, entry, {"verified": str(tx.store.today)})
    if entry.is_task:
        tx.store.write_local(_pass_file(entry), str(time.time()) if has_passed else "")
    return outcome


def fields_for_finishing(book: Notebook, task: Entry, unchecked: bool) -> Fields:
    """Refuses a task whose check has not passed since the last edit, unless `unchecked` admits that."""
    if "check" not in task.fields or not (reason := _why_unchecked(book.store, task)):
        return {}
    if not unchecked:
        raise YamemError(
            f"Not done: the check of [{task.id}] {reason}. Run `{task.fields['check']}` or "
            f"`yamem run {task.id}`. To finish without it, add `--unchecked`, which is recorded."
        )
    usage.note_signal(book.store, Signal.UNCHECKED_DONE, task.id)
    return {"unchecked": "true"}


def _why_unchecked(store: Store, task: Entry) -> str:
    try:
        passed = float(store.read_local(_pass_file(task)))
    except ValueError:
        return "has not passed"
    edit = store.session.last.get(Event.EDIT, {})
    if edit.get("clock", 0) > passed and not edit.get("found"):
        return "last passed before this session's latest edit"
    for path in _project_paths(store):
        with contextlib.suppress(OSError):
            if os.lstat(path).st_mtime > passed:
                return f"last passed before {os.path.relpath(path, store.project)} changed"
    return ""


def _project_paths(store: Store) -> Iterator[str]:
    """The project's files and folders. A folder's time changes when a file in it is deleted."""
    if locate.checkout_of(store.project):
        listed = Git(store.project).ask("ls-files", "-z", "-co", "--exclude-standard").split("\0")
        paths = [store.project / name for name in listed if name]
    else:
        paths = [path for path in store.project.rglob("*") if path.is_file()]
    paths = [path for path in paths if not path.is_relative_to(store.root)]
    yield from map(str, [*paths, store.project, *{path.parent for path in paths}])
