"""Opens the memory for a hook, and passes the call to its module in `events/`, whatever the host."""

import contextlib
import os
from importlib import import_module
from pathlib import Path

from yamem.entries.beside import opened
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.hosts import visits
from yamem.hosts.call import Call, HookEvent, Json, Start
from yamem.hosts.host import Host, how_to_run
from yamem.language.shell import only_looks
from yamem.session.autosync import HOW_TO_JOIN
from yamem.store import locate
from yamem.store.sessions import SessionLog
from yamem.store.store import Store
from yamem.sync import safety_copy

#: How many seconds a hook may spend on reading changed files into the index.
INDEX_PATIENCE, START_INDEX_PATIENCE = 0.3, 0.4


def handle(
    host: Host, event: HookEvent, call: Call, borrowed: bool, for_all_projects: bool = False
) -> Json | None:
    """The answer to a hook, if any. `borrowed` means that the host ran a hook written for another one."""
    cwd = Path(call.cwd).absolute()
    if event is HookEvent.START:
        host.before_start(cwd)
    found = locate.find_memory(cwd)
    if event is HookEvent.START and not call.subagent and locate.unjoined_team(cwd) and not _is_own(found):
        return host.context(call.event, f"yamem: {HOW_TO_JOIN}")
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
        return host.context(call.event, f"yamem\n{visits.HOW_TO_SAVE}{how_to_run()}") if is_new else None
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
    answer: Json | None = import_module(f"yamem.hosts.events.{event}").respond(book, host, call)
    return answer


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
