"""Decides whether a tool call may run, and records each one in `actions.jsonl` before and after it does."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any

from yamem import plumbing
from yamem.budget import clip
from yamem.errors import YamemError
from yamem.loop import effort, hooks, ledgers, upkeep_tools
from yamem.loop.context import ToolContext
from yamem.loop.kinds import Policy, RequestState
from yamem.loop.ledgers import wording_of
from yamem.loop.model import ModelFailure
from yamem.loop.settings import MCP_SEPARATOR, LoopSettings
from yamem.loop.state import loop_file
from yamem.loop.tools import CHILDREN_ONLY, LOOP_TOOLS, PARENTS_ONLY
from yamem.store import files
from yamem.tool_spec import Tool
from yamem.tools import TOOLS

ALL_TOOLS = TOOLS | LOOP_TOOLS
UNKNOWN = "Outcome unknown: the loop was killed while this ran. It was not repeated; check before you retry."


def refuse_unknown(names: Iterable[str], settings: LoopSettings) -> None:
    """Which tools an MCP server has is known only once it runs, so any name under it is taken."""
    servers = tuple(name + MCP_SEPARATOR for name in settings.mcp)
    if unknown := {name for name in names if not name.startswith(servers)} - ALL_TOOLS.keys():
        raise YamemError(
            f"`loop: tools` cannot name {min(unknown)}, which is none of {', '.join(ALL_TOOLS)}, "
            "nor SERVER__TOOL for a server under `loop: mcp`."
        )


def offered(context: ToolContext) -> dict[str, Tool]:
    """The tools that this agent may call. `wake` is not one, because each session already opens with it."""
    withheld = ("wake", *(PARENTS_ONLY if context.parent else CHILDREN_ONLY))
    return {
        name: tool
        for name, tool in (ALL_TOOLS | dict(context.setup.mcp_tools)).items()
        if name not in withheld and context.settings.policy(name) is not Policy.DENY
    }


def perform(
    context: ToolContext, tool: Tool, arguments: dict[str, Any], report: Callable[[str], None]
) -> str:
    """Run a call, or file a request for the owner's approval and return without waiting for it."""
    # Before any request is filed, so that the owner is not asked for what a guard would then stop.
    if tool.name == "shell":
        context.state.news += hooks.before_command(context.memory, arguments["command"])
    elif tool.name in context.setup.mcp_tools:
        context.state.news += hooks.before_command(context.memory, tool.name)
    elif tool.name == "undo":
        arguments = {"change": upkeep_tools.last_change(context)}
    # Keeping a proposal can make a standing rule of a passing remark, so it is asked unless `inbox` is named.
    settles = tool.name == "inbox" and any(arguments.values()) and "inbox" not in context.settings.tools
    if context.settings.policy(tool.name) is Policy.ALLOW and not settles:
        return _run_and_record(context, tool, arguments)
    text = f"{tool.name}\n\n{json.dumps(arguments, ensure_ascii=False, indent=2)}"
    same = (r for r in context.top.waiting() if (r.text, r.fields.get("agent")) == (text, context.name))
    if not (request := next(same, None)):
        tried = context.try_change(arguments) if tool.name == "propose" else ""
        request = context.top.requests.add(text, agent=context.name, state=RequestState.WAITING)
        files.replace(context.top.trial_file(request), tried.encode())
        context.top_state.effort.interruptions += 1
    report(f"  waits for you: yamem loop approve {request.id}")
    return f"Not run yet: request {request.id} waits for the owner. You will be told; go on with other work."


def _run_and_record(context: ToolContext, tool: Tool, arguments: dict[str, Any]) -> str:
    def record(**event: object) -> None:
        line = json.dumps({"at": context.memory.clock().isoformat(), "tool": tool.name, **event})
        with loop_file(context.memory, "actions.jsonl").open("a", encoding="utf-8") as log:
            log.write(line + "\n")

    record(intent=arguments)
    spent, began = context.top_state.effort, time.monotonic()
    try:
        if tool.name == "task":
            result = effort.call_task_tool(context, arguments)
        else:
            result = tool.call(context.memory if tool.name in TOOLS else context, arguments)
    except Exception as error:
        # A model can send any arguments, and a tool that trips over them must not end the loop.
        reason = str(error)
        if not isinstance(error, YamemError | ModelFailure | OSError):
            plumbing.log_failure(f"loop {tool.name}", error)
            reason = f"{tool.name} failed on these arguments ({type(error).__name__})."
        record(failed=reason)
        raise YamemError(reason) from error
    finally:
        spent.seconds += time.monotonic() - began
    record(receipt=clip(result, 300))
    return result


def settle_requests(context: ToolContext) -> None:
    """Carry out what the owner has approved, and tell the agent of every answer."""
    requests, tools = context.top.requests, offered(context)
    answered = (RequestState.APPROVED, RequestState.DENIED, RequestState.RUNNING)
    for id in [one.id for one in requests.in_state(*answered) if one.fields.get("agent") == context.name]:
        # The owner may have taken this answer back while an earlier request ran.
        if not (request := next((one for one in requests.in_state(*answered) if one.id == id), None)):
            continue
        state = RequestState(request.fields["state"])
        name, _, arguments = request.text.partition("\n\n")
        result = UNKNOWN if state is RequestState.RUNNING else "Denied by the owner."
        if (
            state is RequestState.APPROVED
            and name in tools
            and ledgers.use_approval(context.top.memory, wording_of(request))
        ):
            state = RequestState.RUNNING
            requests.mark([request.id], state)
            try:
                result = "Approved. " + _run_and_record(context, tools[name], json.loads(arguments))
            except YamemError as error:
                result = f"Approved, but it failed: {error}"
        context.state.news.append(f"Request {request.id} ({name}): {result}")
        context.state.save(context.memory)
        requests.mark([request.id], RequestState.SETTLED, only_from=state)
