"""Which file each page goes to and which id each task gets, and the links between them."""

import itertools
import os
import re
from collections import defaultdict
from pathlib import Path

from yamem import secrets
from yamem.errors import YamemError
from yamem.importers.source import Note, Source, SourcePage, stem
from yamem.markdown import keys, links
from yamem.markdown.entry import UNFINISHED, Entry
from yamem.markdown.front_matter import read_header
from yamem.markdown.keys import Fields
from yamem.markdown.places import in_private_folder
from yamem.notes.transaction import Transaction
from yamem.search import where
from yamem.store import files

_LINKS = ("after", "parent", "related")


class Destinations:
    """Files of the source are named by their `origin`, and files of the memory by their `path`."""

    def __init__(self, tx: Transaction, source: Source, pages: list[SourcePage]) -> None:
        self.tx, self.source = tx, source
        self._project, self._home = tx.store.project.resolve(), Path.home().resolve()
        self._memory = tx.store.root.resolve()
        #: The entries of earlier imports, by their `source` field.
        self.earlier_entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in tx.index.entries(where.OWN & where.has_field("source")):
            self.earlier_entries[entry.fields.get("source", "")].append(entry)
        #: The path that each page gets, and the path and `source` that an earlier import gave it.
        self.paths: dict[str, str] = {}
        self.earlier_paths: dict[str, str] = {}
        self.earlier_labels: dict[str, str] = {}
        self._taken: set[str] = set()
        #: For each name that a wiki link may use: the origins of the pages so called, with all their names.
        self._named: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for page in pages:
            self._place(page)
            doc = source.doc(page.origin)
            names = [doc.title, doc.header.fields.get("name", ""), doc.header.fields.get("permalink", "")]
            for name in (stem(page.origin), *names):
                self._named[links.fold(name)][page.origin] = names

    def label(self, origin: str) -> str:
        """The value of the `source` field. It names no user's home, so that it can be shared."""
        file = self.source.root / origin
        for base, sign in ((self._project, ""), (self._home, "~/")):
            if file.is_relative_to(base):
                return secrets.mask(sign + file.relative_to(base).as_posix())
        return secrets.mask(file.as_posix())

    def _place(self, page: SourcePage) -> None:
        label = self.label(page.origin)
        copies = dict.fromkeys(entry.path for entry in self.earlier_entries.get(label, ()))
        path = next((path for path in copies if self._label_in(path) == label), "")
        if path:
            self.earlier_paths[page.origin] = path
        if not path or (page.private and not in_private_folder(path)):
            path = self._by_name(page, label)
        self.paths[page.origin] = path
        self._taken.add(path.casefold())

    def _by_name(self, page: SourcePage, label: str) -> str:
        """A free path for the page. If the source has moved the file, the earlier copy's path is reused."""
        layout, name = self.tx.store.layout, "/".join(map(_legal, secrets.mask(page.name).split("/")))
        for n in itertools.count(1):
            numbered = name if n == 1 else f"{name}-{n}"
            path = layout.topic(numbered, page.private)
            if page.is_day:
                path = layout.file(f"diary/{numbered}.md", page.private)
            if path.casefold() in self._taken:
                continue
            if self.tx.read(path) is None:
                break
            theirs = self._label_in(path)
            if page.origin not in self.earlier_paths and (theirs == label or self._has_moved(theirs)):
                self.earlier_paths[page.origin], self.earlier_labels[page.origin] = path, theirs
                break
        return path

    def orphans(self) -> list[str]:
        """The pages of earlier imports whose files have since left the source's folder."""
        gone = (entries for label, entries in self.earlier_entries.items() if self._has_moved(label))
        paths = {entry.path for entries in gone for entry in entries} - set(self.earlier_paths.values())
        return sorted(path for path in paths if self.source.is_folder and "source-hash" in self._header(path))

    def _label_in(self, path: str) -> str:
        return self._header(path).get("source", "")

    def _header(self, path: str) -> Fields:
        lines = (self.tx.read(path) or b"").decode("utf-8-sig", "replace").splitlines()
        return read_header(lines).fields

    def _has_moved(self, label: str) -> bool:
        """Whether this `source` value names a file of the source's folder that is no longer there."""
        folder = self.label("x")[:-1]
        is_inside = (
            bool(label) and label.startswith(folder) and not label[len(folder) :].startswith(("~", "/"))
        )
        return is_inside and not os.path.exists(self.source.root / label.removeprefix(folder))

    def relinked(self, text: str, origin: str, path: str) -> str:
        """A text from the file `origin`, with links that work from `path`."""

        def file_link(target: str) -> str:
            old = links.resolve(origin, target)
            if old in self.paths or old == "MEMORY.md":
                return links.relative(path, self.paths.get(old) or self.tx.store.layout.file(old))
            # What was not imported is still where it was.
            return links.relative(
                path, Path(os.path.relpath(self.source.root / old, self._memory)).as_posix()
            )

        def wiki_link(name: str) -> str | None:
            by_stem = self._named.get(links.fold(name.rpartition("/")[2].removesuffix(".md")), {})
            found = links.wiki_target(name, by_stem | self._named.get(links.fold(name), {}))
            return links.relative(path, self.paths[found]) if found else None

        return links.rewrite(text, file_link, wiki_link)


def _legal(part: str) -> str:
    """A name that every system allows for a file or a folder."""
    part = re.sub(r'[<>:"\\|?*\x00-\x1f]+', "-", part.encode(errors="replace").decode())[:50].strip(" .")
    try:
        files.check_name(part)
    except YamemError:
        return "note-" + re.sub(r"\W", "", part)[:20]
    return part


def settle_ids(tx: Transaction, notes: list[Note], to: Destinations) -> list[str]:
    """Rename each note whose id another entry has, and update the links to it. Returns notices."""
    theirs = {note.fields["id"].casefold() for note in notes}
    # A partial export may link to a task that an earlier import of the same file brought.
    labels = {origin: to.label(origin) for origin in {note.origin for note in notes}}
    earlier = (entry for label in labels.values() for entry in to.earlier_entries.get(label, ()))
    ours = {entry.fields.get("original-id", entry.id): entry.id for entry in earlier}
    for note in notes:
        id, label = note.fields["id"], labels[note.origin]
        numbered = (f"{id}-{n}" for n in itertools.count(2))
        for name in itertools.chain([id], (name for name in numbered if name.casefold() not in theirs)):
            holder = tx.by_id(name)
            if not holder or _is_copy(holder, note, label):
                break
        if name != id:
            note.fields |= {"id": name, "original-id": id}
        if holder or not note.update_only:
            ours[id] = name

    notices = []
    for note in notes:
        for key in _LINKS:
            targets = keys.items(note.fields.get(key))
            missing = ", ".join(target for target in targets if target not in ours)
            note.fields[key] = ", ".join(ours[target] for target in targets if target in ours)
            note.fields[f"original-{key}"] = missing
            if missing and key == "after" and note.status in UNFINISHED:
                notices.append(f"[{note.fields['id']}] waits for {missing}, which the source does not have.")
    return notices


def _is_copy(entry: Entry, note: Note, label: str) -> bool:
    """Two projects may each have a `bd-1`, so an equal id does not prove that it is the same task."""
    is_imported = entry.is_task and "source-hash" in entry.stored
    same_title = entry.text.partition("\n")[0] == note.text.partition("\n")[0]
    same_day = note.fields.get("created", "") in ("", entry.stored.get("created"))
    return is_imported and same_day and (same_title or entry.fields.get("source") == label)
