"""The agent's own task: how it may end, and the record of what it took."""

from typing import Any

from yamem.errors import YamemError
from yamem.learning.skills import Verdict
from yamem.loop import hooks, reflexes
from yamem.loop.context import ToolContext
from yamem.loop.kinds import Policy
from yamem.loop.state import Effort
from yamem.markdown.entry import TaskStatus
from yamem.memory import Entry
from yamem.notes.transaction import Transaction
from yamem.search.compare import Likeness, compare
from yamem.tasks.backlog import folder_of
from yamem.tasks.changes import find_open
from yamem.tasks.steps import named_step
from yamem.tools import TOOLS


def call_task_tool(context: ToolContext, arguments: dict[str, Any]) -> str:
    """The `task` tool, with what the loop adds to starting, finishing and giving up."""
    state, action = context.state, arguments["action"]
    if action not in ("start", "wait", "done", "drop") or not (task := _whole_task(context, arguments)):
        return TOOLS["task"].call(context.memory, arguments)
    if action == "done":
        hooks.before_done(context.memory)
        _run_check(context, task)
    elif action == "drop" and task.id in state.efforts:
        _require_attempt_and_blocker(context, task)
        if context.model_name != context.settings.models[-1]:
            state.take_up(task.id)
            state.effort.model += 1
            return (
                "Not dropped: a stronger model takes over from here. Look at the task afresh, and try again."
            )
    if action in ("done", "drop") and (effort := state.efforts.get(task.id)):
        record = effort.as_fields(f"model {context.model_name}")
        arguments = arguments | {"fields": arguments.get("fields", {}) | record}
    result = TOOLS["task"].call(context.memory, arguments)
    if action == "start":
        take_up(context, task)
        # A task that was in progress has had its reflex tried, or is somebody else's.
        reflex = None if task.status is TaskStatus.IN_PROGRESS else reflexes.find(context, task)
        if reflex and not reflexes.is_due(reflex) and reflexes.finish_with(context, reflex, task):
            return f"The reflex [{reflex.id}] has done this task, and it is closed."
    elif action == "wait":
        state.efforts.get(task.id, Effort()).interruptions += 1
    else:
        state.efforts.pop(task.id, None)
    return result


def take_up(context: ToolContext, task: Entry) -> None:
    """A new task begins with the cheapest model that has solved a like one."""
    is_new, names = task.id not in context.state.efforts, context.settings.models
    context.state.take_up(task.id)
    done = (one for one in context.memory.task_list(scope="all", all=True) if one.status is TaskStatus.DONE)
    like = (one for one in done if compare(one.title, task.title) is not Likeness.UNRELATED) if is_new else ()
    solvers = {one.fields.get("done-by", "").removeprefix("model ") for one in like}
    context.state.effort.model += next((n for n, name in enumerate(names) if name in solvers), 0)


def _whole_task(context: ToolContext, arguments: dict[str, Any]) -> Entry | None:
    """None for a step of a task, for a task of another memory, and if no task is named."""
    if not (reference := arguments.get("id")):
        return None
    with context.memory.notebook() as book:
        holder = book.holder_of(reference, True)
        task = find_open(holder, reference)
        is_foreign = holder is not book
        return None if is_foreign or named_step(Transaction(book, "task"), task, reference) else task


def _run_check(context: ToolContext, task: Entry) -> None:
    """An earlier pass is not trusted, because the workspace may have changed since."""
    check = task.fields.get("check")
    if not check or {"run", "secret"} & task.fields.keys() or context.settings.policy("shell") is Policy.DENY:
        return
    if reflexes.why_not_runnable(context, task):  # not approved, so only the model may choose to run it
        if context.state.passed.split() != check.split():
            raise YamemError(f"Not done. Its check must pass as your last `shell` command: {check}")
        return
    outcome = reflexes.run(context, task)
    if outcome.fields["result"] != Verdict.OK:
        context.state.efforts.get(task.id, Effort()).model += 1
        raise YamemError(f"Not done. {outcome.title}.\n{outcome.fields.get('output', '')}".strip())


def _require_attempt_and_blocker(context: ToolContext, task: Entry) -> None:
    with context.memory.notebook() as book:
        folder = folder_of(book, task)
        journal = book.store.read(f"{folder}/journal.md") if folder else None
    noted = {entry.type for entry in journal.entries} if journal else set()
    if missing := [kind for kind in ("attempt", "blocker") if kind not in noted]:
        raise YamemError(
            "Not dropped. First say what you tried and what stops you: call `task` with the action `note` "
            f"and the kind {', then '.join(missing)}."
        )
