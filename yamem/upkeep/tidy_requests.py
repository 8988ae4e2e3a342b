"""The steps of a tidy that need judgement, written as requests for the agent."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, islice

from yamem.entries import backlog
from yamem.entries.freshness import MAY_BE_IN_DOUBT, OUTDATED, assess, contradictions, later_facts
from yamem.entries.notebook import Notebook
from yamem.language.terms import common_stems, stems
from yamem.learning import skills
from yamem.learning.skills import Stage
from yamem.markdown import keys, wording
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role, TaskStatus
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.upkeep.tidy_steps import Proposal, StepKind

#: A subject on this many days of the last two months deserves a topic.
RECURRING_DAYS = 3
MOST_COMPARED = 1000
MOST_OF_A_KIND = 10
#: Two facts are alike if this share of their words is in both.
ALIKE = 0.7
_FACTS = where.role(Role.FACTS, Role.TOPIC) & ~where.type(EntryType.PROBE)


def requests(book: Notebook) -> Iterator[Proposal]:
    for found in (_alike(book), _idle(book), _recurring(book), _proven(book), _doubtful(book)):
        yield from islice(found, MOST_OF_A_KIND)


def questions(book: Notebook) -> Iterator[Proposal]:
    """The requests that a person can answer too, and that `review` does not list."""
    # To verify two alike facts is to say that both hold.
    unsettled = (one for one in _alike(book) if not all("verified" in e.fields for e in one.entries))
    for found in (unsettled, _idle(book)):
        yield from islice(found, MOST_OF_A_KIND)


def _alike(book: Notebook) -> Iterator[Proposal]:
    short = _FACTS & where.OWN & book.visible().condition() & where.shorter_than(400)
    newest = book.index.entries(short, Order.NEWEST_FIRST, MOST_COMPARED)
    outdated = later_facts(book, newest).keys() - contradictions(book).keys()
    facts = sorted((e for e in newest if e.id not in outdated), key=lambda e: (e.date or "", e.path, e.line))
    words = [{stem for stem in stems(entry.text) if not stem[0].isdecimal()} for entry in facts]
    for first, second in _sharing_rare_words(words):
        one, other, a, b = facts[first], facts[second], words[first], words[second]
        if len(a & b) < 2 or 2 * len(a & b) < ALIKE * (len(a) + len(b)) or one.scope != other.scope:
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


def _sharing_rare_words(texts: list[set[str]]) -> Iterator[tuple[int, int]]:
    """The positions of the pairs that are worth comparing, in order.

    Alike texts have at least two words in common, and more than half of the words of each. So the two
    rarest of those words are in the rarer half of both texts, give or take two words.
    """
    counts = Counter(word for words in texts for word in words)
    rare = [sorted(words, key=lambda word: (counts[word], word))[: len(words) // 2 + 2] for words in texts]
    having: dict[str, deque[int]] = defaultdict(deque)
    for position, words in enumerate(rare):
        for word in words:
            having[word].append(position)
    for first, words in enumerate(rare):
        for word in words:
            having[word].popleft()  # that leaves only the later texts
        shared = Counter(chain.from_iterable(having[word] for word in words))
        yield from sorted((first, second) for second, count in shared.items() if count > 1)


def _claims(entry: Entry) -> list[str]:
    """The numbers and negations, in which two similar sentences most often disagree."""
    return re.findall(r"\d+|\b(?:not|no|never|не|нет|никогда)\b|n't", entry.text.casefold())


def _doubtful(book: Notebook) -> Iterator[Proposal]:
    assess(book, facts := book.current(_FACTS & MAY_BE_IN_DOUBT))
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


def _proven(book: Notebook) -> Iterator[Proposal]:
    skills.annotate(book, recipes := book.current(_FACTS & where.type(EntryType.RECIPE)))
    written = (file.read_bytes() for file in book.store.project.glob(".agents/skills/*/SKILL.md"))
    exported = b"".join(written)
    for recipe in (entry for entry in recipes if not entry.private):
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
