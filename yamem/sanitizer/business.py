"""Finds companies, street addresses, and the numbers of contracts, invoices and tickets."""

import re

from yamem.sanitizer import vocabulary, words
from yamem.sanitizer.rules import CAPITALISED, UPPER, Rule
from yamem.sanitizer.words import is_made_up

_RUSSIAN_FORM = r"\b(?:ООО|ОАО|ЗАО|ПАО|НАО|АО|ТОО|ЧУП|АНО|НКО|ТСЖ|СНТ|КФХ|[ФМ]?ГУП|МУП|[ГМФ]{1,2}[БАК][ДО]{0,2}УЗ?|ГК|ТД|ТК|УК|НПО|НПП|ТЦ|БЦ|OOO)"
_LEGAL_FORM = r"(?:Ltd|LTD|Limited|LLC|LLP|Inc|INC|Corp|Corporation|PLC|[Pp]lc|GmbH|AG|AB|B\.?V|S\.A|SARL|Pty(?: Ltd)?|Oy|& Co|& Sons)(?![\w-])"
_RUSSIAN_PARTY = (
    r"(?i:\b(?:клиент|заказчик|контрагент|поставщик|покупател|подрядчик|арендатор|арендодател|перевозчик|провайдер|компани|фирм|организаци"
    r"|холдинг|завод|фабрик|магазин|клиник|стоматологи|аптек|кафе|ресторан|салон|гостиниц|автосервис|банк|юрлиц)\w{0,3}(?::| —)?) "
)
_PARTY = r"(?i:\b(?:client|customer|supplier|vendor|company|tenant|contractor|landlord|firm|employer|payee|reseller|organi[sz]ation)(?::| is|,)?) "
_QUOTED = r"""[«"“„](?P<value>[^\s«»"“”<][^\n«»"“”<]{1,60})[»"”“]"""
_NAME = rf"(?<![\w-])(?P<value>{CAPITALISED}(?: (?:& )?{CAPITALISED}){{0,3}})(?!\w)"
#: Capitalised at the start of a sentence, these would pass for the first word of a name.
_NO_OPENER = r"(?!(?:The|A|An|For|From|To|At|In|On|With|By|If|When|Ask|Call|Pay|Paid|Send|Sent|Client|Customer|Supplier|Invoice|Our) )"
TRADE = re.compile(
    rf"(?:[_-]?| (?=[A-Z]))(?i:{'|'.join(vocabulary.TRADES | vocabulary.WIDER_TRADES)})(?![a-z])"
)


def ending_in(trades: frozenset[str]) -> str:
    last = "|".join(sorted(trade.title() for trade in trades))
    return rf"(?<![\w-]){_NO_OPENER}(?P<value>(?:{CAPITALISED}(?:['’]s)? (?:& )?){{1,3}}(?:{last}))\b"


def _starts_made_up(name: str) -> bool:
    first, *rest = name.removeprefix("St ").split()
    is_program = any(
        word.lower() in vocabulary.PRODUCT_WORDS or words.sense(word) == words.Sense.TECHNICAL
        for word in rest
    )
    is_place = words.sense(first) == words.Sense.PLACE and len(rest) != 1
    return first[1:2].islower() and is_made_up(words.PART.findall(first)[0]) and not (is_program or is_place)


def _is_russian_name(name: str) -> bool:
    return (
        words.is_cyrillic(name)
        and not name.isupper()
        and _is_proper(name)
        and not words.is_label(re.split("[ -]", name)[0])
    )


def _is_no_product(name: str) -> bool:
    return words.sense(re.split("[ -]", name)[0]) != words.Sense.TECHNICAL


def _is_proper(name: str) -> bool:
    return _is_no_product(name) and name[0].isupper()


COMPANIES = (
    Rule("legal form and quotes", "COMPANY", rf"{_RUSSIAN_FORM} ?{_QUOTED}"),
    Rule("legal form before a name", "COMPANY", rf"{_RUSSIAN_FORM} (?!{_RUSSIAN_FORM}|РФ){_NAME}", _is_no_product),
    Rule("legal form after a name", "COMPANY", rf"{_NO_OPENER}{_NAME},? (?:{_LEGAL_FORM}|{_RUSSIAN_FORM}\b(?! ?[«\"“{UPPER}]))", _is_no_product),
    Rule("party in quotes", "COMPANY", rf"(?:{_RUSSIAN_PARTY}|{_PARTY}){_QUOTED}", _is_proper),
    Rule("party in Russian", "COMPANY", rf"{_RUSSIAN_PARTY}(?!{_RUSSIAN_FORM}\b){_NAME}", lambda name: _is_proper(name) and len(name) > 3),
    Rule("party in English", "COMPANY", rf"{_PARTY}{_NAME}", is_made_up),
    Rule("name of a trade", "COMPANY", ending_in(vocabulary.TRADES), _is_no_product),
    Rule("made-up name of a wider trade", "COMPANY", ending_in(vocabulary.WIDER_TRADES), _starts_made_up),
    Rule("place of work in English", "COMPANY", rf"\b(?:[Aa]t|[Ff]or) {_NAME}", _starts_made_up),
    Rule("made-up word and an ordinary one", "COMPANY", rf"(?<![\w-])(?=[A-Z]){_NO_OPENER}{_NAME}", lambda name: " " in name and name.istitle() and _starts_made_up(name)),
    Rule("made-up owner", "NAME", rf"(?<![\w-])(?P<value>{CAPITALISED})['’]s\b", _starts_made_up),
    Rule("party with a label", "COMPANY", rf"\b(?=\w{{1,20}}: ){_PARTY}{_NAME}", _is_no_product),
    Rule("made-up word in a Russian sentence", "NAME", r"(?:(?<=[а-яё,] )|(?<=\b[ВСУКО] )|(?<=\w\\))(?P<value>[А-ЯЁ][а-яё]{3,30}(?:[А-ЯЁ][а-яё]{2,20})?)(?![\w.]\w)\b", lambda name: is_made_up(name) and words.sense(name) == words.Sense.UNKNOWN),
    Rule("Russian quotes after a preposition", "COMPANY", rf"(?i:\b(?:для|от|у|по|с|со)) {_QUOTED}", _is_russian_name),
    Rule("owner of staff or premises", "COMPANY", rf"{_NO_OPENER}{_NAME}(?:['’]s)? (?:office|branch|warehouse|staff|tenant|accountant|bookkeeper|director|CFO|CEO)\b", _starts_made_up),
    Rule("owner in Russian", "COMPANY", rf"\b[Уу] «?{_NAME}", _is_russian_name),
    Rule("made-up name in Russian quotes", "COMPANY", rf"«(?P<value>{CAPITALISED}(?: {CAPITALISED})?)»", lambda name: words.is_cyrillic(name) and _is_proper(name) and is_made_up(name)),
    Rule("directory domain", "COMPANY", r"(?i)\bDC=(?P<value>[\w-]{2,63})(?=, ?DC=)", lambda name: name.lower() not in ("example", "contoso", "domain", "corp", "ad")),
    Rule("directory unit or certificate owner", "COMPANY", r"\b(?:OU|O|ou)=(?P<value>\w[\w &-]{1,60})(?=[,/\"'])", is_made_up),
)  # fmt: skip

_PLACE = rf"{CAPITALISED}(?: {CAPITALISED}){{0,2}}"
_RUSSIAN_STREET = r"(?i:ул\b\.?|пр-к?т\.?|просп\.|пр\.|пер\.|наб\.|б-р|бул\.|пл\.|ш\.|мкрн?\b\.?|(?:улиц|проспект|переул|набережн|бульвар|площад|проезд|микрорайон)[а-я]{0,3}\b|шоссе|тракт\b)"
_CITY = rf"(?:\d{{6}},? )?(?:(?:г|пос|с|д|дер|пгт)\.? ?{_PLACE}, |{CAPITALISED}(?: (?:обл\.?|область|край|р-н|район))?, ){{0,3}}"
_ROOM = r",? (?:корп|корпус|к|стр|строение|оф|офис|кв|квартира|пом|помещение|лит|литера|каб|эт|этаж|пав|склад)\.? ?(?:\d{1,4}-?[а-яА-Я]?|[А-Я])(?!\w)"
_HOUSE = rf",? (?:(?:д|вл)\.? ?|дом )?\d{{1,3}}[а-яА-Я]?(?:[/кс-]\d{{1,3}}){{0,2}}(?![\w%]|[.,:]\d)(?:{_ROOM}){{0,3}}"
_RUSSIAN_NAME = rf"(?:\d{{1,3}}(?:-\w{{1,2}})? (?:лет )?)?(?=[А-ЯЁ]){_PLACE}"
_SURE_STREET = r"Street|Road|Avenue|Lane|Boulevard|Crescent|Terrace|Mews|Wharf|Quay|(?:Business|Retail|Science|Industrial|Trading) (?:Park|Estate)"
_STREET = rf"(?:{_SURE_STREET}|Close|Court|Way|Place|Square|Parade|Row|Gardens|Walk|Hill|Grove|Drive|Park|Estate|Highway|Parkway|Green|Rise|Yard|Circle|Plaza|Broadway|St|Rd|Ave|Blvd|Ln|Dr|Pkwy|Hwy|Ct)\b"
_BRITISH_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d(?![KMGT]B)[ABD-HJLNP-UW-Z]{2}"
_POSTCODE = rf"(?:{_BRITISH_POSTCODE}|[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?|(?:NSW|VIC|QLD|WA|SA) \d{{4}}|(?:[A-Z]{{2}} )?[A-Z]\d[A-Z] \d[A-Z]\d)\b"
_UNIT = r"(?:(?:Unit|Suite|Ste\.?|Flat|Apt\.?|Floor|Level|Building) \w?\d\w{0,3}|\d\w\w [Ff]loor)"
#: What may stand before and after the street in any country that writes in Latin letters.
_BUILDING = rf"(?<![\w.:-])(?:{_UNIT},? )?(?:{_PLACE} (?:House|Cottage|Court|Farm|Mill|Building), )?"
_TOWN = rf"(?:,? {_UNIT}|(?:,? {_PLACE}){{0,2}},? {_POSTCODE}|,? \d[\d -]{{2,4}}\d(?: [A-Z]{{2}})? {CAPITALISED}|, {_PLACE}(?=[.,;)]|$| \()){{0,3}}"


def _is_no_label(address: str) -> bool:
    """`на Гагарина 12`, but not `на Шаге 2` or `на Атол 30`."""
    street = re.findall("[А-ЯЁ][а-яё]+", address)[-1:]
    return any(_is_russian_name(name) and not name.endswith("е") for name in street)


def _starts_with_a_town(address: str) -> bool:
    first = re.split(r"\W", address)[0]
    return _is_no_label(address) and (not first.istitle() or words.sense(first) == words.Sense.PLACE)


ADDRESSES = (
    Rule("Russian street", "ADDRESS", rf"(?<!\w)(?P<value>{_CITY}(?:{_RUSSIAN_STREET} ?(?:{_RUSSIAN_NAME}(?:{_HOUSE})?|(?<=\. )[а-яё]{{4,20}}{_HOUSE})|{_RUSSIAN_NAME} {_RUSSIAN_STREET}{_HOUSE}))"),
    Rule("Russian street with no word for it", "ADDRESS", rf"(?:\b[Нн]а |(?i:адрес|жив[её]т)\w?:? |(?<!\w)(?=[\w ]{{3,25}},? \d{{1,3}}\w?{_ROOM}))(?P<value>{_CITY}{_RUSSIAN_NAME}{_HOUSE})", _is_no_label),
    Rule("Russian town, street and house", "ADDRESS", rf"(?<!\w)(?P<value>{_CITY}(?<=, ){_RUSSIAN_NAME}{_HOUSE})", _starts_with_a_town),
    Rule("number and street", "ADDRESS", rf"(?P<value>{_BUILDING}(?:(?<=\d, )|(?<=\d )|\d{{1,5}}[A-Za-z]?(?:-\d{{1,4}})?,? )(?:[NSEW]\.? )?(?:(?!Google|USB|Hard|Shared|Network)(?:{CAPITALISED}(?:['’]s)?|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}{_STREET}{_TOWN})"),
    Rule("street with no number before it", "ADDRESS", rf"(?P<value>{_BUILDING}{_NO_OPENER}{_PLACE} (?:{_SURE_STREET})\b(?: \d{{1,3}}\b)?{_TOWN})"),
    Rule("street whose name ends in the word for it", "ADDRESS", rf"(?P<value>{_BUILDING}[{UPPER}][\w-]{{2,30}}(?i: ?(?:straße|strasse|str\.|weg|platz|allee|gasse|damm)|gracht|straat|laan|kade|gatan|vägen|veien|vej|gade|katu) \d{{1,4}}[a-z]?{_TOWN})"),
    Rule("street whose name follows the word for it", "ADDRESS", rf"(?P<value>{_BUILDING}(?:\d{{1,4}},? (?i:rue|avenue|boulevard|chemin|quai|allée)|Rue|Via(?= \D{{3,30}} \d{{1,3}},)|Viale|Piazza|Corso|Calle|Carrer|Avenida|Rua|ul\.) (?:[a-z]{{2,5}} ){{0,2}}(?:[dl]['’])?{_PLACE}(?:,? \d{{1,3}}(?:/\d{{1,3}})?\b)?{_TOWN})"),
    Rule("places before a postcode", "ADDRESS", rf"(?P<value>{_BUILDING}(?:\d{{1,5}} )?(?:(?:{_PLACE},? ){{1,3}}{_POSTCODE}|{_BRITISH_POSTCODE}\b))"),
    Rule("post office box", "ADDRESS", rf"\b(?P<value>(?:P\.?O\.? Box|Postfach|а/я) \d{{1,6}}{_TOWN})"),
)  # fmt: skip

PAPER = (
    r"(?i:\b(?:contract|agreement|invoice|inv|ticket|order|purchase order|po|quote|credit note|case|incident|claim|policy|ref|reference|receipt|bill|lease|sow|msa|rma|note|memo|cheque|grn|waybill|remittance|voucher|engagement|employee"
    r"|договор|дог(?=\.)|контракт|соглашени|допсоглашени|сч[её]т(?:\w{0,2}-фактур)?|с/ф|накладн|упд|акт|заявк|заказ|тикет|обращени|инцидент|приказ|доверенност|записк|плат[её]жк|поручени|п/п|требовани|полис|инвойс|ттн|гтд|реализаци|спецификаци|служебк|исх|вх|дел[оау])[а-яs]{0,3}\b\.?)"
)
_NUMBER = r"(?P<value>(?=[\w/.-]{0,20}\d)[^\W_]{1,20}+(?:[/.-][^\W_]{1,20}+){0,5}+)"
#: What is numbered like a ticket and is public.
STANDARDS = r"(?:CVE|CWE|RFC|ISO|IEC|PEP|SHA|AES|RSA|UTF|UCS|CP|KB|MS|ORA|TNS|ADR|GHSA|JSR|ECMA|IEEE|HTTP|ERR|SQL|TLS|DDR|FIPS|NIST|SOC|IAS|IFRS|ASC|GPT|RS|DL|HL|TL|TK|DS|DIR|DGS|MFC|DCP|SMT|WIN|КНД|ТОРГ|ГОСТ|ФЗ|ОС|МХ|КС|ИНВ)-"


def _is_serial(number: str) -> bool:
    """Not a count, a date, an amount, a year, or an account of the ledger such as `60.01`."""
    other = r"\d{1,3}|20[0-3]\d|\d{1,2}(?:\.\d{1,2}){1,2}|\d\d[./]\d\d[./]\d{4}|\d{4}-\d\d-\d\d|\d+\.\w\w|\d+-[a-zа-я]+|\d\d/\d\d"
    return (
        len(re.findall(r"\d", number)) > 1
        and not re.fullmatch(other, number)
        and not re.match(STANDARDS, number)
    )


DOCUMENTS = (
    Rule("paper with a number sign", "DOCUMENT", rf"{PAPER}(?: [а-яё]{{1,15}}){{0,2}}:? ?(?:№|#|(?i:no\.?|nr\.?|number|номер|id)[: ]|N ) ?{_NUMBER}", lambda number: not re.search(r"(?i)-ФЗ$|^\d+н$", number)),
    Rule("paper and its number", "DOCUMENT", rf"{PAPER}(?: (?:is|was|[а-я]{{4,15}}[аиы]))?:? [(`\[]?{_NUMBER}(?! ?(?:руб|₽|ms|days|rows))", _is_serial),
    Rule("paper, its number and its date", "DOCUMENT", rf"{PAPER} {_NUMBER}(?= (?:от|dated) \d)"),
    Rule("second in a list of papers", "DOCUMENT", rf"{PAPER} [#№]? ?(?:[\w/-]{{3,20}}, )?[\w/-]{{3,20}}(?:,| and| и) [#№]?{_NUMBER}", _is_serial),
    Rule("hash and a long number", "DOCUMENT", r"(?<=[a-zа-я] )#(?P<value>\d{4,5}|\d{7,9})(?![\w;])"),
    Rule("letters and groups of digits", "DOCUMENT", rf"(?<![\w-])(?!{STANDARDS}|ЕД-|ММВ-)(?P<value>[A-ZА-Я]{{1,5}}[/-]\d{{2,4}}[/-]\d{{2,6}}(?:[/-]\d{{1,4}})?)(?![\w-])"),
    Rule("short key of a tracker", "DOCUMENT", rf"(?i:\b(?:see|in|per|задач\w|см\.)) (?!{STANDARDS}|RAID|COVID)(?P<value>[A-Z]{{3,10}}-\d\d)(?![\w-]|\.\d)"),
    Rule("number sign alone", "DOCUMENT", rf"№ ?{_NUMBER}", lambda number: _is_serial(number) and not re.search(r"(?i)-ФЗ$|^\d+н$|^ЕД-|^ММВ-", number)),
    Rule("key of a tracker", "DOCUMENT", rf"(?<![^\W_]|-)(?!{STANDARDS})(?P<value>[A-ZА-Я]{{2,10}}-\d{{3,8}}(?:[/-]\d{{1,8}}){{0,2}}|(?:INC|REQ|RITM|CHG|INV|PO|SR)\d{{5,10}})(?![^\W_]|-|\.\d)"),
)  # fmt: skip

RULES = (*COMPANIES, *ADDRESSES, *DOCUMENTS)
