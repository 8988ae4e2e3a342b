"""Finds and reports the notes that a sync leaves out, because they are too large or git ignores them."""

from collections.abc import Iterable
from pathlib import Path

from yamem.errors import YamemError
from yamem.markdown.entry import Level, Problem
from yamem.markdown.places import place_of, stays_local
from yamem.store import files, locate
from yamem.store.git import Git
from yamem.store.store import Store


def is_too_large(file: Path) -> bool:
    """Such a file is held back: no other clone would read it, and it would stay in the history."""
    return file.is_file() and file.stat().st_size > files.size_limit(file.name)


def refuse_too_large(done: str, paths: Iterable[str]) -> None:
    """Called after the rest has been synced."""
    if named := [f"{path} (over {files.size_limit(path):,} bytes)" for path in sorted(paths)]:
        raise YamemError(f"{done}, except {', '.join(named[:5])}. Split it, or move it out of the memory.")


def ignored_notes(store: Store) -> list[str]:
    """Shared notes that an ignore rule keeps out of git, such as a project's own rule for `tasks/`."""
    git = Git(store.root, own=locate.is_team_memory(store.root))
    listed = git.ask("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(icase)*.md")
    paths = (path for path in listed.split("\0") if path and "/." not in f"/{path}")
    return [path for path in paths if not stays_local(path) and not place_of(path).bank]


def about_ignored(store: Store) -> str:
    """Words to add to a sync's message."""
    if not (paths := ignored_notes(store)):
        return ""
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return f"; left out because git ignores them: {', '.join(paths[:3])}{more} (see `yamem check`)"


def problems(store: Store) -> list[Problem]:
    """A warning about ignored notes for each top-level folder that has any."""
    first_in_folder = {
        path.rpartition("/")[0].partition("/")[0]: path for path in reversed(ignored_notes(store))
    }
    message = "Git ignores this note, so no sync commits it"
    remedy = "If it should be shared, find the rule with `git check-ignore -v`, and add an exception with `!`"
    return [Problem(path, 1, Level.WARNING, message, remedy) for path in first_in_folder.values()]
