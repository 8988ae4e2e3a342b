"""The fixed words by which yamem tells files and entries apart. Each member equals its string."""

from enum import StrEnum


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
