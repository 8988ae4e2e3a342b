"""What the sanitizer removes and keeps: python benchmarks/sanitizer.py DATA [NOTES.jsonl] [--misses]"""

import importlib
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from yamem import Memory

SEEDS = 5


def main(memory: Memory, folder: Path, notes: Path, show_misses: bool) -> None:
    sys.path.insert(0, str(folder))
    corpus = importlib.import_module("corpus")  # the data set's own reader and scorer
    total: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for note in (note for seed in range(SEEDS) for note in corpus.notes(notes, seed)):
        clean = memory.sanitize(note.text, terms=note.private_terms).text
        left, lost = corpus.survivors(note, clean), corpus.lost(note, clean)
        for counter, leaks, kept in ((total, note.leaks, note.keep), (missed, left, lost)):
            counter["private values gone"] += len(leaks)
            counter["secrets gone"] += sum(kind == "secret" for _, kind in leaks)
            counter["must-survive strings kept"] += len(kept)
        for value, kind in [*left, *((value, "keep") for value in lost)] if show_misses else ():
            print(
                note.id, kind, repr(value), "in", next((s for s in note.text.split("\n") if value in s), "")
            )
    for name in total:
        print(f"{name}: {100 * (1 - missed[name] / total[name]):.1f}% of {total[name]}")
    pages = [
        json.loads(line)["text"] for line in (folder / "tldr.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    changed = sum(bool(memory.sanitize(page).findings) for page in pages)
    print(f"tldr pages changed: {100 * changed / len(pages):.1f}% of {len(pages)}")


if __name__ == "__main__":
    data, *other = (Path(argument) for argument in sys.argv[1:] if argument != "--misses")
    with tempfile.TemporaryDirectory() as scratch:
        recipes = other[0] if other else data / "sanitizer/notes.jsonl"
        main(Memory.init(scratch), data / "sanitizer", recipes, "--misses" in sys.argv)
