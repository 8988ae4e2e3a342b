"""Sets notes that resemble each other side by side. Which of them holds is for the reader to decide."""

from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import Role
from yamem.notes.notebook import Notebook
from yamem.search import rank
from yamem.search.compare import COMPARED_CHARACTERS, Likeness, compare, near_pairs

CANDIDATES = 20
_NOTES = (Role.FACTS, Role.TOPIC, Role.TRAITS)


def nearest(book: Notebook, text: str, scope: str) -> list[Entry]:
    """The current notes that have most in common with a text, the nearest first."""
    within = book.visible(scope)._replace(roles=_NOTES, unasked=True)
    rows = [hit.row for hit in rank.rank(book.index, text[:COMPARED_CHARACTERS], within, CANDIDATES)]
    loaded = rank.load(book.index, rows[: CANDIDATES // 2])
    found = (loaded[row] for row in rows if row in loaded and "superseded-by" not in loaded[row].fields)
    return list({entry.id: entry for entry in found}.values())


def rivals(book: Notebook, entry: Entry) -> list[Entry]:
    """The notes that may repeat or contradict this one, here or in a memory that is read beside."""
    if entry.role not in _NOTES:
        return []
    return [
        other
        for one in book.sources
        for other in nearest(one, entry.text, entry.scope)
        if may_disagree(entry, other) and compare(entry.text, other.text) is Likeness.NEAR
    ]


def pair_up(entries: list[Entry]) -> list[tuple[Entry, Entry]]:
    """Those of the entries that resemble each other, the earlier of each pair first."""
    entries = sorted(entries, key=lambda entry: entry.date or "")
    pairs = ((entries[a], entries[b]) for a, b in near_pairs([entry.text for entry in entries]))
    return [pair for pair in pairs if may_disagree(*pair)]


def remark(one: Entry, other: Entry) -> None:
    one.similar, other.similar = one.similar or [other], other.similar or [one]


def may_disagree(one: Entry, other: Entry) -> bool:
    """Not if they are about two clients or two headings, or if somebody has checked both since."""
    written = max(one.date or "", other.date or "", "0")
    both_hold = all(entry.fields.get("verified", "") >= written for entry in (one, other))
    both_hold |= any(a.id in keys.items(b.fields.get("holds-with")) for a, b in ((one, other), (other, one)))
    sections = {entry.fields["section"] for entry in (one, other) if "section" in entry.fields}
    is_one_subject = len(sections) < 2 and keys.in_scope(one.scope, keys.dimensions(other.scope))
    return one.id != other.id and is_one_subject and not both_hold
