"""What a format's module is given, what it provides, and what its reader returns."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict

from yamem import secrets
from yamem.importers import headers
from yamem.markdown import keys
from yamem.markdown.document import Document
from yamem.markdown.entry import Role, TaskStatus
from yamem.markdown.keys import Fields
from yamem.markdown.parse import parse
from yamem.markdown.places import Place, in_private_folder
from yamem.store import files

_UNREAD_FOLDERS = ("node_modules", "__pycache__", "venv")
_MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown")
#: A format is recognised by the front matter of this many files at most.
_SAMPLED_FILES = 50


@dataclass(eq=False)
class Source:
    root: Path
    #: The files to consider, by their paths from `root`.
    paths: list[str]
    #: False if one file was named.
    is_folder: bool = True
    with_tasks: bool = False
    with_transcripts: bool = False
    #: Why each file was left out.
    skipped: dict[str, str] = field(default_factory=dict)
    masked: list[str] = field(default_factory=list)
    #: What the user should know about files that were imported.
    notices: list[str] = field(default_factory=list)
    _docs: dict[tuple[str, Role], Document] = field(default_factory=dict)

    @classmethod
    def at(cls, path: Path) -> "Source":
        if path.is_file():
            return cls(path.parent, [path.name], is_folder=False)
        source = cls(path, [])
        for folder, folders, names in os.walk(path):
            folders[:] = [name for name in folders if not _holds_no_notes(Path(folder, name))]
            links = [name for name in folders if files.is_link(Path(folder, name))]
            folders[:] = sorted(set(folders).difference(links))
            found = (Path(folder, name) for name in sorted(names + links) if name[0] != ".")
            source.paths += (file.relative_to(path).as_posix() for file in found)
        return source

    @property
    def markdown(self) -> list[str]:
        return sorted(path for path in self.paths if path.lower().endswith(_MARKDOWN_SUFFIXES))

    @property
    def names(self) -> set[str]:
        """The paths in lower case and without `.md`."""
        return {path.lower().removesuffix(".md") for path in self.paths}

    def sample_headers(self) -> list[Fields]:
        return [self.header(path) for path in self.markdown[:_SAMPLED_FILES]]

    def raw(self, path: str) -> str:
        """Empty, and listed as skipped, if the file cannot be read."""
        try:
            return re.sub(r"\r\n?", "\n", files.read_text(self.root, path) or "").lstrip("\ufeff")
        except files.Unreadable as error:
            self.skipped[path] = error.reason
            return ""

    def hidden(self, path: str, text: str) -> str:
        """A text from the file `path`, with its secrets masked."""
        if (clean := secrets.mask(text)) != text and path not in self.masked:
            self.masked.append(path)
        return clean

    def doc(self, path: str, role: Role = Role.TOPIC) -> Document:
        if (path, role) not in self._docs:
            text, problem = headers.as_yaml(self.raw(path))
            if problem and (notice := f"{path}: {problem}") not in self.notices:
                self.notices.append(notice)
            self._docs[path, role] = parse(self.hidden(path, text), path, Place(role))
        return self._docs[path, role]

    def text(self, path: str) -> str:
        return self.doc(path).text

    def header(self, path: str) -> Fields:
        return self.doc(path).header.fields

    def is_private(self, path: str) -> bool:
        """Whether the whole file is private, by its folder or by its front matter."""
        by_folder = in_private_folder(path) or in_private_folder(f"{self.root.name}/")
        return by_folder or (
            path.lower().endswith(_MARKDOWN_SUFFIXES) and keys.marked_private(self.header(path))
        )


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def without_suffix(path: str) -> str:
    return posixpath.splitext(path)[0]


def _holds_no_notes(folder: Path) -> bool:
    # A yamem loop's folder has its owner's messages and other agents' memories, which must not be shared.
    is_loop = folder.name == "loop" and (folder / ".gitignore").is_file()
    is_logseq_backup = folder.parent.name == "logseq" and folder.name in ("bak", "version-files")
    return folder.name[0] == "." or folder.name in _UNREAD_FOLDERS or is_loop or is_logseq_backup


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
