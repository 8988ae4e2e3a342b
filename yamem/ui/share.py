"""A note beside its sanitized copy, and publishing that copy to a bank."""

import flask

from yamem.errors import YamemError
from yamem.memory import Entry
from yamem.ui.actions import Done, action
from yamem.ui.current import NO_BUDGET, fingerprint, inspected, memory, posted

routes = flask.Blueprint("share", __name__)
MOST_OFFERED = 40


@routes.get("/share")
def page() -> str:
    asked, banks = flask.request.args, [bank.name for bank in memory().bank_list()]
    if not (banks and asked.get("id")):
        offered = _offered(asked.get("q", "")) if banks else []
        return flask.render_template("share_choose.html", banks=banks, offered=offered)
    entry, bank = inspected(asked["id"]).entry, asked.get("bank") or banks[0]
    copy = _copy(entry.id, bank, asked.get("terms", ""))
    # `share` would remember the answers to its doubts, and a page that is only read must change nothing.
    leaving = [entry.text, *(value for name, value in entry.stored.items() if f"{name}:" in copy)]
    doubts = memory().sanitize("\n".join(leaving), terms=asked.get("terms")).doubts
    names = [doubt for doubt in doubts if doubt.kind == "name"]
    return flask.render_template("share.html", entry=entry, banks=banks, bank=bank, copy=copy, doubts=names)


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


@routes.post("/share/doubt")
@action
def answer_doubt() -> Done:
    memory().config().add("private_terms" if posted("private") else "allow", posted("word"))
    return Done("Saved.")


def _copy(id: str, bank: str, terms: str) -> str:
    """The text that `share` asks about. It is declined, so nothing is written."""
    shown: list[str] = []

    def decline(path: str, text: str) -> bool:
        shown.append(text)
        return False

    try:
        memory().share(id, to=bank, terms=terms, confirm=decline)
    except YamemError:
        if not shown:
            raise
    return shown[0]


@routes.post("/share")
@action
def publish() -> Done:
    def is_as_shown(path: str, text: str) -> bool:
        if fingerprint(text) != posted("shown"):
            raise YamemError("Not published: the copy has changed. Read it again.")
        return True

    id = inspected(posted("id")).entry.id
    shared = memory().share(id, to=posted("bank"), terms=posted("terms"), confirm=is_as_shown)
    waits = "The copy is in the bank's clone. The next `yamem sync` sends it."
    return Done(waits if shared["pending"] else "Published.", undoable=False)
