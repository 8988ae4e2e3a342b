"""Where work stopped: the handoffs, who else is working on this checkout, and who stopped without one."""

import contextlib
import json
import re
import zlib
from datetime import date, datetime, timedelta
from itertools import pairwise

from yamem.budget import clip, clip_characters, one_line
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.dates import days_before
from yamem.markdown.entry import Entry, EntryType
from yamem.markdown.keys import Fields
from yamem.notes import display
from yamem.notes.display import day_name
from yamem.notes.notebook import Notebook
from yamem.search import where
from yamem.search.index import Order
from yamem.secrets import mask
from yamem.session.digest import Line, Part
from yamem.store import files, history, locate
from yamem.store.branches import Branches
from yamem.store.sessions import NAMELESS, NEVER, PAGE_SESSION, Event, SessionLog, short_id
from yamem.store.store import Store

RECENT_DAYS = 14
LIVE_SECONDS = 30 * 60


def latest_handoffs(book: Notebook, scope: str) -> list[Entry]:
    """The last handoff of each author and branch: ours first, then the nearest to ours."""
    store = book.store
    handoffs = where.type(EntryType.HANDOFF) & where.OWN & book.visible(scope).condition()
    branches = Branches(store.project)
    latest: dict[tuple[str, str, str], Entry] = {}
    found = _kept_aside(book, scope) + book.index.entries(handoffs, Order.NEWEST_FIRST, 400)
    for entry in _last_written_first(store, found):
        writer = (entry.fields.get("author", ""), entry.fields.get("branch", ""), entry.scope)
        latest.setdefault(writer, entry)
    latest = {writer: entry for writer, entry in latest.items() if not _is_retired(store, entry, branches)}
    if len(latest) < 2:
        return list(latest.values())
    writers = sorted(latest, key=lambda w: (w[0] not in ("", store.author), w[1] not in ("", store.branch)))
    return [latest[writer] for writer in writers]


def copy_of_handoff(store: Store) -> str:
    """In the history's folder, the copy of this branch's last handoff."""
    return f"{history.HANDOFFS}/{zlib.crc32(store.branch.encode(errors='replace')):08x}.json"


def keep_aside(store: Store, handoff: Entry) -> None:
    """A handoff comes after the last commit, so a stash, a switch or a removed worktree may take it away."""
    parts = [getattr(handoff, name) for name in ("id", "path", "line", "title", "text", "date", "fields")]
    if store.branch and not locate.is_team_memory(store.root):
        with contextlib.suppress(OSError, YamemError):
            files.replace(history.private_file(store, copy_of_handoff(store)), json.dumps(parts).encode())
            for log in store.history_folder.glob(f"{copy_of_handoff(store)}.*"):
                log.unlink()


def keep_log_aside(store: Store) -> None:
    """The same for the log of the branch's last session, from which wake tells of work with no handoff."""
    with contextlib.suppress(OSError, YamemError):
        if (
            store.branch
            and store.settings.capture
            and store.session.latest(Event.EDIT, Event.COMMAND) > NEVER
        ):
            copy = history.private_file(store, f"{copy_of_handoff(store)}.{store.session.name}")
            files.replace(copy, store.session.file().read_bytes())
            for older in set(store.history_folder.glob(f"{copy_of_handoff(store)}.*")) - {copy}:
                older.unlink()


def _kept_aside(book: Notebook, scope: str) -> list[Entry]:
    """Each branch's last handoff, if this checkout does not have it."""
    found = map(history.kept_handoff, book.store.history_folder.glob(f"{history.HANDOFFS}/*.json"))
    wanted = keys.dimensions(scope)
    return [one for one in found if one and not book.by_id(one.id) and keys.in_scope(one.scope, wanted)]


def _is_retired(store: Store, handoff: Entry, branches: Branches) -> bool:
    """Whether the work that it tells of is over, because its branch was merged or deleted."""
    branch = handoff.fields.get("branch", "")
    if branch in ("", store.branch):
        return False
    if branches.is_gone(branch):
        # A teammate's recent branch may only be one that this clone has not fetched.
        is_old = (handoff.date or "") < str(days_before(store.today, RECENT_DAYS))
        return is_old or handoff.fields.get("author", store.author) == store.author
    return branches.is_merged(branch)


def ordering_fields(book: Notebook) -> Fields:
    """What a new handoff records so that it counts as the latest, whatever any clock says."""
    store, fields = book.store, {"zone": f"{book.store.now:%z}"}
    shared = where.type(EntryType.HANDOFF) & where.OWN & ~where.IN_PRIVATE_FOLDER
    earlier = _last_written_first(store, book.index.entries(shared, Order.NEWEST_FIRST, 20))
    return fields | ({"follows": earlier[0].id} if earlier else {})


def _last_written_first(store: Store, newest_first: list[Entry]) -> list[Entry]:
    """By the clock in UTC, except that a handoff is always later than the one that it `follows`."""
    times = {entry.id: _written_at(store, entry) for entry in newest_first}
    follows = {entry.id: entry.fields.get("follows", "") for entry in newest_first}
    for entry in reversed(newest_first):
        chain = [entry.id]
        while (before := follows.pop(chain[-1], "")) in times:
            chain.append(before)
        for earlier, later in pairwise(reversed(chain)):
            times[later] = max(times[later], times[earlier] + 0.001)
    return sorted(newest_first, key=lambda entry: -times[entry.id])


def _written_at(store: Store, handoff: Entry) -> float:
    """In epoch seconds. 0 if it has no date, or one in the future, which only a wrong clock gives."""
    zone = handoff.fields.get("zone", "")
    try:
        written = datetime.fromisoformat(f"{handoff.date}T{handoff.fields.get('time', '00:00')}{zone}")
    except ValueError:
        return 0
    written = written if written.tzinfo else written.replace(tzinfo=store.now.tzinfo)
    return written.timestamp() if written - store.now < timedelta(hours=1 if zone else 26) else 0


def handoff_parts(book: Notebook, handoffs: list[Entry], budget: int) -> list[Part]:
    if not handoffs:
        return []
    store, first = book.store, handoffs[0]
    is_ours = first.fields.get("author", store.author) == store.author
    heading = store.say(
        "## Where you stopped ({})" if is_ours else "## Where work stopped ({})", _origin(store, first)
    )
    told = Line(
        _summary(store, first, budget // 12),
        first.id,
        short=_summary(store, first, budget // 40),
        is_needed=True,
    )
    recent = str(days_before(store.today, RECENT_DAYS))
    others = [
        Line(f"- {_origin(store, entry)}: {_summary(store, entry, 200)}", entry.id)
        for entry in handoffs[1:4]
        if (entry.date or "") >= recent
    ]
    return [Part(heading, [told], 0.3), Part(store.say("## Other handoffs"), others, 0.05)]


def _summary(store: Store, handoff: Entry, limit: int) -> str:
    said = {"Done: {}": display.worded(handoff), "Next: {}": handoff.fields.get("next", "")}
    sentences = [
        store.say(form, clip_characters(one_line(text), limit)) for form, text in said.items() if text
    ]
    return " ".join(s if s[-1] in ".!?…" else s + "." for s in sentences) + f" [{handoff.id}]"


def _origin(store: Store, handoff: Entry) -> str:
    fields = handoff.fields
    branch = fields.get("branch", "")
    day = display.day_name(date.fromisoformat(handoff.date), store) if handoff.date else ""
    details = [
        store.say("this branch") if branch and branch == store.branch else branch,
        f"{day} {fields.get('time', '')}".strip(),
        fields.get("agent"),
        fields.get("author") if fields.get("author", "") not in ("", store.author) else "",
        handoff.scope,
    ]
    return clip(one_line(", ".join(filter(None, details))), 200)


def other_sessions(store: Store) -> list[SessionLog]:
    no_other_agent = (store.session.name, NAMELESS, short_id(PAGE_SESSION))
    return [session for session in store.recent_sessions if session.name not in no_other_agent]


def is_live(session: SessionLog, store: Store) -> bool:
    active = max(
        session.last.get(kind, {}).get("at", 0)
        for kind in (Event.START, Event.PROMPT, Event.EDIT, Event.SAVED)
    )
    return abs(store.now.timestamp() - session.seen) < LIVE_SECONDS and active > session.slept


def sessions_part(store: Store) -> Part:
    lines, say = [], store.say
    sessions = other_sessions(store)
    for session in sessions:
        when = datetime.fromtimestamp(session.seen, store.now.tzinfo)
        who = " ".join(
            filter(None, [session.agent or say("An agent"), session.branch and say("on {}", session.branch)])
        )
        names = list(session.files)
        more = say(" and {} more", len(names) - 6) if len(names) > 6 else ""
        edited = say(" It edited {}.", ", ".join(names[-6:]) + more) if names else ""
        # A later handoff on the branch tells where work stands better than this would.
        passed_on = any(
            other.branch == session.branch and other.started > session.seen and other.slept
            for other in sessions
        )
        if is_live(session, store):
            lines.append(say("- {} is live, last seen at {:%H:%M}.{}", who, when, edited))
        elif names and not passed_on and store.now.timestamp() - session.seen < RECENT_DAYS * 86400:
            stopped = f"{day_name(when.date(), store)} {when:%H:%M}"
            lines.append(say("- {} stopped {} without a handoff.{}", who, stopped, edited))
    lines = [mask(clip(one_line(line), 500)) for line in lines[:4] + _recorded_by_the_original(store)]
    return Part(say("## Other sessions"), [Line(line) for line in lines], 0.08)


def _recorded_by_the_original(store: Store) -> list[str]:
    """Live sessions that the original skill notes in `.sessions/`."""
    lines = []
    for file in sorted((store.root / ".sessions").glob("*.md")):
        with contextlib.suppress(YamemError, ValueError):
            text = files.read_text(store.root, f".sessions/{file.name}") or ""
            record = dict(re.findall(r"(?m)^\ufeff?(\w+): *(?!—\s*$)(\S.*?)\s*$", text))
            seen = datetime.fromisoformat(record.get("updated") or record.get("started", ""))
            if abs((store.now - seen.replace(tzinfo=store.now.tzinfo)).total_seconds()) < LIVE_SECONDS:
                about = "".join(
                    f" {key.title()}: {record[key]}." for key in ("topic", "hosts") if key in record
                )
                who = record.get("agent") or store.say("An agent")
                lines.append(store.say("- {} is live, last seen at {:%H:%M}.{}", who, seen, about))
    return lines
