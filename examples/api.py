"""The Python API, on a memory of its own in a temporary folder."""

import tempfile
from pathlib import Path

from yamem import Memory

with tempfile.TemporaryDirectory() as project:
    memory = Memory.init(Path(project, ".agents/memory"))

    old = memory.remember("Invoices go out on the 5th.", scope="client/acme", tags=["billing"])
    memory.remember("Billing day is now the 10th.", supersedes=old.id)
    task = memory.task_add("Send the March invoices", due="3d")
    memory.task_note(task.id, "The template lacks a VAT line", kind="blocker", next="ask for the rate")
    memory.sleep("Moved the billing day", next="send the invoices")

    # The old words lead to the fact that replaced them.
    for hit in memory.recall("invoices go out", scope="client/acme", type="fact").hits:
        print(hit.text, hit.fields["scope"], hit.freshness)
    print(memory.wake(budget=2000).text)
