"""Finds in a user's message what is meant to last: standing instructions, things to keep, corrections."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.rules import own_words, rule_cue
from yamem.language.sentences import sentences

LONGEST_SENTENCE, MOST_SENTENCES = 300, 12
#: A shorter sentence seldom stands alone, so its neighbours are taken with it.
FEWEST_WORDS = 4
#: Lines that a program wrote: indented or quoted ones, and those with a time, a level or a prompt in front.
_PASTED_LINE = (
    r"\s{2}|\t|[>|#$\[{<@+]|//|\d+[-:/.]\d|\S+:\d|\S+\[\d+\]|(?:npm |E |at )|\w*(?:Error|Exception|Warning)\b"
    r"|(?i:error|warn(?:ing)?|info|debug|fatal|hint|notice|from|to|subject|remote)\W*:|[A-Z]{4,}:? +\[?[a-z]"
)


class Meant(StrEnum):
    RULE = "rule"
    NOTE = "note"
    CORRECTION = "correction"


class Request(NamedTuple):
    meant: Meant
    text: str
    #: The sentence with its neighbours.
    quote: str


def without_injected(prompt: str) -> str:
    """Hosts put their own text, attached files and fetched pages into a prompt between tags."""
    return (
        re.compile(r"(?s)<([a-zA-Z][\w-]*[-_][\w-]+|document|file|attachment)\b[^>]*>.*?</\1>")
        .sub("", prompt)
        .strip()
    )


def typed_sentences(prompt: str) -> list[str]:
    """The sentences that the user typed, as far as their form shows."""
    prompt = re.compile(r'(?s)(```|"""|<(?!SECRET>)(\w+)\b[^>\n]*>).*?(?:\1|</\2>|\Z)').sub(
        "\n", without_injected(prompt)
    )
    typed = []
    for line in filter(str.strip, prompt.splitlines()):
        if re.compile(_PASTED_LINE).match(line) or re.fullmatch(r"[-=_*]{3,}.*", line):
            break  # where a paste ends cannot be told, so nothing after its beginning counts
        lead, colon, _ = line.partition(":")
        introduces = colon and cues.find(Cue.PASTE, lead) and not cues.find(Cue.LASTING, lead)
        typed.append(lead if introduces else line)
        is_list_of_rules = cues.find(Cue.LASTING, line) or cues.find(Cue.KEEP, line)
        if introduces or (line.rstrip().endswith(":") and not is_list_of_rules) or "://" in line.split()[0]:
            break
    return [one for line in typed for one in sentences(line)][:MOST_SENTENCES]


def requests_in(prompt: str) -> Iterator[Request]:
    said = typed_sentences(prompt)
    for n, sentence in enumerate(said):
        if len(sentence) <= LONGEST_SENTENCE and (meant := _meant(sentence)):
            near = said[max(n - 1, 0) : n + 2]
            quote = " ".join(near) if len(" ".join(near)) <= 2 * LONGEST_SENTENCE else sentence
            leans = len(sentence.split()) < FEWEST_WORDS and cues.find(Cue.LASTING, sentence)
            leans = leans or cues.find(Cue.REFERS_BACK, sentence)
            text = quote if leans and meant is not Meant.CORRECTION else _without_lead(sentence)
            if len(text.split()) > 1 and not text.endswith(":"):
                yield Request(meant, text, quote)


def is_rebuke(prompt: str) -> bool:
    """Whether the user is telling the agent that it did wrong."""
    return any(cues.find(Cue.REBUKE, own_words(sentence)) for sentence in typed_sentences(prompt)[:2])


def _meant(sentence: str) -> Meant | None:
    own = own_words(sentence)
    lasting = cues.find(Cue.LASTING, own)
    if sentence.rstrip("!").endswith("?") and not (lasting and cues.find(Cue.POLITE, own)):
        return None
    if cues.find(Cue.KEEP, own):
        return Meant.RULE if lasting or rule_cue(_without_lead(sentence)) else Meant.NOTE
    parts = re.split(r"[:;,] | [-–—] ", own)
    # A last clause such as "and fix this one" is the request of the moment, and leaves the rule before it.
    if len(parts) > 1 and len(parts[-1].split()) > 1 and cues.find(Cue.THIS_ONE, parts[-1]):
        own, parts = own.removesuffix(parts[-1]).rstrip(":;,-–— "), parts[:-1]
    if cues.find(Cue.ONE_OFF, own) and not lasting:
        return None
    clauses = [own, *parts[1:]]
    if lasting or any(cues.find(Cue.STANDING, clause) for clause in clauses):
        return Meant.RULE
    if cues.find(Cue.AGREED, own):
        return Meant.NOTE
    return Meant.CORRECTION if any(cues.find(Cue.CORRECTION, clause) for clause in clauses) else None


def _without_lead(sentence: str) -> str:
    """The point of "please remember that staging is slow"."""
    lead = cues.find(Cue.KEEP, sentence)
    rest = sentence[len(lead) :].lstrip(" :,—-") if sentence.casefold().startswith(lead) else sentence
    return rest or sentence
