"""Front matter, read key by key so that one mistyped line spoils no other.

Every YAML value is read as text, so that `no` and `01234567` stay what was typed."""

import re

# PyYAML is imported where it is used. Most notes have no front matter, and their writes need not wait for it.
from functools import cache
from typing import Any, NamedTuple

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Level
from yamem.markdown.keys import Fields

MAX_ALIASES = 20
MAX_DEPTH = 50
#: An empty line or a comment. Either may stand inside a table, at any indent.
_FILLER = r"[ \t]*(?:#[^\r\n]*)?\r?\n"
MAX_LINES = 1000
_KEY = re.compile(r"([^\W\d][\w.-]*)[ \t]*:(?:[ \t]+|$)(.*)")
# A comment needs a space after its `#`. YAML would also cut `#12`, but whoever typed that meant it as text.
_COMMENT = re.compile(r"(?<![ \t])[ \t]+#(?:[ \t].*)?$")


class BadYaml(Exception):
    def __init__(self, reason: str, line: int) -> None:
        super().__init__(reason)
        self.line = line


@cache
def _loader() -> Any:
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_scalar(self, node: Any) -> str:
            """JSON writes an emoji as two escapes, which PyYAML leaves as halves that no file can hold."""
            return (
                str(super().construct_scalar(node))
                .encode("utf-16", "surrogatepass")
                .decode("utf-16", "replace")
            )

    return Loader


def load(text: str) -> Any:
    """Strings, lists and dicts, or `BadYaml`."""
    import yaml

    try:
        if line := _line_past_limits(text):
            raise BadYaml(f"more than {MAX_ALIASES} aliases or {MAX_DEPTH} levels of nesting", line)
        return yaml.load(text, _loader())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or "a character that YAML forbids"
        raise BadYaml(reason, mark.line + 1 if mark else 1) from error
    except (ValueError, OverflowError) as error:
        raise BadYaml("an escape that names no character", 1) from error


def _line_past_limits(text: str) -> int:
    import yaml

    aliases = depth = 0
    for event in yaml.parse(text, _loader()):
        aliases += isinstance(event, yaml.AliasEvent)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if aliases > MAX_ALIASES or depth > MAX_DEPTH:
            return event.start_mark.line + 1 if event.start_mark else 1
    return 0


def scalar(text: str) -> str:
    """`text` on one line, quoted if any YAML reader would take it for something else."""
    import yaml

    for style in (None, '"'):
        dumped = yaml.safe_dump([text], default_flow_style=True, default_style=style,
                                allow_unicode=True, width=2**30)  # fmt: skip
        if len(dumped.splitlines()) == 1:
            break
    return dumped.strip()[1:-1]


def set_row(text: str, table: str, name: str, values: dict[str, str] | None) -> str:
    """Add or replace `name` under the top-level key `table`. None removes it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text.endswith("\n"):
        text += newline
    if not re.search(rf"(?m)^{table}:", text):
        text += f"{table}:{newline}"
    found = re.search(rf"(?m)^{table}:{_FILLER}((?:(?:{_FILLER})*[ \t]+[^\s#].*\n)*)", text)
    if not found:
        raise YamemError(f"The config has `{table}` on one line. Give each of them lines of its own.")
    indent = next(iter(re.findall(r"(?m)^[ \t]+(?=[^\s#])", found[1])), "  ")
    row = rf"(?m)^{indent}['\"]?{re.escape(name)}['\"]?:.*\n(?:(?:{_FILLER})*{indent}[ \t]+[^\s#].*\n)*"
    rows = re.sub(row, "", found[1])
    if values is not None:
        lines = [f"{scalar(name)}:", *(f"{indent}{key}: {scalar(value)}" for key, value in values.items())]
        rows = "".join(f"{indent}{line}{newline}" for line in lines) + rows
    return text[: found.start(1) if rows.strip() else found.start()] + rows + text[found.end() :]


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
        return next(iter(load("\n".join(lines).expandtabs(2)).values()))
    except (BadYaml, AttributeError) as error:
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
        value = "[" + ", ".join(map(scalar, members)) + "]"
    elif not re.fullmatch(r"\d{4}-\d\d-\d\d|true|false", value):
        value = scalar(value)
    comment = _COMMENT.search(replaces)
    quoted = comment and comment[0].count('"') % 2 + comment[0].count("'") % 2
    inside_quotes = quoted and replaces.rstrip().endswith(('"', "'"))
    return f"{key}: {value}{comment[0] if comment and not inside_quotes else ''}"
