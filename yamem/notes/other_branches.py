"""Tells cheaply whether other branches or worktrees have changed since their notes were last gathered."""

import contextlib
import os
from pathlib import Path

from yamem.errors import YamemError
from yamem.store import locate
from yamem.store.sources import BRANCHES, BRANCHES_STATE, lasting_paths
from yamem.store.store import Store


def gathered(store: Store, time_limit: float | None) -> Path | None:
    """The folder with the notes that were added elsewhere in this repository, if there are any."""
    checkout = locate.checkout_of(store.root)
    if not checkout or checkout == store.root:  # a team memory is the same on every branch
        return None
    folder = store.local_folder / BRANCHES
    with contextlib.suppress(OSError, YamemError):
        worktrees = {
            locate.branch_of(root) or str(root): root for root in locate.in_every_worktree(store.root)[1:]
        }
        refs = _ref_files(locate.common_git_folder(checkout))
        if not worktrees and [ref.name for ref in refs] in ([], [store.branch.rpartition("/")[2]]):
            return None  # this is the only branch
        watched = [*refs, locate.git_folder(checkout) / "HEAD"]
        watched += (root / path for root in worktrees.values() for path in _lasting_files(store, root))
        state = str(hash(tuple((s.st_mtime_ns, s.st_size, s.st_ino) for s in map(os.stat, watched))))
        if store.read_local(BRANCHES_STATE) != state:
            from yamem.notes.branch_notes import gather

            on_disk = {
                name: {path: root / path for path in _lasting_files(store, root)}
                for name, root in worktrees.items()
            }
            if gather(store, on_disk, time_limit):
                store.local(BRANCHES_STATE).write_text(state)
    return folder if locate.has_files(folder) else None


def _lasting_files(store: Store, root: Path) -> list[str]:
    *core, topics = lasting_paths(store)
    found = (file for glob in (*core, f"{topics}**/*.md") for file in root.glob(glob))
    return sorted(file.relative_to(root).as_posix() for file in found if file.is_file())


def _ref_files(common: Path) -> list[Path]:
    loose = [Path(folder, name) for folder, _, names in os.walk(common / "refs/heads") for name in names]
    return loose + [
        file for file in (common / "packed-refs", common / "reftable/tables.list") if file.is_file()
    ]
