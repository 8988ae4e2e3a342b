"""Wake: the rules, where work stopped, what is due, and a map of everything else, within a budget."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from yamem.budget import MANY, clip, clip_characters, one_line, size
from yamem.learning import traits, triggers
from yamem.markdown.dates import read_date
from yamem.markdown.entry import Entry, EntryType, Role, TaskStatus
from yamem.notes import display, scopes
from yamem.notes.conflict_copies import conflict_copies
from yamem.notes.display import day_name
from yamem.notes.freshness import assess, contradictions
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.session import handoffs, unsaved
from yamem.session.digest import Line, Measure, Part, assemble
from yamem.session.standing_notes import standing_parts
from yamem.session.topic_map import map_part
from yamem.store.sources import PERSONAL, outside_globs
from yamem.store.store import Store
from yamem.tasks import backlog

_HOW_TO_SAVE = """## Save as you go
yamem remember "NOTE" --topic NAME (for a new topic add --description "WHAT IS IN IT; WHEN TO OPEN IT")
For every session: --rule. To stop a command once: --guard "WORDS". A changed fact: --supersedes ID.
Name the command or file, and quote the error. Search, in the notes' language too: yamem recall "WORDS"
yamem log "EVENT" · yamem task add "TASK" · At the end: yamem sleep "DONE" --next "NEXT\""""
_HOW_TO_BEGIN = """## This memory is empty
At a natural pause, read the project's README and build files, propose a few lasting facts (how to test,
how to deploy, what never to touch), and ask the user which to keep. Save only those."""
MOST_TASKS, MOST_IDEAS, MOST_DIARY_LINES = 300, 3, 5
_STATES = {TaskStatus.IN_PROGRESS: "IN PROGRESS", TaskStatus.WAITING: "WAITING"}


class Digest(NamedTuple):
    text: str
    #: The entries that the text gives in full.
    ids: list[str]

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def wake(
    book: Notebook,
    budget: int,
    scope: str,
    notices: Sequence[str] = (),
    news: Sequence[Entry] = (),
    measure: Measure = size,
) -> Digest:
    """`news` are the entries that teammates have changed since the last session."""
    store, say = book.store, book.store.say
    changes = [Line(f"- {e.derived['by']}: {clip_characters(one_line(e.text), 160)} [{e.id}]") for e in news]
    rules, pinned, unfiled = standing_parts(book, scope)
    latest = handoffs.latest_handoffs(book, scope)
    notices_part, sessions_part = _notices_part(book, scope, notices), handoffs.sessions_part(store)
    parts = [
        rules,
        pinned,
        notices_part,
        *handoffs.handoff_parts(book, latest, budget),
        unsaved.reconstructed_part(store, scope),
        _focus_part(book),
        tasks_part(book, scope),
        map_part(book, scope, budget, measure),
        unsaved.proposed_part(book, scope),
        Part(say("## New from teammates"), changes, 0.1, "teammates' changes", "yamem review"),
        Part(say("## Who you are"), [Line(text) for text in traits.for_wake(book, scope, latest)], 0.16),
        sessions_part,
        unfiled,
        diary_part(book, scope),
    ]
    has_notes = any(part.lines or part.beyond for part in parts if part not in (notices_part, sessions_part))
    end = footer(store)
    if not (has_notes or store.how_to_save or scope or book.index.unreadable() or book.index.behind):
        end = f"{say(_HOW_TO_BEGIN)}\n\n{end}"
    return Digest(*assemble(_top(book, scope), parts, end, budget, measure, say))


def footer(store: Store) -> str:
    return store.how_to_save or store.say(_HOW_TO_SAVE)


def _top(book: Notebook, scope: str) -> str:
    store, say = book.store, book.store.say
    place = ["yamem", store.project.name, f"{say(f'{store.today:%a}')} {store.today}"]
    place += filter(None, [store.branch and say("on {}", store.branch), scope and say("scope {}", scope)])
    order = say("Notes from earlier sessions. The user's words win.")
    if any(side.store.source == PERSONAL for side in book.other_sources):
        order += say(" The project's notes win over personal ones.")
    return f"{clip(' · '.join(place), 300)}\n{order}"


def _notices_part(book: Notebook, scope: str, notices: Sequence[str]) -> Part:
    store, behind = book.store, book.index.behind
    problems = [*store.config.problems, *book.index.unreadable()]
    problems += (copy.problem() for copy in conflict_copies(book))
    problems += triggers.unreadable(book, scope) + outside_globs(store)
    told = [*notices, *map(str, problems)]
    told += (
        [store.say("Files still being indexed: {}. `yamem recall` waits for them.", behind)] if behind else []
    )
    lines = [Line(f"- {clip_characters(text, 400)}", is_needed=n < 3) for n, text in enumerate(told)]
    return Part(store.say("## Notices"), lines, 0.08, "notices", "yamem check")


def _focus_part(book: Notebook) -> Part:
    say, stack = book.store.say, book.store.session.focus
    lines = [Line(scopes.describe(stack), is_needed=True)] if stack else []
    if role := scopes.focused(book, "role"):
        lines.append(
            Line(clip(display.bullet(role, lead=say("Your role: "), say=say), 1500), role.id, is_needed=True)
        )
    return Part(say("## Focus"), lines, 0.1)


def tasks_part(book: Notebook, scope: str) -> Part:
    store, disputed = book.store, contradictions(book)
    listed = backlog.list_tasks(book, scope, all_sources=True)
    tasks = [task for task in listed if not task.fields.keys() & {"sample", "starts"}]
    live = [task for task in tasks if not backlog.idle_since(book, task)]
    ideas = [task for task in live if task.status == TaskStatus.IDEA and "due" not in task.fields]
    lines = [_task_line(store, task, task.id in disputed) for task in live if task not in ideas][:MOST_TASKS]
    for task in ideas[:MOST_IDEAS]:
        lines.append(
            Line(f"- {store.say('IDEA')}: {task.title}{task.scope and f' ({task.scope})'} [{task.id}]")
        )
    return Part(store.say("## Tasks"), lines, 0.15, "tasks", "yamem task list", len(tasks) - len(lines))


def _task_line(store: Store, task: Entry, is_disputed: bool) -> Line:
    say, due = store.say, read_date(task.fields.get("due"))
    states = [
        say("CONTRADICTED") if is_disputed else "",
        say("OVERDUE since {}" if due < store.today else "DUE {}", day_name(due, store)) if due else "",
        say(_STATES.get(task.status or TaskStatus.OPEN, "")),
    ]
    lead = ", ".join(filter(None, states))
    told = (key for key in ("owner", "blocker", "next", "folder") if key in task.fields)
    steps = [f"{say(key)}: {clip_characters(one_line(task.fields[key]), 160)}" for key in told]
    aside = " · ".join(filter(None, [task.scope, *backlog.details(task), *steps]))
    start = f"- {lead and f'{lead}: '}{task.title}"
    is_pressing = task.status == TaskStatus.IN_PROGRESS or bool(
        due and (due - store.today).days <= backlog.DUE_DAYS
    )
    short = f"{start}{task.scope and f' ({task.scope})'} [{task.id}]" if is_pressing else ""
    return Line(f"{start}{aside and f' ({aside})'} [{task.id}]", short=short, is_needed=is_pressing)


def diary_part(book: Notebook, scope: str) -> Part:
    store = book.store
    told_elsewhere = where.type(EntryType.OUTCOME, EntryType.WEIGHT, EntryType.TIDY, EntryType.HANDOFF)
    diary = where.role(Role.DIARY) & ~told_elsewhere & book.visible(scope).condition()
    past = diary & where.until(store.today + timedelta(1))
    days = queries.latest_dates(book.index, past, store.settings.diary_days)
    lately = past & where.since(days[-1] if days else store.today)
    assess(book, entries := book.index.entries(lately, Order.NEWEST_FIRST, MOST_DIARY_LINES))
    lines: list[Line] = []
    for entry in entries:
        day = day_name(date.fromisoformat(entry.date or ""), store, by_weekday=False)
        # An untitled entry is better known by its first words than by the file's heading.
        title = entry.title if "time" in entry.fields or entry.text.startswith(entry.title) else entry.text
        labels = "".join(f"{store.say(label)}: " for label in entry.labels)
        text = (
            f"- {day}: {labels}{clip_characters(one_line(title), 200)}{entry.scope and f' ({entry.scope})'}"
        )
        whole = entry.text == entry.title and entry.type == "" and len(entry.text) < 120
        lines.append(Line(f"{text} [{entry.id}]", entry.id if whole else ""))
    beyond = queries.count_up_to(book.index, diary, len(lines) + MANY) - len(lines)
    return Part(store.say("## Diary"), lines, 0.08, "diary entries", "yamem recall --type diary", beyond)
