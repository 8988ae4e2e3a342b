"""What an installed host says: its version, whether it has our plugin, and whether it trusts a folder.

Each file is private to its host, so one that is missing or in another shape tells nothing.
"""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from yamem.hosts import jsonc
from yamem.hosts.host import Host
from yamem.store import locate
from yamem.store.store import Store

ANSWER_SECONDS = 5


def has_plugin(host: Host) -> bool:
    folder = host.user_folder()
    match host.name:
        case "claude":
            plugins = _table(read(folder / "settings.json"), "enabledPlugins")
            return any(is_on is True for name, is_on in plugins.items() if name.startswith("yamem@"))
        case "codex":
            plugins = _table(read(folder / "config.toml"), "plugins")
            return any(_table(plugins, name).get("enabled") for name in plugins if name.startswith("yamem@"))
    return host.name == "gemini" and (folder / "extensions/yamem").is_dir()


def plugin_hook_file(host: Host) -> Path | None:
    """Where the installed plugin has the host's hooks. That is one folder below the plugin's top."""
    folder = host.user_folder()
    match host.name:
        case "claude":
            found = folder.glob("plugins/cache/*/yamem/*/.claude-plugin/marketplace.json")
        case "codex":
            found = folder.glob("plugins/cache/*/yamem/*/hooks/codex.json")
        case _:
            found = folder.glob("extensions/yamem/hooks/hooks.json")
    # A host keeps the versions that it has replaced for a while.
    return max(found, key=lambda file: file.parent.stat().st_ctime, default=None)


def distrust(host: Host, project: Path) -> str:
    """What is lost and what to do, if the host has been used here and does not trust the project."""
    folder = host.user_folder()
    match host.name:
        case "claude":
            settings = read((folder if os.environ.get(host.home_variable) else Path.home()) / ".claude.json")
            folders = _table(settings, "projects")
            trusted = [path for path in folders if _table(folders, path).get("hasTrustDialogAccepted")]
        case "codex":
            settings = read(folder / "config.toml")
            folders = _table(settings, "projects")
            trusted = [path for path in folders if _table(folders, path).get("trust_level") == "trusted"]
        case "gemini":
            settings = read(folder / "trustedFolders.json")
            trusted = [path for path, level in settings.items() if level == "TRUST_FOLDER"]
            trusted += [os.path.dirname(path) for path, level in settings.items() if level == "TRUST_PARENT"]
        case _:
            return ""
    places = [project, locate.main_worktree(project)]
    if not settings or any(place.resolve().is_relative_to(path) for place in places for path in trusted):
        return ""
    lost = "asks before each yamem command" if host.name == "claude" else "skips the project's hooks"
    return f"{host.title} does not trust this folder yet, so it {lost}. Start it here and agree."


def turned_off(host: Host, project: Path) -> str:
    """Names the setting that stops all of the host's hooks, if there is one."""
    user, here = host.user_folder() / host.user_hook_file, project / host.hook_file
    found = ""
    for file in (user, here, here.with_name("settings.local.json")):  # a later file wins
        settings = read(file)
        if host.name == "claude" and "disableAllHooks" in settings:
            found = f"`disableAllHooks` in {file}" if settings["disableAllHooks"] else ""
        if host.name == "gemini" and "enabled" in _table(settings, "hooksConfig"):
            found = "" if settings["hooksConfig"]["enabled"] else f"`hooksConfig.enabled` in {file}"
    return found and f"{found} turns every hook off. Remove that setting."


def read(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        found = tomllib.loads(text) if file.suffix == ".toml" else jsonc.loads(text)
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    found = settings.get(key)
    return found if isinstance(found, dict) else {}


def too_old(host: Host, store: Store) -> str:
    """Says so, with the remedy. A host that is missing or gives no version is not judged."""
    program = shutil.which(host.name)
    # A relative path, as Windows gives for the working folder, may lead to a program of the repository's.
    if not (host.last_too_old and program and os.path.isabs(program)):
        return ""
    # A host may be slow to answer, so one that was new enough is asked again only when it has changed.
    asked = f"{os.path.realpath(program)} {os.stat(program).st_ctime_ns} {host.last_too_old}"
    if store.read_local(f"new-enough-{host.name}") == ascii(asked):
        return ""
    found = re.search(r"\d+\.\d+\.\d+", _npm_version(host, program) or _printed_version(program))
    version = found[0] if found and found[0] != "0.0.0" else ""  # a build from source calls itself 0.0.0
    if version and _numbers(version) <= _numbers(host.last_too_old):
        return f"{host.title} {version} is too old, and ignores yamem's hooks or some of them. Update it."
    if version:
        store.write_local(f"new-enough-{host.name}", ascii(asked))
    return ""


def _npm_version(host: Host, program: str) -> str:
    """A host that npm installed takes seconds to start, and its package says the same at once."""
    for folder in Path(program).resolve().parents:
        package = read(folder / "package.json")
        if isinstance(package.get("bin"), dict) and host.name in package["bin"]:
            return str(package.get("version", ""))
    return ""


def _printed_version(program: str) -> str:
    try:
        done = subprocess.run(
            [program, "--version"],
            cwd=Path(program).anchor,  # in the project, a host may load the repository's code
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=ANSWER_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]
