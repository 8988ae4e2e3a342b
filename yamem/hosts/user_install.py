"""Wiring an agent for all of a user's projects, in its own settings, and taking that back."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from yamem.hosts import install
from yamem.hosts.host import Edit, Host, WholeFile
from yamem.hosts.install import EVERY_HOST, Outcome
from yamem.memory import Memory
from yamem.store.bundled import bundled

#: In the host's folder. It is what `install.KEPT_FILE` is to a project.
KEPT_FILE = "yamem-kept.json"
_SKILL = "skills/yamem/SKILL.md"


def wire_user(hosts: Iterable[str]) -> Outcome:
    """Also creates the personal memory, which is all that the hooks have in a project with no memory."""
    outcome, named = Outcome([], [], [], []), install.known(hosts, EVERY_HOST)
    for host in named:
        with install.step(_disk(host), outcome, f"Could not wire {host.title}", host) as files:
            if not host.is_wired_for_user():
                install.note_users_own(files, user_edits(host), _path(host, KEPT_FILE))
            install.apply(files, user_edits(host))
    if outcome.hosts:
        Memory.open_personal()
        outcome.left.extend(host.user_left for host in named if host.user_left and host.name in outcome.hosts)
        outcome.left.extend([] if shutil.which("yamem") else [install.NOT_ON_PATH])
    return _with_full_paths(outcome)


def unwire_user(hosts: Iterable[str]) -> Outcome:
    outcome = Outcome([], [], [], [])
    for host in filter(Host.is_wired_for_user, install.known(hosts, EVERY_HOST) or EVERY_HOST.values()):
        with install.step(_disk(host), outcome, f"Could not unwire {host.title}", host) as files:
            # The hook file goes last: while it is there, a run that was cut short can be repeated.
            install.revert(files, user_edits(host)[::-1], _path(host, KEPT_FILE))
    return _with_full_paths(outcome)


def user_edits(host: Host) -> list[Edit]:
    """With full paths. A skill that is a link belongs to a skill manager, and is left to it."""
    skill = host.user_folder() / _SKILL
    is_managed = skill.is_symlink() or skill.parent.is_symlink()
    edits = [*host.user_edits(), *([] if is_managed else [WholeFile(_SKILL, bundled("skill.md"))])]
    return [edit._replace(path=_path(host, edit.path)) for edit in edits]


def _disk(host: Host) -> Path:
    """Unlike a project's files, the user's own may be links to anywhere, such as a repository of dotfiles."""
    return Path(host.user_folder().anchor)


def _path(host: Host, name: str) -> str:
    return (host.user_folder() / name).as_posix()


def _with_full_paths(outcome: Outcome) -> Outcome:
    return outcome._replace(changed=[f"/{path}" for path in outcome.changed])
