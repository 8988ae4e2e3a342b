"""The agent's own files, and its copy of the owner's project."""

import os
from pathlib import Path

from yamem.errors import YamemError
from yamem.loop.state import loop_file
from yamem.memory import Memory
from yamem.store import locate
from yamem.store.git import Git

#: When each file was last changed, by its path.
Stamps = dict[str, int]


def stamps_in(top: Path) -> Stamps:
    found: Stamps = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [n for n in folders if n[0] != "." and n not in ("node_modules", "venv", "__pycache__")]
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

    def renew(self) -> None:
        """Drops the agent's changes. What git ignores in the copy, such as installed packages, stays."""
        project, listing = self.memory.project, ("ls-files", "-zco", "--exclude-standard", "--", *self._paths)
        self.folder.mkdir(exist_ok=True)
        self._git(self.folder, "init", "--quiet")
        self._git(project, "read-tree", "--empty")
        paths = (
            Git(project).run(*listing).out if locate.checkout_of(project) else self._git(project, *listing)
        )
        self._git(project, "update-index", "--add", "--remove", "-z", "--stdin", stdin=paths)
        self._git(project, "update-ref", "refs/base", self._git(project, "write-tree").decode().strip())
        self._git(self.folder, "checkout-index", "--all", "--force")
        self._git(self.folder, "clean", "-ffdq")

    def diff(self, *options: str) -> bytes:
        if not (self._repository / "refs/base").exists():
            return b""
        # Always from the base: git would run a nested repository's programs if its index had listed that.
        self._git(self.folder, "read-tree", "refs/base")
        self._git(self.folder, "add", "--all", "--ignore-errors")
        plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules")
        return self._git(self.folder, "diff", "--cached", *plain, *options, "refs/base", "--", *self._paths)

    def apply(self, diff: bytes) -> list[str]:
        """All of it, or nothing if the owner has changed the same lines. Returns the paths."""
        listed = self._git(
            self.memory.project, "apply", "--numstat", "--apply", "--whitespace=nowarn", stdin=diff
        )
        paths = [line.split("\t")[2] for line in listed.decode(errors="replace").splitlines()]
        self.memory.log(f"The owner applied the loop's changes to {', '.join(paths[:30])}")
        self.renew()
        return paths
