"""Runs the commands of notes in the sandbox, if the owner has approved them. It approves nothing."""

import copy
import os
import shlex
import time

from yamem.errors import YamemError
from yamem.learning import running, skills, triggers
from yamem.learning.skills import Stage, Verdict
from yamem.loop import hooks
from yamem.loop.context import ToolContext
from yamem.loop.kinds import Policy
from yamem.loop.state import Effort
from yamem.memory import Entry
from yamem.notes import declared_settings

_OUTPUT_BYTES = 5_000_000


def why_not_runnable(context: ToolContext, entry: Entry) -> str:
    if context.settings.policy("shell") is Policy.DENY:
        return "`loop: tools` does not name `shell`"
    if "secret" in entry.fields:
        return "it needs a secret, and the sandbox gets none"
    with context.memory.notebook() as book:
        approved = running.is_approved(book, entry)
    return "" if approved else f"you have not approved it with `yamem run {entry.id} --approve`"


def executor(context: ToolContext, entry: Entry) -> running.Execute:
    """The sandbox has its own folder and time limit. Of the environment it gets only declared settings."""
    sandbox = context.sandbox()
    with context.memory.notebook() as book:
        settings = declared_settings.environment(book, entry.scope)
    exports = "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in settings.items())

    def execute(command: str, *_: object) -> tuple[int | None, str]:
        code, data = sandbox.run(exports + command, _OUTPUT_BYTES)
        return code, running.printable(data[-10_000:])

    return execute


def run(context: ToolContext, entry: Entry) -> Entry:
    """Like `yamem run`, but in the sandbox. Returns the outcome."""
    execute = executor(context, entry)
    with context.memory.notebook() as book:
        return running.run(book, running.runnable(book, entry.id), context.settings.command_seconds, execute)


def find(context: ToolContext, task: Entry) -> Entry | None:
    """A recipe at the reflex stage whose `when: prompt` fits the task, and whose work can be checked."""
    if context.setup.is_trial:  # a trial compares models and prompts, which a reflex would bypass
        return None
    with context.memory.notebook() as book:
        found = [entry for entry in triggers.matching(book, prompt=task.text) if "run" in entry.fields]
        skills.annotate(book, found)
    if "check" in task.fields and ("run" in task.fields or why_not_runnable(context, task)):
        return None
    proven = (entry for entry in found if skills.stage_of(entry) is Stage.REFLEX)
    checked = (entry for entry in proven if "check" in entry.fields or "check" in task.fields)
    return next((entry for entry in checked if not why_not_runnable(context, entry)), None)


def is_due(reflex: Entry) -> bool:
    """Whether it has gone so long without a success that it must be revalidated first."""
    return "RECHECK" in reflex.labels


def objection(context: ToolContext, reflex: Entry) -> str:
    """A guard's reason. A reflex cannot read it and think again, so a guarded one is never run."""
    memory = copy.copy(context.memory)
    memory.session = os.urandom(8).hex()  # or the guard's one refusal would be used up for the model
    try:
        for command in filter(None, map(reflex.fields.get, ("run", "check"))):
            hooks.before_command(memory, command)
    except YamemError as refusal:
        return str(refusal)
    return ""


def finish_with(context: ToolContext, reflex: Entry, task: Entry) -> bool:
    """Whether the reflex did the task. If not, the journal and the model are told why."""
    effort, began = context.state.efforts.get(task.id, Effort()), time.monotonic()
    try:
        if objection(context, reflex):
            raise YamemError("A guard stops its command")
        for entry in (reflex, *([task] if "check" in task.fields else [])):
            if (outcome := run(context, entry)).fields["result"] != Verdict.OK:
                raise YamemError(f"[{entry.id}]: {outcome.title}")
    except YamemError as error:
        told = f"The reflex [{reflex.id}] did not do this task. {error}"
        context.memory.task_note(task.id, told, kind="attempt")
        context.state.news.append(told)
        return False
    finally:
        effort.seconds += time.monotonic() - began
    context.memory.task_done(task.id, fields=effort.as_fields(f"reflex {reflex.id}"))
    context.state.efforts.pop(task.id, None)
    return True
