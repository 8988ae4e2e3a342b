"""What one request works with: its memory, its form and its language."""

from __future__ import annotations

import functools
import hashlib
import re
import tomllib
from pathlib import Path
from typing import cast

import flask

from yamem.errors import YamemError
from yamem.memory import Entry, Inspected, Memory

#: `recall` fits its hits into a number of bytes, for a model's sake. A page only limits their number.
NO_BUDGET = 10**8
GONE = "That entry has changed or gone since the page showed it."


def memory() -> Memory:
    return cast(Memory, flask.g.memory)


def posted(name: str) -> str:
    """A form's value. Browsers send each line end as CR LF."""
    return flask.request.form.get(name, "").replace("\r\n", "\n")


def fingerprint(text: str) -> str:
    """Forms send this of what they showed, so that nothing else is agreed to in its place."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def page_number() -> int:
    return max(flask.request.args.get("page", 1, type=int), 1)


def inspected(id: str) -> Inspected:
    """By exact id. The other verbs would take an id that is gone for words, and find another entry."""
    if found := memory().inspect(id).get(id):
        return found
    raise YamemError(GONE)


def acted_on(name: str = "id") -> Entry:
    return as_shown(posted(name))


def as_shown(seen: str) -> Entry:
    """The entry that a form names, with the `seen` filter, unless it has changed since the page drew it."""
    state, _, id = seen.partition(" ")
    if not id or memory().state_of(id) != state:
        raise YamemError(GONE)
    return inspected(id).entry


def language() -> str:
    """Russian if the memory is, or if the browser prefers it."""
    if "language" not in flask.g:
        wanted = (memory().store().settings.language, flask.request.accept_languages.best_match(["en", "ru"]))
        flask.g.language = "ru" if "ru" in wanted else "en"
    return str(flask.g.language)


@functools.cache
def _table(name: str) -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def translate(english: str) -> str:
    """One of the page's own phrases."""
    return _table("ru.toml").get(english, english) if language() == "ru" else english


def translate_message(english: str) -> str:
    """What another part of yamem has worded, with names and dates in it. An unknown message stays English."""
    for pattern, russian in _table("ru_messages.toml").items() if language() == "ru" else ():
        if found := re.fullmatch("(.*?)".join(map(re.escape, pattern.split("{}"))), english, re.DOTALL):
            return russian.format(*(_inner(value, pattern) for value in found.groups()))
    return translate(english)


def _inner(value: str, pattern: str) -> str:
    """Only these messages quote another one. In the rest, a value may be the user's own words."""
    return translate_message(value) if pattern.startswith(("Not verified", "Its evidence")) else value


def translate_error(english: str) -> str:
    told = translate_message(english)
    if told == english and language() == "ru":
        return " ".join([translate("That did not work. The reason:"), english])
    return told
