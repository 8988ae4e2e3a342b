"""Runs the hook commands that are installed for a host, in a shell as the host would, and says what fails.

An agent may run `status` unasked, and a project's settings came with its repository. So a command is run
only if it is `yamem hook` and nothing else. Only the user's own settings may give the program by a path.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from yamem.hosts import host_settings
from yamem.hosts.call import HookEvent
from yamem.hosts.hook import PROBE
from yamem.hosts.host import Host
from yamem.hosts.install import NOT_ON_PATH
from yamem.version import VERSION

TRIAL_SECONDS = 10
#: What Claude Code, Codex and Gemini CLI each call the plugin's folder in a command.
_PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath")
_LAUNCHERS = [f'sh "${{{variable}}}/bin/yamem"' for variable in _PLUGIN_VARIABLES]
_PLAIN_COMMAND = re.compile(
    r"(?P<program>yamem|(?:~|\$HOME)?(?:/[\w.-]+)+/yamem|" + "|".join(map(re.escape, _LAUNCHERS)) + ")"
    r" hook [a-z]+ (?P<event>[a-z]+)(?P<rest>(?: --user| --plugin)?(?: \|\| true| \|\| exit 0| ; exit 0)?)"
)


def settings_problems(host: Host, file: Path, *, is_users: bool, has_fired: bool) -> Iterator[str]:
    again = f"{host.name} --user" if is_users else host.name
    remedy = f"Run `yamem uninstall {again}` and `yamem install {again}`."
    commands = _commands_in(file, host)
    plain = _plain(commands)
    is_left_out = len(plain) < len(commands)
    if any(command["event"] not in list(HookEvent) for command in plain):
        yield f"{file} has a hook for an event that this yamem does not know. {remedy}"
    for command in _one_of_each_form(plain):
        program = command["program"]
        if program == "yamem":
            yield (
                _failure(command[0], remedy="Install yamem again.") if shutil.which(program) else NOT_ON_PATH
            )
        elif program in _LAUNCHERS:
            is_left_out = True  # outside the plugin, no host fills in its folder
        elif not os.path.exists(os.path.expanduser(program.replace("$HOME", "~"))):
            yield f"A hook in {file} runs {program}, which does not exist. {remedy}"
        elif is_users:
            yield _failure(command[0], remedy)
        else:
            is_left_out = True
    if is_left_out and not has_fired:
        yield f"A hook in {file} is not the command that yamem writes, so it was not tried. {remedy}"


def plugin_problems(host: Host) -> Iterator[str]:
    if not (file := host_settings.plugin_hook_file(host)):
        return
    variables = dict.fromkeys(_PLUGIN_VARIABLES, str(file.parents[1]))
    no_command = (
        "The plugin has no yamem to run yet. A new session installs one, if there is Python 3.11+; see "
        "install.log under ~/.local/share/yamem/. Or install yamem with `uv tool` or `pipx`."
    )
    for command in _one_of_each_form(_plain(_commands_in(file, host))):
        silent = "" if shutil.which("yamem") else no_command
        yield _failure(command[0], "Install the plugin and yamem again.", variables, if_silent=silent)


def _commands_in(file: Path, host: Host) -> list[str]:
    if file.suffix != ".json":
        # The file is a program for the host to load, which is never run here. It starts this command.
        return [f"yamem hook {host.name} tool"] if host.has_hooks(file) else []
    commands = []
    waiting: list[object] = [host_settings.read(file)]
    while waiting:
        match waiting.pop():
            case dict(table):
                waiting += [value for key, value in table.items() if key != "permissions"]
            case list(values):
                waiting += values
            case str(text) if re.search(rf'yamem"? hook {host.name}\b', text):
                commands.append(text)
    return commands


def _plain(commands: list[str]) -> list[re.Match[str]]:
    return list(filter(None, map(_PLAIN_COMMAND.fullmatch, commands)))


def _one_of_each_form(commands: list[re.Match[str]]) -> list[re.Match[str]]:
    """Commands that differ only in the event start alike. Of those, `tool` does least in an older yamem."""
    known = [command for command in commands if command["event"] in list(HookEvent)]
    tool_last = sorted(known, key=lambda command: command["event"] == HookEvent.TOOL)
    return list({(command["program"], command["rest"]): command for command in tool_last}.values())


def _failure(command: str, remedy: str, variables: dict[str, str] | None = None, if_silent: str = "") -> str:
    # The top of the disk has no program of the repository's, and no memory for a yamem that knows no probe.
    top = Path.cwd().anchor
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=top,
            env=os.environ | (variables or {}),
            input=json.dumps({PROBE: True, "cwd": top}).encode(),
            capture_output=True,
            timeout=TRIAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"`{command}` gave no answer in {TRIAL_SECONDS} seconds. {remedy}"
    if done.stdout.decode(errors="replace") == json.dumps({PROBE: VERSION}):
        return ""
    if error := done.stderr.decode(errors="replace").strip():
        return f"`{command}` fails: {error.splitlines()[-1][:200]}. {remedy}"
    if if_silent and not done.stdout:
        return if_silent
    return f"`{command}` runs another version of yamem than this one, {VERSION}. Upgrade the older of them."
