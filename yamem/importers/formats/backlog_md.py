"""Backlog.md: a file for each task, such as `backlog/tasks/task-7 - Fix-the-bell.md`.

The task goes to the backlog, and links to a topic that has its description and acceptance criteria.
"""

import re
from pathlib import Path

from yamem.importers import markdown_files, statuses
from yamem.importers.source import Format, Items, Note, Source, stem
from yamem.markdown import links, wording
from yamem.markdown.entry import FINISHED, TaskStatus

_TASK_FILE = re.compile(
    r"/(?P<folder>(?:archive/)?(?:tasks|drafts)|completed)/[^\W\d]+-\d[\d.]*(?: - [^/]*)?\.md$"
)
#: Their names for a task's fields, and ours.
_FIELDS = {
    "id": "original-id", "assignee": "owner", "labels": "tags", "priority": "priority",
    "milestone": "milestone", "dependencies": "after", "parent_task_id": "parent",
}  # fmt: skip
_DATES = {
    "created_date": "created",
    "updated_date": "updated",
    "completed_date": "completed",
    "due_date": "due",
}


def _task_folder(source: Source, path: str) -> str:
    """Empty if the file is not a task."""
    found = _TASK_FILE.search((source.root / path).as_posix())
    return found["folder"] if found and {"id", "status"} <= source.header(path).keys() else ""


def matches(source: Source) -> bool:
    return any(_task_folder(source, path) for path in source.markdown)


def places(project: Path) -> list[Path]:
    return [project / name for name in ("backlog", ".backlog") if (project / name / "tasks").is_dir()]


def read(source: Source) -> Items:
    for path in source.markdown:
        if folder := _task_folder(source, path):
            yield from _task(source, path, folder)
        else:
            yield from markdown_files.read_file(source, path)


def _task(source: Source, path: str, folder: str) -> Items:
    header = source.header(path)
    status = statuses.task_status(header["status"])
    if folder == "completed":
        status = TaskStatus.DONE
    elif folder.startswith("archive/") and status not in FINISHED:
        status = TaskStatus.DROPPED
    elif folder == "drafts":
        status = TaskStatus.IDEA
    # The topic is named by the id alone, because the file is renamed and moved as the task goes on.
    page = markdown_files.page(source, path, "backlog/" + stem(path).partition(" - ")[0])
    yield page
    fields = {ours: header.get(theirs, "") for theirs, ours in _FIELDS.items()}
    fields |= {ours: wording.iso(header.get(theirs)) for theirs, ours in _DATES.items()}
    text = f"{source.doc(path).title or stem(path)}\n[Details]({links.relative(path, path)})"
    yield Note(path, text, fields, page.private, status=status)


FORMAT = Format("Backlog.md", matches, read, places, stands_for_project=False)
