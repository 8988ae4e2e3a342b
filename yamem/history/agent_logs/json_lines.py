"""Reads JSON of any length in little memory. A value of an unexpected shape counts as empty."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

Json = dict[str, Any]
#: Called with the number of bytes that have just been read.
Advance = Callable[[int], None]
PIECE_BYTES = 64_000
#: A record that is longer even without the middles of its strings is skipped.
MOST_BYTES = 4_000_000


def rows_of(file: Path, advance: Advance = lambda _: None) -> Iterator[Json]:
    """A line that is no JSON object comes as an empty one."""
    with file.open("rb") as log:
        while log.peek(1):
            yield parsed(_pieces_of_line(log, advance))


def last_lines(file: str, most_bytes: int) -> list[bytes]:
    """The end of a log that a host has named to a hook. The first line may be cut."""
    try:
        with open(file, "rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - most_bytes, 0))
            return log.read().splitlines()
    except OSError:
        return []


def _pieces_of_line(log: BinaryIO, advance: Advance) -> Iterator[bytes]:
    while piece := log.readline(PIECE_BYTES):
        advance(len(piece))
        yield piece
        if piece.endswith(b"\n"):
            return


def parsed(pieces: Iterable[bytes]) -> Json:
    """One object, without the middles of very long strings. The history keeps only a text's ends anyway."""
    kept, held, is_in_string = bytearray(), b"", False
    for piece in _with_whole_escapes(pieces):
        if len(kept) > MOST_BYTES:
            continue
        if len(piece) < PIECE_BYTES // 2 or b'"' in piece.replace(b"\\\\", b"").replace(b'\\"', b""):
            kept += held + piece
            held, is_in_string = b"", False
        elif is_in_string:
            held = piece  # of the pieces inside one string, only the first and the last are kept
        else:
            kept += piece
            is_in_string = True
    try:
        return table(json.loads(kept.decode(errors="replace")))
    except (ValueError, RecursionError):
        return {}


def _with_whole_escapes(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut so that no escape such as `\\n` is split.

    A piece from the middle of a string can then be left out without breaking the JSON.
    """
    rest = b""
    for piece in pieces:
        piece, rest = rest + piece, b""
        if len(piece) >= PIECE_BYTES and (last := piece.rfind(b"\\", -6)) >= 0:
            backslashes_before = last - len(piece[:last].rstrip(b"\\"))
            cut = last - backslashes_before % 2
            piece, rest = piece[:cut], piece[cut:]
        yield piece
    yield rest


def table(value: object, *path: str) -> Json:
    """The object under these keys, or an empty one."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(value: object) -> str:
    """A string, or the texts of a list of blocks, without characters that cannot be stored."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode().replace("\0", "")
    return "\n".join(text(block["text"]) for block in tables(value) if isinstance(block.get("text"), str))
