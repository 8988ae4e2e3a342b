"""The diary: what happened, in one file for each day and session, and the files attached to it."""

import hashlib
import re
from pathlib import Path

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown import edit, keys, wording
from yamem.markdown.dates import read_date
from yamem.markdown.entry import Entry, EntryType
from yamem.markdown.front_matter import header_line
from yamem.markdown.keys import Fields
from yamem.notes import moves
from yamem.notes.transaction import Transaction
from yamem.store.files import MAX_ARTEFACT_BYTES


def log(tx: Transaction, text: str, fields: Fields) -> Entry:
    """With `created`, the entry goes into that day's file, and has no time unless the day is today."""
    store = tx.store
    own = {key: value for key, value in moves.with_links(tx, fields).items() if value}
    day = read_date(own.get("created")) or store.today
    path = store.layout.day_file(day, store.session_id, keys.marked_private(own))
    path = path if store.session_id else store.file_for_adding(path)
    writer = {"author": store.author, "agent": store.agent, "branch": store.branch}
    writer = {key: value for key, value in writer.items() if value}
    header = [header_line(key, value) for key, value in writer.items()]
    # A day file with no session in its name is shared by everyone, so it names no writer.
    lines = ["---", *header, "---", ""] if header and store.session_id else []
    doc = tx.open(path, "\n".join([*lines, f"# {day}", ""]))
    if store.session_id or own.get("type") == EntryType.HANDOFF:
        own |= {key: value for key, value in writer.items() if doc.header.fields.get(key) != value}
    if own and not own.keys() & keys.KNOWN:
        own["created"] = str(day)  # without one known key they would not be fields
    added = edit.add(doc, text, own, time=f"{store.now:%H:%M}" if day == store.today else "")
    return moves.shown(moves.save_new(tx, added))


def attach(tx: Transaction, file: Path, private: bool) -> Fields:
    """Copy the file into the memory. Returns the fields of the observation that links to it."""
    if not file.is_file():
        raise YamemError(f"There is no file {file} to attach.")
    if file.stat().st_size > MAX_ARTEFACT_BYTES:
        raise YamemError(f"{file} is over {MAX_ARTEFACT_BYTES:,} bytes. Note where it is kept instead.")
    data = file.read_bytes()
    if b"\0" not in data and secrets.find_secrets(data.decode(errors="replace")):
        raise YamemError(f"Not saved: {file} holds a password or a key. Attach a copy without it.")
    # With the hash in its name, two machines never give two files one name.
    name = f"{tx.store.today}-{wording.slug(file.stem, 'file')}-{hashlib.sha256(data).hexdigest()[:6]}"
    ending = file.suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,8}", file.suffix) else ""
    # A Markdown file would be read as notes, with any rules and triggers that it has.
    path = tx.store.layout.file(f"attachments/{name}{ending}{'.txt' * (ending == '.md')}", private)
    tx.write(path, data)
    return {"attachment": path, "certainty": "observed"}
