"""Tells a standing instruction or preference from a fact, by its words alone."""

import re

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.sentences import sentences
from yamem.language.terms import stems

#: A longer text is an explanation that may contain an instruction. It arrives by what it names instead.
LONGEST_RULE = 600
_NO_SUBJECT = (
    "always never please ever use run remember future going forward "
    "всегда никогда впредь пожалуйста запомни использовать запускать"
)
_QUOTED_ERROR = r'["«“`]?(?:ERROR|FATAL|PANIC|\w*Error)\b|["«“][^"»”]{25,}["»”] (?:на|при|в|on|in|from|when) '
_CODE = r"`|(?<!\S)--?[a-zA-Z]|\w[/_]\w|\w\.[a-z]\w{1,3}\b"


def rule_cue(text: str) -> str:
    """The words that make the text a rule, or nothing if it is not one."""
    if len(text) > LONGEST_RULE or not (said := sentences(text.replace("**", ""))) or said[0].endswith("?"):
        return ""
    if cue := _find(Cue.RULE, said[:1]):
        return cue
    tells_trouble = cues.find(Cue.CURE, text) or cues.find(Cue.TROUBLE, said[0])
    if re.match(_QUOTED_ERROR, text) or (tells_trouble and not _find(Cue.LIKELY_RULE, said[:1])):
        return ""  # the story of one error, with the advice that ends it
    if _begins_with_code(said[0]):
        return _find(Cue.RULE, said)
    # In a note about a command or a file, the later sentences are advice on that one thing.
    return _find(Cue.RULE, said) or _find(Cue.LIKELY_RULE, said[:1] if re.search(_CODE, text) else said)


def own_words(sentence: str) -> str:
    """Words inside quotes or code belong to an error message or a command, not to the writer."""
    return re.compile(r'`[^`]*`|"[^"]*"|«[^»]*»|“[^”]*”').sub("code", sentence).rstrip(".!")


def subject_stems(text: str) -> set[str]:
    """The stems that say what a sentence is about, without those that only make it an instruction."""
    return set(stems(text)) - set(stems(_NO_SUBJECT))


def _find(cue: Cue, said: list[str]) -> str:
    for sentence in said:
        own = own_words(sentence)
        starts = [0, *(gap.end() for gap in re.finditer(r"[:;,] | [-–—] ", own))]
        for clause in (own.partition(":")[0], *(own[start:] for start in starts[:12])):
            if found := cues.find(cue, clause):
                return found.strip()
    return ""


def _begins_with_code(sentence: str) -> bool:
    first_words = " ".join(sentence.split()[:2])
    is_program = re.match(r"[a-z][\w-]* .*[а-я]", sentence)  # a Latin word that opens a Russian sentence
    return not _find(Cue.LIKELY_RULE, [first_words]) and bool(is_program or re.search(_CODE, first_words))
