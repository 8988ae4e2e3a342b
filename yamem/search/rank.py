"""The one ranker, for `recall` and for every hook: FTS5 picks candidates, and they are scored here."""

import math
from collections import defaultdict
from datetime import date, timedelta
from itertools import accumulate
from typing import NamedTuple

from yamem.markdown.entry import Entry, Role
from yamem.search import queries, thresholds, where
from yamem.search.filters import Filter
from yamem.search.index import Index
from yamem.search.periods import Period, named_period
from yamem.search.query_terms import Query, Term, read_query
from yamem.search.thresholds import K1, NEIGHBOUR_WEIGHTS, PERIOD_WEIGHT, B

CANDIDATES = 300
#: A hook picks its candidates by as many of the rarest words as stand in this many passages together.
MOST_MATCHES_UNASKED = 1500
#: In a first line with fewer terms than this, a word counts twice.
TITLE_TERMS = 40


class Ranked(NamedTuple):
    row: int
    #: Decides the order. Besides the entry's own words, it counts its file, its neighbours and its date.
    score: float
    #: What its own words have in common with the query, in rare words. See `thresholds`.
    strength: float = 0
    #: The stems of the query that it has, the rarest first.
    words: tuple[str, ...] = ()
    #: The share of the query's information that it holds.
    coverage: float = 0


#: By row, what `_count` says of each term.
_Counts = dict[int, list[tuple[int, float]]]


class _Candidate(NamedTuple):
    row: int
    file: int
    file_size: int
    role: str
    date: str | None
    terms: str
    #: For a line of an index, the file that it links to.
    described: int | None


def rank(
    index: Index, query: str, within: Filter, candidates: int = CANDIDATES, background: str = ""
) -> list[Ranked]:
    """The best passages first. Superseded entries are among them, to lead to their successors.

    The words of `background` make a match better, but make none by themselves.
    """
    period = None if within.unasked else named_period(query, date.fromisoformat(within.today))
    read = read_query(index, period.rest if period else query, background, within)
    terms = read.terms
    found = _candidates(index, terms, within, candidates)
    if period:
        dated = within._replace(since=max(within.since, str(period.first)),
                                until=min(within.until or "9999", str(period.last)))  # fmt: skip
        found |= _candidates(index, terms, dated, candidates)
    counts = {row: [_count(candidate.terms, term) for term in terms] for row, candidate in found.items()}
    scores = _score(list(found.values()), read, counts)
    _fold_index_lines(found, scores)
    best = max((hit.score for hit in scores.values()), default=1.0)
    bonus: dict[int, float] = defaultdict(float)
    for row, share in _file_shares(index, list(found.values()), terms, counts).items():
        bonus[row] += thresholds.FILE_WEIGHT * (best * share if share else scores[row].score)
    _add_neighbours(index, found, scores, within, bonus, len(terms))
    if period:
        _add_period(index, period, found, within, bonus, best)
    ranked = []
    for row, gain in bonus.items():
        hit = scores.get(row, Ranked(row, 0))
        is_note = row in found and found[row].role not in (Role.DIARY, Role.ARTEFACT)
        ranked.append(hit._replace(score=(hit.score + gain) * (1 if is_note else thresholds.DIARY_WEIGHT)))
    return sorted(ranked, key=lambda hit: (-hit.score, -hit.row))


def load(index: Index, rows: list[int]) -> dict[int, Entry]:
    return index.passages(where.rows(rows))


def _candidates(index: Index, terms: list[Term], within: Filter, limit: int) -> dict[int, _Candidate]:
    if all(term.is_background for term in terms):
        return {}
    visible, newest = within.condition(with_superseded=True), ""
    if within.unasked:  # FTS5 scores every match, so a hook's time would grow with the memory
        totals = accumulate(term.found_in for term in terms)
        terms = [
            term for term, total in zip(terms, totals, strict=True) if total <= MOST_MATCHES_UNASKED
        ] or terms[:1]
        newest = f"ORDER BY rowid DESC LIMIT {MOST_MATCHES_UNASKED}"
    match = " OR ".join(f'"{t}"' for term in terms for t in (*term.word[:2], *term.variants) if t)
    rows = index.select(
        "SELECT best.row, file, size, best.role, date, terms, (SELECT file FROM files WHERE path = describes)"
        " FROM (SELECT e.row, e.file, e.role, e.date, e.describes"
        f" FROM (SELECT rowid, bm25(words) AS score FROM words WHERE words MATCH ? {newest}) matching"
        f" CROSS JOIN entries e ON e.row = matching.rowid WHERE {visible.sql} ORDER BY score LIMIT ?"
        ") best CROSS JOIN files USING (file) CROSS JOIN words ON words.rowid = best.row",
        match, *visible.values, limit,
    )  # fmt: skip
    return {row[0]: _Candidate(*row) for row in rows}


def _count(text: str, term: Term) -> tuple[int, float]:
    """How often a passage has the word, and how much that form of it is worth."""
    stem, foreign, loose, _ = term.word
    if count := text.count(f" {stem} "):
        return count, 1
    for other, worth in ((foreign, thresholds.OTHER_WORD), *term.variants.items()):
        if other and (count := text.count(f" {other} ")):
            return count, worth
    worth = thresholds.LOOSE_IN_ENGLISH if stem.isascii() else thresholds.LOOSE
    return text.count(f" {loose} ") if loose else 0, worth


def _saturated(count: float, relative_size: float) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_size))


def _score(candidates: list[_Candidate], query: Query, counts: _Counts) -> dict[int, Ranked]:
    """BM25. FTS5's own gives a word in half of the notes no weight, which ruins a small memory."""
    usual = sum(candidate.terms.count(" ") for candidate in candidates) / (len(candidates) or 1)
    scores = {}
    for candidate in candidates:
        length, title = candidate.terms.count(" "), candidate.terms.partition("|")[0]
        size, is_title = length / usual, title.count(" ") < TITLE_TERMS and length > 2 * title.count(" ")
        extras = ((candidate.terms.count(piece), worth) for piece, worth in query.extras.items())
        score, covered, words = sum(worth * _saturated(n, size) for n, worth in extras if n), 0.0, []
        for term, (count, worth) in zip(query.terms, counts[candidate.row], strict=True):
            if count:
                in_title = _count(title, term)[0] if is_title else 0
                score += term.weight * worth * _saturated(count + in_title, size)
                covered += term.weight * worth
                words += [] if term.is_background else [term.word.stem]
        scores[candidate.row] = Ranked(candidate.row, score, score, tuple(words), covered / query.weight)
    return scores


def _fold_index_lines(found: dict[int, _Candidate], scores: dict[int, Ranked]) -> None:
    """A line of an index describes a file, so it adds to that file's notes and gives way to them."""
    lines = {one.described: row for row, one in found.items() if one.described}
    for row, candidate in found.items():
        if candidate.file in lines:
            gain, hit = thresholds.INDEX_LINE * scores[lines[candidate.file]].score, scores[row]
            scores[row] = hit._replace(score=hit.score + gain, strength=hit.strength + gain)
    for row in {lines[one.file] for one in found.values() if one.file in lines}:
        scores[row] = scores[row]._replace(score=scores[row].score * thresholds.INDEX_LINE_ITSELF)


def _file_shares(
    index: Index, candidates: list[_Candidate], terms: list[Term], found: _Counts
) -> dict[int, float]:
    """How well each candidate's whole file matches, from 0 to 1. It is 0 if the file is only a list."""
    counts: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(terms))
    sizes = {candidate.file: candidate.file_size for candidate in candidates}
    for candidate in candidates:
        for n, (count, worth) in enumerate(found[candidate.row]):
            counts[candidate.file][n] += count * worth
    files = queries.file_count(index)
    having = [sum(bool(row[n]) for row in counts.values()) for n in range(len(terms))]
    rarities = (math.log((files + 1) / (n + 0.5)) / math.log((files + 1) / 0.5) for n in having)
    weights = [min(rarity, term.weight) for rarity, term in zip(rarities, terms, strict=True)]
    usual = sum(sizes.values()) / (len(sizes) or 1)
    scores = {
        file: sum(w * _saturated(n, sizes[file] / usual) for w, n in zip(weights, row, strict=True) if n)
        for file, row in counts.items()
    }
    best = max(scores.values(), default=0) or 1
    # The entries of MEMORY.md or a backlog have nothing in common but the file.
    related = (Role.DIARY, Role.TOPIC, Role.ARTEFACT)
    return {c.row: scores[c.file] / best if c.role in related else 0 for c in candidates}


def _add_neighbours(
    index: Index,
    found: dict[int, _Candidate],
    scores: dict[int, Ranked],
    within: Filter,
    bonus: dict[int, float],
    query_length: int,
) -> None:
    """In a run of short diary entries, the answer often stands next to the words of the question."""
    diary = [
        c
        for c in found.values()
        if c.role == Role.DIARY and c.terms.count(" ") < thresholds.SHORT_ENTRY_TERMS
    ]
    nearby = sorted({c.row + step for c in diary for step in NEIGHBOUR_WEIGHTS})
    visible = where.rows(nearby) & within.condition()
    allowed = dict(index.select(f"SELECT row, file FROM entries e WHERE {visible.sql}", *visible.values))
    # A neighbour with none of the words comes along only with a good match for a real question.
    leading = {
        candidate.row for candidate in diary if len(scores[candidate.row].words) >= 2 and query_length >= 3
    }
    file_gain = {candidate.file: bonus[candidate.row] for candidate in diary}
    for candidate in diary:
        for step, weight in NEIGHBOUR_WEIGHTS.items():
            row = candidate.row + step
            if allowed.get(row) == candidate.file and (row in found or candidate.row in leading):
                bonus.setdefault(row, file_gain[candidate.file])
                bonus[row] += weight * scores[candidate.row].score


def _add_period(
    index: Index,
    period: Period,
    found: dict[int, _Candidate],
    within: Filter,
    bonus: dict[int, float],
    best: float,
) -> None:
    """Favour the days that the query names, and the days after."""
    then = where.since(period.first) & where.until(period.last) & within.condition()
    dated = index.select(
        f"SELECT row FROM entries e WHERE part = 0 AND {then.sql} ORDER BY date DESC LIMIT ?",
        *then.values,
        CANDIDATES,
    )
    inside = {row for (row,) in dated}
    soon_after = str(min(period.last, date.max - timedelta(7)) + timedelta(7))
    for candidate in found.values():
        if str(period.first) <= (candidate.date or "") <= str(period.last):
            inside.add(candidate.row)
        elif str(period.last) < (candidate.date or "") <= soon_after:
            bonus[candidate.row] += PERIOD_WEIGHT * best / 2
    for row in inside:
        bonus[row] += PERIOD_WEIGHT * best * (2 if row in found else 1)
