"""Who else is working on this checkout, and who stopped without a handoff."""

import contextlib
import re
from datetime import datetime

from yamem.budget import clip, one_line
from yamem.errors import YamemError
from yamem.notes.display import day_name
from yamem.secrets import mask
from yamem.session.digest import Line, Part
from yamem.session.handoffs import RECENT_DAYS
from yamem.store import files
from yamem.store.sessions import NAMELESS, PAGE_SESSION, Event, SessionLog, short_id
from yamem.store.store import Store

LIVE_SECONDS = 30 * 60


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
