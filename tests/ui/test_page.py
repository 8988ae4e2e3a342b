"""`yamem ui` as a process, used through headless Chromium, and checked against the files."""

import http.client
import json
import re
import shutil
import tomllib
from urllib.parse import urlencode, urlsplit

import pytest
from browser import page, press, settled, started, tab, url  # noqa: F401
from conftest import TOKEN, TOP, hook, read, session, snapshot, texts, write, yamem
from playwright.sync_api import expect

from yamem import Memory, YamemError
from yamem.loop.kinds import RequestState
from yamem.loop.ledgers import Ledgers


def test_a_weeks_review(memory, project, page, url):
    hook("claude", "prompt", prompt="Never deploy on Fridays, remember that.")
    old = memory.remember("Invoices go out by post.")
    memory.remember("Billing is paperless.", fields={"contradicts": old.id})
    write(project, "compose.yml", "5433")
    memory.remember("The database is on 5433.", fields={"evidence": 'compose.yml "5433"'})
    write(project, "compose.yml", "6543")
    memory.remember("The office is closed.", fields={"expires": "2026-03-01"})
    memory.remember("Staging lives at stage.example.com.", fields={"created": "2026-01-05"})
    memory.remember("Staging moved to preview.example.com.")
    memory.remember("Email reminders go out 48 hours before the appointment.")
    memory.remember("SMS reminders go out 24 hours before the appointment.")
    write(memory, "backlog.md", "- [ ] Repaint the sign\n  - created: 2025-01-01\n")
    Ledgers(memory).requests.add("shell: make release", state="waiting", agent="main")
    before = snapshot(memory.root)

    page.goto(url + "inbox")
    press(page, "Dismiss", "Dismissed.")
    assert memory.inbox() == []
    press(page, "Undo", "Undone.")
    page.locator("article", has_text="Fridays").focus()
    page.keyboard.press("1")
    settled(page, "Saved as a note.")
    assert "Never deploy on Fridays" in read(memory, "MEMORY.md")
    page.keyboard.press("u")
    settled(page, "Undone.")
    assert (snapshot(memory.root), len(memory.inbox())) == (before, 1)

    page.locator(".side", has_text="paperless").get_by_role("button", name="Only this one").click()
    settled(page, "Moved to the archive.")
    page.locator(".side", has_text="preview").get_by_role("button", name="Only this one").click()
    expect(page.locator(".side", has_text="preview")).to_have_count(0)
    settled(page, "Moved to the archive.")
    assert "stage.example.com" in read(memory, "archive.md")
    press(page, "True without that evidence", "Marked as checked")
    expect(page.locator(".diff del").first).to_contain_text("The office is closed.")
    press(page, "Apply", "Tidied.")
    press(page, "Both hold", "Both are marked")
    press(page, "Still planned", "Saved.")
    press(page, "Deny", "Denied.", "make release")
    press(page, "Undo", "Undone.")
    press(page, "Approve", "Approved.", "make release")
    press(page, "Take back", "Undone.")
    assert "state: waiting" in read(memory, "loop/requests.md")
    press(page, "Approve", "Approved.", "make release")
    expect(page.get_by_text("The notes are in order")).to_be_visible()
    assert re.findall("by post|office is closed|paperless", read(memory, "archive.md")) == [
        "by post",
        "office is closed",
    ]
    assert "evidence" not in read(memory, "MEMORY.md")
    assert "state: approved" in read(memory, "loop/requests.md")
    Ledgers(memory).requests.mark(["1"], RequestState.SETTLED)
    press(page, "Undo", "the agent has already acted")
    assert "is live" not in session(memory, "next").wake().text.replace("Claude Code on main is live", "")


def test_notes_are_found_and_changed_and_no_edit_is_lost(memory, page, url):
    printer = memory.remember("The printer is in room 4.", tags="office", fields={"author": "Sam"})
    page.goto(url + "notes")
    page.get_by_text("Add a note").click()
    page.get_by_label("What should the agent remember?").fill("Backups run at two every night.")
    press(page, "Save", "Saved as a note.")
    found = page.locator("#results a.title")
    expect(found).to_have_count(2)
    page.get_by_role("searchbox").fill("backup")
    expect(found).to_have_text(["Backups run at two every night."])
    found.click()

    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("Text").fill("Backups run at three every night.")
    write(memory, "MEMORY.md", read(memory, "MEMORY.md").replace("two", "five"))
    press(page, "Save", "Not saved")
    expect(page.locator("#conflict pre")).to_contain_text("five")
    press(page, "Save mine as a new note", "Saved as a note.")
    assert re.findall("five|three", read(memory, "MEMORY.md")) == ["five", "three"]

    expect(page.locator("[data-entry]")).to_contain_text("three")
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("Text").fill("Backups run at four.\nThey take an hour.")
    press(page, "Pin", "Saved.")  # what is typed outlives another button
    expect(page.get_by_text("At every wake.")).to_be_visible()
    press(page, "Save", "Saved.")
    expect(page.locator("[data-entry]")).to_contain_text("an hour")
    press(page, "Make private", "Saved.")
    assert "- Backups run at four.\n  They take an hour.\n" in read(memory, "private/MEMORY.md")
    assert "four" not in read(memory, "MEMORY.md")

    page.goto(url + f"entry?id={printer.id}&edit=1")
    page.get_by_label("Text").fill("The printer is in room 6.")
    memory.set(printer.id, text="The printer is in room 5.")
    press(page, "Save", "Not saved")
    press(page, "Replace it with mine", "Saved.")
    expect(page.locator("[data-entry]")).to_contain_text("room 6")
    press(page, "Undo", "Undone.")
    expect(page.locator("[data-entry]")).to_contain_text("room 5")

    for query in ("tag=office", "author=sam"):
        page.goto(url + f"notes?{query}")
        expect(found).to_have_text(["The printer is in room 5."])


def test_the_board(memory, page, url, tmp_path):
    first = memory.task_add("Port the invoices", due="2026-03-01")
    memory.task_add("Remove the old renderer", fields={"after": first.id})
    Memory.init(tmp_path / "blog/.agents/memory").task_add("Write a post")
    page.goto(url + "tasks")
    expect(page.locator("article", has_text="old renderer")).to_contain_text("blocked")
    page.get_by_label("A new task").fill("Order paper")
    press(page, "Add", "Task added.")
    press(page, "Done", "Finished.", "Order paper")
    assert "[x] Order paper" in read(memory, "archive.md")
    page.get_by_label("All projects").check()
    expect(page.locator("article", has_text="Write a post")).to_contain_text("blog")
    expect(page.locator("article", has_text="Write a post").get_by_role("button")).to_have_count(0)
    press(page, "Start", "Started.", "Port the invoices")
    page.locator("section", has_text="In progress").get_by_role("link", name="Port the invoices").click()
    for label, text in [("Add a step", "Compare PDFs"), ("Add to the journal", "Fonts differ")]:
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("li", has_text=text).first).to_be_visible()
    press(page, "Done: Compare PDFs", "Saved.")
    assert "- [x] Compare PDFs" in read(memory, "backlog.md")
    assert "Fonts differ" in next(memory.root.glob("tasks/*/journal.md")).read_text()
    assert memory.task_list()[0].status == "in-progress"


def test_sessions_and_learning_follow_the_disk(memory, page, url, at):
    Memory.init(traits=True)
    trait = memory.self_model().sections["traits"][0].entries[0]
    lesson = memory.remember("Build indexes concurrently.", fields={"type": "lesson"})
    memory.remember("Never push to main.")
    session(memory, "one", "Codex").wake()
    for day, result in [(10, "ok"), (12, "failed")]:
        at(f"2026-03-{day}T10:00")
        session(memory, f"s{day}").sleep(
            "Migrated", next="drop the column", outcomes={lesson.id: result, trait.id: "failed"}
        )
    at("2026-03-23T10:00")  # the server's time
    memory.show(lesson.id)
    page.goto(url + "sessions/told")
    expect(page.locator("li", has_text="Never push to main.")).to_contain_text("At the start")
    page.goto(url + "learning")
    expect(page.locator(".mark")).to_have_text(["✓", "✕"])
    expect(page.locator(".bars a")).to_have_text(["Build indexes concurrently."])
    weight = memory.inspect(trait.id)[trait.id].entry.fields["weight"]
    chart = page.locator("article", has_text=trait.title).get_by_role("img")
    expect(chart).to_have_attribute("aria-label", re.compile(rf", {weight}$"))

    with page.expect_response("**/revision"):
        page.goto(url + "sessions")
    expect(page.locator(".handoff").first).to_contain_text("drop the column")
    memory.log("Restarted the queue.")
    expect(page.get_by_text("Restarted the queue.")).to_be_visible()
    write(memory, "MEMORY.md", "".join(f"- Shelf {n} holds the files of year {n}.\n" for n in range(400)))
    page.goto(url + "sessions/next")
    left_out = page.locator("#left-out li").first.inner_text()
    assert "Shelf" in left_out
    assert left_out not in memory.wake().text


def test_sharing(memory, page, url, tmp_path):
    (bank := tmp_path / "bank").mkdir()
    memory.bank_add("recipes", bank)
    memory.remember("Restart the orange queue on 10.4.0.7 with Zorbix.", fields={"type": "recipe"})
    page.goto(url + "share")
    page.get_by_role("link", name="Restart").click()
    expect(page.locator("#copy")).to_contain_text("<IP_1>")
    page.get_by_label("Also hide").fill("orange")
    expect(page.locator("#copy")).not_to_contain_text(re.compile("orange|Zorbix"))
    page.get_by_label("Keep it: Zorbix").check()
    expect(page.locator("#copy")).to_contain_text("Zorbix")
    assert list(bank.rglob("*.md")) == []
    expect(page.get_by_text("Publishing cannot be undone")).to_be_visible()
    press(page, "Publish", "Published.")
    [copy] = bank.glob("topics/*.md")
    assert "Restart the <TERM_1> queue on <IP_1> with Zorbix." in copy.read_text()
    assert "orange" not in copy.name + copy.read_text()

    page.goto(url + "share")
    page.get_by_role("link", name="Restart").first.click()
    expect(page.locator("#copy")).to_contain_text("<TERM_1> queue on <IP_1> with Zorbix")
    page.route("**/share?*", lambda route: None)  # the preview is not redrawn in time
    page.get_by_label("Also hide").fill("queue")
    press(page, "Publish", "the copy has changed")
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_label("Also hide").fill("queue, ")
    expect(page.locator("#copy")).not_to_contain_text("queue")
    press(page, "Publish", "Published.")
    [renamed] = bank.glob("topics/*.md")
    assert ("queue" in copy.name, "queue" in renamed.name + renamed.read_text()) == (True, False)


def ask(url, path="", form=None, **headers):
    address = urlsplit(url)
    if form is not None:
        headers = {
            "Origin": f"http://{address.netloc}",
            "Content-Type": "application/x-www-form-urlencoded",
        } | headers
    connection = http.client.HTTPConnection(address.netloc)
    connection.request(
        "GET" if form is None else "POST", address.path + path, form and urlencode(form), headers
    )
    with connection.getresponse() as response:
        response.text = response.read().decode()
    connection.close()
    return response


def test_who_is_let_in(memory, url):
    note = {"text": "A note."}
    assert urlsplit(url).hostname == "127.0.0.1"
    assert ask(url[:-2] + "/").status == ask(url.rsplit("/", 2)[0] + "/").status == 403
    assert ask(url, Host="example.com").status == 403
    assert ask(url, "notes/add", note, Origin="http://example.com").status == 403
    assert ask(url, "notes/add", note, Origin="").status == 403
    assert ask(url, "notes/add?text=x").status == 405
    assert texts(memory.recall()) == []
    assert "default-src 'none'" in ask(url).headers["Content-Security-Policy"]
    assert "Try another `--port`" in yamem("ui", "--port", urlsplit(url).port, code=1).stderr

    key = re.search(r'"undo":"(\w+)"', ask(url, "notes/add", note).text)[1]
    session(memory, "agent").task_add("An agent's task")
    assert ask(url, "undo", {"key": key}).status == 200
    assert ask(url, "undo", {"key": key}).status == 400
    assert texts(memory.recall()) == ["An agent's task"]


def test_notes_stay_text_and_reading_changes_nothing(memory, project, url):
    hostile = (
        "<script>x()</script> [a](javascript:x()) ![b](https://example.com/b.png) [c](../../../outside.md)"
    )
    write(
        memory,
        "MEMORY.md",
        f"- {hostile}\n  - id: hostile\n  - type: lesson\n- The key is {TOKEN}\n  - id: keyed\n",
    )
    write(project, "outside.md", "Not of the memory.")
    before = snapshot(memory.root)
    views = [
        "",
        "inbox",
        "tidies",
        "conversations",
        "findings",
        "notes",
        "notes/choices",
        "tasks",
        "sessions",
        "sessions/told",
        "sessions/next",
        "learning",
        "share",
    ]
    for view in [*views, "entry?id=hostile", "entry/past?id=hostile", "entry?id=keyed"]:
        response = ask(url, view)
        assert response.status == 200, view
        assert not re.search(rf'<script>|href="(javascript|\.\.)|<img src="http|{TOKEN}', response.text), view
    assert "&lt;script&gt;" in ask(url, "entry?id=hostile").text
    assert ask(url, "entry?id=../../outside.md").status == ask(url, "static/../server.py").status == 404
    masked = memory.inspect("keyed")["keyed"].entry.text
    assert ask(url, "entry/edit", {"id": "keyed", "old_text": masked, "text": masked + "!"}).status == 400
    assert ask(url, "entry/forget", {"id": " script"}).status == 400  # words of a note are no id
    assert snapshot(memory.root) == before
    assert not any((memory.root / ".local" / name).exists() for name in ("use.log", "tidied", "tidy.json"))
    assert "Заметки" in ask(url, **{"Accept-Language": "ru-RU,ru;q=0.9"}).text


def test_a_step_over_many_files_shows_its_diff_on_request(memory, url):
    for month in ("01", "02"):
        for name in ("aaaa", "bbbb"):
            write(memory, f"diary/2025-{month}-05.{name}.md", f"## 10:00 Fired kiln {name} in {month}\n")
    write(memory, "diary/2025-03-05.aaaa.md", "# Not only entries\n\n## 10:00 Glazed\n")
    write(memory, "diary/2025-03-05.md", "## 09:00 Swept\n")
    before = snapshot(memory.root)
    january, _ = re.findall(r"tidy/diff\?key=(\w+)", ask(url, "findings").text)
    assert "<ins>## 10:00 Fired kiln bbbb in 01" in ask(url, f"tidy/diff?key={january}").text
    undo = json.loads(ask(url, "tidy", {"step": january}).text)["undo"]
    assert re.findall("aaaa in|bbbb in", read(memory, "diary/2025-01-05.md")) == ["aaaa in", "bbbb in"]
    assert len(list(memory.root.glob("diary/2025-0[12]*"))) == 3
    assert "no longer applies" in ask(url, "tidy", {"step": january}).text
    ask(url, "undo", {"key": undo})
    assert snapshot(memory.root) == before


def test_the_command_serves_the_page_without_the_loop(memory, tmp_path):
    Ledgers(memory).requests.add("shell: make release", state="waiting", agent="main")
    shutil.copytree(TOP / "yamem", tmp_path / "copy/yamem", ignore=shutil.ignore_patterns("loop"))
    with started(PYTHONPATH=str(tmp_path / "copy")) as url:
        assert (response := ask(url, "inbox")).status == 200
        assert "make release" not in response.text


def test_errors_are_told_in_russian(memory, url):
    def told(path, **form):
        return json.loads(ask(url, path, form, **{"Accept-Language": "ru"}).text)["message"]

    assert "пароль или ключ" in told("notes/add", text=f"The key is {TOKEN}")
    assert told("tasks/add", text="Count", due="{0} soon").startswith("'{0} soon' — не дата.")
    assert told("entry/forget", id="gone") == "Эта запись уже изменилась или удалена."
    assert re.match("Не получилось.*neither true nor false", told("notes/add", text="A", private="perhaps"))


def test_every_translated_message_is_one_that_yamem_has():
    source = "".join(file.read_text("utf-8") for file in TOP.glob("yamem/**/*.py"))
    source = re.sub(r'"\n +f?"', "", source)  # a long message is written on several lines
    for english, russian in tomllib.loads((TOP / "yamem/ui/ru_messages.toml").read_text("utf-8")).items():
        assert [piece for piece in english.split("{}") if piece not in source] == [], english
        russian.format(*range(english.count("{}")))


def test_only_a_proposal_goes_back_to_the_inbox(memory):
    with pytest.raises(YamemError, match="no proposal"):
        memory.inbox_restore(memory.remember("A fact."))


def test_every_phrase_has_its_russian():
    folder = TOP / "yamem/ui"
    source = "".join(file.read_text("utf-8") for file in [*folder.glob("*.py"), *folder.glob("templates/*")])
    phrases = {
        found[1] for found in re.findall(r"""\b(?:_|translate|Done|YamemError)\((["'])(.+?)\1""", source)
    }
    assert len(phrases) > 100
    assert phrases - tomllib.loads((folder / "ru.toml").read_text("utf-8")).keys() == set()
