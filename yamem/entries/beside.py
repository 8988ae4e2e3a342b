"""Opens a memory together with what is read beside it: the personal memory, other branches, the docs.

Each is a notebook with an index of its own. So nothing of them can reach the project's files, and whatever
writes, tidies or syncs never sees them. Only wake, recall and the hooks look into `Notebook.beside`.
"""

import contextlib
from collections.abc import Iterator
from functools import cache

from yamem.entries import other_branches
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.search.index import Index, Progress
from yamem.store import locate
from yamem.store.history import COMMITS
from yamem.store.side_stores import BRANCHES, DOCS, PERSONAL, DocsStore, HistoryStore, SideStore
from yamem.store.store import Store

COMMITS_PATIENCE = 1.5


@contextlib.contextmanager
def opened(
    store: Store,
    patience: float | None = None,
    progress: Progress | None = None,
    everywhere: bool = False,
    parallel: bool = False,
) -> Iterator[Notebook]:
    with contextlib.ExitStack() as stack:

        def notebook(of: Store, patience: float | None = patience) -> Notebook:
            return Notebook(
                of, stack.enter_context(contextlib.closing(Index(of, patience, progress, parallel)))
            )

        @cache
        def past(folder: str) -> Notebook | None:
            if not (store.history_folder / folder).is_dir():
                return None
            # Nobody asked for the commits, so not even a command waits for many of them.
            return notebook(
                HistoryStore(store, folder), patience or (COMMITS_PATIENCE if folder == COMMITS else None)
            )

        book = notebook(store)
        book.open_past = past
        sides = _other_projects(store) if everywhere else _side_stores(store, patience)
        book.open_beside = lambda: [notebook(side) for side in sides]
        if store.config.unknown:
            from yamem.entries.declared import check_config

            check_config(book)
        yield book


def _side_stores(store: Store, patience: float | None) -> Iterator[Store]:
    personal = locate.personal_folder()
    if locate.has_files(personal) and personal.resolve() != store.root.resolve():
        yield SideStore(store, personal, PERSONAL)
    if folder := other_branches.gathered(store, patience):
        yield SideStore(store, folder, BRANCHES)
    if store.config.settings.include:
        yield DocsStore(store)


def _other_projects(store: Store) -> list[Store]:
    """Every memory that this user has opened. The open one gets its project's name too."""
    from yamem.store.known_memories import known_memories

    personal = locate.personal_folder()
    known = {store.root.resolve(): store.project} | dict(known_memories())
    known |= {personal.resolve(): store.project} if locate.has_files(personal) else {}
    names = [project.name for root, project in known.items() if root != personal.resolve()]
    sides: list[Store] = []
    for root, project in known.items():
        name = f"project {project.name if names.count(project.name) == 1 else project}"
        sides.append(SideStore(store, root, PERSONAL if root == personal.resolve() else name))
        sides[-1].project = project
    store.side = sides[0].side
    return sides[1:]


def is_personal(book: Notebook, reference: str, tasks_only: bool) -> bool:
    """Whether the entry to be changed is personal. Raises if it is on another branch or in the docs."""
    holder = book.holder_of(reference, tasks_only)
    if holder.store.side == BRANCHES:
        origin = holder.find(reference, tasks_only).fields["origin"]
        raise YamemError(f"That is on the {origin}. Change it there, or merge that branch first.")
    if holder.store.side == DOCS:
        raise YamemError("That is in the project's own docs, which yamem only reads. Edit the file.")
    return holder.store.side == PERSONAL
