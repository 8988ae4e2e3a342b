"""Child agents. Each has its own memory, and runs in its parent's process and within its token caps."""

import copy
import re
from pathlib import Path
from typing import Annotated

from yamem.errors import YamemError
from yamem.loop.context import ToolContext
from yamem.loop.ledgers import Ledgers
from yamem.loop.state import loop_file
from yamem.memory import Memory
from yamem.notes.arguments import given_text
from yamem.store import files

#: Credits for each living child after the first. `start_child` tells the model the same number.
PRICE = 5


def children(memory: Memory, retired: bool = False) -> dict[str, Path]:
    """Each child's memory. It lies under `loop/`, which the parent's tools cannot read."""
    souls = sorted(memory.root.glob("loop/children/*/SOUL.md"))
    return {
        soul.parent.name: soul.parent for soul in souls if (soul.parent / "loop/retired").exists() == retired
    }


def start_child(
    context: ToolContext,
    name: str,
    reason: str,
    prompt: str = "",
    role: Annotated[str, "The id of a role entry"] = "",
) -> str:
    """Start a helper with a memory of its own. The first is free, each further one costs 5 credits."""
    if not re.fullmatch(r"[a-z][a-z0-9-]{1,20}", name):
        raise YamemError("A child's name is 2 to 21 of a-z, 0-9 and `-`.")
    files.check_name(name)
    living = children(context.memory)
    if name in (context.name, context.title, *living, *children(context.memory, retired=True)):
        raise YamemError(f"The name {name} is taken. Choose another.")
    if len(living) >= context.settings.max_children:
        raise YamemError(
            f"The owner allows {context.settings.max_children} children at a time. Retire one first."
        )
    if not (prompt or role):
        raise YamemError("Call start_child again with a `prompt` or a `role`.")
    brief, reason = (
        given_text(f"{context.memory.show(role).text if role else ''}\n\n{prompt}"),
        given_text(reason),
    )
    if living:
        context.ledgers.spend(PRICE, f"The child {name}", "child")
    context.memory.log(f"Started the child {name}: {reason}")
    child = Memory.init(loop_file(context.memory, f"children/{name}"))
    quoted = "\n".join(f"> {line}" for line in brief.splitlines())
    files.replace(child.root / "SOUL.md", f"# {name}\n\n## Goal\n\n{quoted}\n".encode())
    Ledgers(child).say(brief, sender=f"your parent {context.title}")
    return f"{name} is started, and has your prompt as its first message."


def _memory_of(context: ToolContext, name: str) -> Memory:
    living = children(context.memory)
    if name not in living:
        raise YamemError(f"You have no child of that name. Yours are: {', '.join(living) or 'none'}.")
    return Memory.open(living[name], clock=context.memory.clock)


def message_child(context: ToolContext, name: str, text: str) -> str:
    """Write to a child."""
    Ledgers(_memory_of(context, name)).say(text, sender=f"your parent {context.title}")
    return "Sent."


def _project_memory(context: ToolContext) -> Memory:
    """The parent's memory in the child's session, so that nothing counts as shown to the parent."""
    memory = copy.copy(context.top.memory)
    memory.session, memory.agent = context.memory.session, context.memory.agent
    return memory


def recall_project(context: ToolContext, query: str) -> str:
    """Search the notes that the project shares. You cannot change them."""
    found = (
        _project_memory(context).recall(query, scope=context.top.memory.store().session.scope or None).hits
    )
    shared = [entry for entry in found if not entry.private and "origin" not in entry.derived]
    # Not as recall prints them, because a label or a neighbour may quote a private note.
    lines = (f"- {entry.text} ({' '.join([*entry.labels, entry.path])})" for entry in shared)
    return "\n".join(lines) or "Nothing found."


def report_finding(
    context: ToolContext, text: str, evidence: Annotated[str, "The command and its output, or the source"]
) -> str:
    """Add what you found to the journal of your parent's task."""
    if (task := context.top_state.working_on) not in context.top_state.efforts:
        raise YamemError("Your parent has started no task. Use `send_message`.")
    if not evidence.strip():
        raise YamemError("Call report_finding again with `evidence`.")
    fields = {"source": f"child {context.name}", "certainty": "claimed"}
    _project_memory(context).task_note(task, f"{text}\n\nEvidence: {evidence}", kind="finding", fields=fields)
    return "Noted."


def retire_child(
    context: ToolContext, name: str, reason: str, letter: Annotated[str, "Your last letter to it"]
) -> str:
    """End a child's work. Its memory is kept."""
    child, letter = _memory_of(context, name), given_text(letter)
    context.memory.log(f"Retiring the child {name}: {given_text(reason)}")
    child.log(f"A last letter from my parent\n\n{letter}")
    files.replace(loop_file(child, "retired"), b"")
    return f"{name} is retired. Its memory is kept, with your letter in its diary."
