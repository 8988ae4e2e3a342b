"""Cuts a note into sentences, and picks the part of a long note that matters."""

import re

#: A note up to this many characters is given whole.
SHORT_NOTE = 400
_BLOCK_START = r"\n\s*\n|\n(?=\s*(?:[-*+•|]|\d+[.)]|#+) )"
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<!\b\w\.)(?:(?<=[.!?])|(?<=[.!?]\*\*)) +(?=\S)"


def sentences(text: str) -> list[str]:
    return [sentence for block in _blocks(text) for sentence in block]


def _blocks(text: str) -> list[list[str]]:
    """The sentences of each paragraph or list item. Each line of a code fence becomes a code span."""
    if "```" in text:
        text = re.sub(
            r"(?s)```\w*\n(.*?)```", lambda fence: re.sub(r"(?m)^\s*(?:\$ )?(.+)", r"`\1`", fence[1]), text
        )
    blocks = (" ".join(block.split()).removeprefix("- ") for block in re.compile(_BLOCK_START).split(text))
    return [_split(block) for block in blocks if block]


def _split(block: str) -> list[str]:
    found: list[str] = []
    for piece in re.compile(_SENTENCE_END).split(block):
        if found and found[-1].count("`") % 2:  # the stop was inside a code span
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


def excerpt(text: str, sentence: str) -> str:
    """A short note whole. Of a long one, this sentence and the neighbours in its paragraph that fit."""
    block = next((block for block in _blocks(text) if sentence in block), None)
    if len(text) <= SHORT_NOTE or not block:
        return text
    if len(whole := " ".join(block)) <= SHORT_NOTE:
        return whole
    at = block.index(sentence)
    # What to do usually follows the sentence that names the thing, and a bold lead says what it is about.
    lead = block[:1] if at and block[0].startswith("**") else []
    return " ".join(
        [*lead, sentence, *(s for s in block[at + 1 : at + 2] if len(s + sentence) <= SHORT_NOTE)]
    )
