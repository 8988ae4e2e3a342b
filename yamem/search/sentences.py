"""Sentences, and a guess from its form whether one is an instruction. A `type` field always wins."""

import re

LONGEST_PLAIN_INSTRUCTION = 200
_OPENS_AN_INSTRUCTION = (
    r"(?:please )?(?:(?:never|always)(?!-| \w+ed\b| mind\b)|don't|do not|from now on|going forward)\b"
    r"|(?:никогда не|ни в коем случае не|всегда|не) \w+(?:ть|ться|ти|[аяуе]й|[аяуе]йте|и|ите|ь|ьте)\b(?<!ли)"
    r"|(?:впредь|отныне|нельзя)\b"
)
_INSTRUCTS = (
    r"\b(?:never|always|must|should|only|don't|do not|no|prefers?|wants|ask|before|every|all"
    r"|никогда|всегда|нельзя|только|обязательно|надо|нужно|долж\w+|никаких|перед|не \w+(?:ть|й|ем|им))\b"
)
_NAMES_CODE = r"`| --?[a-z]|[a-z][/_][a-z]|\w\.[a-z]{2,4}\b|\"[^\"]{12}"
_BLOCK_START = r"\n\s*\n|\n(?=\s*(?:[-*+•|]|\d+[.)]|#+) )"
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<!\b\w\.)(?:(?<=[.!?])|(?<=[.!?]\*\*)) +(?=\S)"


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").replace("**", "").split())


def is_plain_instruction(text: str) -> bool:
    """A short sentence that opens with an order, such as "Never push to main"."""
    is_short = len(text) <= LONGEST_PLAIN_INSTRUCTION and not text.rstrip().endswith("?")
    return is_short and bool(re.match(_OPENS_AN_INSTRUCTION, _plain(text)))


def may_instruct(text: str) -> bool:
    return is_plain_instruction(text) or bool(re.search(_INSTRUCTS, _plain(text[:400])))


def urgency(text: str) -> int:
    """How early an unfiled note stands in the digest.

    One that names a command, a file or an error can wait, because a hook brings it when they come up.
    """
    if is_plain_instruction(text):
        return 3
    return 0 if re.search(_NAMES_CODE, text[:400]) else 1 + may_instruct(text)


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for block in re.split(_BLOCK_START, text):
        for n, piece in enumerate(re.split(_SENTENCE_END, " ".join(block.split()).removeprefix("- "))):
            if n and found[-1].count("`") % 2:  # the stop was inside a code span
                found[-1] += f" {piece}"
            elif piece:
                found.append(piece)
    return found
