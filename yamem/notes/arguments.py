"""The arguments of the public verbs, checked and put into the forms that the other parts take."""

# The checks are imported late: they bring the patterns of secrets, which a read does not need.
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from yamem.budget import MAX_TEXT_BYTES
from yamem.errors import YamemError
from yamem.markdown import dates, keys
from yamem.markdown.fields import KEY
from yamem.markdown.keys import Fields
from yamem.markdown.raise_rules import RULE_EXAMPLES, read_rule
from yamem.markdown.typed_dates import FUTURE, PAST, given_date
from yamem.notes.notebook import Notebook
from yamem.notes.privacy import privacy_by_words
from yamem.notes.scopes import scope_of_note, writing_scope
from yamem.secrets import refuse_secrets

Given = Mapping[str, object] | None
Words = str | Iterable[str] | None
#: Fields that follow from something else, and what to do instead of setting them.
_DERIVED = {
    "stage": "It follows from outcomes: `yamem outcome ID ok`",
    "status": "Use `yamem task start`, `wait`, `done` or `drop`",
    "session": "It is whoever writes the entry",
    "text": "Use `--text`",
    "bank": "Use `yamem share`",
    "record": "It follows from outcomes: `yamem outcome ID ok`",
}
_AHEAD = ("due", "expires")


def as_words(given: Words) -> list[str]:
    return keys.items(given if isinstance(given, str) else ", ".join(given or ()))


def positive(name: str, number: int | None) -> int:
    if number is not None and number < 1:
        raise YamemError(f"The {name} must be 1 or more.")
    return number or 0


def as_date(book: Notebook, given: object, direction: int) -> str:
    """The day in ISO form, or nothing. If it was typed in another form, a notice says which day it is."""
    if not given:
        return ""
    day = given_date(str(given), book.store.today, direction)
    if not str(given).startswith(str(day)):
        book.notices.append(f'Read "{given}" as {day:%a} {day}.')
    return str(day)


def as_text(text: str, optional: bool = False) -> str:

    return "" if optional and not (text or "").strip() else given_text(text)


def as_fields(
    book: Notebook,
    fields: Given,
    tags: Words = None,
    scope: str | None = None,
    default_scope: bool = True,
    text: str = "",
) -> keys.Fields:
    """`text` is the note that the fields are for. Its words may take it out of the focus."""

    read_day = partial(as_date, book)
    own = given_fields(fields, read_day)
    for key, value in given_fields({"tags": as_words(tags), "scope": scope}, read_day).items():
        if value or (key == "scope" and scope is not None):
            keys.accumulate(own, key, value)
    if "scope" in own:
        own["scope"] = writing_scope(book, own["scope"])
    elif default_scope and book.store.session.scope:
        own["scope"] = scope_of_note(book, str(text)[:2000])
    return own if "private" in own or not text else own | privacy_by_words(book, str(text)[:2000])


def clean(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").strip()
    encoded = text.encode(errors="replace")
    if "\0" in text or encoded.decode() != text:
        raise YamemError("The text is not valid UTF-8. Convert it, or pass it in a UTF-8 terminal.")
    if len(encoded) > MAX_TEXT_BYTES:
        raise YamemError(f"The text is over {MAX_TEXT_BYTES:,} bytes. Save a summary and its path.")
    return text


def given_text(text: str) -> str:
    if not (text := clean(text)):
        raise YamemError("The text is empty, so there is nothing to save.")
    refuse_secrets(text)
    return text


def given_fields(fields: Given | None, read_day: Callable[[str, int], str]) -> Fields:
    """Fields as they will be written. An empty value stands for "none"."""
    checked: Fields = {}
    for name, value in (fields or {}).items():
        key = name.strip().lower()
        key = key.replace("_", "-") if key.replace("_", "-") in keys.KNOWN else key
        refuse_secrets(key)
        if not KEY.fullmatch(key):
            raise YamemError(f"{name!r} is no field name. Use a-z, digits, `-` and `_`.")
        text = _as_text(value)
        if (key, text) == ("stage", "retired") or (key == "retired" and keys.is_true(text)):
            key, text = "retired", "today"
        elif key == "retired" and text.lower() in keys.FALSE_WORDS:
            text = ""
        if key in _DERIVED:
            raise YamemError(f"`{key}` cannot be set. {_DERIVED[key]}.")
        refuse_secrets(f"{key}: {text}")
        if text and key in keys.DATES:
            text = read_day(text, FUTURE if key in _AHEAD else PAST)
        checked[key] = _normal(key, text) if text else ""
    return checked


def _as_text(value: object) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{key}: {_as_text(inner)}" for key, inner in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "\n".join(filter(None, map(_as_text, value)))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else clean(str(value))


def _normal(key: str, value: str) -> str:
    if key in keys.REPEATED:
        value = "\n".join(dict.fromkeys(filter(None, map(str.strip, value.split("\n")))))
    while key in keys.LISTS and value != (listed := ", ".join(keys.items(value))):
        value = listed
    if fault := fault_in(key, value):
        raise YamemError(f"Not saved: {fault[0]}. {fault[1]}.")
    return value


def fault_in(key: str, value: str) -> tuple[str, str] | None:
    """What is wrong with a field's value, and the remedy."""
    lowered = value.lower()
    if key in keys.DATES and value not in dates.BLANKS and not dates.read_date(value):
        return f"`{key}: {value}` is not a date that has one reading", "Write it as YYYY-MM-DD"
    if key == "ttl" and dates.read_days(value) is None:
        return f"`ttl: {value}` is not a length of time", "Write it as 7d, 2w, 6m or never"
    if key == "certainty" and lowered not in keys.CERTAINTIES:
        return f"`certainty: {value}` is unknown", f"Use one of {', '.join(keys.CERTAINTIES)}"
    if key in keys.FLAGS and lowered not in keys.TRUE_WORDS | keys.FALSE_WORDS:
        return f"`{key}: {value}` is neither true nor false", "Write true or false"
    if key == "id" and len(value.replace(",", " ").replace(";", " ").split()) != 1:
        return f"`id: {value}` is more than one word", "Use letters, digits and dashes"
    if key == "when" and not all(keys.split_trigger(x)[0] or keys.never_fires(x) for x in value.splitlines()):
        return (
            f"`when: {value}` is no trigger",
            "Write `command WORDS`, `path GLOB`, `prompt WORDS` or `stop`",
        )
    if key == "raise-if" and not all(map(read_rule, value.splitlines())):
        return f"`raise-if: {value}` is no rule", f"Write one like {RULE_EXAMPLES}"
    if key == "weight" and keys.fraction(value) is None:
        return f"`weight: {value}` is not a number from 0 to 1", "Write it as 0.6"
    return None
