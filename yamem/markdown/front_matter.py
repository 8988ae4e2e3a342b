"""Front matter, read key by key so that one mistyped line spoils no other."""

import re
from typing import Any, NamedTuple

from yamem.markdown import keys, yaml_text
from yamem.markdown.keys import Fields
from yamem.markdown.kinds import Level

MAX_LINES = 1000
_KEY = re.compile(r"([^\W\d][\w.-]*)[ \t]*:(?:[ \t]+|$)(.*)")
# A comment needs a space after its `#`. YAML would also cut `#12`, but whoever typed that meant it as text.
_COMMENT = re.compile(r"(?<![ \t])[ \t]+#(?:[ \t].*)?$")


class Header(NamedTuple):
    fields: Fields
    #: The lines of each key.
    spans: dict[str, range]
    #: How many lines it takes, with both `---` lines. 0 if there is no front matter.
    length: int
    #: (line index, level, message, remedy)
    problems: list[tuple[int, Level, str, str]]
    unclosed: bool = False


def read_header(lines: list[str]) -> Header:
    header = Header({}, {}, 0, [])
    if not lines or lines[0].rstrip() != "---":
        return header
    first = next((line for line in lines[1:] if line.strip() and line[0] != "#"), "")
    if not _KEY.match(first) and (len(lines) < 2 or lines[1].rstrip() != "---"):
        return header
    rules = (n for n, line in enumerate(lines[:MAX_LINES]) if n and line.rstrip() in ("---", "..."))
    end = next(rules, 0)
    # If prose follows an empty line, a later `---` is a horizontal rule and closes nothing.
    if not end or any(not lines[n - 1].strip() and _is_prose(lines[n]) for n in range(2, end)):
        header.problems.append((0, Level.ERROR, "The front matter is never closed", "Add a `---` line"))
        return header._replace(unclosed=True)

    starts = [n for n in range(1, end) if _KEY.match(lines[n])]
    lifted: Fields = {}
    for start, stop in zip(starts, [*starts[1:], end], strict=False):
        while not lines[stop - 1].strip() or lines[stop - 1].startswith("#"):
            stop -= 1
        key = lines[start].partition(":")[0].strip().lower()
        value = _read_value(lines[start:stop], start, header)
        key = "private" if keys.means_private(key, _as_text(key, value)) else key
        header.spans[key] = range(start, stop)
        if isinstance(value, dict):
            lifted |= {name.lower(): _as_text(name, inner) for name, inner in value.items()}
        elif text := _as_text(key, value):
            keys.accumulate(header.fields, key, text)
    return header._replace(fields=lifted | header.fields, length=end + 1)


def _is_prose(line: str) -> bool:
    return line.startswith("##") or (line[:1].isalpha() and not _KEY.match(line))


def _read_value(lines: list[str], at: int, header: Header) -> Any:
    key, _, typed = lines[0].partition(":")
    typed = _COMMENT.sub("", typed).strip()
    remedy = "Put the value in quotes"
    if len(lines) == 1 and not typed.startswith(tuple("[{\"'|>&*!%@`")):
        if ": " in typed or " #" in typed or typed.startswith("#"):
            message = f"Other YAML tools will cut or reject the value of `{key}`"
            header.problems.append((at, Level.WARNING, message, remedy))
        return typed
    try:
        return next(iter(yaml_text.load("\n".join(lines).expandtabs(2)).values()))
    except (yaml_text.BadYaml, AttributeError) as error:
        whole = len(lines) == 1 and (typed[0] not in "[{" or any(end in typed for end in "]}"))
        message = f"The front matter's `{key}` is not valid YAML ({error}), so it is read as text"
        header.problems.append((at, Level.WARNING if whole else Level.ERROR, message, remedy))
        return " ".join([typed, *(line.strip() for line in lines[1:])]).strip()


def _as_text(key: str, value: Any) -> str:
    if isinstance(value, list):
        separator = "\n" if key in keys.REPEATED else ", "
        return separator.join(item for item in value if isinstance(item, str))
    return value.strip() if isinstance(value, str) else ""


def header_line(key: str, value: str, replaces: str = "") -> str:
    """`key: value` as YAML, with the comment of the line that it replaces."""
    if key in keys.LISTS - {"scope"} or (key in keys.REPEATED and "\n" in value):
        members = keys.items(value) if key in keys.LISTS else value.split("\n")
        value = "[" + ", ".join(map(yaml_text.scalar, members)) + "]"
    elif not re.fullmatch(r"\d{4}-\d\d-\d\d|true|false", value):
        value = yaml_text.scalar(value)
    comment = _COMMENT.search(replaces)
    quoted = comment and comment[0].count('"') % 2 + comment[0].count("'") % 2
    inside_quotes = quoted and replaces.rstrip().endswith(('"', "'"))
    return f"{key}: {value}{comment[0] if comment and not inside_quotes else ''}"
