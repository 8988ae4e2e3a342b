"""What the hooks tell an agent unasked: a few notes for a prompt, an action or a failure, or silence."""

# Most calls end in silence, so what only an answer needs is imported late.
from collections.abc import Callable

from yamem.budget import size
from yamem.entries.notebook import Notebook
from yamem.learning import triggers
from yamem.markdown import keys
from yamem.session.delivery import Cause, Offer, deliver
from yamem.store.sessions import Event
from yamem.store.usage import record_use

MOST_NAMING = 3
_HEADING = "yamem: notes from earlier sessions that may bear on this. The user's words win."
_ACTION_HEADING = "yamem: earlier sessions left this about the action that you are taking."
_FAILURE_HEADING = "yamem: earlier sessions met an error like this one."
_CAREFUL_HEADING = (
    "yamem stopped this once: it relies on a doubtful note, and this scope is careful. Check the note "
    "(`yamem run ID`, if it has a `check`), then `yamem verify ID` or supersede it, and try again."
)
_STOP_HEADING = "yamem: this session has edits that nothing has checked. Before you finish:"
_GUARD_HEADING = (
    "yamem stopped this once, so that you read the note below. If it is still right, run it again."
)


def for_prompt(book: Notebook, prompt: str) -> str:
    from yamem.entries import focus
    from yamem.session.prompt_notes import MOST_ENTRIES, notes_for

    moved = focus.follow_prompt(book, prompt)
    lead = f"yamem: the focus is now {moved} (`yamem focus pop` goes back)." if moved else ""
    offers = _triggered(book, prompt=prompt) + _from_all(book, lambda one: notes_for(one, prompt))
    unseen = [offer for offer in offers if offer.key not in book.store.session.shown][: MOST_ENTRIES + 1]
    return "\n".join(filter(None, [lead, deliver(book, unseen, _HEADING, Event.SHOWN, size(lead) + 1)]))


def for_action(book: Notebook, command: str, paths: list[str], edits: bool) -> str:
    """What was learned about a command, or about files that are read or, if `edits`, changed."""
    from yamem.session.named_notes import notes_naming

    triggered = _triggered(book, command=command, paths=paths)
    naming = _from_all(book, lambda one: notes_naming(one, command, paths if edits else []))
    record_use(book.store, {offer.entry.id for offer in triggered + naming})
    # Only the best few count, so that running the command again does not dredge up ever weaker matches.
    return deliver(book, triggered + naming[:MOST_NAMING], _ACTION_HEADING, Event.FIRED)


def for_failure(book: Notebook, command: str, output: str, failed: bool | None) -> str:
    """What was learned about this error. `failed` is None where the host does not say."""
    from yamem.session.cures import cures_for

    cures = _from_all(book, lambda one: cures_for(one, command, output, failed))
    record_use(book.store, {offer.entry.id for offer in cures})
    return deliver(book, cures, _FAILURE_HEADING, Event.CURED)


def for_unchecked_edits(book: Notebook) -> str:
    """The entries with `when: stop`."""
    found = _from_all(
        book, lambda one: [Offer(e, Cause.TRIGGER) for e in triggers.matching(one, stopping=True)]
    )
    return deliver(book, found, _STOP_HEADING, Event.FIRED)


def objection(book: Notebook, command: str, paths: list[str] | None) -> str:
    """The reason to refuse an action this once. `paths` is None if it only reads files."""
    found = [offer.entry for offer in _triggered(book, command=command, paths=paths)]
    if found:
        from yamem.learning import skills

        skills.annotate(book, found)
    guards = [
        entry
        for entry in found
        if keys.is_true(entry.fields.get("guard"))
        and entry.id not in book.store.session.guarded
        and "SUSPENDED" not in entry.labels
    ]
    heading, config = _GUARD_HEADING, book.store.config
    is_careful = config.settings.careful or any(one.get("careful") for one in config.scopes.values())
    if is_careful and command and not guards and paths is not None:
        from yamem.session.careful import doubtful_notes

        guards = [e for e in doubtful_notes(book, command, found) if e.id not in book.store.session.guarded]
        heading = _CAREFUL_HEADING
    # A refusal that cannot be noted would be repeated for ever.
    if not guards or not book.store.record(Event.GUARDED, ids=[entry.id for entry in guards]):
        return ""
    return deliver(book, [Offer(entry, Cause.GUARD) for entry in guards], heading, Event.FIRED)


def _from_all(book: Notebook, find: Callable[[Notebook], list[Offer]]) -> list[Offer]:
    """From the project's memory first, and then from each that is read beside it."""
    found = [offer for one in (book, *book.beside) for offer in find(one)]
    if not any(offer.entry.side for offer in found):
        return found
    from yamem.entries.precedence import usable

    kept = usable(book, [offer.entry for offer in found])
    return [offer for offer in found if offer.entry in kept]


def _triggered(
    book: Notebook, prompt: str = "", command: str = "", paths: list[str] | None = None
) -> list[Offer]:
    return _from_all(
        book,
        lambda one: [Offer(entry, Cause.TRIGGER) for entry in triggers.matching(one, prompt, command, paths)],
    )
