"""The three-way merge of one entry and its fields."""

import hashlib
import re
from dataclasses import replace

from yamem.errors import YamemError
from yamem.markdown import edit, keys, wording
from yamem.markdown.edit import Edited
from yamem.markdown.entry import FINISHED, TaskStatus
from yamem.markdown.keys import Fields
from yamem.markdown.parse import parse
from yamem.merge.three_way import both_changed, changed_side, merge_lines, merge_members
from yamem.merge.units import Unit

#: Dates and counters. Where both sides changed one, the greater value is right and there is no conflict.
_GROWING = ("created", "updated", "verified", "completed", "forgotten", "retired", "as-of", "repeats")
#: Bookkeeping that yamem writes. Where both sides changed one, either value will do.
_EITHER = ("weight", "stage", "session", "id", "superseded-by")
#: Who wrote the entry. Two values are both true, so both are kept.
_WRITER = ("author", "agent", "branch")
#: The text and the checkbox are merged like fields, under keys that no field can have.
_TEXT, _BOX = "TEXT", "BOX"
_PROGRESS = ("", "new", "idea", "open", "waiting", "in-progress", "dropped", "done")


def merge_value(key: str, base: str, ours: str, theirs: str) -> str | None:
    """The merged value of a field, or None if the two sides conflict."""
    if not both_changed(base, ours, theirs):
        return changed_side(base, ours, theirs)
    if key in keys.LISTS - {"scope"} or key in keys.REPEATED:
        split = keys.items if key in keys.LISTS else str.splitlines
        kept = merge_members(split(base), split(ours), split(theirs))
        return (", " if key in keys.LISTS else "\n").join(kept)
    if key in _EITHER or not (ours and theirs):
        return theirs or ours
    if key in _GROWING and all(re.fullmatch(r"[\d.:T -]+", value) for value in (ours, theirs)):
        return max(ours, theirs, key=lambda value: wording.iso(value) or value.zfill(10))
    if {ours, theirs} == set(FINISHED) and key == _BOX:
        return None  # one person finished it and another gave it up, so both are kept as they were
    if key in (_BOX, "status") and {ours, theirs} <= set(_PROGRESS):
        return max(ours, theirs, key=_PROGRESS.index)
    if key in _WRITER:
        return ", ".join(keys.items(f"{theirs}, {ours}"))
    lines = merge_lines(base.split("\n"), ours.split("\n"), theirs.split("\n"))
    return None if lines is None else "\n".join(lines)


def merge_fields(base: Fields, ours: Fields, theirs: Fields) -> tuple[Fields, Fields]:
    """The merged fields, with theirs winning a conflict, and our side of each conflict."""
    merged: Fields = {}
    disputed: Fields = {}
    for key in theirs | ours:
        value = merge_value(key, *(side.get(key, "") for side in (base, ours, theirs)))
        merged[key] = theirs[key] if value is None else value
        if value is None:
            disputed[key] = ours[key]
    return merged, disputed


def _content(unit: Unit | None) -> Fields:
    """An entry's own fields, with its text and its box among them."""
    if not unit or not unit.block:
        return {}
    box = unit.block.box if unit.block.box not in (TaskStatus.WAITING, TaskStatus.IDEA) else TaskStatus.OPEN
    text = _alone(unit)[1].entry.text if unit.block.has_children else unit.block.entry.text
    return unit.block.own | {_TEXT: text, _BOX: box or ""}


def _alone(unit: Unit) -> Edited:
    doc = parse("\n".join([*unit.lines, ""]), unit.path)
    if not doc.blocks:
        raise YamemError("These lines are not an entry by themselves.")
    return doc, doc.blocks[0]


def is_edited(base: Unit, side: Unit) -> bool:
    """Whether a side changed the entry's content.

    Bookkeeping and formatting do not count, so they cannot bring back an entry that the other side deleted.
    """
    if base.lines == side.lines:
        return False
    return differ(_content(base), _content(side)) or bool(_comments_beyond(side, base))


def differ(one: Fields, other: Fields) -> bool:
    """Whether the fields differ in anything but yamem's own bookkeeping."""
    blanks = dict.fromkeys(("id", "verified", "updated", "as-of", "stage", "weight", "repeats"), "")
    return one | blanks != other | blanks


def _comments_beyond(unit: Unit, *others: Unit | None) -> list[str]:
    """The HTML comments among the unit's lines that none of the others has. They are no part of its text."""
    known = "\n".join(line for other in others if other for line in other.lines)
    return [one for one in re.findall(r"(?ms)^<!--.*?(?:-->|\Z)", "\n".join(unit.lines)) if one not in known]


def rewritten(unit: Unit, changes: Fields) -> Unit:
    """The unit with other fields, text or box, in its own form."""
    current = _content(unit)
    changes = {key: value for key, value in changes.items() if current.get(key, "") != value}
    if not changes:
        return unit
    text, box = changes.pop(_TEXT, ""), changes.pop(_BOX, "")
    edited = edit.set_fields(*_alone(unit), changes)
    edited = edit.set_text(*edited, text) if text else edited
    edited = edit.set_box(*edited, box) if box and edited[1].box else edited
    return replace(unit, lines=edited[0].lines, block=edited[1])


def merge_entry(base: Unit | None, ours: Unit, theirs: Unit, home: Unit) -> list[Unit]:
    """Merge both sides' edits into one entry, or into two that contradict each other if the edits conflict.

    `home` is the version, ours or theirs, whose place and formatting the result takes.
    """
    if ours.lines == theirs.lines:
        return [home]
    first, *rest = _merge_contents(base, ours, theirs, home)
    for comment in _comments_beyond(ours if home is theirs else theirs, base, first, *rest):
        if comment.endswith("-->"):
            first = replace(first, lines=[*first.lines, "", *comment.split("\n")])
    return [first, *rest]


def _merge_contents(base: Unit | None, ours: Unit, theirs: Unit, home: Unit) -> list[Unit]:
    entry_id = home.key.partition("\n")[0].rstrip("'")
    try:
        merged, disputed = merge_fields(_content(base), _content(ours), _content(theirs))
        if not disputed:
            return [rewritten(home, merged)]
        # The twin's id is the same on every machine, so that merging twice makes no third version.
        twin = "c" + hashlib.sha256(f"{entry_id}{disputed}".encode()).hexdigest()[:6]
        entry_id = merged.get("id") or entry_id
        earlier = merged.get("contradicts", "")
        return [
            rewritten(home, merged | {"id": entry_id, "contradicts": f"{earlier}, {twin}".strip(", ")}),
            rewritten(home, merged | disputed | {"id": twin, "contradicts": entry_id}),
        ]
    except YamemError:  # Markdown too tangled to edit: both versions stay as they were typed
        return [theirs, ours]
