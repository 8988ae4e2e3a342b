"""What the loop does for a session that did not end by itself."""

from collections import Counter
from collections.abc import Callable

from yamem.loop import permissions
from yamem.loop.context import ToolContext
from yamem.loop.state import Conversation
from yamem.markdown.entry import EntryType
from yamem.memory import Entry


def hand_over(context: ToolContext, task: Entry | None, report: Callable[[str], None]) -> None:
    """Write a handoff for a model that wrote none. It carries on the previous handoff's next step."""
    conversation, memory = context.state.conversation, context.memory
    # Only the tools' names are saved, because their results may hold errors or untrusted text.
    calls = (call["function"]["name"] for m in conversation.history for call in m.get("tool_calls", ()))
    used = Counter(name for name in calls if name in permissions.offered(context))
    tools = ", ".join(f"{name} ×{number}" for name, number in used.items()) or "none"
    if not used and not context.is_small:
        report(f"[{context.title} called no tool, not even `sleep`. If it cannot, see `loop: small_models`.]")
    fields: dict[str, object] = {}
    if task:
        fields = {"next": f"Go on with the task [{task.id}]"}
    elif earlier := [hit for hit in memory.recall(type=EntryType.HANDOFF).hits if not hit.bank]:
        fields = {key: earlier[0].fields.get(key) for key in ("next", "private")}
    memory.sleep(
        f"The session ended after {conversation.tick} ticks with no handoff of its own\n\n"
        f"It ended because {conversation.ending}. Tools used: {tools}.",
        fields=fields,
    )


def close_open_calls(conversation: Conversation) -> None:
    """Give a result to each tool call that a kill interrupted, without running it again."""
    history = conversation.history
    answers = next((n for n, m in enumerate(reversed(history)) if m["role"] != "tool"), 0)
    for call in history[-answers - 1].get("tool_calls", [])[answers:] if history else ():
        had_begun = call["id"] == conversation.running
        result = permissions.UNKNOWN if had_begun else "Not run: the loop was killed."
        history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
