"""Each action on the page is about what was shown, and can be taken back."""

import re

from browser import page, press, settled, tab, url  # noqa: F401
from conftest import hook, read, session, texts, write
from playwright.sync_api import expect

from yamem import Memory


def test_the_map_is_browsed_and_changed(memory, page, url):
    memory.remember("Warm the kiln slowly.", topic="kiln", description="Firing")
    memory.remember("Clay is in the cellar.")
    page.goto(url)
    page.get_by_role("checkbox", name="Clay").check()
    page.get_by_label("Move the ticked").fill("kiln")
    press(page, "Move", "Moved.")
    page.get_by_role("link", name="kiln").click()
    page.get_by_label("What is inside").fill("Firing and clay")
    press(page, "Save", "Saved.")
    press(page, "Make it a rule", "Saved.")
    assert re.search(r"(?s)Warm the kiln.*- kiln \(2\): Firing and clay", memory.wake().text)
    press(page, "Not a rule", "Saved.")
    assert "Warm" not in memory.wake().text


def test_a_conversation_and_a_tidy_are_reviewed(memory, page, url):
    hook("claude", "prompt", prompt="Which glaze suits the mugs?")
    hook("claude", "stop", last_assistant_message="Cobalt, as it hides the seam.")
    note = memory.remember("Clay is in the cellar.")
    session(memory, "auto").tidy_answer({"file": {"clay": [note.id]}})
    memory.remember("The van is red.")
    page.goto(url + "notes?q=glaze+mugs")
    page.get_by_role("link", name="Which glaze").click()
    expect(page.locator("article")).to_contain_text("hides the seam")
    page.goto(url + "tidies")
    expect(page.locator("article")).to_contain_text("Clay is in the cellar.")
    press(page, "Take back", "Undone.")
    assert {entry.path for entry in memory.recall(type="fact").hits} == {"MEMORY.md"}
    assert sorted(texts(memory.recall())) == ["Clay is in the cellar.", "The van is red."]


def test_a_conflict_shows_the_same_note_and_saves_the_typed_merge(memory, page, url):
    write(memory, "MEMORY.md", "- The blue printer is in room 4.\n- The red printer is in room 4.\n")
    page.goto(url + f"entry?id={memory.show('red printer').entry.id}&edit=1")
    page.get_by_label("Text").fill("The red printer is in room 6.")
    write(
        memory, "MEMORY.md", "- Tea is free.\n- The blue printer is in room 4.\n- The red one is in room 5.\n"
    )
    press(page, "Save", "Not saved")
    expect(page.locator("#conflict pre")).to_have_text("The red one is in room 5.")
    page.get_by_label("Text").fill("The red one is in rooms 5 and 6.")
    press(page, "Replace it with mine", "Saved.")
    assert re.findall(r"(?m)^- (.*)", read(memory, "MEMORY.md"))[1:] == [
        "The blue printer is in room 4.",
        "The red one is in rooms 5 and 6.",
    ]


def test_an_edit_of_a_superseded_note_is_refused(memory, page, url):
    old = memory.remember("The port is 5433.")
    page.goto(url + f"entry?id={old.id}&edit=1")
    page.get_by_label("Text").fill("The port is 5434.")
    memory.remember("The port is 6543.", supersedes=old.id)
    press(page, "Save", "Not saved")
    expect(page.locator("#conflict pre")).to_have_text("The port is 6543.")
    assert "5434" not in read(memory, "archive.md")


def test_an_edit_leaves_a_comment_in_its_place(memory, page, url):
    write(memory, "topics/kiln.md", "## Firing\n\n- id: fire\n\nWarm it.\n<!-- ask first -->\nLoad it.\n")
    page.goto(url + "entry?id=fire&edit=1")
    page.get_by_label("Text").fill("Firing\n\nWarm it well.\nLoad it.\nWait.")
    press(page, "Save", "Saved.")
    assert "Warm it well.\n<!-- ask first -->\nLoad it.\nWait." in read(memory, "topics/kiln.md")


def test_two_tabs_cannot_archive_both_sides(memory, page, url):
    old = memory.remember("Invoices\nThey go by post.")
    new = memory.remember("Invoices\nThey go by email.", fields={"contradicts": old.id})
    page.route("**/revision", lambda route: route.fulfill(body="same"))
    page.goto(url + "inbox")
    expect(page.locator(".side mark")).to_have_text([re.compile("^(post|email)$")] * 2)
    memory.forget(old.id)
    page.locator(".side", has_text="post").get_by_role("button", name="Only this one").click()
    settled(page, "has changed or gone")
    page.unroute("**/revision")
    assert texts(memory.recall()) == [new.text]


def test_one_gesture_settles_one_card_that_is_in_sight(memory, page, url):
    for thing in ("kiln", "van", "roof", "door", "clay", "glaze"):
        hook("claude", "prompt", prompt=f"Never touch the {thing} at night.")
    page.goto(url + "inbox")
    box = page.get_by_role("button", name="Dismiss").first.bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    settled(page, "Dismissed.")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.keyboard.press("2")
    page.locator("article textarea").last.fill("Leave it all alone at night.")
    page.get_by_role("button", name="Keep").last.click()
    settled(page, "Saved as a note.")
    assert (len(memory.inbox()), texts(memory.recall())) == (4, ["Leave it all alone at night."])
    page.reload()
    page.get_by_text("Dismissed proposals").click()
    press(page, "Restore", "Restored.")
    assert len(memory.inbox()) == 5


def test_undo_outlives_a_reload_an_error_and_an_agents_save(memory, page, url):
    note = memory.remember("The kiln is blue.")
    page.goto(url + f"entry?id={note.id}")
    press(page, "Forget", "Moved to the archive.")
    session(memory, "agent").remember("The van is red.")
    page.goto(url + "tasks")
    page.get_by_label("A new task").fill("The password is Winter2026!")
    press(page, "Add", "Not saved")
    press(page, "Undo", "Undone.")
    assert sorted(texts(memory.recall())) == ["The kiln is blue.", "The van is red."]
    session(memory, "agent").undo()
    assert texts(memory.recall()) == ["The kiln is blue."]


def test_an_archived_note_and_a_finished_task_are_restored(memory, page, url):
    note, task = memory.remember("Warm it slowly.", topic="kiln"), memory.task_add("Order clay")
    memory.forget(note.id)
    memory.task_done(task.id)
    for entry in (note, task):
        page.goto(url + f"entry?id={entry.id}")
        press(page, "Restore", "Restored.")
    assert [(e.path, e.labels) for e in memory.recall("slowly").hits] == [("topics/kiln.md", {})]
    assert [(task.title, task.status) for task in memory.task_list()] == [("Order clay", "open")]


def test_a_personal_task_is_planned_and_worked_on_the_page(memory, page, url):
    page.goto(url + "tasks")
    page.get_by_label("A new task").fill("Renew the passport")
    page.get_by_label("for all my projects").check()
    press(page, "Add", "Task added.")
    done = page.get_by_role("button", name="Done")
    place = done.bounding_box()["x"] - page.locator("article").bounding_box()["x"]
    press(page, "Start", "Started.")
    expect(page.get_by_role("button", name="To do")).to_be_visible()
    assert done.bounding_box()["x"] - page.locator("article").bounding_box()["x"] == place
    assert "already has" not in " ".join(session(memory, "agent").task_start("passport").notices)
    memory.task_step("passport", "Take a photo")
    page.get_by_role("link", name="Renew").click()
    press(page, "Done: Take a photo", "Saved.")
    expect(page.locator("s")).to_have_text("Take a photo")
    press(page, "To do", "Moved to To do.")
    page.get_by_text("Edit", exact=True).click()
    plan = {
        "Due": "2026-05-04",
        "Not before": "1 May",
        "Repeat": "year",
        "Priority": "high",
        "Waits for": "a form",
    }
    for label, value in plan.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Save", "Saved.")
    [task] = Memory.open_personal().task_list()
    assert [task.fields[key] for key in ("status", "start", "every", "priority", "blocker")] == [
        "open", "2026-05-01", "year", "high", "a form",
    ]  # fmt: skip
    assert "DTSTART;VALUE=DATE:20270504" in page.request.get(url + "tasks.ics").text()


def test_lists_are_whole_and_true(memory, page, url):
    write(
        memory,
        "topics/shelves.md",
        "".join(f"- Shelf {n} is full.\n  - created: 2025-01-01\n" for n in range(40)),
    )
    memory.remember("It drops the cluster.", guard="terraform destroy")
    command = {"tool_name": "Bash", "tool_input": {"command": "terraform destroy"}}
    hook("claude", "tool", agent_id="helper", **command)
    page.goto(url + "sessions/told")
    expect(page.locator("li", has_text="drops the cluster")).to_contain_text("to a subagent")
    page.goto(url + "learning?page=2")
    expect(page.locator(".rows li", has_text="Shelf")).to_have_count(10)
    expect(page.get_by_text("Never used: 40")).to_be_visible()
    page.goto(url + "notes")
    page.get_by_role("searchbox").fill("clus")
    expect(page.locator("#results a.title")).to_have_text(["It drops the cluster."])
    for n in range(25):
        session(memory, f"s{n}").wake()
    hook("claude", "prompt", session_id="last", prompt="Never deploy on Fridays.")
    assert len(memory.recent_sessions()) == 25
    page.goto(url + f"entry?id={memory.inbox()[0].id}")
    expect(page.get_by_role("button", name="Keep")).to_be_visible()


def test_a_merge_shows_its_texts_and_a_hypothesis_is_settled(memory, page, url):
    old, new = memory.remember("The van is red."), memory.remember("Our car was repainted green.")
    memory.tidy_answer({"propose": [{"replaces": [old.id, new.id], "text": "The van is green."}]})
    guess = memory.remember("The roof may leak.", fields={"certainty": "hypothesis"})
    page.goto(url + "inbox")
    expect(page.locator("blockquote")).to_have_text([old.text, new.text])
    page.goto(url + f"entry?id={guess.id}")
    press(page, "Still true", "Marked as checked")
    assert memory.show(guess.id).entry.labels == {}
