"""Front matter that other tools would read differently from yamem, which reads every value as text.

python-frontmatter stands for those tools: like most of them, it follows YAML 1.1.
"""

from collections.abc import Iterator
from datetime import date

import yaml
from frontmatter.default_handlers import YAMLHandler

from yamem.markdown import front_matter, keys
from yamem.markdown.document import Document
from yamem.markdown.entry import Level, Problem

#: Under these keys `no` is a word. Under any other, such as `draft`, its writer meant false.
_TEXT_KEYS = (keys.KNOWN - keys.FLAGS - keys.DATES) | {"title", "name", "lang", "language", "country"}
#: The first line of a TOML and of a JSON header, each with its last.
_OTHER_FENCES = {"+++": "+++", "{": "}"}


def foreign_readings(doc: Document) -> Iterator[Problem]:
    if not doc.header.length:
        yield from _unread_header(doc)
    already_reported = {problem[0] for problem in doc.header.problems}
    for key, span in doc.header.spans.items():
        if span.start in already_reported:
            continue
        typed = "\n".join(doc.lines[n] for n in span)
        if reading := _other_reading(key, typed):
            remedy = "Indent with spaces, not tabs" if "\n\t" in typed else "Put the value in quotes"
            message = f"Other YAML tools will {reading}"
            yield Problem(doc.path, span.start + 1, Level.WARNING, message, remedy)
        name = doc.lines[span.start].partition(":")[0]
        if any(line.startswith(f"{name}:") for line in doc.lines[: span.start]):
            message = (
                f"`{key}` is given twice, and other YAML tools will keep only the last or reject the file"
            )
            yield Problem(doc.path, span.start + 1, Level.WARNING, message, "Give it once, as a list")


def _unread_header(doc: Document) -> Iterator[Problem]:
    first, *rest = [line.rstrip() for line in doc.lines] or [""]
    if _OTHER_FENCES.get(first) not in rest:
        return
    message = "Other tools read this as TOML or JSON front matter, but to yamem it is text, even `private`"
    yield Problem(doc.path, 1, Level.WARNING, message, "Write it as YAML between `---` lines")


def _other_reading(key: str, typed: str) -> str:
    """What other tools do with one key's lines. Empty if it means the same to them."""
    try:
        ours = front_matter.load(typed)  # first, because it refuses input that is too big to expand
        theirs = YAMLHandler().load(typed)
    except (front_matter.BadYaml, yaml.YAMLError, ValueError):
        # `check` already names a wrong date. An emoji escaped as in JSON is valid, though libyaml refuses it.
        return "" if key in keys.DATES or "\\ud" in typed.lower() else f"reject the value of `{key}`"
    return next(_differences(key, ours, theirs), "")


def _differences(key: str, ours: object, theirs: object) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for (name, mine), other in zip(ours.items(), theirs.values(), strict=False):
            yield from _differences(name.lower(), mine, other)
    elif isinstance(ours, list) and isinstance(theirs, list):
        for mine, other in zip(ours, theirs, strict=False):
            yield from _differences(key, mine, other)
    elif isinstance(ours, str) and not _means_the_same(key, ours, theirs):
        shown = "nothing" if theirs is None else str(theirs).lower()
        yield f"read `{ours}` in `{key}` as {shown}"


def _means_the_same(key: str, typed: str, value: object) -> bool:
    if isinstance(value, str | date) or not typed or typed.lower() == str(value).lower():
        return True
    if isinstance(value, bool) or value is None:
        return key not in _TEXT_KEYS
    return key == "weight" and keys.fraction(typed) == value
