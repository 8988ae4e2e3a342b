"""The loop as one more host: its messages, commands and last tick go through the handlers of the hooks."""

from typing import Any

from yamem.errors import YamemError
from yamem.history.command_ends import CommandEnd
from yamem.history.recording import capture
from yamem.hosts.call import Effect, HookEvent, read_call
from yamem.hosts.handlers import respond
from yamem.hosts.host import Host
from yamem.memory import Memory
from yamem.session import reminders
from yamem.store.history import Kind


def _fire(memory: Memory, event: HookEvent, **details: Any) -> list[str]:
    """What the memory has to tell the agent, if anything."""
    call = read_call({"cwd": str(memory.project)}, event)._replace(**details)
    with memory.notebook() as book:
        answer = respond(book, Host(), event, call)
    if answer.effect in (Effect.REFUSAL, Effect.QUESTION):
        raise YamemError(answer.text)
    return [answer.text] if answer.text else []


def on_prompt(memory: Memory, text: str, from_owner: bool) -> list[str]:
    """Another agent's words bring notes too, but they are never kept or proposed as the owner's."""
    return _fire(memory, HookEvent.PROMPT, prompt=text, subagent="" if from_owner else "agent")


def before_command(memory: Memory, command: str) -> list[str]:
    """Raises a guard's reason, the first time in a session that the guard matches."""
    return _fire(memory, HookEvent.TOOL, command=command)


def after_command(memory: Memory, command: str, output: str, failed: bool) -> list[str]:
    return _fire(memory, HookEvent.RESULT, command=command, result=CommandEnd(output, failed))


def after_edits(memory: Memory, paths: list[str]) -> list[str]:
    """The files have already changed, so a guard on one can only be told."""
    try:
        return _fire(memory, HookEvent.TOOL, tool="edit", paths=paths[:50]) if paths else []
    except YamemError as guard:
        return [str(guard)]


def before_done(memory: Memory) -> None:
    """Raises, once, the habits that ask for a check after the last edit."""
    with memory.notebook() as book:
        if told := reminders.unchecked_edits(book):
            raise YamemError(told)


def on_answer(memory: Memory, text: str) -> None:
    with memory.notebook() as book:
        capture(book, Kind.AGENT, text)


def on_last_tick(memory: Memory) -> list[str]:
    """Of the stop reminder, only what `sleep` can answer, since that is the only tool left."""
    _fire(memory, HookEvent.STOP, headless=True)
    with memory.notebook() as book:
        return list(filter(None, [reminders.outcomes_to_report(book)]))
