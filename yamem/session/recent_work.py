"""The digest's tasks and diary. What is idle or older is counted, not listed."""

from datetime import date, timedelta

from yamem.budget import MANY, clip_characters, one_line
from yamem.markdown.dates import read_date
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role, TaskStatus
from yamem.notes.display import day_name
from yamem.notes.freshness import assess, contradictions
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.session.digest import Line, Part
from yamem.store.store import Store
from yamem.tasks import backlog

MOST_TASKS, MOST_IDEAS, MOST_DIARY_LINES = 300, 3, 5
_STATES = {TaskStatus.IN_PROGRESS: "IN PROGRESS", TaskStatus.WAITING: "WAITING"}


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
