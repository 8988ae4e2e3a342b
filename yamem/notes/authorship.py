"""Names the authors of entries, and finds those that git has seen change."""

from itertools import islice

from yamem.budget import one_line
from yamem.markdown.entry import Entry, Role
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.store import files
from yamem.store.authors import Authors

#: Each file takes a run of git the first time, so one answer names the authors of only so many.
MOST_FILES = 6
MOST_COMPARED_FILES = 100


def name_authors(book: Notebook, entries: list[Entry]) -> None:
    """Where several people write, give each entry its `by`: from its `author` field, or else from git."""
    own = [
        entry
        for entry in entries
        if not (entry.source or entry.bank or entry.private or entry.path[0] == ".")
    ]
    if not own:
        return
    authors, typed = Authors(book.store), {entry.fields.get("author") for entry in own} - {None}
    if not (authors.several or len(typed) > 1):
        return
    paths = list(dict.fromkeys(entry.path for entry in own if "author" not in entry.fields))[:MOST_FILES]
    for entry in own:
        name = entry.fields.get("author")
        if not name and entry.path in paths and authors.several:
            name = authors.of_line(entry.path, entry.line).author
        if name:
            entry.derive({"by": name})


def teammates_changes(book: Notebook) -> list[Entry]:
    """The notes and tasks that others have added or reworded since this was last asked."""
    store, authors = book.store, Authors(book.store)
    if (seen := store.read_local("seen-commit")) == authors.head:
        return []
    store.write_local("seen-commit", authors.head)
    if not (seen.isalnum() and authors.several):
        return []
    commits, found = set(authors.ask("rev-list", f"{seen}..HEAD").split()), []
    for entry in _entries_in(
        book, authors.ask("diff", "--name-only", "--relative", seen, "HEAD"), MOST_FILES
    ):
        written = authors.of_line(entry.path, entry.line)
        if written.commit in commits and written.author != authors.me:
            entry.derive({"by": written.author})
            found.append(entry)
    return found


def edited_since(book: Notebook, day: str) -> set[str]:
    """The ids of the entries whose first line git did not have before that day. To move is not to edit."""
    ask = Authors(book.store).ask
    if not (before := ask("rev-list", "-1", "--first-parent", f"--before={day} 00:00", "HEAD")):
        return {entry.id for entry in _entries_in(book, ask("ls-files"), MOST_COMPARED_FILES)}
    compare = ("diff", "--no-renames", "--no-color", "--no-ext-diff", "--relative", before)
    entries = _entries_in(book, ask(*compare, "--name-only"), MOST_COMPARED_FILES)
    lines = {
        path: (files.read_text(book.store.root, path) or "").split("\n") for path in {e.path for e in entries}
    }
    diff = ask(*compare, "-U0", "--", *lines).split("\n") if lines else []
    added, removed = ({one_line(line[1:]) for line in diff if line.startswith(sign)} for sign in "+-")
    new = added - removed
    return {e.id for e in entries if one_line("".join(lines[e.path][e.line - 1 : e.line])) in new}


def _entries_in(book: Notebook, listed: str, most_files: int) -> list[Entry]:
    lasting = (Role.FACTS, Role.BACKLOG, Role.TOPIC, Role.TRAITS, Role.TASK)
    paths = (
        p
        for p in dict.fromkeys(listed.splitlines())
        if p.endswith(".md") and book.store.place(p).role in lasting
    )
    return [
        entry
        for path in islice(paths, most_files)
        for entry in book.current(where.path(path), book.store.session.scope)
    ]
