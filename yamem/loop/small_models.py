"""For a model that cannot call tools by itself: few choices, and a server that forces one of them.

Such a model's chat template often has no place for tools, and the server then drops them without a word.
So the tools go into the text, and a JSON schema for the whole reply makes it a valid call.
"""

from collections.abc import Sequence
from typing import Any

from yamem.budget import clip
from yamem.loop import replies
from yamem.loop.context import ToolContext
from yamem.loop.kinds import MessageState
from yamem.loop.state import Message
from yamem.memory import Entry
from yamem.tool_spec import Schema, Tool

#: A small model fills optional arguments with nonsense, so it is shown only these and the required ones.
_NEEDED = {"recall": ("query",), "task": ("id",)}


def next_step(
    context: ToolContext, tools: dict[str, Tool], task: Entry | None
) -> tuple[dict[str, Tool], str]:
    """The tools for one tick, and the line that the model reads last.

    A message gets one call and then an answer in plain text. With `send_message` among its choices, the
    model answers at once and saves nothing. An agent with nothing to do gets no tools, as a call is forced.
    """
    conversation, wanted = context.state.conversation, [*context.settings.tools, "remember", "recall"]
    if context.new_messages():
        wanted, cue = ["get_messages"], ""
    elif conversation.delivered or conversation.owes_answer:
        messages = context.ledgers.messages.in_state(MessageState.UNREAD, MessageState.READ)
        text = clip("".join(message.text for message in messages[-1:]), 2000)
        if text.rstrip().endswith("?"):  # or the model saves the question as a fact
            wanted = [name for name in wanted if name != "remember"]
        wanted, cue = (
            (wanted, f"The message: {text}") if conversation.delivered else ([], f"Answer briefly: {text}")
        )
    elif task:
        wanted, cue = [*wanted, "task"], f"Your task: {task.text}"
    else:
        wanted, cue = [], "Say in one line that you have nothing to do."
    return {name: tools[name] for name in wanted if name in tools}, cue


def _short_schema(tool: Tool) -> Schema:
    names = [*tool.schema.get("required", ()), *_NEEDED.get(tool.name, ())]
    properties = {name: tool.schema.get("properties", {}).get(name, {}) for name in names}
    return tool.schema | {"properties": properties, "required": names}


def _call_schema(tool: Tool) -> Schema:
    properties = {"name": {"const": tool.name}, "arguments": _short_schema(tool)}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _as_text(message: Message) -> Message:
    """Calls are retold by the user, or the model would go on writing JSON when it should answer."""
    if message["role"] == "tool":
        return {"role": "user", "content": f"Result: {message['content']}"}
    if calls := [call["function"] for call in message.get("tool_calls", ())]:
        return {
            "role": "user",
            "content": "\n".join(f"You called {c['name']} {c['arguments']}" for c in calls),
        }
    return message


def request_fields(messages: list[Message], tools: Sequence[Tool]) -> dict[str, Any]:
    """The part of a request that holds the conversation and the tools."""
    *earlier, last = map(_as_text, messages)
    if not tools:
        return {"messages": replies.alternating([*earlier, last])}
    lines = (f"- {t.name}({', '.join(_short_schema(t)['properties'])}): {t.description}" for t in tools)
    # Near the end, because the choices change from tick to tick and the server caches what comes before.
    menu = {"role": "user", "content": "\n".join(["Call one of these tools, as JSON:", *lines])}
    schema: Schema = {"anyOf": [_call_schema(tool) for tool in tools]}
    # An MCP tool's schema refers to its definitions from the root.
    if definitions := {name: one for t in tools for name, one in t.schema.get("$defs", {}).items()}:
        schema["$defs"] = definitions
    return {
        "messages": replies.alternating([*earlier, menu, last]),
        "response_format": {"type": "json_schema", "json_schema": {"name": "call", "schema": schema}},
    }


def with_tool_call(message: Message, position: int) -> Message:
    """The forced reply as a tool call. Text that is no call stays as it is."""
    function = replies.body_of(message["content"].encode())
    if "name" not in function:
        return message
    return replies.message_in({"message": {"tool_calls": [{"function": function}]}}, position)
