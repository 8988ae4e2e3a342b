"""Opens the memory for a hook, and passes the call to its module in `events/`, whatever the host."""

import contextlib
import os
from importlib import import_module
from pathlib import Path

from yamem.errors import YamemError
from yamem.history.retention import carry_over
from yamem.history.typed_words import without_injected
from yamem.hosts import visits
from yamem.hosts.call import Answer, Call, Effect, HookEvent, Start
from yamem.hosts.host import OWN_COPY, Host, how_to_run
from yamem.notes.notebook import Notebook
from yamem.notes.privacy import note_prompt
from yamem.notes.sources import open_with_sources
from yamem.search.shell import only_looks
from yamem.session.autosync import HOW_TO_JOIN
from yamem.store import locate
from yamem.store.locate import checkout_of
from yamem.store.sessions import Event, SessionLog, short_id
from yamem.store.store import Store
from yamem.sync import safety_copy

#: How many seconds a hook may spend on reading changed files into the index.
INDEX_SECONDS, START_INDEX_SECONDS = 0.3, 0.4


def handle(
    host: Host, event: HookEvent, call: Call, borrowed: bool, for_all_projects: bool = False
) -> Answer:
    """`borrowed` means that the host ran a hook written for another one."""
    cwd = Path(call.cwd).absolute()
    if event is HookEvent.START:
        host.before_start(cwd)
    found = locate.find_memory(cwd)
    if event is HookEvent.START and not call.subagent and locate.unjoined_team(cwd) and not _is_own(found):
        return Answer(f"yamem: {HOW_TO_JOIN}")
    session = os.environ.get("YAMEM_SESSION") or call.session
    if event is HookEvent.PROMPT and (typed := without_injected(call.prompt)):
        note_prompt(short_id(session), typed)
    is_visit = not found or locate.is_borrowed(found[0], cwd)
    store = (
        Store(*found, session, host.title, cwd=cwd)
        if found and not is_visit
        else visits.stand_in(cwd, session, host.title)
    )
    if borrowed and (host.is_wired(store.project if store else cwd) or host.is_wired_for_user()):
        return Answer()
    answers = []
    if store:
        with contextlib.suppress(OSError, YamemError):
            marked = Store(locate.personal_folder(), Path.home()) if is_visit else store
            marked.local(f"fired-{host.name}").write_text(store.now.isoformat(timespec="seconds"))
        answers.append(_answer_from(store, host, event, call))
    elif for_all_projects and event is HookEvent.START and call.start is Start.SESSION and not call.subagent:
        return Answer(f"yamem\n{visits.HOW_TO_SAVE}{how_to_run()}")
    for inner in visits.inner_memories(cwd, call) if event is HookEvent.TOOL else ():
        if inner != found:
            answers.append(_answer_from(Store(*inner, session, host.title), host, event, call, is_inner=True))
    stopping = [answer for answer in answers if answer.effect is not Effect.CONTEXT] or answers
    text = "\n".join(answer.text for answer in stopping if answer.text)
    return Answer(text, stopping[0].effect) if text else Answer()


def may_be_guarded(call: Call) -> bool:
    changes = call.edits or not only_looks(call.command)
    return changes and not call.after and locate.find_memory(Path(call.cwd)) is not None


def _answer_from(store: Store, host: Host, event: HookEvent, call: Call, is_inner: bool = False) -> Answer:
    if call.tool and call.tool == host.delegating_tool:
        store.record(Event.DELEGATED, to="" if call.after else os.urandom(4).hex())
        if call.after:
            return Answer()
        event = HookEvent.START
    if call.tool and store.session.latest(Event.DELEGATED) > store.session.latest(Event.PROMPT):
        call = call._replace(subagent=store.session.last[Event.DELEGATED]["to"])
    if event is HookEvent.PROMPT and not (host.has_start_event or store.session.has_digest):
        store.record(Event.COMPACTED, digest_lost=True)
    if call.subagent:
        store.session = SessionLog(store.root, store.session_id, call.subagent)
    if not store.settings.enable:
        return Answer()
    if host.context_limit:
        _cap_prompt_budget(store, host.context_limit // (2 if is_inner else 1))
    time_limit = START_INDEX_SECONDS if event is HookEvent.START else INDEX_SECONDS
    carry_over(store)
    with open_with_sources(store, time_limit) as book, safety_copy.kept(book):
        answer = respond(book, host, event, call)
        is_due = is_inner and not store.session.has_digest and (call.after or not host.tells_after)
        if is_due or ((event is HookEvent.PROMPT or call.after) and store.session.has_lost_digest):
            again = call._replace(start=Start.INNER_PROJECT if is_inner else Start.COMPACTION)
            digest = respond(book, host, HookEvent.START, again).text
            return answer._replace(text=f"{answer.text}\n{digest}".strip() if is_inner else digest)
        return answer


def respond(book: Notebook, host: Host, event: HookEvent, call: Call) -> Answer:
    """The same for a memory that is already open, as the loop's is."""
    answer: Answer = import_module(f"yamem.hosts.events.{event}").respond(book, host, call)
    return answer


def _is_own(found: tuple[Path, Path] | None) -> bool:
    """Whether a memory was found for the project itself, such as that of its main worktree."""
    return bool(found and found[1] != Path.home() and (locate.has_files(found[0]) or not found[0].exists()))


def _cap_prompt_budget(store: Store, limit: int) -> None:
    """Notes that the host cut off would count as shown, and never be offered again."""
    config = store.config
    capped = config.settings._replace(prompt_budget=min(config.settings.prompt_budget, limit))
    store.config = config._replace(settings=capped)
    for overrides in config.scopes.values():
        if overrides.get("prompt_budget", 0) > limit:
            overrides["prompt_budget"] = limit


def runs_anyway(host: Host, flag: str, cwd: str) -> bool:
    """Whether the host also runs a hook that goes before the one with this flag."""
    if flag == "--plugin" and os.environ.get(OWN_COPY):
        return False  # the other hooks need a `yamem` on PATH, and there is none
    if flag == "--plugin" and host.is_wired_for_user():
        return True
    here, users = Path(cwd).absolute(), host.user_folder() / host.user_hook_file
    files = host.project_hook_files(here, checkout_of(here) or here)
    # Started in the home folder, a host's "project" file is the user's own.
    return any(host.has_hooks(file) and file.resolve() != users.resolve() for file in files)
