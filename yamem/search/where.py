"""Conditions on entries, which callers combine with `&`, `|` and `~` instead of writing SQL.

index.entries(where.role(Role.DIARY) & where.since("2026-03-01") & ~where.PINNED)
"""

import json
import sqlite3
from collections.abc import Iterable
from functools import lru_cache

from yamem.markdown import keys
from yamem.markdown.entry import Role, TaskStatus
from yamem.markdown.places import PRIVATE_FOLDER


class Condition:
    """SQL about the row `e` of the table `entries`, and its values. Only `search/` reads the two."""

    def __init__(self, sql: str, *values: object) -> None:
        self.sql, self.values = sql, values

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(f"({self.sql}) AND ({other.sql})", *self.values, *other.values)

    def __or__(self, other: "Condition") -> "Condition":
        return Condition(f"({self.sql}) OR ({other.sql})", *self.values, *other.values)

    def __invert__(self) -> "Condition":
        return Condition(f"({self.sql}) IS NOT TRUE", *self.values)  # a comparison with NULL is false


def _one_of(column: str, values: Iterable[object]) -> Condition:
    values = list(values)
    if len(values) > 20:  # SQLite limits the number of a statement's values
        return Condition(f"{column} IN (SELECT value FROM json_each(?))", json.dumps(values))
    return Condition(f"{column} IN ({', '.join('?' * len(values))})", *values)


def _linked(column: str, key: str, targets: Iterable[str] | None = None) -> Condition:
    links = Condition("key = ?", key) if key else ~_one_of("key", keys.Lookup)
    if targets is not None:
        links &= _one_of("target", targets)
    own = "e.row" if column == "row" else "e.id"
    return Condition(f"{own} IN (SELECT {column} FROM links WHERE {links.sql})", *links.values)


ANY = Condition("1")
#: Not in a bank.
OWN = Condition("e.bank = ''")
# The next two are subqueries so that SQLite uses their small partial indexes.
PINNED = Condition("e.row IN (SELECT row FROM entries WHERE pinned)")
HAS_TRIGGER = Condition("e.row IN (SELECT row FROM entries WHERE triggered)")
IN_PRIVATE_FOLDER = Condition("e.file IN (SELECT file FROM files WHERE path GLOB ?)", f"{PRIVATE_FOLDER}*")
#: Superseded or forgotten.
RETIRED = Condition("e.retired")
IS_TASK = Condition("e.status IS NOT NULL")
DATED = Condition("e.date IS NOT NULL")
SCOPED = Condition("e.scope != ''")
TAGGED = Condition("e.tags != ''")
#: Short enough to be one passage of the index.
SHORT = Condition("e.parts = 1")
FIRST_PASSAGE = Condition("e.part = 0")
#: Another passage has the same gist: that of an entry with the same text, or a later one of a long entry.
REPEATED = Condition("e.gist IN (SELECT gist FROM entries GROUP BY gist HAVING count(*) > 1)")
#: A line of MEMORY.md that links to a topic and says what is in it. The map has its words.
ON_THE_MAP = Condition("EXISTS (SELECT 1 FROM files WHERE path = e.describes AND name > '')")


def id(*ids: str) -> Condition:
    return _one_of("e.id", ids)


def rows(numbers: Iterable[int]) -> Condition:
    return _one_of("e.row", numbers)


def path(name: str) -> Condition:
    return Condition("e.file = (SELECT file FROM files WHERE path = ?)", name)


def of_session(name: str) -> Condition:
    return Condition("instr(e.fields, ?)", f'"session": {json.dumps(name)}')


def describes(*topic_paths: str) -> Condition:
    return _one_of("e.describes", topic_paths)


def starts_by_line(line: int) -> Condition:
    return Condition("e.line <= ?", line)


def role(*roles: Role) -> Condition:
    return _one_of("e.role", roles)


def type(*types: str) -> Condition:
    """An empty string stands for an entry that has no type."""
    return _one_of("e.type", types)


def implied_type(*types: str) -> Condition:
    """Like `type`, but an entry without one counts as a task, a fact, or what its file is for."""
    if not {"", "task", "fact", *Role} & set(types):
        return type(*types)  # the same entries, but SQLite has an index for this
    return _one_of(
        "CASE WHEN e.type != '' THEN e.type WHEN e.status IS NOT NULL THEN 'task' "
        "WHEN e.role IN ('facts', 'archive') THEN 'fact' ELSE e.role END",
        types,
    )


def status(*statuses: TaskStatus) -> Condition:
    return _one_of("e.status", statuses)


def bank(name: str) -> Condition:
    return Condition("e.bank = ?", name)


def title(text: str) -> Condition:
    return Condition("e.title = ?", text)


def gist(number: int) -> Condition:
    """The number is `compare.gist` of a text."""
    return Condition("e.gist = ?", number)


def since(day: object) -> Condition:
    return Condition("e.date >= ?", str(day))


def until(day: object) -> Condition:
    return Condition("e.date <= ?", str(day))


def expired(today: object) -> Condition:
    return Condition("e.expires < ?", str(today))


def in_scope(scope: str) -> Condition:
    return Condition("e.scope = '' OR in_scope(e.scope, ?)", scope)


def tag(name: str) -> Condition:
    return TAGGED & Condition("has_tag(e.tags, ?)", name)


def has_field(*names: str) -> Condition:
    """Any of them."""
    return Condition(" OR ".join(["instr(e.fields, ?)"] * len(names)), *(f'"{name}": ' for name in names))


def field_since(day: str, *names: str) -> Condition:
    """One of these fields may name this day or a later one. A date that is not in ISO form always passes."""
    is_late = Condition("value >= ? OR value NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'", day)
    field = _one_of("key", names) & is_late
    return has_field(*names) & Condition(
        f"EXISTS (SELECT 1 FROM json_tree(e.fields) WHERE {field.sql})", *field.values
    )


def shorter_than(characters: int) -> Condition:
    return Condition("length(e.text) < ?", characters)


def text_has(piece: str) -> Condition:
    """In any passage of the entry, with letter case and spacing ignored."""
    return Condition(
        "e.id IN (SELECT id FROM entries WHERE holds(text, ?))", " ".join(piece.casefold().split())
    )


def text_has_exactly(piece: str) -> Condition:
    """Faster than `text_has`, but it reads only the entry's first passage."""
    return Condition("instr(e.text, ?)", piece)


def fields_have(piece: str) -> Condition:
    return Condition("holds(e.fields, ?)", piece.casefold())


def links_to(targets: Iterable[str] | None, key: str = "") -> Condition:
    """Its field `key` names one of these ids, or with None, any id."""
    return _linked("row", key, targets)


def linked_by(key: str = "") -> Condition:
    """Another entry names it in the field `key`, or in any field."""
    return _linked("target", key)


def shares_id_with(other: Condition) -> Condition:
    return Condition(f"e.id IN (SELECT id FROM entries e WHERE {other.sql})", *other.values)


@lru_cache(maxsize=1000)
def _in_scope(scope: str, wanted: str) -> bool:
    return keys.in_scope(scope, keys.dimensions(wanted))


def register_functions(db: sqlite3.Connection) -> None:
    db.create_function("in_scope", 2, _in_scope)
    db.create_function("has_tag", 2, lambda tags, tag: tag.casefold() in keys.items(tags.casefold()))
    db.create_function("holds", 2, lambda text, piece: piece in " ".join(text.casefold().split()))
