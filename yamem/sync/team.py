"""A team memory: a repository of its own, the same on every branch and in every worktree."""

import contextlib
import os
import re
import zlib
from collections import defaultdict
from pathlib import Path

from yamem import merge
from yamem.errors import YamemError
from yamem.markdown import edit
from yamem.markdown.parse import parse
from yamem.markdown.places import without_branch
from yamem.notes import branch_notes, moves
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import queries
from yamem.store import files, locate
from yamem.store.git import Git
from yamem.store.repository import Repository
from yamem.sync import clone, git_objects

#: In `.local`: the ids of the notes that were taken from branches.
_TAKEN = "taken-from-branches"


def read_pointer(project: Path) -> dict[str, str]:
    """The tracked file by which a teammate finds the memory: its `url` and `folder`."""
    text = (files.read_text(project, locate.POINTER) or "").lstrip("\ufeff")
    return dict(re.findall(r"(?m)^(url|folder): *(.+?)\s*$", text))


def set_up(project: Path, remote: str) -> Path:
    """Make or join the team memory, and return its folder."""
    checkout = locate.checkout_of(project)
    repository = Repository(project)
    pointer = read_pointer(project)
    named = git_objects.checked_url(remote or pointer.get("url", ""))
    url = repository.remote_url(named) or named
    if remote and (Path(url).exists() and url == named):
        url = named = str(Path(url).absolute())
    elif not Path(url).is_absolute() and (project / url).exists():
        url = str((project / url).resolve())
    if remote and not (Path(url).exists() or git_objects.looks_like_url(url)):
        raise YamemError(
            f"{remote} is neither a remote of this project, nor a git URL, nor a repository's folder."
        )
    if url == repository.remote_url("origin"):
        named = "origin"  # each teammate reaches it their own way, by ssh or https

    home = locate.main_worktree(checkout) / project.relative_to(checkout) if checkout else project
    # Git overwrites ignored files without a word when it checks out a branch that tracks them.
    moved = (
        repository.ever_tracked(locate.MEMORY_FOLDER)
        or pointer.get("folder") == locate.TEAM_FOLDER
        or (home / locate.TEAM_FOLDER / ".git").exists()
    )
    name = locate.TEAM_FOLDER if moved else locate.MEMORY_FOLDER
    root, old = home / name, project / locate.MEMORY_FOLDER
    if locate.is_team_memory(root):
        if remote:
            Git(root, own=True)("config", "--", "remote.origin.url", url)
    else:
        if (root / ".git").exists():
            raise YamemError(f"{root} is already a git repository. Move its .git aside first.")
        locate.exclude_from_git(root)  # before it becomes a repository, or `git add` would record it
        root.parent.mkdir(parents=True, exist_ok=True)
        if old != root and old.is_dir() and not pointer and not locate.has_files(root):
            if root.exists():
                root.rmdir()
            old.rename(root)
        clone.prepare(root, root, url, locate.TEAM_BRANCH, clone.hashes_of(Git(project)))
    _write_pointer(project, named, name)
    return root


def _write_pointer(project: Path, url: str, folder: str) -> None:
    if read_pointer(project) != {"url": url, "folder": folder}:
        text = (
            f"# This project's memory is on the branch `{locate.TEAM_BRANCH}` here. `yamem init` joins "
            f"it.\nurl: {url}\nfolder: {folder}\n"
        )
        files.replace(project / locate.POINTER, text.encode())
    ignored = files.read_bytes(project, ".agents/.gitignore")
    files.replace(project / ".agents/.gitignore", files.with_line(ignored, f"/{folder.rpartition('/')[2]}/"))


def take_in_leftovers(book: Notebook) -> list[str]:
    """Add entries that exist only in the old tracked memory of a worktree or a branch. Returns notices."""
    store = book.store
    notices = _take_in_branches(book) if Repository(store.project).ever_tracked(locate.MEMORY_FOLDER) else []
    projects = {store.project, *Repository(store.project).worktrees()}
    for old in sorted(project / locate.MEMORY_FOLDER for project in projects):
        done = store.local(f"taken-{zlib.crc32(os.fsencode(old.resolve()))}")
        if old.resolve() != store.root.resolve() and old.is_dir() and not done.exists():
            with Transaction(book, "init") as tx:
                _take_in(tx, old)
            done.touch()
    return notices


def _take_in_branches(book: Notebook) -> list[str]:
    """The user's own notes from unmerged branches. Each is taken once, so that an erased one stays away."""
    store, new, strangers = book.store, defaultdict(list), set()
    taken = {*store.read_local(_TAKEN).split(), *queries.tally(book.index, "id")}
    found = branch_notes.added_elsewhere(store, Git(store.project), f"{locate.MEMORY_FOLDER}/", {}, {})
    for branch, note in found:
        if "stranger" in note.fields:
            strangers.add(branch)
        elif note.id not in taken:
            taken.add(note.id)
            new[without_branch(note.path)].append(note)
    with Transaction(book, "init") as tx:
        for path, notes in new.items():
            entries = [
                edit.NewEntry(one.text, one.fields | {"id": one.id}, status=one.status) for one in notes
            ]
            tx.save(edit.add_all(moves.open_for_adding(tx, path), entries)[0])
    store.write_local(_TAKEN, " ".join({*store.read_local(_TAKEN).split(), *(note.id for _, note in found)}))
    return [f"Other people's notes stay on the branch {branch}." for branch in sorted(strangers)]


def _take_in(tx: Transaction, old: Path) -> None:
    known = queries.tally(tx.index, "id")
    for path in files.note_paths(old):
        with contextlib.suppress(files.Unreadable):
            doc = parse(files.read_text(old, path) or "", path)
            stale = [n for block in doc.blocks if block.entry.id in known for n in block.lines]
            if not doc.place.bank and any(entry.id not in known for entry in doc.entries):
                news = edit.splice(doc, stale, {}).text.encode()
                path = without_branch(path)
                tx.write(path, merge.merge({}, {path: news}, {path: tx.read(path)})[path])
