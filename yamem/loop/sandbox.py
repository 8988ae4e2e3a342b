"""Where the agent's commands run: bubblewrap or a container, and never the host."""

import os
import shutil
import subprocess
import threading
from pathlib import Path
from typing import NamedTuple, Protocol

from yamem.errors import YamemError
from yamem.loop.kinds import SandboxKind
from yamem.loop.settings import LoopSettings
from yamem.store.git import kill_tree
from yamem.store.settings import user_folder

#: Packages are installed into the workspace, where they last.
_ENVIRONMENT = {
    "HOME": "/workspace",
    "LANG": "C.UTF-8",
    "PATH": "/workspace/.local/bin:/usr/local/bin:/usr/bin:/bin",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "PYTHONPYCACHEPREFIX": "/tmp/pycache",
    "NPM_CONFIG_PREFIX": "/workspace/.local",
}
_SYSTEM = "/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache /etc/ssl/certs".split()


class Output(NamedTuple):
    #: None if the command was stopped, because it took too long or printed too much.
    code: int | None
    data: bytes


class Sandbox(Protocol):
    def run(self, command: str, most_bytes: int) -> Output:
        """Run a shell command. Its standard output and error come back together."""


class Access(NamedTuple):
    """What a sandbox may see of the host."""

    settings: LoopSettings
    workspace: Path
    #: The top agent's memory, which stays hidden even when it lies inside a mounted folder.
    memory: Path

    def writable(self) -> list[tuple[Path, str]]:
        """Commands begin in the last of these."""
        project = [(self.workspace.with_name("project"), "/project")] if self.settings.project else []
        return [(self.workspace, "/workspace"), *project]

    def mounts(self) -> list[tuple[Path, str]]:
        """Each folder that the owner mounted, with its path inside the sandbox."""
        found = [Path(mount).expanduser().resolve() for mount in self.settings.mounts]
        for folder in found:
            secret = any(_below(folder, hidden) for hidden in self._hidden())
            if not folder.is_dir() or secret or _below(Path.home().resolve(), folder):
                raise YamemError(
                    f"{folder} cannot be mounted: it is no folder, or it shows the home or the memory."
                )
        return [(folder, f"/mnt/{folder.name}") for folder in found]

    def covers(self, shown: list[tuple[Path, str]]) -> list[str]:
        """The paths inside the sandbox that must be covered by an empty folder."""
        return [
            f"{there}/{inner.as_posix()}"
            for folder, there in shown
            for hidden in (*self._hidden(), Path.home().resolve())
            if hidden.is_dir() and (inner := _below(hidden, folder))
        ]

    def _hidden(self) -> tuple[Path, Path]:
        return self.memory.resolve(), user_folder().resolve()


def _below(path: Path, top: Path) -> Path | None:
    """`path` relative to `top`, or None if it is outside. Compares files, since macOS ignores case."""
    above = (folder for folder in (path, *path.parents) if folder.exists() and top.exists())
    return next((path.relative_to(folder) for folder in above if folder.samefile(top)), None)


def find_sandbox(access: Access) -> Sandbox:
    for kind in (SandboxKind.BWRAP, SandboxKind.PODMAN, SandboxKind.DOCKER):
        if access.settings.sandbox in (SandboxKind.AUTO, kind) and (program := shutil.which(kind)):
            access.workspace.mkdir(parents=True, exist_ok=True)
            return Bubblewrap(program, access) if kind is SandboxKind.BWRAP else Container(program, access)
    raise YamemError(
        "No sandbox is installed, so nothing is run. Ask the owner for bubblewrap, Podman or Docker."
    )


class Bubblewrap(NamedTuple):
    """Shows the host's own programs, read-only."""

    program: str
    access: Access

    def run(self, command: str, most_bytes: int) -> Output:
        settings = self.access.settings
        system = [*_SYSTEM, *(["/etc/resolv.conf", "/etc/hosts"] if settings.network else [])]
        shown = [(Path(path), path) for path in system] + self.access.mounts()
        arguments = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        if settings.network:
            arguments.append("--share-net")
        for folder, there in shown:
            arguments += ["--ro-bind-try", str(folder), there]
        for there in ("/tmp", *self.access.covers(shown)):
            arguments += ["--tmpfs", there]
        arguments += ["--proc", "/proc", "--dev", "/dev"]
        for folder, there in self.access.writable():
            arguments += ["--bind", str(folder), there]
        arguments += ["--chdir", self.access.writable()[-1][1]]
        # bwrap itself gets the clean environment, because a command can read it in /proc/1/environ.
        return _run(
            [self.program, *arguments, "/bin/sh", "-c", command],
            _ENVIRONMENT,
            settings.command_seconds,
            most_bytes,
        )


class Container(NamedTuple):
    """Podman or Docker, with the programs of the `image` setting."""

    program: str
    access: Access

    def run(self, command: str, most_bytes: int) -> Output:
        settings, name = self.access.settings, f"yamem-{os.urandom(6).hex()}"
        arguments = ["run", "--rm", "--name", name, "--cap-drop=ALL", "--security-opt=no-new-privileges"]
        if not settings.network:
            arguments.append("--network=none")
        if "docker" in Path(self.program).name and hasattr(os, "getuid"):
            arguments.append(f"--user={os.getuid()}")  # or the workspace would fill with root's files
        arguments += (f"--env={key}={value}" for key, value in _ENVIRONMENT.items())
        arguments += (f"--volume={folder}:{there}:ro" for folder, there in self.access.mounts())
        copy_up = ":notmpcopyup" if "podman" in Path(self.program).name else ""
        arguments += (f"--tmpfs={there}{copy_up}" for there in self.access.covers(self.access.mounts()))
        arguments += (f"--volume={folder}:{there}" for folder, there in self.access.writable())
        # With a read-only system, pip installs for the user by itself.
        arguments += [
            "--read-only",
            "--tmpfs=/tmp",
            f"--workdir={self.access.writable()[-1][1]}",
            settings.image,
        ]
        output = Output(None, b"")
        try:
            run = [self.program, *arguments, "/bin/sh", "-c", command]
            output = _run(run, dict(os.environ), settings.command_seconds, most_bytes)
        finally:
            if output.code is None:  # killing the client leaves the container running
                subprocess.run([self.program, "kill", name], capture_output=True, timeout=60)
        return output


def _run(command: list[str], env: dict[str, str], seconds: int, most_bytes: int) -> Output:
    with subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        stopped = threading.Event()

        def stop() -> None:
            stopped.set()
            kill_tree(process.pid)

        timer = threading.Timer(seconds, stop)
        timer.start()
        try:
            data = process.stdout.read(most_bytes + 1) if process.stdout else b""
            if len(data) > most_bytes:
                stop()
            code = process.wait()
        finally:
            timer.cancel()
            if process.poll() is None:
                stop()
    return Output(None if stopped.is_set() else code, data[:most_bytes])
