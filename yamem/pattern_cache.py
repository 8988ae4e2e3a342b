"""Keeps yamem's longest regular expressions compiled on the disk, as Python keeps its bytecode.

`re` compiles in pure Python. The cue lists that read one Russian prompt would take a hook longer than
Python's own start. `re` has no public way to save its work, so this calls the steps of `re.compile` itself.
"""

import _sre  # type: ignore[import-not-found]
import contextlib
import marshal
import os
import re
import sys
import zlib
from functools import cache

from yamem.lean import Any


@cache
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. The source is written to the disk, so it must never hold a user's text."""
    key = f"{sys.version} {flags:d} {source}"
    file = f"{__spec__.cached}.{zlib.crc32(key.encode()):08x}"
    with contextlib.suppress(Exception):  # not saved yet, or damaged
        with open(file, "rb") as saved:
            saved_key, arguments = marshal.loads(saved.read())
        if saved_key == key:
            pattern: re.Pattern[str] = _sre.compile(*arguments)
            return pattern
    pattern = re.compile(source, flags)
    with contextlib.suppress(Exception):  # the disk is full, or a later Python has other steps
        arguments = _engine_arguments(source, flags) if os.access(os.path.dirname(file), os.W_OK) else ()
        if arguments and _sre.compile(*arguments) == pattern:
            # Two hooks may write at once, but the same bytes. A reader rejects a file that is cut short.
            with open(file, "wb") as new:
                new.write(marshal.dumps((key, arguments)))
    return pattern


def _engine_arguments(source: str, flags: int) -> tuple[Any, ...]:
    steps: Any = re
    tree = steps._parser.parse(source, flags)
    code, groups = list(map(int, steps._compiler._code(tree, flags))), tree.state.groupdict
    names = {number: name for name, number in groups.items()}
    by_number = tuple(map(names.get, range(tree.state.groups)))
    return source, int(flags | tree.state.flags), code, tree.state.groups - 1, groups, by_number
