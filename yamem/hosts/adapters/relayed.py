"""Hosts that have plugins instead of hooks. A plugin of ours relays their events and reads the answers."""

import os
from pathlib import Path

from yamem.history.command_ends import CommandEnd, failed_by
from yamem.hosts.call import Call, HookEvent, Json, text_at
from yamem.hosts.host import Edit, Host, WholeFile


class Relayed(Host):
    events = {event.value: event for event in HookEvent}
    #: The plugin's file, which is kept beside this one.
    plugin: str

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        call = super().read(event, payload)
        return call and call._replace(
            headless=bool(payload.get("headless")), is_scripted=bool(payload.get("scripted"))
        )

    def result(self, payload: Json) -> CommandEnd:
        return CommandEnd(
            text_at(payload, "output").removeprefix("(no output)"), failed_by(payload.get("exit_code"))
        )

    def context(self, event: str, text: str) -> Json:
        return {"context": text}

    def refusal(self, text: str) -> Json:
        return {"refusal": text}

    def reminder(self, text: str) -> Json:
        return {"context": text}

    def edits(self, project: Path, memory: str) -> list[Edit]:
        return [WholeFile(self.hook_file, self._plugin_text())]

    def user_edits(self) -> list[Edit]:
        return [
            WholeFile(self.user_hook_file, self._plugin_text().replace("FOR_USER = false", "FOR_USER = true"))
        ]

    def _plugin_text(self) -> str:
        return Path(__file__).with_name(self.plugin).read_text(encoding="utf-8")


class Assistant(Relayed):
    """It works in no project."""

    def read(self, event: HookEvent, payload: Json) -> Call | None:
        # In the home folder the personal memory is the session's own, with a history and traits.
        # A reminder would come as a message in somebody's chat, so there is none.
        call = super().read(event, payload)
        return call and call._replace(cwd=os.path.expanduser("~"), headless=True)

    def context(self, event: str, text: str) -> Json:
        if event == HookEvent.START and not os.environ.get("YAMEM_DIR"):
            text += '\nRun yamem from the home folder, or add --dir "$HOME", so that it uses this memory.'
        return {"context": text}

    def is_wired(self, project: Path) -> bool:
        return False

    def project_hook_files(self, cwd: Path, top: Path) -> list[Path]:
        return []
