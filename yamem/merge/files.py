"""The three-way merge of a memory: by entry and field, across files, with no conflict markers."""

import contextlib
import hashlib
import posixpath
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown import edit
from yamem.markdown.document import Document
from yamem.markdown.entry import Form, Role
from yamem.markdown.front_matter import read_header
from yamem.markdown.outline import conflict_lines
from yamem.markdown.parse import parse
from yamem.markdown.places import MAX_NOTE_BYTES, place_of
from yamem.merge import entries
from yamem.merge.three_way import both_changed, changed_side, merge_members
from yamem.merge.units import Unit, entries_by_key, split_units, trace
from yamem.merge.yaml_keys import merge_yaml

#: Files by path. One that is missing or None does not exist.
Files = Mapping[str, bytes | None]
_SETTINGS = ("config.yaml", ".gitignore", ".gitattributes")


class _Fate(NamedTuple):
    """What becomes of an entry: the version whose place it takes, and what is written there."""

    home: Unit
    written: list[Unit]


@dataclass
class _Side:
    docs: dict[str, Document]
    units: dict[str, list[Unit]]
    entries: dict[str, Unit]

    @classmethod
    def read(cls, files: Files, paths: list[str], base: "_Side | None" = None) -> "_Side":
        docs = {path: parse((files.get(path) or b"").decode(), path) for path in paths}
        units = {path: split_units(doc) for path, doc in docs.items()}
        entries = entries_by_key(units)
        return cls(docs, units, trace(base.entries, entries) if base else entries)


def is_text(*versions: bytes | None) -> bool:
    return all(
        b"\0" not in data and data.decode(errors="ignore").encode() == data for data in filter(None, versions)
    )


def _notes_among(*sides: Files) -> list[str]:
    paths = sorted({path for side in sides for path in side if path.lower().endswith(".md")})
    versions = {path: [side.get(path) or b"" for side in sides] for path in paths}
    return [p for p in paths if max(map(len, versions[p])) <= MAX_NOTE_BYTES and is_text(*versions[p])]


def revert(before: Files, after: Files, now: Files) -> dict[str, bytes | None]:
    """`now` without the change from `before` to `after`. Empty if its entries were touched since."""
    notes = _notes_among(before, after, now)
    old, new, latest = (
        {
            (path, e.id): (e.text, e.stored, e.status)
            for path in notes
            for e in parse((side[path] or b"").decode(), path).entries
        }
        for side in (before, after, now)
    )
    is_touched = any(old.get(key) != new.get(key) != latest.get(key) for key in {*old, *new})
    return (
        {}
        if is_touched or any(now[path] != after[path] for path in now.keys() - notes)
        else merge(after, now, before)
    )


def differences(old: Files, new: Files) -> dict[str, bytes | None]:
    """What to write to turn `old` into `new`. Files that grow come first, since entries may move there."""
    changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
    changed.sort(key=lambda path: len(new.get(path) or b"") <= len(old.get(path) or b""))
    return {path: new.get(path) for path in changed}


def merge(base: Files, ours: Files, theirs: Files) -> dict[str, bytes | None]:
    """Merge the files. Pass every file that either side changed, since an entry may have moved."""
    merged: dict[str, bytes | None] = {}
    notes = _notes_among(base, ours, theirs)
    if any(all(side.get(path) != base.get(path) for side in (ours, theirs)) for path in notes):
        merged = _merge_notes(base, ours, theirs, notes)
    for path in sorted({*base, *ours, *theirs} - merged.keys()):
        old, mine, other = base.get(path), ours.get(path), theirs.get(path)
        if not both_changed(old, mine, other):
            merged[path] = changed_side(old, mine, other)
        elif mine is None or other is None:
            merged[path] = mine or other
        elif (name := posixpath.basename(path)) in _SETTINGS and is_text(old, mine, other):
            merged[path] = _merge_settings(name, old or b"", mine, other)
        else:
            stem, suffix = posixpath.splitext(path)
            merged |= {path: other, f"{stem}.conflict-{hashlib.sha256(mine).hexdigest()[:6]}{suffix}": mine}
    return merged


def deleted_lines(before: Files, after: Files) -> int:
    """How many lines are in none of the files any more. It needs no parsing, unlike `deleted_entries`."""
    old, new = (
        Counter(line for data in side.values() for line in (data or b"").splitlines() if line.strip())
        for side in (before, after)
    )
    return (old - new).total()


def deleted_entries(before: Files, after: Files) -> int:
    """How many entries are gone, not counting those that were moved or edited."""
    notes = _notes_among(before, after)
    old = _Side.read(before, notes)
    return len(old.entries.keys() - _Side.read(after, notes, old).entries.keys())


def _merge_notes(base: Files, ours: Files, theirs: Files, paths: list[str]) -> dict[str, bytes | None]:
    old = _Side.read(base, paths)
    mine, other = _Side.read(ours, paths, old), _Side.read(theirs, paths, old)
    fates = {
        key: fate
        for key in other.entries | mine.entries
        if (fate := _fate(old.entries.get(key), mine.entries.get(key), other.entries.get(key)))
    }
    _mark_rival_successors(mine, other, fates)
    merged: dict[str, bytes | None] = {}
    for path in paths:
        versions = [side.get(path) for side in (base, ours, theirs)]
        removed = versions[0] is not None and None in versions[1:]
        units = _merge_order(old.units[path], mine.units[path], other.units[path], fates, removed)
        header = _merge_header(old.docs[path], mine.docs[path], other.docs[path], removed)
        known = {unit.key for unit in old.units[path] if not unit.block}
        same_header = not entries.differ(old.docs[path].header.fields, read_header(header).fields)
        if removed and (same_header or not header) and all(unit.key in known for unit in units):
            merged[path] = None
            continue
        # Where one side's file already says all of this, it is kept byte for byte.
        for side, data in ((other, versions[2]), (mine, versions[1])):
            same_units = [unit.lines for unit in side.units[path]] == [unit.lines for unit in units]
            if same_units and side.docs[path].header_lines == header:
                merged[path] = data if data is not None or not any(versions) or removed else b""
                break
        else:
            like = mine.docs[path] if versions[1] is not None else other.docs[path]
            merged[path] = _assemble(like, header, units).encode()
    return merged


def _fate(base: Unit | None, ours: Unit | None, theirs: Unit | None) -> _Fate | None:
    if not (ours and theirs):
        kept = ours or theirs
        if not kept or (base and not entries.is_edited(base, kept)):
            return None
        if base:  # the other side may have moved it to a file outside this merge, so keep its id
            with contextlib.suppress(YamemError):
                return _Fate(kept, [entries.rewritten(kept, {"id": base.key.rstrip("'")})])
        return _Fate(kept, [kept])
    they_left_it = (
        base and theirs.place == base.place and (ours.place != base.place or theirs.lines == base.lines)
    )
    archived = [bool(one and place_of(one.path).role == Role.ARCHIVE) for one in (base, ours, theirs)]
    only_we_archived = archived == [False, True, False]
    home = ours if they_left_it or only_we_archived else theirs
    return _Fate(home, entries.merge_entry(base, ours, theirs, home))


def _mark_rival_successors(ours: _Side, theirs: _Side, fates: dict[str, _Fate]) -> None:
    """Where both sides superseded the same entry, mark the two successors as contradicting."""
    for key in ours.entries.keys() & theirs.entries.keys():
        blocks = (ours.entries[key].block, theirs.entries[key].block)
        mine, other = (block.own.get("superseded-by", "") if block else "" for block in blocks)
        if mine != other and mine in fates and other in fates:
            home, (first, *rest) = fates[mine]
            with contextlib.suppress(YamemError):
                fates[mine] = _Fate(home, [entries.rewritten(first, {"contradicts": other}), *rest])


def _merge_order(
    base: list[Unit], ours: list[Unit], theirs: list[Unit], fates: dict[str, _Fate], removed: bool
) -> list[Unit]:
    """The merged file's units: theirs in their order, and each of ours after the unit that it followed.

    Every machine gets the same order this way.
    """
    old, mine, other = ({unit.key: unit for unit in side} for side in (base, ours, theirs))

    needed = {*_heads_only_new(ours, old, fates), *_heads_only_new(theirs, old, fates)}

    def stays(unit: Unit, beside: Mapping[str, Unit]) -> bool:
        if not unit.block:
            return unit.key in beside or unit.key not in old or removed or unit.key in needed
        home = fates[unit.key].home if unit.key in fates else None
        return home is unit or (home is not None and home.place == unit.place and unit is other.get(unit.key))

    order = [unit for unit in theirs if stays(unit, mine)]
    order_keys = [unit.key for unit in order]
    placed = set(order_keys)
    after: str | None = None
    at = 0
    for unit in ours:
        if unit.key not in placed and stays(unit, other):
            at = 0 if after is None else _position(order_keys, after, at) + 1
            # Skip what they added at the same spot, but do not enter a section that they began there.
            while (
                at < len(order)
                and order[at].key not in mine
                and (unit.is_heading or not order[at].is_heading)
            ):
                at += 1
            order.insert(at, unit)
            order_keys.insert(at, unit.key)
            placed.add(unit.key)
            after = unit.key
        elif unit.key in placed and (not unit.block or other[unit.key].place == unit.place):
            after = unit.key
    return [
        Unit(unit.key, unit.path, version.lines, unit.gap, unit.block)
        for unit in order
        for version in (fates[unit.key].written if unit.block else [unit])
    ]


def _position(keys: list[str], key: str, likely_from: int) -> int:
    """Both sides mostly keep the same order, so searching on from the last insertion keeps a merge linear."""
    try:
        return keys.index(key, likely_from)
    except ValueError:
        return keys.index(key)


def _heads_only_new(side: list[Unit], old: Container[str], alive: Container[str]) -> Iterator[str]:
    """Headings that have only new entries below them. They stay even if the other side renamed them,
    or those entries would join the section above.
    """
    heading, below = "", list[str]()
    for unit in [*side, None]:
        if unit and unit.block:
            if unit.key in alive:
                below.append(unit.key)
        elif not unit or unit.is_heading:
            if below and not any(key in old for key in below):
                yield heading
            heading, below = unit.key if unit else "", []


def _merge_header(base: Document, ours: Document, theirs: Document, removed: bool) -> list[str]:
    old, mine, other = (doc.header_lines for doc in (base, ours, theirs))
    if removed:
        return mine or other
    scopes = [doc.header.fields.get("scope") for doc in (base, ours, theirs)]
    # Where the two sides mean different clients, each entry is given its own scope instead.
    if scopes[1] != scopes[2] and (
        scopes[0] not in scopes[1:] or (not base.lines and ours.lines and theirs.lines)
    ):
        old, mine, other = (edit.set_header(doc, {"scope": ""}).header_lines for doc in (base, ours, theirs))
    if not both_changed(old, mine, other):
        return changed_side(old, mine, other)
    return ["---", *merge_yaml(old[1:-1], mine[1:-1], other[1:-1]), "---"]


def _assemble(like: Document, header: list[str], units: list[Unit]) -> str:
    lines = list(header)
    if header and like.lines[like.header.length :][:1] == [""]:
        lines.append("")
    starts, loose = [], _is_loose(like)
    for n, unit in enumerate(units):
        starts.append(len(lines) + 1)
        lines += unit.lines
        text = "\n".join(unit.lines)
        may_be_open = n + 1 < len(units) and ("```" in text or "~~~" in text)
        if may_be_open and (fence := parse(text, unit.path).outline.unclosed):
            lines.append(fence[1])
        bullets = [one.block is not None and one.block.form == Form.BULLET for one in units[n : n + 2]]
        if len(bullets) == 2:
            lines += [] if all(bullets) and not loose else unit.gap or [""]
    text = like.bom + "".join(line + like.newline for line in lines)
    if not any(unit.block and unit.block.entry.scope for unit in units):
        return text
    return _keep_scopes(parse(text, like.path), dict(zip(starts, units, strict=True))).text


def _is_loose(doc: Document) -> bool:
    """Whether the file sets its bullets apart with empty lines."""
    items = doc.outline.bullets
    steps = {later.start - item.stop for item, later in pairwise(items)}
    return 1 in steps and 0 not in steps


def _keep_scopes(doc: Document, units: dict[int, Unit]) -> Document:
    """Write `scope` on each entry that inherited it from a heading or front matter that the merge removed."""
    changes = {}
    for n, block in enumerate(doc.blocks):
        was = units[block.entry.line].block if block.entry.line in units else None
        lost = (
            was
            and was.entry.scope != block.entry.scope
            and (was.under != block.under or not block.entry.scope)
        )
        if was and lost and "scope" not in was.own and was.entry.scope:
            changes[n] = {"scope": was.entry.scope}
    with contextlib.suppress(YamemError):
        return edit.set_fields_of_all(doc, changes)
    for n in reversed(changes):  # some entry cannot hold a field, so do the others one by one
        with contextlib.suppress(YamemError):
            doc = edit.set_fields_of_all(doc, {n: changes[n]})
    return doc


def _merge_settings(name: str, *versions: bytes) -> bytes:
    old, mine, other = (data.decode("utf-8-sig").expandtabs(2).splitlines() for data in versions)
    lines = (merge_yaml if name == "config.yaml" else merge_members)(old, mine, other)
    return "".join(f"{line}\n" for line in lines).encode()


def conflict_sides(doc: Document) -> tuple[bytes | None, bytes, bytes]:
    """The base (if the markers show it), ours and theirs of a file with conflict markers."""
    markers = set(conflict_lines(doc.lines))
    sides: dict[str, list[str]] = {"|": [], "<": [], "=": []}
    inside = ">"
    for n, line in enumerate(doc.lines):
        if n in markers:
            inside = line[0]
        for sign, lines in sides.items():
            if n not in markers and inside in (">", sign):
                lines.append(line + doc.endings[n])
    base, ours, theirs = ((doc.bom + "".join(lines)).encode() for lines in sides.values())
    return base if any(doc.lines[n][0] == "|" for n in markers) else None, ours, theirs
