"""What the loop needs from a model, why a call failed, and how a stop interrupts one."""

import json
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

from yamem.loop.state import Message
from yamem.tool_spec import Tool

#: How long one call may still take once the loop has been told to stop.
STOP_GRACE_SECONDS = 20


class Reply(NamedTuple):
    #: The assistant's message, ready to go back into the history.
    message: Message
    #: Prompt and reply together, which is also the size of the context after this call.
    tokens: int
    #: The text stops short because it reached the token limit.
    cut_off: bool = False


class Model(Protocol):
    def complete(
        self, name: str, messages: list[Message], tools: Sequence[Tool], temperature: float
    ) -> Reply:
        """Raises ModelFailure if there is no usable reply."""


def estimate(data: object) -> int:
    """A high guess at the number of tokens, for when the server reports none."""
    return len(json.dumps(data, ensure_ascii=False).encode(errors="replace")) // 3 + 1


@dataclass
class StoppableModel:
    """Runs each call in a thread, so that a server that never answers cannot keep the loop from stopping."""

    model: Model
    is_stopping: Callable[[], bool]
    #: After one abandoned call no other is made, or each would take the grace period again.
    abandoned: bool = False

    def complete(
        self, name: str, messages: list[Message], tools: Sequence[Tool], temperature: float
    ) -> Reply:
        reason = "the model did not answer in time after the stop"
        if self.abandoned:
            raise ModelFailure(FailureKind.ABANDONED, reason)
        answer: Future[Reply] = Future()

        def call() -> None:
            try:
                answer.set_result(self.model.complete(name, messages, tools, temperature))
            except BaseException as error:
                answer.set_exception(error)

        # Not an executor, because Python waits for an executor's threads before it exits.
        threading.Thread(target=call, daemon=True).start()
        grace_began = time.monotonic()
        while not wait([answer], timeout=0.1).done:
            if not self.is_stopping():
                grace_began = time.monotonic()
            elif time.monotonic() - grace_began > STOP_GRACE_SECONDS:
                self.abandoned = True
                raise ModelFailure(FailureKind.ABANDONED, reason, tokens=estimate(messages))
        return answer.result()


class FailureKind(Enum):
    RATE_LIMITED = auto()
    #: The server is down, or its answer cannot be read.
    UNAVAILABLE = auto()
    CONTEXT_FULL = auto()
    #: The reply reached its token limit before it held anything usable.
    CUT_OFF = auto()
    #: The provider's moderation refused the conversation or the reply.
    FLAGGED = auto()
    #: The server refused the request for any other reason.
    REJECTED = auto()
    #: The reply was fine, but one of its tool calls was not.
    BAD_TOOL_CALL = auto()
    BAD_KEY = auto()
    FORBIDDEN = auto()
    NO_CREDIT = auto()
    #: The loop was told to stop, and the server did not answer in time.
    ABANDONED = auto()


#: These pass with time, so an open-ended run waits them out.
TEMPORARY = (FailureKind.RATE_LIMITED, FailureKind.UNAVAILABLE)
#: Only the owner can fix these, so the call is not tried again.
FATAL = (FailureKind.BAD_KEY, FailureKind.FORBIDDEN, FailureKind.NO_CREDIT)


class ModelFailure(Exception):
    def __init__(self, kind: FailureKind, reason: str, retry_after: float = 0, tokens: int = 0) -> None:
        super().__init__(reason)
        self.kind, self.retry_after = kind, retry_after
        #: What the call cost although it failed.
        self.tokens = tokens


# Not "exceeded your current quota": Gemini says that of an ordinary rate limit.
_NO_CREDIT = re.compile(
    r"insufficient[ _](?:quota|credits?|balance|funds)|credit[ _]balance|billing_(?:hard_limit|not_active)",
    re.I,
)
_FLAGGED = re.compile(
    r"moderation|flagged|guardrail|content[ _](?:filter|policy|management)|prohibited_content", re.I
)
_CONTEXT_FULL = re.compile(
    r"context[ _](?:length|window|size|limit|too)|maximum (?:number of tokens|input length)"
    r"|(?:prompt|input) is too long|input tokens exceed",
    re.I,
)
#: OpenRouter and Groq quote the conversation in their errors, and it may hold any of the words above.
_QUOTED = re.compile(r'"(flagged_input|failed_generation)":\s*"(?:[^"\\]|\\.)*"')


def kind_of(status: int, said: str) -> FailureKind:
    """The status alone is not enough: an empty account arrives as 429, and moderation as 400 or 403."""
    said = _QUOTED.sub(r"\1", said)
    if status == 401 or "invalid_api_key" in said:
        return FailureKind.BAD_KEY
    if status == 402 or _NO_CREDIT.search(said):
        return FailureKind.NO_CREDIT
    if status == 429 or "rate_limit" in said:
        return FailureKind.RATE_LIMITED
    if status < 500 and _FLAGGED.search(said):
        return FailureKind.FLAGGED
    if _CONTEXT_FULL.search(said):
        return FailureKind.CONTEXT_FULL
    if status == 403:
        return FailureKind.FORBIDDEN
    if (400 <= status < 500 and status not in (408, 409)) or "invalid_request" in said:
        return FailureKind.REJECTED
    return FailureKind.UNAVAILABLE
