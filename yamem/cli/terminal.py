"""Colour, columns and progress bars for a person at a terminal. Everyone else gets the plain text.

rich is imported only once there is something to draw, so that a pipe never pays for it.
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

_WARNINGS = "CHANGED|CONTRADICTED|DOUBTED|FAILED|RECHECK|STALE|SUSPENDED|EXPIRED|OVERDUE"
_REMARKS = "ANALOGY|ASSUMED|CLAIMED|HISTORICAL|SAMPLE|UNCERTAIN|UNCONFIRMED"
_STYLES = {
    r"(?m)^#{1,6} .*": "bold",
    r"(?m)\[[\w./-]{2,}\]$": "dim",
    rf"\b(?:{_WARNINGS})\b": "bold red",
    rf"\b(?:{_REMARKS})\b": "yellow",
}
_DIFF = re.compile(r"(?m)^--- .*\n\+\+\+ .*(?:\n[-+@].*)*")
_DIFF_STYLES = (("--- ", "bold"), ("+++ ", "bold"), ("@@", "cyan"), ("+", "green"), ("-", "red"))


def is_for_people(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_styled(text: str, matches: Iterable[str] = ()) -> None:
    """`matches` are words to mark wherever a word starts with one."""
    from rich.console import Console
    from rich.text import Text

    styled = Text(text)  # never read as rich's markup
    for pattern, style in _STYLES.items():
        styled.highlight_regex(pattern, style)
    for word in matches:
        styled.highlight_regex(rf"(?i)\b{re.escape(word)}\w*", "bold cyan")
    for diff in _DIFF.finditer(styled.plain):
        for line in re.finditer(".+", diff[0]):
            style = next((style for start, style in _DIFF_STYLES if line[0].startswith(start)), "")
            styled.stylize(style, diff.start() + line.start(), diff.start() + line.end())
    Console(soft_wrap=True).print(styled)


def print_tasks(rows: Iterable[tuple[str, str, str]]) -> None:
    """Each row is a task's id, its box and title, and its details."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (
        Column(style="dim", no_wrap=True),
        Column(overflow="fold"),
        Column(style="cyan", overflow="fold"),
    )
    table = Table.grid(*columns, padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)


@contextlib.contextmanager
def progress_bar(label: str, shown: bool, at_once: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the work done and the total. The bar goes when the work is done.

    With `at_once`, it appears before the first report, for work of unknown size.
    """
    update: Callable[[int, int | None], None] | None = None
    with contextlib.ExitStack() as stack:

        def report(done: int, total: int | None) -> None:
            nonlocal update
            if done == total:
                stack.close()
                update = None
            elif shown:
                update = update or stack.enter_context(_bar(label))
                update(done, total)

        if at_once:
            report(0, None)
        yield report


@contextlib.contextmanager
def _bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(label, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
