"""Builds the sanitizer for a memory, with the private words that its config and its notes name."""

import re
from collections.abc import Iterable

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import EntryType
from yamem.notes.notebook import Notebook
from yamem.sanitizer import public, words
from yamem.sanitizer.sanitizer import Sanitizer
from yamem.search import queries, where
from yamem.store.repository import Repository
from yamem.store.settings import Config


def sanitizer_for(book: Notebook, more_terms: Iterable[str] = ()) -> Sanitizer:
    """Knows the config's terms, the scopes and entities, and the project's name, remotes and git authors."""
    terms: list[str] = []
    people = [name for name in Repository(book.store.project).author_names() if _is_personal(name)]
    for scope in queries.scopes_in_use(book.index, where.OWN):
        for dimension, values in keys.dimensions(scope).items():
            if dimension not in public.TECHNICAL_DIMENSIONS:
                named = values - public.TECHNICAL_VALUES
                terms += sorted(value for value in named if re.search(r"[^\W\d]{3}", value))
    for entity in book.index.entries(where.type(EntryType.ENTITY) & where.OWN):
        terms += keys.items(entity.fields.get("aliases"))
        if len(entity.title.split()) <= 3:
            terms.append(entity.title)
            if any(map(words.is_given_name, entity.title.split())):
                people.append(entity.title)
    # `buh_molzavod2_test` has only one word of a name, and the one that no dictionary has tells enough.
    own = [
        book.store.project.name,
        *Repository(book.store.project).remote_paths(),
        *(one for one in terms if one not in people),
    ]
    terms += (
        part for name in own for part in words.PART.findall(name) if len(part) > 4 and words.is_odd(part)
    )
    return configured_sanitizer(book.store.config, [*more_terms, *terms])._replace(people=tuple(people))


def _is_personal(author: str) -> bool:
    """Whether a git author is a person, unlike `root`, `Release Bot` or `dependabot[bot]`."""
    is_name = not words.is_plain(author) or any(map(words.is_given_name, author.split()))
    return is_name and not re.search(r"(?i)\bbot\b", author)


def configured_sanitizer(config: Config, terms: Iterable[str]) -> Sanitizer:
    if broken := [problem for problem in config.problems if problem.level == "error"]:
        raise YamemError(f"The private terms cannot be known while the config is broken: {broken[0]}")
    by_scope = (term for values in config.scopes.values() for term in values.get("private_terms", ()))
    all_terms = dict.fromkeys([*terms, *config.settings.private_terms, *by_scope])
    return Sanitizer(tuple(all_terms), config.settings.allow)
