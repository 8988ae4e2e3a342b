"""Compares two ways to do the owner's own tasks: two set-ups, or a reflex and the model."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yamem.errors import YamemError
from yamem.learning.skills import Verdict
from yamem.loop import reflexes
from yamem.loop.agent import Agent
from yamem.loop.amendments import Setup, Target
from yamem.loop.ledgers import Ledgers
from yamem.loop.scratch import Replay, replay, replay_reflex
from yamem.loop.settings import Flags
from yamem.markdown.entry import EntryType
from yamem.memory import Entry
from yamem.search import where
from yamem.store import files


@dataclass(frozen=True)
class Comparison:
    #: For each way, its replays by the id of the probe or task.
    ways: dict[str, dict[str, Replay]]

    @property
    def text(self) -> str:
        ways = [list(replays.values()) for replays in self.ways.values()]
        rows = [
            ["", *self.ways],
            ["passes", *(f"{sum(one.passed for one in way)} of {len(way)}" for way in ways)],
            ["tokens", *(f"{sum(one.tokens for one in way):,}" for way in ways)],
            ["seconds", *(f"{sum(one.seconds for one in way):.1f}" for way in ways)],
            ["interruptions", *(str(sum(one.interruptions for one in way)) for way in ways)],
        ]
        for id in next(iter(self.ways.values())):
            rows.append(
                [
                    f"[{id}]",
                    *(
                        "pass" if way[id].passed else "void" if way[id].is_void else "FAIL"
                        for way in self.ways.values()
                    ),
                ]
            )
        width = max(len(row[0]) for row in rows)
        table = (row[0].ljust(width) + "".join(cell.rjust(12) for cell in row[1:]) for row in rows)
        return "\n".join([*table, *self._in_words()])

    def _in_words(self) -> Iterator[str]:
        present = next(iter(self.ways.values()))
        for id in (id for id, one in present.items() if one.is_void):
            yield f"The check of [{id}] already passes before any work, so it shows nothing. Mend it."
        if (other := self.ways.get("candidate")) and not all(one.is_void for one in present.values()):
            worse = [
                f"it fails [{id}], which passes now"
                for id in present
                if present[id].passed > other[id].passed
            ]
            for name in ("tokens", "interruptions"):
                old, new = (sum(getattr(one, name) for one in way.values()) for way in (present, other))
                worse += [f"it takes {new:,} {name} in place of {old:,}"] if new > 1.2 * old else []
            yield f"Worse: {'; '.join(worse)}." if worse else "Nothing got worse in these probes."

    def to_json(self) -> dict[str, Any]:
        return {name: {id: one._asdict() for id, one in way.items()} for name, way in self.ways.items()}


def trial(agent: Agent, request_id: str, model: str) -> Comparison:
    """Replay the probes for the present set-up, and for a waiting proposal or another model."""
    request = _proposal(agent.ledgers, request_id) if request_id else None
    comparison = _compare(agent, json.loads(request.text.partition("\n\n")[2]) if request else {}, model)
    if request:
        heading = f"Trial of {agent.memory.clock():%Y-%m-%d}{model and f', the candidate with {model}'}:"
        files.replace(agent.ledgers.trial_file(request), f"{heading}\n{comparison.text}".encode())
    return comparison


def try_change(agent: Agent, proposed: dict[str, str]) -> str:
    """What the owner is told beside the request."""
    try:
        return _compare(agent, proposed, "").text
    except YamemError as error:
        return f"Not tried. {error}"


def _compare(agent: Agent, proposed: dict[str, str], model: str) -> Comparison:
    flags = agent.setup.flags
    setups = {"present": Setup(agent.memory, flags, is_trial=True)}
    if proposed or model:
        change = {Target(proposed["target"]): proposed["text"]} if proposed else {}
        other: Flags = {**flags, "models": (model,)} if model else flags
        setups["candidate"] = Setup(agent.memory, other, is_trial=True, candidate=change)
        setups["candidate"].settings()  # a proposal that cannot be tried is refused before any token is spent
    probes = _probes(agent)
    return Comparison(
        {
            name: {p.id: replay(agent, setup, p.fields["task"], p) for p in probes}
            for name, setup in setups.items()
        }
    )


def _proposal(ledgers: Ledgers, id: str) -> Entry:
    proposals = {one.id: one for one in ledgers.waiting() if one.text.startswith("propose\n")}
    if id not in proposals:
        raise YamemError(f"Name a proposed change that waits ({', '.join(proposals) or 'there is none'}).")
    return proposals[id]


def _probes(agent: Agent) -> list[Entry]:
    with agent.memory.notebook() as book:
        probes = [
            p for p in book.current(where.type(EntryType.PROBE)) if {"task", "check"} <= p.fields.keys()
        ]
    if not probes:
        raise YamemError(
            "There is nothing to replay. Save a `type: probe` entry with a `task` and a `check`."
        )
    for probe in probes:
        if reason := reflexes.why_not_runnable(agent.context, probe):
            raise YamemError(f"The check of the probe [{probe.id}] cannot be run: {reason}.")
    agent.context.sandbox()  # with no sandbox, fail before any token is spent
    return probes


def revalidate(agent: Agent, reflex: Entry, task: Entry) -> bool:
    """Whether a reflex still does the task in a scratch copy. The task's journal gets the comparison."""
    checked = task if "check" in task.fields else reflex
    setup = Setup(agent.memory, agent.setup.flags, is_trial=True)
    try:
        by_reflex, by_model = replay_reflex(agent, reflex, checked), replay(agent, setup, task.text, checked)
    except YamemError as error:
        agent.report(f"[the reflex {reflex.id} was not revalidated. {error}]")
        return False
    agent.state.effort.tokens += by_model.tokens
    agent.state.effort.seconds += by_model.seconds + by_reflex.seconds
    table = Comparison({"reflex": {task.id: by_reflex}, "model": {task.id: by_model}}).text
    told = f"The reflex [{reflex.id}] was compared with the model\n\n```\n{table}\n```"
    agent.memory.task_note(task.id, told, kind="finding")
    if not by_reflex.passed:
        agent.memory.outcome(reflex.id, Verdict.FAILED, "It failed in a scratch copy")
    return by_reflex.passed
