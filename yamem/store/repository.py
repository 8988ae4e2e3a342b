"""Local questions about a project's repository, answered through GitPython.

Importing GitPython takes a tenth of a second, so no hook may import this module. Commands that
write or use the network go through `store/git.py`, whose deadline also works on Windows.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from yamem.store import locate
from yamem.store.git import SAFE_SETTINGS


class Repository:
    """The repository around `folder`. Without one, or without git, every answer is empty."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.checkout = folder, locate.checkout_of(folder)

    def worktrees(self) -> list[Path]:
        return locate.worktrees(self.checkout) if self.checkout else []

    def first_commit(self) -> str:
        return self._ask("rev-list", "--max-parents=0", "HEAD").rpartition("\n")[2]

    def authors(self, path: str, commits: int = 200) -> set[str]:
        """The addresses of those who made the latest commits to a path."""
        return set(self._ask("log", f"-{commits}", "--format=%aE", "--", path).split())

    def author_names(self, commits: int = 2000) -> list[str]:
        return sorted(set(self._ask("log", f"-{commits}", "--format=%aN").splitlines()))

    def versions(self, path: str, most: int = 200) -> Iterator[tuple[str, str, str, str]]:
        """The commit, day, author and text of each committed version of a file, the newest first."""
        log = self._ask("log", f"-{most}", "--format=%h %as %aN", "--", f":(literal){path}")
        if not log:
            return
        import git

        reader = git.Git(self.folder)  # it reads every version through one process
        reader.update_environment(**self._environment())
        try:
            for line in log.splitlines():
                commit, day, author = f"{line} ".split(" ", 2)
                try:
                    data = reader.get_object_data(f"{commit}:./{path}")[3]
                except ValueError:  # that commit deleted the file
                    data = b""
                yield commit, day, author.strip(), data.decode(errors="replace")
        finally:
            reader.clear_cache()

    def ever_tracked(self, path: str) -> bool:
        """On any branch, or in the index."""
        return bool(
            self._ask("log", "--all", "-1", "--format=%H", "--", path) or self._ask("ls-files", "--", path)
        )

    def has_uncommitted(self, path: str) -> bool:
        return bool(self._ask("status", "--porcelain", "--", path))

    def remote_paths(self) -> list[str]:
        """The owner and the name in each remote's address, such as `acme/shop`."""
        return re.findall(
            r"(?m)\t(?:\w+://[^/]+/|[^\s/:]+:)(\S+?)(?:\.git)? \(fetch", self._ask("remote", "-v")
        )

    def remote_url(self, name: str) -> str:
        return self._ask("remote", "get-url", "--", name)

    def _ask(self, *args: str) -> str:
        if not self.checkout or not self.folder.is_dir():
            return ""
        try:
            import git
        except ImportError:  # GitPython refuses to load where git is not installed
            return ""
        command, env = ["git", *SAFE_SETTINGS, *args], self._environment()
        try:
            return str(git.Git(self.folder).execute(command, env=env, as_process=False))
        except git.GitError:
            return ""

    def _environment(self) -> dict[str, str]:
        """GitPython cannot unset the variables that a calling git hook passed on, so we overwrite them."""
        assert self.checkout
        own, common = locate.git_folder(self.checkout), locate.common_git_folder(self.checkout)
        return {
            "GIT_DIR": str(own),
            "GIT_COMMON_DIR": str(common),
            "GIT_WORK_TREE": str(self.checkout),
            "GIT_INDEX_FILE": str(own / "index"),
            "GIT_OBJECT_DIRECTORY": str(common / "objects"),
            "GIT_OPTIONAL_LOCKS": "0",
        }
