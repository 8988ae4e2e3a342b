"""Runs the ticks of an agent and its children, and decides when to pause, retry and end."""

import contextlib
import dataclasses
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from yamem.errors import YamemError
from yamem.loop import amendments, children, effort, reflexes, trials
from yamem.loop.agent import FAILURES_TO_STEP_UP, Agent
from yamem.loop.kinds import Ending, Perk, RequestState
from yamem.loop.ledgers import OWNER, Ledgers
from yamem.loop.model import FATAL, TEMPORARY, FailureKind, Model, ModelFailure, StoppableModel
from yamem.loop.openai_model import OpenAIModel
from yamem.loop.permissions import refuse_unknown
from yamem.loop.settings import Flags
from yamem.loop.state import Spending, loop_file
from yamem.loop.workspace import ProjectCopy, described, stamps_in
from yamem.memory import Entry, Memory
from yamem.store import files
from yamem.tool_spec import Tool

#: The pauses, in seconds, that follow one another while the owner is silent.
PAUSES = (0, 30, 60, 120, 300, 600, 1200, 2400, 3600, 7200, 14_400)
POLL_SECONDS = 0.5
#: A run with a task or a `--max-…` flag gives up after this many failed calls in a row.
MOST_FAILURES = 8
LONGEST_BACKOFF = 600


@dataclass
class Runner:
    memory: Memory
    task: str = ""
    base_url: str = ""
    model_name: str = ""
    session_ticks: int = 0
    project: bool = False
    max_ticks: int | None = None
    max_tokens: int | None = None
    pause: float | None = None
    report: Callable[[str], None] = print
    #: Replace these two, and the memory's clock, to run without a server or without waiting.
    model: Model | None = None
    wait: Callable[[float], None] = time.sleep
    #: Once set, the agent is asked to sleep and the run ends.
    stopping: threading.Event = field(default_factory=threading.Event)
    #: After the run: the task is unfinished because the agent was stuck, or had spent the daily cap.
    gave_up: bool = field(default=False, init=False)
    #: After the run: where its results are.
    results: list[str] = field(default_factory=list, init=False)
    #: `yamem loop stop` creates it. It is not meant for a trial.
    _stop_file: Path | None = field(default=None, init=False)

    def run(self) -> str:
        """Returns why it ended."""
        self.ledgers = Ledgers(self.memory)
        refusal = "A loop is already running on this memory. See `yamem loop status`."
        with files.lock(loop_file(self.memory, "runner.lock"), 0.5, refusal):
            self._stop_file = loop_file(self.memory, "stop")
            self._stop_file.unlink(missing_ok=True)
            agent = self._agent()
            with self._mcp_tools(agent) as tools:
                agent.setup = dataclasses.replace(agent.setup, mcp_tools=tools)
                agent.resume()
                before = stamps_in(workspace := loop_file(self.memory, "workspace"))
                ending = self._run_ticks(self._take_up_task(agent))
        if news := described(before, stamps_in(workspace)):
            self.results.append(f"In {workspace}: {news}.")
        copy = ProjectCopy(self.memory)
        if ignored := copy.ignored():
            self.results.append(f"In {copy.folder}, where git ignores them: {', '.join(ignored[:20])}.")
        if changes := copy.diff("--stat").decode(errors="replace").rstrip():
            self.results.append(f"Its changes to the project wait for `yamem loop apply`:\n{changes}")
        return ending

    def trial(self, request: str = "", candidate_model: str = "") -> trials.Comparison:
        """Replay the probes in scratch copies. A loop may be running meanwhile."""
        return trials.trial(self._agent(), request, candidate_model)

    def _mcp_tools(self, agent: Agent) -> contextlib.AbstractContextManager[dict[str, Tool]]:
        if not agent.settings.mcp:
            return contextlib.nullcontext({})
        from yamem.loop.mcp_tools import connected  # it needs the extra `mcp`

        return connected(agent.settings, self.report)

    def _agent(self) -> Agent:
        flags = Flags(
            base_url=self.base_url or os.environ.get("OPENAI_BASE_URL", ""),
            models=(self.model_name,) if self.model_name else (),
            session_ticks=self.session_ticks,
            project=self.project,
        )
        settings = amendments.current_settings(self.memory, **flags)
        if not settings.models:
            raise YamemError("Name a model with `--model`, or under `loop: models:` in your config.")
        refuse_unknown(settings.tools, settings)
        spending = Spending(self.memory, self.max_tokens)
        model = StoppableModel(self.model or OpenAIModel(settings), self._is_stopping)
        agent = Agent(self.memory, model, spending, self.report, amendments.Setup(self.memory, flags))
        agent.try_change = partial(trials.try_change, agent)
        return agent

    def _take_up_task(self, agent: Agent) -> Agent:
        agent.state.working_on = ""
        if self.task:
            known = (task for task in self.memory.task_list() if task.text == self.task.strip())
            agent.task = next(known, None) or self.memory.task_add(self.task)
            if agent.conversation.history and agent.task.id not in agent.conversation.history[1]["content"]:
                agent.conversation.ending = Ending.NEW_TASK
                agent.end_session()
            is_new = agent.task.id not in agent.state.efforts
            effort.take_up(agent.context, agent.task)
            if is_new:
                self._try_reflex(agent, agent.task)
            agent.save()
        return agent

    def _try_reflex(self, agent: Agent, task: Entry) -> None:
        if not (reflex := reflexes.find(agent.context, task)):
            return
        self.memory.session = self.memory.session or os.urandom(8).hex()  # outcomes count once a session
        must_compare = reflexes.is_due(reflex) and not reflexes.objection(agent.context, reflex)
        if must_compare and not trials.revalidate(agent, reflex, task):
            return
        if reflexes.finish_with(agent.context, reflex, task):
            self.report(f"[the reflex {reflex.id} did the task]")

    def _run_ticks(self, agent: Agent) -> str:
        self.ticks = failures = flagged = stuck = 0
        while True:
            ending = self._ending(agent)
            if ending and not agent.conversation.tick:
                return ending
            agent.conversation.ending = agent.conversation.ending or ending
            if cap := self._cap_reached(agent):
                if ending:
                    agent.end_session()
                if ending or self._is_bounded() or not agent.spent_daily_cap():
                    self.gave_up = bool(self.task) and not ending and agent.spent_daily_cap()
                    return cap
                self.report(f"[waiting for tomorrow: {cap}]")
                self._rest(lambda: not self._cap_reached(agent), 86_400)
                continue
            try:
                self._tick_all(agent)
                failures = 0
            except ModelFailure as failure:
                failures += 1
                flagged += failure.kind is FailureKind.FLAGGED
                self._after_failure(agent, failure, failures, flagged)
                continue
            stuck += agent.ended_by is Ending.STUCK
            flagged = flagged if agent.ended_by in (None, Ending.FLAGGED) else 0
            agent.ended_by = None
            # Each model gets its turn, and the last one gets two.
            if stuck > len(agent.settings.models) and agent.task and not self._task_ended(agent):
                tried = f"Tried with {', '.join(agent.settings.models)}"
                self.memory.task_note(agent.task.id, tried, kind="attempt")
                self.memory.task_note(agent.task.id, "The agent kept repeating one step", kind="blocker")
                self.gave_up = True
                return "the agent is stuck"
            if not self._cap_reached(agent):
                self._pause(agent)

    def _tick_all(self, agent: Agent) -> None:
        agent.tick()
        self.ticks += 1
        for name, root in children.children(self.memory).items():
            memory = Memory.open(root, clock=self.memory.clock)
            child = Agent(memory, agent.model, agent.spending, self.report, agent.setup, name, agent)
            child.resume()
            answered = any(r.fields.get("agent") == name for r in self._answered())
            if (child.state.busy or child.ledgers.unread() or answered) and not self._cap_reached(agent):
                child.conversation.ending = child.conversation.ending or (
                    Ending.STOPPED if self._is_stopping() else None
                )
                child.tick()
                self.ticks += 1

    def _answered(self) -> list[Entry]:
        """Requests with an answer that has not reached their agent yet."""
        found = self.ledgers.requests.in_state(RequestState.APPROVED, RequestState.DENIED)
        retired = children.children(self.memory, retired=True) if found else {}
        return [request for request in found if request.fields.get("agent") not in retired]

    def _ending(self, agent: Agent) -> Ending | None:
        """Why the run must end after this session, if it must."""
        if self._is_stopping():
            return Ending.STOPPED
        return Ending.TASK_ENDED if self._task_ended(agent) else None

    def _is_bounded(self) -> bool:
        return bool(self.task or self.max_ticks or self.max_tokens)

    def _is_stopping(self) -> bool:
        return self.stopping.is_set() or bool(self._stop_file and self._stop_file.exists())

    def _task_ended(self, agent: Agent) -> bool:
        open_tasks = (task.id for task in self.memory.task_list(scope="all")) if agent.task else ()
        return agent.task is not None and agent.task.id not in open_tasks

    def _cap_reached(self, agent: Agent) -> str:
        if self.max_ticks is not None and self.ticks >= self.max_ticks:
            return f"it reached {self.max_ticks} ticks"
        return agent.cap_reached()

    def _after_failure(self, agent: Agent, failure: ModelFailure, failures: int, flagged: int) -> None:
        """Wait before the next try, or raise if there is no point in one.

        `failures` counts the failed calls in a row. `flagged` counts moderation's refusals since a session
        last ended normally, because each new session may fetch the refused text again.
        """
        if ending := self._ending(agent):  # a run that is ending does not wait for a server to come back
            self.report(f"[the model failed: {failure}]")
            if agent.conversation.tick:
                agent.conversation.ending = agent.conversation.ending or ending
                agent.end_session()
            return
        tries = FAILURES_TO_STEP_UP * len(agent.settings.models)
        if failure.kind in FATAL:
            raise YamemError(str(failure))
        if flagged >= tries:
            raise YamemError(f"{failure}\nLook for the cause in the task, `yamem wake` and loop/messages.md.")
        if (failure.kind not in TEMPORARY and failures >= tries) or (
            self._is_bounded() and failures >= MOST_FAILURES
        ):
            raise YamemError(f"The model failed {failures} times in a row: {failure}")
        # Waiting helps a server to recover, but does not make a reply shorter.
        if self._cap_reached(agent) or failure.kind is FailureKind.CUT_OFF:
            self.report(f"[the model failed: {failure}]")
            return
        seconds = min(max(failure.retry_after, 2 ** min(failures - 1, 20)), LONGEST_BACKOFF)
        self.report(f"[the model failed, again in {seconds:g} s: {failure}]")
        self._rest(lambda: False, seconds)

    def _pause(self, agent: Agent) -> None:
        state = agent.state

        def last_from_owner() -> int:
            ids = (m.id for m in self.ledgers.messages.entries() if m.fields.get("sender") == OWNER)
            return max((int(id) for id in ids if id.isdecimal()), default=0)

        def owner_spoke() -> bool:
            return last_from_owner() > state.heard or bool(self._answered())

        seconds = PAUSES[min(state.pauses, len(PAUSES) - 1)] if self.pause is None else self.pause
        if self.task and not agent.awaits_owner():
            seconds = state.pauses = 0
        # No pause follows a tick that fetched a message, because the next tick answers it.
        if not (agent.conversation.delivered or owner_spoke()):
            state.pauses += 1
            if seconds and state.bought.get(Perk.SKIP_PAUSE):
                state.bought[Perk.SKIP_PAUSE] -= 1
            elif seconds:
                state.doing = f"pausing for {seconds:g} s"
                agent.save()
                self._rest(owner_spoke, seconds)
        if owner_spoke():
            state.pauses, state.heard = 0, last_from_owner()
        agent.save()

    def _rest(self, is_over: Callable[[], bool], seconds: float) -> None:
        while seconds > 0 and not (self._is_stopping() or is_over()):
            self.wait(min(seconds, POLL_SECONDS))
            seconds -= POLL_SECONDS
