"""Finds this project's logs, and takes from each what the hooks would have recorded."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypedDict

from yamem.errors import YamemError
from yamem.history.agent_logs import claude, codex, gemini, opencode
from yamem.history.agent_logs.log import Log, Project
from yamem.history.inbox import propose_from
from yamem.history.recording import compact
from yamem.history.typed_words import is_reminder
from yamem.notes.notebook import Notebook
from yamem.search.index import Progress
from yamem.store import history, sessions
from yamem.store.history import Kind, Record
from yamem.store.store import Store

READERS = {
    "Claude Code": claude.logs,
    "Codex": codex.logs,
    "Gemini CLI": gemini.logs,
    "OpenCode": opencode.logs,
}
#: Records are written this many at a time.
BATCH = 2000


class ImportedHistory(TypedDict):
    dry_run: bool
    #: For each host, how many of its sessions had something new.
    sessions: dict[str, int]
    records: int
    #: The ids of the new proposals. A dry run looks for none.
    proposals: list[str]
    notices: list[str]


def import_history(book: Notebook, dry_run: bool, progress: Progress | None) -> ImportedHistory:
    store = book.store
    if reason := _why_not(store):
        raise YamemError(f"Nothing was imported: {reason}.")
    project = Project(store)
    found = ImportedHistory(dry_run=dry_run, sessions={}, records=0, proposals=[], notices=project.notices)
    logs = sorted(_logs(project), key=lambda pair: pair[1].began)
    done, total, prompts = 0, sum(log.size for _, log in logs), set[int]()

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(min(done, total), total)

    for host, log in logs:
        records = _last_answers(_without_copied_turns(_readable(log, project, log.read(advance)), prompts))
        records = _with_project_paths(records, log, project, store.root.resolve())
        count, proposed = add_past_session(book, sessions.short_id(log.session), records, dry_run)
        if count:
            found["sessions"][host] = found["sessions"].get(host, 0) + 1
        found["records"] += count
        found["proposals"] += proposed
    if not dry_run and (added := book.open_past(history.FOLDER)):
        added.index.unreadable()  # a hook would have no time to index them
    return found


def hosts_with_new_sessions(store: Store) -> list[str]:
    """The hosts with a session that is not in the history yet. Only the start of each log is read."""
    if _why_not(store):
        return []
    known = {file.stem for file in history.all_files(store)}
    new = (host for host, log in _logs(Project(store)) if sessions.short_id(log.session) not in known)
    return list(dict.fromkeys(new))


def _why_not(store: Store) -> str:
    if not store.config.settings.capture:
        return "`capture: false` in the config turns the history off"
    if off := [scope for scope, own in store.config.scopes.items() if own.get("capture") is False]:
        return f"`capture: false` is set for {off[0]}, and the logs do not say which sessions were about it"
    return ""


def _logs(project: Project) -> Iterator[tuple[str, Log]]:
    for host, reader in READERS.items():
        try:
            yield from ((host, log) for log in reader(project))
        except OSError as error:
            project.notices.append(f"Skipped logs of {host}: {error.filename}: {error.strerror}.")


def _readable(log: Log, project: Project, records: Iterator[Record]) -> Iterator[Record]:
    """A host may delete or lock a log at any time. That ends only this session's import."""
    try:
        yield from records
    except OSError as error:
        project.notices.append(f"Skipped the rest of session {log.session}: {error.strerror}.")


def _without_copied_turns(records: Iterable[Record], prompts: set[int]) -> Iterator[Record]:
    """A forked session begins with a copy of its parent, whose prompts have the very same times."""
    is_copy = False
    for record in records:
        if record.kind is Kind.USER and record.text:
            key = hash((record.at, record.text))
            is_copy = key in prompts
            prompts.add(key)
        if not is_copy:
            yield record


def _last_answers(records: Iterable[Record]) -> Iterator[Record]:
    """Keeps only the agent's last message of each turn, and leaves out our reminder with its reply."""
    answer: list[Record] = []
    is_reminded = False
    for record in records:
        if record.kind is Kind.AGENT:
            answer = [record] if record.text.strip() and not is_reminded else answer
            continue
        if is_prompt := record.kind in (Kind.USER, Kind.SCRIPT):
            yield from answer
            is_reminded = is_reminder(record.text)
        answer = []
        if not (is_prompt and is_reminded):
            yield record
    yield from answer


def _with_project_paths(
    records: Iterable[Record], log: Log, project: Project, memory: Path
) -> Iterator[Record]:
    """Names edited files from the project's top, and leaves out notes and files that lie elsewhere."""
    for record in records:
        if record.kind is not Kind.EDITED:
            yield record
        elif record.text:
            file = Path(os.path.realpath(log.cwd / record.text))
            if (top := project.top_of(file)) and not file.is_relative_to(memory):
                yield record._replace(text=file.relative_to(top).as_posix())


def add_past_session(
    book: Notebook, session: str, raw: Iterable[Record], dry_run: bool = False
) -> tuple[int, list[str]]:
    """Add what the history lacks of a session. Returns how many records that was, and the new proposals."""
    count, proposed = 0, list[str]()
    compared = _compared(book.store, session, raw)
    while batch := list(islice(compared, BATCH)):
        new = [record for record, is_new in batch if is_new]
        count += len(new)
        if new and not dry_run:
            # Proposals come first, because a second run does not look at what an interrupted one wrote.
            proposed += propose_from(book, session, new)
            history.append(book.store, session, new)
    return count, proposed


def _compared(store: Store, session: str, raw: Iterable[Record]) -> Iterator[tuple[Record, bool]]:
    """Each record as the history would keep it, and whether it is new. Erased ones are left out."""
    known, erased, scopes = Counter[str](), set[str](), dict[str, str]()
    for record in _kept_records(store, session):
        known[record.mark] += 1
        if record.kind is Kind.ERASED:
            erased.add(record.mark)
        elif record.scope:
            scopes[record.mark] = record.scope
    first_day = history.first_day(store)
    for record in filter(
        None, (compact(store, session, one) for one in raw if f"{one.at:%Y-%m-%d}" >= first_day)
    ):
        if (mark := record.mark) not in erased:
            is_new = not known[mark]
            if not is_new:
                known[mark] -= 1
            yield record._replace(scope=scopes.get(mark, "")), is_new


def _kept_records(store: Store, session: str) -> Iterator[Record]:
    for file in history.files_of(store, session):
        with file.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
            block: list[str] = []
            for line in lines:
                if not line[0].isspace():  # only a record's first line is not indented
                    yield from history.parse("".join(block))
                    block = []
                block.append(line)
            yield from history.parse("".join(block))
