"""Ranking, trust, scope and the index."""

import os
import subprocess
import sys

import pytest
from conftest import git, hook, session, texts, told, write, yamem
from hypothesis import given, settings
from hypothesis import strategies as st

from yamem import YamemError

NOTES = [
    "Релиз выходит в субботу", "Пользователь любит тёмную тему", "我们在周五部署新版本", "Meet at the café",
    "Use atomic_write_json for state", "getUserName is cached", "Decided in DEC-0054", "DEC-0045 was dropped",
    "Pinned to 1.0.21", "Pinned to 1.21.0", "Strings live in src/lib/i18n.ts", "Install @scope/pkg first",
    "The gateway is a MikroTik", "Образы собирает докер", "सर्वर रात में चलता है", "Die Straße ist gesperrt",
]  # fmt: skip


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("суббота", 0), ("темная тема", 1), ("部署", 2), ("cafe", 3), ("atomic_write_json", 4), ("atomic write", 4),
        ("getUserName", 5), ("getusername", 5), ("user name", 5), ("DEC-0054", 6), ("0054", 6), ("1.0.21", 8),
        ("src/lib/i18n.ts", 10), ("i18n", 10), ("@scope/pkg", 11), ("pkg", 11), ("микротик", 12),
        ("на микротике", 12), ("Docker", 13), ("सर्वर", 14), ("strasse", 15),
    ],
)  # fmt: skip
def test_word_forms(memory, query, expected):
    write(memory, "MEMORY.md", "".join(f"- {note}\n" for note in NOTES))
    for asked in (query, f'"{query}"'):
        assert texts(memory.recall(asked))[0] == NOTES[expected]


def test_aliases_and_a_topics_name_description_and_keywords(memory):
    memory.remember("The ERP is slow", fields={"aliases": "одинэс"})
    write(
        memory,
        "topics/kilns.md",
        "---\ndescription: When glaze cracks\nkeywords: [печь]\n---\n## A\nCool slowly",
    )
    assert texts(memory.recall("одинэс")) == ["The ERP is slow"]
    for query in ("kiln", "cracked glaze", "печи"):
        assert texts(memory.recall(query)) == ["A\n\nCool slowly"]
    assert memory.recall("kilogram").hits == []


def test_no_query_is_a_syntax_error_and_none_exceeds_its_budget(memory):
    write(memory, "MEMORY.md", "".join(f"- near and {'слово ' * n}{n}\n" for n in range(0, 400, 40)))
    pieces = [
        '"',
        "*",
        "(",
        "NEAR",
        "AND",
        "-",
        ":",
        "^",
        "'",
        "\\",
        " ",
        "слово",
        "%",
        "\0",
        "\ud800",
        "9999-99-99",
        "in March 0000",
    ]

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=4)).map("".join), st.integers(1, 3000))
    def check(query, budget):
        assert len(memory.recall(query, budget=budget).text.encode()) < budget

    check()


@pytest.mark.parametrize(
    ("query", "day"),
    [
        ("deploy yesterday", "2026-03-22"), ("что было вчера", "2026-03-22"), ("deploy in February", "2026-02-10"),
        ("deploy в феврале", "2026-02-10"), ("deploy on 17 March", "2026-03-17"), ("deploy last month", "2026-02-10"),
        ("deploy in December", "2025-12-01"), ("deploy 6 дней назад", "2026-03-17"), ("deploy 10.02.2026", "2026-02-10"),
        ("deploy last Tuesday", "2026-03-17"),
    ],
)  # fmt: skip
def test_named_dates_steer(memory, query, day):
    for date in ("2025-12-01", "2026-02-10", "2026-03-17", "2026-03-22", "2026-03-23"):
        write(memory, f"diary/{date}.md", "## 10:00 Deploy")
    assert memory.recall(query).hits[0].date == day
    for week in ("deploy last week", "deploy на прошлой неделе"):
        assert {hit.date for hit in memory.recall(week, limit=2).hits} == {"2026-03-17", "2026-03-22"}


def test_filters_alone_list_newest_first_in_pages(memory):
    for day in range(10, 24):
        write(
            memory,
            f"diary/2026-03-{day}.md",
            f"## 10:00 Day {day}\n- tags: {'even' if day % 2 == 0 else 'odd'}\n",
        )
    pages = [memory.recall(tags="even", since="10d", until="2026-03-21", limit=3, page=n) for n in (1, 2)]
    assert [(texts(page), page.omitted) for page in pages] == [
        (["Day 20", "Day 18", "Day 16"], 1),
        (["Day 14"], 0),
    ]
    assert "Not shown: 1 more (`--page 2`)" in pages[0].text


def test_a_long_entry_is_searched_by_its_parts(memory):
    write(memory, "topics/a.md", "## Long\n\n" + "filler words here\n\n" * 300 + "The needle is here\n")
    [hit] = memory.recall("needle").hits
    assert hit.truncated
    assert hit.text.endswith("The needle is here")
    assert len(hit.text) <= 2000
    assert hit.line > 400


def test_evidence_notices_a_change_but_not_reformatting(memory, project):
    fact = memory.remember("Port is 5433", fields={"evidence": 'conf/db.yml "port: 5433, ssl: on"'})
    for content, freshness in [
        ("port: 5433, ssl: on", "fresh"),
        ("# new comment\r\n'port' :   5433\r\nssl: \"on\"\r\n", "fresh"),
        ("port: 54330, ssl: on", "changed"),
    ]:
        write(project, "conf/db.yml", content)
        assert memory.recall("port").hits[0].freshness == freshness
    for output in (
        memory.wake().text,
        memory.recall("port").text,
        memory.show(fact.id).text,
        str(memory.check()[0]),
    ):
        assert "conf/db.yml no longer has" in output
    assert "CHANGED: Port is 5433 — conf/db.yml" in memory.wake().text
    with pytest.raises(YamemError, match="Not verified"):
        memory.verify(fact.id)
    assert memory.verify(fact.id, {"evidence": 'conf/db.yml "54330"'}).freshness == "fresh"


def test_only_doubtful_entries_are_labelled_and_fresh_leaves_them_out(memory, at):
    memory.remember("kiln plain")
    stale = memory.remember("kiln stale", fields={"ttl": "7d"})
    memory.remember("kiln guess", fields={"certainty": "assumed"})
    memory.remember("kiln expired", fields={"expires": "2026-03-30"})
    at("2026-03-30T10:00")
    assert len(memory.recall("kiln", fresh=True).hits) == 3
    at("2026-03-31T10:00")
    lines = {line.partition(" kiln")[0] for line in memory.recall("kiln", all=True).text.split("\n")}
    assert lines == {"-", "- STALE:", "- ASSUMED:", "- HISTORICAL:"}
    assert "expired" not in memory.wake().text + memory.recall("kiln").text
    assert texts(memory.recall("kiln", fresh=True)) == ["kiln plain"]
    assert memory.verify(stale.id).freshness == "fresh"


def test_old_words_lead_to_the_successor(memory):
    first = memory.remember("We deploy with Capistrano")
    second = memory.remember("Releases use Ansible", supersedes=first.id)
    memory.remember("Shipping goes through Argo", supersedes=second.id)
    assert texts(memory.recall("capistrano")) == ["Shipping goes through Argo"]
    assert memory.recall("capistrano", all=True).hits[0].freshness == "historical"


def test_what_belongs_together_comes_together(memory):
    one = memory.remember("Backups are nightly")
    memory.remember("Dumps happen each Sunday", fields={"contradicts": one.id})
    for query in ("nightly", "sunday"):
        assert [list(hit.labels) for hit in memory.recall(query).hits] == [["CONTRADICTED"]] * 2
    memory.remember("Index the orders table", topic="a", fields={"failed": "a plain build"})
    for n in range(5):
        memory.remember(f"Index orders, note {n}")
    memory.remember("A later try on the orders index", topic="b", fields={"worked": "concurrently"})
    assert texts(memory.recall("index orders table", limit=2))[1] == "A later try on the orders index"


@pytest.fixture
def clients(memory):
    for name, aliases in (("acme", "Ромашка"), ("globex", "Blue Harbor")):
        memory.remember(
            f"Customer {name}", scope=f"client/{name}", fields={"type": "entity", "aliases": aliases}
        )
        memory.remember(f"The mail relay of {name} is slow", scope=f"client/{name}, env/prod")
    memory.remember("Any mail relay needs SPF")
    memory.remember("Flush a slow mail relay queue", scope="client/globex", fields={"type": "recipe"})
    return session(memory, "s1")


def test_scope_filters_before_ranking(clients):
    write(
        clients,
        "topics/noise.md",
        "---\nscope: client/globex\n---\n" + "".join(f"## mail relay {n}\n" for n in range(400)),
    )
    ours = {"The mail relay of acme is slow", "Any mail relay needs SPF"}
    assert set(texts(clients.recall("mail relay", scope="client/acme"))) == ours
    assert "globex" not in clients.wake(scope="Ромашка").text
    hits = clients.recall("mail relay", scope="client/acme", analogies=True).hits
    assert [bool(hit.labels) for hit in hits[:3]] == [False, False, True]
    assert "ANALOGY" in hits[2].labels


def test_focus_is_a_stack_of_one_session(clients):
    task = clients.task_add("Renew the certificate", scope="client/acme")
    clients.focus_push(task.id)
    clients.focus_push("client/globex")
    assert clients.remember("Urgent fact").scope == "client/globex"
    assert session(clients, "s2").focus_show() == []
    assert "Renew the certificate" in yamem("focus", "pop", YAMEM_SESSION="s1").stdout
    assert clients.recall("urgent").hits == []
    assert clients.recall("urgent", scope="all").hits
    assert clients.remember("For everyone", scope="all").scope == ""


def test_a_prompt_that_names_one_entity_sets_the_focus(clients):
    assert "focus" not in told(hook("claude", "prompt", prompt="compare Ромашку with Blue Harbor"))
    said = told(hook("claude", "prompt", prompt="у Ромашки slow mail relay"))
    assert "focus is now client/acme" in said
    assert "of acme is slow" in said
    assert "Flush a slow" not in said
    assert "of globex is slow" not in said
    hook("claude", "prompt", prompt="now blue harbor's printer")
    assert [frame["scope"] for frame in clients.focus_show()] == ["client/globex"]


def test_same_as_joins_two_scopes_reversibly(clients):
    clients.set("Customer acme", {"same-as": "Customer globex"})
    assert "The mail relay of acme is slow" in texts(clients.recall("relay", scope="client/globex"))
    clients.set("Customer acme", {"same-as": ""})
    assert "The mail relay of acme is slow" not in texts(clients.recall("relay", scope="client/globex"))


def test_a_role_enters_wake_and_favours_its_tags(memory):
    role = memory.remember(
        "Auditor", tags="security", fields={"type": "role", "method": "trust nothing", "criteria": "no gaps"}
    )
    memory.remember("Upload limits apply", tags="security")
    memory.remember("Upload limits exist")
    assert texts(memory.recall("upload limits"))[0] == "Upload limits exist"
    memory.focus_push(role.id)
    assert texts(memory.recall("upload limits"))[0] == "Upload limits apply"
    assert "method: trust nothing\n  criteria: no gaps" in memory.wake().text


def test_the_prompt_hook_is_brief_silent_and_never_repeats(memory):
    for n in range(6):
        memory.remember(f"Refund rounding case {n}\n\n{'подробности ' * 150}", topic="refunds")
    memory.remember("Go on with the tests only when the database is up")
    for prompt in ("yes, go on", "да, продолжай", "write a haiku about autumn", "commit this"):
        assert hook("claude", "prompt", prompt=prompt) == {}
    said = [told(hook("claude", "prompt", prompt="why is refund rounding off?")) for _ in range(4)]
    assert 0 < len(said[0].encode()) <= 4000
    assert said[-1] == ""
    assert all("".join(said).count(f"case {n}") <= 1 for n in range(6))
    hook("claude", "start", source="compact")
    assert told(hook("claude", "prompt", prompt="why is refund rounding off?")) == said[0]


def test_the_index_follows_the_disk(memory, project):
    file = write(memory, "topics/a.md", "apple")
    git(project, "add", "-A")
    git(project, "commit", "-m", "apple")
    git(project, "checkout", "-b", "side")
    assert texts(memory.recall("apple")) == ["apple"]
    stat = file.stat()
    file.write_text("mango")
    if os.name != "nt":  # Windows has no ctime to tell such an edit by
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert texts(memory.recall("apple mango")) == ["mango"]
    file.rename(file.with_name("b.md"))
    assert [hit.path for hit in memory.recall("mango").hits] == ["topics/b.md"]
    git(project, "add", "-A")
    git(project, "commit", "-m", "mango")
    git(project, "checkout", "main")
    git(project, "branch", "-D", "side")
    assert texts(memory.recall("apple mango")) == ["apple"]
    file.unlink()
    assert memory.recall("apple mango").hits == []


def test_parallel_readers_share_a_first_build(memory):
    for n in range(450):
        write(memory, f"topics/t{n}.md", f"## Note\nword{n}x")
    command = [sys.executable, "-m", "yamem", "recall", "word7x"]
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert [reader.communicate()[0].count("word7x") for reader in readers] == [1] * 4
    assert memory.status()["entries"] == {"topic": 450}


def test_a_hook_leaves_a_long_build_to_the_background(memory):
    memory.remember("Known at once")
    write(memory, "topics/huge.md", "## Huge\n\n" + "Some words here.\n" * 30_000)
    digest = told(hook("claude", "start"))
    assert "Known at once" in digest
    assert "still being indexed" in digest


def test_a_long_build_reports_progress(memory):
    for n in range(250):
        write(memory, f"topics/t{n}.md", "x")
    reports = []
    memory.progress = lambda done, total: reports.append((done, total))
    memory.status()
    assert reports[0][0] == 200
    assert reports[1][0] == reports[1][1] >= 250


def test_another_dimension_narrows_the_focus_instead_of_lifting_it(clients):
    clients.remember("Production", scope="env/prod", fields={"type": "entity"})
    hook("claude", "prompt", prompt="работаем с Ромашкой")
    said = told(hook("claude", "prompt", prompt="is the mail relay slow in production?"))
    assert "client/acme, env/prod" in said
    assert "of globex" not in said
    assert "of globex" not in clients.show("MEMORY.md").text
    hook("claude", "prompt", prompt="now Blue Harbor in production")
    assert clients.remember("x", scope="env/test").scope == "client/globex, env/test"


def test_a_focus_says_what_it_hides_and_a_mistyped_scope_is_noticed(clients):
    clients.remember("A fact", scope="client/vektor")
    assert "Did you mean client/globex?" in clients.log("x", scope="client/globx").notices[0]
    assert clients.focus_push("Вектор") == [{"scope": "client/vektor"}]
    clients.log("The kiln is cold", scope="client/globex")
    assert "`--scope all`" in clients.recall("kiln").text


@pytest.mark.parametrize("query", ["March 2027", "3 March", "3 марта", "2027-03-03"])
def test_a_date_in_a_notes_text_can_be_searched_for(memory, query):
    write(memory, "MEMORY.md", "- The lease ends on 3 March 2027 (3 марта, 2027-03-03)\n- Other\n")
    assert [text[:9] for text in texts(memory.recall(query))] == ["The lease"]


@pytest.mark.parametrize("query", ["deploys since November", "deploys с ноября"])
def test_since_reaches_up_to_today(memory, query):
    write(memory, "diary/2025-10-01.md", "## 10:00 deploys, deploys\n")
    write(memory, "diary/2026-02-01.md", "## 10:00 deploys were slow that day\n")
    assert memory.recall(query).hits[0].date == "2026-02-01"


def test_no_page_repeats_a_hit(memory):
    notes = (f"## Kiln {n}\n\n{'fire ' * (n % 7)}{'kiln ' * (n % 5)}\n" for n in range(400))
    write(memory, "topics/a.md", "\n".join(notes))
    pages = [memory.recall("kiln fire", limit=100, budget=10**6, page=n).hits for n in range(1, 6)]
    found = [hit.id for hits in pages for hit in hits]
    assert len(found) == len(set(found)) == 300
