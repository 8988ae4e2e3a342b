"""Copies the commit messages that explain something into the history's folder, to be searched with it."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime

from yamem import secrets
from yamem.budget import clip
from yamem.errors import YamemError
from yamem.markdown.entry import Entry
from yamem.store import background, files, history, locate
from yamem.store.git import Git
from yamem.store.history import COMMITS, Kind, Record
from yamem.store.store import Store

#: How many new commits a hook and a command read themselves. More are left to the background.
MOST_FOR_A_HOOK, MOST_FOR_A_COMMAND, MOST_COMMITS = 50, 3000, 100_000
COMMITS_IN_A_FILE, LONGEST_MESSAGE, KEPT_TIPS, DEEPEST_CHECK = 200, 3000, 30, 2000
#: The commits up to which the messages have been copied.
_TIPS = f"{COMMITS}/.tips"
_TRAILER = (
    r"(?m)^(?:[A-Z][\w-]+-(?i:by|id|on|to|session|checkpoint): .*|\(cherry picked from .*|#(?:\s.*|$)"
    r"|.*Generated with \[.*)\n?"
)


def catch_up(store: Store, most: int) -> None:
    """Only what is merged into the checked-out branch is read, so a fetched branch tells nothing."""
    checkout = locate.checkout_of(store.cwd if store.cwd.is_relative_to(store.project) else store.project)
    if not checkout or store.how_to_save or checkout.is_relative_to(store.root):
        return
    if store.read_local("commits-state") == (state := f"{checkout} {locate.head_state(checkout)}"):
        return
    with contextlib.suppress(OSError, YamemError):
        git = Git(checkout, timeout=0.3 if most == MOST_FOR_A_HOOK else 300)
        tips = history.text_of(store.history_folder / _TIPS).split()
        if (head := git.commit_of("HEAD")) and head not in tips:
            form = "--format=%x00%H %at %aN%n%B"
            log = git.run("log", "--ignore-missing", f"-{most}", form, head, "--not", *tips, "--")
            commits = log.out.decode(errors="replace").split("\0")[1:]
            if len(commits) == most < MOST_COMMITS:
                background.start_once(store, "index", 60)
                return
            _append(store, [record for commit in reversed(commits) if (record := _record(commit))])
            files.replace(history.private_file(store, _TIPS), " ".join([*tips, head][-KEPT_TIPS:]).encode())
        store.write_local("commits-state", state)


def checked_out(store: Store, found: list[Entry]) -> Iterator[Entry]:
    """A commit stays in the copy after a rebase, and after the user has left the branch that has it."""
    git = Git(store.cwd if store.cwd.is_relative_to(store.project) else store.project, timeout=0.3)
    # Git walks all the way down to a commit to tell, so the very old ones are taken on trust.
    trusted_before = git.ask("log", "-1", f"--skip={DEEPEST_CHECK}", "--format=%as") if found else ""
    for commit in found:
        is_old = (commit.date or "") < trusted_before
        if is_old or git.ask("merge-base", commit.id, "HEAD").startswith(commit.id):
            yield commit


def _record(commit: str) -> Record | None:
    """None if the message has no body and is no revert."""
    head, _, message = commit.partition("\n")
    (id, time, author), (subject, _, body) = head.split(" ", 2), message.partition("\n")
    body = re.sub(_TRAILER, "", body).strip()
    if not (body or subject.lower().startswith("revert")) or not time.isdecimal():
        return None
    text = secrets.mask(clip(f"{subject}\n{body}".strip(), LONGEST_MESSAGE))
    return Record(datetime.fromtimestamp(int(time)).astimezone(), Kind.COMMIT, text, f"{id[:12]} {author}")


def _append(store: Store, records: list[Record]) -> None:
    """Fills up the last file first. The files are small, so that indexing one is a short step."""
    folder = store.history_folder / COMMITS
    last = max(len(list(folder.glob("*.txt"))) - 1, 0)
    records = history.parse(history.text_of(folder / f"{last:06}.txt")) + records
    for number, start in enumerate(range(0, len(records), COMMITS_IN_A_FILE), last):
        file = history.private_file(store, f"{COMMITS}/{number:06}.txt")
        files.replace(file, history.as_bytes(records[start : start + COMMITS_IN_A_FILE]))
