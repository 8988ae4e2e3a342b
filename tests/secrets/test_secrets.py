import pytest
from conftest import TOKEN, entries, local_state, read, texts, write, yamem

from yamem import YamemError


@pytest.mark.parametrize(
    "args",
    [
        ["remember", f"token {TOKEN}"],
        ["log", "x", "-f", f"notes={TOKEN}"],
        ["remember", "x", "--topic", TOKEN],
        ["task", "add", "x", "--tag", TOKEN],
        ["sleep", "x", "--next", f"use {TOKEN}"],
    ],
)
def test_a_secret_is_refused_and_not_echoed(memory, args):
    done = yamem(*args, code=1)
    assert "secret: env:NAME" in done.stderr
    assert TOKEN not in done.stdout + done.stderr
    assert entries(memory) == []


@pytest.mark.parametrize(
    "text",
    [
        "The password is Winter2026!", "пароль от базы: Берёзка1987", "DB_PASSWORD=hunter2", "password: swordfish",
        "postgres://app:s3cretpw@db/shop", "mysql -u app -pS3cretpw", "api_key = 'k9F2mQ7xL0pZ4vB8nR1t'",
        "curl -H 'Authorization: Bearer k9F2mQ7xL0pZ4vB8'", "ПИН-код токена 48210937",
        "db password: Winter2024", "password: 123qwe", "password: P@ss.word", "Пароль от роутера qwerty123",
        "Log in as admin / Tr1dent_55", "admin:Hik55vision", "I reset it to Juniper#4418", "It unlocks with Sunflower2019",
        "the wifi key is kettle4Window", "такой же, как раньше, то есть vesna_1987", "После смены пароля на Tr1dent_x5",
        "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIEowIBAAKCAQEA7c1x\n-----END RSA PRIVATE KEY-----",
        "ssh-keygen -t ed25519 -N tulipgarden7", "openssl enc -aes-256-cbc -k tulipgarden7 -in dump.sql",
        "| host | password |\n|---|---|\n| db | tulip |",
    ],
)  # fmt: skip
def test_shapes_of_secrets(memory, text):
    with pytest.raises(YamemError, match="Not saved"):
        memory.remember(text)


def test_talk_about_secrets_is_no_secret(memory):
    harmless = [
        "The password is stored in Vault", "Пароль хранится в сейфе", "password: required", "token: expires after 1h",
        "DB_PASSWORD=$DB_PASSWORD", "API_KEY=your-api-key-here", "PASSWORD_MIN_LENGTH=12", "ssh admin@10.0.0.5",
        "The password for db01 is rotated every 90 days", "Passwords are hashed with argon2id", "primary key: user_id",
        "Fixed the password reset in OPS-1234", "max_tokens=4096", "cache key: users-by-id-v2", "mysql -u app -p shop",
        "The key commit is 3f786850e387550fdab836ed7e6dc881de23001b", "Сменили пароль 04.03.2026",
        "ssh-keygen -t ed25519 -N '' -f deploy_key", "openssl x509 -in cert.pem -noout",
        "first pass: 1200 rows", "Password reset emails go through SendGrid", "pin: numpy==1.26",
        "Orders are identified by UUID", "docker login, then ssh -p 2222 deploy@host", "Tests pass: test_refund_v2",
        "Use Authorization: Basic auth for staging", "Смена пароля ломает Outlook2019", "imagePullSecret: regcred-v2",
        "Cache key: v2-deps-linux-x64", "The keystore password is case-sensitive and the format is PKCS12",
        "Сброс пароля на MikroTik RB951Ui-2HnD", "Sign in with Office365", "chown root:www-data, as admin / owner",
    ]  # fmt: skip
    for text in harmless:
        memory.log(text, fields={"secret": "env:DB_PASSWORD"})
    assert texts(entries(memory)) == harmless


def test_only_the_users_own_config_lets_a_false_alarm_through(memory):
    note = "The password is Argon2Hashed"
    assert "config add --user not_secrets" in yamem("remember", note, code=1).stderr
    write(memory, "config.yaml", "not_secrets: [Argon2Hashed]\n")
    yamem("remember", note, code=1)
    write(memory, "config.yaml", "")
    yamem("config", "add", "--user", "not_secrets", "Argon2Hashed")
    yamem("config", "add", "--user", "not_secrets", "Other4Word")
    yamem("remember", note)
    assert note in yamem("recall", "password").stdout
    yamem("check")
    yamem("remember", "The password is Winter2026!", code=1)


def test_a_secret_typed_by_hand_is_masked_everywhere(memory):
    write(
        memory,
        "MEMORY.md",
        f"- The deploy token, which the release job needs every night, is {TOKEN}\n  - notes: {TOKEN}\n",
    )
    write(
        memory,
        "topics/a.md",
        f"---\ndescription: deploy {TOKEN}\n---\n## Deploy\n- type: recipe\n- password: tulip99\n",
    )
    outputs = [
        yamem(*args, code=int(args[0] == "check")).stdout
        for args in (
            ["wake"],
            ["recall", "deploy", "--json"],
            ["show", "MEMORY.md"],
            ["show", "a", "--json"],
            ["check"],
        )
    ]
    assert "MEMORY.md:1: error: A secret" in outputs[-1]
    assert "<SECRET>" in outputs[0]
    assert TOKEN[4:14].lower().encode() not in local_state(memory).lower()
    outputs.append(yamem("set", "release job", "pin=true", "--json").stdout)
    assert not any(TOKEN[:14] in output or "tulip99" in output for output in outputs)
    assert TOKEN in read(memory, "MEMORY.md")
