"""The part of a tidy that needs judgement, as one batch of questions that an agent answers in one call."""

from collections.abc import Iterator
from typing import NamedTuple

from yamem.budget import clip_characters, one_line, size
from yamem.markdown.entry import Entry, EntryType
from yamem.notes import display
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.search.sentences import is_plain_instruction, may_instruct
from yamem.search.shell import commands_in
from yamem.session import disorder
from yamem.session.topic_map import folder_map
from yamem.upkeep.tidy_requests import resembling_pairs

#: Agents' shells cut a longer output.
BATCH_BYTES = 24_000
LONGEST_NOTE, LONGEST_RULE, MOST_OF_A_KIND = 500, 250, 10
HOW_TO_ANSWER = """Answer all of it in one JSON object. Every key is optional:
{"file": {"TOPIC": ["ID", "ID"]}, "describe": {"TOPIC": "What is inside; open before doing what"},
 "keep": ["ID or TOPIC"], "both_hold": [["ID", "ID"]],
 "propose": [{"replaces": ["ID"], "text": "WORDS"}, {"replaces": ["ID"], "guard": "COMMAND"},
  {"retires": "ID"}]}
A later agent will see only the map, and must pick the right topic from it. So file each note where one would
look for it before the work that it bears on. Aim at 5 to 25 notes in a topic, and make no catch-all. Describe
every new topic in at most 140 characters, and describe an old one anew if it gains a subject. A rule that you
file becomes an ordinary note. `keep` says that something is right as it is, and it is not asked again. Where
a later note overtakes an earlier one, of any batch, `propose` one text for both. A `guard` stops a command
once, to show its note first. What you propose waits for the user."""
_NOT_A_RULE = (
    "## Rules, which every session reads. File those that are facts or bear on one subject; keep the others"
)
_TOPIC = "## The topic"
_LONG_RULE = "## Long rules. Propose a shorter text, or keep"
_PAIRS = "## Pairs that may disagree. Answer `both_hold`, or propose one text that replaces the two"
_WARNINGS = "## Warnings. If harm is done by the time the command has run, propose a guard; else keep"


class Batch(NamedTuple):
    text: str
    #: The notes that it shows. An unattended answer may name no others.
    ids: frozenset[str]
    #: How many notes wait for a later batch.
    left: int


class _Question(NamedTuple):
    heading: str
    notes: tuple[Entry, ...]

    @property
    def audience(self) -> tuple[bool, str]:
        """Whether it is private, and its scope."""
        return any(note.private for note in self.notes), self.notes[0].scope


def next_batch(book: Notebook, budget: int = BATCH_BYTES, with_private: bool = True) -> Batch:
    """It keeps to one audience, so that no description gives away a private note or a client."""
    asked = [one for one in _questions(book) if with_private or not one.audience[0]]
    if not asked:
        return Batch("", frozenset(), 0)
    is_private, scope = min(question.audience for question in asked)
    topics = [
        line
        for line in folder_map(book, "", scope, own_only=True)
        if with_private or "private" not in line.partition(":")[0]
    ]
    lines = ["## The map", *topics] if topics else []
    if size("\n".join(lines)) >= budget // 3:
        lines = ["## The map, here by name only", " ".join(line.partition(" (")[0] for line in topics)]
    lines += ["These notes are private. Describe only the topics that you file them in."] * is_private
    room, ids, heading = budget - size("\n".join([*lines, HOW_TO_ANSWER])), set[str](), ""
    for question in (one for one in asked if one.audience == (is_private, scope)):
        new = [question.heading] * (question.heading != heading) + _lines(question)
        needed = new
        if question.heading != heading and question.heading.startswith(_TOPIC):
            # A topic waits for a batch with room for it all. Half divided, it would not be asked about again.
            needed = new + [_lines(one)[0] for one in asked if one.heading == question.heading][1:]
        if size("\n".join(needed)) >= room and ids:
            break
        lines, heading, room = lines + new, question.heading, room - size("\n".join(new)) - 1
        ids.update(note.id for note in question.notes)
    left = len({note.id for question in asked for note in question.notes} - ids)
    return Batch("\n".join([*lines, "", HOW_TO_ANSWER]), frozenset(ids), left)


def _lines(question: _Question) -> list[str]:
    """What a proposal would replace is shown whole."""
    longest = 2000 if question.heading in (_LONG_RULE, _PAIRS) else LONGEST_NOTE
    return [
        f"{'  or ' * bool(n) or '- '}[{note.id}] {f'{note.date}: ' * bool(note.date)}"
        + clip_characters(one_line(display.worded(note)), longest)
        for n, note in enumerate(question.notes)
    ]


def _questions(book: Notebook) -> Iterator[_Question]:
    """Filing comes first, since the other questions may then fall away."""
    settled, visible = disorder.settled(book), book.visible(book.store.session.scope).condition() & where.OWN

    def open_ones(which: where.Condition) -> list[Entry]:
        return [
            e for e in book.index.entries(which & visible) if e.id not in settled and "sample" not in e.fields
        ]

    rules = open_ones(where.type(EntryType.RULE) & disorder.NOTES)
    doubted = [rule for rule in rules if "type" not in rule.stored and not is_plain_instruction(rule.text)]
    yield from (_Question(_NOT_A_RULE, (rule,)) for rule in doubted)
    yield from (_Question("## Unfiled notes", (note,)) for note in open_ones(disorder.TO_BE_FILED))
    for topic in disorder.untidy_topics(book):
        is_large = topic.notes > disorder.LARGE_TOPIC
        task = "is too large. File its notes in narrower topics" if is_large else "needs a description"
        notes = book.index.entries(where.path(topic.path) & visible)
        notes = [note for note in notes if note.id not in settled] if is_large else notes
        yield from (_Question(f"{_TOPIC} `{topic.name}` {task}", (note,)) for note in notes)
    long = [rule for rule in rules if len(rule.text) > LONGEST_RULE and rule not in doubted]
    yield from (_Question(_LONG_RULE, (rule,)) for rule in long[:MOST_OF_A_KIND])
    pairs = [pair for pair in resembling_pairs(book) if not settled.issuperset(note.id for note in pair)]
    yield from (_Question(_PAIRS, pair) for pair in pairs if pair[0].scope == pair[1].scope)
    plain = open_ones(disorder.NOTES & ~where.HAS_TRIGGER & where.text_has_exactly("`") & where.SHORT)
    warnings = [note for note in plain if commands_in(note.text) and may_instruct(note.text)]
    yield from (_Question(_WARNINGS, (note,)) for note in warnings[:MOST_OF_A_KIND])
