"""How often the prompt hook answers, and its mean bytes: python benchmarks/prompt_gate.py DATA

Each memory holds half of XQuAD's articles. Questions on those are on topic. Off topic are the
questions on the other half, LoCoMo's questions, and the model-written prompts in prompts.txt.
"""

import itertools
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from corpora import Corpus, locomo, xquad

from yamem.hosts.hook import answer

SESSIONS = itertools.count()


def answered(corpus: Corpus, prompts: list[str]) -> str:
    corpus.memory.status()  # a hook does not wait for a first build
    calls = (
        {"prompt": prompt, "cwd": str(corpus.memory.project), "session_id": str(next(SESSIONS))}
        for prompt in prompts
    )
    replies = (json.loads(answer("claude", "prompt", call) or "{}") for call in calls)
    told = [reply["hookSpecificOutput"]["additionalContext"].encode() if reply else b"" for reply in replies]
    return f"{100 * mean(map(bool, told)):.0f}% ({mean(map(len, told)):.0f} B)"


def main(data: Path, scratch: Path) -> None:
    everyday = Path(__file__).with_name("prompts.txt").read_text(encoding="utf-8").splitlines()
    personal = [question.text for talk in locomo(data, scratch) for question in talk.questions]
    for language in sorted(file.suffixes[0][1:] for file in data.glob("xquad/xquad.*.json")):
        known = xquad(data, scratch, language, slice(0, None, 2))
        unknown = xquad(data, scratch, language, slice(1, None, 2))
        print(
            f"{language}: on topic {answered(known, [q.text for q in known.questions])};",
            f"other articles {answered(known, [q.text for q in unknown.questions])};",
            f"LoCoMo questions {answered(known, personal)};",
            f"everyday prompts {answered(known, everyday)}",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
