"""Due tasks as an iCalendar file, so that a phone can remind the user."""

from datetime import UTC, datetime, timedelta
from itertools import islice

import icalendar

from yamem.markdown.dates import read_date
from yamem.markdown.entry import UNFINISHED, Entry
from yamem.tasks.repeating import rounds_after

#: Calendars have no rule for "the 31st, or the last day of a shorter month", so each round is an event.
LATER_ROUNDS = 12


def as_calendar(tasks: list[Entry], now: datetime) -> str:
    """All-day events, because phones import no to-dos. A round keeps its id when the one before is done."""
    calendar = icalendar.Calendar(version="2.0", prodid="-//yamem//tasks//EN")
    for task in tasks:
        if task.status in UNFINISHED and (due := read_date(task.fields.get("due"))):
            for id, day in [(task.id, due), *islice(rounds_after(task, now.date()), LATER_ROUNDS)]:
                event, alarm = icalendar.Event(), icalendar.Alarm(action="DISPLAY")
                values = {"uid": f"{id}@yamem", "dtstamp": now.astimezone(UTC), "dtstart": day}
                for name, value in (values | {"summary": task.title}).items():
                    event.add(name, value)
                alarm.add("description", task.title)
                alarm.add("trigger", timedelta(hours=-15))  # at nine on the day before
                event.add_component(alarm)
                calendar.add_component(event)
    return bytes(calendar.to_ical()).decode()
