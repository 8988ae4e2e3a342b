"""Merging config files and front matter by key, keeping each side's lines as they were typed."""

import re

from yamem.markdown import keys
from yamem.markdown.fields import indent_of
from yamem.markdown.front_matter import header_line, read_header
from yamem.merge.entries import merge_value
from yamem.merge.three_way import both_changed, changed_side

Chunks = dict[str, list[str]]


def _chunks(lines: list[str]) -> Chunks:
    """Each key with what is nested in it. A list item or a comment is its own key."""
    found: Chunks = {}
    margin = min((indent_of(line) for line in lines if line.strip()), default=0)
    key = ""
    for line in filter(str.strip, lines):
        named = re.match(r"\s*([^\s#:-][^:]*):(?:\s|$)", line)
        nested = indent_of(line) > margin or (line.lstrip().startswith(("-", "#")) and key.endswith(":"))
        if not (nested and key):
            key = f"{named[1]}:" if named else line.strip()
            found[key] = []
        found[key].append(line)
    return found


def merge_yaml(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """If both sides changed a value, theirs wins and ours is kept as a comment."""
    old, mine, other = _chunks(base), _chunks(ours), _chunks(theirs)
    merged: list[str] = []
    for key in other | mine:
        was, here, there = (side.get(key, []) for side in (old, mine, other))
        if not both_changed(was, here, there):
            merged += changed_side(was, here, there)
        elif not (here and there):
            merged += here or there
        else:
            merged += _merge_key(key, was, here, there)
    return merged


def _is_list(chunk: list[str]) -> bool:
    return bool(re.match(r"[^:]*:[ \t]*(?:\[|(?:#.*)?\n\s*-)", "\n".join(chunk)))


def _merge_key(key: str, base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    def value(lines: list[str]) -> str:
        flush = [line[indent_of(lines[0]) :] for line in lines]
        return read_header(["---", *flush, "---"]).fields.get(name, "")

    name, margin = key[:-1].lower(), " " * indent_of(theirs[0])
    is_list = name in keys.LISTS - {"scope"} or _is_list(ours) or _is_list(theirs)
    if not key.endswith(":"):
        return theirs
    if is_list and name not in keys.REPEATED:
        members = merge_value("tags", *map(value, (base, ours, theirs))) or ""
        return [margin + key + header_line("tags", members).removeprefix("tags:")]
    if ours[1:] and theirs[1:] and not (value(ours) or value(theirs)):
        shift = indent_of(theirs[1]) - indent_of(ours[1])
        aligned = [" " * (indent_of(line) + shift) + line.lstrip() for line in ours[1:]]
        return [theirs[0], *merge_yaml(base[1:], aligned, theirs[1:])]
    if (merged := merge_value(name, *map(value, (base, ours, theirs)))) is not None:
        return [margin + header_line(name, merged)]
    return [*theirs, *(f"{margin}# {line.strip()}" for line in ours)]
