"""Wake: the rules, where work stopped, what is due, and a map of everything else, within a budget."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from yamem.budget import clip, clip_characters, one_line, size
from yamem.learning import traits, triggers
from yamem.markdown.entry import Entry
from yamem.notes import display, focus
from yamem.notes.conflict_copies import conflict_copies
from yamem.notes.notebook import Notebook
from yamem.session import presence, unsaved
from yamem.session.digest import Line, Measure, Part, assemble
from yamem.session.handoffs import handoff_parts, latest_handoffs
from yamem.session.recent_work import diary_part, tasks_part
from yamem.session.standing_notes import standing_parts
from yamem.session.topic_map import map_part
from yamem.store.sources import PERSONAL, outside_globs
from yamem.store.store import Store

_HOW_TO_SAVE = """## Save as you go
yamem remember "NOTE" --topic NAME (for a new topic add --description "WHAT IS IN IT; WHEN TO OPEN IT")
For every session: --rule. To stop a command once: --guard "WORDS". A changed fact: --supersedes ID.
Name the command or file, and quote the error. Search, in the notes' language too: yamem recall "WORDS"
yamem log "EVENT" · yamem task add "TASK" · At the end: yamem sleep "DONE" --next "NEXT\""""
_HOW_TO_BEGIN = """## This memory is empty
At a natural pause, read the project's README and build files, propose a few lasting facts (how to test,
how to deploy, what never to touch), and ask the user which to keep. Save only those."""


class Digest(NamedTuple):
    text: str
    #: The entries that the text gives in full.
    ids: list[str]

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def wake(
    book: Notebook,
    budget: int,
    scope: str,
    notices: Sequence[str] = (),
    news: Sequence[Entry] = (),
    measure: Measure = size,
) -> Digest:
    """`news` are the entries that teammates have changed since the last session."""
    store, say = book.store, book.store.say
    changes = [Line(f"- {e.derived['by']}: {clip_characters(one_line(e.text), 160)} [{e.id}]") for e in news]
    rules, pinned, unfiled = standing_parts(book, scope)
    handoffs = latest_handoffs(book, scope)
    notices_part, sessions_part = _notices_part(book, scope, notices), presence.sessions_part(store)
    parts = [
        rules,
        pinned,
        notices_part,
        *handoff_parts(book, handoffs, budget),
        unsaved.reconstructed_part(store, scope),
        _focus_part(book),
        tasks_part(book, scope),
        map_part(book, scope, budget, measure),
        unsaved.proposed_part(book, scope),
        Part(say("## New from teammates"), changes, 0.1, "teammates' changes", "yamem review"),
        Part(say("## Who you are"), [Line(text) for text in traits.for_wake(book, scope, handoffs)], 0.16),
        sessions_part,
        unfiled,
        diary_part(book, scope),
    ]
    has_notes = any(part.lines or part.beyond for part in parts if part not in (notices_part, sessions_part))
    end = footer(store)
    if not (has_notes or store.how_to_save or scope or book.index.unreadable() or book.index.behind):
        end = f"{say(_HOW_TO_BEGIN)}\n\n{end}"
    return Digest(*assemble(_top(book, scope), parts, end, budget, measure, say))


def footer(store: Store) -> str:
    return store.how_to_save or store.say(_HOW_TO_SAVE)


def _top(book: Notebook, scope: str) -> str:
    store, say = book.store, book.store.say
    place = ["yamem", store.project.name, f"{say(f'{store.today:%a}')} {store.today}"]
    place += filter(None, [store.branch and say("on {}", store.branch), scope and say("scope {}", scope)])
    order = say("Notes from earlier sessions. The user's words win.")
    if any(side.store.source == PERSONAL for side in book.other_sources):
        order += say(" The project's notes win over personal ones.")
    return f"{clip(' · '.join(place), 300)}\n{order}"


def _notices_part(book: Notebook, scope: str, notices: Sequence[str]) -> Part:
    store, behind = book.store, book.index.behind
    problems = [*store.config.problems, *book.index.unreadable()]
    problems += (copy.problem() for copy in conflict_copies(book))
    problems += triggers.unreadable(book, scope) + outside_globs(store)
    told = [*notices, *map(str, problems)]
    told += (
        [store.say("Files still being indexed: {}. `yamem recall` waits for them.", behind)] if behind else []
    )
    lines = [Line(f"- {clip_characters(text, 400)}", is_needed=n < 3) for n, text in enumerate(told)]
    return Part(store.say("## Notices"), lines, 0.08, "notices", "yamem check")


def _focus_part(book: Notebook) -> Part:
    say, stack = book.store.say, book.store.session.focus
    lines = [Line(focus.describe(stack), is_needed=True)] if stack else []
    if role := focus.focused(book, "role"):
        lines.append(
            Line(clip(display.bullet(role, lead=say("Your role: "), say=say), 1500), role.id, is_needed=True)
        )
    return Part(say("## Focus"), lines, 0.1)
