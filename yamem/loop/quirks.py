"""Where servers differ from OpenAI's API.

A list of models would go out of date, so each quirk is learned from the error that the server returns.
"""

import re
from enum import Enum
from typing import Any

from yamem.loop.state import Message


class Quirk(Enum):
    """The value is a pattern for the error that shows the quirk."""

    RENAMED_LIMIT = "max_completion_tokens"
    NO_TEMPERATURE = "temperature"
    NO_REASONING_WITH_TOOLS = "reasoning_effort"
    RESPONSES_API = "/v1/responses|Responses API"
    ALTERNATING_ROLES = "roles must alternate|[Uu]nexpected role"


#: A reasoning model's state. DeepSeek, OpenRouter and Gemini refuse a history of tool calls without it.
_OPAQUE_FIELDS = ("reasoning_content", "reasoning_details", "extra_content")


def named_in(error: str) -> set[Quirk]:
    return {quirk for quirk in Quirk if re.search(quirk.value, error)}


def adapted(request: dict[str, Any], quirks: set[Quirk]) -> dict[str, Any]:
    request = dict(request)
    if Quirk.RENAMED_LIMIT in quirks:
        request["max_completion_tokens"] = request.pop("max_tokens")
    if Quirk.NO_TEMPERATURE in quirks:
        del request["temperature"]
    if Quirk.NO_REASONING_WITH_TOOLS in quirks:
        request["reasoning_effort"] = "none"
    if Quirk.ALTERNATING_ROLES in quirks:
        request["messages"] = alternating(request["messages"])
    return request


def alternating(messages: list[Message]) -> list[Message]:
    """Mistral and some chat templates let the user speak only after the assistant."""
    ordered = messages[:1]
    for message in messages[1:]:
        roles = ordered[-1]["role"], message["role"]
        if roles == ("user", "user"):
            message = message | {"content": f"{ordered.pop()['content']}\n\n{message['content']}"}
        elif roles == ("tool", "user"):
            ordered.append({"role": "assistant", "content": "I have the results."})
        ordered.append(message)
    return ordered


def to_send_back(part: dict[str, Any]) -> dict[str, Any]:
    """The fields of a message, or of a tool call, that must return to the server unchanged."""
    return {name: value for name in _OPAQUE_FIELDS if (value := part.get(name))}
