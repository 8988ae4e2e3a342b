"""The steps of a tidy that need judgement, written as requests for the agent."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from yamem.learning import skills
from yamem.learning.skills import Stage
from yamem.markdown import keys
from yamem.markdown.entry import Entry, EntryType, Role, TaskStatus
from yamem.notes.freshness import MAY_BE_IN_DOUBT, assess, contradictions, pair_up
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.search.compare import Likeness, compare
from yamem.search.index import Order
from yamem.session.disorder import NOTES
from yamem.tasks import backlog
from yamem.upkeep.tidy_steps import Chore, StepKind

#: A tag on this many days of the last two months deserves a topic.
RECURRING_DAYS = 3
MOST_COMPARED = 1000
MOST_OF_A_KIND = 10


def requests(book: Notebook) -> Iterator[Chore]:
    for found in (_alike(book), _idle(book), _recurring(book), _proven(book), _doubtful(book)):
        yield from islice(found, MOST_OF_A_KIND)


def questions(book: Notebook) -> Iterator[Chore]:
    """The requests that a person can answer too, and that `review` does not list."""
    for found in (_alike(book), _idle(book)):
        yield from islice(found, MOST_OF_A_KIND)


def resembling_pairs(book: Notebook) -> list[tuple[Entry, Entry]]:
    """The latest pair first, and in each the earlier note. Those known to contradict are left out."""
    short = NOTES & where.OWN & book.visible().condition() & where.shorter_than(400)
    disputed = contradictions(book)
    return [
        (one, other)
        for one, other in reversed(pair_up(book.index.entries(short, Order.NEWEST_FIRST, MOST_COMPARED)))
        if other.id not in disputed.get(one.id, ()) and compare(one.text, other.text) is Likeness.NEAR
    ]


def _alike(book: Notebook) -> Iterator[Chore]:
    for one, other in resembling_pairs(book):
        summary = f"These resemble each other: {one.title} [{one.id}] and {other.title} [{other.id}]."
        yield Chore(StepKind.CONTRADICTION, summary, [one, other])


def _doubtful(book: Notebook) -> Iterator[Chore]:
    assess(book, facts := book.current(NOTES & MAY_BE_IN_DOUBT))
    for entry in facts:
        for label in ("CONTRADICTED", "CHANGED", "STALE"):
            if label in entry.labels:
                how = f"Then `yamem verify {entry.id}`, or supersede it"
                summary = f"Check: {entry.title} [{entry.id}]. {entry.labels[label]} {how}."
                yield Chore(
                    StepKind.CONTRADICTION if label == "CONTRADICTED" else StepKind.STALE, summary, [entry]
                )


def _idle(book: Notebook) -> Iterator[Chore]:
    for task in backlog.list_tasks(book, ""):
        if task.status != TaskStatus.IDEA and (last := backlog.idle_since(book, task)):
            yield Chore(
                StepKind.IDLE,
                f"Ask whether to go on with a task idle since {last}: {task.title} [{task.id}].",
                [task],
            )


def _recurring(book: Notebook) -> Iterator[Chore]:
    since = str(book.store.today - timedelta(60))
    summed_up = where.linked_by("derived-from")
    diary = book.current(
        where.role(Role.DIARY) & where.since(since) & where.type("", "incident") & ~summed_up
    )
    topics = {file.name.casefold() for file in queries.readable_files(book.index)}
    subjects = defaultdict(list)
    for entry in diary:
        for tag in set(keys.items(entry.fields.get("tags", "").casefold())) - topics:
            subjects[tag, entry.scope].append(entry)
    told: set[Entry] = set()
    for (tag, _), entries in sorted(subjects.items(), key=lambda pair: -len(pair[1])):
        if len({entry.date for entry in entries}) >= RECURRING_DAYS and not told & set(entries):
            told.update(entries)
            sources = ",".join(entry.id for entry in entries[-8:])
            how = f"yamem remember TEXT --topic {shlex.quote(tag)} -f derived-from={sources}"
            summary = f"The diary returns {len(entries)} times to: {entries[-1].title}. Sum it up: `{how}`."
            yield Chore(StepKind.SUBJECT, summary, entries)


def _proven(book: Notebook) -> Iterator[Chore]:
    skills.annotate(book, recipes := book.current(NOTES & where.type(EntryType.RECIPE)))
    written = (file.read_bytes() for file in book.store.project.glob(".agents/skills/*/SKILL.md"))
    exported = b"".join(written)
    for recipe in (entry for entry in recipes if not entry.private):
        named = f"{recipe.title} [{recipe.id}]"
        if skills.stage_of(recipe) in (Stage.ACTIVE, Stage.REFLEX) and recipe.id.encode() not in exported:
            summary = (
                f"Export the proven recipe {named} as an Agent Skill: write .agents/skills/NAME/SKILL.md "
                f"with `name`, `description` and `metadata: {{derived-from: {recipe.id}}}` above its steps."
            )
            yield Chore(StepKind.SKILL, summary, [recipe])
        if skills.stage_of(recipe) in (Stage.VALIDATED, Stage.ACTIVE, Stage.REFLEX):
            yield Chore(
                StepKind.SHARE,
                f"Ask whether to share {named}: `yamem share {recipe.id} --to BANK`.",
                [recipe],
            )
