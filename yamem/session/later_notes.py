"""Sets beside an answer the later note that is most like it.

A fact is often changed in words too different for `language/claims.py` to call the old one outdated.
The agent can tell from the two notes and their dates, provided that it gets both.
"""

import re

from yamem.entries.notebook import Notebook
from yamem.language import cues
from yamem.language.cues import Cue
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.search import rank, relevance, where
from yamem.search.filters import Filter

CANDIDATES = 20
#: A later note must have as much of the answer as this many words that no other note has.
SAME_MATTER = 1.2


def with_later_notes(book: Notebook, answers: list[Entry], within: Filter) -> list[Entry]:
    """The later note comes first, so that a budget never leaves the earlier one alone."""
    pairs = ((*_later(book, answer, within), answer) for answer in answers)
    return list({entry.id: entry for pair in pairs for entry in pair}.values())


def _later(book: Notebook, answer: Entry, within: Filter) -> list[Entry]:
    if not (answer.date and _states_a_value(answer)):
        return []
    after = within._replace(since=answer.date)
    ranked = rank.rank(book.index, relevance.subject_of(answer.text), after, CANDIDATES)
    if not (rows := [hit.row for hit in ranked if hit.rare_words >= SAME_MATTER]):
        return []
    loaded = book.index.passages(where.rows(rows) & ~where.until(answer.date) & ~where.RETIRED)
    return [loaded[row] for row in rows if row in loaded and _states_a_value(loaded[row])][:1]


def _states_a_value(entry: Entry) -> bool:
    """Whether it is a short fact with a number, a day or a name in it, or one that tells of a change."""
    is_fact = entry.role != Role.DIARY and entry.type in ("", "fact", EntryType.RULE)
    if not (is_fact and relevance.is_short_statement(entry)) or cues.find(Cue.CURE, entry.text):
        return False
    has_value = re.search(r"\d|\w [A-ZА-Я]", entry.text) or cues.find(Cue.VALUE, entry.text)
    return bool(has_value or cues.find(Cue.CHANGE, entry.text))
