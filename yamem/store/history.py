"""The history on the disk: one text file for each day and session, which never leaves this checkout."""

import contextlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from yamem.markdown.dates import days_before
from yamem.store import files
from yamem.store.store import Store

FOLDER = ".local/history"
_TEXT, _ERROR = "    ", "  ! "


class Kind(StrEnum):
    USER = "user"
    #: The agent's last message of a turn.
    AGENT = "agent"
    PASSED = "passed"
    FAILED = "failed"
    EDITED = "edited"
    #: Holds only the `mark` of an erased record, so that an import does not bring that back.
    ERASED = "erased"


class Record(NamedTuple):
    at: datetime
    kind: Kind
    #: A message, a command or a path.
    text: str
    #: What a failed command printed.
    error: str = ""
    scope: str = ""

    @property
    def mark(self) -> str:
        """The same for records with the same words, wherever they were read from."""
        words = " ".join(self.text.split()).encode(errors="replace")
        return self.text if self.kind is Kind.ERASED else f"{zlib.crc32(words):08x}"


def append(store: Store, session: str, records: Iterable[Record]) -> None:
    """The records must already be masked. Each file gets one write, so that hooks need no lock."""
    by_day: dict[str, list[Record]] = {}
    for record in records:
        by_day.setdefault(f"{record.at:%Y-%m-%d}", []).append(record)
    for day, some in by_day.items():
        store.local("history").mkdir(0o700, exist_ok=True)
        file = files.inside(store.root, f"{FOLDER}/{day}/{session}.txt")
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as out:
            out.write(as_bytes(some))


def as_bytes(records: Iterable[Record]) -> bytes:
    """Every line of a record's text is indented, so that no text can pass for another record."""
    lines = []
    for record in records:
        lines += ["", f"{record.at.isoformat(timespec='seconds')} {record.kind} {record.scope}".strip()]
        lines += (_TEXT + line for line in record.text.splitlines())
        lines += (_ERROR + line for line in record.error.splitlines())
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def parse(text: str) -> list[Record]:
    """A record that a kill or an edit has broken is skipped."""
    records = []
    for block in re.split(r"\n(?=\S)", text):
        head, *lines = block.strip("\r\n").split("\n")
        with contextlib.suppress(ValueError):
            at, kind, scope = f"{head.strip()} ".split(" ", 2)
            said, error = (
                "\n".join(line[len(lead) :].rstrip("\r") for line in lines if line.startswith(lead))
                for lead in (_TEXT, _ERROR)
            )
            records.append(
                Record(datetime.fromisoformat(at).astimezone(), Kind(kind), said, error, scope.strip())
            )
    return records


def text_of(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig", "replace")
    except OSError:
        return ""


def first_day(store: Store) -> str:
    """Older records have lapsed."""
    return str(days_before(store.today, store.config.settings.history_days))


def _day_folders(store: Store) -> Iterator[Path]:
    """The newest first."""
    folder = store.root / FOLDER
    if not folder.is_dir() or files.is_link(folder) or files.is_link(folder.parent):
        return
    days = (day.name for day in os.scandir(folder) if day.is_dir(follow_symlinks=False))
    yield from (folder / day for day in sorted(days, reverse=True))


def all_files(store: Store) -> Iterator[Path]:
    """The newest day first. A file's stem is its session, and its folder's name is its day."""
    for day in _day_folders(store):
        if day.name >= first_day(store):
            yield from (file for file in sorted(day.glob("*.txt")) if not files.is_link(file))


def files_of(store: Store, session: str) -> list[Path]:
    found = (day / f"{session}.txt" for day in _day_folders(store) if day.name >= first_day(store))
    return [file for file in found if file.is_file()]


def of_session(store: Store, session: str, most_days: int = 2) -> list[Record]:
    """The records of the session's last days, in their order."""
    found, oldest = list[list[Record]](), first_day(store)
    for day in _day_folders(store):
        if len(found) == most_days or day.name < oldest:
            break
        if text := text_of(day / f"{session}.txt"):
            found.append(parse(text))
    return [record for records in reversed(found) for record in records]


def last_request(store: Store) -> str:
    """What the user last typed in this session today. Only that record is parsed, since every hook asks."""
    text = text_of(store.root / FOLDER / str(store.today) / f"{store.session.name}.txt")
    found = re.findall(rf"(?m)^\S+ {Kind.USER}\b.*(?:\n .*)*", text)
    return "".join(record.text for record in parse("".join(found[-1:])))


def remove_lapsed(store: Store) -> None:
    for day in _day_folders(store):
        if day.name < first_day(store):
            import shutil

            shutil.rmtree(day, ignore_errors=True)
