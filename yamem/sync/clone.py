"""Syncing a repository of our own (a team memory, a bank) without ever running `git merge` in it.

Git's merge overwrites a write that lands while it runs, and a kill leaves files missing. Here the
merge is done in Python and goes through the same locked, journalled path as every other write.
"""

import contextlib
import os
import random
import re
import tempfile
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from yamem import merge
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.places import LOCAL_FOLDERS, stays_local
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files, locate
from yamem.store.git import Git, GitError, GitResult
from yamem.sync import git_objects, held_back, leak_check, twins
from yamem.sync.remote_errors import Offline, remote_error

PUSH_ATTEMPTS = 12
NETWORK_SECONDS = 30


class HistoryRewritten(YamemError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            "The remote's history was rewritten, perhaps to purge a secret, and syncing would bring "
            f"that back. Move {folder} aside, join again, and copy over only your new notes."
        )


def applied_marker(prefix: str) -> str:
    """The file that names a remote commit whose changes are in the files but not yet in our history.

    It is written in one transaction with those changes. Without it, a sync that was killed before its
    commit would take them for our own edits, and merge them a second time.
    """
    return f".local/applied-{zlib.crc32(prefix.encode())}"


def summary(pulled: bool, ahead: bool, pushed: bool) -> str:
    done = ["pulled"] if pulled else []
    if ahead:
        done.append("pushed" if pushed else "not pushed yet")
    return " and ".join(done) or "up to date"


def hashes_of(git: Git) -> str:
    """Repositories can exchange commits only if both use sha1, or both sha256."""
    return git.ask("rev-parse", "--show-object-format") or "sha1"


def prepare(root: Path, folder: Path, url: str, branch: str, hashes: str) -> None:
    """Make `folder` (the memory `root`, or a bank in it) a repository in which git converts no file."""
    settings = {
        "core.symlinks": "false",
        "remote.origin.url": url,
        "remote.origin.fetch": f"refs/heads/{branch}:refs/remotes/origin/{branch}",
        f"branch.{branch}.remote": "origin",
        f"branch.{branch}.merge": f"refs/heads/{branch}",
    }
    # Built aside and then moved, so that a kill leaves no repository without its remote.
    with tempfile.TemporaryDirectory(dir=files.ignored_folder(root, ".local")) as name:
        scratch = Path(name)
        Git(scratch)("init", "--quiet", "--template=", env={"GIT_DEFAULT_HASH": hashes})
        git = Git(scratch, own=True)
        git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        for key, value in settings.items():
            git("config", "--", key, value)
        locate.add_info_line(scratch, "attributes", "* -text -filter -ident -working-tree-encoding")
        if folder == root:
            for local in LOCAL_FOLDERS:
                locate.add_info_line(scratch, "exclude", f"/{local}/")
            (scratch / locate.TEAM_MARKER).touch()
        files.move_into_place(scratch / ".git", folder / ".git")


@dataclass
class Clone:
    book: Notebook
    #: The repository's path in the memory, ending in `/`; empty for the memory itself.
    prefix: str
    scan: leak_check.Scanner
    #: What to tell the person whose changes have a finding.
    remedy: str
    author: str = ""
    allow_deletions: bool = False

    def __post_init__(self) -> None:
        self.folder = self.book.store.root / self.prefix
        self.git = Git(self.folder, own=True)
        self.git_folder = locate.git_folder(self.folder)
        # A submodule is checked out at a commit, not on a branch.
        upstream = self.git.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        on = self.git.ask("symbolic-ref", "--short", "HEAD")
        self.branch = on or upstream.removeprefix("origin/") or "main"
        self.tracking = f"refs/remotes/origin/{self.branch}"
        #: Changed files that the last snapshot left out.
        self.too_large: set[str] = set()

    def sync(self, push: bool = True) -> str:
        """Returns what happened, in a few words."""
        pulled = False
        with self._clearing_own_locks():
            for attempt in range(PUSH_ATTEMPTS):
                try:
                    self._fetch()
                except HistoryRewritten:
                    raise
                except YamemError:
                    self._merge("")  # commit what is here, so that it is ready to be pushed
                    raise
                theirs = self.git.commit_of(self.tracking)
                pulled |= self._merge(theirs)
                ahead = self.git.commit_of("HEAD") not in ("", theirs)
                if not (ahead and push) or self._push(theirs):
                    held_back.refuse_too_large(summary(pulled, ahead, push), self.too_large)
                    return summary(pulled, ahead, push)
                time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
        raise YamemError("Others kept pushing first. Nothing is lost; run `yamem sync` again.")

    @contextlib.contextmanager
    def _clearing_own_locks(self) -> Iterator[None]:
        """Remove the git lock files that a killed sync left.

        The marker file exists only while a sync runs. If it is there at the start, the last sync was killed
        and the locks are its own.
        """
        marker = self.git_folder / "yamem-running"
        if marker.exists():
            for name in ("HEAD", "index", "yamem-index", f"refs/heads/{self.branch}", self.tracking):
                (self.git_folder / f"{name}.lock").unlink(missing_ok=True)
        marker.touch()
        try:
            yield
        finally:
            marker.unlink(missing_ok=True)

    def _over_network(self, *args: str) -> GitResult:
        try:
            result = self.git._replace(timeout=NETWORK_SECONDS).run(*args)
        except GitError as error:
            raise Offline(str(error)) from error
        if result.code and re.search("hash algorithm|mismatched algorithms", result.errors):
            raise YamemError(
                f"The remote does not use {hashes_of(self.git)} like this project. Choose another."
            )
        return result

    def _fetch(self) -> None:
        # The refspec has no `+`, so git refuses a rewritten history and we never push a purged secret back.
        refspec = f"refs/heads/{self.branch}:{self.tracking}"
        result = self._over_network(
            "fetch", "--no-tags", "--no-recurse-submodules", "--refmap=", "origin", refspec
        )
        missing = "couldn't find remote ref" in result.errors
        if "non-fast-forward" in result.errors or (missing and self.git.commit_of(self.tracking)):
            raise HistoryRewritten(self.folder)
        if result.code and not missing:
            raise remote_error(result.errors)

    def _push(self, theirs: str) -> bool:
        """False if somebody else pushed first."""
        head = self.git.commit_of("HEAD")
        undo = f"reset --soft origin/{self.branch}" if theirs else "update-ref -d HEAD"
        leak_check.refuse(
            leak_check.leaks_in_commits(self.git, self.scan, head, theirs),
            "Not pushed",
            f'Take back the unpushed commits with `git -C "{self.folder}" {undo}`, which keeps the '
            f"files. {self.remedy}",
        )
        refspec = f"{head}:refs/heads/{self.branch}"
        result = self._over_network("push", "--porcelain", "--no-follow-tags", "origin", refspec)
        told = result.out.decode(errors="replace")
        declined = re.search(r"\[remote rejected\] *(.*)", told)
        if not result.code:
            self.git("update-ref", self.tracking, head)
        # A rejection that speaks of a lock or a ref only means that somebody else pushed first.
        elif declined and not re.search("lock|update ref|old value", told):
            raise YamemError(f"The remote declined the push: {declined[1].strip()}")
        elif "rejected]" not in told:
            raise remote_error(result.errors)
        return not result.code

    def _is_synced(self, path: str) -> bool:
        parts = path.lower().split("/")
        if stays_local(path) or {"", ".", "..", ".git"} & set(parts):
            return False
        # A name that this system cannot hold stays in the repository, untouched.
        if re.search(r'[\x00-\x1f<>:"\\|?*]' if os.name == "nt" else r"[\x00-\x1f\ud800-\udfff]", path):
            return False
        nested = (parent for parent in (self.folder / path).parents[: len(parts) - 1])
        return not any((parent / ".git").exists() for parent in nested)

    def _snapshot(self, parent: str) -> str:
        """The files on disk as a git tree. Files that are never synced stay as they are in `parent`."""
        env = {"GIT_INDEX_FILE": str(self.git_folder / "yamem-index")}
        self.git("read-tree", *["--reset", parent] if parent else ["--empty"], env=env)
        lines = (line.partition("\t") for line in self.git("ls-files", "-zs", env=env).split("\0") if line)
        staged = {path: facts for facts, _, path in lines}
        paths = [path for path, facts in staged.items() if facts.startswith(git_objects.REGULAR_MODES)]
        paths += self.git("ls-files", "-zo", "--exclude-standard", env=env).split("\0")
        listed = [path for path in paths if self._is_synced(path) and not (self.folder / path).is_symlink()]
        large = {path for path in listed if held_back.is_too_large(self.folder / path)}
        self.too_large = {p for p in large if self.git("hash-object", "--", p) not in staged.get(p, "")}
        stdin = "".join(f"{path}\0" for path in listed if path not in large).encode()
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=stdin, env=env)
        return self.git("write-tree", env=env)

    def _merge(self, theirs: str) -> bool:
        """Commit what is on disk, with `theirs` merged in. True if that brought anything."""
        with Transaction(self.book, "sync", undoable=False) as tx:
            head = self.git.commit_of("HEAD")
            applied = self._applied_commit(tx, head, theirs)
            known = list(filter(None, [head, applied]))
            base = self.git.ask("merge-base", theirs, *known) if known and theirs else ""
            news = bool(theirs) and base != theirs
            tree = self._snapshot(applied or head)
            self._check_deletions(*self._refuse_leaks(applied or head, tree), "here")
            if news:
                self._bring_in(tx, base, tree, theirs)
                tx.write(applied_marker(self.prefix), (applied := theirs).encode())
                tx.commit()
                if not self.prefix:
                    twins.keep_private(tx)
                    tx.commit()
                tree = self._snapshot(theirs)
                self._refuse_leaks(theirs, tree)  # a hand edit may have landed since the check above
            # Without a fast-forward, idle machines would trade merge commits for ever.
            parents = [applied] if applied and self._is_ancestor(head, applied) else [head, applied]
            if (tip := self._commit(tree, list(filter(None, parents)))) != head:
                self.git("update-ref", "HEAD", tip, head)
                self.git.run("read-tree", "HEAD")
            if applied:
                files.remove(tx.store.root, applied_marker(self.prefix))
        return news

    def _applied_commit(self, tx: Transaction, head: str, theirs: str) -> str:
        """The commit that `applied_marker` names, unless our history has it by now."""
        named = (tx.read(applied_marker(self.prefix)) or b"").decode(errors="replace")
        if not re.fullmatch(r"[0-9a-f]{40,64}", named):
            return ""
        if theirs and not self._is_ancestor(named, theirs):
            raise HistoryRewritten(self.folder)
        return "" if head and self._is_ancestor(named, head) else self.git.commit_of(named)

    def _is_ancestor(self, older: str, newer: str) -> bool:
        return not older or not self.git.run("merge-base", "--is-ancestor", older, newer).code

    def _commit(self, tree: str, parents: list[str]) -> str:
        """Commit the tree and return the commit's hash. If nothing has changed, return the parent's."""
        known = self.git("rev-parse", f"{parents[0]}^{{tree}}") if parents else self.git("mktree")
        if tree == known and len(parents) < 2:
            return parents[0] if parents else ""
        flags = [flag for parent in parents for flag in ("-p", parent)]
        # A signature would name the person behind a bank's chosen author.
        settings = {} if self.author else git_objects.commit_settings(Git(self.book.store.project), self.git)
        if self.prefix:  # an address that is set only for this project could name a client to a bank
            settings = {
                key: value for key, value in settings.items() if key not in ("user.name", "user.email")
            }
        options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
        if keys.is_true(settings.get("commit.gpgsign")):
            flags.append("-S")
        env = git_objects.identity(self.git, self.author, options)
        return self.git(*options, "commit-tree", *flags, "-m", "Update notes", tree, env=env)

    def _refuse_leaks(self, old: str, new: str) -> tuple[merge.Files, merge.Files]:
        paths = git_objects.changed_paths(self.git, old, new)
        after = git_objects.files_at(self.git, new, paths)
        public = git_objects.files_at(self.git, self.git.commit_of(self.tracking), paths)
        leak_check.refuse(leak_check.leaks_in(self.scan, after, public), "Not committed", self.remedy)
        return git_objects.files_at(self.git, old, paths), after

    def _check_deletions(
        self, before: merge.Files, after: merge.Files, place: Literal["here", "elsewhere"]
    ) -> None:
        if not self.allow_deletions and any(before.values()):
            bank = self.book.store.place(f"{self.prefix}README.md").bank
            leak_check.refuse_mass_deletion(self.book, bank, before, after, place)

    def _bring_in(self, tx: Transaction, base: str, ours: str, theirs: str) -> None:
        changed = {
            *git_objects.changed_paths(self.git, base, theirs),
            *git_objects.changed_paths(self.git, base, ours),
        }
        paths = sorted(filter(self._is_synced, changed))
        old, new = (git_objects.files_at(self.git, tree, paths) for tree in (base, theirs))
        for before, after in self._renames_of_case(old, new):
            old[after] = old.pop(before)
            del new[before]
        on_disk = {path: tx.read(self.prefix + path, any_size=True) for path in old}
        merged = merge.merge(old, on_disk, new)
        self._check_deletions(on_disk, merged, "elsewhere")
        tx.write_merged(merged, self.prefix)

    def _renames_of_case(self, old: merge.Files, new: merge.Files) -> list[tuple[str, str]]:
        """Where the disk ignores case, `A.md` is `a.md`: deleting the old name would delete the new."""
        gone = {path.casefold(): path for path in old if old[path] is not None and new[path] is None}
        return [
            (gone[path.casefold()], path)
            for path in new
            if old[path] is None and path.casefold() in gone and (self.folder / path).exists()
        ]
