"""Field names, and how their values are read. A value is always text."""

import re
from collections.abc import Mapping
from enum import StrEnum

Fields = dict[str, str]

#: Comma-separated lists. A repeated key adds to the list.
LISTS = frozenset({
    "tags", "aliases", "keywords", "scope", "derived-from", "contradicts", "same-as", "serves",
})  # fmt: skip
#: One value per line, each written as an item of its own.
REPEATED = frozenset({"when", "evidence", "raise-if"})
DATES = frozenset({
    "created", "updated", "verified", "expires", "forgotten", "completed", "due", "as-of",
    "retired",
})  # fmt: skip
#: Values that are ids of other entries.
LINKS = frozenset({"superseded-by", "derived-from", "contradicts", "same-as", "of", "expect"})
FLAGS = frozenset({"pin", "private", "guard"})
#: Passed from the front matter and from a heading to the entries below.
INHERITED = frozenset({
    "scope", "tags", "type", "ttl", "private", "author", "agent", "session", "branch",
})  # fmt: skip
#: Passed from the front matter to every entry: `INHERITED`, and the keys that say how far to trust the file.
FILE_WIDE = INHERITED | {
    "created", "verified", "expires", "evidence", "certainty", "source", "superseded-by",
    "obsolete-because",
}  # fmt: skip
#: A run of `key: value` lines counts as fields only if it has one of these.
KNOWN = LISTS | REPEATED | DATES | LINKS | FLAGS | FILE_WIDE | {
    "id", "secret", "description", "notes", "section",
    "owner", "goal", "next", "result", "blocker", "folder",
    "problem", "conditions", "failed", "worked", "repeats", "stage", "cause",
    "weight", "trigger", "reflex", "failure-signal", "pressure", "method", "criteria",
}  # fmt: skip

#: In `Entry.fields` these names always hold what yamem derives, whatever a file says under them.
RESERVED = ("bank", "record", "analogy")

#: Fields that hold a shell command, in the order in which they run.
COMMANDS = ("run", "check")


class Lookup(StrEnum):
    """Keys in the index's table of links that find an entry by a command, a source or a name, not an id."""

    COMMAND = "@command"
    SOURCE = "@source"
    NAME = "@name"


CERTAINTIES = ("observed", "claimed", "confirmed", "assumed", "hypothesis", "unknown")
TRUE_WORDS = frozenset({"true", "yes", "on", "да", "1", "+"})
PRIVATE_IN_RUSSIAN = ("приватно", "приватная", "приватное", "лично", "личная", "личное", "конфиденциально")
FALSE_WORDS = frozenset({"false", "no", "off", "нет", "0", "-"})


def is_true(value: str | None) -> bool:
    return (value or "").strip().lower() in TRUE_WORDS


def means_private(key: str, value: str) -> bool:
    """Keys are English. But a note whose owner typed `приватно: да` must not be shared for that."""
    return key.lower() in PRIVATE_IN_RUSSIAN and is_true(value)


def marked_private(fields: Mapping[str, str]) -> bool:
    return is_true(fields.get("private"))


def items(value: str | None) -> list[str]:
    """The members of a list value: `a, b`, `[a, b]`, `[[a]] [[b]]`, `a; b` or `#a #b`."""
    if not value:
        return []
    value = value.replace("\n", ",").replace(";", ",")
    if "[[" in value:
        value = re.sub(r"#?\[\[([^\[\]]+)\]\]", r"\1,", value)
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    if value.startswith("#"):
        value = value.replace("#", ",")
    members = (member.strip().strip("`\"'") for member in value.split(","))
    return list(dict.fromkeys(filter(None, members)))


def accumulate(fields: Fields, key: str, value: str) -> None:
    if key in LISTS:
        fields[key] = ", ".join(dict.fromkeys(items(fields.get(key)) + items(value)))
    elif fields.get(key) and fields[key] != value:
        fields[key] += "\n" + value
    else:
        fields[key] = value


def dimensions(scope: str | None) -> dict[str, set[str]]:
    """`client/acme, env/prod` as `{"client": {"acme"}, "env": {"prod"}}`."""
    found: dict[str, set[str]] = {}
    for pair in items(scope):
        dimension, _, value = pair.casefold().replace("ё", "е").partition("/")
        # A bare word is a value of the nameless dimension, so that it still filters.
        dimension, value = (dimension, value) if value else ("", dimension)
        found.setdefault(dimension.strip(), set()).add(value.strip())
    return found


def in_scope(scope: str | None, wanted: Mapping[str, set[str]]) -> bool:
    """False if `scope` names a wanted dimension and none of its values match."""
    return all(values & wanted.get(name, values) for name, values in dimensions(scope).items())


def narrow(outer: str | None, inner: str | None) -> str:
    """Join two scopes. Where both name a dimension, the inner one wins."""
    taken = dimensions(inner).keys()
    kept = [pair for pair in items(outer) if not dimensions(pair).keys() & taken]
    return ", ".join(kept + items(inner))


def inherit(outer: Fields, own: Fields, passed: frozenset[str] = INHERITED) -> Fields:
    fields = {key: value for key, value in outer.items() if key in passed} | own
    if "scope" in outer and "scope" in own:
        fields["scope"] = narrow(outer["scope"], own["scope"])
    if "tags" in outer and "tags" in own:
        fields["tags"] = ", ".join(items(f"{outer['tags']}, {own['tags']}"))
    return fields


def fraction(value: str | None) -> float | None:
    """A number from 0 to 1, also as `0,6`."""
    try:
        number = float((value or "").replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None


def never_fires(when: str) -> bool:
    """`when: never` keeps an entry from arriving with the commands and files that it names."""
    return when.strip().lower() in ("never", "никогда")


def split_trigger(trigger: str) -> tuple[str, str]:
    """A `when` line's kind (command, path, prompt or stop; else empty) and its pattern."""
    word, _, pattern = " ".join(trigger.split()).partition(" ")
    kinds = {"команда": "command", "путь": "path", "запрос": "prompt"}
    word, pattern = word.lower().rstrip(":"), pattern.strip("`\"' ")
    if word in ("stop", "стоп") and not pattern:
        return "stop", ""
    kind = word if word in kinds.values() else kinds.get(word, "")
    return kind if pattern else "", pattern
