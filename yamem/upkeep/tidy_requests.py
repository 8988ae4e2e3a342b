"""The steps of a tidy that need judgement, written as requests for the agent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import combinations

from yamem.entries import backlog
from yamem.entries.freshness import OUTDATED, assess
from yamem.entries.notebook import Notebook
from yamem.language.terms import common_stems, stems
from yamem.learning import skills
from yamem.learning.skills import Stage
from yamem.markdown import keys, wording
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role, TaskStatus
from yamem.search import queries, where
from yamem.upkeep.tidy_steps import Proposal, StepKind

#: A subject on this many days of the last two months deserves a topic.
RECURRING_DAYS = 3
MOST_COMPARED = 1000
MOST_OF_A_KIND = 10


def requests(book: Notebook) -> Iterator[Proposal]:
    facts = book.current(where.role(Role.FACTS, Role.TOPIC) & ~where.type(EntryType.PROBE))
    assess(book, facts)
    skills.annotate(book, facts)
    for found in (_alike(facts), _idle(book), _recurring(book), _proven(book, facts), _doubtful(facts)):
        yield from (proposal for proposal, _ in zip(found, range(MOST_OF_A_KIND), strict=False))


def _alike(facts: list[Entry]) -> Iterator[Proposal]:
    unsettled = (entry for entry in facts if len(entry.text) < 400 and OUTDATED not in entry.labels)
    newest = sorted(unsettled, key=lambda e: e.date or "")[-MOST_COMPARED:]
    words = {e: {stem for stem in stems(e.text) if not stem[0].isdecimal()} for e in newest}
    for one, other in combinations(newest, 2):
        a, b = words[one], words[other]
        if len(a & b) < 2 or 2 * len(a & b) < 0.7 * (len(a) + len(b)) or one.scope != other.scope:
            continue
        pair = f"{one.title} [{one.id}] and {other.title} [{other.id}]"
        if _claims(one) != _claims(other) or (len(a - b) == len(b - a) == 1):
            how = "Find out which holds, and `yamem forget` the other"
            yield Proposal(
                StepKind.CONTRADICTION, f"These may contradict each other: {pair}. {how}.", [one, other]
            )
        elif wording.letters(one.text.casefold()) != wording.letters(other.text.casefold()):
            how = f"yamem remember TEXT --supersedes {one.id} -f derived-from={one.id},{other.id}"
            yield Proposal(
                StepKind.DUPLICATE, f"These may say the same: {pair}. If so, `{how}`.", [one, other]
            )


def _claims(entry: Entry) -> list[str]:
    """The numbers and negations, in which two similar sentences most often disagree."""
    return re.findall(r"\d+|\b(?:not|no|never|не|нет|никогда)\b|n't", entry.text.casefold())


def _doubtful(facts: list[Entry]) -> Iterator[Proposal]:
    for entry in facts:
        for label in ("CONTRADICTED", "CHANGED", "STALE", OUTDATED):
            if label in entry.labels:
                how = f"Then `yamem verify {entry.id}`, or supersede it"
                summary = f"Check: {entry.title} [{entry.id}]. {entry.labels[label]} {how}."
                is_dispute = label in ("CONTRADICTED", OUTDATED)
                yield Proposal(StepKind.CONTRADICTION if is_dispute else StepKind.STALE, summary, [entry])


def _idle(book: Notebook) -> Iterator[Proposal]:

    for task in backlog.list_tasks(book, ""):
        if task.status != TaskStatus.IDEA and (last := backlog.idle_since(book, task)):
            yield Proposal(
                StepKind.IDLE,
                f"Ask whether to go on with a task idle since {last}: {task.title} [{task.id}].",
                [task],
            )


def _recurring(book: Notebook) -> Iterator[Proposal]:
    since = str(book.store.today - timedelta(60))
    summed_up = where.linked_by("derived-from")
    diary = book.current(
        where.role(Role.DIARY) & where.since(since) & where.type("", "incident") & ~summed_up
    )
    topics = {stem for file in queries.readable_files(book.index) for stem in stems(file.name)}
    subjects = defaultdict(list)
    for entry in diary:
        words = [*keys.items(entry.fields.get("tags")), *re.findall(r"[^\W\d]{4,}", entry.title)]
        for stem in {stem for word in words for stem in stems(word)} - topics - common_stems():
            subjects[stem, entry.scope].append(entry)
    told: set[Entry] = set()
    for entries in sorted(subjects.values(), key=len, reverse=True):
        if len({entry.date for entry in entries}) >= RECURRING_DAYS and not told & set(entries):
            told.update(entries)
            how = f"yamem remember TEXT --topic NAME -f derived-from={','.join(e.id for e in entries[-8:])}"
            summary = f"The diary returns {len(entries)} times to: {entries[-1].title}. Sum it up: `{how}`."
            yield Proposal(StepKind.SUBJECT, summary, entries)


def _proven(book: Notebook, facts: list[Entry]) -> Iterator[Proposal]:
    written = (file.read_bytes() for file in book.store.project.glob(".agents/skills/*/SKILL.md"))
    exported = b"".join(written)
    for recipe in (entry for entry in facts if entry.type == EntryType.RECIPE and not entry.private):
        named = f"{recipe.title} [{recipe.id}]"
        if skills.stage_of(recipe) in (Stage.ACTIVE, Stage.REFLEX) and recipe.id.encode() not in exported:
            summary = (
                f"Export the proven recipe {named} as an Agent Skill: write .agents/skills/NAME/SKILL.md "
                f"with `name`, `description` and `metadata: {{derived-from: {recipe.id}}}` above its steps."
            )
            yield Proposal(StepKind.SKILL, summary, [recipe])
        if skills.stage_of(recipe) in (Stage.VALIDATED, Stage.ACTIVE, Stage.REFLEX):
            yield Proposal(
                StepKind.SHARE,
                f"Ask whether to share {named}: `yamem share {recipe.id} --to BANK`.",
                [recipe],
            )
