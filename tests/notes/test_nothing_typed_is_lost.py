"""No command that moves an entry loses a word that was typed in it, whatever the key."""

import random
import re

import pytest
from conftest import as_json, read, snapshot, write, yamem

from yamem import merge

#: Names that yamem derives, overwrites or clears, beside ordinary and unknown ones.
KEYS = (
    "bank record analogy status stage time section folder area sample next blocker result completed "
    "forgotten owner notes author agent branch source tags aliases verified title iban earlier-next"
).split()


def typed_fields(rng, word, indent):
    keys = rng.sample(KEYS, rng.randint(1, 8))
    return "".join(f"{indent}- {key}: {word}x{n}\n" for n, key in enumerate(keys))


def words_in(memory):
    return set(re.findall(r"typed\w+", b"\n".join(snapshot(memory.root).values()).decode()))


LEAVING = {
    "finish": lambda memory: memory.task_done("task", "shipped"),
    "drop": lambda memory: memory.task_drop("task", "not needed"),
    "supersede": lambda memory: [
        memory.remember(f"New {id}", supersedes=id) for id in ("task", "fact", "part", "file")
    ],
    "forget": lambda memory: [memory.forget(id) for id in ("task", "fact", "part", "file", "event")],
    "make private": lambda memory: [memory.set(id, {"private": True}) for id in ("fact", "part", "event")],
    "tidy": lambda memory: memory.tidy(apply=True),
}


@pytest.mark.parametrize("command", LEAVING)
@pytest.mark.parametrize("seed", range(6))
def test_a_move_keeps_every_word(memory, command, seed):
    rng = random.Random(seed)

    def fields(word, indent=""):
        # A forgotten entry is already out of use, and one with a folder cannot change its privacy.
        return re.sub(r"(?m)^ *- (forgotten|folder):.*\n", "", typed_fields(rng, f"typed{word}", indent))

    tasks = f"- [ ] Pay typedA\n  - id: task\n  - due: 2026-04-01\n{fields('A', '  ')}"
    write(
        memory,
        "backlog.md",
        f"## Active\n\n{tasks}- [x] Ticked typedB\n  - due: 2026-01-01\n{fields('B', '  ')}",
    )
    old = f"- Old typedD\n  - expires: 2026-01-01\n{fields('D', '  ')}"
    write(memory, "MEMORY.md", f"## Facts\n\n- Fact typedC\n  - id: fact\n{fields('C', '  ')}{old}")
    write(memory, "topics/a.md", f"# A\n\n## Part typedE\n\n- id: part\n{fields('E')}\nBody typedF\n")
    write(memory, "topics/b.md", f"---\nid: file\ndescription: typedG\n{fields('G').replace('- ', '')}---\n")
    write(
        memory, "diary/2026-01-05.aaaa.md", f"# 2026-01-05\n\n## 10:00 typedH\n\n- id: event\n{fields('H')}"
    )
    write(memory, "diary/2026-01-05.bbbb.md", "# 2026-01-05\n\n## 11:00 typedI\n")
    before, files = words_in(memory), snapshot(memory.root)
    LEAVING[command](memory)
    assert snapshot(memory.root) != files
    assert before - words_in(memory) == set()


@pytest.mark.parametrize("seed", range(40))
def test_a_merge_keeps_every_word_that_either_side_added(seed):
    rng, base = random.Random(seed), "## Active\n\n- [ ] Pay\n  - id: task\n"
    # `stage` is bookkeeping that `sleep` writes again.
    sides = [
        base + re.sub(r".*stage.*\n", "", typed_fields(rng, word, "  ")) for word in ("typedA", "typedB")
    ]
    merged = merge.merge(*({"backlog.md": text.encode()} for text in (base, *sides)))["backlog.md"].decode()
    assert set(re.findall(r"typed\w+", "".join(sides))) - set(re.findall(r"typed\w+", merged)) == set()


def test_a_typed_bank_is_kept_shown_and_found_but_is_no_bank(memory):
    write(
        memory,
        "backlog.md",
        "- [ ] Pay\n  - due: 2026-04-01\n  - bank: Chase\n  - record: INV-42\n  - next: call\n",
    )
    assert as_json("task", "list")[0]["fields"] == {"due": "2026-04-01", "next": "call", "status": "open"}
    yamem("task", "done", "Pay")
    assert "  - bank: Chase\n  - record: INV-42\n" in read(memory, "archive.md")
    assert "  - earlier-next: call\n" in read(memory, "archive.md")
    assert "bank: Chase" in memory.recall("chase").text
