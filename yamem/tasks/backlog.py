"""Tasks in the order in which they ask for attention."""

import re
from datetime import date

from yamem.markdown import keys
from yamem.markdown.dates import read_date
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import UNFINISHED, Role, TaskStatus
from yamem.markdown.places import PRIVATE_FOLDER, in_private_folder
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.store.sources import BRANCHES, PERSONAL

#: A task this near to its date comes before everything else.
DUE_DAYS = 7

#: A task that nobody has touched for this long is idle, unless it is due within as many days.
IDLE_DAYS = 30
_PRIORITIES = (
    r"urgent|critical|highest|срочн\w*|критич\w+",
    r"high|a|высок\w+|важн\w+",
    "b",
    r"low|c|низк\w+",
    "lowest",
)


def list_tasks(book: Notebook, scope: str, finished: bool = False, all_sources: bool = False) -> list[Entry]:
    """With `all_sources`, also the personal tasks, and those of other projects if they were opened."""
    tasks = where.role(Role.BACKLOG, Role.TASK) & where.status(*UNFINISHED)
    if finished:
        tasks = where.role(Role.BACKLOG, Role.TASK, Role.ARCHIVE) & where.IS_TASK

    def attention(task: Entry) -> tuple[object, ...]:
        if task.status not in UNFINISHED:
            return date.max, len(UNFINISHED)
        due = read_date(task.fields.get("due")) or date.max
        soon = (due - book.store.today).days <= DUE_DAYS
        is_parked = task.status in (TaskStatus.WAITING, TaskStatus.IDEA) or "blocked-by" in task.derived
        return due if soon else date.max, is_parked, priority(task), UNFINISHED.index(task.status), due

    visible = book.visible(scope).condition(with_superseded=finished)
    found = []
    for one in book.sources if all_sources else [book]:
        for task in one.index.entries(tasks & where.OWN & visible) if one.store.source != BRANCHES else ():
            task.derive({key: value for key, value in _progress(one, task).items() if value})
            found.append(task)
    return sorted(found, key=attention)


def priority(task: Entry) -> float:
    """Lower is more pressing. A task with none stands between 2 and 3."""
    said = task.fields.get("priority", "").strip().lower()
    if number := re.fullmatch(r"p?(\d{1,3})", said):
        return int(number[1])
    return next((rank for rank, words in enumerate(_PRIORITIES) if re.fullmatch(words, said)), 2.5)


def _progress(book: Notebook, task: Entry) -> keys.Fields:
    boxes = re.findall(r"(?m)^\s*(?:[-*+]|\d+[.)]) \[([^-])\] ", task.text.partition("\n")[2])
    steps = f"{sum(box in 'xXхХ' for box in boxes)} of {len(boxes)}" if boxes else ""
    earlier = filter(None, map(book.by_id, keys.items(task.fields.get("after"))))
    return {"steps": steps, "blocked-by": ", ".join(one.id for one in earlier if one.status in UNFINISHED)}


def is_ready(task: Entry) -> bool:
    return task.status in (TaskStatus.OPEN, TaskStatus.IN_PROGRESS) and "blocked-by" not in task.derived


def is_mine(book: Notebook, task: Entry) -> bool:
    return task.source == PERSONAL or task.fields.get("owner", "").casefold() == book.store.author.casefold()


def details(task: Entry) -> list[str]:
    """What a list says of a task besides its title and date."""
    blocked, level = task.derived.get("blocked-by"), task.fields.get("priority")
    told = [task.derived.get("origin"), task.derived.get("steps"), level and f"priority {level}"]
    return list(filter(None, [*told, blocked and f"blocked by [{blocked}]"]))


def idle_since(book: Notebook, task: Entry) -> date | None:
    """The day on which an idle task was last touched. None if it is not idle, or has no date to tell by."""
    today, due = book.store.today, read_date(task.fields.get("due"))
    if (due and (due - today).days <= IDLE_DAYS) or any(
        keys.is_true(task.fields.get(k)) for k in ("pin", "goal")
    ):
        return None
    if priority(task) < 2:
        return None
    last = read_date(task.fields.get("updated")) or read_date(task.date)
    return last if last and (today - last).days > IDLE_DAYS else None


def folder_of(book: Notebook, task: Entry) -> str:
    """The task's folder from the top of the memory, or nothing if it has none."""
    folder = task.fields.get("folder", "").strip("/")
    if folder and task.role != Role.TASK:
        inner = folder.removeprefix(PRIVATE_FOLDER).removeprefix(book.store.layout.core)
        if not inner.startswith("tasks/"):
            return ""
        folder = book.store.layout.file(inner, in_private_folder(task.path))
    return folder
