"""Where servers differ on OpenAI's API. No list of models would stay true, so their refusals tell."""

import re
from typing import Any

from yamem.loop.state import Message

#: Each quirk, and the words of the error that shows it.
_SIGNS = {
    "new limit": "max_completion_tokens",
    "no temperature": "temperature",
    "no reasoning with tools": "reasoning_effort",
    "alternating roles": "roles must alternate|[Uu]nexpected role",
}
#: A reasoning model's state. DeepSeek, OpenRouter and Gemini refuse a history of tool calls without it.
_OPAQUE_FIELDS = ("reasoning_content", "reasoning_details", "extra_content")


def named_in(error: str) -> set[str]:
    return {quirk for quirk, sign in _SIGNS.items() if re.search(sign, error)}


def adapted(request: dict[str, Any], quirks: set[str]) -> dict[str, Any]:
    request = dict(request)
    if "new limit" in quirks:
        request["max_completion_tokens"] = request.pop("max_tokens")
    if "no temperature" in quirks:
        del request["temperature"]
    if "no reasoning with tools" in quirks:
        request["reasoning_effort"] = "none"
    if "alternating roles" in quirks:
        request["messages"] = _alternating(request["messages"])
    return request


def _alternating(messages: list[Message]) -> list[Message]:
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


def to_send_back(part: Any) -> dict[str, Any]:
    """From a reply's message, or one of its tool calls."""
    return {name: value for name in _OPAQUE_FIELDS if (value := getattr(part, name, None))}
