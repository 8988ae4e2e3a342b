"""`recall --history`. The history has no index, so that its growth costs the hooks nothing."""

import math
import zlib
from collections import Counter
from pathlib import Path

from yamem.markdown import keys
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import Role
from yamem.search.filters import Filter
from yamem.search.terms import query_words, terms
from yamem.store import history
from yamem.store.history import Kind, Record
from yamem.store.store import Store

MOST_HITS = 300


def search(store: Store, query: str, within: Filter) -> list[Entry]:
    """The records with most of the query's rare words, and of those the newest first."""
    wanted, scope = [word.stem for word in query_words(query)], keys.dimensions(within.scope)
    # Stemming all of the history would take seconds. A stem's beginning is spelled as in the text.
    beginnings = [stem.partition("_")[0][: max(3, len(stem) - 2)] for stem in wanted] or [""]

    def may_match(text: str) -> bool:
        text = text.casefold().replace("ё", "е")
        return any(beginning in text for beginning in beginnings)

    found: list[tuple[set[str], Path, Record]] = []
    for file in history.all_files(store):
        is_in_period = within.since <= file.parent.name <= (within.until or "9999")
        if is_in_period and may_match(text := history.text_of(file)):
            for record in reversed(history.parse(text)):
                said = f"{record.text}\n{record.error}"
                if record.kind is not Kind.ERASED and keys.in_scope(record.scope, scope) and may_match(said):
                    shared = set(terms(said).split()).intersection(wanted)
                    found += [(shared, file, record)] if shared or not wanted else []
        if not wanted and len(found) > MOST_HITS:
            break
    having = Counter(stem for shared, _, _ in found for stem in shared)
    weights = {stem: math.log(1 + len(found) / count) for stem, count in having.items()}
    found.sort(key=lambda hit: (round(sum(weights[stem] for stem in hit[0]), 6), hit[2].at), reverse=True)
    distinct: dict[tuple[str, str], Entry] = {}
    for _, file, record in found:
        if (key := (record.text, record.error)) in distinct:
            distinct[key].repeats += 1
        elif len(distinct) < MOST_HITS:
            distinct[key] = as_entry(file, record)
    return list(distinct.values())


def as_entry(file: Path, record: Record) -> Entry:
    day, text = file.parent.name, "\n".join(filter(None, [record.text, record.error]))
    id = f"h{zlib.crc32(f'{day} {file.stem} {record.kind} {record.mark}'.encode()):08x}"
    fields = {"type": record.kind.value, "session": file.stem, "time": f"{record.at:%H:%M}"}
    fields |= {"scope": record.scope} if record.scope else {}
    path = f"{history.FOLDER}/{day}/{file.name}"
    return Entry(id, path, 1, text.partition("\n")[0], text, day, fields, Role.DIARY)
