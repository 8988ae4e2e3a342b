"""The task board, and what can be done to a task."""

import flask
from werkzeug.exceptions import BadRequest

from yamem.errors import YamemError
from yamem.ui.actions import Done, action
from yamem.ui.current import GONE, acted_on, inspected, memory, posted

routes = flask.Blueprint("tasks", __name__)


@routes.get("/tasks")
def page() -> str:
    asked = flask.request.args
    found = memory().task_list(scope="all", all="finished" in asked, everywhere="everywhere" in asked)
    # Those of other projects and branches are shown, but can be changed only there.
    here = memory().task_list(scope="all", all=True) if "everywhere" in asked else found
    own = {(task.id, task.path) for task in here if task.source in ("", "personal")}
    foreign = [task for task in found if (task.id, task.path) not in own]
    return flask.render_template("tasks.html", tasks=found, foreign=set(foreign))


@routes.post("/tasks/add")
@action
def add() -> Done:
    fields = {name: posted(name) for name in ("due", "owner") if posted(name)}
    return Done(
        "Task added.", memory().task_add(posted("text"), fields=fields, personal=bool(posted("personal")))
    )


@routes.get("/tasks.ics")
def calendar() -> flask.Response:
    return flask.Response(memory().task_calendar(memory().task_list(scope="all")), mimetype="text/calendar")


@routes.post("/tasks/move")
@action
def move() -> Done:
    opened, id = memory(), acted_on().id
    match posted("to"):
        case "open":
            return Done("Moved to To do.", opened.restore(id))
        case "in-progress":
            return Done("Started.", opened.task_start(id))
        case "waiting":
            return Done("Put on hold.", opened.task_wait(id))
        case "done":
            return Done("Finished.", opened.task_done(id))
        case "dropped":
            return Done("Dropped.", opened.task_drop(id))
    raise BadRequest


@routes.post("/tasks/keep")
@action
def keep() -> Done:
    task = acted_on()
    return Done("Saved.", memory().set(task.id, {"updated": memory().clock().date()}))


@routes.post("/tasks/step")
@action
def add_step() -> Done:
    return Done("Saved.", memory().task_step(acted_on().id, posted("text")))


@routes.post("/tasks/tick")
@action
def tick() -> Done:
    found = inspected(acted_on().id)
    for step in found.steps:
        if step.text == posted("step") and step.status not in ("done", "dropped"):
            return Done(
                "Saved.", memory().holder(found.entry.id).task_done(f"{found.entry.path}:{step.line + 1}")
            )
    raise YamemError(GONE)


@routes.post("/tasks/note")
@action
def note() -> Done:
    memory().task_note(acted_on().id, posted("text"))
    return Done("Saved.")
