"""One entry or file in full, a page at a time."""

import re
import shlex
from typing import Any, NamedTuple

from yamem import secrets
from yamem.budget import clip, one_line, pages
from yamem.errors import YamemError
from yamem.learning import skills
from yamem.markdown import keys
from yamem.markdown.entry import Entry, Role
from yamem.notes import display, relations, scopes
from yamem.notes.display import counted
from yamem.notes.freshness import assess, pair_up, remark
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.rows import masked
from yamem.session import past
from yamem.session.topic_map import folder_map
from yamem.store import files
from yamem.store.sessions import Event
from yamem.store.usage import record_use
from yamem.tasks import backlog

PAGE_BYTES = 8000


class Page(NamedTuple):
    #: The entry, or one that stands for the file. Its text is this page's part of the whole.
    entry: Entry
    page: int
    pages: int
    #: The page as the command prints it.
    text: str

    def to_json(self) -> dict[str, Any]:
        return self.entry.to_json() | {"page": self.page, "pages": self.pages}


def show(book: Notebook, reference: str, page: int) -> Page:
    entry, preface = _subject(book, reference)
    preface = clip(preface, PAGE_BYTES // 4)
    pieces = pages(entry.text, PAGE_BYTES - len(preface.encode()) - 300)
    if not 1 <= page <= len(pieces):
        raise YamemError(f"There is no page {page}: this has {len(pieces)}.")
    entry = entry.excerpt(pieces[page - 1], truncated=len(pieces) > 1)
    entry.fields = {key: clip(value, PAGE_BYTES // 8) for key, value in entry.fields.items()}
    if entry.role == Role.TOPIC and book.store.session_id:
        book.store.record(Event.OPENED, ids=re.findall(r"(?m) \[([^\s\[\]]+)\]$", entry.text))
    footer = f"Page {page} of {len(pieces)}." if entry.truncated else ""
    if page < len(pieces):
        footer += f" Next: `yamem show {shlex.quote(entry.id)} --page {page + 1}`."
    text = "\n\n".join(filter(None, [preface, entry.text.strip("\n"), footer]))
    return Page(entry, page, len(pieces), text)


def _subject(book: Notebook, reference: str) -> tuple[Entry, str]:
    """What is shown, and the lines above each of its pages."""
    scope, name = scopes.reading_scope(book, None), book.relative(reference.strip())
    if name.endswith("/") and (lines := folder_map(book, name.removeprefix("topics/"), scope)):
        return Entry(name, name, 1, name, "\n".join(lines), None, {}, Role.TOPIC), ""
    if path := _artefact(book, reference):
        return _file(book, path)
    holder = book.holder_of(reference)
    if not holder.by_id(name) and (conversation := past.shown(book, name.strip("[]"), scope, PAGE_BYTES)):
        return conversation, ""
    named = [(one, path) for one in book.sources for path in queries.topics_named(one.index, name)]
    if named and not holder.by_id(name):
        return _topic(
            [pair for pair in named if not pair[0].store.place(pair[1]).bank] or named, name, scope
        ), ""
    if isinstance(target := holder.resolve(reference), str):
        return _file(holder, target)
    record_use(book.store, [target.id])
    return _entry(holder, target)


def _topic(files: list[tuple[Notebook, str]], name: str, scope: str) -> Entry:
    """The notes of all the topics of one name, without their bookkeeping fields."""
    lines, seen = list[str](), set[str]()
    for source, path in files:
        store, doc = source.store, source.store.read(path)
        visible = {
            e.id: e for e in source.index.entries(where.path(path) & source.visible(scope).condition())
        }
        whole = {entry.id: entry.text for entry in masked(doc)} if doc else {}
        notes = [entry for entry in visible.values() if entry.id in whole and entry.id not in seen]
        seen.update(whole)
        assess(source, notes)
        skills.annotate(source, notes)
        for pair in pair_up(notes):
            remark(*pair)
        about = secrets.mask(one_line(doc.header.fields.get("description", ""))) if doc else ""
        lines.append(f"# {path}{about and f': {about}'}" if notes or not lines else "")
        for entry in notes:
            lines.append(
                display.bullet(
                    entry.excerpt(whole[entry.id], truncated=False), lead=display.box(entry), say=store.say
                )
            )
        if hidden := len(whole) - len(visible):
            lines.append(store.say("Not shown: {} retired or of other scopes.", hidden))
    return Entry(name, files[0][1], 1, name, "\n".join(filter(None, lines)), None, {}, Role.TOPIC)


def _artefact(book: Notebook, reference: str) -> str:
    """A file in a task's folder, which need not be Markdown."""
    path = book.relative(reference)
    is_artefact = book.store.place(path).role == Role.ARTEFACT and "/." not in path
    return path if is_artefact and files.inside(book.store.root, path).is_file() else ""


def _file(book: Notebook, path: str) -> tuple[Entry, str]:
    doc = book.store.read(path)
    if not doc:
        raise YamemError(f"{path} has just been moved or deleted.")
    hide, focused = secrets.masker(doc.text), keys.dimensions(scopes.reading_scope(book, None))
    foreign = [block for block in doc.blocks if not keys.in_scope(block.entry.scope, focused)]
    left_out = {n for block in foreign for n in block.lines}
    ends = ["\n" if ending else "" for ending in doc.endings]
    text = "".join(line + ends[n] for n, line in enumerate(doc.lines) if n not in left_out)
    fields = {key: hide(value) for key, value in doc.header.fields.items()}
    whole = Entry(path, path, 1, hide(doc.title), hide(text), None, fields, doc.place.role)
    whole = whole.excerpt(whole.text + _pointing_here(book, whole), truncated=False)
    entries = [e for e in book.index.entries(where.path(path)) if keys.in_scope(e.scope, focused)]
    assess(book, entries)
    place = doc.place
    cautions = [
        f"Line {entry.line} [{entry.id}] is {label}. {reason}".strip()
        for entry in entries
        for label, reason in entry.labels.items()
    ]
    if foreign:
        cautions.insert(
            0, f"Not shown: {counted(len(foreign), 'entry')} of other scopes (`yamem focus push all`)."
        )
    return whole, "\n".join([path + (f" (bank {place.bank})" if place.bank else ""), *cautions])


def _entry(book: Notebook, found: Entry) -> tuple[Entry, str]:
    doc = book.store.read(found.path)
    same = [entry for entry in masked(doc) if entry.id == found.id] if doc else []
    entry = min(same, key=lambda entry: abs(entry.line - found.line), default=found)
    assess(book, [entry])
    skills.annotate(book, [entry])
    about = [f"{entry.title} [{entry.id}]", f"{entry.path}:{entry.line} · {entry.date or 'undated'}"]
    about += (f"{label}. {reason}".strip() for label, reason in entry.labels.items())
    pairs = (*entry.fields.items(), *entry.shadowed.items())
    fields = [f"- {key}: {value}".replace("\n", "\n  ") for key, value in pairs if key != "id"]
    text = entry.text
    # Fields too long for the head of a page go into the paged text, where nothing is cut.
    if sum(len(line.encode()) for line in fields) > PAGE_BYTES // 8:
        text, fields = "\n".join([text, "", *fields]), []
    text += _history(book, entry) + (_task_folder(book, entry) if entry.is_task else "")
    return entry.excerpt(text, truncated=False), "\n".join(about + fields)


def _history(book: Notebook, entry: Entry) -> str:
    lines = [f"- Supersedes [{old.id}]: {old.title}" for old in book.linking_to(entry.id, "superseded-by")]
    for event in book.linking_to(entry.id, "of")[-10:]:
        kind = (
            f" ({'observed' if skills.is_observed(event) else 'reported'})"
            if "result" in event.fields
            else ""
        )
        lines.append(f"- {event.date}: {event.title}{kind}")
    return ("\n\nHistory:\n" + "\n".join(lines) if lines else "") + _pointing_here(book, entry)


def _pointing_here(book: Notebook, entry: Entry) -> str:
    visible = book.visible(scopes.reading_scope(book, None)).condition()
    lines = [f"- {other.title} [{other.id}]" for other in relations.pointing_to(book, entry, visible)]
    return "\n\nPoints to it:\n" + "\n".join(lines) if lines else ""


def _task_folder(book: Notebook, task: Entry) -> str:
    """What it takes to resume a task cold: its files, and its journal with the latest first."""
    folder = backlog.folder_of(book, task)
    if not folder or not (top := files.inside(book.store.root, folder)).is_dir():
        return ""
    names = sorted(
        f"{folder}/{file.relative_to(top).as_posix()}" for file in top.rglob("[!.]*") if file.is_file()
    )
    lines = ["", "", f"Files (`yamem show PATH`): {secrets.mask(', '.join(names))}"]
    if journal := book.store.read(f"{folder}/journal.md"):
        lines += ["", "Journal, latest first:"]
        for note in reversed(masked(journal)):
            when = " ".join(filter(None, [note.date, note.fields.get("time"), note.type]))
            step = f"\nnext: {note.fields['next']}" if "next" in note.fields else ""
            lines.append(f"- {when}: {note.text}{step}".replace("\n", "\n  "))
    return "\n".join(lines)
