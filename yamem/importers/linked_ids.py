"""Ids for tasks that their source knows by id, and the links between those tasks."""

import itertools

from yamem.importers.destinations import Destinations
from yamem.importers.format import Note
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import UNFINISHED
from yamem.notes.transaction import Transaction

_LINKS = ("after", "parent", "related")


def settle_ids(tx: Transaction, notes: list[Note], to: Destinations) -> list[str]:
    """Rename each note whose id another entry has, and update the links to it. Returns notices."""
    theirs = {note.fields["id"].casefold() for note in notes}
    # A partial export may link to a task that an earlier import of the same file brought.
    labels = {origin: to.label(origin) for origin in {note.origin for note in notes}}
    earlier = (entry for label in labels.values() for entry in to.earlier_entries.get(label, ()))
    ours = {entry.fields.get("original-id", entry.id): entry.id for entry in earlier}
    for note in notes:
        id, label = note.fields["id"], labels[note.origin]
        numbered = (f"{id}-{n}" for n in itertools.count(2))
        for name in itertools.chain([id], (name for name in numbered if name.casefold() not in theirs)):
            holder = tx.by_id(name)
            if not holder or _is_copy(holder, note, label):
                break
        if name != id:
            note.fields |= {"id": name, "original-id": id}
        if holder or not note.update_only:
            ours[id] = name

    notices = []
    for note in notes:
        for key in _LINKS:
            targets = keys.items(note.fields.get(key))
            missing = ", ".join(target for target in targets if target not in ours)
            note.fields[key] = ", ".join(ours[target] for target in targets if target in ours)
            note.fields[f"original-{key}"] = missing
            if missing and key == "after" and note.status in UNFINISHED:
                notices.append(f"[{note.fields['id']}] waits for {missing}, which the source does not have.")
    return notices


def _is_copy(entry: Entry, note: Note, label: str) -> bool:
    """Two projects may each have a `bd-1`, so an equal id does not prove that it is the same task."""
    is_imported = entry.is_task and "source-hash" in entry.stored
    same_title = entry.text.partition("\n")[0] == note.text.partition("\n")[0]
    same_day = note.fields.get("created", "") in ("", entry.stored.get("created"))
    return is_imported and same_day and (same_title or entry.fields.get("source") == label)
