"""Compares the output of a failed command with a note, to tell whether the note is about that error."""

import re
from functools import lru_cache
from typing import NamedTuple

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.terms import STOP_WORDS, common_stems, stem

MOST_LINES = 8
_TROUBLE = (
    r"(?i)error|fail|fatal|panic|exception|denied|refus|reject|forbid|unauthori|invalid|unable|cannot|can't"
    r"|could ?n[o']t|\bnot\b|\bno (?:such|space|module)|unknown|unexpected|missing|mismatch|conflict|expired"
    r"|exceed|timed? ?out|too (?:many|l)|out of|killed|fault|emerg|already|\berr\b|^e\b"
    r"|insufficient|data race|deadlock|ошибк|сбой|отказ|невозможно|неверн|\bне "
)
_FAILURE = (
    r"(?i)(?:error|exception)\b(?:\[\w+\])?[: !]|\b(?:fatal|failed|failure|panic|denied|refused"
    r"|unable to|cannot|could not|not found|no such|timed out|emerg|ошибка|не удалось|отказано|невозможно)\b"
)
#: Stack frames and the summaries of builds and test runs, which are alike for every error.
_ROUTINE = (
    r'(?i)traceback \(|file ".*", line|at \S+.*:\d+|raise |\W*\d+ (?:failed|errors?|passed)|make.*\*\*\* \['
    r"|(?:failure: )?build failed(?: in| with an|\W*$)|.{0,30}(?:exit (?:code|status) \d+\W*$|-> quit$)"
    r"|> task \S+ failed$|execution failed for task \S+$|\W*elifecycle "
)
#: Paths, addresses and hashes differ each time that an error comes.
_VARYING = r"""(?<![^\s"'(])(?![a-z]+/[a-z]+ )[^\s"'(]*[/\\@][^\s"')]*|\b(?=[a-f-]*\d)[\da-f-]{7,}\b"""
_HOST = r"\b[\w.-]+\.(?:com|org|net|io|ru|dev|local|lan|internal|test|example)\b"
#: What a shared word counts for if it stands beside another shared word. Alone, it counts half.
ORDINARY, GENERIC, IDENTIFIER = 1.0, 0.3, 2.5
#: A note with this score is about the error.
ENOUGH = 2.3
#: The note names the program that failed.
SAME_PROGRAM = 1.0
#: The note repeats three words in a row, or two English ones in a Russian sentence.
QUOTATION = 0.8
#: Statuses that nearly every failing request has. A rarer one names its error by itself.
_USUAL_STATUSES = ("400", "401", "403", "404", "500", "502", "503")
#: An error's number in Windows, in a mail server's reply or after "error", or a class with its module.
_CODE = (
    r"(?i)\b0x[\da-f]{3,8}\b|(?<=[45]\d\d )[45]\.\d\.\d+|(?:(?<=error )|(?<=ошибка ))\d{4,5}\b"
    r"|(?-i:\b[A-Z]\w+::[A-Z][a-z]+[A-Z]\w+)"
)
#: The system's codes that are too short to tell by their shape. ENOENT and EACCES are too usual to be here.
_SHORT_CODES = ("ENOSPC", "ENOMEM", "EMFILE", "EDQUOT", "EROFS", "EXDEV", "EBUSY", "EPIPE")
_STATUS = r"(?i)(?:HTTP\S*|error|status|code):? ([45]\d\d)\b"
_REFUSED_PORT = r"ECONNREFUSED \S*:(\d+)"
#: If the error and the note each have one of these and they differ, the note is about another error.
_TELLS_APART = (_REFUSED_PORT, _STATUS, r"\b[A-Z][A-Za-z]+(?:Error|Exception)\b")
#: The note quotes the same message about something else: another module, table or key.
OTHER_NAME = 1.5


class Likeness(NamedTuple):
    score: float
    #: The words of the note that the error has too.
    words: list[str]


class _Word(NamedTuple):
    typed: str
    stem: str
    is_quoted: bool


def printed_trouble(output: str, surely_failed: bool) -> list[str]:
    """The lines that say what went wrong, as printed. The last lines of a sure failure are among them."""
    lines = [line.strip()[:400] for line in output.splitlines() if re.search(r"[^\W\d]{2}", line)]
    lines = [line for line in lines if not re.compile(_ROUTINE).match(line)]
    # A usage line is printed with each of a program's complaints, so it counts only if it stands alone.
    lines = [line for line in lines if not line.lower().startswith("usage: ")] or lines
    found = [
        *(line for line in lines if re.compile(_TROUBLE).search(line)),
        *(lines[-2:] if surely_failed else ()),
    ]
    found = list({re.sub(r"\d+", "", re.compile(_VARYING).sub(" ", line)): line for line in found}.values())
    return found if len(found) <= MOST_LINES else found[: MOST_LINES // 2] + found[-MOST_LINES // 2 :]


def telling_lines(output: str, surely_failed: bool) -> list[str]:
    """The same lines without what differs each time. Of an address, a part like `acme-challenge` is kept."""
    lines = (
        re.sub(r"https?://\S+", lambda url: " ".join(re.findall(r"(?<=/)[a-z]+-[a-z]+(?=/)", url[0])), line)
        for line in printed_trouble(output, surely_failed)
    )
    return [re.compile(_HOST).sub(" ", re.compile(_VARYING).sub(" ", line)) for line in lines]


def sounds_failed(output: str) -> bool:
    """For a host that does not say how a command ended."""
    return bool(
        re.compile(_FAILURE).search(
            re.sub(r"(?i)\b(?:0|no) (?:errors?|fail\w+)|(?:errors?|fail\w+)[=:] ?0", "", output)
        )
    )


def refused_ports(lines: list[str]) -> list[str]:
    return re.findall(_REFUSED_PORT, " ".join(lines))


def likeness(lines: list[str], programs: list[str], note: str) -> Likeness:
    """How much of one telling line the note repeats. `programs` are the failed command's own words."""
    if "/" in note:  # a folder named after the program says nothing of its errors
        note = re.sub(r"\S*\w/\w+/\S*", " ", note)
    told = _words(note)
    found = (_line_likeness(_words(line), told, programs) for line in lines)
    best = max(
        (
            Likeness(one.score + QUOTATION * _quotes(note, line, one.words), one.words)
            for one, line in zip(found, lines, strict=True)
        ),
        default=Likeness(0, []),
    )
    names_program = best.score and any(program in note.casefold() for program in programs)
    statuses = {
        status
        for line in lines
        for status in re.compile(_STATUS).findall(line)
        if status not in _USUAL_STATUSES and re.search(rf"(?<![\w.:]){status}(?! ?\w|[.:]\d)", note)
    }
    codes = (code for line in lines for code in re.compile(_CODE).findall(line))
    statuses |= {code for code in codes if re.search(rf"(?i)(?<![\w.]){re.escape(code)}(?!\.?\w)", note)}
    score = best.score + SAME_PROGRAM * bool(names_program) + IDENTIFIER * bool(statuses)
    if best.score and any(_cites(note, line) for line in lines):
        score = max(score, ENOUGH)
    for pattern in _TELLS_APART if score else ():
        ours, theirs = (set(re.compile(pattern).findall(text)) for text in (" ".join(lines), note))
        if ours and theirs and not ours & theirs:
            score = 0
    return Likeness(score, [*best.words, *statuses.difference(best.words)])


def _cites(note: str, line: str) -> bool:
    """Whether a whole phrase that the note marks as another's words is in the line: «Порт недоступен».

    In a Russian note, English words are such a phrase even without quotes.
    """
    phrases = re.compile(r"""(?<!\w)["'«“]([^"'«»“”]{6,80})["'»”]""").findall(note)
    if is_russian(note):
        phrases += re.compile(r"(?<![\w./-])[A-Za-z]+(?: [A-Za-z]+)+(?![\w/-])").findall(note)
    line = line.casefold()
    for phrase in (re.findall(r"\w+", phrase.casefold()) for phrase in phrases):
        if len(phrase) < 2 or not all(word in line for word in phrase):
            continue
        is_telling = any(word not in STOP_WORDS and not cues.find(Cue.ERROR_WORD, word) for word in phrase)
        # The note may leave out a word or two, such as a name.
        if is_telling and re.search(r"\b(?:\W+\w+){0,2}\W+".join(phrase), line):
            return True
    return False


def is_russian(note: str) -> bool:
    return not note.isascii() and bool(re.compile("[а-я]{3}").search(note))


def _quotes(note: str, line: str, shared: list[str]) -> bool:
    if len(shared) < 2 or all(cues.find(Cue.ERROR_WORD, word) for word in shared):
        return False
    said, told = (re.findall(r"\w+", text.casefold()) for text in (line, note))
    length = 2 if line.isascii() and is_russian(note) else 3
    runs = {tuple(said[n : n + length]) for n in range(len(said) - length + 1)}
    found = (told[n : n + length] for n in range(len(told)) if tuple(told[n : n + length]) in runs)
    return any(not all(w in STOP_WORDS or cues.find(Cue.ERROR_WORD, w) for w in run) for run in found)


@lru_cache(maxsize=4 * MOST_LINES)
def _words(text: str) -> list[_Word]:
    """Without stop words, and without numbers but for short ones such as an HTTP status."""
    found = re.compile(r"""(['"‘]?)(\b[^\W\d]\w*|(?<![\w.:])\d{2,3}\b(?![.:]\d))(['"’]?)""").findall(text)
    return [
        _word(word, bool(before and after))
        for before, word, after in found
        if len(word) > 1 and word.casefold() not in STOP_WORDS
    ]


@lru_cache(maxsize=5000)
def _word(typed: str, is_quoted: bool) -> _Word:
    """`job_4711` is a `job`."""
    bare = re.sub(r"(?<=_)\d.*", "", typed).strip("_") if "_" in typed else typed
    return _Word(typed, stem(bare), is_quoted)


def _line_likeness(line: list[_Word], told: list[_Word], programs: list[str]) -> Likeness:
    places: dict[str, list[int]] = {}
    for n, word in enumerate(line):
        places.setdefault(word.stem, []).append(n)
    pairs = {(at, n) for at, word in enumerate(told) for n in places.get(word.stem, ())}
    worth: dict[str, float] = {}
    other_name = False
    for at, n in sorted(pairs):
        word = told[at]
        # Within two words, because notes leave out a table's name or add a word of their own.
        beside = any(
            (at + a * side, n + b * side) in pairs for side in (1, -1) for a in (1, 2) for b in (1, 2)
        )
        weight = _weight(word, programs)
        if word.typed.isupper() and not line[n].typed.isupper():  # `LOCATION` is no code for "locator"
            weight = min(weight, ORDINARY)
        worth[word.typed] = max(
            worth.get(word.typed, 0), weight if beside or weight == IDENTIFIER else weight / 2
        )
        after = (*told[at + 1 : at + 2], *line[n + 1 : n + 2])
        other_name |= len(after) == 2 and all(w.is_quoted for w in after) and after[0].stem != after[1].stem
    by_stem = {stem(typed): weight for typed, weight in sorted(worth.items(), key=lambda pair: pair[1])}
    return Likeness(max(sum(by_stem.values()) - OTHER_NAME * other_name, 0), list(worth))


def _weight(word: _Word, programs: list[str]) -> float:
    if (
        word.typed.casefold() in programs
        or word.stem in common_stems()
        or cues.find(Cue.ERROR_WORD, word.typed)
    ):
        return GENERIC
    is_code = re.compile(
        r"[a-z][A-Z]\w+[A-Z]|[a-z]{3}(?:Error|Exception|Violation)$|^[A-Z]{7,}$|^[A-Z]+\d{3,}$"
    ).search(word.typed)
    return IDENTIFIER if is_code or word.typed in _SHORT_CODES or word.typed.count("_") > 1 else ORDINARY
