"""Replacing what is private in a text with stable, readable placeholders."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from yamem import secrets
from yamem.sanitizer import addresses, business, heuristics, names, numbers, public, rules, words
from yamem.sanitizer.doubts import group_doubts
from yamem.sanitizer.forms import KnownNames, find_terms, stem
from yamem.sanitizer.people import find_people
from yamem.sanitizer.rules import Doubt, Finding, Sanitized, Span, before

_PLACEHOLDER = re.compile(r"<([A-Z_]+)_(\d{1,6})>|<SECRET>")
_NAME = re.compile(r"[^\W_]++(?:[._-][^\W_]++){0,8}+")
#: `openvpn-server@office` and `postgresql@16-main` are units, and no login at a machine.
_UNIT = re.compile(r"(?<![\w.-])([a-z]+-[a-z]+|[a-z]+(?=@\d\d?-))@[\w-]++(?!\.\w|:)")
#: Kinds of names that are inflected, shortened and transliterated.
_INFLECTED = ("PERSON", "COMPANY", "NAME")
#: How many characters of its line a doubt shows on each side.
_CONTEXT = 100


class _Private(NamedTuple):
    start: int
    end: int
    kind: str
    #: The same for all the mentions that get one placeholder.
    value: str


class Sanitizer(NamedTuple):
    terms: tuple[str, ...] = ()
    #: Values, and domains with their subdomains, that are not replaced. A secret is replaced even if listed.
    allow: tuple[str, ...] = ()
    #: People's names. Unlike a term, each is found by its first name or its surname alone too.
    people: tuple[str, ...] = ()

    def sanitize(self, text: str, replaces: Callable[[Doubt], bool] | None = None) -> Sanitized:
        """`replaces` decides about each doubt. Those that it leaves in the text are returned."""
        spared = self._spared(text)
        mentioned = (span for span in self._mentions(text, spared) if not _is_spared(span, text, spared))
        sure = _apart(_with_trade(text, span) for span in mentioned)
        result = _replaced(text, sure)
        chosen, left = [], []
        for doubt, mentions in self._doubts(text, result, spared):
            if replaces and replaces(doubt):
                chosen += mentions
            else:
                left.append(doubt)
        if chosen:
            result = _replaced(text, _apart(sure + chosen))
        return result._replace(doubts=left)

    def _spared(self, text: str) -> set[int]:
        spared = {n for match in _PLACEHOLDER.finditer(text) for n in range(*match.span())}
        for allowed in filter(None, self.allow):
            form = rf"(?<![\w.-])(?:[\w-]{{1,63}}\.){{0,6}}{re.escape(allowed)}(?![\w-]|\.\w)"
            spared.update(n for match in re.finditer(form, text, re.I) for n in range(*match.span()))
        return spared

    def _mentions(self, text: str, spared: set[int]) -> Iterator[_Private]:
        """Of two that cover the same text, the earlier gives the kind."""
        whole = _command_positions(text)
        guessed = (*names.find_hosts(text), *names.find_logins(text), *heuristics.find_made_up(text))
        spans = [
            *((secret.start, secret.end, "SECRET") for secret in secrets.find_secrets(text)),
            *addresses.find_numeric(text),
            *addresses.find_named(text),
            *numbers.find_numbers(text),
            *(span for span in guessed if span[0] not in whole),
        ]
        terms = [_Private(start, end, "TERM", term) for start, end, term in find_terms(text, self.terms)]
        named = [*find_people(text), *rules.find(business.RULES, text), *rules.find(names.RULES, text)]
        yield from (_exact(text, span) for span in spans + _repeats(text, spans))
        yield from terms
        others = [span for span in named if span[2] not in _INFLECTED]
        yield from (_exact(text, span) for span in others + _repeats(text, others))
        yield from self._in_all_forms(
            text, [span for span in spans + named if not {span[0], span[1] - 1} <= spared]
        )

    def _in_all_forms(self, text: str, spans: list[Span]) -> Iterator[_Private]:
        known, allowed = KnownNames(), set(map(stem, self.allow))
        for person in self.people:
            known.add(person, "PERSON")
        for start, end, kind in sorted(spans, key=lambda span: span[0] - span[1]):
            if kind in _INFLECTED and stem(text[start:end]) not in allowed:
                yield _Private(start, end, *known.add(text[start:end], kind))
        # The machine `oakmere-fs` and the database `oakmere_erp` tell that Oakmere is a name.
        for start, end, kind in spans:
            for part in (
                words.PART.findall(text[start:end]) if kind in ("HOST", "USER", "EMAIL", "RESOURCE") else ()
            ):
                if len(part) > 4 and words.is_odd(part):
                    known.add(part, "NAME")
        yield from (
            _Private(*found) for found in known.find(text) if stem(text[found[0] : found[1]]) not in allowed
        )

    def _doubts(self, text: str, sure: Sanitized, spared: set[int]) -> Iterable[tuple[Doubt, list[_Private]]]:
        """Each doubt once, with all its mentions."""
        settled = spared | {n for finding in sure.findings for n in range(finding.start, finding.end)}
        groups = group_doubts(text, settled | _command_positions(text), self.allow)
        line_starts = _line_starts(text)
        ends = [finding.end for finding in sure.findings]
        shifts = [0, *accumulate(len(f.placeholder) - (f.end - f.start) for f in sure.findings)]
        for key, mentions in groups.items():
            start, end, kind = mentions[0]
            at = start + shifts[bisect_right(ends, start)]
            context = before(sure.text, at, _CONTEXT) + sure.text[at : at + _CONTEXT].partition("\n")[0]
            doubt = Doubt(
                kind.lower(), bisect_right(line_starts, start), text[start:end], context.strip(), key
            )
            yield doubt, [_with_trade(text, _Private(*mention, key)) for mention in mentions]


def _command_positions(text: str) -> set[int]:
    services = (unit for unit in _UNIT.finditer(text) if _is_service(unit[1]))
    units = (unit.span() for unit in services if "ssh" not in before(text, unit.start()))
    return {n for span in (*rules.command_words(text), *units) for n in range(*span)}


def _is_service(name: str) -> bool:
    """`openvpn-server` and `wg-quick`, but not `john-smith` or `mysql-admin`."""
    program, _, rest = name.partition("-")
    return (words.is_product(program) or program == "wg") and rest not in public.GENERIC_ACCOUNTS


def _exact(text: str, span: Span) -> _Private:
    start, end, kind = span
    return _Private(start, end, kind, text[start:end] if kind == "SECRET" else text[start:end].casefold())


def _with_trade(text: str, span: _Private) -> _Private:
    """The `dental` of `greenfield-dental` is a part of the name."""
    trade = span.kind in ("COMPANY", "NAME") and business.TRADE.match(text, span.end)
    return span._replace(end=trade.end()) if trade else span


def _is_spared(span: _Private, text: str, spared: set[int]) -> bool:
    if span.kind in _INFLECTED:  # to allow `Helen` is not to allow `Helen Marsh`
        return span.start in spared and span.end - 1 in spared
    inner = span.start + span.value.find("://") + 3 if span.kind == "URL" else span.start
    around = text[max(span.start - 1, 0) : span.end + 1]
    return inner in spared and (span.kind != "SECRET" or bool(_PLACEHOLDER.search(around)))


def _apart(spans: Iterable[_Private]) -> list[_Private]:
    """The spans in order. Where several overlap, the longest wins."""
    kept: list[_Private] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if kept and span.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(span.end, kept[-1].end))
        else:
            kept.append(span)
    return kept


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


def _replaced(text: str, spans: list[_Private]) -> Sanitized:
    # Numbers go on from those that an earlier pass left in the text.
    counts: Counter[str] = Counter()
    for kind, number in _PLACEHOLDER.findall(text):
        counts[kind] = max(counts[kind], int(number or 0))
    line_starts = _line_starts(text)
    given: dict[tuple[str, str], str] = {}
    findings, pieces, done = [], [], 0
    for start, end, kind, value in spans:
        if (kind, value) not in given:
            counts[kind] += 1
            given[kind, value] = f"<{kind}_{counts[kind]}>"
        findings.append(
            Finding(kind.lower(), bisect_right(line_starts, start), given[kind, value], start, end)
        )
        pieces += [text[done:start], given[kind, value]]
        done = end
    return Sanitized("".join(pieces) + text[done:], findings)


def hide_pieces(text: str, pieces: Iterable[str]) -> str:
    """Replace what a second reader has named. That can add no word, and bring none back."""
    named = {" ".join(piece.split()) for piece in pieces if re.search(r"\w\w", piece)}
    forms = "|".join([*map(_form_of, sorted(named, key=len, reverse=True)), _PLACEHOLDER.pattern])
    found = (one for one in re.finditer(forms, text, re.I) if not _PLACEHOLDER.fullmatch(one[0]))
    return _replaced(text, [_exact(text, (*one.span(), "HIDDEN")) for one in found]).text


def _form_of(piece: str) -> str:
    """YAML doubles an apostrophe. A short piece counts only as a whole word, or as a hump of `camelCase`."""
    form = r"\s+".join(map(re.escape, piece.split())).replace("'", "'+")
    edge = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))" * (len(piece) < 6)
    return edge + form + edge


def _repeats(text: str, spans: list[Span]) -> list[Span]:
    """A name that one place shows to be private is private everywhere else in the text too."""
    known: dict[str, str] = {}
    ordinary = public.GENERIC_HOSTS | public.GENERIC_ACCOUNTS | public.ROLES | public.PUBLIC_SITES
    for start, end, kind in spans:
        value = text[start:end].casefold()
        if kind in ("HOST", "USER", "NAME", "SECRET", "RESOURCE", "DOCUMENT"):
            known[value.rpartition("\\")[2]] = kind
        if kind in ("HOST", "EMAIL", "URL"):
            login, _, host = value.rpartition("//")[2].partition("/")[0].rpartition("@")
            labels = host.partition(":")[0].split(".")
            if len(labels) > 1 and not addresses.is_public(host) and len(labels[-2]) > 5:
                known.setdefault(labels[-2], "TERM")
            if re.search(r"[._\d]", login):
                known.setdefault(login, "USER")
    tenants = {domain.partition(".")[0] for domain in public.TENANT_DOMAINS}
    known = {
        value: kind for value, kind in known.items() if len(value) > 3 and value not in ordinary | tenants
    }
    found = []
    for name in _NAME.finditer(text) if known else ():
        parts = list(re.finditer(r"[^\W_]+", name[0]))
        for n, first in enumerate(parts):
            for last in parts[n:]:
                if kind := known.get(name[0][first.start() : last.end()].casefold(), ""):
                    found.append((name.start() + first.start(), name.start() + last.end(), kind))
    return found
