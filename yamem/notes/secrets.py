"""The shapes of tokens, keys and passwords. Every pattern takes linear time."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from yamem.errors import YamemError

MASK = "<SECRET>"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


_TOKENS = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:bot(?=\d))?(?P<value>
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,} | gl(?:pat|rt|ptt|dt|cbt|oas|sa|c)[-_][\w-]{16,}
      | npm_[A-Za-z0-9]{30,} | pypi-[\w-]{40,} | hf_[A-Za-z0-9]{30,} | dckr_pat_[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}
      | xox[a-z]-[\w-]{10,} | xapp-\d-[\w-]{10,} | T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/\w{20,}
      | [sr]k_(?:live|test)_\w{16,} | whsec_\w{20,} | sk-(?=[a-z-]{0,40}[A-Z0-9])[\w-]{20,}
      | (?:gsk|xai|pplx|tvly|r8|sbp|lin_api|ntn|shpat|shpss|figd|sntry[su])[-_][A-Za-z0-9]{24,}
      | hv[sbr]\.[\w-]{24,} | do[opr]_v1_[0-9a-f]{40,} | SG\.[\w-]{16,64}\.[\w-]{16,}
      | y[0-3]_[\w-]{30,} | AQVN[\w-]{30,} | t1\.[\w-]{30,}\.[\w-]{30,} | YC[MNOP][\w-]{37}\b
      | ATATT[\w=-]{40,} | dapi[0-9a-f]{32} | tskey-[\w-]{20,} | AGE-SECRET-KEY-1[A-Z0-9]{50,}
      | \d{8,10}:AA[\w-]{30,} | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
      | (?=[A-Z-]{0,20}\d)(?:[A-Z0-9]{5}-){4}[A-Z0-9]{5}\b
      | [\w~.]{3}\dQ~[\w~.-]{30,} | \$(?:2[aby]|[156y]|apr1|argon2id?)\$[\w$./=,+]{20,}
    )""",
    re.X | re.A,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<value>(?:(?:[\s>\"']|\\[nr])++(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=[\s>\\nr]*+-----)"
    r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+))+)"
)
_VALUE = (
    r"""(?:N?(?P<quote>""|["'`«“])(?P<quoted>[^\n"'`»”]{1,200})["'`»”]"""
    r"""|(?P<value>[^\s"'`«“]{1,2000}+))"""
)
_PASSWORD = r"pass(?:word|wd|phrase|code)|пароль"
_NAME = (
    rf"(?:{_PASSWORD}|(?<![a-z])(?:pass|pwd?|psk|community)|(?<=_)pin|secret|(?P<login>login|логин)|token|токен|credentials?"
    r"|(?:api|access|secret|private|auth|account|master|license|encryption|signing|shared|app)"
    r"[ _-]?key|(?<=[_-])key|(?<![a-z])sig|[_-]auth|ключ|секрет)(?:[_-]?(?:base|data|hash|id|\d))?"
)
_ASSIGNED = re.compile(
    rf"""(?P<name>{_NAME})["'*\]]{{0,2}} ?(?P<sign>=>|:=|[=:]|(?<=['"]),(?= ?['"]))\**[ \t]*{_VALUE}""", re.I
)
_FLAG = re.compile(rf"(?<![\w-])--?[a-z-]{{0,30}}?(?P<name>{_NAME}) +(?!-){_VALUE}", re.I)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:(?P<value>[^\s/]{1,200})@(?=[\w\[<${])")
#: What stands before a password in a command or a configuration line.
_COMMANDS = re.compile(
    r"""(?:\b(?:mysql\w*|mariadb[\w-]*|7za?|rar|unrar)\b[^\n|;]{0,200}?\ -p(?=\S)
      | \b(?:sshpass|(?:docker|podman|az|oc|helm\ registry)\ login|mongo(?:sh|dump|restore))
        \b[^\n|;]{0,200}?\ -p\ ?
      | \b(?:sqlcmd|bcp|osql|ipmitool|zip|unzip|mosquitto_\w+)\b[^\n|;]{0,200}?\ -P\ ?
      | \b(?:redis-cli[^\n|;]{0,200}?\ -a|ldap\w+[^\n|;]{0,200}?\ -w|snmp\w+[^\n|;]{0,200}?\ -[cAX])\ +
      | \b(?:curl|wget|http)\b[^\n|;]{0,200}?\ (?:-u|--user|-a)\ ?["']?[^\s:]{1,80}:
      | \b(?:smbclient|rpcclient)\b[^\n|;]{0,200}?\ -U\ ?["']?[^\s%]{1,80}%
      | \b1cv8[^\n]{0,300}?\ /P\ ? | \bhtpasswd\ -\w*b\w*\ \S+\ \S+\ + | /(?:rp|pass|p):
      | \bnet\ use\b[^\n]{0,200}?/(?i:user):\S+\ +(?!/) | \bnet\ user\ \S+\ +(?!/)
      | (?i:ConvertTo-SecureString\ +(?:-String\ +)?(?!-)|identified\ (?:with\ \w+\ )?by\ +(?=['"])
          | \b(?:with|encrypted|login)\ password\ +(?=')|\b(?:requirepass|masterauth)\ +(?=\S+$)
          | snmp-server\ community\ +|enable\ secret\ (?:\d\ )?(?=\S+$)|-pass(?:in|out)?\ pass:
          | authorization:\ *(?:bearer|basic|token|oauth|api-key)\ +|<password>(?=[^<\s]+</))
      | \becho\ ["']?[\w.-]+:(?=\S+\ ?\|\ ?(?:sudo\ )?chpasswd)
    )"""
    + _VALUE,
    re.X | re.M,
)
_MENTION = re.compile(
    r"(?<![\w-])(?:(?P<password>pass(?:word|phrase|code)s?|pwd?|парол[ьяеи]м?|парольная|пасс|креды|creds|credentials)"
    r"|(?P<pin>(?-i:PIN)|пин(?:-?код)?|кодовое слово)|(?P<login>login|логин)"
    r"|token|токен\w{0,2}|bearer|secret|key|ключ\w{0,2})"
    r"(?![\w/=.>}\]-])",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"""\W+$ | [<\[({] | \$[({] | \$[A-Za-z_:]+\d?\b(?!\S*[!@#%^&*]) | %\w+% | [~.]{0,2}/[\w.-]+/
      | (?:env|vault|file|keychain|keepass|op|secret|https?|arn|ssm|bw|pass):
      | [A-Z]:\\ | .*(?:your|example|change_?-?me(?!\d)|placeholder|redacted|xxxx|\.\.\.|\*\*\*|ваш|_here)
      | [A-Za-z_][\w.]*[(\[] | (?-i:[A-Z]+(?:_[A-Z0-9]+)+)$
      | (?:[\w.-]+/)*[\w.-]*\.(?:txt|json|ya?ml|pem|key|pub|env|kdbx|md|conf|cfg|py|sh|crt|p12|pfx|gpg)$
      | (?:[a-z]+[_-])*(?:pass(?:word|wd|phrase)?|secret|token|key|pwd|пароль|name|path|file|string)$
    """,
    re.X | re.I,
)
#: Words that follow `password=` or `password:` without being one.
_ORDINARY = re.compile(
    r"true|false|yes|no|none|null|nil|empty|required|optional|unknown|unchanged|same|default|hidden"
    r"|ask|prompt|text|str|int|bool|value|enabled|disabled|expired|rotated|changed|reset|vault"
    r"|keepass|bitwarden|1password|keychain|todo|tbd|n/a|нет|да|пуст\w+|прежний|стандартный"
    r"|broken|missing|wrong|works|[a-z_]+(?:\.[a-z_]+)+|[a-z]+(?:[-_:][a-z0-9]+)*[-_:]v\d+"
    r"|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|scram-sha|wpa|tls|ed|x|ipv|oauth|win)-?\d+(?:id|-[a-z]+)?"
    r"|[\d.:/-]+[.:/-]\d+|v?\d+(?:\.\d+)+\S*|\d+(?:-[^\W\d]+|[smhdw]|ms|min|days?|bits?|chars?|fa)"
    r"|[\w.+-]{3,}@[\w-]{2,}(?:\.[a-z]{2,})+",
    re.I,
)
# The patterns above are slow on prose, so they are tried only near one of these.
_NAME_CUES = "pass pw secret token key psk pin cred auth community sig bearer login".split()
_NAME_CUES += "парол пасс токен ключ секрет пин кред кодовое логин".split()
_COMMAND_CUES = (
    "--| -| /|/p:|/rp:|net us|-secures|identified by|identified with|pass:|password '|<password>|passwd"
    "|requirepass|masterauth|authorization:|snmp-server|enable secret"
).split("|")
_SIGN_NEARBY = re.compile(r"""[\w"'*\]-]{1,26} ?[=:,]""")
_SHORTEST_TOKEN = 15


def find_secrets(text: str) -> list[Secret]:
    """Secrets in order of position, none overlapping."""
    found = []
    if any(map(_TOKENS.search, [word for word in text.split() if len(word) >= _SHORTEST_TOKEN])):
        tokens = (match for match in _TOKENS.finditer(text) if not re.search("x{8}|X{8}", match["value"]))
        found = [Secret(*match.span("value"), "token") for match in tokens]
    for key in _PRIVATE_KEY.finditer(text) if "PRIVATE KEY" in text else ():
        lines = re.finditer(r"(?<!\\)[A-Za-z0-9+/=]{4,}|(?<=\\n)[A-Za-z0-9+/=]{4,}", key["value"])
        at = key.start("value")
        found += (Secret(at + line.start(), at + line.end(), "private key") for line in lines)
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    names = _positions(_NAME_CUES, lowered)
    commands = _lines_at(_positions(_COMMAND_CUES, lowered), text)
    assignments = _lines_at([at for at in names if _SIGN_NEARBY.match(lowered, at)], text)
    found += _accepted(
        _URL_PASSWORD, text, _lines_at(_positions(["://"], text), text), lambda value, _: len(value) > 2
    )
    found += _accepted(_COMMANDS, text, commands, _is_argument)
    found += _accepted(_FLAG, text, commands, lambda value, match: _fits(match["name"], value))
    found += _accepted(_ASSIGNED, text, assignments, _is_assigned)
    for at in names:
        if mention := _MENTION.match(text, at):
            found += _in_prose(text, mention)
    found += _in_tables(text)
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
    pattern: re.Pattern[str],
    text: str,
    spans: list[tuple[int, int]],
    accept: Callable[[str, re.Match[str]], bool],
) -> Iterator[Secret]:
    for match in (match for span in spans for match in pattern.finditer(text, *span)):
        quoted = match.groupdict().get("quoted")
        value = quoted or re.split(r"[;&,](?=[\w ]+=|$)|</", match["value"])[0].rstrip(".,;:)}]|")
        start = match.start("quoted" if quoted else "value")
        if value and not _is_harmless(value) and accept(value, match):
            yield Secret(start, start + len(value), "password or key")


def _is_harmless(value: str) -> bool:
    return bool(_PLACEHOLDER.match(value[:200]) or _ORDINARY.fullmatch(value[:200]))


def _is_argument(value: str, match: re.Match[str]) -> bool:
    """Not the next word of a sentence about the command, and not a port."""
    apart = not match["quoted"] and match.string[match.start("value") - 1] == " "
    goes_on = re.match(r" [^\W\d]", match.string[match.end() : match.end() + 2])
    is_prose = ", " in match[0] or (value.isalpha() and value.islower() and goes_on)
    return len(value) > 2 and not (apart and (is_prose or re.fullmatch(r"\d{2,5}", value)))


def _is_assigned(value: str, match: re.Match[str]) -> bool:
    if match["sign"] == ",":  # `define('DB_PASSWORD', '…')`, but not a list of names
        return _like_password(value) and match["name"].isupper()
    if _fits(match["name"], value) and not (match["name"] == "pass" and value.isdecimal()):
        return True
    if not re.match(rf"(?i:{_PASSWORD}|pwd)|PASS$", match["name"]) or len(value) < 4:
        return False
    # A plain word is the password only where no sentence goes on after it.
    alone = re.match(r"[ \t]*(?:[\r\n]|$)", match.string[match.end() : match.end() + 80])
    tight = match["sign"] == "=" and " " not in match[0]
    if match["quoted"]:
        return " " not in value or match["sign"] != ":" or bool(alone)
    return bool(tight or (alone and not match[0].endswith((".", ","))))


def _fits(name: str, value: str) -> bool:
    if re.match(rf"{_PASSWORD}|pw|pass|psk|pin|community", name, re.I):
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
    """`The export password is …`, `пароль от базы: …`: a fitting word soon after the mention."""
    previous, about, at = "", False, mention.end()
    for n in range(9):
        word = _NEXT_WORD.match(text, at)
        if not word or previous.endswith((".", ";")) or (previous.endswith(",") and not about):
            return
        value = word[1].lstrip("\"'`«“(*").rstrip("\"'`»”),.:;*")
        stated = bool(_STATING.search(previous))
        # In `password for db01` the word after the preposition is the account or the host.
        about = not stated and (about or previous in _PREPOSITIONS)
        is_pair = previous == "/" and n == 2  # `login ivan / tulip73`
        unmistakable = about and n > 1 and previous not in _OWNERS and _WEAK_PASSWORD.fullmatch(value)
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


_WEAK_PASSWORD = re.compile(r"[^\W\d_]{4,}(?!0\d$)\d{2,}\W?|\d{6,}|.*\w[!@#%*^+]\w.*")
#: After these comes a machine's or an account's name, however much it looks like a password.
_OWNERS = ("server", "host", "user", "account", "сервера", "сервере", "пользователя", "учётки")
_NEXT_WORD = re.compile(r"[^\S\n]{0,20}(\S{1,300})")
_STATING = re.compile(r"[:=—–-]$|^(?:is|was|to|now|на|это|теперь|стал)$")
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
    passwords = table_cells(text, rf"(?:{_PASSWORD}|pwd)s?")
    tokens = (cell for cell in table_cells(text, "tokens?|токен|secrets?") if is_random(cell[1]))
    for start, value in (*passwords, *tokens):
        if " " not in value and len(value) > 3 and not _is_harmless(value):
            yield Secret(start, start + len(value), "password or key")


def masker(text: str) -> Callable[[str], str]:
    """A function that hides the secrets of `text` in any piece of it, even out of context."""
    found = sorted({text[s.start : s.end] for s in find_secrets(text)}, key=len, reverse=True)
    if not found:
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


def refuse_secrets(text: str) -> None:
    if found := find_secrets(text):
        lines = text[: found[0].start].split("\n")
        raise YamemError(
            f"Not saved: line {len(lines)}, column {len(lines[-1]) + 1} holds a {found[0].kind}. Keep the "
            "value elsewhere and note only where it is, as the field `secret: env:NAME` "
            "(`-f secret=env:NAME`). If it is no secret, reword the text around it."
        )
