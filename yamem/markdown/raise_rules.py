"""`raise-if` rules: a counter compared with a number. They are parsed, never evaluated as code."""

import operator
import re
from typing import NamedTuple

RULE_EXAMPLES = "`corrections 14d >= 2`, `streak request >= 2`, `count TAG 7d < 1` or `goal-age >= 14`"
_COMPARISONS = {">=": operator.ge, "≥": operator.ge, "<=": operator.le, "≤": operator.le, ">": operator.gt,
                "<": operator.lt, "==": operator.eq, "=": operator.eq}  # fmt: skip


class Rule(NamedTuple):
    counter: str
    label: str
    days: int
    comparison: str
    limit: int

    def holds(self, value: int) -> bool:
        return bool(_COMPARISONS[self.comparison](value, self.limit))


def read_rule(text: str) -> Rule | None:
    found = re.fullmatch(
        r"(?P<counter>goal-age|streak|days-since|count|corrections|unchecked-done)"
        r"(?: (?!\d+d\b)(?P<label>[\w/-]+))?(?: (?P<days>\d{1,4})d)?"
        rf" ?(?P<comparison>{'|'.join(_COMPARISONS)}) ?(?P<limit>\d{{1,6}})",
        " ".join(text.casefold().split()),
    )
    if not found:
        return None
    counter, label, days = found["counter"], found["label"] or "", int(found["days"] or 0)
    takes_label = counter in ("streak", "days-since", "count")
    complete = bool(label) == takes_label and bool(days) == (
        counter in ("count", "corrections", "unchecked-done")
    )
    return Rule(counter, label, days, found["comparison"], int(found["limit"])) if complete else None
