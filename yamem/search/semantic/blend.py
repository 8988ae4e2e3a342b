"""An embedding model's ranking, blended into that of the words."""

import contextlib

from yamem.search.filters import Filter
from yamem.search.index import Index
from yamem.search.rank import Ranked
from yamem.search.semantic import models
from yamem.search.semantic.models import is_english
from yamem.search.semantic.vectors import passage_texts

CANDIDATES = 50
#: Below this similarity, two texts are about different things.
LEAST_SIMILARITY = 0.25
#: Recall embeds this much new text itself, in about a second. More is left to the background.
QUICK_CHARACTERS = 6000


class NotReady(Exception):
    """The model or the vectors are not there yet. The message says what is being done about it."""


def blend(index: Index, query: str, within: Filter, by_words: list[Ranked]) -> list[Ranked]:
    similar = _similarities(index, query, within)
    return mix(by_words, similar) if similar else by_words


def mix(by_words: list[Ranked], similar: dict[int, float]) -> list[Ranked]:
    nearest = sorted(similar, key=lambda row: -similar[row])[:CANDIDATES]
    # Words count for as much as they cover of the query: across languages that is next to nothing.
    worded = {hit.row: hit for hit in by_words}
    best = max((hit.score for hit in by_words), default=0) or 1
    trust = 0.15 + max((hit.coverage for hit in by_words), default=0)
    blended = []
    for row in {*worded, *(row for row in nearest if similar[row] >= LEAST_SIMILARITY)}:
        hit = worded.get(row, Ranked(row, 0))
        blended.append(hit._replace(score=trust * hit.score / best + max(similar.get(row, 0), 0)))
    # On the scale of the words' scores, so that hits from the other sources can be set among them.
    scale = max(best, 1) / max((hit.score for hit in blended), default=1)
    blended = [hit._replace(score=hit.score * scale) for hit in blended]
    return sorted(blended, key=lambda hit: (-hit.score, -hit.row))


def _similarities(index: Index, query: str, within: Filter) -> dict[int, float]:
    texts = passage_texts(index)
    multilingual = not is_english(query)
    name = models.choose(texts.values(), multilingual)
    if not (model := models.find(name)):
        size = f" ({models.MEGABYTES[name]} MB)" if name in models.MEGABYTES else ""
        raise _left_to_background(index, multilingual, f"Downloading {name}{size}")
    from yamem.search.semantic.vectors import Vectors  # it needs the extra, whose absence `choose` explains

    with contextlib.closing(Vectors(index.store, model, texts)) as vectors:
        if sum(map(len, vectors.missing.values())) > QUICK_CHARACTERS:
            raise _left_to_background(index, multilingual, f"Embedding {len(vectors.missing):,} passages")
        for done in vectors.add_missing():
            if index.progress:
                index.progress(done, len(vectors.missing))
        visible = within.condition(with_superseded=True)
        found = index.select(f"SELECT row FROM entries e WHERE {visible.sql}", *visible.values)
        rows = [row for (row,) in found if row in texts]
        return vectors.similarities(query, rows) if rows else {}


def _left_to_background(index: Index, multilingual: bool, work: str) -> NotReady:
    from yamem.search.semantic import building

    return NotReady(building.start(index.store, multilingual, work))
