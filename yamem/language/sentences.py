"""Cuts a text into sentences."""

import re

_BLOCK_START = r"\n\s*\n|\n(?=\s*(?:[-*+•|]|\d+[.)]|#+) )"
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<!\b\w\.)(?:(?<=[.!?])|(?<=[.!?]\*\*)) +(?=\S)"


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for block in re.split(_BLOCK_START, text):
        for n, piece in enumerate(re.split(_SENTENCE_END, " ".join(block.split()).removeprefix("- "))):
            if n and found[-1].count("`") % 2:  # the stop was inside a code span
                found[-1] += f" {piece}"
            elif piece:
                found.append(piece)
    return found
