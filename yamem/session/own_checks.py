"""When the agent runs a note's very command in its own shell, that is an observed outcome too."""

import contextlib
from pathlib import Path

from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import FINISHED
from yamem.notes.notebook import Notebook
from yamem.search import where

#: How many seconds a hook waits for another writer.
LOCK_SECONDS = 0.5


def observe_own_run(book: Notebook, command: str, folder: Path, failed: bool) -> None:
    if folder.resolve() != book.store.project.resolve():
        return  # there the same words are another command
    command = " ".join(command.split())
    having = where.links_to([command], keys.Lookup.COMMAND) & ~where.status(*FINISHED)
    for entry in book.current(having, book.store.session.scope):
        key = "check" if " ".join(entry.fields.get("check", "").split()) == command else "run"
        if key == "run" and "check" in entry.fields and not failed:
            continue  # only its check can say that it worked
        from yamem.learning.events import observe
        from yamem.learning.skills import Verdict
        from yamem.notes.transaction import Transaction

        summary = f"Its `{key}` {'failed' if failed else 'passed'} in the agent's shell"
        with (
            contextlib.suppress(YamemError),
            Transaction(book, "run", time_limit=LOCK_SECONDS, undoable=False) as tx,
        ):
            observe(tx, entry, Verdict.FAILED if failed else Verdict.OK, summary)
