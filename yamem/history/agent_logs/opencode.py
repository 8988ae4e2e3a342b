"""OpenCode 1: a SQLite database. It holds logins too, so only three tables are read, and none is written."""

import contextlib
import re
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from yamem.history.agent_logs.json_lines import PIECE_BYTES, Advance, Json, parsed, table, tables, text
from yamem.history.agent_logs.log import Log, Project, folder_in, local_time
from yamem.history.command_ends import CommandEnd, as_record, failed_by
from yamem.store.history import Kind, Record

#: For the progress bar, each part counts as this many bytes.
_PART_BYTES = 2000
_SESSIONS = "SELECT id, directory, time_created, time_updated FROM session WHERE parent_id IS NULL"
_COUNT = "SELECT count(*) FROM part WHERE session_id = ?"
_PARTS = """
    SELECT message.rowid, part.rowid, part.time_created FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(0, str(error), str(file)) from error


def logs(project: Project) -> Iterator[Log]:
    file = folder_in("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db"
    if not file.is_file():
        return
    with _opened(file) as database:
        for session, cwd, began, ended in database.execute(_SESSIONS).fetchall():
            if f"{local_time(ended):%Y-%m-%d}" >= project.first_day and project.has(text(cwd)):
                size = _PART_BYTES * database.execute(_COUNT, [session]).fetchone()[0]
                yield Log(session, Path(cwd), local_time(began), size, partial(_records, file, session))


def _records(file: Path, session: str, advance: Advance) -> Iterator[Record]:
    with _opened(file) as database:
        for message_row, part_row, created in database.execute(_PARTS, [session]):
            advance(_PART_BYTES)
            at, part = local_time(created), _data(database, "part", part_row)
            if part.get("type") == "tool" and table(part, "state").get("status") == "completed":
                yield from _outcome(at, text(part.get("tool")), part["state"])
            elif part.get("type") == "text" and not part.get("synthetic"):
                message = _data(database, "message", message_row)
                if message.get("role") == "user":
                    yield Record(at, Kind.USER, _unquoted(text(part.get("text"))))
                elif not message.get("summary"):
                    yield Record(at, Kind.AGENT, text(part.get("text")))


def _data(database: sqlite3.Connection, table_name: str, row: int) -> Json:
    """Read in pieces, because a row may hold a whole attached file."""
    with database.blobopen(table_name, "data", row, readonly=True) as data:
        return parsed(iter(partial(data.read, PIECE_BYTES), b""))


def _unquoted(prompt: str) -> str:
    """`opencode run` puts its argument in quotes. The plugin takes them off in the same way."""
    return prompt[1:-1].replace('\\"', '"') if re.fullmatch(r'"(?:[^"]|(?<=\\)")*"', prompt) else prompt


def _outcome(at: datetime, tool: str, state: Json) -> Iterator[Record]:
    given, details = table(state, "input"), table(state, "metadata")
    if tool == "bash":
        # The metadata has only what the command printed. In `state.output`, plugins may have added to it.
        output = text(details.get("output", state.get("output"))).removeprefix("(no output)")
        yield as_record(at, text(given.get("command")), CommandEnd(output, failed_by(details.get("exit"))))
    elif tool in ("edit", "write", "multiedit", "apply_patch"):
        for edit in tables(details.get("files")) or [given]:
            yield Record(at, Kind.EDITED, text(edit.get("filePath")))
