"""The steps of a task: the list items that are nested in it."""

import re
from typing import NamedTuple

from yamem import secrets
from yamem.budget import one_line
from yamem.errors import YamemError
from yamem.markdown import edit, fields, wording
from yamem.markdown.edit import Edited
from yamem.markdown.entry import FINISHED, Entry, TaskStatus
from yamem.markdown.parse import BOX, MARKER
from yamem.notes import moves
from yamem.notes.transaction import Transaction


class TaskStep(NamedTuple):
    #: Its line in the file, from 0.
    line: int
    text: str
    #: None for a list item that has no box.
    status: TaskStatus | None


def steps_of(edited: Edited) -> list[TaskStep]:
    doc, block = edited
    found = []
    for n in block.body:
        line = doc.lines[n]
        if n >= block.entry.line and n not in doc.outline.fenced and fields.ITEM.match(line):
            text = MARKER.sub("", line, count=1)
            box = BOX.match(text)
            status = wording.box_status(box[1]) if box else None
            found.append(TaskStep(n, (text[box.end() :] if box and status else text).strip(), status))
    return found


def named_step(tx: Transaction, task: Entry, reference: str) -> TaskStep | None:
    """The step that a reference names by its words or its line. None if it names the task itself."""
    words, title = one_line(reference.casefold()), one_line(task.text.partition("\n")[0].casefold())
    if not task.is_task or words.strip("[]") == task.id.casefold() or words == title:
        return None
    steps = steps_of(moves.reread(tx, task))
    if spot := re.fullmatch(r".+\.md:(\d+)", words):
        return next((step for step in steps if step.line + 1 == int(spot[1])), None)
    words = re.sub(r"^(?:[-*+] )?\[.\] ", "", words)  # it was copied with its box
    named = [step for step in steps if words == one_line(step.text.casefold())]
    if not named and words not in title:
        named = [step for step in steps if words in one_line(step.text.casefold())]
    named = [step for step in named if step.status not in FINISHED] or named
    if len(named) > 1:
        raise YamemError(
            f"That fits {len(named)} steps of [{task.id}]. Give more of the step's words, "
            f"or its line, such as {task.path}:{named[0].line + 1}."
        )
    return named[0] if named else None


def refuse_step(tx: Transaction, task: Entry, reference: str) -> None:
    if step := named_step(tx, task, reference):
        raise YamemError(
            f'"{secrets.mask(step.text)}" is only a step of [{task.id}]. '
            "Name that id if you mean the whole task."
        )


def whole_entry(tx: Transaction, reference: str) -> Entry:
    """Find an entry for a change to all of it, which the words of one step must not bring about."""
    entry = tx.find(reference)
    refuse_step(tx, entry, reference)
    return entry


def set_status(tx: Transaction, task: Entry, step: TaskStep, status: TaskStatus, result: str) -> Entry:
    """Tick, drop or start one step. The task itself stays open."""
    if step.status == status:
        raise YamemError(f'The step "{secrets.mask(step.text)}" of [{task.id}] is already {status}.')
    position = steps_of(moves.reread(tx, task)).index(step)
    edited = moves.update(tx, task, {"updated": str(tx.store.today)})
    doc, at = edited[0], steps_of(edited)[position].line
    line = doc.lines[at] if step.status else MARKER.sub(r"\g<0>[ ] ", doc.lines[at], count=1)
    line = edit.with_box(line, status) + (f" — {one_line(result)}" if result else "")
    tx.save(edit.splice(doc, [at], {at: [line]}))
    entry = moves.shown(moves.reread(tx, task))
    entry.notices.append(
        f'The step "{secrets.mask(step.text)}" is now {status}. Its task stays {task.status}.'
    )
    return entry


def add(tx: Transaction, task: Entry, text: str) -> Entry:
    """Add a step below the task's last one."""
    edited = moves.update(tx, task, {"updated": str(tx.store.today)})
    edited = edit.set_text(*edited, f"{edited[1].entry.text}\n- [ ] {one_line(text)}")
    tx.save(edited[0])
    return moves.shown(edited)
