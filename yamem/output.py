"""The public API's results as text, for the command line and for model tools."""

import re
import shlex

from yamem.budget import clip, fitting, one_line, pages
from yamem.markdown.entry import EntryType, Role, TaskStatus
from yamem.markdown.places import place_of
from yamem.memory import Entry, Memory
from yamem.notes.display import BOXES, nothing, opening
from yamem.notes.display import counted as counted
from yamem.notes.scopes import Frame, describe
from yamem.search.terms import stem
from yamem.tasks.backlog import details
from yamem.upkeep.tidy_answers import Tidied, summed_up
from yamem.upkeep.versions import Version

LIST_BYTES = 8000


def similar(entry: Entry) -> list[str]:
    return [f"Nearest: {opening(one)} ({_topic(one) or one.path}) [{one.id}]" for one in entry.similar]


def how_to_file(entry: Entry) -> list[str]:
    """The commands that follow from `remember`'s answer."""
    lines = []
    if entry.role == Role.FACTS and entry.type not in (EntryType.RULE, EntryType.ENTITY):
        topic = next((_topic(one) for one in entry.similar if _topic(one) and not one.bank), "NAME")
        lines.append(f"It is unfiled. To file it: `yamem move {entry.id} --topic {shlex.quote(topic)}`.")
    if entry.similar:
        lines.append(f"If it replaces one of them: `yamem set ID superseded-by={entry.id}`.")
    return lines


def _topic(entry: Entry) -> str:
    return place_of(entry.path).name


def tidied(memory: Memory, done: Tidied, next_batch: str) -> str:
    lines = [
        f"{summed_up(memory.store(), [done])} `yamem undo` takes it back.",
        *(f"Skipped: {one}" for one in done["skipped"]),
    ]
    lines += ["The proposals wait for the user in `yamem inbox`."] if done["proposals"] else []
    return "\n".join([*lines, "", next_batch or "Nothing more to judge."])


def focus_stack(stack: list[Frame]) -> str:
    return f"Focus: {describe(stack)}"


def versions(found: "list[Version]") -> str:
    lines = []
    for version, older in zip(found, [*found[1:], None], strict=True):
        lines.append(" · ".join(filter(None, [version.date, version.author, version.commit or "not in git"])))
        changed = {k: v for k, v in version.fields.items() if not older or older.fields.get(k) != v}
        lines += (f"  {one_line(text)}" for text in (version.text, *map(": ".join, changed.items())))
    return "\n".join(lines)


def inbox(proposals: list[Entry]) -> str:
    lines = []
    for entry in proposals:
        told = {key: value for key, value in entry.fields.items() if key not in ("type", "session", "scope")}
        aside = " · ".join(
            filter(None, [entry.type, entry.scope, entry.date, f"session {entry.fields['session']}"])
        )
        details = (f"\n  {key}: {one_line(value)}" for key, value in told.items() if value not in entry.text)
        lines.append(f"- {one_line(entry.text)} ({aside}) [{entry.id}]{''.join(details)}")
    kept = [lines[n] for n in fitting(lines, 2 * LIST_BYTES)]
    more = [f"Not shown: {len(lines) - len(kept)} more (`--json`)."] if len(kept) < len(lines) else []
    how = "Settle them: `yamem inbox keep ID… [--text WORDS]`, `yamem inbox drop ID…`."
    return "\n".join([*kept, *more, how]) if kept else "The inbox is empty."


def words_to_mark(query: str) -> list[str]:
    """The beginnings by which a reader would know the query's words in a hit."""
    return [word[: max(3, len(stem(word)))] for word in re.findall(r"\w{3,}", query.lower())]


def task_row(task: Entry) -> tuple[str, str, str]:
    """Its id, its box and title, and its details."""
    said = [
        f"{key}: {task.fields[key]}"
        for key in ("due", "every", "owner", "blocker", "next")
        if key in task.fields
    ]
    parked = task.status if task.status in (TaskStatus.WAITING, TaskStatus.IDEA) else ""
    aside = " · ".join(filter(None, [parked, task.scope, *details(task), *said]))
    title = f"{BOXES.get(task.status, '[ ] ')}{'SAMPLE: ' * ('sample' in task.fields)}{task.title}"
    return task.id, title, clip(one_line(aside), 400)


def task_list(memory: Memory, tasks: list[Entry], asked_scope: str | None, page: int = 1) -> str:
    lines = [f"- {title}{aside and f' ({aside})'} [{id}]" for id, title, aside in map(task_row, tasks)]
    pieces = pages("\n".join(lines), LIST_BYTES - 100)
    rest = sum(len(piece.splitlines()) for piece in pieces[page:])
    more = f"Not shown: {counted(rest, 'task')} (`--page {page + 1}`)." if rest else ""
    text = "".join(pieces[page - 1 : page]) + more
    return text or nothing("No tasks", "" if asked_scope else memory.store().session.scope)


def vocabulary(found: dict[str, dict[str, int]]) -> str:
    lines = []
    for name, counts in found.items():
        words = [f"{word} ({number})," for word, number in counts.items()]
        kept = [words[n] for n in fitting(words, LIST_BYTES // 4)]
        more = f" and {len(words) - len(kept)} more" if len(kept) < len(words) else ""
        lines.append(f"{name}: {' '.join(kept).rstrip(',') or 'none'}{more}")
    return "\n".join(lines)
