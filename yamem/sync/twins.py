"""Mends an entry that a merge has left in two places, because one side moved it and the other edited it."""

from yamem.markdown import edit
from yamem.markdown.entry import Entry, Role
from yamem.markdown.parse import looks_generated
from yamem.markdown.places import PRIVATE_FOLDER, in_private_folder
from yamem.merge.units import SAME_ENTRY
from yamem.notes import moves
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.search.compare import common_share


def keep_archived(tx: Transaction) -> None:
    """What one side archived stays archived, with the other side's edit."""
    archive = where.role(Role.ARCHIVE)
    for live in tx.index.entries(
        where.shares_id_with(archive) & where.OWN & ~where.role(Role.ARCHIVE, Role.SOUL)
    ):
        _, block = moves.reread(tx, live)
        archived = tx.index.entries(where.id(live.id) & archive)[0]
        if "id" in block.own and live.private == archived.private and _is_same_entry(live, archived):
            tx.write_first(archived.path)
            edited = moves.update(tx, archived, block.own)
            tx.save(edit.set_text(*edited, block.entry.text)[0])
            moves.remove(tx, [live])


def keep_private(tx: Transaction) -> None:
    """If a merge brings back an entry that was made private here, remove it from the shared file again.

    The teammate's edit is added to the private entry.
    """
    if not (tx.store.root / PRIVATE_FOLDER).is_dir():
        # The query below would index every merged file while other writers wait for the lock.
        return
    twice = where.shares_id_with(where.IN_PRIVATE_FOLDER) & where.OWN & ~where.role(Role.SOUL)
    found = tx.index.entries(twice)
    private = {entry.id: entry for entry in found if in_private_folder(entry.path)}
    for shared in (entry for entry in found if not in_private_folder(entry.path)):
        if (kept := private.get(shared.id)) and _is_same_entry(shared, kept):
            [theirs], (_, ours) = moves.remove(tx, [shared]), moves.reread(tx, kept)
            news = {key: value for key, value in theirs.own.items() if key != "private"}
            if theirs.entry.text != ours.entry.text:
                news["teammate-wrote"] = theirs.entry.text
            moves.update(tx, kept, moves.overwriting(ours.own, news))
            tx.write_first(kept.path)
            tx.store.tell_at_wake(f"A teammate edited [{kept.id}], which is private here. It stays private.")


def _is_same_entry(one: Entry, other: Entry) -> bool:
    """Whether two entries with one id are versions of each other. A person may have reused an old id."""
    is_hash = looks_generated(one.id) and "created" in one.fields
    same_day = one.fields.get("created", one.date) == other.fields.get("created", other.date)
    return same_day and (is_hash or common_share(one.text, other.text) >= SAME_ENTRY)
