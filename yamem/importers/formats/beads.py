"""beads: `.beads/issues.jsonl`, or what `bd export` prints. Each line is an issue as a JSON object."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yamem.budget import MAX_TEXT_BYTES, clip, one_line
from yamem.importers import statuses
from yamem.importers.headers import as_text
from yamem.importers.source import Format, Items, Note, Source
from yamem.markdown import wording
from yamem.markdown.entry import TaskStatus
from yamem.markdown.keys import Fields

Record = dict[str, Any]

#: Early versions used the second name.
_EXPORTS = ("issues.jsonl", "beads.jsonl")
#: Their names for an issue's fields, and ours. Their `owner` is who filed the issue, so it is not here.
_FIELDS = {"priority": "priority", "assignee": "owner", "close_reason": "result", "external_ref": "ref"}
_DATES = {"created_at": "created", "updated_at": "updated", "closed_at": "completed", "due_at": "due",
          "defer_until": "start"}  # fmt: skip
_SECTIONS = {"design": "Design", "acceptance_criteria": "Acceptance criteria", "notes": "Notes"}
#: The field for each type of dependency. Any other type becomes `related`.
_LINKS = {"blocks": "after", "conditional-blocks": "after", "waits-for": "after", "parent-child": "parent"}
_STATUSES = {"hooked": TaskStatus.IN_PROGRESS, "deferred": TaskStatus.IDEA, "tombstone": TaskStatus.DROPPED}


def _export(source: Source) -> str:
    if not source.is_folder:
        return source.paths[0] if source.paths[0].lower().endswith(".jsonl") else ""
    return next((name for name in _EXPORTS if name in source.paths and source.root.name == ".beads"), "")


def matches(source: Source) -> bool:
    path = _export(source)
    return bool(path) and any({"id", "title", "priority"} <= one.keys() for _, one in _records(source, path))


def places(project: Path) -> list[Path]:
    return [file for name in _EXPORTS if (file := project / ".beads" / name).is_file()][:1]


def _records(source: Source, path: str) -> Iterator[tuple[str, Record]]:
    """Each record, with its place in the file."""
    for number, line in enumerate(source.raw(path).split("\n"), 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield f"{path}:{number}", record
        elif line.strip():
            source.skipped[f"{path}:{number}"] = "Not a JSON object"


def read(source: Source) -> Items:
    path = _export(source)
    source.skipped |= {other: "Not the export" for other in source.paths if other != path}
    tasks: dict[str, tuple[str, Note]] = {}
    for place, record in _records(source, path):
        id = _text(record, "id")
        if record.get("_type") == "memory":  # from `bd remember`
            yield Note(path, _fitted(source, path, place, _text(record, "value")))
        elif record.get("_type", "issue") != "issue" or not re.fullmatch(r"[\w.-]+", id):
            source.skipped[place] = "Not an issue with an id"
        elif record.get("ephemeral") or record.get("is_template"):
            source.skipped[place] = "A temporary record or a template"
        else:
            if id in tasks:
                source.skipped[tasks[id][0]] = f"{place} has the same id"
            tasks[id] = place, _task(source, path, place, record)
    yield from (task for _, task in tasks.values())


def _task(source: Source, path: str, place: str, issue: Record) -> Note:
    id, typed, kind = _text(issue, "id"), _text(issue, "status"), _text(issue, "issue_type")
    fields: Fields = {"id": id} | {ours: _text(issue, theirs) for theirs, ours in _FIELDS.items()}
    fields["tags"] = ", ".join(filter(None, ["" if kind == "task" else kind, _text(issue, "labels")]))
    for link in _objects(issue, "dependencies"):
        key = _LINKS.get(_text(link, "type") or "blocks", "related")
        if (target := _text(link, "depends_on_id")) != id:
            fields[key] = f"{fields.get(key, '')}, {target}"
    fields |= {ours: wording.iso(_text(issue, theirs)) for theirs, ours in _DATES.items()}
    status = _STATUSES.get(typed) or statuses.task_status(typed)
    if (typed == "blocked" and "after" in fields) or (typed == "deferred" and fields["start"]):
        # That field already holds it, and stops doing so when its time comes.
        status = TaskStatus.OPEN

    parts = [one_line(_text(issue, "title")) or id, _text(issue, "description")]
    parts += (f"{label}:\n{text}" for key, label in _SECTIONS.items() if (text := _text(issue, key)))
    for comment in _objects(issue, "comments"):
        who = ", ".join(filter(None, [_text(comment, "author"), wording.iso(_text(comment, "created_at"))]))
        parts.append(f"Comment{who and f' ({who})'}:\n{_text(comment, 'text')}")
    text = _fitted(source, path, place, "\n\n".join(filter(None, parts)))
    return Note(path, text, fields, status=status, update_only=typed == "tombstone", known_by_id=True)


def _text(record: Record, key: str) -> str:
    """JSON can spell a NUL or half of an emoji, which no note can hold."""
    value = record.get(key)
    text = "" if value is None else as_text(value)
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def _objects(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _fitted(source: Source, path: str, place: str, text: str) -> str:
    # Mask first: cutting could leave half of a secret, which would not be recognised.
    text = source.hidden(path, text)
    if len(text.encode()) > MAX_TEXT_BYTES:
        source.notices.append(f"{place}: only its first {MAX_TEXT_BYTES:,} bytes fit in an entry.")
    return clip(text, MAX_TEXT_BYTES)


FORMAT = Format("beads", matches, read, places, stands_for_project=False)
