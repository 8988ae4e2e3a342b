"""A bank that is a plain folder elsewhere, such as a network drive."""

from pathlib import Path

from yamem.entries.notebook import Notebook
from yamem.notes import merge
from yamem.sharing import clone, gate
from yamem.sharing.banks import REMEDY, Bank, notes_in
from yamem.store import files
from yamem.store.change import changing


def sync_folder(book: Notebook, bank: Bank, scan: gate.Scanner, push: bool, allow_deletions: bool) -> str:
    """Mirror a plain folder, against a copy of what it held last time."""
    store, source = book.store, Path(bank.url)
    if not source.is_dir():
        raise clone.Offline(f"{source} is not there")
    remembered = store.local(f"banks/{bank.name}")
    with changing(store, "sync", undoable=False) as change:
        base, theirs = notes_in(remembered), notes_in(source)
        ours = {path: change.read(f"{bank.path}/{path}") for path in notes_in(store.root / bank.path)}
        merged = merge.merge(base if (store.root / bank.path).is_dir() else {}, ours, theirs)
        outgoing = {path: data for path, data in merged.items() if data != theirs.get(path)}
        if not allow_deletions:
            gate.refuse_mass_deletion(book, bank.name, ours, merged, "elsewhere")
            gate.refuse_mass_deletion(book, bank.name, theirs, merged, "here")
        if push:
            gate.refuse(gate.leaks_in(scan, outgoing, theirs), "Not copied", REMEDY)
            _mirror(source, outgoing)
        for path, data in merged.items():
            change.write(f"{bank.path}/{path}", data)
    now_there = merged if push else theirs
    _mirror(
        remembered,
        {path: now_there.get(path) for path in {*base, *now_there} if base.get(path) != now_there.get(path)},
    )
    return clone.summary(bool(change.steps()), bool(outgoing), push)


def _mirror(folder: Path, changes: merge.Files) -> None:
    for path, data in changes.items():
        if data is None:
            files.remove(folder, path)
        else:
            files.replace(files.inside(folder, path), data)
