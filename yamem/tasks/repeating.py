"""Tasks with `every`: when the next one is due, and making it."""

import hashlib
import re
from datetime import date, timedelta

from yamem.markdown.dates import month_end, read_date, read_days
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import TaskStatus
from yamem.markdown.typed_dates import months_later, typed_weekday
from yamem.notes import moves
from yamem.notes.transaction import Transaction
from yamem.tasks.storage import storage_for_new

_MONTHS = {r"m|months?|monthly|мес\w*|ежемесячно": 1, r"q|quarter(?:s|ly)?|квартал\w*|ежеквартально": 3,
           r"y|year(?:s|ly)?|год\w*|лет|ежегодно": 12}  # fmt: skip
_DAYS = {"day|daily|день|ежедневно": 1, "week|weekly|недел[яю]|еженедельно": 7}
#: What belongs to one round of the task.
_NOT_CARRIED = (
    "id",
    "created",
    "updated",
    "completed",
    "result",
    "next",
    "blocker",
    "folder",
    "after",
    "claimed-by",
    "status",
)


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
        day = months_later(first, (passed // months + 1) * months)
        return month_end(day) if first.day > 28 and first == month_end(first) else day
    if (weekday := typed_weekday(every.removesuffix("s"))) is not None:
        start = max(due, today)
        return start + timedelta((weekday - start.weekday() - 1) % 7 + 1)
    days = next((n for name, n in _DAYS.items() if re.fullmatch(name, every)), None) or read_days(every)
    return due + timedelta(days * (max((today - due).days, 0) // days + 1)) if days and days < 10**5 else None


def add_next(tx: Transaction, done: Entry) -> list[str]:
    """Returns notices. The new id is a hash of the old, so a task done on two machines repeats only once."""
    today, id = tx.store.today, "r" + hashlib.sha256(done.id.encode()).hexdigest()[:6]
    if "every" not in done.fields or tx.by_id(id):
        return []
    due = read_date(done.fields.get("due")) or today
    first = min(read_date(done.fields.get("first-due")) or due, due)
    if not (following := next_due(done.fields["every"], first, due, today)):
        return [unreadable(done.fields["every"])]
    fields = {key: value for key, value in done.stored.items() if key not in _NOT_CARRIED}
    fields |= {"id": id, "created": str(today), "due": str(following), "first-due": str(first)}
    text = re.sub(
        r"(?m)^(\s*[-*+] )\[[xX/-]\]", r"\1[ ]", re.sub(r" *[📅✅]\ufe0f? *[\d-]{10}", "", done.text)
    )
    text = re.sub(r"(?m)\n[-*+] (?:after|every|priority): .*", "", text)
    fields |= {key: done.fields[key] for key in ("every", "priority") if key in done.fields}
    fields |= {"private": "true"} if done.private else {}
    moves.save_new(tx, storage_for_new(tx, fields).add(tx, text, fields, TaskStatus.OPEN))
    return [f"The next one is due on {following} [{id}]."]


def unreadable(every: str) -> str:
    return f"`every: {every}` cannot be read, so it does not repeat. Write 7d, month, quarter or a weekday."
