"""Traits' weights, lessons' records and the use of notes, as pictures."""

import contextlib
from collections import defaultdict
from datetime import date

import flask

from yamem.memory import Entry
from yamem.ui.current import NO_BUDGET, memory, page_number

routes = flask.Blueprint("learning", __name__)
MOST_LESSONS, MOST_EVENTS = 1000, 20_000


@routes.get("/learning")
def page() -> str:
    events: dict[str, list[Entry]] = defaultdict(list)
    for event in sorted(_newest("outcome, weight", MOST_EVENTS), key=lambda e: (e.date or "", e.line)):
        events[event.fields.get("of", "")].append(event)
    return flask.render_template(
        "learning.html",
        traits=[(trait, _weights(trait, events[trait.id])) for trait in memory().traits()],
        lessons=sorted(_newest("lesson, recipe", MOST_LESSONS), key=lambda e: -len(events[e.id])),
        events=events,
        usage=memory().usage(),
        number=page_number(),
    )


def _newest(types: str, limit: int) -> list[Entry]:
    return memory().recall(type=types, scope="all", limit=limit, budget=NO_BUDGET).hits


def _weights(trait: Entry, changes: list[Entry]) -> list[tuple[date, float]]:
    """Each day's weight, ending with today's. A value that a person has mistyped is left out."""
    told = [(change.date, change.fields.get("weight")) for change in changes]
    points = []
    for day, weight in [*told, (str(memory().clock().date()), trait.fields.get("weight", "0.5"))]:
        with contextlib.suppress(ValueError):
            if 0 <= (number := float((weight or "").replace(",", "."))) <= 1:
                points.append((date.fromisoformat(day or ""), number))
    return points
