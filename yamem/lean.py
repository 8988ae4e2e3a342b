"""Stand-ins for the standard names that would slow a hook down. Type checkers see the real ones.

A hook is a new process before and after every command, and most of its time goes into imports. Loading
`typing` and `hashlib`, and building some fifty named tuples and enums, would add more than Python's own
start takes. Each stand-in has only what yamem and its callers use. Most other modules use the real
names.
"""

import sys
from collections.abc import Iterable, Iterator
from operator import itemgetter

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "StrEnum", "sha256"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from enum import StrEnum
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
            if cls._fields:  # a subclass of a named tuple adds only methods
                return
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            for n, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(n)))

        def __new__(cls, *values: object, **named: object) -> "NamedTuple":
            if named or len(values) != len(cls._fields):
                rest, known = cls._fields[len(values) :], cls._field_defaults | named
                values += tuple([known[name] for name in rest if name in known])
                if len(values) != len(cls._fields) or (named and named.keys() - rest):
                    raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        def __getnewargs__(self) -> tuple[object, ...]:
            return tuple(self)

        def __repr__(self) -> str:
            return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"

        @classmethod
        def _make(cls, values: Iterable[object]) -> "NamedTuple":
            return cls(*values)

        def _asdict(self) -> dict[str, object]:
            """With enums as plain strings, because a YAML writer refuses any other."""
            values = (value.value if isinstance(value, StrEnum) else value for value in self)
            return dict(zip(self._fields, values, strict=True))

        def _replace(self, **changes: object) -> "NamedTuple":
            values = list(map(changes.pop, self._fields, self))
            return type(self)(*values, **changes)  # whatever is left in `changes` is an error

        __replace__ = _replace

    class _EnumType(type):
        def __iter__(cls) -> Iterator["StrEnum"]:
            return iter(cls._by_value.values())

    class StrEnum(str, metaclass=_EnumType):
        def __init_subclass__(cls) -> None:
            cls._by_value = {}
            for name in [name for name in vars(cls) if name.isupper()]:
                member = str.__new__(cls, value := vars(cls)[name])
                member.name, member.value, cls._by_value[value] = name, value, member
                setattr(cls, name, member)

        def __new__(cls, value: str) -> "StrEnum":
            if value not in cls._by_value:
                raise ValueError(f"{value!r} is not a valid {cls.__name__}")
            return cls._by_value[value]

        def __reduce_ex__(self, protocol: int) -> tuple[type, tuple[str]]:
            return type(self), (self.value,)
