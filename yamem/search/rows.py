"""A parsed file as rows of the index, with its secrets masked."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from yamem import secrets
from yamem.markdown import keys, links, wording
from yamem.markdown.entry import LONGEST_LESSON, Entry, Role
from yamem.search.compare import gist
from yamem.search.latin import extra_terms
from yamem.search.sentences import urgency
from yamem.search.terms import terms
from yamem.store import history
from yamem.store.files import Unreadable
from yamem.store.sources import HistoryStore
from yamem.store.store import Store

if TYPE_CHECKING:
    from yamem.markdown.document import Document

#: In a file with this many entries, an edit leaves the rows of the others in the index.
LARGE_FILE_ENTRIES = 100
#: Fields that are bookkeeping. The values of all others can be searched for.
_UNSEARCHED = (keys.DATES | keys.LINKS | keys.FLAGS | {
    "id", "ttl", "session", "author", "agent", "branch", "status", "time", "stage", "weight",
    "repeats", "certainty", "bank", "folder", "type", "sample", "zone", "follows", "source-hash",
    "holds-with", "evidence-gone", "settled",
})  # fmt: skip
#: Headings that mean nothing without the title of their file.
_BARE_TITLES = frozenset(
    """
    decision status context consequences summary overview notes background problem solution steps details
    description alternatives options rationale result results usage example examples symptoms cause fix
    решение статус контекст последствия итог итоги обзор заметки проблема шаги описание причина пример
    """.split()
)
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Passage(NamedTuple):
    #: The values of `Index`'s columns from `part` on.
    columns: tuple[Any, ...]
    terms: str
    links: list[tuple[str, str]]


class FileRows(NamedTuple):
    #: A topic's title and description.
    title: str
    about: str
    #: Why the file could not be read, as JSON.
    problem: str
    passages: list[Passage]
    #: The rows that stay as they are: each one's digest, and its line now.
    kept: dict[int, int]


def masked(doc: "Document") -> list[Entry]:
    """The file's entries as every output shows them."""
    hide = secrets.masker(doc.text)
    return [masked_entry(doc, entry, hide) for entry in doc.entries]


def masked_entry(doc: "Document", e: Entry, hide: Callable[[str], str]) -> Entry:
    stored, derived = ({key: hide(value) for key, value in side.items()} for side in (e.stored, e.derived))
    entry = Entry(e.id, e.path, e.line, hide(e.title), hide(e.text), e.date, stored, e.role, derived=derived)
    if e.role == Role.TOPIC and e.title.casefold().rstrip(":") in _BARE_TITLES and doc.title:
        entry.title = f"{hide(doc.title)}: {entry.title}"
    return entry


def read_rows(store: Store, path: str, known: Collection[int] = ()) -> FileRows:
    """`known` are the digests of the file's rows in the index. Those that still hold are not made again."""
    if isinstance(store, HistoryStore):  # its records were masked before they were written
        return _record_rows(history.entries_in(store.root, path), known)
    try:
        doc = store.read(path)
    except Unreadable as error:
        return FileRows("", "", json.dumps([error.reason, error.remedy]), [], {})
    if not doc:
        return FileRows("", "", "", [], {})
    header = doc.header.fields
    hide = secrets.masker(doc.text)
    title, about = hide(doc.title), hide(header.get("description", ""))
    shared = ""
    if doc.place.role == Role.TOPIC:
        named = [doc.place.name, title, about, header.get("keywords"), header.get("aliases")]
        shared = " ".join(dict.fromkeys(terms(hide("\n".join(filter(None, named)))).split()))
    # A diary's rows must stay in order. A new secret must be masked in every row that repeats it.
    may_keep = len(doc.blocks) >= LARGE_FILE_ENTRIES and doc.place.role != Role.DIARY and hide is str
    passages, kept = list[Passage](), dict[int, int]()
    for block in doc.blocks:
        e = block.entry
        is_short = may_keep and len(e.text) <= LONGEST_LESSON // 4
        digest = _digest(e, block.under, title, shared) if is_short else None
        if digest and digest in known and digest not in kept:
            kept[digest] = e.line
        else:
            entry = masked_entry(doc, e, hide)
            is_page = (
                block.is_preamble
                and entry.title == doc.title != ""
                and not entry.text.startswith(entry.title)
            )
            passages += _passages(entry, shared, digest, block.under[1:], block.body, is_page)
    return FileRows(title, about, "", passages, kept)


def _record_rows(records: list[Entry], known: Collection[int]) -> FileRows:
    """A session's file grows at each step, and only its new records need reading."""
    passages, kept = list[Passage](), dict[int, int]()
    for record in records:
        for part, (text, _) in enumerate(_divide(record.text)):
            if (digest := _digest(piece := record.excerpt(text), record.line, part)) in known:
                kept[digest] = record.line
            else:
                passages += _passages(piece, "", digest)
    return FileRows("", "", "", passages, kept)


def _digest(e: Entry, *context: object) -> int:
    whole = (e.id, e.title, e.text, e.date, e.stored, e.derived, *context)
    return int.from_bytes(hashlib.sha256(repr(whole).encode()).digest()[:7])


def _passages(
    entry: Entry,
    shared: str,
    digest: int | None,
    headings: Sequence[str] = (),
    lines: Sequence[int] = (),
    is_page: bool = False,
) -> Iterator[Passage]:
    """`shared` are the terms of its file. A page is a file's opening text, which the file's title names."""
    fields = entry.fields
    own = not entry.bank
    searched = [value for key, value in fields.items() if key not in _UNSEARCHED]
    searched += entry.shadowed.values()
    if entry.role in (Role.FACTS, Role.TOPIC):
        searched += (secrets.mask(t) for t in headings if not wording.section_kind(t))
    if not entry.text.startswith(entry.title.removesuffix("…")) and not shared:
        searched.append(entry.title)
    context = " ".join([terms("\n".join(searched)), shared])
    targets = [
        (key, target)
        for key in sorted(keys.LINKS & fields.keys())
        for target in keys.items(fields[key])
        if own
    ]
    targets = list(dict.fromkeys([*targets, *(_lookups(entry) if own else ())]))
    pieces, entry_gist = list(_divide(entry.text)), gist(entry.text)
    retired = any(key in fields for key in ("superseded-by", "forgotten", "obsolete-because"))
    is_unfiled = entry.role == Role.FACTS
    inferred = (
        urgency(entry.text) if is_unfiled else 0,
        links.index_line(entry.path, entry.text)[0] or None if is_unfiled else None,
    )
    for part, (text, lines_below) in enumerate(pieces):
        line = lines[-lines_below - 1 :][0] + 1 if part and lines else entry.line
        first, _, rest = (f"{entry.title}\n{text}" if part or is_page else text).partition("\n")
        words = f"{terms(first)} | {terms(rest)}"  # FTS5 skips the bar; ranking reads it
        columns = (
            part, len(pieces), entry.id, line, entry.role, entry.date, fields.get("time", ""),
            entry.type, entry.scope, fields.get("tags", ""), entry.status,
            entry.bank, own and keys.is_true(fields.get("pin")), own and "when" in fields,
            retired, wording.iso(fields.get("expires")) or None, *inferred,
            entry_gist, entry.title, _as_json([entry.stored, entry.derived]), text, digest,
        )  # fmt: skip
        words = " ".join([words, *extra_terms(text)])
        yield Passage(columns, f" {words} {context} ", [] if part else targets)


def _lookups(entry: Entry) -> Iterator[tuple[str, str]]:
    """What an entry is found by besides ids: its commands, its source, and names that may be an entity's."""
    for key, value in entry.stored.items():
        if key in keys.COMMANDS:
            yield keys.Lookup.COMMAND, " ".join(value.split())
        elif key == "source":
            yield keys.Lookup.SOURCE, value.casefold()
        elif (key not in keys.KNOWN or key == "owner") and key not in _UNSEARCHED:
            yield from ((keys.Lookup.NAME, name.casefold()) for name in keys.items(value) if len(name) < 80)
    for name in re.findall(r"\[\[([^][|#\n]{1,80})", entry.text) if "[[" in entry.text else ():
        yield keys.Lookup.NAME, name.strip().casefold()


def _divide(text: str) -> Iterator[tuple[str, int]]:
    """Passages, each with the lines below its first. A cut falls before a heading or a bullet if it can."""
    start, below = 0, text.count("\n")
    while len(text) - start > LONGEST_LESSON:
        window = text[start : start + LONGEST_LESSON]
        cuts = (window.rfind(gap) + 1 for gap in ("\n#", "\n\n**", "\n- ", "\n\n", "\n", ". ", "。", " "))
        length = next((cut for cut in cuts if cut > LONGEST_LESSON // 4), LONGEST_LESSON)
        yield window[:length].strip("\n "), below
        length += text.startswith("\n", start + length)  # the empty line between two paragraphs
        start, below = start + length, below - text.count("\n", start, start + length)
    yield text[start:].strip("\n "), below
