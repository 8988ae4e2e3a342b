"""The diary as a timeline, what each session was told, and what the next one will be."""

import re

import flask

from yamem.memory import Role
from yamem.ui.current import NO_BUDGET, memory, page_number

routes = flask.Blueprint("sessions", __name__)
PAGE_SIZE = 60
ON_THE_LEARNING_PAGE = ("weight", "outcome")


@routes.get("/sessions")
def page() -> str:
    found = memory().recall(
        scope="all", roles=[Role.DIARY], limit=PAGE_SIZE, budget=NO_BUDGET, page=page_number()
    )
    diary = [entry for entry in found.hits if entry.type not in ON_THE_LEARNING_PAGE]
    return flask.render_template("sessions.html", diary=diary, more=found.omitted, number=page_number())


@routes.get("/sessions/told")
def told() -> str:
    recent = memory().recent_sessions()
    name = flask.request.args.get("name") or (recent[0].name if recent else "")
    lines = memory().why(session=name).details["told"] if name else []
    return flask.render_template("told.html", recent=recent, name=name, told=lines)


@routes.get("/sessions/next")
def next_wake() -> str:
    return flask.render_template("next_wake.html", digest=memory().next_wake())


@routes.get("/conversations")
def conversations() -> str:
    asked = flask.request.args.get("q", "")
    found = memory().recall(
        asked, history=True, type="user", scope="all", limit=PAGE_SIZE, budget=NO_BUDGET, page=page_number()
    )
    return flask.render_template("conversations.html", found=found, number=page_number())


@routes.get("/conversation")
def conversation() -> str:
    shown = memory().show(flask.request.args.get("id", ""), page=page_number())
    turns = re.findall(r"(?m)^([a-z]+): (.*(?:\n  .*)*)", shown.entry.text)
    return flask.render_template("conversation.html", shown=shown, turns=turns)
