"""What a format's module provides, and what its reader returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict

from yamem.importers.source import Source
from yamem.markdown.keys import Fields
from yamem.markdown.kinds import TaskStatus


@dataclass
class SourcePage:
    """A file that is kept whole: a topic, or a day of the diary."""

    #: The source file, by its path from the source's root.
    origin: str
    text: str
    #: A topic's name, or a day file's.
    name: str
    #: Fields to set in its front matter.
    fields: Fields = field(default_factory=dict)
    private: bool = False
    is_day: bool = False


@dataclass
class Note:
    """One entry. It goes to `file`, unless a `day` sends it to the diary or a `status` makes it a task."""

    origin: str
    text: str
    fields: Fields = field(default_factory=dict)
    private: bool = False
    file: str = "MEMORY.md"
    day: str = ""
    time: str = ""
    status: TaskStatus | None = None
    #: True for a ticked box: it is never added, but it finishes the task that an earlier import made of it.
    update_only: bool = False
    #: True if the source knows the note by its `id` field, whatever its words. Other notes may link to it.
    known_by_id: bool = False


Items = Iterator[SourcePage | Note]


class Format(NamedTuple):
    name: str
    matches: Callable[[Source], bool]
    read: Callable[[Source], Items]
    #: Given a project's folder, the places where the tool keeps that project's memory, if it has one.
    places: Callable[[Path], list[Path]] = lambda project: []
    #: If true, `yamem import PROJECT` imports this memory instead of the project's folder. False for a
    #: format that holds only a part of a project's notes, such as its rules or its tasks.
    stands_for_project: bool = True


class Imported(TypedDict):
    format: str
    #: How many entries each file of the memory gained.
    added: dict[str, int]
    #: The files of the memory that took a change made in the source since the last import.
    updated: list[str]
    #: Why each source file was left out.
    skipped: dict[str, str]
    #: The source files in which a secret was masked.
    masked: list[str]
    #: What needs a look, such as lines that changed both here and in the source.
    notices: list[str]
    dry_run: bool
