"""Translates between chat completions, which the loop keeps, and the Responses API that some models need."""

from typing import Any

Json = dict[str, Any]


def request_for(chat: Json) -> Json:
    items: list[Json] = []
    for message in chat["messages"]:
        items += message.get("reasoning_details", ())
        content = message["content"]
        if message["role"] == "tool":
            items.append(
                {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
            )
        elif content:
            items.append(
                {
                    "role": message["role"],
                    "content": content if isinstance(content, str) else list(map(_part, content)),
                }
            )
        calls = message.get("tool_calls", ())
        items += ({"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls)
    tools = [{"type": "function", **tool["function"], "strict": False} for tool in chat.get("tools", ())]
    # Nothing is stored at the provider, so the model's reasoning has to travel with the history.
    stateless = {"store": False, "include": ["reasoning.encrypted_content"]}
    limit = chat.get("max_tokens") or chat["max_completion_tokens"]
    return {"model": chat["model"], "input": items, "tools": tools, "max_output_tokens": limit} | stateless


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    return {"type": "input_image", "image_url": part["image_url"]["url"]}


def as_chat(body: Json) -> Json:
    """Types are not trusted here either: `replies` reads the result as it does any completion."""
    if not isinstance(body.get("output"), list):
        return body

    def items(kind: str) -> list[Json]:
        return [item for item in body["output"] if isinstance(item, dict) and item.get("type") == kind]

    message = {
        "content": [item.get("content") for item in items("message")],
        "tool_calls": [{"id": item.get("call_id"), "function": item} for item in items("function_call")],
        "reasoning_details": items("reasoning"),
    }
    stopped = "content_filter" if "content_filter" in str(body.get("incomplete_details")) else "length"
    return body | {
        "choices": [{"message": message, "finish_reason": stopped * (body.get("status") == "incomplete")}]
    }
