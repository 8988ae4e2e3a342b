"""Masks secrets in the history, also where a password that was recognised once is used with no cue."""

import re
from collections.abc import Callable
from hashlib import sha256

from yamem import secrets
from yamem.secrets import patterns
from yamem.store import history
from yamem.store.store import Store

#: For each secret, 32 bits of a hash. Far too many words share those for them to give the secret away.
_MARKS = "masked.txt"
_WORD = r"""[^\s"'`=:,;()|<>]{4,}"""


def masker_for(store: Store, session: str, text: str, is_path: bool) -> Callable[[str], str]:
    """A function that hides the secrets of `text` in any piece of it."""
    values = secrets.secret_values(text)
    known = set(history.text_of(store.history_folder / _MARKS).split())
    if new := {_mark(value, session) for value in values} - known:
        with history.private_file(store, _MARKS).open("a", encoding="utf-8") as file:
            file.write("".join(f"{mark}\n" for mark in new))
    words = set(re.findall(_WORD, text)) if known else set()
    # A password may be joined to a flag or a host, or end a sentence.
    forms = {form for word in words for form in (word, word.rstrip(".!?"), word[2:], word.rpartition("@")[0])}
    values |= {form for form in forms if _mark(form, session) in known}
    return secrets.masker_of(values) if is_path else secrets.wary_masker(text, values)


def _mark(value: str, session: str) -> str:
    """A plain word or a hash may have been taken for a secret by mistake, so it counts in one session."""
    is_ordinary = value.isalpha() or bool(patterns.NAME_OR_HASH.regex.fullmatch(value))
    return sha256(f"{session * is_ordinary} {value}".encode(errors="replace")).hexdigest()[:8]
