"""Searches every source with the one ranker, and gives each entry once, in its current version."""

from typing import NamedTuple

from yamem.learning import skills
from yamem.markdown import keys
from yamem.markdown.entry import Entry, EntryType
from yamem.notes import scopes
from yamem.notes.notebook import Notebook
from yamem.notes.sources import is_news
from yamem.search import rank, thresholds, where
from yamem.search.filters import Filter
from yamem.search.rank import Ranked


class Match(NamedTuple):
    entry: Entry
    #: The notebook that has it.
    source: Notebook
    ranked: Ranked


def search(
    book: Notebook, query: str, within: Filter, depth: int, most: int | None = None, background: str = ""
) -> list[Match]:
    """The best first. In each source `depth` passages are ranked, and the best `most` of them are read."""
    found = [
        match
        for source in book.sources
        for match in _entries(source, _ranking(source, query, within, depth, background)[:most], within)
        if is_news(book, match.entry)
    ]
    skills.annotate(book, [match.entry for match in found])
    role = scopes.focused(book, "role")
    favoured = set(keys.items(role.fields.get("tags", "").casefold())) if role else set()
    return sorted((_weighed(match, favoured) for match in found), key=lambda match: -match.ranked.score)


def _ranking(source: Notebook, query: str, within: Filter, depth: int, background: str) -> list[Ranked]:
    ranked = rank.rank(source.index, query, within, depth, background)
    if source.store.settings.semantic and not (source.store.source or within.unasked):
        from yamem.search.semantic.blend import NotReady, blend

        try:
            return blend(source.index, query, within, ranked)
        except NotReady as reason:
            source.words_only = f"Searched by words only. {reason}"
    return ranked


def _entries(source: Notebook, ranked: list[Ranked], within: Filter) -> list[Match]:
    loaded = rank.load(source.index, [hit.row for hit in ranked])
    found: dict[tuple[str, str], Match] = {}
    for hit in ranked:
        entry = loaded.get(hit.row)
        if entry and "superseded-by" in entry.fields and not within.historical:
            entry = _successor(source, entry, within)
        # A probe is a question to the memory, and would be its own best answer.
        if entry and (entry.type != EntryType.PROBE or EntryType.PROBE in within.types):
            found.setdefault((entry.path, entry.id), Match(entry, source, hit))
    return list(found.values())


def _successor(source: Notebook, entry: Entry, within: Filter) -> Entry | None:
    seen = set()
    while (newer := entry.fields.get("superseded-by")) and newer not in seen:
        seen.add(newer)
        if not (found := source.by_id(newer)):
            return None
        entry = found
    return next(iter(source.index.entries(where.id(entry.id) & within.condition())), None)


def _weighed(match: Match, favoured_tags: set[str]) -> Match:
    entry, weight = match.entry, skills.boost(match.entry)
    if favoured_tags.intersection(keys.items(entry.fields.get("tags", "").casefold())):
        weight *= thresholds.ROLE_WEIGHT
    weight *= thresholds.BANK_WEIGHT if entry.bank else thresholds.SIDE_WEIGHT if entry.source else 1
    return match._replace(ranked=match.ranked._replace(score=match.ranked.score * weight))
