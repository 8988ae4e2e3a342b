"""The agent's own files, and its copy of the owner's project."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from yamem.errors import YamemError
from yamem.loop.state import loop_file
from yamem.memory import Memory
from yamem.store import files, locate
from yamem.store.git import Git

#: When each file was last changed, by its path.
Stamps = dict[str, int]
_MADE_BY_TOOLS = r"\.(?:git|local|npm|config|tox|\w*cache)|\.?venv|node_modules|__pycache__"


def stamps_in(top: Path) -> Stamps:
    found: Stamps = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not re.fullmatch(_MADE_BY_TOOLS, name)]
        for file in (Path(folder, name) for name in names if len(found) < 20_000):
            found[file.relative_to(top).as_posix()] = file.lstat().st_mtime_ns
    return found


def changed(before: Stamps, now: Stamps) -> list[str]:
    return sorted(path for path in {*before, *now} if before.get(path) != now.get(path))


def described(before: Stamps, now: Stamps) -> str:
    kinds: dict[str, list[str]] = {}
    for path in changed(before, now):
        kinds.setdefault("new" if path not in before else "changed" if path in now else "deleted", []).append(
            path
        )
    return "; ".join(f"{kind} ({len(paths)}): {', '.join(paths[:20])}" for kind, paths in kinds.items())


class ProjectCopy:
    """The files that git does not ignore, without the memory. Its git folder is out of the agent's reach."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.folder = memory, loop_file(memory, "project")
        self._repository = loop_file(memory, "project.git")
        own = [memory.root.relative_to(memory.project)] if memory.root.is_relative_to(memory.project) else []
        self._paths = [
            ".",
            *(f":(exclude,literal){one}" for one in (locate.MEMORY_FOLDER, locate.TEAM_FOLDER, *own)),
        ]

    def _git(self, tree: Path, *args: str, stdin: bytes = b"") -> bytes:
        places = (f"--git-dir={self._repository}", f"--work-tree={tree}")
        done = Git(tree, timeout=600).run(*places, *args, stdin=stdin)
        if done.code:
            raise YamemError(f"git {args[0]} failed on the loop's copy of the project: {done.errors.strip()}")
        return done.out

    def _project_files(self) -> bytes:
        """Their paths, each ending in NUL. A submodule's files count as the project's."""
        project, untracked = (
            self.memory.project,
            ("ls-files", "-zo", "--exclude-standard", "--", *self._paths),
        )
        if locate.checkout_of(project):
            listed = Git(project).run(*untracked).out
            listed += Git(project).run("ls-files", "-z", "--recurse-submodules", "--", *self._paths).out
        else:
            listed = self._git(project, *untracked)
        # Git refuses a path that leads through a symbolic link.
        top = project.resolve()
        real = cache(lambda folder: (project / folder).resolve() == top / folder)
        paths = (
            path for path in _split(listed) if real(Path(path).parent) and not _is_folder(project / path)
        )
        return b"".join(os.fsencode(path) + b"\0" for path in paths)

    def _rules_from_above(self) -> Iterator[str]:
        """The lines of the `.gitignore` files above the project that hold inside it."""
        project = self.memory.project
        top = locate.checkout_of(project) or project
        for folder in (one for one in reversed(project.parents) if one.is_relative_to(top)):
            inside = rf"^(!?)/?{re.escape(project.relative_to(folder).as_posix())}/"
            with contextlib.suppress(OSError):
                for line in os.fsdecode((folder / ".gitignore").read_bytes()).splitlines():
                    if re.match(inside, line) or "/" not in line.rstrip("/").removeprefix("**/"):
                        yield re.sub(inside, r"\1/", line)

    def renew(self) -> None:
        """Drops the agent's changes. What it has put where git ignores it, such as packages, stays."""
        project = self.memory.project
        if Path.home().resolve().is_relative_to(project.resolve()):
            raise YamemError(
                "This memory's project is your whole home folder. Run `yamem init` in the project."
            )
        self.folder.mkdir(exist_ok=True)
        self._git(self.folder, "init", "--quiet")
        files.replace(self._repository / "info/exclude", os.fsencode("\n".join(self._rules_from_above())))
        self._git(project, "read-tree", "--empty")
        self._git(project, "update-index", "--add", "--remove", "-z", "--stdin", stdin=self._project_files())
        tree = self._git(project, "write-tree").decode().strip()
        # Going from the last base also removes the files that the owner has since deleted or ignored.
        self._git(self.folder, "read-tree", "refs/base" if self._has_base() else "--empty")
        self._git(self.folder, "read-tree", "--reset", "-u", tree)
        self._git(self.folder, "update-ref", "refs/base", tree)
        # A `.gitignore` that the agent wrote hides its files from the very run that deletes it.
        while self._git(self.folder, "clean", "-ffd"):
            pass

    def _has_base(self) -> bool:
        return (self._repository / "refs/base").exists()

    def _new_paths(self, *options: str) -> list[str]:
        # Always from the base: git would run a nested repository's programs if its index had listed that.
        self._git(self.folder, "read-tree", "refs/base")
        return _split(self._git(self.folder, "ls-files", "-zo", "--exclude-standard", *options))

    def ignored(self) -> list[str]:
        """The files and folders of the copy that no diff has."""
        found = self._new_paths("--ignored", "--directory") if self._has_base() else []
        return [path for path in found if not re.fullmatch(_MADE_BY_TOOLS, Path(path).name)]

    def diff(self, *options: str) -> bytes:
        if not self._has_base():
            return b""
        # Git does not look into a repository that the agent has begun, so that becomes a plain folder.
        while nested := [self.folder / path / ".git" for path in self._new_paths() if path.endswith("/")]:
            for inner in nested:
                shutil.rmtree(inner) if _is_folder(inner) else inner.unlink()
        self._git(self.folder, "add", "--all", "--ignore-errors")
        plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--ignore-submodules")
        return self._git(self.folder, "diff", "--cached", *plain, *options, "refs/base", "--", *self._paths)

    def apply(self, diff: bytes) -> list[str]:
        """All of it, or nothing if the owner has changed the same lines. Returns the paths."""
        project = self.memory.project
        listed = self._git(project, "apply", "--check", "--numstat", "-z", "--whitespace=nowarn", stdin=diff)
        paths = [line.split("\t", 2)[2] for line in _split(listed)]
        with _restored_on_failure([project / path for path in paths]):
            self._git(project, "apply", "--whitespace=nowarn", stdin=diff)
        # A file's name may not be valid Unicode, which the diary cannot hold.
        paths = [path.encode(errors="replace").decode() for path in paths]
        self.memory.log(f"The owner applied the loop's changes to {', '.join(paths[:30])}")
        self.renew()
        return paths


def _split(listed: bytes) -> list[str]:
    return list(map(os.fsdecode, listed.split(b"\0")[:-1]))


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


@contextlib.contextmanager
def _restored_on_failure(touched: list[Path]) -> Iterator[None]:
    """Git deletes all the files of a diff before it writes any, and writes them with its own rights."""
    with tempfile.TemporaryDirectory() as folder:
        existing = (file for file in touched if os.path.lexists(file) and not _is_folder(file))
        saved = {file: Path(folder, str(n)) for n, file in enumerate(existing)}
        for file, copy in saved.items():
            shutil.copy2(file, copy, follow_symlinks=False)
        try:
            yield
        except BaseException:
            for file in sorted(touched, reverse=True):
                with contextlib.suppress(OSError):
                    file.rmdir() if _is_folder(file) else file.unlink()
            for file, copy in saved.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(copy, file, follow_symlinks=False)
            raise
        for file, copy in saved.items():
            if file.is_file() and not (file.is_symlink() or copy.is_symlink()):
                rights = copy.stat().st_mode & 0o666
                file.chmod(rights | (file.stat().st_mode & (rights & 0o444) >> 2))
