"""Keeps the history and the inbox in their place, and deletes what has lapsed."""

import contextlib
import shutil
from datetime import date, timedelta
from pathlib import Path

from yamem.errors import YamemError
from yamem.markdown.dates import days_before, read_date
from yamem.store import files, history, locate, proposals
from yamem.store.store import Store

#: A reading of the clock is believed once yamem runs again this many days after it.
CONFIRMING_DAYS = 7
_CLOCK = "clock.txt"
_CARRIED = (history.FOLDER, proposals.FOLDER, proposals.SETTLED, history.DISTILLED)


def carry_over(store: Store) -> None:
    """Move a history and an inbox out of `.local`, where release 270e79d kept one for each worktree."""
    target = locate.safety_folder(store.root)
    if not target or ((target / _CLOCK).exists() and not _left_in(store.local_folder)):
        return
    with contextlib.suppress(OSError, YamemError):  # in a sandbox, this waits for the next hook
        for root in locate.in_every_worktree(store.root):
            for path in _left_in(root / ".local"):
                _move(root / ".local", path, Store(store.root, store.project))


def _left_in(local: Path) -> list[str]:
    found = [name for name in _CARRIED if (local / name).exists() and not files.is_link(local / name)]
    inner = [f"{name}/{path}" for name in found for path in files.all_files(local / name)]
    return [] if files.is_link(local) else inner + [name for name in found if (local / name).is_file()]


def _move(local: Path, path: str, store: Store) -> None:
    """The copy is whole before the original goes, and a repeated move adds nothing twice."""
    target, data = history.private_file(store, path), (local / path).read_bytes()
    if data not in (known := target.read_bytes()):
        files.replace(target, data if path.endswith(".json") else data + known)
    files.remove(local, path)


def remove_lapsed(store: Store) -> None:
    """What has lapsed is hidden at once, but deleted only by a clock and a config that can be believed."""
    with contextlib.suppress(OSError, YamemError):
        if store.config.is_doubtful or not (today := _newly_believed_day(store)):
            return
        for day in history.day_folders(store.history_folder):
            if day.name < str(days_before(today, store.settings.history_days)):
                shutil.rmtree(day, ignore_errors=True)
                shutil.rmtree(day.parent / ".index", ignore_errors=True)  # it has their words too
        for file in proposals.files_in(store.history_folder):
            if (found := proposals.load(file)) and found.date < str(
                days_before(today, proposals.days_kept(store))
            ):
                file.unlink()


def _newly_believed_day(store: Store) -> date | None:
    """An earlier reading of the clock, if today's has just confirmed it."""
    earlier = read_date(history.text_of(store.history_folder / _CLOCK))
    waiting = timedelta(min(CONFIRMING_DAYS, store.settings.history_days))
    if earlier and timedelta(0) <= store.today - earlier < waiting:
        return None
    history.private_file(store, _CLOCK).write_text(str(store.today))
    return earlier if earlier and earlier <= store.today else None
