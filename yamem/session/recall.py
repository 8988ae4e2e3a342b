"""Recall on demand: scope, rank, pack."""

from typing import Any, NamedTuple

from yamem.budget import clip, one_line, size
from yamem.entries import display
from yamem.entries.authorship import name_authors
from yamem.entries.freshness import assess
from yamem.entries.notebook import Notebook
from yamem.entries.precedence import is_news, overruling
from yamem.learning import skills
from yamem.markdown.entry import Entry
from yamem.search import queries, rank
from yamem.search.filters import Filter, Outside
from yamem.search.index import Order
from yamem.session.matches import matches, with_companions
from yamem.store.side_stores import DOCS, PERSONAL

#: Of two equal hits, the project's own comes first.
SIDE_WEIGHT = 0.95
_FOOTER_BYTES = 150


class Recalled:
    """What `recall` found: `hits` in order, and how many more were `omitted`."""

    def __init__(self, hits: list[Entry], omitted: int, text: str, notice: str = "") -> None:
        self.hits, self.omitted, self.text = hits, omitted, text
        #: Why the `semantic` setting had no effect on this search, if it had none.
        self.notice = notice

    def to_json(self) -> dict[str, Any]:
        found = {"hits": [hit.to_json() for hit in self.hits], "omitted": self.omitted}
        return found | ({"notice": self.notice} if self.notice else {})


class Request(NamedTuple):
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


def recall(book: Notebook, request: Request) -> Recalled:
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

    hits: list[Entry] = []
    passed = 0
    for _ in range(request.page):
        passed += len(hits)
        hits = _fill(book, found, request)
        found = [entry for entry in found if entry not in hits]
        if not hits:
            break
    omitted = max(total - doubtful - passed - len(hits), 0)
    lines = [display.hit(entry) for entry in hits] or [display.nothing("Nothing found", request.within.scope)]
    notes = [f"{omitted} more (`--page {request.page + 1}`)"] if omitted else []
    notes += [f"all but the best {_depth(request)} matches (add words or a filter)"] if is_cut else []
    notes += [f"{doubtful} in doubt (leave out `--fresh`)"] if doubtful else []
    footer = [f"Not shown: {', '.join(notes)}."] if notes else []
    if (
        not hits
        and request.query
        and not request.history
        and _in_history(book, request, request.within).total
    ):
        footer.append("Past sessions have some of these words: add `--history`.")
    footer += [book.words_only] if book.words_only else []
    text = clip("\n".join(lines + footer), request.budget - 1)
    return Recalled(hits, omitted + doubtful, text, book.words_only)


def _fill(book: Notebook, found: list[Entry], request: Request) -> list[Entry]:
    """One page. Ranked hits that do not fit are passed over; a listing keeps its order."""
    hits: list[Entry] = []
    room = request.budget - min(_FOOTER_BYTES + size(book.words_only), request.budget // 4)
    for start in range(0, min(len(found), 3 * request.limit), request.limit):
        batch = found[start : start + request.limit]
        assess(book, batch)
        skills.annotate(book, batch)
        if not request.history:
            name_authors(book, batch)
        for id, ours in overruling(book, [entry for entry in batch if entry.side == PERSONAL]).items():
            theirs = next(entry for entry in batch if entry.id == id)
            theirs.labels["OVERRULED"] = f'The project says: "{one_line(ours.text)}" [{ours.id}].'
        for entry in batch:
            if not hits:
                display.shorten(entry, room)
            cost = size(display.hit(entry)) + 1
            if cost <= room or not hits:
                hits.append(entry)
                room -= cost
            elif not request.query:
                return hits
            if len(hits) == request.limit:
                return hits
    return hits


def _newest(book: Notebook, request: Request, within: Filter) -> _Found:
    visible = within.condition()
    wanted = -1 if request.fresh else min(request.limit * request.page, 10**9)
    found, count = book.index.entries(visible, Order.NEWEST_FIRST, wanted), queries.count(book.index, visible)
    for side in (side for side in book.beside if side.store.side != DOCS):
        more = [entry for entry in side.index.entries(visible, Order.NEWEST_FIRST) if is_news(book, entry)]
        found, count = (
            sorted(found + more, key=lambda entry: entry.date or "", reverse=True),
            count + len(more),
        )
    return _Found(found, count)


def _in_history(book: Notebook, request: Request, within: Filter) -> _Found:
    from yamem.capture.search import search

    found = [] if within.outside else search(book.store, request.query, within)
    found = [entry for entry in found if entry.type in within.types or not within.types]
    for entry in found:
        display.shorten(entry, request.budget // 4)
    return _Found(found, len(found))


def _search(book: Notebook, request: Request, within: Filter) -> _Found:
    rankings = {one: _ranking(one, request, within) for one in (book, *book.beside)}
    found = [pair for one, ranked in rankings.items() for pair in _with_worth(one, ranked, within)]
    entries = [entry for _, entry in sorted(found, key=lambda pair: -pair[0]) if is_news(book, entry)]
    return _Found(
        entries,
        len(entries),
        any(sum(h.coverage > 0 for h in r) >= _depth(request) for r in rankings.values()),
    )


def _depth(request: Request) -> int:
    """The same for each page, or hits would repeat."""
    return min(max(rank.CANDIDATES, request.limit), 10**9)


def _ranking(book: Notebook, request: Request, within: Filter) -> list[rank.Ranked]:
    ranked = rank.rank(book.index, request.query, within, _depth(request))
    if book.store.settings.semantic and not book.store.side:
        from yamem.search.semantic.blend import NotReady, blend

        try:
            ranked = blend(book.index, request.query, within, ranked)
        except NotReady as reason:
            book.words_only = f"Searched by words only. {reason}"
    return ranked


def _with_worth(book: Notebook, ranked: list[rank.Ranked], within: Filter) -> list[tuple[float, Entry]]:
    """Each hit with its worth. Scores of two indexes cannot be compared, but shares of the query can."""
    if not (found := matches(book, ranked, within)):
        return []
    worth = max(0.1, *(match.ranked.coverage for match in found[:3])) * (
        SIDE_WEIGHT if book.store.side else 1
    )
    per_score = worth / (found[0].ranked.score or 1)
    scores = {match.entry: match.ranked.score * per_score for match in found}
    return [(worth := min(worth, scores.get(e, worth)), e) for e in with_companions(book, found, within)]
