"""An entry, a problem in a file, and the fixed words by which yamem tells their kinds apart."""

import copy
from enum import StrEnum
from typing import Any, NamedTuple

from yamem.markdown.keys import RESERVED, Fields, marked_private


class Role(StrEnum):
    """What a file is for."""

    FACTS = "facts"
    TRAITS = "traits"
    SOUL = "soul"
    BACKLOG = "backlog"
    ARCHIVE = "archive"
    DIARY = "diary"
    TOPIC = "topic"
    #: A `task.md`, which an older layout keeps for each task.
    TASK = "task"
    #: Any other file in a task's folder, such as its journal.
    ARTEFACT = "artefact"


class Form(StrEnum):
    """How an entry is written in its file."""

    BULLET = "bullet"
    #: Lines with no bullet of their own: one that starts with a timestamp, or a numbered procedure.
    LINE = "line"
    SECTION = "section"
    #: The whole file is the entry, and the front matter holds its fields.
    FILE = "file"


class EntryType(StrEnum):
    """The values of the `type` field that yamem acts on. People may write any other word."""

    RULE = "rule"
    LESSON = "lesson"
    RECIPE = "recipe"
    ENTITY = "entity"
    ROLE = "role"
    TRAIT = "trait"
    PROBE = "probe"
    HANDOFF = "handoff"
    OUTCOME = "outcome"
    CORRECTION = "correction"
    WEIGHT = "weight"
    TIDY = "tidy"
    SETTING = "setting"


class TaskStatus(StrEnum):
    IN_PROGRESS = "in-progress"
    OPEN = "open"
    WAITING = "waiting"
    IDEA = "idea"
    DONE = "done"
    DROPPED = "dropped"


class Freshness(StrEnum):
    FRESH = "fresh"
    UNCHECKED = "unchecked"
    STALE = "stale"
    CHANGED = "changed"
    HISTORICAL = "historical"


class Level(StrEnum):
    """How serious a problem is. `yamem check` fails only on errors."""

    ERROR = "error"
    WARNING = "warning"


#: Types that can be useful outside their own scope, unlike facts.
KNOW_HOW = (EntryType.RECIPE, EntryType.LESSON)
#: In the order in which they ask for attention.
UNFINISHED = (TaskStatus.IN_PROGRESS, TaskStatus.OPEN, TaskStatus.WAITING, TaskStatus.IDEA)
FINISHED = (TaskStatus.DONE, TaskStatus.DROPPED)


#: The label of a proposal that nobody has kept yet.
UNCONFIRMED = "UNCONFIRMED"
#: A note up to this many characters is indexed and delivered in one piece.
LONGEST_LESSON = 1800


class Entry:
    """A fact, task, diary record or section.

    `stored` is what the file says about it, including what it inherits from its heading and the front
    matter. `derived` is what yamem has worked out, and is never written back. `fields` shows both.
    Code that copies an entry to another place must read `stored`.
    """

    # Not a dataclass: importing that module would take a sixth of a hook's time.
    def __init__(
        self,
        id: str,
        path: str,
        line: int,
        title: str,
        text: str,
        date: str | None,
        fields: Fields,
        role: Role,
        truncated: bool = False,
        derived: Fields | None = None,
    ) -> None:
        self.id = id
        self.path = path
        self.line = line
        self.title = title
        self.text = text
        self.date = date
        self.stored = fields
        self.derived: Fields = {}
        self.fields = dict(fields)
        self.role = role
        self.truncated = truncated
        self.freshness = Freshness.UNCHECKED
        #: Cautions for the reader, such as `CHANGED`, each with its reason.
        self.labels: dict[str, str] = {}
        #: After a write: what the writer should know.
        self.notices: list[str] = []
        #: The notes that resemble it. After `remember`, the nearest ones, however far they are.
        self.similar: list[Entry] = []
        #: Among the history's records: how many more have the same words.
        self.repeats = 0
        #: The `Store.source` of the folder that it was read from.
        self.source = ""
        self.derive(derived or {})

    def __repr__(self) -> str:
        return f"<Entry {self.id} {self.path}:{self.line} {self.title!r}>"

    def excerpt(self, text: str, truncated: bool = True) -> "Entry":
        """A copy that shows this text, which may be a part of the entry's own."""
        shown = copy.copy(self)
        shown.text, shown.truncated, shown.fields = text, truncated, dict(self.fields)
        return shown

    def derive(self, values: Fields) -> None:
        """Add computed fields. An empty value hides the stored field of that name from `fields`."""
        self.derived |= values
        for key, value in values.items():
            if value:
                self.fields[key] = value
            else:
                self.fields.pop(key, None)

    @property
    def shadowed(self) -> Fields:
        """Typed fields that `fields` leaves out, because yamem uses their names: `bank: Chase`."""
        return {key: value for key, value in self.stored.items() if key in RESERVED and key in self.derived}

    @property
    def type(self) -> str:
        return self.fields.get("type", "").lower()

    @property
    def scope(self) -> str:
        return self.fields.get("scope", "")

    @property
    def bank(self) -> str:
        return self.fields.get("bank", "")

    @property
    def private(self) -> bool:
        """It is marked private, or its file is in the private folder."""
        return marked_private(self.fields)

    @property
    def status(self) -> TaskStatus | None:
        """None if it is not a task."""
        status = self.derived.get("status")
        return TaskStatus(status) if status else None

    @property
    def is_task(self) -> bool:
        return self.status is not None

    def to_json(self, with_similar: bool = True) -> dict[str, Any]:
        shown = ("id", "path", "line", "title", "text", "date", "freshness", "truncated", "fields")
        data = {name: getattr(self, name) for name in shown}
        data |= {"freshness": str(self.freshness), "labels": self.labels}  # a YAML writer refuses an enum
        if self.similar and with_similar:  # two notes may each name the other
            data["similar"] = [entry.to_json(with_similar=False) for entry in self.similar]
        return data


class Problem(NamedTuple):
    path: str
    line: int
    level: Level
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.level}: {self.message}. {self.remedy}."

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"level": self.level.value}


class DoubtedNote(Problem):
    """A note that is stale or disputed. Its file is sound, so `yamem check` leaves it to `yamem review`."""
