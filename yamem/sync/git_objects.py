"""Reads git's objects, and checks the authors, signing settings and URLs that our git commands are given."""

import re
from collections.abc import Iterator, Sequence

from yamem import secrets
from yamem.errors import YamemError
from yamem.store.git import Git

REGULAR_MODES = ("100644", "100755")


def read(git: Git, names: list[str]) -> Iterator[tuple[str, bytes | None]]:
    """Each object's type and bytes, from one process."""
    if not names:
        return
    asked = "".join(f"{name}\n" for name in names).encode(errors="surrogateescape")
    out, at = git.run("cat-file", "--batch", stdin=asked).out, 0
    for _ in names:
        end = out.index(b"\n", at)
        header, at = out[at:end].split(), end + 1
        if header[-1] == b"missing":
            yield "", None
        else:
            yield header[1].decode(), out[at : at + int(header[2])]
            at += int(header[2]) + 1


def files_at(git: Git, tree: str, paths: list[str]) -> dict[str, bytes | None]:
    """The bytes of each path in a tree or commit, or None if it lacks that file or `tree` is empty."""
    if not tree:
        return dict.fromkeys(paths)
    found = read(git, [f"{tree}:{path}" for path in paths])
    return {path: data if kind == "blob" else None for path, (kind, data) in zip(paths, found, strict=True)}


def changed_paths(git: Git, old: str, new: str) -> list[str]:
    """The regular files that differ between two trees. Symbolic links and submodules are left out."""
    old = old or git("mktree")
    parts = git("diff-tree", "-r", "-z", "--no-renames", old, new).split("\0")
    return [
        path
        for modes, path in zip(parts[::2], parts[1::2], strict=False)
        if set(modes[1:].split()[:2]) <= {*REGULAR_MODES, "000000"}
    ]


def identity(git: Git, author: str = "", options: Sequence[str] = ()) -> dict[str, str]:
    """Variables that name a commit's author: a bank's chosen one, or a default if git knows none."""
    if not author and git.ask(*options, "var", "GIT_COMMITTER_IDENT"):
        return {}
    name, email = split_author(author or "yamem <yamem@localhost>")
    return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER")
            for part, value in (("NAME", name), ("EMAIL", email))}  # fmt: skip


def commit_settings(project: Git, own: Git) -> dict[str, str]:
    """The project's identity and signing settings, which git would not apply to a nested repository."""
    query = ("-z", "--get-regexp", r"^(commit\.gpgsign|user\.(name|email|signingkey)|gpg\..*)$")
    listed = project.ask("config", *query) + own.ask("config", "--local", *query)
    items = (item.partition("\n") for item in listed.split("\0") if item)
    return {key: value if has_value else "true" for key, has_value, value in items}


def split_author(author: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"([^<>\n]+?) *<([^<>\s]+)>", author.strip())):
        raise YamemError("An author is written as `Name <address@example.com>`.")
    return found[1], found[2]


def looks_like_url(text: str) -> bool:
    """True for `https://…` and `git@host:repo`, and false for a Windows path such as `C:/notes`."""
    return bool(re.match(r"[\w.@+-]{2,}:", text))


def checked_url(url: str) -> str:
    if not url or url.startswith("-") or "::" in url.partition("[")[0] or not url.isprintable():
        raise YamemError("That is not a git URL or a folder. Options and remote helpers are not accepted.")
    if secrets.find_secrets(url):
        raise YamemError("The URL holds a password or token. Use ssh or git's credential helper instead.")
    return url
