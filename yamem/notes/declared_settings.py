"""Settings that a note declares with `type: setting`. Their values are only ever passed to `yamem run`."""

import re
from typing import Any

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import EntryType, Level, Problem
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.store.settings import USER_ONLY, Config, Settings, convert

#: With this in front, no setting can be PATH or another variable that a program obeys.
PREFIX = "YAMEM_SETTING_"
#: A teammate can edit a value, and some shells would run a part of one that has these.
SHELL_SIGNS, NO_SHELL_SIGNS = r"[;&|<>$`%\n]", "must have none of ; & | < > $ ` %"
_KINDS = {"number|int|integer|число": 0, "bool|boolean|flag|флаг": False, "text|str|string|текст|": ""}


def settings(book: Notebook) -> tuple[dict[str, Any], list[Problem]]:
    """Each default by name, and what is wrong with those that are left out."""
    found, problems = {}, []
    for entry in book.current(where.type(EntryType.SETTING)):
        name = entry.fields.get("name", "").lower().replace("-", "_")
        kinds = (
            empty
            for names, empty in _KINDS.items()
            if re.fullmatch(names, entry.fields.get("kind", "").lower())
        )
        try:
            if not re.fullmatch(r"[a-z][a-z\d_]*", name) or name in (
                *Settings._fields,
                *USER_ONLY,
                "scopes",
                "banks",
            ):
                raise ValueError("needs a `name` of its own, of letters, digits and `_`")
            if (empty := next(kinds, None)) is None:
                raise ValueError("needs a `kind` of number, flag or text")
            found[name] = typed(entry.fields.get("default", str(empty)), empty)
        except ValueError as error:
            problems.append(
                Problem(entry.path, entry.line, Level.WARNING, f"This setting {error}", "Correct it")
            )
    return found, problems


def typed(value: Any, default: object) -> Any:
    if isinstance(result := convert(value, default), str) and re.search(SHELL_SIGNS, result):
        raise ValueError(NO_SHELL_SIGNS)
    return result


def value_of(config: Config, name: str, default: object, scope: str) -> tuple[Any, str, str]:
    """The value, and the file and the scope that give it."""
    order = ["", *config.overrides_for(scope)]
    given = [one for one in config.unknown if one.key == name and one.scope in order]
    if not given:
        return default, "", ""
    last = sorted(given, key=lambda one: order.index(one.scope))[-1]
    try:
        return typed(last.value, default), last.problem.path, last.scope
    except ValueError as error:
        raise YamemError(f"{last.problem.path}:{last.problem.line}: `{name}` {error}.") from None


def environment(book: Notebook, scope: str) -> dict[str, str]:
    scope = keys.narrow(book.store.session.scope, scope)
    values = {
        name: value_of(book.store.config, name, one, scope)[0] for name, one in settings(book)[0].items()
    }
    return {
        PREFIX + name.upper(): str(v).lower() if isinstance(v, bool) else str(v) for name, v in values.items()
    }


def check_config(book: Notebook) -> None:
    """A config's key that a note declares is no unknown key. Its value's type is checked instead."""
    config, known = book.store.config, settings(book)[0]
    for one in (one for one in config.unknown if one.key in known):
        config.problems.remove(one.problem)
        try:
            typed(one.value, known[one.key])
        except ValueError as error:
            config.problems.append(
                one.problem._replace(level=Level.ERROR, message=f"`{one.key}` {error}", remedy="Correct it")
            )
