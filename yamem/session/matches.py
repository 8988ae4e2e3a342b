"""Turns ranked passages into entries: each once, in its current version, with what it must be read with."""

from collections.abc import Iterator
from typing import NamedTuple

from yamem.entries import focus
from yamem.entries.freshness import contradictions, later_facts
from yamem.entries.notebook import Notebook
from yamem.learning import skills
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.search import queries, rank, where
from yamem.search.filters import Filter
from yamem.search.where import Condition

ROLE_BOOST = 1.3
#: The owner's note, with its real names, comes before its sanitized copy.
BANK_WEIGHT = 0.8
LEAST_REPEATS = 3


class Match(NamedTuple):
    entry: Entry
    ranked: rank.Ranked


def matches(book: Notebook, ranked: list[rank.Ranked], within: Filter) -> list[Match]:
    """One match per entry, best first, with successors in place of what they superseded."""
    loaded = rank.load(book.index, [hit.row for hit in ranked])
    role = focus.focused(book, "role")
    favoured = set(keys.items(role.fields.get("tags", "").casefold())) if role else set()
    found: dict[tuple[str, str], Match] = {}
    for hit in ranked if within.historical else _without_repeats(book, ranked, loaded):
        entry = loaded.get(hit.row)
        if entry and "superseded-by" in entry.fields and not within.historical:
            entry = _successor(book, entry, within)
        # A probe is a question to the memory, and would be its own best answer.
        if entry and (entry.type != EntryType.PROBE or "probe" in within.types):
            found.setdefault((entry.path, entry.id), Match(entry, hit))
    skills.annotate(book, [match.entry for match in found.values()])

    def worth(match: Match) -> float:
        tagged = favoured and favoured & set(keys.items(match.entry.fields.get("tags", "").casefold()))
        boost = skills.boost(match.entry) * (ROLE_BOOST if tagged else 1)
        return match.ranked.score * boost * (BANK_WEIGHT if match.entry.bank else 1)

    return sorted(found.values(), key=worth, reverse=True)


def _without_repeats(
    book: Notebook, ranked: list[rank.Ranked], loaded: dict[int, Entry]
) -> list[rank.Ranked]:
    """Near-identical diary lines take one place: that of the line that fits best, or else of the newest."""
    shapes = queries.shapes(book.index, list(loaded))
    groups: dict[tuple[int, str, bool], list[rank.Ranked]] = {}
    for hit in (hit for hit in ranked if hit.row in shapes):
        groups.setdefault((shapes[hit.row], loaded[hit.row].scope, hit.in_period), []).append(hit)
    standing_in: dict[int, rank.Ranked | None] = {}
    for group in (group for group in groups.values() if len(group) >= LEAST_REPEATS):
        best = max(group, key=lambda hit: (hit.matched, loaded[hit.row].date or "", hit.row))
        loaded[best.row].repeats = len(group) - 1
        standing_in |= {hit.row: None for hit in group} | {group[0].row: best._replace(score=group[0].score)}
    return list(filter(None, (standing_in.get(hit.row, hit) for hit in ranked)))


def _allowed(book: Notebook, within: Filter, which: Condition) -> list[Entry]:
    return book.index.entries(which & within.condition())


def _successor(book: Notebook, entry: Entry, within: Filter) -> Entry | None:
    seen = set()
    while (newer := entry.fields.get("superseded-by")) and newer not in seen:
        seen.add(newer)
        if not (found := book.by_id(newer)):
            return None
        entry = found
    return next(iter(_allowed(book, within, where.id(entry.id))), None)


def with_companions(book: Notebook, found: list[Match], within: Filter, heads: int = 20) -> list[Entry]:
    """Set beside each of the first hits what it should not be read without."""
    disputes, later = contradictions(book), later_facts(book, [match.entry for match in found[:heads]])
    known = {(match.entry.path, match.entry.id): match.entry for match in found}
    ordered: dict[tuple[str, str], Entry] = {}
    for n, match in enumerate(found):
        beside = _companions(book, match, found, disputes, within) if n < heads else ()
        newer = _allowed(book, within, where.id(later[match.entry.id].id)) if match.entry.id in later else []
        for entry in (*newer, match.entry, *beside):
            key = (entry.path, entry.id)
            ordered.setdefault(key, known.get(key, entry))
    return list(ordered.values())


def _side(entry: Entry) -> set[str]:
    told = {side for side in ("worked", "failed") if side in entry.fields}
    return told | ({"ok": {"worked"}, "failed": {"failed"}}.get(entry.fields.get("result", ""), set()))


def _companions(
    book: Notebook, match: Match, found: list[Match], disputes: dict[str, list[str]], within: Filter
) -> Iterator[Entry]:
    entry = match.entry
    for other in disputes.get(entry.id, ()):
        yield from _allowed(book, within, where.id(other))
    if entry.type == EntryType.ENTITY and not within.unasked:
        from yamem.entries.relations import neighbours

        yield from neighbours(book, entry, within.condition())
    if "of" in entry.fields:
        yield from _allowed(book, within, where.id(entry.fields["of"]))
    if len(side := _side(entry)) == 1:
        near = (m.entry for m in found if 2 * m.ranked.matched >= match.ranked.matched)
        yield from [other for other in near if _side(other) - side][:1]
    if entry.role == Role.TOPIC:
        name = book.store.place(entry.path).name
        namesakes = [path for path in queries.topics_named(book.index, name) if path != entry.path]
        for path in namesakes if name.lower() != "readme" else ():
            matching = [m.entry for m in found if m.entry.path == path]
            yield from (matching or _allowed(book, within, where.path(path)))[:1]
