"""The three-way merge of notes and settings. Nothing here touches the disk."""

from yamem.merge.files import (
    Files,
    conflict_sides,
    deleted_entries,
    deleted_lines,
    differences,
    is_text,
    merge,
    revert,
)

__all__ = [
    "Files",
    "conflict_sides",
    "deleted_entries",
    "deleted_lines",
    "differences",
    "is_text",
    "merge",
    "revert",
]
