"""Tells which commands a shell line runs, and whether a `when` line or a note names them. It runs nothing."""

import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

LONGEST_LINE = 20_000
#: One simple command: its program and arguments, without quotes.
Step = tuple[str, ...]

#: Commands that talk about other commands without running them.
_TALKERS = ("yamem", "echo", "printf", "grep", "rg", "man")
_LOOKING = (
    r"(?:yamem|cd|ls|dir|pwd|cat|type|head|tail|less|wc|grep|rg|find|tree|stat|file|which|echo|nl|sort"
    r"|uniq|diff|date|true|sed -n|Get-\w+|Select-\w+|git (?:status|log|diff|show|blame|grep|ls-files))(?: |$)"
)
_WRITING = r"find .* -(?:delete|exec|ok|fprint)|sort (?:.* )?(?:-[a-zA-Z]*o|--output)"
#: Its `<<` stands outside quotes.
_HERE_DOCUMENT = (
    r"""(?sm)^((?:[^\n"']|"[^\n"]*"|'[^\n']*')*?)<<-? ?['"]?([\w-]+)['"]?([^\n]*)\n(.*?)^\s*\2\s*$"""
)
_SEPARATORS = frozenset(";&|()\n")
_USUAL_NAMES = {"apt-get": "apt", "gradlew": "gradle", "mvnw": "mvn", "pip3": "pip", "python3": "python"}


def program_name(word: str) -> str:
    name = re.sub(r"\.(?:exe|bat|service)$", "", word.rpartition("/")[2].casefold())
    return _USUAL_NAMES.get(name, name)


@lru_cache(300)
def simple_commands(line: str) -> tuple[Step, ...]:
    """The line's commands at its top level. A quoted argument is one word."""
    # A backslash before a letter is far more often in a Windows path than an escape.
    line = re.sub(r"\\(?=[\w.])", "/", line[:LONGEST_LINE].replace("\\\n", " "))
    line = re.sub(r"(?:(?<!\S)\d)?>&[\d-]|\d?> ?/dev/null", " ", line)
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # a quote is never closed, as in PowerShell or in prose
        tokens = re.findall(r"""[;&|()\n]+|[^\s;&|()"']+""", line)
    found: list[list[str]] = [[]]
    for token in tokens:
        if token and _SEPARATORS.issuperset(token):
            found.append([])
        else:
            found[-1].append(token)
    return tuple(tuple(step) for step in found if step)


def steps(command: str) -> list[Step]:
    """Everything that a line may run. Quoted commands count: `ssh db "dropdb shop"` runs dropdb."""
    return list(_steps(without_data(command), depth=3))


def _steps(line: str, depth: int) -> Iterator[Step]:
    # These run even inside the quotes of an `echo`, but not inside single quotes.
    for inner in re.findall(r"\$\(([^()\n]*)", re.sub(r"""("[^"]*")|'[^']*'""", r"\1", line)):
        yield from _steps(inner, 0) if depth else ()
    for step in simple_commands(line):
        if step[0] not in _TALKERS:
            given = (word for before, word in zip(("", *step), step, strict=False) if not _is_message(before))
            yield tuple(piece for word in given for piece in _words_in(word, depth))


def _is_message(flag: str) -> bool:
    return flag in ("-m", "-am", "--message")


def _words_in(argument: str, depth: int) -> list[str]:
    if depth and re.search(r"\s", argument):
        return [word for step in _steps(argument, depth - 1) for word in step]
    return [argument.strip("`{}")]


def without_data(command: str) -> str:
    """A line without the here-documents that are only written to a file or given to yamem."""

    def kept(found: re.Match[str]) -> str:
        is_data = re.search(r"(?:^|[;&|(\s])(?:yamem|cat|tee) [^;&|]*$", found[1]) and "|" not in found[3]
        return f"{found[1]}{found[3]}\n{'' if is_data else found[4]}"

    command = command[:LONGEST_LINE]
    return re.sub(_HERE_DOCUMENT, kept, command) if "<<" in command else command


def only_looks(command: str) -> bool:
    """Whether every step of a shell command is known to change nothing in the project."""
    return all(
        re.match(_LOOKING, said := " ".join(step))
        and not re.match(_WRITING, said)
        and not {">", ">>"} & {*step}
        for step in simple_commands(without_data(command))
    )


def asks_for_help(command: str) -> bool:
    steps = simple_commands(command)
    return "--help" in command and all("--help" in step or only_looks(shlex.join(step)) for step in steps)


def named_paths(command: str) -> list[str]:
    """The words of a line that may be files."""
    words = (word for step in simple_commands(without_data(command)) if step[0] != "yamem" for word in step)
    return [word.removeprefix("./") for word in words if re.fullmatch(r"(?=.*[./]\w)[\w./][\w./@-]*", word)]


def runs_yamem(command: str) -> bool:
    return "yamem" in command and bool(re.search(r"(?:^|[;&|(\s/])yamem(?:\.exe)? ", command))


def main_program(command: str) -> str:
    """The program that a line is about: the one that its last step runs, unless that only looks."""
    for step in reversed(simple_commands(without_data(command))):
        words = [word for word in step if word not in ("sudo", "env") and not re.match(r"\w+=", word)]
        if words and not re.match(_LOOKING, " ".join(words)):
            return program_name(words[0])
    return ""


def is_retry(command: str, failed: str) -> bool:
    """The same command, perhaps with a flag or a variable added."""
    said, earlier = ({word for step in simple_commands(one) for word in step} for one in (command, failed))
    return earlier <= said and main_program(command) == main_program(failed)


def runs(pattern: str, steps: list[Step]) -> bool:
    """Whether one step has the pattern's words in their order, and its flags anywhere.

    `git push --force` matches `git push -f origin main`. Letter case counts only in a short flag.
    """
    wanted = [word for step in simple_commands(pattern) for one in step for word in _spelled_out(one)]
    words, flags = [w for w in wanted if not _is_flag(w)], [w for w in wanted if _is_flag(w)]
    for step in steps if wanted else ():
        rest = (word for one in step for word in _spelled_out(one))
        if all(any(_is_word(word, one) for word in rest) for one in words):
            given = list(filter(_is_flag, step))
            if all(_has_flag(given, flag) for flag in flags):
                return True
    return False


def _spelled_out(word: str) -> list[str]:
    return ["docker", "compose"] if program_name(word) == "docker-compose" else word.split()


def _is_flag(word: str) -> bool:
    return bool(re.match(r"--?[A-Za-z]", word))


def _is_word(word: str, pattern: str) -> bool:
    word, pattern = word.casefold().rstrip(";,"), pattern.casefold().removeprefix("./")
    forms = (word.removeprefix("./"), program_name(word), word.partition("=")[0])
    is_same_program = "/" not in pattern and forms[1] == program_name(pattern)
    return is_same_program or word.endswith(f"/{pattern}") or any(fnmatchcase(one, pattern) for one in forms)


def _has_flag(given: list[str], wanted: str) -> bool:
    names = [flag if "=" in wanted else flag.partition("=")[0] for flag in given]
    short = {letter for flag in names for letter in _letters(flag)}
    if letters := _letters(wanted):
        initials = {flag[2] for flag in names if re.fullmatch(r"--[a-z]+", flag)}
        return wanted in names or (short | initials).issuperset(letters)
    is_shortened = bool(re.fullmatch(r"--[a-z]+", wanted)) and wanted[2] in short
    return is_shortened or any(fnmatchcase(flag.casefold(), wanted.casefold()) for flag in names)


def _letters(flag: str) -> str:
    """The short flags that `-rf` stands for. A longer word after one dash, such as `-delete`, is one flag."""
    return flag[1:] if re.fullmatch(r"-[A-Za-z]{1,4}", flag) else ""


def is_at(path: str, glob: str) -> bool:
    """Whether the glob names the file or a folder above it, from any depth of the project."""
    path = "/" + path.casefold().replace("\\", "/").removeprefix("./")
    glob = glob.casefold().replace("\\", "/").removeprefix("./").strip("/")
    if not re.search(r"[*?[]", glob):
        return f"/{glob}/" in f"{path}/"
    forms = {glob, glob.replace("**/", "")}
    return any(fnmatchcase(path, f"*/{form}{below}") for form in forms for below in ("", "/*"))


def commands_in(note: str) -> list[str]:
    """The code spans that have a program and an argument, or a script."""
    spans = re.findall(r"(?<!`)`([^`\n]{3,120})`", note)
    command = r"[a-z./][\w./-]* [\w./:-][^(){}]*|[\w./-]+\.(?:sh|ps1|bat|cmd)"
    return [span for span in spans if re.fullmatch(command, span)]


def paths_in(note: str) -> list[str]:
    """The words that have a file's ending, or a folder's slash."""
    return re.findall(r"(?<![\w./*-])(?:[\w.*-]*/[\w./*-]*[\w/*]|[\w.*-]*\w\.[a-z]\w*|[A-Z]\w+file\b)", note)
