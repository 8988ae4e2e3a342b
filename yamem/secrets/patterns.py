"""The shapes of tokens, keys and passwords, and of what stands around them. Each takes linear time."""

import re
from functools import cached_property


class Lazy:
    """A pattern that is compiled when it is first used. Most texts need none of these."""

    def __init__(self, source: str, flags: int = 0) -> None:
        self._source, self._flags = source, flags

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)


TOKENS = Lazy(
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
PRIVATE_KEY = Lazy(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<value>(?:(?:[\s>\"']|\\[nr])++(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=[\s>\\nr]*+-----)"
    r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+))+)"
)
_VALUE = (
    r"""(?:N?(?P<quote>""|["'`«“])(?P<quoted>[^\n"'`»”]{1,200})["'`»”]"""
    r"""|(?P<value>[^\s"'`«“]{1,2000}+))"""
)
PASSWORD = r"pass(?:word|wd|phrase|code)|пароль"
_NAME = (
    rf"(?:{PASSWORD}|(?<![a-z])(?:pass|pwd?|psk|community)|(?<=_)pin|secret|(?P<login>login|логин)|token|токен|credentials?"
    r"|(?:api|access|secret|private|auth|account|master|license|encryption|signing|shared|app)"
    r"[ _-]?key|(?<=[_-])key|(?<![a-z])sig|[_-]auth|ключ|секрет)(?:[_-]?(?:base|data|hash|id|\d))?"
)
ASSIGNED = Lazy(
    rf"""(?<!--- )(?P<name>{_NAME})["'*\]]{{0,2}} ?(?P<sign>=>|:=|[=:]|(?<=['"]),(?= ?['"]))\**[ \t]*{_VALUE}""",
    re.I,
)
FLAG = Lazy(rf"(?<![\w-])--?[a-z-]{{0,30}}?(?P<name>{_NAME}) +(?!-){_VALUE}", re.I)
URL_PASSWORD = Lazy(
    r"://[^\s/:@]{0,100}:(?!\d+/)(?P<value>[^\s/][^\s@]{0,200}(?:@[^\s/@]{1,200})*)@(?=[\w\[<${])"
)
URL_TOKEN = Lazy(
    r"(?:://(?=[\w-]{16,}@)|[?&](?:code|key|auth|session|sid|jwt|signature|X-[\w-]*Signature)=)"
    r"(?P<value>[\w%.~+-]{12,2000})"
)
COOKIES = Lazy(r"""(?i:cookie:|--cookie|\bcurl\b[^\n|;]{0,200}? -b) *["']?(?P<pairs>[^\n"']{1,4000})""")
COOKIE = Lazy(r"=(?P<value>[^\s;]{12,2000})")
CARD = Lazy(r"(?<![\w.+-])(?:[2-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?![\w-]|\.\d)")
#: What stands before a password in a command or a configuration line.
COMMANDS = Lazy(
    r"""(?:\b(?:mysql\w*|mariadb[\w-]*|7za?|rar|unrar)\b[^\n|;]{0,200}?\ -p(?=\S)
      | \b(?:sshpass|twine|(?:docker|podman|az|oc|helm\ registry)\ login|mongo(?:sh|dump|restore))
        \b[^\n|;]{0,200}?\ -p\ ?
      | \b(?:sqlcmd|bcp|osql|ipmitool|zip|unzip|mosquitto_\w+)\b[^\n|;]{0,200}?\ -P\ ?
      | \b(?:redis-cli[^\n|;]{0,200}?\ -a|ldap\w+[^\n|;]{0,200}?\ -w|snmp\w+[^\n|;]{0,200}?\ -[cAX])\ +
      | \b(?:curl|wget|http)\b[^\n|;]{0,200}?\ (?:-u|--user|-a)\ ?["']?[^\s:]{1,80}:
      | \b(?:smbclient|rpcclient)\b[^\n|;]{0,200}?\ -U\ ?["']?[^\s%]{1,80}%
      | \bssh-keygen\b[^\n|;]{0,200}?\ -[NP]\ + | \bopenssl\b[^\n|;]{0,200}?\ -k\ +
      | \b1cv8[^\n]{0,300}?\ /P\ ? | \bhtpasswd\ -\w*b\w*\ \S+\ \S+\ + | /(?:rp|pass|p):
      | \bnet\ use\b[^\n]{0,200}?/(?i:user):\S+\ +(?!/) | \bnet\ user\ \S+\ +(?!/)
      | (?i:ConvertTo-SecureString\ +(?:-String\ +)?(?!-)|identified\ (?:with\ \w+\ )?by\ +(?=['"])
          | \b(?:with|encrypted|login)\ password\ +(?=')|\b(?:requirepass|masterauth)\ +(?=\S+$)
          | snmp-server\ (?:community|host\ \S+\ (?:\w+\ )?version\ (?:1|2c))\ +
          | \br[ow]community6?\ +|enable\ secret\ (?:\d\ )?(?=\S+$)|-pass(?:in|out)?\ pass:
          | authorization:\ *(?:bearer|basic|token|oauth|api-key)\ +|<password>(?=[^<\s]+</))
      | \b(?:echo|printf)\ (?:-n\ )?(?=\S+\ ?\|[^\n|;]{0,200}?(?:--password-stdin|sudo\ -S|passwd\ --stdin))
      | \bsecret\ set\ [^\n|;]{0,200}?\ (?:--body|-b|--value)[ =] | --from-literal[ =][\w.-]+=
      | \b(?:sqlplus|rman)\b[^\n|;]{0,80}?\ \w+/(?=\S+@) | \blftp\b[^\n|;]{0,80}?\ -u\ [^\s,]+,
      | \ -(?:store|key)pass\ + | \b(?:vault\ login|add-authtoken)\ +(?!-) | \bsudo\ -S[^\n|;]{0,200}?<<<\ ?
      | /api/webhooks/\d+/ | \bcurl\b[^\n|;]{0,200}?\ -u\ (?=[\w-]{16,}:\s) | (?i:password\ is\ (?="\w+\ ))
      | \bconfig(?:ure)?\ set\ \S{0,100}(?i:secret|token|password|_key|_auth)\ +
      | \becho\ ["']?[\w.-]+:(?=\S+\ ?\|\ ?(?:sudo\ )?chpasswd)
    )"""
    + _VALUE,
    re.X | re.M,
)
MENTION = Lazy(
    r"(?<![\w-])(?:(?P<password>pass(?:word|phrase|code)s?|pwd?|парол[ьяеи]м?|парольная|пасс|креды|creds|credentials)"
    r"|(?P<pin>(?-i:PIN)|пин(?:-?код)?|кодовое слово)|(?P<login>login|логин)"
    r"|token|токен\w{0,2}|bearer|secret|key|ключ\w{0,2})"
    r"(?![\w/=.>}\]-])",
    re.I,
)
PLACEHOLDER = Lazy(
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
ORDINARY = Lazy(
    r"true|false|yes|no|none|null|nil|empty|required|optional|unknown|unchanged|same|default|hidden"
    r"|ask|prompt|text|str|int|bool|value|enabled|disabled|expired|rotated|changed|reset|vault"
    r"|keepass|bitwarden|1password|keychain|todo|tbd|n/a|нет|да|пуст\w+|прежний|стандартный"
    r"|broken|missing|wrong|works|[a-z_]+(?:\.[a-z_]+)+|[a-z]+(?:[-_:][a-z0-9]+)*[-_:]v\d+"
    r"|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|scram-sha|wpa|tls|ed|x|ipv|oauth|win)-?\d+(?:id|-[a-z]+)?"
    r"|[\d.:/-]+[.:/-]\d+|v?\d+(?:\.\d+)+\S*|\d+(?:-[^\W\d]+|[smhdw]|ms|min|days?|bits?|chars?|fa)"
    r"|v\d+(?:-[a-z][a-z0-9]*)+|case-(?:in)?sensitive|(?:pkcs|jks|pem|fido|ntlmv|ikev|mschapv)#?\d*"
    r"|[\w.+-]{3,}@[\w-]{2,}(?:\.[a-z]{2,})+",
    re.I,
)
_ACCOUNTS = "admin administrator root ubnt cisco guest operator админ администратор".split()
_ACCOUNT = f"(?:{'|'.join(_ACCOUNTS)})"
#: Phrases that give a password without the word for it, or far from it. Each is tried only on a line
#: with one of its signs, so that most texts compile none.
TOLD = (
    ((" / ", *(f"{account}/" for account in _ACCOUNTS)),
     Lazy(rf"(?:\b(?:as|под|как) [\w.\\-]{{2,40}} / |(?<![\w/.-]){_ACCOUNT}(?: / |/)){_VALUE}", re.I)),
    (tuple(f"{account}:" for account in _ACCOUNTS),
     Lazy(rf"(?<![\w/.:-])(?<!chown )(?<!-R ){_ACCOUNT}:{_VALUE}", re.I)),
    ((" it to ", " it back to "),
     Lazy(rf"\b(?:reset|changed?|set) it (?:back )?to {_VALUE}", re.I)),
    (("unlock", "decrypt", "in with "),
     Lazy(rf"\b(?:unlock|decrypt|(?:log|sign)(?:s|ged|ed)? ?in)\w{{0,3}}(?: \w{{1,20}}){{0,3}} with {_VALUE}", re.I)),
    (("fi key", "wlan key", "wpa", "wireless key", "network key", "shared key", "vpn key"),
     Lazy(rf"\b(?:wi-?fi|wlan|wpa\d?|wireless|network|pre-?shared|vpn) key(?: (?:for|of|at|on)(?: \S{{1,30}}){{1,3}}?)?(?: is| was|:| =)(?: now)? {_VALUE}", re.I)),
    (("ключ",),
     Lazy(rf"\bключ (?:от |для )?(?:wi-?fi|вай-?фа\w|сети)(?: —| -|:)? {_VALUE}", re.I)),
    (("то есть", "т. е.", "т.е.", "а именно"),
     Lazy(rf"\bпарол[^\n.]{{0,80}}?(?:то есть|т\. ?е\.|а именно):? {_VALUE}", re.I)),
    (("i.e.", "that is", "namely"),
     Lazy(rf"\bpassword[^\n.]{{0,80}}?(?:i\.e\.|that is|namely),? {_VALUE}", re.I)),
    (("как раньше",),
     Lazy(rf"как раньше,? (?:то есть|т\. ?е\.|—) {_VALUE}", re.I)),
)  # fmt: skip
#: A word with a number, as people make passwords: `Sunflower2019`, `kettle4Window`, `vesna_1987`.
HOME_MADE = Lazy(
    r"(?!(?i:office|microsoft|windows|ubuntu|utf|latin|sql)\w*$)(?=.{8})(?=(?:[\W\d_]*+[^\W\d_]){4})(?=.*[A-ZА-Я!@#%*]|[^\W\d_]+_?\d{3,}$)(?=.*\d)[^\W_][\w!@#$%^&*+]+"
)
#: The same, so plainly that it needs no word such as "password" near it.
PLAINLY_HOME_MADE = Lazy(r"[A-ZА-Я][a-zа-я]{3,}(?:(?:19|20)\d\d[!@#$%*]*|\d{2,}[!@#$%*]+|[!@#$%*]+\d{2,})")
#: A commit or a checksum, an id of the kind that ULIDs are, an error's code, or a name from a program.
NAME_OR_HASH = Lazy(
    r"[\da-f]+|[\dA-Z_]+|0x\w+|(?:[A-Z]?[a-z]++\d{0,3}+_?+){2,}+(?:(?<!\d)|V\d\d?)|\w+@v?\d+|Test\w+"
)
WEAK_PASSWORD = Lazy(r"[^\W\d_]{4,}(?!0\d$)\d{2,}\W?|\d{6,}|.*\w[!@#%*^+]\w.*")
