"""Where the project's notes meet those from beside it: nothing is given twice, and the project wins."""

from yamem.entries.notebook import Notebook
from yamem.language import claims, cues
from yamem.language.cues import Cue
from yamem.language.rules import subject_stems
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.search import queries, where
from yamem.search.gist import gist
from yamem.store.side_stores import BRANCHES, PERSONAL


def is_news(book: Notebook, entry: Entry) -> bool:
    """False for an entry from beside that the project has too, or from a branch, that it has forgotten."""
    if entry.side not in (PERSONAL, BRANCHES) or entry.side == book.store.side:
        return True
    same = where.gist(gist(entry.text)) & where.OWN
    same = (
        same | where.id(entry.id) if entry.side == BRANCHES else same & book.visible(entry.scope).condition()
    )
    return not queries.count(book.index, same)


def usable(book: Notebook, entries: list[Entry]) -> list[Entry]:
    """Without the entries from beside that the project's own notes repeat or overrule.

    A handoff in the personal memory is about work in some other folder, so it is left out too.
    """
    entries = [entry for entry in entries if (entry.side, entry.type) != (PERSONAL, EntryType.HANDOFF)]
    overruled = overruling(book, [entry for entry in entries if entry.side == PERSONAL])
    return [entry for entry in entries if entry.id not in overruled and is_news(book, entry)]


def overruling(book: Notebook, personal: list[Entry]) -> dict[str, Entry]:
    """By id, the project's note that says otherwise than each of these personal ones."""
    if not personal or book.store.side:
        return {}
    own = book.current(where.role(Role.FACTS), book.store.session.scope)
    words = {entry: subject_stems(entry.text) for entry in (*own, *personal)}
    return {
        theirs.id: ours
        for theirs in personal
        for ours in own
        if words[ours] & words[theirs] and _disagree(ours.text, theirs.text, words[ours], words[theirs])
    }


def _disagree(ours: str, theirs: str, our_words: set[str], their_words: set[str]) -> bool:
    if len(our_words ^ their_words) > 2 * len(our_words & their_words):
        return False
    forbids = [bool(cues.find(Cue.PROHIBITION, text)) for text in (ours, theirs)]
    if our_words == their_words or any(forbids):
        return our_words == their_words and forbids[0] != forbids[1]
    new, old = claims.read_claim(ours), claims.read_claim(theirs)
    # "Answer in English" and "Answer in Russian" differ only in their last word.
    is_other_choice = ours.casefold().split()[:-1] == theirs.casefold().split()[:-1]
    return is_other_choice or bool(new and old and claims.changes(new, old, set(), same_day=False))
