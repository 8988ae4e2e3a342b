"""The loop's settings. They grant power, so they come only from the owner's own config and flags."""

import contextlib
import dataclasses
import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypedDict, Unpack

from yamem.errors import YamemError
from yamem.loop.kinds import Policy, SandboxKind, SearchEngine
from yamem.markdown import front_matter
from yamem.store.settings import CONFIG, convert, user_config, user_folder

#: Tools that are off until the owner names them under `tools`.
OFF_BY_DEFAULT = ("shell", "read_file", "web_search", "web_fetch", "inspect_image", "start_child")
#: These change the agent itself, or the memory as a whole, so they always wait for the owner.
ALWAYS_ASKED = ("propose", "apply_tidy", "undo", "configure")
#: A child's tools on its parent's memory, each with the parent's tool whose policy it follows.
_FOLLOWS = {"recall_project": "recall", "report_finding": "task"}
#: Stands between an MCP server's name and that of its tool.
MCP_SEPARATOR = "__"
#: Settings that grant nothing, so that a trial may use a value that is only proposed.
_HARMLESS = (
    "models", "small_models", "name", "session_ticks", "context_tokens", "reply_tokens", "command_seconds",
)  # fmt: skip


class McpServer(TypedDict):
    command: tuple[str, ...]
    #: The names of the environment variables that it gets.
    env: tuple[str, ...]


@dataclass(frozen=True)
class LoopSettings:
    name: str = "agent"
    base_url: str = ""
    api_key_env: str = "OPENAI_API_KEY"
    #: Cheapest first.
    models: tuple[str, ...] = ()
    #: Those among them that cannot call tools unless the server forces it.
    small_models: tuple[str, ...] = ()
    session_ticks: int = 30
    context_tokens: int = 32_000
    #: 0 leaves it to the loop, which starts low and raises the limit when a reply is cut off.
    reply_tokens: int = 0
    daily_tokens: int = 1_000_000
    tools: dict[str, Policy] = field(default_factory=dict)
    sandbox: SandboxKind = SandboxKind.AUTO
    image: str = "docker.io/library/python:3.12-slim"
    network: bool = False
    mounts: tuple[str, ...] = ()
    #: Whether commands get a copy of the project to work in.
    project: bool = False
    command_seconds: int = 60
    search: SearchEngine = SearchEngine.BRAVE
    search_url: str = ""
    search_key_env: str = "BRAVE_API_KEY"
    #: `host:port` pairs that `web_fetch` may reach although they are not public.
    fetch_allow: tuple[str, ...] = ()
    max_children: int = 3
    mcp: dict[str, McpServer] = field(default_factory=dict)

    def policy(self, tool: str) -> Policy:
        if tool == "sleep":  # a session must always be able to end
            return Policy.ALLOW
        if tool in ("message_child", "retire_child") and self.policy("start_child") is Policy.DENY:
            return Policy.DENY
        default = Policy.DENY if tool in OFF_BY_DEFAULT or MCP_SEPARATOR in tool else Policy.ALLOW
        chosen = self.tools.get(tool, self.policy(_FOLLOWS[tool]) if tool in _FOLLOWS else default)
        return Policy.ASK if tool in ALWAYS_ASKED and chosen is Policy.ALLOW else chosen


class Flags(TypedDict, total=False):
    """The settings that one run may override. An empty value leaves the setting as it is."""

    base_url: str
    models: tuple[str, ...]
    session_ticks: int
    project: bool


def read_settings(approved: str = "", **flags: Unpack[Flags]) -> LoopSettings:
    """`approved` is the YAML of a change that the agent proposed and the owner accepted."""
    try:
        layers = [user_config().get("loop") or {}, front_matter.load(approved) or {}]
    except front_matter.BadYaml as error:
        raise YamemError(f"The proposed settings are not valid YAML: {error}.") from error
    if isinstance(layers[1], dict) and "mcp" in layers[1]:
        raise YamemError(f"MCP servers run outside the sandbox, so only {user_folder() / CONFIG} names them.")
    settings = LoopSettings()
    for layer in layers:
        if not isinstance(layer, dict):
            raise YamemError(f"In {user_folder() / CONFIG}, `loop` must hold `key: value` lines.")
        settings = dataclasses.replace(settings, **{key: _typed(settings, key, layer[key]) for key in layer})
    given: dict[str, Any] = {key: value for key, value in flags.items() if value}
    return dataclasses.replace(settings, **given)


def for_trial(settings: LoopSettings, candidate: str) -> LoopSettings:
    """Nothing in a trial may act outside its scratch copy. `candidate` is the YAML of proposed settings."""
    read_settings(candidate)
    changes = front_matter.load(candidate) or {}
    if granting := changes.keys() - _HARMLESS:
        raise YamemError(
            f"`{min(granting)}` is not tried before you approve it. A trial takes {', '.join(_HARMLESS)}."
        )
    tools = {name: policy for name, policy in settings.tools.items() if name != "start_child"}
    typed = {key: _typed(settings, key, value) for key, value in changes.items()}
    return dataclasses.replace(settings, tools=tools, network=False, **typed)


def dotted_defaults(*more_tools: str) -> dict[str, Any]:
    """The defaults by the names that `yamem config` knows them by, such as `loop.tools.shell`."""
    defaults, tools = LoopSettings(), [*OFF_BY_DEFAULT, *more_tools]
    with contextlib.suppress(YamemError):  # `yamem config` must be able to repair a bad setting
        tools += read_settings().tools
    plain = {f"loop.{key}": value for key, value in vars(defaults).items() if key not in ("tools", "mcp")}
    return plain | {f"loop.tools.{tool}": defaults.policy(tool) for tool in tools}


def _servers(value: Any) -> dict[str, McpServer]:
    if not isinstance(value, dict) or not all(
        re.fullmatch(r"[A-Za-z0-9-]+", name)
        and isinstance(server, dict)
        and server.keys() <= {"command", "env"}
        and isinstance(server.get("command"), list)
        and server["command"]
        for name, server in value.items()
    ):
        raise ValueError("must hold lines like `my-hub: {command: [PROGRAM, ARGUMENT], env: [VARIABLE]}`")
    return {
        name: McpServer(command=convert(one["command"], ()), env=convert(one.get("env", []), ()))
        for name, one in value.items()
    }


def _typed(settings: LoopSettings, key: str, value: Any) -> Any:
    try:
        if key not in vars(settings):
            raise ValueError("is not a setting")
        default = getattr(settings, key)
        if isinstance(default, StrEnum):
            if value not in list(type(default)):
                raise ValueError(f"must be one of {', '.join(type(default))}")
            return type(default)(value)
        if key == "mcp":
            return _servers(value)
        if key != "tools":
            return convert(value, default)
        if not isinstance(value, dict) or any(policy not in list(Policy) for policy in value.values()):
            raise ValueError(f"must give each tool one of {', '.join(Policy)}")
        return settings.tools | {str(tool): Policy(policy) for tool, policy in value.items()}
    except ValueError as error:
        raise YamemError(
            f"`loop: {key}` {error}. The loop's settings are in {user_folder() / CONFIG}."
        ) from None
