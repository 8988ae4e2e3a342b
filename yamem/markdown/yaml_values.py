"""Setting or removing one value in a YAML file. Every comment stays, and other values keep their bytes."""

import bisect
import re
from collections.abc import Callable, Sequence

import yaml
from yaml import MappingNode, Node, SequenceNode

from yamem.markdown.front_matter import scalar

#: One value or a list's members, already written as YAML.
Written = str | list[str]
#: Takes a key's depth and the key, and returns the form in which keys are compared.
Spelling = Callable[[int, str], str]


def as_parsed(text: str) -> str:
    """Configs are read leniently: tabs and no-break spaces count as spaces."""
    return text.expandtabs(2).replace("\xa0", " ")


def set_value(text: str, path: Sequence[str], value: Written | None, spelling: Spelling) -> str:
    """`text` must be a valid mapping or empty. None removes the key, and the tables that this leaves empty.

    Anchors and explicit keys can defeat a splice, so the caller must read the result back.
    """
    newline = "\r\n" if "\r\n" in text else "\n"
    ending = newline if text and not text.endswith("\n") else ""
    source = _Source(text + ending, newline)
    steps = source.follow(path, spelling)
    if value is not None:
        edited = source.set(steps, path[len(steps) :], value)
    elif len(steps) < len(path):
        return text
    else:
        while len(steps) > 1 and len(steps[-1][0].value) == 1:
            steps.pop()
        edited = set_value(source.remove(*steps[-1]), path, None, spelling)  # a key may be there twice
    return edited.removesuffix(ending)


def _on_one_line(value: Written) -> str:
    return value if isinstance(value, str) else f"[{', '.join(value)}]"


def _is_block(node: Node | None) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


#: A table, and one key and value in it.
_Step = tuple[MappingNode, Node, Node]


class _Source:
    def __init__(self, text: str, newline: str) -> None:
        self.text, self.newline = text, newline
        self.root: Node | None = yaml.compose(as_parsed(text), yaml.BaseLoader)

    def follow(self, path: Sequence[str], spelling: Spelling) -> list[_Step]:
        """As much of the path as the file has. Of two equal keys, the later one counts."""
        steps: list[_Step] = []
        table = self.root
        for depth, name in enumerate(path):
            if not isinstance(table, MappingNode):
                break
            pairs = [pair for pair in table.value if spelling(depth, pair[0].value) == spelling(depth, name)]
            if not pairs:
                break
            key, value = pairs[-1]
            steps.append((table, key, value))
            table = value
        return steps

    def set(self, steps: list[_Step], missing: Sequence[str], value: Written) -> str:
        text, node = self.text, steps[-1][2] if steps else self.root
        names = [scalar(name) for name in missing]
        nested = "".join(f"{{{name}: " for name in names) + _on_one_line(value) + "}" * len(names)
        if missing and isinstance(node, MappingNode) and node.flow_style:
            at = self._end(node.value[-1][1]) if node.value else self._start(node) + 1
            return text[:at] + (", " if node.value else "") + nested[1:-1] + text[at:]
        if missing and not (steps and steps[-1][0].flow_style):
            return self._add_lines(steps, names, value)
        if isinstance(node, SequenceNode) and _is_block(node) and isinstance(value, list) and value:
            return self._set_members(node, value)
        _, key, node = steps[-1]
        start, end = self._start(node), self._end(node)
        if _is_block(node) or start == end:
            start, nested = text.index(":", self._end(key)) + 1, f" {nested}"
            end = max(start, end)
        line = self._line_start(self._start(key))
        kept = self._comments(start, end, self._margin(key))
        return text[:line] + kept + text[line:start] + nested + text[end:]

    def _add_lines(self, steps: list[_Step], names: list[str], value: Written) -> str:
        table = steps[-1][2] if steps else self.root
        if isinstance(table, MappingNode):
            at, margin = self._line_end(self._end(table)), self._margin(table.value[0][0])
        elif steps:  # a key with nothing under it
            at, margin = self._line_end(self._end(steps[-1][1])), self._margin(steps[-1][1]) + "  "
        else:
            at, margin = len(self.text), ""
        lines = self.newline.join(f"{margin}{'  ' * depth}{name}:" for depth, name in enumerate(names))
        return f"{self.text[:at]}{lines} {_on_one_line(value)}{self.newline}{self.text[at:]}"

    def _set_members(self, listed: SequenceNode, members: list[str]) -> str:
        """A list with a member on each line stays one, and members that remain keep their lines."""
        at, margin = self._line_start(self._start(listed)), self._margin(listed)
        pieces, left = [self.text[:at]], list(members)
        for member in listed.value:
            start, end = self._line_start(self._start(member)), self._line_end(self._end(member))
            stays = bool(left) and isinstance(member.value, str) and scalar(member.value) == left[0]
            pieces.append(
                self.text[at:end] if stays else self.text[at:start] + self._comments(start, end, margin)
            )
            at, left = end, left[1:] if stays else left
        return "".join([*pieces, *(f"{margin}- {member}{self.newline}" for member in left), self.text[at:]])

    def remove(self, table: MappingNode, key: Node, value: Node) -> str:
        text, start, end = self.text, self._start(key), self._end(value)
        if not table.flow_style:
            start, end = self._line_start(start), self._line_end(max(start, end))
            return text[:start] + self._comments(start, end, self._margin(key)) + text[end:]
        if comma := re.match(r"[ \t]*,[ \t]*", text[end:]):
            end += comma.end()
        elif comma := re.search(r",[ \t]*\Z", text[:start]):
            start = comma.start()
        line = self._line_start(start)
        return text[:line] + self._comments(start, end, "") + text[line:start] + text[end:]

    def _comments(self, start: int, end: int, margin: str) -> str:
        """The comments in a stretch that is about to be cut, each on a line of its own."""
        gaps, at = [], start
        for token in yaml.scan(as_parsed(self.text), yaml.BaseLoader):
            assert token.start_mark
            assert token.end_mark
            first, last = self._offset(token.start_mark.index), self._offset(token.end_mark.index)
            if start <= first < end:
                gaps.append(self.text[at:first])
                at = last
        comments = re.findall(r"#[^\r\n]*", "\n".join([*gaps, self.text[at:end]]))
        return "".join(margin + comment + self.newline for comment in comments)

    def _offset(self, parsed: int) -> int:
        """The parser's positions count a tab as up to two characters."""
        widths = range(len(self.text) + 1)
        return bisect.bisect_left(widths, parsed, key=lambda n: len(as_parsed(self.text[:n])))

    def _start(self, node: Node) -> int:
        return self._offset(node.start_mark.index)

    def _end(self, node: Node) -> int:
        """After its last character. The parser ends a block only where the next one begins."""
        while _is_block(node):
            node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
        return len(self.text[: self._offset(node.end_mark.index)].rstrip())

    def _line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        return self.text.find("\n", at) + 1 or len(self.text)

    def _margin(self, node: Node) -> str:
        line = self.text[self._line_start(self._start(node)) :]
        return line[: len(line) - len(line.lstrip(" \t\xa0"))]
