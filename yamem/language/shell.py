"""Reads a shell line far enough to tell which programs it runs. Nothing here runs anything."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

LONGEST_LINE = 20_000
#: Commands that talk about other commands without running them.
_TALKERS = ("yamem", "echo", "printf", "grep", "rg", "man")
#: `yamem` as the program, its arguments, and a `<<` outside their quotes.
_HERE_DOCUMENT = r"""(?:^|[;&|(])\s*yamem (?:"[^"]*"|'[^']*'|[^"'<;&|])*<<-? ?['"]?(?P<end>[\w-]+)"""
_LOOKING = (
    r"(?:yamem|cd|ls|dir|pwd|cat|type|head|tail|less|wc|grep|rg|find|tree|stat|file|which|echo|nl|sort"
    r"|uniq|diff|date|true|sed -n|Get-\w+|Select-\w+|git (?:status|log|diff|show|blame|grep|ls-files))\b"
)
_WRITING_FLAGS = r"find\b.* -(?:delete|exec|ok|fprint)|sort\b.* (?:-[a-zA-Z]*o|--output)"
#: Programs that run the rest of their line, with how many arguments of their own come first.
_WRAPPERS = dict.fromkeys(
    "sudo doas env time nohup nice watch xargs exec sh bash zsh python py node php npx bunx uvx pwsh "
    "tsx ts-node powershell do then".split(), 0
) | {
    "ssh": 1, "timeout": 1, "uv run": 0, "poetry run": 0, "pipenv run": 0, "bundle exec": 0, "pnpm exec": 0,
    "npm exec": 0, "pnpm dlx": 0, "yarn exec": 0, "go run": 0, "podman exec": 1, "pdm run": 0, "hatch run": 0,
    "conda run": 0, "mise exec": 0, "direnv exec": 1, "doppler run": 0, "heroku run": 0, "railway run": 0,
    "kamal app exec": 0, "lxc exec": 1, "incus exec": 1, "pct exec": 1, "docker-compose exec": 1,
    "docker exec": 1, "docker compose exec": 1, "docker compose run": 1, "kubectl exec": 1,
}  # fmt: skip
#: Flags of those programs that are followed by a value.
_FLAGS_WITH_VALUE = ("-u", "-g", "-p", "-i", "-o", "-l", "-j", "-n", "-e", "-w", "--user")
_USUAL_NAMES = {"apt-get": "apt", "gradlew": "gradle", "gradlew.bat": "gradle", "mvnw": "mvn", "pip3": "pip"}
#: These say where to work, and stand between a program and its `exec`: `pnpm -C web exec vitest`.
_PLACE_FLAGS = r" (?:-[cfnp]|--(?:dir|filter|context|namespace))[ =]\S+(?=(?: -\S+(?: \S+)?)* exec )"
#: The flag after which a database's client takes a statement. Notes name that like a command: `VACUUM FULL`.
_SQL_FLAGS = {"psql": "-c", "mysql": "-e", "mariadb": "-e", "sqlcmd": "-q", "clickhouse-client": "-q"}


class Invocation(NamedTuple):
    """One program and its arguments, in lower case and without quotes."""

    #: As it was typed, perhaps with its folder.
    path: str
    arguments: list[str]

    @property
    def program(self) -> str:
        return program_name(self.path)


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".service")
    return _USUAL_NAMES.get(name, name)


def task_name(word: str) -> str:
    """Gradle's `:shop:api:test` is the task `test`."""
    return word.rpartition(":")[2] if word.startswith(":") else word


def spellings(program: str) -> list[str]:
    """The names by which a note may call the program."""
    return [program, *(name for name, usual in _USUAL_NAMES.items() if usual == program)]


def in_all_spellings(runs: list[Invocation]) -> Iterator[Invocation]:
    """`docker compose` is also `docker-compose`, and a note may have either."""
    for run in runs:
        yield run
        if run.program == "docker-compose":
            yield Invocation("docker", ["compose", *run.arguments])
        elif run.program == "docker" and run.arguments[:1] == ["compose"]:
            yield Invocation("docker-compose", run.arguments[1:])


def words(text: str) -> list[str]:
    return re.findall(r"""[^\s"'`()]+""", text.casefold())


def without_notes(command: str) -> str:
    """A shell line without the text that it gives to yamem in a here-document."""
    kept, lines = [], command[:LONGEST_LINE].split("\n")
    while lines:
        kept.append(lines.pop(0))
        opened = re.search(_HERE_DOCUMENT, kept[-1]) if "<<" in kept[-1] else None
        if opened and opened["end"] in (later := [line.strip() for line in lines]):
            del lines[: later.index(opened["end"]) + 1]
    return "\n".join(kept)


def only_looks(command: str) -> bool:
    """Whether every step of a shell command is known to change nothing in the project."""
    unquoted = re.sub(r""""[^"]*"|'[^']*'|\d?>(?:&\d| ?/dev/null)""", "", without_notes(command))
    parts = [part.strip() for part in re.split(r"[;&|\n]+", unquoted) if part.strip()]
    looks = (
        re.compile(_LOOKING).match(part) and not re.compile(_WRITING_FLAGS).match(part) for part in parts
    )
    return ">" not in unquoted and all(looks)


def steps(command: str) -> list[list[str]]:
    """The simple commands of a shell line. Quoted ones count: `ssh db "dropdb shop"` runs dropdb."""
    command = without_notes(command).replace("\\\n", " ")
    if ">&" in command:  # the `&` of `2>&1` starts no new step
        command = re.sub(r"(?:(?<!\S)\d)?>&[\d-]", " ", command)
    pieces = re.compile(r"""(?:\\['"]|"[^"]*"|'[^']*'|[^;&|\n])+""").findall(command)
    if "$(" in command:  # these run even inside an `echo`
        pieces += re.findall(r"\$\(([^()\n]*)", re.sub(r"""("[^"]*")|'[^']*'""", r"\1", command))
    pieces += re.compile(r"(?i)\b(?:Invoke-Command|icm|Start-Job)\b[^{}\n]{0,300}\{([^{}]*)").findall(command)
    unsaid = (re.sub(r"""(?<= -m) ?(?:"[^"]*"|'[^']*')""", "", piece) for piece in pieces)
    return [step for step in map(words, unsaid) if step and step[0] not in _TALKERS]


def invocations(command: str) -> list[Invocation]:
    """What the line runs, with `sudo`, `ssh HOST` and the like seen through, and without what only looks."""
    # The text of a here-document is data, such as a file being written.
    command = re.compile(r"""(?s)<<-? ?['"]?(\w+)['"]?([^\n]*)\n.*?\n\s*\1\b""").sub(
        r"\2", command[:LONGEST_LINE]
    )
    found = (one for step in steps(command)[:30] for one in _unwrapped(step[:200]))
    return [one for one in found if not only_looks(" ".join([one.program, *one.arguments]))]


def is_wrapper(run: Invocation) -> bool:
    """Whether it only runs another command, as `sudo` and `ssh HOST` do."""
    return len(list(_unwrapped([run.path, *run.arguments]))) > 1 and run.program not in _SQL_FLAGS


def hosts(command: str) -> list[str]:
    """The machines that a line logs in to."""
    return re.findall(r"\bssh (?:\w+@)?(\w[\w-]*)", command)[:2]


def runs_yamem(command: str) -> bool:
    return "yamem" in command and bool(re.search(r"(?:^|[;&|(\s/])yamem(?:\.exe)? ", command))


def main_program(command: str) -> str:
    """The program that a line is about: the one that its last step runs, unless that only looks."""
    return next((run.program for run in reversed(invocations(command))), "")


def is_retry(command: str, failed: str) -> bool:
    """The same command, perhaps with a flag or a variable added."""
    (program, said), (failed_program, failed_words) = _parts(command), _parts(failed)
    return program == failed_program and failed_words <= said


@lru_cache(300)  # each command of a struggle is compared with every earlier failure
def _parts(command: str) -> tuple[str, set[str]]:
    return main_program(command), set(words(command))


def _unwrapped(step: list[str]) -> Iterator[Invocation]:
    while step and re.match(r"\w+=", step[0]):
        step = step[1:]
    if not step:
        return
    step = list(map(task_name, step)) if program_name(step[0]) == "gradle" else step
    yield Invocation(step[0], step[1:])
    if flag := _SQL_FLAGS.get(program_name(step[0])):
        statement = " ".join(step).partition(f" {flag} ")[2].replace(",", " ").replace(";", " ").split()
        if statement and statement[0] not in ("select", "show", "explain", "with"):
            yield Invocation(statement[0], statement[1:])
    step = re.sub(_PLACE_FLAGS, "", " ".join(step)).split() if "exec" in step else step
    head = [re.sub(r"(?<=python)[\d.]+", "", program_name(step[0])), *step[1:3]]
    length = next((n for n in (1, 2, 3) if " ".join(head[:n]) in _WRAPPERS), 0)
    if not length:
        return
    rest, own = step[length:], _WRAPPERS[" ".join(head[:length])]
    while rest and (own or rest[0].startswith("-")):
        own -= not rest[0].startswith("-")
        rest = rest[2 if rest[0] in _FLAGS_WITH_VALUE else 1 :]
    for inner in re.split(r"&&|\|+|;", " ".join(rest)):
        yield from _unwrapped(inner.split())


def written_files(command: str) -> list[str]:
    """The files that a line plainly changes, by a redirection or with a program such as `sed -i`."""
    found = re.findall(r"(?<![-=>\d])>>? *([\w./-]+)", without_notes(command))
    for one in invocations(command):
        in_place = one.program in ("sed", "perl") and any(re.match(r"-\w*i", a) for a in one.arguments)
        if in_place or one.program in ("tee", "rm", "mv", "vi", "vim", "nano"):
            found += (a for a in one.arguments if re.fullmatch(r"[\w./][\w./-]*", a) and re.search("[./]", a))
    return [path.removeprefix("./") for path in found if not path.startswith("/dev/")]
