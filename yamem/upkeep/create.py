"""Creating a memory, or adopting one that is already there without restructuring it."""

from pathlib import Path

from yamem.errors import YamemError
from yamem.history import commits
from yamem.markdown import edit
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files, locate
from yamem.store.bundled import template
from yamem.store.history import COMMITS
from yamem.store.last_sync import SyncState
from yamem.store.repository import Repository
from yamem.store.settings import CONFIG, LANGUAGES
from yamem.sync import team, tracked
from yamem.sync.sync import sync


def make_folder(folder: Path, remote: str) -> tuple[Path, Path]:
    """The memory's folder and its project. A team memory may be elsewhere than `folder`."""
    folder = folder.expanduser().absolute()
    project = folder.parent.parent
    if folder.parent.name == ".agents" and (remote or (project / locate.POINTER).exists()):
        return team.set_up(project, remote), project
    if remote:
        raise YamemError(f"A team memory lives in the project's {locate.MEMORY_FOLDER}, not in {folder}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise files.cannot_write(folder, error) from error
    return locate.named_memory(folder)


def fill(book: Notebook, language: str, with_traits: bool) -> list[str]:
    """Returns what is left for the user to do."""
    store = book.store
    commits.catch_up(store, commits.MOST_FOR_A_COMMAND)
    if messages := book.open_past(COMMITS):
        messages.index.unreadable()  # so that the first prompt can find them
    if not locate.is_team_memory(store.root):
        _add_templates(book, language, with_traits)
        tracked.register_driver(store)
        return []
    # The team's files come first, so that only what they lack is added.
    [first, *_] = sync(book, automatic=True)
    left = team.take_in_leftovers(book)
    _add_templates(book, language, with_traits)
    results = sync(book, automatic=True) if first.state == SyncState.OK else [first]
    left += [f"Sync of {result.name}: {result.message}" for result in results if result.state != SyncState.OK]
    if Repository(store.project).has_uncommitted(locate.POINTER):
        left.append(
            f"Commit {locate.POINTER} and the rest of .agents/; teammates then join with `yamem init`."
        )
    return left


def _add_templates(book: Notebook, language: str, with_traits: bool) -> None:
    """No file that exists is changed."""
    store = book.store
    language = language or store.settings.language
    if language not in LANGUAGES:
        raise YamemError(f"Templates come in {' and '.join(LANGUAGES)}, not {language!r}.")
    is_new = not any(notes for _, notes in files.walk(store.root))
    names = (["MEMORY.md", "backlog.md", "archive.md"] if is_new else []) + (
        ["SOUL.md", "TRAITS.md"] if with_traits else []
    )
    paths = {store.layout.file(name): name for name in names} | {
        n: n for n in (CONFIG, ".gitattributes", ".gitignore")
    }
    with Transaction(book, "init", undoable=False) as tx:
        for path in (path for path in paths if not (store.root / path).exists()):
            text = template(paths[path], language)
            if paths[path] == "TRAITS.md":
                doc = tx.open(path, text)
                for n in range(len(doc.blocks)):
                    doc, _ = edit.set_fields(doc, doc.blocks[n], {"created": str(store.today)})
                text = doc.text
            tx.write(path, text.encode())
