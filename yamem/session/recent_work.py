"""The digest's tasks and diary. What is idle or routine is counted, not listed."""

from datetime import date, timedelta

from yamem.budget import MANY, clip, one_line
from yamem.entries import backlog
from yamem.entries.freshness import assess, contradictions
from yamem.entries.notebook import Notebook
from yamem.markdown.dates import day_name, read_date
from yamem.markdown.kinds import EntryType, Role, TaskStatus
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.session.digest import Line, Part
from yamem.session.headings import heading

MOST_LINES, MOST_IDEAS = 300, 3
#: Of the diary lines that tell of nothing in particular, only this many of the newest are listed.
MOST_PLAIN_LINES = 5
_LEADS = {TaskStatus.IN_PROGRESS: "IN PROGRESS: ", TaskStatus.WAITING: "WAITING: "}


def tasks_part(book: Notebook, scope: str) -> Part:
    today = book.store.today
    tasks = [task for task in backlog.list_tasks(book, scope, beside=True) if "sample" not in task.fields]
    live = [task for task in tasks if not backlog.idle_since(book, task)]
    ideas = [task for task in live if task.status == TaskStatus.IDEA and "due" not in task.fields]
    lines, disputed = list[Line](), contradictions(book)
    for task in [task for task in live if task not in ideas][:MOST_LINES]:
        lead = _LEADS.get(task.status or TaskStatus.OPEN, "")
        if due := read_date(task.fields.get("due")):
            word = "OVERDUE since" if due < today else "DUE"
            lead = f"{word} {day_name(due, today)}{', ' if lead else ': '}{lead}"
        lead = f"CONTRADICTED: {lead}" if task.id in disputed else lead
        told = (key for key in ("owner", "blocker", "next", "folder") if key in task.fields)
        steps = [f"{key}: {clip(one_line(task.fields[key]), 160)}" for key in told]
        aside = " · ".join(filter(None, [task.scope, *backlog.details(task), *steps]))
        lines.append(Line(f"- {lead}{task.title}{aside and f' ({aside})'} [{task.id}]", rank=len(lines)))
    lines += (Line(f"- IDEA: {task.title}{task.scope and f' ({task.scope})'} [{task.id}]", rank=MOST_LINES)
              for task in ideas[:MOST_IDEAS])  # fmt: skip
    return Part(heading(book.store, "Tasks"), lines, 0.15, "task", "yamem task list", len(tasks) - len(lines))


def diary_part(book: Notebook, scope: str) -> Part:
    store = book.store
    told_elsewhere = where.type(EntryType.OUTCOME, EntryType.WEIGHT, EntryType.TIDY, EntryType.HANDOFF)
    diary = where.role(Role.DIARY) & ~told_elsewhere & book.visible(scope).condition()
    past = diary & where.until(store.today + timedelta(1))
    days = queries.latest_dates(book.index, past, store.settings.diary_days)
    lately = past & where.since(days[-1] if days else store.today) & ~where.ROUTINE
    newest = book.index.passages(lately & where.FIRST_PASSAGE, Order.NEWEST_FIRST, MOST_PLAIN_LINES)
    entries = book.index.entries(
        lately & (where.NOTABLE | where.rows(newest)), Order.NEWEST_FIRST, MOST_LINES
    )
    assess(book, entries)
    lines: list[Line] = []
    for entry in entries:
        day = day_name(date.fromisoformat(entry.date or ""), store.today, by_weekday=False)
        # An untitled entry is better known by its first words than by the file's heading.
        title = entry.title if "time" in entry.fields or entry.text.startswith(entry.title) else entry.text
        labels = "".join(f"{label}: " for label in entry.labels)
        text = f"- {day}: {labels}{clip(one_line(title), 240)}{entry.scope and f' ({entry.scope})'}"
        whole = entry.text == entry.title and entry.type == "" and len(entry.text) < 120
        lines.append(Line(f"{text} [{entry.id}]", entry.id if whole else "", len(lines)))
    beyond = queries.count_up_to(book.index, diary, len(lines) + MANY) - len(lines)
    return Part(heading(store, "Diary"), lines, 0.08, "diary entry", "yamem recall --type diary", beyond)
