"""What yamem must know about a host. The defaults are the format that most hosts took from Claude Code.

Every hook imports this, so an adapter only describes its files. `config_edits` does the editing.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from yamem.history.command_ends import CommandEnd
from yamem.hosts.call import Answer, Call, Effect, HookEvent, Json, read_call, text_at

BEGIN, END = "<!-- yamem:begin -->", "<!-- yamem:end -->"
MCP_SERVER: Json = {"command": "yamem", "args": ["mcp"]}
TIMEOUT_SECONDS = 10
PERSONAL_MEMORY = "~/.agents/memory"
#: A hook's command in a project's settings, and in the user's own. `{}` stands for `HOST EVENT`.
IN_PROJECT, FOR_USER = "yamem hook {}", "yamem hook {} --user"
#: The plugin sets this to the command of its own copy of yamem, when there is none on PATH.
OWN_COPY = "YAMEM_PLUGIN_COMMAND"


class WholeFile(NamedTuple):
    """A file that belongs to yamem alone."""

    path: str
    text: str


class Block(NamedTuple):
    """Lines between `BEGIN` and `END` in a Markdown file of the user's."""

    path: str
    text: str
    #: The block is not needed in a file that matches this pattern.
    unless: str = ""


class SettingsEdit(NamedTuple):
    """Values to merge into a JSON or TOML file of the user's."""

    path: str
    values: Json
    #: The file is for one machine, so git is told to ignore it.
    local: bool = False


Edit = WholeFile | Block | SettingsEdit


class Host:
    #: The HOST of `yamem hook HOST EVENT`, which is also the host's own command.
    name: str
    title: str
    #: Its folder in the user's home. That, or its command on PATH, shows that it is installed.
    home: str
    #: The environment variable that moves that folder.
    home_variable = ""
    #: The file that holds its hooks, from the project's top, and from its folder in the user's home.
    hook_file: str
    user_hook_file: str
    #: The newest of its versions that was seen to ignore our hooks. `status` names any up to that.
    last_too_old = ""
    #: Which of our hooks runs at each of its events.
    events: Mapping[str, HookEvent]
    #: The tools that an event is limited to.
    matchers: Mapping[str, str] = {}
    #: How long it is to wait for a hook, in its own unit.
    timeout = TIMEOUT_SECONDS
    #: What `install --mcp` adds.
    mcp: SettingsEdit
    #: What only the user can do after `install`, and after `install --user`.
    left = user_left = ""
    #: Follows each hook command, so that it succeeds for a teammate who has no yamem. This form works
    #: in sh, in PowerShell 5, which has no `||`, and in cmd, which passes it on as arguments.
    command_end = " ; exit 0"
    #: The longest text from a hook that reaches the model whole, or 0 if no limit is known.
    context_limit = 0
    context_unit: Literal["bytes", "characters"] = "characters"
    #: Context from a tool hook reaches the model only if it is given after the tool has run.
    #: Such a host runs `tool` a second time then, which also does the work of `result`.
    tells_after = False
    #: If not, the digest comes with the first prompt.
    has_start_event = True
    #: The tool that runs a subagent, if the subagent's hooks can be told only by coming while that runs.
    delegating_tool = ""
    #: What a hook prints when it has nothing to say.
    silence = ""

    # Hooks

    def variant(self, payload: Json) -> "Host":
        """The dialect to answer this input in, for a host that has more than one."""
        return self

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        """None if the call can be ignored without opening the memory."""
        call = read_call(payload, next((name for name, ours in self.events.items() if ours is event), event))
        if call.command and (call.after or event is HookEvent.RESULT):
            call = call._replace(result=self.result(payload))
        return None if event is HookEvent.RESULT and not call.command else call

    def result(self, payload: Json) -> CommandEnd:
        """What a command printed and whether it failed, from the input of the hook that follows it."""
        return CommandEnd(text_at(payload, "tool_response"), failed=None)

    def before_start(self, cwd: Path) -> None:
        """Runs at the start of a session, even where there is no memory."""

    def reply(self, event: str, answer: Answer) -> Json | None:
        """An answer in the host's own form."""
        if not answer.text:
            return None
        forms = {Effect.REFUSAL: self.refusal, Effect.QUESTION: self.question, Effect.REMINDER: self.reminder}
        return (
            forms[answer.effect](answer.text) if answer.effect in forms else self.context(event, answer.text)
        )

    def context(self, event: str, text: str) -> Json:
        """The answer that shows a text to the model."""
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def refusal(self, text: str) -> Json:
        """The answer that keeps a tool from running."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def question(self, text: str) -> Json:
        """The answer that has the user decide whether a tool runs."""
        return self.refusal(text)

    def reminder(self, text: str) -> Json:
        """The answer that makes an agent go on when it was about to stop."""
        return {"decision": "block", "reason": text}

    def measure(self, text: str) -> int:
        """A text's length in the unit of `context_limit`."""
        if self.context_unit == "bytes":
            return len(text.encode(errors="replace"))
        return len(text.encode("utf-16-le", "replace")) // 2  # as JavaScript counts them

    # Installing

    def edits(self, project: Path, memory: str) -> list[Edit]:
        """What `install` writes, starting with `hook_file`. `memory` is a path from the project's top."""
        raise NotImplementedError

    def user_edits(self) -> list[Edit]:
        """What `install --user` writes beside the skill. Paths are from `user_folder`."""
        return [SettingsEdit(self.user_hook_file, self.hooks(FOR_USER))]

    def user_folder(self) -> Path:
        return Path(os.environ.get(self.home_variable) or Path.home() / self.home).absolute()

    def is_wired(self, project: Path) -> bool:
        return self.has_hooks(project / self.hook_file)

    def is_wired_for_user(self) -> bool:
        return self.has_hooks(self.user_folder() / self.user_hook_file)

    def has_hooks(self, file: Path) -> bool:
        try:
            return f"yamem hook {self.name}".encode() in file.read_bytes()
        except OSError:
            return False

    def project_hook_files(self, cwd: Path, top: Path) -> list[Path]:
        """The project's files that it takes hooks from when it works in `cwd`."""
        return [folder / self.hook_file for folder in (cwd, *cwd.parents) if folder.is_relative_to(top)]

    def commands(self, form: str = IN_PROJECT) -> dict[str, str]:
        """The shell command for each of the host's events."""
        return {
            name: form.replace("{}", f"{self.name} {ours}") + self.command_end
            for name, ours in self.events.items()
        }

    def hooks(self, form: str = IN_PROJECT) -> Json:
        """The settings that make it run the hooks."""
        groups = {
            event: [
                ({"matcher": self.matchers[event]} if event in self.matchers else {})
                | {"hooks": [{"type": "command", "command": command, "timeout": self.timeout}]}
            ]
            for event, command in self.commands(form).items()
        }
        return {"hooks": groups}


def how_to_run() -> str:
    """A line for the agent, if the only yamem is the plugin's own."""
    command = os.environ.get(OWN_COPY)
    return f'\nIf your shell has no `yamem`, run "{command}" in its place.' if command else ""


def mcp_servers(path: str) -> SettingsEdit:
    return SettingsEdit(path, {"mcpServers": {"yamem": MCP_SERVER}})


def import_of_agents_md(project: Path, name: str) -> list[Edit]:
    """Makes the host's own instruction file load AGENTS.md, unless it is a link to it."""
    if (project / name).resolve() == (project / "AGENTS.md").resolve():
        return []
    return [Block(name, "@" + "../" * name.count("/") + "AGENTS.md", unless=r"(?<!\S)@[./]*AGENTS\.md")]
