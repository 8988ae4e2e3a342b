"""Whether a prompt deserves an answer from the memory."""

import re

from yamem.language.terms import STOP_WORDS, stems
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import Role
from yamem.search.rank import Ranked

#: Words that steer an agent but name no subject.
FILLERS = STOP_WORDS | frozenset(
    """
    aren couldn didn doesn hasn haven isn shouldn wasn won wouldn спрашивает спрашивают просит
    always changed left mean means morning never today used week worked yesterday всегда никогда
    add ahead alright anything bit change check continue cool create else everything explain
    file files find fine fix get give go going good got great hello help hey hi know let lets
    like look looks make need new next nice ok okay one please proceed remind remember right run
    see show something sorry sounds start still stop sure tell thank thanks thing things think
    try update use wait want way well work works write yeah yep yes
    ага верно давай давайте дальше делай делать добавь добавить ещё запусти знаешь исправь ладно
    можешь можно надо напиши напомни нужно объясни ок окей отлично поехали пожалуйста покажи
    помнишь помоги понял понятно попробуй посмотри привет проверь продолжай продолжаем продолжи
    продолжить расскажи сделай сделать сейчас скажи спасибо стоп теперь угу файл хорошо хочу всё
    """.split()
)
#: The share of a prompt's information that one entry must hold, by how many words it matches.
COVERAGE = {1: 0.75, 2: 0.44, 3: 0.34, 4: 0.29, 5: 0.24, 6: 0.18}
MAX_PROMPT = 8000
#: A short question seldom has the words of its answer, so a short note needs less: with one word, with more.
SHORT_QUESTION, SHORT_ANSWER = 200, 200
ONE_WORD_OF_QUESTION, LEAST_COVERAGE = 0.3, 0.16
_QUESTION = (
    r"(?i)\?|(?:^|, )(?:how|what|why|where|wh(?:o|ich)|remind|как\w*|где|куда|кто|почему|сколько|напомни)\b"
)
#: A note's subject stands within this many of its first words.
SUBJECT_WORDS = 4


def subject_of(prompt: str) -> str:
    """The prompt without what hosts add to it, and without words that any prompt has."""
    if len(prompt) > MAX_PROMPT:
        prompt = f"{prompt[: MAX_PROMPT // 2]} {prompt[-MAX_PROMPT // 2 :]}"
    words = (word for word in prompt.split() if re.search(r"\w", word))
    return " ".join(word for word in words if not _is_filler(word))


def _is_filler(word: str) -> bool:
    parts = word.lower().replace("’", "'").strip(".,!?:;()\"'«»").split("'")
    return all(part in FILLERS for part in parts)


def passes(hit: Ranked, entry: Entry, prompt: str) -> bool:
    is_note = entry.role != Role.DIARY and not entry.is_task
    needed = COVERAGE[min(hit.matched, max(COVERAGE))]
    is_short = len(entry.text) <= SHORT_ANSWER and len(prompt) <= SHORT_QUESTION
    if is_note and is_short and re.search(_QUESTION, prompt):
        needed = min(needed, ONE_WORD_OF_QUESTION if hit.matched == 1 else LEAST_COVERAGE)
    return hit.coverage >= needed and (hit.matched > 1 or _is_telling(entry, prompt, is_note))


def _is_telling(entry: Entry, prompt: str, is_note: bool) -> bool:
    """Whether the one word that they share is a name, or a note's subject."""
    said, words = set(stems(subject_of(prompt))), entry.text.split()
    telling = _names(words) + (words[:SUBJECT_WORDS] if is_note else [])
    # A note with no word of its own in common was found by its topic, a field or another alphabet.
    return said.isdisjoint(stems(entry.text)) or not said.isdisjoint(stems(" ".join(telling)))


def _names(words: list[str]) -> list[str]:
    return [word for word in words[1:] if re.search(r"[\d_`]", word) or not word.islower()]
