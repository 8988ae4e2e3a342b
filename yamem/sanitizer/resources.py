"""Finds what a company has named: handles, registries, buckets, databases, machines in prose, folders."""

import re

from yamem.sanitizer import addresses, public, words
from yamem.sanitizer.rules import Rule
from yamem.sanitizer.words import is_made_up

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
    if is_model or public.PRODUCTS.fullmatch(name) or name.lower() in public.GENERIC_HOSTS:
        return False
    if name.isupper():
        return len(parts) > 1 or is_made_up(name)
    return name.isascii() and name.islower() and is_made_up(name)


def _is_windows_name(name: str) -> bool:
    parts = re.findall(r"[a-z]+", name.lower())
    roles = public.ROLES - public.word_set("build cache file log core master") | {
        "desktop",
        "laptop",
        "nb",
        "lt",
    }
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
