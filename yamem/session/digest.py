"""Sharing a byte budget among the parts of the wake digest."""

from math import inf
from typing import NamedTuple

from yamem.budget import MANY, clip, size
from yamem.entries.display import counted

#: Ranks below zero, for lines that come before any part's share.
NOTICE, PIN, RULE = -3, -2, -1


class Line(NamedTuple):
    text: str
    #: The entry that this line gives in full, so that no hook needs to offer it again.
    id: str = ""
    #: Lines of a lower rank are chosen first.
    rank: float = 0


class Part(NamedTuple):
    heading: str
    lines: list[Line]
    share: float
    #: What its lines are called in "Not shown", and the command that gives the rest.
    noun: str = ""
    command: str = ""
    #: How many more there are that were never candidates for a line.
    beyond: int = 0


def assemble(top: str, parts: list[Part], bottom: str, budget: int) -> tuple[str, list[str]]:
    """The digest, and the ids of the entries in it. Cuts fall between lines."""
    budget -= 1  # for the newline that ends the output
    widest = _not_shown(parts, [set() for _ in parts])
    # In a small budget, the notes matter more than the advice around them.
    bottom = bottom if size(top + bottom + widest) < budget // 2 else ""
    terse = size(top + widest) > budget // 2
    top = top.partition("\n")[0] if terse else top
    tail = "Not shown: more notes (`yamem wake`)." if terse and widest else widest
    room = budget - sum(size(text) + 2 for text in (top, bottom, tail) if text)
    chosen: list[set[int]] = [set() for _ in parts]

    queues = [sorted((rank, n, size(text) + 1) for n, (text, _, rank) in enumerate(p.lines)) for p in parts]

    def take(shared: float = inf, below: float = inf) -> None:
        """Each part takes the lines that fit, of a rank under `below`, within its share of `shared`."""
        nonlocal room
        for part, queue, taken in zip(parts, queues, chosen, strict=True):
            allowance = min(room, shared * part.share) if shared < inf else room
            for rank, n, cost in queue:
                if rank >= below:
                    break
                cost += 0 if taken else size(part.heading) + 2
                if cost <= allowance and n not in taken:
                    taken.add(n)
                    room, allowance = room - cost, allowance - cost

    for below in range(NOTICE + 1, 1):  # what must be there, the most pressing first
        take(below=below)
    take(shared=room)
    take()  # what the others left of their shares

    shown = [[part.lines[n] for n in sorted(taken)] for part, taken in zip(parts, chosen, strict=True)]
    sections = [
        "\n".join([part.heading, *(line.text for line in lines)])
        for part, lines in zip(parts, shown, strict=True)
        if lines
    ]
    missing = _not_shown(parts, chosen)
    text = "\n\n".join(filter(None, [top, *sections, bottom, tail if terse and missing else missing]))
    return clip(text, budget), [line.id for lines in shown for line in lines if line.id]


def _not_shown(parts: list[Part], chosen: list[set[int]]) -> str:
    missing = [
        f"{'at least ' * (part.beyond >= MANY)}{counted(number, part.noun)} (`{part.command}`)"
        for part, taken in zip(parts, chosen, strict=True)
        if part.noun and (number := len(part.lines) - len(taken) + part.beyond)
    ]
    return f"Not shown: {', '.join(missing)}." if missing else ""
