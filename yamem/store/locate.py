"""Finding memories: a project's, by reading git's files instead of running git, and those opened before."""

import contextlib
import json
import os
from pathlib import Path

from yamem.errors import YamemError
from yamem.store import files
from yamem.store.settings import user_folder

MEMORY_FOLDER = ".agents/memory"
#: Where a once tracked memory moves to. Checking out an old branch would overwrite the usual folder.
TEAM_FOLDER = ".agents/team-memory"
#: The tracked file that names a team memory's remote, and the mark of its clone.
POINTER = ".agents/memory.remote"
TEAM_BRANCH = "yamem"
TEAM_MARKER = ".git/yamem-team"
#: In the safety folder, the file that describes a team memory's copy. Its first line is the folder's name.
TEAM_COPY_RECORD = "team.txt"
TRUNKS = ("main", "master", "trunk", "develop")
MEMORIES, HISTORIES = "memories.jsonl", "histories.jsonl"


def find_memory(start: Path) -> tuple[Path, Path] | None:
    """The memory that serves `start`, and the folder that its evidence paths start from."""
    if named := os.environ.get("YAMEM_DIR"):
        return named_memory(Path(named))
    start = start.absolute()
    checkout = checkout_of(start)
    empty = None
    for folder in (start, *start.parents):
        homes = _homes(folder, checkout)
        for name in (TEAM_FOLDER, MEMORY_FOLDER):
            for home in homes:
                if has_files(home / name):
                    return home / name, folder
        if checkout and folder.is_relative_to(checkout) and (lost := _lost_team_memory(homes[-1])):
            return lost, folder
        # An empty folder may be there only because Codex's sandbox cannot start without it.
        if not empty and (folder / MEMORY_FOLDER).is_dir() and (folder == start or folder != Path.home()):
            empty = folder / MEMORY_FOLDER, folder
    return empty


def _homes(folder: Path, checkout: Path | None) -> list[Path]:
    """A folder, and the same folder in the worktrees whose memory this one may share."""
    if not (checkout and folder.is_relative_to(checkout)) or (main := main_worktree(checkout)) == checkout:
        return [folder]
    # A bare clone has no first checkout, so the worktree of its trunk comes before the others.
    others = [main] if (main / ".git").exists() else worktrees(checkout)
    others.sort(key=lambda top: branch_of(top) not in TRUNKS)
    return [folder, *(top / folder.relative_to(checkout) for top in others)]


def is_borrowed(root: Path, cwd: Path) -> bool:
    """Whether this is the personal memory, found only because a folder under the home has none."""
    is_personal = os.path.realpath(root) == os.path.realpath(personal_folder())
    is_at_home = cwd.resolve() == Path.home().resolve() or cwd.resolve().is_relative_to(root.resolve())
    return is_personal and not is_at_home and not os.environ.get("YAMEM_DIR")


def personal_folder() -> Path:
    """Where this user's personal memory is, or would be."""
    team = Path.home() / TEAM_FOLDER
    return team if has_files(team) else Path.home() / MEMORY_FOLDER


def unjoined_team(start: Path) -> bool:
    """Whether the project at `start` has a team memory that this checkout does not have yet."""
    for folder in (start, *start.parents):
        if (folder / POINTER).exists() and folder != Path.home():
            return not any(has_files(folder / name) for name in (TEAM_FOLDER, MEMORY_FOLDER))
    return False


def _lost_team_memory(project: Path) -> Path | None:
    """Where a team memory was before `git clean -ffdx` removed it. Opening it there restores it."""
    copy = safety_folder(project / MEMORY_FOLDER)
    name = _first_line(copy / TEAM_COPY_RECORD) if copy else ""
    return project / ".agents" / name if name in ("memory", "team-memory") else None


def safety_folder(root: Path) -> Path | None:
    """Where the clone keeps its copies of this memory's notes: in git's own folder, for all worktrees."""
    if not (checkout := checkout_of(root.parent)):
        return None
    path = root.relative_to(checkout).as_posix().replace(TEAM_FOLDER, MEMORY_FOLDER)
    return common_git_folder(checkout) / "yamem" / path.replace("/", "%")


def inner_repository(root: Path, project: Path, cwd: Path) -> Path | None:
    """The git folder of another repository inside the project, if `cwd` is in one. Submodules are none."""
    inner, own = checkout_of(cwd), checkout_of(root.parent)
    if not inner or inner == own or not inner.is_relative_to(project) or inner.is_relative_to(root):
        return None
    found = common_git_folder(inner)
    return None if own and found.is_relative_to(common_git_folder(own)) else found


def has_files(folder: Path) -> bool:
    """Names that start with a dot do not count, since Codex's sandbox adds some to each writable folder."""
    return folder.is_dir() and any(item.name[0] != "." for item in folder.iterdir())


def named_memory(folder: Path) -> tuple[Path, Path]:
    folder = Path(os.path.abspath(folder.expanduser()))
    for name in (TEAM_FOLDER, MEMORY_FOLDER):
        if has_files(folder / name):  # the project was named instead of its memory
            return folder / name, folder
    if not folder.is_dir():
        raise YamemError(f"There is no memory at {folder}. Create one with `yamem init`.")
    if folder.parent.name == ".agents":
        return folder, folder.parent.parent
    return folder, checkout_of(folder.parent) or folder.parent


def checkout_of(start: Path) -> Path | None:
    """An empty `.git` folder does not count, since Codex's sandbox puts one into each writable folder."""
    folder, below = os.fspath(start), None  # as text, because each hook asks several times and paths are slow
    while folder != below:
        git = os.path.join(folder, ".git")
        if os.path.exists(git) and (os.path.isfile(git) or os.path.exists(os.path.join(git, "HEAD"))):
            return Path(folder)
        folder, below = os.path.dirname(folder), folder
    return None


def git_folder(checkout: Path) -> Path:
    link = _first_line(checkout / ".git")
    return checkout / link.removeprefix("gitdir: ") if link else checkout / ".git"


def common_git_folder(checkout: Path) -> Path:
    own = git_folder(checkout)
    return Path(os.path.normpath(own / _first_line(own / "commondir")))


def main_worktree(checkout: Path) -> Path:
    """The folder that outlives linked worktrees: the first checkout, or the bare repository."""
    if not (git_folder(checkout) / "commondir").exists():
        return checkout
    common = common_git_folder(checkout)
    return common.parent if common.name == ".git" else common


def worktrees(checkout: Path) -> list[Path]:
    """The top folder of each checkout of this repository."""
    records = sorted(common_git_folder(checkout).glob("worktrees/*/gitdir"))
    linked = (Path(os.path.normpath(file.parent / _first_line(file))).parent for file in records)
    return [top for top in (main_worktree(checkout), *linked) if (top / ".git").exists()]


def in_every_worktree(root: Path) -> list[Path]:
    """A memory's folder, and the same folder in each other worktree that has it."""
    checkout = checkout_of(root.parent)
    twins = (top / root.relative_to(checkout) for top in worktrees(checkout)) if checkout else ()
    return [root, *(twin for twin in twins if twin.is_dir() and not (root.is_dir() and twin.samefile(root)))]


def branch_of(project: Path) -> str:
    checkout = checkout_of(project)
    head = _first_line(git_folder(checkout) / "HEAD") if checkout else ""
    if checkout and head == "ref: refs/heads/.invalid":  # a reftable repository keeps HEAD in a binary table
        from yamem.store.git import Git

        head = "ref: " + Git(checkout, timeout=1).ask("symbolic-ref", "--quiet", "HEAD")
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def head_state(checkout: Path) -> list[int]:
    """Changes with each commit and each checkout, and needs no run of git."""
    own, common = git_folder(checkout), common_git_folder(checkout)
    refs = (own / "HEAD", common / "refs/heads" / branch_of(checkout), common / "reftable")
    return [ref.stat().st_mtime_ns for ref in refs if ref.exists()]


def is_team_memory(root: Path) -> bool:
    return (root / TEAM_MARKER).exists()


def exclude_from_git(path: Path) -> None:
    """Have git ignore a path on every branch and in every worktree of this clone."""
    if checkout := checkout_of(path.parent):
        add_info_line(checkout, "exclude", "/" + path.relative_to(checkout).as_posix())


def add_info_line(checkout: Path, name: str, line: str) -> None:
    file = common_git_folder(checkout) / "info" / name
    known = file.read_bytes() if file.is_file() else b""
    if (wanted := files.with_line(known, line)) != known:
        files.replace(file, wanted)


def _first_line(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
    except OSError:
        return ""


def listed(name: str) -> list[Path]:
    folders = []
    with contextlib.suppress(OSError, UnicodeError):
        for line in (user_folder() / name).read_text(encoding="utf-8").splitlines():
            with contextlib.suppress(ValueError, TypeError):
                folders.append(Path(json.loads(line)))
    return folders


def note_opened(folder: Path, name: str = MEMORIES) -> None:
    """A sandbox may forbid the write. The next hook, which runs outside it, does it then."""
    if folder not in listed(name):
        with contextlib.suppress(OSError):
            user_folder().mkdir(parents=True, exist_ok=True)
            with (user_folder() / name).open("a", encoding="utf-8") as file:
                file.write(f"{json.dumps(str(folder))}\n")


def known_memories() -> list[tuple[Path, Path]]:
    """The folder and the project of each that still exists."""
    roots = dict.fromkeys(root.resolve() for root in listed(MEMORIES))
    return [named_memory(root) for root in roots if has_files(root)]
