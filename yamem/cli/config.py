"""config get, set, add, unset and list."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

import click

from yamem.cli.common import Group, emit, memory, say
from yamem.memory import Memory

if TYPE_CHECKING:
    from yamem.memory import ConfigFile, Setting

_user_option = click.option("--user", is_flag=True, help="Your own config, for all projects.")
_scope_option = click.option("--scope", help="The overrides for these dimension/value pairs.")


@click.group(cls=Group)
def config() -> None:
    """Read and change settings."""


def _open(user: bool, key: str = "") -> ConfigFile:
    file = Memory.user_config() if user else memory().config()
    with contextlib.suppress(ModuleNotFoundError):  # the loop may have been deleted, and its settings with it
        from yamem.loop.settings import dotted_defaults, read_settings

        file.declared |= dotted_defaults()
        if key not in file.declared and (tool := key.removeprefix("loop.tools.")) != key:
            from yamem.loop.permissions import refuse_unknown  # it needs the extra `loop`

            refuse_unknown([tool], read_settings())
            file.declared |= dotted_defaults(tool)
    click.get_current_context().call_on_close(lambda: say(*file.notices))
    return file


def _value(setting: Setting, separator: str = ", ") -> str:
    value = setting["value"]
    if isinstance(value, list):
        return separator.join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _source(setting: Setting) -> str:
    return " and ".join(setting["sources"]) + (f", for {setting['scope']}" if setting["scope"] else "")


def _line(setting: Setting) -> str:
    return f"{setting['key']}: {_value(setting)}".rstrip() + f"  ({_source(setting)})"


@config.command()
@click.argument("key")
@_user_option
@_scope_option
def get(key: str, scope: str | None, user: bool) -> None:
    """Print a setting's value, and say where it comes from."""
    setting = _open(user, key).get(key, scope=scope)
    emit(setting, _value(setting, "\n"))
    say(f"Source: {_source(setting)}")


@config.command("set")
@click.argument("key")
@click.argument("value", nargs=-1, required=True)
@_user_option
@_scope_option
def set_value(key: str, value: tuple[str, ...], scope: str | None, user: bool) -> None:
    """Change a setting. A list takes one VALUE for each member."""
    setting = _open(user, key).set(key, value, scope=scope or "")
    emit(setting, _line(setting))


@config.command()
@click.argument("key")
@click.argument("value", nargs=-1, required=True)
@_user_option
def add(key: str, value: tuple[str, ...], user: bool) -> None:
    """Add members to a list, and keep those that it has."""
    setting = _open(user).add(key, value)
    emit(setting, _line(setting))


@config.command()
@click.argument("key")
@_user_option
@_scope_option
def unset(key: str, scope: str | None, user: bool) -> None:
    """Remove a setting, and print what applies instead."""
    setting = _open(user).unset(key, scope=scope or "")
    emit(setting, _line(setting) if setting else "")


@config.command("list")
@_user_option
@_scope_option
def list_settings(scope: str | None, user: bool) -> None:
    """Print every setting with its source."""
    settings = _open(user).list(scope=scope)
    emit(settings, "\n".join(map(_line, settings)))
