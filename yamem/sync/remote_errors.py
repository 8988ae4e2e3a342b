"""Tells a remote that is only offline from one that refuses access or has no such repository."""

import re

from yamem.errors import YamemError

_NO_ACCESS = (
    r"(?i)authentication fail|could not read (?:username|password)|(?:returned error:|HTTP) 40[137]"
    r"|access denied|unauthorized|permission (?:denied \(|to \S+ denied)|not allowed to|dubious ownership"
    r"|host key verification failed|certificate (?:problem|verif)|unable to get password"
)
_NO_REPOSITORY = (
    r"(?i)repository(?: '.*')? (?:not found|(?:either )?does not exist)|returned error: 4(?:04|10)"
    r"|could not be found|cannot find repository|does not appear to be a git repository"
)


class Offline(YamemError):
    pass


def remote_error(errors: str) -> YamemError:
    """The error to raise for what a failed fetch, push or clone printed."""
    lines = [line.removeprefix("fatal: ").strip() for line in errors.splitlines()] or [""]
    for pattern, advice in (
        (_NO_ACCESS, "The remote refused access ({}). Check your credentials"),
        (
            _NO_REPOSITORY,
            "There is no repository at the remote's address ({}). Check the address or the drive",
        ),
    ):
        if line := next((line for line in lines if re.search(pattern, line)), ""):
            return YamemError(f"{advice.format(line)}; the notes are kept here meanwhile.")
    return Offline(lines[0])
