"""Whether a sentence names a file that is being edited or run, and how exactly."""

import re
from fnmatch import fnmatchcase

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.mentions import PUNCTUATION, TOKEN, WEAKEST, Mention, only_looks, program_names
from yamem.language.shell import Invocation, is_wrapper

#: Names that say nothing about which file or folder is meant.
_GENERIC_NAMES = frozenset(
    """
    __init__ index main mod lib app src test tests docs util utils types models views config readme page route
    """.split()
)
#: These handle a file without running it.
_CHECKERS = frozenset(
    "git cp mv scp rm chmod chown touch sed vim nano jq yamllint ansible-lint shellcheck ruff eslint".split()
)


def path_names(path: str) -> list[list[str]]:
    """What to search the notes for, as in `program_names`: the file's name, and each of its folders."""
    *folders, name = path.split("/")
    pairs = [folders[max(n - 1, 0) : n + 1] for n in range(len(folders))]
    bare = name.partition(".")[0]
    as_class = [[re.sub("[_-]", "", bare)]] if re.search(r"\w[_-]\w", bare) else []
    return [[name], *pairs, *as_class, *([[*folders[-1:] * bare.islower(), bare]] if folders else [])]


def path_in(sentence: str, path: str) -> Mention | None:
    """`path` is from the top of the project, with `/` between its parts."""
    path = path.casefold()
    names = (token.rstrip(PUNCTUATION).removeprefix("**") for token in re.findall(TOKEN, sentence))
    found = (Mention(_path_strength(name, path, sentence), [name]) for name in names if name)
    return max((one for one in found if one.strength), default=None)


def input_in(sentence: str, path: str) -> Mention | None:
    """Whether the sentence tells how to run a file that a command is given, such as a playbook."""
    mention = path_in(sentence, path) if cues.find(Cue.RUNNING, sentence) else None
    return mention if mention and mention.strength > 2 else None


def inputs(run: Invocation) -> list[str]:
    """The files that a command is given to run."""
    is_run = program_names(run) and not (run.program in _CHECKERS or only_looks(run) or is_wrapper(run))
    files = (word.removeprefix("./") for word in run.arguments if re.fullmatch(r"[\w./-]+\.[a-z]+", word))
    return [file for file in files if is_run and file[0] != "-"][:2]


def _path_strength(name: str, path: str, sentence: str) -> int:
    named = re.split("[:#]", name.casefold().replace("\\", "/").removeprefix("./"))[0]
    is_specific = named.rstrip("/").partition(".")[0] not in _GENERIC_NAMES
    if named == path or (path.endswith(f"/{named}") and (is_specific or "/" in named)):
        is_file_name = re.search("[./]", named) or (name.endswith("file") and name[0].isupper())
        return 5 if named == path and is_file_name else 3 if is_file_name else 0
    if "/" not in named:  # a class or a component, named without its file's ending
        is_compound = re.fullmatch(r"[A-Z][a-z]+(?:[A-Z][a-z]+)+", name)
        return 2 if is_compound and re.sub(r".*/|\.\w+$|[_-]", "", path) == named else 0
    if "*" in named:
        return 2 if fnmatchcase(path, named.replace("**/", "*")) else 0
    if re.fullmatch(r".*/\w+\.\w+", named) and f"/{path}".endswith(f"/{named.rpartition('.')[0]}.py"):
        return 3  # a function of the module: `library/mover.move`
    if f"/{path.rpartition('.')[0]}".endswith(f"/{named}"):
        return 3  # a module, named as it is imported: `server/lib/params`
    folder = named.strip("/")
    if f"/{folder}/" in f"/{path}" and not named.startswith("/") and (is_specific or "/" in folder):
        if "/" in folder and f"/{path}".rpartition("/")[0].endswith(f"/{folder}"):
            return 2  # the very folder that holds the file
        is_advice = cues.find(Cue.WARNING, sentence) or "generated" in sentence
        return WEAKEST if is_advice or "/" in folder else 0
    return 0
