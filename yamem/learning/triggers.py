"""`when:` lines: words and globs that bring an entry up. They are matched, never run."""

from collections.abc import Sequence

from yamem.learning.traits import WEAK, weight_of
from yamem.markdown import keys
from yamem.markdown.entry import Entry, Level, Problem, Role
from yamem.notes import scopes
from yamem.notes.notebook import Notebook
from yamem.search import queries, shell, where
from yamem.search.terms import stems


def matching(
    book: Notebook, prompt: str = "", command: str = "", paths: Sequence[str] = (), stopping: bool = False
) -> list[Entry]:
    """The owner's current entries whose trigger fits."""
    if not queries.count(book.index, where.HAS_TRIGGER):
        return []
    said = set(stems(prompt))
    steps = shell.steps(command)

    def fits(trigger: str) -> bool:
        kind, pattern = keys.split_trigger(trigger)
        if kind == "stop":
            return stopping
        if kind == "prompt":
            return bool(said and stems(pattern)) and said.issuperset(stems(pattern))
        if kind == "command":
            return shell.runs(pattern, steps)
        return kind == "path" and any(shell.is_at(path, pattern) for path in paths)

    return [
        entry
        for entry in book.current(where.HAS_TRIGGER, scope=scopes.reading_scope(book, None))
        if "retired" not in entry.fields
        and not _has_faded(entry)
        and any(map(fits, entry.fields["when"].splitlines()))
    ]


def _has_faded(entry: Entry) -> bool:
    return entry.role == Role.TRAITS and weight_of(entry) < WEAK


def unreadable(book: Notebook, scope: str) -> list[Problem]:
    """`when` lines that can never fire, so that nobody relies on a guard that is off."""
    return [
        Problem(
            entry.path,
            entry.line,
            Level.WARNING,
            f"`when: {line}` cannot be read, so the trigger or guard of [{entry.id}] is off",
            "Write `command WORDS`, `path GLOB`, `prompt WORDS` or `stop`",
        )
        for entry in book.current(where.HAS_TRIGGER & ~where.role(Role.ARCHIVE), scope)
        for line in entry.fields["when"].splitlines()
        if not keys.split_trigger(line)[0] and not keys.never_fires(line) and "retired" not in entry.fields
    ]
