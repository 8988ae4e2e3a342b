"""Lets an open page notice that the files have changed."""

import contextlib
import os
from collections.abc import Iterator

import flask

from yamem.ui.current import memory
from yamem.ui.rendering import fingerprint

routes = flask.Blueprint("watching", __name__)


@routes.get("/revision")
def revision() -> str:
    store = memory().store()
    folders = (store.root, store.history_folder / "inbox", store.local_folder / "sessions")
    return fingerprint("\n".join(stamp for folder in folders for stamp in _stamps(str(folder))))


def _stamps(folder: str) -> Iterator[str]:
    with contextlib.suppress(OSError), os.scandir(folder) as found:
        for one in (one for one in found if not one.name.startswith(".")):
            if one.is_dir(follow_symlinks=False):
                yield from _stamps(one.path)
            else:
                stat = one.stat(follow_symlinks=False)
                yield f"{one.path} {stat.st_size} {stat.st_mtime_ns}"
