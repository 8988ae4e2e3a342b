"""Finds what a company has named: machines, logins, handles, databases, buckets and folders."""

import re
from collections.abc import Iterator
from itertools import pairwise

from yamem.sanitizer import addresses, public, vocabulary, words
from yamem.sanitizer.rules import Rule, Span, before
from yamem.sanitizer.words import is_made_up
from yamem.secrets import table_cells

_OPEN = r"""(?:N?["'`\[]{1,2}|«)?"""
_HOST = rf"{_OPEN}(?P<value>[A-Za-z][A-Za-z0-9-]{{1,62}}+)(?![\w(@]|\.\w|://|=)"
_LOGIN = rf"{_OPEN}(?P<value>[^\W\d_][\w-]{{0,31}}+(?:\.[^\W\d_][\w-]{{0,31}}+)?)(?![\w(\\/]|\.\w|://|=)"
_DATABASE_CLIENT = r"\b(?:psql|pg_\w+|createdb|dropdb|mysql\w*|mariadb|redis-cli|mongo\w*|sqlcmd|ldap\w+|ipmitool|mosquitto_\w+)\b"
_NAME = r"""["'`«\[]?(?P<value>[^\W\d_][\w-]{2,62}+)(?![(=]|\.\w|://)"""
MACHINE = (
    r"(?i:\b(?:server|host|machine|workstation|laptop|desktop|pc|vm|nas|printer|switch|router|firewall|controller|cluster|box|till|node|bastion|hypervisor|hostname"
    r"|(?:сервер|сервак|терминальник|терминал|хост|машин|комп|компьютер|ноутбук|ноут|пк|принтер|мфу|касс|роутер|коммутатор|свитч|шлюз|виртуалк|вм|кластер|гипервизор|контроллер|нод|раннер)[а-я]{0,2})"
    r"(?: (?:(?:is )?called|named|is|домена|1с|печати))?:?) "
)
_DATABASE = (
    r"(?i:\b(?:database|db|dbname|schema|bucket|storage account|resource group|key vault|namespace|tenant|realm|workspace|баз[аыеуой]{1,2}(?: данных)?|бд|иб|схем[аыеу]|бакет\w{0,2})(?: (?:called|named|is))?:? "
    r"|\b(?:\w{0,20}_)?(?:database|db|dbname|db_name|initial catalog|ref|bucket|namespace)\"? ?[=:] ?|--(?:database|dbname|db|bucket|namespace|project|resource-group|profile)[ =])"
    r"|\b(?:psql|pg_\w{1,10}|sqlcmd)\b[^\n|;]{0,200}? -d |\b(?:kubectl|helm)\b[^\n|;]{0,200}? -n |\bUSE "
)
_NETWORK = r"(?i:\b(?:ssid|wi-?fi(?: network)?|сет[ьи]|домен[аеу]?|domain)(?: is)?[:=]?) "


def _after(*leads: str, value: str) -> list[re.Pattern[str]]:
    return [re.compile(f"(?:{lead}){value}", re.M) for lead in leads]


_HOST_PLACES = [
    *_after(
        r"(?<=[\w>}])@",
        r"(?<![\w\\])\\\\",
        r"(?<![\w-])(?:ssh|mosh|ssh-copy-id|sftp|ping|telnet|nslookup|traceroute|tracert|Enter-PSSession"
        r"|Test-NetConnection|set-hostname)(?: -[pilJocLRD] ?\S+| -\w+){0,6} ",
        rf"{_DATABASE_CLIENT}[^\n|;]{{0,200}}? -[hHS] ?",
        r"(?i:--(?:host|hostname|server|node|limit)[ =]|(?<!\w)-(?:ComputerName|Server|VMName) |/(?:v|node|server):|\b1cv8[^\n]{0,80}? /S ?)",
        r"""(?i:(?<![a-z])(?:\w{0,20}host(?:_?name)?|server(?:_?name)?|srvr|data source|node_?name|computer(?:name)?)"?(?: ?= ?|: +))""",
        r"^[ \t]*(?:Host|HostName|ProxyJump|hostname) +",
        r"^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d |^\d{4}-\d\d-\d\dT\S{8,25} (?=\S+ \S+\[\d+\]:)",
        r"\b(?:server|host|box|machine|node|VM|NAS|router|switch|laptop|bastion|replica|primary)(?:,? (?:called|named) |, (?=\w+,)| \((?=\w+\))| (?=`))",
        r"(?i:\b(?:сервер|хост|машин|компьютер|контроллер|роутер|коммутатор|нод|узел|узл|виртуалк|терминал|шлюз)\w{0,3}(?: называется)?:? )(?=[a-z`])",
        r"\b(?:(?:runs?|running|lives?|hosted|deployed|installed|happened|remotely|reboot(?:ed)?|log(?:ged)? ?in) (?:on|to)|(?:jump|hop|in|connect) (?:via|through)) (?=`?[a-z]{4,}`?(?:[,.:;)]| and | \(|$))",
        r"(?:://|://[^\s/]{1,200}@)(?=[\w-]+:\d)|\b(?:tcp|smb|nfs|s?ftp|ldaps?|rdp|ssh)://|(?<=[A-Z]_HOST['\"]), ?",
        r"(?i:computer name: +|\| (?=\w+ \| \d+\.\d+\.\d+\.\d)|\b(?:реплика|зовут его|называется) (?=[a-z]))",
        value=_HOST,
    ),
    re.compile(r"(?<![^\s`])(?P<value>[a-z][a-z0-9-]{3,62}):(?:/(?!/)|~)"),
    re.compile(r"^(?P<value>[A-Za-z][\w-]{2,40})(?:(?:\(config[\w-]*\))?# ?\w| +ansible_\w+=)", re.M),
]
#: In Russian prose, a small Latin word after these prepositions is a machine unless it is a known word.
_AFTER_PREPOSITION = re.compile(
    rf"(?i:\b(?:на|с|со|через|до|к)) (?=`?[a-z]{{4,20}}`?(?:[,:;)]|\.(?!\w)| [а-я(—]|$)){_HOST}", re.M
)
_LOGIN_PLACES = [
    *_after(
        r"/home/|/Users/|(?i:[a-z]:\\{1,2}(?:users|пользователи)\\{1,2})",
        value=r"(?P<value>[^\W\d_][\w.-]{0,40}+(?: [A-ZА-Я]\w+(?=\\))?)",
    ),
    *_after(
        rf"(?:{_DATABASE_CLIENT}|\b(?:curl|sudo|crontab|login|smbclient|ansible[\w-]*)\b)[^\n|;]{{0,200}}? -[uU] ?",
        r"(?i:--(?:user|username|login|owner|assignee)[ =]|(?<!\w)-(?:Identity|UserName|User|SamAccountName|Members?) |/(?:user|u|ru):|\b1cv8[^\n]{0,200}? /N ?)",
        r"""(?i:(?<![a-z])(?:\w{0,20}user(?:[ _]?(?:name|id))?|usr|uid|\w{0,20}login|логин|уч[её]тка|principal|пользователь|sAMAccountName)"?(?: ?= ?|: +))""",
        r"^[ \t]*(?:User|AllowUsers|username) +(?=\S+(?:$| (?:priv|secret|pass)))",
        r"\b(?:(?:CREATE|ALTER|DROP) (?:USER|ROLE|LOGIN)|OWNER TO|(?:useradd|adduser|userdel|passwd|smbpasswd|chown|net user)(?: -\w+){0,3}|su -|usermod -aG \S+) +",
        r"\b(?:(?:password|publickey) for (?:invalid user )?(?=\S+ from)|[Ii]nvalid user |for user |(?:[Ll]og(?:ged)?|[Ss]ign(?:ed)?) ?(?:in|on) as )",
        r"(?i:\b(?:логин\w{0,2}|уч[её]тк\w{1,2}|уч[её]тн\w+ запис\w+|пользовател\w{1,2}|под|(?:хожу|захожу|заходим|входим|зайти|войти) как) (?:— )?)(?=[a-z`]|[А-Я]\w+_)",
        r"(?i:\b(?:login|user|creds|credentials|account):? )(?=\S+ ?/ ?\S)",
        r"\b(?:user|login|account|username) (?:is )?(?=`|[a-z]{1,12}[._][a-z])|\b(?:user ?name|login) is (?![a-z]+(?:ed|ing|ive)\b)",
        r"\bCN=(?=[a-z])|(?<=[A-Z]_USER['\"]), ?| -u (?=[a-z]{7})",
        r"://(?=[^\s/:@]{1,64}(?::[^\s/]{0,200})?@)",
        r"\bsecret add name=",
        value=_LOGIN,
    ),
    re.compile(
        r"""(?<![\w.@/-])(?P<value>[^\W\d_][\w.-]{1,40}+)(?<!-)['"`]?@['"`]?(?=[A-Za-z%<]|\d+\.\d+\.\d+\.\d)(?!latest|next|main|master|sha\d|v\d|\w+\.(?:service|timer))"""
    ),
    re.compile(
        r"(?<![\w\\%$/.-])(?!HK[A-Z]|NT |AUTHORITY|BUILTIN|SERVICE|APPPOOL)(?P<value>[A-Z][A-Z0-9-]{2,15}\\{1,2}[^\W\dA-Z][\w.-]{2,30}+)(?![\\\w])"
    ),
]
_WORD = re.compile(r"(?<![\w.$-])[A-Za-z][A-Za-z0-9]{0,30}+(?:-[A-Za-z0-9]{1,30}+){0,5}+(?![\w(-])")


def find_hosts(text: str) -> Iterator[Span]:
    for pattern in _HOST_PLACES:
        for match in pattern.finditer(text):
            name = match["value"]
            is_version = "@" in match[0] and re.fullmatch(r"latest|next|main|master|stable|v\d+|sha\d+", name)
            is_tool = name.lower() in vocabulary.TOOLS and not re.search(r"[@\\=/]|ssh| -", match[0])
            if not (_is_generic(name, public.GENERIC_HOSTS) or is_version or is_tool):
                yield *match.span("value"), "HOST"
    for match in _AFTER_PREPOSITION.finditer(text):
        # "Через" goes before a tool as often as before a machine, so an unknown word there is left a doubt.
        if not (words.is_plain(match["value"]) or match[0].lower().startswith("через")):
            yield *match.span("value"), "HOST"
    for word in _WORD.finditer(text):
        if _is_shaped_like_host(word[0]) and not before(text, word.start(), 5).endswith(("/dev/", "{{")):
            yield *word.span(), "HOST"
    for start, cell in table_cells(text, r"host(?: ?name)?|server|node|machine|хост|сервер|узел|компьютер"):
        if re.fullmatch(r"[A-Za-z][\w-]+", cell) and not _is_generic(cell, public.GENERIC_HOSTS):
            yield start, start + len(cell), "HOST"


def _is_shaped_like_host(word: str) -> bool:
    if (
        word.isalpha()
        or public.NUMBERED_PRODUCTS.fullmatch(word)
        or re.fullmatch(r"[A-Z]{2,6}-\d{3,}|[0-9a-f]{7,}", word)
    ):
        return False
    parts = re.findall(r"[a-z]+(?:8s)?|\d+", word.lower())
    has_role = any(part in public.ROLES or part.endswith(("srv", "sql")) for part in parts)
    numbers = [part for part in parts if part.isdecimal()]
    if not numbers:
        return parts[0] in ("srv", "gw", "vm", "nas") or parts[-1] == "srv"
    if any(len(number) > 3 for number in numbers) or re.fullmatch(
        r"(?:file|term|host|log|core|build|dev)[1-9]|DNS-01", word
    ):
        return False
    padded = any(number.startswith("0") and len(number) > 1 for number in numbers)
    numbered_role = any(
        (role in public.ROLES or role.endswith("srv")) and number.isdecimal()
        for role, number in pairwise(parts)
    )
    if numbered_role or (has_role and (padded or ("-" in word and parts[-1].isdecimal()))):
        return True
    # `acc-7-ams` and `hydra02`: a site's code, or a number padded for sorting.
    return bool(
        re.fullmatch(r"[a-z]{2,8}-\d\d?-(?!bit|day|way)[a-z]{3}\d?|[a-z-]{4,20}0\d", word, re.I)
    ) and (word.islower() or "-" in word)


def find_logins(text: str) -> Iterator[Span]:
    for pattern in _LOGIN_PLACES:
        for match in pattern.finditer(text):
            name = match["value"].rstrip(".")
            is_code = re.search(
                r"^(?:self|this|os|req|request|config|settings|env|var)\.|\.(?:name|email|id|json|sh|py|so)$",
                name,
            )
            if not (_is_generic(name, public.GENERIC_ACCOUNTS | public.GENERIC_HOSTS) or is_code):
                yield match.start("value"), match.start("value") + len(name), "USER"
    for start, cell in table_cells(text, r"login|user ?(?:name)?|account|логин|пользователь|уч[её]тка"):
        if re.fullmatch(r"[^\W\d_][\w.\\-]+", cell) and not _is_generic(cell, public.GENERIC_ACCOUNTS):
            yield start, start + len(cell), "USER"


def _is_generic(name: str, known: frozenset[str]) -> bool:
    """Whether a name is made only of ordinary words, like `remote_host`, `my-user` or `DB_USER`."""
    parts = re.split(r"[_-]", name.lower())
    is_variable = name.isupper() and "_" in name
    return (
        len(name) < 3
        or is_variable
        or name.lower() in known
        or all(part in known | {"my", "your", "new", "old"} for part in parts)
    )


def _is_identifier(name: str) -> bool:
    """In Russian prose, a plain Russian word after "база" is the rest of the sentence."""
    return is_made_up(name) and not (words.is_cyrillic(name) and name.isalpha() and name.islower())


def _is_handle(name: str) -> bool:
    is_compound = re.search(r"[_.\d]", name) and any(
        words.sense(part) == words.Sense.EITHER for part in words.PART.findall(name)
    )
    return bool(is_compound) or is_made_up(name) or (words.is_given_name(name) and name != "mark")


def _is_machine(name: str) -> bool:
    """`RDS-SKLAD` is a machine. `RB951Ui-2HnD`, `DL380` and `HP` are what it is."""
    parts = re.split("[-_]", name)
    is_model = any(re.search(r"\d{3}", part) and not part.isdecimal() for part in parts)
    if is_model or public.NUMBERED_PRODUCTS.fullmatch(name) or name.lower() in public.GENERIC_HOSTS:
        return False
    if name.isupper():
        return len(parts) > 1 or is_made_up(name)
    return name.isascii() and name.islower() and is_made_up(name)


def _is_windows_name(name: str) -> bool:
    parts = re.findall(r"[a-z]+", name.lower())
    roles = public.ROLES - public.word_set("build cache file log core master")
    roles |= public.word_set("desktop laptop nb lt")
    return parts[0] in roles and (
        is_made_up(name) or parts[0] in ("srv", "pc", "ws", "wks", "rds", "nb", "desktop", "laptop")
    )


def _is_no_tool(word: str) -> bool:
    is_prefix = word.lower() in ("non", "per", "your", "remote", "multi")
    return words.sense(word) != words.Sense.TECHNICAL and not is_prefix


def _is_private_image(image: str) -> bool:
    host = re.split("[:/]", image)[0]
    return bool(addresses.registered(host)) and not addresses.is_public(host)


RULES = (
    Rule("handle", "USER", r"(?<![^\s(,:«\"])@(?P<value>[A-Za-z](?=[\w.]{2})\w{0,31}+(?:[.-][a-z]{1,20}+)?)(?![/(={-]|\.\w|\s+(?:def|class|async|public|private|@\w+\s+def)\b)", _is_handle),
    Rule("bucket in a URL", "RESOURCE", r"\b(?:s3a?|gs|oss|b2|swift)://(?P<value>[a-z0-9][\w.-]{2,62})", lambda name: not re.search("bucket|example|^(?:my|your|path)", name)),
    Rule("bucket in an ARN", "RESOURCE", r"\barn:aws:s3:::(?P<value>[\w.-]{3,63})", is_made_up),
    Rule("own registry", "URL", r"(?<![\w./-])(?P<value>(?:registry|harbor|nexus|docker|cr|git|gitlab|artifactory)(?:\.[\w-]{1,63}){2,4}(?::\d{2,5})?(?:/[\w.-]{0,60}\w){0,5})", _is_private_image),
    Rule("owner in a public registry", "RESOURCE", r"(?:\b(?:ghcr\.io|gcr\.io|quay\.io|registry\.gitlab\.com)/|\bgit@(?:github\.com|gitlab\.com|bitbucket\.org):)(?P<value>[\w-]{3,60})(?=/)", is_made_up),
    Rule("database in a URL", "RESOURCE", r"\b(?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|clickhouse)://[^\s/]{1,300}/(?P<value>[\w-]{3,63})", is_made_up),
    Rule("database or namespace", "RESOURCE", rf"(?:{_DATABASE}){_NAME}", _is_identifier),
    Rule("network or domain", "RESOURCE", rf"{_NETWORK}{_NAME}", lambda name: _is_identifier(name) and name.isascii()),
    Rule("machine in prose", "HOST", rf"{MACHINE}{_NAME}", _is_machine),
    Rule("machine named for its use", "HOST", r"(?<![\w./{-])(?P<value>[A-Za-z]{3,20}-(?:pc|pbx|nas|gw|fs|dc|PC|PBX|NAS|GW|FS|DC|1C)\d{0,2})(?![\w-])", lambda name: _is_no_tool(name.partition("-")[0])),
    Rule("Windows machine", "HOST", r"(?<![\w-])(?P<value>[A-Z]{2,8}\d{0,2}(?:-[A-Z0-9]{2,15}){1,3})(?![\w-])", _is_windows_name),
    Rule("folder among clients or staff", "NAME", r"(?i:[\\/](?:clients|customers|tenants|staff|employees|клиенты|заказчики|контрагенты|сотрудники|организации))[\\/]{1,2}"
         r"(?P<value>[^\W\d_][\w&-]{2,40}+(?:(?: [\w&.-]{1,30}){1,3}(?=[\\/]))?)(?!\.\w)", lambda name: is_made_up(name) or name[0].isupper()),
    Rule("name in a path", "NAME", r"(?<=[\w$][\\/])(?<!\.com/)(?<!\.org/)(?P<value>[A-ZА-ЯЁ][a-zа-яё]{3,30})(?=[\\/_]|\.[a-z])", lambda name: words.sense(name) == words.Sense.NAME),
)  # fmt: skip
