"""Copies the notes that were added on other branches into `.local/branches/`, to be read like a memory.

A note was added elsewhere if no commit of this branch ever had its first line. So a note that was merged,
squashed or rebased in, and then reworded or deleted here, does not come back from its old branch.
"""

import contextlib
import json
import re
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown.keys import Fields
from yamem.markdown.kinds import FINISHED, Role
from yamem.search.compare import gist
from yamem.search.index import SWEEP_SECONDS
from yamem.store import background, files
from yamem.store.git import Git
from yamem.store.side_stores import BRANCHES, BRANCHES_STATE, lasting_paths
from yamem.store.store import Store

#: The gists of erased notes, which must not come back from a branch that still has them.
ERASED = "erased.txt"
_PARSED = f"{BRANCHES}/.parsed.json"
#: A checksum of the notes that were last written. Most commits change none of them.
_WRITTEN = f"{BRANCHES}/.written"


class _Note(NamedTuple):
    id: str
    path: str
    #: Checksums. See `_first_lines`.
    first_lines: list[int]
    text: str
    fields: Fields
    status: str


def gather(store: Store, on_disk: dict[str, dict[str, Path]], patience: float | None) -> bool:
    """`on_disk` has the files of other worktrees. Returns False if a hook left the work to the background."""
    git = Git(store.root, timeout=60 if patience is None else 2 * patience)
    deadline = time.monotonic() + git.timeout
    try:
        versions = list(_versions(git, lasting_paths(store), on_disk))
        had = _lines_ever_here(git, lasting_paths(store)) if versions else set()
        parsed = json.loads(store.read_local(_PARSED) or "{}")
        found: dict[str, list[_Note]] = {}
        for _, path, data in versions:
            key = f"{path} {zlib.crc32(data)}"
            if key not in parsed and time.monotonic() > deadline:
                raise TimeoutError
            notes = parsed[key] if key in parsed else _new_notes(store, path, data, had)
            found[key] = [_Note(*note) for note in notes]
    except (YamemError, TimeoutError, ValueError):
        if patience is not None:
            background.start_once(store, "index", SWEEP_SECONDS)
        return False
    added = (
        (branch, note) for branch, path, data in versions for note in found[f"{path} {zlib.crc32(data)}"]
    )
    new = [(branch, note) for branch, note in added if not had.issuperset(note.first_lines)]
    if (checksum := str(zlib.crc32(json.dumps(new).encode()))) != store.read_local(_WRITTEN):
        _write(store, new)
        files.replace(store.local(_WRITTEN), checksum.encode())
    files.replace(store.local(_PARSED), json.dumps(found).encode())
    return True


def _versions(
    git: Git, paths: list[str], on_disk: dict[str, dict[str, Path]]
) -> Iterator[tuple[str, str, bytes]]:
    """The branch, path and bytes of each distinct version of a file elsewhere, from the newest branch on."""
    for name, found in on_disk.items():
        yield from (
            (name, path, file.read_bytes()) for path, file in found.items() if not files.is_link(file)
        )
    blobs = _differing_blobs(git, paths, skipped=set(on_disk))
    out, at = git.run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode()).out, 0
    for branch, path in blobs.values():  # each answer is a line "HASH blob SIZE", the bytes and a newline
        start = out.index(b"\n", at) + 1
        at = start + int(out[at:start].split()[2]) + 1
        yield branch, path, out[start : at - 1]


def _differing_blobs(git: Git, paths: list[str], skipped: set[str]) -> dict[str, tuple[str, str]]:
    """By hash, the branch and path of the files that unmerged branches have in another version than HEAD."""
    head = git.commit_of("HEAD")
    options = ["--sort=-committerdate", "--format=%(tree) %(refname:lstrip=2)"]
    listed = git("for-each-ref", *(["--no-merged=HEAD"] if head else []), *options, "refs/heads")
    branch_of_tree: dict[str, str] = {}
    for tree, _, name in (line.partition(" ") for line in listed.split("\n")):
        if name and name not in skipped:
            branch_of_tree.setdefault(tree, name)
    if not branch_of_tree:
        return {}
    own = git("rev-parse", "HEAD^{tree}") if head else git("hash-object", "-t", "tree", "--stdin")
    # One run of git compares all the branches. It repeats each pair of trees before their differences.
    pairs = "".join(f"{own} {tree}\n" for tree in branch_of_tree).encode()
    blobs: dict[str, tuple[str, str]] = {}
    branch = ""
    for line in git("diff-tree", "--stdin", "-r", "--relative", "--", *paths, stdin=pairs).split("\n"):
        if line.startswith(own):
            branch = branch_of_tree[line.split()[1]]
        elif file := re.fullmatch(r":\d+ 100\d+ \w+ (\w+) \w\t(.+\.md)", line):
            blobs.setdefault(file[1], (branch, file[2]))
    return blobs


def _checksum(line: bytes) -> int:
    """Of a line without its bullet and box, so that ticking a task does not make it another."""
    return zlib.crc32(re.sub(rb"^[-*+] (?:\[.\] )?", b"", line.strip()))


def _first_lines(line: str, text: str) -> list[int]:
    """Many sections share a heading such as "Notes", so a section is known by its body's first line too."""
    body = text.partition("\n")[2].strip().split("\n")[:1] if line.startswith("#") else []
    return [_checksum(one.encode()) for one in (line, *body) if one]


def _lines_ever_here(git: Git, paths: list[str]) -> set[int]:
    # Without --full-history, git would skip a merged branch whose notes the merge has left out.
    # Without --cc, it would not show the lines that were written while a conflict was settled.
    plain = ["--format=", "--no-color", "--no-ext-diff", "--no-textconv"]
    log = git.run("log", "--full-history", "--cc", "-U0", *plain, "--", *paths)
    return {_checksum(line.lstrip(b"+")) for line in log.out.split(b"\n") if line.startswith(b"+")}


def _new_notes(store: Store, path: str, data: bytes, had: set[int]) -> list[_Note]:
    from yamem.markdown.parse import parse

    notes = []
    with contextlib.suppress(YamemError):
        doc = parse(files.decode(data[: files.size_limit(path)], path), path, store.place(path))
        for entry in (entry for entry in doc.entries if not entry.private and doc.lines):
            first_lines = _first_lines(doc.lines[entry.line - 1], entry.text)
            implied = {key: entry.derived[key] for key in ("type", "section") if entry.derived.get(key)}
            if not had.issuperset(first_lines):
                fields = entry.stored | implied
                notes.append(_Note(entry.id, path, first_lines, entry.text, fields, entry.status or ""))
    return notes


def _write(store: Store, found: list[tuple[str, _Note]]) -> None:
    # A note that any branch has archived or finished is left out, and one that several have is given once.
    skipped_ids = {
        note.id for _, note in found if store.place(note.path).role == Role.ARCHIVE or note.status in FINISHED
    }
    skipped_gists = set(store.read_local(ERASED).split())
    by_path: dict[str, list[tuple[str, _Note]]] = {}
    for branch, note in found:
        if note.id not in skipped_ids and (words := str(gist(note.text))) not in skipped_gists:
            skipped_ids.add(note.id)
            skipped_gists.add(words)
            by_path.setdefault(note.path, []).append((branch, note))
    folder = store.local(BRANCHES)
    texts: dict[str, bytes | None] = dict.fromkeys(files.note_paths(folder))
    for path, notes in by_path.items():
        with contextlib.suppress(YamemError):
            texts[path] = _as_file(store, path, notes)
    files.write_all(
        folder, {path: data for path, data in texts.items() if data != files.read_bytes(folder, path)}
    )


def _as_file(store: Store, path: str, notes: list[tuple[str, _Note]]) -> bytes:
    from yamem.markdown import edit
    from yamem.markdown.parse import parse

    new = [
        edit.NewEntry(
            note.text, note.fields | {"id": note.id, "origin": f"branch {branch}"}, status=note.status
        )
        for branch, note in notes
    ]
    return edit.add_all(parse("# Other branches\n", path, store.place(path)), new)[0].text.encode()


def forget_gathered(store: Store, erased_text: str) -> None:
    """After an erase, drop all the copies. The next read gathers them again, without the erased note."""
    import shutil

    with store.local(ERASED).open("a", encoding="utf-8") as file:
        file.write(f"{gist(erased_text)}\n")
    shutil.rmtree(store.local(BRANCHES), ignore_errors=True)
    store.local(BRANCHES_STATE).unlink(missing_ok=True)
