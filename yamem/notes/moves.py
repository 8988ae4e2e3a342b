"""The steps that writes are made of: adding, updating, moving and archiving entries."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown import edit, keys, links, wording
from yamem.markdown.document import Block, Document
from yamem.markdown.edit import Edited, NewEntry
from yamem.markdown.entry import Entry, Form, Role
from yamem.markdown.fields import KEY, values
from yamem.markdown.front_matter import header_line
from yamem.markdown.keys import Fields
from yamem.markdown.parse import parse
from yamem.markdown.places import Place, in_private_folder, without_branch
from yamem.markdown.wording import Section
from yamem.notes.transaction import Transaction
from yamem.search.rows import masked_entry
from yamem.store.bundled import template

_TEMPLATES = {Role.FACTS: "MEMORY.md", Role.BACKLOG: "backlog.md", Role.ARCHIVE: "archive.md"}
#: Fields that yamem derives from where an entry stands. A move must write them down, or they are lost.
_START_BYTES = 20_000
_FROM_ITS_PLACE = ("type", "section", "session")


def open_for_adding(tx: Transaction, path: str) -> Document:
    """The file, or the beginning that a new file of its kind gets."""
    place = tx.store.place(path)
    if (original := without_branch(path)) != path:
        # What the original passes on to its notes, such as a scope, must hold for these too.
        passed = (header_line(*pair) for pair in _passed_on(tx, original).items())
        header = ["---", *lines, "---"] if (lines := list(passed)) else []
        return tx.open(path, "\n".join([*header, f"# {posixpath.basename(original)[:-3]}", ""]))
    if place.role in _TEMPLATES:
        return tx.open(path, template(_TEMPLATES[place.role], tx.store.settings.language))
    title = "Traits" if place.role == Role.TRAITS else place.day or posixpath.basename(place.name)
    return tx.open(path, title and f"# {title}\n")


def _passed_on(tx: Transaction, path: str) -> Fields:
    """The fields of the front matter and the title. A large file would be slow to parse to its end."""
    start = parse((tx.read(path) or b"")[:_START_BYTES].decode(errors="replace"), path, tx.store.place(path))
    title = next((heading for heading in start.outline.headings[:1] if heading.level == 1), None)
    under_title = values(start.heading_runs.get(title.span.start, [])) if title else {}
    return keys.inherit(keys.inherit(start.header.fields, under_title), {})


def section_name(tx: Transaction, section: Section) -> str:
    return wording.SECTIONS[section][tx.store.settings.language == "ru"]


def reread(tx: Transaction, entry: Entry) -> Edited:
    """The entry as it is in its file now, under the lock."""
    doc, [position] = _locate(tx, [entry])
    return doc, doc.blocks[position]


def _locate(tx: Transaction, entries: Sequence[Entry]) -> tuple[Document, list[int]]:
    """The file that these entries share, and their positions among its blocks."""
    first = entries[0]
    if first.bank or first.role == Role.SOUL:
        whose = f"the bank {first.bank}, which others read" if first.bank else "SOUL.md"
        raise YamemError(f"[{first.id}] is in {whose}. The owner edits {first.path} by hand.")
    doc, by_id = tx.open(first.path), defaultdict(list)
    for position, block in enumerate(doc.blocks):
        by_id[block.entry.id].append((block.entry.line, position))
    positions = []
    for entry in entries:
        if not by_id[entry.id]:
            raise YamemError(f"[{entry.id}] has just been changed or moved. Look it up again.")
        # An id that was typed twice means the entry that is nearest to where it was seen.
        nearest = min((abs(line - entry.line), line, n) for line, n in by_id[entry.id])[1:]
        by_id[entry.id].remove(nearest)
        positions.append(nearest[1])
    return doc, positions


def _by_file(entries: Iterable[Entry]) -> list[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.path].append(entry)
    return list(groups.values())


def update(tx: Transaction, entry: Entry, fields: Fields) -> Edited:
    _, [position] = _locate(tx, [entry])
    update_all(tx, {entry: fields})
    doc = tx.open(entry.path)
    return doc, doc.blocks[position]


def update_all(tx: Transaction, changes: Mapping[Entry, Fields]) -> None:
    """Set fields. Each entry's id is written down too, so that no later edit changes it."""
    for entries in _by_file(changes):
        doc, positions = _locate(tx, entries)
        wanted = {
            n: ({} if "id" in doc.blocks[n].entry.stored else {"id": entry.id}) | changes[entry]
            for n, entry in zip(positions, entries, strict=True)
        }
        tx.save(edit.set_fields_of_all(doc, wanted))


def stamp(tx: Transaction, entry: Entry) -> str:
    """Write down the entry's id, so that another entry can link to it. Returns the id."""
    if not entry.bank and entry.role != Role.SOUL:
        update(tx, entry, {})
    return entry.id


def stamp_later_copies(tx: Transaction, entries: Sequence[Entry]) -> None:
    """Before entries of one file move or change, write down the ids of later ones with the same text.

    The ids of such copies are hashed from their order, which is about to change.
    """
    doc, positions = _locate(tx, entries)
    leaving, seen, copies = set(positions), set(), []
    for position, block in enumerate(doc.blocks):
        if position in leaving:
            seen.add(wording.letters(block.entry.text))
        elif seen and wording.letters(block.entry.text) in seen:
            copies.append(block.entry)
    update_all(tx, {copy: {} for copy in copies})


def with_links(tx: Transaction, fields: Fields) -> Fields:
    """The fields with every reference turned into an id that will last."""
    if (given := fields.get("id")) and tx.by_id(given):
        raise YamemError(f"The id {given} is taken. Choose another.")
    return fields | {
        key: ", ".join(stamp(tx, tx.find(target)) for target in keys.items(fields[key]))
        for key in keys.LINKS & fields.keys()
    }


def save_new(tx: Transaction, added: Edited) -> Edited:
    """Save an added entry. It gets a random id if an earlier entry with the same text has its hash."""
    doc, block = added
    if "id" not in block.own and tx.by_id(block.entry.id):
        doc, block = edit.set_fields(doc, block, {"id": "n" + os.urandom(3).hex()})
    tx.save(doc)
    return doc, block


def remove(tx: Transaction, entries: Sequence[Entry]) -> list[Block]:
    """Take entries out of the file that they share. Returns them as they were."""
    stamp_later_copies(tx, entries)
    doc, positions = _locate(tx, entries)
    blocks = [doc.blocks[n] for n in positions]
    edited = edit.remove(doc, blocks)
    # A bullet such as `- owner: Bob` that is now first under its heading would read as the heading's
    # field. With an id of its own it stays an entry.
    known = {entry.id for entry in (*edited.entries, *entries)}
    if lost := [b.entry for b in doc.blocks if b.form == Form.BULLET and b.entry.id not in known]:
        update_all(tx, {entry: {} for entry in lost})
        doc = tx.open(doc.path)
        edited = edit.remove(doc, [doc.blocks[n] for n in positions])
    tx.save(edited)
    return blocks


def overwriting(stored: Fields, changes: Fields) -> Fields:
    """The changes, with each value that they replace kept under `earlier-KEY`."""
    kept: Fields = {}
    for key, value in changes.items():
        if stored.get(key, value) not in (value, "") and key not in ("private", "updated", "status"):
            kept[f"earlier-{key}"] = stored.get(f"earlier-{key}", "")
            keys.accumulate(kept, f"earlier-{key}", stored[key])
    return changes | kept


def _carried(block: Block, target: Place) -> Fields:
    """The fields that an entry needs to mean the same in another file."""
    entry = block.entry
    # A file's opening text shows the front matter as its fields, but most of that stays with the file.
    own = entry.stored.keys() if block.form == Form.FILE else block.own.keys() | keys.KNOWN
    kept = {key: value for key, value in entry.stored.items() if key in own and KEY.fullmatch(key)}
    kept |= {key: entry.derived[key] for key in _FROM_ITS_PLACE if key in entry.derived}
    if entry.date and entry.role == Role.DIARY and not target.day:  # its date was its file's name
        kept.setdefault("created", entry.date)
    if target.role == Role.ARCHIVE and entry.role == Role.TOPIC:
        kept["was-in"] = posixpath.splitext(without_branch(entry.path))[0].partition("topics/")[2]
    if target.private:
        kept.pop("private", None)
    return {"id": entry.id} | kept


def move_all(
    tx: Transaction, changes: Mapping[Entry, Fields], path: str, *, section: str = "", status: str = ""
) -> list[Block]:
    """Move entries to another file or section, whole and with working links, and set fields on them."""
    place, new = tx.store.place(path), {}
    for entries in _by_file(changes):
        for entry, block in zip(entries, remove(tx, entries), strict=True):
            own = _carried(block, place)
            own = {key: value for key, value in (own | overwriting(own, changes[entry])).items() if value}
            if own.get("section") == section:
                del own["section"]
            text = links.rebase(block.entry.text, entry.path, path)
            time = block.entry.fields.get("time", "") if place.day else ""
            new[entry] = NewEntry(text, own, time, status or block.box or "")
    doc, blocks = edit.add_all(open_for_adding(tx, path), [new[entry] for entry in changes], section)
    tx.write_first(path)
    tx.save(doc)
    return blocks


def move(
    tx: Transaction, entry: Entry, path: str, fields: Fields, *, section: str = "", status: str = ""
) -> Edited:
    [block] = move_all(tx, {entry: fields}, path, section=section, status=status)
    return tx.open(path), block


def _archive_of(tx: Transaction, entry: Entry) -> str:
    return tx.store.file_for_adding(tx.store.layout.file("archive.md", in_private_folder(entry.path)))


def hide_earlier_versions(tx: Transaction, entry: Entry) -> None:
    """Move what a private entry has superseded into the private archive."""
    ids, shared = [entry.id], list[Entry]()
    for id in ids:  # it grows by the versions before each one
        earlier = [one for one in tx.linking_to(id, "superseded-by") if one.id not in ids]
        ids += (one.id for one in earlier)
        shared += (one for one in earlier if not in_private_folder(one.path))
    if shared:
        path = tx.store.layout.file("archive.md", private=True)
        move_all(tx, {one: {} for one in shared}, path, section=f"{tx.store.today:%Y-%m}")


def archive(tx: Transaction, entry: Entry, fields: Fields, status: str = "") -> Edited:
    if entry.role == Role.ARCHIVE:
        return update(tx, entry, overwriting(entry.stored, fields))
    return move(tx, entry, _archive_of(tx, entry), fields, section=f"{tx.store.today:%Y-%m}", status=status)


def archive_all(tx: Transaction, changes: Mapping[Entry, Fields]) -> None:
    for path in dict.fromkeys(_archive_of(tx, entry) for entry in changes):
        going = {entry: fields for entry, fields in changes.items() if _archive_of(tx, entry) == path}
        move_all(tx, going, path, section=f"{tx.store.today:%Y-%m}")


def shown(edited: Edited) -> Entry:
    """The written entry with its secrets masked, as every output shows entries."""
    doc, block = edited
    return masked_entry(doc, block.entry, secrets.masker(doc.text))
