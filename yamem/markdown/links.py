"""Markdown and wiki links in a text, outside code."""

import posixpath
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote

_LINK = re.compile(
    r"(?P<code>^[ \t>]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)"
    r"|<!--(?s:.*?)(?:-->|\Z)|(?<!`)(?P<ticks>`{1,3})[^`\n].{0,500}?(?P=ticks)"
    # Code that was typed without backticks: `rows[0](x)` and the shell's `[[ -f x ]]`.
    r"|(?<=\w)\[[^\[\]\n]*\]\([^()\n./]*\)|\[\[ [^\[\]\n]* \]\])"
    r"|\[\[(?P<wiki>[^\[\]\n|#]+)(?:#[^\[\]\n|]*)?(?:\|(?P<label>[^\[\]\n]*))?\]\]"
    r"|(?<=\]\()(?P<target><[^<>\n]+>|(?:[^()\s<>]|\([^()\s<>]*\))+)(?=(?: \"[^\"\n]*\")?\))",
    re.M,
)


def find_links(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each link to a file: its line from 1, its target, and whether it is a wiki link."""
    line, seen = 1, 0
    for link in _LINK.finditer(text):
        line, seen = line + text.count("\n", seen, link.start()), link.start()
        if link["wiki"]:
            yield line, link["wiki"].strip(), True
        elif target := _file_of(link["target"]):
            yield line, target, False


def _file_of(target: str | None) -> str:
    """The path in a link's target, without `?query` and `#anchor`. Empty if it is no relative path."""
    target = re.sub(r"\\([_()*\[\] ])", r"\1", (target or "").strip("<>"))
    if re.match(r"(?![\w.-]+\.\w+:\d)[A-Za-z][\w+.-]*:|[/~$]|www\.|\{|\\\\", target):
        return ""
    return unquote(re.split("[?#]", target)[0])


def resolve(source: str, target: str) -> str:
    """Where a relative link in the file `source` points."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def relative(source: str, path: str) -> str:
    """The link from the file `source` to `path`."""
    deep = "/_" * 64  # relpath would drop a `..` that climbs above the root
    link = posixpath.relpath(f"{deep}/{path}", f"{deep}/{posixpath.dirname(source)}")
    return re.sub(r"[ ()%#]", lambda character: quote(character[0]), link)


def rewrite(
    text: str, file_link: Callable[[str], str], wiki_link: Callable[[str], str | None] | None = None
) -> str:
    """Give links new targets. A wiki link that gets one becomes a Markdown link."""

    def replace(link: re.Match[str]) -> str:
        if link["wiki"] and wiki_link and (found := wiki_link(link["wiki"].strip())):
            return f"[{link['label'] or link['wiki']}]({found})"
        if target := _file_of(link["target"]):
            return file_link(target) + re.sub("^[^?#]*", "", link["target"].strip("<>"))
        return link[0]

    return _LINK.sub(replace, text)


def rebase(text: str, old: str, new: str) -> str:
    """Keep the links of a text working when it moves from the file `old` to `new`."""
    if posixpath.dirname(old) == posixpath.dirname(new):
        return text
    return rewrite(text, lambda target: relative(new, resolve(old, target)))


def fold(name: str) -> str:
    """A name without letter case, spaces and punctuation, which a wiki link may spell differently."""
    return re.sub(r"[\W_]+", "", name.casefold())


def wiki_target(name: str, titles: dict[str, list[str]]) -> str | None:
    """The file that `[[name]]` means.

    It tries the exact file name, then the file name in any spelling, then each file's other names in
    `titles`.
    """

    stem = posixpath.basename(name).removesuffix(".md")
    stems = {path: posixpath.basename(path).removesuffix(".md") for path in titles}
    candidates = (
        (path for path in titles if stems[path] == stem),
        (path for path in titles if fold(stems[path]) == fold(stem)),
        (path for path, names in titles.items() if fold(name) in map(fold, filter(None, names))),
    )
    return next((path for group in candidates for path in group), None)


def index_line(source: str, text: str) -> tuple[str, str]:
    """The file that a line of an index links to, and what the line says of it. Both are empty for a note."""
    line = re.fullmatch(r"\W*\[[^\[\]]*\]\(([^()\n]+\.md)\)[*_]*[ :—–-]*(.*)", text, re.S)
    target = _file_of(line[1]) if line else ""
    return (resolve(source, target), line[2]) if line and target else ("", "")
