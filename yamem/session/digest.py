"""Shares a budget among the parts of the wake digest. When room runs out, it shortens before it omits."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from yamem.budget import MANY, clip
from yamem.notes.display import Say

Measure = Callable[[str], int]


class Round(IntEnum):
    """Room is given out in this order."""

    #: The short form of what every session needs.
    NEEDED = 0
    #: The rest of that, and the short form of everything else.
    USUAL = 1
    SPARE = 2


class Line(NamedTuple):
    text: str
    #: The entry that this line gives in full, so that no hook needs to offer it again.
    id: str = ""
    #: Within a part, lines of a lower rank are chosen first.
    rank: float = 0
    #: What stands for it where there is no room for `text`.
    short: str = ""
    is_needed: bool = False


class Part(NamedTuple):
    heading: str
    lines: list[Line]
    #: Of the room at each stage, until the other parts have had theirs.
    share: float
    #: What its lines are called in "Not shown", in the plural, and the command that gives the rest.
    noun: str = ""
    command: str = ""
    #: How many more there are that were never candidates for a line.
    beyond: int = 0


def assemble(
    top: str, parts: list[Part], footer: str, budget: int, measure: Measure, say: Say
) -> tuple[str, list[str]]:
    """The digest, and the ids of the entries that it gives whole."""
    budget -= 1  # for the newline that ends the output
    chosen: list[dict[int, str]] = [{} for _ in parts]
    widest = _not_shown(parts, chosen, say)
    # A budget of a few lines has room for notes only.
    footer = footer if 2 * measure(footer) < budget else ""
    is_terse = 2 * measure(top + footer + widest) > budget
    top = top.partition("\n")[0] if is_terse else top
    tail = say("Not shown: more notes (`yamem wake`).") if is_terse and widest else widest
    room = budget - sum(measure(text) + 2 for text in (top, footer, tail) if text)
    for stage in Round:
        shared = room
        for part, forms in zip(parts, chosen, strict=True):
            room -= _take(part, forms, stage, min(room, int(shared * part.share)), measure)
        for part, forms in zip(parts, chosen, strict=True):  # what the others left of their shares
            room -= _take(part, forms, stage, room, measure)

    sections, ids = list[str](), list[str]()
    for part, forms in zip(parts, chosen, strict=True):
        sections += ["\n".join([part.heading, *(forms[n] for n in sorted(forms))])] if forms else []
        ids += (line.id for n, line in enumerate(part.lines) if line.id and forms.get(n) == line.text)
    missing = _not_shown(parts, chosen, say)
    text = "\n\n".join(filter(None, [top, *sections, tail if is_terse and missing else missing, footer]))
    return text if measure(text) <= budget else clip(text, budget), ids


def _take(part: Part, forms: dict[int, str], stage: Round, room: int, measure: Measure) -> int:
    """Put into `forms` the lines of this stage that fit. Returns the room that they took."""
    taken = 0
    for n, line in sorted(enumerate(part.lines), key=lambda pair: pair[1].rank):
        first_stage = Round.NEEDED if line.is_needed else Round.USUAL
        if stage < first_stage or forms.get(n) == line.text:
            continue
        form = (
            line.text
            if n in forms and stage > first_stage
            else min(line.text, line.short or line.text, key=len)
        )
        cost = measure(form) - measure(forms[n]) if n in forms else measure(form) + 1
        cost += 0 if forms else measure(part.heading) + 2
        if taken + cost <= room:
            forms[n], taken = form, taken + cost
    return taken


def _not_shown(parts: list[Part], chosen: list[dict[int, str]], say: Say) -> str:
    missing = [
        f"{say(part.noun)}: {number}{'+' * (part.beyond >= MANY)} (`{part.command}`)"
        for part, forms in zip(parts, chosen, strict=True)
        if part.noun and (number := len(part.lines) - len(forms) + part.beyond)
    ]
    return say("Not shown: {}.", ", ".join(missing)) if missing else ""
