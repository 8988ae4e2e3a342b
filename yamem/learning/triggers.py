"""`when:` lines: words and globs that bring an entry up. They are matched, never run."""

from fnmatch import fnmatchcase

from yamem.entries import scopes
from yamem.entries.notebook import Notebook
from yamem.language import shell
from yamem.markdown import keys
from yamem.markdown.entry import Entry, Problem
from yamem.markdown.kinds import Level, Role
from yamem.search import queries, where


def matching(
    book: Notebook,
    prompt: str = "",
    command: str = "",
    paths: list[str] | None = None,
    stopping: bool = False,
) -> list[Entry]:
    """The owner's current entries whose trigger fits. Without `paths`, no path trigger does."""
    if not queries.count(book.index, where.HAS_TRIGGER):
        return []
    from yamem.language.terms import stems

    said = set(stems(prompt))
    steps = shell.steps(command)
    named = (word for step in steps for word in step if "/" in word or "." in word)
    touched = [] if paths is None else [*paths, *named]

    def fits(trigger: str) -> bool:
        kind, pattern = keys.split_trigger(trigger)
        if kind == "stop":
            return stopping
        if kind == "prompt":
            return bool(said and stems(pattern)) and said.issuperset(stems(pattern))
        if kind == "command":
            return any(_runs(shell.words(pattern), step) for step in steps)
        return kind == "path" and any(_is_at(path, pattern) for path in touched)

    return [
        entry
        for entry in book.current(where.HAS_TRIGGER, scope=scopes.reading_scope(book, None))
        if "retired" not in entry.fields
        and not _has_faded(entry)
        and any(map(fits, entry.fields["when"].splitlines()))
    ]


def _has_faded(entry: Entry) -> bool:
    if entry.role != Role.TRAITS:
        return False
    from yamem.learning.traits import WEAK, weight_of

    return weight_of(entry) < WEAK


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


def _runs(wanted: list[str], step: list[str]) -> bool:
    """Whether the command has the words in order. `git push --force` matches `git push origin --force`."""
    rest = iter(step)
    return bool(wanted) and all(
        any(_is_word(word.rstrip(";"), pattern) for word in rest) for pattern in wanted
    )


def _is_word(word: str, pattern: str) -> bool:
    program = shell.program_name(word)
    return any(fnmatchcase(form, pattern) for form in (word, program, word.partition("=")[0]))


def _is_at(path: str, glob: str) -> bool:
    path = "/" + path.casefold().replace("\\", "/").removeprefix("./")
    glob = glob.casefold().replace("\\", "/").removeprefix("./").strip("/")
    forms = {glob, glob.replace("**/", "")}
    return any(fnmatchcase(path, f"*/{form}{below}") for form in forms for below in ("", "/*"))
