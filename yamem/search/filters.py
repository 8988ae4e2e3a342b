"""Which entries a read may see. The filter applies before any ranking."""

from enum import StrEnum
from typing import NamedTuple

from yamem.markdown.entry import KNOW_HOW, Role
from yamem.search import where
from yamem.search.where import Condition


class Outside(StrEnum):
    """What to look for outside the scope."""

    ALL = "all"
    KNOW_HOW = "know-how"


class Filter(NamedTuple):
    today: str
    scope: str = ""
    tags: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    since: str = ""
    until: str = ""
    #: Also superseded, forgotten and expired entries.
    historical: bool = False
    #: Look outside the scope instead of inside it.
    outside: Outside | None = None
    #: A hook is looking, so it must be quick, and dates in the query mean nothing.
    unasked: bool = False
    roles: tuple[Role, ...] = ()
    also: Condition = where.ANY

    def condition(self, with_superseded: bool = False) -> Condition:
        found = self.also
        if self.scope:
            found &= ~where.in_scope(self.scope) if self.outside else where.in_scope(self.scope)
        if self.outside is Outside.KNOW_HOW:
            found &= where.type(*KNOW_HOW)
        for tag in self.tags:
            found &= where.tag(tag)
        if self.types:
            found &= where.implied_type(*self.types)
        if self.roles:
            found &= where.role(*self.roles)
        if self.since:
            found &= where.since(self.since)
        if self.until:
            found &= where.until(self.until)
        if not self.historical:
            current = ~where.RETIRED & ~where.expired(self.today)
            found &= current | where.links_to(None, "superseded-by") if with_superseded else current
        return found
