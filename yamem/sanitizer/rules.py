"""The form of a detector, and of what the sanitizer returns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

#: Start, end and kind.
Span = tuple[int, int, str]
#: Latin and Cyrillic capitals, for use inside a character class.
UPPER = "A-ZÀ-ÖØ-ÞĀĆČĐİŁŐŘŚŞŠŻŽА-ЯЁІЇЄ"
CAPITALISED = rf"[{UPPER}][^\W\d_]{{1,30}}+(?:-[^\W\d_]{{2,30}}+){{0,2}}"
#: A bare word there is nearly always a command or an option.
CODE = re.compile(r"^ {0,3}```(?s:.*?)(?:^ {0,3}```|\Z)|`[^`\n]{1,500}`|^(?: {4}|\t|\$ ).*", re.M)
_COMMAND = re.compile(
    r"(?:`|^[ \t]*(?:\$ )?|[|&;] )(?:sudo )?([a-z][a-z\d-]{1,40})(?= [^\s=:|])|(?<= )--?[a-z][a-z-]*+", re.M
)
_COMMAND_IN_PROSE = re.compile(
    r"(?:\bsystemctl(?: -\S+)* [a-z-]+(?: --\S+)*|\bjournalctl(?: -\w+)* -\w*u|\binstall(?: -y)?) "
    r"([a-z][\w@.-]++)(?!/)|(?:^|[а-я.,:;] |\b(?:run|then|with|and) )([a-z]{3,20})(?= --?[a-z]| /[a-zA-Z]+(?![\w/])|\.exe)",
    re.M,
)


class Rule(NamedTuple):
    name: str
    kind: str
    #: Its group `value` is what is private. The rest is the context that shows it.
    pattern: str
    accepts: Callable[[str], object] = bool


def find(rules: Iterable[Rule], text: str) -> Iterator[Span]:
    for rule in rules:
        for match in re.finditer(rule.pattern, text, re.M):
            if rule.accepts(match["value"]):
                yield *match.span("value"), rule.kind


def before(text: str, position: int, width: int = 40) -> str:
    """What stands before a position on the same line."""
    return text[max(position - width, 0) : position].rpartition("\n")[2]


def command_words(text: str) -> Iterator[tuple[int, int]]:
    """Where programs, their flags and services' units stand. Without these a recipe is useless."""
    for code in CODE.finditer(text):
        yield from (word.span(word.lastindex or 0) for word in _COMMAND.finditer(text, *code.span()))
    yield from (word.span(word.lastindex or 0) for word in _COMMAND_IN_PROSE.finditer(text))


class Finding(NamedTuple):
    kind: str
    line: int
    placeholder: str
    start: int
    end: int

    def to_json(self) -> dict[str, object]:
        return {"kind": self.kind, "line": self.line, "placeholder": self.placeholder}


class Doubt(NamedTuple):
    """What may be private, at its first mention. Only a person can tell."""

    #: "name", "amount", or "id" for what may be a password or the number of a paper.
    kind: str
    line: int
    value: str
    #: Its line, or the part around it, with all that is surely private replaced.
    context: str
    #: The same for all the forms of one word.
    key: str
    #: Whether it was called private when this note was last shared.
    earlier: bool | None = None

    def to_json(self) -> dict[str, object]:
        return {"kind": self.kind, "line": self.line, "value": self.value, "context": self.context}


class Sanitized(NamedTuple):
    text: str
    findings: list[Finding]
    doubts: Sequence[Doubt] = ()

    def to_json(self) -> dict[str, object]:
        """Of the findings, the private values themselves are left out."""
        return {
            "text": self.text,
            "findings": [finding.to_json() for finding in self.findings],
            "doubts": [doubt.to_json() for doubt in self.doubts],
        }
