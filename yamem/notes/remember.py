"""Remembering: where a note goes, and what it repeats or supersedes."""

import shlex

from yamem.errors import YamemError
from yamem.markdown import edit, keys
from yamem.markdown.edit import Edited
from yamem.markdown.entry import KNOW_HOW, UNFINISHED, Entry, EntryType, Role, TaskStatus
from yamem.markdown.keys import Fields
from yamem.markdown.places import in_private_folder
from yamem.markdown.wording import Section
from yamem.notes import filing, moves
from yamem.notes.freshness import evidence_named_in, nearest
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.search.compare import gist
from yamem.search.sentences import is_plain_instruction
from yamem.search.shell import commands_in
from yamem.store import locate
from yamem.store.authors import Authors
from yamem.store.usage import record_use
from yamem.tasks.storage import storage_of

MOST_NEAREST = 3
#: Entries that are wanted only now and then stay out of MEMORY.md, which every session reads.
_TYPES_WITH_A_TOPIC = (
    EntryType.LESSON,
    EntryType.RECIPE,
    EntryType.PROBE,
    EntryType.ROLE,
    EntryType.CORRECTION,
)
#: What a new version keeps of the entry that it supersedes.
_KEPT = ("type", "scope", "tags", "aliases", "pin", "private", "when", "guard", "ttl")


def remember(
    tx: Transaction, text: str, fields: Fields, topic: str, old: Entry | None, description: str = ""
) -> Entry:
    store = tx.store
    if old:
        if "superseded-by" in old.fields:
            raise YamemError(f"[{old.id}] is already superseded by [{old.fields['superseded-by']}].")
        fields = {key: old.fields[key] for key in _KEPT if key in old.fields} | fields
    given = {key: value for key, value in moves.with_links(tx, fields).items() if value}
    kind = given.get("type", "").lower()
    path = _home(tx, kind, keys.marked_private(given), topic, old)
    own = {"created": str(store.today)} | given
    if "evidence" not in fields and kind not in KNOW_HOW and (evidence := evidence_named_in(store, text)):
        own["evidence"] = "\n".join(evidence)
    if kind in KNOW_HOW:
        own["session"] = store.session_key
    doc = moves.open_for_adding(tx, path := store.file_for_adding(path))
    section = ""
    if doc.place.role == Role.FACTS:
        is_rule = kind == EntryType.RULE or (not (kind or old) and is_plain_instruction(text))
        section = moves.section_name(tx, Section.RULES if is_rule else Section.FACTS)
        section = old.fields.get("section", section) if old and old.path == path else section
    if description and doc.place.role != Role.TOPIC:
        raise YamemError("A description says what is in a topic. Name the topic with `--topic NAME`.")
    added = edit.add(doc, text, own, section=section)

    if twin := _twin(tx, added[1].entry, old):
        edited, notices = _repeat(tx, twin, given), [f"Already known as [{twin.id}]."]
        if topic and twin.role == Role.FACTS:  # it was saved unfiled, and is now being filed
            edited = moves.move(tx, edited[1].entry, path, {})
        record_use(store, [twin.id])
    else:
        edited, notices = moves.save_new(tx, added), []
    if old:
        tx.write_first(edited[0].path)
        successor = edited[1].entry
        moves.stamp(tx, successor)
        if old.status in UNFINISHED and old.role != Role.ARCHIVE:
            storage_of(old).set_status(tx, old, TaskStatus.DROPPED, {"superseded-by": successor.id})
        elif successor.private and not old.private:
            moves.hide_earlier_versions(tx, old)
            hidden = store.layout.file("archive.md", private=True)
            moves.move(tx, old, hidden, {"superseded-by": successor.id}, section=f"{store.today:%Y-%m}")
        else:
            moves.archive(tx, old, {"superseded-by": successor.id})
        edited = moves.reread(tx, successor)
        notices.append(f"[{old.id}] is superseded and archived.")
    if description:
        filing.describe(tx, edited[0].path, description)
        edited = moves.reread(tx, edited[1].entry)
    entry = moves.shown(edited)
    if not twin:
        others = nearest(tx, entry.text, entry.scope)
        entry.similar = [one for one in others if not (old and one.id == old.id)][:MOST_NEAREST]
    entry.notices = notices + _doubts(entry, edited, given) + ([] if twin else _advice(tx, entry, edited))
    return entry


def _advice(book: Notebook, entry: Entry, edited: Edited) -> list[str]:
    """What the writer can still tell about the note. yamem would only be guessing."""
    doc, advice = edited[0], []
    if entry.type == EntryType.RULE and "type" not in entry.stored:
        advice.append(
            f"Filed under Rules, which every session gets. If it is none: `yamem set {entry.id} type=fact`."
        )
    is_shared_rule = entry.type == EntryType.RULE and not entry.private
    if is_shared_rule and (locate.is_team_memory(book.store.root) or Authors(book.store).several):
        advice.append("This rule binds everyone in the team. For you alone, undo and add `--private`.")
    is_new_topic = doc.place.role == Role.TOPIC and not book.files_called(doc.place.name)
    if is_new_topic and "description" not in doc.header.fields:
        command = f"yamem set {shlex.quote(doc.place.name)} description=TEXT"
        advice.append(f"This is a new topic. Say what is in it and when to open it: `{command}`.")
    if "when" not in entry.fields and (commands := commands_in(entry.text)):
        advice.append(
            f"If this warns of a command, save it again with `--guard {shlex.quote(commands[0])}`: "
            "only a guard is read before the command runs."
        )
    return advice


def _home(book: Notebook, kind: str, private: bool, topic: str, old: Entry | None) -> str:
    layout = book.store.layout
    if kind == EntryType.TRAIT:
        return layout.file("TRAITS.md", private)
    if old and not topic and old.role in (Role.TOPIC, Role.FACTS) and in_private_folder(old.path) == private:
        return old.path
    if name := topic or (f"{kind}s" if kind in _TYPES_WITH_A_TOPIC else ""):
        return filing.topic_path(book, name, private)
    return layout.file("MEMORY.md", private)


def _is_peer(new: Entry, other: Entry) -> bool:
    return keys.dimensions(other.scope) == keys.dimensions(new.scope) and other.private == new.private


def _twin(book: Notebook, new: Entry, old: Entry | None) -> Entry | None:
    same = book.current(where.gist(gist(new.text)) & where.role(Role.FACTS, Role.TOPIC, Role.TRAITS))
    others = (other for other in same if not old or other.id != old.id)
    return next((other for other in others if _is_peer(new, other)), None)


def _repeat(tx: Transaction, twin: Entry, given: Fields) -> Edited:
    """Keep what is new in the fields, and count a lesson that had to be learned again."""
    _, block = moves.reread(tx, twin)
    known = block.entry.fields
    news: Fields = {}
    for key, value in given.items():
        if key in keys.LISTS | keys.REPEATED | {"failed", "worked", "conditions", "problem"}:
            if key in known and value not in known[key].split("\n"):
                news[key] = known[key]
                keys.accumulate(news, key, value)
            elif key not in known:
                news[key] = value
        elif key not in ("id", "created", "session"):
            news[key] = value
    news = {key: value for key, value in news.items() if known.get(key) != value and key != "scope"}
    if known.get("certainty") == "assumed" and twin.date != str(tx.store.today):
        news["certainty"] = "observed"  # it was inferred again on another day
    if EntryType.LESSON in (twin.type, given.get("type")):
        repeats = known.get("repeats", "")
        news["repeats"] = str(int(repeats) + 1 if repeats.isdecimal() else 1)
        news["updated"] = str(tx.store.today)
    return moves.update(tx, twin, news) if news else moves.reread(tx, twin)


def _doubts(entry: Entry, edited: Edited, given: Fields) -> list[str]:
    """Fields that the writer did not give, and that will hide the note or cast doubt on it."""
    return [
        f"It has `{key}: {entry.fields[key]}`"
        + ("." if key in edited[1].own else f" from the front matter of {entry.path}.")
        for key in ("expires", "superseded-by", "certainty")
        if key in entry.fields and key not in given
    ]
