"""An entry as a few lines for an agent or a person to read."""

import re

from yamem.budget import clip, one_line, size
from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import TaskStatus
from yamem.store.side_stores import BRANCHES

#: Fields that a brief form leaves out, because a label or the place already says them.
_QUIET = (keys.DATES | keys.FLAGS | keys.INHERITED | keys.LINKS | {
    "id", "time", "status", "bank", "area", "sample", "certainty", "evidence", "aliases", "keywords",
    "title", "name", "description", "when", "stage", "weight", "raise-if", "serves", "folder",
    "section", "zone", "follows", "quote", "first-due", "claimed-by",
})  # fmt: skip
BOXES: dict[TaskStatus | None, str] = {
    TaskStatus.IN_PROGRESS: "[/] ",
    TaskStatus.DONE: "[x] ",
    TaskStatus.DROPPED: "[-] ",
}


def bullet(entry: Entry, *details: str, lead: str = "", text: str | None = None) -> str:
    """Later lines are indented, so that a note cannot pass for a heading of the output."""
    text = worded(entry) if text is None else text
    if entry.truncated:
        text += f" … (`yamem show {entry.id}` has the rest)"
    text += f" (and {entry.repeats} more like it)" if entry.repeats else ""
    labels = f"{', '.join(entry.labels)}: " if entry.labels else ""
    aside = " · ".join(filter(None, [*whose(entry), entry.fields.get("section"), entry.scope, *details]))
    first, *rest = [line for line in text.splitlines() if line.strip()] or [""]
    reasons = " ".join(filter(None, entry.labels.values()))
    if reasons and not first.endswith(tuple(".!?…:。")):
        reasons = f"— {reasons}"
    head = [f"- {labels}{lead}{first}", reasons, aside and f"({aside})", f"[{entry.id}]"]
    fields = [
        f"{key}: {' '.join(value.split())}"
        for key, value in entry.fields.items()
        if key not in _QUIET and not (key in ("origin", "by") and key in entry.derived)
    ]
    fields += (f"{key}: {one_line(value)}" for key, value in entry.shadowed.items())
    return "\n  ".join([" ".join(filter(None, head)), *rest, *fields])


def whose(entry: Entry) -> list[str]:
    """Where it comes from, if not from this memory, and who wrote it, if several people write here."""
    told = [entry.derived.get("origin"), entry.bank and f"bank {entry.bank}"]
    return list(filter(None, [*told, f"by {entry.derived['by']}" if "by" in entry.derived else ""]))


def worded(entry: Entry) -> str:
    """The text, led by the title where that is not its first line."""
    first, newline, rest = entry.text.partition("\n")
    if entry.title.endswith(f": {first}"):  # a bare heading, led by its file's title
        return entry.title + newline + rest
    titled = entry.is_task or entry.text.startswith(entry.title.removesuffix("…"))
    return entry.text if titled or entry.title.endswith("…") else f"{entry.title}\n{entry.text}"


def is_one_statement(entry: Entry) -> bool:
    """If a later fact changes such a note, nothing in it is left to tell."""
    return not re.search(r"[.;!]\s+\S|\n|[\d/].*, .*[\d/]", entry.text) and "when" not in entry.fields


def hit(entry: Entry) -> str:
    """With where and when it was written."""
    lead = BOXES.get(entry.status, "[ ] ") if entry.is_task else ""
    due = entry.is_task and "due" in entry.fields and f"due {entry.fields['due']}"
    place = entry.path if entry.side == BRANCHES else f"{entry.path}:{entry.line}"
    return bullet(entry, entry.type, due or "", entry.date or "", place, lead=lead)


def shorten(entry: Entry, room: int) -> None:
    """Cut an entry's longest parts until its lines fit. `show` still has all of it."""
    while (excess := size(hit(entry)) + 1 - room) > 0:
        entry.truncated = True
        key = max(entry.fields, key=lambda key: size(entry.fields[key]), default="")
        longest = max(entry.text, entry.fields.get(key, ""), key=size)
        if size(longest) <= 40:
            return
        shorter = clip(longest, max(size(longest) - excess, size(longest) // 2, 30))
        if longest is entry.text:
            entry.text = shorter
        else:
            entry.fields[key] = shorter


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number} {noun if number == 1 else plural}"


def nothing(what: str, scope: str) -> str:
    return f"{what} in the scope {scope}; `--scope all` looks everywhere." if scope else f"{what}."
