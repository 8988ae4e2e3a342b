"""One number for each text, by which the index finds repeated notes."""

import re
from hashlib import sha256


def gist(text: str) -> int:
    """The same number for texts that differ only in case, spacing, emphasis or a full stop."""
    # Case tells flags and code apart: -v is not -V.
    pieces = re.split(r"(`[^`]*`| -\S+)", " " + " ".join(text.split()))
    pieces[::2] = (piece.casefold().replace("ё", "е") for piece in pieces[::2])
    plain = "".join(pieces).replace("`", "").replace("\\", "").replace("**", "")
    digest = sha256(plain.rstrip(".!").encode()).digest()
    return int.from_bytes(digest[:7])
