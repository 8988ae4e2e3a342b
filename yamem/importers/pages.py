"""Writes imported pages. A new one is copied, and one that was imported before is merged."""

import json

from yamem.importers import foreign_fields, page_merge
from yamem.importers.destinations import Destinations
from yamem.importers.format import Imported, SourcePage
from yamem.importers.page_merge import Fingerprint
from yamem.markdown import edit
from yamem.markdown.document import Document
from yamem.markdown.parse import parse
from yamem.notes.transaction import Transaction

#: The fingerprint of each page as it was imported, under the page's `source-hash`.
_FINGERPRINTS = ".local/imported.json"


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
        return page_merge.merge(base or mine, ours, theirs)
    # The base is unknown, because the page was imported on another machine. Leave out the entries that have
    # since moved to the archive or to private/, so that they do not come back.
    found = ((block, tx.by_id(block.entry.id)) for block in theirs.blocks)
    theirs = edit.remove(theirs, [block for block, entry in found if entry and entry.path != ours.path])
    doc, notices = page_merge.merge(mine.shared_with(Fingerprint.of(theirs)), ours, theirs)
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

    doc = foreign_fields.set_aside(doc, lambda id: id in ids or bool(tx.by_id(id)), is_taken)
    return edit.set_header(
        doc, {key: value for key, value in page.fields.items() if value} | {"source": label}
    )
