"""Full dates and durations in English and Russian. `typed_dates` adds the forms that depend on today."""

import re
from datetime import date, timedelta
from functools import lru_cache

#: Patterns for the months' names in any grammatical case, January first.
MONTHS = (
    "jan(?:uary)?|январ[ьяе]|янв",
    "feb(?:ruary)?|феврал[ьяе]|февр?",
    "mar(?:ch)?|март[ае]?|мар",
    "apr(?:il)?|апрел[ьяе]|апр",
    "may|ма[йяе]",
    "june?|июн[ьяе]",
    "july?|июл[ьяе]",
    "aug(?:ust)?|август[ае]?|авг",
    "sep(?:t|tember)?|сентябр[ьяе]|сент?",
    "oct(?:ober)?|октябр[ьяе]|окт",
    "nov(?:ember)?|ноябр[ьяе]|нояб?",
    "dec(?:ember)?|декабр[ьяе]|дек",
)
WEEKDAYS = (
    "monday|понедельник",
    "tuesday|вторник",
    "wednesday|сред[ау]",
    "thursday|четверг",
    "friday|пятниц[ау]",
    "saturday|суббот[ау]",
    "sunday|воскресенье",
)
_FORMS = (
    r"(?P<y>\d{4})[-./](?P<m>\d\d?)[-./](?P<d>\d\d?)(?!\d)",
    r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4}|\d\d)(?!\d)",
    r"(?P<d>\d\d?)(?:st|nd|rd|th|-?го|-?му|-?о?е)?[ -]?(?:of )?(?P<m>[^\W\d]+)\.?,?[ -](?P<y>\d{4})(?!\d)",
    r"(?P<m>[^\W\d]+)\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})(?!\d)",
)
#: The words for a length of time, by its days.
_UNITS = {
    1: "|d|days?|д|дн|день|дн[яей]+|сут(?:ки|ок)?",
    7: "w|wks?|weeks?|н|нед|недел[ьяиюе]",
    30: "m|mos?|mon|mths?|months?|м|мес|месяц(?:а|ев)?",
    365: "y|yrs?|years?|г|год|года|л|лет",
}
NEVER = 10**6
#: What the original skill's templates write for "no value".
BLANKS = ("", "—", "–", "-")


def month_number(word: str) -> int:
    """1 to 12, or 0 if the word is no month."""
    return next((n for n, names in enumerate(MONTHS, 1) if re.fullmatch(names, word.lower())), 0)


@lru_cache(maxsize=4096)
def read_date(text: str | None) -> date | None:
    """The date that `text` starts with. `04/03/2026` has two readings, so it gets none."""
    for form in _FORMS if text else ():
        if found := re.match(form, " ".join((text or "").split()).strip("\"'[«")):
            month = int(found["m"]) if found["m"].isdecimal() else month_number(found["m"])
            year = int(found["y"]) + (2000 if len(found["y"]) == 2 else 0)
            try:
                return date(year, month, int(found["d"]))
            except ValueError:
                return None
    return None


def read_days(text: str | None) -> int | None:
    """The length of `7d`, `2 weeks`, `3 мес` or `never`, in days."""
    if text is None:
        return None
    text = " ".join(text.lower().split())
    if text in ("never", "никогда"):
        return NEVER
    found = re.fullmatch(r"(\d{1,5}) ?([^\W\d]*)\.?", text)
    units = (
        days * int(found[1]) for days, words in _UNITS.items() if found and re.fullmatch(words, found[2])
    )
    return next(units, None)


def weekday_number(word: str) -> int | None:
    """0 for Monday."""
    return next((n for n, names in enumerate(WEEKDAYS) if re.fullmatch(names, word.lower())), None)


def month_end(day: date) -> date:
    return (day.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)


def days_before(day: date, days: int) -> date:
    """Stops at the calendar's first day, since a setting may give any number of days."""
    return date.fromordinal(max(day.toordinal() - days, 1))
