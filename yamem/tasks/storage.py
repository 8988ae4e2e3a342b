"""The two ways in which a layout stores tasks: checkboxes in backlog.md, or a task.md for each."""

from typing import Protocol

from yamem.markdown import edit, keys, task_file, wording
from yamem.markdown.edit import Edited
from yamem.markdown.entry import FINISHED, Entry, Role, TaskStatus
from yamem.markdown.keys import Fields
from yamem.markdown.wording import Section
from yamem.notes import moves
from yamem.notes.transaction import Transaction


class TaskStorage(Protocol):
    def add(self, tx: Transaction, text: str, fields: Fields, status: TaskStatus) -> Edited: ...

    def set_status(self, tx: Transaction, task: Entry, status: TaskStatus, fields: Fields) -> Edited: ...

    def stored_as(self, fields: Fields) -> Fields:
        """The fields under the names that this storage has for them."""


class Checkboxes:
    """The box and the section hold the status, and a finished task moves to the archive."""

    def add(self, tx: Transaction, text: str, fields: Fields, status: TaskStatus) -> Edited:
        path = tx.store.layout.file("backlog.md", keys.marked_private(fields))
        doc = moves.open_for_adding(tx, tx.store.file_for_adding(path))
        section = moves.section_name(tx, Section.IDEAS if status is TaskStatus.IDEA else Section.ACTIVE)
        return edit.add(doc, text, fields, section=section, status=TaskStatus.OPEN)

    def set_status(self, tx: Transaction, task: Entry, status: TaskStatus, fields: Fields) -> Edited:
        today = str(tx.store.today)
        if status in FINISHED:
            return moves.archive(tx, task, fields | {"completed": today, "next": "", "blocker": ""}, status)
        doc, block = moves.update(tx, task, fields | {"updated": today})
        wanted = Section.WAITING if status is TaskStatus.WAITING else Section.ACTIVE
        if next(filter(None, map(wording.section_kind, reversed(block.under))), Section.ACTIVE) != wanted:
            section = moves.section_name(tx, wanted)
            return moves.move(tx, block.entry, task.path, {}, section=section, status=status)
        doc, block = edit.set_box(doc, block, status)
        tx.save(doc)
        return doc, block

    def stored_as(self, fields: Fields) -> Fields:
        return fields


class TaskFiles:
    """An older layout: each task stays in its own folder, with the status in its front matter."""

    def add(self, tx: Transaction, text: str, fields: Fields, status: TaskStatus) -> Edited:
        store = tx.store
        folder = free_folder(tx, f"{store.layout.core}tasks/{store.today:%Y-%m}/{wording.slug(text, 'task')}")
        header = {
            "title": text.partition("\n")[0],
            **fields,
            **task_file.status_fields(status, str(store.today)),
        }
        doc = edit.set_header(tx.open(f"{folder}/task.md"), self.stored_as(header))
        return edit.set_text(doc, doc.blocks[0], text)

    def set_status(self, tx: Transaction, task: Entry, status: TaskStatus, fields: Fields) -> Edited:
        fields = moves.overwriting(task.stored, fields) if status in FINISHED else fields
        return moves.update(tx, task, fields | task_file.status_fields(status, str(tx.store.today)))

    def stored_as(self, fields: Fields) -> Fields:
        return task_file.header_fields(fields)


def storage_of(entry: Entry) -> TaskStorage:
    return TaskFiles() if entry.role == Role.TASK else Checkboxes()


def storage_for_new(tx: Transaction, fields: Fields) -> TaskStorage:
    """The older layout has no private tasks, so those are checkboxes there too."""
    return TaskFiles() if tx.store.layout.task_files and not keys.marked_private(fields) else Checkboxes()


def free_folder(tx: Transaction, wanted: str) -> str:
    names = (wanted if n == 1 else f"{wanted}-{n}" for n in range(1, 10**6))
    return next(name for name in names if not (tx.store.root / name).exists())
