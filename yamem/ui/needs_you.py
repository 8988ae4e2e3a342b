"""The first page: everything that waits for a person's decision."""

import flask

from yamem.errors import YamemError
from yamem.memory import Entry
from yamem.ui.actions import Done, action
from yamem.ui.current import GONE, inspected, memory, posted
from yamem.ui.rendering import fingerprint

routes = flask.Blueprint("needs_you", __name__)
#: Of each kind. More come as these are settled.
MOST_CARDS = 20
_DOUBTS = {"CHANGED", "STALE", "SUSPENDED", "RECHECK", "ASSUMED", "HYPOTHESIS"}


@routes.get("/")
def page() -> str:
    return flask.render_template("needs_you.html", proposals=memory().inbox(), requests=_loop_requests())


@routes.get("/findings")
def findings() -> str:
    """A review and a tidy plan look through all notes, so the page asks for this part after it has opened."""
    review, steps = memory().review().sections, memory().tidy(preview=True).steps
    disputes = [step.ids for step in steps if step.kind in ("contradiction", "duplicate") and not step.key]
    disputes += [[item.entries[0].id] for item in review["contradictory"][:MOST_CARDS]]
    disputes.sort(key=len)  # a note that is known to be disputed comes before two that only look alike
    idle = [step.ids[0] for step in steps if step.kind == "idle"]
    found = memory().inspect(*(id for ids in disputes for id in ids), *idle)
    pairs: dict[frozenset[str], list[Entry]] = {}
    alike: dict[frozenset[str], list[Entry]] = {}
    for ids in (ids for ids in disputes if found.keys() >= set(ids)):
        pair = [found[id].entry for id in ids] + (found[ids[0]].rivals[:1] if len(ids) == 1 else [])
        if len(pair) == 2 and (key := frozenset(entry.id for entry in pair)) not in pairs | alike:
            (alike if len(ids) == 2 else pairs)[key] = sorted(pair, key=lambda e: e.date or "")
    asked = {e.id: e for key in ("stale", "for_you_to_decide") for item in review[key] for e in item.entries}
    tasks = {id: found[id].entry for id in idle if id in found} | {
        i: e for i, e in asked.items() if e.is_task
    }
    return flask.render_template(
        "findings.html",
        pairs=list(pairs.values()),
        alike=list(alike.values()),
        doubts=[e for e in asked.values() if _DOUBTS & e.labels.keys() and not e.is_task][:MOST_CARDS],
        steps=[step for step in steps if step.key][:MOST_CARDS],
        tasks=list(tasks.values())[:MOST_CARDS],
        added=[item.entries[0] for item in review["added"][-MOST_CARDS:]],
    )


def _proposal() -> Entry:
    if found := next((one for one in memory().inbox() if one.id == posted("id")), None):
        return found
    raise YamemError(GONE)


@routes.post("/inbox/keep")
@action
def keep() -> Done:
    proposal = _proposal()
    return Done(
        "Saved as a note.", memory().inbox_keep(proposal.id)[0], lambda: memory().inbox_restore(proposal)
    )


@routes.post("/inbox/drop")
@action
def drop() -> Done:
    [proposal] = memory().inbox_drop(_proposal().id)
    return Done("Dismissed.", take_back=lambda: memory().inbox_restore(proposal))


@routes.post("/both-hold")
@action
def both_hold() -> Done:
    memory().verify_all([inspected(posted(name)).entry.id for name in ("id", "other")])
    return Done("Both are marked as checked today.")


@routes.get("/tidy/diff")
def diff() -> str:
    return flask.render_template("diff.html", step=memory().tidy_step(flask.request.args.get("key", "")))


@routes.post("/tidy")
@action
def tidy() -> Done:
    memory().tidy_step(posted("step"), apply=True)
    return Done("Tidied.")


def _loop_requests() -> list[Entry]:
    try:
        from yamem.loop import requests
    except ImportError:  # the loop is optional, and may have been deleted
        return []
    return requests.pending(memory())


def _request() -> Entry:
    for request in _loop_requests():
        if (request.id, fingerprint(request.text)) == (posted("id"), posted("shown")):
            return request
    raise YamemError(GONE)


@routes.post("/request")
@action
def decide() -> Done:
    id, approved = _request().id, posted("answer") == "approve"
    from yamem.loop import requests

    requests.answer(memory(), id, approved=approved)
    return Done("Approved." if approved else "Denied.", take_back=lambda: requests.take_back(memory(), id))


@routes.post("/request/take-back")
@action
def take_back() -> Done:
    from yamem.loop import requests

    requests.take_back(memory(), posted("id"))
    return Done("Undone.")
