"""Where work stopped, and who else is working: the parts of wake that are about sessions."""

import contextlib
import re
from datetime import date, datetime

from yamem.entries import display
from yamem.entries.notebook import Notebook
from yamem.errors import YamemError
from yamem.notes.entry import Entry
from yamem.protocol.digest import Line, Part
from yamem.search.index import NEWEST_FIRST
from yamem.search.pack import clip, one_line
from yamem.store import files
from yamem.store.sessions import NAMELESS, Session, recent_sessions
from yamem.store.store import Store

LIVE_SECONDS = 30 * 60
RECENT_DAYS = 14
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def weekday(day: date) -> str:
    return _WEEKDAYS[day.weekday()]


def day_name(day: date, today: date, by_weekday: bool = True) -> str:
    if by_weekday and abs((today - day).days) < 7:
        return "today" if day == today else weekday(day)
    return f"{_MONTHS[day.month - 1]} {day.day}" + ("" if day.year == today.year else f" {day.year}")


def latest_handoffs(book: Notebook, scope: str) -> list[Entry]:
    """The last handoff of each author and branch: ours first, then the nearest to ours."""
    store = book.store
    where, values = book.visible(scope).sql()
    newest = book.index.entries(
        f"e.type = 'handoff' AND e.bank = '' AND {where}", *values, order=f"{NEWEST_FIRST} LIMIT 400"
    )
    latest: dict[tuple[str, str, str], Entry] = {}
    for entry in newest:
        writer = (entry.fields.get("author", ""), entry.fields.get("branch", ""), entry.scope)
        latest.setdefault(writer, entry)
    if len(latest) < 2:
        return list(latest.values())
    writers = sorted(latest, key=lambda w: (w[0] not in ("", store.author), w[1] not in ("", store.branch)))
    return [latest[writer] for writer in writers]


def handoff_parts(book: Notebook, handoffs: list[Entry], budget: int) -> list[Part]:
    if not handoffs:
        return []
    store, first = book.store, handoffs[0]
    ours = len(handoffs) > 1 and first.fields.get("author", store.author) == store.author
    whose = "you" if ours or len(handoffs) == 1 else "work"
    told = Line(_told(first, budget // 12), first.id)
    recent = str(date.fromordinal(max(store.today.toordinal() - RECENT_DAYS, 1)))
    others = [
        Line(f"- {_origin(store, entry)}: {_told(entry, 200)}", entry.id)
        for entry in handoffs[1:4]
        if (entry.date or "") >= recent
    ]
    return [
        Part(f"## Where {whose} stopped ({_origin(store, first)})", [told], 0.2),
        Part("## Other handoffs", others, 0.05),
    ]


def _told(handoff: Entry, limit: int) -> str:
    said = {"Done": display.worded(handoff), "Next": handoff.fields.get("next", "")}
    sentences = [f"{word}: {clip(one_line(text), limit)}" for word, text in said.items() if text]
    return " ".join(s if s[-1] in ".!?…" else s + "." for s in sentences) + f" [{handoff.id}]"


def _origin(store: Store, handoff: Entry) -> str:
    fields = handoff.fields
    branch = fields.get("branch", "")
    day = day_name(date.fromisoformat(handoff.date), store.today) if handoff.date else ""
    details = [
        "this branch" if branch and branch == store.branch else branch,
        f"{day} {fields.get('time', '')}".strip(),
        fields.get("agent"),
        fields.get("author") if fields.get("author", "") not in ("", store.author) else "",
        handoff.scope,
    ]
    return clip(one_line(", ".join(filter(None, details))), 200)


def other_sessions(store: Store) -> list[Session]:
    found = recent_sessions(store.root, store.now.timestamp())
    return [session for session in found if session.name not in (store.session.name, NAMELESS)]


def is_live(session: Session, store: Store) -> bool:
    active = max(session.last.get(kind, {}).get("at", 0) for kind in ("start", "prompt", "edit", "saved"))
    return abs(store.now.timestamp() - session.seen) < LIVE_SECONDS and active > session.slept


def sessions_part(store: Store) -> Part:
    lines = []
    sessions = other_sessions(store)
    for session in sessions:
        when = datetime.fromtimestamp(session.seen, store.now.tzinfo)
        who = (session.agent or "An agent") + (f" on {session.branch}" if session.branch else "")
        names = list(session.files)
        more = f" and {len(names) - 6} more" if len(names) > 6 else ""
        edited = f" It edited {', '.join(names[-6:])}{more}." if names else ""
        # A later handoff on the branch tells where work stands better than this would.
        passed_on = any(
            other.branch == session.branch and other.started > session.seen and other.slept
            for other in sessions
        )
        if is_live(session, store):
            lines.append(f"- {who} is live, last seen at {when:%H:%M}.{edited}")
        elif names and not passed_on:
            stopped = f"{day_name(when.date(), store.today)} {when:%H:%M}"
            lines.append(f"- {who} stopped {stopped} without a handoff.{edited}")
    lines = [clip(one_line(line), 500) for line in lines[:4] + _recorded_by_the_original(store)]
    if lines:
        from yamem.notes.secrets import mask

        lines = [mask(line) for line in lines]
    return Part("## Other sessions", [Line(line) for line in lines], 0.08)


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
                lines.append(
                    f"- {record.get('agent', 'An agent')} is live, last seen at {seen:%H:%M}.{about}"
                )
    return lines
