"""Searching the notes, and reading and changing one."""

from difflib import SequenceMatcher

import flask

from yamem.errors import YamemError
from yamem.memory import Entry, Role
from yamem.ui.actions import Done, action
from yamem.ui.current import GONE, NO_BUDGET, inspected, memory, page_number, posted, translate

routes = flask.Blueprint("notes", __name__)
PAGE_SIZE = 30
#: `recall` has no filter for authors, so the page looks for one among this many hits at a time.
AUTHOR_PAGE_SIZE = 500
EDITED_FIELDS = ("type", "tags", "scope", "due", "owner")


@routes.get("/notes")
def page() -> str:
    asked = flask.request.args
    author = asked.get("author", "").strip().casefold()
    found = memory().recall(
        asked.get("q", ""),
        scope=asked.get("scope") or "all",
        tags=asked.get("tag"),
        type=asked.get("type"),
        since=asked.get("since"),
        until=asked.get("until"),
        all="all" in asked,
        limit=AUTHOR_PAGE_SIZE if author else PAGE_SIZE,
        budget=NO_BUDGET,
        page=page_number(),
        # Unless the person looks for something, the diary would bury the notes. It has a view of its own.
        roles=() if asked.keys() - {"page"} else (Role.FACTS, Role.TOPIC),
    )
    hits = [e for e in found.hits if author in e.fields.get("by", e.fields.get("author", "")).casefold()]
    return flask.render_template("notes.html", hits=hits, more=found.omitted, number=page_number())


@routes.get("/notes/choices")
def choices() -> str:
    return flask.render_template("choices.html", in_use=memory().tags(scope="all"))


@routes.get("/entry")
def entry() -> str:
    id = flask.request.args.get("id", "")
    if not (found := memory().inspect(id).get(id)):
        flask.abort(404, GONE)
    steps = tuple(step.text for step in found.steps if step.text)  # they are shown apart, with their boxes
    first, *rest = found.entry.text.split("\n")
    prose = "\n".join([first, *(line for line in rest if not line.rstrip().endswith(steps))])
    return flask.render_template("entry.html", prose=prose, **found._asdict())


@routes.get("/entry/past")
def past() -> str:
    """Asked for after the entry is on the screen, because it takes git and a trial digest."""
    found = inspected(flask.request.args.get("id", "")).entry
    place = found.id if found.source else f"{found.path}:{found.line}"  # two entries may share an id
    versions = memory().versions(place) if found.source in ("", "personal") else []
    return flask.render_template("past.html", why=memory().why(place).details, versions=versions)


@routes.post("/notes/add")
@action
def add() -> Done:
    fields = {name: posted(name) for name in (*EDITED_FIELDS, "private") if posted(name)}
    return Done("Saved as a note.", memory().remember(posted("text"), fields=fields))


class _Conflict(Exception):
    """The entry is not what the person began to edit. `theirs` is what stands in its place."""

    def __init__(self, theirs: Entry | None) -> None:
        self.theirs = theirs


@routes.errorhandler(_Conflict)
def show_both(conflict: _Conflict) -> tuple[dict[str, str], int]:
    mine = {name: posted(name) for name in EDITED_FIELDS if posted(name) != posted(f"old_{name}")}
    kept = {name: posted(name) for name in (*EDITED_FIELDS, "private")}
    html = flask.render_template(
        "conflict.html", theirs=conflict.theirs, text=posted("text"), fields=mine, kept=kept
    )
    return {
        "message": translate("Not saved: the file changed while you were editing."),
        "conflict": html,
    }, 409


@routes.post("/entry/edit")
@action
def edit() -> Done:
    id, text, old_text = posted("id"), posted("text"), posted("old_text")
    fields = {name: posted(name) for name in EDITED_FIELDS if posted(name) != posted(f"old_{name}")}
    if not (found := memory().inspect(id).get(id)):
        raise _Conflict(_reworded(posted("place"), old_text))  # rewording an entry by hand gives it a new id
    now = found.entry
    if now.text != old_text or any(now.fields.get(name, "") != posted(f"old_{name}") for name in fields):
        raise _Conflict(now)
    if text == old_text:
        return Done("Saved.", memory().set(id, fields) if fields else now)
    return Done("Saved.", memory().set(id, fields, text=text, if_text=old_text))


def _reworded(place: str, old_text: str) -> Entry | None:
    """The entry at that `path:line`, unless it is only a neighbour that has moved there."""
    try:
        found = inspected(memory().why(place).details["entry"]["id"]).entry
    except YamemError:
        return None
    return found if SequenceMatcher(None, old_text.split(), found.text.split()).ratio() >= 0.4 else None


@routes.post("/entry/flag")
@action
def flag() -> Done:
    fields = {name: posted(name) for name in ("pin", "private") if name in flask.request.form}
    return Done("Saved.", memory().set(inspected(posted("id")).entry.id, fields))


@routes.post("/entry/verify")
@action
def verify() -> Done:
    fields = {"evidence": ""} if posted("without_evidence") else None
    return Done("Marked as checked today.", memory().verify(inspected(posted("id")).entry.id, fields))


@routes.post("/entry/forget")
@action
def forget() -> Done:
    return Done("Moved to the archive.", memory().forget(inspected(posted("id")).entry.id))
