"""ai-life: a diary in diary.json, and a handoff in memory.md."""

import json
import re
from pathlib import Path

from yamem.errors import YamemError
from yamem.importers.headers import as_text
from yamem.importers.source import Format, Items, Note, Source
from yamem.markdown import wording
from yamem.markdown.fields import KEY


def places(project: Path) -> list[Path]:
    return [project] if (project / "diary.json").is_file() else []


def read(source: Source) -> Items:
    try:
        records = [dict(record) for record in json.loads(source.raw("diary.json"))["entries"]]
    except (ValueError, LookupError, TypeError) as error:
        raise YamemError(f"diary.json is not a JSON object with a list of `entries`: {error}.") from error
    for record in records:
        text, stamp = as_text(record.pop("text", None) or ""), str(record.get("timestamp", ""))
        fields = {
            "original-id" if key == "id" else key: as_text(value)
            for key, value in record.items()
            if value not in (None, "", []) and KEY.fullmatch(key)
        }
        if day := wording.iso(stamp):
            time = re.search(r"[T ]((?:[01]\d|2[0-3]):[0-5]\d)", stamp)
            yield Note("diary.json", text, fields, day=day, time=time[1] if time else "")
        else:
            source.skipped[f"the date {stamp!r}"] = (
                "Not a date with one reading; the entry is in topics/undated.md"
            )
            yield Note("diary.json", text, fields, file="topics/undated.md")
    if "memory.md" in source.paths:
        yield Note("memory.md", source.text("memory.md"), {"type": "handoff"}, file="topics/handoff.md")


FORMAT = Format("ai-life", lambda source: "diary.json" in source.names, read, places)
