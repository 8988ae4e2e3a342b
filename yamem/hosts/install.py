"""Wiring a project's memory into agents, and taking that back."""

import contextlib
import json
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.hosts import adapters, config_edits
from yamem.hosts.adapters import HOSTS as HOSTS
from yamem.hosts.config_edits import ProjectFiles
from yamem.hosts.host import Block, Edit, Host, SettingsEdit, WholeFile
from yamem.hosts.jsonc import KeyPath
from yamem.memory import Memory
from yamem.store import locate
from yamem.store.bundled import bundled

DIALECTS = {name: adapters.load(name) for name in adapters.HOSTS}
EVERY_HOST = DIALECTS | {name: adapters.load(name) for name in adapters.ASSISTANTS}
#: Lists, by file, the settings that the user had before `install` asked for the same ones, so that
#: `uninstall` leaves them. It exists only if there are any, and is committed with the settings.
KEPT_FILE = ".agents/yamem-kept.json"
NOT_ON_PATH = "`yamem` is not on PATH, so no hook can run it. Install it with `uv tool` or `pipx`."
_INSTRUCTIONS = """## Project memory (yamem)

Notes from earlier sessions are in `{memory}/`. If no yamem digest is in your context, at the
start or after compaction, run `yamem wake`. Use `yamem recall "WORDS"` before a risky step,
`yamem remember "FACT"` for what lasts, and `yamem sleep "DONE" --next "NEXT"` when a piece of work
ends. Never save a secret. Without the `yamem` command, follow `.agents/skills/yamem/SKILL.md`."""


class Wiring(NamedTuple):
    #: Paths from the project's top.
    changed: list[str]
    #: What only the user can do.
    left: list[str]


class Outcome(NamedTuple):
    """A `Wiring` that may have succeeded for only some hosts."""

    #: The hosts for which it succeeded.
    hosts: list[str]
    changed: list[str]
    left: list[str]
    #: What was not done, and why.
    problems: list[str]


def install(memory: Memory, hosts: Iterable[str] = (), *, mcp: bool = False) -> Wiring:
    """Write the skill, the AGENTS.md block and each host's settings.

    If a host's files cannot be edited, the other hosts are wired and then a YamemError says so.
    """
    return _complete(wire(memory, hosts, mcp=mcp))


def uninstall(memory: Memory, hosts: Iterable[str] = ()) -> Wiring:
    """Take back what `install` wrote for these hosts, or for all. The memory stays."""
    return _complete(unwire(memory, hosts))


def wire(memory: Memory, hosts: Iterable[str], *, mcp: bool = False) -> Outcome:
    """`install`, with problems returned instead of raised."""
    outcome, named = Outcome([], [], [], []), known(hosts)
    if not named:
        with step(memory.project, outcome, "The skill and the block in AGENTS.md were not written") as files:
            apply(files, _shared_edits(memory))
    for host in named:
        with step(memory.project, outcome, f"Could not wire {host.title}", host) as files:
            edits = edits_for(memory, host)
            if not host.is_wired(memory.project):
                note_users_own(files, [*edits, host.mcp])
            apply(files, [*_shared_edits(memory), *edits, *([host.mcp] if mcp else [])])
            for edit in edits:
                if isinstance(edit, SettingsEdit) and edit.local:
                    locate.exclude_from_git(memory.project / edit.path)
    outcome.left.extend(filter(None, (DIALECTS[name].left for name in outcome.hosts)))
    if outcome.hosts and not shutil.which("yamem"):
        outcome.left.append(NOT_ON_PATH)
    return outcome


def unwire(memory: Memory, hosts: Iterable[str]) -> Outcome:
    """`uninstall`, with problems returned instead of raised."""
    outcome, named = Outcome([], [], [], []), known(hosts)
    for host in named or DIALECTS.values():
        with step(memory.project, outcome, f"Could not unwire {host.title}", host) as files:
            edits = [*edits_for(memory, host), host.mcp]
            if not host.is_wired(memory.project):
                note_users_own(files, edits)  # yamem did not put them there, so they all stay
            # The hook file goes last: while it is there, a run that was cut short can be repeated.
            revert(files, edits[::-1])
    if not named:
        with step(memory.project, outcome, "The skill and the block in AGENTS.md were not removed") as files:
            revert(files, _shared_edits(memory))
    return outcome


def hosts_on_machine() -> list[str]:
    return [
        name for name, host in DIALECTS.items() if shutil.which(name) or (Path.home() / host.home).is_dir()
    ]


def edits_for(memory: Memory, host: Host) -> list[Edit]:
    return host.edits(memory.project, _memory_path(memory))


def _shared_edits(memory: Memory) -> list[Edit]:
    return [
        WholeFile(".agents/skills/yamem/SKILL.md", bundled("skill.md")),
        Block("AGENTS.md", _INSTRUCTIONS.format(memory=_memory_path(memory))),
    ]


def _memory_path(memory: Memory) -> str:
    inside = memory.root.is_relative_to(memory.project)
    return (memory.root.relative_to(memory.project) if inside else memory.root).as_posix()


def known(hosts: Iterable[str], among: dict[str, Host] = DIALECTS) -> list[Host]:
    names = list(dict.fromkeys([hosts] if isinstance(hosts, str) else hosts))
    if unknown := set(names) - set(among):
        raise YamemError(f"No such host: {', '.join(sorted(unknown))}. Choose from {', '.join(among)}.")
    return [among[name] for name in names]


def _complete(outcome: Outcome) -> Wiring:
    if outcome.problems:
        done = [f"Changed: {', '.join(outcome.changed)}."] if outcome.changed else []
        raise YamemError("\n".join(outcome.problems + done))
    return Wiring(outcome.changed, outcome.left)


@contextlib.contextmanager
def step(top: Path, outcome: Outcome, failure: str, host: Host | None = None) -> Iterator[ProjectFiles]:
    """Writes the edits that the block plans. An error goes into `outcome`, and the next step still runs."""
    files = ProjectFiles(top)
    try:
        yield files
        for path in files.write():
            if path not in outcome.changed:
                outcome.changed.append(path)
    except (YamemError, OSError) as error:
        cause = f"{error.filename or 'yamem'}: {error.strerror}." if isinstance(error, OSError) else error
        outcome.problems.append(f"{failure}: {cause} Mend that and run this again.")
    else:
        outcome.hosts.extend([host.name] if host else [])


def apply(files: ProjectFiles, edits: list[Edit]) -> None:
    for edit in edits:
        files.edit(edit.path, partial(config_edits.applied, edit))


def revert(files: ProjectFiles, edits: list[Edit], kept_file: str = KEPT_FILE) -> None:
    kept = _read_kept(files, kept_file)
    for edit in edits:
        # A file with no trace of yamem is not parsed, so it may as well be broken.
        if any(trace in files.data(edit.path) for trace in (b"yamem", b".agents/")):
            files.edit(edit.path, partial(config_edits.reverted, edit, users_own=kept.get(edit.path, [])))
    _write_kept(files, kept_file, kept | {edit.path: [] for edit in edits})


def note_users_own(files: ProjectFiles, edits: list[Edit], kept_file: str = KEPT_FILE) -> None:
    own: dict[str, list[KeyPath]] = {edit.path: [] for edit in edits}
    for edit in edits:
        # A broken file matters only if it has to be edited, and is reported then.
        with contextlib.suppress(YamemError), files.reading(edit.path) as text:
            own[edit.path] += config_edits.already_there(edit, text) if isinstance(edit, SettingsEdit) else []
    _write_kept(files, kept_file, _read_kept(files, kept_file) | own)


def _read_kept(files: ProjectFiles, kept_file: str) -> dict[str, list[KeyPath]]:
    with files.reading(kept_file) as text:
        match json.loads(text or "{}"):
            case dict(kept) if all(isinstance(paths, list) for paths in kept.values()):
                return {
                    file: [tuple(one) for one in paths if isinstance(one, list)]
                    for file, paths in kept.items()
                }
        raise ValueError("it is not a table of lists")


def _write_kept(files: ProjectFiles, kept_file: str, kept: dict[str, list[KeyPath]]) -> None:
    kept = {file: paths for file, paths in kept.items() if paths}
    files.edit(kept_file, lambda _: json.dumps(kept, indent=2, sort_keys=True) + "\n" if kept else "")
