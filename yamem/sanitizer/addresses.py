"""Finds IP and MAC addresses, domains, URLs and e-mail addresses."""

import ipaddress
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from publicsuffixlist import PublicSuffixList

from yamem.sanitizer import public, vocabulary
from yamem.sanitizer.rules import Span, before

_IPV4 = re.compile(r"(?<![\w.])(?:\d{1,3}\.){3}(?:\d{1,3}|[x*](?!\w))(?![\w]|\.\d)")
_IPV6 = re.compile(r"(?<![\w:.])(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{0,4}(?![\w:])")
_MAC = re.compile(
    r"(?<![\w-])(?<![0-9a-f]{2}:)(?:[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}(?!\1[0-9a-f]{2})"
    r"|[0-9a-f]{4}([.-])[0-9a-f]{4}\2[0-9a-f]{4}(?![.-]\w))(?!\w)",
    re.I,
)
_HARMLESS_NETWORKS = [
    ipaddress.ip_network(network)
    for network in """0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 224.0.0.0/3 192.0.2.0/24 198.51.100.0/24
    203.0.113.0/24 8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 77.88.8.8 77.88.8.1 1.2.3.4 ::/96 2001:db8::/32
    ff00::/8 fe80::/120 fc00::/128 fd00::/128""".split()
]
_WHOLE_RANGES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")
_LOCAL_NETWORK = re.compile(r"0?10\.|192\.168\.|172\.0?(?:1[6-9]|2\d|3[01])\.")
_VERSION_CUE = re.compile(
    r"(?i)(?:(?P<sure>version|\bver|build|release|driver|firmware|верси\w+|релиз\w*|сборк\w+|драйвер\w*)"
    r"|patch|update|upgraded?|платформ\w+|конфигураци\w+|прошивк\w+|обновлени\w+)"
    r"[\s:=\"'`(]+(?:(?:to|до|is) )?$|==$"
)
#: `pkg==10.1.2.3` pins a version, but `ip.src==10.1.2.3` and `gw==10.1.2.3` compare an address.
_PINNED_PACKAGE = re.compile(
    r"(?i)(?<![\w.-])(?!(?:\w+[_.-])?(?:ip|ipv4|gw|gateway|src|dst|source|dest\w*|\w*addr\w*|host|dns|peer|server|client|remote)(?![a-z]))"
    r"[a-z][\w.\[\]-]+[=~<>]=$"
)
_NETWORK_CUE = re.compile(
    r"(?i)(?:\b(?:ip|addr\w*|ssh|ping|host|server|dns|gateway|from|адрес\w*|шлюз)\W+|@|//)$"
)

_LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
_NAME = rf"{_LABEL}(?:\.{_LABEL}){{1,8}}"
_EMAIL = re.compile(rf"(?<![\w.+%-])[\w.+%-]{{1,64}}@(?P<host>{_NAME})(?![\w-])")
_URL = re.compile(
    rf"(?<![\w+])(?P<scheme>[a-z][a-z0-9+]{{1,15}})://(?P<login>[^\s/]{{1,300}}@)?"
    rf"(?P<host>{_LABEL}(?:\.{_LABEL}){{0,8}})(?![\w{{])(?P<port>:\d+)?(?P<path>[/?#][^\s<>\"'`)\]|]*)?",
    re.I,
)
_DOMAIN = re.compile(rf"(?<![\w-])(?<![\w-]\.)_?{_NAME}(?![\w(-])")
_PATH = re.compile(r"""(?::\d+)?/[^\s<>"'`)\]|:]{0,500}[\w/]""")
_DOCUMENT_PATH = re.compile(
    r"(?i)/(?:docs?|documentation|manuals?|man\d?|manpages?|guides?|reference|tutorials?|faq|help|latest"
    r"|stable|blog|articles?|downloads?|releases?)(?:[/.#]|$)"
)
_DOCUMENT_CUE = re.compile(
    r"(?i)(?:more information|documentation|docs|manual|reference|homepage|документаци\w+|больше информации)\W+$"
)
_PRIVATE_PATH = re.compile(
    r"^(?:docs|drive|meet|calendar)\.google\.com/(?:.*[\w-]{25}|[a-z-]{12}$)|^(?:disk\.yandex\.\w+|yadi\.sk)/[di]/"
    r"|^(?:www\.)?(?:notion\.so|figma\.com|dropbox\.com|trello\.com|miro\.com|linear\.app|airtable\.com)/(?!help|docs)."
    r"|^(?:dev\.azure\.com|cloud\.mail\.ru|t\.me|tracker\.yandex\.ru|1drv\.ms|zoom\.us|app\.[\w.]+)/.|^\w*\.?1cfresh\.com/a/"
)


def find_numeric(text: str) -> Iterator[Span]:
    for match in _IPV4.finditer(text):
        address = re.sub("[x*]", "9", match[0])
        if _LOCAL_NETWORK.match(address):  # printers and routers show 192.168.001.010
            address = re.sub(r"\b0+(?=\d)", "", address)
        if _is_private_ip(address) and not _is_version(text, match):
            yield *match.span(), "IP"
    for match in _IPV6.finditer(text):
        if len(match[0]) > 6 and re.search(r"\d", match[0]) and _is_private_ip(match[0]):
            yield *match.span(), "IP"
    for match in _MAC.finditer(text):
        digits = re.sub(r"\W", "", match[0]).lower()
        if digits not in ("0" * 12, "f" * 12, "aabbccddeeff", "001122334455") and not (
            match[2] == "-" and digits.isdecimal()
        ):
            yield *match.span(), "MAC"


def _is_private_ip(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return not any(address in network for network in _HARMLESS_NETWORKS)


def _is_version(text: str, match: re.Match[str]) -> bool:
    """Whether a valid address is more likely a version number, as in `1C 3.0.150.33`."""
    lead, tail = before(text, match.start()), text[match.end() : match.end() + 3]
    if (match[0] + tail).startswith(_WHOLE_RANGES):
        return True
    cue = _VERSION_CUE.search(lead)
    if _PINNED_PACKAGE.search(lead):
        return True
    if _LOCAL_NETWORK.match(match[0]):  # "update 10.1.2.3" more likely names a machine
        return bool(cue and cue["sure"] and match[0].startswith("10."))
    major, minor = map(int, match[0].split(".")[:2])
    networked = _NETWORK_CUE.search(lead) or re.match(r"[:/]\d", tail)
    return bool(cue) or (major < 30 and minor < 30 and not networked)


@cache
def _suffixes() -> Any:
    return PublicSuffixList(only_icann=True, accept_unknown=False)


def registered(host: str) -> str:
    """`example.co.uk` for `www.example.co.uk`; empty if the suffix is not a public one."""
    return _suffixes().privatesuffix(host.lower()) or ""


def _is_tenant(host: str) -> bool:
    labels = host.split(".")
    own = labels[0] in public.SERVICE_LABELS or (labels[-2:] == ["amazonaws", "com"] and re.fullmatch(
        r"[a-z0-9-]{2,16}(?:\.[a-z]{2}-[a-z]+-\d)?", ".".join(labels[:-2])))  # fmt: skip
    return len(labels) > 2 and ".".join(labels[-2:]) in public.TENANT_DOMAINS and not own


def is_public(host: str) -> bool:
    host = host.lower()
    domain = registered(host)
    if host.rpartition(".")[2] in ("example", "tld", "test", "invalid", "localhost", "arpa", "gov"):
        return True
    if "example" in re.split("[.-]", domain) or domain in ("server.com", "host.com", "domain.com"):
        return True
    if host.endswith((".docker.internal", "cluster.local", "google.internal", ".gov.ru", ".gov.uk")):
        return True
    well_known = domain.partition(".")[0] in public.PUBLIC_SITES or domain in public.TENANT_DOMAINS
    product, _, suffix = domain.partition(".")
    well_known |= product in vocabulary.PRODUCTS and suffix in ("com", "org", "net", "io")
    return (well_known and not _is_tenant(host)) or domain in public.DOCUMENTATION_DOMAINS


def _reads_as_documentation(text: str, url: re.Match[str]) -> bool:
    """Guess from its form whether a link to an unknown site leads to public documentation."""
    host = url["host"].lower()
    domain = registered(host)
    if url["login"] or url["port"] or url["scheme"] not in ("http", "https"):
        return False
    if not domain or _is_tenant(host):
        return False
    front = host == domain or host.partition(".")[0] in ("www", "docs", "doc", "manual", "man", "developer")
    if _DOCUMENT_CUE.search(before(text, url.start())):
        label = re.sub(r"[\d-].*", "", host.partition(".")[0])
        return front or label not in public.ROLES | public.INTERNAL_SITES
    is_manual = _DOCUMENT_PATH.search(url["path"] or "") or host.startswith("doc")
    return bool((front and is_manual) or ((front or is_manual) and domain.endswith((".org", ".dev"))))


def find_named(text: str) -> Iterator[Span]:
    owned = set()
    for match in _EMAIL.finditer(text):
        domain = registered(match["host"])
        internal = match["host"].rpartition(".")[2].lower() in public.INTERNAL_SUFFIXES
        shared = match[0].lower().startswith(("git@", "noreply@", "no-reply@")) and is_public(match["host"])
        is_file = re.search(r"\.(?:service|timer|target|py|sh|so|md|zip)$", match[0])
        in_url = re.search(r"://\S*$", before(text, match.start(), 300))
        if (domain or internal) and not (domain.startswith("example.") or shared or is_file or in_url):
            yield *match.span(), "EMAIL"
            owned.add(domain)
    kept: set[int] = set()
    for url in _URL.finditer(text):
        host, path = url["host"].lower(), (url["path"] or "").rstrip(".,;:!?")
        if not re.search(r"[^\d.]", host) or (
            "." not in host and (host in public.GENERIC_HOSTS or "http" not in url["scheme"])
        ):
            continue
        harmless = is_public(host) or (registered(host) not in owned and _reads_as_documentation(text, url))
        if harmless and not _PRIVATE_PATH.search(host + path):
            kept.update(range(url.start("host"), url.end()))
        elif url["scheme"].startswith("http") and path.strip("/") and not url["login"]:
            yield url.start(), url.start("path") + len(path), "URL"
        else:
            yield *url.span("host"), "HOST"
    for match in _DOMAIN.finditer(text):
        if match.start() not in kept and _is_private_name(match[0], before(text, match.start(), 2)):
            path = _PATH.match(text, match.end())
            yield match.start(), (path or match).end(), "URL" if path else "HOST"
        elif (path := _PATH.match(text, match.end())) and _PRIVATE_PATH.search(match[0] + path[0]):
            yield match.start(), path.end(), "URL"


def _is_private_name(name: str, lead: str) -> bool:
    """Judge a dotted name outside a URL. Most such names are files or code, and not machines."""
    labels = name.lower().split(".")
    suffix = name.rpartition(".")[2]
    if not (suffix.islower() or name.isupper()) or is_public(name):
        return False
    if labels[-1] in public.INTERNAL_SUFFIXES:
        is_file = labels[-2] in public.FILE_STEMS or (len(labels) == 2 and lead.endswith("."))
        is_short = len(labels) == 2 and len(labels[0]) < 8
        plain_word = is_short and labels[-1] in ("home", "private", "int", "office", "ad", "lab", "loc")
        return not (is_file or plain_word or labels[0] in ("com", "org", "java", "jdk", "self", "this"))
    if not registered(name) or labels[0] in ("com", "org", "io", "java", "javax", "system", "self", "this"):
        return False
    if labels[-1] in public.DOMAIN_SUFFIXES or _is_tenant(name.lower()):
        return len(labels[-2]) > 2 or len(labels) > 2
    host_like = re.sub(r"[\d-].*", "", labels[0]) in public.ROLES | public.SERVICE_LABELS
    is_file = labels[-1] in ("py", "sh", "md", "rs", "pl", "id", "name", "zip")
    return len(labels) > 2 and host_like and not is_file
