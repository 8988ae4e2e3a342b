"""Whether a sentence describes a command in prose: "the seed script", "restarting ingest", "рсинк архива"."""

import re
from typing import NamedTuple

from yamem.language import cues, mentions
from yamem.language.cues import Cue
from yamem.language.mentions import WEAKEST, Mention
from yamem.language.shell import Invocation
from yamem.language.terms import STOP_WORDS, Word, query_words

#: Too many commands do these, and too many notes speak of them.
_USUAL_ACTIONS = frozenset(
    """
    run test build add get check start set use make manage install update commit new create exec dev sync
    """.split()
)
_MOST_WORDS = 8


class Description(NamedTuple):
    #: What the command does: its subcommand, or the name of a program that does one thing.
    actions: list[Word]
    #: What else a note may call it by: its program, its targets, and the word "script".
    others: list[Word]
    #: The command's words as typed.
    typed: set[str]
    program: str

    def search_terms(self) -> list[list[str]]:
        """A note can describe the command only if it has all the terms of one list."""
        return [[term] for word in self.actions for term in word[:3] if term]


def describe(run: Invocation, hosts: list[str]) -> Description:
    """`hosts` are the machines that the command's line logs in to."""
    if not mentions.program_names(run) or mentions.only_looks(run):
        return Description([], [], set(), "")
    name = run.program.partition(".")[0]
    verb = [word for word in run.arguments[:1] if word.isalpha()]  # of a program that we do not know
    actions = mentions.subcommands(run) if mentions.has_subcommands(run) else [name, *verb]
    others = [name, *hosts, *(word for word in run.arguments if not re.match(r"-\w?$", word))][:_MOST_WORDS]
    if "." in run.program or name in ("npm", "pnpm", "yarn", "bun"):
        others += ["script", "скрипт"]
    elif name == "make":
        others.append("target")
    doing, around = (re.findall(r"[^\W_]{2,}", " ".join(words)) for words in (actions, others))
    doing = [word for word in doing if word not in _USUAL_ACTIONS and len(word) > 3]
    words = [query_words(" ".join(one)) if one else [] for one in (doing, around)]
    return Description(words[0], words[1], {*doing, *around} - {"script", "скрипт", "target"}, name)


def described_in(sentence: str, command: Description) -> Mention | None:
    """A sentence that spells the command out is left to `mentions`, which also compares the flags."""
    prose = re.sub(r"`[^`]*`|\S*[/_]\S*|\S+\.\w\S*|(?<!\S)-\S+|force-\S+", " ", sentence)
    # "Never push to main" leaves out the program.
    is_implied = command.program not in sentence.casefold() and cues.find(Cue.PROHIBITION, prose)
    said = [word for word in re.findall(r"[^\W_]+", prose) if word.casefold() not in STOP_WORDS]
    for n, word in enumerate(said):
        if not (action := _meant(word, command.actions)):
            continue
        is_reworded = word.casefold() not in command.typed
        for near in said[max(n - 2, 0) : n + 3]:
            other = _meant(near, [*command.actions, *command.others])
            if other not in ("", action) and (
                is_reworded or is_implied or near.casefold() not in command.typed
            ):
                return Mention(WEAKEST + 1, [word, near])
        if is_reworded and word.endswith("ing") and n == 0:  # "Before draining a node, …"
            return Mention(WEAKEST, [word])
    return None


def _meant(word: str, words: list[Word]) -> str:
    """The stem of the one among them that this is a form of, or a spelling in the other alphabet."""
    own = query_words(word)[0]
    for one in words:
        # Words that begin alike are one in Russian. In English that holds only for `bench` and "benchmarks".
        is_alike = (
            own.loose in (one.foreign, one.loose)
            if not word.isascii()
            else word.lower().startswith(one.stem) and len(one.stem) > 4
        )
        if one.stem == own.stem or (own.loose and is_alike):
            return one.stem
    return ""
