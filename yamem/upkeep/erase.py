"""`forget --erase`: an entry, and every copy or trace of it that yamem keeps."""

import contextlib
from pathlib import Path

from yamem.errors import YamemError
from yamem.history.erasing import Erased, erase_traces, find_trace
from yamem.markdown.entry import Entry
from yamem.markdown.places import PRIVATE_FOLDER
from yamem.notes import editing
from yamem.notes.branch_notes import forget_gathered
from yamem.notes.display import counted
from yamem.notes.notebook import NoSuchEntry, Notebook
from yamem.notes.transaction import Transaction
from yamem.search.index import Index
from yamem.store import locate, undo
from yamem.store.locate import HISTORIES, known_memories, listed
from yamem.store.store import Store
from yamem.sync.private_copy import exchange
from yamem.sync.private_state import VERSION


def erase_everywhere(book: Notebook, reference: str, project: Store) -> Entry:
    """`reference` may also be a proposal's id, a record's id, or words that only the history has.

    `project` is the memory whose history to clear. It differs from the book's if the entry is personal.
    """
    store, trace = book.store, None
    try:
        with Transaction(book, "forget") as tx:
            erased = editing.erase(tx, reference)
    except NoSuchEntry:
        if not (trace := find_trace(book, reference)):
            raise
        erased = trace
    else:
        store.record_save()
        erased.notices += erase_in_worktrees(store)
    erased.notices += _erase_branch_copies(store, erased.text)
    words = Erased(erased.text, erased.fields.get("quote", ""), is_piece=trace is not None)
    if count := sum(erase_traces(top, words) for top in _histories(store, project)):
        erased.notices.append(
            f"Erased {counted(count, 'trace')} from the history and the inbox. "
            "Your agent's own logs are not touched."
        )
    return erased


def _histories(store: Store, project: Store) -> set[Path]:
    """Those that may have a note's words. A personal note may have been typed in any project."""
    is_personal = store.root == locate.personal_folder()
    roots = [store.root, project.root, *(root for root, _ in known_memories() if is_personal)]
    checkouts = [twin for root in roots for twin in locate.in_every_worktree(root)]
    inner = [top for top in listed(HISTORIES) if is_personal or top.is_relative_to(project.project)]
    lasting = filter(None, map(locate.safety_folder, roots))
    return {project.history_folder, *lasting, *inner, *(root / ".local" for root in checkouts)}


def _erase_branch_copies(store: Store, text: str) -> list[str]:
    """Each worktree keeps a copy of the other branches' notes. Returns a notice for each failure."""
    notices = []
    for root in locate.in_every_worktree(store.root):
        try:
            forget_gathered(Store(*locate.named_memory(root)), text)
        except (OSError, YamemError):
            notices.append(f"A copy may be left in {root / '.local/branches'}. Delete that folder.")
    return notices


def erase_in_worktrees(store: Store) -> list[str]:
    """After an erase, clear the clone's copy and every worktree too. Returns a notice for each failure."""
    copy = locate.safety_folder(store.root)
    if not copy or not (copy / VERSION).exists():
        return []
    notices = []
    for root in (root for root in locate.in_every_worktree(store.root) if (root / PRIVATE_FOLDER).is_dir()):
        there = Store(*locate.named_memory(root))
        try:
            with contextlib.closing(Index(there)) as index:
                exchange(Notebook(there, index), copy)
            undo.discard_all(there)
            there.discard_indexes()
        except (OSError, YamemError):
            notices.append(f"A copy may be left in {root} and {copy}, until yamem next runs there.")
    return notices
