"""Whether a prompt deserves an answer from the memory."""

import re

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.terms import STOP_WORDS, stems
from yamem.markdown.entry import Entry
from yamem.markdown.kinds import Role
from yamem.search.rank import Ranked

#: Words that steer an agent but name no subject.
FILLERS = STOP_WORDS | frozenset(
    """
    aren couldn didn doesn hasn haven isn shouldn wasn won wouldn спрашивает спрашивают просит
    always changed left mean means morning never today used week worked yesterday всегда никогда
    finish finished done примерно посчитай
    add ahead alright anything bit change check continue cool create else everything explain
    file files find fine fix get give go going good got great hello help hey hi know let lets
    like look looks make need new next nice ok okay one please proceed remind remember right run
    see show something sorry sounds start still stop sure tell thank thanks thing things think
    try update use wait want way well work works write yeah yep yes
    ага верно го забей потом
    давай давайте дальше делай делать добавь добавить ещё запусти знаешь исправь ладно
    можешь можно надо напиши напомни нужно объясни ок окей отлично поехали пожалуйста покажи
    помнишь помоги понял понятно попробуй посмотри привет проверь продолжай продолжаем продолжи
    продолжить расскажи сделай сделать сейчас скажи спасибо стоп теперь угу файл хорошо хочу всё
    """.split()
)
#: The share of a prompt's information that one entry must hold, by how many words it matches.
COVERAGE = {1: 0.75, 2: 0.44, 3: 0.34, 4: 0.29, 5: 0.24, 6: 0.18}
MAX_PROMPT = 8000
#: A short question seldom has the words of its answer. A short note needs only a subject this rare in
#: common with it, or two words that are this share of it.
SHORT_QUESTION, SHORT_ANSWER = 250, 400
RARE_SUBJECT, RARE_IN_DIARY, SHARE_OF_QUESTION = 0.55, 0.85, 0.16
SUBJECT_BOOST, AMOUNT_BOOST = 0.7, 1.4
_NAMES_CODE = r"`|::| --?[a-z]|[a-z]{2}[/_][a-z.]{2}|\w\.(?:py|js|ts|rb|go|ya?ml|sql|conf|json|sh)\b"
#: A question with a line of a log in it is about that line.
_PASTED = r'[\n=\["]|(?i:warn(?:ing)?|error|info):'


def subject_of(prompt: str) -> str:
    """The prompt without what hosts add to it, and without words that any prompt has."""
    if len(prompt) > MAX_PROMPT:
        prompt = f"{prompt[: MAX_PROMPT // 2]} {prompt[-MAX_PROMPT // 2 :]}"
    words = (word for word in prompt.split() if re.search(r"\w", word))
    return " ".join(word for word in words if not _is_filler(word))


def _is_filler(word: str) -> bool:
    parts = word.lower().replace("’", "'").strip(".,!?:;()\"'«»").split("'")
    return all(part in FILLERS for part in parts)


def asks_for_fact(prompt: str) -> bool:
    if len(prompt) > SHORT_QUESTION or re.compile(_PASTED).search(prompt.strip()):
        return False
    return bool(cues.find(Cue.QUESTION, prompt)) and not cues.find(Cue.OTHER_QUESTION, prompt.rstrip("?"))


def is_short_statement(entry: Entry) -> bool:
    return not (entry.is_task or entry.truncated or len(entry.text) > SHORT_ANSWER)


def is_worth_reading(hit: Ranked, is_question: bool) -> bool:
    """Whether `bears_on` or `may_answer` could hold for it, as far as its numbers tell."""
    if is_question and (_has_much_of_question(hit) or hit.subject >= RARE_SUBJECT):
        return True
    return hit.matched > 0 and _covers_enough(hit)


def _has_much_of_question(hit: Ranked) -> bool:
    return hit.matched > 1 and hit.coverage >= SHARE_OF_QUESTION


def _covers_enough(hit: Ranked) -> bool:
    return hit.coverage >= COVERAGE[min(hit.matched, max(COVERAGE))]


def may_answer(hit: Ranked, entry: Entry) -> bool:
    if not is_short_statement(entry):
        return False
    if _has_much_of_question(hit):
        return True
    if hit.subject < (RARE_IN_DIARY if entry.role == Role.DIARY else RARE_SUBJECT):
        return False
    # A note on an error, a command or a file comes when that does, and its words are any developer's.
    return not (re.compile(_NAMES_CODE).search(entry.text) or cues.find(Cue.TROUBLE, entry.text))


def fit_as_answer(hit: Ranked, entry: Entry, question: str) -> float:
    """The score, raised if the note's subject is what is asked about, or if it has a wanted number."""
    has_amount = cues.find(Cue.AMOUNT, question) and re.search(r"(?<![\w.-])\d", entry.text)
    return hit.score * (1 + SUBJECT_BOOST * hit.subject) * (AMOUNT_BOOST if has_amount else 1)


def bears_on(hit: Ranked, entry: Entry, prompt: str) -> bool:
    """Whether the entry holds enough of any prompt. If they share one word only, it must be a name."""
    if not _covers_enough(hit):
        return False
    if hit.matched > 1:
        return True
    said = set(stems(subject_of(prompt)))
    # A note with no word of its own in common was found by its topic or a field.
    by_field = said.isdisjoint(stems(entry.text)) and not hit.subject
    return by_field or not said.isdisjoint(stems(" ".join(_names(entry.text.split()))))


def _names(words: list[str]) -> list[str]:
    return [word for word in words[1:] if re.search(r"[\d_`]", word) or not word.islower()]
