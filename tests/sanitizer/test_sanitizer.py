import random

import pytest
from conftest import TOKEN, as_json, git, write, yamem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("server 10.2.3.4:80, 10.2.3.5 and 10.2.3.4", "server <IP_1>:80, <IP_2> and <IP_1>"),
        ("update 192.168.14.7, gw==10.20.30.41, 192.168.001.010", "update <IP_1>, gw==<IP_2>, <IP_3>"),
        ("fd12:3456:789a::17 at 3c:22:fb:01:02:0a", "<IP_1> at <MAC_1>"),
        ("ssh jdoe@hermes, then reboot hermes", "ssh <USER_1>@<HOST_1>, then reboot <HOST_1>"),
        (r"copy to \\FILES\scans from srv-db01", r"copy to \\<HOST_1>\scans from <HOST_2>"),
        (r"/home/jdoe/bin and C:\Users\ПетровИИ\x", r"/home/<USER_1>/bin and C:\Users\<USER_2>\x"),
        ("mail j.doe@quorvane.com or +44 7400 123987", "mail <EMAIL_1> or <PHONE_1>"),
        ("тел. 8 (916) 555-12-34", "тел. <PHONE_1>"),
        ("акт для ООО «Вектор», у вектора долг", "акт для ООО «<COMPANY_1>», у <COMPANY_1> долг"),
        ("see https://wiki.quorvane.com/x/y, db.corp.lan", "see <URL_1>, <HOST_1>"),
        ("https://quorvane.atlassian.net/browse/A-1", "<URL_1>"),
        ("ИНН 7707083893, карта 4111 1111 1117 0004", "ИНН <TAX_ID_1>, карта <CARD_1>"),
        ("IBAN DE89 3704 0044 0532 0130 00", "IBAN <ACCOUNT_1>"),
        (f"--password Tulip739 and {TOKEN}", "--password <SECRET_1> and <SECRET_2>"),
        (
            "у Ромашки, РОМАШКОЙ, romashka_buh, RomashkaProd",
            "у <TERM_1>, <TERM_1>, <TERM_1>_buh, <TERM_1>Prod",
        ),
        ("Blue Harbor's blue-harbor, not a harbor", "<TERM_1>'s <TERM_1>, not a harbor"),
        ("Передал Анне Сергеевне Тихоновой, Тихонова ждёт", "Передал <PERSON_1>, <PERSON_1> ждёт"),
        ("Звонил Гриценко А. В., потом иван петров", "Звонил <PERSON_1>, потом <PERSON_2>"),
        (
            "Approved by Dr. Helen Marsh (hmarsh) by a marsh",
            "Approved by Dr. <PERSON_1> (<PERSON_1>) by a marsh",
        ),
        ("ООО «Вектор-Агро», папка vektoragro", "ООО «<COMPANY_1>», папка <COMPANY_1>"),
        (
            "Oakmere Tools Ltd, OU=Sales,DC=oakmere,DC=local",
            "<COMPANY_1> Ltd, OU=Sales,DC=<COMPANY_1>,DC=local",
        ),
        ("to 14 Larkfield Road, Stockport SK4 3PQ.", "to <ADDRESS_1>."),
        ("склад: г. Тверь, ул. Озёрная, д. 14, оф. 3", "склад: <ADDRESS_1>"),
        ("12 rue des Tanneurs, 69007 Lyon; Storgatan 12, 411 38 Göteborg", "<ADDRESS_1>; <ADDRESS_2>"),
        (
            "везти на Ленина 15, офис 204, счёт 418 от 12.03",
            "везти на <ADDRESS_1>, счёт <DOCUMENT_1> от 12.03",
        ),
        ("договор № 52/24-К, ticket HD-20417", "договор № <DOCUMENT_1>, ticket <DOCUMENT_2>"),
        ("пишите @vasya_admin", "пишите @<USER_1>"),
        ("registry.oakmere.dev/web, s3://oakmere-backups", "<URL_1>, s3://<RESOURCE_1>"),
        ("database fennimore_erp of Fennimore", "database <RESOURCE_1> of <NAME_1>"),
        ("терминальник RDS-SKLAD", "терминальник <HOST_1>"),
        ("D:\\Клиенты\\Тихонова\\", "D:\\Клиенты\\<PERSON_1>\\"),
        ("snmp-server community heronro RO", "snmp-server community <SECRET_1> RO"),
        ("was <IP_1>, now 10.9.9.9", "was <IP_1>, now <IP_2>"),
    ],
)
def test_what_is_replaced(memory, text, expected):
    terms = ["Ромашка", "Blue Harbor"]
    assert memory.sanitize(text, terms=terms).text == expected
    assert memory.sanitize(expected, terms=terms).findings == []


def test_what_stays(memory):
    text = (
        "Версия 8.3.24.1467, build 10.0.0.1, релиз 3.0.150.33; main.py, jail.local, .env.local, user.id; "
        "127.0.0.1 0.0.0.0/0 255.255.255.0 192.0.2.1 10.0.0.0/8; git@github.com:git/git.git as root; "
        "https://docs.python.org/3/ https://api.example.com/v1 postgres://<user>:<password>@<host>/db; "
        "3f786850e387550fdab836ed7e6dc881de23001b, TOKEN=$TOKEN, 148 300,00 руб., 2026-03-04 09:12:44, node18. "
        "Конвертировать через ffmpeg, pkg==10.1.2.3, CVE-2024-3094, счёт 60.01, Grant Access in Event Viewer."
    )
    assert memory.sanitize(text).text == text


def test_terms_and_the_allow_list_come_from_the_memory(memory):
    memory.remember(
        "A client", scope="client/globex, env/prod", fields={"type": "entity", "aliases": "Колос"}
    )
    write(memory, "config.yaml", "private_terms: [Zenith]\nallow: [quorvane.com]\n")
    text = "Globex in prod\r\nу Колоса, zenith, https://wiki.quorvane.com/a"
    assert as_json("sanitize", "--term", "prod", stdin=text) == {
        "text": "<TERM_1> in <TERM_2>\r\nу <TERM_3>, <TERM_4>, https://wiki.quorvane.com/a",
        "findings": [
            {"kind": "term", "line": line, "placeholder": f"<TERM_{n}>"}
            for n, line in enumerate([1, 1, 2, 2], 1)
        ],
        "doubts": [],
    }
    write(memory, "config.yaml", "private_terms: [Zenith")
    assert "config is broken" in yamem("sanitize", stdin="zenith", code=1).stderr


def test_doubts_are_listed_and_strict_replaces_them(memory):
    text = "Run rsync on 10.1.1.1\nQuillon owes £4,310.50 since 10.1.1.1 failed; see `/srv/quillon`"
    context = "Quillon owes £4,310.50 since <IP_1> failed; see `/srv/quillon`"
    assert as_json("sanitize", stdin=text)["doubts"] == [
        {"kind": "name", "line": 2, "value": "Quillon", "context": context},
        {"kind": "amount", "line": 2, "value": "£4,310.50", "context": context},
    ]
    assert "may be private: Quillon" in yamem("sanitize", stdin=text).stderr
    strict = yamem("sanitize", "--strict", stdin=text).stdout
    assert strict.endswith("<NAME_1> owes <AMOUNT_1> since <IP_1> failed; see `/srv/<NAME_1>`")
    yamem("config", "add", "allow", "Quillon")
    assert [doubt.kind for doubt in memory.sanitize(text).doubts] == ["amount"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`/srv/apps/greenfield-dental/log`", "`/srv/apps/<NAME_1>/log`"),
        (r"D:\Базы\Рассвет\1Cv8.1CD, `jsmith_2024.pdf`", r"D:\Базы\<NAME_1>\1Cv8.1CD, `<NAME_2>_2024.pdf`"),
        ("on edge-a, on falcon, FRONT-DESK; falcon:22", "on <NAME_1>, on <NAME_2>, <NAME_3>; <NAME_2>:22"),
        ("she typed Summer2023 for C00912, накладная 512", "she typed <ID_1> for <ID_2>, накладная <ID_3>"),
        ("error 18456 on save, port 51820, switch to read-only in `/var/lib/pgsql/data`", None),
    ],
)
def test_doubts_in_paths_and_shapes(memory, text, expected):
    assert memory.sanitize(text).text == text
    assert memory.sanitize(text, strict=True).text == (expected or text)


def test_git_authors_and_entities_are_known_names(memory, project):
    git(project, "commit", "--allow-empty", "-m", "x", "--author", "Zorblat Quenneville <z@example.com>")
    memory.remember("Helen Oyelaran", fields={"type": "entity"})
    assert memory.sanitize("see `quenneville` or `oyelaran`").text == "see `<PERSON_1>` or `<PERSON_2>`"


def test_sanitize_needs_no_memory(tmp_path):
    assert yamem("sanitize", write(tmp_path, "a.txt", "\ufeffat 10.1.1.1\n")).stdout == "at <IP_1>\n"


def test_findings_are_apart_and_all_else_is_kept_in_any_text(memory):
    pieces = [
        "10.1.1.1",
        "@",
        ".",
        "://",
        "ssh ",
        "password",
        "=",
        " ",
        "\n",
        "a",
        "db01",
        "Я",
        "İ",
        "<IP_1>",
        "\\",
        "+7",
        "1234",
        "|",
        '"',
        TOKEN,
    ]
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=20))
        clean, findings, _ = memory.sanitize(text, terms="Яа")
        for finding in reversed(findings):
            text = text[: finding.start] + finding.placeholder + text[finding.end :]
        assert clean == text
