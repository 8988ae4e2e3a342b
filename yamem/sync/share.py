"""Shares a copy of a topic or an entry, without private details or signs of who wrote it."""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypedDict

from yamem.errors import YamemError
from yamem.markdown import edit, keys, wording
from yamem.markdown.dates import read_date
from yamem.markdown.document import Document
from yamem.markdown.entry import Entry
from yamem.markdown.fields import FieldLines, read_field
from yamem.markdown.front_matter import read_header
from yamem.markdown.kinds import Role
from yamem.markdown.outline import fenced_lines
from yamem.markdown.parse import parse
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.sanitizer.results import Doubt, Finding, FindingJson
from yamem.sanitizer.sanitizer import Sanitizer
from yamem.search import queries
from yamem.store import files, locate
from yamem.store.git import Git
from yamem.store.repository import Repository
from yamem.sync.banks import Bank, BankKind, find_bank, not_approved
from yamem.sync.leak_check import private_marks
from yamem.sync.private_terms import sanitizer_for
from yamem.sync.sync import one_at_a_time, sync_bank

#: The only fields that a shared copy keeps. Others could tell who wrote it, when or for whom.
_SHARED_FIELDS = frozenset({
    "type", "tags", "title", "description", "keywords", "certainty", "when", "problem", "conditions",
    "failed", "worked", "method", "criteria", "trigger", "reflex", "failure-signal", "notes",
})  # fmt: skip
#: Marks a shared copy, so that sharing again finds it. The value is a hash.
MARK = "share-id"
#: Matches comments and links to files, which a copy loses. Its `code` group matches code that only looks like
#: them, such as a code span or `rows[0](x)`, so that it can be kept.
_INWARD = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`{1,3})[^`\n].{0,500}?(?P=ticks)|\w\[[^\[\]\n]*\]\([^()\n./]*\))"
    r"|<!--(?s:.*?)(?:-->|\Z)|!?\[(?P<label>[^\[\]\n]*)\]\((?![a-z]+:|#)[^()\n]*\)"
    r"|^ {0,3}\[[^\[\]\n]+\]: (?![a-z]+:).*\n?",
    re.M,
)


class Draft(NamedTuple):
    """The copy as it would be written, for the person to approve."""

    #: The copy's path in the memory, if it goes to a bank; else just a file name.
    path: str
    text: str
    findings: list[Finding]
    #: Any of these in a file shows that it is an earlier share of the same note.
    marks: list[str]


class Shared(TypedDict):
    text: str
    findings: list[FindingJson]
    path: str
    #: The copy is in a bank's clone, and the next `yamem sync` sends it.
    pending: bool


def share(
    book: Notebook,
    reference: str,
    to: str | None,
    out: Path | None,
    terms: list[str],
    confirm: Callable[[str, str], bool],
    replaces: Callable[[Doubt], bool],
) -> Shared:
    if bool(to) == bool(out):
        raise YamemError("Share either to a bank or to a file.")
    bank = find_bank(book.store, to) if to else None
    if bank and bank.kind == BankKind.UNAPPROVED:
        raise not_approved(bank)
    if out and out.resolve().is_relative_to(book.store.root.resolve()):
        raise YamemError("That file is inside the memory. Name one outside it, or use a bank.")
    draft = _draft(book, reference, bank, sanitizer_for(book, terms), replaces)
    out = out / draft.path if out and out.is_dir() else out
    path = str(out or draft.path)
    if out:
        _refuse_other_file(out, draft)
    if not confirm(path, draft.text):
        raise YamemError("Not shared. Read the text, then agree, or pass `--yes` where there is no terminal.")
    if out:
        _refuse_other_file(out, draft)  # it may have appeared while the person was reading
        files.replace(out, draft.text.encode())
    else:
        with Transaction(book, "share") as tx:
            tx.write(draft.path, draft.text.encode())
    if bank and bank.kind == BankKind.FOLDER:
        with one_at_a_time(book.store):
            sync_bank(book, bank, push=True)
    pending = bool(bank and bank.kind in (BankKind.GIT, BankKind.SUBMODULE))
    findings = [finding.to_json() for finding in draft.findings]
    return Shared(text=draft.text, findings=findings, path=path, pending=pending)


def _draft(
    book: Notebook, reference: str, bank: Bank | None, sanitizer: Sanitizer, replaces: Callable[[Doubt], bool]
) -> Draft:
    target = book.resolve(reference)
    path = target if isinstance(target, str) else target.path
    source = book.store.read(path)
    if not source or (isinstance(target, str) and source.place.role != Role.TOPIC):
        raise YamemError(f"{path} is not a topic. Share a topic, or one entry by its id.")
    entry = None if isinstance(target, str) else target
    if source.place.private or keys.marked_private(source.header.fields) or (entry and entry.private):
        raise YamemError("That is private, and what is private never leaves.")
    doc = _one_entry(source, entry) if entry else _whole_topic(source)
    name = doc.title if entry else source.place.name
    decide = _asking_once(replaces)
    cleaned = sanitizer.sanitize(f"{name}\n{_without_provenance(doc.text)}", decide)
    name, _, text = cleaned.text.partition("\n")
    for _ in range(3):  # one replacement can reveal another finding, on which a push would fail
        text = sanitizer.sanitize(text, decide).text
    stem = wording.slug(re.sub(r"<[A-Z_]+_\d+>", " ", name), "note")
    stem = "note" if sanitizer.sanitize(stem, decide).findings else stem
    findings = [finding._replace(line=finding.line - 1) for finding in cleaned.findings]
    origins = _origins(book, source, entry) if entry else [path]
    marks = [_mark(project, origin) for project in _project_names(book) for origin in origins]
    copy = _earlier_copy(book, bank, marks) if bank else f"{stem}.md"
    if bank and not copy:
        taken = (book.store.root / f"{bank.path}/topics/{stem}.md").exists()  # by somebody else's note
        copy = f"{bank.path}/topics/{stem}{f'-{marks[0][:6]}' * taken}.md"
    marked = edit.set_header(parse(text, copy), {MARK: " ".join(marks[: 2 if entry else 1])})
    return Draft(copy, marked.text, findings, marks)


def _asking_once(replaces: Callable[[Doubt], bool]) -> Callable[[Doubt], bool]:
    answers: dict[str, bool] = {}

    def decide(doubt: Doubt) -> bool:
        if doubt.key not in answers:
            answers[doubt.key] = replaces(doubt)
        return answers[doubt.key]

    return decide


def _refuse_other_file(out: Path, draft: Draft) -> None:
    """Only an earlier share of the same note may be replaced, not even a file that quotes one."""
    if out.is_file():
        with out.open(encoding="utf-8-sig", errors="replace") as old:
            header = read_header(old.read(5000).splitlines())
        if set(header.fields.get(MARK, "").split()) & set(draft.marks):
            return
    if os.path.lexists(out):
        raise YamemError(f"{out} exists and is not an earlier share of this note. Name another file.")


def _without_provenance(text: str) -> str:
    """Drop fields, comments and links that tell the origin. Fenced code is kept, whatever it looks like."""
    if private_marks(text):
        raise YamemError("A part of that is marked private. Give the part a `##` section of its own first.")
    text = _without_links_and_comments(text)
    lines, code = text.split("\n"), fenced_lines(text)
    unquoted = [re.sub(r"^(?: *> ?)+", "", line) for line in lines]
    found = (read_field(unquoted, n, len(lines)) for n in range(len(lines)) if n not in code)
    drop = {n for field in found if field and _tells_origin(field) for n in field.span}
    kept: list[str] = []
    for n, line in enumerate(lines):
        widens_gap = not line and kept[-1:] == [""] and n not in code
        if n not in drop and not widens_gap:
            kept.append(line)
    return "\n".join(kept)


def _without_links_and_comments(text: str) -> str:
    code = fenced_lines(text)
    prose = "\n".join(" " * len(line) if n in code else line for n, line in enumerate(text.split("\n")))
    pieces, done = [], 0
    for found in _INWARD.finditer(prose):
        pieces += [text[done : found.start()], found["code"] or found["label"] or ""]
        done = found.end()
    return "".join(pieces) + text[done:]


def _tells_origin(field: FieldLines) -> bool:
    """Whether a `key: value` line tells the origin, unlike a step such as `Branch: cut one from main`."""
    if field.key in keys.DATES:
        return bool(read_date(field.value))
    if field.key in keys.LINKS | {"id", "branch", "scope"}:
        return all(" " not in item for item in keys.items(field.value))
    return field.key in ("source", "author", "agent", "session", "evidence", "owner", "secret")


def _one_entry(source: Document, entry: Entry) -> Document:
    block = source.block(entry.id)
    if not block:
        raise YamemError(f"[{entry.id}] has just been changed or moved. Look it up again.")
    fields = {key: value for key, value in block.entry.fields.items() if key in _SHARED_FIELDS}
    title = block.entry.title
    title = title.rpartition(" ")[0] if title.endswith("…") else title
    doc = edit.set_header(parse("", "topics/shared.md"), {"title": title})
    return edit.add(doc, block.entry.text, {key: value for key, value in fields.items() if key != "title"})[0]


def _whole_topic(source: Document) -> Document:
    withheld = [
        block
        for block in source.blocks
        if block.entry.private or block.entry.fields.keys() & {"superseded-by", "forgotten"}
    ]
    if len(withheld) == len(source.blocks):
        raise YamemError("That topic has nothing that may be shared.")
    drop = {
        *source.outline.hidden,
        *range(source.header.length),
        *(n for block in withheld for n in block.lines),
    }
    for run in source.field_runs:
        drop.update(n for field in run if field.key not in _SHARED_FIELDS for n in field.span)
    body = "\n".join(line for n, line in enumerate(source.lines) if n not in drop).strip()
    header = {key: value for key, value in source.header.fields.items() if key in _SHARED_FIELDS}
    return edit.set_header(parse(f"{body}\n", "topics/shared.md"), header)


def _origins(book: Notebook, source: Document, entry: Entry) -> list[str]:
    """The names under which an entry may have been shared before: its id, unique title and earlier ids."""
    ids = [entry.id]
    for id in ids:
        ids += (old.id for old in book.linking_to(id, "superseded-by") if old.id not in ids)
    if sum(other.title == entry.title for other in source.entries) < 2:
        ids.insert(1, f"{source.path}#{entry.title}")
    return ids


def _project_names(book: Notebook) -> list[str]:
    """Names that identify this project: its first commit, which all teammates have, and its folder."""
    first = Repository(book.store.project).first_commit()
    home = locate.main_worktree(book.store.project)
    return [*([f"{first} {Git(home).ask('rev-parse', '--show-prefix')}"] if first else []), str(home)]


def _mark(project: str, origin: str) -> str:
    digest = hashlib.sha256(f"{project}\n{origin}".encode()).digest()
    return "".join("abcdef"[byte % 6] for byte in digest[:16])  # letters only, so it is no secret


def _earlier_copy(book: Notebook, bank: Bank, marks: list[str]) -> str:
    folder = f"{bank.path}/topics/"
    for path, *_ in queries.readable_files(book.index, folder):
        head = (files.read_text(book.store.root, path) or "")[:5000]
        if any(mark in head for mark in marks):
            return path
    return ""
