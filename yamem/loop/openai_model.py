"""A model behind any OpenAI-compatible server, by chat completions or by the Responses API."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from yamem import secrets
from yamem.budget import clip, one_line
from yamem.errors import YamemError, missing_extra
from yamem.loop import replies, small_models
from yamem.loop.model import FailureKind, ModelFailure, Reply, estimate, kind_of
from yamem.loop.settings import LoopSettings
from yamem.loop.state import Message
from yamem.tool_spec import Tool

try:
    import openai
except ImportError:
    raise missing_extra("loop") from None

#: The token limit of a reply until one is cut off. The `reply_tokens` setting replaces it.
FIRST_REPLY_TOKENS = 2000
_EXPLANATIONS = {
    FailureKind.BAD_KEY: "{url} refused the key in {variable}. Check it.",
    FailureKind.FORBIDDEN: "{url} denied access. Check what the key in {variable} may use. It said: {said}",
    FailureKind.NO_CREDIT: "The account at {url} is out of credit or quota. Top it up. It said: {said}",
    FailureKind.FLAGGED: "The provider's moderation refused the conversation. It said: {said}",
}
Json = dict[str, Any]


class OpenAIModel:
    def __init__(self, settings: LoopSettings) -> None:
        self.settings = settings
        self.key = os.environ.get(settings.api_key_env, "")
        if not (self.key or settings.base_url):
            raise YamemError(f"Set {settings.api_key_env}, or name a local server with `--base-url`.")
        #: For each model's name: the quirks that its server has shown, and its reply limit once raised.
        self._quirks: dict[str, set[replies.Quirk]] = defaultdict(set)
        self._raised_limits: dict[str, int] = {}
        # The runner does the retries, so that a stop or a cap can interrupt them.
        self.client = openai.OpenAI(
            base_url=settings.base_url or None, api_key=self.key or "none", max_retries=0
        )

    def complete(
        self, name: str, messages: list[Message], tools: Sequence[Tool], temperature: float
    ) -> Reply:
        declared = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.schema},
            }
            for t in tools
        ]
        limit = self.settings.reply_tokens or self._raised_limits.get(name, FIRST_REPLY_TOKENS)
        request: dict[str, Any] = {"model": name, "messages": messages, "temperature": temperature}
        request["max_tokens"] = limit
        if name in self.settings.small_models:
            request |= small_models.request_fields(messages, tools)
        elif tools:
            request["tools"] = declared
        try:
            return self._reply(request, self._send(request))
        except ModelFailure as failure:
            if failure.kind is FailureKind.CUT_OFF:
                # A reasoning model can spend thousands of tokens before its first word.
                self._raised_limits[name] = max(limit, min(4 * limit, self.settings.context_tokens // 2))
            elif failure.kind in (FailureKind.REJECTED, FailureKind.CONTEXT_FULL):
                self._raised_limits.pop(name, None)  # it may be more than this model allows
            raise

    def _send(self, request: dict[str, Any]) -> dict[str, Any]:
        """The body of a successful answer. After an error that shows a quirk, it adapts and resends."""
        known = self._quirks[request["model"]]
        while True:
            response = self._post(replies.adapted(request, known), replies.Quirk.RESPONSES_API in known)
            body = as_chat(replies.body_of(response.content))
            error = replies.error_in(body) if response.is_success else (response.status_code, response.text)
            if not error:
                return body
            kind, said, tokens = kind_of(*error), error[1], replies.tokens_in(body)
            new = replies.named_in(said) - known
            # A refusal that was billed goes back to the runner, which checks the caps before it retries.
            if kind in (FailureKind.REJECTED, FailureKind.UNAVAILABLE) and new:
                known |= new
                if not tokens:
                    continue
            wait = response.headers.get("retry-after", "")
            reason = self._explained(kind, f"HTTP {error[0]}: {said}")
            raise ModelFailure(kind, reason, float(wait) if wait.isdecimal() else 0, tokens)

    def _post(self, request: dict[str, Any], is_for_responses: bool) -> Any:
        try:
            if is_for_responses:
                return self.client.responses.with_raw_response.create(**request_for(request)).http_response
            return self.client.chat.completions.with_raw_response.create(**request).http_response
        except openai.APIStatusError as error:
            return error.response
        except (openai.APIError, ValueError, RecursionError) as error:
            # After a timeout the server may still have done the work, and billed it.
            tokens = estimate(request) if isinstance(error, openai.APITimeoutError) else 0
            reason = f"no answer from {self.client.base_url}"
            raise ModelFailure(FailureKind.UNAVAILABLE, reason, tokens=tokens) from error

    def _reply(self, request: dict[str, Any], body: dict[str, Any]) -> Reply:
        choice, billed = replies.choice_in(body), replies.tokens_in(body)
        finish, limit = choice.get("finish_reason"), request["max_tokens"]
        tokens = billed or estimate(request)
        if finish == "content_filter":
            reason = self._explained(FailureKind.FLAGGED, finish)
            raise ModelFailure(FailureKind.FLAGGED, reason, tokens=tokens)
        try:
            message = replies.message_in(choice, len(request["messages"]))
            if "response_format" in request:
                message = small_models.with_tool_call(message, len(request["messages"]))
        except ValueError as error:
            reason = f"no usable answer from {self.client.base_url}: {error}"
            raise ModelFailure(FailureKind.UNAVAILABLE, reason, tokens=tokens) from error
        cut_off = replies.is_cut_off(body, message, limit)
        if cut_off and not _is_partial_answer(message):
            raise ModelFailure(
                FailureKind.CUT_OFF,
                f"the reply was cut off at its limit of {limit:,} tokens. "
                "Set a higher `loop: reply_tokens` in your config.",
                tokens=billed or tokens + limit,
            )
        return Reply(message, billed or tokens + estimate(message), cut_off)

    def _explained(self, kind: FailureKind, said: str) -> str:
        said = secrets.mask(said.replace(self.key, secrets.MASK) if self.key else said)
        return _EXPLANATIONS.get(kind, "{said}").format(
            url=self.client.base_url, variable=self.settings.api_key_env, said=clip(one_line(said), 300)
        )


def _is_partial_answer(message: Message) -> bool:
    """Whether a reply that was cut off is worth keeping: it has text beyond its reasoning, and no tool call.

    A tool call that was cut off must never run, because its arguments may be incomplete.
    """
    text = message["content"].strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2]
    return bool(text) and "tool_calls" not in message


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
