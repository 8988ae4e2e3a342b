"""The sanitizer, banks, and the gate between them."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import TOP, as_json, git, hook, read, texts, until, write, yamem

from yamem import Memory, YamemError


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
    assert "--yes" in refused.stderr
    assert not (memory.root / "shared/team/topics").exists()
    shown = yamem("share", "globex-vpn", "--to", "team", "--yes").stdout
    assert "Not committed: `private: true`" in yamem("sync", code=1).stderr  # the bank is synced all the same
    assert git(remote, "log", "--format=%an", "--name-only", "trunk").split() == ["Ops", "topics/vpn.md"]
    sent = git(remote, "show", "trunk:topics/vpn.md")
    assert sent == shown.strip() == refused.stdout.strip()
    assert "Set it on <IP_1> for <TERM_1>. See the journal." in sent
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


def test_share_asks_once_about_each_doubt_and_remembers_for_that_note(memory, remote):
    memory.bank_add("team", remote)
    write(
        memory, "topics/fix.md", "## Fix\n\nQuillon runs Zorbix. Zorbix cost Quillon £900 in the orchard.\n"
    )
    write(memory, "topics/other.md", "## Other\n\nWe lost Zorbix.\n")
    assert "<NAME_1> runs <NAME_2>." in yamem("share", "fix", "--to", "team", "--yes").stdout
    asked = []

    def is_private(doubt):
        asked.append(doubt.value)
        return doubt.value == "Quillon"

    memory.share("fix", to="team", yes=True, is_private=is_private, terms=["orchard"], title="Mend the pump")
    assert (asked, "this note alone" in memory.notices[0]) == (["Quillon", "Zorbix", "£900"], True)
    again = yamem("share", "fix", "--to", "team", "--yes").stdout
    assert "Zorbix cost <NAME_1> £900 in the <TERM_1>" in again
    assert "title: Mend the pump" in again
    assert "Zorbix" not in yamem("share", "other", "--to", "team", "--yes").stdout
    yamem("sync")
    assert "runs Zorbix" in git(remote, "show", "trunk:topics/fix.md")
    assert "Zorbix" not in yamem("share", "fix", "--to", "team", "--yes", "--afresh").stdout
    assert "Zorbix" not in yamem("share", "fix", "--to", "team", "--yes").stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [("spooler.\n", "spooler. Clear the queue.\n"), ("title:", "tags: Clear the queue\ntitle:")],
)
def test_sharing_again_keeps_what_a_colleague_added_to_the_copy(memory, old, new):
    memory.bank_add("team")
    note = memory.remember("Restart the spooler.")
    path = memory.share(note.id, to="team", yes=True)["path"]
    write(memory, path, read(memory, path).replace(old, new))
    assert "was edited since" in yamem("share", note.id, "--to", "team", "--yes", code=1).stderr
    assert "Clear the queue" in read(memory, path)
    assert "Clear the queue" not in memory.share(note.id, to="team", yes=True, afresh=True)["text"]


@pytest.mark.parametrize("is_topic", [False, True])
def test_a_title_is_cut_only_after_it_is_sanitized(memory, tmp_path, is_topic):
    text = "When the payment gateway is down at night, call the duty line on +7 916 123 45 67 and wait.\nSo it goes."
    note = memory.remember(text, topic="duty")
    copy = memory.share("duty" if is_topic else note.id, out=tmp_path, yes=True)["text"]
    assert ("916" in copy, "## When the payment gateway" in copy) == (False, True)


@pytest.mark.parametrize(
    "text", ["as john-smith@kvartalsrv", "sftp web-admin@kvartalsrv", "mysql-admin@kvartalsrv"]
)
def test_a_login_at_a_machine_is_no_unit(memory, text):
    assert "kvartal" not in memory.sanitize(text).text


def test_a_copy_has_a_title_a_name_and_a_line_on_the_map(memory, tmp_path):
    note = memory.remember("Перезапуск очереди печати: остановите службу, очистите папку и запустите снова.")
    copy = memory.share(note.id, out=tmp_path, yes=True)
    assert copy["path"].endswith("perezapusk-ocheredi-pechati.md")
    assert "title: Перезапуск очереди печати\ndescription: " in copy["text"]


def test_what_the_memory_knows_is_private(memory, project):
    git(project, "remote", "add", "origin", "git@github.com:tarnwick/shop.git")
    memory.remember("Счёт", scope="client/молзавод-север")
    text = "psql buh_molzavod2_test, tarnwick_ci; db_login: kestrel; backup codes: 4821 7730, 9a3f2 77c1b"
    assert re.findall("molzavod|tarnwick|kestrel|4821|77c1b", memory.sanitize(text, strict=True).text) == []


@pytest.mark.parametrize(
    "command",
    [
        "`systemctl restart postgresql@16-main`, then openvpn-server@server",
        "`awk '{print $10}' access.log`",
        "AADSTS50126: Error validating credentials",
        "`chronyc tracking --zorbix-mode` and `journalctl -u zabbix-agent2`",
    ],
)
def test_commands_stay_whole(memory, command):
    assert memory.sanitize(command, strict=True).text == command


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_share_shows_each_doubt_in_its_line_at_a_terminal(memory, tmp_path):
    write(memory, "topics/fix.md", "## Fix\n\nQuillon runs Zorbix.\n")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\nn\ny\n")
    command = [sys.executable, "-m", "yamem", "share", "fix", "--out", tmp_path / "copy.md"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert 'Quillon runs Zorbix.\nIs "Quillon" private?' in done.stderr
    assert "<NAME_1> runs Zorbix." in (tmp_path / "copy.md").read_text()


def test_the_gate_names_an_unanswered_doubt(memory, remote):
    memory.bank_add("team", remote)
    write(memory, "shared/team/topics/a.md", "- Restart Zorbix\n")
    assert "the doubtful word `Zorbix` in topics/a.md:1" in yamem("sync", code=1).stderr
    yamem("config", "add", "allow", "Zorbix")
    yamem("sync")
    assert "Zorbix" in git(remote, "show", "trunk:topics/a.md")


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
    assert "Not pushed" in message
    assert "update-ref -d HEAD" in message
    assert "10.1.1.1" not in message
    pushed = subprocess.run(["git", "push", "origin", "trunk"], cwd=bank, capture_output=True, text=True)
    assert pushed.returncode
    assert "Not pushed" in pushed.stderr
    assert git(remote, "branch") == ""
    assert any(problem.level == "error" for problem in memory.check()) == (where in ("file", "name"))


def test_what_others_published_does_not_block_us(memory, remote, tmp_path):
    git(tmp_path, "clone", remote, "theirs")
    write(tmp_path, "theirs/topics/a.md", "## Mirror\n\nAt 10.1.1.1\n")
    for args in (["add", "-A"], ["commit", "-m", "x"], ["push"]):
        git(tmp_path / "theirs", *args)
    memory.bank_add("team", remote)
    write(memory, "shared/team/topics/a.md", "## Mirror\n\nAt 10.1.1.1\n\n## More\n")
    assert memory.check() == []
    assert "not pushed" not in memory.wake().text
    until(lambda: "More" in git(memory.root / "shared/team", "show", "HEAD:topics/a.md"))
    assert "More" not in git(remote, "show", "trunk:topics/a.md")
    git(memory.root / "shared/team", "push")
    assert "More" in git(remote, "show", "trunk:topics/a.md")


def test_a_url_from_a_cloned_config_waits_for_approval(memory, remote):
    config = f"format: 1 # ours\nbanks:\n    team:\n        url: '{remote}' # agreed\n    ../../x:\n        url: {remote}\n"
    write(memory, "config.yaml", config)
    assert f"yamem bank add team {shlex.quote(str(remote))}" in yamem("sync").stdout
    with pytest.raises(YamemError, match="not fetched"):
        memory.share(memory.remember("A recipe").id, to="team", yes=True)
    assert not (memory.root / "shared").exists()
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
    assert "oil-the-hinge (1, bank drive)" in other.wake().text
    write(memory, "shared/drive/topics/leak.md", "at 10.1.1.1")
    assert memory.sync()[1].state == "refused"
    assert not (tmp_path / "drive/topics/leak.md").exists()
    assert "nowhere else" in yamem("bank", "remove", "drive", code=1).stderr
    (memory.root / "shared/drive/topics/leak.md").unlink()
    yamem("bank", "remove", "drive")
    assert read(memory, "config.yaml") == before
    assert (tmp_path / "drive/topics/oven.md").exists()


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
    assert "На шлюзе <IP_1> у <TERM_1>" in done.stdout
    assert "bank recipes" in done.stdout


@pytest.mark.parametrize(
    "data", ["Клиент".encode("cp1251"), b"## Mine\n- private: true\n", b"## Mine\n\t- private: true\n"]
)
def test_the_gate_stops_what_it_cannot_read_and_what_is_marked_private(memory, remote, data):
    memory.bank_add("team", remote)
    write(memory, "shared/team/topics/a.md", data)
    assert "topics/a.md" in yamem("sync", code=1).stderr
    assert git(remote, "branch") == ""


def test_subsections_give_up_their_provenance_and_privacy_too(memory):
    memory.bank_add("team")
    write(
        memory,
        "topics/a.md",
        "## Tunnel\n\nSteps\n\n### More\n- source: the director\n\n[r]: ../private/pay.md\n",
    )
    for _ in range(2):
        shared = memory.share("a", to="team", yes=True)
    assert "director" not in shared["text"]
    assert "pay.md" not in shared["text"]
    assert shared["path"].endswith("/a.md")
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
    assert code in text
    assert prose in text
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
