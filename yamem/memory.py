"""The public API. Each verb is also a command, and reads the disk afresh when it is called."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict

from yamem.errors import YamemError
from yamem.history import inbox, keeping
from yamem.history.agent_logs.importer import ImportedHistory, import_history
from yamem.history.retention import carry_over
from yamem.learning import events, running
from yamem.learning.events import fields_for_finishing
from yamem.learning.traits import all_traits
from yamem.markdown.entry import DoubtedNote as DoubtedNote
from yamem.markdown.entry import Entry, Freshness, Problem, TaskStatus
from yamem.markdown.entry import Role as Role
from yamem.markdown.keys import marked_private
from yamem.markdown.typed_dates import PAST
from yamem.notes import diary, editing, filing, moves, remember, scopes
from yamem.notes.arguments import Given, Words, as_date, as_fields, as_text, as_words, positive
from yamem.notes.editing import Target
from yamem.notes.freshness import assess
from yamem.notes.notebook import Notebook
from yamem.notes.privacy import privacy_by_words
from yamem.notes.sources import is_personal, open_with_sources
from yamem.notes.transaction import Transaction
from yamem.sanitizer.rules import Doubt as Doubt
from yamem.sanitizer.rules import Sanitized
from yamem.search.index import Progress
from yamem.session import why
from yamem.session.handoffs import copy_of_handoff
from yamem.session.recall import Recalled, Search, recall
from yamem.session.show import Page, show
from yamem.session.sleep import Slept, sleep
from yamem.session.start import begin
from yamem.session.wake import Digest
from yamem.session.why import Explanation
from yamem.store import locate, proposals, sessions
from yamem.store.last_sync import Synced
from yamem.store.locate import note_opened
from yamem.store.sessions import PAGE_SESSION as PAGE_SESSION
from yamem.store.store import Clock, Store, wall_clock
from yamem.store.undo import Undo, last_of_session
from yamem.store.usage import record_use
from yamem.sync import banks, safety_copy, sync
from yamem.sync.banks import Bank
from yamem.tasks import backlog, changes, steps
from yamem.upkeep import create, inspection, tidy, tidy_answers
from yamem.upkeep.check import check
from yamem.upkeep.erase import erase_everywhere
from yamem.upkeep.inspection import Inspected as Inspected
from yamem.upkeep.inspection import MapTopic, NextWake, RecentSession, Usage
from yamem.upkeep.review import Report, review
from yamem.upkeep.self_model import self_model
from yamem.upkeep.status import Status, status, tags
from yamem.upkeep.tidy import Plan, Step
from yamem.upkeep.versions import Version, versions

# These bring slow libraries, so the methods that need them import them.
if TYPE_CHECKING:
    from yamem.importers.importer import Imported
    from yamem.search.semantic.building import Embedded
    from yamem.sync.share import Shared
    from yamem.upkeep.config import ConfigFile as ConfigFile
    from yamem.upkeep.config import Setting as Setting

__all__ = ["Entry", "Memory"]

Folder = str | os.PathLike[str]


class Undone(TypedDict):
    #: The command that was taken back.
    undone: str
    paths: list[str]


class Memory:
    """One memory folder, used by one session."""

    def __init__(self, root: Path, project: Path, session: str, agent: str, clock: Clock) -> None:
        self.root, self.project = root, project
        self.session, self.agent, self.clock = session, agent, clock
        #: Called with the files done and their total while a long index build runs.
        self.progress: Progress | None = None
        #: Whether a long index build may start more processes.
        self.parallel = False
        #: What the last call could not read: a file in another encoding, a broken config.
        self.warnings: list[Problem] = []
        #: What the last call has to tell: how it read a date, or after `init`, what is left to do.
        self.notices: list[str] = []
        self._shared_notebook: Callable[[], Notebook] | None = None
        self._cwd = Path.cwd()
        #: It is the personal memory, and was found only because the current folder has none.
        self._is_borrowed = False

    @classmethod
    def open(
        cls,
        memory_dir: Folder | None = None,
        *,
        session: str | None = None,
        agent: str | None = None,
        clock: Clock = wall_clock,
    ) -> Self:
        """The memory at `memory_dir`, else at `YAMEM_DIR`, else the nearest to the current folder."""
        found = locate.named_memory(Path(memory_dir)) if memory_dir else locate.find_memory(Path.cwd())
        if not found:
            if locate.unjoined_team(Path.cwd()):
                raise YamemError("This project has a team memory. Join it with `yamem init`.")
            raise YamemError("There is no memory here or above. Create one with `yamem init`.")
        host_session, host = sessions.session_from_environment()
        memory = cls(*found, host_session if session is None else session, agent or host, clock)
        memory._is_borrowed = not memory_dir and locate.is_borrowed(memory.root, Path.cwd())
        return memory

    @classmethod
    def init(
        cls,
        memory_dir: Folder = locate.MEMORY_FOLDER,
        *,
        lang: str = "",
        traits: bool = False,
        remote: str = "",
    ) -> Self:
        """Create a memory, join a team's, or add what one lacks. `yamem.hosts.install` wires agents."""
        root, project = create.make_folder(Path(memory_dir), remote)
        memory = cls.open(root)
        memory.project = project
        with memory.notebook() as book:
            memory.notices = create.fill(book, lang, traits)
        return memory

    @classmethod
    def open_personal(cls, *, lang: str = "", remote: str = "") -> Self:
        """This user's personal memory, which every project reads. It is created if there is none."""
        folder = locate.personal_folder()
        if (folder / ".gitignore").exists() and not remote:  # the last file that `init` writes
            return cls.open(folder)
        return cls.init(Path.home() / locate.MEMORY_FOLDER, lang=lang, remote=remote)

    def store(self) -> Store:
        return Store(self.root, self.project, self.session, self.agent, self.clock, self._cwd)

    @contextlib.contextmanager
    def one_look(self) -> Iterator[None]:
        """The reads in this block look for changes on the disk once, and not each for itself."""
        with contextlib.ExitStack() as stack:
            stack.callback(setattr, self, "_shared_notebook", self._shared_notebook)
            opening = self._shared_notebook or (lambda: stack.enter_context(self._opened(everywhere=False)))
            self._shared_notebook = functools.cache(opening)
            yield

    def notebook(self, everywhere: bool = False) -> contextlib.AbstractContextManager[Notebook]:
        if self._shared_notebook and not everywhere:
            return contextlib.nullcontext(self._shared_notebook())
        return self._opened(everywhere)

    @contextlib.contextmanager
    def _opened(self, everywhere: bool) -> Iterator[Notebook]:
        note_opened(self.root)
        with open_with_sources(
            self.store(), progress=self.progress, everywhere=everywhere, parallel=self.parallel
        ) as book:
            self.notices = book.notices
            carry_over(book.store)
            with safety_copy.kept(book):
                self.warnings = [*book.store.config.problems, *book.index.unreadable()]
                yield book

    @contextlib.contextmanager
    def _saving(self, label: str, about: str = "", personal: bool = False) -> Iterator[Transaction]:
        """A transaction on this memory, or on the personal one if that is asked for or has `about`."""
        if label in ("remember", "log", "task add") and not (personal or about):
            self._refuse_if_borrowed()
        memory = self.holder(about, label.startswith("task"), personal)
        with memory.notebook() as book, Transaction(book, label) as tx:
            self.notices = book.notices
            yield tx
        if memory.root == locate.personal_folder() and Path.cwd() != Path.home():
            self.notices.append("That is in your personal memory, which every project reads.")
        (book.store if memory is self else self.store()).record_save()

    def _refuse_if_borrowed(self) -> None:
        if self._is_borrowed:
            raise YamemError(
                "Not saved: this folder has no memory, and the personal one is read in every project. "
                "Run `yamem init` to give it its own, or add `--personal` if this holds everywhere."
            )

    def holder(self, reference: str, tasks_only: bool = False, personal: bool = False) -> Memory:
        """This memory, or the personal one if that has the entry."""
        if reference:
            with self.notebook() as book:
                personal = is_personal(book, reference, tasks_only) or personal
        if not personal:
            return self
        root = Memory.open_personal(lang=self.store().settings.language).root
        return Memory(root, self.project, self.session, self.agent, self.clock)

    # Everyday

    def wake(self, *, budget: int | None = None, scope: str | None = None) -> Digest:
        """What a session must know before it starts, in at most `budget` UTF-8 bytes."""
        with self.notebook() as book:
            return begin(book, positive("budget", budget), scope)

    def recall(
        self,
        query: str = "",
        *,
        scope: str | None = None,
        tags: Words = None,
        type: Words = None,
        since: str | date | None = None,
        until: str | date | None = None,
        fresh: bool = False,
        analogies: bool = False,
        all: bool = False,
        limit: int | None = None,
        budget: int | None = None,
        page: int = 1,
        history: bool = False,
        everywhere: bool = False,
        roles: Iterable[Role] = (),
    ) -> Recalled:
        """The entries that best match `query`, or with none, the newest. `history` looks in past sessions."""
        with self.notebook(everywhere) as book:
            settings, scope = book.store.settings, "all" if everywhere and scope is None else scope
            query = (query or "").strip().encode(errors="replace").decode()
            scope = scopes.scope_of_query(book, query) if scope is None else scope
            within = book.visible(scopes.reading_scope(book, scope))._replace(
                tags=tuple(as_words(tags)),
                types=tuple(kind.lower() for kind in as_words(type)),
                since=as_date(book, since, PAST),
                until=as_date(book, until, PAST),
                historical=all,
                roles=tuple(roles),
            )
            limit = positive("limit", limit) or settings.recall_limit
            budget = positive("budget", budget) or settings.recall_budget
            page = positive("page", page)
            return recall(book, Search(query, within, limit, budget, page, fresh, analogies, history))

    def show(self, id: str, *, page: int = 1) -> Page:
        """An entry, a topic or a file in full, a page at a time."""
        with self.notebook() as book:
            return show(book, id, page)

    def versions(self, id: str) -> list[Version]:
        """What an entry has said over time, the newest first."""
        with self.holder(id).notebook() as book:
            return versions(book, id)

    def why(self, id: str = "", *, session: str | None = None) -> Explanation:
        """What a session was told and what brought each note, or with `id`, how that entry is read."""
        with self.notebook() as book:
            return (
                why.explain_entry(book.holder_of(id), id) if id else why.explain_session(book, session or "")
            )

    def remember(
        self,
        text: str,
        *,
        topic: str | None = None,
        supersedes: str | None = None,
        fields: Given = None,
        tags: Words = None,
        scope: str | None = None,
        personal: bool = False,
        rule: bool = False,
        description: str | None = None,
        guard: str | None = None,
    ) -> Entry:
        """Save a lasting note, unless this scope already has it.

        A `rule` is given to every session. `description` says what is in the topic and when to open it.
        `guard` has the words of a command that the note stops once.
        """
        with self._saving("remember", supersedes if supersedes and not personal else "", personal) as tx:
            old = steps.whole_entry(tx, supersedes) if supersedes else None
            own = as_fields(tx, fields, tags, scope, default_scope=not (old and old.scope), text=text)
            own |= {"type": "rule"} if rule else {}
            if guard is not None:
                own |= as_fields(
                    tx, {"when": [own.get("when"), f"command {guard}"], "guard": True}, default_scope=False
                )
            about = as_text(description or "", optional=True)
            entry = remember.remember(tx, as_text(text), own, topic or "", old, about)
            tx.commit()
            return _assessed(tx, entry)

    def move(self, ids: Words, *, topic: str, description: str | None = None) -> list[Entry]:
        """File notes in a topic, as one change."""
        with self.notebook() as book:
            targets = editing.targets(book, [ids] if isinstance(ids, str) else list(ids or ()))
        if len({target.personal for target in targets}) != 1:
            raise YamemError("Name the notes to move: the project's or personal ones, but not both at once.")
        with self._saving("move", personal=targets[0].personal) as tx:
            entries = [steps.whole_entry(tx, target.reference) for target in targets]
            return filing.move(tx, entries, topic, as_text(description or "", optional=True))

    def log(
        self,
        text: str,
        *,
        fields: Given = None,
        tags: Words = None,
        scope: str | None = None,
        personal: bool = False,
        attach: Folder | None = None,
    ) -> Entry:
        """Add what just happened to the diary. `attach` is a file that the words are about."""
        with self._saving("log", personal=personal) as tx:
            own = as_fields(tx, fields, tags, scope, text=text)
            own = (diary.attach(tx, Path(attach), marked_private(own)) if attach else {}) | own
            return _assessed(tx, diary.log(tx, as_text(text), own))

    def sleep(
        self,
        summary: str = "",
        *,
        next: str | None = None,
        pressure: str | None = None,
        fields: Given = None,
        tags: Words = None,
        scope: str | None = None,
        outcomes: Mapping[str, str] | None = None,
        serves: Words = None,
    ) -> Slept:
        """End a piece of work: what was done, what is next, and by id how the lessons turned out."""
        self._refuse_if_borrowed()
        with self.notebook() as book:
            given = {"next": next, "pressure": pressure, "serves": serves, **(fields or {})}
            own = as_fields(book, given, tags, scope)
            own = privacy_by_words(book, f"{summary}\n{next or ''}") | own
            return sleep(book, as_text(summary, optional=True), own, dict(outcomes or {}))

    # The inbox

    def inbox(self, *, scope: str | None = None, dismissed: bool = False) -> list[Entry]:
        """What sessions said or found and nobody has saved, the newest first."""
        with self.notebook() as book:
            if dismissed:
                return [proposal.as_entry() for proposal in proposals.read(book.store, dismissed=True)]
            return inbox.listed(book, scope)

    def inbox_keep(self, *ids: str, text: str = "") -> list[Entry]:
        """Make proposals notes. `text` replaces the words of a single one."""
        if text and len(ids) != 1:
            raise YamemError("A new text goes with one proposal at a time.")
        with self._saving("inbox keep") as tx:
            chosen = inbox.find(tx, list(ids))
            kept = [keeping.keep(tx, one, as_text(text, optional=True)) for one in chosen]
        for proposal in chosen:  # only now, so that a failed write loses none
            proposals.settle(tx.store, proposal.id)
        return kept

    def inbox_drop(self, *ids: str) -> list[Entry]:
        """Dismiss proposals for good."""
        with self.notebook() as book:
            chosen = inbox.find(book, list(ids))
            for proposal in chosen:
                proposals.settle(book.store, proposal.id, dismissed=True)
        return [proposal.as_entry() for proposal in chosen]

    def inbox_restore(self, proposal: Entry) -> None:
        """Put back a proposal that `inbox` listed, and that was kept or dropped since."""
        proposals.restore(self.store(), proposal)

    # Tasks

    def task_add(
        self,
        text: str,
        *,
        due: str | date | None = None,
        idea: bool = False,
        fields: Given = None,
        tags: Words = None,
        scope: str | None = None,
        personal: bool = False,
    ) -> Entry:
        with self._saving("task add", personal=personal) as tx:
            own = as_fields(tx, {"due": due, **(fields or {})}, tags, scope, text=text)
            return _assessed(tx, changes.add(tx, as_text(text), own, idea))

    def task_step(self, id: str, text: str) -> Entry:
        """Add a step to a task. `task_done` with the step's words ticks it."""
        with self._saving("task step", id) as tx:
            return steps.add(tx, changes.find_open(tx, id), as_text(text))

    def task_list(
        self,
        *,
        scope: str | None = None,
        all: bool = False,
        ready: bool = False,
        mine: bool = False,
        everywhere: bool = False,
    ) -> list[Entry]:
        """Open tasks, the most pressing first. `all` adds finished ones; `ready` drops waiting ones."""
        with self.notebook(everywhere) as book:
            scope = scopes.reading_scope(book, "all" if everywhere and scope is None else scope)
            found = backlog.list_tasks(book, scope, finished=all, all_sources=True)
            found = [task for task in found if not ready or backlog.is_ready(task)]
            found = [task for task in found if not mine or backlog.is_mine(book, task)]
            assess(book, found)
            return found

    def task_calendar(self, tasks: list[Entry]) -> str:
        """Those of the tasks that have a date, as the text of an `.ics` file."""
        from yamem.tasks.calendar import as_calendar

        return as_calendar(tasks, self.store().now)

    def task_start(self, id: str) -> Entry:
        return self._task_status(id, TaskStatus.IN_PROGRESS, "")

    def task_wait(self, id: str, text: str = "") -> Entry:
        """`text` says what the task waits for."""
        return self._task_status(id, TaskStatus.WAITING, text)

    def task_done(self, id: str, text: str = "", *, fields: Given = None, unchecked: bool = False) -> Entry:
        """`text` is the result. A task with a `check` that has not passed needs `unchecked`."""
        return self._task_status(id, TaskStatus.DONE, text, fields, unchecked)

    def task_drop(self, id: str, text: str = "", *, fields: Given = None) -> Entry:
        return self._task_status(id, TaskStatus.DROPPED, text, fields)

    def _task_status(
        self, id: str, status: TaskStatus, text: str, fields: Given = None, unchecked: bool = False
    ) -> Entry:
        with self._saving(f"task {status}", id) as tx:
            own, task = as_fields(tx, fields, default_scope=False), changes.find_open(tx, id)
            if status is TaskStatus.DONE and not steps.named_step(tx, task, id):
                own |= fields_for_finishing(tx, task, unchecked)
            return changes.set_status(tx, id, status, as_text(text, optional=True), own)

    def task_note(
        self,
        id: str,
        text: str,
        *,
        kind: str | None = None,
        next: str | None = None,
        fields: Given = None,
        attach: Folder | None = None,
    ) -> Entry:
        """Keep an attempt, a finding or a blocker, and the next step, in the task's journal."""
        with self._saving("task note", id) as tx:
            own = as_fields(tx, {**({"next": next} if next else {}), **(fields or {})}, default_scope=False)
            task = changes.find_open(tx, id)
            own = (diary.attach(tx, Path(attach), task.private) if attach else {}) | own
            return changes.note(tx, task, as_text(text), kind or "", own)

    # Edit

    def set(
        self, id: str, fields: Given = None, *, text: str | None = None, if_text: str | None = None
    ) -> Entry:
        """Change an entry's fields or text, if it still says `if_text`. An empty value removes a field."""
        if not fields and text is None:
            raise YamemError("Nothing to set. Give key=value pairs, or a new text.")
        with self._saving("set", id) as tx:
            if if_text is not None and moves.reread(tx, tx.find(id))[1].entry.text != if_text:
                raise YamemError("Not saved: the entry has changed meanwhile.")
            own = as_fields(tx, fields, default_scope=False)
            return _assessed(tx, editing.set_entry(tx, id, own, "" if text is None else as_text(text)))

    def verify(self, id: str, fields: Given = None) -> Entry:
        """Note that an entry was checked today and still holds."""
        return self.verify_all([id], fields)[0]

    def forget(self, id: str, *, erase: bool = False) -> Entry:
        """Move an entry to the archive. With `erase`, delete it and every copy that yamem keeps."""
        return self.forget_all([id], erase=erase)[0]

    def restore(self, id: str) -> Entry:
        """Bring a note back from the archive, or make a task one to do again."""
        with self._saving("restore", id) as tx:
            return editing.restore(tx, id)

    def verify_all(self, ids: Iterable[str], fields: Given = None) -> list[Entry]:
        """`verify` as one change: if one entry is refused, none is verified."""

        def verify(tx: Transaction, target: Target) -> Entry:
            return editing.verify(tx, target.reference, as_fields(tx, fields, default_scope=False))

        return self._change_all("verify", ids, verify)

    def forget_all(self, ids: Iterable[str], *, erase: bool = False) -> list[Entry]:
        """`forget` as one change: if one entry is refused, none is forgotten."""
        if not erase:
            return self._change_all("forget", ids, editing.forget_target)
        with self.notebook() as book:
            erased = []
            for id in editing.erasable(book, list(ids)):
                with self.holder(id).notebook() as holder:
                    erased.append(erase_everywhere(holder, id, book.store))
            return erased

    def _change_all(
        self, label: str, ids: Iterable[str], change: Callable[[Transaction, Target], Entry]
    ) -> list[Entry]:
        """Some entries may be personal. Neither memory is written until every edit has been accepted."""
        with self.notebook() as book:
            targets = editing.targets(book, list(ids), from_branches=label == "forget")
        with contextlib.ExitStack() as stack:
            sides = sorted({target.personal for target in targets})
            txs = {side: stack.enter_context(self._saving(label, personal=side)) for side in sides}
            for tx in txs.values():
                tx.began = txs[sides[0]].began
            changed = [(txs[target.personal], change(txs[target.personal], target)) for target in targets]
            for tx, entry in changed:
                editing.commit_and_locate(tx, entry)
                if label == "verify":
                    record_use(tx.store, [entry.id])
            return [_assessed(tx, entry) for tx, entry in changed]

    def undo(self, tidy: str = "") -> Undone:
        """Take back the last change, or the tidy that has the diary entry with this id."""
        changes = [(self, last_of_session(self.store(), tidy))] if tidy else self._last_change()
        for memory, record in changes:
            record.changes(memory.store())  # a dry run, so that both parts are taken back or neither
        for memory, record in changes:
            with memory.notebook() as book, Transaction(book, "undo") as tx:
                tx.take_back(record)
            if record.label == "sleep":
                (book.store.history_folder / copy_of_handoff(book.store)).unlink(missing_ok=True)
        paths = [patch.path for _, record in changes for patch in record.patches]
        return Undone(undone=changes[0][1].label, paths=paths)

    def last_change(self) -> str:
        """A mark of the change that `undo` would take back. Empty if there is none."""
        with contextlib.suppress(YamemError):
            return " ".join(f"{memory.root}:{record.name}" for memory, record in self._last_change())
        return ""

    def _last_change(self) -> list[tuple[Memory, Undo]]:
        """Its part in the project's memory, its part in the personal one, or both."""
        parts = []
        if locate.has_files(root := locate.personal_folder()) and root != self.root:
            personal = Memory(root, self.project, self.session, self.agent, self.clock)
            with contextlib.suppress(YamemError):
                if (record := last_of_session(personal.store())).project == str(self.project):
                    parts.append((personal, record))
        try:
            parts.append((self, last_of_session(self.store())))
        except YamemError:
            if not parts:
                raise
        return [part for part in parts if part[1].began == max(record.began for _, record in parts)]

    # Look, without counting as a use

    def inspect(self, *ids: str) -> dict[str, Inspected]:
        """Whole entries with their links, steps and journals, by exact id. Unknown ids are left out."""
        with self.notebook() as book:
            return {one.entry.id: one for one in inspection.inspect(book, ids)}

    def recent_sessions(self) -> list[RecentSession]:
        """The sessions that `why` can explain, the newest first."""
        with self.notebook() as book:
            return inspection.sessions(book)

    def next_wake(self) -> NextWake:
        """The digest that a session would get now, and what would not fit. No session begins."""
        with self.notebook() as book:
            return inspection.next_wake(book)

    def traits(self) -> list[Entry]:
        """The traits of every scope, the strongest first."""
        with self.notebook() as book:
            return all_traits(book)

    def topics(self) -> list[MapTopic]:
        """The map that wake gives, of every scope."""
        with self.notebook() as book:
            return inspection.topics(book)

    def browse(self, *, path: str = "", piece: str = "") -> list[Entry]:
        """The current notes of the topic at `path`, or those that have a `piece` of text, or the unfiled."""
        with self.notebook() as book:
            return inspection.browse(book, path, piece)

    def state_of(self, id: str) -> str:
        """A mark that changes whenever the entry does. Empty if there is no such entry."""
        with self.notebook() as book:
            return inspection.state_of(book, id)

    def usage(self) -> Usage:
        """Which notes the sessions in this checkout have used, and which they never have."""
        with self.notebook() as book:
            return inspection.usage(book)

    # Look after

    def status(self) -> Status:
        with self.notebook() as book:
            return status(book)

    def embed(self, *, multilingual: bool = False, report: Callable[[str], None] | None = None) -> Embedded:
        """Get the `semantic` model and the notes' vectors now. `report` is given each line of progress."""
        from yamem.search.semantic.building import build

        with self.notebook() as book:
            return build(book.index, multilingual, report or (lambda line: None))

    def check(self) -> list[Problem]:
        with self.notebook() as book:
            return check(book)

    def tags(self, *, scope: str | None = None) -> dict[str, dict[str, int]]:
        """The `tags`, `scopes` and `types` in use, each with its number of entries."""
        with self.notebook() as book:
            return tags(book, scopes.reading_scope(book, scope))

    def focus_push(self, target: str) -> list[scopes.Frame]:
        """Work on a scope, a task or a role. Returns the session's stack, the current focus last."""
        with self.notebook() as book:
            return scopes.push(book, as_text(target))

    def focus_pop(self) -> list[scopes.Frame]:
        with self.notebook() as book:
            return scopes.pop(book)

    def focus_show(self) -> list[scopes.Frame]:
        return self.store().session.focus

    # Learn

    def outcome(self, id: str, result: str, text: str = "", *, fields: Given = None) -> Entry:
        """Record how following an entry turned out: ok, failed, noise or unknown."""
        with self._saving("outcome", id) as tx:
            own = as_fields(tx, fields, default_scope=False)
            return events.outcome(tx, id, result, as_text(text, optional=True), own)

    def run(
        self, id: str, *, approve: Callable[[str], bool] | None = None, timeout: float | None = None
    ) -> Entry:
        """Run an entry's `run` and `check`, and return the outcome. `approve` gets the text to agree to."""
        with self.holder(id).notebook() as book:
            entry = running.runnable(book, id)
            if approve and approve(running.as_shown(entry)):
                running.approve(book, entry)
            return running.run(book, entry, timeout or running.TIME_LIMIT_SECONDS)

    def self_model(self, *, scope: str | None = None) -> Report:
        """What works, what keeps failing and how the traits have moved, from evidence only."""
        with self.notebook() as book:
            return self_model(book, scopes.reading_scope(book, scope))

    def review(self, *, since: str | date = "7d") -> Report:
        """What changed lately, and what waits for the owner."""
        with self.notebook() as book:
            return review(book, as_date(book, since or "7d", PAST))

    def tidy(self, *, apply: bool | Iterable[int] = False, preview: bool = False) -> Plan:
        """Report a numbered plan. `apply` does the given steps of the last plan, or all of them.

        A `preview` is the quick plan for a person. It leaves out what only an agent can do and the diffs of
        steps that change many files. It does not become the last plan, and does not count as a tidy.
        """
        with self.notebook() as book:
            if apply:
                return tidy.apply(book, [] if apply is True else list(apply))
            return tidy.preview(book) if preview else tidy.plan(book)

    def tidy_answer(self, answer: str | Mapping[str, Any]) -> tidy_answers.Tidied:
        """Carry out the answer to a plan's `batch`, as one change. It may be the text of its JSON."""
        with self.notebook() as book:
            return tidy_answers.carry_out(
                book, tidy_answers.read_answer(answer) if isinstance(answer, str) else answer
            )

    def tidy_step(self, key: str, *, apply: bool = False) -> Step:
        """One step of a preview with its diff. Refused if the memory no longer needs that very step."""
        with self.notebook() as book:
            return tidy.apply_one(book, key) if apply else tidy.try_one(book, key)

    # Set up

    def config(self) -> ConfigFile:
        """Reads the settings that apply here, and edits this memory's `config.yaml`."""
        from yamem.upkeep.config import MemoryConfig

        return MemoryConfig(self.notebook)

    @staticmethod
    def user_config() -> ConfigFile:
        """Reads and edits the user's own config, which needs no memory."""
        from yamem.upkeep.config import UserConfig

        return UserConfig()

    def import_from(
        self, path: Folder, *, dry_run: bool = False, tasks: bool = False, transcripts: bool = False
    ) -> Imported:
        """Bring in another tool's memory, or any folder of Markdown, as one change."""
        from yamem.importers.importer import bring_in

        with self.notebook() as book:
            return bring_in(book, Path(path), dry_run, tasks, transcripts)

    def import_history(self, *, dry_run: bool = False, progress: Progress | None = None) -> ImportedHistory:
        """Read this project's past sessions from the agents' own logs into the history and the inbox."""
        with self.notebook() as book:
            return import_history(book, dry_run, progress)

    # Share

    def sync(self, *, yes: bool = False, automatic: bool = False) -> list[Synced]:
        """Commit or exchange the memory, then each bank. `yes` lets a mass deletion through."""
        with self.notebook() as book:
            results = sync.sync(book, yes, automatic)
        personal = locate.personal_folder()
        if locate.is_team_memory(personal) and personal != self.root and not automatic:
            results += (one._replace(name="personal memory") for one in Memory.open(personal).sync(yes=yes))
        return results

    def bank_add(self, name: str, url: str = "", *, author: str = "", submodule: bool = False) -> Bank:
        """Add a bank from a git URL or a folder, approve that URL, and fetch it."""
        with self.notebook() as book:
            bank = banks.add_bank(book, name, os.fspath(url), author, submodule)
        if bank.kind is not banks.BankKind.PLAIN:  # a new notebook reads the config that now names the bank
            with self.notebook() as book, sync.one_at_a_time(book.store):
                sync.sync_bank(book, bank, push=False)
        return bank

    def bank_list(self) -> list[Bank]:
        return banks.list_banks(self.store())

    def bank_remove(self, name: str) -> Bank:
        with self.notebook() as book:
            return banks.remove_bank(book, name)

    def sanitize(self, text: str, *, terms: Words = None, strict: bool = False) -> Sanitized:
        """`text` with what is private replaced, this memory's clients and entities included.

        Doubtful words, numbers and amounts are listed as `doubts`, or with `strict` replaced too.
        """
        from yamem.sync.private_terms import sanitizer_for

        with self.notebook() as book:
            return sanitizer_for(book, as_words(terms)).sanitize(text, lambda _: strict)

    def share(
        self,
        id: str,
        *,
        to: str | None = None,
        out: Folder | None = None,
        terms: Words = None,
        yes: bool = False,
        confirm: Callable[[str, str], bool] | None = None,
        is_private: Callable[[Doubt], bool] | None = None,
        second_reader: Callable[[str], list[str]] | None = None,
        title: str = "",
        description: str = "",
        afresh: bool = False,
        send: bool = False,
    ) -> Shared:
        """Copy a topic or an entry, sanitized, to a bank or a file, if `yes` or `confirm(path, text)`.

        `is_private` answers each doubt. Without it, all are replaced but those that were kept the last time.
        """
        from yamem.sync.share import Review, share

        header = {key: value for key, value in {"title": title, "description": description}.items() if value}
        review = Review(
            as_words(terms), header, is_private, second_reader, confirm or (lambda *_: yes), afresh
        )
        with self.notebook() as book:
            return share(book, id, to, Path(out) if out else None, review, send)


def _assessed(book: Notebook, entry: Entry) -> Entry:
    assess(book, [entry])
    entry.notices += (notice.replace("yamem set ID ", f"yamem set {entry.id} ") for notice in book.notices)
    entry.notices += scopes.likely_typos(book, entry.scope)
    book.notices.clear()  # they are told once
    if entry.freshness == Freshness.CHANGED:
        entry.notices.append(f"Its evidence does not hold: {entry.labels['CHANGED']}")
    return entry
