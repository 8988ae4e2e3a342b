"""Finds the notes that bear on what the user has just asked."""

import re

from yamem.entries import scopes
from yamem.entries.notebook import Notebook
from yamem.language.terms import stem, stems
from yamem.learning import skills
from yamem.learning.skills import Stage
from yamem.markdown.dates import days_before
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType
from yamem.search import rank, relevance
from yamem.search.filters import Outside
from yamem.session.delivery import Cause, Offer
from yamem.session.matches import matches, with_companions

MOST_ENTRIES = 4
#: A weaker match than this share of the best one would only fill the context.
WORTHWHILE_SHARE = 0.55
CANDIDATES = 40


def notes_for(book: Notebook, prompt: str) -> list[Offer]:
    offers, said = [], set(stems(prompt))
    for entry in _relevant(book, prompt):
        words = dict.fromkeys(word for word in re.findall(r"\w+", entry.text) if stem(word) in said)
        offers.append(Offer(entry, Cause.PROMPT, list(words)[:8]))
    return offers


def _relevant(book: Notebook, prompt: str) -> list[Entry]:
    query = relevance.subject_of(prompt)
    if not query:
        return []
    store = book.store
    warm_since = days_before(store.today, store.settings.warm_days)
    warm = book.visible(scopes.reading_scope(book, None))._replace(warm_since=str(warm_since), unasked=True)
    found: list[Entry] = []
    for within in (warm, warm._replace(outside=Outside.KNOW_HOW)) if warm.scope else (warm,):
        ranked = rank.rank(book.index, query, within, CANDIDATES)
        ranked = [hit for hit in ranked if hit.matched and hit.coverage >= relevance.LEAST_COVERAGE]
        loaded = rank.load(book.index, [hit.row for hit in ranked])
        ranked = [h for h in ranked if h.row in loaded and relevance.passes(h, loaded[h.row], prompt)]
        good = [hit for hit in ranked if hit.score >= WORTHWHILE_SHARE * ranked[0].score]
        # Only the best few count, so that asking again does not dredge up ever weaker matches.
        best = matches(book, good, within)[: 1 if within.outside else MOST_ENTRIES]
        for entry in with_companions(book, best, within):
            if within.outside:
                entry.labels["ANALOGY"] = ""
            if entry.type not in (EntryType.OUTCOME, EntryType.WEIGHT) and "sample" not in entry.fields:
                found.append(entry)
    return [entry for entry in found if skills.stage_of(entry) is not Stage.RETIRED]
