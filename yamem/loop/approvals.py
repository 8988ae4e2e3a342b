"""Proof that the owner approved an exact text.

It is kept in the owner's config folder, so that no cloned or edited file in the project can forge it.
"""

import hashlib
from pathlib import Path

from yamem.memory import Memory
from yamem.store import files
from yamem.store.settings import user_folder


def _proof(memory: Memory, text: str) -> Path:
    digest = hashlib.sha256(f"{memory.root.resolve()}\n{text}".encode()).hexdigest()
    return user_folder() / "approved" / digest


def record(memory: Memory, text: str) -> None:
    files.replace(_proof(memory, text), b"")


def exists(memory: Memory, text: str) -> bool:
    return _proof(memory, text).exists()


def use_up(memory: Memory, text: str) -> bool:
    """Whether the text was approved. The proof is deleted, so one approval runs one call."""
    try:
        _proof(memory, text).unlink()
    except FileNotFoundError:
        return False
    return True
