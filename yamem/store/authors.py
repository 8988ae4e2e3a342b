"""Who wrote which line of a memory, from git. Hooks ask too, so the answers are kept in `.local`."""

import contextlib
import json
import os
import re
from functools import cached_property
from typing import Any, NamedTuple

from yamem.errors import YamemError
from yamem.store import files, locate
from yamem.store.git import Git
from yamem.store.store import Store

_CACHE = "authors.json"
MOST_CACHED_FILES = 40
#: Git reads every commit to find those of the memory, so in a long history it is asked about these only.
LATEST_COMMITS = 2000


class Written(NamedTuple):
    """All empty for a line that is not committed yet."""

    commit: str = ""
    author: str = ""
    day: str = ""


class Authors:
    def __init__(self, store: Store) -> None:
        self._store, self._checkout = store, locate.checkout_of(store.root)

    def ask(self, *args: str) -> str:
        if not self._checkout:
            return ""
        return Git(self._store.root, timeout=0.5).ask(*args)

    @cached_property
    def _known(self) -> dict[str, Any]:
        """The cached answers. They are asked again after a commit or a checkout."""
        if not self._checkout:
            return {"head": "", "several": False, "files": {}}
        state = locate.head_state(self._checkout)
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if (known := json.loads(self._store.read_local(_CACHE)))["state"] == state:
                return dict(known)
        lately = ("--ignore-missing", "HEAD", f"^HEAD~{LATEST_COMMITS}")
        names = set(self.ask("log", "-300", "--no-merges", "--format=%aN", *lately, "--", ".").splitlines())
        me = self.ask("config", "user.name") if names else ""
        several = len(names | ({me} if me else set())) > 1
        head = self.ask("rev-parse", "--verify", "--quiet", "HEAD") if names else ""
        return self._keep({"state": state, "head": head, "me": me, "several": several, "files": {}})

    def _keep(self, known: dict[str, Any]) -> dict[str, Any]:
        with contextlib.suppress(OSError, YamemError):
            files.replace(self._store.local(_CACHE), json.dumps(known).encode())
        return known

    @property
    def several(self) -> bool:
        """Whether anyone but this user has committed to the memory."""
        return bool(self._known["several"])

    @property
    def head(self) -> str:
        return str(self._known["head"])

    @property
    def me(self) -> str:
        return str(self._known.get("me", ""))

    def of_line(self, path: str, line: int) -> Written:
        cached = self._known["files"]
        with contextlib.suppress(OSError, IndexError):
            stamp = os.stat(self._store.root / path).st_mtime_ns
            if cached.get(path, [0])[0] != stamp:
                cached[path] = [stamp, self._blame(path)]
                self._known["files"] = dict(list(cached.items())[-MOST_CACHED_FILES:])
                self._keep(self._known)
            return Written(*cached[path][1][line - 1])
        return Written()

    def _blame(self, path: str) -> list[Written]:
        # -C follows a note that a tidy has moved, so that it keeps its author.
        blamed = self.ask("blame", "-C15", "-M15", "-w", "-l", "-c", "--root", "--date=short", "--", path)
        found = re.findall(r"(?m)^\^?(\w+)\t\( *([^\t]*)\t *(\S+)", blamed)
        return [Written(*one) if one[0].strip("0") else Written() for one in found]
