"""Finds which facts a later fact has changed, and keeps the pairs in the index."""

import json
import sqlite3
from collections import defaultdict
from typing import NamedTuple

from yamem.language import claims
from yamem.language.claims import Claim, Token
from yamem.markdown import keys

#: Only this many of the newest facts are compared, each with this many that share its rarest words.
MOST_FACTS, MOST_RIVALS = 3000, 20


class _Fact(NamedTuple):
    row: int
    id: str
    date: str
    file: int
    #: The scope, and whether it is private. Facts change each other only where both are the same.
    audience: str
    verified: str
    claim: Claim


def refresh(db: sqlite3.Connection) -> None:
    rows = db.execute(
        "SELECT row, id, coalesce(date, ''), file, scope, fields, claim FROM entries "
        "WHERE claim IS NOT NULL ORDER BY date DESC, line DESC LIMIT ?",
        [MOST_FACTS],
    ).fetchall()
    facts = [_fact(*row) for row in reversed(rows)]
    having: dict[tuple[str, str], list[int]] = defaultdict(list)
    for n, fact in enumerate(facts):
        for word in claims.subject(fact.claim):
            having[fact.audience, word].append(n)
    subjects = [claims.subject(fact.claim) for fact in facts]
    successors: dict[int, int] = {}
    for n, new in enumerate(facts):
        words = sorted(subjects[n], key=lambda word: (len(having[new.audience, word]), word))
        rare = {word for word in words if len(having[new.audience, word]) == 2}
        earlier = (k for word in words for k in reversed(having[new.audience, word]) if k < n)
        rivals = {
            k for k, _ in zip(earlier, range(2 * MOST_RIVALS), strict=False) if _can_change(new, facts[k])
        }
        if new.claim[0].kind != claims.Kind.CHANGE:  # then one word in common is too little
            rivals = {
                k for k in rivals if len(subjects[k] & subjects[n]) >= min(2, len(subjects[k]) / 2 + 0.5)
            }
        sureness = {
            k: claims.changes(new.claim, facts[k].claim, rare, new.date == facts[k].date) for k in rivals
        }
        best = max(sureness.values(), default=0)
        successors |= {k: n for k in rivals if best and sureness[k] == best}
    for old in sorted(successors, reverse=True):  # along a chain of changes, to its end
        successors[old] = successors.get(successors[old], successors[old])
    db.execute("DELETE FROM displaced")
    db.executemany(
        "INSERT INTO displaced VALUES (?, ?)", [(facts[a].row, facts[b].row) for a, b in successors.items()]
    )


def _fact(row: int, id: str, date: str, file: int, scope: str, fields: str, claim: str) -> _Fact:
    stored, derived = json.loads(fields)
    place = [
        sorted(keys.items(scope.casefold())),
        keys.marked_private(stored | derived),
        derived.get("section"),
    ]
    tokens = [Token(*token) for token in json.loads(claim)]
    return _Fact(row, id, date, file, str(place), stored.get("verified", ""), tokens)


def _can_change(new: _Fact, old: _Fact) -> bool:
    """The new one is known to be later, and nobody has confirmed the old one since."""
    is_later = new.date > old.date or (bool(new.date) and new.file == old.file)
    return is_later and old.verified < new.date
