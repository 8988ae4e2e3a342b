"""`yamem init`: create or join a project's memory, and wire the user's agents to it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from yamem.history.agent_logs.importer import hosts_with_new_sessions
from yamem.hosts.install import Outcome, hosts_on_machine, wire
from yamem.importers.importer import memories_near
from yamem.memory import Memory
from yamem.store import locate


class Setup(NamedTuple):
    memory: Memory
    #: Its `changed` starts with the files of a new memory.
    outcome: Outcome


def init_project(
    named: Path | None, hosts: Sequence[str] | None, lang: str, traits: bool, remote: str
) -> Setup:
    """With None for `hosts`, wires every agent that is installed on this machine."""
    named = named or (Path(os.environ["YAMEM_DIR"]) if os.environ.get("YAMEM_DIR") else None)
    folder, project = _memory_to_init(named)
    before = _files_in(folder, project)
    if remote and not named:
        folder = project / locate.MEMORY_FOLDER
    memory = Memory.init(folder, lang=lang, traits=traits, remote=remote)
    if not named:
        memory.project = project  # in a linked worktree, wire that and not the memory's checkout
    created = sorted(_files_in(memory.root, project) - before)
    names = hosts_on_machine() if hosts is None else list(hosts)
    outcome = wire(memory, names)
    changed = [Path(os.path.relpath(file, memory.project)).as_posix() for file in created]
    left = outcome.left + memory.notices
    left += (
        f'Another tool keeps a memory here. Try `yamem import "{path}" --dry-run`.'
        for path in memories_near(memory.project)
    )
    if past := hosts_with_new_sessions(memory.store()):
        left.append(f"This project has past sessions in {', '.join(past)}. Try `yamem import --history`.")
    if not names and hosts is None:
        left.append("No agent was found on this machine. Wire one later with `yamem install HOST`.")
    return Setup(memory, outcome._replace(changed=changed + outcome.changed, left=left))


def _memory_to_init(named: Path | None) -> tuple[Path, Path]:
    """The memory's folder and its project: the one that this checkout uses, or a new one at its top."""
    if named:
        folder = named.expanduser().absolute()
        return folder, folder.parent.parent
    here = Path.cwd()
    top = locate.checkout_of(here) or here
    found = locate.find_memory(here)
    return found if found and found[1].is_relative_to(top) else (top / locate.MEMORY_FOLDER, top)


def _files_in(memory: Path, project: Path) -> set[Path]:
    """The files that `init` may create, as far as they exist."""
    found = [*memory.glob("*"), project / locate.POINTER, project / ".agents/.gitignore"]
    return {file for file in found if file.is_file()}
