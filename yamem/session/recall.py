"""Recall on demand: scope, rank, pack."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from yamem.budget import clip, clip_characters, fitting, one_line, size
from yamem.history import commits
from yamem.learning import skills
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.notes import display
from yamem.notes.authorship import name_authors
from yamem.notes.freshness import assess, contradictions, pair_up, remark
from yamem.notes.notebook import Notebook
from yamem.notes.relations import neighbours
from yamem.notes.sources import is_news
from yamem.search import queries, rank, where
from yamem.search.filters import Filter, Outside
from yamem.search.index import Order
from yamem.session import past
from yamem.session.matches import Match, search
from yamem.store import history
from yamem.store.sources import DOCS

#: This many of the best hits come with what they should not be read without.
ACCOMPANIED = 20
_FOOTER_BYTES = 150


class Recalled:
    """What `recall` found: `hits` in order, and how many more were `omitted`."""

    def __init__(self, hits: list[Entry], omitted: int, text: str, notice: str, past: list[Entry]) -> None:
        self.hits, self.omitted, self.text = hits, omitted, text
        #: The best record of each conversation and commit that is listed under the notes.
        self.past = past
        #: Why the `semantic` setting had no effect on this search, if it had none.
        self.notice = notice

    def to_json(self) -> dict[str, Any]:
        found = {"hits": [hit.to_json() for hit in self.hits], "omitted": self.omitted}
        found |= {"past": [record.to_json() for record in self.past]} if self.past else {}
        return found | ({"notice": self.notice} if self.notice else {})


class Search(NamedTuple):
    query: str
    within: Filter
    limit: int
    budget: int
    page: int = 1
    fresh: bool = False
    analogies: bool = False
    #: Search the history of sessions instead of the notes.
    history: bool = False


class _Found(NamedTuple):
    entries: list[Entry]
    total: int
    #: More entries match than were ranked.
    is_cut: bool = False


def recall(book: Notebook, request: Search) -> Recalled:
    filters = [request.within]
    if request.analogies and request.within.scope:
        filters.append(request.within._replace(outside=Outside.ALL))
    found: list[Entry] = []
    total, is_cut = 0, False
    for within in filters:
        look = _in_history if request.history else _search if request.query else _newest
        entries, count, cut = look(book, request, within)
        is_cut |= cut
        for entry in entries if within.outside else ():
            entry.labels["ANALOGY"] = ""
        found, total = found + entries, total + count
    doubtful = 0
    if request.fresh:
        assess(book, found)
        trusted = [entry for entry in found if not entry.labels.keys() - {"ANALOGY"}]
        found, doubtful = trusted, len(found) - len(trusted)

    leads = _leads(book, request)
    request = request._replace(budget=request.budget - sum(size(lead.text) + 1 for lead in leads))
    hits: list[Entry] = []
    passed = 0
    for _ in range(request.page):
        passed += len(hits)
        hits = _fill(book, found, request)
        given = {(hit.source, hit.path, hit.line) for hit in hits}
        found = [entry for entry in found if (entry.source, entry.path, entry.line) not in given]
        if not hits:
            break
    omitted = max(total - doubtful - passed - len(hits), 0)
    nothing = display.nothing("No note found" if leads else "Nothing found", request.within.scope)
    lines = [_line(book, entry) for entry in hits] or [nothing]
    notes = [f"{omitted} more (`--page {request.page + 1}`)"] if omitted else []
    notes += [f"all but the best {_depth(request)} matches (add words or a filter)"] if is_cut else []
    notes += [f"{doubtful} in doubt (leave out `--fresh`)"] if doubtful else []
    footer = [f"Not shown: {', '.join(notes)}."] if notes else []
    footer += [book.words_only] if book.words_only else []
    text = clip("\n".join(lines + footer), request.budget - 1)
    text = "\n".join([text, *(lead.text for lead in leads)])
    return Recalled(hits, omitted + doubtful, text, book.words_only, [lead.record for lead in leads])


def _line(book: Notebook, hit: Entry) -> str:
    """An agent often opens a topic and searches too. What it has just read is only named."""
    is_read = book.store.session_id and hit.id in book.store.session.opened and not hit.labels
    if is_read and len(opening := clip_characters(one_line(hit.text), 50)) < len(hit.text):
        return book.store.say("- {} (in the topic that you opened) [{}]", opening, hit.id)
    return display.hit(hit)


def _leads(book: Notebook, request: Search) -> list[past.Lead]:
    """The conversations and commits that are listed under the first page of a plain search."""
    within = request.within
    if (
        not request.query
        or request.history
        or request.page > 1
        or within.types
        or within.tags
        or within.roles
    ):
        return []
    commits.catch_up(book.store, commits.MOST_FOR_A_COMMAND)
    found = past.leads(book, request.query, within, least=0)
    return [found[n] for n in fitting([lead.text for lead in found], request.budget // 4)]


def _fill(book: Notebook, found: list[Entry], request: Search) -> list[Entry]:
    """One page. Ranked hits that do not fit are passed over; a listing keeps its order."""
    hits: list[Entry] = []
    room = request.budget - min(_FOOTER_BYTES + size(book.words_only), request.budget // 4)
    for start in range(0, min(len(found), 3 * request.limit), request.limit):
        batch = found[start : start + request.limit]
        assess(book, batch)
        skills.annotate(book, batch)
        if not request.history:
            name_authors(book, batch)
        for pair in pair_up([entry for entry in batch if entry.role in (Role.FACTS, Role.TOPIC)]):
            remark(*pair)
        for entry in batch:
            shown = entry if hits else display.shortened(entry, room)
            cost = size(display.hit(shown)) + 1
            if cost <= room or not hits:
                hits.append(shown)
                room -= cost
            elif not request.query:
                return hits
            if len(hits) == request.limit:
                return hits
    return hits


def _newest(book: Notebook, request: Search, within: Filter) -> _Found:
    visible = within.condition()
    wanted = -1 if request.fresh else min(request.limit * request.page, 10**9)
    found, count = book.index.entries(visible, Order.NEWEST_FIRST, wanted), queries.count(book.index, visible)
    for side in (side for side in book.other_sources if side.store.source != DOCS):
        more = [entry for entry in side.index.entries(visible, Order.NEWEST_FIRST) if is_news(book, entry)]
        found, count = (
            sorted(found + more, key=lambda entry: entry.date or "", reverse=True),
            count + len(more),
        )
    return _Found(found, count)


def _in_history(book: Notebook, request: Search, within: Filter) -> _Found:
    source = None if within.outside else book.open_past(history.FOLDER)
    if source and request.query:
        found = [
            record for record, _ in past.records(book, history.FOLDER, request.query, within, _depth(request))
        ]
    else:
        found = (
            source.index.entries(within.condition(), Order.NEWEST_FIRST, _depth(request)) if source else []
        )
    distinct: dict[str, Entry] = {}
    for record in found:
        if distinct.setdefault(record.text, record) is not record:
            distinct[record.text].repeats += 1
    return _Found([display.shortened(one, request.budget // 4) for one in distinct.values()], len(distinct))


def _search(book: Notebook, request: Search, within: Filter) -> _Found:
    found = search(book, request.query, within, _depth(request))
    known = {(match.entry.source, match.entry.path, match.entry.id): match.entry for match in found}
    disputes, entries = contradictions(book), dict[Entry, None]()
    for place, match in enumerate(found):
        companions = _companions(match, found, disputes, within) if place < ACCOMPANIED else ()
        entries |= {known.setdefault((e.source, e.path, e.id), e): None for e in (match.entry, *companions)}
    return _Found(list(entries), len(entries), sum(bool(m.ranked.words) for m in found) >= _depth(request))


def _depth(request: Search) -> int:
    """The same for each page, or hits would repeat."""
    return min(max(rank.CANDIDATES, request.limit), 10**9)


def _companions(
    match: Match, found: list[Match], disputes: dict[str, list[str]], within: Filter
) -> Iterator[Entry]:
    """What contradicts a hit, what it is about, what failed if it worked, and its namesake in a bank."""
    entry, source, visible = match.entry, match.source, within.condition()
    if linked := [*disputes.get(entry.id, ()), *filter(None, [entry.fields.get("of")])]:
        yield from source.index.entries(where.id(*linked) & visible)
    if entry.type == EntryType.ENTITY:
        yield from neighbours(source, entry, visible)
    if len(told := _results_told(entry)) == 1:
        near = (m.entry for m in found if 2 * len(m.ranked.words) >= len(match.ranked.words))
        yield from [other for other in near if _results_told(other) - told][:1]
    name = source.store.place(entry.path).name if entry.role == Role.TOPIC else ""
    for path in queries.topics_named(source.index, name) if name.lower() not in ("", "readme") else ():
        matching = [m.entry for m in found if m.entry.path == path]
        yield from (matching or source.index.entries(where.path(path) & visible))[: path != entry.path]


def _results_told(entry: Entry) -> set[str]:
    told = {side for side in ("worked", "failed") if side in entry.fields}
    return told | ({"ok": {"worked"}, "failed": {"failed"}}.get(entry.fields.get("result", ""), set()))
