"""What a session is working on, and the names by which a scope is known."""

import re

from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.notes import keys
from yamem.notes.entry import Entry
from yamem.search.terms import sound, stems

Frame = dict[str, str]
#: As a scope, these lift the focus for one call.
EVERYWHERE = ("", "all", "none", "*")


def writing_scope(book: Notebook, given: str | None) -> str:
    """The focus, with the dimensions that are given replaced and their aliases spelled out."""
    if given is None:
        return book.store.session.scope
    if given.strip().lower() in EVERYWHERE:
        return ""
    return keys.narrow(book.store.session.scope, _as_pairs(book, given))


def _as_pairs(book: Notebook, given: str) -> str:
    return ", ".join(pair if "/" in pair else _spelled_out(book, pair) for pair in keys.items(given))


def reading_scope(book: Notebook, given: str | None) -> str:
    """As for writing, and with the scopes that `same-as` joins to it."""
    scope = writing_scope(book, given)
    asked = {pair.casefold() for pair in keys.items(scope)}
    joined = [
        _own_scope(entity)
        for group in (_groups(book) if scope else ())
        if any(_own_scope(entity).casefold() in asked for entity in group)
        for entity in group
    ]
    return ", ".join(keys.items(", ".join([scope, *joined])))


def _spelled_out(book: Notebook, name: str) -> str:
    if scope := scope_named_in(book, name):
        return scope
    pairs = _scopes_in_use(book)
    fitting = [pair for pair in pairs if _is_called(pair, name)]
    if len(fitting) != 1:
        known = f" In use: {', '.join((fitting or pairs)[:10])}." if pairs else ""
        raise YamemError(f"A scope is dimension/value, such as client/acme or env/prod.{known}")
    return fitting[0]


def _scopes_in_use(book: Notebook) -> list[str]:
    used = book.index.query("SELECT DISTINCT scope FROM entries WHERE scope != ''")
    return sorted({pair for (scope,) in used for pair in keys.items(scope)})


def _is_called(pair: str, name: str) -> bool:
    own, said = _forms(pair.rpartition("/")[2]), _forms(name)
    return len(own) == len(said) and all(map(set.intersection, own, said))


def likely_typos(book: Notebook, scope: str) -> list[str]:
    """A notice for each new scope that is a letter or two from one in use."""
    import difflib

    pairs = _scopes_in_use(book) if scope else []
    values = {pair.rpartition("/")[2].casefold(): pair for pair in pairs}
    return [
        f"{pair} is a new scope. Did you mean {values[near]}?"
        for pair in keys.items(scope)
        if pair.casefold() not in map(str.casefold, pairs)
        for near in difflib.get_close_matches(pair.rpartition("/")[2].casefold(), values, 1, 0.8)
    ]


def _own_scope(entity: Entry) -> str:
    return keys.items(entity.scope)[-1]


def _groups(book: Notebook) -> list[list[Entry]]:
    """Entities, with those that are the same in one list."""
    groups: list[list[Entry]] = []
    for entity in book.current("e.type = 'entity' AND e.scope != ''"):

        def is_same(other: Entry, entity: Entry = entity) -> bool:
            return (
                other.id in keys.items(entity.fields.get("same-as"))
                or entity.id in keys.items(other.fields.get("same-as"))
                or _own_scope(other) == _own_scope(entity)
            )

        same = [group for group in groups if any(map(is_same, group))]
        groups = [group for group in groups if group not in same]
        groups.append([*(member for group in same for member in group), entity])
    return groups


def _forms(text: str) -> list[set[str]]:
    """For each word, what it has in common with its other cases and its transliteration."""
    return [
        {*stems(word)[:1], word, *(["~" + spoken] if len(spoken := sound(word)) > 3 else [])}
        for word in re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", text.casefold().replace("ё", "е"))
    ]


def scope_named_in(book: Notebook, text: str) -> str:
    """The scopes of the entities that the text names, in each dimension of which it names just one."""
    groups = _groups(book)
    said = _forms(text) if groups else []

    def is_named(entity: Entry) -> bool:
        names = [*keys.items(entity.fields.get("aliases")), _own_scope(entity).rpartition("/")[2]]
        return any(
            all(form & said[at + n] for n, form in enumerate(name))
            for name in map(_forms, [*names, entity.title])
            for at in range(len(said) - len(name) + 1)
            if name
        )

    named = [found[0] for group in groups if (found := list(filter(is_named, group)))]
    scopes = [_own_scope(entity) for entity in named]
    kinds = [scope.partition("/")[0] for scope in scopes]
    return ", ".join(scope for scope, kind in zip(scopes, kinds, strict=True) if kinds.count(kind) == 1)


def push(book: Notebook, target: str) -> list[Frame]:
    """Focus on a scope, a task or a role."""
    pairs = keys.items(target)
    if pairs and all(re.fullmatch(r"[\w-]+/\S+", pair) and not pair.endswith(".md") for pair in pairs):
        frame = {"scope": ", ".join(pairs)}
    else:
        frame = _frame_for(book, target)
    return _keep(book, [*book.store.session.focus, frame])


def _frame_for(book: Notebook, target: str) -> Frame:
    if target.lower() in EVERYWHERE:
        return {"scope": ""}
    if len(target.split()) < 4 and not book.by_id(target):
        try:
            return {"scope": _as_pairs(book, target)}
        except YamemError:
            pass  # no scope has that name, but an entry may
    entry = book.find(target)
    if entry.type == "entity" and entry.scope:
        return {"scope": _own_scope(entry)}
    if entry.bank or not (entry.is_task or entry.type == "role"):
        raise YamemError("Focus on a scope such as client/acme, a task, or a `type: role` entry.")
    frame = {"task" if entry.is_task else "role": entry.id, "title": entry.title}
    return frame | ({"scope": entry.scope} if entry.scope else {})


def pop(book: Notebook) -> list[Frame]:
    if not book.store.session.focus:
        raise YamemError("This session has no focus to leave.")
    return _keep(book, book.store.session.focus[:-1])


def follow_prompt(book: Notebook, prompt: str) -> str:
    """Move the focus to the entity that a prompt names, and return its scope if it moved."""
    scope = scope_named_in(book, prompt)
    if set(keys.items(scope)) <= set(keys.items(reading_scope(book, None))):
        return ""
    stack = book.store.session.focus
    if stack and "by" in stack[-1]:
        stack, scope = stack[:-1], keys.narrow(stack[-1]["scope"], scope)
    book.store.record("focus", stack=[*stack, {"scope": scope, "by": "prompt"}])
    return book.store.session.scope


def _keep(book: Notebook, stack: list[Frame]) -> list[Frame]:
    if not book.store.record("focus", stack=stack):
        raise YamemError(f"Cannot keep a focus: {book.store.root / '.local'} is read-only.")
    return stack


def focused(book: Notebook, kind: str) -> Entry | None:
    """The task or the role that the session is focused on."""
    frames = (frame for frame in reversed(book.store.session.focus) if kind in frame)
    return book.by_id(frame[kind]) if (frame := next(frames, None)) else None


def describe(stack: list[Frame]) -> str:
    """The current focus first, and below it the work that it interrupted."""
    lines = []
    for frame in reversed(stack):
        entry = next(
            (f"{kind} {frame['title']} [{frame[kind]}]" for kind in ("task", "role") if kind in frame), ""
        )
        lines.append(" · ".join(filter(None, [entry, frame.get("scope")])) or "everything")
    return "\n  before that: ".join(lines) or "none"
