"""Labels that say how far to trust a note: its age, its evidence, and the notes that resemble it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from yamem.markdown import dates, keys
from yamem.markdown.entry import KNOW_HOW, Entry, EntryType, Freshness, Role
from yamem.notes.notebook import Notebook
from yamem.search import queries, rank, where
from yamem.search.compare import COMPARED_CHARACTERS, Likeness, compare, near_pairs
from yamem.search.index import Order
from yamem.search.shell import paths_in
from yamem.secrets import find_secrets
from yamem.store.git import Git
from yamem.store.store import Store

UNCERTAIN = ("claimed", "assumed", "hypothesis", "unknown")
MAX_EVIDENCE_BYTES = 20_000_000
#: What a formatter may add or take away between the words of a quoted text.
_FORMATTING = r"""[\s"'`,;\\]*"""
#: A value that is commented out is no longer in force. In prose, the same signs mean something else.
_COMMENT = re.compile(
    r"(?m)^[ \t]*(?:#(?!define|include|if|pragma|!)|//|;|--\s|(?i:rem)\s).*|[ \t](?:#|//)[ \t].*"
    r"|(?<!\S)/\*[\s*][\s\S]*?\*/|<!--[\s\S]*?-->"
)
_SETTING = (
    r"""(?<![\w.-])(?P<key>[A-Za-z_][\w.-]*+)["']?(?:: *\w+(?= *=))?"""
    r""" *[=:] *["']?[~^]?(?P<value>[\w./:@-]*\w)"""
)
_PROSE = (".md", ".txt", ".rst", ".csv", ".log")


#: No other entry can be CHANGED, STALE, HISTORICAL, CONTRADICTED or of doubtful certainty.
#: Reports ask the index for these, so that they need not assess every note.
MAY_BE_IN_DOUBT = (
    where.has_field("evidence", "ttl", "expires", "certainty", "contradicts")
    | where.RETIRED
    | where.linked_by("contradicts")
)
CANDIDATES = 20
_NOTES = (Role.FACTS, Role.TOPIC, Role.TRAITS)


def assess(book: Notebook, entries: Iterable[Entry]) -> None:
    """Set each entry's `freshness` and `labels`."""
    entries = list(entries)
    for other, its_entries in book.elsewhere(entries):
        assess(other, its_entries)
    entries = [entry for entry in entries if entry.source == book.store.source]
    disputes, failed, say = contradictions(book), _last_failures(book, entries), book.store.say
    for entry in entries:
        entry.freshness, reason = _freshness(book, entry)
        if reason:
            entry.labels[entry.freshness.upper()] = reason
        if (certainty := entry.fields.get("certainty", "").lower()) in UNCERTAIN:
            entry.labels["UNCERTAIN" if certainty == "unknown" else certainty.upper()] = ""
        if entry.id in disputes and entry.freshness != Freshness.HISTORICAL:
            entry.labels["CONTRADICTED"] = say("See [{}].", "], [".join(disputes[entry.id]))
        if entry.id in failed:
            entry.labels["FAILED"] = say("It did not hold on {}.", failed[entry.id])
        elif entry.freshness == Freshness.UNCHECKED and (record := _poor_record(book, entry)):
            entry.labels["DOUBTED"] = record
        if "sample" in entry.fields:
            entry.labels["SAMPLE"] = ""


def _verdicts(book: Notebook, ids: list[str]) -> dict[str, Entry]:
    """By id, the latest outcome that says whether the entry held."""
    events = book.index.entries(where.links_to(ids, "of"), Order.OLDEST_FIRST) if ids else []
    return {
        event.fields["of"]: event
        for event in events
        if event.fields.get("result") in ("ok", "failed") or event.type == EntryType.CORRECTION
    }


def _last_failures(book: Notebook, entries: list[Entry]) -> dict[str, str]:
    """By id, the day on which a fact last failed, unless it was verified later. Lessons have stages."""
    facts = {e.id: e for e in entries if not e.is_task and e.type not in (*KNOW_HOW, EntryType.TRAIT)}
    failures = {
        id: e.date or "" for id, e in _verdicts(book, list(facts)).items() if e.fields.get("result") != "ok"
    }
    return {
        id: day for id, day in failures.items() if id in facts and day >= facts[id].fields.get("verified", "")
    }


def _poor_record(book: Notebook, claim: Entry) -> str:
    """What to say of an untried claim whose source has been wrong more often than right in its scope."""
    if not (source := claim.fields.get("source")):
        return ""
    claims = book.index.entries(where.links_to([source.casefold()], keys.Lookup.SOURCE))
    claims = [other for other in claims if keys.dimensions(other.scope) == keys.dimensions(claim.scope)]
    verdicts = _verdicts(book, [other.id for other in claims])
    wrong = sum(event.fields.get("result") != "ok" for event in verdicts.values())
    tried = len(verdicts.keys() | {other.id for other in claims if "verified" in other.fields})
    is_poor = wrong > 1 and 2 * wrong > tried and claim.id not in verdicts
    return book.store.say("Its source was wrong in {} of {} claims here.", wrong, tried) if is_poor else ""


def contradictions(book: Notebook) -> dict[str, list[str]]:
    """For each id, the current entries that it is at odds with, whichever of them says so."""
    pairs = queries.contradicting_pairs(book.index, str(book.store.today))
    found: dict[str, list[str]] = {}
    for one, other in sorted({pair for a, b in pairs for pair in ((a, b), (b, a)) if a != b}):
        found.setdefault(one, []).append(other)
    return found


def _freshness(book: Notebook, entry: Entry) -> tuple[Freshness, str]:
    fields, today = entry.fields, book.store.today
    if "superseded-by" in fields:
        return Freshness.HISTORICAL, f"Superseded by [{fields['superseded-by']}]."
    if "obsolete-because" in fields:
        return Freshness.HISTORICAL, f"{fields['obsolete-because'].rstrip('.')}."
    if "forgotten" in fields:
        return Freshness.HISTORICAL, f"Forgotten on {fields['forgotten']}."
    if (expires := dates.read_date(fields.get("expires"))) and expires < today:
        return Freshness.HISTORICAL, f"Expired on {expires}."
    # A bank's paths are those of another project.
    cited = [] if entry.bank else fields.get("evidence", "").splitlines()
    checks = [check_evidence(book.store, line) for line in cited]
    if fault := next(filter(None, checks), None):
        return Freshness.CHANGED, fault
    ttl = dates.read_days(fields.get("ttl"))
    checked = None if ttl is None else dates.read_date(fields.get("verified")) or dates.read_date(entry.date)
    if checked and ttl is not None and (today - checked).days > ttl:
        return Freshness.STALE, book.store.say("Last checked on {}, good for {}.", checked, fields["ttl"])
    return Freshness.FRESH if checked or "" in checks or "verified" in fields else Freshness.UNCHECKED, ""


def check_evidence(store: Store, evidence: str) -> str | None:
    """What has changed; empty if nothing has; None if this is nothing that can be checked here."""
    cited = re.fullmatch(r"""(.+?):?\s+["“«'](.+)["”»']""", evidence.strip())
    path, quoted = cited.groups() if cited else (evidence.strip(), "")
    path = re.sub(r"(?::\d+(?:-\d+)?|#L\d+.*)$", "", path.strip('`"')).replace("\\", "/")
    try:
        file = (store.project / path).resolve()
        if "://" in path or not file.is_relative_to(store.project.resolve()):
            return None
        if not file.exists():
            return None if " " in path and not cited else store.say("{} is gone.", path)
        if not quoted:
            return ""
        if not file.is_file() or file.stat().st_size > MAX_EVIDENCE_BYTES:
            return None
        text = file.read_text(encoding="utf-8", errors="replace")
    except (OSError, ValueError, RuntimeError):
        return None
    if _holds(
        text if file.suffix.lower() in _PROSE or _COMMENT.match(quoted) else _COMMENT.sub(" ", text), quoted
    ):
        return ""
    unread = "\0" in text or ("\ufffd" in text and not quoted.isascii())
    return None if unread else store.say('{} no longer has "{}".', path, quoted)


def _holds(text: str, quoted: str) -> bool:
    """Whole words only: `5433` is not found in `54330`."""
    pieces = re.findall(r"""\w+|[^\w\s"'`,;\\]""", quoted) or [quoted]
    pattern = _FORMATTING.join(map(re.escape, pieces))
    for match in re.finditer(pattern, text):
        edges = (text[max(match.start() - 1, 0) : match.start() + 1], text[match.end() - 1 : match.end() + 1])
        longer_number = re.match(r"\d\.\d", text[match.end() - 1 : match.end() + 2])
        if not longer_number and not any(
            len(edge) == 2 and edge.isalnum() and edge < "\u2e80" for edge in edges
        ):
            return True
    return False


def evidence_named_in(store: Store, text: str) -> list[str]:
    """For each project file that a note names, the setting in it whose value the note gives."""
    words, found = {word.strip(".") for word in re.findall(r"[\w./:@-]+", text)}, list[str]()
    words |= {part for word in words for part in word.split(":")}
    for path in filter(None, (_project_file(store, name) for name in dict.fromkeys(paths_in(text)[:5]))):
        code = _COMMENT.sub(" ", (store.project / path).read_text(encoding="utf-8", errors="replace"))
        given = [one for one in re.finditer(_SETTING, code) if one["value"] in words - {one["key"], path}]
        # Unless the note names the key too, a value counts only if it has digits and stands there once.
        sure = [one for one in given if one["key"] in words] or [
            one for one in given if re.search(r"\d.|.\d", one["value"]) and code.count(one["value"]) == 1
        ]
        quotes = (re.sub("[\"']", "", one[0]) for one in sure[:1])
        found += (f'{path} "{quote}"' for quote in quotes if not find_secrets(quote))
    return found


def _project_file(store: Store, name: str) -> str:
    """Its path from the project's top. A bare name counts if only one file has it."""
    if "/" not in name and not (store.project / name).exists():
        name = Git(store.project, timeout=2).ask("ls-files", "--", f"*/{name}")
    file = store.project / name
    is_inside = Path(os.path.realpath(file)).is_relative_to(store.project.resolve()) and not store.contains(
        name
    )
    is_code = os.path.isfile(file) and file.suffix.lower() not in _PROSE
    return name if is_inside and is_code and file.stat().st_size < MAX_EVIDENCE_BYTES // 10 else ""


def is_pinned(entry: Entry) -> bool:
    return keys.is_true(entry.fields.get("pin")) and not entry.bank


def nearest(book: Notebook, text: str, scope: str) -> list[Entry]:
    """The current notes that have most in common with a text, the nearest first."""
    within = book.visible(scope)._replace(roles=_NOTES, unasked=True)
    rows = [hit.row for hit in rank.rank(book.index, text[:COMPARED_CHARACTERS], within, CANDIDATES)]
    loaded = rank.load(book.index, rows[: CANDIDATES // 2])
    found = (loaded[row] for row in rows if row in loaded and "superseded-by" not in loaded[row].fields)
    return list({entry.id: entry for entry in found}.values())


def rivals(book: Notebook, entry: Entry) -> list[Entry]:
    """The notes that may repeat or contradict this one, here or in a memory that is read beside."""
    if entry.role not in _NOTES:
        return []
    return [
        other
        for one in book.sources
        for other in nearest(one, entry.text, entry.scope)
        if may_disagree(entry, other) and compare(entry.text, other.text) is Likeness.NEAR
    ]


def pair_up(entries: list[Entry]) -> list[tuple[Entry, Entry]]:
    """Those of the entries that resemble each other, the earlier of each pair first."""
    entries = sorted(entries, key=lambda entry: entry.date or "")
    pairs = ((entries[a], entries[b]) for a, b in near_pairs([entry.text for entry in entries]))
    return [pair for pair in pairs if may_disagree(*pair)]


def remark(one: Entry, other: Entry) -> None:
    one.similar, other.similar = one.similar or [other], other.similar or [one]


def may_disagree(one: Entry, other: Entry) -> bool:
    """Not if they are about two clients or two headings, or if somebody has checked both since."""
    written = max(one.date or "", other.date or "", "0")
    both_hold = all(entry.fields.get("verified", "") >= written for entry in (one, other))
    both_hold |= any(a.id in keys.items(b.fields.get("holds-with")) for a, b in ((one, other), (other, one)))
    sections = {entry.fields["section"] for entry in (one, other) if "section" in entry.fields}
    is_one_subject = len(sections) < 2 and keys.in_scope(one.scope, keys.dimensions(other.scope))
    return one.id != other.id and is_one_subject and not both_hold
