"""Changing entries that exist: set, verify, forget and erase."""

from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown import edit, keys
from yamem.markdown.edit import Edited
from yamem.markdown.entry import Entry, EntryType, Form, Role, TaskStatus
from yamem.markdown.keys import Fields
from yamem.markdown.places import in_private_folder, without_branch
from yamem.markdown.wording import Section
from yamem.notes import filing, moves
from yamem.notes.freshness import UNCERTAIN, check_evidence
from yamem.notes.notebook import NoSuchEntry, Notebook
from yamem.notes.privacy import privacy_by_words
from yamem.notes.sources import is_personal
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.store.sources import BRANCHES
from yamem.tasks import changes, steps
from yamem.tasks.storage import storage_of


def set_entry(tx: Transaction, reference: str, fields: Fields, text: str) -> Entry:
    target = tx.resolve(reference)
    if isinstance(target, str) and not text:
        return _set_file(tx, target, fields)
    entry = steps.whole_entry(tx, reference)
    if fields.get("id", entry.id) != entry.id and _referrers(tx, entry):
        raise YamemError(f"Other entries link to [{entry.id}], so its id has to stay.")
    fields = moves.with_links(tx, changes.planned(tx, fields, entry) if entry.is_task else fields)
    if text:
        moves.stamp_later_copies(tx, [entry])
        fields = fields if entry.private or "private" in fields else fields | privacy_by_words(tx, text)
    if entry.is_task and "check" in fields:  # an easier check must not pass for the one that was asked for
        fields |= moves.overwriting(entry.stored, {"check": fields["check"]})
    fields = storage_of(entry).stored_as(fields)
    was_private = in_private_folder(entry.path)
    changes_folder = "private" in fields and keys.marked_private(fields) != was_private
    if changes_folder:  # the field would stay behind on a heading, and hold for all below it
        del fields["private"]
    tx.edited.append(fields.get("id") or entry.id)
    edited = moves.update(tx, entry, fields)
    if text:
        edited = edit.set_text(*edited, text)
        tx.save(edited[0])
    if "scope" in fields and entry.is_task:
        changes.scope_journal(tx, edited[1].entry)
    if changes_folder:
        return _move_by_privacy(tx, edited, not was_private)
    return moves.shown(edited)


def _set_file(tx: Transaction, path: str, fields: Fields) -> Entry:
    """A path or a topic's name stands for the whole file, whose fields are its front matter."""
    twins = tx.files_called(tx.store.place(path).name)
    paths = dict.fromkeys([path, *(one for one in twins if without_branch(one) == without_branch(path))])
    entries = [entry for one in paths for entry in tx.index.entries(where.path(one))]
    if not entries or ("private" in fields and entries[0].role != Role.TOPIC):
        return set_entry(tx, tx.find(path).id, fields, "")
    if "private" in fields:
        return [set_entry(tx, entry.id, dict(fields), "") for entry in entries][-1]
    fields = moves.with_links(tx, fields)
    if "description" in fields and entries[0].role == Role.TOPIC:
        filing.describe(tx, path, fields.pop("description"))
    for one in reversed(paths):
        tx.save(doc := edit.set_header(tx.open(one), fields))
        tx.edited += (entry.id for entry in doc.entries)
    return moves.shown((doc, doc.blocks[0])) if doc.blocks else entries[0]


def _move_by_privacy(tx: Transaction, edited: Edited, private: bool) -> Entry:
    doc, block = edited
    layout, place = tx.store.layout, doc.place
    if place.role in (Role.TASK, Role.ARTEFACT) or "folder" in block.entry.fields:
        raise YamemError("A task with a folder cannot change its privacy. Move the folder by hand.")
    path = layout.file(doc.path.removeprefix(layout.file("", place.private)), private)
    if place.role == Role.TOPIC:
        path = layout.topic(place.name, private)
    section = block.under[-1] if len(block.under) > 1 and block.form == Form.BULLET else ""
    moved = moves.move(tx, block.entry, path, {"private": ""}, section=section)
    if place.role == Role.TOPIC:
        filing.remove_if_empty(tx, doc.path)  # its name alone may tell too much
        about = doc.header.fields.get("description")
        if about and tx.read(doc.path) is None and "description" not in moved[0].header.fields:
            filing.describe(tx, path, about)
            moved = moves.reread(tx, moved[1].entry)
    entry = moves.shown(moved)
    if private:
        moves.hide_earlier_versions(tx, entry)
        entry.notices += _what_stays(tx, edited)
        entry.notices.append("If it was ever committed, git history and other clones still have its text.")
    return entry


def _what_stays(book: Notebook, leaving: Edited) -> list[str]:
    """Notices of what others can still read of an entry that leaves its file."""
    doc, block = leaving
    notices = []
    if not block.is_preamble and edit.holds_others(doc, block):
        notices.append(f"Its heading stays in {doc.path}, because other entries stand under it.")
    outcomes = book.linking_to(block.entry.id, "of")
    if paths := dict.fromkeys(outcome.path for outcome in outcomes if not outcome.private):
        notices.append(f"Its outcomes stay in {', '.join(paths)}.")
    copies = book.index.entries(~where.OWN & where.title(block.entry.title))
    notices += (
        f"The bank {copy.bank} has a copy in {copy.path}. Delete it there by hand." for copy in copies
    )
    return notices


def verify(tx: Transaction, reference: str, fields: Fields) -> Entry:
    found = tx.resolve(reference)
    is_guess = isinstance(found, Entry) and found.fields.get("certainty") in UNCERTAIN
    confirmed = {"certainty": "confirmed"} if is_guess else {}
    entry = set_entry(tx, reference, {"verified": str(tx.store.today)} | confirmed | fields, "")
    for evidence in entry.fields.get("evidence", "").splitlines():
        if fault := check_evidence(tx.store, evidence):
            raise YamemError(
                f"Not verified: {fault} If the entry still holds, give new evidence with "
                f"`-f evidence=…`; if not, use `yamem remember TEXT --supersedes {entry.id}`."
            )
    return entry


def forget(tx: Transaction, reference: str) -> Entry:
    entry = steps.whole_entry(tx, reference)
    if entry.role == Role.TASK:
        return moves.shown(storage_of(entry).set_status(tx, entry, TaskStatus.DROPPED, {}))
    status = TaskStatus.DROPPED if entry.role == Role.BACKLOG and entry.is_task else ""
    return moves.shown(moves.archive(tx, entry, {"forgotten": str(tx.store.today)}, status))


def restore(tx: Transaction, reference: str) -> Entry:
    entry, layout = steps.whole_entry(tx, reference), tx.store.layout
    ended = dict.fromkeys(("forgotten", "superseded-by", "expires", "completed", "status", "was-in"), "")
    if entry.is_task and entry.role != Role.ARCHIVE:
        return moves.shown(
            storage_of(entry).set_status(tx, entry, TaskStatus.OPEN, {"blocker": "", "claimed-by": ""})
        )
    if entry.role != Role.ARCHIVE:
        return moves.shown(moves.update(tx, entry, ended))
    private, section = in_private_folder(entry.path), ""
    if topic := entry.fields.get("was-in"):
        path = filing.topic_path(tx, topic, private)
    else:
        path = layout.file("backlog.md" if entry.is_task else "MEMORY.md", private)
        kind = Section.RULES if entry.type == EntryType.RULE else Section.FACTS
        section = moves.section_name(tx, Section.ACTIVE if entry.is_task else kind)
    back = moves.move(tx, entry, path, {}, section=section, status=TaskStatus.OPEN if entry.is_task else "")
    return moves.shown(moves.update(tx, back[1].entry, ended))


def dismiss(tx: Transaction, entry: Entry) -> Entry:
    """Forget another branch's entry here, by a copy in the archive. Its own branch is not touched."""
    fields = {key: value for key, value in entry.stored.items() if key != "origin"}
    archive = moves.open_for_adding(tx, tx.store.layout.file("archive.md"))
    edited = edit.add(
        archive, entry.text, fields | {"forgotten": str(tx.store.today)}, section=f"{tx.store.today:%Y-%m}"
    )
    tx.save(edited[0])
    return moves.shown(edited)


def erase(tx: Transaction, reference: str) -> Entry:
    entry = steps.whole_entry(tx, reference)
    tx.erases = True
    for key, other in _referrers(tx, entry):
        rest = ", ".join(target for target in keys.items(other.fields[key]) if target != entry.id)
        # Without its successor, a superseded entry must not come back to life.
        retired = {"forgotten": str(tx.store.today)} if key == "superseded-by" else {}
        moves.update(tx, other, {key: rest} | retired)
    doc, block = moves.reread(tx, entry)
    entry.notices += _what_stays(tx, (doc, block))
    alone = doc.blocks == [block] and doc.place.role in (Role.TOPIC, Role.TASK) and not doc.outline.hidden
    if alone:  # its title and description would still tell what it said
        tx.write(doc.path, None)
    else:
        moves.remove(tx, [entry])
    if earlier := tx.linking_to(entry.id, "superseded-by"):
        entry.notices.append(f"Its earlier version [{earlier[0].id}] is still in {earlier[0].path}.")
    entry.notices.append(
        "Erased from the files, the index and the undo copies. If it was ever committed, git "
        "history and other clones still have it; change any secret that it held."
    )
    if (tx.store.root / "loop").is_dir():
        entry.notices.append("The loop's records in loop/ may still quote it.")
    if "folder" in entry.fields:
        entry.notices.append(f"Its folder {entry.fields['folder']} is left for you to delete.")
    return entry


def _referrers(book: Notebook, entry: Entry) -> list[tuple[str, Entry]]:
    linked = ((key, other) for key in sorted(keys.LINKS) for other in book.linking_to(entry.id, key))
    return [(key, other) for key, other in linked if other.id != entry.id and other.role != Role.SOUL]


class Target(NamedTuple):
    reference: str
    personal: bool
    #: The entry, if only another branch has it.
    foreign: Entry | None


def targets(book: Notebook, references: list[str], from_branches: bool = False) -> list[Target]:
    """Where each reference leads. One that names an entry for the second time is left out."""
    found: dict[object, Target] = {}
    for position, reference in enumerate(references, 1):
        try:
            holder = book.holder_of(reference)
            foreign = holder.find(reference) if from_branches and holder.store.source == BRANCHES else None
            personal = not foreign and is_personal(book, reference, False)
            named = holder.resolve(reference)
        except YamemError as error:
            if len(references) == 1:
                raise
            # It is named by its position, because its words may be a secret that is to be erased.
            raise type(error)(f"Nothing was changed. Argument {position}: {error}") from None
        place = named if isinstance(named, str) else (named.path, named.line)
        found.setdefault((holder.store.source, place), Target(reference, personal, foreign))
    return list(found.values())


def forget_target(tx: Transaction, target: Target) -> Entry:
    return dismiss(tx, target.foreign) if target.foreign else forget(tx, target.reference)


def erasable(book: Notebook, ids: list[str]) -> list[str]:
    """The ids, if all can be erased. Words typed without quotes must not each erase an entry for good."""
    if len(ids) == 1:
        return ids
    ids = [id.strip().strip("[]") for id in ids]
    distinct = [target.reference for target in targets(book, ids)]
    for position, id in enumerate(ids, 1):
        if not (holder := book.holder_of(id)).by_id(id):
            raise NoSuchEntry(f"Nothing was changed. Argument {position}: Erasing several takes their ids.")
        erase(Transaction(holder, "forget_target"), id)  # a dry run, which raises what the real one would
    return distinct


def commit_and_locate(tx: Transaction, entry: Entry) -> None:
    """Commit what is pending, and correct the entry's line, which later edits may have shifted."""
    tx.commit()
    lines = [now.line for now in tx.open(entry.path).entries if now.id == entry.id]
    entry.line = min(lines, key=lambda line: abs(line - entry.line), default=entry.line)
