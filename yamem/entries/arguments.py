"""The arguments of the public verbs, in the forms that the other parts take."""

# The checks are imported late: they bring the patterns of secrets, which a read does not need.
from collections.abc import Iterable, Mapping
from functools import partial

from yamem.entries.notebook import Notebook
from yamem.entries.privacy import privacy_by_words
from yamem.entries.scopes import scope_of_note, writing_scope
from yamem.errors import YamemError
from yamem.markdown import keys

Given = Mapping[str, object] | None
Words = str | Iterable[str] | None


def as_words(given: Words) -> list[str]:
    return keys.items(given if isinstance(given, str) else ", ".join(given or ()))


def positive(name: str, number: int | None) -> int:
    if number is not None and number < 1:
        raise YamemError(f"The {name} must be 1 or more.")
    return number or 0


def as_date(book: Notebook, given: object, direction: int) -> str:
    """The day in ISO form, or nothing. If it was typed in another form, a notice says which day it is."""
    from yamem.markdown.typed_dates import given_date

    if not given:
        return ""
    day = given_date(str(given), book.store.today, direction)
    if not str(given).startswith(str(day)):
        book.notices.append(f'Read "{given}" as {day:%a} {day}.')
    return str(day)


def as_text(text: str, optional: bool = False) -> str:
    from yamem.entries.validation import given_text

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
    from yamem.entries.validation import given_fields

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
