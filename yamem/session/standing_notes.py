"""The notes that the digest gives themselves: the rules, the pinned ones, and those that are in no topic."""

from collections import defaultdict

from yamem.budget import MANY
from yamem.learning import skills
from yamem.markdown.dates import read_date
from yamem.markdown.entry import Entry, EntryType, Freshness, Role
from yamem.notes import display
from yamem.notes.authorship import name_authors
from yamem.notes.freshness import assess, is_pinned, pair_up, remark
from yamem.notes.notebook import Notebook
from yamem.notes.sources import usable
from yamem.search import queries, where
from yamem.search.index import Order
from yamem.search.sentences import urgency
from yamem.session.digest import Line, Part
from yamem.store.sources import BRANCHES, PERSONAL
from yamem.store.usage import days_of_use

#: No digest has room for more of one kind than this.
MOST_LINES = 150
#: The original skill keeps the date of its last tidy as a line of MEMORY.md.
TIDY_STAMP = "Последняя оптимизация:"
#: In a topic, a rule with a `when` line comes at its moment instead.
_RULES = where.type(EntryType.RULE) & (where.role(Role.FACTS) | (where.role(Role.TOPIC) & ~where.HAS_TRIGGER))
UNFILED = (
    where.role(Role.FACTS) & ~where.type(EntryType.RULE, EntryType.PROBE) & ~where.PINNED & ~where.ON_THE_MAP
)
#: A use counts half as much after this many days.
HALF_LIFE_DAYS = 120
MOST_REPORTS = 500


def standing_parts(book: Notebook, scope: str) -> tuple[Part, Part, Part]:
    """The rules, the pinned notes and the unfiled ones."""
    say, scores, visible = book.store.say, use_scores(book), where.OWN & book.visible(scope).condition()
    found, more_rules, more_unfiled = list[Entry](), 0, 0
    for source in (book, *(one for one in book.other_sources if one.store.source in (PERSONAL, BRANCHES))):
        index = source.index
        found += index.entries(_RULES & visible, Order.URGENT_FIRST, MOST_LINES)
        more_rules += max(queries.count_up_to(index, _RULES & visible, MOST_LINES + MANY) - MOST_LINES, 0)
        if source.store.source != BRANCHES:
            found += index.entries(where.PINNED & visible)
            found += index.entries(UNFILED & visible, Order.URGENT_FIRST, MOST_LINES)
            found += index.entries(where.id(*scores) & UNFILED & visible)
            more_unfiled += max(
                queries.count_up_to(index, UNFILED & visible, MOST_LINES + MANY) - MOST_LINES, 0
            )
    notes = [
        entry
        for entry in {(e.source, e.path, e.line): e for e in found}.values()
        if "sample" not in entry.fields and not entry.text.startswith(TIDY_STAMP) and usable(book, entry)
    ]
    assess(book, notes)
    name_authors(book, [entry for entry in notes if entry.type == EntryType.RULE])
    skills.annotate(book, notes)
    ranks = _ranks(notes, scores)
    rules, pinned, unfiled = list[Line](), list[Line](), list[Line]()
    for entry in sorted(notes, key=lambda entry: (entry.source, entry.role, entry.path, entry.line)):
        lines = rules if entry.type == EntryType.RULE else pinned if is_pinned(entry) else unfiled
        short = "" if display.is_short(entry) else display.line(entry, display.first_sentence(entry), say=say)
        lines.append(
            Line(display.bullet(entry, say=say), entry.id, ranks[entry], short, lines is not unfiled)
        )
    return (
        Part(say("## Rules"), rules, 0.45, "rules", "yamem recall --type rule", more_rules),
        Part(say("## Pinned"), pinned, 0.2, "pinned notes", "yamem recall"),
        Part(say("## Unfiled notes"), unfiled, 0.3, "unfiled notes", "yamem show MEMORY.md", more_unfiled),
    )


def _ranks(notes: list[Entry], scores: dict[str, float]) -> dict[Entry, int]:
    """Pins first, then what needs checking, what reads like an instruction, the most used and the newest."""

    def worth(entry: Entry) -> tuple[bool, bool, int, float, str]:
        has_changed, use = entry.freshness == Freshness.CHANGED, round(scores.get(entry.id, 0), 2)
        return is_pinned(entry), has_changed, urgency(entry.text), use, entry.date or ""

    ranks = {entry: n for n, entry in enumerate(sorted(notes, key=worth, reverse=True))}
    for one, other in pair_up(notes):  # if they disagree, neither should stand there alone
        remark(one, other)
        ranks[one] = ranks[other] = min(ranks[one], ranks[other])
    return ranks


def use_scores(book: Notebook) -> dict[str, float]:
    """By id. To use an entry is to run or edit what it names, open it, repeat it or report on it."""
    today = book.store.today
    scores: dict[str, float] = defaultdict(float)
    for id, days in days_of_use(book.store).items():
        scores[id] = sum(n * 0.5 ** (max((today - day).days, 0) / HALF_LIFE_DAYS) for day, n in days.items())
    # Reports are in the files, so they count on every machine.
    for report in book.index.entries(where.type(EntryType.OUTCOME), Order.NEWEST_FIRST, MOST_REPORTS):
        weight = 0.5 ** (max((today - (read_date(report.date) or today)).days, 0) / HALF_LIFE_DAYS)
        scores[report.fields.get("of", "")] += -weight if report.fields.get("result") == "noise" else weight
    return dict(scores)
