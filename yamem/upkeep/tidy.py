"""Tidy: a numbered plan, and its approved steps as one change."""

import contextlib
import difflib
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from yamem import secrets
from yamem.budget import clip, fitting
from yamem.errors import YamemError
from yamem.markdown.entry import EntryType
from yamem.notes import diary
from yamem.notes.display import counted
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files
from yamem.store.undo import last_of_session
from yamem.upkeep.check import failing_probes
from yamem.upkeep.tidy_batch import BATCH_BYTES, next_batch
from yamem.upkeep.tidy_requests import questions, requests
from yamem.upkeep.tidy_steps import Chore, StepKind, automatic_steps

PLAN_BYTES = 5000
DIFF_BYTES = 900
#: A preview does not try out a step whose entries are in more files.
MOST_FILES_PREVIEWED = 3


class Step(NamedTuple):
    number: int
    kind: StepKind
    summary: str
    ids: list[str]
    #: Empty for a request, which the agent carries out.
    diff: str
    #: A hash of each file that the step changes, as the plan saw it.
    files: dict[str, str]
    #: What `Memory.tidy_step` knows it by. Unlike its number, it outlasts other steps. Empty for a request.
    key: str = ""

    @property
    def is_about_doubt(self) -> bool:
        """It asks to check one note, which `review` lists too."""
        return self.kind in (StepKind.STALE, StepKind.CONTRADICTION) and len(self.ids) == 1


class Plan(NamedTuple):
    steps: list[Step]
    #: The numbers of the steps that have just been done.
    applied: list[int]
    #: The questions for the agent, which `Memory.tidy_answer` takes the answer to.
    batch: str = ""

    @property
    def text(self) -> str:
        done = [f"Done: {step.summary}" for step in self.steps if step.number in self.applied]
        if done:
            return "\n".join(
                [*(done[n] for n in fitting(done, PLAN_BYTES)), "`yamem undo` takes it all back."]
            )
        lines = [
            f"{step.number}. {step.summary}\n{clip(step.diff, DIFF_BYTES)}" if step.diff or step.key
            else f"{step.number}. For the agent: {step.summary}"
            for step in self.steps
            if not step.is_about_doubt and step.kind is not StepKind.CONTRADICTION
        ]  # fmt: skip
        kept = [lines[n] for n in fitting(lines, PLAN_BYTES)]
        if kept != lines:
            kept.append(f"Not shown: {counted(len(lines) - len(kept), 'step')} (`--json`).")
        if doubted := sum(step.is_about_doubt for step in self.steps):
            kept.append(f"In doubt: {counted(doubted, 'note')} (`yamem review`).")
        if any(step.diff for step in self.steps):
            kept.append("Nothing was changed. `yamem tidy --apply [N…]` does the steps that have a diff.")
        return "\n\n".join(filter(None, [*kept, self.batch])) or "Nothing to tidy."

    def to_json(self) -> dict[str, Any]:
        shown = ("number", "kind", "summary", "ids", "diff")
        return {
            "steps": [{key: getattr(s, key) for key in shown} | {"kind": str(s.kind)} for s in self.steps],
            "applied": self.applied,
            "batch": self.batch,
        }


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def _ids(proposal: Chore) -> list[str]:
    return [entry.id for entry in proposal.entries]


def _key(proposal: Chore) -> str:
    return _digest(json.dumps([proposal.summary, _ids(proposal)]).encode())


def _listed(proposal: Chore, key: str = "") -> Step:
    return Step(1, proposal.kind, secrets.mask(proposal.summary), _ids(proposal), "", {}, key)


def _tried(book: Notebook, proposal: Chore) -> Step:
    """The step with its diff, from a dry run."""
    whole, trial = proposal.whole(), Transaction(book, "tidy")  # never entered, so it writes nothing
    if not whole.action:
        return _listed(whole)
    whole.action(trial)
    seen = {change.path: _digest(change.before) for change in trial.changes()}
    return _listed(whole, _key(proposal))._replace(diff="\n".join(map(_diff, trial.changes())), files=seen)


def _numbered(proposals: Iterable[Chore], as_step: Callable[[Chore], Step]) -> list[Step]:
    steps: list[Step] = []
    for proposal in proposals:
        with contextlib.suppress(YamemError):  # Markdown that cannot be moved safely stays where it is
            steps.append(as_step(proposal)._replace(number=len(steps) + 1))
    return steps


def plan(book: Notebook) -> Plan:
    steps = _numbered([*automatic_steps(book), *requests(book)], partial(_tried, book))
    with contextlib.suppress(OSError):  # a read-only memory can still be reported on
        _keep(book, steps, used=False)
        files.replace(book.store.local("tidied"), str(book.store.today).encode())
    return Plan(steps, [], batch_for_agent(book))


def batch_for_agent(book: Notebook, budget: int = BATCH_BYTES) -> str:
    if not (batch := next_batch(book, budget)).text:
        return ""
    more = f" It prints the next batch; {counted(batch.left, 'note')} wait." if batch.left else ""
    how = f"Give it to `yamem tidy --answer -` on standard input.{more}"
    return f"# For the agent\n{batch.text}\n{how}"


def preview(book: Notebook) -> Plan:
    def as_step(proposal: Chore) -> Step:
        is_large = proposal.work_out or len({entry.path for entry in proposal.entries}) > MOST_FILES_PREVIEWED
        return _listed(proposal, _key(proposal)) if is_large else _tried(book, proposal)

    return Plan(_numbered([*automatic_steps(book), *questions(book)], as_step), [])


def _proposal_with(book: Notebook, key: str) -> Chore:
    if found := next((one for one in automatic_steps(book) if _key(one) == key), None):
        return found
    raise YamemError("The notes have changed, and that step of tidying no longer applies.")


def try_one(book: Notebook, key: str) -> Step:
    return _tried(book, _proposal_with(book, key))


def apply_one(book: Notebook, key: str) -> Step:
    with Transaction(book, "tidy") as tx:
        _carry_out(tx, [proposal := _proposal_with(tx, key).whole()])
    return _listed(proposal, key)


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
        kinds = {step.kind for step in chosen}
        proposals = (proposal.whole() for proposal in automatic_steps(tx) if proposal.kind in kinds)
        current = {(proposal.kind, str(_ids(proposal))): proposal for proposal in proposals}
        for step in chosen:
            stale = [path for path, seen in step.files.items() if _digest(tx.read(path)) != seen]
            if stale or (step.kind, str(step.ids)) not in current:
                what = stale[0] if stale else "The memory"
                raise YamemError(
                    f"{what} has changed since the plan, so nothing was done. Run `yamem tidy` again."
                )
        doing = {step.number: current[step.kind, str(step.ids)] for step in chosen}
        written = {one.path: _digest(one.after) for one in _carry_out(tx, list(doing.values()))}
        done = [step._replace(summary=secrets.mask(doing[step.number].summary)) for step in chosen]
        left = [step._replace(files={p: written.get(p, seen) for p, seen in step.files.items()})
                for step in steps if step not in chosen]  # fmt: skip
        _keep(book, left, used=True)
    return Plan(done, [step.number for step in done])


def _carry_out(tx: Transaction, proposals: list[Chore]) -> list[files.FileChange]:
    """Commit the steps as one change, and take it back if that breaks a probe."""
    for proposal in proposals:
        if proposal.action:
            proposal.action(tx)
    if proposals:
        diary.log(tx, f"Tidied the memory in {counted(len(proposals), 'step')}", {"type": EntryType.TIDY})
    failing = {probe.id for probe in failing_probes(tx)}
    changes = tx.commit()
    if broken := [probe for probe in failing_probes(tx) if probe.id not in failing]:
        tx.take_back(last_of_session(tx.store))
        raise YamemError(
            f"Rolled back: after this tidy the probe [{broken[0].id}] ({broken[0].title}) no longer "
            "finds its entry. Apply the steps one by one to see which does it."
        )
    return changes
