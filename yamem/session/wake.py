"""Wake: what a session must know before its first word, within a byte budget."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from yamem.budget import clip, one_line, size
from yamem.entries import display, focus
from yamem.entries.authorship import name_authors
from yamem.entries.conflict_copies import conflict_copies
from yamem.entries.freshness import assess, is_pinned, later_facts
from yamem.entries.notebook import Notebook
from yamem.entries.worth import most_worthy_first, use_scores
from yamem.language.sentences import SHORT_NOTE
from yamem.learning import skills, traits, triggers
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import EntryType, Role
from yamem.search import queries, where
from yamem.session import presence, unsaved
from yamem.session.digest import NOTICE, PIN, RULE, Line, Part, assemble
from yamem.session.handoffs import handoff_parts, latest_handoffs
from yamem.session.headings import heading
from yamem.session.recent_work import diary_part, tasks_part
from yamem.store.side_stores import BRANCHES, PERSONAL, outside_globs

MOST_TOPICS = 300
#: A topic's note with this score joins the facts: more than one session has used it lately.
IN_USE = 1.5
HOW_TO_SAVE = """yamem remember "A RULE, A FACT OR A FIX" · yamem log "WHAT HAPPENED" · yamem task add "TASK"
Name the command or file, and quote the error: the note then comes back when they do.
When the user corrects you, save the rule. When a fact changes: --supersedes ID. To stop a dangerous
command once: -f "when=command WORDS" -f guard=true. Search: yamem recall "WORDS"
At the end: yamem sleep "DONE" --next "NEXT\""""
#: Room that the rules must leave for the digest's first line, its last, and a notice.
_FRAME_BYTES = 500
_HOW_TO_BEGIN = """At a natural pause, read the project's README and build files,
propose a few lasting facts (how to test, how to deploy, what never to touch), and ask the user which
to keep. Save only those."""
#: The original skill keeps the date of its last tidy as a line of MEMORY.md.
TIDY_STAMP = "Последняя оптимизация:"


class Digest(NamedTuple):
    text: str
    #: The entries that the text gives in full.
    ids: list[str]

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def wake(book: Notebook, budget: int, scope: str, notices: list[str], news: Sequence[Entry] = ()) -> Digest:
    """`news` are the entries that teammates have changed since the last session."""
    store = book.store
    changes = [Line(f"- {e.derived['by']}: {clip(one_line(e.text), 160)} [{e.id}]") for e in news]
    rules, pinned, facts = _standing_parts(book, scope)
    handoffs = latest_handoffs(book, scope)
    told = handoff_parts(book, handoffs, budget)
    notices_part, sessions_part = _notices_part(book, scope, notices), presence.sessions_part(store)
    needed = sum(size(line.text) + 1 for line in rules.lines + pinned.lines)
    if needed > budget - min(_FRAME_BYTES, budget // 2):
        overflow = (
            f"- Rules and pins alone take {needed:,} bytes, so some are left out. "
            "Merge some, or raise `wake_budget`."
        )
        notices_part.lines.insert(0, Line(overflow, rank=NOTICE))
        for part in told[:1]:  # some rules are cut anyway, and a session is lost without its handoff
            part.lines[0] = part.lines[0]._replace(rank=RULE - 0.5)
    parts = [
        rules,
        pinned,
        notices_part,
        *told,
        unsaved.reconstructed_part(store, scope),
        unsaved.proposed_part(book, scope),
        Part(heading(store, "New from teammates"), changes, 0.12, "teammate's change", "yamem review"),
        _focus_part(book),
        Part(
            heading(store, "Who you are"),
            [Line(text) for text in traits.for_wake(book, scope, handoffs)],
            0.16,
        ),
        sessions_part,
        tasks_part(book, scope),
        facts,
        diary_part(book, scope),
        _topics_part(book, scope),
    ]
    has_notes = any(part.lines or part.beyond for part in parts if part not in (notices_part, sessions_part))

    place = [store.project.name, f"{store.today:%a} {store.today}"]
    place += filter(None, [store.branch and f"on {store.branch}", scope and f"scope {scope}"])
    top = clip(" · ".join(["yamem", *place]), 300) + "\nNotes from earlier sessions. The user's words win."
    if any(side.store.side == PERSONAL for side in book.beside):
        top += " The project's notes win over personal ones."
    bottom = f"{heading(store, 'Save as you go')}\n{store.how_to_save or HOW_TO_SAVE}"
    if not (has_notes or store.how_to_save or scope or book.index.unreadable() or book.index.behind):
        bottom = f"{heading(store, 'This memory is empty')}\n{_HOW_TO_BEGIN}\n\n{bottom}"
    return Digest(
        *assemble(top, parts, "" if needed + size(bottom) + _FRAME_BYTES > budget else bottom, budget)
    )


def _standing_parts(book: Notebook, scope: str) -> tuple[Part, Part, Part]:
    """The rules, the pinned entries and the facts. A topic's note is among them if it is a rule or in use."""
    store, scores = book.store, use_scores(book)
    from_topics = where.role(Role.TOPIC) & where.SHORT & ~where.HAS_TRIGGER
    found = book.current(where.role(Role.FACTS) | where.PINNED, scope)
    found += book.current(where.type(EntryType.RULE) & from_topics & ~where.PINNED, scope)
    # By id alone. Given a role or a type too, SQLite would read every entry that has it.
    used = book.current(where.id(*(id for id, score in scores.items() if score >= IN_USE)), scope)
    found += filter(_is_plain_topic_note, used)
    later = later_facts(book, found)
    found += {new.id: new for new in later.values() if all(new.id != e.id for e in found)}.values()
    standing = [
        entry
        for entry in found
        if "sample" not in entry.fields
        and not entry.text.startswith(TIDY_STAMP)
        and (is_pinned(entry) or entry.id not in later or not display.is_one_statement(entry))
    ]
    standing += _from_beside(book, scope)
    assess(book, standing)
    name_authors(book, [entry for entry in standing if entry.type == EntryType.RULE])
    skills.annotate(book, standing)
    ranks = {entry: n / len(standing) for n, entry in enumerate(most_worthy_first(book, standing, scores))}
    rules, pinned, facts = list[Line](), list[Line](), list[Line]()
    for entry in standing:  # in the files' order
        is_rule = entry.type == EntryType.RULE
        first = PIN if is_pinned(entry) else RULE if is_rule else 0
        if is_pinned(entry) or entry.type != EntryType.PROBE:
            lines = rules if is_rule else pinned if is_pinned(entry) else facts
            lines.append(Line(display.bullet(entry), entry.id, first + ranks[entry]))
    return (
        Part(heading(store, "Rules"), rules, 0, "rule", "yamem recall --type rule"),
        Part(heading(store, "Pinned"), pinned, 0, "pinned entry", "yamem recall"),
        Part(heading(store, "Facts"), facts, 0.5, "fact", "yamem show MEMORY.md"),
    )


def _is_plain_topic_note(entry: Entry) -> bool:
    is_short = len(entry.text) <= SHORT_NOTE and not entry.truncated
    comes_anyway = is_pinned(entry) or "when" in entry.fields
    return entry.role == Role.TOPIC and entry.type in ("", "fact") and is_short and not comes_anyway


def _from_beside(book: Notebook, scope: str) -> list[Entry]:
    """The personal memory's rules, pins and facts, and the rules of other branches."""
    rules = where.type(EntryType.RULE) & where.role(Role.FACTS, Role.TOPIC) & ~where.HAS_TRIGGER
    wanted = {PERSONAL: rules | where.role(Role.FACTS) | where.PINNED, BRANCHES: rules}
    sides = (side for side in book.beside if side.store.side in wanted)
    if not (found := [entry for side in sides for entry in side.current(wanted[side.store.side], scope)]):
        return []
    from yamem.entries.precedence import usable

    return usable(book, found)


def _notices_part(book: Notebook, scope: str, notices: list[str]) -> Part:
    problems = [*book.store.config.problems, *book.index.unreadable()]
    problems += (copy.problem() for copy in conflict_copies(book))
    problems += triggers.unreadable(book, scope) + outside_globs(book.store)
    behind = (
        f"Still being indexed: {display.counted(book.index.behind, 'file')}. `yamem recall` waits for them."
    )
    told = [*notices, *map(str, problems), *([behind] if book.index.behind else [])]
    return Part(
        heading(book.store, "Notices"),
        [Line(f"- {clip(text, 400)}") for text in told],
        0.08,
        "notice",
        "yamem check",
    )


def _focus_part(book: Notebook) -> Part:
    stack = book.store.session.focus
    lines = [Line(focus.describe(stack))] if stack else []
    if role := focus.focused(book, "role"):
        lines.append(Line(clip(display.bullet(role, lead="Your role: "), 1500), role.id, PIN))
    return Part(heading(book.store, "Focus"), lines, 0.05)


def _topics_part(book: Notebook, scope: str) -> Part:
    topics, total = queries.topics(
        book.index, book.visible(scope).condition() if scope else None, MOST_TOPICS
    )
    lines: list[Line] = []
    for path, _, name, title, about in topics:
        # No bank is in `topics/`, and working out the place of each topic would slow the start hook.
        bank = book.store.place(path).bank if not path.startswith("topics/") else ""
        summary = clip(one_line(about or (title if title.casefold() != name.casefold() else "")), 160)
        text = f"{name}{bank and f' (bank {bank})'}{summary and f': {summary}'}"
        lines.append(Line(one_line(text), rank=bool(bank)))
    return Part(
        heading(book.store, "Topics", "`yamem show NAME`"),
        lines,
        0.1,
        "topic",
        "yamem recall WORDS",
        total - len(lines),
    )
