"""The public data sets as memories, read from their own formats."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from yamem import Memory

#: An entry's file and first line.
Spot = tuple[str, int]


class Question(NamedTuple):
    text: str
    evidence: set[Spot]


class Corpus(NamedTuple):
    memory: Memory
    questions: list[Question]
    #: Each entry's length in characters.
    sizes: dict[Spot, int]


def _write(root: Path, path: str, sections: list[str], sizes: dict[Spot, int]) -> list[Spot]:
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    before = file.read_text(encoding="utf-8") if file.exists() else ""
    spots = [(path, before.count("\n") + 4 * n + 1) for n in range(len(sections))]
    sizes.update(zip(spots, map(len, sections), strict=True))
    file.write_text(before + "".join(f"{section}\n\n" for section in sections), encoding="utf-8")
    return spots


def _section(title: str, text: str) -> str:
    return f"## {title}\n\n{' '.join(text.split())}"


def locomo(data: Path, scratch: Path) -> Iterator[Corpus]:
    """One diary per conversation, one file per session, one entry per turn."""
    for file in sorted(data.glob("locomo/*.json")):
        talk = json.loads(file.read_text(encoding="utf-8"))
        root, turns, sizes = scratch / f"locomo-{file.stem}/.agents/memory", {}, dict[Spot, int]()
        for key in filter(re.compile(r"session_\d+").fullmatch, talk):
            when = datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            sections = [
                _section(f"{when:%H:%M} {turn['speaker']}", f"{turn['text']} {turn.get('blip_caption', '')}")
                for turn in talk[key]
            ]
            spots = _write(root, f"diary/{when:%Y-%m-%d}.md", sections, sizes)
            turns.update(zip((turn["dia_id"] for turn in talk[key]), spots, strict=True))
        questions = [
            Question(asked["question"], evidence)
            for asked in talk["qa"]
            if asked["category"] < 5
            and (
                evidence := {
                    turns[id] for id in re.findall(r"D\d+:\d+", str(asked["evidence"])) if id in turns
                }
            )
        ]
        yield Corpus(Memory.open(root, clock=when.astimezone), questions, sizes)


def xquad(data: Path, scratch: Path, language: str, articles: slice = slice(None)) -> Corpus:
    """One topic per article without its title, one section per paragraph."""
    root = scratch / f"xquad-{language}-{articles.start}/.agents/memory"
    found = json.loads((data / f"xquad/xquad.{language}.json").read_text(encoding="utf-8"))["data"]
    questions, sizes = [], dict[Spot, int]()
    for n, article in list(enumerate(found))[articles]:
        paragraphs = article["paragraphs"]
        sections = [_section("§", paragraph["context"]) for paragraph in paragraphs]
        for spot, paragraph in zip(_write(root, f"topics/t{n}.md", sections, sizes), paragraphs, strict=True):
            questions += [Question(asked["question"], {spot}) for asked in paragraph["qas"]]
    return Corpus(Memory.open(root), questions, sizes)


def technical(file: Path, scratch: Path) -> tuple[Corpus, list[str]]:
    """One topic for each note. Also returns each question's kind."""
    root, data = scratch / f"technical-{file.stem}/.agents/memory", json.loads(file.read_bytes())
    (root / "topics").mkdir(parents=True)
    paths = {note["id"]: f"topics/n{n}.md" for n, note in enumerate(data["notes"])}
    for note in data["notes"]:
        (root / paths[note["id"]]).write_text(f"# {note['title']}\n\n{note['text']}\n", encoding="utf-8")
    questions = [Question(query["text"], {(paths[query["answer"]], 1)}) for query in data["queries"]]
    return Corpus(Memory.open(root), questions, {}), [query["kind"] for query in data["queries"]]


def spot_of(path: str, line: int) -> Spot:
    """A hit in a later part of a long entry has the line of that part."""
    return path, line - (line - 1) % 4
