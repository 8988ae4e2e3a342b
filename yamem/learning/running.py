"""`yamem run`: the only place that executes a note's command, and only one that this user approved."""

import collections
import hashlib
import json
import os
import re
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path

from yamem import secrets
from yamem.errors import YamemError
from yamem.learning import events
from yamem.learning.skills import Verdict
from yamem.markdown import keys
from yamem.markdown.entry import Entry, Role
from yamem.notes import declared_settings, moves
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.search import shell
from yamem.store.git import kill_tree
from yamem.store.settings import user_folder

TIME_LIMIT_SECONDS, TAIL_CHARACTERS = 300, 600
_APPROVED = "approved-commands.txt"
#: Takes and returns what `_execute` does. The loop passes one that uses its sandbox.
Execute = Callable[[str, Path, dict[str, str], float], tuple[int | None, str]]


def runnable(book: Notebook, reference: str) -> Entry:
    """The entry as it is in its file now."""
    entry = book.find(reference)
    if entry.bank or entry.role == Role.ARCHIVE:
        where = f"the bank {entry.bank}" if entry.bank else "the archive"
        raise YamemError(f"[{entry.id}] is in {where}, and nothing is run from there.")
    entry = moves.reread(Transaction(book, "run"), entry)[1].entry
    if not any(key in entry.fields for key in keys.COMMANDS):
        raise YamemError(f"[{entry.id}] has no `run` or `check` field. Add one with `yamem set`.")
    return entry


def as_shown(entry: Entry) -> str:
    """The text that the user approves. Characters that a terminal would hide or act on are escaped."""
    lines = (f"{key}: {entry.fields[key]}" for key in (*keys.COMMANDS, "secret") if key in entry.fields)
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in "\n".join(lines))


def _approval(book: Notebook, entry: Entry) -> str:
    """A hash of the commands, the project's folder, and the project's files that they name."""
    project = book.store.project.resolve()
    words = (
        word for key in keys.COMMANDS for step in shell.steps(entry.fields.get(key, "")) for word in step
    )
    named = (project / word.rpartition("=")[2] for word in words)
    covered = [
        str(project),
        *(entry.fields.get(key) for key in (*keys.COMMANDS, "secret")),
        *(
            hashlib.sha256(file.read_bytes()).hexdigest()
            for file in named
            if os.path.isfile(file) and Path(os.path.normpath(file)).is_relative_to(project)
        ),
    ]
    return hashlib.sha256(json.dumps(covered).encode()).hexdigest()


def is_approved(book: Notebook, entry: Entry) -> bool:
    file = user_folder() / _APPROVED
    return file.is_file() and _approval(book, entry) in file.read_text(encoding="utf-8").split()


def approve(book: Notebook, entry: Entry) -> None:
    user_folder().mkdir(parents=True, exist_ok=True)
    with (user_folder() / _APPROVED).open("a", encoding="utf-8") as file:
        file.write(f"{_approval(book, entry)}\n")


def run(book: Notebook, entry: Entry, seconds: float, execute: Execute | None = None) -> Entry:
    """Runs `run` and then `check`. Returns the outcome, which stays `unknown` if yamem is killed."""
    if not is_approved(book, entry):
        raise YamemError(
            f"Not run: you have not approved this text here, or a file that it names has changed.\n"
            f"{secrets.mask(as_shown(entry))}\n"
            f"If the user agrees to it: `yamem run {entry.id} --approve`."
        )
    hidden = _secrets_of(entry)
    environment = os.environ | declared_settings.environment(book, entry.scope) | hidden
    with Transaction(book, "run") as tx:
        tx.may_observe = True
        begun = events.record(tx, entry, Verdict.UNKNOWN, "A run was interrupted", {"certainty": "observed"})
    result, summary, output = Verdict.OK, "", ""
    for key in (key for key in keys.COMMANDS if key in entry.fields and result is Verdict.OK):
        code, printed = (execute or _execute)(entry.fields[key], book.store.project, environment, seconds)
        result = Verdict.UNKNOWN if code is None or code < 0 else Verdict.FAILED if code else Verdict.OK
        ending = f"was stopped after {seconds:g} s" if code is None else f"ended with code {code}"
        summary, output = f"Its `{key}` {ending}", output + printed
    for value in sorted(hidden.values(), key=len, reverse=True):
        output = output.replace(value, secrets.MASK)
    with Transaction(book, "run") as tx:
        outcome = events.observe(tx, entry, result, summary, begun)
    outcome.derive({"output": secrets.wary_masker(output)(output).strip()[-TAIL_CHARACTERS:]})
    return outcome


def _secrets_of(entry: Entry) -> dict[str, str]:
    """`env:NAME` stays NAME. The text of `file:PATH` is passed as YAMEM_SECRET."""
    found = {}
    for kind, name in re.findall(r"\b(env|file):([^\s,]+)", entry.fields.get("secret", "")):
        value = (
            os.environ.get(name)
            if kind == "env"
            else Path(name).expanduser().read_text(encoding="utf-8").strip()
        )
        if not value:
            raise YamemError(f"Not run: the secret {kind}:{name} is empty or not set.")
        found[name if kind == "env" else "YAMEM_SECRET"] = value
    return found


def _execute(
    command: str, folder: Path, environment: dict[str, str], seconds: float
) -> tuple[int | None, str]:
    """The exit code, or None at the time limit, and the last lines of the output."""
    process = subprocess.Popen(
        command, shell=True, cwd=folder, env=environment, start_new_session=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    stream = process.stdout
    assert stream
    tail: collections.deque[bytes] = collections.deque(maxlen=60)
    reader = threading.Thread(
        target=tail.extend, args=[iter(lambda: stream.readline(65536), b"")], daemon=True
    )
    reader.start()
    try:
        code: int | None = process.wait(seconds)
    except subprocess.TimeoutExpired:
        code = None
    finally:
        if process.poll() is None:
            kill_tree(process.pid)
            process.wait()
    reader.join(1)  # a server that the command left running may keep the pipe open
    return code, printable(b"".join(tail.copy()))


def printable(output: bytes) -> str:
    text = output.decode(errors="replace")
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\0-\x08\x0b-\x1f]", "", text)
