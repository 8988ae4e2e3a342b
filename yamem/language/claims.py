"""Tells a fact that changes an earlier one from a fact that merely looks like it.

A fact is read as a row of words and values. Two facts are about the same thing if their words agree,
and the later one changes the earlier one if their values then differ.
"""

import re
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from yamem.language import cues
from yamem.language.cues import Cue
from yamem.language.terms import STOP_WORDS, stem

LONGEST_FACT = 300
#: Where a note says that something changed, it must repeat this share of the old fact's words.
REPEATED_SHARE = 0.4
#: Where it does not say so, it must repeat this share, or half of them and the word before the value.
REWORDED_SHARE = 0.75
_FORMER = r"\b(?:from|со?) «?([A-ZА-Я][\w.-]+)»? (?:to|на) |\b(?:instead of|вместо) «?([A-ZА-Я][\w.-]+)"
_COPULAS = ("is", "are", "—", "–", "=", "это")


class Kind(StrEnum):
    #: What the fact is about, or what it says of it.
    WORD = "word"
    #: Tells one of several things from the others: a client, an environment, `worker 2`.
    NAME = "name"
    NUMBER = "number"
    #: A host, a path, an email address, or anything else that mixes letters with digits or dots.
    ADDRESS = "address"
    #: A word after "is" that names the one thing of its kind: "the default branch is main".
    CHOICE = "choice"
    #: A word that says that something has changed.
    CHANGE = "change"
    #: What a change has left behind: "from Mailgun", "instead of nas1".
    FORMER = "former"
    #: A comma, a bracket or a full stop. What follows is often a reason.
    PAUSE = "pause"


class Token(NamedTuple):
    kind: str
    text: str


Claim = list[Token]
_VALUES = (Kind.NUMBER, Kind.ADDRESS, Kind.CHOICE)


def read_claim(text: str) -> Claim:
    if len(text) > LONGEST_FACT or text.rstrip().endswith("?"):
        return []
    pieces = re.findall(r"[#№/~]?\w+(?:[-./:@_\\]+\w+)*|[,;:(.—–=]", text)
    claim = [Token(Kind.CHANGE, "")] if cues.find(Cue.CHANGE, text) else []
    for n, piece in enumerate(pieces):
        before = [word.casefold() for word in pieces[:n] if word.casefold() not in ("now", "the", "теперь")]
        is_last = n + 1 == len(pieces) or not pieces[n + 1][-1].isalnum()
        if kind := _kind(piece, before, is_last):
            claim.append(Token(kind, stem(piece) if piece.isalpha() else piece.casefold()))
    if claim and claim[0].kind == Kind.CHANGE and (former := re.search(_FORMER, text)):
        name = (former[1] or former[2]).rstrip(".,")
        claim.append(Token(Kind.FORMER, stem(name) if name.isalpha() else name.casefold()))
    return claim if subject(claim) else []


def _kind(piece: str, before: list[str], is_last: bool) -> Kind | None:
    previous = before[-1] if before else "."
    if not piece[-1].isalnum():
        return None if piece in _COPULAS else Kind.PAUSE
    if re.fullmatch(r"[#№]?v?[\d.:-]+[a-zа-я]{0,3}", piece.casefold()) and not re.fullmatch(
        r"(\d+\.){3}\d{1,3}", piece
    ):
        is_year = re.fullmatch(r"20\d\d", piece) and previous in ("in", "for", "в", "за")
        is_name = piece[0] in "#№" or is_year or (piece.isdecimal() and cues.find(Cue.NUMBERED, previous))
        return Kind.NAME if is_name else Kind.NUMBER
    if re.search(r"[\d./@\\]", piece):
        return Kind.ADDRESS
    if piece.casefold() in STOP_WORDS or cues.find(Cue.CHANGE, piece):
        return None
    if cues.find(Cue.VALUE, piece):
        return Kind.NUMBER
    if previous in _COPULAS and is_last and (piece[0].isupper() or cues.find(Cue.SINGLE, " ".join(before))):
        return Kind.CHOICE
    is_name = (piece.istitle() and previous != ".") or cues.find(Cue.ENVIRONMENT, piece)
    return Kind.NAME if is_name else Kind.WORD


def subject(claim: Claim) -> set[str]:
    return _texts(claim, Kind.WORD, Kind.NAME)


def _texts(claim: Claim, *kinds: Kind) -> set[str]:
    return {text for kind, text in claim if kind in kinds}


def changes(new: Claim, old: Claim, rare: set[str], same_day: bool) -> float:
    """How surely the later claim replaces the earlier, from 0 to 1. `rare` words are in these two alone."""
    if _restates(_first_statement(new), _first_statement(old)):
        return 1
    if _leaves_behind(new, old):
        return 0.85
    announced = _announces(new, old, rare) if new[0].kind == Kind.CHANGE else 0
    # Two facts of one day that differ in more than a value were most likely both true on that day.
    return announced or (0 if same_day else _rewords(_first_statement(new), _first_statement(old)))


def _leaves_behind(new: Claim, old: Claim) -> bool:
    """ "We switched from Mailgun to Postmark" changes a fact that has Mailgun and not Postmark."""
    former, names = _texts(new, Kind.FORMER), _texts(new, Kind.NAME, Kind.ADDRESS)
    said = _texts(old[1:], Kind.NAME, Kind.ADDRESS, Kind.CHOICE)
    # "The backups moved from Oak to Elm" says nothing of what else is at Oak.
    about = _texts(new, Kind.WORD)
    return bool(former & said) and not (names - former) & said and (not about or bool(about & subject(old)))


def _rewords(new: Claim, old: Claim) -> float:
    """Nearly the same words in another order, with another value of the same kind."""
    shared = subject(new) & subject(old)
    if len(shared) < 2 or _tells_apart(new, old):
        return 0
    before_values = [
        {(value.kind, word.text) for word, value in pairwise(one[1:]) if _is_replaced(value, other)}
        for one, other in ((new, old), (old, new))
    ]
    if not {kind for kind, _ in before_values[0]} & {kind for kind, _ in before_values[1]}:
        return 0
    share = len(shared) / len(subject(old))
    return share * 0.8 if share >= (0.5 if before_values[0] & before_values[1] else REWORDED_SHARE) else 0


def _is_replaced(value: Token, other: Claim) -> bool:
    return value.kind in _VALUES and value not in other and not value.text.isalpha()


def _tells_apart(new: Claim, old: Claim) -> bool:
    """Whether a name, a host, or a word such as "public" in "the public API" shows two different things."""
    if _texts(new, Kind.NAME) - subject(old) or _texts(old, Kind.NAME) - subject(new):
        return True
    subjects = [{token.text for token in one[:2] if token.kind in _VALUES} for one in (new, old)]
    qualified = [
        {word.text for first, word in pairwise(one) if first.kind == Kind.WORD and first not in other}
        for one, other in ((new, old), (old, new))
    ]
    return subjects[0] != subjects[1] or bool(qualified[0] & qualified[1] & subject(new))


def _first_statement(claim: Claim) -> Claim:
    """Up to the first pause after a value."""
    found: Claim = []
    for token in claim:
        if token.kind == Kind.PAUSE and _texts(found, *_VALUES):
            break
        found += [] if token.kind in (Kind.PAUSE, Kind.CHANGE, Kind.FORMER) else [token]
    return found


def _restates(new: Claim, old: Claim) -> bool:
    """The same words with another value: "the database is on port 6544"."""
    differing = _texts(new, *_VALUES) ^ _texts(old, *_VALUES)
    if not subject(new) or subject(new) != subject(old):
        return False
    if not all(differing & _texts(one, *_VALUES) for one in (new, old)):
        return False
    spots = [n for n, token in enumerate(new) if token.text in differing]
    first, is_one_value = new[spots[0]], spots[-1] - spots[0] == len(spots) - 1
    if first.kind == Kind.ADDRESS:  # with more after it, it is the subject: "web2 has 8 cores"
        return spots == [len(new) - 1]
    # "Port 80 is open" and "port 443 is open" are both true.
    return is_one_value and (spots[-1] == len(new) - 1 or (spots[0] > 0 and len(subject(new)) > 2))


def _announces(new: Claim, old: Claim, rare: set[str]) -> float:
    """The new note says that something changed, and repeats enough of the old one to show what."""
    shared = subject(new) & subject(old)
    if not shared or _has_another_subject(new[1:], [token for token in old if token.kind != Kind.CHANGE]):
        return 0
    share = len(shared) / len(subject(old))
    replaced = {
        kind
        for kind in _VALUES
        if _texts(old, kind) - _texts(new, kind) and _texts(new, kind) - _texts(old, kind)
    }
    if not replaced:  # "we use pnpm now" has no value to compare, so nearly all else must be the same
        is_swap = len(subject(old) - shared) == 1 and len(shared) > 1 and subject(new) - shared
        return share / 2 if is_swap and not _texts(old, *_VALUES) else 0
    if _texts(new, Kind.NAME) - shared and _texts(old, Kind.NAME) - shared and Kind.NUMBER in replaced:
        return 0
    enough = (len(shared) > 1 and share >= REPEATED_SHARE) or share == 1
    enough = enough or (subject(new) == shared and share >= 0.5)  # "the trial is now a month"
    # "Staging moved to preview.example.com" has only its subject in common with the old address.
    is_moved = Kind.ADDRESS in replaced and (subject(new) == shared or (shared & rare and share > 0.2))
    return share * 0.9 if enough or is_moved else 0


def _has_another_subject(new: Claim, old: Claim) -> bool:
    """Whether the openings tell the two apart: staging and production, web1 and web2, Acme's and Globex's."""
    shared = {token.text for token in new} & {token.text for token in old}
    openings = [[token for token in one[:2] if token.text not in shared] for one in (new, old)]
    if any(token.kind == Kind.NAME for opening in openings for token in opening):
        return True
    hosts = [_texts(one[: len(one) // 2], Kind.ADDRESS) for one in (new, old)]
    # "The billing database" and "the reports database": another word before the same one.
    qualified = [one[0].text not in shared and any(t.text in shared for t in one[1:3]) for one in (new, old)]
    return all(qualified) or (all(hosts) and not hosts[0] & hosts[1])


def shape(text: str) -> str:
    """What is the same in lines that differ only by numbers, dates and hashes."""
    words = re.findall(r"[^\W_]+", text[:LONGEST_FACT].casefold())
    return " ".join(word for word in words if word.isalpha() and not cues.find(Cue.VALUE, word))
