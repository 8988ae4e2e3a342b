"""Whether a command or a path is the one that a `when` line gives, or that a note spells out."""

import re
from fnmatch import fnmatchcase

from yamem.search import shell
from yamem.search.shell import Step


def runs(pattern: str, steps: list[Step]) -> bool:
    """Whether one step has the pattern's words in their order, and its flags anywhere.

    `git push --force` matches `git push -f origin main`. Letter case counts only in a short flag.
    """
    wanted = [word for step in shell.simple_commands(pattern) for one in step for word in _spelled_out(one)]
    words, flags = [w for w in wanted if not _is_flag(w)], [w for w in wanted if _is_flag(w)]
    for step in steps if wanted else ():
        rest = (word for one in step for word in _spelled_out(one))
        if all(any(_is_word(word, one) for word in rest) for one in words):
            given = list(filter(_is_flag, step))
            if all(_has_flag(given, flag) for flag in flags):
                return True
    return False


def _spelled_out(word: str) -> list[str]:
    return ["docker", "compose"] if shell.program_name(word) == "docker-compose" else word.split()


def _is_flag(word: str) -> bool:
    return bool(re.match(r"--?[A-Za-z]", word))


def _is_word(word: str, pattern: str) -> bool:
    word, pattern = word.casefold().rstrip(";,"), pattern.casefold().removeprefix("./")
    forms = (word.removeprefix("./"), shell.program_name(word), word.partition("=")[0])
    is_same_program = "/" not in pattern and forms[1] == shell.program_name(pattern)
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
