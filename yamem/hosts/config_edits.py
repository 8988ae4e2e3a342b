"""Putting our lines into other programs' files, and taking exactly those out again.

Every edit is worked out on texts before the first file is written. Lines end in `\\n`, and an empty text
stands for no file. A file that cannot be edited safely raises a ValueError or a TOMLKitError that says why.
"""

import contextlib
import re
from collections.abc import Callable, Collection, Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from yamem.errors import YamemError
from yamem.hosts import jsonc
from yamem.hosts.call import Json
from yamem.hosts.host import BEGIN, END, Block, Edit, SettingsEdit, WholeFile
from yamem.hosts.jsonc import KeyPath
from yamem.store import files

_BLOCK = re.compile(rf"{BEGIN}.*?{END}\n?", re.S)
#: The key of our MCP server. Its table is added and removed as a whole, never merged.
_SERVER = "yamem"
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def applied(edit: Edit, text: str) -> str:
    match edit:
        case WholeFile():
            if text and "yamem" not in text:
                raise ValueError("it is somebody else's file")
            return edit.text
        case Block():
            return text if edit.unless and re.search(edit.unless, text) else _with_block(text, edit.text)
        case SettingsEdit():
            for path, value in missing(edit, text):
                text = _add_toml(text, path, value) if _is_toml(edit) else _add_json(text, path, value)
            return text


def reverted(edit: Edit, text: str, users_own: Collection[KeyPath]) -> str:
    """`users_own` is what `already_there` found before the edit was applied. Those values stay."""
    match edit:
        case WholeFile():
            return "" if "yamem" in text else text
        case Block():
            return re.sub(rf"(?s)(?:\n(?={BEGIN}.*{END}\n?\Z))?{_BLOCK.pattern}", "", text)
        case SettingsEdit():
            paths, _ = _ours(_read(edit, text), edit.values, (), users_own)
            # From the end, so that the positions in a list stay valid.
            new = reduce(_remove_toml if _is_toml(edit) else jsonc.remove, reversed(paths), text)
            return "" if paths and () not in users_own and new.strip() in ("", "{}") else new


def missing(edit: SettingsEdit, text: str) -> list[tuple[KeyPath, Any]]:
    """Where each value that the file lacks would go, and the value."""
    return list(_missing(_read(edit, text), edit.values, ()))


def already_there(edit: SettingsEdit, text: str) -> list[KeyPath]:
    """What a file has before `install` that `uninstall` would otherwise mistake for ours.

    The path to an item of a list ends in the item itself, because its position may change.
    """
    return list(_already_there(_read(edit, text), edit.values, ())) if text.strip() else []


def hooks_in(value: object) -> list[str]:
    """The commands like `yamem hook claude start` anywhere in a setting."""
    return re.findall(r"yamem hook \w+ \w+", str(value))


def _with_block(text: str, content: str) -> str:
    block = f"{BEGIN}\n{content.strip()}\n{END}\n"
    if text.count(BEGIN) != len(_BLOCK.findall(text)) or text.count(BEGIN) != text.count(END):
        raise ValueError(f"{BEGIN} and {END} do not come in a pair")
    if BEGIN in text:
        return _BLOCK.sub(lambda _: block, text, count=1)
    return f"{text}\n{block}" if text else block


# Which values to add or remove


def _missing(found: object, ours: Json, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """A hook that is there counts as it is, even if the user changed it: Codex trusts it by its hash."""
    if not isinstance(found, dict):
        raise ValueError(
            f"`{path[-1]}` is not a table of settings" if path else "it is not a table of settings"
        )
    for key, value in ours.items():
        if key not in found:
            yield (*path, key), value
        elif isinstance(value, dict) and key != _SERVER:
            yield from _missing(found[key], value, (*path, key))
        elif isinstance(value, list):
            if not isinstance(found[key], list):
                raise ValueError(f"`{key}` is not a list")
            hooks = set(hooks_in(found[key]))
            new = [item for item in value if item not in found[key] and not hooks & set(hooks_in(item))]
            yield from (((*path, key, n), item) for n, item in enumerate(new, len(found[key])))


def _already_there(found: object, ours: object, path: KeyPath) -> Iterator[KeyPath]:
    if found in ({}, []) or path[-1:] == (_SERVER,):
        yield path
    elif isinstance(found, dict) and isinstance(ours, dict):
        for key in filter(found.__contains__, ours):
            yield from _already_there(found[key], ours[key], (*path, key))
    elif isinstance(found, list) and isinstance(ours, list):
        yield from ((*path, item) for item in ours if isinstance(item, str) and item in found)


def _ours(
    found: object, ours: object, path: KeyPath, users_own: Collection[KeyPath]
) -> tuple[list[KeyPath], bool]:
    """The paths to remove inside `found`, and whether that leaves nothing of the user's in it."""
    if path[-1:] == (_SERVER,):
        return [], path not in users_own
    inside: dict[str | int, tuple[list[KeyPath], bool]] = {}
    if isinstance(found, dict) and isinstance(ours, dict):
        inside = {key: _ours(found[key], ours.get(key), (*path, key), users_own) for key in found}
        # A format's `version` goes only with everything else.
        if "version" in ours and all(goes for key, (_, goes) in inside.items() if key != "version"):
            inside |= {"version": ([], True)} if "version" in found else {}
    elif isinstance(found, list) and isinstance(ours, list):
        for n, item in enumerate(found):
            if isinstance(item, str):
                inside[n] = [], item in ours and (*path, item) not in users_own
            elif isinstance(item, dict) and isinstance(item.get("hooks"), list):
                # The user may have put a hook of their own into our group.
                inside[n] = _ours(item["hooks"], [], (*path, n, "hooks"), users_own)
            else:
                inside[n] = [], bool(hooks_in(item))
    paths = [one for key, (some, goes) in inside.items() for one in ([(*path, key)] if goes else some)]
    return paths, bool(inside) and all(goes for _, goes in inside.values()) and path not in users_own


# The two formats


def _is_toml(edit: SettingsEdit) -> bool:
    return edit.path.endswith(".toml")


def _read(edit: SettingsEdit, text: str) -> object:
    if _is_toml(edit):
        return tomlkit.parse(text).unwrap()
    return {} if jsonc.is_blank(text) else jsonc.loads(text)


def _add_json(text: str, path: KeyPath, value: object) -> str:
    return jsonc.add(f"{text}\n{{}}\n".lstrip() if jsonc.is_blank(text) else text, path, value)


def _add_toml(text: str, path: KeyPath, value: object) -> str:
    document: Any = tomlkit.parse(text)
    parent = reduce(getitem, path[:-1], document)
    if isinstance(parent, list):
        parent.append(value)
    else:
        parent[path[-1]] = value
    return tomlkit.dumps(document).rstrip("\n") + "\n"


def _remove_toml(text: str, path: KeyPath) -> str:
    document: Any = tomlkit.parse(text)
    del reduce(getitem, path[:-1], document)[path[-1]]
    return tomlkit.dumps(document).rstrip("\n") + "\n"


class ProjectFiles:
    """Paths are from the project's top. An empty text stands for no file."""

    def __init__(self, project: Path) -> None:
        self._top = project.resolve()
        self._planned: dict[Path, bytes] = {}

    def data(self, path: str) -> bytes:
        """A file's bytes with the edits so far."""
        file = (self._top / path).resolve()
        return self._planned[file] if file in self._planned else _on_disk(file)

    @contextlib.contextmanager
    def reading(self, path: str) -> Iterator[str]:
        """A file's text with `\\n` line ends. A failure to parse it in the block names the file."""
        data = self.data(path)
        try:
            text = data.decode("utf-8-sig")
            yield text.replace("\r\n", "\n") if _has_crlf(data) else text
        except (ValueError, TOMLKitError, RecursionError) as error:
            raise YamemError(f"{path} cannot be edited safely: {error}.") from error

    def edit(self, path: str, change: Callable[[str], str]) -> None:
        """Plan a change of a file's text. The file keeps its byte order mark and its line ends."""
        file, data = (self._top / path).resolve(), self.data(path)
        with self.reading(path) as text:
            if (new := change(text)) == text:
                return
            new = new.replace("\n", "\r\n") if _has_crlf(data) else new
            encoded = new.encode("utf-8-sig" if new and data.startswith(_BYTE_ORDER_MARK) else "utf-8")
        if not file.is_relative_to(self._top):
            raise YamemError(f"{path} is a link that leads out of the project.")
        self._planned[file] = encoded

    def write(self) -> Iterator[str]:
        """Write the files in the order of their first edit, and yield each path when it is done."""
        for file, data in self._planned.items():
            if data == _on_disk(file):
                continue
            path = file.relative_to(self._top).as_posix()
            if data:
                files.replace(file, data)
            else:
                files.remove(self._top, path)
            yield path


def _on_disk(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


def _has_crlf(data: bytes) -> bool:
    return b"\r\n" in data and data.count(b"\r\n") == data.count(b"\n")
