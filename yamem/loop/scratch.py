"""A throw-away copy of the memory and the workspace, in which a task is replayed."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.learning.skills import Verdict
from yamem.loop import reflexes
from yamem.loop.agent import FAILURES_TO_STEP_UP, Agent
from yamem.loop.amendments import Setup, Target
from yamem.loop.model import FATAL, TEMPORARY, FailureKind, ModelFailure
from yamem.loop.state import loop_file
from yamem.memory import Entry, Memory
from yamem.store import files
from yamem.store.store import Store


class Replay(NamedTuple):
    passed: bool
    tokens: int
    seconds: float
    interruptions: int
    #: Its check passed before the model began, so it was not replayed.
    is_void: bool = False


class _ScratchMemory(Memory):
    """It keeps the real project, for which commands were approved, but writes nothing outside itself."""

    def store(self) -> Store:
        store = super().store()
        unsynced = store.settings._replace(commit=False)
        store.config = store.config._replace(banks={}, settings=unsynced)
        return store

    def holder(self, reference: str, tasks_only: bool = False, personal: bool = False) -> Memory:
        if personal or super().holder(reference, tasks_only) is not self:
            raise YamemError("The personal memory cannot be changed now.")
        return self


@contextlib.contextmanager
def _scratch_agent(real: Agent, setup: Setup) -> Iterator[Agent]:
    memory = real.memory

    def left_out(folder: str, names: list[str]) -> list[str]:
        hidden = [name for name in names if name == ".git" or files.is_link(Path(folder, name))]
        return hidden + ([".local", "loop"] if Path(folder) == memory.root else [])

    with tempfile.TemporaryDirectory(prefix="yamem-trial-", ignore_cleanup_errors=True) as folder:
        root = shutil.copytree(memory.root, Path(folder, "memory"), ignore=left_out)
        copy = _ScratchMemory(root, memory.project, "", memory.agent, memory.clock)
        if (workspace := loop_file(memory, "workspace")).is_dir():
            # Links stay links, or one that the agent made would bring in a file of the host.
            shutil.copytree(workspace, loop_file(copy, "workspace"), symlinks=True)
        if soul := setup.candidate.get(Target.SOUL):
            files.replace(files.inside(root, copy.store().layout.file("SOUL.md")), soul.encode())
        yield Agent(copy, real.model, real.spending, lambda line: None, setup)


def replay_reflex(real: Agent, reflex: Entry, checked: Entry) -> Replay:
    with _scratch_agent(real, Setup(real.memory, real.setup.flags, is_trial=True)) as agent:
        began = time.monotonic()
        passed = all(_passes(agent, entry) for entry in {reflex.id: reflex, checked.id: checked}.values())
        return Replay(passed, 0, time.monotonic() - began, 0)


def replay(real: Agent, setup: Setup, text: str, checked: Entry) -> Replay:
    """One session of a model on the task. The `check` of `checked` decides, whatever the model claims."""
    with _scratch_agent(real, setup) as agent:
        # The text is that of the real entry, since the model may edit the copy's.
        check = partial(reflexes.executor(agent.context, checked), checked.fields["check"], Path(), {}, 0)
        if check()[0] == 0:
            return Replay(False, 0, 0, 0, is_void=True)
        memory = agent.memory
        if checked.is_task:
            agent.task = checked
        else:
            agent.task = memory.task_add(text, fields={"check": checked.fields["check"]}, scope=checked.scope)
        agent.state.take_up(agent.task.id)
        effort = agent.state.effort
        _work(agent, agent.task)
        return Replay(check()[0] == 0, effort.tokens, effort.seconds, effort.interruptions)


def _passes(agent: Agent, entry: Entry) -> bool:
    return reflexes.run(agent.context, entry).fields["result"] == Verdict.OK


def _work(agent: Agent, task: Entry) -> None:
    """Nobody answers in a scratch copy, so the work also ends when the agent waits for the owner."""
    failures = 0
    while task.id in agent.state.efforts and not (agent.ended_by or agent.awaits_owner()):
        if cap := agent.cap_reached():
            raise YamemError(f"The comparison is not finished: {cap}.")
        try:
            agent.tick()
            failures = 0
        except ModelFailure as failure:
            if failure.kind in (*FATAL, *TEMPORARY, FailureKind.ABANDONED):  # no fault of what is tried
                raise YamemError(f"The comparison is not finished: {failure}") from failure
            if (failures := failures + 1) >= FAILURES_TO_STEP_UP * len(agent.settings.models):
                return
