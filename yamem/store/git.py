"""Runs git commands: without prompts, within a deadline, and never in a repository that the caller's
environment names.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError

#: A git hook passes these on, and they would point our commands at its repository. The list is that of
#: `git rev-parse --local-env-vars`, without `GIT_CONFIG_COUNT`, through which CI passes its credentials.
_LOCAL_VARIABLES = frozenset({
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG",
    "GIT_OBJECT_DIRECTORY", "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_PREFIX",
    "GIT_INTERNAL_SUPER_PREFIX", "GIT_SHALLOW_FILE", "GIT_COMMON_DIR",
})  # fmt: skip
_ALWAYS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "",  # before 2.36, git would run a program called `false`
    "core.quotePath": "false",
    "safe.bareRepository": "explicit",
    "protocol.ext.allow": "never",
    "gc.autoDetach": "false",
    "log.showSignature": "false",
    "log.showRoot": "true",
}

#: Options that keep a cloned project's settings from running programs or changing git's output.
SAFE_SETTINGS = [word for item in _ALWAYS.items() for word in ("-c", "=".join(item))]

if sys.platform == "win32":
    # Otherwise a `git.exe` in a cloned project's folder would be found before the real one.
    os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")


class GitError(YamemError):
    pass


class GitResult(NamedTuple):
    code: int
    out: bytes
    errors: str


class Git(NamedTuple):
    """Git in `folder`. With `own`, only that folder's `.git` counts, not one further up."""

    folder: Path
    own: bool = False
    timeout: float = 60

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> GitResult:
        if not self.folder.is_dir():
            raise GitError(f"There is no folder {self.folder}.")
        command = ["git", *SAFE_SETTINGS]
        if self.own:
            command += ["--git-dir=.git", "--work-tree=."]
        inherited = {key: value for key, value in os.environ.items() if key not in _LOCAL_VARIABLES}
        quiet = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "LC_ALL": "C",
                 "SSH_ASKPASS_REQUIRE": "never", "GIT_OPTIONAL_LOCKS": "0"}  # fmt: skip
        try:
            # In a session of its own, ssh has no terminal to ask on.
            process = subprocess.Popen(
                [*command, *args],
                cwd=self.folder,
                env={**inherited, **quiet, **(env or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise GitError("This needs git, which is not on PATH.") from error
        try:
            out, errors = process.communicate(stdin, self.timeout)
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {_verb(args)} gave no answer in {self.timeout:g} s.") from error
        finally:
            if process.poll() is None:
                kill_tree(process.pid)
                process.wait()
        return GitResult(process.returncode, out, errors.decode(errors="replace").strip())

    def __call__(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """The output of a command that must succeed."""
        result = self.run(*args, stdin=stdin, env=env)
        if result.code:
            raise GitError(f"git {_verb(args)} failed: {result.errors.partition(chr(10))[0]}")
        return result.out.decode(errors="surrogateescape").rstrip("\r\n")

    def commit_of(self, name: str) -> str:
        """Empty if there is no such commit."""
        return self.ask("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")

    def ask(self, *args: str) -> str:
        """The output of a question, or nothing if git has no answer or is not installed."""
        try:
            return self(*args)
        except GitError:
            return ""


def _verb(args: Sequence[str]) -> str:
    return next(word for word in args if word != "-c" and "=" not in word)


def kill_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
