"""The hosts' part of `yamem status`: what is wired, and what keeps it from working."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NotRequired, TypedDict

from yamem.errors import YamemError
from yamem.hosts import config_edits, hook_trial, host_settings
from yamem.hosts.adapters import ASSISTANTS
from yamem.hosts.config_edits import ProjectFiles
from yamem.hosts.hook import NO_HOOKS
from yamem.hosts.host import OWN_COPY, Edit, Host, SettingsEdit, WholeFile
from yamem.hosts.install import EVERY_HOST, edits_for
from yamem.hosts.user_install import user_edits
from yamem.memory import Memory
from yamem.store import files, locate
from yamem.store.settings import read_config


class HostStatus(TypedDict):
    #: In this project.
    wired: bool
    #: `user` or `plugin`, if it is wired for all projects.
    for_all_projects: NotRequired[str]
    #: When one of its hooks last really ran.
    last_hook: str | None
    #: What keeps a wired host from getting all that it could.
    advice: list[str]


def host_status(memory: Memory) -> dict[str, HostStatus]:
    config = read_config(memory.root)
    budget = max(
        [config.settings.wake_budget, *(one.get("wake_budget", 0) for one in config.scopes.values())]
    )
    found = {}
    for name, host in EVERY_HOST.items():
        if name in ASSISTANTS and not host.is_wired_for_user():
            continue
        fired, root = None, locate.personal_folder() if name in ASSISTANTS else memory.root
        with contextlib.suppress(YamemError):
            fired = files.read_text(root, f".local/fired-{name}")
        # In the home folder, what looks like a project's settings is the user's own.
        is_users_file = memory.project / host.hook_file == host.user_folder() / host.user_hook_file
        wired = host.is_wired(memory.project) and not is_users_file
        for_all = "user" if host.is_wired_for_user() else "plugin" if host_settings.has_plugin(host) else ""
        advice = list(_problems(memory, host, wired, for_all, bool(fired))) if wired or for_all else []
        if (wired or for_all or fired) and 0 < host.context_limit < budget:
            advice.append(
                f"wake_budget is {budget}, but {host.title} takes {host.context_limit:,} "
                f"{host.context_unit} from a hook, so a longer digest is shortened to fit."
            )
        advice = list(filter(None, dict.fromkeys(advice)))
        found[name] = HostStatus(wired=wired, last_hook=fired or None, advice=advice)
        if for_all:
            found[name]["for_all_projects"] = for_all
    return found


def host_lines(hosts: dict[str, HostStatus]) -> Iterator[str]:
    for name, host in hosts.items():
        for_all = {"user": "wired for all projects", "plugin": "has the plugin"}
        ways = ["wired" if host["wired"] else "", for_all.get(host.get("for_all_projects", ""), "")]
        ran = f"last hook {host['last_hook']}" if host["last_hook"] else "no hook has run yet"
        yield f"{name}: {', '.join(filter(None, ways)) or 'not wired'}, {ran}"
        yield from (f"{name}: {advice}" for advice in host["advice"])
        if any(ways) and not (host["last_hook"] or host["advice"]):
            left = EVERY_HOST[name].left if host["wired"] else EVERY_HOST[name].user_left
            yield f"{name}: Start a new session here. If no hook runs then, update it. {left}".strip()


def _problems(memory: Memory, host: Host, wired: bool, for_all: str, has_fired: bool) -> Iterator[str]:
    yield host_settings.too_old(host, memory.store())
    yield host_settings.turned_off(host, memory.project)
    if wired:
        yield _outdated(memory.project, edits_for(memory, host), host, host.name)
        yield host_settings.distrust(host, memory.project)
    if for_all == "user":
        yield _outdated(host.user_folder(), user_edits(host), host, f"{host.name} --user")
    if os.environ.get(NO_HOOKS):
        yield f"{NO_HOOKS} is set, so every hook does nothing. Unset it."
    if host_settings.has_plugin(host):
        yield from hook_trial.plugin_problems(host)
        if os.environ.get(OWN_COPY) or not shutil.which("yamem"):
            return  # with no `yamem` on PATH, the plugin does the work of the other hooks
    for file in dict.fromkeys(host.project_hook_files(memory.project, memory.project) if wired else ()):
        yield from hook_trial.settings_problems(host, file, is_users=False, has_fired=has_fired)
    if for_all == "user":
        users_file = host.user_folder() / host.user_hook_file
        yield from hook_trial.settings_problems(host, users_file, is_users=True, has_fired=has_fired)


def _outdated(top: Path, edits: list[Edit], host: Host, arguments: str) -> str:
    """Says so if `install` would add a hook, as it does to files that an older yamem wrote."""
    project = ProjectFiles(top)
    try:
        for edit in edits:
            if lack := _lack(project, edit, host):
                return f"{edit.path} {lack}. Run `yamem install {arguments}`."
    except (YamemError, OSError) as error:
        return str(error)
    return ""


def _lack(project: ProjectFiles, edit: Edit, host: Host) -> str:
    if isinstance(edit, SettingsEdit) and "hooks" in edit.values:
        with project.reading(edit.path) as text:
            # A fresh clone has no local settings file, which is no sign of an older install.
            lacking = config_edits.missing(edit, text) if config_edits.hooks_in(text) else []
        hooks = ", ".join(f"`{hook}`" for hook in dict.fromkeys(config_edits.hooks_in(lacking)))
        return f"lacks {hooks}" if hooks else ""
    if isinstance(edit, WholeFile) and edit.path.endswith(host.user_hook_file):
        with project.reading(edit.path) as text:
            if host.name == "opencode" and "export default" not in text:
                return "is outdated: OpenCode 2 ignores it"
            return "" if text == edit.text else "is outdated, and may lack hooks"
    return ""
