"""Settings: defaults, then the user's config, the memory's, and its overrides for a scope."""

import contextlib
import json
import os
import re
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Level, Problem
from yamem.store import files
from yamem.version import VERSION

FORMAT = 1
LANGUAGES = ("en", "ru")
CONFIG = "config.yaml"
#: These grant power, so a cloned project's config cannot set them. Each has its default.
GRANTING: dict[str, Any] = {
    "approved_urls": (), "semantic_model": "", "not_secrets": (), "auto_tidy": "", "auto_tidy_bytes": 200_000,
    "share_via": "",
}  # fmt: skip
USER_ONLY = (*GRANTING, "loop")
#: A project may lower these below the user's own setting, but not raise them.
_USER_LIMITS = ("capture", "history_days")
#: No focus changes these.
UNSCOPED = ("format", "home", "history_days", "allow", "include", "exclude")
#: The original skill's config, and its git-ignored overrides.
OLD_CONFIGS = ("yamem.config.yaml", "yamem.local.yaml")


class Settings(NamedTuple):
    format: int = FORMAT
    enable: bool = True
    language: str = "en"
    author: str = ""
    wake_budget: int = 9500
    recall_budget: int = 8000
    recall_limit: int = 10
    prompt_budget: int = 4000
    session_budget: int = 20000
    diary_days: int = 7
    warm_days: int = 30
    tidy_days: int = 7
    remind: bool = True
    careful: bool = False
    capture: bool = True
    history_days: int = 180
    commit: bool = False
    semantic: bool = False
    private_terms: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    #: The folder in which an older layout keeps the core files.
    home: str = "local"


class Unknown(NamedTuple):
    """A key that is none of yamem's settings. A note may declare it."""

    key: str
    value: Any
    scope: str
    problem: Problem


class Config(NamedTuple):
    settings: Settings
    #: Overrides by scope, and each bank's `url` and `author`.
    scopes: dict[str, dict[str, Any]]
    banks: dict[str, dict[str, str]]
    problems: list[Problem]
    #: What each file sets, in the order of reading: its name, a scope or nothing, and the values.
    layers: list[tuple[str, str, dict[str, Any]]]
    unknown: list[Unknown]
    #: From a cache, so it only tells a hook whether to start the job, which reads the user's file itself.
    may_auto_tidy: bool = False

    @property
    def is_doubtful(self) -> bool:
        """Whether a fault or a misspelled key may have cost it a setting that protects the user."""
        return any(problem.level is Level.ERROR for problem in self.problems) or any(
            get_close_matches(one.key, (*_USER_LIMITS, "scopes"), cutoff=0.8) for one in self.unknown
        )

    def for_scope(self, scope: str) -> Settings:
        settings = self.settings
        for name in self.overrides_for(scope):
            settings = settings._replace(**self.scopes[name])
        return settings

    def overrides_for(self, scope: str) -> list[str]:
        """The names in `scopes` that apply with this scope in focus."""
        focus = keys.dimensions(scope)
        named = (name for name in self.scopes if keys.dimensions(name).keys() <= focus.keys())
        return [name for name in named if keys.in_scope(name, focus)]


def user_folder() -> Path:
    base = os.environ.get("XDG_CONFIG_HOME") or (os.name == "nt" and os.environ.get("APPDATA"))
    return (Path(base) if base else Path.home() / ".config") / "yamem"


def user_config() -> dict[str, Any]:
    """The user's own file, never from a cache that a cloned project could have brought."""
    file = user_folder() / CONFIG
    loaded = _load(file.read_bytes()) if file.is_file() else {"data": {}}
    if "error" in loaded:
        raise YamemError(f"{file}:{loaded['line']}: {loaded['error']}. Correct the file.")
    return dict(loaded["data"])


def read_config(root: Path | None) -> Config:
    """With no memory, only the user's own settings."""
    config = Config(Settings(), {}, {}, [], [], [])
    user_file = user_folder() / CONFIG
    sources = {str(user_file): user_file.read_bytes()} if user_file.is_file() else {}
    for name in (*OLD_CONFIGS, CONFIG):
        try:
            if root and (found := files.read_bytes(root, name)) is not None:
                sources[name] = found
        except files.Unreadable as error:
            config.problems.append(Problem(name, 1, Level.ERROR, error.reason, error.remedy))
    values: dict[str, Any] = {}
    limits: dict[str, Any] = {}
    not_secrets = ()
    parsed = _cached(root, sources) if root else {name: _load(data) for name, data in sources.items()}
    for name, loaded in parsed.items():
        if "error" in loaded:
            remedy = "Correct it; until then only its simple lines apply, and no history is kept"
            config.problems.append(Problem(name, loaded["line"], Level.ERROR, loaded["error"], remedy))
            simple = re.findall(
                r"(?m)^(\w+): +(\w+)\s*(?:#.*)?$", sources[name].decode("utf-8-sig", "replace")
            )
            loaded = {"data": dict(simple)}
        data = translated(loaded["data"]) if name in OLD_CONFIGS else dict(loaded["data"])
        if name == str(user_file):
            with contextlib.suppress(ValueError):  # a list that cannot be read lets nothing through
                not_secrets = convert(data.get("not_secrets", []), ())
            config = config._replace(may_auto_tidy=bool(data.get("auto_tidy")))
            data = {key: value for key, value in data.items() if key not in USER_ONLY}
        reader = _Reader(name, sources[name].decode(errors="replace"), config.problems, config.unknown)
        for scope, overrides in reader.table(data, "scopes").items():
            config.layers.append((name, scope, typed := reader.typed(_respelled(overrides), scope)))
            own = {key: value for key, value in typed.items() if key not in UNSCOPED}
            _overlay(config.scopes.setdefault(scope, {}), own)
        for bank, details in reader.table(data, "banks").items():
            config.banks[bank] = {key: str(value) for key, value in details.items()}
        config.layers.append((name, "", typed := reader.typed(data)))
        _overlay(values, typed)
        if name == str(user_file):
            limits = {key: values[key] for key in _USER_LIMITS if key in values}
    if config.is_doubtful:
        values["capture"] = limits["capture"] = False
    for table in (values, *config.scopes.values()):
        table |= {key: min(table[key], limit) for key, limit in limits.items() if key in table}
    secrets.declare_harmless(not_secrets)
    return config._replace(settings=Settings(**values))


def _overlay(values: dict[str, Any], later: dict[str, Any]) -> None:
    """Lists add up, so that a project cannot take away the user's private terms."""
    for key, value in later.items():
        values[key] = values.get(key, ()) + value if isinstance(value, tuple) else value


def _cached(root: Path, sources: dict[str, bytes]) -> dict[str, dict[str, Any]]:
    """Parsed configs. Importing a YAML parser would cost a hook a third of its time."""
    key = sha256(repr((VERSION, sources)).encode()).hexdigest()
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, YamemError):
        return dict(json.loads(files.inside(root, ".local/settings.json").read_bytes())[key])
    loaded = {name: _load(data) for name, data in sources.items()}
    with contextlib.suppress(OSError, YamemError):
        cache = files.ignored_folder(root, ".local") / "settings.json"
        files.replace(cache, json.dumps({key: loaded}).encode())
    return loaded


def _load(data: bytes, tab_width: int = 4) -> dict[str, Any]:
    """A tab is as wide as most editors show it, unless only a narrower one makes the file valid."""
    from yamem.markdown import front_matter

    try:
        loaded = front_matter.load(data.decode("utf-8-sig").expandtabs(tab_width).replace("\xa0", " ")) or {}
    except UnicodeDecodeError:
        return {"error": "Not UTF-8 text", "line": 1}
    except front_matter.BadYaml as error:
        if b"\t" in data and tab_width > 2:
            return _load(data, 2)
        return {"error": f"Not valid YAML ({error})", "line": error.line}
    if not isinstance(loaded, dict):
        return {"error": "Expected `key: value` lines", "line": 1}
    return {"data": _respelled(loaded)}


def _respelled(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


class _Reader(NamedTuple):
    """Gives one file's text values their types, and reports those that have another."""

    path: str
    text: str
    problems: list[Problem]
    unknown: list[Unknown]

    def table(self, data: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
        table = data.pop(key, None) or {}
        if isinstance(table, dict) and all(isinstance(row or {}, dict) for row in table.values()):
            return {name: row or {} for name, row in table.items()}
        self.complain(key, Level.ERROR, "must map each name to its settings", "Correct it")
        return {}

    def typed(self, data: dict[str, Any], scope: str = "") -> dict[str, Any]:
        typed = {}
        for key, value in data.items():
            if key in USER_ONLY:
                remedy = f"Move it to {user_folder() / CONFIG}"
                self.complain(key, Level.WARNING, "grants power, so it is ignored here", remedy)
            elif key not in Settings._fields:
                self.complain(key, Level.WARNING, "is not a setting", "Check its spelling")
                self.unknown.append(Unknown(key, value, scope, self.problems[-1]))
            elif value != "":
                try:
                    typed[key] = typed_setting(key, value, Settings._field_defaults[key])
                except ValueError as error:
                    self.complain(key, Level.ERROR, str(error), "Until then its default applies")
        return typed

    def complain(self, key: str, level: Level, message: str, remedy: str) -> None:
        lines = enumerate(self.text.lower().replace("-", "_").splitlines(), 1)
        line = next((n for n, text in lines if text.lstrip().startswith(key)), 1)
        self.problems.append(Problem(self.path, line, level, f"`{key}` {message}", remedy))


def typed_setting(key: str, value: Any, default: object) -> Any:
    value = convert(value, default)
    if key == "language" and (value := value.lower()) not in LANGUAGES:
        raise ValueError(f"must be {' or '.join(LANGUAGES)}")
    if key in ("wake_budget", "recall_budget", "recall_limit") and not value:
        raise ValueError("must be above 0")
    return value


def convert(value: Any, default: object) -> Any:
    """A YAML value as the type of the setting's default."""
    if isinstance(default, tuple):
        members = keys.items(value) if isinstance(value, str) else value
        if isinstance(members, list) and all(isinstance(member, str) for member in members):
            return tuple(members)
        raise ValueError("must be a list of words")
    if not isinstance(value, str):
        raise ValueError("must be a single value")
    if isinstance(default, bool):
        if value.lower() not in keys.TRUE_WORDS | keys.FALSE_WORDS:
            raise ValueError("must be true or false")
        return keys.is_true(value)
    if isinstance(default, int):
        digits = "".join(value.replace("_", "").split())
        if not digits.isdecimal() or len(digits) > 12:
            raise ValueError("must be a whole number")
        return int(digits)
    return value


def translated(old: dict[str, Any]) -> dict[str, Any]:
    def nested(table: str, key: str) -> Any:
        return old[table].get(key) if isinstance(old.get(table), dict) else None

    tidies = keys.is_true(str(nested("optimization", "auto") or "true"))
    banks = [bank for bank in old.get("banks") or () if isinstance(bank, dict)]
    markers = [str(marker) for bank in banks for marker in bank.get("markers") or ()]
    new = {
        "enable": old.get("enable"),
        "home": str(nested("local", "path") or "").strip("./"),
        "commit": old.get("commit_on_update") or nested("local", "commit_on_update"),
        "diary_days": old.get("diary_read_days"),
        "tidy_days": nested("optimization", "interval_days") if tidies else "0",
        "private_terms": [term for marker in markers for term in marker.split("|")],
    }
    return {key: value for key, value in new.items() if value}
