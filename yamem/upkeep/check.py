"""Everything that is wrong in a memory, each with its file, line and remedy."""

import html
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown import keys, links, task_file
from yamem.markdown.document import Document
from yamem.markdown.entry import DoubtedNote, Entry, EntryType, Form, Level, Problem, Role
from yamem.markdown.fields import read_run
from yamem.markdown.places import LOCAL_FOLDERS, in_private_folder
from yamem.notes import declared_settings
from yamem.notes.arguments import fault_in
from yamem.notes.conflict_copies import conflict_copies
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.session.recall import Search, recall
from yamem.store import files
from yamem.store.settings import CONFIG, FORMAT
from yamem.store.sources import outside_globs
from yamem.sync import held_back
from yamem.sync.sync import unshared_findings

#: Keys that a sentence may start with by chance.
_PROSE_KEYS = ("certainty", "when", "weight")
DEPTH = 5


def check(book: Notebook) -> list[Problem]:
    from yamem.upkeep.foreign_headers import foreign_readings  # its libraries would slow every command

    store = book.store
    problems = [*store.config.problems, *book.index.unreadable(), *declared_settings.settings(book)[1]]
    problems += outside_globs(store)
    if store.settings.format > FORMAT:
        message = f"Format {store.settings.format} is newer than this yamem, which can only read it"
        problems.append(Problem(CONFIG, 1, Level.ERROR, message, "Upgrade yamem"))
    titles = {file.path: [file.title] for file in queries.readable_files(book.index)}
    ids, known = queries.tally(book.index, "id", where.OWN), set(queries.tally(book.index, "id"))
    wiki_links: list[tuple[str, int, str]] = []
    for path in titles:
        if not (doc := store.read(path)):
            continue
        titles[path].append(doc.header.fields.get("name", ""))
        targets = list(_links_in(doc))
        wiki_links += ((path, line, name) for line, name, wiki in targets if wiki)
        found = [*doc.problems, *_fields(doc, known, ids), *_links(book, doc, targets), *_habits(doc)]
        found += (*_reach(doc), *foreign_readings(doc))
        hide = secrets.masker(doc.text) if found else str
        # A bank is other people's to mend, and must not fail this project's CI.
        problems += (
            p._replace(message=hide(p.message), level=Level.WARNING if doc.place.bank else p.level)
            for p in found
        )
        problems += secrets_in(path, doc.text)
    attachments = (
        {path.rpartition("/")[2] for path in files.all_files(store.root, LOCAL_FOLDERS[:1])}
        if wiki_links
        else set()
    )
    for path, line, name in wiki_links:
        if (
            not links.wiki_target(name, titles)
            and name not in known
            and name.rpartition("/")[2] not in attachments
            and not _is_live(book, path, name)
        ):
            message = secrets.mask(f"No note is called [[{name}]]")
            problems.append(
                Problem(path, line, Level.WARNING, message, "Correct the name, or write the note")
            )
    problems += (copy.problem() for copy in conflict_copies(book))
    problems += held_back.problems(store)
    if not any(problem.level == Level.ERROR for problem in store.config.problems):
        problems += unshared_findings(book)
    for probe in failing_probes(book):
        message = f"The probe [{probe.id}] does not find the entry that it expects"
        problems.append(
            Problem(
                probe.path, probe.line, Level.ERROR, message, "Give that entry `aliases`, or correct `expect`"
            )
        )
    return sorted({*problems, *_doubts(book)})


def secrets_in(path: str, text: str) -> Iterator[Problem]:
    for secret in secrets.find_secrets(text):
        line = text.count("\n", 0, secret.start) + 1
        remedy = "Change it, delete it here, and note only where it is kept: `secret: env:NAME`"
        yield Problem(path, line, Level.ERROR, f"A secret ({secret.kind}) is written here", remedy)


def field_lines(doc: Document) -> Iterator[tuple[str, str, int]]:
    """Every field as typed, with its line."""
    for key, span in doc.header.spans.items():
        yield key, doc.header.fields.get(key, ""), span.start + 1
    runs = [*(block.run for block in doc.blocks), *doc.heading_runs.values()]
    yield from {(field.key, field.value, field.span.start + 1) for run in runs for field in run}


def _fields(doc: Document, known: set[str], ids: Counter[str]) -> Iterator[Problem]:
    for key, value, line in field_lines(doc):
        if value and (fault := fault_in(task_file.our_key(key), value)):
            yield Problem(doc.path, line, Level.WARNING if key in _PROSE_KEYS else Level.ERROR, *fault)
        for target in keys.items(value) if key in keys.LINKS - {"expect"} else ():
            if target not in known:
                # An outcome may be about a bank's entry, which its owners can change.
                level = Level.WARNING if key == "of" else Level.ERROR
                message = f"`{key}` names the id {target}, which no entry has"
                yield Problem(doc.path, line, level, message, "Correct the id or remove the field")
        if key == "id" and ids[value] > 1:
            message = f"The id {value} is used more than once"
            yield Problem(
                doc.path,
                line,
                Level.ERROR,
                message,
                "After a merge, run `yamem sync`; else give one of them another",
            )
        if key == "private" and keys.is_true(value) and not doc.place.private:
            message = "This is marked private, but git shares the file"
            yield Problem(doc.path, line, Level.WARNING, message, "Move it with `yamem set ID private=true`")
        if key == "scope" and "" in keys.dimensions(value):
            message = f"`scope: {value}` names no dimension"
            yield Problem(doc.path, line, Level.WARNING, message, "Write it as client/acme or env/prod")


def _links_in(doc: Document) -> Iterator[tuple[int, str, bool]]:
    """Without those in indented code, which is any indented line that is in no list item or paragraph."""
    prose = {n for span in (*doc.outline.bullets, *doc.outline.paragraphs) for n in span}
    for link in links.find_links(doc.text):
        if link[0] - 1 in prose or not doc.lines[link[0] - 1].startswith(("    ", "\t")):
            yield link


def _links(book: Notebook, doc: Document, targets: list[tuple[int, str, bool]]) -> Iterator[Problem]:
    linked = set()
    for line, target, wiki in targets:
        path = links.resolve(doc.path, target)
        linked.add(path)
        leaves = path.startswith("../")
        if not wiki and not (leaves and doc.place.bank) and not _is_live(book, doc.path, target):
            # What is outside the memory, or private, may exist on another machine.
            level = Level.WARNING if leaves or in_private_folder(path) else Level.ERROR
            yield Problem(doc.path, line, level, f"The link to {target} is dead", "Correct or remove it")
    folder = doc.path[: doc.path.rfind("/") + 1]
    if doc.place.role == Role.FACTS and any(path.rpartition("/")[0] == folder.rstrip("/") for path in linked):
        siblings = queries.readable_files(book.index, folder)
        for path in sorted(
            {f.path for f in siblings if f.role == Role.TOPIC and f.name != "README"} - linked
        ):
            message = f"{doc.path} is an index of notes, but does not list this one"
            yield Problem(path, 1, Level.WARNING, message, "Add a link; yamem reads the note either way")


def _is_live(book: Notebook, source: str, target: str) -> bool:
    """Editors and git hosts also follow `a.py:12`, `Page` for Page.md, and paths from the project's top."""
    target = re.sub(r"(?::\d+(?:-\d+)?)+$", "", html.unescape(target).replace("\\", "/"))
    names = {
        unicodedata.normalize(form, target) + suffix for form in ("NFC", "NFD") for suffix in ("", ".md")
    }
    store = book.store
    return any(
        os.path.exists(store.root / links.resolve(source, name)) or os.path.exists(store.project / name)
        for name in names
    )


def _habits(doc: Document) -> Iterator[Problem]:
    """Things that read well enough, but probably not as their writer meant."""
    for line, text in enumerate(doc.lines, 1):
        if re.search(r"\b[A-Za-z]:(?:\\[\w .-]*)*[\t\a\b\f\v]\w", text):
            message = "This looks like a Windows path in which `\\t` became a tab"
            yield Problem(doc.path, line, Level.WARNING, message, "Type the path again, in backticks")
    for entry in doc.entries:
        if "sample" in entry.fields:
            yield Problem(doc.path, entry.line, Level.WARNING, "A template's sample", "Delete it")
    bullets = [block.entry for block in doc.blocks if block.form == Form.BULLET]
    if doc.place.role == Role.BACKLOG and (plain := [entry for entry in bullets if not entry.is_task]):
        what = "No checkbox tasks were found" if plain == bullets else "With no checkbox, this is no task"
        message = f"{what}; the text can still be recalled"
        yield Problem(doc.path, plain[0].line, Level.WARNING, message, "Write each task as `- [ ] …`")
    if doc.place.day and not any(entry.date for entry in doc.entries) and doc.entries:
        yield Problem(doc.path, 1, Level.ERROR, "The file's name is no real date", "Rename it")
    try:
        files.check_name(doc.path)
    except YamemError:
        yield Problem(doc.path, 1, Level.WARNING, "Windows cannot check out this name", "Rename the file")


def _reach(doc: Document) -> Iterator[Problem]:
    """A `scope` or `private` that does not keep the text where its writer thinks."""
    for run in (*doc.heading_runs.values(), *(block.run for block in doc.blocks)):
        scopes = [field for field in run if field.key == "scope"]
        if any(keys.dimensions(a.value).keys() & keys.dimensions(b.value) for a, b in pairwise(scopes)):
            message = "`scope` is given twice, so the text shows under both"
            yield Problem(doc.path, scopes[1].span.start + 1, Level.WARNING, message, "Keep the right one")
    for heading in doc.outline.headings:
        if heading.span.start not in doc.heading_runs:
            below = (n for n in range(heading.span.stop, len(doc.lines)) if doc.lines[n].strip())
            for field in read_run(doc.lines, next(below, len(doc.lines)), len(doc.lines)):
                if field.key in ("scope", "private"):
                    message = f"Under a subheading, `{field.key}` is only text"
                    yield Problem(
                        doc.path, field.span.start + 1, Level.WARNING, message, "Make it a `##` heading"
                    )


def _doubts(book: Notebook) -> Iterator[Problem]:
    entries = book.index.entries(where.OWN & ~where.RETIRED & ~where.role(Role.ARCHIVE))
    assess(book, entries)
    remedies = {
        "CHANGED": "Supersede it, or give new evidence with `yamem verify`",
        "STALE": "Check it, then run `yamem verify`",
        "CONTRADICTED": "Supersede or forget the wrong one",
        "HISTORICAL": "Renew `expires`, or run `yamem forget`",
    }
    for entry in entries:
        for label in remedies.keys() & entry.labels.keys():
            message = f"[{entry.id}] is {label.lower()}. {entry.labels[label].rstrip('.')}"
            yield DoubtedNote(entry.path, entry.line, Level.WARNING, message, remedies[label])


def failing_probes(book: Notebook) -> list[Entry]:
    """A probe that only has a `task` is for `yamem loop trial`, and asks nothing of the search."""
    probes = book.current(where.type(EntryType.PROBE))
    return [p for p in probes if ("expect" in p.fields or "task" not in p.fields) and not _passes(book, p)]


def _passes(book: Notebook, probe: Entry) -> bool:
    found = {hit.id for hit in recall(book, Search(probe.text, book.visible(probe.scope), DEPTH, 10**6)).hits}
    for id in list(found):  # an entry's successor answers for it
        found.update(old.id for old in book.linking_to(id, "superseded-by"))
    try:
        expected = {book.find(target).id for target in keys.items(probe.fields.get("expect"))}
    except YamemError:
        return False
    return bool(expected) and expected <= found
