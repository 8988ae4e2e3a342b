"""Topics: finding a topic's file, describing it, and moving notes into it."""

import unicodedata

from yamem import secrets
from yamem.budget import one_line
from yamem.errors import YamemError
from yamem.markdown import edit, keys, links
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.markdown.places import without_branch
from yamem.notes import moves
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.store import files


def topic_path(book: Notebook, name: str, private: bool) -> str:
    """The owner's topic of that name in any letter case, or else a new file."""
    secrets.refuse_secrets(name := unicodedata.normalize("NFC", name))
    name = name.removeprefix("topics/").removesuffix(".md")
    files.check_name(name)
    for path in book.files_called(name):
        place = book.store.place(path)
        if (place.name.casefold(), place.bank, place.private) == (name.casefold(), "", private):
            return without_branch(path)
    return book.store.layout.topic(name, private)


def describe(tx: Transaction, path: str, description: str) -> None:
    """Say what is in a topic. The map prefers an index's line to the front matter, so that is changed too."""
    description = one_line(description)
    tx.save(edit.set_header(moves.open_for_adding(tx, path), {"description": description}))
    for entry in tx.current(where.describes(path)):
        doc, block = moves.update(tx, entry, {})
        link = block.entry.text.removesuffix(links.index_line(doc.path, block.entry.text)[1])
        tx.save(edit.set_text(doc, block, f"{link.rstrip(' :—–-')} — {description}".rstrip(" —"))[0])


def move(
    tx: Transaction, entries: list[Entry], topic: str, description: str, keep_rules: bool = True
) -> list[Entry]:
    """A private note goes to the private topic of that name."""
    if other := next((entry for entry in entries if entry.role not in (Role.FACTS, Role.TOPIC)), None):
        raise YamemError(
            f"Nothing was moved: [{other.id}] is in {other.path}, and only notes of MEMORY.md or a topic "
            "can be. Save what it teaches with `yamem remember TEXT --topic NAME`."
        )
    homes = {entry: topic_path(tx, topic, entry.private) for entry in entries}
    paths = {e: home if home == e.path else tx.store.file_for_adding(home) for e, home in homes.items()}
    for path in dict.fromkeys(paths.values()):
        # Beside a shared topic, the description is the shared one's.
        if description and not (tx.store.place(path).private and len(set(paths.values())) > 1):
            describe(tx, path, description)
        coming = [entry for entry in entries if paths[entry] == path != entry.path]
        if coming:
            demoted = [entry for entry in coming if entry.type == EntryType.RULE and not keep_rules]
            blocks = moves.move_all(tx, {e: {"type": ""} if e in demoted else {} for e in coming}, path)
            for entry, block in zip(coming, blocks, strict=True):
                _refuse_new_meaning(entry, block.entry)
    for left in {entry.path for entry in entries if entry.role == Role.TOPIC} - set(paths.values()):
        remove_if_empty(tx, left)
    moved = []
    for entry, path in paths.items():
        doc = tx.open(path)
        moved.append(moves.shown((doc, doc.block(entry.id) or doc.blocks[0])))
        if entry.type == EntryType.RULE and keep_rules:
            moved[-1].notices.append(f"It is still a rule. To end that: `yamem set {entry.id} type=`.")
    return moved


def _refuse_new_meaning(before: Entry, after: Entry) -> None:
    """A topic's front matter passes these on, and they would hide the note from those who had it."""
    for key in ("scope", "expires", "superseded-by", "obsolete-because"):
        if keys.items(after.fields.get(key)) != keys.items(before.fields.get(key)):
            raise YamemError(
                f"Nothing was moved: {after.path} gives its notes `{key}: {after.fields.get(key)}`, which "
                f"[{before.id}] lacks. Choose another topic, or first set that field on the note."
            )


def remove_if_empty(tx: Transaction, path: str) -> None:
    """A topic that has lost its last note would stay on the map. One that an index links to is kept."""
    doc = tx.open(path)
    is_bare = len([line for line in doc.lines[doc.header.length :] if line.strip()]) <= 1
    is_bare = is_bare and not doc.outline.bullets and not doc.outline.paragraphs and not doc.outline.hidden
    if (
        is_bare
        and doc.header.fields.keys() <= {"description", "scope"}
        and not tx.current(where.describes(path))
    ):
        tx.write(path, None)
