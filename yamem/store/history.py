"""The history on the disk: one text file for each day and session, which never leaves this machine."""

import contextlib
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from yamem.markdown import keys
from yamem.markdown.dates import days_before
from yamem.markdown.entry import Entry, Role
from yamem.store import files
from yamem.store.locate import HISTORIES, note_opened
from yamem.store.store import Store

#: In `Store.history_folder`: the sessions, the commits' messages, and each branch's last handoff.
FOLDER, COMMITS, HANDOFFS = "history", "commits", "handoffs"
#: There too: how far `distill` has read, and what was answered when notes were shared.
DISTILLED, SHARES = "distilled.json", "shares"
_TEXT, _DETAIL = "    ", "  ! "


class Kind(StrEnum):
    USER = "user"
    #: A prompt that a script or a schedule gave.
    SCRIPT = "script"
    #: The agent's last message of a turn.
    AGENT = "agent"
    PASSED = "passed"
    FAILED = "failed"
    #: A command that went on in the background. Its end is a later record, if the host tells it.
    STARTED = "started"
    EDITED = "edited"
    COMMIT = "commit"
    #: Holds only the `mark` of an erased record, so that an import does not bring that back.
    ERASED = "erased"


class Record(NamedTuple):
    at: datetime
    kind: Kind
    #: A message, a command or a path.
    text: str
    #: What a failed command printed, the host's id for a started one, or a commit's hash and author.
    detail: str = ""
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
        with private_file(store, f"{FOLDER}/{day}/{session}.txt").open("ab") as out:
            out.write(as_bytes(some))


def private_file(store: Store, path: str) -> Path:
    """A file in the history's folder that only this user can read. It is made if it is missing."""
    top = store.history_folder
    if top == store.local_folder:
        files.ignored_folder(store.root, ".local")
    elif not top.exists():
        note_opened(top, HISTORIES)
    file = files.inside(top.parent, f"{top.name}/{path}")
    top.mkdir(parents=True, exist_ok=True)
    for folder in reversed(file.parents[: path.count("/")]):
        folder.mkdir(0o700, exist_ok=True)
    if not file.exists():
        file.touch(0o600)
    return file


def as_bytes(records: Iterable[Record]) -> bytes:
    """Every line of a record's text is indented, so that no text can pass for another record."""
    lines = []
    for record in records:
        lines += ["", f"{record.at.isoformat(timespec='seconds')} {record.kind} {record.scope}".strip()]
        lines += (_TEXT + line for line in record.text.splitlines())
        lines += (_DETAIL + line for line in record.detail.splitlines())
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def parse(text: str) -> list[Record]:
    """A record that a kill or an edit has broken is skipped."""
    records = []
    for block in re.split(r"\n(?=\S)", text):
        head, *lines = block.strip("\r\n").split("\n")
        with contextlib.suppress(ValueError):
            at, kind, scope = f"{head.strip()} ".split(" ", 2)
            said, detail = (
                "\n".join(line[len(lead) :].rstrip("\r") for line in lines if line.startswith(lead))
                for lead in (_TEXT, _DETAIL)
            )
            records.append(
                Record(datetime.fromisoformat(at).astimezone(), Kind(kind), said, detail, scope.strip())
            )
    return records


def text_of(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig", "replace")
    except OSError:
        return ""


def entries_in(top: Path, path: str) -> list[Entry]:
    """A file's records in the form that the index and `recall` take."""
    day, _, name = path.removesuffix(".txt").partition("/")[2].rpartition("/")
    found = []
    for position, record in enumerate(parse(text_of(top / path)), 1):
        fields = {"type": record.kind.value, "time": f"{record.at:%H:%M}", "scope": record.scope}
        text = f"{record.text}\n{record.detail}".strip() if record.kind is Kind.FAILED else record.text
        if record.kind is Kind.COMMIT:
            id, _, fields["author"] = record.detail.partition(" ")
        else:
            id, fields["session"] = (
                f"h{zlib.crc32(f'{day} {name} {record.kind} {record.mark}'.encode()):08x}",
                name,
            )
        fields = {key: value for key, value in fields.items() if value}
        entry = Entry(
            id,
            path,
            position,
            text.partition("\n")[0],
            text,
            day or str(record.at.date()),
            fields,
            Role.DIARY,
        )
        found += [] if record.kind is Kind.ERASED else [entry]
    return found


def first_day(store: Store) -> str:
    """Older records have lapsed."""
    return str(days_before(store.today, store.settings.history_days))


def day_folders(top: Path) -> Iterator[Path]:
    """The newest first. `top` is a `Store.history_folder`."""
    folder = top / FOLDER
    if not folder.is_dir() or files.is_link(folder) or files.is_link(folder.parent):
        return
    days = (
        day.name for day in os.scandir(folder) if day.is_dir(follow_symlinks=False) and day.name[0] != "."
    )
    yield from (folder / day for day in sorted(days, reverse=True))


def all_files(store: Store) -> Iterator[Path]:
    """The newest day first. A file's stem is its session, and its folder's name is its day."""
    for day in day_folders(store.history_folder):
        if day.name >= first_day(store):
            yield from (file for file in sorted(day.glob("*.txt")) if not files.is_link(file))


def files_of(store: Store, session: str) -> list[Path]:
    found = (
        day / f"{session}.txt" for day in day_folders(store.history_folder) if day.name >= first_day(store)
    )
    return [file for file in found if file.is_file()]


def of_session(store: Store, session: str, most_days: int = 2) -> list[Record]:
    """The records of the session's last days, in their order, even if they are about to be deleted."""
    texts = (text_of(day / f"{session}.txt") for day in day_folders(store.history_folder))
    return [
        record for text in reversed(list(islice(filter(None, texts), most_days))) for record in parse(text)
    ]


def last_request(store: Store) -> str:
    """What the user last typed in this session today. Only that record is parsed, since every hook asks."""
    text = text_of(store.history_folder / FOLDER / str(store.today) / f"{store.session.name}.txt")
    found = re.findall(rf"(?m)^\S+ {Kind.USER}\b.*(?:\n .*)*", text)
    return "".join(record.text for record in parse("".join(found[-1:])))


def kept_handoff(file: Path) -> Entry | None:
    """The handoff whose copy is in this file of `HANDOFFS`."""
    try:
        id, path, line, title, text, day, fields = json.loads(text_of(file))
    except ValueError:
        return None
    return Entry(id, path, line, title, text, day, fields, Role.DIARY)


def last_scope(top: Path, path: str) -> str:
    """A session that has turned to a client has said what it was about, and its start belongs there too."""
    return "".join(re.findall(r"(?m)^\S+ \w+ (.+)", text_of(top / path))[-1:])


def discard_indexes(top: Path) -> None:
    """They keep the words of records that were erased or have lapsed."""
    for file in top.glob("*/.index/*"):
        file.unlink(missing_ok=True)


def may_come_unasked(scope: str, focus: str) -> bool:
    """What was typed under one client is told only to a session that is focused on that client."""
    wanted = keys.dimensions(focus)
    return keys.dimensions(scope).keys() <= wanted.keys() and keys.in_scope(scope, wanted)
