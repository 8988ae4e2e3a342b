"""Writes imported pages. A new one is copied, and one that was imported before is merged.

The merge's base is known only by a hash of each line. A copy of the text would be simpler to merge
with, but it would keep words that `forget --erase` must remove.
"""

import hashlib
import json
import re
from bisect import bisect_left
from collections import defaultdict
from difflib import SequenceMatcher
from typing import NamedTuple

from yamem.importers import headers
from yamem.importers.destinations import Destinations
from yamem.importers.source import Imported, SourcePage
from yamem.markdown import edit
from yamem.markdown.document import Document
from yamem.markdown.parse import parse
from yamem.notes.transaction import Transaction

#: Stands above the source's lines where they differ from lines that were edited here.
CONFLICT_LINE = "The source now says instead:"
#: The fingerprint of each page as it was imported, under the page's `source-hash`.
_FINGERPRINTS = ".local/imported.json"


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


def write_pages(tx: Transaction, pages: list[SourcePage], to: Destinations, report: Imported) -> None:
    known = _load_fingerprints(tx)
    ids = {entry.id: page.origin for page in reversed(pages) for entry in to.source.doc(page.origin).entries}
    for page in pages:
        path, earlier = to.paths[page.origin], to.earlier_paths.get(page.origin)
        doc = _converted(tx, page, to, ids)
        fingerprint = Fingerprint.of(doc)
        if not earlier:
            report["added"][path] = max(len(doc.blocks), 1)
        else:
            ours = tx.open(earlier)
            imported = ours.header.fields.get("source-hash", "")
            notices: list[str] = []
            if imported == fingerprint.total or Fingerprint.of(ours) == fingerprint:
                doc = parse(ours.text, path)
            else:
                doc, notices = _merge(tx, ours, doc, known.pop(imported, None))
            report["notices"] += (f"{path}: {notice}" for notice in dict.fromkeys(notices))
            if earlier != path:
                tx.write(earlier, None)
                report["notices"].append(f"{earlier}: the source is now private, so this moved to {path}.")
            if earlier != path or doc.text != ours.text:
                report["updated"].append(path)
            elif not notices:
                report["skipped"][page.origin] = f"Already imported as {path}"
        known[fingerprint.total] = fingerprint
        if doc.header.fields.get("source-hash") != fingerprint.total:
            doc = edit.set_header(doc, {"source-hash": fingerprint.total})
        tx.write_first(path)
        tx.write(path, doc.text.encode())
    report["notices"] += (f"{path}: its source is gone, and it stays here." for path in to.orphans())
    if pages:
        tx.write(_FINGERPRINTS, json.dumps(known, sort_keys=True, separators=(",", ":")).encode())


def _load_fingerprints(tx: Transaction) -> dict[str, Fingerprint]:
    try:
        return {
            key: Fingerprint(*saved) for key, saved in json.loads(tx.read(_FINGERPRINTS) or b"{}").items()
        }
    except (ValueError, TypeError, AttributeError):
        return {}


def _merge(
    tx: Transaction, ours: Document, theirs: Document, base: Fingerprint | None
) -> tuple[Document, list[str]]:
    mine = Fingerprint.of(ours)
    if base or mine.total == ours.header.fields.get("source-hash"):
        return merge(base or mine, ours, theirs)
    # The base is unknown, because the page was imported on another machine. Leave out the entries that have
    # since moved to the archive or to private/, so that they do not come back.
    found = ((block, tx.by_id(block.entry.id)) for block in theirs.blocks)
    theirs = edit.remove(theirs, [block for block, entry in found if entry and entry.path != ours.path])
    doc, notices = merge(mine.shared_with(Fingerprint.of(theirs)), ours, theirs)
    if doc.text != ours.text:
        notices.append(
            "Edits here could not be told from changes in the source, so the lines of both were kept."
        )
    return doc, notices


def _converted(tx: Transaction, page: SourcePage, to: Destinations, ids: dict[str, str]) -> Document:
    """The page as a new file of this memory. `ids` tells which source file has each id first."""
    path = to.paths[page.origin]
    doc = parse(to.relinked(page.text, page.origin, path), path)
    if doc.header.unclosed:
        doc = parse(f"\n{doc.text}", path)

    label = to.label(page.origin)

    def is_taken(id: str) -> bool:
        holder = tx.by_id(id)
        is_a_copy = holder and holder.fields.get("source") in (
            label,
            to.earlier_labels.get(page.origin, label),
        )
        return not is_a_copy and bool(holder or ids.get(id, page.origin) != page.origin)

    doc = headers.set_aside(doc, lambda id: id in ids or bool(tx.by_id(id)), is_taken)
    return edit.set_header(
        doc, {key: value for key, value in page.fields.items() if value} | {"source": label}
    )
