"""Finds cue words in a text. Each language has its cues in one file beside this one."""

import os
import re
from enum import StrEnum
from functools import cache, lru_cache

#: A language's cues are tried only on a text that has one of its letters.
_ALPHABETS = {"en": set("abcdefghijklmnopqrstuvwxyz"), "ru": set("абвгдежзийклмнопрстуфхцчшщъыьэюя")}


class Cue(StrEnum):
    """The sections of a cue file. en.txt says what each one means."""

    RULE = "rule"
    LIKELY_RULE = "likely-rule"
    WARNING = "warning"
    PRESCRIPTION = "prescription"
    PROHIBITION = "prohibition"
    RUNNING = "running"
    CURE = "cure"
    TROUBLE = "trouble"
    DECISION = "decision"
    CHANGE = "change"
    VALUE = "value"
    NUMBERED = "numbered"
    ENVIRONMENT = "environment"
    SINGLE = "single"
    PRIVATE = "private"
    EVERYONE = "everyone"
    ERROR_WORD = "error-word"
    LASTING = "lasting"
    STANDING = "standing"
    ONE_OFF = "one-off"
    THIS_ONE = "this-one"
    KEEP = "keep"
    AGREED = "agreed"
    CORRECTION = "correction"
    REBUKE = "rebuke"
    REFERS_BACK = "refers-back"
    POLITE = "polite"
    PASTE = "paste"
    QUESTION = "question"
    AMOUNT = "amount"
    OTHER_QUESTION = "other-question"


@lru_cache(maxsize=20_000)
def find(cue: Cue, text: str) -> str:
    """The first such cue in the text, or nothing."""
    text = text.casefold().replace("ё", "е").replace("’", "'").replace("\xa0", " ")
    languages = (name for name, letters in _ALPHABETS.items() if not letters.isdisjoint(text))
    return next((found[0] for name in languages if (found := _pattern(name, cue).search(text))), "")


@cache
def _pattern(language: str, cue: Cue) -> re.Pattern[str]:
    section = _cue_file(language).partition(f"\n[{cue}]\n")[2].partition("\n\n")[0]
    lines = (line for line in section.splitlines() if not line.startswith("#"))
    return re.compile(rf"(?<![\w-])(?:{'|'.join(lines)})(?:(?<= )|(?![\w-]))")


@cache
def _cue_file(language: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), f"{language}.txt"), encoding="utf-8") as file:
        return file.read()
