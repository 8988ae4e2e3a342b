"""The status that a task file or a decision record gives itself, in English and Russian."""

import re

from yamem.markdown.document import Document
from yamem.markdown.entry import TaskStatus

_LABEL = r"(?:status|state|статус|состояние)"
#: `## Status`, with the value below it.
_HEADING = re.compile(rf"(?i)[\W\d]*{_LABEL}(?: решения)?\W*")
#: `Status: x`, `* **Status**: x`, `## Status: x`, `status:: x`, or a table's `| Status | x |`.
_LINE = re.compile(rf"(?i)[^\w`]*{_LABEL}[*_ ]*(?::+|\|)(.+)")
_OBSOLETE = re.compile(
    r"(?i)(?:super[sc]eded|deprecated|rejected|obsoleted?|withdrawn|replaced by|declined|retired|reverted"
    r"|(?:замен[её]н|отклон[её]н|отвергнут|отозван|вытеснен|замещ[её]н)[аоы]?"
    r"|устарел[аои]?|устаревш\w+|неактуальн\w+)\b"
)
#: In a decision record these mean the same. In other notes they are about an event or a task.
_CANCELLED = re.compile(r"(?i)(?:cancell?ed|abandoned|отмен[её]н[аоы]?)\b")
_DECISION_HEADING = re.compile(r"(?i)[\W\d]*(?:decision|решение|принятое решение)")
_TASK_STATUSES = {
    TaskStatus.DONE: "done|completed?|closed|finished|resolved|shipped"
    "|готово?|(?:сделан|выполнен|заверш[её]н|закрыт)[ао]?",
    TaskStatus.DROPPED: "cancell?ed|dropped|abandoned|archived|rejected|won.?t ?(?:do|fix)|отмен[её]н[ао]?",
    TaskStatus.IN_PROGRESS: "in.progress|doing|(?:in.)?review|testing|wip|в работе|в процессе",
    TaskStatus.WAITING: "blocked|waiting|on.hold|ожида\\w+|заблокирован[ао]?",
    TaskStatus.IDEA: "draft|idea|someday|черновик|идея",
}


def task_status(typed: str) -> TaskStatus:
    """A project may name its own columns. Any that is not known here counts as open."""
    found = (status for status, words in _TASK_STATUSES.items() if re.match(rf"(?i)\W*(?:{words})\b", typed))
    return next(found, TaskStatus.OPEN)


def status_of(doc: Document) -> str:
    return next(iter(_status_lines(doc)), "")


def why_obsolete(doc: Document, is_day: bool) -> str:
    """The status of a record that no longer holds, such as "Superseded by 7. Queue". Else empty."""
    is_decision = any(_DECISION_HEADING.match(heading.title) for heading in doc.outline.headings)
    if is_day and not is_decision:
        return ""
    for key in ("superseded-by", "superseded_by", "supersededby"):
        if (successor := doc.header.fields.get(key, "")) not in ("", "null", "~", "-", "—", "none"):
            return f"Superseded by {_plain(successor)}"
    for line in _status_lines(doc):
        # A status may tell its history: "Accepted, superseded by 7", or "2024-05-01 Deprecated".
        for part in re.split(r"[,;.(→]| [-–—] ", line):
            words = re.sub(r"(?i)^[\W\d]*(?:(?:now|later|then) )?", "", part)
            if _OBSOLETE.match(words) or (is_decision and _CANCELLED.match(words)):
                return line[:200]
    return ""


def _status_lines(doc: Document) -> list[str]:
    """From the front matter (MADR 3), a Status section (Nygard), or a line near the top (MADR 2)."""
    if typed := doc.header.fields.get("status") or doc.header.fields.get("статус"):
        return [_plain(typed)]
    headings = doc.outline.headings
    stops = [*(heading.span.start for heading in headings[1:]), len(doc.lines)]
    sections = [(h, stop) for h, stop in zip(headings, stops, strict=False) if _HEADING.fullmatch(h.title)]
    labelled = [
        n for n in _visible(doc, range(doc.header.length, len(doc.lines))) if _LINE.match(doc.lines[n])
    ]
    if len(sections) + len(labelled) != 1 and not (len(sections) == 1 and sections[0][0].level <= 2):
        return []  # a log of several decisions has no one status
    if sections:
        heading, stop = sections[0]
        lines = (doc.lines[n] for n in _visible(doc, range(heading.span.stop, stop)))
        return [_plain(line) for line in lines if line.strip() and not re.match(r"\W*\[ \]", line)]
    above = [heading for heading in headings if heading.span.start < labelled[0]]
    found = _LINE.match(doc.lines[labelled[0]])
    return [_plain(found[1])] if found and len(above) <= 1 and _is_title(doc, len(above)) else []


def _is_title(doc: Document, headings_above: int) -> bool:
    """Whether what stands under the first heading is about the whole file, not about one of its sections."""
    levels = [heading.level for heading in doc.outline.headings]
    return not headings_above or levels.count(levels[0]) == 1


def _visible(doc: Document, lines: range) -> list[int]:
    return [n for n in lines if n not in doc.outline.fenced and n not in doc.outline.hidden]


def _plain(line: str) -> str:
    """Without link targets, emphasis, and what is struck out."""
    return re.sub(r"~~.*?~~|(?<=\])\([^()]*\)|\[[xX]\]|[][*`|]", "", line).strip(" _-:>")
