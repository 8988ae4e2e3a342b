"""A date as a person types it into a command: "5 May", "к пятнице", "in 2 weeks".

General date libraries guess where a text has two readings. A wrong due date is silent, so here the
whole text must fit one form, and anything else is refused.
"""

import contextlib
import re
from datetime import date, timedelta

from yamem.errors import YamemError
from yamem.markdown.dates import month_end, read_date, read_days, weekday_number

PAST, FUTURE = -1, 1
#: A deadline with no year that would lie further ahead than this has been missed.
FARTHEST_AHEAD = 270
_NEAR_DAYS = {
    "today": 0, "сегодня": 0, "yesterday": -1, "вчера": -1, "tomorrow": 1, "завтра": 1,
    "day after tomorrow": 2, "послезавтра": 2, "day before yesterday": -2, "позавчера": -2,
}  # fmt: skip
_SHORT_WEEKDAYS = (
    "mon|пн|понедельник(?:ам?|у)", "tues?|вт|вторник(?:ам?|у)", "wed|ср|сред(?:[еы]|ам)",
    "thu|thurs?|чт|четверг(?:ам?|у)", "fri|пт|пятниц(?:[еы]|ам)", "sat|сб|суббот(?:[еы]|ам)",
    "sun|вс|воскресень(?:ям?|ю)",
)  # fmt: skip
_NUMBERS = (
    "an?|one|один|одн[уаи]", "two|дв[ае]", "three|три", "four|четыре", "five|пять", "six|шесть", "seven|семь",
    "eight|восемь", "nine|девять", "ten|десять",
)  # fmt: skip
_MONTH_END = (
    r"end of (?:the |each |every )?month|(?:конец|конц[аеу]|последнего (?:дня|числа)) (?:каждого )?месяца"
)
#: A field holds only a day, so a time after it is dropped.
_TIME_OF_DAY = r",? (?:at |в )?(?:\d\d?:\d\d(?: ?[ap]m)?|\d\d? ?[ap]m)$"


def given_date(typed: str, today: date, direction: int) -> date:
    """A date with no year, a weekday or a length of time counts from today towards `PAST` or `FUTURE`."""
    text = re.sub(r"^(?:(?:on|by|the|во?|до|ко?) )+", "", " ".join(typed.lower().split()).rstrip("."))
    text = re.sub(_TIME_OF_DAY, "", text)
    for read in (_full_date, _day_and_month, _weekday_and_date, _weekday, _distance):
        with contextlib.suppress(ValueError, OverflowError):
            if day := read(text, today, direction):
                return day
    raise YamemError(f"{typed!r} is not a date. Write it as {today}, {today.day} {today:%B}, friday or 7d.")


def deadline_in(text: str, today: date, repeats: bool = False) -> tuple[str, date] | None:
    """The words of a task that give its deadline, such as "by March 20" or «к пятнице», and that day."""
    leads = r"(?:by|before|due|до|ко?|срок):? " + r"|on |(?=\d\d?(?:-го)? числа)" * repeats
    text = re.sub(r"last day of (?:the|each|every) month" + r"|last day\W*$" * repeats, "end of month", text)
    for lead in re.finditer(rf"(?i)\b(?:{leads})", text):
        if re.search(r"(?i)(?:^|[.;:] )(?:don['’]t|do not|never|no|не|нельзя) (?!forget|забы|забу)", text):
            return None  # a prohibition ends on that day, and nothing is due
        words = re.split(r",(?! \d{4}\b)|[;!?()]|\.(?!\d)", text[lead.end() :])[0].split()
        for said in (" ".join(words[:length]) for length in range(min(len(words), 4), 0, -1)):
            # "By 2 days" is an amount, "до 22.04" a version, and "by 3rd party" no day of the month.
            is_ordinal = re.fullmatch(r"\d+(?:st|nd|rd|th)", said) and not repeats
            if (
                is_ordinal
                or re.fullmatch(r"[\d./-]{1,6}|.*\d\.\d\d", said)
                or read_days(in_digits(said.lower()))
            ):
                continue
            with contextlib.suppress(YamemError):
                day = given_date(said, today, FUTURE)
                if (day - today).days > FARTHEST_AHEAD and not repeats:
                    day = min(day, given_date(said, today, PAST))
                # "Before" a day that has passed says which things are meant, and not when to do them.
                is_before = lead[0].lower() == "before " or (
                    lead[0].lower() == "до " and str(day.year) in said
                )
                return None if is_before and day < today else (lead[0] + said, day)
    return None


def in_digits(text: str) -> str:
    for number, words in enumerate(_NUMBERS, 1):
        text = re.sub(rf"\b(?:{words}) ", f"{number} ", text)
    return text


def _full_date(text: str, today: date, direction: int) -> date | None:
    if slashed := re.fullmatch(r"(\d\d?)[/-](\d\d?)(?:[/-](\d{4}))?", text):
        first, second = int(slashed[1]), int(slashed[2])
        if first != second and max(first, second) <= 12:
            raise YamemError(f"{text!r} could be day/month or month/day. Name the month, or write {today}.")
        dotted = f"{max(first, second)}.{min(first, second):02}"
        return read_date(f"{dotted}.{slashed[3]}") if slashed[3] else _day_and_month(dotted, today, direction)
    if any(
        read_date(text[word.start() :]) for word in re.finditer(r"(?<=[ –—])\w|(?<=\.\.)\d", text[:200])
    ) and read_date(text):
        raise YamemError(f"{text!r} names two days. Write the one that you mean.")
    return read_date(text)


def _day_and_month(text: str, today: date, direction: int) -> date | None:
    dotted = re.fullmatch(r"\d\d?\.\d\d", text)
    if not dotted and (len(re.findall(r"\d+", text)) != 1 or re.search(r"\d{3}", text)):
        return None
    # Up to eight years, for the 29th of February.
    days = (read_date(f"{text}{'.' if dotted else ' '}{today.year + n * direction}") for n in range(9))
    return next((day for day in days if day and (day - today).days * direction >= 0), None)


def typed_weekday(name: str) -> int | None:
    short = (n for n, names in enumerate(_SHORT_WEEKDAYS) if re.fullmatch(names, name))
    return next(short, weekday_number(name))


def _weekday_and_date(text: str, today: date, direction: int) -> date | None:
    name, _, rest = text.partition(" ")
    if (number := typed_weekday(name.rstrip(",."))) is None:
        return None
    day = _full_date(rest, today, direction) or _day_and_month(rest, today, direction)
    if day and day.weekday() != number:
        raise YamemError(f"{text!r} does not fit: {day} is a {day:%A}. Write the day that you mean.")
    return day


def _weekday(text: str, today: date, direction: int) -> date | None:
    which, _, name = text.rpartition(" ")
    if (number := typed_weekday(name)) is None:
        return None
    ahead = (number - today.weekday()) % 7
    if re.fullmatch(r"last|прошл\w+", which):
        return today - timedelta(7 - ahead)
    if re.fullmatch(r"next|следующ\w+|след\.?", which):
        if number > today.weekday():
            soon = today + timedelta(ahead)
            raise YamemError(
                f"{text!r} could be {soon} or {soon + timedelta(7)}. Write the one that you mean."
            )
        return today + timedelta(ahead or 7)
    if re.fullmatch(r"|this|эт\w+", which):
        return today + timedelta(direction * (direction * ahead % 7))
    return None


def _distance(text: str, today: date, direction: int) -> date | None:
    if text in _NEAR_DAYS:
        return today + timedelta(_NEAR_DAYS[text])
    if ordinal := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th|-?(?:го|е|му)(?: числ[аоу])?| числ[аоу])", text):
        days_around = (today + timedelta(n * direction) for n in range(63))
        return next((day for day in days_around if day.day == int(ordinal[1])), None)
    if re.fullmatch(_MONTH_END, text):
        return month_end(today)
    text = in_digits(text)
    if found := re.fullmatch(r"(?:in |через |\+)(.+)|(.+) from (?:now|today)|(.+) (?:ago|назад)", text):
        direction = PAST if found[3] else FUTURE
        text = re.sub(r"^(?=\D)", "1 ", found[1] or found[2] or found[3])  # "через неделю" has no number
    if whole := re.fullmatch(r"(\d{1,2}) (?:(months?|месяц(?:а|ев)?)|years?|года?|лет)", text):
        return months_later(today, int(whole[1]) * (1 if whole[2] else 12) * direction)
    days = None if re.fullmatch(r"\d{4}", text) else read_days(text)  # four digits alone are a year
    return today + timedelta(days * direction) if days is not None and days < 100 * 365 else None


def months_later(day: date, months: int) -> date:
    """The same day of another month, or the last day of a shorter one."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = month_end(date(year, month + 1, 1))
    return last.replace(day=min(day.day, last.day))
