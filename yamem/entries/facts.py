"""Remembering: where a fact goes, and what it repeats or replaces."""

import re
import unicodedata

from yamem import secrets
from yamem.budget import clip, one_line, size
from yamem.entries import moves
from yamem.entries.display import is_one_statement
from yamem.entries.freshness import OUTDATED, later_facts
from yamem.entries.notebook import Notebook
from yamem.entries.task_storage import storage_of
from yamem.entries.transaction import Transaction
from yamem.errors import YamemError
from yamem.language.rules import rule_cue
from yamem.language.terms import stems
from yamem.markdown import edit, keys
from yamem.markdown.edit import Edited
from yamem.markdown.entry import Entry
from yamem.markdown.keys import Fields
from yamem.markdown.kinds import KNOW_HOW, UNFINISHED, EntryType, Role, TaskStatus
from yamem.markdown.places import in_private_folder
from yamem.markdown.wording import Section
from yamem.search import queries, rank, where
from yamem.search.gist import gist
from yamem.store import files
from yamem.store.usage import record_use

#: The part of the wake budget that MEMORY.md can count on.
MEMORY_SHARE = 0.75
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
    tx: Transaction, text: str, fields: Fields, topic: str, old: Entry | None, *, said_as_rule: bool = False
) -> Entry:
    store = tx.store
    old = old or _outdated_twin(tx, text, fields)
    if old:
        if "superseded-by" in old.fields:
            raise YamemError(f"[{old.id}] is already superseded by [{old.fields['superseded-by']}].")
        kept = {key: old.fields[key] for key in _KEPT if key in old.fields}
        if "type" not in old.stored and rule_cue(old.text):
            kept.pop("type", None)  # it came from the old words, and the new ones decide anew
        fields = kept | fields
    given = {key: value for key, value in moves.with_links(tx, fields).items() if value}
    kind = given.get("type", "").lower()
    path = _home(tx, kind, keys.marked_private(given), topic, old)
    own = {"created": str(store.today)} | given
    if kind in KNOW_HOW:
        own["session"] = store.session_key
    doc = moves.open_for_adding(tx, path)
    section = ""
    if doc.place.role == Role.FACTS:
        is_rule = kind == EntryType.RULE or (not kind and (said_as_rule or rule_cue(text)))
        section = moves.section_name(tx, Section.RULES if is_rule else Section.FACTS)
        section = old.fields.get("section", section) if old and old.path == path else section
    added = edit.add(doc, text, own, section=section)
    similar = _similar(tx, added[1].entry, old)

    if twin := _twin(tx, added[1].entry, similar, old):
        edited, notices = _repeat(tx, twin, given), [f"Already known as [{twin.id}]."]
        record_use(store, [twin.id])
    else:
        edited, notices = moves.save_new(tx, added), []
    if old:
        tx.write_first(edited[0].path)
        successor = edited[1].entry
        moves.stamp(tx, successor)
        if old.status in UNFINISHED and old.role != Role.ARCHIVE:
            storage_of(old).set_status(tx, old, TaskStatus.DROPPED, {"superseded-by": successor.id})
        else:
            moves.archive(tx, old, {"superseded-by": successor.id})
        edited = moves.reread(tx, successor)
        notices.append(f"[{old.id}] is superseded and archived.")
    entry = moves.shown(edited)
    entry.similar = [] if twin else similar
    if entry.type == EntryType.RULE and "type" not in entry.stored and not twin:
        notices.append(
            f"Filed under Rules, which every session gets. If it is none: `yamem set {entry.id} type=fact`."
        )
    entry.notices = notices + _doubts(entry, edited, given) + _size_warning(tx, edited)
    return entry


def _outdated_twin(book: Notebook, text: str, fields: Fields) -> Entry | None:
    """A fact that changed and has now changed back. It is saved anew, or it would stay the older one."""
    same = [e for e in book.current(where.gist(gist(text))) if e.scope == fields.get("scope", "")]
    later = later_facts(book, same)
    return next((e for e in same if e.id in later and e.private == keys.marked_private(fields)), None)


def name_predecessor(book: Notebook, new: Entry) -> None:
    """Tell the writer which fact the new one seems to change. The index must already have the new one."""
    new.predecessor = next(filter(None, map(book.by_id, queries.predecessors(book.index, new.id))), None)
    new.notices += replacement_notices(book, new)[:1]


def replacement_notices(book: Notebook, new: Entry) -> list[str]:
    notices = []
    for old in filter(None, map(book.by_id, queries.predecessors(book.index, new.id))):
        settle = f"Settle it: `yamem set {old.id} superseded-by={new.id}`."
        if not is_one_statement(old):
            settle = f"It says more, so cut it to what still holds: `yamem set {old.id} --text TEXT`."
        notices.append(
            f'This seems to replace "{clip(one_line(old.text), 200)}" [{old.id}], which shows as {OUTDATED}. '
            f"{settle} If both hold: `yamem verify {old.id}`."
        )
    return notices


def _home(book: Notebook, kind: str, private: bool, topic: str, old: Entry | None) -> str:
    layout = book.store.layout
    if kind == EntryType.TRAIT:
        return layout.file("TRAITS.md", private)
    if old and not topic and old.role in (Role.TOPIC, Role.FACTS) and in_private_folder(old.path) == private:
        return old.path
    if name := topic or (f"{kind}s" if kind in _TYPES_WITH_A_TOPIC else ""):
        return topic_path(book, name, private)
    return layout.file("MEMORY.md", private)


def topic_path(book: Notebook, name: str, private: bool) -> str:
    """The owner's topic of that name in any letter case, or else a new file."""
    secrets.refuse_secrets(name := unicodedata.normalize("NFC", name))
    name = name.removeprefix("topics/").removesuffix(".md")
    files.check_name(name)
    for path in book.files_called(name):
        place = book.store.place(path)
        if (place.name.casefold(), place.bank, place.private) == (name.casefold(), "", private):
            return path
    return book.store.layout.topic(name, private)


def _is_peer(new: Entry, other: Entry) -> bool:
    return keys.dimensions(other.scope) == keys.dimensions(new.scope) and other.private == new.private


def _twin(book: Notebook, new: Entry, similar: list[Entry], old: Entry | None) -> Entry | None:
    same = book.current(where.gist(gist(new.text)) & where.role(Role.FACTS, Role.TOPIC, Role.TRAITS))
    if new.type == EntryType.LESSON:  # told again in nearly the same words
        same += (other for other in similar if other.type == EntryType.LESSON and not other.bank
                 and _substance(other) == _substance(new))  # fmt: skip
    others = (other for other in same if not old or other.id != old.id)
    return next((other for other in others if _is_peer(new, other)), None)


def _substance(entry: Entry) -> list[str]:
    """The words in their order: "migrate before deploy" is not "deploy before migrate"."""
    words = re.findall(r"-*\w+|[<>=]", entry.text)
    return [
        (stems(w) or [w.lower()])[0] if w[0] != "-" else w
        for w in words
        if w.lower() not in ("a", "an", "the")
    ]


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


def likeness(one: str, other: str) -> float:
    """The share of their telling words that two texts have in common."""
    a, b = set(stems(one)), set(stems(other))
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else 0


def _similar(book: Notebook, new: Entry, old: Entry | None) -> list[Entry]:
    rows = [hit.row for hit in rank.rank(book.index, new.text[:2000], book.visible(new.scope), 30)]
    found = rank.load(book.index, rows)
    alike = (
        entry
        for entry in (found[row] for row in rows if row in found)
        if entry.role in (Role.FACTS, Role.TOPIC, Role.TRAITS)
        and "superseded-by" not in entry.fields
        and not (old and entry.id == old.id)
        and likeness(entry.text, new.text[:2000]) >= 0.45
    )
    return list({entry.id: entry for entry in alike}.values())[:3]


def wake_cost(entries: list[Entry]) -> int:
    return sum(size(entry.text) + len(entry.id) + len("-  []\n") for entry in entries)


def _doubts(entry: Entry, edited: Edited, given: Fields) -> list[str]:
    """Fields that the writer did not give, and that will hide the note or cast doubt on it."""
    return [
        f"It has `{key}: {entry.fields[key]}`"
        + ("." if key in edited[1].own else f" from the front matter of {entry.path}.")
        for key in ("expires", "superseded-by", "certainty")
        if key in entry.fields and key not in given
    ]


def _size_warning(book: Notebook, edited: Edited) -> list[str]:
    doc = edited[0]
    share = int(book.store.settings.wake_budget * MEMORY_SHARE)
    if doc.place.role != Role.FACTS or (cost := wake_cost(doc.entries)) <= share:
        return []
    return [
        f"{doc.path} has outgrown its share of the wake budget ({cost:,} of {share:,} bytes), so wake "
        "may leave entries out. Save details with `--topic NAME`, or run `yamem tidy`."
    ]
