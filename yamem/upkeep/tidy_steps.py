"""The steps of a tidy that need no judgement. Each moves text, and none deletes any.

To add a step, write a function that yields `Chore`s and list it in `automatic_steps`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from itertools import groupby
from typing import NamedTuple

from yamem import merge, secrets
from yamem.markdown import edit, keys, links
from yamem.markdown.dates import days_before
from yamem.markdown.document import Document
from yamem.markdown.entry import FINISHED, Entry, Role, TaskStatus
from yamem.markdown.fields import KEY
from yamem.markdown.parse import parse
from yamem.markdown.places import on_branch, without_branch
from yamem.notes import filing, moves
from yamem.notes.conflict_copies import ConflictCopy, mergeable_copies
from yamem.notes.freshness import is_pinned
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import queries, where
from yamem.search.compare import gist
from yamem.store import files
from yamem.tasks.changes import add_next

#: More entries than this to archive for one reason make a single step, which edits each file once.
MOST_SEPARATE_STEPS = 10


class StepKind(StrEnum):
    DUPLICATE = "duplicate"
    EXPIRED = "expired"
    TICKED = "ticked"
    CONFLICT_COPY = "conflict-copy"
    BRANCH_FILES = "branch-files"
    DIARIES = "diaries"
    CONTRADICTION = "contradiction"
    STALE = "stale"
    IDLE = "idle"
    SUBJECT = "subject"
    SKILL = "skill"
    SHARE = "share"


class Chore(NamedTuple):
    kind: StepKind
    summary: str
    entries: list[Entry]
    #: None for a request to the agent.
    action: Callable[[Transaction], object] | None = None
    #: If set, this is only an outline, because finding the step's entries means reading many files.
    work_out: "Callable[[], Chore] | None" = None

    def whole(self) -> "Chore":
        return self.work_out() if self.work_out else self


class _Archiving(NamedTuple):
    """Entries to archive and entries to update, each with the fields that it gets."""

    summary: str
    archived: dict[Entry, keys.Fields]
    updated: dict[Entry, keys.Fields]

    @property
    def entries(self) -> list[Entry]:
        return [*self.updated, *self.archived]

    def apply(self, tx: Transaction) -> None:
        moves.update_all(tx, self.updated)
        moves.archive_all(tx, self.archived)
        for task in (entry for entry in self.archived if entry.status is TaskStatus.DONE):
            add_next(tx, task)  # a repeating task that was ticked by hand


def automatic_steps(book: Notebook) -> Iterator[Chore]:
    """No entry is in two of them, so any choice of them can be applied together."""
    if copies := mergeable_copies(book):  # alone, because the merge may change any entry of those files
        for copy in copies:
            summary = f"Merge the conflict copy {copy.path} into {copy.original}"
            yield Chore(
                StepKind.CONFLICT_COPY,
                summary,
                book.index.entries(where.path(copy.path)),
                partial(_merge_copy, copy),
            )
        return
    claimed: set[str] = set()
    for proposal in _branch_files(book):
        claimed.update(entry.id for entry in proposal.entries)
        yield proposal
    texts = queries.texts_with_links(book.index)
    anchored = _files_with_anchors(book, texts)
    for kind, find in (
        (StepKind.DUPLICATE, _duplicates),
        (StepKind.EXPIRED, _expired),
        (StepKind.TICKED, _ticked),
    ):
        found = []
        for one in find(book):
            if not any(e.id in claimed or (e.role == Role.TOPIC and e.path in anchored) for e in one.entries):
                claimed.update(entry.id for entry in one.entries)
                found.append(one)
        for one in found if len(found) <= MOST_SEPARATE_STEPS else [_together(kind, found)]:
            yield Chore(kind, one.summary, one.entries, one.apply)
    yield from _diary_joins(book, _link_targets(texts))


def _together(kind: StepKind, found: list[_Archiving]) -> _Archiving:
    archived = {entry: fields for one in found for entry, fields in one.archived.items()}
    updated = {entry: fields for one in found for entry, fields in one.updated.items()}
    return _Archiving(
        f"Archive {len(archived)} {kind} {'tasks' if kind is StepKind.TICKED else 'entries'}",
        archived,
        updated,
    )


def _merge_copy(copy: ConflictCopy, tx: Transaction) -> None:
    doc = parse(tx.open(copy.path).text, copy.original, tx.store.place(copy.original))
    elsewhere = (
        where.id(*(entry.id for entry in doc.entries)) & ~where.path(copy.path) & ~where.path(copy.original)
    )
    moved = {(entry.id, entry.text) for entry in tx.index.entries(elsewhere)}  # finished or forgotten since
    news = edit.splice(
        doc, (n for b in doc.blocks if (b.entry.id, b.entry.text) in moved for n in b.lines), {}
    )
    tx.write_merged(
        merge.merge({}, {copy.original: news.text.encode()}, {copy.original: tx.read(copy.original)})
    )
    tx.write(copy.path, None)


def _branch_files(book: Notebook) -> Iterator[Chore]:
    """The files of merged branches, and those of months in which the original was too large to add to."""
    store = book.store
    for path in queries.paths_with(book.index, [".on@"]):
        is_in_use = path in (without_branch(path), on_branch(path, store.branch))
        if not (is_in_use or store.place(path).bank or store.is_large(without_branch(path))):
            summary = f"Join {path} to {without_branch(path)}"
            entries = book.index.entries(where.path(path))
            yield Chore(StepKind.BRANCH_FILES, summary, entries, partial(_join_branch_file, path))


def _join_branch_file(path: str, tx: Transaction) -> None:
    original = without_branch(path)
    if description := tx.open(path).header.fields.get("description"):
        filing.describe(tx, original, description)
    for under, blocks in groupby(tx.open(path).blocks, lambda block: block.under[1:]):
        moves.move_all(tx, {block.entry: {} for block in blocks}, original, section="".join(under[-1:]))
    if not tx.open(path).outline.hidden:
        tx.write(path, None)


def _files_with_anchors(book: Notebook, texts: list[tuple[str, str, str]]) -> set[str]:
    """Files to whose headings a link may lead. The link would break if the heading moved."""
    with_anchor = "\n".join(text for _, text, _ in texts if ".md#" in text)
    readable = queries.readable_files(book.index) if with_anchor else []
    linked = (f.path for f in readable if f"{f.path.rpartition('/')[2]}#" in with_anchor)
    return {*linked, *(path for path, text, _ in texts if "](#" in text)}


def _duplicates(book: Notebook) -> Iterator[_Archiving]:
    groups = defaultdict(list)
    for entry in book.current(where.REPEATED & where.role(Role.FACTS, Role.TOPIC) & where.SHORT):
        scope = sorted(keys.items(entry.scope.casefold()))
        # The same bare heading in two topics means two things.
        subject = entry.path if entry.role == Role.TOPIC and "created" not in entry.fields else ""
        groups[gist(entry.text), str(scope), entry.private, subject].append(entry)
    linked = queries.tally(book.index, "id", where.linked_by())
    for group in groups.values():
        keeper, *others = sorted(group, key=lambda e: (not is_pinned(e), e.id not in linked, e.date or ""))
        # A copy with fields that say something else is not a copy.
        copies = [e for e in others if not is_pinned(e) and e.id not in linked and _adds_nothing(e, keeper)]
        if copies:
            archived = {copy: {"superseded-by": keeper.id} for copy in copies}
            yield _Archiving(
                f"Archive the copies of: {keeper.title}", archived, {keeper: _gained(keeper, copies)}
            )


def _adds_nothing(copy: Entry, keeper: Entry) -> bool:
    both = copy.fields.keys() & keeper.fields.keys() - keys.DATES - keys.LISTS - {"id", "session", "source"}
    lasts_alike = copy.fields.get("expires") == keeper.fields.get("expires")
    return all(copy.fields[key] == keeper.fields[key] for key in both) and lasts_alike


def _gained(keeper: Entry, copies: list[Entry]) -> keys.Fields:
    """The fields of the copies that the kept entry lacks."""
    gained: keys.Fields = {}
    for copy in copies:
        for key, value in copy.stored.items():
            if secrets.MASK in value + keeper.stored.get(key, ""):
                continue  # the index masks secrets, so this is not the value that was typed
            if key in keys.LISTS - {"scope"}:
                keys.accumulate(gained, key, f"{keeper.stored.get(key, '')}, {value}")
            elif key not in {*keeper.stored, "id", "created", "title", "description"} and KEY.fullmatch(key):
                gained[key] = value
    return gained


def _expired(book: Notebook) -> Iterator[_Archiving]:
    expired = where.role(Role.FACTS, Role.TOPIC) & where.OWN & where.expired(book.store.today)
    for entry in book.index.entries(expired & ~where.PINNED):
        yield _Archiving(f"Archive what expired on {entry.fields['expires']}: {entry.title}", {entry: {}}, {})


def _ticked(book: Notebook) -> Iterator[_Archiving]:
    for task in book.current(where.role(Role.BACKLOG) & where.status(*FINISHED) & ~where.PINNED):
        yield _Archiving(f"Archive the ticked task: {task.title}", {task: {}}, {})


def _is_neutral(book: Notebook, path: str) -> bool:
    try:
        doc = book.store.read(path)
    except files.Unreadable:
        return False
    tops = [doc.heading_runs.get(h.span.start) for h in doc.outline.headings if h.level == 1] if doc else []
    return not doc or not (doc.header.fields.keys() & keys.FILE_WIDE or any(tops))


def _diary_joins(book: Notebook, linked: set[str]) -> Iterator[Chore]:
    store = book.store
    old = str(days_before(store.today, store.settings.warm_days))
    by_day = defaultdict(list)
    for path in queries.readable_paths(book.index, Role.DIARY):
        place = store.place(path)
        if place.day < old:
            by_day[path.removesuffix(f"{place.session}.md") + "md" if place.session else path].append(path)
    months: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for day, paths in by_day.items():
        if len(paths) > 1:
            unlinked = [path for path in paths if path != day and path.rpartition("/")[2] not in linked]
            months[store.place(day).day[:7]][day] = unlinked
    for month, days in months.items():
        if any(_joinable(book, days)):  # this stops at the first file that can be joined
            summary = f"Join the session diaries of {month} by day"
            yield Chore(StepKind.DIARIES, summary, [], work_out=partial(_month_join, book, month, days))


def _joinable(book: Notebook, days: dict[str, list[str]]) -> Iterator[tuple[str, Document]]:
    """Each session's diary that can go into the file of its day, with the path of that file."""
    for day, paths in days.items():
        for path in paths if _is_neutral(book, day) else ():
            if (doc := book.store.read(path)) and doc.entries and _is_only_entries(doc):
                yield day, doc


def _month_join(book: Notebook, month: str, days: dict[str, list[str]]) -> Chore:
    joined: dict[str, list[Entry]] = defaultdict(list)
    for day, doc in _joinable(book, days):
        joined[day] = sorted(joined[day] + doc.entries, key=lambda entry: entry.fields.get("time", ""))
    entries = [entry for group in joined.values() for entry in group]
    summary = f"Join {len({entry.path for entry in entries})} session diaries of {month} by day"
    return Chore(StepKind.DIARIES, summary, entries, partial(_join, joined))


def _link_targets(texts: list[tuple[str, str, str]]) -> set[str]:
    """The names, without their folders, of the files that any entry refers to."""
    found = set()
    for path, text, fields in texts:
        for _, target, wiki in links.find_links(text):
            found.add(target.removesuffix(".md") + ".md" if wiki else links.resolve(path, target))
        found.update(re.findall(r"[\w.-]+\.md", fields))
    return {target.rpartition("/")[2] for target in found}


def _is_only_entries(doc: Document) -> bool:
    """Whether the file can go once its entries have moved, with nothing lost."""
    titles = [heading.title for heading in doc.outline.headings if heading.level == 1]
    plain = all(block.heading and block.heading.level == 2 and not block.has_children for block in doc.blocks)
    dated = all(entry.date == doc.place.day and not is_pinned(entry) for entry in doc.entries)
    extra = doc.outline.hidden or doc.problems or doc.header.spans.keys() - keys.FILE_WIDE
    return plain and dated and not extra and set(titles) <= {doc.place.day}


def _join(days: dict[str, list[Entry]], tx: Transaction) -> None:
    for day, entries in days.items():
        moves.move_all(tx, {entry: {} for entry in entries}, day)
        for path in {entry.path for entry in entries}:
            tx.write(path, None)
