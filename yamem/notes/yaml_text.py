"""YAML read as plain text values, so that `no` and `01234567` stay what was typed."""

from typing import Any

import yaml

MAX_ALIASES = 20
MAX_DEPTH = 50


class BadYaml(ValueError):
    def __init__(self, reason: str, line: int) -> None:
        super().__init__(reason)
        self.line = line


def load(text: str) -> Any:
    """Strings, lists and dicts, or `BadYaml`."""
    try:
        aliases = depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            aliases += isinstance(event, yaml.AliasEvent)
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if aliases > MAX_ALIASES or depth > MAX_DEPTH:
                limit = f"more than {MAX_ALIASES} aliases or {MAX_DEPTH} levels of nesting"
                raise BadYaml(limit, event.start_mark.line + 1 if event.start_mark else 1)
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or "a character that YAML forbids"
        raise BadYaml(reason, mark.line + 1 if mark else 1) from error


def scalar(text: str) -> str:
    """`text` on one line, quoted if any YAML reader would take it for something else."""
    for style in (None, '"'):
        dumped = yaml.safe_dump([text], default_flow_style=True, default_style=style,
                                allow_unicode=True, width=2**30)  # fmt: skip
        if len(dumped.splitlines()) == 1:
            break
    return dumped.strip()[1:-1]
