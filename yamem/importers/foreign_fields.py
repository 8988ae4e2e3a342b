"""Fields that have one of yamem's names but a value that it cannot use, such as `created: {{date}}`.

Each is kept under `original-KEY`, so that no word is lost and `yamem check` still passes.
"""

import re
from collections.abc import Callable

from yamem.markdown import edit, keys, task_file
from yamem.markdown.document import Document
from yamem.notes.arguments import fault_in

#: Below the front matter, a line such as `- when: tomorrow` is more likely a sentence, and is left alone.
PROSE_KEYS = ("certainty", "when", "weight")


def is_unusable(key: str, value: str) -> bool:
    # A doubtful `private` keeps its name, so that `check` asks the user to decide.
    return bool(value) and key != "private" and bool(fault_in(task_file.our_key(key), value))


def set_aside(
    doc: Document, id_exists: Callable[[str], bool], id_is_taken: Callable[[str], bool]
) -> Document:
    """The page with such fields renamed, along with ids that are taken and links to ids that do not exist."""

    def means_something_else(key: str, value: str) -> bool:
        if key in keys.LINKS:
            return not all(map(id_exists, keys.items(value)))
        return is_unusable(key, value) or (key == "id" and id_is_taken(value))

    renamed = {
        field.span.start: [re.sub(r"(?=[A-Za-z])", "original-", doc.lines[field.span.start], count=1)]
        for run in doc.field_runs
        for field in run
        if field.key not in PROSE_KEYS and means_something_else(field.key, field.value)
    }
    changes: keys.Fields = {}
    for key in doc.header.spans:
        value = doc.header.fields.get(key, "")
        if value and (key == "source" or means_something_else(key, value)):
            changes |= {key: "", f"original-{key}": value}
    doc = edit.splice(doc, renamed, renamed) if renamed else doc
    return edit.set_header(doc, changes) if changes else doc
