"""Tasks in the order in which they ask for attention."""

import re
from datetime import date

from yamem.markdown import keys
from yamem.markdown.dates import read_date
from yamem.markdown.entry import UNFINISHED, Entry, Role, TaskStatus
from yamem.markdown.places import PRIVATE_FOLDER, in_private_folder
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.store.sources import BRANCHES, PERSONAL
from yamem.tasks import repeating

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
        is_parked |= "starts" in task.derived
        return due if soon else date.max, is_parked, priority(task), UNFINISHED.index(task.status), due

    visible = book.visible(scope).condition(with_superseded=finished)
    sources = book.sources if all_sources else [book]
    unfinished = where.role(Role.BACKLOG, Role.TASK) & where.status(*UNFINISHED) & where.OWN
    # An imported task names those that it waits for by their ids in its source.
    by_name = {
        name: task
        for one in reversed(sources)
        for task in one.index.entries(unfinished)
        for name in (task.fields.get("original-id", "").casefold(), task.id.casefold())
    }
    found: list[Entry] = []
    for one in sources:
        for task in one.index.entries(tasks & where.OWN & visible):
            if one.store.source != BRANCHES or _belongs_to_no_branch(book, task):
                progress = _progress(task, by_name, book.store.today)
                task.derive({key: value for key, value in progress.items() if value})
                found = [own for own in found if own.id != task.id] if task.source == BRANCHES else found
                found.append(task)
    return sorted(found, key=attention)


def _belongs_to_no_branch(book: Notebook, task: Entry) -> bool:
    """The user's deadlines and started work. Of a task that this branch has too, only an earlier deadline."""
    if "stranger" in task.fields:
        return False
    if own := book.by_id(task.id):
        there, here = (read_date(one.fields.get("due")) or date.max for one in (task, own))
        return own.status in UNFINISHED and own.role != Role.ARCHIVE and there < here
    return "due" in task.fields or task.status is TaskStatus.IN_PROGRESS


def priority(task: Entry) -> float:
    """Lower is more pressing. A task with none stands between 2 and 3."""
    said = task.fields.get("priority", "").strip().lower()
    if number := re.fullmatch(r"p?(\d{1,3})", said):
        return int(number[1])
    return next((rank for rank, words in enumerate(_PRIORITIES) if re.fullmatch(words, said)), 2.5)


def _progress(task: Entry, unfinished: dict[str, Entry], today: date) -> keys.Fields:
    boxes = re.findall(r"(?m)^\s*(?:[-*+]|\d+[.)]) \[([^-])\] ", task.text.partition("\n")[2])
    line = [task]
    while (parent := unfinished.get(line[-1].fields.get("parent", "?").casefold())) and parent not in line:
        line.append(parent)  # what holds an epic holds its parts
    waited_for = (name.casefold() for one in line for name in keys.items(one.fields.get("after")))
    blockers = [unfinished[name] for name in waited_for if name in unfinished]
    blockers += (one for one in line[1:] if one.status in (TaskStatus.WAITING, TaskStatus.IDEA))
    start = max(read_date(one.fields.get("start")) or today for one in line)
    due = read_date(task.fields.get("due"))
    is_late = due and due < today and task.status in UNFINISHED
    following = next(repeating.rounds_after(task, today), None) if is_late else None
    return {
        "steps": f"{sum(box in 'xXхХ' for box in boxes)} of {len(boxes)}" if boxes else "",
        "blocked-by": ", ".join(dict.fromkeys(one.id for one in blockers if one.id != task.id)),
        "starts": str(start) if start > today else "",
        "next-round": str(following[1]) if following else "",
    }


def is_ready(task: Entry) -> bool:
    is_held = task.derived.keys() & {"blocked-by", "starts"}
    return task.status in (TaskStatus.OPEN, TaskStatus.IN_PROGRESS) and not is_held


def is_mine(book: Notebook, task: Entry) -> bool:
    return task.source == PERSONAL or task.fields.get("owner", "").casefold() == book.store.author.casefold()


def details(task: Entry) -> list[str]:
    """What a list says of a task besides its title and date."""
    blocked, level = task.derived.get("blocked-by"), task.fields.get("priority")
    told = [task.derived.get("origin"), task.derived.get("steps"), level and f"priority {level}"]
    told += (f"{key} {task.derived[key]}" for key in ("starts", "next-round") if key in task.derived)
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
    days = (task.fields.get("updated") or task.date, task.fields.get("start"))
    last = max(filter(None, map(read_date, days)), default=None)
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
