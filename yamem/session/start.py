"""The beginning of a session: a sync, interrupted writes and a missed sleep come before the digest."""

import contextlib
from datetime import date

from yamem.budget import size
from yamem.errors import YamemError
from yamem.history import commits
from yamem.history.retention import remove_lapsed
from yamem.learning import skills, traits
from yamem.markdown.dates import read_date
from yamem.markdown.entry import EntryType, Role
from yamem.notes.authorship import teammates_changes
from yamem.notes.notebook import Notebook
from yamem.notes.scopes import reading_scope
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.session.autosync import sync_briefly
from yamem.session.digest import Measure
from yamem.session.disorder import chores
from yamem.session.handoffs import other_sessions
from yamem.session.moment import Cause
from yamem.session.standing_notes import TIDY_STAMP
from yamem.session.wake import Digest, wake
from yamem.store.locate import note_opened
from yamem.store.sessions import Event

_STALLED = "Ask the owner: the trait [{}] keeps pressing and nothing changes. Keep, reword or retire it? ({})"


def begin(
    book: Notebook, budget: int = 0, scope: str | None = None, time_limit: float = 3, measure: Measure = size
) -> Digest:
    """`time_limit` is how many seconds a sync may take before the digest is made without it."""
    store = book.store
    remove_lapsed(store)
    note_opened(store.root)
    commits.catch_up(store, commits.MOST_FOR_A_HOOK)
    notices = store.take_notices() + sync_briefly(book, time_limit, banks=True) + _catch_up(book)
    news = teammates_changes(book)
    budget = budget or store.settings.wake_budget
    digest = wake(book, budget, reading_scope(book, scope), notices, news, measure)
    if store.session_id:
        store.record(Event.START, agent=store.agent, branch=store.branch)
        store.record(Event.SHOWN, ids=digest.ids, cause=Cause.WAKE)
    return digest


def _catch_up(book: Notebook) -> list[str]:
    """Returns notices for the digest."""
    store = book.store
    if (store.root / ".local/pending.json").exists():
        from yamem.notes.transaction import Transaction

        with contextlib.suppress(YamemError), Transaction(book, "wake", time_limit=0.2):
            pass  # every transaction begins by finishing the change of a writer that was killed
    notices: list[str] = []
    if traits.all_traits(book) and not book.index.behind:
        from yamem.learning import weights

        if (missed := _missed_sleep(book)) and weights.adjustments(book, missed):
            from yamem.session.sleep import derive

            derive(book, missed)
        notices += (store.say(_STALLED, trait.id, trait.title) for trait in weights.stalled_traits(book))
    return notices + _tidy_offer(book)


def _missed_sleep(book: Notebook) -> str:
    """The last session before this one, if it ended without sleep."""
    store = book.store
    diary = where.role(Role.DIARY) & where.DATED & ~where.type(EntryType.WEIGHT)
    recent = book.index.entries(diary, Order.NEWEST_FIRST, 50)
    others = [entry for entry in recent if skills.session_of(entry) != store.session_key]
    local = other_sessions(store)
    if local and (not others or str(date.fromtimestamp(local[0].seen)) >= (others[0].date or "")):
        return "" if local[0].slept else local[0].name
    last = skills.session_of(others[0]) if others else ""
    slept = any(e.type == EntryType.HANDOFF and skills.session_of(e) == last for e in others)
    return "" if slept else last


def last_tidy(book: Notebook) -> date | None:
    logged = queries.latest_dates(book.index, where.type(EntryType.TIDY) & where.OWN)
    stamped = book.current(where.role(Role.FACTS) & where.text_has_exactly(TIDY_STAMP))
    told = [*logged, *(entry.text.partition(TIDY_STAMP)[2] for entry in stamped)]
    with contextlib.suppress(OSError):
        told.append((book.store.root / ".local/tidied").read_text())
    return max(filter(None, map(read_date, told)), default=None)


def _tidy_offer(book: Notebook) -> list[str]:
    store = book.store
    first = queries.first_date(book.index, where.OWN & ~where.role(Role.ARCHIVE))
    since = last_tidy(book) or read_date(first)
    if not since or not 0 < store.settings.tidy_days <= (store.today - since).days:
        return []
    waiting = ", ".join(chores(book))
    return [store.say("At a pause, offer the user `yamem tidy` ({}).", waiting)] if waiting else []
