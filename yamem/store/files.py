"""Reads and replaces single files, and refuses paths that lead out of the memory."""

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.markdown.places import MAX_NOTE_BYTES

MAX_ARTEFACT_BYTES = 50_000_000
#: Top-level folders that hold no notes.
UNREAD_FOLDERS = ("loop",)
_JUNCTION_TAG = 0xA0000003
_ACCESS_DENIED, _SHARING_VIOLATION = 5, 32
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul"} | {
    f"{port}{n}" for port in ("com", "lpt") for n in "0123456789¹²³"
}


class FileChange(NamedTuple):
    """One file's bytes before and after. None means that there is no file."""

    path: str
    before: bytes | None
    after: bytes | None

    def reversed(self) -> "FileChange":
        return FileChange(self.path, self.after, self.before)


class Unreadable(YamemError):
    def __init__(self, path: str, reason: str, remedy: str) -> None:
        super().__init__(f"{path}: {reason}. {remedy}.")
        self.reason, self.remedy = reason, remedy


class Busy(YamemError):
    """Another process holds a lock."""


@contextlib.contextmanager
def lock(file: Path, seconds: float, refusal: str = "Another yamem is at work. Try again.") -> Iterator[None]:
    """Hold a lock that all processes see. After waiting so many seconds for it, raise `Busy`."""
    from filelock import FileLock, Timeout  # it is slow to load, and most commands only read

    try:
        held = FileLock(file).acquire(timeout=seconds, poll_interval=0.01)
    except Timeout:
        raise Busy(refusal) from None
    with held:
        yield


def inside(root: Path, path: str) -> Path:
    """`root / path`, unless a `..` or a symbolic link would lead elsewhere."""
    parts = path.split("/")
    drive = os.name == "nt" and ("\\" in path or ":" in path)
    if drive or "\0" in path or any(part.lower() in ("", ".", "..", ".git") for part in parts):
        raise YamemError(f"{path!r} is not a path inside the memory.")
    if any(is_link(os.path.join(root, *parts[: n + 1])) for n in range(len(parts))):
        raise Unreadable(path, "Symbolic links are not followed", "Put the real file here")
    return root / path


def check_name(name: str) -> None:
    """Refuse a file name that some teammate's system could not check out."""
    for part in name.split("/"):
        if (
            not part
            or part != part.strip(" .")
            or len(part.encode(errors="replace")) > 120
            or any(character in '<>:"\\|?*' or not character.isprintable() for character in part)
            or part.partition(".")[0].strip().lower() in _WINDOWS_DEVICES
        ):
            raise YamemError(
                f"{name!r} cannot name a file on every system. Use a short name of letters, "
                "digits and dashes, such as `deploys` or `clients/acme`."
            )


def size_limit(path: str) -> int:
    return MAX_NOTE_BYTES if path.lower().endswith(".md") else MAX_ARTEFACT_BYTES


def read_bytes(root: Path, path: str, any_size: bool = False) -> bytes | None:
    """None if there is no such file."""
    file = inside(root, path)
    try:
        if not file.is_file():
            return None
        if not any_size and file.stat().st_size > size_limit(path):
            raise Unreadable(path, f"Larger than {size_limit(path):,} bytes", "Split the file")
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(path, f"Cannot be read ({error.strerror})", "Check its rights") from error


def decode(data: bytes, path: str) -> str:
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    raise Unreadable(path, "Not UTF-8 text, so it is neither read nor changed", "Save it as UTF-8")


def read_text(root: Path, path: str) -> str | None:
    data = read_bytes(root, path)
    return None if data is None else decode(data, path)


def walk(
    root: Path, enters: Callable[[str], bool] = lambda folder: folder not in UNREAD_FOLDERS
) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder's path (empty, or ending in `/`) and its Markdown files and symbolic links."""
    pending = [""]
    while pending:
        folder = pending.pop()
        with contextlib.ExitStack() as stack:
            try:
                target: Path | int = root / folder
                if os.scandir in os.supports_fd:  # then each stat need not look up the whole path
                    target = os.open(root / folder, os.O_RDONLY)
                    stack.callback(os.close, target)
                listing = list(os.scandir(target))
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                continue
            notes = []
            for item in listing:
                if (name := item.name)[0] == ".":
                    continue
                if not item.is_dir(follow_symlinks=False):
                    if name[-3:].lower() == ".md" or item.is_symlink():
                        notes.append(item)
                elif enters(folder + name) and not is_link(root / folder / name):
                    pending.append(f"{folder}{name}/")
            yield folder, notes


def is_note(path: str) -> bool:
    """Whether `walk` would give a file at this path."""
    is_hidden = "/." in f"/{path}" or path.partition("/")[0] in UNREAD_FOLDERS
    return path[-3:].lower() == ".md" and not is_hidden


def note_paths(root: Path) -> list[str]:
    return [folder + note.name for folder, notes in walk(root) for note in notes]


def all_files(root: Path, skipped: Container[str] = ()) -> dict[str, os.stat_result]:
    """Every regular file, note or not, outside the `skipped` top folders and outside nested repositories."""
    found = {}
    for folder, folders, names in os.walk(root):
        prefix = "" if folder == str(root) else Path(folder).relative_to(root).as_posix() + "/"
        if prefix and ".git" in (*folders, *names):
            folders[:] = names[:] = []
        folders[:] = [name for name in folders if name != ".git" and prefix + name not in skipped]
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                if stat.S_ISREG((facts := os.lstat(os.path.join(folder, name))).st_mode):
                    found[prefix + name] = facts
    return found


def write_all(folder: Path, changes: Mapping[str, bytes | None]) -> None:
    """Replace or delete files outside the memory, such as those of a copy."""
    for path, data in changes.items():
        if data is None:
            remove(folder, path)
        else:
            replace(inside(folder, path), data)


def stage(data: bytes, folder: Path, like: Path | None = None) -> Path:
    """Write a temporary file through to the disk, with the rights of the file it will replace."""
    temporary = folder / f".yamem-{os.urandom(8).hex()}.tmp"
    try:
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            _flush_to_disk(file.fileno())
        if like and like.exists():
            temporary.chmod(like.stat().st_mode)
    except OSError:
        temporary.unlink(missing_ok=True)
        raise
    return temporary


def _flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's own cache
        import fcntl

        with contextlib.suppress(OSError):  # network drives do not support it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def patiently(action: Callable[[], None]) -> None:
    """Retry on Windows, which cannot replace or delete a file that a reader or a virus scanner has open."""
    for pause in (0.01, 0.05, 0.2, 0.5, 1) if os.name == "nt" else ():
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


def held_open(error: OSError) -> str | None:
    """The file's name, if this is the Windows error for a file that another program has open."""
    code, replaced = getattr(error, "winerror", 0), error.filename2
    if code == _SHARING_VIOLATION or (code == _ACCESS_DENIED and replaced):
        return str(replaced or error.filename)
    return None


def move_into_place(temporary: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    patiently(lambda: os.replace(temporary, target))
    # The file is in place now. Windows and some network drives cannot flush a folder.
    with contextlib.suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            _flush_to_disk(folder)
        finally:
            os.close(folder)


def replace(target: Path, data: bytes) -> None:
    """Replace a file that is not a note, such as a setting or a cache, whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = stage(data, target.parent, target)
    try:
        move_into_place(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def remove(root: Path, path: str) -> None:
    """Delete a file, and the folders that it leaves empty."""
    file = inside(root, path)
    patiently(lambda: file.unlink(missing_ok=True))
    for folder in file.parents[: path.count("/")]:
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def ignored_folder(root: Path, name: str) -> Path:
    """Make a folder with a `.gitignore` inside, so that git ignores it whatever the memory's rules are."""
    folder = inside(root, name)
    if not os.path.exists(os.path.join(folder, ".gitignore")):
        replace(folder / ".gitignore", b"*\n")
    return folder


def with_line(data: bytes | None, line: str, present: bool = True) -> bytes:
    """One of git's lists, such as a `.gitignore`, with or without a line."""
    lines, wanted = (data or b"").splitlines(), os.fsencode(line)
    if (wanted in lines) == present:
        return data or b""
    lines = [*lines, wanted] if present else [one for one in lines if one != wanted]
    return b"".join(one + b"\n" for one in lines)


def is_link(path: str | os.PathLike[str]) -> bool:
    """A symbolic link, or a junction on Windows."""
    try:
        found = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISLNK(found.st_mode) or getattr(found, "st_reparse_tag", 0) == _JUNCTION_TAG


def cannot_write(root: Path, error: OSError) -> YamemError:
    hint = (
        " In an agent's sandbox, the user must allow that folder, which must exist: in Claude Code's "
        "`sandbox.filesystem.allowWrite` or Codex's `writable_roots`. `yamem install HOST` does both."
    )
    is_shut = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return YamemError(f"Cannot write to {root}: {error.strerror}.{hint * is_shut}")
