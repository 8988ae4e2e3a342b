"""What keeps a hook quick: it imports no slow library."""

import json
import time

import pytest
from conftest import write, yamem

SLOW = {"click", "yaml", "markdown_it", "filelock", "dataclasses", "yamem.search.semantic"}
DEPLOY = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("start", {}),
        ("prompt", {"prompt": "Why does make deploy need the blue kiln?"}),
        ("tool", DEPLOY),
        ("result", DEPLOY | {"error": "Exit code 1\nKilnError: glaze pump is frozen"}),
    ],
)
def test_a_hook_that_answers_imports_nothing_slow(memory, event, payload):
    memory.remember("`make deploy` needs the blue kiln, or it fails with KilnError: glaze pump is frozen.")
    write(memory, "config.yaml", "format: 1\nsemantic: true\n")
    time.sleep(0.05)  # or the files would count as still changing, and be parsed again
    yamem("status")
    done = yamem("hook", "claude", event, stdin=json.dumps(payload), PYTHONPROFILEIMPORTTIME="1")
    assert "blue kiln" in done.stdout
    imported = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    assert not SLOW.intersection(imported[imported.index("site") :])
