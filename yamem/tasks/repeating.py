"""Tasks with `every`: when the next rounds are due."""

import hashlib
import re
from collections.abc import Iterator
from datetime import date, timedelta

from yamem.markdown.dates import month_end, read_date, read_days
from yamem.markdown.entry import Entry
from yamem.markdown.typed_dates import in_digits, months_later, typed_weekday

_MONTHS = {
    r"m|months?|monthly|мес(?:яц\w*|\.)?|ежемесячно": 1,
    r"q|quarter(?:s|ly)?|квартал\w*|ежеквартально": 3,
    r"y|year(?:s|ly)?|год\w*|лет|ежегодно": 12,
}
_DAYS = {"day|daily|день|ежедневно": 1, "week|weekly|недел[яю]|еженедельно": 7}
_SAYS_IT_REPEATS = (
    r"(?i)\b(?:(?:every|each|кажд\w+|раз в) (?:\d+ )?\w+|еже\w+но"
    r"|по (?:понедельник|вторник|сред|четверг|пятниц|суббот|воскресень)[ая]м"
    r"|(?:dai|week|month|quarter|year)ly(?=\W*$| by | on ))"
)


def repeat_in(text: str, today: date) -> str:
    """The words of a task that say how often it repeats, if they can be read."""
    words = in_digits(text.lower()).replace("every other ", "every 2 ")
    said = (found[0] for found in re.finditer(_SAYS_IT_REPEATS, words))
    return next((one for one in said if next_due(one, today, today, today)), "")


def next_due(every: str, first: date, due: date, today: date) -> date | None:
    """None if `every` cannot be read. Months are counted from `first`, so that the 31st never drifts.

    A late month or quarter is still owed, so none is skipped. Days and weeks that have passed are.
    """
    every = re.sub(r"^(?:every|each|кажд\w+|раз в|по) ", "", every.strip().lower())
    count, unit = re.split(r"(?<=\d)(?!\d) ?", every, maxsplit=1) if every[:1].isdecimal() else ("1", every)
    if months := next((int(count) * n for name, n in _MONTHS.items() if re.fullmatch(name, unit)), 0):
        if due.year + months // 12 >= date.max.year:
            return None
        passed = (due.year - first.year) * 12 + due.month - first.month
        rounds = (months_later(first, (passed // months + n) * months) for n in (0, 1, 2))
        if months > 1 and first == month_end(first):  # a quarter that ends on 30 June ends on 31 December too
            rounds = (month_end(day) for day in list(rounds))
        # A round that was put off into the next month leaves that month's own round to be done.
        return next(day for day in rounds if day > due)
    if (weekday := typed_weekday(every.removesuffix("s"))) is not None:
        start = max(due, today)
        return start + timedelta((weekday - start.weekday() - 1) % 7 + 1)
    days = next((n for name, n in _DAYS.items() if re.fullmatch(name, every)), None) or read_days(every)
    return due + timedelta(days * (max((today - due).days, 0) // days + 1)) if days and days < 10**5 else None


def rounds_after(task: Entry, today: date) -> Iterator[tuple[str, date]]:
    """The id and the day of each later round. An id is a hash of the last, so all machines agree on it."""
    id, due = task.id, read_date(task.fields.get("due")) or today
    first = first_due(task, due)
    while "every" in task.fields and (day := next_due(task.fields["every"], first, due, today)):
        id, due = "r" + hashlib.sha256(id.encode()).hexdigest()[:6], day
        yield id, due


def first_due(task: Entry, due: date) -> date:
    return min(read_date(task.fields.get("first-due")) or due, due)


def unreadable(every: str) -> str:
    return f"`every: {every}` cannot be read, so it does not repeat. Write 7d, month, quarter or a weekday."
