"""Banks: folders of topics that others also read, kept in git or in a plain folder."""

import contextlib
import re
import shlex
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from yamem import merge
from yamem.errors import YamemError
from yamem.markdown.front_matter import set_row
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files, locate
from yamem.store.git import Git, GitError
from yamem.store.settings import CONFIG, user_config, user_folder
from yamem.store.store import Store
from yamem.sync import clone, git_objects
from yamem.sync.remote_errors import Offline, remote_error

REMEDY = (
    "Replace each with a placeholder (`yamem sanitize --strict FILE` prints the clean text), or list what is "
    "public with `yamem config add allow WORD`, and sync again."
)
#: In a mirrored bank, the folder with what both sides held at the last sync. It is inside the bank, so that
#: it is deleted with it. Otherwise the next sync would take the missing notes for deletions, and send them.
LAST_SYNCED = ".synced"


class BankKind(StrEnum):
    GIT = "git"
    SUBMODULE = "submodule"
    #: Mirrored from a folder elsewhere.
    FOLDER = "folder"
    #: A folder that exists only in this memory.
    PLAIN = "plain"
    #: Its URL comes from the project's config, and this user has not agreed to fetch it.
    UNAPPROVED = "unapproved"


class Bank(NamedTuple):
    name: str
    kind: BankKind
    #: Its path in the memory.
    path: str
    url: str = ""
    author: str = ""


def list_banks(store: Store) -> list[Bank]:
    folders = {
        folder.name: f"{top}/{folder.name}"
        for top in ("banks", "shared")
        for folder in (store.root / top).glob("[!.]*")
        if folder.is_dir() and not folder.is_symlink() and store.place(f"{top}/{folder.name}/a.md").bank
    }
    banks = []
    for name in sorted(folders.keys() | filter(_is_name, store.config.banks)):
        details = store.config.banks.get(name, {})
        path = folders.get(name, _path_of(store, name))
        banks.append(_bank(store, name, path, details.get("url", ""), details.get("author", "")))
    return banks


def _bank(store: Store, name: str, path: str, url: str, author: str) -> Bank:
    """An existing clone was approved when it was made, so its remote wins over the URL in the config."""
    git_folder = store.root / path / ".git"
    if git_folder.exists():
        kind = BankKind.GIT if git_folder.is_dir() else BankKind.SUBMODULE
        url = Git(git_folder.parent, own=True).ask("config", "remote.origin.url")
    elif not url:
        kind = BankKind.PLAIN
    elif not _is_approved(url):
        kind = BankKind.UNAPPROVED
    else:
        kind = BankKind.FOLDER if _is_plain_folder(url) else BankKind.GIT
    return Bank(name, kind, path, url, author)


def find_bank(store: Store, name: str) -> Bank:
    banks = {bank.name: bank for bank in list_banks(store)}
    if name not in banks:
        raise YamemError(
            f"There is no bank {name!r}. Known: {', '.join(banks) or 'none'}. Add one with `yamem bank add`."
        )
    return banks[name]


def _is_name(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W_][\w-]{0,40}", name)) and name != "local"


def _path_of(store: Store, name: str) -> str:
    return f"{store.layout.banks}{name}"


def _is_plain_folder(url: str) -> bool:
    is_repository = url.endswith(".git") or (Path(url) / ".git").exists() or (Path(url) / "objects").is_dir()
    return Path(url).is_absolute() and not is_repository


def _approvals() -> Path:
    return user_folder() / "approved-urls.txt"


def _is_approved(url: str) -> bool:
    by_command = _approvals().read_text(encoding="utf-8").splitlines() if _approvals().is_file() else []
    return url in by_command or url in list(user_config().get("approved_urls") or [])


def _approve(url: str) -> None:
    _approvals().parent.mkdir(parents=True, exist_ok=True)
    with _approvals().open("a", encoding="utf-8") as approvals:
        approvals.write(f"{url}\n")


def add_bank(book: Notebook, name: str, url: str, author: str, submodule: bool) -> Bank:
    """Add a bank, and record that this user approves of fetching its URL."""
    store = book.store
    if not _is_name(name):
        raise YamemError("A bank's name is letters, digits, `-` and `_`, and is not `local`.")
    files.check_name(name)
    if author:
        git_objects.split_author(author)
    url = url and _located(store, url)
    known = next((bank for bank in list_banks(store) if bank.name == name), None)
    if known:
        _refuse_change_of(store, known, url)
        url, author = url or known.url, author or known.author
    path = known.path if known else _path_of(store, name)
    folder = files.inside(store.root, path)
    if submodule and not (folder / ".git").exists():
        Git(store.root)("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", "--", url, path)
    elif url and not _is_plain_folder(url) and not (folder / ".git").exists():
        make_clone(store, path, url)
    if url and not _is_approved(url):
        _approve(url)
    details = {key: value for key, value in (("url", url), ("author", author)) if value}
    with Transaction(book, "bank add", undoable=False) as tx:
        # If this call only approves a URL, the team's config stays as it was typed.
        if store.config.banks.get(name) != details:
            _set_in_config(tx, name, details)
        if url and not submodule and not (known and known.kind == BankKind.SUBMODULE):
            _set_ignored(tx, path, True)
    folder.mkdir(parents=True, exist_ok=True)
    return _bank(store, name, path, url, author)


def _located(store: Store, url: str) -> str:
    """A git URL as it is, or a folder by its whole path."""
    folder = Path(git_objects.checked_url(url)).expanduser().absolute()
    if not folder.exists():
        if git_objects.looks_like_url(url):
            return url
        raise YamemError(f"There is no folder {url}. Create it, or give a git URL.")
    if store.root.resolve().is_relative_to(folder.resolve()) and _is_plain_folder(str(folder)):
        raise YamemError("A bank cannot be a folder that holds this memory.")
    return str(folder)


def _refuse_change_of(store: Store, known: Bank, url: str) -> None:
    if known.kind == BankKind.UNAPPROVED:
        if not url:
            raise not_approved(known)
    elif url not in ("", known.url) and (known.url or locate.has_files(store.root / known.path)):
        raise YamemError(f"The bank {known.name} already exists. Remove it first, or choose another name.")


def not_approved(bank: Bank) -> YamemError:
    return YamemError(
        f"The bank {bank.name} is not fetched: its URL comes from the project's config. If you trust it, "
        f"run `yamem bank add {bank.name} {shlex.quote(bank.url)}`."
    )


def make_clone(store: Store, path: str, url: str) -> None:
    """Make an empty repository that tracks the bank. The first sync checks and writes its files."""
    with tempfile.TemporaryDirectory() as scratch:
        # Only a clone learns the branch that an empty remote expects.
        shallow = ("--quiet", "--bare", "--depth=1", "--no-single-branch")
        try:
            cloned = Git(Path(scratch)).run("clone", *shallow, "--", git_objects.checked_url(url), ".git")
        except GitError as error:
            raise Offline(f"Cannot reach {url}: {error}") from error
        if cloned.code:
            failure = remote_error(cloned.errors)
            raise type(failure)(f"Cannot reach {url}: {failure}")
        probe = Git(Path(scratch), own=True)
        branches = probe("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
        branch = probe("symbolic-ref", "--short", "HEAD")
        hashes = clone.hashes_of(probe)
    if branches and branch not in branches:
        branch = branches[0]
    files.remove(store.root, clone.applied_marker(f"{path}/"))  # it was about an earlier clone
    clone.prepare(store.root, files.inside(store.root, path), url, branch, hashes)


def notes_in(folder: Path) -> dict[str, bytes | None]:
    """The bytes of each readable note in a folder, by path."""
    found: dict[str, bytes | None] = {}
    for path in files.note_paths(folder):
        with contextlib.suppress(files.Unreadable):
            found[path] = files.read_bytes(folder, path)
    return found


def _all_files_in(folder: Path) -> merge.Files:
    found = (
        file for file in folder.rglob("*") if not {".git", LAST_SYNCED} & {*file.relative_to(folder).parts}
    )
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in found if file.is_file()}


def unsent(store: Store, bank: Bank, ours: merge.Files | None = None) -> tuple[merge.Files, merge.Files]:
    """The bank's notes that differ from what the others have, and the others' versions of them."""
    ours = ours or notes_in(store.root / bank.path)
    theirs: merge.Files = notes_in(store.root / bank.path / LAST_SYNCED)
    if bank.kind in (BankKind.GIT, BankKind.SUBMODULE) and (store.root / bank.path / ".git").exists():
        git = Git(store.root / bank.path, own=True)
        upstream = git.commit_of("@{upstream}") or git.commit_of("origin/HEAD")
        theirs = git_objects.files_at(git, upstream, list(ours))
    return {path: data for path, data in ours.items() if data != theirs.get(path)}, theirs


def remove_bank(book: Notebook, name: str) -> Bank:
    store = book.store
    bank = find_bank(store, name)
    folder = files.inside(store.root, bank.path)
    if bank.kind == BankKind.SUBMODULE:
        raise YamemError(f"{name} is a submodule of the project. Remove it with `git rm {folder}`.")
    if only_here := unsent(store, bank, _all_files_in(folder))[0]:
        raise YamemError(
            f"{bank.path} has notes that are nowhere else: {', '.join(list(only_here)[:5])}. "
            "Sync, move or delete them first."
        )
    with Transaction(book, "bank remove", undoable=False) as tx:
        _set_in_config(tx, name, None)
        _set_ignored(tx, bank.path, False)
        # Move the folder away in one step. If a kill left it half deleted, a sync would push the deletions.
        with tempfile.TemporaryDirectory(dir=files.ignored_folder(store.root, ".local")) as trash:
            if folder.exists():
                files.move_into_place(folder, Path(trash, name))
    return bank


def _set_ignored(tx: Transaction, path: str, ignored: bool) -> None:
    tx.write(".gitignore", files.with_line(tx.read(".gitignore"), f"/{path}/", ignored))


def _set_in_config(tx: Transaction, name: str, details: dict[str, str] | None) -> None:
    text = files.decode(tx.read(CONFIG) or b"format: 1\n", CONFIG)
    tx.write(CONFIG, set_row(text, "banks", name, details).encode())
