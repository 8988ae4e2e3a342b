"""Adds, replaces or removes one row of a table in a config file. All other lines keep their bytes."""

import re

from yamem.errors import YamemError
from yamem.markdown.yaml_text import scalar

#: An empty line or a comment. Either may stand inside a table, at any indent.
_FILLER = r"[ \t]*(?:#[^\r\n]*)?\r?\n"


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
