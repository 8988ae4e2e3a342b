"""YAML read as plain text values, so that `no` and `01234567` stay what was typed."""

# PyYAML is imported where it is used. Most notes have no front matter, and their writes need not wait for it.
import re
from functools import cache
from typing import Any

from yamem.errors import YamemError

MAX_ALIASES = 20
MAX_DEPTH = 50
#: An empty line or a comment. Either may stand inside a table, at any indent.
_FILLER = r"[ \t]*(?:#[^\r\n]*)?\r?\n"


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
