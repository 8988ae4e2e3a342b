"""Which of a project's branches are merged or gone. A hook asks this, so it does without GitPython."""

from functools import cached_property
from pathlib import Path

from yamem.store.git import Git
from yamem.store.locate import TRUNKS


class Branches:
    """Where git gives no answer in time, no branch counts as merged or gone."""

    def __init__(self, project: Path) -> None:
        self._project = project

    def _ask(self, *args: str) -> str:
        return Git(self._project, timeout=0.3).ask(*args)

    def is_gone(self, branch: str) -> bool:
        return bool(self._refs) and not self._refs_of(branch)

    def is_merged(self, branch: str) -> bool:
        own = self._refs_of(branch)[:1]
        if branch in TRUNKS or not own or own[0] not in self._merged:
            return False
        # A branch with no commit of its own yet is inside the trunk too, but its work is still ahead.
        is_local = own[0].startswith("refs/heads/")
        return not is_local or len(self._ask("log", "-g", "-2", "--format=%H", own[0]).split()) != 1

    def _refs_of(self, branch: str) -> list[str]:
        """The local one first."""
        names = ((ref, ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]) for ref in self._refs)
        return [ref for ref, name in names if name == branch]

    def _list(self, *options: str) -> list[str]:
        return self._ask(
            "for-each-ref", "--format=%(refname)", *options, "refs/heads", "refs/remotes"
        ).split()

    @cached_property
    def _refs(self) -> list[str]:
        return self._list()

    @cached_property
    def _merged(self) -> set[str]:
        trunks = next(filter(None, map(self._refs_of, TRUNKS)), ["HEAD"])
        return {ref for trunk in trunks[:2] for ref in self._list(f"--merged={trunk}")}
