"""What each hook does with the memory. It is the same for every host."""

import contextlib
import os
import time
import zlib
from pathlib import Path

from yamem.capture.recording import capture, is_reminder
from yamem.entries.beside import opened
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.hosts import visits
from yamem.hosts.call import Call, HookEvent, Json, Start
from yamem.hosts.host import OWN_COPY, Host
from yamem.language.shell import only_looks
from yamem.session import reminders
from yamem.session.own_runs import observe_own_run
from yamem.store import locate
from yamem.store.history import Kind
from yamem.store.sessions import Event, SessionLog
from yamem.store.store import Store
from yamem.sync import safety_copy

#: How many seconds a hook may spend on reading changed files into the index, and the start hook on a sync.
INDEX_PATIENCE, START_INDEX_PATIENCE, SYNC_PATIENCE = 0.3, 0.4, 0.8
#: Two start hooks that have the same digest within this many seconds are one hook, installed twice.
DOUBLE_START_SECONDS = 1.7
SUBAGENT_BUDGET = 4000
HOW_TO_JOIN = (
    "yamem: this project has a team memory that this checkout has not joined. "
    "Ask the user to run `yamem init`."
)


def handle(
    host: Host, event: HookEvent, call: Call, borrowed: bool, for_all_projects: bool = False
) -> Json | None:
    """The answer to a hook, if any. `borrowed` means that the host ran a hook written for another one."""
    cwd = Path(call.cwd).absolute()
    if event is HookEvent.START:
        host.before_start(cwd)
    found = locate.find_memory(cwd)
    if event is HookEvent.START and not call.subagent and locate.unjoined_team(cwd) and not _is_own(found):
        return host.context(call.event, HOW_TO_JOIN)
    session, is_visit = os.environ.get("YAMEM_SESSION") or call.session, visits.is_visit(found, cwd)
    store = (
        Store(*found, session, host.title)
        if found and not is_visit
        else visits.stand_in(cwd, session, host.title)
    )
    if not store:
        is_new = (
            for_all_projects
            and event is HookEvent.START
            and call.start is Start.SESSION
            and not call.subagent
        )
        return host.context(call.event, f"yamem: {visits.HOW_TO_SAVE}{_how_to_run()}") if is_new else None
    if call.subagent:
        store.session = SessionLog(store.root, store.session_id, call.subagent)
    if not store.settings.enable or (borrowed and (host.is_wired(store.project) or host.is_wired_for_user())):
        return None
    with contextlib.suppress(OSError, YamemError):
        marked = Store(locate.personal_folder(), Path.home()) if is_visit else store
        marked.local(f"fired-{host.name}").write_text(store.now.isoformat(timespec="seconds"))
    if host.context_limit:
        _cap_prompt_budget(store, host.context_limit)
    patience = START_INDEX_PATIENCE if event is HookEvent.START else INDEX_PATIENCE
    with opened(store, patience) as book, safety_copy.kept(book):
        return respond(book, host, event, call)


def respond(book: Notebook, host: Host, event: HookEvent, call: Call) -> Json | None:
    """The same for a memory that is already open, as the loop's is."""
    if _only_quotes_an_error(call):
        call = call._replace(failure=None)
    return _HANDLERS[event](book, host, call)


def _how_to_run() -> str:
    command = os.environ.get(OWN_COPY)
    return f'\nIf your shell has no `yamem`, run "{command}" in its place.' if command else ""


def _is_own(found: tuple[Path, Path] | None) -> bool:
    """Whether a memory was found for the project itself, such as that of its main worktree."""
    return bool(found and found[1] != Path.home() and (locate.has_files(found[0]) or not found[0].exists()))


def _only_quotes_an_error(call: Call) -> bool:
    """A file or a search result that mentions an error is no failure, unless the program itself complains."""
    if not call.failure or call.failure.failed:
        return False
    program = call.command.strip().partition(" ")[0]
    return only_looks(call.command) and not call.failure.output.startswith(("fatal:", f"{program}:"))


def _cap_prompt_budget(store: Store, limit: int) -> None:
    """Notes that the host cut off would count as shown, and never be offered again."""
    config = store.config
    capped = config.settings._replace(prompt_budget=min(config.settings.prompt_budget, limit))
    store.config = config._replace(settings=capped)
    for overrides in config.scopes.values():
        if overrides.get("prompt_budget", 0) > limit:
            overrides["prompt_budget"] = limit


def _start(book: Notebook, host: Host, call: Call) -> Json | None:
    from yamem.entries.scopes import reading_scope
    from yamem.session.delivery import Cause
    from yamem.session.start import begin
    from yamem.session.wake import wake

    store = book.store
    if call.start is Start.SILENT_COMPACTION:
        store.record(Event.COMPACTED, digest_lost=True)
        return None
    # With no session id, nothing but this hook tells one session from the next.
    has_forgotten = call.start is Start.COMPACTION or not call.session
    if has_forgotten:
        store.record(Event.COMPACTED)
    if call.subagent:
        digest = wake(book, min(SUBAGENT_BUDGET, store.settings.wake_budget), reading_scope(book, None), [])
        store.record(Event.SHOWN, ids=digest.ids, cause=Cause.WAKE)
        return host.context(call.event, digest.text + _how_to_run())
    if call.session:
        store.record(Event.STARTING, deadline=call.deadline)
    end = _how_to_run()
    text = (
        begin(
            book, patience=SYNC_PATIENCE, delivered_share=lambda text: host.delivered_share(text + end)
        ).text
        + end
    )
    return host.context(call.event, text) if has_forgotten or not _just_told(store, text) else None


def _just_told(store: Store, digest: str) -> bool:
    """A hook in both the project's and the user's settings runs twice at once. Only the first answers."""
    try:
        for old in store.root.glob(".local/told-*"):
            if time.time() - old.stat().st_mtime > DOUBLE_START_SECONDS:
                old.unlink()
        store.local(f"told-{store.session_id}-{zlib.crc32(digest.encode())}").touch(exist_ok=False)
    except (OSError, YamemError) as error:
        return isinstance(error, FileExistsError)
    return False


def _prompt(book: Notebook, host: Host, call: Call) -> Json | None:
    from yamem.session import offers

    store = book.store
    if is_reminder(call.prompt):
        return None
    # On a busy machine, the start hook may have met its deadline. Before that it may still be at work,
    # because Copilot runs the two hooks side by side.
    is_unfinished = store.session.latest(Event.STARTING) > store.session.latest(Event.START)
    is_unfinished = is_unfinished and store.session.last[Event.STARTING].get("deadline", 0) < time.time()
    if store.session.last.get(Event.COMPACTED, {}).get("digest_lost") or (
        is_unfinished and not call.subagent
    ):
        digest = _start(book, host, call._replace(start=Start.COMPACTION))
        capture(book, Kind.USER, call.prompt)
        return digest
    store.record(Event.PROMPT, agent=store.agent, branch=store.branch)
    text = offers.for_prompt(book, call.prompt)
    if not call.subagent:  # a subagent's prompt is written by a model
        capture(book, Kind.USER, call.prompt)
    return host.context(call.event, text) if text else None


def _tool(book: Notebook, host: Host, call: Call) -> Json | None:
    from yamem.session import offers

    paths = reminders.in_project(book.store, call.paths, Path(call.cwd))
    if not (call.command or paths):
        return None
    if not call.after:
        acts = call.edits or not only_looks(call.command)
        if reason := offers.objection(book, call.command, paths if acts else None):
            return host.refusal(reason)
        reminders.note_action(book.store, call.command, paths if call.edits else [])
        for path in paths if call.edits else ():
            if not (book.store.project / path).is_relative_to(book.store.root):
                capture(book, Kind.EDITED, path)
    elif call.command:
        _capture_result(book, call)
    if host.tells_after and not call.after:
        return None
    # The cure is looked up first, so that a note which is both is given as the answer to the failure.
    cure = offers.for_failure(book, call.command, *call.failure) if call.failure else ""
    text = "\n".join(filter(None, (cure, offers.for_action(book, call.command, paths, call.edits))))
    return host.context(call.event, text) if text else None


def _result(book: Notebook, host: Host, call: Call) -> Json | None:
    _capture_result(book, call)
    if not call.failure:
        return None
    from yamem.session.offers import for_failure

    text = for_failure(book, call.command, *call.failure)
    return host.context(call.event, text) if text else None


def _capture_result(book: Notebook, call: Call) -> None:
    if call.result and call.result.failed is not None:
        observe_own_run(book, call.command, call.result.output, call.result.failed)
    output, failed = call.failure or ("", False)
    if failed is None:
        from yamem.language.errors import sounds_failed

        failed = sounds_failed(output)
    capture(book, Kind.FAILED if failed else Kind.PASSED, call.command, output if failed else "")


def _stop(book: Notebook, host: Host, call: Call) -> Json | None:
    if call.subagent:
        return None  # a reminder would restart it; the main agent gets one for its work
    if not call.continued:  # else the message answers our reminder
        capture(book, Kind.AGENT, call.answer)
    text = reminders.reminder(book, attended=not (call.headless or call.continued))
    return host.reminder(text) if text else None


_HANDLERS = {
    HookEvent.START: _start,
    HookEvent.PROMPT: _prompt,
    HookEvent.TOOL: _tool,
    HookEvent.RESULT: _result,
    HookEvent.STOP: _stop,
}
