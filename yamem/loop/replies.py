"""Reads a chat completion, and learns where a server strays from OpenAI's API. No type in it is trusted.

A list of models would go out of date, so each quirk is learned from the error that the server returns.
"""

import contextlib
import json
import math
import re
from enum import Enum
from typing import Any

from yamem.loop.state import Message

#: Deeper JSON could overflow the stack when it is saved or sent back.
_MOST_LEVELS = 40


class Quirk(Enum):
    """The value is a pattern for the error that shows the quirk."""

    RENAMED_LIMIT = "max_completion_tokens"
    NO_TEMPERATURE = "temperature"
    NO_REASONING_WITH_TOOLS = "reasoning_effort"
    RESPONSES_API = "v1/responses|Responses API"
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


def body_of(data: bytes) -> dict[str, Any]:
    """Empty if the answer is not a JSON object. Gemini wraps its errors in a list."""
    with contextlib.suppress(ValueError, RecursionError):
        body = json.loads(data.decode(errors="replace"))
        return _first_object(body)
    return {}


def _first_object(value: object) -> dict[str, Any]:
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else {}


def choice_in(body: dict[str, Any]) -> dict[str, Any]:
    return _first_object(body.get("choices"))


def error_in(body: dict[str, Any]) -> tuple[int, str] | None:
    """The status and text of an error inside HTTP 200. A gateway sends one if its provider fails midway."""
    choice = choice_in(body)
    error = body.get("error") or choice.get("error") or (body if body.get("object") == "error" else None)
    if not error:
        return (200, "the provider failed in mid-reply") if choice.get("finish_reason") == "error" else None
    codes = (_count(_first_object(error).get(key)) for key in ("code", "status", "status_code"))
    status = next((code for code in codes if 400 <= code < 600), 200)
    return status, error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)


def tokens_in(body: dict[str, Any]) -> int:
    """What the server says that the call cost, or 0."""
    usage = _first_object(body.get("usage"))
    parts = ("prompt_tokens", "completion_tokens"), ("input_tokens", "output_tokens"), ("total_tokens",)
    return max(sum(_count(usage.get(key)) for key in keys) for keys in parts)


def is_cut_off(body: dict[str, Any], message: Message, limit: int) -> bool:
    """Whether the reply reached its token limit. Some gateways say `stop` even then, and send no text."""
    if choice_in(body).get("finish_reason") in ("length", "max_tokens", "model_length"):
        return True
    is_empty = not (message["content"].strip() or "tool_calls" in message)
    return is_empty and _count(_first_object(body.get("usage")).get("completion_tokens")) >= limit


def _count(value: Any) -> int:
    try:
        return max(int(float(value)), 0)
    except (TypeError, ValueError, OverflowError):
        return 0


def message_in(choice: dict[str, Any], position: int) -> Message:
    """The assistant's message, in a form that can be saved and sent back. Raises ValueError if it has none.

    `position` is its place in the history, from which a call that has no id of its own gets one.
    """
    message = _sendable(choice.get("message"))
    if not isinstance(message, dict):
        raise ValueError("it holds no message")
    given = message.get("tool_calls") or []
    calls: dict[str, Message] = {}
    for n, call in enumerate(given if isinstance(given, list) else [given]):
        if not (isinstance(call, dict) and isinstance(function := call.get("function"), dict)):
            raise ValueError("a tool call names no function")
        id = call.get("id")
        id = id if id and isinstance(id, str) and id not in calls else f"call_{position}_{n}"
        function = {"name": str(function.get("name") or ""), "arguments": _arguments(function)}
        calls[id] = {"id": id, "type": "function", "function": function, **to_send_back(call)}
    content = _text(message.get("content")) or _text(message.get("refusal"))
    reply = {"role": "assistant", "content": content, **to_send_back(message)}
    return reply | ({"tool_calls": list(calls.values())} if calls else {})


def _text(content: object) -> str:
    """Content may be a string, a part such as `{"text": …}`, or a list of those."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text"))
    return "" if content is None else str(content)


def _arguments(function: dict[str, Any]) -> str:
    """Always valid JSON, because some servers reject a history in which a call's arguments are not."""
    given = function.get("arguments") or {}
    try:
        parsed = _sendable(json.loads(given)) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        parsed = {"invalid JSON": given[:500]}
    return json.dumps(parsed, ensure_ascii=False)


def _sendable(value: Any, level: int = 0) -> Any:
    """Replaces lone surrogates, and refuses NaN and deep nesting. None of them could be sent back."""
    if level > _MOST_LEVELS or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("its JSON is nested too deeply or holds NaN")
    if isinstance(value, dict):
        return {_sendable(key): _sendable(item, level + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_sendable(item, level + 1) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
