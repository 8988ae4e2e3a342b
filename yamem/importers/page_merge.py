"""Bringing a source's changes into a page that may have been edited here since it was imported.

It is a three-way merge whose base is known only by a hash of each line. A copy of the text would be
simpler to merge with, but it would keep words that `forget --erase` must remove.
"""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from difflib import SequenceMatcher
from typing import NamedTuple

from yamem.markdown import edit
from yamem.markdown.document import Document
from yamem.markdown.parse import parse

#: Stands above the source's lines where they differ from lines that were edited here.
CONFLICT_LINE = "The source now says instead:"


class Fingerprint(NamedTuple):
    """Hashes of each front matter key's value, and of each line below the front matter."""

    header: dict[str, str]
    body: list[str]

    @classmethod
    def of(cls, doc: Document) -> "Fingerprint":
        header = {key: short_hash("\n".join(_typed(doc, key))) for key in doc.header.spans}
        header.pop("source-hash", None)
        return cls(header, [short_hash(line.rstrip()) for line in doc.lines[doc.header.length :]])

    @property
    def total(self) -> str:
        return "h" + short_hash(f"{sorted(self.header.items())}{self.body}")

    def shared_with(self, other: "Fingerprint") -> "Fingerprint":
        """The lines and keys that both have. A merge that takes this as its base deletes nothing."""
        runs = SequenceMatcher(None, self.body, other.body).get_matching_blocks()
        body = [line for run in runs for line in self.body[run.a : run.a + run.size]]
        return Fingerprint(dict(self.header.items() & other.header.items()), body)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:7]


def merge(base: Fingerprint, ours: Document, theirs: Document) -> tuple[Document, list[str]]:
    """Our page with the source's changes merged in, and a notice for each conflict."""
    notices: list[str] = []
    header = _merge_header(base, ours, theirs, notices)
    body = _merge_body(base, ours, theirs, notices)
    return parse(
        body.bom + "".join(line + ours.newline for line in header) + _below_header(body), theirs.path
    ), notices


def _below_header(doc: Document) -> str:
    return "".join(map(str.__add__, doc.lines[doc.header.length :], doc.endings[doc.header.length :]))


def _typed(doc: Document, key: str) -> list[str]:
    return [doc.lines[n] for n in doc.header.spans.get(key, ())]


def _merge_header(base: Fingerprint, ours: Document, theirs: Document, notices: list[str]) -> list[str]:
    mine, other = Fingerprint.of(ours).header, Fingerprint.of(theirs).header
    drop: list[int] = []
    insert: dict[int, list[str]] = defaultdict(list)
    for key in other | base.header:
        if other.get(key) in (base.header.get(key), mine.get(key)):
            continue
        if mine.get(key) != base.header.get(key) and key != "source":
            notices.append(f"`{key}` differs in the source. The value here was kept.")
            continue
        span = ours.header.spans.get(key, ())
        drop += span
        insert[span[0] if span else ours.header.length - 1] += _typed(theirs, key)
    return edit.splice(ours, drop, insert).header_lines


def _merge_body(base: Fingerprint, ours: Document, theirs: Document, notices: list[str]) -> Document:
    mine, other = Fingerprint.of(ours).body, Fingerprint.of(theirs).body
    lines, top = theirs.lines[theirs.header.length :], ours.header.length
    # `kept` maps each line of the base that our page still has to its line number in our page.
    runs = SequenceMatcher(None, base.body, mine).get_matching_blocks()
    kept = {run.a + n: top + run.b + n for run in runs for n in range(run.size)}
    order = sorted(kept)
    removed = _in_removed_sections(theirs, set(base.body) - set(mine))
    drop: list[int] = []
    insert: dict[int, list[str]] = defaultdict(list)
    for change, start, stop, first, last in SequenceMatcher(None, base.body, other).get_opcodes():
        if change == "equal":
            continue
        replaced = [kept[n] for n in range(start, stop) if n in kept]
        drop += replaced
        new = [lines[n] for n in range(first, last) if n not in removed]
        if any(lines[n].strip() for n in range(first, last) if n in removed):
            notices.append(
                "The source changed a section that was removed or renamed here. That was left out."
            )
        # The lines that were written here at the place of this change.
        after = bisect_left(order, stop)
        gap = range(
            kept[order[after - 1]] + 1 if after else top,
            kept[order[after]] if order[after : after + 1] else len(ours.lines),
        )
        at = replaced[0] if replaced else _before_own_section(ours, gap)
        if new and "".join(new).strip() and set(filter(str.strip, new)) <= {ours.lines[n] for n in gap}:
            continue  # the same change was made here
        if "".join(new).strip() and len(replaced) < stop - start:
            notices.append(f"The same lines were changed here and in the source. Look for “{CONFLICT_LINE}”")
            new, at = ["", CONFLICT_LINE, *new], max(at, _before_own_section(ours, gap))
        insert[at] += new
    return edit.splice(ours, drop, insert)


def _in_removed_sections(theirs: Document, gone_here: set[str]) -> set[int]:
    """The source's lines under headings that are gone here, perhaps because they were made private."""
    starts = {heading.span.start for heading in theirs.outline.headings if heading.level <= 2}
    removed, is_gone = set(), False
    for n in range(theirs.header.length, len(theirs.lines)):
        if n in starts:
            line = theirs.lines[n].rstrip()
            is_gone = line.startswith("##") and short_hash(line) in gone_here
        if is_gone:
            removed.add(n - theirs.header.length)
    return removed


def _before_own_section(ours: Document, gap: range) -> int:
    """Where to insert the source's lines: before any heading added here, whose fields they would inherit."""
    at = next((n for n in gap if re.match(r"#+ ", ours.lines[n]) and n not in ours.outline.fenced), gap.stop)
    while gap.start < at < gap.stop and not ours.lines[at - 1].strip():
        at -= 1
    return at
