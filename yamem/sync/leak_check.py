"""The checks before a commit or a push: secrets, private details and mass deletions."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from yamem import merge, secrets
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.fields import read_field
from yamem.markdown.front_matter import read_header
from yamem.markdown.outline import fenced_lines
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.store.git import Git
from yamem.sync import git_objects

#: Returns the line, kind and value of each thing in a text that must not be published.
Scanner = Callable[[str], list[tuple[int, str, str]]]
#: Deleting fewer entries than this is ordinary editing, however small the memory is.
MASS_DELETION = 4


class Leak(NamedTuple):
    kind: str
    #: A file's path, or words for a place that is no file.
    where: str
    #: 0 if the finding is in a file's name or a commit message.
    line: int = 0

    def __str__(self) -> str:
        return f"{self.kind} in {self.where}" + (f":{self.line}" if self.line else "")


class MassDeletion(YamemError):
    """A sync that needs the person's yes."""


def scan_for_secrets(text: str) -> list[tuple[int, str, str]]:
    found = secrets.find_secrets(text)
    return [(text.count("\n", 0, s.start) + 1, "secret", text[s.start : s.end]) for s in found]


def private_marks(text: str) -> list[tuple[int, str]]:
    """The number of each line that marks something private, outside code fences, and the text above it."""
    if "private" not in text.lower():
        return []
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    header, code = read_header(lines), fenced_lines("\n".join(lines))
    marks, above = [], ""
    for n, line in enumerate(lines):
        if "private" in line.lower() and n not in code:
            in_header = n < header.length and keys.marked_private(header.fields)
            if in_header or _is_private_mark(lines, n):
                marks.append((n + 1, above))
        above = line.strip() or above
    return marks


def _is_private_mark(lines: list[str], at: int) -> bool:
    """In any spelling that the parser reads as a field, and in looser ones, such as inside a quote."""
    field = read_field(lines, at, len(lines))
    if field and keys.marked_private({field.key: field.value}):
        return True
    loose = re.match(r"(?i)[\s>]*(?:[-*+] +)?\**private\**::?\** *(\S+)", lines[at])
    return bool(loose and keys.is_true(loose[1].strip("`\"'")))


def as_text(data: bytes | None) -> str:
    """Decode any bytes for scanning. Dropping the zero bytes makes ASCII in a UTF-16 file readable."""
    return (data or b"").replace(b"\0", b"").decode(errors="replace")


def leaks_in(scan: Scanner, files: merge.Files, public: merge.Files | None = None) -> Iterator[Leak]:
    """Findings in `files`, except those that `public`, the remote's version of them, already has.

    `public` is None for a commit that yamem will not push.
    """
    for path, data in files.items():
        known = None if public is None else public.get(path)
        if data is None or data == known:
            continue
        name, text, published = secrets.mask(path), as_text(data), as_text(known)
        if known is None:
            yield from (Leak(kind, name) for _, kind, _ in scan(path))
        if public is not None:
            yield from newly_private({path: data}, public)
        # A bank refuses files that are not text, because the sanitizer cannot check them.
        if scan is not scan_for_secrets and not merge.is_text(data):
            yield Leak("bytes that are not UTF-8 text", name, 1)
        said = {value for _, _, value in scan(published)}
        yield from (Leak(kind, name, line) for line, kind, value in scan(text) if value not in said)


def newly_private(files: merge.Files, earlier: merge.Files) -> Iterator[Leak]:
    """Entries that are marked private, unless the earlier version of their file had the same mark."""
    for path in (path for path in files if path.lower().endswith(".md")):
        known = [above for _, above in private_marks(as_text(earlier.get(path)))]
        for line, above in private_marks(as_text(files[path])):
            if above in known:
                known.remove(above)
            else:
                yield Leak("`private: true`", secrets.mask(path), line)


def leaks_in_commits(git: Git, scan: Scanner, tip: str, pushed: str) -> Iterator[Leak]:
    """Findings in every commit that a push would send, even those that a later commit removed."""
    listed = git("rev-list", "--objects", tip, "--not", *filter(None, [pushed]), "--").splitlines()
    named = [line.partition(" ")[::2] for line in listed]
    for (sha, path), (kind, data) in zip(
        named, git_objects.read(git, [sha for sha, _ in named]), strict=True
    ):
        if kind in ("commit", "tag"):
            message = as_text(data).partition("\n\n")[2]
            yield from (Leak(kind, f"the message of {sha[:8]}") for _, kind, _ in scan(message))
        elif kind == "blob":
            yield from leaks_in(scan, {path: data}, git_objects.files_at(git, pushed, [path]))
    # A renamed or copied file brings a new name but no new object.
    names = git("log", "-m", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", tip,
                "--not", *filter(None, [pushed]), "--")  # fmt: skip
    added = dict.fromkeys(filter(None, names.split("\0")), b"")
    yield from leaks_in(scan, added, git_objects.files_at(git, pushed, list(added)))


def refuse(leaks: Iterable[Leak], what: str, remedy: str) -> None:
    if found := list(dict.fromkeys(leaks)):
        listed = ", ".join(map(str, found[:10]))
        raise YamemError(f"{what}: {listed}{' and more' * (len(found) > 10)}. {remedy}")


def refuse_mass_deletion(
    book: Notebook, bank: str, before: merge.Files, after: merge.Files, place: Literal["here", "elsewhere"]
) -> None:
    """Stop a sync that deletes over a fifth of the entries.

    `place` is "here" if they are already gone from the disk, and "elsewhere" if the merge would remove them.
    """
    # Counting entries means parsing every file. No more entries than lines can be gone, so count lines first.
    if (lines := merge.deleted_lines(before, after)) < MASS_DELETION:
        return
    remaining = queries.count(book.index, where.bank(bank))
    if lines * 5 <= remaining or (deleted := merge.deleted_entries(before, after)) < MASS_DELETION:
        return
    total = deleted + (remaining if place == "here" else max(remaining - deleted, 0))
    if deleted * 5 > total:
        raise MassDeletion(
            f"Stopped: this sync would delete {deleted} of {total} entries, which were removed {place}. "
            "If that is meant, run `yamem sync --yes`."
        )
