"""Finds this project's logs, and takes from each what the hooks would have recorded."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypedDict

from yamem.capture.agent_logs import claude, codex, gemini, opencode
from yamem.capture.agent_logs.log import Log, Project
from yamem.capture.past_sessions import add_past_session
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.language.requests import is_reminder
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
