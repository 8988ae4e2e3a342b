"""One setting changed in a config file's bytes, and proof that nothing else in it changed."""

import codecs
import contextlib
from typing import Any

import yaml

from yamem.errors import YamemError
from yamem.markdown import front_matter, keys
from yamem.markdown.yaml_values import Written, as_parsed, set_value


def respelled(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def edited(name: str, data: bytes, scope: str, key: str, value: Any) -> tuple[bytes, Any]:
    """The new bytes of the file `name`, and the value that it had or None. A `value` of None removes it."""
    path = ["scopes", scope, key] if scope else key.split(".")

    def spelling(depth: int, word: str) -> str:
        if scope and depth == 1:
            return repr(sorted((part, sorted(values)) for part, values in keys.dimensions(word).items()))
        return respelled(word)

    def leaves(node: Any, above: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
        if not isinstance(node, dict):
            return {above: node}
        inner = {spelling(len(above), word): child for word, child in node.items()}
        return {
            at: leaf for word, child in inner.items() for at, leaf in leaves(child, (*above, word)).items()
        }

    text, content = _parsed(name, data)
    target = tuple(spelling(depth, word) for depth, word in enumerate(path))
    before = leaves(content)
    # An empty table above the key is filled or removed. Any other value there would be lost.
    others = {at: leaf for at, leaf in before.items() if at != target and (leaf or at != target[: len(at)])}
    as_read = list(value) if isinstance(value, tuple) else shown(value)
    if before.get(target) == (None if value is None else as_read):
        return data, before.get(target)
    with contextlib.suppress(front_matter.BadYaml, yaml.YAMLError, ValueError, RecursionError):
        text = set_value(text, path, _written(value), spelling)
        if leaves(front_matter.load(as_parsed(text)) or {}) == others | (
            {} if value is None else {target: as_read}
        ):
            mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
            return mark + text.encode(), before.get(target)
    raise YamemError(f"`{key}` cannot be changed in {name} without changing something else. Edit it by hand.")


def _parsed(name: str, data: bytes) -> tuple[str, dict[str, Any]]:
    remedy = "Nothing was changed. Correct the file first."
    try:
        text = data.decode("utf-8-sig")
        content = front_matter.load(as_parsed(text)) or {}
    except UnicodeDecodeError:
        raise YamemError(f"{name}: Not UTF-8 text. {remedy}") from None
    except front_matter.BadYaml as error:
        raise YamemError(f"{name}:{error.line}: Not valid YAML ({error}). {remedy}") from None
    if not isinstance(content, dict):
        raise YamemError(f"{name}: Expected `key: value` lines. {remedy}")
    return text, content


def _written(value: Any) -> Written | None:
    if isinstance(value, tuple):
        return [front_matter.scalar(member) for member in value]
    if isinstance(value, str):
        return front_matter.scalar(value)
    return None if value is None else shown(value)
