"""Where the headings, top-level bullets and fences of a Markdown file are."""

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_NESTING = 100
CONFLICT_MARKER = re.compile(r"<{7}(?: |$)|\|{7}(?: |$)|={7}$|>{7}(?: |$)")
_VIEW_MARKER = re.compile(r"\s*<!-- yamem:(?:backlog|archive|topics-index):(begin|end) -->")
# Corrects near-Markdown such as `• item` or `##Title`, and hides HTML, which would swallow later lines.
# Starting with a newline instead of `^` makes them several times faster.
_RESPELLINGS = (
    (re.compile(r"(\n[ \t]*)(?:•[ \xa0\t]|[-*+]\xa0|-(?=\[[ xX/-]\] ))"), r"\1- "),
    (re.compile(r"(\n#{2,6})(?=[^\W\d_]|\xa0)"), r"\1 "),
    (re.compile(r"(\n {0,3})<(?!!--)"), "\\1\ufdd0"),
)

# A plain item is a bullet at the margin whose other lines are all indented, but not deeply. It has none
# of `_BLOCK_MARKS`, which could open or close a fence or a comment.
_PLAIN_LINE = r"""(?:[-*+>] |#{1,6} ){0,3}(?:\*\*)?[\w\["«(`].*\n+"""
_PLAIN_ITEM = re.compile(rf"[-*+] {_PLAIN_LINE}(?: {{2,12}}{_PLAIN_LINE})*+")
_BLOCK_MARKS = ("```", "~~~", "<!--", "-->")
# One block of a plain file, or one empty line. Its text begins with a word, and not with a list's number.
_TEXT = r"""(?!\d+[.)]\s)(?:\*\*)?(?:[^\W_]|[\["«(]|`(?!``)).*\n"""
_PLAIN_BLOCK = re.compile(
    rf"\n|(?P<heading>#{{1,6}}) (?P<title>.*[^#\s]) *\n|(?P<comment><!--(?=\s)(?:[^-]|-(?!->))*+-->\n)"
    rf"|(?P<bullet>[-*+] {_TEXT}(?:\n* {{2,12}}(?:[-*+>] )?{_TEXT})*+(?![^-*+#\n]|\*\*))"
    rf"|(?P<paragraph>(?:{_TEXT})++)"
)


class Heading(NamedTuple):
    level: int
    title: str
    span: range


class Outline(NamedTuple):
    headings: list[Heading]
    bullets: list[range]
    paragraphs: list[range]
    fenced: set[int]
    #: Lines that belong to no entry: comments, generated views and conflict markers.
    hidden: set[int]
    conflicts: list[int]
    #: Where a fence or comment runs to the end of the file: its line, and what would close it.
    unclosed: tuple[int, str] | None
    too_deep: int | None


def outline(lines: list[str], start: int) -> Outline:
    """Outline `lines` from `start` on."""
    conflicts = _real_conflicts(lines)
    hidden = {*conflicts, *_view_lines(lines)}
    source = "\n" + "\n".join("" if n < start or n in hidden else line for n, line in enumerate(lines))
    for pattern, replacement in _RESPELLINGS:
        source = pattern.sub(replacement, source)
    found = Outline([], [], [], set(), hidden, conflicts, None, None)
    if plain := _plain_outline(source[1:] + "\n", lines, found):
        return plain
    source, skipped = _without_plain_items(source[1:] + "\n")
    tokens = _parser().parse(source)
    for n, token in enumerate(tokens):
        if not token.map:
            continue
        span = range(token.map[0], min(token.map[1], len(lines)))
        if token.level >= MAX_NESTING - 2 and found.too_deep is None:
            found = found._replace(too_deep=span.start)
        if token.type == "fence":
            found.fenced.update(span)
            if token.level == 0 and not _is_closed(token, span):
                found = found._replace(unclosed=(span.start, token.markup))
        elif token.type == "list_item_open" and token.level == 1:
            starts = [span.start, *skipped.get(span.start, ()), span.stop]
            found.bullets.extend(trimmed(lines, range(*pair), hidden) for pair in pairwise(starts))
        elif token.level:
            continue
        elif token.type == "heading_open":
            title = " ".join(tokens[n + 1].content.replace("\ufdd0", "<").split())
            found.headings.append(Heading(int(token.tag[1]), title, span))
        elif token.type == "paragraph_open":
            found.paragraphs.append(span)
        elif token.type == "html_block":
            if "-->" not in token.content:
                found = found._replace(unclosed=(span.start, "-->"))
            elif token.content.rstrip().endswith("-->"):
                hidden.update(span)
    return found


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).disable(["inline", "text_join", "reference"])


def _plain_outline(source: str, lines: list[str], empty: Outline) -> Outline | None:
    """The outline of a file that has only headings, paragraphs, bullets and comments. None for any other.

    Most notes are like that, and importing the full parser takes as long as starting Python twice.
    """
    if "\0" in source or "\r" in source:
        return None
    found = empty._replace(headings=[], bullets=[], paragraphs=[], hidden=set(empty.hidden))
    at = line = 0
    while block := _PLAIN_BLOCK.match(source, at):
        span = range(line, line + block[0].count("\n"))
        at, line = block.end(), span.stop
        if block["heading"]:
            found.headings.append(Heading(len(block["heading"]), " ".join(block["title"].split()), span))
        elif block["bullet"]:
            found.bullets.append(trimmed(lines, span, empty.hidden))
        elif block["paragraph"]:
            found.paragraphs.append(span)
        elif block["comment"]:
            found.hidden.update(span)
    return found if at == len(source) else None


def _without_plain_items(source: str) -> tuple[str, dict[int, list[int]]]:
    """Blanks the inner items of each run of plain bullets, on which the parser would spend most of its time.

    The first item of a run shows whether it is a list or part of a fence, and the last shows where it ends.
    Also returns the lines at which the blanked items start, by the line of their run's first item.
    """
    pieces = re.split(r"(?m)^(?=[-*+] |#{1,6} )", source)
    plain = [bool(_PLAIN_ITEM.fullmatch(p)) and not any(mark in p for mark in _BLOCK_MARKS) for p in pieces]
    skipped: dict[int, list[int]] = {}
    line = first = 0
    for n, piece in enumerate(pieces):
        length = piece.count("\n")
        if n and plain[n - 1 : n + 2] == [True] * 3:
            skipped.setdefault(first, []).append(line)
            pieces[n] = "\n" * length
        else:
            first = line
            if plain[n] and len(own := piece.rstrip("\n").split("\n")) > 2:  # the same, for an item's lines
                pieces[n] = own[0] + "\n" * (len(own) - 1) + own[-1] + "\n" * (length - len(own) + 1)
        line += length
    return "".join(pieces), skipped


def _is_closed(fence: "Token", span: range) -> bool:
    return len(span) > fence.content.count("\n") + 1


def _real_conflicts(lines: list[str]) -> list[int]:
    """The lines of conflict markers, except those inside one code fence, which are only an example."""
    conflicts = conflict_lines(lines)
    for token in _parser().parse("\n".join(lines) + "\n") if conflicts else ():
        if token.type == "fence" and token.map and _is_closed(token, span := range(*token.map)):
            inside = [n for n in conflicts if n in span]
            if inside and lines[inside[0]][0] == "<" and lines[inside[-1]][0] == ">":
                conflicts = [n for n in conflicts if n not in inside]
    return conflicts


def fenced_lines(text: str) -> set[int]:
    """The numbers of the lines in code fences, counted from 0."""
    return outline([line.replace("\r", "") for line in text.split("\n")], 0).fenced


def trimmed(lines: list[str], span: range, hidden: set[int]) -> range:
    stop = span.stop
    while stop > span.start + 1 and (not lines[stop - 1].strip() or stop - 1 in hidden):
        stop -= 1
    return range(span.start, stop)


def conflict_lines(lines: list[str]) -> list[int]:
    """Git's conflict markers. A lone `=======` is a heading's underline, not one of them."""
    found: list[int] = []
    pending: list[int] = []
    for n, line in enumerate(lines):
        if line[:1] in "<|=>" and CONFLICT_MARKER.match(line) and (pending or line[0] == "<"):
            pending.append(n)
            if line[0] == ">":
                found, pending = found + pending, []
    return found + pending[:1]


def _view_lines(lines: list[str]) -> list[int]:
    """The tables that the original skill generates from its task and topic files."""
    found: list[int] = []
    begin = None
    for n, line in enumerate(lines):
        if "yamem:" in line and (marker := _VIEW_MARKER.match(line)):
            if marker[1] == "end" and begin is not None:
                found += range(begin, n + 1)
            begin = n if marker[1] == "begin" else None
    return found
