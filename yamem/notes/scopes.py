"""The scope of a read or a write, its names, and the focus that a session takes it from."""

import difflib
import re
from collections.abc import Callable, Iterable

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Entry, EntryType
from yamem.notes.notebook import Notebook
from yamem.search import queries, rank, where
from yamem.search.terms import sound, stems
from yamem.store.sessions import Event

#: As a scope, these lift the focus for one call.
EVERYWHERE = ("", "all", "none", "*")

#: A scope in one of these is known by its name even if no entity describes it.
_CLIENT_DIMENSIONS = ("client", "customer", "клиент", "заказчик")
_FOR_ALL_CLIENTS = (
    r"(?i)\b(?:(?:all|every|any|each) (?:our )?(?:client|customer)|(?:все[хм]?|любо\w+|кажд\w+) клиент)"
)
Frame = dict[str, str]


def writing_scope(book: Notebook, given: str | None) -> str:
    """The focus, with the dimensions that are given replaced and their aliases spelled out."""
    if given is None:
        return book.store.session.scope
    if given.strip().lower() in EVERYWHERE:
        return ""
    return keys.narrow(book.store.session.scope, as_pairs(book, given))


def as_pairs(book: Notebook, given: str) -> str:
    return ", ".join(pair if "/" in pair else _spelled_out(book, pair) for pair in keys.items(given))


def reading_scope(book: Notebook, given: str | None) -> str:
    """As for writing, and with the scopes that `same-as` joins to it."""
    scope = writing_scope(book, given)
    asked = {pair.casefold() for pair in keys.items(scope)}
    joined = [
        own_scope(entity)
        for group in (_groups(book) if scope else ())
        if any(own_scope(entity).casefold() in asked for entity in group)
        for entity in group
    ]
    return ", ".join(keys.items(", ".join([scope, *joined])))


def _spelled_out(book: Notebook, name: str) -> str:
    if scope := scope_named_in(book, name):
        return scope
    pairs = queries.scopes_in_use(book.index)
    fitting = [pair for pair in pairs if _is_called(pair, name)]
    if len(fitting) != 1:
        known = f" In use: {', '.join((fitting or pairs)[:10])}." if pairs else ""
        raise YamemError(f"A scope is dimension/value, such as client/acme or env/prod.{known}")
    return fitting[0]


def _is_called(pair: str, name: str) -> bool:
    own, said = _forms(pair.rpartition("/")[2]), _forms(name)
    return len(own) == len(said) and all(map(set.intersection, own, said))


def likely_typos(book: Notebook, scope: str) -> list[str]:
    """A notice for each new scope that is a letter or two from one in use."""
    pairs = queries.scopes_in_use(book.index) if scope else []
    values = {pair.rpartition("/")[2].casefold(): pair for pair in pairs}
    return [
        f"{pair} is a new scope. Did you mean {values[near]}?"
        for pair in keys.items(scope)
        if pair.casefold() not in map(str.casefold, pairs)
        for near in difflib.get_close_matches(pair.rpartition("/")[2].casefold(), values, 1, 0.8)
    ]


def own_scope(entity: Entry) -> str:
    return keys.items(entity.scope)[-1]


def _groups(book: Notebook) -> list[list[Entry]]:
    """Entities, with those that are the same in one list."""
    groups: list[list[Entry]] = []
    for entity in book.current(where.type(EntryType.ENTITY) & where.SCOPED):

        def is_same(other: Entry, entity: Entry = entity) -> bool:
            return (
                other.id in keys.items(entity.fields.get("same-as"))
                or entity.id in keys.items(other.fields.get("same-as"))
                or own_scope(other) == own_scope(entity)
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


def name_finder(book: Notebook, dimensions: Iterable[str] = ()) -> Callable[[str], list[str]]:
    """A function that gives the scopes which a text names.

    It knows entities by their names and aliases. Clients, and scopes in `dimensions`, need no entity.
    """
    groups = [[(own_scope(one), _names_of(one)) for one in group] for group in _groups(book)]
    described = {scope.casefold() for group in groups for scope, _ in group}
    groups += (
        [(pair, [pair.rpartition("/")[2]])]
        for pair in queries.scopes_in_use(book.index, where.OWN)
        if pair.casefold() not in described
        and pair.casefold().partition("/")[0] in {*_CLIENT_DIMENSIONS, *dimensions}
    )

    def named_in(text: str) -> list[str]:
        said = _forms(text) if groups else []
        found = ([scope for scope, names in group if _has_name(said, names)] for group in groups)
        return [scopes[0] for scopes in found if scopes]

    return named_in


def _names_of(entity: Entry) -> list[str]:
    return [*keys.items(entity.fields.get("aliases")), own_scope(entity).rpartition("/")[2], entity.title]


def _has_name(said: list[set[str]], names: list[str]) -> bool:
    return any(
        all(form & said[at + n] for n, form in enumerate(name))
        for name in map(_forms, names)
        for at in range(len(said) - len(name) + 1)
        if name
    )


def scope_named_in(book: Notebook, text: str) -> str:
    """The known clients and other entities that the text names, in each dimension of which it names one."""
    scopes = name_finder(book)(text)
    kinds = [scope.partition("/")[0] for scope in scopes]
    return ", ".join(scope for scope, kind in zip(scopes, kinds, strict=True) if kinds.count(kind) == 1)


def clients_resembled(book: Notebook, text: str) -> dict[str, str]:
    """The clients whose name has the consonants of a word in the text, each with that word.

    That is what is left of a name in another script and case: «Медлайна» for `client/medline`.
    """
    pairs = queries.scopes_in_use(book.index, where.OWN)
    clients = [pair for pair in pairs if pair.casefold().partition("/")[0] in _CLIENT_DIMENSIONS]
    names = re.findall(r"\w+", text[:2000]) if clients else []
    # A short skeleton fits many ordinary words, so it counts only in a word that is written as a name.
    said = {
        _consonants(word): word for word in names if len(_consonants(word)) >= (3 if word.istitle() else 4)
    }
    return {pair: said[own] for pair in clients if (own := _consonants(pair.rpartition("/")[2])) in said}


def _consonants(word: str) -> str:
    return re.sub(r"[aeiou\W_]", "", sound(word.casefold()))


def is_spelled_so_under(book: Notebook, client: str, word: str) -> bool:
    """Whether this client's notes have the word, and no others do."""
    within = book.visible()._replace(unasked=True)
    having = rank.load(book.index, [hit.row for hit in rank.rank(book.index, word, within, 20) if hit.words])
    return bool(having) and all(client in keys.items(entry.scope) for entry in having.values())


def scope_of_query(book: Notebook, query: str) -> str | None:
    """The clients that a query names. None if it names none, so that the focus applies."""
    named = ", ".join(name_finder(book)(query)) if query else ""
    if named and not set(keys.items(named)) <= set(keys.items(reading_scope(book, None))):
        book.notices.append(
            f"The query names {named}, so others are left out. `--scope all` looks everywhere."
        )
        return named
    return None


def scope_of_note(book: Notebook, text: str) -> str:
    """The focus, unless the note's words put it elsewhere. The writer is told if they do or might."""
    focus, joined = book.store.session.scope, reading_scope(book, None).casefold()
    focused = keys.dimensions(focus).keys()
    named = [pair for pair in name_finder(book, focused)(text) if keys.dimensions(pair).keys() & focused]
    others = [pair for pair in named if pair.casefold() not in keys.items(joined)]
    if not named and re.search(_FOR_ALL_CLIENTS, text):
        scope = ""
    elif len(named) == len(others) == 1:
        scope = keys.narrow(focus, others[0])
    else:
        if others:  # filing it under both would show each client's matters to the other
            book.notices.append(
                f"It also names {', '.join(others)}, but stays under the focus. `--scope` overrules that."
            )
        return focus
    where_to = f"under {scope}" if scope else "for all"
    book.notices.append(
        f"By its words it is filed {where_to}, not under the focus {focus}. `--scope` overrules that."
    )
    return scope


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
            return {"scope": as_pairs(book, target)}
        except YamemError:
            pass  # no scope has that name, but an entry may
    if book.holder_of(target) is not book:
        raise YamemError("That entry is outside this project's memory, and a focus holds only within it.")
    entry = book.find(target)
    if entry.type == EntryType.ENTITY and entry.scope:
        return {"scope": own_scope(entry)}
    if entry.bank or not (entry.is_task or entry.type == EntryType.ROLE):
        raise YamemError("Focus on a scope such as client/acme, a task, or a `type: role` entry.")
    frame = {"task" if entry.is_task else "role": entry.id, "title": entry.title}
    return frame | ({"scope": entry.scope} if entry.scope else {})


def pop(book: Notebook) -> list[Frame]:
    if not book.store.session.focus:
        raise YamemError("This session has no focus to leave.")
    return _keep(book, book.store.session.focus[:-1])


def follow_prompt(book: Notebook, prompt: str) -> str:
    """Move the focus to the entity that a prompt names. Returns what the agent should know of that."""
    say, focused = book.store.say, set(keys.items(reading_scope(book, None)))
    scope = scope_named_in(book, prompt)
    resembled = {} if scope else clients_resembled(book, prompt)
    confirmed = [client for client, word in resembled.items() if is_spelled_so_under(book, client, word)]
    scope = confirmed[0] if len(confirmed) == 1 else scope
    if set(keys.items(scope)) <= focused:
        others = sorted({*name_finder(book)(prompt), *resembled} - focused) if focused else []
        form = "yamem: this may be about {}, whose notes are out of focus. If so: `yamem focus push SCOPE`."
        return say(form, ", ".join(others)) if others else ""
    stack = book.store.session.focus
    if stack and "by" in stack[-1]:
        stack, scope = stack[:-1], keys.narrow(stack[-1]["scope"], scope)
    book.store.record(Event.FOCUS, stack=[*stack, {"scope": scope, "by": "prompt"}])
    return say("yamem: the focus is now {} (`yamem focus pop` goes back).", book.store.session.scope)


def _keep(book: Notebook, stack: list[Frame]) -> list[Frame]:
    if not book.store.record(Event.FOCUS, stack=stack):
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
