"""Memory's verbs as tools for a model, declared once for MCP and the loop.

Sharing, erasing, SOUL.md and settings are not here: they stay with the person.
"""

from collections.abc import Callable
from typing import Any

from yamem.entries import display
from yamem.entries.focus import describe
from yamem.errors import YamemError
from yamem.memory import Entry, Memory
from yamem.tool_spec import FLAG, NUMBER, OUTPUT_BYTES, TEXT, Tool, argument, choice

_ID = argument("string", "An entry's id, a topic's name, or a unique piece of the text")
_SCOPE = argument("string", "Like client/acme; `all` for none. Default: the focus")
_FIELDS = argument(
    "object", "Like type (rule, lesson, recipe), certainty (assumed), failed, worked, when, ttl"
)
_FILING = {"fields": _FIELDS, "tags": argument("array"), "scope": _SCOPE}


def _saved(entry: Entry) -> str:
    lines = [f"[{entry.id}] is in {entry.path}{entry.scope and f', scope {entry.scope}'}.", *entry.notices]
    lines += display.similar(entry)
    if entry.similar:
        lines.append("If this replaces one, call remember again with `supersedes`.")
    return "\n".join(lines)


def _writes(verb: Callable[..., Entry]) -> Callable[..., str]:
    return lambda memory, **arguments: _saved(verb(memory, **arguments))


def _sleep(memory: Memory, **arguments: Any) -> str:
    handoff, notices = memory.sleep(**arguments)
    return "\n".join([_saved(handoff) if handoff else "No handoff was written: give a `summary`.", *notices])


#: What each action takes. To drop any other argument without a word would lose what it says.
_TASK_ARGUMENTS = {
    "add": ("text", "next", "due", "idea", "fields", "tags", "scope"),
    "list": ("scope", "page"),
    "start": ("id",),
    "wait": ("id", "text"),
    "note": ("id", "text", "kind", "next", "fields"),
    "done": ("id", "text", "fields"),
    "drop": ("id", "text", "fields"),
}


def _task(memory: Memory, action: str, **given: Any) -> str:
    takes = _TASK_ARGUMENTS[action]
    if unused := [name for name, value in given.items() if value and name not in takes]:
        raise YamemError(f"Call task again without `{unused[0]}`: {action} takes {', '.join(takes)}.")
    if "id" in takes and not given.get("id"):
        raise YamemError(f"Call task again with the `id` of the task to {action}; `list` shows ids.")
    given = {name: value for name, value in given.items() if name in takes}
    if action == "list":
        focus = "" if "scope" in given else memory.store().session.scope
        return display.task_list(memory.task_list(scope=given.get("scope")), focus, given.get("page") or 1)
    if action == "add" and "next" in given:
        given["fields"] = given.get("fields", {}) | {"next": given.pop("next")}
    if "text" in takes:
        given.setdefault("text", "")
    return _saved(getattr(memory, f"task_{action}")(**given))


def _focus(memory: Memory, action: str, target: str = "") -> str:
    if action == "push" and not target:
        raise YamemError("Call focus again with a `target`: a scope such as client/acme, a task or a role.")
    stack = memory.focus_push(target) if action == "push" else getattr(memory, f"focus_{action}")()
    return f"Focus: {describe(stack)}"


def _within(memory: Memory, arguments: dict[str, Any], setting: str) -> dict[str, Any]:
    budget = arguments.get("budget") or getattr(memory.store().settings, setting)
    return arguments | {"budget": min(budget, OUTPUT_BYTES)}


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "wake",
            "What earlier sessions left: rules, handoff, tasks, facts. Call first, and after compaction.",
            {"scope": _SCOPE, "budget": NUMBER},
            lambda memory, **given: memory.wake(**_within(memory, given, "wake_budget")).text,
            read_only=True,
        ),
        Tool(
            "recall",
            "Search the memory, on a new subject and before a risky step. With no query, the newest entries.",
            {
                "query": TEXT,
                "scope": _SCOPE,
                "tags": argument("array"),
                "type": TEXT,
                "since": argument("string", "A date, or 7d"),
                "until": TEXT,
                "fresh": argument("boolean", "Leave out what is in doubt"),
                "analogies": argument("boolean", "Add other scopes"),
                "all": argument("boolean", "Add the superseded"),
                "limit": NUMBER,
                "budget": NUMBER,
                "page": NUMBER,
            },
            lambda memory, **given: memory.recall(**_within(memory, given, "recall_budget")).text,
            read_only=True,
        ),
        Tool(
            "show",
            "Read an entry, a task with its journal, or a topic in full.",
            {"id!": _ID, "page": NUMBER},
            lambda memory, **given: memory.show(**given).text,
            read_only=True,
        ),
        Tool(
            "tags",
            "The tags, scopes and types in use.",
            {"scope": _SCOPE},
            lambda memory, **given: display.vocabulary(memory.tags(**given)),
            read_only=True,
        ),
        Tool(
            "remember",
            "Save a lasting fact, rule, lesson or recipe. Never a secret.",
            {
                "text!": TEXT,
                "topic": argument("string", "For details that not every session needs"),
                "supersedes": argument("string", "The id of the entry that this replaces"),
                **_FILING,
            },
            _writes(Memory.remember),
        ),
        Tool("log", "Add what just happened to the diary.", {"text!": TEXT, **_FILING}, _writes(Memory.log)),
        Tool(
            "set",
            "Change an entry's text or fields. An empty value removes a field.",
            {"id!": _ID, "text": TEXT, "fields": _FIELDS},
            _writes(Memory.set),
        ),
        Tool(
            "verify",
            "Note that you checked an entry and it still holds.",
            {"id!": _ID, "fields": _FIELDS},
            _writes(Memory.verify),
        ),
        Tool(
            "forget",
            "Move an entry that no longer holds to the archive.",
            {"id!": _ID},
            _writes(Memory.forget),
        ),
        Tool(
            "task",
            "Keep the backlog. `text` is the new task, the note, the result or the reason.",
            {
                "action!": choice(*_TASK_ARGUMENTS),
                "id": _ID,
                "text": TEXT,
                "next": TEXT,
                "kind": choice("attempt", "finding", "blocker"),
                "due": TEXT,
                "idea": FLAG,
                "page": NUMBER,
                **_FILING,
            },
            _task,
        ),
        Tool(
            "focus",
            "Set the scope, task or role that you work on, or go back to the one before.",
            {"action!": choice("push", "pop", "show"), "target": TEXT},
            _focus,
        ),
        Tool(
            "outcome",
            "Record how following a lesson, recipe or trait turned out.",
            {"id!": _ID, "result!": choice("ok", "failed", "noise", "unknown"), "text": TEXT},
            _writes(Memory.outcome),
        ),
        Tool(
            "sleep",
            "End a piece of work: what was done, and what the next session should do first.",
            {
                "summary": TEXT,
                "next": TEXT,
                "pressure": argument("string", "One line on what must not slip again"),
                "fields": _FIELDS,
            },
            _sleep,
        ),
    )
}
