"""YAML read as plain text values, so that `no` and `01234567` stay what was typed."""

# PyYAML is imported where it is used. Most notes have no front matter, and their writes need not wait for it.
from functools import cache
from typing import Any

MAX_ALIASES = 20
MAX_DEPTH = 50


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
