"""The `task.md` of an older layout, whose front matter has its own words for a task's state.

This module translates those words in both directions. `tasks/storage.py` does the writing.
"""

from yamem.markdown import keys
from yamem.markdown.entry import TaskStatus
from yamem.markdown.keys import Fields

_UNFINISHED = {
    "waiting": TaskStatus.WAITING,
    "snoozed": TaskStatus.WAITING,
    "in-progress": TaskStatus.IN_PROGRESS,
}


def derived_fields(header: Fields, path: str) -> Fields:
    """The fields that a checkbox task in the same state would have."""
    derived: Fields = {"folder": path.rpartition("/")[0] + "/"}
    status = header.get("status", "new").lower()
    if status == "done":
        derived["status"] = TaskStatus.DROPPED if "dropped" in header else TaskStatus.DONE
        derived["completed"] = header.get("completed", header.get("updated", ""))
    else:
        wanted = keys.is_true(header.get("urgent")) or keys.is_true(header.get("important"))
        derived["status"] = _UNFINISHED.get(status, TaskStatus.OPEN if wanted else TaskStatus.IDEA)
    if "deadline" in header and "due" not in header:
        derived["due"] = header["deadline"]
    return derived


def header_fields(fields: Fields) -> Fields:
    return {"deadline" if key == "due" else key: value for key, value in fields.items()}


def our_key(key: str) -> str:
    return "due" if key == "deadline" else key


def status_fields(status: TaskStatus, today: str) -> Fields:
    """That layout has no completion date, no status for a dropped task, and none for an idea."""
    fields = {"updated": today}
    if status in (TaskStatus.OPEN, TaskStatus.IDEA):
        return fields | {"status": "new", "important": str(status is TaskStatus.OPEN).lower()}
    if status is TaskStatus.DROPPED:
        return fields | {"status": "done", "dropped": today}
    return fields | {"status": status.value}
