"""Stand-ins for `typing` and `hashlib`, for the modules that hooks import.

A hook is a new process before and after every command, and most of its time goes into imports. Those two
modules, and the code that `typing.NamedTuple` compiles for each class, cost it as much as starting Python.
Type checkers see the real names.
"""

import sys
from operator import itemgetter

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "sha256"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from hashlib import sha256
    from typing import Any, NamedTuple
else:
    Any = object

    def sha256(data: bytes) -> object:
        """For short texts. Python's own code is slower than OpenSSL's, but OpenSSL is slow to load."""
        try:
            return __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256(data)
        except ImportError:  # a build that must use certified code leaves its own out
            return __import__("hashlib").sha256(data)

    class NamedTuple(tuple):
        _fields: tuple[str, ...] = ()

        def __init_subclass__(cls) -> None:
            if cls._fields:  # a subclass of a record adds only methods
                return
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            for n, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(n)))

        def __new__(cls, *values: object, **named: object) -> "NamedTuple":
            if named or len(values) != len(cls._fields):
                rest, known = cls._fields[len(values) :], cls._field_defaults | named
                values += tuple([known[name] for name in rest if name in known])
                if len(values) != len(cls._fields) or named.keys() - rest:
                    raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        def __getnewargs__(self) -> tuple[object, ...]:
            return tuple(self)

        def __repr__(self) -> str:
            return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"

        def _asdict(self) -> dict[str, object]:
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, **changes: object) -> "NamedTuple":
            values = list(map(changes.pop, self._fields, self))
            return type(self)(*values, **changes)  # what is left of `changes` is an error
