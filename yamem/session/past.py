"""Past conversations and commits: finding them with the ranker, leading to them, and showing them."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from yamem.budget import clip_characters, one_line, size
from yamem.history.commits import checked_out
from yamem.markdown import keys
from yamem.markdown.entry import Entry, Role
from yamem.notes.notebook import Notebook
from yamem.search import rank, shell, thresholds, where
from yamem.search.filters import Filter
from yamem.search.rank import Ranked
from yamem.search.thresholds import MOST_COMMITS, MOST_CONVERSATIONS
from yamem.store import history
from yamem.store.history import COMMITS, FOLDER, Kind

RANKED, LONGEST_OPENING = 100, 120
TALK = (Kind.USER, Kind.SCRIPT, Kind.AGENT)
Hit = tuple[Entry, Ranked]


class Lead(NamedTuple):
    #: A conversation's session, or a commit's hash. Each is led to once in a session.
    key: str
    #: The record that matched best.
    record: Entry
    text: str


def records(book: Notebook, folder: str, query: str, within: Filter, depth: int) -> list[Hit]:
    """The best first."""
    if not (source := book.open_past(folder)):
        return []
    ranked = rank.rank(source.index, query, within, depth)[:depth]
    loaded = rank.load(source.index, [hit.row for hit in ranked])
    return [(loaded[hit.row], hit) for hit in ranked if hit.row in loaded and hit.words]


def leads(book: Notebook, query: str, within: Filter, least: float, is_error: bool = False) -> list[Lead]:
    """A line for each conversation and commit that matches with at least this strength."""
    others = ~where.of_session(book.store.session.name)

    def matches(folder: str, words: str, which: where.Condition) -> list[Hit]:
        found = records(book, folder, words, within._replace(also=which & others), RANKED)
        if not within.unasked:
            return found
        top = book.store.history_folder
        last = {
            path: history.last_scope(top, path) for path in {hit[0].path for hit in found} if folder == FOLDER
        }
        scopes = ((hit, hit[0].scope or last.get(hit[0].path, "")) for hit in found)
        return [hit for hit, scope in scopes if history.may_come_unasked(scope, within.scope)]

    if is_error:
        like = matches(FOLDER, query, where.type(Kind.FAILED))
        failures = _best([hit for hit in like if hit[1].coverage >= thresholds.NEAR_SHARE], least)
        return [_lead(book, record, is_later=False, is_error=True) for record in failures[:1]]
    talk = matches(FOLDER, query, where.type(*TALK, Kind.FAILED))
    conversations = _best(talk, least)
    for first in conversations[:1]:
        # A decision may have been amended in words that the request lacks, but that its conversation has.
        subject = "\n".join(record.text for record, _ in talk if _key(record) == _key(first))
        later = where.type(*TALK) & where.since(first.date) & ~where.of_session(_key(first))
        possible = {
            _key(record)
            for record, ranked in talk
            if ranked.score >= thresholds.SEQUEL_SHARE * talk[0][1].score
        }
        nearest = matches(FOLDER, subject, later)[:1] if len(possible) > 1 else []
        sequels = [record for record, _ in nearest if _key(record) in possible]
        conversations = list(
            {_key(record): record for record in (first, *sequels, *conversations[1:])}.values()
        )
    best = _best(matches(COMMITS, query, where.ANY), least)[: 3 * MOST_COMMITS]
    commits = list(islice(checked_out(book.store, best), MOST_COMMITS))
    return [
        _lead(book, record, _time(record) > _time(chosen[0]), is_error=False)
        for chosen in (conversations[:MOST_CONVERSATIONS], commits)
        for record in chosen
    ]


def _key(record: Entry) -> str:
    """Its conversation. A rebased commit has the subject of its earlier self, and counts as that."""
    return record.fields.get("session", record.title)


def _best(matches: list[Hit], least: float) -> list[Entry]:
    """The best record of each conversation."""
    best: dict[str, Entry] = {}
    for record, ranked in matches:
        is_near_the_top = ranked.score >= thresholds.PAST_SHARE * matches[0][1].score
        if is_near_the_top and ranked.strength >= least and (len(ranked.words) > 1 or not least):
            best.setdefault(_key(record), record)
    return list(best.values())


def _time(record: Entry) -> tuple[str, str]:
    return record.date or "", record.fields["time"]


def _lead(book: Notebook, record: Entry, is_later: bool, is_error: bool) -> Lead:
    say = book.store.say
    when = f"{record.date}{say(', later') * is_later}"
    if record.type == Kind.COMMIT:
        subject = clip_characters(record.title, LONGEST_OPENING)
        return Lead(record.id, record, say("- Commit, {}: {} (`yamem show {}`)", when, subject, record.id))
    prompts = (one for one in _day_of(book, record) if one.type in (Kind.USER, Kind.SCRIPT))
    opening = clip_characters(one_line(next(prompts, record).text), LONGEST_OPENING)
    form = (
        '- A like error came in a conversation, {}: "{}" (what followed: `yamem show {}`)'
        if is_error
        else '- Conversation, {}: "{}" (`yamem show {}`)'
    )
    return Lead(record.fields["session"], record, say(form, when, opening, record.id))


def _day_of(book: Notebook, record: Entry) -> list[Entry]:
    """The first prompts of its session on that day, in its scope."""
    source = book.open_past(FOLDER)
    same = where.path(record.path) & where.type(Kind.USER, Kind.SCRIPT)
    return [
        one for one in (source.index.entries(same, limit=20) if source else ()) if one.scope == record.scope
    ]


def shown(book: Notebook, reference: str, scope: str, page_bytes: int) -> Entry | None:
    """A commit, a session's conversation, or that of one of its records.

    A conversation that is longer than a page begins at the turn which has the record.
    """
    if not re.fullmatch(r"h?[\da-f]{8}|[\da-f]{12}|nameless", reference):
        return None
    sources = filter(None, map(book.open_past, (FOLDER, COMMITS)))
    record = next(filter(None, (source.index.entries(where.id(reference)) for source in sources)), [None])[0]
    top = book.store.history_folder
    if record and record.type == Kind.COMMIT:
        message = next(one.text for one in history.entries_in(top, record.path) if one.id == record.id)
        return record.excerpt(
            f"{record.date} · {record.fields.get('author')} · `git show {record.id}`\n\n{message}"
        )
    session = record.fields["session"] if record else reference
    told = [
        one for file in reversed(history.files_of(book.store, session)) for one in _entries(top, file, scope)
    ]
    if not told:
        return None
    told.sort(key=_time)
    at = next((n for n, one in enumerate(told) if one.id == reference), 0)
    start = next((n for n in range(at, 0, -1) if told[n].type in (Kind.USER, Kind.SCRIPT)), 0)
    start = start if size(_as_text(told)) > page_bytes else 0
    earlier = f" Its beginning: `yamem show {session}`." if start else ""
    heading = f"A past conversation, {told[start].date}. It may be out of date.{earlier}"
    text = f"{heading}\n\n{_as_text(told[start:])}"
    return Entry(reference, told[0].path, 1, heading, text, told[0].date, {"session": session}, Role.DIARY)


def _entries(top: Path, file: Path, scope: str) -> list[Entry]:
    found = history.entries_in(top, file.relative_to(top).as_posix())
    return [one for one in found if keys.in_scope(one.scope, keys.dimensions(scope))]


def _as_text(told: list[Entry]) -> str:
    """Later lines are indented, so that no output can pass for the user's words."""
    acts = (one for one in told if not (one.type == Kind.PASSED and shell.only_looks(one.text)))
    return "\n".join(f"{one.type}: " + "\n  ".join(filter(str.strip, one.text.splitlines())) for one in acts)
