"""`yamem import`: read a source in its format, and write what it holds as one change."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from yamem import secrets
from yamem.errors import YamemError
from yamem.importers.destinations import Destinations
from yamem.importers.formats import FORMATS
from yamem.importers.notes import write_notes
from yamem.importers.pages import write_pages
from yamem.importers.source import Format, Imported, Note, Source, SourcePage
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction

__all__ = ["Imported", "bring_in"]


def bring_in(book: Notebook, path: Path, dry_run: bool, tasks: bool, transcripts: bool) -> Imported:
    path, memory = path.expanduser().resolve(), book.store.root.resolve()
    if path.is_relative_to(memory):
        raise YamemError("That is inside this memory, and is already read where it is.")
    format, source = detect(path)
    source.paths = [name for name in source.paths if not (source.root / name).is_relative_to(memory)]
    source.with_tasks, source.with_transcripts = tasks, transcripts
    items = [item for item in format.read(source) if item.text.strip()]
    for item in items:
        item.private = item.private or source.is_private(item.origin)
    markdown = set(source.markdown)
    for unused in sorted(set(source.paths) - {item.origin for item in items}):
        source.skipped.setdefault(unused, "Empty" if unused in markdown else "Not a note")

    # A project may have several memories, and one import takes one of them.
    is_project = path == book.store.project.resolve() or (path / ".git").exists()
    others = [
        f'Another memory of this project is left: `yamem import "{place}"`.'
        for place in (memories_near(path) if is_project else ())
        if not any((source.root / item.origin).is_relative_to(place) for item in items)
    ]
    if not items:
        reasons = [f"Skipped {name}: {reason}" for name, reason in list(source.skipped.items())[:10]]
        raise YamemError(secrets.mask("\n".join([f"Found no notes to import in {path}.", *reasons, *others])))

    report = Imported(
        format=format.name, added={}, updated=[], skipped=source.skipped, masked=source.masked,
        notices=[*dict.fromkeys(source.notices), *others], dry_run=dry_run,
    )  # fmt: skip
    tx = Transaction(book, "import")
    with nullcontext() if dry_run else tx:
        pages = [item for item in items if isinstance(item, SourcePage)]
        destinations = Destinations(tx, source, pages)
        write_pages(tx, pages, destinations, report)
        write_notes(tx, [item for item in items if isinstance(item, Note)], destinations, report)
    report["skipped"] = {secrets.mask(name): reason for name, reason in report["skipped"].items()}
    report["notices"] = [secrets.mask(notice) for notice in report["notices"]]
    return report


def detect(path: Path) -> tuple[Format, Source]:
    if not path.exists():
        raise YamemError(f"There is nothing at {path}.")
    source = Source.at(_memory_in(path))
    if source.is_folder and not source.markdown:
        inside = [place for place in memories_near(path) if place.is_relative_to(path)]
        source = Source.at(inside[0]) if inside else source
    # Formats look at a copy, so that the files which they only sample stay out of the report.
    sample = Source(source.root, source.paths, source.is_folder)
    for format in FORMATS:
        if format.matches(sample):
            return format, source
    raise YamemError(f"This copy of yamem has no format that can read {path}.")


def _memory_in(path: Path) -> Path:
    """What to import when the user names a project that has a memory in it."""
    if path.is_file():
        return path.parent if path.name == "diary.json" else path
    if path.name == ".cursor" and (path / "rules").is_dir():
        return path / "rules"
    if (path / "MEMORY.md").exists():
        return path
    if found := _places(path, (format for format in FORMATS if format.stands_for_project)):
        return found[0]
    return path / "memory" if (path / "memory/MEMORY.md").exists() else path


def memories_near(project: Path) -> list[Path]:
    """Other tools' memories of this project."""
    return _places(project, FORMATS)


def _places(project: Path, formats: Iterable[Format]) -> list[Path]:
    places = dict.fromkeys(place for format in formats for place in format.places(project))
    return [place for place in places if place == project or place.is_file() or any(place.rglob("*.md*"))]
