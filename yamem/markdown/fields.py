"""Runs of `- key: value` lines: finding them, and writing values that stay text."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from yamem.markdown import keys
from yamem.markdown.keys import Fields

KEY = re.compile(r"[a-z][a-z0-9_-]*")
ITEM = re.compile(r"[ \t]*(?:[-*+•]|\d{1,9}[.)])(?:\s|$)")
_FIELD = re.compile(
    r"(?P<prefix>[ \t]*(?:[-*+•]\s+)?)(?P<bold>\*\*)?(?P<key>[^\W\d_][\w-]*)"
    r"(?(bold)(?:\*\*:|:\*\*)| ?::?)(?P<value>.*)"  # Logseq and Dataview write `key:: value`
)
_CODE_SPAN = re.compile(r"(`+)(?!`)(.*[^`])\1")
_PUNCTUATION = re.compile(r"[`*\[\]<>\\|~]|(?<!\w)_|_(?!\w)|&\w+;|  |\t")


class FieldLines(NamedTuple):
    key: str
    value: str
    span: range
    #: What stands before the key: the indent, and the bullet if it has one.
    prefix: str


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def read_run(lines: Sequence[str], start: int, stop: int) -> list[FieldLines]:
    """The `key: value` lines from `start` on, up to the first line that is something else."""
    run: list[FieldLines] = []
    at = start
    while at < stop and (field := read_field(lines, at, stop)):
        if run and at > run[-1].span.stop and not field.prefix.strip():
            break  # only a list goes on after an empty line
        run.append(field)
        at = next((n for n in range(field.span.stop, stop) if lines[n].strip()), stop)
    return run


def counts(run: list[FieldLines]) -> bool:
    """Whether the lines count as fields. With no known key, they are ordinary text."""
    return any(field.key in keys.KNOWN for field in run)


def run_in_bullet(lines: Sequence[str], item: range, fenced: Container[int]) -> list[FieldLines]:
    """The first run that is nested directly in the bullet and has a known key."""
    if ":" not in "".join(lines[item.start + 1 : item.stop]):
        return []
    at, sub_item = item.start + 1, None
    while at < item.stop:
        line = lines[at]
        if line.strip() and at not in fenced and (sub_item is None or indent_of(line) <= sub_item):
            run = read_run(lines, at, item.stop) if ":" in line else []
            if counts(run):
                return run
            sub_item = indent_of(line) if ITEM.match(line) else None
            at = run[-1].span.stop - 1 if run else at
        at += 1
    return []


def read_field(lines: Sequence[str], at: int, stop: int) -> FieldLines | None:
    found = _FIELD.match(lines[at])
    if not found:
        return None
    key, value = found["key"], found["value"]
    if (known := key.lower().replace("_", "-")) in keys.KNOWN:
        key = known
    elif keys.means_private(key, value):
        key = "private"
    elif not KEY.fullmatch(key) or value[:1].strip():
        return None
    end, depth = at + 1, indent_of(lines[at])
    for n in range(at + 1, stop):
        if lines[n].strip():
            if indent_of(lines[n]) <= depth:
                break
            end = n + 1
    margin = min((indent_of(line) for line in lines[at + 1 : end] if line.strip()), default=0)
    rest = [dedent(line, margin) for line in lines[at + 1 : end]]
    return FieldLines(key, _decode([value.lstrip(), *rest]), range(at, end), found["prefix"])


def dedent(line: str, width: int) -> str:
    """`line` without up to `width` columns of its indent."""
    if line.startswith(" " * width):
        return line[width:]
    column = 0
    for n, character in enumerate(line):
        if column >= width or character not in " \t":
            return line[n:]
        column = column + 1 if character == " " else column + 4 - column % 4
    return ""


def quote(text: str) -> list[str]:
    """The text as a block quote, in which nothing can start an entry or a field, or leave a fence open."""
    return [f"> {line}" if line else ">" for line in text.split("\n")]


def unquote(lines: list[str]) -> str | None:
    if not lines or not all(line.startswith(">") for line in lines):
        return None
    return "\n".join(line[1:].removeprefix(" ") for line in lines)


def _decode(lines: list[str]) -> str:
    if len(lines) > 1 and (quoted := unquote(lines)) is not None:
        return quoted
    value = "\n".join(lines).strip()
    if (span := _CODE_SPAN.fullmatch(value)) and span[1] not in span[2]:
        return span[2].strip()
    return re.sub(r"\\([*_\[\]<#])", r"\1", value)  # the escapes that formatters add


def values(run: list[FieldLines]) -> Fields:
    fields: Fields = {}
    for field in run:
        if field.value:
            keys.accumulate(fields, field.key, field.value)
    return fields


def field_lines(key: str, value: str, prefix: str) -> list[str]:
    if key in keys.REPEATED and "\n" in value:
        return [line for one in value.split("\n") for line in field_lines(key, one, prefix)]
    if "\n" in value:
        first, *rest = quote(value)
        margin = " " * (indent_of(prefix) + 2)
        return [f"{prefix}{key}: {first}", *(margin + line for line in rest)]
    if _PUNCTUATION.search(value):
        ticks = "`" * (max(map(len, re.findall("`+", value)), default=0) + 1)
        padding = " " if "`" in value else ""
        value = f"{ticks}{padding}{value}{padding}{ticks}"
    return [f"{prefix}{key}: {value}"]
