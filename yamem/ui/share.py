"""A note beside its sanitized copy, and publishing that copy to a bank."""

from collections.abc import Callable
from typing import Any, cast

import flask

from yamem.errors import YamemError
from yamem.memory import Doubt, Entry
from yamem.ui.actions import Done, action
from yamem.ui.current import NO_BUDGET, fingerprint, inspected, memory, posted, translate

routes = flask.Blueprint("share", __name__)
MOST_OFFERED = 40
Reader = Callable[[str], list[str]]


@routes.get("/share")
def page() -> str:
    asked, banks = flask.request.args, [bank.name for bank in memory().bank_list()]
    if not (banks and asked.get("id")):
        offered = _offered(asked.get("q", "")) if banks else []
        return flask.render_template("share_choose.html", banks=banks, offered=offered)
    entry, (copy, doubts) = inspected(asked["id"]).entry, _preview(_pieces_named)
    is_read, must_be_read = (
        _reading_key() in _readings(),
        bool(memory().user_config().get("share_via")["value"]),
    )
    return flask.render_template(
        "share.html",
        entry=entry,
        banks=banks,
        copy=copy,
        doubts=doubts,
        is_read=is_read,
        must_be_read=must_be_read,
    )


def _offered(query: str) -> list[Entry]:
    """Recipes and lessons first. Many memories have none, because nobody gave their notes a type."""
    found = [
        entry
        for types in ("lesson, recipe", "fact, rule, topic")
        for entry in memory()
        .recall(query, type=types, scope="all", limit=MOST_OFFERED, budget=NO_BUDGET)
        .hits
    ]
    return [entry for entry in found if not (entry.bank or entry.private or entry.source)][:MOST_OFFERED]


def _share(confirm: Callable[[str, str], bool], reader: Reader | None, doubts: dict[Doubt, bool]) -> bool:
    """As the form says. `doubts` learns which are hidden. Returns whether the copy waits."""
    form = flask.request.values

    def is_private(doubt: Doubt) -> bool:
        is_kept = doubt.key in form.getlist("keep") if "answered" in form else doubt.earlier is False
        return doubts.setdefault(doubt, not is_kept)

    given: dict[str, Any] = {name: form.get(name, "") for name in ("terms", "title", "description")}
    given |= {
        "to": form.get("bank") or memory().bank_list()[0].name,
        "afresh": "afresh" in form,
        "send": True,
    }
    id = inspected(form.get("id", "")).entry.id
    return memory().share(id, confirm=confirm, is_private=is_private, second_reader=reader, **given)[
        "pending"
    ]


def _preview(reader: Reader) -> tuple[str, dict[Doubt, bool]]:
    """The text that `share` asks about. It is declined, so nothing is written."""
    shown, doubts = list[str](), dict[Doubt, bool]()

    def decline(path: str, text: str) -> bool:
        shown.append(text)
        return False

    try:
        _share(decline, reader, doubts)
    except YamemError:
        if not shown:
            raise
    return shown[0], doubts


def _readings() -> dict[str, list[str]]:
    """What the second reader has named since the page was started."""
    return cast(dict[str, list[str]], flask.current_app.extensions.setdefault("readings", {}))


def _reading_key() -> str:
    form = flask.request.values
    return " ".join(
        [memory().state_of(form.get("id", "")), form.get("title", ""), form.get("description", "")]
    )


def _pieces_named(text: str) -> list[str]:
    return _readings().get(_reading_key(), [])


@routes.post("/share/read")
def read() -> dict[str, str]:
    """It may take minutes and changes no note, so the page's other actions do not wait for it."""
    from yamem.distill.second_reader import second_reader

    ask = second_reader(memory(), str(memory().user_config().get("share_via")["value"]), lambda plan: True)

    def read_and_keep(text: str) -> list[str]:
        _readings()[_reading_key()] = ask(text)
        return _pieces_named(text)

    _preview(read_and_keep)
    return {"message": translate("Your agent has read it.")}


@routes.post("/share")
@action
def publish() -> Done:
    def is_as_shown(path: str, text: str) -> bool:
        if fingerprint(text) != posted("shown"):
            raise YamemError("Not published: the copy has changed. Read it again.")
        return True

    waits = _share(is_as_shown, _pieces_named if _reading_key() in _readings() else None, {})
    return Done(
        "The bank cannot be reached. The copy waits: publish it again later." if waits else "Published.",
        undoable=False,
    )


@routes.post("/share/bank")
@action
def add_bank() -> Done:
    memory().bank_add(posted("name"), posted("url"))
    return Done("Saved.", undoable=False)
