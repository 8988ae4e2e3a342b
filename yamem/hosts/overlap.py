"""A hook may be installed in a project, for the user and by the plugin. Only the first of these answers."""

import os
from pathlib import Path

from yamem.hosts.host import OWN_COPY, Host
from yamem.store.locate import checkout_of


def runs_anyway(host: Host, flag: str, cwd: str) -> bool:
    """Whether the host also runs a hook that goes before the one with this flag."""
    if flag == "--plugin" and os.environ.get(OWN_COPY):
        return False  # the other hooks need a `yamem` on PATH, and there is none
    if flag == "--plugin" and host.is_wired_for_user():
        return True
    here, users = Path(cwd).absolute(), host.user_folder() / host.user_hook_file
    files = host.project_hook_files(here, checkout_of(here) or here)
    # Started in the home folder, a host's "project" file is the user's own.
    return any(host.has_hooks(file) and file.resolve() != users.resolve() for file in files)
