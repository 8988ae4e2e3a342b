"""An OpenClaw workspace: instruction files and MEMORY.md at the top, and daily notes in memory/."""

import re
from pathlib import Path

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Source, without_suffix

_INSTRUCTIONS = ("SOUL.md", "IDENTITY.md", "AGENTS.md", "HEARTBEAT.md", "TOOLS.md", "BOOTSTRAP.md", "BOOT.md")


def is_workspace(folder: Path) -> bool:
    """A new workspace has no memory/ yet, so its other files must be enough to tell."""

    def has(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if not has("SOUL.md"):
        return has("IDENTITY.md") and has("HEARTBEAT.md", "BOOTSTRAP.md")
    # yamem and Hermes have a SOUL.md too.
    is_another_tools = has("config.yaml", "backlog.md", "topics", "diary", "memories")
    return has("memory", "IDENTITY.md", "HEARTBEAT.md") or (
        has("MEMORY.md", "USER.md", "TOOLS.md", "BOOTSTRAP.md") and not is_another_tools
    )


def matches(source: Source) -> bool:
    return source.is_folder and is_workspace(source.root)


def read(source: Source) -> Items:
    for path in source.markdown:
        if path in (*_INSTRUCTIONS, "USER.md"):
            source.skipped[path] = "Personal" if path == "USER.md" else "Instructions, not memory"
        elif path.lower() == "memory.md":
            yield from markdown_files.facts(source, path)
        elif not path.startswith("memory/"):
            source.skipped[path] = "Not in memory/"
        elif re.match(r"\s*#* ?Session:", source.text(path)) and not source.with_transcripts:
            source.skipped[path] = "A transcript; `--transcripts` brings it in"
        else:
            yield markdown_files.page(source, path, without_suffix(path.removeprefix("memory/")))


FORMAT = Format("OpenClaw", matches, read, lambda project: [project] if is_workspace(project) else [])
