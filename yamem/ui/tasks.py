"""The task board, and what can be done to a task."""

import flask

from yamem.errors import YamemError
from yamem.ui.actions import Done, action
from yamem.ui.current import GONE, inspected, memory, posted

routes = flask.Blueprint("tasks", __name__)


@routes.get("/tasks")
def page() -> str:
    asked = flask.request.args
    found = memory().task_list(scope="all", all="finished" in asked, everywhere="everywhere" in asked)
    # The board names this project's tasks too when it spans several, and only those can be changed here.
    own = (
        {(task.id, task.path) for task in memory().task_list(scope="all", all=True)}
        if "everywhere" in asked
        else None
    )
    foreign = [task for task in found if own is not None and (task.id, task.path) not in own]
    return flask.render_template("tasks.html", tasks=found, foreign=set(foreign))


@routes.post("/tasks/add")
@action
def add() -> Done:
    fields = {name: posted(name) for name in ("due", "owner") if posted(name)}
    return Done("Task added.", memory().task_add(posted("text"), fields=fields))


@routes.post("/tasks/move")
@action
def move() -> Done:
    opened, id = memory(), inspected(posted("id")).entry.id
    match posted("to"):
        case "in-progress":
            return Done("Started.", opened.task_start(id))
        case "waiting":
            return Done("Put on hold.", opened.task_wait(id))
        case "done":
            return Done("Finished.", opened.task_done(id))
        case "dropped":
            return Done("Dropped.", opened.task_drop(id))
    raise YamemError("A task can be moved to in-progress, waiting, done or dropped.")


@routes.post("/tasks/keep")
@action
def keep() -> Done:
    task = inspected(posted("id")).entry
    return Done("Saved.", memory().set(task.id, {"updated": memory().clock().date()}))


@routes.post("/tasks/step")
@action
def add_step() -> Done:
    return Done("Saved.", memory().task_step(inspected(posted("id")).entry.id, posted("text")))


@routes.post("/tasks/tick")
@action
def tick() -> Done:
    found = inspected(posted("id"))
    for step in found.steps:
        if step.text == posted("step") and step.status not in ("done", "dropped") and not found.entry.source:
            return Done("Saved.", memory().task_done(f"{found.entry.path}:{step.line + 1}"))
    raise YamemError(GONE)


@routes.post("/tasks/note")
@action
def note() -> Done:
    memory().task_note(inspected(posted("id")).entry.id, posted("text"))
    return Done("Saved.")
