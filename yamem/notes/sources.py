"""Opens a memory together with its other sources, and keeps them from giving the same note twice.

Each is a notebook with an index of its own. So nothing of them can reach the project's files, and whatever
writes, tidies or syncs never sees them. Only wake, recall and the hooks look into `Notebook.sources`.
"""

import contextlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from yamem.errors import YamemError
from yamem.markdown.entry import Entry, EntryType
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.compare import gist
from yamem.search.index import Index, Progress
from yamem.store import locate
from yamem.store.history import COMMITS
from yamem.store.locate import known_memories
from yamem.store.sources import (
    BRANCHES,
    BRANCHES_STATE,
    DOCS,
    PERSONAL,
    DocsStore,
    HistoryStore,
    HostStore,
    SourceStore,
    host_stores,
    lasting_paths,
)
from yamem.store.store import Store

COMMITS_SECONDS = 1.5


@contextlib.contextmanager
def open_with_sources(
    store: Store,
    time_limit: float | None = None,
    progress: Progress | None = None,
    everywhere: bool = False,
    parallel: bool = False,
) -> Iterator[Notebook]:
    with contextlib.ExitStack() as stack:

        def notebook(of: Store, time_limit: float | None = time_limit) -> Notebook:
            return Notebook(
                of, stack.enter_context(contextlib.closing(Index(of, time_limit, progress, parallel)))
            )

        @cache
        def past(folder: str) -> Notebook | None:
            if not (store.history_folder / folder).is_dir():
                return None
            # Nobody asked for the commits, so not even a command waits for many of them.
            return notebook(
                HistoryStore(store, folder), time_limit or (COMMITS_SECONDS if folder == COMMITS else None)
            )

        book = notebook(store)
        book.open_past = past
        stores = _other_projects(store) if everywhere else _other_stores(store, time_limit)
        book.open_other_sources = lambda: [notebook(source) for source in stores]
        if store.config.unknown:
            from yamem.notes.declared_settings import check_config

            check_config(book)
        yield book


def _other_stores(store: Store, time_limit: float | None) -> Iterator[Store]:
    personal = locate.personal_folder()
    if locate.has_files(personal) and personal.resolve() != store.root.resolve():
        yield SourceStore(store, personal, PERSONAL)
    if folder := gathered(store, time_limit):
        yield SourceStore(store, folder, BRANCHES)
    if store.settings.include:
        yield DocsStore(store)
    yield from host_stores(store)


def _other_projects(store: Store) -> list[Store]:
    """Every memory that this user has opened. The open one gets its project's name too."""
    personal = locate.personal_folder()
    known = {store.root.resolve(): store.project} | dict(known_memories())
    known |= {personal.resolve(): store.project} if locate.has_files(personal) else {}
    names = [project.name for root, project in known.items() if root != personal.resolve()]
    stores: list[Store] = []
    for root, project in known.items():
        name = f"project {project.name if names.count(project.name) == 1 else project}"
        stores.append(SourceStore(store, root, PERSONAL if root == personal.resolve() else name))
        stores[-1].project = project
    store.source = stores[0].source
    return stores[1:]


def is_personal(book: Notebook, reference: str, tasks_only: bool) -> bool:
    """Whether the entry to be changed is personal. Raises if it is on another branch or in the docs."""
    holder = book.holder_of(reference, tasks_only)
    if holder.store.source == BRANCHES:
        origin = holder.find(reference, tasks_only).fields["origin"]
        raise YamemError(f"That is on the {origin}. Change it there, or merge that branch first.")
    if holder.store.source == DOCS:
        raise YamemError("That is in the project's own docs, which yamem only reads. Edit the file.")
    if isinstance(holder.store, HostStore):
        raise YamemError(
            f"That is in {holder.store.source}, which yamem only reads. To keep it: `yamem remember`."
        )
    return holder.store.source == PERSONAL


def is_news(book: Notebook, entry: Entry) -> bool:
    """False for an entry from beside that the project has too, or from a branch, that it has forgotten."""
    if entry.source in (DOCS, book.store.source) or entry.source.startswith("project "):
        return True
    same = where.gist(gist(entry.text)) & where.OWN
    same = (
        same | where.id(entry.id)
        if entry.source == BRANCHES
        else same & book.visible(entry.scope).condition()
    )
    return not queries.count(book.index, same)


def usable(book: Notebook, entry: Entry) -> bool:
    """Whether it may come unasked. A handoff in the personal memory is about work in some other folder."""
    is_foreign = (entry.source, entry.type) == (PERSONAL, EntryType.HANDOFF) or "stranger" in entry.fields
    return not is_foreign and is_news(book, entry)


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
