"""What a tool may use of the agent that calls it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from yamem.loop.amendments import Setup
from yamem.loop.ledgers import Ledgers
from yamem.loop.sandbox import Access, Sandbox, find_sandbox
from yamem.loop.settings import LoopSettings
from yamem.loop.state import Message, State, loop_file
from yamem.loop.workspace import ProjectCopy
from yamem.memory import Entry, Memory


@dataclass(frozen=True)
class ToolContext:
    name: str
    memory: Memory
    settings: LoopSettings
    state: State
    ledgers: Ledgers
    #: The parent's ledgers, if this agent is a child.
    parent: Ledgers | None
    #: Puts one message to the model, outside the conversation but within the token caps.
    ask_model: Callable[[Message], str]
    setup: Setup
    #: The state of the top agent, whose task its children work for.
    top_state: State
    #: Tries a proposed change on the owner's probes, and tells how it went.
    try_change: Callable[[dict[str, str]], str]

    @property
    def model_name(self) -> str:
        names, position = self.settings.models, self.state.conversation.model + self.state.effort.model
        return names[min(position, len(names) - 1)]

    @property
    def is_small(self) -> bool:
        return self.model_name in self.settings.small_models

    @property
    def access(self) -> Access:
        access = Access(self.settings, loop_file(self.memory, "workspace"), self.setup.memory.root)
        # A child works for its parent, and only the parent's changes are put to the owner.
        return access._replace(settings=replace(self.settings, project=False)) if self.parent else access

    def sandbox(self) -> Sandbox:
        if self.access.settings.project and not (copy := ProjectCopy(self.memory)).folder.exists():
            copy.renew()
        return find_sandbox(self.access)

    @property
    def title(self) -> str:
        """The name that is shown. Requests are filed under `name`, so they survive a change of this one."""
        return self.name if self.parent else self.settings.name

    @property
    def top(self) -> Ledgers:
        """The ledgers that the owner reads. A child's requests go there too."""
        return self.parent or self.ledgers

    def new_messages(self) -> list[Entry]:
        """Unread messages that `get_messages` has not yet put into the conversation."""
        return [one for one in self.ledgers.unread() if one.id not in self.state.conversation.delivered]
