"""What Hermes Agent and OpenClaw share. They work in no project, and a plugin of ours relays their events."""

import os
from pathlib import Path

from yamem.hosts.call import Call, HookEvent, Json
from yamem.hosts.host import Host


class Assistant(Host):
    events = {event.value: event for event in HookEvent}

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        # In the home folder the personal memory is the session's own, with a history and traits.
        # A reminder would come as a message in somebody's chat, so there is none.
        call = super().read(event, payload)
        return call and call._replace(cwd=os.path.expanduser("~"), headless=True)

    def context(self, event: str, text: str) -> Json:
        if event == HookEvent.START and not os.environ.get("YAMEM_DIR"):
            text += '\nRun yamem from the home folder, or add --dir "$HOME", so that it uses this memory.'
        return {"context": text}

    def refusal(self, text: str) -> Json:
        return {"refusal": text}

    def is_wired(self, project: "Path") -> bool:
        return False

    def project_hook_files(self, cwd: "Path", top: "Path") -> list["Path"]:
        return []


def relay(name: str) -> str:
    """The text of a plugin that is kept beside this file."""
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
