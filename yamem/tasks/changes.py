"""Adding, moving and finishing tasks, and keeping the journal of a long one."""

import re
from datetime import date, timedelta

from yamem.errors import YamemError
from yamem.markdown import edit, keys, wording
from yamem.markdown.dates import read_date
from yamem.markdown.edit import Edited
from yamem.markdown.entry import FINISHED, Entry, Role, TaskStatus
from yamem.markdown.keys import Fields
from yamem.markdown.places import in_private_folder
from yamem.markdown.typed_dates import FUTURE, deadline_in, typed_weekday
from yamem.notes import moves
from yamem.notes.arguments import as_date
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store.sessions import PAGE_SESSION, SessionLog, short_id
from yamem.tasks import repeating, steps
from yamem.tasks.backlog import folder_of
from yamem.tasks.storage import free_folder, storage_for_new, storage_of

NOTE_KINDS = ("attempt", "finding", "blocker")
CLAIM_SECONDS = 4 * 3600
#: What belongs to one round of the task.
_NOT_CARRIED = "id created updated completed result next blocker folder after claimed-by status".split()


def add(tx: Transaction, text: str, fields: Fields, idea: bool) -> Entry:
    given = {key: value for key, value in moves.with_links(tx, planned(tx, fields)).items() if value}
    title = text.partition("\n")[0][:300]
    today = tx.store.today
    if "every" not in fields and (every := repeating.repeat_in(title, today)):
        given["every"] = every.removeprefix("every ")
        tx.notices.append(f'Read "{every}" as a repeat. If it is none: `yamem set ID every=`.')
        if typed_weekday(every.rpartition(" ")[2]) is not None:
            given.setdefault("due", str(repeating.next_due(every, today, today - timedelta(1), date.min)))
    if "due" not in given and (deadline := deadline_in(title, today, "every" in given)):
        given["due"] = str(deadline[1])
        tx.notices.append(f'Read "{deadline[0]}" as due {deadline[1]:%a} {deadline[1]}.')
    own, status = {"created": str(tx.store.today)} | given, TaskStatus.IDEA if idea else TaskStatus.OPEN
    return moves.shown(moves.save_new(tx, storage_for_new(tx, own).add(tx, text, own, status)))


def set_status(tx: Transaction, reference: str, status: TaskStatus, text: str, fields: Fields) -> Entry:
    """`text` is the result of a finished task, or what a waiting one waits for."""
    task = find_open(tx, reference)
    if fields or status is TaskStatus.WAITING:  # a step has only a box and a line of text
        steps.refuse_step(tx, task, reference)
    elif step := steps.named_step(tx, task, reference):
        return steps.set_status(tx, task, step, status, text)
    _refuse_mixed_privacy(task, fields)
    if text or status is TaskStatus.IN_PROGRESS:  # starting a task clears its blocker
        fields = fields | {"result" if status in FINISHED else "blocker": text}
    if status is TaskStatus.IN_PROGRESS:
        if holder := _holder(tx, task):
            task.notices.append(
                f"{holder} already has this task. To take it: `yamem set {task.id} owner=NAME claimed-by=`."
            )
            return task
        fields = {"owner": task.fields.get("owner") or tx.store.author, "claimed-by": _claimant(tx)} | fields
        earlier = filter(None, map(tx.by_id, keys.items(task.fields.get("after"))))
        tx.notices += (f"It is blocked by {e.title} [{e.id}]." for e in earlier if e.status not in FINISHED)
    whole = moves.reread(tx, task)[1].entry
    entry = moves.shown(storage_of(task).set_status(tx, task, status, moves.with_links(tx, fields)))
    entry.notices += add_next(tx, whole) if status is TaskStatus.DONE else []
    return entry


def add_next(tx: Transaction, done: Entry) -> list[str]:
    """Returns notices."""
    today = tx.store.today
    if not (coming := next(repeating.rounds_after(done, today), None)):
        return [repeating.unreadable(done.fields["every"])] if "every" in done.fields else []
    (id, following), due = coming, read_date(done.fields.get("due")) or today
    if tx.by_id(id):
        return []
    fields = {key: value for key, value in done.stored.items() if key not in _NOT_CARRIED}
    fields |= {
        "id": id,
        "created": str(today),
        "due": str(following),
        "first-due": str(repeating.first_due(done, due)),
    }
    if start := read_date(done.fields.get("start")):
        fields["start"] = str(start + (following - due))
    text = re.sub(
        r"(?m)^(\s*[-*+] )\[[xX/-]\]", r"\1[ ]", re.sub(r" *[📅✅]\ufe0f? *[\d-]{10}", "", done.text)
    )
    text = re.sub(r"(?m)\n[-*+] (?:after|every|priority|start): .*", "", text)
    fields |= {key: done.fields[key] for key in ("every", "priority") if key in done.fields}
    fields |= {"private": "true"} if done.private else {}
    moves.save_new(tx, storage_for_new(tx, fields).add(tx, text, fields, TaskStatus.OPEN))
    return [f"The next one is due on {following} [{id}]."]


def _claimant(book: Notebook) -> str:
    """Nobody, for a person at a terminal or on the page: their own agent may go on with the task."""
    store = book.store
    is_agent = store.session_id not in ("", short_id(PAGE_SESSION))
    return f"{store.agent or 'session'} {store.session_id}" if is_agent else ""


def _holder(book: Notebook, task: Entry) -> str:
    """Who else has started the task. A claim of one's own agent ends when its session falls silent."""
    store, owner, agent = book.store, task.fields.get("owner", ""), task.fields.get("claimed-by", "")
    if task.status is not TaskStatus.IN_PROGRESS:
        return ""
    if owner.casefold() not in ("", store.author.casefold()):
        return f"{owner}{agent and f' ({agent})'}"
    session = agent.rpartition(" ")[2]
    is_live = (
        session.isalnum() and store.now.timestamp() - SessionLog(store.root, session).seen < CLAIM_SECONDS
    )
    return f"{owner} ({agent})" if is_live and session != store.session_id else ""


def planned(tx: Transaction, fields: Fields, task: Entry | None = None) -> Fields:
    """The fields with the tasks in `after` as lasting ids. Words that name no task stay, with a notice."""
    today = tx.store.today
    if fields.get("every") and not repeating.next_due(fields["every"], today, today, today):
        tx.notices.append(repeating.unreadable(fields["every"]))
    if fields.get("start"):
        fields = fields | {"start": as_date(tx, fields["start"], FUTURE)}
    ids = []
    for reference in keys.items(fields.get("after")):
        try:
            holder = tx.book.holder_of(reference, tasks_only=True)  # it may be a personal task
            earlier_task = holder.find(reference, tasks_only=True)
            ids.append(moves.stamp(tx, earlier_task) if holder is tx.book else earlier_task.id)
        except YamemError:
            ids.append(reference)
            tx.notices.append(f"`after: {reference}` names no single task, so it blocks nothing.")
    pending, own = list(ids), task.id if task else fields.get("id")
    for id in pending:  # it grows by the tasks that each one waits for
        if id == own:
            raise YamemError(f"Not saved: [{own}] would wait for itself. That is a cycle of `after` fields.")
        waits_for = earlier.fields.get("after") if (earlier := tx.by_id(id)) else ""
        pending += [one for one in keys.items(waits_for) if one not in pending]
    return fields | ({"after": ", ".join(ids)} if ids else {})


def find_open(book: Notebook, reference: str) -> Entry:
    task = book.find(reference, tasks_only=True)
    if not task.is_task:
        raise YamemError(f"[{task.id}] is not a task. `yamem task list` shows those that are.")
    # A task that was ticked by hand is still in the backlog, and can be finished properly.
    if task.role == Role.ARCHIVE or (task.role != Role.BACKLOG and task.status in FINISHED):
        raise YamemError(f"[{task.id}] is already {task.status}. Add a new task instead.")
    return task


def note(tx: Transaction, task: Entry, text: str, kind: str, fields: Fields) -> Entry:
    """Add to the task's journal. The next step and the blocker also go on the task itself."""
    store = tx.store
    _refuse_mixed_privacy(task, fields)
    if task.private and not in_private_folder(task.path):
        raise YamemError(
            f"[{task.id}] is marked private but stands in {task.path}, so its journal would be shared. "
            + (
                "Move it and its folder to private/."
                if "folder" in task.fields
                else f"Run `yamem set {task.id} private=true` first."
            )
        )
    if kind and kind not in NOTE_KINDS:
        raise YamemError(f"A note's kind is one of {', '.join(NOTE_KINDS)}.")
    on_task = {"updated": str(store.today)} | {k: v for k, v in fields.items() if k == "next"}
    if kind == "blocker":
        on_task["blocker"] = wording.short_title(text)
    folder = folder_of(tx, task)
    if not folder:
        base = store.layout.file("", in_private_folder(task.path))
        folder = free_folder(tx, f"{base}tasks/{store.today}-{wording.slug(task.title, 'task')}")
        on_task["folder"] = folder.removeprefix(base) + "/"
    journal = tx.open(f"{folder}/journal.md", f"# {task.title}\n")
    if task.scope and journal.header.fields.get("scope") != task.scope:
        journal = edit.set_header(journal, {"scope": task.scope})
    own = {key: value for key, value in ({"type": kind or "note"} | fields).items() if value}
    written: Edited = edit.add(journal, text, own, time=f"{store.now:%Y-%m-%d %H:%M}")
    moves.save_new(tx, written)
    entry = moves.shown(moves.update(tx, task, on_task))
    entry.notices.append(f"Noted in {journal.path}.")
    return entry


def scope_journal(tx: Transaction, task: Entry) -> None:
    path = f"{folder_of(tx, task)}/journal.md"
    if folder_of(tx, task) and tx.read(path) is not None:
        tx.save(edit.set_header(tx.open(path), {"scope": task.scope}))


def _refuse_mixed_privacy(task: Entry, fields: Fields) -> None:
    if keys.marked_private(fields) and not in_private_folder(task.path):
        raise YamemError(
            f"[{task.id}] is a shared task. Save what is private with `yamem log TEXT -f private=true`."
        )
