"""A memory that the project's own repository tracks: commit it, and nothing else."""

import shlex
import sys
from pathlib import Path

from yamem import merge
from yamem.errors import YamemError
from yamem.markdown.places import stays_local
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import queries
from yamem.store import locate
from yamem.store.git import Git
from yamem.store.repository import Repository
from yamem.store.store import Store
from yamem.sync import git_objects, held_back, leak_check, twins

#: While one of these is in git's folder, a commit of ours would fail, be lost, or spoil the user's.
_BUSY = {
    "MERGE_HEAD": "a merge", "rebase-merge": "a rebase", "rebase-apply": "a rebase", "BISECT_LOG": "a bisect",
    "CHERRY_PICK_HEAD": "a cherry-pick", "REVERT_HEAD": "a revert", "index.lock": "another git command",
}  # fmt: skip
SECRET_REMEDY = (
    "Replace a secret with where it is kept (`secret: env:NAME`), move a private entry with "
    "`yamem set ID private=true`, and sync again."
)


def _repository(store: Store) -> tuple[Git, str] | None:
    """Git at the top of the checkout, and the memory's path from there."""
    checkout = locate.checkout_of(store.root)
    if not checkout:
        return None
    return Git(checkout), "".join(f"{part}/" for part in store.root.relative_to(checkout).parts)


def register_driver(store: Store) -> None:
    """Make local merges of the memory entry-wise, on every branch and in every worktree."""
    if not (found := _repository(store)):
        return
    git, prefix = found
    # If yamem cannot run, fall back to git's line merge. Otherwise git would keep our side, with no markers.
    fallback = "git merge-file -L ours -L base -L theirs %A %O %B"
    driver = (
        f"{shlex.quote(Path(sys.executable).as_posix())} -P -m yamem merge-driver %O %A %B %P || {fallback}"
    )
    if git.ask("config", "merge.yamem.driver") != driver:
        git.ask("config", "merge.yamem.driver", driver)
    pattern = f"/{prefix}**/*.md".replace(" ", "[[:space:]]")
    locate.add_info_line(git.folder, "attributes", f"{pattern} merge=yamem")


def drive_merge(base: Path, ours: Path, theirs: Path, path: str) -> None:
    """Merge one file for git, into `ours`."""
    path = path.rpartition("memory/")[2]
    merged = merge.merge(*({path: file.read_bytes()} for file in (base, ours, theirs)))
    if len(merged) > 1:
        raise YamemError(f"{path} is not UTF-8 text, so git merges it by lines.")
    ours.write_bytes(merged[path] or b"")


def heal(book: Notebook) -> list[str]:
    """Resolve what an ordinary git merge left behind. Returns the files that changed."""
    store = book.store
    with Transaction(book, "sync") as tx:
        sides: list[dict[str, bytes | None]] = [{}, {}, {}]
        for path, *_ in queries.readable_files(tx.index):
            if b"<<<<<<<" in (tx.read(path) or b"") and (
                len((doc := tx.open(path)).outline.conflicts) > 2 or _merge_base(store, path)
            ):
                base, ours, theirs = merge.conflict_sides(doc)
                for side, data in zip(sides, (_merge_base(store, path) or base, ours, theirs), strict=True):
                    side[path] = data
        for path, data in merge.merge(*sides).items():
            tx.write(path, data)
        resolved = tx.commit()
        twins.keep_archived(tx)
        twins.keep_private(tx)
        return sorted({one.path for one in (*resolved, *tx.changes())})


def _merge_base(store: Store, path: str) -> bytes | None:
    found = _repository(store)
    return (
        next(git_objects.read(found[0], [f":1:{found[1]}{path}"]))[1]
        if found and found[0].ask("--version")
        else None
    )


def commit(book: Notebook, allow_deletions: bool) -> str:
    store = book.store
    if not (found := _repository(store)):
        return "not in a git repository, so there is nothing to commit"
    git, prefix = found
    own = locate.git_folder(git.folder)
    if busy := next((doing for name, doing in _BUSY.items() if (own / name).exists()), ""):
        return f"not committed during {busy}; add the memory's files when you finish it"
    if not git.ask("symbolic-ref", "--quiet", "HEAD") and git("rev-parse", "HEAD"):
        return "not committed: HEAD is detached, so the commit would be left behind"
    literal = {"GIT_LITERAL_PATHSPECS": "1"}
    with Transaction(book, "sync"):  # it edits nothing, but no other writer may come between check and commit
        status = git("status", "--porcelain", "-z", "-uall", "--no-renames", "--", prefix or ".", env=literal)
        changed = {line[3:] for line in status.split("\0") if line and line[:2] != "AD"}
        # A folder in this list is a bank's own repository, whose pointer must not be recorded.
        paths = sorted(
            path
            for path in changed
            if not stays_local(path.removeprefix(prefix)) and not (git.folder / path).is_dir()
        )
        too_large = [path for path in paths if held_back.is_too_large(git.folder / path)]
        paths = [path for path in paths if path not in too_large]
        if not paths:
            held_back.refuse_too_large("nothing to commit", too_large)
            return "nothing to commit"
        files = ((path, git.folder / path) for path in paths)
        after = {
            path.removeprefix(prefix): f.read_bytes() if f.is_file() and not f.is_symlink() else None
            for path, f in files
        }
        old = git_objects.files_at(git, git.commit_of("HEAD"), paths)
        before = {path.removeprefix(prefix): data for path, data in old.items()}
        leaks = [
            *leak_check.leaks_in(leak_check.scan_for_secrets, after),
            *leak_check.newly_private(after, before),
        ]
        leak_check.refuse(leaks, "Not committed", SECRET_REMEDY)
        if not allow_deletions:
            leak_check.refuse_mass_deletion(book, "", before, after, "here")
        listed = "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")
        git("update-index", "--add", "--remove", "-z", "--stdin", stdin=listed)
        git(
            "commit", "--only", "--quiet", "-m", "Update the project's memory",
            "--pathspec-from-file=-", "--pathspec-file-nul",
            stdin=listed, env=literal | git_objects.identity(git),
        )  # fmt: skip
    held_back.refuse_too_large("committed", too_large)
    return "committed"


def team_mode_would_help(store: Store) -> str:
    """The reason to suggest a team memory, or an empty string."""
    if not (found := _repository(store)):
        return ""
    git, prefix = found
    repository = Repository(git.folder)
    if len(repository.worktrees()) > 1:
        return "several worktrees"
    return "several authors" if len(repository.authors(prefix or ".")) > 1 else ""
