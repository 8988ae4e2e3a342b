"""Finding other tools' memories, and telling which tool made one."""

from collections.abc import Iterable
from pathlib import Path

from yamem.errors import YamemError
from yamem.importers.format import Format
from yamem.importers.formats import FORMATS
from yamem.importers.source import Source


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
