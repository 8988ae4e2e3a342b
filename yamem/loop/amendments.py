"""The agent's prompts and settings, and the changes to them and to SOUL.md that the owner approves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from string import Template
from typing import Unpack

import yaml

from yamem.errors import YamemError
from yamem.loop import ledgers
from yamem.loop.settings import Flags, LoopSettings, for_trial, read_settings
from yamem.loop.state import Trial, transaction
from yamem.markdown import front_matter
from yamem.markdown.entry import Level
from yamem.memory import Memory
from yamem.secrets import refuse_secrets
from yamem.store import files
from yamem.store.settings import CONFIG, user_folder
from yamem.tool_spec import Tool

_BUNDLED = Path(__file__).with_name("prompts")


class Target(StrEnum):
    """What the agent may propose to change. Each prompt is a file in `prompts/`."""

    SOUL = "soul"
    SETTINGS = "settings"
    LAST_PROMPT = "prompt:last"
    REPEATED_PROMPT = "prompt:repeated"
    SMALL_PROMPT = "prompt:small"
    SYSTEM_PROMPT = "prompt:system"
    TASK_PROMPT = "prompt:task"
    UNSAVED_PROMPT = "prompt:unsaved"
    WARNING_PROMPT = "prompt:warning"


def _places(target: Target) -> tuple[str, Path]:
    """Where an approved change is kept in the memory, and the owner's own file that it overrides."""
    if target is Target.SETTINGS:
        return "loop/settings.yaml", user_folder() / CONFIG
    name = f"prompts/{target.removeprefix('prompt:')}.md"
    return f"loop/{name}", user_folder() / name


def _terms(target: Target, text: str) -> str:
    """The text that an approval covers. It includes the owner's file, so editing that voids the change."""
    own = _places(target)[1]
    return f"{target}\n{own.read_bytes() if own.is_file() else b''!r}\n{text}"


def approved_text(memory: Memory, target: Target) -> str:
    text = files.read_text(memory.root, _places(target)[0]) or ""
    return text if text and ledgers.is_approved(memory, _terms(target, text)) else ""


def current_settings(memory: Memory, **flags: Unpack[Flags]) -> LoopSettings:
    """The owner's config, then the approved changes, then the flags of this run."""
    return read_settings(approved_text(memory, Target.SETTINGS), **flags)


@dataclass(frozen=True)
class Setup:
    """Where agents get their settings and prompts. A parent, its children and its trials share one."""

    #: The real memory, for which the owner's approvals were given.
    memory: Memory
    flags: Flags
    is_trial: bool = False
    #: In a trial, a change that is tried although it is not approved.
    candidate: Mapping[Target, str] = field(default_factory=dict)
    #: What the MCP servers have announced, whether or not it may be called. A trial has none.
    mcp_tools: Mapping[str, Tool] = field(default_factory=dict)

    def settings(self) -> LoopSettings:
        settings = current_settings(self.memory, **self.flags)
        return for_trial(settings, self.candidate.get(Target.SETTINGS, "")) if self.is_trial else settings

    def prompt(self, name: str, /, **values: object) -> str:
        target = Target(f"prompt:{name}")
        own = _places(target)[1]
        file = own if own.is_file() else _BUNDLED / own.name
        text = self.candidate.get(target) or approved_text(self.memory, target)
        text = text or files.decode(file.read_bytes(), str(file))
        return Template(text.lstrip("\ufeff").strip()).safe_substitute(values)


def amend(memory: Memory, target: Target, text: str) -> Trial:
    """Apply an approved change as one step of `undo`. Returns what `roll_back` needs."""
    refuse_secrets(text := text.strip() + "\n")
    path = memory.store().layout.file("SOUL.md") if target is Target.SOUL else _places(target)[0]
    errors = sum(problem.level == Level.ERROR for problem in memory.check())
    trial = Trial(path, files.read_text(memory.root, path), is_read=target is Target.SETTINGS)
    if target is Target.SETTINGS:
        read_settings(text)
        text = _on_top_of(approved_text(memory, target), text)
    if target is not Target.SOUL:
        ledgers.record_approval(memory, _terms(target, text))
    _write(memory, path, text)
    if len(faults := [problem for problem in memory.check() if problem.level == Level.ERROR]) > errors:
        roll_back(memory, trial)
        raise YamemError(f"Rolled back, because `check` then fails: {faults[0]}")
    return trial


def _on_top_of(earlier: str, text: str) -> str:
    """Settings that were approved before stay, unless this change names them."""
    old, new = (front_matter.load(layer) or {} for layer in (earlier, text))
    tools = {"tools": old["tools"] | new["tools"]} if "tools" in old.keys() & new.keys() else {}
    return yaml.safe_dump(old | new | tools, allow_unicode=True)


def roll_back(memory: Memory, trial: Trial) -> None:
    _write(memory, trial.path, trial.replaced)


def _write(memory: Memory, path: str, text: str | None) -> None:
    with transaction(memory, "loop approve", undoable=True) as tx:
        tx.write(path, None if text is None else text.encode())
