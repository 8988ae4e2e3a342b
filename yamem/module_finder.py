"""A short cut by which a hook finds yamem's own modules.

A hook imports some eighty small modules, and Python's general search for each takes longer than running it.
Whatever is not a plain source file with current bytecode beside it is left to Python.
"""

import marshal
import os
import sys
from collections.abc import Sequence
from importlib._bootstrap_external import MAGIC_NUMBER  # `importlib.util` has it too, but is slow to load
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType


class _Loader(SourceFileLoader):
    code: CodeType

    def get_code(self, fullname: str) -> CodeType:
        return self.code


class Finder:
    """For `sys.meta_path`."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith("yamem.")):
            return None
        last = name.rpartition(".")[2]
        return _spec(name, path[0], last) or _spec(name, f"{path[0]}{os.sep}{last}", "__init__")


def _spec(name: str, folder: str, stem: str) -> ModuleSpec | None:
    source = f"{folder}{os.sep}{stem}.py"
    cached = os.sep.join([folder, "__pycache__", f"{stem}.{sys.implementation.cache_tag}.pyc"])
    try:
        stat = os.stat(source)
        with open(cached, "rb", buffering=0) as file:
            data = file.readall()
        # Bytecode begins with its format, its flags, and the time and size of its source (PEP 552).
        numbers = (0, int(stat.st_mtime), stat.st_size)
        if data[:16] != MAGIC_NUMBER + b"".join([number.to_bytes(4, "little") for number in numbers]):
            return None
        loader = _Loader(name, source)
        loader.code = marshal.loads(data[16:])
    except (OSError, ValueError, EOFError, OverflowError):
        return None
    spec = ModuleSpec(name, loader, origin=source)
    spec.has_location, spec.cached = True, cached
    spec.submodule_search_locations = [folder] if stem == "__init__" else None
    return spec
