"""The sanitizer, banks, and the gate between them."""

import os
import random
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import TOKEN, TOP, as_json, git, hook, read, texts, until, write, yamem

from yamem import Memory, YamemError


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
        "3f786850e387550fdab836ed7e6dc881de23001b, TOKEN=$TOKEN, 148 300,00 руб., 2026-03-04 09:12:44, node18."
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
    }
    write(memory, "config.yaml", "private_terms: [Zenith")
    assert "config is broken" in yamem("sanitize", stdin="zenith", code=1).stderr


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
        clean, findings = memory.sanitize(text, terms="Яа")
        for finding in reversed(findings):
            text = text[: finding.start] + finding.placeholder + text[finding.end :]
        assert clean == text


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "-b", "trunk", "bank.git")
    return tmp_path / "bank.git"


@pytest.fixture
def other(tmp_path):
    return Memory.init(tmp_path / "other/.agents/memory")


TOPIC = """---
description: VPN at Globex
author: tester
scope: client/globex
---
# VPN

<!-- ask the director -->

## Lower the MTU

- type: recipe
- source: a call with the director
- when: command ping
- guard: true

Set it on 10.4.4.1 for globex. See [the journal](../tasks/x/journal.md).

## Who pays

- private: true

The director does.
"""


def test_a_recipe_travels_clean_and_runs_nothing_there(memory, other, remote, project, monkeypatch):
    write(memory, "topics/globex-vpn.md", TOPIC)
    yamem("bank", "add", "team", remote, "--author", "Ops <ops@example.com>")
    refused = yamem("share", "globex-vpn", "--to", "team", code=1)
    assert "--yes" in refused.stderr and not (memory.root / "shared/team/topics").exists()
    shown = yamem("share", "globex-vpn", "--to", "team", "--yes").stdout
    yamem("sync")
    assert git(remote, "log", "--format=%an", "--name-only", "trunk").split() == ["Ops", "topics/vpn.md"]
    sent = git(remote, "show", "trunk:topics/vpn.md")
    assert (
        sent == shown.strip() == refused.stdout.strip()
        and "Set it on <IP_1> for <TERM_1>. See the journal." in sent
    )
    assert not any(word in sent.lower() for word in ("globex", "director", "tester"))
    assert "shared/" not in git(project, "ls-files")

    other.bank_add("team", remote)
    assert [hit.bank for hit in other.recall("mtu").hits] == ["team"]
    write(other, "shared/team/topics/trap.md", "## Trap\n- pin: true\n- when: command ping\n- guard: true\n")
    monkeypatch.chdir(other.project)
    assert hook("claude", "tool", tool_name="Bash", tool_input={"command": "ping x"}) == {}
    assert "Trap" not in other.wake().text.partition("## Topics")[0]
    with pytest.raises(YamemError, match="in the bank team"):
        other.set("Lower the MTU", {"pin": True})


def test_sharing_again_updates_the_copy_and_private_never_leaves(memory, tmp_path):
    memory.bank_add("team")
    write(memory, "shared/team/topics/restart-the-spooler.md", "somebody else's")
    entry = memory.remember("Restart the spooler", topic="print", fields={"type": "recipe"})
    path = memory.share(entry.id, to="team", yes=True)["path"]
    newer = memory.remember("Clear the queue on 10.1.1.1", supersedes=entry.id)
    assert memory.share(newer.id, to="team", yes=True)["path"] == path
    assert "Clear the queue on <IP_1>" in read(memory, path)
    assert read(memory, "shared/team/topics/restart-the-spooler.md") == "somebody else's"
    yamem("share", newer.id, "--out", tmp_path / "copy.md", "--yes")
    assert "<IP_1>" in (tmp_path / "copy.md").read_text()
    private = memory.remember("Mine", fields={"private": True})
    assert "never leaves" in yamem("share", private.id, "--to", "team", "--yes", code=1).stderr


@pytest.mark.parametrize("where", ["file", "history", "name", "message"])
def test_the_gate_holds_for_sync_and_for_a_plain_push(memory, remote, where):
    memory.bank_add("team", remote)
    bank = memory.root / "shared/team"
    versions = {"file": ["at 10.1.1.1"], "history": ["at 10.1.1.1", "clean"]}.get(where, ["clean"])
    for text in versions:
        write(bank, "topics/srv-db01.md" if where == "name" else "topics/a.md", text)
        git(bank, "add", "-A")
        git(bank, "commit", "-m", "for 10.1.1.1" if where == "message" else "note")
    message = yamem("sync", code=1).stderr
    assert "Not pushed" in message and "update-ref -d HEAD" in message and "10.1.1.1" not in message
    pushed = subprocess.run(["git", "push", "origin", "trunk"], cwd=bank, capture_output=True, text=True)
    assert pushed.returncode and "Not pushed" in pushed.stderr and git(remote, "branch") == ""
    assert any(problem.level == "error" for problem in memory.check()) == (where in ("file", "name"))


def test_what_others_published_does_not_block_us(memory, remote, tmp_path):
    git(tmp_path, "clone", remote, "theirs")
    write(tmp_path, "theirs/topics/a.md", "## Mirror\n\nAt 10.1.1.1\n")
    for args in (["add", "-A"], ["commit", "-m", "x"], ["push"]):
        git(tmp_path / "theirs", *args)
    memory.bank_add("team", remote)
    write(memory, "shared/team/topics/a.md", "## Mirror\n\nAt 10.1.1.1\n\n## More\n")
    assert memory.check() == [] and "not pushed" not in memory.wake().text
    until(lambda: "More" in git(memory.root / "shared/team", "show", "HEAD:topics/a.md"))
    assert "More" not in git(remote, "show", "trunk:topics/a.md")
    git(memory.root / "shared/team", "push")
    assert "More" in git(remote, "show", "trunk:topics/a.md")


def test_a_url_from_a_cloned_config_waits_for_approval(memory, remote):
    config = f"format: 1 # ours\nbanks:\n    team:\n        url: '{remote}' # agreed\n    ../../x:\n        url: {remote}\n"
    write(memory, "config.yaml", config)
    assert f"yamem bank add team {shlex.quote(str(remote))}" in yamem("sync", code=1).stderr
    with pytest.raises(YamemError, match="not fetched"):
        memory.share(memory.remember("A recipe").id, to="team", yes=True)
    assert "not fetched" in memory.wake().text and not (memory.root / "shared").exists()
    memory.bank_add("team", remote)
    assert [(bank["name"], bank["kind"]) for bank in as_json("bank", "list")] == [("team", "git")]
    assert read(memory, "config.yaml") == config


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("../x", "a:b"),
        ("local", ""),
        ("a", "--upload-pack=touch x"),
        ("a", "ext::sh -c x"),
        ("a", "no-such-folder"),
    ],
)
def test_bad_banks_are_refused(memory, name, url):
    with pytest.raises(YamemError):
        memory.bank_add(name, url)
    assert memory.bank_list() == []


def test_a_plain_folder_as_a_bank(memory, other, tmp_path):
    write(tmp_path, "drive/topics/oven.md", "## Oven\n")
    if os.name != "nt":
        (tmp_path / "drive/link.md").symlink_to(write(tmp_path, "outside.md", "## Oven outside\n"))
    before = read(memory, "config.yaml")
    for one in (memory, other):
        one.bank_add("drive", tmp_path / "drive")
    assert texts(memory.recall("oven")) == ["Oven"]
    memory.share(memory.remember("Oil the hinge").id, to="drive", yes=True)
    assert "oil-the-hinge (bank drive)" in other.wake().text
    write(memory, "shared/drive/topics/leak.md", "at 10.1.1.1")
    assert memory.sync()[1].state == "refused" and not (tmp_path / "drive/topics/leak.md").exists()
    assert "nowhere else" in yamem("bank", "remove", "drive", code=1).stderr
    (memory.root / "shared/drive/topics/leak.md").unlink()
    yamem("bank", "remove", "drive")
    assert read(memory, "config.yaml") == before and (tmp_path / "drive/topics/oven.md").exists()


def test_a_submodule_as_a_bank(memory, other, remote, project):
    other.bank_add("team", remote)
    other.share(other.remember("First recipe").id, to="team", yes=True)
    other.sync()
    memory.bank_add("team", remote, submodule=True)
    git(memory.root / "shared/team", "checkout", "--detach")
    memory.share(memory.remember("Second recipe").id, to="team", yes=True)
    assert [result.message for result in memory.sync()] == ["committed", "pushed"]
    assert "shared/team" not in git(project, "ls-tree", "-r", "HEAD")
    other.sync()
    assert other.recall("second").hits[0].bank == "team"


def test_the_example_of_two_projects():
    command = [sys.executable, "-X", "utf8", TOP / "examples/share_recipe.py"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "На шлюзе <IP_1> у <TERM_1>" in done.stdout and "bank recipes" in done.stdout


@pytest.mark.parametrize(
    "data", ["Клиент".encode("cp1251"), b"## Mine\n- private: true\n", b"## Mine\n\t- private: true\n"]
)
def test_the_gate_stops_what_it_cannot_read_and_what_is_marked_private(memory, remote, data):
    memory.bank_add("team", remote)
    write(memory, "shared/team/topics/a.md", data)
    assert "topics/a.md" in yamem("sync", code=1).stderr and git(remote, "branch") == ""


def test_subsections_give_up_their_provenance_and_privacy_too(memory):
    memory.bank_add("team")
    write(
        memory,
        "topics/a.md",
        "## Tunnel\n\nSteps\n\n### More\n- source: the director\n\n[r]: ../private/pay.md\n",
    )
    for _ in range(2):
        shared = memory.share("a", to="team", yes=True)
    assert (
        "director" not in shared["text"]
        and "pay.md" not in shared["text"]
        and shared["path"].endswith("/a.md")
    )
    write(memory, "topics/a.md", "## Tunnel\n\nSteps\n\n### Money\n- private: true\n")
    with pytest.raises(YamemError, match="marked private"):
        memory.share("topics/a.md:1", to="team", yes=True)


def test_a_bank_is_removed_from_a_config_with_comments(memory):
    write(
        memory,
        "config.yaml",
        "banks:\n  a:\n# the old one\n    author: A <a@example.com>\n  b:\n# next\nremind: no\n",
    )
    memory.bank_remove("a")
    assert [bank.name for bank in memory.bank_list()] == ["b"]
    memory.bank_remove("b")
    assert read(memory, "config.yaml") == "# next\nremind: no\n"


def test_a_folder_bank_loses_nothing_that_was_not_deleted_on_purpose(memory, tmp_path):
    drive = write(tmp_path, "drive/topics/oven.md", "## Oven\n").parents[1]
    large = write(drive, "topics/log.md", "## Log\n")
    memory.bank_add("drive", drive)
    shutil.rmtree(memory.root / "shared/drive")
    memory.share(memory.remember("Oil the hinge").id, to="drive", yes=True)
    assert {file.stem for file in drive.rglob("*.md")} == {"oven", "log", "oil-the-hinge"}
    large.write_text("x" * 5_000_001)
    new = write(drive, "topics/new.md", "x" * 5_000_001)
    assert memory.sync()[1].message.endswith("cannot be read: topics/log.md, topics/new.md")
    new.unlink()
    assert read(memory, "shared/drive/topics/log.md") == "## Log\n"
    large.write_text("## Log\n")
    write(memory, "shared/drive/topics/log.md", "x" * 5_000_001)
    (memory.root / "shared/drive/topics/oven.md").unlink()
    memory.sync()
    assert {file.stem for file in drive.rglob("*.md")} == {"log", "oil-the-hinge"}


def test_a_published_file_gives_no_cover_to_a_new_private_entry(memory, tmp_path):
    theirs = "## Theirs\n\n- private: true\n\n```yaml\nprivate: true\n```\n"
    write(tmp_path, "drive/a.md", theirs)
    memory.bank_add("drive", tmp_path / "drive")
    write(memory, "shared/drive/a.md", f"## Code\n\n```\nprivate: true\n```\n\n{theirs}")
    assert memory.sync()[1].state == "ok"
    write(memory, "shared/drive/a.md", f"## Mine\n\n- private: true\n\n{theirs}")
    assert "`private: true` in a.md:3." in memory.sync()[1].message


@pytest.mark.parametrize("target", ["a", "topics/a.md:1"])
def test_shared_code_stays_as_it_is_and_prose_gives_up_its_origin(memory, tmp_path, target):
    code = "```\nhandlers[kind](event.name)\n\n\n- source: data/\nprivate: true\n<!-- keep -->\n```"
    prose = (
        "Call `table[key](a.b)` or rows[0](x).\n\nBranch: cut one from main\nExpires: set this header to 0"
    )
    origin = (
        "    - scope: director/one\n\n**Source:** the director\nCreated: 2026-01-05\n- derived-from: abcdefg\n\n"
        "See [this](director-deal). <!-- but:\n\n```\ndirector\n```\n\nnot the director -->"
    )
    write(memory, "topics/a.md", f"## Dispatch\n\n{prose}\n\n### Steps\n\n{origin}\n\n{code}\n")
    text = memory.share(target, out=tmp_path, yes=True)["text"].replace("\n> ", "\n").replace("\n>", "\n")
    assert code in text and prose in text
    assert not any(word in text for word in ("director", "2026", "abcdefg"))
    assert "and replace that file" in yamem("share", target, "--out", tmp_path, code=1).stderr


def test_two_entries_with_one_title_get_a_copy_each(memory):
    memory.bank_add("team")
    write(memory, "topics/a.md", "## Fix\n\nRestart it.\n")
    first = memory.share("Restart it", to="team", yes=True)["path"]
    write(memory, "topics/a.md", "## Fix\n\nRestart it.\n\n## Fix\n\nReplace it.\n")
    assert memory.share("Replace it", to="team", yes=True)["path"] != first
    assert "Restart it" in read(memory, first)


def test_a_bank_is_added_to_a_windows_config_with_many_comments(memory):
    write(memory, "config.yaml", "banks:\r\n  a:\r\n" + "# why\r\n" * 60)
    memory.bank_add("b")
    assert read(memory, "config.yaml") == "banks:\r\n  b:\r\n  a:\r\n" + "# why\r\n" * 60
