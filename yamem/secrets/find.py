"""Finding the secrets in a text, to refuse or to mask them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from yamem.errors import YamemError
from yamem.secrets import patterns

MASK = "<SECRET>"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


# The patterns are slow on prose, so they are tried only near one of these words.
_NAME_CUES = "pass pw secret token key psk pin cred auth community sig bearer login".split()
_NAME_CUES += "парол пасс токен ключ секрет пин кред кодовое логин".split()
_COMMAND_CUES = (
    "mysql|mariadb|7z|rar |sshpass| login|mongo|sqlcmd|bcp |osql|ipmitool|zip|mosquitto|redis-cli|ldap|snmp"
    "|curl|wget|http |smbclient|rpcclient|1cv8|/p:|/rp:|net us|-secures|identified by|identified with"
    "|pass:|password '|<password>|passwd|requirepass|masterauth|authorization:|enable secret"
    "|secret set|password-stdin|sudo -s|config set|configure set|--from-literal"
    "|password is|twine|sqlplus|rman |lftp|keytool|authtoken|/webhooks/|ssh-keygen|openssl"
).split("|")
_SIGN_NEARBY = patterns.Lazy(r"""[\w"'*\]-]{1,26} ?[=:,]""")
_LONG_WORD = patterns.Lazy(r"(?<![\w/\\.!@#$%^&*+-])[\w!@#$%^&*+]{6,}+(?![/\\(]|[.-]\w)")
_SHORTEST_TOKEN = 15
_PASSWORD_CUES = "passw|passp|pass |pass:|pwd|login|log in|cred|парол|логин|креды".split("|")


#: Words that the person has declared to be no secrets. They are the user's, so they hold for the process.
_declared_harmless: frozenset[str] = frozenset()


def declare_harmless(values: Iterable[str]) -> None:
    global _declared_harmless
    _declared_harmless = frozenset(values)


def find_secrets(text: str) -> list[Secret]:
    """Secrets in order of position, none overlapping."""
    found = []
    if any(patterns.TOKENS.regex.search(word) for word in text.split() if len(word) >= _SHORTEST_TOKEN):
        tokens = (
            match
            for match in patterns.TOKENS.regex.finditer(text)
            if not re.search("x{8}|X{8}", match["value"])
        )
        found = [Secret(*match.span("value"), "token") for match in tokens]
    for key in patterns.PRIVATE_KEY.regex.finditer(text) if "PRIVATE KEY" in text else ():
        lines = re.finditer(r"(?<!\\)[A-Za-z0-9+/=]{4,}|(?<=\\n)[A-Za-z0-9+/=]{4,}", key["value"])
        at = key.start("value")
        found += (Secret(at + line.start(), at + line.end(), "private key") for line in lines)
    # A command may go on after a backslash, and a value may stand under its label.
    text = re.sub(r"\\\r?\n|(?<=:)\r?\n(?=[^\s:]{8,}\s*\Z)", lambda end: " " * len(end[0]), text)
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    names = _positions(_NAME_CUES, lowered)
    commands = _lines_at(_positions(_COMMAND_CUES, lowered), text)
    assignments = _lines_at([at for at in names if _SIGN_NEARBY.regex.match(lowered, at)], text)
    found += _accepted(
        patterns.URL_PASSWORD,
        text,
        _lines_at(_positions(["://"], text), text),
        lambda value, _: len(value) > 2,
    )
    found += _accepted(patterns.URL_TOKEN, text, _lines_at(_positions(["://"], text), text), _is_token)
    for header in patterns.COOKIES.regex.finditer(text) if "cookie" in lowered or " -b " in text else ():
        found += _accepted(patterns.COOKIE, text, [header.span("pairs")], _is_token)
    found += _accepted(patterns.COMMANDS, text, commands, _is_argument)
    found += _accepted(
        patterns.FLAG, text, _lines_at(names, text), lambda value, match: _fits(match["name"], value)
    )
    found += _accepted(patterns.ASSIGNED, text, assignments, _is_assigned)
    for at in names:
        if mention := patterns.MENTION.regex.match(text, at):
            found += _in_prose(text, mention)
    for signs, phrase in patterns.TOLD:
        near = _lines_at(_positions(signs, lowered), text)
        found += _accepted(
            phrase, text, near, lambda value, _: bool(patterns.HOME_MADE.regex.fullmatch(value))
        )
    found += _in_tables(text)
    found = [secret for secret in found if text[secret.start : secret.end] not in _declared_harmless]
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if kept and secret.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(secret.end, kept[-1].end))
        else:
            kept.append(secret)
    return kept


def _positions(cues: Iterable[str], text: str) -> list[int]:
    found = []
    for cue in cues:
        at = -1
        while (at := text.find(cue, at + 1)) >= 0:
            found.append(at)
    return sorted(found)


def _lines_at(positions: list[int], text: str) -> list[tuple[int, int]]:
    lines = [(0, 0)]
    for at in positions:
        if at >= lines[-1][1]:
            end = text.find("\n", at)
            lines.append((text.rfind("\n", 0, at) + 1, end if end >= 0 else len(text)))
    return lines[1:]


def _accepted(
    pattern: patterns.Lazy,
    text: str,
    spans: list[tuple[int, int]],
    accept: Callable[[str, re.Match[str]], bool],
) -> Iterator[Secret]:
    for match in (match for span in spans for match in pattern.regex.finditer(text, *span)):
        quoted = match.groupdict().get("quoted")
        value = quoted or re.split(r"[;&,](?=[\w ]+=|$)|</", match["value"])[0].rstrip(".,;:)}]|")
        start = match.start("quoted" if quoted else "value")
        if value and not _is_harmless(value) and accept(value, match):
            yield Secret(start, start + len(value), "password or key")


def _is_token(value: str, _: re.Match[str]) -> bool:
    return len(value) >= 12 and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _is_harmless(value: str) -> bool:
    # Chinese and Japanese have no spaces, so what looks like one word is half a sentence.
    return max(value) >= "\u2e80" or bool(
        patterns.PLACEHOLDER.regex.match(value[:200]) or patterns.ORDINARY.regex.fullmatch(value[:200])
    )


def _is_argument(value: str, match: re.Match[str]) -> bool:
    """Whether the value after a flag is a password, and not a port or the next word of a sentence."""
    if re.match(r"(?i)snmp-server|r[ow]community", match[0]):
        return value not in ("public", "private")
    if "--from-literal" in match[0] and not re.search(r"\bsecret\b", match.string[: match.start()][-600:]):
        return False  # a ConfigMap
    apart = not match["quoted"] and match.string[match.start("value") - 1] == " "
    goes_on = re.match(r" [^\W\d]", match.string[match.end() : match.end() + 2])
    is_prose = ", " in match[0] or (value.isalpha() and value.islower() and goes_on)
    return len(value) > 2 and not (apart and (is_prose or re.fullmatch(r"\d{2,5}", value)))


def _is_assigned(value: str, match: re.Match[str]) -> bool:
    if match["sign"] == ",":  # `define('DB_PASSWORD', '…')`, but not a list of names
        return _like_password(value) and match["name"].isupper()
    if _fits(match["name"], value) and not (match["name"] == "pass" and value.isdecimal()):
        return True
    if not re.match(rf"(?i:{patterns.PASSWORD}|pwd)|PASS$|SECRET$", match["name"]) or len(value) < 4:
        return False
    # A plain word is the password only where no sentence goes on after it.
    alone = re.match(r"[ \t]*(?:[\r\n]|$)", match.string[match.end() : match.end() + 80])
    tight = match["sign"] == "=" and " " not in match[0]
    if match["quoted"]:
        return " " not in value or match["sign"] != ":" or bool(alone)
    return bool(tight or (alone and not match[0].endswith((".", ","))))


def _fits(name: str, value: str) -> bool:
    if re.match(rf"{patterns.PASSWORD}|pw|pass|psk|pin|community", name, re.I):
        return _like_password(value) or _like_phrase(value) or bool(re.fullmatch(r"\d{4,}", value))
    if re.fullmatch("key|ключ|sig", name, re.I):
        return is_random(value)
    return is_random(value) or (len(value) >= 8 and _like_password(value))


def _like_password(value: str) -> bool:
    if len(value) < 6 or " " in value or not re.search(r"[^\W\d_]", value):
        return False
    return bool(re.search(r"\d|[!@#$%^&*+].|[a-z][A-Z]{2,}[a-z]", value)) or is_random(value)


def _like_phrase(value: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d_]{3,}(?:[-_.][^\W\d_]{3,}){2,}", value))


def is_random(value: str) -> bool:
    """Long and random, unlike `cache-key-for-v2` or `getUserAccountName`."""
    if len(value) < 16 or not re.fullmatch(r"[!-~]+", value):
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    return bool(runs) and len(runs) >= 5 and sum(map(len, runs)) / len(runs) < 3.4


def _in_prose(text: str, mention: re.Match[str]) -> Iterator[Secret]:
    """Find a secret that a sentence tells, as in `The export password is …` or `пароль от базы: …`."""
    previous, about, at = "", False, mention.end()
    # `Сброс пароля на MikroTik` goes on with a device, and `смена пароля на` with the new password.
    lead = text[max(mention.start() - 20, 0) : mention.start()].lower()
    is_about_access = lead.endswith(("сброс ", "сброса ", "восстановление ", "ввод ", "запрос ", "без "))
    for n in range(9):
        word = _NEXT_WORD.regex.match(text, at)
        if not word or previous.endswith((".", ";")) or (previous.endswith(",") and not about):
            return
        value = word[1].lstrip("\"'`«“(*").rstrip("\"'`»”),.:;*")
        if previous in _OTHER_SUBJECTS and word[1] in ("is", "was", "—"):
            return
        on_device = previous == "на" and is_about_access and not patterns.WEAK_PASSWORD.regex.fullmatch(value)
        stated = bool(_STATING.regex.search(previous)) and not on_device
        about = about or on_device
        # In `password for db01` the word after the preposition is the account or the host.
        about = not stated and (about or previous in _PREPOSITIONS)
        is_pair = previous == "/" and n in (2, 3)  # `login ivan / tulip73`
        unmistakable = (
            about and n > 1 and previous not in _OWNERS and patterns.WEAK_PASSWORD.regex.fullmatch(value)
        )
        fits = is_pair if mention["login"] else not about or unmistakable
        if (
            fits
            and word[1][-1] != ":"
            and _is_told(mention, value, bool(stated or is_pair or unmistakable or not n), n)
        ):
            start = word.start(1) + word[1].index(value)
            yield Secret(start, start + len(value), "password or key")
            return
        previous, at = word[1].lower(), word.end()


#: After these comes a machine's or an account's name, however much it looks like a password.
_OWNERS = ("server", "host", "user", "account", "сервера", "сервере", "пользователя", "учётки")
#: In `the password is long and the format is PKCS12`, what follows is not the password.
_OTHER_SUBJECTS = ("format", "type", "algorithm", "model", "version", "encoding", "формат", "модель")
_NEXT_WORD = patterns.Lazy(r"[^\S\n]{0,20}(\S{1,300})")
_STATING = patterns.Lazy(r"[:=—–-]$|^(?:is|was|to|now|на|это|теперь|стал)$")
_PREPOSITIONS = frozenset({"for", "of", "on", "in", "at", "from", "with", "via", "by", "under",
                           "от", "для", "к", "в", "у", "из", "с", "по", "через"})  # fmt: skip


def _is_told(mention: re.Match[str], value: str, stated: bool, distance: int) -> bool:
    if len(value) < 4 or _is_harmless(value):
        return False
    if mention["pin"]:
        return bool(re.fullmatch(r"\d{4,10}", value)) or (stated and _like_password(value))
    if not (mention["password"] or mention["login"]):
        # A commit or a checksum near the word "key" is no secret unless it is given as one.
        public = r"SHA256:|AAAA|ssh-" + (r"|(?:[0-9a-f]{40}|[0-9a-f]{64})$" if distance > 1 else "")
        return stated and is_random(value) and not re.match(public, value)
    if re.fullmatch(r"[A-Z]{2,10}-\d+|[a-z]+(?:-[a-z]+)*-?\d\d?|[\w-]+(?:\.[\w-]+)*\.[a-z]+", value):
        return stated and value.isalnum() and len(value) > 6  # a ticket, a host or a file
    if stated:
        return _like_password(value) or _like_phrase(value) or bool(re.fullmatch(r"\d{6,}", value))
    is_product = re.fullmatch(r"[A-Z][A-Za-z]+\d[\d.]*", value) and distance > 0
    return _like_password(value) and len(value) >= 8 and not (value.islower() or is_product)


def table_cells(text: str, title: str) -> Iterator[tuple[int, str]]:
    """The position and text of each Markdown table cell in a column whose title matches."""
    for table in re.finditer(r"(?:^[ \t]*\|.*(?:\n|\Z)){3,}", text, re.M) if "|" in text else ():
        head, _, *rows = re.finditer(r".+", table[0])
        wanted = [bool(re.fullmatch(title, cell.strip(" *"), re.I)) for cell in head[0].split("|")]
        for row in rows if any(wanted) else ():
            at = table.start() + row.start()
            for cell, take in zip(row[0].split("|"), wanted, strict=False):
                if take and (value := cell.strip(" `\r")):
                    yield at + cell.index(value), value
                at += len(cell) + 1


def _in_tables(text: str) -> Iterator[Secret]:
    passwords = table_cells(text, rf"(?:{patterns.PASSWORD}|pwd)s?")
    tokens = (cell for cell in table_cells(text, "tokens?|токен|secrets?") if is_random(cell[1]))
    for start, value in (*passwords, *tokens):
        if " " not in value and len(value) > 3 and not _is_harmless(value):
            yield Secret(start, start + len(value), "password or key")


def masker(text: str) -> Callable[[str], str]:
    """A function that hides the secrets of `text` in any piece of it, even out of context."""
    return masker_of(secret_values(text))


def secret_values(text: str) -> set[str]:
    return {text[secret.start : secret.end] for secret in find_secrets(text)}


def masker_of(values: Iterable[str]) -> Callable[[str], str]:
    if not (found := sorted(values, key=len, reverse=True)):
        return str
    # A title may be cut in the middle of a token.
    forms = (
        rf"{re.escape(value)}|{re.escape(value[:12])}\S*…" if len(value) > 11
        else rf"(?:(?<![^\W_])|(?<=-[pP])|(?<=/P)){re.escape(value)}(?![^\W_])"
        for value in found
    )  # fmt: skip
    pattern = re.compile("|".join(forms))
    return lambda piece: pattern.sub(MASK, piece)


def mask(text: str) -> str:
    return masker(text)(text)


def wary_masker(text: str, values: set[str] | None = None) -> Callable[[str], str]:
    """Like `masker`, for text that is stored unread. It also hides cards, and words made like passwords."""
    values = secret_values(text) if values is None else values
    is_announced = len(text.split()) == 1 or any(cue in text.lower() for cue in _PASSWORD_CUES)
    shape = patterns.HOME_MADE if is_announced else patterns.PLAINLY_HOME_MADE
    words = {word for word in _LONG_WORD.regex.findall(text) if not word.isalpha()}
    guessed = {
        word
        for word in words
        if not (patterns.NAME_OR_HASH.regex.fullmatch(word) or _is_harmless(word))
        and (
            shape.regex.fullmatch(word)
            or (len(word) >= 20 and word.replace("_", "").isalnum() and is_random(word))
        )
    }
    if cards := set(filter(_is_a_card, patterns.CARD.regex.findall(text))):
        cards.update(re.findall(r"(?i)\bcv[vc]2?\W{0,3}(\d{3,4})\b", text))
    return masker_of(values | (guessed | cards) - _declared_harmless)


def _is_a_card(number: str) -> bool:
    from stdnum import luhn  # importing it takes three bare starts, and few texts have such a number

    return bool(luhn.is_valid(re.sub(r"\D", "", number)))


def refuse_secrets(text: str) -> None:
    if found := find_secrets(text):
        lines = text[: found[0].start].split("\n")
        raise YamemError(
            f"Not saved: line {len(lines)}, column {len(lines[-1]) + 1} holds a {found[0].kind}. Keep the "
            "value elsewhere and note only where it is, as the field `secret: env:NAME` "
            "(`-f secret=env:NAME`). If it is no secret, reword the text around it, or have the user run "
            "`yamem config add --user not_secrets WORD`."
        )
