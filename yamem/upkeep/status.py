"""A memory at a glance."""

from collections import Counter
from typing import Literal, TypedDict

from yamem.markdown import keys
from yamem.markdown.entry import Role
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.semantic.advice import semantic_advice
from yamem.session import handoffs, start
from yamem.store import failure_log, locate
from yamem.store.last_sync import last_sync
from yamem.store.store import LAST_AUTO_TIDY
from yamem.sync import banks, tracked
from yamem.tasks import backlog


class Status(TypedDict):
    memory: str
    format: int
    layout: str
    files: int
    #: By the role of their file.
    entries: dict[str, int]
    open_tasks: int
    last_diary: str | None
    last_tidy: str | None
    #: When the last unattended tidy ran, and what it cost or why it failed.
    auto_tidy: str
    mode: Literal["team", "tracked"]
    #: Each bank's kind.
    banks: dict[str, str]
    last_sync: str
    advice: str
    #: Whether recall searches by meaning. Empty if it does not and would gain little.
    semantic: str
    session: str
    focus: str
    live_sessions: int
    #: When yamem last failed unexpectedly, and where the traceback is. Empty if it has not lately.
    last_failure: str


def status(book: Notebook) -> Status:
    store = book.store
    tidied = start.last_tidy(book)
    team = locate.is_team_memory(store.root)
    reason = "" if team else tracked.team_mode_would_help(store)
    synced = last_sync(store)
    return Status(
        memory=str(store.root),
        format=store.settings.format,
        layout=store.layout.name.value,
        files=queries.file_count(book.index),
        entries=dict(queries.tally(book.index, "role")),
        open_tasks=len(backlog.list_tasks(book, "")),
        last_diary=next(iter(queries.latest_dates(book.index, where.role(Role.DIARY))), None),
        last_tidy=str(tidied) if tidied else None,
        auto_tidy=store.read_local(LAST_AUTO_TIDY),
        mode="team" if team else "tracked",
        banks={bank.name: bank.kind.value for bank in banks.list_banks(store)},
        last_sync="; ".join([synced.at, *(f"{one.name}: {one.message}" for one in synced.results)]),
        advice=reason and f"With {reason}, `yamem init --remote origin` gives every branch the same memory.",
        semantic=semantic_advice(book.index),
        session=store.session_id,
        focus=store.session.scope,
        live_sessions=sum(handoffs.is_live(one, store) for one in handoffs.other_sessions(store)),
        last_failure=failure_log.latest(),
    )


def tags(book: Notebook, scope: str) -> dict[str, dict[str, int]]:
    """The tags, scopes and types in use, the most used first, so that writers can reuse them."""

    def in_use(column: Literal["tags", "scope", "type"]) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for value, number in queries.tally(book.index, column, book.visible(scope).condition()).items():
            counts.update(dict.fromkeys(keys.items(value.lower()), number))
        return dict(counts.most_common())

    return {"tags": in_use("tags"), "scopes": in_use("scope"), "types": in_use("type")}
