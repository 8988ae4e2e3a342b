"""Traits and goals, the counters that their `raise-if` rules read, and the lines that wake shows for them."""

import re
import zlib
from datetime import date
from typing import NamedTuple

from yamem.budget import clip, one_line, size
from yamem.learning.skills import session_of
from yamem.markdown import keys
from yamem.markdown.dates import days_before
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.markdown.raise_rules import Rule, read_rule
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.compare import Likeness, compare
from yamem.search.index import Order
from yamem.store import usage
from yamem.store.usage import Signal
from yamem.tasks import backlog

STRONGEST = 5
TRAIT_BYTES = 600
#: Below this a trait drops out of wake.
WEAK = 0.2
USUAL_WEIGHT = 0.5
WEAKNESS_DAYS = 90


def weight_of(trait: Entry) -> float:
    weight = keys.fraction(trait.fields.get("weight"))
    return USUAL_WEIGHT if weight is None else weight


def all_traits(book: Notebook, scope: str = "") -> list[Entry]:
    """Strongest first."""
    entries = book.current(where.role(Role.TRAITS) & where.type("", EntryType.TRAIT), scope=scope)
    traits = (e for e in entries if e.type or e.fields.keys() & {"trigger", "reflex"})
    return sorted((e for e in traits if "retired" not in e.fields), key=weight_of, reverse=True)


def for_wake(book: Notebook, scope: str, handoffs: list[Entry]) -> list[str]:
    """The goal, the traits and the identity as lines for wake, the most important first."""
    goals, identity = [], []
    for entry in book.current(where.role(Role.SOUL)):
        if re.search(r"(?i)\b(?:goals?|цел[ьи])\b", entry.title) and entry.text != entry.title:
            goals.append(entry.text.removeprefix(entry.title))
        elif entry.text != entry.title or "\n" in entry.text or len(entry.text.split()) > 2:
            identity.append(clip(one_line(entry.text.replace("\n\n", ": ", 1)), 500))
        goals += filter(None, [entry.fields.get("goal")])
    say = book.store.say
    lines = [say("Goal: {}", clip(one_line(goal), 400)) for goal in goals[:1]]
    if task := oldest_goal(book, scope):
        since = say(", since {}", task.date) if task.date else ""
        lines.append(say("Oldest open goal{}: {} [{}]", since, task.title, task.id))
    if handoffs and (pressure := handoffs[0].fields.get("pressure")):
        lines.append(say("The last session pressed for: {}", clip(one_line(pressure), 300)))
    pressing = (
        trait for trait in all_traits(book, scope) if "pressure" in trait.fields and pressures(book, trait)
    )
    lines += (
        say("Pressure: {} [{}]", clip(one_line(one.fields["pressure"]), 200), one.id) for one in pressing
    )
    lines += _weaknesses(book, scope)
    if strong := [trait for trait in all_traits(book, scope) if weight_of(trait) >= WEAK]:
        lines.append(_trait_lines(say("Traits (the user's request outranks them):"), strong[:STRONGEST]))
    return lines + identity


def _weaknesses(book: Notebook, scope: str) -> list[str]:
    """Corrections of late that share a cause, or most of their words."""
    lately = where.type(EntryType.CORRECTION) & where.since(days_before(book.store.today, WEAKNESS_DAYS))
    groups: list[list[Entry]] = []
    for entry in sorted(book.current(lately, scope), key=lambda entry: entry.date or ""):
        group = next((group for group in groups if _is_same_mistake(group[0], entry)), None)
        if group is None:
            groups.append(group := [])
        group.append(entry)
    return [
        book.store.say(
            "Weakness, corrected {} times{}: {} [{}]",
            len(group),
            cause and f" ({cause})",
            last.title,
            last.id,
        )
        for group in sorted(groups, key=len, reverse=True)[:2]
        if len(group) > 1
        for last, cause in [(group[-1], group[-1].fields.get("cause", ""))]
    ]


def _is_same_mistake(one: Entry, other: Entry) -> bool:
    same_cause = one.fields.get("cause", "").lower() == other.fields.get("cause", "none").lower()
    return same_cause or compare(one.text, other.text) is not Likeness.UNRELATED


def _trait_lines(lead: str, traits: list[Entry]) -> str:
    """Fit the traits into `TRAIT_BYTES`. Space that a short one does not need goes to the longer ones."""
    tails = [f" {weight_of(trait):g} [{trait.id}]" for trait in traits]
    room = TRAIT_BYTES - size(lead) - sum(size(f"\n- {tail}") for tail in tails)
    said = []
    for trait in traits:
        habit = " → ".join(trait.fields[key] for key in ("trigger", "reflex") if key in trait.fields)
        said.append(one_line(f"{trait.text.rstrip('.')}{habit and f': {habit}'}"))
    for left, n in enumerate(sorted(range(len(said)), key=lambda n: size(said[n]))):
        said[n] = clip(said[n], room // (len(said) - left))
        room -= size(said[n])
    return "\n".join([lead, *(f"- {text}{tail}" for text, tail in zip(said, tails, strict=True))])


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
