"""Whether a sentence names a command that is about to run, and how exactly.

The search starts from the command and looks for it in the note. That way nothing has to guess
which words of a note are commands.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.shell import Invocation, is_wrapper, program_name, spellings, task_name, words
from yamem.language.terms import STOP_WORDS

#: Programs that do many things. A note must name the subcommand too.
_SUITES = frozenset(
    """
    git docker docker-compose podman kubectl helm terraform tofu pulumi npm pnpm yarn bun pip uv poetry
    conda cargo go dotnet mvn gradle make just task rake rails artisan manage.py django-admin composer
    apt dnf yum brew systemctl service ip celery alembic prisma flutter dart aws gcloud az gh vercel
    """.split()
)
#: Subcommands that only lead to another one, and programs all of whose subcommands do.
_GROUPS = frozenset(
    "compose run exec state workspace remote rollout mod pub system image volume get aws gcloud az gh".split()
)
#: In `make image` and `flutter run`, the word is the whole subcommand.
_WITHOUT_GROUPS = frozenset("make just task rake gradle mvn flutter dotnet".split())
#: Programs that are run for every purpose. A note must name an argument too.
_EVERYDAY = frozenset(
    """
    sudo env time watch xargs exec sh bash zsh python python3 py node php npx pwsh powershell do then done for
    if ssh scp curl wget cp mv rm mkdir touch chmod chown ln tar sed awk cut tr tee jq test sleep kill ps df
    du free id ping last export source set open timeout psql mysql journalctl
    create alter update delete insert
    """.split()
)
_ASKS_ONLY = r"--(?:help|version|list-[\w-]*|collect-only|syntax-check)"
LOOKING_VERBS = frozenset("help version status list ls show info ps logs inspect".split())
#: After a command in prose, one of these shows that the sentence has resumed.
_PROSE_VERBS = frozenset(
    """
    needs requires takes uses runs reads writes hangs fails breaks crashes deletes removes drops wipes ignores
    skips overwrites rewrites eats leaves picks pulls sends works gets makes keeps expects wants always never
    """.split()
)
TOKEN = r"""[^\s`"'«»“”()\[\]]+"""
PUNCTUATION = ".,;:!?*"
#: The strength of a match in which a note names only the program, or only a folder.
WEAKEST = 1


class Mention(NamedTuple):
    #: Higher for a more exact match.
    strength: int
    #: The words of the note that matched.
    words: list[str]


def program_names(run: Invocation) -> list[list[str]]:
    """What to search the notes for. A note can name the command only if it has all the words of one list."""
    if any(re.fullmatch(_ASKS_ONLY, a) for a in run.arguments) or run.arguments in (["-v"], ["--list"]):
        return []
    alone = [[verb] for verb in _verbs(run)[:1] if _is_own_name(verb)]
    joined = [name.split("-") for name in _flag_verb_names(run)]
    if run.program in _SUITES:
        return [*([name, verb] for name in spellings(run.program) for verb in _verbs(run)), *alone, *joined]
    if run.program in _EVERYDAY:
        return [[run.program, program_name(word)] for word in run.arguments[:4]]
    return [[run.program], *alone]


def command_in(sentence: str, run: Invocation) -> Mention | None:
    found = list(_command_mentions(sentence, run))
    for verb in filter(_is_own_name, _verbs(run)[:1]):  # `import_berths`, for `manage.py import_berths`
        rest = Invocation(verb, run.arguments[run.arguments.index(verb) + 1 :])
        found += (Mention(one.strength + 2, one.words) for one in _command_mentions(sentence, rest))
    whole = [run.path, *run.arguments]
    if len(whole) > 2 and f" {' '.join(whole)} " in f" {' '.join(words(sentence))} ":
        found.append(Mention(WEAKEST + 2 * len(run.arguments), whole))
    spelled = sentence.casefold().replace(" ", "-")
    found += (Mention(4, name.split("-")) for name in _flag_verb_names(run) if name in spelled)
    return max(found, default=None)


def _verbs(run: Invocation) -> list[str]:
    """The words that may be the subcommand: the first one, or a later one if those before follow flags."""
    found = []
    for before, word in zip(["", *run.arguments], run.arguments, strict=False):
        if not word.startswith("-"):
            found += [word] if _is_plain(word) else []
            if not before.startswith("-") or "=" in before:
                break
    return found[:4]


def has_subcommands(run: Invocation) -> bool:
    return run.program in _SUITES | _EVERYDAY


def only_looks(run: Invocation) -> bool:
    return bool({*LOOKING_VERBS, "get", "describe"} & {*run.arguments[:2], *subcommands(run)})


def subcommands(run: Invocation) -> list[str]:
    """With the one that follows a group such as `rollout` or `compose`."""
    found = _verbs(run) if run.program in _SUITES else []
    later = run.arguments[run.arguments.index(found[-1]) + 1 :][:1] if found else []
    return [*found, *later] if found and _is_group(run, found[-1]) else found


def _is_group(run: Invocation, verb: str) -> bool:
    is_whole = run.program in _WITHOUT_GROUPS and verb != "pub"
    return bool(_GROUPS & {run.program, verb}) and not is_whole


def _is_plain(word: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z\d_:-]*", word))


def _is_own_name(verb: str) -> bool:
    """Whether a subcommand is unusual enough to be named without its program."""
    return len(verb) >= 12 or (len(verb) > 6 and bool(re.search("[_:]", verb)))


def _flags(arguments: list[str]) -> set[str]:
    """`-rf` is `-r` and `-f`, and `--force` in any spelling is `-f`."""
    flags = set()
    for flag in (a.partition("=")[0] for a in arguments if re.match(r"--?[a-z]", a)):
        letters = len(flag) <= 4 and flag[1] != "-"
        flags |= {f"-{c}" for c in flag[1:]} if letters else {"-f" if flag.startswith("--force") else flag}
    return flags


def _flag_verb_names(run: Invocation) -> list[str]:
    """How prose names a subcommand with a flag: `force-push`, `hard-reset`."""
    flags = {"force" if flag == "-f" else flag.lstrip("-") for flag in _flags(run.arguments)} & {
        "force",
        "hard",
    }
    return [f"{flag}-{verb}" for flag in sorted(flags) for verb in _verbs(run)[:1]]


def _command_mentions(sentence: str, run: Invocation) -> Iterator[Mention]:
    for token in re.finditer(TOKEN, sentence):
        name = token[0].strip(PUNCTUATION)
        if program_name(name.casefold()) != run.program or _is_another_file(name.casefold(), run.path):
            continue
        before, after = sentence[: token.start()], sentence[token.end() :]
        is_code = before.count("`") % 2 == 1
        if before and not is_code and name.istitle() and name.isalpha():
            continue  # the product, and not its command
        is_adjective = name.istitle() and re.match(r" [a-z]+s (?![-`])", after)  # "Playwright screenshots …"
        following = _following(after, is_code) if token[0].endswith(name) and not is_adjective else []
        following = list(map(task_name, following)) if run.program == "gradle" else following
        matched = _matched_words(following, run, is_code)
        if matched is None:
            continue
        if LOOKING_VERBS.intersection(run.arguments[:2]).difference(following):
            continue
        named_flags = _flags(following)
        shared = named_flags & _flags(run.arguments)
        # "Never `git push --force`" is not about a plain push, but "run `pytest -x`" is about any pytest.
        if not shared and ((named_flags and not _is_prescribed(before)) or _other_folders(following, run)):
            continue
        if matched or shared:
            flags = [word for word in following if _flags([word]) & shared]
            yield Mention(WEAKEST + 2 * len(matched) + len(flags), [name, *matched, *flags])
        elif _is_about_program(sentence, name, before, is_code, run):
            yield Mention(WEAKEST + 2 * _is_script(run), [name])


def _other_folders(following: list[str], run: Invocation) -> bool:
    """Whether the note and the command both name where to work, and neither place is within the other."""
    theirs, ours = _places(following), _places(run.arguments)
    return bool(theirs and ours) and not any(a.startswith(b) or b.startswith(a) for a in theirs for b in ours)


def _places(arguments: list[str]) -> list[str]:
    """After a flag, a word with a slash may be a value such as `linux/amd64`."""
    pairs = pairwise(["", *arguments])
    return [w.strip("./") for before, w in pairs if "/" in w and (before[:1] != "-" or w[0] in "./")]


def _is_script(run: Invocation) -> bool:
    return "." in run.program or run.path.startswith(("./", "scripts/", "bin/"))


def _is_another_file(named: str, path: str) -> bool:
    """`web/deploy.sh` is not `api/deploy.sh`, and the folder `/etc/nginx` is not the program."""
    named, path = (f"/{one.lstrip('./')}" for one in (named, path))
    if named.count("/") == 1:
        return False
    return (
        not named.endswith(path) and not path.endswith(named)
        if "." in named or "/bin/" in named
        else named != path
    )


def _following(after: str, is_code: bool) -> list[str]:
    """The arguments that the note gives: the rest of a code span, or in prose up to where prose resumes."""
    if is_code:
        return re.findall(TOKEN, re.split(r"""[`|;&#]| -m ["']""", after)[0].casefold())
    found = []
    for token in after.casefold().split()[:8]:
        word = token.rstrip(PUNCTUATION + ")")
        is_prose = (word in STOP_WORDS and word not in ("up", "down")) or word in _PROSE_VERBS
        if is_prose or not re.fullmatch(r"[a-z\d./=:_+-]+", word):
            break
        found.append(word)
        if word != token:
            break
    return found


def _matched_words(following: list[str], run: Invocation, is_code: bool) -> list[str] | None:
    """The note's subcommands and targets that the command has too. None if it is another command."""
    own = [word for word in following if not word.startswith("-")]
    given = [program_name(word) for word in run.arguments]
    if is_code:
        # A word right after a flag may be that flag's value, and the command may give another.
        fixed = [
            w
            for before, w in zip(["", *following], following, strict=False)
            if w in own and (before[:1] != "-" or "=" in before)
        ]
        needed = [w for w in fixed if _is_plain(w)] or [
            w for w in fixed if re.fullmatch(r"[\w./-]+\.\w+", w)
        ][:1]
        if any(program_name(word) not in given for word in needed):
            return None
        matched = needed or [word for word in own if word in _verbs(run)]
    else:
        matched = own[: next((n for n, w in enumerate(own) if program_name(w) not in given), len(own))]
        # Where the two part, each may go on with a subcommand of its own: `dbt docs` is not `dbt run`.
        theirs = _after(matched, following)
        ours = _after([program_name(word) for word in matched], given)
        is_verb = _is_plain(theirs) and not (matched and theirs.endswith("s"))
        if is_verb and _is_plain(ours) and not _is_script(run) and not (matched and run.program in _SUITES):
            return None
    if run.program in _SUITES:
        verbs = [word for word in matched if word in _verbs(run)]
        depth = 2 if verbs and _is_group(run, verbs[-1]) else 1
        return matched if verbs and len(matched) >= depth else None
    # A long flag tells as much as an argument: `node --test`.
    is_told_by_flag = is_code and any(f[:2] == "--" for f in _flags(following[:1]) & _flags(run.arguments))
    is_enough = matched or is_told_by_flag or run.program not in _EVERYDAY or run.program == "rm"
    return matched if is_enough else None


def _after(matched: list[str], words: list[str]) -> str:
    start = words.index(matched[-1]) + 1 if matched else 0
    return "".join(words[start : start + 1])


def _is_prescribed(before: str) -> bool:
    clause = re.split(r"[:;,] (?!`?$)", before)[-1]
    return bool(cues.find(Cue.PRESCRIPTION, clause)) and not cues.find(Cue.PROHIBITION, clause)


def _is_about_program(sentence: str, name: str, before: str, is_code: bool, run: Invocation) -> bool:
    """Whether a sentence that names only the program gives advice on running it."""
    if run.program in _EVERYDAY or LOOKING_VERBS.intersection(run.arguments[:1]):
        return False
    if is_code or _is_script(run) or re.search(r"[_/]", name):
        # In `helm uninstall airflow`, the last word is another program's argument.
        first, *rest = *before.rpartition("`")[2].split(), name
        return not (is_code and first in _SUITES and rest) or is_wrapper(Invocation(first, rest))
    is_subject = len(before.split()) < 2
    as_typed = name.islower() or not before  # "Redis" is the product, and `redis` the command
    has_flag = re.search(r"[ `]--?[a-zA-Z]", sentence)
    if _verbs(run)[:1] == run.arguments[:1] != [] and not (
        is_subject or _is_prescribed(" ".join(before.split()[-1:]))
    ):
        return False  # a program with subcommands is mentioned in passing far too often
    advises = (
        has_flag
        or (is_subject and name.islower())
        or _is_prescribed(before)
        or cues.find(Cue.WARNING, sentence)
    )
    return as_typed and bool(advises)


def named_in(text: str) -> list[str]:
    """What plainly looks like a command or a path, to tell a person what the note may arrive with."""
    spans = re.findall(r"`([^`\n]{2,80})`", text)
    prose = re.sub(r"`[^`]*`", " ", text)
    tokens = [token.rstrip(PUNCTUATION) for token in re.findall(TOKEN, prose)]
    files = [
        t for t in tokens if re.fullmatch(r"[\w.-]+/[\w./*-]*|[\w.-]+\.[a-z]\w{0,3}|[a-z]+_[a-z_]+", t, re.A)
    ]
    runs = [
        f"{word} {after}"
        for word, after in pairwise(tokens)
        if (word in _SUITES and _is_plain(after) and after not in STOP_WORDS)
        or (_is_plain(word) and word not in STOP_WORDS and re.match("--?[a-z]", after))
    ]
    return list(dict.fromkeys([*spans, *runs, *files]))
