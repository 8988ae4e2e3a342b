"""A tool for a model: its schema, read from a function's signature, and the check of a call against it."""

import inspect
from collections.abc import Callable
from enum import EnumType, StrEnum
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from yamem.budget import clip
from yamem.errors import YamemError

OUTPUT_BYTES = 9500
Schema = dict[str, Any]
_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str, "integer": int, "boolean": bool, "object": dict, "array": (list, str),
}  # fmt: skip


class Tool(NamedTuple):
    name: str
    description: str
    #: A name that ends in `!` is required.
    arguments: dict[str, Schema]
    #: Takes what the tool works on, then the arguments by name.
    run: Callable[..., str]
    read_only: bool = False
    #: It may overwrite or remove what is there, so a client may ask before it runs.
    destructive: bool = False

    @property
    def schema(self) -> Schema:
        return {
            "type": "object",
            "properties": {name.rstrip("!"): schema for name, schema in self.arguments.items()},
            "required": [name[:-1] for name in self.arguments if name.endswith("!")],
            "additionalProperties": False,
        }

    def checked(self, given: object) -> dict[str, Any]:
        """The arguments, or an error that tells the model how to call again."""
        if not isinstance(given, dict):
            raise YamemError(f"Call {self.name} again with a JSON object of arguments.")
        given = {name: value for name, value in given.items() if value is not None}
        known = self.schema["properties"]
        faults = [f"`{name}` is missing" for name in self.schema["required"] if name not in given]
        for name, value in given.items():
            if name not in known:
                faults.append(f"there is no `{name}`")
            elif not isinstance(value, _TYPES[known[name]["type"]]):
                faults.append(f"`{name}` must be of type {known[name]['type']}")
            elif isinstance(value, list) and not all(isinstance(item, str) for item in value):
                faults.append(f"`{name}` must hold strings")
            elif value not in known[name].get("enum", [value]):
                faults.append(f"`{name}` must be one of {', '.join(known[name]['enum'])}")
        if faults:
            raise YamemError(
                f"Call {self.name} again: {'; '.join(faults)}. It takes: {', '.join(known) or 'nothing'}."
            )
        return given

    def call(self, target: object, given: object) -> str:
        return clip(self.run(target, **self.checked(given)), OUTPUT_BYTES)


def tool(function: Callable[..., str], *, read_only: bool = False, destructive: bool = False) -> Tool:
    """The tool that runs `function`, under its name and with its docstring as the description.

    The first parameter is what the tool works on, and is not shown to the model. A parameter with no
    default is required, and `Annotated[str, "…"]` describes one.
    """
    _, *parameters = inspect.signature(function, eval_str=True).parameters.values()
    arguments = {
        one.name + "!" * (one.default is one.empty): _schema_of(one.annotation) for one in parameters
    }
    description = " ".join((function.__doc__ or "").split())
    return Tool(function.__name__.strip("_"), description, arguments, function, read_only, destructive)


def _schema_of(annotation: Any) -> Schema:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _schema_of(inner[0]) | {"description": inner[1]}
    if type(None) in inner:
        return _schema_of(inner[0])
    if origin is Literal or isinstance(annotation, EnumType | type(StrEnum)):
        return {"type": "string", "enum": [str(value) for value in inner or annotation]}
    if origin is list:
        return {"type": "array", "items": _schema_of(inner[0])}
    return {"type": {str: "string", int: "integer", bool: "boolean", dict: "object"}[origin or annotation]}
