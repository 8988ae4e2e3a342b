"""`yamem config`: each setting with where its value comes from, and checked edits of a config file."""

import contextlib
import difflib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import Any, TypedDict

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.notes import declared_settings, scopes
from yamem.notes.arguments import clean
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.store import files
from yamem.store.sessions import Event
from yamem.store.settings import (
    CONFIG,
    GRANTING,
    UNSCOPED,
    USER_ONLY,
    Config,
    Settings,
    read_config,
    typed_setting,
    user_config,
    user_folder,
)
from yamem.upkeep import config_text

Value = bool | int | str | Sequence[str]
Edit = Callable[[bytes], bytes]
_DEFAULT = "default"
LOCK_SECONDS = 20


class Setting(TypedDict):
    key: str
    value: Value
    #: "default", or the file that gives the value. A list may be joined from several files.
    sources: list[str]
    #: The scope whose override gives the value, or nothing.
    scope: str


class ConfigFile(ABC):
    """Without a `scope`, reading follows the session's focus and writing is for all scopes."""

    name: str
    is_users: bool

    def __init__(self) -> None:
        #: Settings that a part above this one declares, with their defaults. A dot in a key nests it.
        self.declared: dict[str, Any] = {}
        #: What the last call has to tell, such as the value that it replaced.
        self.notices: list[str] = []

    @abstractmethod
    def _read(self, scope: str | None) -> tuple[Config, str]:
        """The config as it is on disk, and the scope spelled out."""

    @abstractmethod
    def _rewrite(self, edit: Edit) -> None: ...

    def _defaults(self) -> dict[str, Any]:
        """Every key that can be read and set. The type of its default is the type of its values."""
        return Settings._field_defaults | GRANTING | self.declared | self._of_notes()

    def get(self, key: str, *, scope: str | None = None) -> Setting:
        key, self.notices = self._known(key), []
        return self._resolved(key, *self._read(scope))

    def _of_notes(self) -> dict[str, Any]:
        """The settings that notes declare, with their defaults."""
        return {}

    def _resolved(self, key: str, config: Config, scope: str) -> Setting:
        if key not in self._of_notes():
            return _setting(key, self._defaults()[key], config, scope)
        value, file, under = declared_settings.value_of(config, key, self._of_notes()[key], scope)
        return Setting(key=key, value=value, sources=[file or _DEFAULT], scope=under)

    def set(self, key: str, value: Value, *, scope: str = "") -> Setting:
        """Returns the setting as it applies now. A list replaces the one in this file."""
        key, scope = self._known(key), self._read(scope)[1]
        self._refuse_misplaced(key, scope)
        typed = _typed(key, value, self._defaults()[key])
        if key in self._of_notes() and re.search(declared_settings.SHELL_SIGNS, str(typed)):
            raise YamemError(f"Not saved: `{key}` {declared_settings.NO_SHELL_SIGNS}.")
        now = self._change(key, scope, typed)
        if not isinstance(typed, tuple) and now["value"] != typed:
            self.notices.append(f"It is saved, but the value in {now['sources'][0]} still holds.")
        return now

    def add(self, key: str, value: Value) -> Setting:
        """Add members to a list in this file, and keep those that it has."""
        key = self._known(key)
        self._refuse_misplaced(key, "")
        if not isinstance(self._defaults()[key], tuple):
            raise YamemError(f"`{key}` is not a list. Use `yamem config set`.")
        members = _typed(key, value, ())

        def edit(data: bytes) -> bytes:
            old = config_text.edited(self.name, data, "", key, members)[1]
            try:
                joined = tuple(dict.fromkeys([*typed_setting(key, old or [], ()), *members]))
            except ValueError as error:
                raise YamemError(f"Not saved: `{key}` in {self.name} {error}.") from None
            return config_text.edited(self.name, data, "", key, joined)[0]

        self._rewrite(edit)
        return self.get(key, scope="")

    def unset(self, key: str, *, scope: str = "") -> Setting | None:
        """Returns the setting as it applies now, or None if the file had a key that is no setting."""
        key, scope = config_text.respelled(key), self._read(scope)[1]
        if key in self._defaults():
            return self._change(key, scope, None)

        def remove_stray(data: bytes) -> bytes:
            edited, old = config_text.edited(self.name, data, scope, key, None)
            if old is None or key in ("scopes", "banks", "loop"):
                self._known(key)
            return edited

        self.notices = []
        self._rewrite(remove_stray)
        return None

    def _change(self, key: str, scope: str, value: Any) -> Setting:
        told = []

        def edit(data: bytes) -> bytes:
            edited, old = config_text.edited(self.name, data, scope, key, value)
            if old is None and value is None:
                told.append(f"{self.name} does not set `{key}`{scope and f' for {scope}'}.")
            elif old and edited != data:
                told.append(secrets.mask(f"It was: {config_text.shown(old)}"))
            return edited

        self._rewrite(edit)
        now = self.get(key, scope=scope)
        self.notices += told
        return now

    def _known(self, key: str) -> str:
        # A declared key keeps its spelling, because it may hold the name of another program's tool.
        key, known = key if key in self.declared else config_text.respelled(key), self._defaults()
        if key in known:
            return key
        hints = {
            "scopes": "Set one scope's value with `--scope`.",
            "banks": "Use `yamem bank add` or `yamem bank remove`.",
            "loop": "Name one of its settings, as in `yamem config set --user loop.session_ticks 20`.",
        }
        close = difflib.get_close_matches(key, known, 1) or [name for name in known if key and key in name]
        hint = f"Did you mean `{close[0]}`?" if close else "`yamem config list` names them all."
        raise YamemError(secrets.mask(f"`{key}` is not a setting. {hints.get(key, hint)}"))

    def _refuse_misplaced(self, key: str, scope: str) -> None:
        if key == "format":
            raise YamemError("`format` says how the files are written, so only yamem changes it.")
        if _is_user_only(key) and (scope or not self.is_users):
            raise YamemError(
                f"`{key}` grants power, so only your own config has it. Use `--user`, and no scope."
            )
        if key == "home" and self.is_users:
            raise YamemError("`home` describes one memory's folders. Set it without `--user`.")
        if key in UNSCOPED and scope:
            raise YamemError(f"`{key}` holds for the whole memory. Set it without `--scope`.")

    def list(self, *, scope: str | None = None) -> Sequence[Setting]:
        """Every setting. Those with a dot in their key are many, and are listed only if they are set."""
        self.notices = []
        read = self._read(scope)
        found = (self._resolved(key, *read) for key in self._defaults())
        return [one for one in found if "." not in one["key"] or one["sources"] != [_DEFAULT]]


class MemoryConfig(ConfigFile):
    name, is_users = CONFIG, False

    def __init__(self, notebook: Callable[[], AbstractContextManager[Notebook]]) -> None:
        super().__init__()
        self._notebook = notebook
        self._noted: dict[str, Any] | None = None

    def _of_notes(self) -> dict[str, Any]:
        if self._noted is None:
            with self._notebook() as book:
                self._noted = declared_settings.settings(book)[0]
        return self._noted

    def _read(self, scope: str | None) -> tuple[Config, str]:
        with self._notebook() as book:
            scope = book.store.session.scope if scope is None else _scope(scope, book)
            return book.store.config, scope

    def _rewrite(self, edit: Edit) -> None:
        with self._notebook() as book, Transaction(book, "config") as tx:
            old = tx.read(CONFIG) or b""
            if (new := edit(old)) != old:
                tx.write(CONFIG, new)
        # `undo` goes to the memory that the session saved to last, and that is now this one.
        if new != old and book.store.session.last.get(Event.SAVED, {}).get("personal"):
            book.store.record_save()


class UserConfig(ConfigFile):
    is_users = True

    def __init__(self) -> None:
        super().__init__()
        self.name = str(user_folder() / CONFIG)

    def _read(self, scope: str | None) -> tuple[Config, str]:
        config = read_config(None)
        self.notices = [str(problem) for problem in config.problems]
        return config, _scope(scope or "", None)

    def _rewrite(self, edit: Edit) -> None:
        file = (user_folder() / CONFIG).resolve()  # a link into a dotfiles repository stays a link
        user_folder().mkdir(parents=True, exist_ok=True)
        with files.lock(user_folder() / ".lock", LOCK_SECONDS):
            old = file.read_bytes() if file.exists() else b""
            if (new := edit(old)) != old:
                files.replace(file, new)


def _is_user_only(key: str) -> bool:
    return key.partition(".")[0] in USER_ONLY


def _scope(given: str, book: Notebook | None) -> str:
    if clean(given).lower() in scopes.EVERYWHERE:
        return ""
    secrets.refuse_secrets(given)
    scope = scopes.as_pairs(book, given) if book else ", ".join(keys.items(given))
    if not scope or not all(all(pair.partition("/")) for pair in keys.items(scope)):
        raise YamemError("A scope is dimension/value, such as client/acme or env/prod.")
    return scope


def _typed(key: str, value: Value, default: Any) -> Any:
    given = [value] if isinstance(value, str | int) else value
    words = [" ".join(clean(config_text.shown(word)).split()) for word in given]
    for word in words:
        secrets.refuse_secrets(word)
    try:
        if isinstance(default, tuple):
            return tuple(dict.fromkeys(member for word in words for member in _members(word)))
        if words == [""]:
            raise ValueError(f"cannot be empty. To remove it, use `yamem config unset {key}`")
        if isinstance(default, StrEnum) and not set(words) <= set(type(default)):
            raise ValueError(f"must be one of {', '.join(type(default))}")
        return typed_setting(key, words[0] if len(words) == 1 else words, default)
    except ValueError as error:
        raise YamemError(f"Not saved: `{key}` {error}.") from None


def _members(word: str) -> list[str]:
    """`a, b` and `[a, b]` are two members, as in the file. The commas of a glob's `{a,b}` do not part it."""
    word = re.sub(r"^\[([^][]*)\]$", r"\1", word)
    return [member for part in re.split(r",(?![^{]*})", word) if (member := part.strip(" \"'"))]


def _setting(key: str, default: Any, config: Config, scope: str) -> Setting:
    if _is_user_only(key):
        value, givers = _granted(key, default)
    else:
        value = getattr(config.for_scope(scope), key)
        givers = _givers(key, value, config, scope)
    if isinstance(value, tuple):
        value = [secrets.mask(member) for member in value]
    return Setting(
        key=key,
        value=secrets.mask(str(value)) if isinstance(value, str) else value,
        sources=[file for file, _ in givers] or [_DEFAULT],
        scope=givers[0][1] if givers else "",
    )


def _givers(key: str, value: Any, config: Config, scope: str) -> list[tuple[str, str]]:
    """Each file that gives the value, with the scope under which it does."""
    latest = {name: (file, values) for file, name, values in config.layers if name}
    overrides = [(latest[name][0], name, latest[name][1]) for name in config.overrides_for(scope)]
    layers = [layer for layer in config.layers if not layer[1]] + overrides
    setting = [(file, name, values[key]) for file, name, values in layers if key in values]
    if isinstance(value, tuple) and not any(name for _, name, _ in setting):
        return [(file, "") for file, _, _ in setting]
    # The last one does not always win: a project cannot raise the user's limits.
    return [(file, name) for file, name, given in setting if given == value][-1:]


def _granted(key: str, default: Any) -> tuple[Any, list[tuple[str, str]]]:
    """A setting that only the user's own file can give. A broken file is already among the warnings."""
    with contextlib.suppress(YamemError, LookupError, TypeError, ValueError):
        value: Any = user_config()
        for name in key.split("."):
            value = value[name]
        return typed_setting(key, value, default), [(str(user_folder() / CONFIG), "")]
    return default, []
