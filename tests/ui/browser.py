"""A browser's tab on a running page, for the tests of this folder."""

import contextlib
import multiprocessing
import os
import shutil
import subprocess
import sys

import pytest
from conftest import FULL
from playwright.sync_api import expect, sync_playwright

from yamem.ui.server import listen

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tab():
    """One for all tests, because a new tab costs more than most of a test."""
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("needs `chromium-headless-shell` or `chromium` on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser.new_page(locale="en-US", viewport={"width": 700, "height": 500})


@contextlib.contextmanager
def started(**env):
    command = [sys.executable, "-m", "yamem", "ui", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=os.environ | env) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture
def url(memory):
    if FULL or sys.platform != "linux":
        with started() as address:
            yield address
        return
    # A forked server has every module loaded already.
    address = multiprocessing.SimpleQueue()

    def run():
        url, serve_forever = listen(memory, 0)
        address.put(url)
        serve_forever()

    (server := multiprocessing.get_context("fork").Process(target=run)).start()
    yield address.get()
    server.kill()
    server.join()


@pytest.fixture
def page(tab, url):
    faults = []
    watchers = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.url.startswith(url) or faults.append(request.url),
        "response": lambda response: response.status < 500 or faults.append(response.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield tab
    tab.goto("about:blank")
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert faults == []


def settled(page, message):
    expect(page.get_by_role("status")).to_contain_text(message)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def press(page, name, message, card=""):
    within = page.locator("article", has_text=card) if card else page
    with page.expect_response(lambda response: response.request.method == "POST"):
        within.get_by_role("button", name=name).first.click()
    settled(page, message)
