"""Finds what may be private though no rule is sure: words that nothing explains."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from yamem.sanitizer import rules, shapes, words
from yamem.sanitizer.forms import stem
from yamem.sanitizer.people import starts_sentence
from yamem.sanitizer.rules import Span, before
from yamem.sanitizer.words import Sense

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{1,40}+(?![^\W_])")
_LINK = re.compile(r"://\S+|\{\{[^{}\n]{1,200}\}\}|^[ \t>-]*(?:[\w-]{0,20}id|supersede[sd][\w-]*): .*", re.M)
#: What stands before a word in a path.
_PATH = re.compile(r"[\w$>:\\]\\[\w.&-]*$|(?:~|/[\w.<>-]+)/[\w.-]*$")
#: Here programs name the folders, and people do not.
_SYSTEM_PATH = re.compile(
    r"(?i)(?:/(?:etc|opt|log|lib|run|bin|sbin|share|spool|cache)/|/\.|/(?:usr|proc|sys|dev)/\S*|(?:windows|program ?(?:files|data)|appdata|\bhk[a-z_]+|software)[\\% ].*)$"
)
_INTERFACE = re.compile(
    r"(?i)(?:(?:раздел|меню|вкладк|закладк|кнопк|пункт|документ|отч[её]т|справочник|регистр|обработк|пол[ея]|фла[гж]|галк|галочк|режим|рол[ьи]|прав[ао]"
    r"|служб|статус|операци|вид|колонк|форм|журнал|групп|папк|команд|настройк|ошибк|наж[аи]м?|выб[еи]?р|откр|созда)\w{0,5}:?|[→>]|[»\"],| -) ?[«\"]?$"
)
_PARTICLES = ("al", "el", "bin", "ibn", "van", "von", "аль", "бин", "ибн", "ван", "фон", "де")
_LONGEST_PHRASE = 40


class Word(NamedTuple):
    text: str
    lead: str
    tail: str
    in_code: bool

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()


def _capitalised_and_unknown(word: Word) -> bool:
    if not word.is_capitalised:
        return False
    if word.text.istitle() and len(word.text) == 3:
        return words.sense(word.text) in (Sense.NAME, Sense.PLACE, Sense.UNKNOWN) and not word.in_code
    # A sentence may start with jargon that no dictionary has: `Ребутнуть`.
    is_verb = starts_sentence(word.lead) and re.search(r"(?:ть|ться|[аиуя]ли?|ем|ет|ит)$", word.text)
    # In a glued word such as `OakmereProd`, a name comes first. `MaxKeepaliveRequests` is a setting.
    first, *rest = words.PART.findall(word.text)
    is_setting = rest and words.is_common(first) and word.text.isascii()
    return not (words.is_plain(word.text) or is_verb or is_setting)


def _capitals_that_are_no_abbreviation(word: Word) -> bool:
    is_variable = word.lead.endswith(("_", "$", "%")) or word.tail.startswith(("_", "="))
    is_spoken = len(re.findall("[AEIOUYАЕИОУЫЭЮЯ]", word.text)) > 1 and len(word.text) > 4
    is_spoken = is_spoken or (len(word.text) > 3 and words.is_given_name(word.text))
    return word.text.isupper() and is_spoken and not (is_variable or word.in_code) and words.is_odd(word.text)


def _word_that_is_also_a_name(word: Word) -> bool:
    """`Bill` and `Marsh`. At the start of a sentence, only a first name that gives no order."""
    if not word.text.istitle() or word.in_code or words.sense(word.text) != Sense.EITHER:
        return False
    if re.match(r" (?:as|the|all|of [A-Z]\w+s)\b", word.tail):  # `Mark as read`, `Bill of Materials`
        return False
    if starts_sentence(word.lead):
        return words.is_given_name(word.text) and bool(
            re.match(r"[,:]| -|\s*$|['’]s| (?:is|was|has|had|will|and|\w+ed)\b", word.tail)
        )
    # In `Print Spooler` and `Save As` the neighbours show a label.
    neighbours = re.findall(r"[\w,] ([A-Z][a-z]+) $", word.lead) + re.findall(r"^ ([A-Z][a-z]+)", word.tail)
    return not any(words.is_common(other) and not words.is_pet_name(other) for other in neighbours)


def _russian_capital_in_a_sentence(word: Word) -> bool:
    """Russian capitalises little but names, and the labels of a program: `у Ромашки`, `кнопка «Провести»`."""
    if not (words.is_cyrillic(word.text) and word.text.istitle()) or word.in_code or len(word.text) < 3:
        return False
    is_quoted_alone = word.lead.endswith("«") and re.match(r"(?:-\w+| [А-Я]\w+)?»", word.tail)
    is_label = (
        _INTERFACE.search(word.lead) or re.match(r"»? ?(?:→|->|>)", word.tail) or words.is_label(word.text)
    )
    is_free = is_quoted_alone or not (starts_sentence(word.lead) or word.lead.endswith(("\\", "/")))
    # «Смена превысила 24 часа» is a message. A name in ordinary words has quotes or a preposition before it.
    goes_on = re.match(r" [а-я]{4}", word.tail) and not re.search(r"\b[а-я]{1,3} $", word.lead)
    if goes_on and words.sense(word.text) == Sense.ORDINARY:
        return False
    return bool(is_free) and not is_label and words.sense(word.text) != Sense.TECHNICAL


def _made_up_in_small_letters(word: Word) -> bool:
    """Small Russian words that a dictionary lacks are jargon, and so are most words in code."""
    if not word.text.islower() or len(word.text) < 4 or re.match(r"[(=]|['’][^s]", word.tail):
        return False
    is_in_identifier = re.search(r"[a-z][_-]$", word.lead) or re.match(r"[_-][a-z]", word.tail)
    if words.is_cyrillic(word.text) or (word.in_code and not (is_in_identifier and len(word.text) > 5)):
        return words.sense(word.text) == Sense.NAME and len(word.text) > 4
    is_option = re.search(r"(?:^|\s)--?(?:\w+-)*$| /$|[.$]$", word.lead)
    is_spoken = len(re.findall("[aeiouy]+", word.text)) > 1 and len(word.text) > 4
    return not is_option and words.is_odd(word.text) and (is_spoken or words.sense(word.text) == Sense.NAME)


def _name_in_a_path(word: Word) -> bool:
    """Folders and files are named after clients, in any letter case, and in code as in prose."""
    is_file = re.match(r"[\w-]*\.(?:xlsx?|docx?|pdf|csv|pst|bak|dt|zip|ovpn|pfx|qbw)\b", word.tail)
    # A folder's name may hold spaces, and only the next separator tells it from the rest of the sentence.
    is_opened = re.search(r"\S[\\/](?:[\w&-]+,? ){0,3}$", word.lead)
    is_folder = (is_opened and re.match(r"(?:,? [\w&-]+){0,2}[\\/]", word.tail)) or _PATH.search(word.lead)
    if not (is_file or is_folder) or _SYSTEM_PATH.search(word.lead) or len(word.text) < 4:
        return False
    if words.is_cyrillic(word.text) and word.is_capitalised and words.sense(word.text) != Sense.TECHNICAL:
        first = words.PART.findall(word.text)[0]
        return not (words.is_label(first) or words.is_russian_plural(first))
    if words.sense(word.text) == Sense.UNKNOWN and not re.search("(?i)[aeiouyа-я]", word.text):
        return False
    is_pet_name = words.is_pet_name(words.PART.findall(word.text)[0])
    return words.is_made_up(word.text) or (is_pet_name and (word.is_capitalised or not is_file))


#: One of these is enough.
RULES: tuple[Callable[[Word], bool], ...] = (
    _capitalised_and_unknown,
    _capitals_that_are_no_abbreviation,
    _word_that_is_also_a_name,
    _russian_capital_in_a_sentence,
    _made_up_in_small_letters,
    _name_in_a_path,
    lambda word: words.is_initial_and_surname(word.text),
)


def group_doubts(text: str, settled: set[int], allow: Iterable[str]) -> dict[str, list[Span]]:
    """The mentions of each doubt, under a key that all its forms share. `settled` are positions to skip."""
    allowed = {stem(part) for value in allow if "." not in value for part in words.PART.findall(value)}
    groups = _group_shapes(text, settled)
    settled = settled | {n for spans in groups.values() for start, end, _ in spans for n in range(start, end)}
    key_of: dict[str, str] = {}
    for start, end in _phrases(text, settled, allowed):
        stems = [stem(part) for part in _WORD.findall(text[start:end])]
        is_repeated = all(one in key_of for one in stems)
        key = key_of[stems[0]] if is_repeated else " ".join(stems)
        key_of |= {one: key for one in stems if one not in key_of}
        groups.setdefault(key, []).append((start, end, "NAME"))
    # Code and links raise no doubt of their own, but the same word there goes with the rest.
    for word in words.PART.finditer(text) if groups else ():
        if word.start() not in settled and (key := key_of.get(stem(word[0]), "")) and words.is_odd(word[0]):
            groups[key].append((*word.span(), "NAME"))
    return dict(sorted(groups.items(), key=lambda group: group[1][0]))


def _group_shapes(text: str, settled: set[int]) -> dict[str, list[Span]]:
    explained, links, taken = _covered(shapes.EXPLAINED, text), _covered(_LINK, text), set(settled)
    groups: dict[str, list[Span]] = {}
    for start, end, kind in rules.find(shapes.RULES, text):
        # A password may start with a name that is already found: `Oakmere2024`.
        is_new = taken.isdisjoint(range(end - 1 if kind == "ID" else start, end))
        if is_new and (kind == "AMOUNT" or not (explained[start] or links[start])):
            groups.setdefault(text[start:end].casefold(), []).append((start, end, kind))
            taken.update(range(start, end))
    # The `falcon` of `on falcon` is the same machine wherever else it stands.
    for name in re.finditer(r"[^\W_]+(?:-[^\W_]+)*", text) if groups else ():
        if name.start() not in taken and (mentions := groups.get(name[0].casefold())):
            mentions.append((*name.span(), mentions[0][2]))
    return {key: sorted(mentions) for key, mentions in groups.items()}


def _phrases(text: str, settled: set[int], allowed: set[str]) -> Iterator[tuple[int, int]]:
    """Doubtful words with the neighbours that may be of the same name, so that `Ed Wong` is one question."""
    code, links = _covered(rules.CODE, text), _covered(_LINK, text)
    # What the text itself runs as a command is a tool.
    tools = {word.lower() for span in rules.command_words(text) for word in _WORD.findall(text[slice(*span)])}
    start, end, is_doubtful, is_open = 0, 0, False, False
    for match in _WORD.finditer(text):
        at = match.start()
        if at in settled or links[at] or match[0].lower() in tools or (allowed and stem(match[0]) in allowed):
            continue
        tail = text[match.end() : match.end() + 30].partition("\n")[0]
        word = Word(match[0], before(text, at), tail, bool(code[at]))
        doubts = any(rule(word) for rule in RULES)
        if not (doubts or _may_join(word)):
            continue
        joins = not word.text.islower() or word.text in _PARTICLES
        if not (is_open and joins and at == end + 1 and text[end] in " -" and at - start < _LONGEST_PHRASE):
            if is_doubtful:
                yield start, end
            start, is_doubtful = at, False
        end, is_doubtful, is_open = match.end(), is_doubtful or doubts, joins
    if is_doubtful:
        yield start, end


def _may_join(word: Word) -> bool:
    if word.text in _PARTICLES or not word.text.istitle() or len(word.text) < 2:
        return word.text in _PARTICLES
    is_likely = len(word.text) == 2 or words.is_pet_name(word.text)
    is_plain = words.sense(word.text) in (Sense.ORDINARY, Sense.TECHNICAL)
    return not is_plain or (is_likely and not starts_sentence(word.lead))


def _covered(pattern: re.Pattern[str], text: str) -> bytearray:
    marks = bytearray(len(text))
    for match in pattern.finditer(text):
        marks[match.start() : match.end()] = b"\1" * len(match[0])
    return marks
