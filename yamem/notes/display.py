"""An entry as a few lines for an agent or a person to read."""

import re
from collections.abc import Callable
from datetime import date

from yamem.budget import clip, clip_characters, one_line, size
from yamem.markdown import keys
from yamem.markdown.entry import Entry, TaskStatus
from yamem.search.sentences import sentences
from yamem.store.sources import BRANCHES, PERSONAL
from yamem.store.store import Store

#: Fields that a brief form leaves out, because a label or the place already says them.
_QUIET = (keys.DATES | keys.FLAGS | keys.INHERITED | keys.LINKS | {
    "id", "time", "status", "bank", "area", "sample", "certainty", "evidence", "aliases", "keywords",
    "title", "name", "description", "when", "stage", "weight", "raise-if", "serves", "folder",
    "section", "zone", "follows", "quote", "first-due", "claimed-by", "source", "source-hash", "record",
    "stranger", "holds-with", "earlier-type", "evidence-gone", "settled",
})  # fmt: skip
#: A note that is no longer than this fits whole into the line that leads to it.
LEAD_CHARACTERS = 200
BOXES: dict[TaskStatus | None, str] = {
    TaskStatus.IN_PROGRESS: "[/] ",
    TaskStatus.DONE: "[x] ",
    TaskStatus.DROPPED: "[-] ",
}


Say = Callable[..., str]


def bullet(
    entry: Entry, *details: str, lead: str = "", text: str | None = None, say: Say = str.format
) -> str:
    """Later lines are indented, so that a note cannot pass for a heading of the output."""
    first, *rest = [line for line in whole_text(entry, say, text).splitlines() if line.strip()] or [""]
    return "\n  ".join([line(entry, f"{lead}{first}", *details, say=say), *rest, *told_fields(entry)])


def whole_text(entry: Entry, say: Say, text: str | None = None) -> str:
    text = worded(entry) if text is None else text
    text += say(" … (`yamem show {}` has the rest)", entry.id) if entry.truncated else ""
    return text + (f" (and {entry.repeats} more like it)" if entry.repeats else "")


def line(entry: Entry, words: str, *details: str, say: Say = str.format) -> str:
    """One line: the labels, these words, where the entry is from, and its id."""
    labels = f"{', '.join(map(say, entry.labels))}: " if entry.labels else ""
    if entry.similar:  # the reader decides between the two, and needs their dates for that
        details = (*details, entry.date or "", say("compare [{}]", entry.similar[0].id))
    about = [*whose(entry, say), entry.fields.get("section"), entry.scope, *details]
    aside = " · ".join(dict.fromkeys(filter(None, about)))
    reasons = " ".join(filter(None, entry.labels.values()))
    if reasons and not words.endswith(tuple(".!?…:。")):
        reasons = f"— {reasons}"
    return " ".join(filter(None, [f"- {labels}{words}", reasons, aside and f"({aside})", f"[{entry.id}]"]))


def told_fields(entry: Entry) -> list[str]:
    """The fields that are part of what the note says, and no bookkeeping."""
    told = {
        key: value for key, value in entry.fields.items() if key not in _QUIET and not _is_aside(entry, key)
    }
    return [f"{key}: {one_line(value)}" for key, value in (*told.items(), *entry.shadowed.items())]


def _is_aside(entry: Entry, key: str) -> bool:
    is_imported_header = "source-hash" in entry.fields and key not in keys.KNOWN
    return (
        is_imported_header
        or key.startswith("original-")
        or (key in ("origin", "by") and key in entry.derived)
    )


def whose(entry: Entry, say: Say = str.format) -> list[str]:
    """Where it comes from, if not from this memory, and who wrote it, if several people write here."""
    origin, by = entry.derived.get("origin", ""), entry.derived.get("by")
    origin = say(PERSONAL) if origin == PERSONAL else origin
    return list(filter(None, [origin, entry.bank and say("bank {}", entry.bank), by and say("by {}", by)]))


def is_short(entry: Entry) -> bool:
    return len(_in_one_line(entry)) <= LEAD_CHARACTERS and not entry.truncated


def _in_one_line(entry: Entry) -> str:
    return one_line(" ".join([_with_title_closed(entry), *told_fields(entry)]))


def _with_title_closed(entry: Entry) -> str:
    """In one line, a heading would run on into the text below it."""
    return re.sub(r"\A(.*[^\W_]\W?)(?<![.:!?,;…])\n\s*\n", r"\1: ", worded(entry))


def opening(entry: Entry) -> str:
    """What a note is about, in a line: all of a short one, else its first words."""
    return clip_characters(_in_one_line(entry), LEAD_CHARACTERS // (1 if is_short(entry) else 2))


def first_sentence(entry: Entry) -> str:
    """A note that opens a topic is summed up by the topic's description, which its writer made for that."""
    about = entry.fields.get("description", "")
    text = f"{entry.title}: {about}" if about else "".join(sentences(_with_title_closed(entry))[:1])
    return clip_characters(one_line(text), LEAD_CHARACTERS).removesuffix("…") + " …"


def worded(entry: Entry) -> str:
    """The text, led by the title where that is not its first line."""
    first, newline, rest = entry.text.partition("\n")
    if entry.title.endswith(f": {first}"):  # a bare heading, led by its file's title
        return entry.title + newline + rest
    titled = entry.is_task or entry.text.startswith(entry.title.removesuffix("…"))
    return entry.text if titled or entry.title.endswith("…") else f"{entry.title}\n{entry.text}"


def box(entry: Entry) -> str:
    return BOXES.get(entry.status, "[ ] ") if entry.is_task else ""


def hit(entry: Entry, *details: str, say: Say = str.format) -> str:
    """With where and when it was written."""
    due = entry.is_task and "due" in entry.fields and f"due {entry.fields['due']}"
    place = entry.path if entry.source == BRANCHES else f"{entry.path}:{entry.line}"
    told = bullet(entry, entry.type, due or "", entry.date or "", place, *details, lead=box(entry), say=say)
    return told + (f"\n  record: {entry.derived['record']}" if "record" in entry.derived else "")


def shortened(entry: Entry, room: int) -> Entry:
    """With its longest parts cut until its lines fit. `show` still has all of it."""
    while (excess := size(hit(entry)) + 1 - room) > 0:
        key = max(entry.fields, key=lambda key: size(entry.fields[key]), default="")
        longest = max(entry.text, entry.fields.get(key, ""), key=size)
        if size(longest) <= 40:
            return entry.excerpt(entry.text)
        shorter = _without_middle(longest, max(size(longest) - excess, size(longest) // 2, 30))
        is_text = longest is entry.text
        entry = entry.excerpt(shorter if is_text else entry.text)
        entry.fields |= {} if is_text else {key: shorter}
    return entry


def _without_middle(text: str, budget: int) -> str:
    """A note opens with its rule or its error and ends with its cure, and the story stands between them."""
    end = text.encode(errors="replace")[-(budget // 2) :].decode(errors="ignore")
    starts = (found.end() for found in re.finditer(r"\n|[.!?] ", end.rstrip()))
    end = end[next(starts, len(end)) :].strip()
    return f"{clip(text, budget - size(end) - 1)} {end}".rstrip()


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number} {noun if number == 1 else plural}"


def nothing(what: str, scope: str) -> str:
    return f"{what} in the scope {scope}; `--scope all` looks everywhere." if scope else f"{what}."


def day_name(day: date, store: Store, by_weekday: bool = True) -> str:
    if by_weekday and abs((store.today - day).days) < 7:
        return store.say("today" if day == store.today else f"{day:%a}")
    return store.say("{0} {1}", store.say(f"{day:%b}"), day.day) + f" {day.year}" * (
        day.year != store.today.year
    )
