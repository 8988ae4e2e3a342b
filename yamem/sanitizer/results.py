"""What the sanitizer returns."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict


class FindingJson(TypedDict):
    kind: str
    line: int
    placeholder: str


class Finding(NamedTuple):
    kind: str
    line: int
    placeholder: str
    start: int
    end: int

    def to_json(self) -> FindingJson:
        return FindingJson(kind=self.kind, line=self.line, placeholder=self.placeholder)


class DoubtJson(TypedDict):
    kind: str
    line: int
    value: str
    context: str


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

    def to_json(self) -> DoubtJson:
        return DoubtJson(kind=self.kind, line=self.line, value=self.value, context=self.context)


class _Pair(NamedTuple):
    text: str
    findings: list[Finding]


class Sanitized(_Pair):
    #: No member of the tuple, so that `text, findings = ...` unpacks it.
    doubts: Sequence[Doubt] = ()

    def to_json(self) -> dict[str, str | list[FindingJson] | list[DoubtJson]]:
        """Of the findings, the private values themselves are left out."""
        return {
            "text": self.text,
            "findings": [finding.to_json() for finding in self.findings],
            "doubts": [doubt.to_json() for doubt in self.doubts],
        }
