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
from yamem.search import rank, relevance, where
from yamem.search.filters import Outside
from yamem.session.delivery import Cause, Offer
from yamem.session.later_notes import with_later_notes
from yamem.session.matches import matches, with_companions

MOST_ENTRIES = 4
#: A weaker match than this share of the best one would only fill the context.
WORTHWHILE_SHARE = 0.45
CANDIDATES = 40
#: The handoff that matters is in the digest. Older ones have the words of any request for work.
_WORTH_TELLING = ~where.ROUTINE & ~where.type(EntryType.HANDOFF)


def notes_for(book: Notebook, prompt: str) -> list[Offer]:
    offers, said = [], set(stems(prompt))
    for entry in _relevant(book, prompt):
        words = dict.fromkeys(word for word in re.findall(r"\w+", entry.text) if stem(word) in said)
        offers.append(Offer(entry, Cause.PROMPT, list(words)[:8]))
    return offers


def _relevant(book: Notebook, prompt: str) -> list[Entry]:
    if not (query := relevance.subject_of(prompt)):
        return []
    store, is_question = book.store, relevance.asks_for_fact(prompt)
    warm_since = str(days_before(store.today, store.settings.warm_days))
    visible = book.visible(scopes.reading_scope(book, None))._replace(unasked=True)
    # The answer to a question may be an old line of the diary. Other prompts get only the recent ones.
    own = visible if is_question else visible._replace(warm_since=warm_since)
    found: list[Entry] = []
    for within in (own, own._replace(outside=Outside.KNOW_HOW)) if own.scope else (own,):
        ranked = rank.rank(book.index, query, within, CANDIDATES)
        ranked = [hit for hit in ranked if relevance.is_worth_reading(hit, is_question)]
        loaded = book.index.passages(where.rows(hit.row for hit in ranked) & _WORTH_TELLING)
        good = [
            hit
            for hit in ranked
            if (entry := loaded.get(hit.row))
            and (relevance.bears_on(hit, entry, prompt) or (is_question and relevance.may_answer(hit, entry)))
        ]
        if is_question:
            good = [h._replace(score=relevance.fit_as_answer(h, loaded[h.row], prompt)) for h in good]
            good.sort(key=lambda hit: -hit.score)
        good = [hit for hit in good if hit.score >= WORTHWHILE_SHARE * good[0].score]
        # Only the best few count, so that asking again does not dredge up ever weaker matches.
        best = matches(book, good, within)[: 1 if within.outside else MOST_ENTRIES]
        chosen = with_companions(book, best, within)
        if is_question and not within.outside:
            chosen = with_later_notes(book, chosen, within)
        for entry in chosen:
            if within.outside:
                entry.labels["ANALOGY"] = ""
            if entry.type not in (EntryType.OUTCOME, EntryType.WEIGHT) and "sample" not in entry.fields:
                found.append(entry)
    return [entry for entry in found if skills.stage_of(entry) is not Stage.RETIRED]
