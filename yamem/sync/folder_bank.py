"""A bank that is a plain folder elsewhere, such as a network drive."""

from pathlib import Path

from yamem import merge
from yamem.markdown.places import stays_local
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files
from yamem.sync import clone, leak_check
from yamem.sync.banks import LAST_SYNCED, REMEDY, Bank, notes_in
from yamem.sync.remote_errors import Offline


def sync_folder(
    book: Notebook, bank: Bank, scan: leak_check.Scanner, push: bool, allow_deletions: bool
) -> str:
    """Merge the bank with its folder. The base is a copy of what the folder held at the last sync."""
    store, source = book.store, Path(bank.url)
    if not source.is_dir():
        raise Offline(f"{source} is not there")
    here = files.inside(store.root, bank.path)
    with Transaction(book, "sync", undoable=False) as tx:
        base, theirs = notes_in(here / LAST_SYNCED), notes_in(source)
        ours = {path: tx.read(f"{bank.path}/{path}") for path in notes_in(here)}
        paths = {*base, *files.note_paths(here), *files.note_paths(source)}
        skipped = _unread(source, paths - theirs.keys()) | _unread(here, paths - ours.keys())
        private = {path for path in paths if _is_private(source, path)}
        for path in (path for path in private if path in base and base[path] == ours.get(path)):
            # An older yamem may have copied this private note into the bank, and nobody has edited it.
            tx.write(f"{bank.path}/{path}", None)
            files.remove(here / LAST_SYNCED, path)
        skipped -= private
        base, ours, theirs = (
            {p: side[p] for p in side.keys() - skipped - private} for side in (base, ours, theirs)
        )
        merged = merge.merge(base, ours, theirs)
        outgoing = merge.differences(theirs, merged)
        if not allow_deletions:
            leak_check.refuse_mass_deletion(book, bank.name, ours, merged, "elsewhere")
            leak_check.refuse_mass_deletion(book, bank.name, theirs, merged, "here")
        if push:
            leak_check.refuse(leak_check.leaks_in(scan, outgoing, theirs), "Not copied", REMEDY)
        for path, data in merged.items():
            tx.write(f"{bank.path}/{path}", data)
        pulled = bool(tx.commit())
        if push:
            files.write_all(source, outgoing)
        files.write_all(files.inside(here, LAST_SYNCED), merge.differences(base, merged if push else theirs))
    told = clone.summary(pulled, bool(outgoing), push)
    return f"{told}; skipped what cannot be read: {', '.join(sorted(skipped))}" if skipped else told


def _is_private(source: Path, path: str) -> bool:
    """The folder may be another memory, or hold one. Its private notes are neither read nor written."""
    folders = (folder for folder in (source / path).parents if folder.name == "private")
    signs = ("private/.gitignore", "MEMORY.md", ".local/index.db")
    return stays_local(path) or any((one.parent / sign).exists() for one in folders for sign in signs)


def _unread(folder: Path, missing: set[str]) -> set[str]:
    """The `missing` notes that still exist, but are too large or unreadable. They were not deleted."""

    def is_gone(path: str) -> bool:
        try:
            (folder / path).lstat()
        except OSError as error:
            return isinstance(error, FileNotFoundError)
        return False

    return {path for path in missing if not is_gone(path)}
