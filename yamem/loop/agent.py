"""One agent. It wakes with an empty context, works tick by tick, and sleeps with a handoff."""

import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from yamem.budget import clip, one_line
from yamem.errors import YamemError
from yamem.loop import endings, hooks, permissions, probation, rotation, small_models
from yamem.loop.amendments import Setup
from yamem.loop.context import ToolContext
from yamem.loop.kinds import Ending, MessageState, Perk, Policy
from yamem.loop.ledgers import Ledgers
from yamem.loop.model import FailureKind, Model, ModelFailure, Reply, estimate
from yamem.loop.state import Conversation, Message, Spending, State, loop_file
from yamem.loop.tools import send_message
from yamem.loop.workspace import ProjectCopy, described, stamps_in
from yamem.markdown.entry import Role, TaskStatus
from yamem.memory import Entry, Memory
from yamem.search import where
from yamem.session.wake import footer
from yamem.store import files
from yamem.store.sessions import Event
from yamem.tool_spec import Tool
from yamem.tools import TOOLS

WARNING_TICKS = 10
#: The session ends when this share of the context is used.
FULL_SHARE = 0.8
#: Identical steps in a row before a warning, and before sleep.
WARN_AT, SLEEP_AT = 3, 5
#: Failed ticks in a row before the next model in the `models` setting takes over.
FAILURES_TO_STEP_UP = 3
TEMPERATURE, BOUGHT_TEMPERATURE = 0.7, 1.4
_OWN_WORK = ("own work", "своя работа")
_SAVING = ("remember", "log", "task", "sleep")
_CUT_OFF = "Your last reply was cut off at the token limit. Be brief, and split long work into several calls."
#: Sending the same history again would fail in the same way, so these failures end the session.
_ENDS_SESSION = {FailureKind.CONTEXT_FULL: Ending.CONTEXT_FULL, FailureKind.FLAGGED: Ending.FLAGGED}


@dataclass
class Agent:
    memory: Memory
    model: Model
    spending: Spending
    report: Callable[[str], None]
    setup: Setup
    name: str = "agent"
    parent: "Agent | None" = None
    task: Entry | None = None
    try_change: Callable[[dict[str, str]], str] = lambda proposed: ""

    def __post_init__(self) -> None:
        self.ledgers = Ledgers(self.memory)
        self.state: State = State.load(self.memory)
        self.memory.session, self.memory.agent = self.conversation.id, f"yamem loop ({self.name})"
        self.settings = self.setup.settings()
        #: Why the last session ended. The runner clears it once it has looked.
        self.ended_by: Ending | None = None

    def resume(self) -> None:
        """Finish what a kill left half done."""
        endings.close_open_calls(self.conversation)
        if self.conversation.slept:
            self.end_session()

    @property
    def conversation(self) -> Conversation:
        return self.state.conversation

    @property
    def context(self) -> ToolContext:
        parent = self.parent.ledgers if self.parent else None
        return ToolContext(
            self.name, self.memory, self.settings, self.state, self.ledgers, parent, self._ask_for_tool,
            self.setup, (self.parent or self).state, self.try_change,
        )  # fmt: skip

    def save(self) -> None:
        self.state.save(self.memory)

    def tick(self) -> None:
        """One model call and its tool calls. A failed model call adds nothing to the history."""
        permissions.settle_requests(self.context)
        self.settings = self.setup.settings()
        if not self.conversation.history:
            self._wake()
        conversation = self.conversation
        if conversation.tick + 1 >= self.settings.session_ticks:
            conversation.ending = conversation.ending or Ending.OUT_OF_TICKS
        is_last = bool(conversation.ending)
        if is_last and self.context.is_small:  # its handoff would only repeat the request for one
            self.end_session()
            return
        self.state.news += hooks.on_last_tick(self.memory) if is_last else []
        tools = {"sleep": TOOLS["sleep"]} if is_last else permissions.offered(self.context)
        status = {"role": "user", "content": self._status(is_last)}
        if self.context.is_small:
            tools, cue = small_models.next_step(self.context, tools, self.task)
            status["content"] += f"\n{cue}"
        bought = self.state.bought.get(Perk.TEMPERATURE, 0) > 0
        try:
            reply = self._ask(
                [*conversation.history, status],
                list(tools.values()),
                BOUGHT_TEMPERATURE if bought else TEMPERATURE,
            )
        except ModelFailure as failure:
            self._after_failure(failure.kind)
            raise
        self._accept(status, reply, bought)
        succeeded = [self._act(call, tools) for call in reply.message.get("tool_calls", ())]
        self._check_progress(reply.message, all(succeeded))
        if conversation.slept or is_last:
            self.end_session()
        self.save()

    def _ask(self, messages: list[Message], tools: Sequence[Tool], temperature: float) -> Reply:
        """Every model call goes through here, so that its tokens count even if it fails."""
        effort, began, tokens = self.context.top_state.effort, time.monotonic(), 0
        try:
            reply = self.model.complete(self.context.model_name, messages, tools, temperature)
            tokens = reply.tokens
        except ModelFailure as failure:
            tokens = failure.tokens
            raise
        finally:
            self.spending.add(self.memory.clock().date(), tokens)
            effort.tokens += tokens
            effort.seconds += time.monotonic() - began
        return reply

    def _ask_for_tool(self, message: Message) -> str:
        if cap := self.cap_reached():
            raise YamemError(f"Not now: {cap}.")
        return str(self._ask([message], [], TEMPERATURE).message["content"])

    def awaits_owner(self) -> bool:
        """Whether its task cannot go on until the owner answers."""
        parked = self.task and self.memory.show(self.task.id).entry.status == TaskStatus.WAITING
        return bool(parked or (self.ledgers.waiting() and not self.state.busy))

    def cap_reached(self) -> str:
        if self.spending.run_cap is not None and self.spending.this_run >= self.spending.run_cap:
            return f"it spent this run's {self.spending.run_cap:,} tokens"
        if self.spent_daily_cap():
            return f"it spent the daily cap of {self.settings.daily_tokens:,} tokens"
        return ""

    def spent_daily_cap(self) -> bool:
        return self.spending.on(self.memory.clock().date()) >= self.settings.daily_tokens

    def _prompt(self, name: str, /, **values: object) -> str:
        probation.note_read(self.state, f"prompts/{name}.md")
        return self.setup.prompt(name, **values)

    def _wake(self) -> None:
        self.state.conversation = Conversation(id=os.urandom(8).hex(), ending=self.conversation.ending)
        self.memory.session = self.conversation.id
        probation.note_read(self.state, "SOUL.md")
        owner = self.memory.store().author
        parent = (
            f"Your parent is the agent {self.parent.context.title}, who started you. " if self.parent else ""
        )
        # Leave out the digest's section of shell commands, which a model would recite instead of acting.
        opening = [self.memory.wake().text.removesuffix(footer(self.memory.store())).strip(), self._places()]
        if tags := list(self.memory.tags()["tags"])[:30]:
            opening.append(f"Tags in use: {', '.join(tags)}.")
        if self.task:
            opening.append(self._prompt("task", id=self.task.id, text=self.task.text))
            self.memory.store().record(Event.SHOWN, ids=[self.task.id])  # or it would come as its own note
            opening += hooks.on_prompt(self.memory, self.task.text, from_owner=True)
        else:
            opening += self._own_work()
        prompt, lineage = (
            "small" if self.context.is_small else "system",
            parent + (owner and f"The owner is {owner}."),
        )
        self.conversation.history = [
            {"role": "system", "content": self._prompt(prompt, name=self.context.title, lineage=lineage)},
            {"role": "user", "content": "\n\n".join(filter(None, opening))},
        ]

    def _places(self) -> str:
        """What is where in the sandbox, and what has changed there."""
        access, lines = self.context.access, []
        if self.settings.policy("shell") is not Policy.DENY:
            lines.append("Your files are in /workspace, and last.")
            lines.append(
                "So do packages that you install." if self.settings.network else "There is no network."
            )
            lines += (f"The owner's {there} is read-only." for _, there in access.mounts())
            if access.settings.project:
                if not (waiting := (copy := ProjectCopy(self.memory)).diff("--name-only")):
                    copy.renew()
                lines.append("Commands begin in /project, your copy of the owner's project. It has no .git.")
                lines.append("The owner gets your changes there as a diff, to apply or not.")
                lines.append(
                    clip(f"Not applied yet: {one_line(waiting.decode(errors='replace'))}", 500)
                    * bool(waiting)
                )
            else:
                lines.append("The owner's project is not in your sandbox.")
        known, self.state.workspace = self.state.workspace, stamps_in(access.workspace)
        news = described(known, self.state.workspace)
        return " ".join([*lines, news and f"In /workspace since the last wake: {news}."]).strip()

    def _own_work(self) -> list[str]:
        """The section of SOUL.md that gives the agent work of its own."""
        with self.memory.notebook() as book:
            found = [e for e in book.current(where.role(Role.SOUL)) if e.title.casefold() in _OWN_WORK]
        texts = filter(None, (entry.text.removeprefix(entry.title).strip() for entry in found))
        return [f"When the owner has nothing for you, this is your own work: {clip(t, 2000)}" for t in texts]

    def _status(self, is_last: bool) -> str:
        conversation, total = self.conversation, self.settings.session_ticks
        left = total - conversation.tick
        lines = [f"Tick {conversation.tick + 1} of {total}, {self.memory.clock():%Y-%m-%d %H:%M}. "
                 f"Unread messages: {len(self.context.new_messages())}.", *self.state.news]  # fmt: skip
        if self.context.new_messages() and not is_last:
            lines.append("Call `get_messages` first.")
        if is_last:
            lines.append(self._prompt("last"))
        elif left <= WARNING_TICKS:
            lines += [
                self._prompt("warning", left=left),
                *([self._prompt("unsaved")] if conversation.unsaved else []),
            ]
        if conversation.repeats >= WARN_AT and not is_last:
            lines.append(self._prompt("repeated"))
        return "\n".join(lines)

    def _accept(self, status: Message, reply: Reply, bought: bool) -> None:
        """Add a reply to the history. The messages that the model has now seen become read."""
        conversation, said = self.conversation, reply.message["content"].strip()
        conversation.history += [status, reply.message]
        conversation.tick, conversation.context_tokens = conversation.tick + 1, reply.tokens
        self.state.news = [_CUT_OFF] if reply.cut_off else []
        self.state.bought[Perk.TEMPERATURE] = self.state.bought.get(Perk.TEMPERATURE, 0) - bought
        self.state.busy = "tool_calls" in reply.message
        self.state.doing = clip(one_line(said), 200)
        self.save()
        self.report(
            f"[{self.context.title}, tick {conversation.tick}, {reply.tokens:,} tokens] {said}".rstrip()
        )
        if reply.cut_off:
            self.report("  (cut off: see `loop: reply_tokens`)")
        # On its last tick the agent cannot answer, so the messages stay unread for the next session.
        if conversation.delivered and not conversation.ending:
            self.ledgers.messages.mark(conversation.delivered, MessageState.READ)
            conversation.delivered, conversation.owes_answer = [], True
            if self.task and self.memory.show(self.task.id).entry.status == TaskStatus.WAITING:
                self.memory.task_start(self.task.id)  # it has its answer
        # Models often answer in plain text instead of calling `send_message`.
        if conversation.owes_answer and said and not self.state.busy:
            try:
                send_message(self.context, said)
            except YamemError as error:
                self.state.news.append(f"Your answer was not sent: {error}")

    def _act(self, call: dict[str, Any], tools: dict[str, Tool]) -> bool:
        """Run one tool call and add its result to the history. Returns False if the call was malformed."""
        name, conversation, well_formed = call["function"]["name"], self.conversation, False
        conversation.running = call["id"]
        self.state.doing = clip(one_line(f"{name} {call['function']['arguments']}"), 200)
        self.save()
        self.report(f"  > {self.state.doing}")
        try:
            if name not in tools:
                raise YamemError(f"That tool is not available now. Use one of: {', '.join(tools)}.")
            arguments, well_formed = (tools[name].checked(json.loads(call["function"]["arguments"])), True)
            result = permissions.perform(self.context, tools[name], arguments, self.report)
            saves = name in _SAVING and arguments.get("action") != "list"
            conversation.unsaved = not saves and (conversation.unsaved or name not in TOOLS)
            conversation.slept |= name == "sleep" and bool(arguments.get("summary") or arguments.get("next"))
            conversation.ending = conversation.ending or (Ending.ASKED if name == "sleep" else None)
        except YamemError as error:
            result = f"Error: {error}"
        conversation.history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        conversation.context_tokens += estimate(result)
        conversation.running = ""
        self.save()
        self.report(f"    {clip(one_line(result), 200)}")
        return well_formed

    def _check_progress(self, message: Message, went_well: bool) -> None:
        """Make the next tick the last if the agent repeats itself or its context is full. Count bad calls."""
        conversation = self.conversation
        step = json.dumps([call["function"] for call in message.get("tool_calls", ())])
        # Ticks without a tool call count as repeats only while there is a task to work on.
        counts = step == conversation.last_step and (
            self.state.busy or (self.task and not self.awaits_owner())
        )
        conversation.last_step, conversation.repeats = step, conversation.repeats + 1 if counts else 1
        if conversation.repeats >= SLEEP_AT:
            conversation.ending = conversation.ending or Ending.STUCK
        if conversation.context_tokens >= FULL_SHARE * self.settings.context_tokens:
            conversation.ending = conversation.ending or Ending.CONTEXT_FULL
        if went_well:
            conversation.failures = 0
            probation.after_good_tick(self.state)
        else:
            self._after_failure(FailureKind.BAD_TOOL_CALL)

    def _after_failure(self, kind: FailureKind) -> None:
        conversation = self.conversation
        conversation.failures += 1
        if conversation.failures % FAILURES_TO_STEP_UP == 0:
            conversation.model += 1
        if probation.after_failure(self.context, kind):
            self.report(self.state.news[-1])
            if conversation.tick and not conversation.ending:  # its history may hold the bad text
                conversation.ending = Ending.ROLLED_BACK
            conversation.history = conversation.history if conversation.tick else []
        if kind is FailureKind.CUT_OFF and _CUT_OFF not in self.state.news:
            self.state.news.append(_CUT_OFF)
        if kind in _ENDS_SESSION and conversation.tick:
            conversation.ending = _ENDS_SESSION[kind]
            self.end_session()
        self.save()

    def end_session(self) -> None:
        conversation = self.conversation
        if not conversation.slept and conversation.tick:
            endings.hand_over(self.context, self.task, self.report)
        stamp = f"{self.memory.clock():%Y-%m-%d-%H%M%S}-{conversation.id}"
        archive = loop_file(self.memory, f"history/{stamp}.json")
        files.replace(archive, json.dumps(conversation.history, indent=1).encode())
        rotation.rotate(self.memory, stamp)
        self.report(f"[{self.context.title} sleeps: {conversation.ending}]")
        self.state.effort.model += conversation.ending is Ending.STUCK
        self.ended_by, self.state.conversation = conversation.ending, Conversation()
        self.save()
