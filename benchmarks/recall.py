"""How well recall ranks: python benchmarks/recall.py DATA [--semantic]"""

import sys
import tempfile
from pathlib import Path
from statistics import mean

from corpora import Corpus, Question, Spot, locomo, spot_of, xquad

FILE_CHARGE = 25


def ranking(corpus: Corpus, question: Question, limit: int) -> list[Spot]:
    hits = corpus.memory.recall(question.text, limit=limit, budget=10**9).hits
    return [spot_of(hit.path, hit.line) for hit in hits]


def within(corpus: Corpus, spots: list[Spot], characters: int) -> set[Spot]:
    """Whole entries in rank order, skipping those that do not fit."""
    kept: set[Spot] = set()
    for spot in spots:
        cost = corpus.sizes[spot] + FILE_CHARGE * all(spot[0] != path for path, _ in kept)
        if cost <= characters:
            kept.add(spot)
            characters -= cost
    return kept


def conversation_scores(corpus: Corpus, question: Question) -> tuple[float, ...]:
    spots = ranking(corpus, question, 200)
    wanted = {path for path, _ in question.evidence}
    files = list(dict.fromkeys(path for path, _ in spots))[:5]
    turns = (len(question.evidence & within(corpus, spots, size)) for size in (8000, 2000))
    return len(wanted & set(files)) / len(wanted), *(n / len(question.evidence) for n in turns)


def hit_rate(corpus: Corpus, questions: list[Question], depth: int) -> float:
    return 100 * mean(bool(q.evidence & set(ranking(corpus, q, depth))) for q in questions)


def main(data: Path, scratch: Path, semantic: bool) -> None:
    def configured(corpus: Corpus) -> Corpus:
        (corpus.memory.root / "config.yaml").write_text(f"semantic: {semantic}\n")
        return corpus

    talks = map(configured, locomo(data, scratch))
    scores = [conversation_scores(talk, question) for talk in talks for question in talk.questions]
    figures = " / ".join(f"{100 * mean(column):.1f}" for column in zip(*scores, strict=True))
    print(f"LoCoMo, {len(scores)} questions: files@5 / within 8,000 / within 2,000: {figures}")
    languages = sorted(file.suffixes[0][1:] for file in data.glob("xquad/xquad.*.json"))
    corpora = {language: configured(xquad(data, scratch, language)) for language in languages}
    for language, corpus in corpora.items():
        print(f"XQuAD {language} hit@1: {hit_rate(corpus, corpus.questions, 1):.1f}")
    print(f"Russian on English notes, hit@5: {hit_rate(corpora['en'], corpora['ru'].questions, 5):.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder), "--semantic" in sys.argv)
