"""Everything that waits for a person's decision."""

from collections.abc import Iterable

import flask

from yamem.errors import YamemError
from yamem.memory import Entry
from yamem.ui.actions import Done, action
from yamem.ui.current import GONE, acted_on, fingerprint, memory, posted

routes = flask.Blueprint("needs_you", __name__)
#: Of each kind. More come as these are settled.
MOST_CARDS = 20
_DOUBTS = {"CHANGED", "STALE", "SUSPENDED", "RECHECK", "ASSUMED", "HYPOTHESIS"}


@routes.get("/inbox")
def page() -> str:
    proposals = memory().inbox()
    named = (one.fields.get(key, "") for one in proposals for key in ("replaces", "retires"))
    return flask.render_template(
        "needs_you.html",
        proposals=proposals,
        replaced=memory().inspect(*", ".join(named).split(", ")),
        dismissed=memory().inbox(dismissed=True),
        requests=_loop_requests(),
    )


@routes.get("/findings")
def findings() -> str:
    """A review and a tidy plan look through all notes, so the page asks for this part after it has opened."""
    review, steps = memory().review().sections, memory().tidy(preview=True).steps
    disputed = [item.entries[0].id for item in review["contradictory"][:MOST_CARDS]]
    similar = [step.ids for step in steps if step.kind in ("contradiction", "duplicate") and not step.key]
    idle = [step.ids[0] for step in steps if step.kind == "idle"]
    found = memory().inspect(*disputed, *(id for ids in similar for id in ids), *idle)
    pairs = _pairs([found[id].entry, *found[id].rivals[:1]] for id in disputed if id in found)
    alike = _pairs([found[id].entry for id in ids if id in found] for ids in similar)
    asked = {e.id: e for key in ("stale", "for_you_to_decide") for item in review[key] for e in item.entries}
    tasks = {id: found[id].entry for id in idle if id in found} | {
        i: e for i, e in asked.items() if e.is_task
    }
    return flask.render_template(
        "findings.html",
        whole=memory().inspect(*(id for ids in (*pairs, *alike) for id in ids)),
        pairs=list(pairs.values()),
        alike=[pair for ids, pair in alike.items() if ids not in pairs],
        doubts=[e for e in asked.values() if _DOUBTS & e.labels.keys() and not e.is_task][:MOST_CARDS],
        steps=[step for step in steps if step.key][:MOST_CARDS],
        tasks=list(tasks.values())[:MOST_CARDS],
        added=[item.entries[0] for item in review["added"][-MOST_CARDS:]],
    )


def _pairs(groups: Iterable[list[Entry]]) -> dict[frozenset[str], list[Entry]]:
    """Each pair once, by its ids, with the older entry first."""
    return {
        frozenset(entry.id for entry in group): sorted(group, key=lambda entry: entry.date or "")
        for group in groups
        if len(group) == 2
    }


def _proposal(dismissed: bool = False) -> Entry:
    for one in memory().inbox(dismissed=dismissed):
        if (one.id, fingerprint(one.text)) == (posted("id"), posted("shown")):
            return one
    raise YamemError(GONE)


@routes.post("/inbox/keep")
@action
def keep() -> Done:
    proposal = _proposal()
    [kept] = memory().inbox_keep(proposal.id, text=posted("text"))
    return Done("Saved as a note.", kept, lambda: memory().inbox_restore(proposal))


@routes.post("/inbox/drop")
@action
def drop() -> Done:
    [proposal] = memory().inbox_drop(_proposal().id)
    return Done("Dismissed.", take_back=lambda: memory().inbox_restore(proposal))


@routes.post("/inbox/restore")
@action
def restore() -> Done:
    memory().inbox_restore(proposal := _proposal(dismissed=True))
    return Done("Restored.", take_back=lambda: memory().inbox_drop(proposal.id))


@routes.post("/only-this")
@action
def only_this() -> Done:
    """Both must be as shown, or two tabs could each archive one side."""
    _, other = acted_on(), acted_on("other")
    return Done("Moved to the archive.", memory().forget(other.id))


@routes.post("/both-hold")
@action
def both_hold() -> Done:
    memory().verify_all([acted_on().id, acted_on("other").id])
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
