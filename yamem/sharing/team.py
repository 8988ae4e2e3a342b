"""A team memory: a repository of its own, the same on every branch and in every worktree."""

import re
from pathlib import Path

from yamem.errors import YamemError
from yamem.notes import merge
from yamem.sharing import clone, objects
from yamem.store import files, locate
from yamem.store.change import changing
from yamem.store.git import Git
from yamem.store.store import Store

BRANCH = "yamem"


def read_pointer(project: Path) -> dict[str, str]:
    """The tracked file by which a teammate finds the memory: its `url` and `folder`."""
    text = (files.read_text(project, locate.POINTER) or "").lstrip("\ufeff")
    return dict(re.findall(r"(?m)^(url|folder): *(.+?)\s*$", text))


def set_up(project: Path, remote: str) -> Path:
    """Make or join the team memory, and return its folder."""
    checkout = locate.checkout_of(project)
    git = Git(project)
    pointer = read_pointer(project)
    named = objects.checked_url(remote or pointer.get("url", ""))
    url = git.ask("remote", "get-url", "--", named) or named
    if remote and (Path(url).exists() and url == named):
        url = named = str(Path(url).absolute())
    elif not Path(url).is_absolute() and (project / url).exists():
        url = str((project / url).resolve())
    if url == git.ask("remote", "get-url", "origin"):
        named = "origin"  # each teammate reaches it their own way, by ssh or https

    home = locate.main_worktree(checkout) / project.relative_to(checkout) if checkout else project
    # Git overwrites ignored files without a word when it checks out a branch that tracks them.
    was_tracked = git.ask(
        "log", "--all", "-1", "--format=%H", "--", locate.MEMORY_FOLDER
    ) or git.ask("ls-files", "--", locate.MEMORY_FOLDER)
    moved = (
        was_tracked
        or pointer.get("folder") == locate.TEAM_FOLDER
        or (home / locate.TEAM_FOLDER / ".git").exists()
    )
    name = locate.TEAM_FOLDER if moved else locate.MEMORY_FOLDER
    root, old = home / name, project / locate.MEMORY_FOLDER
    if locate.is_team_memory(root):
        if Git(root, own=True).ask("config", "remote.origin.url") != url and remote:
            raise YamemError(
                "This memory already syncs with another remote. Change it with `git -C "
                f'"{root}" remote set-url origin URL`.'
            )
    else:
        if (root / ".git").exists():
            raise YamemError(f"{root} is already a git repository. Move its .git aside first.")
        locate.exclude_from_git(
            root
        )  # before it becomes a repository, or `git add` would record it
        root.parent.mkdir(parents=True, exist_ok=True)
        if old != root and old.is_dir() and not pointer and not locate.has_files(root):
            if root.exists():
                root.rmdir()
            old.rename(root)
        root.mkdir(exist_ok=True)
        clone.prepare(root, url, BRANCH)
        (root / ".git/info/exclude").write_text(
            "".join(f"/{name}/\n" for name in clone.LOCAL_FOLDERS)
        )
        (root / locate.TEAM_MARKER).touch()
    _write_pointer(project, named, name)
    return root


def _write_pointer(project: Path, url: str, folder: str) -> None:
    if read_pointer(project) != {"url": url, "folder": folder}:
        text = (
            f"# This project's memory is on the branch `{BRANCH}` here. `yamem init` joins "
            f"it.\nurl: {url}\nfolder: {folder}\n"
        )
        files.replace(project / locate.POINTER, text.encode())
    ignored = files.read_bytes(project, ".agents/.gitignore") or b""
    if (line := f"/{folder.rpartition('/')[2]}/".encode()) not in ignored.splitlines():
        files.replace(
            project / ".agents/.gitignore", b"\n".join([*ignored.splitlines(), line, b""])
        )


def take_in_leftovers(store: Store) -> None:
    """Bring over what a teammate's once tracked memory holds that git does not: drafts and private notes."""
    old = store.project / locate.MEMORY_FOLDER
    done = store.local("leftovers-taken")
    if old == store.root or not old.is_dir() or done.exists():
        return
    git = Git(old)
    listed = git.ask("ls-files", "-zmo").split("\0")
    paths = [
        path
        for path in listed
        if path
        and not path.startswith((".local/", "shared/"))
        and not path.endswith(".gitignore")
        and (old / path).is_file()
    ]
    prefix = git.ask("rev-parse", "--show-prefix")
    committed = objects.files_at(
        git, git.ask("rev-parse", "--verify", "--quiet", "HEAD"), [prefix + path for path in paths]
    )
    with changing(store, "init") as change:
        base = {path: committed[prefix + path] for path in paths}
        ours = {path: files.read_bytes(old, path) for path in paths}
        for path, data in merge.merge(
            base, ours, {path: change.read(path) for path in paths}
        ).items():
            change.write(path, data)
    done.touch()
