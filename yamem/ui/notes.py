"""Searching the notes, and reading and changing one."""

import re
from difflib import SequenceMatcher
from typing import Any

import flask

from yamem.memory import Entry, Role
from yamem.ui.actions import Done, action, undo_key
from yamem.ui.current import GONE, NO_BUDGET, acted_on, inspected, memory, page_number, posted, translate

routes = flask.Blueprint("notes", __name__)
PAGE_SIZE = 30
#: `recall` has no filter for authors, so the page looks for one among this many hits at a time.
AUTHOR_PAGE_SIZE = 500
EDITED_FIELDS = ("type", "tags", "scope", "due", "owner", "every", "start", "after", "blocker", "priority")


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
    if asked.keys() == {"q"} and len(piece := asked["q"].strip()) > 1:
        # The ranker knows only whole words, and the last one may still be being typed.
        hits = list({e.id: e for e in (*hits, *memory().browse(piece=piece)[:PAGE_SIZE])}.values())
    return flask.render_template("notes.html", hits=hits, found=found, number=page_number())


@routes.get("/notes/choices")
def choices() -> str:
    topics = {topic.name: topic.notes for topic in memory().topics()}
    return flask.render_template("choices.html", in_use=memory().tags(scope="all") | {"topics": topics})


@routes.get("/entry")
def entry() -> flask.typing.ResponseReturnValue:
    id = flask.request.args.get("id", "")
    if not (found := memory().inspect(id).get(id)):
        if any(proposal.id == id for proposal in memory().inbox()):
            return flask.redirect(flask.url_for("needs_you.page"))
        if re.fullmatch(r"h[\da-f]{8}|[\da-f]{8}|[\da-f]{12}", id):
            return flask.redirect(flask.url_for("sessions.conversation", id=id))
        flask.abort(404, GONE)
    neighbours = [note.id for note in memory().browse(path=found.entry.path)]
    steps = tuple(step.text for step in found.steps if step.text)  # they are shown apart, with their boxes
    first, *rest = found.entry.text.split("\n")
    prose = "\n".join([first, *(line for line in rest if not line.rstrip().endswith(steps))])
    return flask.render_template("entry.html", prose=prose, neighbours=neighbours, **found._asdict())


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
    given: dict[str, Any] = {"topic": posted("topic"), "personal": bool(posted("personal"))}
    return Done("Saved as a note.", memory().remember(posted("text"), **given, fields=fields))


class _Conflict(Exception):
    """The entry is not what the person began to edit. `theirs` is what stands in its place."""

    def __init__(self, theirs: Entry | None) -> None:
        self.theirs = theirs


@routes.errorhandler(_Conflict)
def show_both(conflict: _Conflict) -> tuple[dict[str, str], int]:
    html = flask.render_template("conflict.html", theirs=conflict.theirs, fields=_edited_fields())
    message = translate("Not saved: the file changed while you were editing.")
    return {"message": message, "conflict": html, "undo": undo_key()}, 409


def _edited_fields() -> dict[str, str]:
    return {name: posted(name) for name in EDITED_FIELDS if posted(name) != posted(f"old_{name}")}


@routes.post("/entry/edit")
@action
def edit() -> Done:
    text, fields = posted("text"), _edited_fields()
    if posted("replacing"):
        now = acted_on("replacing")
    elif not (found := memory().inspect(posted("id")).get(posted("id"))):
        raise _Conflict(_reworded())
    elif (now := found.entry).role == Role.ARCHIVE:
        successor = memory().inspect(id := now.fields.get("superseded-by", "")).get(id)
        raise _Conflict(successor.entry if successor and successor.entry.role != Role.ARCHIVE else None)
    elif now.text != posted("old_text") or any(now.fields.get(k, "") != posted(f"old_{k}") for k in fields):
        raise _Conflict(now)
    if text == now.text:
        return Done("Saved.", memory().set(now.id, fields) if fields else now)
    return Done("Saved.", memory().set(now.id, fields, text=text, if_text=now.text))


def _reworded() -> Entry | None:
    """Rewording an entry by hand gives it a new id. It is the likest of those that the file has gained."""

    def likeness(entry: Entry) -> float:
        return SequenceMatcher(None, posted("old_text").split(), entry.text.split()).ratio()

    gained = (
        one for one in memory().browse(path=posted("path")) if one.id not in posted("neighbours").split()
    )
    likest = max(gained, key=likeness, default=None)
    return inspected(likest.id).entry if likest and likeness(likest) >= 0.4 else None


@routes.post("/entry/flag")
@action
def flag() -> Done:
    fields = {name: posted(name) for name in ("pin", "private", "type") if name in flask.request.form}
    return Done("Saved.", memory().set(acted_on().id, fields))


@routes.post("/entry/verify")
@action
def verify() -> Done:
    fields = {"evidence": ""} if posted("without_evidence") else None
    return Done("Marked as checked today.", memory().verify(acted_on().id, fields))


@routes.post("/entry/forget")
@action
def forget() -> Done:
    return Done("Moved to the archive.", memory().forget(acted_on().id))


@routes.post("/entry/restore")
@action
def restore() -> Done:
    return Done("Restored.", memory().restore(acted_on().id))
