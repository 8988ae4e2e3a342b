"""What must hold for any text."""

import difflib
import random

from conftest import FULL, entries, write
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from yamem import Memory
from yamem.markdown import edit
from yamem.markdown.parse import parse
from yamem.notes.arguments import clean

PIECES = [
    "\n", "\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "## ", "# ", "### ", "---", "===", "- ", "* ", "1. ",
    "- pin: true", "pin: true", "scope: a/b", "  - id: x", "[ ] ", "[x] ", "```", "~~~", "`", "> ", ">", "<!--", "-->",
    "<pre>", "<<<<<<< a", "=======", ">>>>>>> b", "word", "слово", "部署", "…", "14:05 ", "(10:00)", "\\", "*", "_",
    "#", "[a]: b", "2026-03-04 10:00:00 - ", "**Tags**: #x", "\xa0", "\u2028", "\x0c", "\ufeff", "•", "key: value",
    "<!-- yamem:backlog:begin -->", "<!-- yamem:backlog:end -->", "x" * 90,
]  # fmt: skip
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
anything = (markdown | st.text(st.characters(codec="utf-8", exclude_characters="\0"))).map(clean).filter(bool)
paths = st.sampled_from(["MEMORY.md", "backlog.md", "topics/a.md", "diary/2026-03-04.md", "tasks/a/task.md"])


@settings(max_examples=500 if FULL else 125)
@given(markdown | st.text(), paths)
def test_parse_then_write_changes_no_byte(text, path):
    assert parse(text, path).text == text


@settings(max_examples=400 if FULL else 100)
@given(anything, anything, st.sampled_from(["MEMORY.md", "backlog.md", "topics/a.md", "diary/2026-03-04.md"]))
def test_any_text_reads_back_the_same_and_forges_nothing(text, value, path):
    doc = parse("# Title\n", path)
    how = {"time": "10:00"} if "diary" in path else {"status": "open"} if "backlog" in path else {}
    written = [("before", {}), (text, {"next": value}), (text, {}), ("after", {})]
    for entry_text, fields in written:
        doc, _ = edit.add(doc, entry_text, fields, **how)
    assert [(block.entry.text, block.own) for block in parse(doc.text, path).blocks] == written
    assert not doc.problems


WELL_FORMED = [
    "# Title\n", "## Section {}\n", "Prose {}.\n", "- Fact {}\n", "- [ ] Task {}\n  - due: 2026-01-01\n",
    "* Star {}\n      created: 2026-01-01\n", "```\n## Code {}\n```\n", "<!-- note {} -->\n", "- Up {}\n  - sub\n",
    "## Typed {}\n- type: lesson\n",
]  # fmt: skip


@settings(max_examples=300 if FULL else 75)
@given(st.lists(st.sampled_from(WELL_FORMED), min_size=1, max_size=8), paths, st.booleans(), st.data())
def test_an_edit_changes_only_its_lines(pieces, path, crlf, data):
    text = "\n".join(piece.format(n) for n, piece in enumerate(pieces))
    doc = parse(text.replace("\n", "\r\n") if crlf else text, path)
    assume(doc.blocks)
    block = data.draw(st.sampled_from(doc.blocks))
    edited, same = edit.set_fields(doc, block, {"next": "step"})
    diff = difflib.ndiff(doc.text.splitlines(True), edited.text.splitlines(True))
    changed = {line.strip() for line in diff if line[0] in "+-"} - {"+", "+ ---"}
    assert len(changed) == 1
    assert changed.pop().endswith("next: step")
    assert same.entry.fields["next"] == "step"
    assert [e.text for e in edited.entries] == [e.text for e in doc.entries]
    assert edited.text.count("\r") == (edited.text.count("\n") if crlf else 0)


@settings(max_examples=25)
@given(anything)
def test_any_text_survives_the_whole_way(tmp_path_factory, text):
    memory = Memory.init(tmp_path_factory.mktemp("memory"))
    written = [
        memory.remember(text),
        memory.log(text),
        memory.task_add(text),
        memory.remember(text, topic="a", scope="a/b"),
    ]
    assert [memory.show(entry.id).entry.text for entry in written] == [text] * 4
    assert memory.task_done(written[2].id).text == memory.forget(written[3].id).text == text
    assert memory.set(written[1].id, text=f"{text} too").text == f"{text} too"
    assert len(entries(memory)) == 4


def test_wake_keeps_its_budget_and_a_pinned_rule_at_the_end_of_a_large_file(memory):
    rng = random.Random(1)
    words = "сервер база копия отчёт ночью 🙂".split()

    def prose(most):
        return " ".join(rng.choices(words, k=rng.randint(1, most)))

    facts = "".join(f"- {prose(25)} {n}\n" for n in range(700))
    assert len(facts.encode()) > 90_000
    write(memory, "MEMORY.md", f"## Факты\n{facts}- Никогда не удалять журнал.\n  - pin: true\n")
    write(memory, "backlog.md", "".join(f"- [ ] {prose(40)}\n" for _ in range(90)))
    for day in range(1, 20):
        write(memory, f"diary/2026-03-{day:02}.md", "".join(f"## 10:00 {prose(30)}\n" for _ in range(9)))
        write(memory, f"topics/t{day}.md", f"---\ndescription: {prose(50)}\n---\nx")
    memory.sleep(prose(900), next=prose(900))
    for budget in [1, 2, 50, 9500, *rng.sample(range(300, 12_000), 25)]:
        digest = memory.wake(budget=budget).text
        assert len(digest.encode()) + 1 <= budget
        assert budget < 300 or ("Никогда не удалять журнал." in digest and "Not shown" in digest)
    assert all(f"\n## {heading}" in memory.wake().text for heading in ("Tasks", "Topics", "Save as you go"))
