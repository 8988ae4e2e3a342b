"""Finds passwords, tokens and keys in a text. Nothing here touches the disk."""

from yamem.secrets.find import (
    MASK,
    declare_harmless,
    find_secrets,
    is_random,
    mask,
    masker,
    masker_of,
    refuse_secrets,
    secret_values,
    table_cells,
    wary_masker,
)

__all__ = [
    "MASK",
    "declare_harmless",
    "find_secrets",
    "is_random",
    "mask",
    "masker",
    "masker_of",
    "refuse_secrets",
    "secret_values",
    "table_cells",
    "wary_masker",
]
