"""`yamem self`: what works for this agent and what fails, judged only by recorded outcomes."""

from collections import defaultdict
from datetime import timedelta

from yamem.learning import skills, traits
from yamem.learning.skills import Stage, Verdict, events_about, result_of
from yamem.markdown import keys
from yamem.markdown.entry import KNOW_HOW, Entry, EntryType
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.upkeep.review import Item, Report, about

LATELY_DAYS = 14
_BARS = "▁▂▃▄▅▆▇█"


def self_model(book: Notebook, scope: str) -> Report:
    know_how = book.index.entries(where.type(*KNOW_HOW) & book.visible(scope).condition())
    skills.annotate(book, know_how)
    outcomes = events_about(book, (entry.id for entry in know_how))
    corrections = book.current(where.type(EntryType.CORRECTION), scope=scope)
    lately = str(book.store.today - timedelta(LATELY_DAYS))
    usable = [e for e in know_how if skills.stage_of(e) not in (Stage.SUSPENDED, Stage.RETIRED)]
    working = [e for e in usable if Verdict.OK in map(result_of, outcomes[e.id])]
    suspended = [e for e in know_how if skills.stage_of(e) == Stage.SUSPENDED]
    return Report(
        "What the evidence says",
        {
            "works": [
                about(e, f"{e.fields['stage']}, {_by_scope(outcomes[e.id])}")
                for e in sorted(working, key=skills.boost, reverse=True)
            ],
            "suspended": [about(e, f"failed twice in a row: {_reasons(outcomes[e.id])}") for e in suspended],
            "repeated_mistakes": [
                about(e, f"learned again {e.fields['repeats']}×") for e in know_how if "repeats" in e.fields
            ],
            "corrections": _by_cause(corrections),
            "sources": _sources(book, scope, corrections),
            "how_tasks_were_done": _efforts(book, scope),
            "learned_lately": [
                about(e, "", "review") for e in know_how if (e.date or "") >= lately and not e.bank
            ],
            "traits": _weights(book, scope),
        },
    )


def _efforts(book: Notebook, scope: str) -> list[Item]:
    """What the loop recorded on the tasks that it ended, the latest first."""
    visible = book.visible(scope)._replace(historical=True).condition()
    tasks = book.index.entries(where.has_field("done-by") & where.OWN & visible)
    shown = ("done-by", "tokens", "seconds", "interruptions")
    return [
        about(
            task, ", ".join([str(task.status), *(f"{k} {task.fields[k]}" for k in shown if k in task.fields)])
        )
        for task in sorted(
            tasks, key=lambda task: (task.fields.get("completed", ""), task.line), reverse=True
        )
    ]


def _by_scope(outcomes: list[Entry]) -> str:
    results: dict[str, list[str]] = defaultdict(list)
    for event in outcomes:
        if result_of(event) != Verdict.NOISE:
            results[event.scope].append(result_of(event))
    return "; ".join(
        f"worked {told.count('ok')} of {len(told)}{scope and f' in {scope}'}"
        for scope, told in results.items()
        if told
    )


def _reasons(outcomes: list[Entry]) -> str:
    return "; ".join([f"{e.title} ({e.date})" for e in outcomes if result_of(e) == Verdict.FAILED][-2:])


def _by_cause(corrections: list[Entry]) -> list[Item]:
    groups = defaultdict(list)
    for entry in corrections:
        groups[entry.fields.get("cause", "unknown").lower()].append(entry)
    return [
        Item(f"{cause}, {len(group)}× ({'a pattern' if len(group) > 1 else 'once, so no rule'}): "
             + "; ".join(entry.title for entry in group[-3:]), group)
        for cause, group in sorted(groups.items(), key=lambda pair: -len(pair[1]))
    ]  # fmt: skip


def _sources(book: Notebook, scope: str, corrections: list[Entry]) -> list[Item]:
    """How often each source was right. A claim is right if it worked or was verified, and wrong if it
    failed or was corrected.
    """
    claims = book.index.entries(
        where.has_field("source") & book.visible(scope)._replace(historical=True).condition()
    )
    outcomes = events_about(book, (entry.id for entry in claims))
    corrected = {
        id for e in corrections for key in ("of", "contradicts") for id in keys.items(e.fields.get(key))
    }
    mended = {entry.id for entry in corrections}
    verdicts: dict[tuple[str, str], list[tuple[bool, Entry]]] = defaultdict(list)
    for claim in claims:
        told = [
            result_of(e) == Verdict.OK
            for e in outcomes[claim.id]
            if result_of(e) in (Verdict.OK, Verdict.FAILED)
        ]
        if claim.id in corrected or claim.fields.get("superseded-by") in mended:
            told.append(False)
        for right in told or ([True] if "verified" in claim.fields else []):
            verdicts[claim.fields.get("source", ""), claim.scope].append((right, claim))
    return [
        Item(f"{source}{place and f' in {place}'}: right {sum(right for right, _ in told)} of {len(told)}",
             list(dict.fromkeys(claim for _, claim in told)))
        for (source, place), told in sorted(verdicts.items())
    ]  # fmt: skip


def _weights(book: Notebook, scope: str) -> list[Item]:
    found = traits.all_traits(book, scope)
    changes = events_about(book, (trait.id for trait in found), EntryType.WEIGHT)
    items = []
    for trait in found:
        now = traits.weight_of(trait)
        history = [traits.weight_of(change) for change in changes[trait.id]][-40:]
        if history[-1:] != [now]:
            history.append(now)
        items.append(about(trait, f"{''.join(_BARS[min(int(w * 8), 7)] for w in history)} {now:g}"))
    return items
