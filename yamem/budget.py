"""Fitting text into a budget of UTF-8 bytes."""

from collections.abc import Iterable

#: The longest text that a command takes.
MAX_TEXT_BYTES = 1_000_000


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def clip(text: str, budget: int) -> str:
    """At most `budget` bytes, cut at a word and marked with an ellipsis."""
    if size(text) <= budget:
        return text
    kept = text.encode(errors="replace")[: max(budget - size("…"), 0)].decode(errors="ignore")
    at_word = kept.rpartition(" ")[0]
    return (at_word if len(at_word) > len(kept) * 0.7 else kept).rstrip() + "…" if kept else ""


def clip_characters(text: str, most: int) -> str:
    """Like `clip`, where a Russian text should keep as many words as an English one."""
    return text if len(text) <= most else clip(text, size(text[:most]))


def one_line(text: str) -> str:
    return " ".join(text.split())


def fitting(lines: Iterable[str], budget: int) -> list[int]:
    """The positions of the lines that fit, in order, skipping those that do not."""
    kept = []
    for n, line in enumerate(lines):
        if (cost := size(line) + 1) <= budget:
            kept.append(n)
            budget -= cost
    return kept


def pages(text: str, budget: int) -> list[str]:
    """The whole text in pieces that end at a line where they can."""
    data, found, start = text.encode(), [], 0
    while start < len(data):
        window = data[start : start + budget]
        end = len(window) if start + budget >= len(data) else window.rfind(b"\n") + 1
        page = window[: end if end > budget // 2 else len(window)].decode(errors="ignore")
        found.append(page)
        start += len(page.encode())
    return found or [""]


#: The digest stops counting what it leaves out at this many, or its time would grow with the memory.
MANY = 2000
