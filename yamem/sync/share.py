"""Shares a copy of a topic or an entry, without private details or signs of who wrote it."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from yamem.budget import one_line
from yamem.errors import YamemError
from yamem.markdown import edit, keys, wording
from yamem.markdown.document import Document
from yamem.markdown.entry import Entry, Role
from yamem.markdown.front_matter import read_header
from yamem.markdown.parse import parse
from yamem.markdown.places import without_branch
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.sanitizer.rules import Doubt, Finding
from yamem.sanitizer.sanitizer import hide_pieces
from yamem.search import queries
from yamem.store import files, history, locate
from yamem.store.git import Git
from yamem.store.repository import Repository
from yamem.store.settings import user_config
from yamem.sync.banks import Bank, BankKind, find_bank, not_approved
from yamem.sync.private_terms import sanitizer_for
from yamem.sync.shared_text import (
    heading_of,
    one_entry,
    whole_topic,
    with_cut_headings,
    without_cut_headings,
    without_provenance,
)
from yamem.sync.sync import one_at_a_time, sync_bank

#: Marks a shared copy, so that sharing again finds it. The value is a hash.
MARK = "share-id"
#: The key under which a copy has a mark of its own text, so that a later edit of it is noticed.
TEXT_MARK = "share-text-id"


class Draft(NamedTuple):
    """The copy as it would be written, for the person to approve."""

    #: The copy's path in the memory, if it goes to a bank; else just a file name.
    path: str
    text: str
    findings: list[Finding]
    #: Any of these in a file shows that it is an earlier share of the same note.
    marks: list[str]
    #: The earlier copy. It has another path if its name holds a word that is now hidden.
    replaces: str
    origin: str
    #: What the person and the second reader have said of it, for the next time.
    answers: dict[str, Any]


class Shared(TypedDict):
    text: str
    findings: list[dict[str, object]]
    path: str
    #: The copy is in a bank's clone, and the next `yamem sync` sends it.
    pending: bool


class Review(NamedTuple):
    """Who decides what the copy says, apart from the sanitizer."""

    terms: list[str]
    #: `title` and `description`, if they are given.
    header: keys.Fields
    is_private: Callable[[Doubt], bool] | None
    #: Gets the sanitized text, and names more pieces to hide.
    second_reader: Callable[[str], list[str]] | None
    confirm: Callable[[str, str], bool]
    #: Leave out what was answered when the note was last shared.
    afresh: bool


def share(
    book: Notebook, reference: str, to: str | None, out: Path | None, review: Review, send: bool
) -> Shared:
    if bool(to) == bool(out):
        raise YamemError("Share either to a bank or to a file.")
    if user_config().get("share_via") and not review.second_reader:
        raise YamemError("Not shared: your config's `share_via` asks for a second reader.")
    bank = find_bank(book.store, to) if to else None
    if bank and bank.kind == BankKind.UNAPPROVED:
        raise not_approved(bank)
    if out and out.resolve().is_relative_to(book.store.root.resolve()):
        raise YamemError("That file is inside the memory. Name one outside it, or use a bank.")
    draft = _draft(book, reference, bank, review)
    out = out / draft.path if out and out.is_dir() else out
    path = str(out or draft.path)
    if out:
        _refuse_other_file(out, draft)
    if not review.confirm(path, draft.text):
        raise YamemError("Not shared. Read the text, then agree, or pass `--yes` where there is no terminal.")
    if out:
        _refuse_other_file(out, draft)  # it may have appeared while the person was reading
        files.replace(out, draft.text.encode())
    else:
        with Transaction(book, "share") as tx:
            tx.write(draft.replaces or draft.path, None)
            tx.write(draft.path, draft.text.encode())
    if any(draft.answers.values()) or review.afresh:
        files.replace(
            file := history.private_file(book.store, _answers_path(draft.origin)),
            json.dumps(draft.answers).encode(),
        )
        book.notices.append(f"Your answers are kept for this note alone, in {file}. `--afresh` ignores them.")
    pending = bool(bank and bank.kind in (BankKind.GIT, BankKind.SUBMODULE))
    if bank and (bank.kind == BankKind.FOLDER or (pending and send)):
        # A clone keeps the copy until its remote can be reached.
        with contextlib.suppress(*(YamemError,) * pending), one_at_a_time(book.store):
            sync_bank(book, bank, push=True)
            pending = False
    findings = [finding.to_json() for finding in draft.findings]
    return Shared(text=draft.text, findings=findings, path=path, pending=pending)


def _answers_path(origin: str) -> str:
    return f"{history.SHARES}/{_mark('', origin)}.json"


def _draft(book: Notebook, reference: str, bank: Bank | None, review: Review) -> Draft:
    target = book.resolve(reference)
    path = target if isinstance(target, str) else target.path
    source = book.store.read(path)
    if not source or (isinstance(target, str) and source.place.role != Role.TOPIC):
        raise YamemError(f"{path} is not a topic. Share a topic, or one entry by its id.")
    entry = None if isinstance(target, str) else target
    if source.place.private or keys.marked_private(source.header.fields) or (entry and entry.private):
        raise YamemError("That is private, and what is private never leaves.")
    origins = _origins(book, source, entry) if entry else [path]
    kept = (history.text_of(book.store.history_folder / _answers_path(origin)) for origin in origins)
    earlier = {} if review.afresh else json.loads(next(filter(None, kept), "{}"))
    terms, header = (
        sorted({*earlier.get("terms", ()), *review.terms}),
        earlier.get("header", {}) | review.header,
    )
    doc = edit.set_header(
        one_entry(source, entry) if entry else whole_topic(_with_parts(book, source)), header
    )
    doc = without_cut_headings(doc)
    sanitizer, doubts = sanitizer_for(book, terms), dict[str, bool]()

    def decide(doubt: Doubt) -> bool:
        if doubt.key not in doubts:
            doubt = doubt._replace(earlier=earlier.get("doubts", {}).get(doubt.key))
            doubts[doubt.key] = review.is_private(doubt) if review.is_private else doubt.earlier is not False
        return doubts[doubt.key]

    original = (
        f"{doc.title if entry or 'title' in header else source.place.name}\n{without_provenance(doc.text)}"
    )
    text = (cleaned := sanitizer.sanitize(original, decide)).text
    for _ in range(3):  # one replacement can reveal another finding, on which a push would fail
        text = sanitizer.sanitize(text, decide).text
    text = hide_pieces(text, pieces := list(earlier.get("pieces", ())))
    if review.second_reader:
        text = hide_pieces(text, named := review.second_reader(text))
        pieces += named
    hidden = _latin_words(original) - _latin_words(text)
    name, _, text = text.partition("\n")
    doc = with_cut_headings(parse(text, "topics/shared.md"))
    if entry:
        short = {key: value for key, value in heading_of(doc.header.fields).items() if key not in header}
        doc, name = edit.set_header(doc, short), short.get("title", name)
    stem = wording.slug(re.sub(r"<[A-Z_]+_\d+>", " ", name), "note")
    marks = [_mark(project, origin) for project in _project_names(book) for origin in origins]
    before = _earlier_copy(book, bank, marks) if bank else ""
    if before and not review.afresh:
        _refuse_edited_copy(book, before)
    copy = before if hidden.isdisjoint(_latin_words(Path(before).stem)) else ""
    if not copy:
        copy = _free_path(book, bank, stem) if bank else f"{stem}.md"
    marked = edit.set_header(doc, {MARK: " ".join(marks[: 2 if entry else 1]), TEXT_MARK: _text_mark(doc)})
    findings = [finding._replace(line=finding.line - 1) for finding in cleaned.findings]
    answered = doubts if review.is_private else earlier.get("doubts", {})
    answers = {"terms": terms, "header": header, "pieces": pieces, "doubts": answered}
    return Draft(copy, marked.text, findings, marks, before, origins[0], answers)


def _latin_words(text: str) -> set[str]:
    return {wording.slug(word, "") for word in re.findall(r"[^\W_]+", text)}


def _refuse_other_file(out: Path, draft: Draft) -> None:
    """Only an earlier share of the same note may be replaced, not even a file that quotes one."""
    if out.is_file():
        with out.open(encoding="utf-8-sig", errors="replace") as old:
            header = read_header(old.read(5000).splitlines())
        if set(header.fields.get(MARK, "").split()) & set(draft.marks):
            return
    if os.path.lexists(out):
        raise YamemError(f"{out} exists and is not an earlier share of this note. Name another file.")


def _free_path(book: Notebook, bank: Bank, stem: str) -> str:
    paths = (f"{bank.path}/topics/{stem}{f'-{n}' * (n > 1)}.md" for n in count(1))
    return next(path for path in paths if not (book.store.root / path).exists())


def _text_mark(copy: Document) -> str:
    header = sorted(pair for pair in copy.header.fields.items() if pair[0] not in (MARK, TEXT_MARK))
    return _mark(str(header), one_line(" ".join(copy.lines[copy.header.length :])))


def _refuse_edited_copy(book: Notebook, path: str) -> None:
    copy = book.store.read(path)
    if copy and copy.header.fields.get(TEXT_MARK) not in (None, _text_mark(copy)):
        raise YamemError(
            f"Not shared: {path} was edited since, and that would be lost. To replace it, share afresh."
        )


def _with_parts(book: Notebook, topic: Document) -> Document:
    """The topic, followed by what was added to it in the files of branches and months."""
    paths = (
        path for path in book.files_called(topic.place.name) if without_branch(path) == topic.path != path
    )
    parts = (
        part for part in map(book.store.read, paths) if part and not keys.marked_private(part.header.fields)
    )
    added = ("\n".join(part.lines[part.header.length :]) + "\n" for part in parts)
    return parse("\n".join([topic.text, *added]), topic.path, topic.place)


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
