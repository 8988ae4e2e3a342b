"""The counters that a trait's `raise-if` rules compare with a number."""

import zlib
from datetime import date
from typing import NamedTuple

from yamem.learning.skills import session_of
from yamem.markdown import keys
from yamem.markdown.dates import days_before
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.markdown.raise_rules import Rule, read_rule
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.store import usage
from yamem.store.usage import Signal
from yamem.tasks import backlog


class Pressure(NamedTuple):
    """A `raise-if` rule whose condition is met."""

    reason: str
    #: A checksum of the rule and its latest evidence, so that the same evidence raises a weight only once.
    mark: str


def oldest_goal(book: Notebook, scope: str = "") -> Entry | None:
    goals = (
        task
        for task in backlog.list_tasks(book, scope)
        if task.fields.get("goal", "no").lower() not in keys.FALSE_WORDS
        or "goal" in [task.type, *keys.items(task.fields.get("tags"))]
    )
    return min(goals, key=lambda task: task.date or "9999", default=None)


def pressures(book: Notebook, trait: Entry) -> list[Pressure]:
    found = []
    for line in trait.fields.get("raise-if", "").splitlines():
        if rule := read_rule(line):
            value, evidence = _count(book, rule, trait)
            mark = f"m{zlib.crc32(f'{line} {evidence}'.encode()):08x}"
            found += [Pressure(f"{line} (it is {value})", mark)] if rule.holds(value) else []
    return found


def _count(book: Notebook, rule: Rule, trait: Entry) -> tuple[int, object]:
    """The counter's value, and its latest evidence.

    For a rule about something that does not happen, the evidence is the number of the current period. So
    such a rule can raise a weight once in each period.
    """
    today = book.store.today
    first_day = days_before(today, rule.days - 1)

    def age(day: str | None) -> tuple[int, object]:
        days = (today - date.fromisoformat(day)).days if day else 0
        return days, (day, days // max(rule.limit, 1))

    def counted(events: list[str]) -> tuple[int, object]:
        is_lack = rule.comparison in ("<", "<=", "≤") or not events
        return len(events), today.toordinal() // max(rule.days, 1) if is_lack else max(events)

    def dated(which: where.Condition) -> list[str]:
        found = book.index.entries(which & where.since(first_day) & where.until(today))
        return [f"{entry.date} {entry.fields.get('time', '')} {entry.id}" for entry in found]

    if rule.counter == "goal-age":
        return age(goal.date if (goal := oldest_goal(book)) else None)
    if rule.counter == "corrections":
        seen = usage.signals_since(book.store, Signal.CORRECTION, first_day)
        # The hooks and the agent may both record one correction, so take the longer list and not the sum.
        return counted(max(seen, dated(where.type(EntryType.CORRECTION)), key=len))
    if rule.counter == "unchecked-done":
        return counted(usage.signals_since(book.store, Signal.UNCHECKED_DONE, first_day))
    labelled = where.role(Role.DIARY) & where.until(today) & (where.TAGGED | where.has_field("serves"))
    entries = book.index.entries(labelled, Order.NEWEST_FIRST)
    if rule.counter == "streak":
        served: dict[str, set[str]] = {}
        for entry in entries:
            served.setdefault(session_of(entry), set()).update(_labels(entry, "serves"))
        sessions = {name: labels == {rule.label} for name, labels in served.items() if labels}
        return [*sessions.values(), False].index(False), next(iter(sessions), "")
    entries = [e for e in entries if rule.label in _labels(e, "tags") | _labels(e, "serves")]
    if rule.counter == "count":
        return counted([f"{e.date} {e.id}" for e in entries if (e.date or "") >= str(first_day)])
    return age(
        entries[0].date if entries else trait.date or queries.first_date(book.index, where.role(Role.DIARY))
    )


def _labels(entry: Entry, key: str) -> set[str]:
    return set(keys.items(entry.fields.get(key, "").casefold()))
