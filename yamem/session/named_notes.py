"""Finds the notes that name a command that is about to run, or a file that is being edited."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from yamem.budget import MANY
from yamem.entries import scopes
from yamem.entries.notebook import Notebook
from yamem.language import cues, descriptions, mentions, path_mentions, shell
from yamem.language.cues import Cue
from yamem.language.mentions import WEAKEST, Mention
from yamem.language.sentences import excerpt, sentences
from yamem.language.terms import stem
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import KNOW_HOW, EntryType, Role
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.session.delivery import Cause, Offer

MOST_CANDIDATES, MOST_TARGETS = 60, 8
#: If more notes than this name only the program or the folder, that is too common here to tell anything.
MOST_WEAK_MATCHES = 3
#: A `when` line says by itself when its entry arrives.
_CAN_FIRE = (
    where.OWN
    & ~where.HAS_TRIGGER
    & ~where.type(EntryType.PROBE, EntryType.ROLE, EntryType.ENTITY, EntryType.HANDOFF, EntryType.OUTCOME)
    & (where.role(Role.FACTS, Role.TOPIC) | where.type(*KNOW_HOW) | (where.role(Role.DIARY) & ~where.ROUTINE))
)


def notes_naming(book: Notebook, command: str, edited: list[str]) -> list[Offer]:
    """The most exact matches first."""
    found: list[tuple[int, Offer]] = []
    hosts = shell.hosts(command)
    for run in shell.in_all_spellings(shell.invocations(command)[:MOST_TARGETS]):
        matcher = partial(mentions.command_in, run=run)
        found += _matches(book, _pieces(mentions.program_names(run)), matcher, Cause.COMMAND)
        for path in path_mentions.inputs(run):
            matcher = partial(path_mentions.input_in, path=path)
            found += _matches(book, _pieces([[path.rpartition("/")[2]]]), matcher, Cause.COMMAND)
        command_words = descriptions.describe(run, hosts)
        matcher = partial(descriptions.described_in, command=command_words)
        found += _matches(book, [[]], matcher, Cause.COMMAND, command_words.search_terms())
    for path in [*edited, *shell.written_files(command)][:MOST_TARGETS]:
        if not book.store.contains(path):
            matcher = partial(path_mentions.path_in, path=path)
            found += _matches(book, _pieces(path_mentions.path_names(path)), matcher, Cause.EDIT)
    return [offer for _, offer in sorted(found, key=lambda pair: -pair[0])]


def can_fire(book: Notebook, entry: Entry) -> bool:
    return bool(book.current(where.id(entry.id) & _CAN_FIRE))


def _pieces(names: list[list[str]]) -> list[list[str]]:
    return [re.findall(r"[^\W_]+", " ".join(name).casefold()) for name in names]


def _matches(
    book: Notebook,
    pieces: list[list[str]],
    matcher: Callable[[str], Mention | None],
    cause: Cause,
    terms: list[list[str]] | None = None,
) -> list[tuple[int, Offer]]:
    """Sentences that have all of one list of `pieces`, in the notes that have them or one list of `terms`."""
    terms = [list(map(stem, one)) for one in pieces] if terms is None else terms
    if not any(terms):
        return []
    visible = book.visible(scopes.reading_scope(book, None)).condition()
    rows = queries.rows_with_terms(book.index, terms, MANY)
    having = where.rows(rows) & _CAN_FIRE & visible
    found = []
    for entry in book.index.passages(having, Order.NOTES_FIRST, MOST_CANDIDATES).values():
        if best := max(_mentions(entry, pieces, matcher), default=None):
            strength, words, sentence = best
            part = excerpt(entry.text, sentence)
            found.append((strength, Offer(entry, cause, words, "" if part == entry.text else part)))
    exact = [pair for pair in found if pair[0] > 2 * WEAKEST + 1]
    return exact if len(found) - len(exact) > MOST_WEAK_MATCHES else found


def _mentions(
    entry: Entry, pieces: list[list[str]], matcher: Callable[[str], Mention | None]
) -> Iterator[tuple[int, list[str], str]]:
    """The strength, the words and the sentence of each mention. A sentence that warns counts for more."""
    told = [entry.text, *(entry.fields.get(key, "") for key in ("problem", "failed", "worked"))]
    if "sample" in entry.fields or "retired" in entry.fields:
        return
    for sentence in sentences("\n\n".join(told)):
        lowered = sentence.casefold()
        if any(all(piece in lowered for piece in one) for one in pieces) and (mention := matcher(sentence)):
            warns = bool(cues.find(Cue.WARNING, sentence))
            is_story = entry.role == Role.DIARY and entry.type not in KNOW_HOW
            if mention.strength == WEAKEST and (is_story or cues.find(Cue.CURE, entry.text)):
                continue  # it is about one of the program's errors, and will come with that error
            # The diary mostly tells what was run, which is no reason to bring it up again.
            if warns or not is_story:
                yield 2 * mention.strength + warns, mention.words, sentence
