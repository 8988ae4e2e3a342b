"""Ranking: FTS5 picks candidates, and they are scored here with their file and neighbours."""

import math
from collections import defaultdict
from datetime import date, timedelta
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from yamem.language.terms import common_stems
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import Role
from yamem.search import queries, where
from yamem.search.filters import Filter
from yamem.search.index import Index
from yamem.search.query_terms import FOREIGN_WEIGHT, Query, Term, read_query

if TYPE_CHECKING:
    from yamem.search.periods import Period

CANDIDATES = 300
#: A hook ranks only by as many of the rarest words as stand in this many passages together.
MOST_MATCHES_UNASKED = 1500
TITLE_BOOST = 1.2
SHORT_ENTRY, IN_PASSING = 100, 0.75
K1, B = 1.1, 0.7
#: In a first line with fewer terms than this, a word counts twice.
TITLE_TERMS = 40
#: A word that merely starts alike counts for more in Russian, whose stemmer joins fewer of a word's forms.
LOOSE_WEIGHT, LOOSE_ENGLISH_WEIGHT = 0.6, 0.4
#: A note's subject stands within this many of its first terms. Most words make two.
SUBJECT_TERMS = 12
#: Shares of the best score that an entry gains from its file, and from a date that the query names.
FILE_WEIGHT, PERIOD_WEIGHT = 0.55, 0.5
#: What a diary entry passes to those one and two places away. Topics' sections stand alone.
NEIGHBOUR_WEIGHTS = {1: 0.4, -1: 0.25, 2: 0.25, -2: 0.15}


class Ranked(NamedTuple):
    row: int
    score: float
    #: The share of the query's information that this entry holds, and in how many words.
    coverage: float = 0
    matched: int = 0
    #: It was written in the days that the query names.
    in_period: bool = False
    #: The query's words in the entry, and the rarest of them in its opening. One that no other has counts 1.
    rare_words: float = 0
    subject: float = 0


#: By row, what `_count` says of each term.
_Counts = dict[int, list[tuple[int, float]]]


class _Candidate(NamedTuple):
    row: int
    file: int
    file_size: int
    role: str
    date: str | None
    terms: str


def rank(index: Index, query: str, within: Filter, candidates: int = CANDIDATES) -> list[Ranked]:
    """The best passages first. Superseded entries are among them, to lead to their successors."""
    asked, period = not within.unasked, None
    if asked:
        from yamem.search.periods import named_period

        period = named_period(query, date.fromisoformat(within.today))
    read = read_query(index, period.rest if period else query, asked)
    terms = read.terms
    found = _candidates(index, terms, within, candidates)
    if period:
        dated = within._replace(since=max(within.since, str(period.first)),
                                until=min(within.until or "9999", str(period.last)))  # fmt: skip
        found |= _candidates(index, terms, dated, candidates)
    counts = {row: [_count(candidate.terms, term) for term in terms] for row, candidate in found.items()}
    scores = _score(list(found.values()), read, counts)
    best = max((hit.score for hit in scores.values()), default=1.0)
    bonus: dict[int, float] = defaultdict(float)
    for row, share in _file_shares(index, list(found.values()), terms, counts).items():
        bonus[row] += FILE_WEIGHT * best * share
    if asked:
        _add_neighbours(index, found, scores, within, bonus, len(terms))
    then = _add_period(index, period, found, within, bonus, best) if period else set()
    titled = {
        candidate.row
        for candidate in found.values()
        if candidate.role != Role.TOPIC  # a topic's title is already counted in its score
        and any(f" {term.word.stem} " in candidate.terms.partition("|")[0] for term in terms)
    }
    ranked = [
        (hit := scores.get(row, Ranked(row, 0)))._replace(
            score=(hit.score + gain) * (TITLE_BOOST if row in titled else 1), in_period=row in then
        )
        for row, gain in bonus.items()
    ]
    return sorted(ranked, key=lambda hit: (-hit.score, -hit.row))


def load(index: Index, rows: list[int]) -> dict[int, Entry]:
    return index.passages(where.rows(rows))


def _candidates(index: Index, terms: list[Term], within: Filter, limit: int) -> dict[int, _Candidate]:
    if not terms:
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
        "SELECT best.row, file, size, best.role, date, terms FROM ("
        "  SELECT e.row, e.file, e.role, e.date"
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
    for other, worth in ((foreign, FOREIGN_WEIGHT), *term.variants.items()):
        if other and (count := text.count(f" {other} ")):
            return count, worth
    return (
        text.count(f" {loose} ") if loose else 0
    ), LOOSE_ENGLISH_WEIGHT if stem.isascii() else LOOSE_WEIGHT


def _saturated(count: float, relative_size: float) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_size))


def _is_small_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 3


def _score(candidates: list[_Candidate], query: Query, counts: _Counts) -> dict[int, Ranked]:
    """BM25. FTS5's own gives a word in half of the notes no weight, which ruins a small memory."""
    usual = sum(candidate.terms.count(" ") for candidate in candidates) / (len(candidates) or 1)
    scores = {}
    for candidate in candidates:
        length, title = candidate.terms.count(" "), candidate.terms.partition("|")[0]
        size, is_title = length / usual, title.count(" ") < TITLE_TERMS and candidate.role == Role.TOPIC
        extras = ((candidate.terms.count(piece), worth) for piece, worth in query.extras.items())
        score, covered, matched = sum(worth * _saturated(n, size) for n, worth in extras if n), 0.0, 0
        opening = " ".join(candidate.terms.split(" ", SUBJECT_TERMS + 1)[:-1]) + " "
        rare_words = subject = 0.0
        for term, (count, worth) in zip(query.terms, counts[candidate.row], strict=True):
            if count:
                in_title = _count(title, term)[0]
                score += term.emphasis * worth * _saturated(count + in_title * is_title, size)
                # A word that a long text mentions once is not what the text is about.
                central = count > 1 or length < SHORT_ENTRY or in_title
                covered += term.weight * worth * (1 if central else IN_PASSING)
                is_telling = term.word.stem not in common_stems() and not _is_small_number(term.word.stem)
                if worth not in (LOOSE_WEIGHT, LOOSE_ENGLISH_WEIGHT) and is_telling:
                    matched, rarity = matched + 1, term.weight * worth / query.rarest
                    rare_words += rarity
                    subject = max(subject, rarity * bool(_count(opening, term)[0]))
        scores[candidate.row] = Ranked(
            candidate.row, score, covered / query.weight, matched, False, rare_words, subject
        )
    return scores


def _file_shares(
    index: Index, candidates: list[_Candidate], terms: list[Term], found: _Counts
) -> dict[int, float]:
    """How well each candidate's whole file matches, from 0 to 1."""
    counts: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(terms))
    sizes = {candidate.file: candidate.file_size for candidate in candidates}
    for candidate in candidates:
        for n, (count, worth) in enumerate(found[candidate.row]):
            counts[candidate.file][n] += count * worth
    files = queries.file_count(index)
    having = [sum(bool(row[n]) for row in counts.values()) for n in range(len(terms))]
    rarities = (math.log(1 + (files - n + 0.5) / (n + 0.5)) for n in having)
    weights = [
        term.emphasis * min(rarity / term.weight, 1) for rarity, term in zip(rarities, terms, strict=True)
    ]
    usual = sum(sizes.values()) / (len(sizes) or 1)
    scores = {
        file: sum(w * _saturated(n, sizes[file] / usual) for w, n in zip(weights, row, strict=True) if n)
        for file, row in counts.items()
    }
    best = max(scores.values(), default=0) or 1
    # The entries of MEMORY.md or a backlog have nothing in common but the file.
    related = (Role.DIARY, Role.TOPIC, Role.ARTEFACT)
    return {c.row: scores[c.file] / best if c.role in related else 1.0 for c in candidates}


def _add_neighbours(
    index: Index,
    found: dict[int, _Candidate],
    scores: dict[int, Ranked],
    within: Filter,
    bonus: dict[int, float],
    query_length: int,
) -> None:
    """In a run of short diary entries, the answer often stands next to the words of the question."""
    diary = [candidate for candidate in found.values() if candidate.role == Role.DIARY]
    nearby = sorted({c.row + step for c in diary for step in NEIGHBOUR_WEIGHTS})
    visible = where.rows(nearby) & within.condition()
    allowed = dict(index.select(f"SELECT row, file FROM entries e WHERE {visible.sql}", *visible.values))
    # A neighbour with none of the words comes along only with a good match for a real question.
    leading = {
        candidate.row for candidate in diary if scores[candidate.row].matched >= 2 and query_length >= 3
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
    period: "Period",
    found: dict[int, _Candidate],
    within: Filter,
    bonus: dict[int, float],
    best: float,
) -> set[int]:
    """Favour the days that the query names, and the days after. Returns the rows of the named days."""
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
    return inside
