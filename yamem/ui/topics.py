"""The first page: the map of topics, and filing notes in them."""

import re

import flask

from yamem.errors import YamemError
from yamem.ui.actions import Done, action
from yamem.ui.current import GONE, NO_BUDGET, acted_on, as_shown, memory, posted

routes = flask.Blueprint("topics", __name__)


@routes.get("/")
def page() -> str:
    notes, waiting = memory().browse(), len(memory().inbox())
    return flask.render_template("map.html", topics=memory().topics(), notes=notes, waiting=waiting)


@routes.get("/topic")
def topic() -> str:
    topics, asked = memory().topics(), flask.request.args
    if not (
        found := [one for one in topics if (one.path, one.whose) == (asked.get("path"), asked.get("whose"))]
    ):
        return page()  # its last note has just been moved away
    is_personal = found[0].whose == "personal"
    notes = [note for note in memory().browse(path=found[0].path) if bool(note.source) == is_personal]
    return flask.render_template("topic.html", topic=found[0], topics=topics, notes=notes)


@routes.post("/topic/describe")
@action
def describe() -> Done:
    shown = (posted("path"), posted("whose"), posted("old"))
    if shown not in ((one.path, one.whose, one.description) for one in memory().topics()):
        raise YamemError(GONE)
    holder = memory().holder("", personal=posted("whose") == "personal")
    holder.set(posted("path"), {"description": posted("description")})
    return Done("Saved.")


@routes.post("/topic/move")
@action
def move() -> Done:
    if not (ids := [as_shown(seen).id for seen in flask.request.form.getlist("id")]):
        raise YamemError("Tick the notes to move.")
    memory().move(ids, topic=posted("topic"))
    return Done("Moved.")


@routes.get("/tidies")
def review_tidies() -> str:
    found = memory().recall(type="tidy", scope="all", limit=10, budget=NO_BUDGET).hits
    tidies = memory().inspect(*(entry.id for entry in found)).values()
    notes = {note.id: note for topic in memory().topics() for note in memory().browse(path=topic.path)}
    filed = [
        (one.entry, [notes[id] for id in re.findall(r"\[(\S+)\]", one.entry.text) if id in notes])
        for one in tidies
    ]
    return flask.render_template("tidies.html", tidies=filed)


@routes.post("/tidies/undo")
@action
def undo_tidy() -> Done:
    memory().undo(tidy=acted_on().id)
    return Done("Undone.", undoable=False)
