"""Tidy: a numbered plan, and its approved steps as one change."""

import contextlib
import difflib
import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from yamem import secrets
from yamem.budget import clip, fitting
from yamem.entries import diary
from yamem.entries.display import counted
from yamem.entries.notebook import Notebook
from yamem.entries.transaction import Transaction
from yamem.errors import YamemError
from yamem.markdown.kinds import EntryType
from yamem.store import files
from yamem.upkeep.probes import failing_probes
from yamem.upkeep.tidy_requests import requests
from yamem.upkeep.tidy_steps import Proposal, StepKind, automatic_steps

PLAN_BYTES = 16_000
DIFF_BYTES = 900


class Step(NamedTuple):
    number: int
    kind: StepKind
    summary: str
    ids: list[str]
    #: Empty for a request, which the agent carries out.
    diff: str
    #: A hash of each file that the step changes, as the plan saw it.
    files: dict[str, str]

    @property
    def is_about_doubt(self) -> bool:
        """It asks to check one note, which `review` lists too."""
        return self.kind in (StepKind.STALE, StepKind.CONTRADICTION) and len(self.ids) == 1


class Plan(NamedTuple):
    steps: list[Step]
    #: The numbers of the steps that have just been done.
    applied: list[int]

    @property
    def text(self) -> str:
        done = [f"Done: {step.summary}" for step in self.steps if step.number in self.applied]
        if done:
            return "\n".join(
                [*(done[n] for n in fitting(done, PLAN_BYTES)), "`yamem undo` takes it all back."]
            )
        lines = [
            f"{step.number}. {step.summary}\n{clip(step.diff, DIFF_BYTES)}" if step.diff
            else f"{step.number}. For the agent: {step.summary}"
            for step in self.steps
            if not step.is_about_doubt
        ]  # fmt: skip
        kept = [lines[n] for n in fitting(lines, PLAN_BYTES)]
        if kept != lines:
            kept.append(f"Not shown: {counted(len(lines) - len(kept), 'step')} (`--json`).")
        if doubted := sum(step.is_about_doubt for step in self.steps):
            kept.append(f"In doubt: {counted(doubted, 'note')} (`yamem review`).")
        if any(step.diff for step in self.steps):
            kept.append("Nothing was changed. `yamem tidy --apply [N…]` does the steps that have a diff.")
        return "\n\n".join(kept) or "Nothing to tidy."

    def to_json(self) -> dict[str, Any]:
        shown = ("number", "kind", "summary", "ids", "diff")
        return {
            "steps": [{key: getattr(s, key) for key in shown} for s in self.steps],
            "applied": self.applied,
        }


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def _ids(proposal: Proposal) -> list[str]:
    return [entry.id for entry in proposal.entries]


def plan(book: Notebook, preview: bool = False) -> Plan:
    steps: list[Step] = []
    for proposal in [*automatic_steps(book), *requests(book)]:
        trial = Transaction(book, "tidy")  # never entered, so it is a dry run
        try:
            if proposal.action:
                proposal.action(trial)
        except YamemError:
            continue  # Markdown that cannot be moved safely stays where it is
        seen = {step.path: _digest(step.before) for step in trial.changes()}
        diff = "\n".join(map(_diff, trial.changes()))
        steps.append(
            Step(len(steps) + 1, proposal.kind, secrets.mask(proposal.summary), _ids(proposal), diff, seen)
        )
    if preview:
        return Plan(steps, [])
    with contextlib.suppress(OSError):  # a read-only memory can still be reported on
        _keep(book, steps, used=False)
        files.replace(book.store.local("tidied"), str(book.store.today).encode())
    return Plan(steps, [])


def _diff(step: files.FileChange) -> str:
    before, after = (secrets.mask((data or b"").decode()).splitlines() for data in step[1:])
    return "\n".join(difflib.unified_diff(before, after, step.path, step.path, n=0, lineterm=""))


def _keep(book: Notebook, steps: list[Step], used: bool) -> None:
    kept = [step._replace(summary="", diff="") for step in steps]  # `forget --erase` must find no copy
    files.replace(book.store.local("tidy.json"), json.dumps({"steps": kept, "used": used}).encode())


def _shown_plan(book: Notebook, numbers: Sequence[int]) -> list[Step]:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        saved = json.loads(book.store.local("tidy.json").read_bytes())
        if numbers or not saved["used"]:
            return [Step(*step) for step in saved["steps"]]
    return plan(book).steps


def apply(book: Notebook, numbers: Sequence[int]) -> Plan:
    """With no numbers, every step that has a diff."""
    steps = _shown_plan(book, numbers)
    doable = {step.number: step for step in steps if step.files}
    if wrong := sorted(set(numbers) - doable.keys()):
        raise YamemError(
            f"Step {wrong[0]} is not in the plan, is done, or is a request for the agent. See `yamem tidy`."
        )
    chosen = [doable[number] for number in sorted(set(numbers) or doable)]
    with Transaction(book, "tidy") as tx:
        current = {(proposal.kind, str(_ids(proposal))): proposal for proposal in automatic_steps(tx)}
        for step in chosen:
            stale = [path for path, seen in step.files.items() if _digest(tx.read(path)) != seen]
            if stale or (step.kind, str(step.ids)) not in current:
                what = stale[0] if stale else "The memory"
                raise YamemError(
                    f"{what} has changed since the plan, so nothing was done. Run `yamem tidy` again."
                )
        done = []
        for step in chosen:
            proposal = current[step.kind, str(step.ids)]
            if proposal.action:
                proposal.action(tx)
            done.append(step._replace(summary=secrets.mask(proposal.summary)))
        if done:
            diary.log(tx, f"Tidied the memory in {counted(len(done), 'step')}", {"type": EntryType.TIDY})
        written = {one.path: _digest(one.after) for one in _commit_unless_a_probe_breaks(tx)}
        left = [step._replace(files={p: written.get(p, seen) for p, seen in step.files.items()})
                for step in steps if step not in chosen]  # fmt: skip
        _keep(book, left, used=True)
    return Plan(done, [step.number for step in done])


def _commit_unless_a_probe_breaks(tx: Transaction) -> list[files.FileChange]:
    failing = {probe.id for probe in failing_probes(tx)}
    changes = tx.commit()
    if broken := [probe for probe in failing_probes(tx) if probe.id not in failing]:
        tx.undo_last()
        raise YamemError(
            f"Rolled back: after this tidy the probe [{broken[0].id}] ({broken[0].title}) no longer "
            "finds its entry. Apply the steps one by one to see which does it."
        )
    return changes
