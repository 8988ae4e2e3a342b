"""Copies the notes that were added on other branches into `.local/branches/`, to be read like a memory.

A note was added elsewhere if no commit of this branch ever had its first line. So a note that was merged,
squashed or rebased in, and then reworded or deleted here, does not come back from its old branch.

A note that somebody else's commit has touched is marked `stranger`. It is found by search, and that is all.
"""

import contextlib
import json
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown.entry import FINISHED, Role
from yamem.markdown.keys import Fields
from yamem.markdown.places import without_branch
from yamem.search.compare import gist
from yamem.search.index import SWEEP_SECONDS
from yamem.store import background, files
from yamem.store.git import Git
from yamem.store.sources import BRANCHES, BRANCHES_STATE, lasting_paths
from yamem.store.store import Store

#: The gists of erased notes, which must not come back from a branch that still has them.
ERASED = "erased.txt"
_PARSED = f"{BRANCHES}/.notes.json"
#: A checksum of the notes that were last written. Most commits change none of them.
_WRITTEN = f"{BRANCHES}/.written"
#: Without --full-history, git would skip a merged branch whose notes the merge has left out. Without --cc,
#: it would not show the lines that were written while a conflict was settled. The lines of context show
#: which task a changed deadline belongs to.
_PATCHES = ("--full-history", "--cc", "-U8", "--no-color", "--no-ext-diff", "--no-textconv")


class _Note(NamedTuple):
    id: str
    path: str
    #: Checksums. See `_first_lines`.
    first_lines: list[int]
    #: Checksums of all its lines but the dates, which many notes share.
    lines: list[int]
    text: str
    fields: Fields
    status: str


def gather(store: Store, on_disk: dict[str, dict[str, Path]], time_limit: float | None) -> bool:
    """`on_disk` has the files of other worktrees. Returns False if a hook left the work to the background."""
    git = Git(store.root, timeout=60 if time_limit is None else 2 * time_limit)
    parsed: dict[str, list[_Note]] = {}
    try:
        parsed |= json.loads(store.read_local(_PARSED) or "{}")
        new = added_elsewhere(store, git, "", on_disk, parsed)
    except (YamemError, TimeoutError, ValueError):
        if time_limit is not None:
            files.replace(store.local(_PARSED), json.dumps(parsed).encode())
            background.start_once(store, "index", SWEEP_SECONDS)
        return False
    if (checksum := str(zlib.crc32(json.dumps(new).encode()))) != store.read_local(_WRITTEN):
        _write(store, new)
        files.replace(store.local(_WRITTEN), checksum.encode())
    files.replace(store.local(_PARSED), json.dumps(parsed).encode())
    return True


def added_elsewhere(
    store: Store, git: Git, prefix: str, on_disk: dict[str, dict[str, Path]], parsed: dict[str, list[_Note]]
) -> list[tuple[str, _Note]]:
    """Each note with its branch. `prefix` leads from git's folder to the memory. `parsed` is a cache."""
    deadline, paths = time.monotonic() + git.timeout, [prefix + path for path in lasting_paths(store)]
    versions = list(_versions(git, paths, on_disk))
    had = _lines_ever_here(git, paths) if versions else set()
    strangers = _strangers_lines(git, paths) if versions else {}
    found, used = [], set()
    for branch, path, data in versions:
        used.add(key := f"{path} {zlib.crc32(data)}")
        if key not in parsed:
            if time.monotonic() > deadline:
                raise TimeoutError
            parsed[key] = _new_notes(store, path.removeprefix(prefix), data, had)
        for note in (_Note(*one) for one in parsed[key]):
            if stranger := next(filter(None, map(strangers.get, note.lines)), ""):
                note = note._replace(fields=note.fields | {"stranger": stranger})
            found += [] if had.issuperset(note.first_lines) else [(branch, note)]
    for key in parsed.keys() - used:
        del parsed[key]
    return found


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
    return _added_lines(git.run("log", *_PATCHES, "--format=", "--", *paths).out)


def _added_lines(patch: bytes) -> set[int]:
    """Also each task's line together with its `due` line, if either was added."""
    found, task, is_task_new = set(), b"", False
    for line in patch.split(b"\n"):
        is_new, text = line.startswith(b"+"), line.lstrip(b"+")
        if is_new:
            found.add(_checksum(text))
        if re.match(rb"[+ ]{1,2}[-*+] \[.\] ", line):
            task, is_task_new = text, is_new
        elif (is_new or is_task_new) and re.match(rb"[+ ]+[-*+] due:", line):
            found.add(_deadline_checksum(task, text))
    return found


def _deadline_checksum(task_line: bytes, due_line: bytes) -> int:
    """Many tasks may have the same `due` line, so it is known only together with its task."""
    return _checksum(task_line.rstrip() + due_line.strip())


def _strangers_lines(git: Git, paths: list[str]) -> dict[int, str]:
    """The lines that only other people's commits have added elsewhere, each with its author.

    Anyone can put any address on a commit. So the user's own are those that this clone's reflog saw made.
    """
    reflog = (line.split(" ", 1) for line in git.ask("log", "-g", "--all", "--format=%H %gs").splitlines())
    made_here = {commit for commit, action in reflog if re.match(r"commit|rebase|cherry-pick|revert", action)}
    me, elsewhere = (
        git.ask("config", "user.email"),
        ["--exclude=refs/remotes/*", "--exclude=refs/tags/*", "--all"],
    )
    elsewhere += ["^HEAD"] if git.commit_of("HEAD") else []
    own, others = set[int](), dict[int, str]()
    for patch in git.run("log", *_PATCHES, "--format=%x00%H %ae %aN", *elsewhere, "--", *paths).out.split(
        b"\0"
    )[1:]:
        commit, address, author = patch.partition(b"\n")[0].decode(errors="replace").split(" ", 2)
        if commit in made_here and me.casefold() in ("", address.casefold()):
            own |= _added_lines(patch)
        else:
            others |= dict.fromkeys(_added_lines(patch), author or "somebody")
    return {line: author for line, author in others.items() if line not in own}


def _new_notes(store: Store, path: str, data: bytes, had: set[int]) -> list[_Note]:
    from yamem.markdown.parse import parse

    notes = []
    with contextlib.suppress(YamemError):
        doc = parse(files.decode(data[: files.size_limit(path)], path), path, store.place(path))
        for block in (block for block in doc.blocks if not block.entry.private and doc.lines):
            entry = block.entry
            own = (doc.lines[n] for n in (*range(doc.header.length), *block.lines))
            lines = [
                _checksum(one.encode()) for one in own if re.search(r"\w", one) and "created:" not in one
            ]
            first_lines = _first_lines(doc.lines[entry.line - 1], entry.text)
            # A deadline belongs to no branch, so a new one counts as a new task does.
            deadlines = (doc.lines[one.span.start] for one in block.run if one.key == "due" and entry.is_task)
            first_lines += (
                _deadline_checksum(doc.lines[entry.line - 1].encode(), due.encode()) for due in deadlines
            )
            implied = {key: entry.derived[key] for key in ("type", "section") if entry.derived.get(key)}
            if not had.issuperset(first_lines):
                fields = entry.stored | implied
                notes.append(
                    _Note(entry.id, path, first_lines, lines, entry.text, fields, entry.status or "")
                )
    return notes


def _write(store: Store, found: list[tuple[str, _Note]]) -> None:
    # A note that any branch has archived or finished is left out, and one that several have is given once,
    # with its earliest deadline.
    skipped_ids = {
        note.id for _, note in found if store.place(note.path).role == Role.ARCHIVE or note.status in FINISHED
    }
    skipped_gists = set(store.read_local(ERASED).split())
    by_path: dict[str, list[tuple[str, _Note]]] = {}
    for branch, note in sorted(found, key=lambda pair: pair[1].fields.get("due", "~")):
        if note.id not in skipped_ids and (words := str(gist(note.text))) not in skipped_gists:
            skipped_ids.add(note.id)
            skipped_gists.add(words)
            by_path.setdefault(without_branch(note.path), []).append((branch, note))
    folder = store.local(BRANCHES)
    texts: dict[str, bytes | None] = dict.fromkeys(files.note_paths(folder))
    for path, notes in by_path.items():
        with contextlib.suppress(YamemError):
            texts[path] = _as_file(store, path, [_with_origin(*pair) for pair in notes])
    files.write_all(
        folder, {path: data for path, data in texts.items() if data != files.read_bytes(folder, path)}
    )


def _with_origin(branch: str, note: _Note) -> _Note:
    by = f", by {note.fields['stranger']}" if "stranger" in note.fields else ""
    return note._replace(fields=note.fields | {"origin": f"branch {branch}{by}"})


def _as_file(store: Store, path: str, notes: list[_Note]) -> bytes:
    from yamem.markdown import edit
    from yamem.markdown.parse import parse

    new = [edit.NewEntry(note.text, note.fields | {"id": note.id}, status=note.status) for note in notes]
    return edit.add_all(parse("# Other branches\n", path, store.place(path)), new)[0].text.encode()


def forget_gathered(store: Store, erased_text: str) -> None:
    """After an erase, drop all the copies. The next read gathers them again, without the erased note."""
    with store.local(ERASED).open("a", encoding="utf-8") as file:
        file.write(f"{gist(erased_text)}\n")
    shutil.rmtree(store.local(BRANCHES), ignore_errors=True)
    store.local(BRANCHES_STATE).unlink(missing_ok=True)
