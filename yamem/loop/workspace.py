"""What has changed among the agent's own files."""

import os
from pathlib import Path


def workspace_changes(workspace: Path, known: dict[str, int]) -> tuple[dict[str, int], str]:
    """The workspace's files now, and a line on how they differ from `known`."""
    found: dict[str, int] = {}
    for folder, folders, names in os.walk(workspace):
        folders[:] = [name for name in folders if name[0] != "." and name not in ("node_modules", "venv")]
        for file in (Path(folder, name) for name in names if len(found) < 5000):
            found[file.relative_to(workspace).as_posix()] = file.lstat().st_mtime_ns
    changes = {
        "new": found.keys() - known.keys(),
        "changed": {path for path in found.keys() & known.keys() if found[path] != known[path]},
        "deleted": known.keys() - found.keys(),
    }
    told = [
        f"{kind} ({len(paths)}): {', '.join(sorted(paths)[:20])}" for kind, paths in changes.items() if paths
    ]
    return found, f"In /workspace since the last wake: {'; '.join(told)}." if told else ""
