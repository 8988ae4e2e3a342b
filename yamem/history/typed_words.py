"""Finds in a user's message what they have plainly laid down for later sessions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from yamem.search.sentences import is_plain_instruction, sentences

LONGEST_SENTENCE, MOST_SENTENCES = 300, 12
#: A shorter sentence seldom stands alone, so its neighbours are taken with it.
FEWEST_WORDS = 4
#: Lines that a program wrote: indented or quoted ones, and those with a time, a level or a prompt in front.
_PASTED_LINE = (
    r"\s{2}|\t|[>|#$\[{<@+]|//|\d+[-:/.]\d|\S+:\d|\S+\[\d+\]|(?:npm |E |at )|\w*(?:Error|Exception|Warning)\b"
    r"|(?i:error|warn(?:ing)?|info|debug|fatal|hint|notice|from|to|subject|remote)\W*:"
    r"|[A-Z]{4,}:? +\[?[a-z\d]"
)
_REMINDER = "yamem: this session has "
#: A prompt that begins like this is in the user's role, but the host or yamem wrote it.
_NOTICES = ("<local-command-", "<bash-", "<task-notification", "<teammate-", "[Request interrupted",
            "This session is being continued from", _REMINDER)  # fmt: skip
#: Codex in an editor lists the open files first, and OpenClaw describes the chat.
_PREAMBLES = (
    r"(?s)\A(?:# [^\n]*\n.*?\n## My request for Codex:"
    r"|(?:\s*[^\n]*\(untrusted[^\n]*\):\n```json\n.*?\n```)+)"
)
_LEAD_IN = r"(?i)(?:(?:please|pls|and|also|btw|oh|ok|и|ещ[её]|кстати|пожалуйста),? )*"
_REMEMBER = (
    _LEAD_IN
    + r"(?:remember(?: that\b| this:|:|,|(?= to always| never| always))|запомни(?:те)?\b,?(?: что\b)?)"
)
_FROM_NOW_ON = r"(?i)\b(?:from now on|going forward|впредь|отныне|на будущее)\b"
_NEVER_OR_ALWAYS = r"(?i)(?:never|always|(?:don['’]t|do not) ever|никогда|всегда|ни в коем случае)\b(?!-)"
_REBUKE = (
    r"(?i)^(?:no|nope|нет),|^(?:wrong|не так)\b|\b(?:that's wrong|i (?:already )?told you|you forgot"
    r"|неправильно|я (?:же|уже) (?:говорил|просил)|ты (?:опять|снова|забыл))"
)


class LaidDown(NamedTuple):
    is_rule: bool
    text: str
    #: The sentence with its neighbours.
    quote: str


def without_injected(prompt: str) -> str:
    """What a person typed, without what the host has put around it. Empty for a host's own notice."""
    if prompt.lstrip().startswith(_NOTICES):
        return ""
    if "<command-name>" in prompt:
        prompt = " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", prompt))
    prompt = re.sub(_PREAMBLES, "", prompt)
    # Hosts put their own text, attached files and fetched pages between tags, but never inside a sentence.
    tag = r"[a-zA-Z][a-zA-Z\d]*+[-_][\w-]++|document|file|attachment"
    prompt = re.sub(rf"(?ms)(?:^|(?<=>))[ \t]*<({tag})\b[^>]*+>.*?</\1>", "", prompt)
    return "" if re.fullmatch(r"/[\w:.-]+", prompt.strip()) else prompt.strip()


def is_reminder(prompt: str) -> bool:
    """Some hosts pass the reminder on as if the user had typed it."""
    return prompt.lstrip().startswith(_REMINDER)


def typed_sentences(prompt: str) -> list[str]:
    """The sentences that the user typed, as far as their form shows."""
    prompt = re.sub(
        r'(?s)(```|"""|<(?!SECRET>)(\w+)\b[^>\n]*>).*?(?:\1|</\2>|\Z)', "\n", without_injected(prompt)
    )
    typed = []
    for line in filter(str.strip, prompt.splitlines()):
        if re.match(_PASTED_LINE, line) or re.fullmatch(r"[-=_*]{3,}.*", line):
            break  # where a paste ends cannot be told, so nothing after its beginning counts
        lead, colon, _ = re.split(r"(:(?= |$))|$", line, maxsplit=1)
        introduces = colon and not any(map(_lays_down, sentences(f"{lead}:")[-1:]))
        typed.append(lead if introduces else line)
        if introduces or "://" in line.split()[0]:
            break
    return [one for line in typed for one in sentences(line)][:MOST_SENTENCES]


def requests_in(prompt: str) -> Iterator[LaidDown]:
    """Where a paste begins cannot be told. So a later line counts only while each before it lays down too."""
    said: list[str] = []
    for line in filter(str.strip, prompt.splitlines()[:MOST_SENTENCES]):
        said += (own := typed_sentences(line))
        if not any(map(_lays_down, own)):
            break
    for n, sentence in enumerate(said):
        if len(sentence) <= LONGEST_SENTENCE and not sentence.endswith((":", "?")) and _lays_down(sentence):
            near = " ".join(said[max(n - 1, 0) : n + 2])
            quote = near if len(near) <= 2 * LONGEST_SENTENCE else sentence
            point = (
                re.sub(rf"{_REMEMBER}[ :,—-]*", "", sentence, count=1)
                if _asks_to_keep(sentence)
                else sentence
            )
            is_rule = point == sentence or _lays_down(point) or is_plain_instruction(point)
            text = quote if len(sentence.split()) < FEWEST_WORDS else point
            if len(text.split()) > 2:
                yield LaidDown(is_rule, text, quote)


def _asks_to_keep(sentence: str) -> bool:
    return bool(re.match(_REMEMBER, sentence))


def _lays_down(sentence: str) -> bool:
    # Words inside quotes or code belong to an error message or a command, not to the writer.
    own = re.sub(r'`[^`]*`|"[^"]*"|«[^»]*»|“[^”]*”', "code", sentence)
    order = re.sub(_LEAD_IN, "", own, count=1)
    is_outright = re.match(_NEVER_OR_ALWAYS, order) and is_plain_instruction(order)
    return bool(is_outright or _asks_to_keep(own) or re.search(_FROM_NOW_ON, own))


def is_rebuke(prompt: str) -> bool:
    """Whether the user is telling the agent that it did wrong."""
    return any(re.search(_REBUKE, sentence) for sentence in typed_sentences(prompt)[:2])
