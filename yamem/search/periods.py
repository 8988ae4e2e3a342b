"""The days that a query names: "yesterday", "на прошлой неделе", "in March"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from yamem.markdown.dates import MONTHS, WEEKDAYS, month_end, month_number, read_date, weekday_number


class Period(NamedTuple):
    first: date
    last: date
    #: The query without words such as "yesterday", which meant another day in a note.
    rest: str


_DAYS_AGO = {"day before yesterday": 2, "позавчера": 2, "yesterday": 1, "вчера": 1, "today": 0,
             "сегодня": 0}  # fmt: skip
_UNITS = {"day": 1, "дн": 1, "ден": 1, "week": 7, "недел": 7, "month": 30, "месяц": 30, "year": 365,
          "год": 365}  # fmt: skip
#: A query with no word that starts or ends like this names no period, and is spared compiling the patterns.
_ENDINGS = ("day", "week", "month", "year", "вчера")
_BEGINNINGS = (
    *_ENDINGS, "сегодня", "прошл", "этой", "этом", "назад", "послед", "20", "19",
    *"jan feb mar apr may jun jul aug sep oct nov dec янв фев ма апр июн июл авг сен окт ноя дек".split(),
)  # fmt: skip


def named_period(query: str, today: date) -> Period | None:
    text = query.lower()
    if not any(word.startswith(_BEGINNINGS) or word.endswith(_ENDINGS) or ".20" in word
               for word in re.findall(r"[\w.]+", text)):  # fmt: skip
        return None
    for reader in (_exact_day, _month, _relative):
        try:
            found = reader(text, today)
        except (ValueError, OverflowError):
            continue
        if found:
            match, first, last = found
            if reader is not _relative:  # a note may hold these very words: "ends in March 2027"
                return Period(first, last, query)
            source = query if len(query) == len(text) else text
            return Period(first, last, f"{source[: match.start()]} {source[match.end() :]}")
    return None


_Found = tuple[re.Match[str], date, date] | None


def _exact_day(text: str, today: date) -> _Found:
    match = re.search(r"\b(?:\d{4}-\d\d-\d\d|\d\d?\.\d\d\.\d{4})\b", text)
    day = read_date(match[0]) if match else None
    return (match, day, day) if match and day else None


def _month(text: str, today: date) -> _Found:
    pattern = (
        r"\b(?P<lead>(?:in|of|during|last|since|on|в|за|с) )?(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
        rf"(?P<name>{'|'.join(MONTHS)})\b(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>\d{{4}}))?"
    )
    for match in re.finditer(pattern, text):
        day = int(match["before"] or match["after"] or 0)
        # Alone, "may", "march" and "DEC" are other words.
        if not (match["lead"] or day or match["year"]):
            continue
        month = month_number(match["name"])
        year = int(match["year"] or today.year - ((month, day) > (today.month, today.day)))
        first = date(year, month, day or 1)
        if match["lead"] in ("since ", "с "):
            return match, first, today
        return match, first, first if day else month_end(first)
    return None


def _relative(text: str, today: date) -> _Found:
    if match := re.search(rf"\b(?:{'|'.join(_DAYS_AGO)})(?:шн\w+)?\b", text):
        day = today - timedelta(_DAYS_AGO[match[0].partition("шн")[0]])
        return match, day, day
    if match := re.search(rf"\b(?:last|прошл\w+) ({'|'.join(WEEKDAYS)})\b", text):
        day = today - timedelta((today.weekday() - (weekday_number(match[1]) or 0)) % 7 or 7)
        return match, day, day
    unit = rf"(?P<unit>{'|'.join(_UNITS)})(?:s|[а-я]{{0,2}})"
    if match := re.search(rf"\b(?:(?P<count>\d{{1,3}}) |a )?{unit} (?:ago|назад)\b", text):
        length = _UNITS[match["unit"]]
        middle = today - timedelta(int(match["count"] or 1) * length)
        return match, middle - timedelta(length // 2), middle + timedelta(length // 2)
    if match := re.search(rf"\b(?:last|past|последн\w+) (?P<count>\d{{1,3}}) {unit}\b", text):
        return match, today - timedelta(int(match["count"]) * _UNITS[match["unit"]]), today
    if match := re.search(rf"\b(?:(?P<last>last|прошл\w+)|this|это[йм]) {unit}\b", text):
        first, last = _calendar(today, _UNITS[match["unit"]])
        if match["last"]:
            first, last = _calendar(first - timedelta(1), _UNITS[match["unit"]])
        return match, first, last
    return None


def _calendar(day: date, length: int) -> tuple[date, date]:
    """The day, week, month or year that holds `day`."""
    if length == 365:
        return date(day.year, 1, 1), date(day.year, 12, 31)
    if length == 30:
        return day.replace(day=1), month_end(day)
    first = day - timedelta(day.weekday() if length == 7 else 0)
    return first, first + timedelta(length - 1)
