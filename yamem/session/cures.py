"""Finds what earlier sessions wrote about the error that a command has just printed."""

import re

from yamem.entries import scopes
from yamem.entries.notebook import Notebook
from yamem.language import cues, errors, shell
from yamem.language.cues import Cue
from yamem.language.sentences import excerpt, sentences
from yamem.language.terms import common_stems, stem, stems
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.search import rank, where
from yamem.search.filters import Filter
from yamem.session.delivery import Cause, Offer
from yamem.session.matches import matches
from yamem.store import proposals
from yamem.store.proposals import ProposalKind

CANDIDATES, COMPARED, MOST_CURES = 60, 12, 2
#: How much more of an error a note must repeat where the host does not say whether the command failed.
IF_UNSURE = 0.7
#: A second note is given only if it fits nearly as well as the best.
NEARLY = 0.8
PROPOSAL_SHARE = 0.5
#: A note that does not quote the error must have as much of it as this many words that no other note has.
#: An English note shares words with an English error by chance more often than a Russian one does.
RETOLD, RETOLD_IN_ENGLISH = 2, 3
#: A note of the same day that has this many words of a proposed cure tells of that cure.
SAME_STORY = 2
_STORY_FIELDS = ("problem", "failed", "worked", "result", "blocker", "cause", "agent-said", "next")


def cures_for(book: Notebook, command: str, output: str, failed: bool | None) -> list[Offer]:
    """`failed` is None if it is not known whether the command failed."""
    if not (lines := errors.telling_lines(output, surely_failed=bool(failed))):
        return []
    runs = shell.invocations(command)
    programs = [
        word for run in runs[-1:] for word in (run.program, *run.arguments[:1]) if re.match(r"\w{3}", word)
    ]
    within = book.visible(scopes.reading_scope(book, None))
    scored: dict[str, tuple[errors.Likeness, Entry]] = {}
    # Line by line, because a search keeps only a query's rarest words, and one noisy line may have them all.
    for line in lines:
        ranked = rank.rank(book.index, line, within._replace(unasked=True), CANDIDATES)[:COMPARED]
        for entry, _ in matches(book, ranked, within):
            if (
                entry.id not in scored
                and not entry.repeats
                and entry.type != EntryType.WEIGHT
                and "sample" not in entry.fields
            ):
                story = "\n".join([entry.text, *(entry.fields.get(key, "") for key in _STORY_FIELDS)])
                scored[entry.id] = errors.likeness(lines, programs, story), entry
    best = max((likeness.score for likeness, _ in scored.values()), default=0)
    enough = errors.ENOUGH + (0 if failed else IF_UNSURE)
    good = [pair for pair in scored.values() if pair[0].score >= max(enough, NEARLY * best)]
    if not good and not book.store.side and (proposed := _proposed_cure(book, lines, programs, enough)):
        return proposed
    if not good and failed and not errors.refused_ports(lines):
        return _retold(book, _error_query(command, programs, lines), within)
    # Of several notes on one error, one that tells its cure comes first, then the newest.
    good.sort(key=lambda pair: (_tells_cure(pair[1]), pair[1].date or ""), reverse=True)
    offers = []
    for likeness, entry in good[:MOST_CURES]:
        offers.append(Offer(entry, Cause.FAILURE, likeness.words, _part_about(entry, likeness.words)))
        offers += (Offer(sequel, Cause.FAILURE) for sequel in _sequel(book, entry))
    return offers


def _error_query(command: str, programs: list[str], lines: list[str]) -> str:
    """The words that tell this failure from others."""
    said = " ".join([*shell.hosts(command), *programs, *lines])
    for program in programs:  # `pg_restore` would count as three words, though it tells no error from another
        said = said.replace(program, re.split("[-_]", program)[-1])
    words = re.findall(r"[^\W\d_][\w-]+", said)
    return " ".join(word for word in words if not cues.find(Cue.ERROR_WORD, word))


def _retold(book: Notebook, query: str, within: Filter) -> list[Offer]:
    """A note that tells of a failure in its own words, and has several rare words of this one."""
    ranked = rank.rank(book.index, query, within._replace(unasked=True), CANDIDATES)[:3]
    for entry, hit in matches(book, [hit for hit in ranked if hit.rare_words >= RETOLD], within):
        if hit.rare_words < RETOLD_IN_ENGLISH and not errors.is_russian(entry.text):
            continue
        if not entry.is_task and entry.type != EntryType.HANDOFF and cues.find(Cue.TROUBLE, entry.text):
            shared = set(stems(query))
            return [
                Offer(entry, Cause.FAILURE, [w for w in re.findall(r"\w+", entry.text) if stem(w) in shared])
            ]
    return []


def _proposed_cure(book: Notebook, lines: list[str], programs: list[str], enough: float) -> list[Offer]:
    """A proposal quotes lines that share words with many errors, so half of its fullest must match."""
    if not (waiting := proposals.waiting(book.store, scopes.reading_scope(book, None), ProposalKind.CURE)):
        return []
    from yamem.capture.inbox import quoted_error

    found = []
    for proposal in waiting:
        quoted = quoted_error(proposal)
        if errors.likeness(lines, programs, " ".join(quoted)).score >= enough:
            whole, fullest = max((errors.likeness([line], [], line).score, line) for line in quoted)
            likeness = errors.likeness(lines, programs, fullest)
            found += [(likeness, proposal.as_entry())] if likeness.score >= PROPOSAL_SHARE * whole else []
    if not found:
        return []
    likeness, cure = max(found, key=lambda pair: pair[0].score)
    return [Offer(entry, Cause.FAILURE, likeness.words) for entry in (*_noted_that_day(book, cure), cure)]


def _noted_that_day(book: Notebook, cure: Entry) -> list[Entry]:
    """The note in which the agent retold that cure. It may have no word of the error itself."""
    that_day = where.since(cure.date or "") & where.until(cure.date or "") & ~where.ROUTINE & ~where.IS_TASK
    story = set(stems(" ".join([cure.text, *(cure.fields.get(key, "") for key in _STORY_FIELDS)])))
    notes = book.current(that_day, scopes.reading_scope(book, None))
    shared = {note: len(story.intersection(stems(note.text)) - common_stems()) for note in notes}
    return [note for note in sorted(notes, key=lambda note: -shared[note])[:1] if shared[note] >= SAME_STORY]


def _tells_cure(entry: Entry) -> bool:
    return "worked" in entry.fields or "result" in entry.fields or bool(cues.find(Cue.CURE, entry.text))


def _part_about(entry: Entry, words: list[str]) -> str:
    """Of a long note, the sentences about the error and the first later one that tells a cure."""
    said = sentences(entry.text)
    if not said:
        return ""
    at = max(range(len(said)), key=lambda n: sum(word in said[n] for word in words))
    part = excerpt(entry.text, said[at])
    if part == entry.text:
        return ""
    later = [sentence for sentence in said[at + 1 :] if sentence not in part]
    cure = [sentence for sentence in later if cues.find(Cue.CURE, sentence)]
    return " ".join([part, *(cure or later)[:1]])


def _sequel(book: Notebook, entry: Entry) -> list[Entry]:
    """A diary or a journal often has the error in one entry and what worked in a later one."""
    if entry.role not in (Role.DIARY, Role.ARTEFACT) or _tells_cure(entry):
        return []
    later = book.current(
        where.path(entry.path) & ~where.starts_by_line(entry.line), scopes.reading_scope(book, None)
    )
    if entry.role == Role.DIARY:
        return list(filter(_tells_cure, later[:2]))[:1]
    from yamem.entries.backlog import folder_of

    folder = entry.path.rpartition("/")[0]
    tasks = book.current(
        where.IS_TASK & where.has_field("result") & where.fields_have(folder.rpartition("/")[2])
    )
    ended = [task for task in tasks if folder_of(book, task) == folder]
    return [*(list(filter(_tells_cure, later)) or later)[-1:], *ended]
