"""Memory's verbs as tools for a model, for both MCP and the loop.

Each function's signature and docstring are what the model is told. Sharing, erasing, SOUL.md and
settings have no tool, because they stay with the person.
"""

from typing import Annotated, Any, Literal

from yamem import output
from yamem.budget import clip
from yamem.errors import YamemError
from yamem.learning.skills import Verdict
from yamem.memory import Entry, Memory
from yamem.tool_spec import OUTPUT_BYTES, tool
from yamem.upkeep.tidy_batch import next_batch

Id = Annotated[str, "An entry's id, a topic's name, or a unique piece of the text"]
Scope = Annotated[str | None, "Like client/acme; `all` for none. Default: the focus"]
Fields = Annotated[
    dict[str, Any] | None, "Like type (rule, lesson, recipe), certainty (assumed), failed, worked, when, ttl"
]
Tags = list[str] | None
Description = Annotated[str | None, "What is in the topic, and when to open it"]

#: What each action of `task` takes. Any other argument is refused, because ignoring it would lose its text.
_TASK_ARGUMENTS = {
    "add": ("text", "next", "due", "idea", "fields", "tags", "scope"),
    "list": ("scope", "page"),
    "start": ("id",),
    "wait": ("id", "text"),
    "note": ("id", "text", "kind", "next", "fields"),
    "done": ("id", "text", "fields"),
    "drop": ("id", "text", "fields"),
}


def _saved(entry: Entry) -> str:
    lines = [f"[{entry.id}] is in {entry.path}{entry.scope and f', scope {entry.scope}'}.", *entry.notices]
    if entry.similar:
        lines += [*output.similar(entry), "If it replaces one, call remember again with `supersedes`."]
    return "\n".join(lines)


def _wake(memory: Memory, scope: Scope = None, budget: int = 0) -> str:
    """What earlier sessions left: rules, handoff, tasks and topics. Call first, and after compaction."""
    budget = min(budget or memory.store().settings.wake_budget, OUTPUT_BYTES)
    return memory.wake(scope=scope, budget=budget).text


def _recall(
    memory: Memory,
    query: str = "",
    scope: Scope = None,
    tags: Tags = None,
    type: str | None = None,
    since: Annotated[str | None, "A date, or 7d"] = None,
    until: str | None = None,
    fresh: Annotated[bool, "Leave out what is in doubt"] = False,
    analogies: Annotated[bool, "Add other scopes"] = False,
    all: Annotated[bool, "Add the superseded"] = False,
    limit: int | None = None,
    budget: int = 0,
    page: int = 1,
    history: Annotated[bool, "Search past sessions instead"] = False,
) -> str:
    """Search the memory, on a new subject and before a risky step. With no query, the newest entries."""
    budget = min(budget or memory.store().settings.recall_budget, OUTPUT_BYTES)
    return memory.recall(
        query,
        scope=scope,
        tags=tags,
        type=type,
        since=since,
        until=until,
        fresh=fresh,
        analogies=analogies,
        all=all,
        limit=limit,
        budget=budget,
        page=page,
        history=history,
    ).text


def _show(memory: Memory, id: Id, page: int = 1) -> str:
    """Read an entry, a task with its journal, or a topic in full."""
    return memory.show(id, page=page).text


def _tags(memory: Memory, scope: Scope = None) -> str:
    """The tags, scopes and types in use."""
    return output.vocabulary(memory.tags(scope=scope))


def _remember(
    memory: Memory,
    text: str,
    topic: Annotated[str | None, "The topic of the map to file it in, or a new one"] = None,
    supersedes: Annotated[str | None, "The id of the entry that this replaces"] = None,
    fields: Fields = None,
    tags: Tags = None,
    scope: Scope = None,
    personal: Annotated[bool, "It is about the user, and holds in all their projects"] = False,
    rule: Annotated[bool, "Every session must follow it"] = False,
    description: Description = None,
    guard: Annotated[str | None, "Words of a command to stop once"] = None,
) -> str:
    """Save a lasting fact, rule, lesson or recipe. Never a secret."""
    filed: dict[str, Any] = {"topic": topic, "rule": rule, "description": description, "guard": guard}
    return _saved(
        memory.remember(
            text, supersedes=supersedes, fields=fields, tags=tags, scope=scope, personal=personal, **filed
        )
    )


def _move(memory: Memory, ids: list[str], topic: str, description: Description = None) -> str:
    """File notes in a topic."""
    return "\n".join(map(_saved, memory.move(ids, topic=topic, description=description)))


def _log(memory: Memory, text: str, fields: Fields = None, tags: Tags = None, scope: Scope = None) -> str:
    """Add what just happened to the diary."""
    return _saved(memory.log(text, fields=fields, tags=tags, scope=scope))


def _set(memory: Memory, id: Id, text: str | None = None, fields: Fields = None) -> str:
    """Change an entry's text or fields. An empty value removes a field."""
    return _saved(memory.set(id, fields, text=text))


def _verify(memory: Memory, id: Id, fields: Fields = None) -> str:
    """Note that you checked an entry and it still holds."""
    return _saved(memory.verify(id, fields))


def _forget(memory: Memory, id: Id) -> str:
    """Move an entry that no longer holds to the archive."""
    return _saved(memory.forget(id))


def _task(
    memory: Memory,
    action: Literal["add", "list", "start", "wait", "note", "done", "drop"],
    id: Id = "",
    text: str = "",
    next: str = "",
    kind: Literal["attempt", "finding", "blocker"] | None = None,
    due: str | None = None,
    idea: bool = False,
    page: int = 0,
    fields: Fields = None,
    tags: Tags = None,
    scope: Scope = None,
) -> str:
    """Keep the backlog. `text` is the new task, the note, the result or the reason."""
    given: dict[str, Any] = {"id": id, "text": text, "next": next, "kind": kind, "due": due, "idea": idea,
                             "page": page, "fields": fields, "tags": tags, "scope": scope}  # fmt: skip
    takes = _TASK_ARGUMENTS[action]
    if unused := [name for name, value in given.items() if value and name not in takes]:
        raise YamemError(f"Call task again without `{unused[0]}`: {action} takes {', '.join(takes)}.")
    if "id" in takes and not id:
        raise YamemError(f"Call task again with the `id` of the task to {action}; `list` shows ids.")
    if action == "list":
        return output.task_list(memory, memory.task_list(scope=scope), scope, page or 1)
    given = {name: given[name] for name in takes}
    if action == "add" and given.pop("next"):
        given["fields"] = (fields or {}) | {"next": next}
    return _saved(getattr(memory, f"task_{action}")(**given))


def _focus(memory: Memory, action: Literal["push", "pop", "show"], target: str = "") -> str:
    """Set the scope, task or role that you work on, or go back to the one before."""
    if action == "push" and not target:
        raise YamemError("Call focus again with a `target`: a scope such as client/acme, a task or a role.")
    return output.focus_stack(
        memory.focus_push(target) if action == "push" else getattr(memory, f"focus_{action}")()
    )


def _inbox(
    memory: Memory, keep: list[str] | None = None, drop: list[str] | None = None, text: str = ""
) -> str:
    """List the unconfirmed proposals, or keep and drop them by id. `text` rewords a single kept one."""
    if not (keep or drop):
        return clip(output.inbox(memory.inbox()), OUTPUT_BYTES)
    kept = memory.inbox_keep(*keep, text=text) if keep else []
    return "\n".join([*map(_saved, kept), f"Dropped {len(memory.inbox_drop(*drop or ()))}."])


def _tidy(
    memory: Memory, answer: Annotated[dict[str, Any] | None, "The answer to the last batch"] = None
) -> str:
    """Get a batch of notes to file and topics to describe, or answer the last one."""
    done = memory.tidy_answer(answer) if answer else None
    with memory.notebook() as book:
        batch = next_batch(book, OUTPUT_BYTES - 1500).text
    return clip(output.tidied(memory, done, batch), OUTPUT_BYTES) if done else batch or "Nothing to judge."


def _outcome(memory: Memory, id: Id, result: Verdict, text: str = "") -> str:
    """Record how following a lesson, recipe or trait turned out."""
    return _saved(memory.outcome(id, result, text))


def _sleep(
    memory: Memory,
    summary: str = "",
    next: str | None = None,
    pressure: Annotated[str | None, "One line on what must not slip again"] = None,
    fields: Fields = None,
    outcomes: Annotated[dict[str, Any] | None, "By id, how a lesson turned out: ok, failed or noise"] = None,
    serves: Annotated[str | None, "request, value, growth or upkeep"] = None,
) -> str:
    """End a piece of work: what was done, and what the next session should do first."""
    handoff, notices = memory.sleep(
        summary, next=next, pressure=pressure, fields=fields, outcomes=outcomes, serves=serves
    )
    return "\n".join([_saved(handoff) if handoff else "No handoff was written: give a `summary`.", *notices])


TOOLS = {
    one.name: one
    for one in (
        *(tool(function, read_only=True) for function in (_wake, _recall, _show, _tags)),
        *(tool(function) for function in (_remember, _move, _log, _verify, _task)),
        *(tool(function) for function in (_focus, _inbox, _tidy, _outcome, _sleep)),
        *(tool(function, destructive=True) for function in (_set, _forget)),
    )
}
