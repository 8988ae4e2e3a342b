"""Install yamem into ./.venv, then show it at work or test it. Needs only Python and git.

python dev.py demo
python dev.py test [PYTEST ARGUMENTS]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

TOP = Path(__file__).resolve().parent
VENV = TOP / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def python(*arguments: str) -> int:
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    return subprocess.call([str(PROGRAMS / "python"), *arguments], cwd=TOP, env=os.environ | {"PATH": path})


def main(action: str = "", *arguments: str) -> int | str | None:
    if action not in ("demo", "test"):
        return __doc__
    if not PROGRAMS.is_dir():
        venv.create(VENV, with_pip=True)
    package = ".[dev]" if action == "test" else "."
    run = ("-m", "pytest", *arguments) if action == "test" else ("examples/demo.py",)
    return python("-m", "pip", "install", "--quiet", "--no-compile", "--editable", package) or python(*run)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
