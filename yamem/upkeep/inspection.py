"""Reads for a person who looks the memory over. Unlike an agent's, they count as no use of a note."""

import functools
import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from yamem import secrets
from yamem.learning import skills
from yamem.markdown import keys, links
from yamem.markdown.document import Document
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.markdown.places import without_branch
from yamem.notes import freshness, relations, scopes
from yamem.notes.freshness import assess, contradictions
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.search.rows import masked
from yamem.session.topic_map import MOST_TOPICS, joined
from yamem.session.wake import wake
from yamem.store.sessions import recent_sessions
from yamem.store.sources import PERSONAL
from yamem.store.usage import days_of_use
from yamem.tasks import backlog
from yamem.tasks.steps import TaskStep, steps_of

MOST_LISTED = 30


class Inspected(NamedTuple):
    #: With its whole text.
    entry: Entry
    #: The entries that contradict it, or else one that resembles it.
    rivals: list[Entry]
    #: The entries that it names, and those that name it.
    links: list[Entry]
    steps: list[TaskStep]
    #: A task's journal, the latest first.
    journal: list[Entry]
    #: Its text hides a secret that the file has, so saving that text would lose the secret.
    is_masked: bool


class RecentSession(NamedTuple):
    name: str
    agent: str
    branch: str
    began: datetime


class MapTopic(NamedTuple):
    name: str
    path: str
    description: str
    notes: int
    #: "personal", "private", a bank's name, or nothing.
    whose: str


class NextWake(NamedTuple):
    text: str
    #: The lines that a digest without a budget would have as well.
    left_out: list[str]


class Usage(NamedTuple):
    #: The most used first, each with its number of sessions.
    used: list[tuple[Entry, int]]
    #: The notes that no session has used, the oldest first.
    unused: list[Entry]
    used_count: int
    unused_count: int


def inspect(book: Notebook, ids: Iterable[str]) -> Iterator[Inspected]:
    # Many of the entries may be in one large file.
    read = functools.cache(lambda holder, path: holder.store.read(path))
    for id in dict.fromkeys(ids):
        holder = book if book.by_id(id) else next((one for one in book.other_sources if one.by_id(id)), book)
        if found := holder.by_id(id):
            yield _inspected(holder, found, read(holder, found.path))


def _inspected(book: Notebook, entry: Entry, doc: Document | None) -> Inspected:
    steps, is_masked = [], False
    if doc and (block := doc.block(entry.id)):
        entry.text = secrets.masker(doc.text)(block.entry.text)
        entry.truncated, is_masked = False, entry.text != block.entry.text
        steps = steps_of((doc, block)) if entry.is_task and not is_masked else []
    assess(book, [entry])
    skills.annotate(book, [entry])
    rivals = [*filter(None, map(book.by_id, contradictions(book).get(entry.id, ())))]
    named = [id for key in (*keys.LINKS, "after") for id in keys.items(entry.fields.get(key))]
    linked = [
        *filter(None, map(book.by_id, named)),
        *book.index.entries(where.links_to([entry.id]), Order.NEWEST_FIRST, MOST_LISTED),
        *relations.pointing_to(book, entry, where.ANY),
    ]
    folder = entry.is_task and backlog.folder_of(book, entry)
    journal = book.store.read(f"{folder}/journal.md") if folder else None
    return Inspected(
        entry,
        rivals or freshness.rivals(book, entry)[:1],
        list({one.id: one for one in linked if one.id != entry.id}.values()),
        steps,
        masked(journal)[::-1] if journal else [],
        is_masked,
    )


def sessions(book: Notebook) -> list[RecentSession]:
    now = book.store.now
    return [
        RecentSession(log.name, log.agent, log.branch, datetime.fromtimestamp(log.started, now.tzinfo))
        for log in recent_sessions(book.store.root, now.timestamp(), limit=10**4)
        if log.deliveries or log.subagents
    ]


def topics(book: Notebook) -> list[MapTopic]:
    found = []
    for one in (one for one in book.sources if one.store.source in ("", PERSONAL)):
        paths = list(queries.topic_names(one.index, None, MOST_TOPICS))
        indexed = dict(links.index_line(e.path, e.text) for e in one.current(where.describes(*paths)))
        for topic in joined(queries.topics(one.index, paths, one.visible().condition())):
            place = one.store.place(topic.path)
            whose = one.store.source or place.bank or "private" * place.private
            about = indexed.get(topic.path) or topic.about
            found += [MapTopic(topic.name, topic.path, about, topic.notes, whose)] if topic.notes else []
    return sorted(found, key=lambda topic: topic.name.casefold())


def browse(book: Notebook, path: str, piece: str) -> list[Entry]:
    notes = where.role(Role.FACTS, Role.TOPIC) & where.text_has(piece) if piece else where.role(Role.FACTS)
    found: list[Entry] = []
    for one in (one for one in book.sources if one.store.source in ("", PERSONAL)):
        parts = [
            part for part in one.files_called(one.store.place(path).name) if without_branch(part) == path
        ]
        which = (
            [where.path(part) for part in dict.fromkeys([path, *parts])]
            if path
            else [notes & ~where.ON_THE_MAP]
        )
        found += (entry for part in which for entry in one.index.entries(part & one.visible().condition()))
    assess(book, found)
    return found


def state_of(book: Notebook, id: str) -> str:
    entry = next(filter(None, (one.by_id(id) for one in book.sources)), None)
    parts = entry and (entry.path, entry.text, entry.status, sorted(entry.stored.items()))
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12] if entry else ""


def next_wake(book: Notebook) -> NextWake:
    scope = scopes.reading_scope(book, None)
    text, whole = (wake(book, budget, scope).text for budget in (book.store.settings.wake_budget, 10**7))
    told = set(text.splitlines())
    return NextWake(text, [line for line in whole.splitlines() if line.startswith("- ") and line not in told])


def usage(book: Notebook) -> Usage:
    counts = {id: days.total() for id, days in days_of_use(book.store).items()}
    notes = where.role(Role.FACTS, Role.TOPIC) & where.OWN & book.visible().condition()
    used = sorted(book.index.entries(notes & where.id(*counts)), key=lambda entry: -counts[entry.id])
    unused = notes & ~where.id(*counts) & ~where.PINNED & ~where.type(EntryType.RULE)  # those come at wake
    return Usage(
        [(entry, counts[entry.id]) for entry in used],
        (never := book.index.entries(unused, Order.OLDEST_FIRST)),
        len(used),
        len(never),
    )
