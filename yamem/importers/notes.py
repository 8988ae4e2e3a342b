"""Writing single entries: adding new ones, and updating those that the source has changed."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from yamem.importers.destinations import Destinations, settle_ids
from yamem.importers.headers import PROSE_KEYS, is_unusable
from yamem.importers.pages import short_hash
from yamem.importers.source import Imported, Note
from yamem.markdown import edit, keys, links, wording
from yamem.markdown.edit import NewEntry
from yamem.markdown.entry import FINISHED, UNFINISHED, Entry, EntryType, Role, TaskStatus
from yamem.markdown.fields import KEY
from yamem.markdown.keys import Fields
from yamem.markdown.places import in_private_folder
from yamem.markdown.wording import Section
from yamem.notes import moves
from yamem.notes.arguments import clean
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.search.compare import gist

#: A note that shares this much of its words with one that left the source is its new wording.
_REWORDED_SHARE = 0.5
_MOST_COMPARISONS = 200_000
#: A difference in these fields is not worth a notice.
_BOOKKEEPING = ("id", "source", "source-hash", "created", "updated", "completed", "private")
_TASK_SECTIONS = {TaskStatus.WAITING: Section.WAITING, TaskStatus.IDEA: Section.IDEAS}


@dataclass
class _Incoming:
    """A note with its text and fields as they would be written."""

    note: Note
    private: bool
    text: str
    fields: Fields
    #: A hash of its source and its text. It becomes the entry's id, unless the source has an id for it.
    hash: str


def write_notes(tx: Transaction, notes: list[Note], to: Destinations, report: Imported) -> None:
    by_origin: dict[str, dict[str, _Incoming]] = defaultdict(dict)
    writer = _Writer(tx, report)
    report["notices"] += settle_ids(tx, [note for note in notes if note.known_by_id], to)
    for note in notes:
        one = _prepared(tx, note, to)
        if note.known_by_id:
            writer.take_by_id(one)
        else:
            by_origin[note.origin].setdefault(one.hash, one)
    for origin, incoming in by_origin.items():
        labels = {to.label(origin), to.earlier_labels.get(origin, to.label(origin))}
        earlier = [entry for label in labels for entry in to.earlier_entries.get(label, ())]
        writer.take(list(incoming.values()), [e for e in earlier if e.path != to.earlier_paths.get(origin)])
    writer.update_known()
    writer.add_new()


def _prepared(tx: Transaction, note: Note, to: Destinations) -> _Incoming:
    source = to.source
    # An index's line about a private note gives away what that note says, so it is private too.
    linked = (links.resolve(note.origin, target) for _, target, _ in links.find_links(note.text))
    private = note.private or any(in_private_folder(to.paths.get(origin, "")) for origin in linked)
    text = to.relinked(source.hidden(note.origin, clean(note.text)), note.origin, _path(tx, note, private))
    fields: Fields = {}
    for key, value in note.fields.items():
        if value.strip() and KEY.fullmatch(key):
            value = source.hidden(note.origin, f"{key}: {clean(value)}").partition(": ")[2]
            is_foreign = key == "source" or (key not in PROSE_KEYS and is_unusable(key, value))
            keys.accumulate(fields, f"original-{key}" if is_foreign else key, value)
    fields["source"] = to.label(note.origin)
    hashed = _hash(fields, text, note.day, note.time)
    fields |= {"source-hash": hashed} if "id" in fields else {"id": hashed}
    return _Incoming(note, private, text, fields, hashed)


def _hash(fields: Fields, text: str, day: str, time: str) -> str:
    """Existing memories use these hashes as ids, so the formula must never change."""
    return "i" + short_hash(f"{fields['source']} {day} {time} {fields.get('scope')} {text}")


def _path(tx: Transaction, note: Note, private: bool) -> str:
    if note.day:
        return tx.store.layout.day_file(date.fromisoformat(note.day), "", private)
    name = "archive.md" if note.status in FINISHED else "backlog.md" if note.status else note.file
    return tx.store.layout.file(name, private)


def _imported_hash(entry: Entry) -> str:
    return entry.stored.get("source-hash", entry.id)


def _is_as_imported(entry: Entry) -> bool:
    day, time = (entry.date or "", entry.fields.get("time", "")) if entry.role == Role.DIARY else ("", "")
    return _imported_hash(entry) == _hash(entry.fields, entry.text, day, time)


class _Writer:
    """Collects the changes first, so that each file is edited once however many notes it gets."""

    def __init__(self, tx: Transaction, report: Imported) -> None:
        self.tx, self.report = tx, report
        self.new: dict[str, _Incoming] = {}
        #: Tasks here that the source has started or finished.
        self.advanced: dict[TaskStatus, list[Entry]] = defaultdict(list)
        self.now_private: dict[Entry, _Incoming] = {}
        self.now_obsolete: dict[Entry, Fields] = {}

    def take(self, incoming: list[_Incoming], earlier: list[Entry]) -> None:
        """Compare one source file's notes with the entries that earlier imports made of that file."""
        by_hash = {_imported_hash(entry): entry for entry in earlier}
        unknown, matched = [], set()
        for one in incoming:
            known = by_hash.get(one.hash) or self._same_id(one) or self._same_words(one)
            if not known:
                unknown.append(one)
                continue
            matched.add(known.id)
            self._follow_status(one, known)
            self._follow_fields(one, known)
        left = [e for e in earlier if e.id not in matched and re.fullmatch(r"i[\da-f]{7}", _imported_hash(e))]
        for one, old in _reworded(unknown, left):
            matched.add(old.id if old else "")
            self._add_or_reword(one, old)
        if gone := [entry for entry in left if entry.id not in matched and entry.role == Role.FACTS]:
            ids = ", ".join(entry.id for entry in gone[:10]) + ("…" if gone[10:] else "")
            self.report["notices"].append(f"{gone[0].fields['source']} no longer has {ids}, which stay here.")

    def take_by_id(self, one: _Incoming) -> None:
        """Add or update a note that the source knows by id. It is matched by that id, never by its words."""
        if not (known := self.tx.by_id(one.fields["id"])):
            return self._add_or_reword(one, None)
        # The same export may have been saved under another name since.
        one.fields["source"] = known.fields.get("source", "")
        one.hash = _hash(one.fields, one.text, "", "")
        if one.hash != _imported_hash(known) and one.text != known.text and known.role != Role.ARCHIVE:
            if _is_as_imported(known):
                return self._add_or_reword(one, known)
            notice = f"[{known.id}] changed both here and in the source. Its text here was left as it is."
            self.report["notices"].append(notice)
        self._follow_status(one, known)
        return self._follow_fields(one, known)

    def _same_id(self, one: _Incoming) -> Entry | None:
        """The entry with the note's id, if it is this note. If it is another, the note gets a free id."""
        holder = self.tx.by_id(one.fields["id"])
        if holder and _imported_hash(holder) == one.hash:
            return holder
        if (
            holder
            and "source-hash" not in holder.stored
            and holder.fields.get("source") == one.fields["source"]
        ):
            return holder
        if (holder or one.fields["id"] in self.new) and one.fields["id"] != one.hash:
            one.fields["original-id"] = one.fields["id"]
        while self.tx.by_id(one.fields["id"]) or one.fields["id"] in self.new:
            one.fields |= {"id": "i" + short_hash(one.fields["id"] + one.hash), "source-hash": one.hash}
        return None

    def _same_words(self, one: _Incoming) -> Entry | None:
        note = one.note
        for known in self.tx.index.entries(where.gist(gist(one.text)) & where.OWN):
            same_moment = not note.day or (known.date, known.fields.get("time", "")) == (note.day, note.time)
            if same_moment and known.scope == one.fields.get("scope", ""):
                return known
        return None

    def _add_or_reword(self, one: _Incoming, old: Entry | None) -> None:
        if old and old.role not in (Role.ARCHIVE, Role.SOUL) and _is_as_imported(old):
            changes = {"source-hash": one.hash, "source": one.fields["source"]}
            self.tx.save(edit.set_text(*moves.update(self.tx, old, changes), one.text)[0])
            self._updated(old.path)
            self._follow_status(one, old)
            self._follow_fields(one, old)
        elif not one.note.update_only:
            one.private = one.private or bool(old and old.private)
            if old and old.role not in (Role.ARCHIVE, Role.SOUL):
                one.fields["contradicts"] = old.id
                notice = (
                    f"[{old.id}] changed both here and in the source, whose version is [{one.fields['id']}]."
                )
                self.report["notices"].append(notice)
            self.new.setdefault(one.fields["id"], one)

    def _follow_status(self, one: _Incoming, known: Entry) -> None:
        """A task only moves forward: what was finished here is not opened again."""
        status = one.note.status
        started = status == TaskStatus.IN_PROGRESS and known.status == TaskStatus.OPEN
        finished = status in FINISHED and known.status in UNFINISHED
        # A task with the same words that was typed here, or came from elsewhere, is not this one.
        is_ours = known.fields.get("source") == one.fields["source"] or (
            known.fields.get("original-id", "") == one.fields.get("original-id")
        )
        if status and (started or finished) and is_ours and known.role == Role.BACKLOG:
            self.advanced[status].append(known)

    def _follow_fields(self, one: _Incoming, known: Entry) -> None:
        """Make the entry private or obsolete if the source now says so.

        Any other field that differs only gets a notice, because we cannot tell which side changed it.
        """
        if known.fields.get("source") != one.fields["source"] or known.role == Role.SOUL:
            return
        if one.private and not in_private_folder(known.path):
            self.now_private[known] = one
        if known.role == Role.ARCHIVE:
            return
        for key, value in one.fields.items():
            here = known.fields.get(key, "")
            is_among_ours = key in keys.LISTS and set(keys.items(value)) <= set(keys.items(here))
            if value == here or is_among_ours or key in _BOOKKEEPING:
                continue
            if key == "obsolete-because":
                self.now_obsolete[known] = {key: value}
            else:
                notice = f"[{known.id}] has `{key}: {value}` in the source. The entry here was left as it is."
                self.report["notices"].append(notice)

    def _updated(self, path: str) -> None:
        if path not in self.report["updated"]:
            self.report["updated"].append(path)

    def update_known(self) -> None:
        tx = self.tx
        moves.update_all(tx, self.now_obsolete)
        for entry in self.now_obsolete:
            self._updated(entry.path)
        moved = {}
        for entry, one in self.now_private.items():
            name = {Role.ARCHIVE: "archive.md", Role.BACKLOG: "backlog.md"}.get(entry.role)
            path = tx.store.layout.file(name, True) if name else _path(tx, one.note, True)
            moved[entry] = moves.move(tx, entry, path, {}, section=self._section(one))[1].entry
            self._updated(path)
        for status, advanced in self.advanced.items():
            tasks = [moved.get(task, task) for task in advanced]
            for path in dict.fromkeys(task.path for task in tasks):
                target = (
                    tx.store.layout.file("archive.md", in_private_folder(path))
                    if status in FINISHED
                    else path
                )
                moving: dict[Entry, Fields] = {task: {} for task in tasks if task.path == path}
                moves.move_all(tx, moving, target, section=self._task_section(status), status=status)
                self._updated(path)

    def add_new(self) -> None:
        tx = self.tx
        batches: dict[tuple[str, str], list[NewEntry]] = defaultdict(list)
        for one in self.new.values():
            entry = NewEntry(one.text, one.fields, one.note.time, one.note.status or "")
            batches[_path(tx, one.note, one.private), self._section(one)].append(entry)
        for (path, section), entries in batches.items():
            tx.save(edit.add_all(moves.open_for_adding(tx, path), entries, section)[0])
            self.report["added"][path] = self.report["added"].get(path, 0) + len(entries)

    def _section(self, one: _Incoming) -> str:
        if one.note.status:
            return self._task_section(one.note.status)
        if one.note.day or one.note.file != "MEMORY.md":
            return ""
        is_rule = one.fields.get("type") == EntryType.RULE
        return moves.section_name(self.tx, Section.RULES if is_rule else Section.FACTS)

    def _task_section(self, status: TaskStatus) -> str:
        if status in FINISHED:
            return f"{self.tx.store.today:%Y-%m}"
        return moves.section_name(self.tx, _TASK_SECTIONS.get(status, Section.ACTIVE))


def _reworded(new: list[_Incoming], old: list[Entry]) -> list[tuple[_Incoming, Entry | None]]:
    """Each new note, with the entry that it is a new wording of, if there is one."""
    if len(new) * len(old) > _MOST_COMPARISONS:
        old = []
    words = {text: wording.word_set(text) for text in [*(n.text for n in new), *(e.text for e in old)]}

    def likeness(one: _Incoming, entry: Entry) -> float:
        same_day = entry.date == one.note.day if one.note.day else entry.role != Role.DIARY
        if (
            not same_day
            or entry.is_task != bool(one.note.status)
            or entry.scope != one.fields.get("scope", "")
        ):
            return 0
        if "original-id" in one.fields:
            return one.fields["original-id"] == entry.fields.get("original-id", entry.id)
        return wording.share_in_common(words[one.text], words[entry.text])

    scores = ((likeness(one, entry), n, m) for n, one in enumerate(new) for m, entry in enumerate(old))
    pairs: dict[int, Entry] = {}
    taken = set()
    for score, n, m in sorted(scores, key=lambda pair: -pair[0]):
        if score >= _REWORDED_SHARE and n not in pairs and m not in taken:
            pairs[n] = old[m]
            taken.add(m)
    return [(one, pairs.get(n)) for n, one in enumerate(new)]
