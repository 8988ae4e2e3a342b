"""Banks: folders of topics that others also read, kept in git or in a plain folder."""

import contextlib
import re
import shlex
import shutil
import stat
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.notes import merge, yaml_text
from yamem.sharing import clone, gate, objects
from yamem.store import files, locate
from yamem.store.change import Change, changing
from yamem.store.git import Git, GitError
from yamem.store.settings import CONFIG, user_config, user_folder
from yamem.store.store import Store

REMEDY = (
    "Replace each with a placeholder (`yamem sanitize FILE` prints the clean text), or list what is "
    "public under `allow:` in config.yaml, and sync again."
)


class Bank(NamedTuple):
    name: str
    #: "git", "submodule", "folder" (mirrored from elsewhere), "plain" (only here) or "unapproved".
    kind: str
    #: Its path in the memory.
    path: str
    url: str = ""
    author: str = ""


def list_banks(store: Store) -> list[Bank]:
    folders = {
        folder.name: f"{top}/{folder.name}"
        for top in ("banks", "shared")
        for folder in (store.root / top).glob("[!.]*")
        if folder.is_dir()
        and not folder.is_symlink()
        and store.place(f"{top}/{folder.name}/a.md").bank
    }
    banks = []
    for name in sorted(folders.keys() | filter(_is_name, store.config.banks)):
        path, details = folders.get(name, _path_of(store, name)), store.config.banks.get(name, {})
        url, git_folder = details.get("url", ""), store.root / path / ".git"
        if git_folder.exists():
            kind = "git" if git_folder.is_dir() else "submodule"
            url = Git(git_folder.parent, own=True).ask("config", "remote.origin.url")
        elif url and not _is_approved(url):
            kind = "unapproved"
        else:
            kind = "plain" if not url else "folder" if _is_plain_folder(url) else "git"
        banks.append(Bank(name, kind, path, url, details.get("author", "")))
    return banks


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
    return f"{'banks' if store.layout.name == 'banks' else 'shared'}/{name}"


def _is_plain_folder(url: str) -> bool:
    is_repository = (
        url.endswith(".git") or (Path(url) / ".git").exists() or (Path(url) / "objects").is_dir()
    )
    return Path(url).is_absolute() and not is_repository


def _approvals() -> Path:
    return user_folder() / "approved-urls.txt"


def _is_approved(url: str) -> bool:
    by_command = (
        _approvals().read_text(encoding="utf-8").splitlines() if _approvals().is_file() else []
    )
    return url in by_command or url in list(user_config().get("approved_urls") or [])


def add_bank(store: Store, name: str, url: str, author: str, submodule: bool) -> Bank:
    """Naming the URL here is the person's approval of it."""
    if not _is_name(name):
        raise YamemError("A bank's name is letters, digits, `-` and `_`, and is not `local`.")
    files.check_name(name)
    if author:
        objects.split_author(author)
    if url and Path(objects.checked_url(url)).expanduser().exists():
        url = str(Path(url).expanduser().absolute())
    elif url and not re.match(r"[\w.@+-]{2,}:", url):
        raise YamemError(f"There is no folder {url}. Create it, or give a git URL.")
    known = next((bank for bank in list_banks(store) if bank.name == name), None)
    path = known.path if known else _path_of(store, name)
    folder = files.inside(store.root, path)
    if known and known.kind != "unapproved" and url not in ("", known.url):
        raise YamemError(
            f"The bank {name} already exists. Remove it first, or choose another name."
        )
    if known and not url and known.kind == "unapproved":
        raise YamemError(
            f"To approve the URL that the config names, repeat it: yamem bank add {name} "
            f"{shlex.quote(known.url)}"
        )
    url, author = url or (known.url if known else ""), author or (known.author if known else "")
    if url and store.root.resolve().is_relative_to(Path(url).resolve()) and _is_plain_folder(url):
        raise YamemError("A bank cannot be a folder that holds this memory.")
    if submodule and not (folder / ".git").exists():
        Git(store.root)(
            "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", "--", url, path
        )
    elif url and not _is_plain_folder(url) and not (folder / ".git").exists():
        make_clone(store, path, url)
    if url and not _is_approved(url):
        _approvals().parent.mkdir(parents=True, exist_ok=True)
        with _approvals().open("a", encoding="utf-8") as approvals:
            approvals.write(f"{url}\n")
    with changing(store, "bank add", undoable=False) as change:
        _set_in_config(
            change, name, {key: value for key, value in (("url", url), ("author", author)) if value}
        )
        if url and not submodule and not (known and known.kind == "submodule"):
            _set_ignored(change, path, True)
    folder.mkdir(parents=True, exist_ok=True)
    kind = (
        "submodule"
        if (folder / ".git").is_file()
        else "git"
        if (folder / ".git").exists()
        else "folder"
        if url
        else "plain"
    )
    return Bank(name, kind, path, url, author)


def make_clone(store: Store, path: str, url: str) -> None:
    """An empty repository that tracks the bank. Its files arrive by the merge, which vets them."""
    with tempfile.TemporaryDirectory() as scratch:
        # Only a clone learns the branch that an empty remote expects.
        try:
            Git(Path(scratch))(
                "clone",
                "--quiet",
                "--bare",
                "--depth=1",
                "--no-single-branch",
                "--",
                objects.checked_url(url),
                ".git",
            )
        except GitError as error:
            raise clone.Offline(f"Cannot reach {url}: {error}") from error
        probe = Git(Path(scratch), own=True)
        branches = probe("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
        branch = probe("symbolic-ref", "--short", "HEAD")
    folder = files.inside(store.root, path)
    folder.mkdir(parents=True, exist_ok=True)
    clone.prepare(folder, url, branch if branch in branches or not branches else branches[0])


def guard_pushes(store: Store, bank: Bank) -> None:
    """Put the gate before a plain `git push` too. Where yamem cannot run, the push fails."""
    folder = store.root / bank.path
    hooks = locate.git_folder(folder).resolve() / "hooks"
    hook, theirs = hooks / "pre-push", hooks / "pre-push.before-yamem"
    if hook.is_file() and b"yamem" not in hook.read_bytes():
        hook.rename(theirs)
    python = shlex.quote(Path(sys.executable).as_posix())
    script = f"""#!/bin/sh
# yamem: nothing private leaves with a push.
refs=$(cat)
printf '%s\\n' "$refs" | {python} -P -m yamem --dir ../.. bank check-push {shlex.quote(bank.name)} || exit 1
[ ! -x "$0.before-yamem" ] || printf '%s\\n' "$refs" | "$0.before-yamem" "$@"
"""
    if not hook.is_file() or hook.read_bytes() != script.encode():
        files.replace(hook, script.encode())
        hook.chmod(0o755)
    git = Git(folder, own=True)
    git("config", "core.hooksPath", hooks.as_posix())  # a global one would skip ours
    for key, value in zip(
        ("user.name", "user.email"),
        objects.split_author(bank.author) if bank.author else (),
        strict=False,
    ):
        git("config", key, value)


def check_push(store: Store, bank: Bank, scan: gate.Scanner, refs: str) -> None:
    """`refs` is what git gives a pre-push hook."""
    git = Git(store.root / bank.path, own=True)
    for _, tip, target, there in (line.split() for line in refs.splitlines() if line.strip()):
        if tip.strip("0"):
            pushed = git.ask("rev-parse", "--verify", "--quiet", f"{there}^{{commit}}") or git.ask(
                "rev-parse", "--verify", "--quiet", "@{upstream}"
            )
            named = (gate.Leak("the branch's name", kind) for _, kind, _ in scan(target))
            gate.refuse(
                [*named, *gate.leaks_in_commits(git, scan, tip, pushed)],
                "Not pushed",
                f"Take back the unpushed commits with `git reset --soft @{{upstream}}`. {REMEDY}",
            )


def _notes_in(folder: Path) -> dict[str, bytes | None]:
    found: dict[str, bytes | None] = {}
    for prefix, notes in files.walk(folder):
        for note in notes:
            with contextlib.suppress(files.Unreadable):
                found[prefix + note.name] = files.read_bytes(folder, prefix + note.name)
    return found


def sync_folder(
    book: Notebook, bank: Bank, scan: gate.Scanner, push: bool, allow_deletions: bool
) -> str:
    """Mirror a plain folder, against a copy of what it held last time."""
    store, source = book.store, Path(bank.url)
    if not source.is_dir():
        raise clone.Offline(f"{source} is not there")
    remembered = store.local(f"banks/{bank.name}")
    with changing(store, "sync", undoable=False) as change:
        base, theirs = _notes_in(remembered), _notes_in(source)
        ours = {
            path: change.read(f"{bank.path}/{path}") for path in _notes_in(store.root / bank.path)
        }
        merged = merge.merge(base if (store.root / bank.path).is_dir() else {}, ours, theirs)
        outgoing = {path: data for path, data in merged.items() if data != theirs.get(path)}
        if not allow_deletions:
            [(count,)] = book.index.query(
                "SELECT count(*) FROM entries WHERE part = 0 AND bank = ?", bank.name
            )
            gate.refuse_mass_deletion(ours, merged, count, "elsewhere")
            gate.refuse_mass_deletion(theirs, merged, count, "here")
        if push:
            gate.refuse(gate.leaks_in(scan, outgoing, theirs), "Not copied", REMEDY)
            _mirror(source, outgoing)
        for path, data in merged.items():
            change.write(f"{bank.path}/{path}", data)
    now_there = merged if push else theirs
    _mirror(
        remembered,
        {
            path: now_there.get(path)
            for path in {*base, *now_there}
            if base.get(path) != now_there.get(path)
        },
    )
    done = ["pulled"] * bool(change.steps()) + ["pushed" if push else "not pushed yet"] * bool(
        outgoing
    )
    return " and ".join(done) or "up to date"


def _mirror(folder: Path, changes: merge.Files) -> None:
    for path, data in changes.items():
        if data is None:
            files.remove(folder, path)
        else:
            files.replace(files.inside(folder, path), data)


def _all_files_in(folder: Path) -> merge.Files:
    found = (file for file in folder.rglob("*") if ".git" not in file.relative_to(folder).parts)
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in found if file.is_file()
    }


def unsent(
    store: Store, bank: Bank, ours: merge.Files | None = None
) -> tuple[merge.Files, merge.Files]:
    """The bank's notes that differ from what the others have, and the others' versions of them."""
    ours = ours or _notes_in(store.root / bank.path)
    theirs: merge.Files = _notes_in(store.root / f".local/banks/{bank.name}")
    if bank.kind in ("git", "submodule") and (store.root / bank.path / ".git").exists():
        git = Git(store.root / bank.path, own=True)
        upstream = git.ask("rev-parse", "--verify", "--quiet", "@{upstream}") or git.ask(
            "rev-parse", "--verify", "--quiet", "origin/HEAD"
        )
        theirs = objects.files_at(git, upstream, list(ours))
    return {path: data for path, data in ours.items() if data != theirs.get(path)}, theirs


def remove_bank(store: Store, name: str) -> Bank:
    bank = find_bank(store, name)
    folder = files.inside(store.root, bank.path)
    if bank.kind == "submodule":
        raise YamemError(f"{name} is a submodule of the project. Remove it with `git rm {folder}`.")
    if only_here := unsent(store, bank, _all_files_in(folder))[0]:
        raise YamemError(
            f"{bank.path} has notes that are nowhere else: {', '.join(list(only_here)[:5])}. "
            "Sync, move or delete them first."
        )
    with changing(store, "bank remove", undoable=False) as change:
        _set_in_config(change, name, None)
        _set_ignored(change, bank.path, False)
        for doomed in (folder, store.local(f"banks/{name}")):
            for file in doomed.glob(".git/objects/*/*"):
                file.chmod(stat.S_IWRITE | stat.S_IREAD)  # Windows deletes no read-only file
            shutil.rmtree(doomed, ignore_errors=True)
    return bank


def _set_ignored(change: Change, path: str, ignored: bool) -> None:
    known = change.read(".gitignore") or b""
    line = f"/{path}/".encode()
    if (line in known.splitlines()) != ignored:
        lines = [one for one in known.splitlines() if one != line] + [line] * ignored
        change.write(".gitignore", b"".join(one + b"\n" for one in lines))


def _set_in_config(change: Change, name: str, details: dict[str, str] | None) -> None:
    """Splice one bank's lines; the rest of the file is the user's and keeps its bytes."""
    text = files.decode(change.read(CONFIG) or b"format: 1\n", CONFIG)
    newline = "\r\n" if "\r\n" in text else "\n"
    table = re.search(
        r"(?m)^banks:[ \t]*(?:#.*)?\r?\n((?:[ \t]+.*\n?|\r?\n)*)",
        text + newline * (not text.endswith("\n")),
    )
    text = table.string if table else text + newline * (not text.endswith("\n"))
    rows = table[1] if table else ""
    indent = next(iter(re.findall(r"(?m)^[ \t]+", rows)), "  ")
    rows = re.sub(
        rf"(?m)^{indent}['\"]?{re.escape(name)}['\"]?:.*\n(?:{indent}[ \t]+.*\n)*", "", rows
    )
    if details is not None:
        lines = [
            f"{yaml_text.scalar(name)}:",
            *(f"{indent}{key}: {yaml_text.scalar(value)}" for key, value in details.items()),
        ]
        rows = "".join(f"{indent}{line}{newline}" for line in lines) + rows
    block = f"banks:{newline}{rows}" if rows.strip() else rows
    if table and rows.strip():
        text = text[: table.start(1)] + rows + text[table.end() :]
    elif table or not re.search(r"(?m)^banks:", text):
        text = text[: table.start()] + block + text[table.end() :] if table else text + block
    else:
        raise YamemError(
            f"{CONFIG} has `banks` on one line. Write each bank on lines of its own, then try again."
        )
    change.write(CONFIG, text.encode())
