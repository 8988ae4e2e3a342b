"""The manual's examples are run, and its tables are compared with the code.

With YAMEM_TEST_UPDATE=1, outputs and the command reference are rewritten instead.
"""

import dataclasses
import json
import os
import re
import subprocess
import sys

import click
import pytest
import yaml
from conftest import TOP, git, user_config, write

from yamem import Memory
from yamem.cli.main import cli
from yamem.loop.settings import LoopSettings, read_settings
from yamem.markdown import keys, links
from yamem.store.settings import Settings

PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def expect(page, text):
    if os.environ.get("YAMEM_TEST_UPDATE") and page.read_text(encoding="utf-8") != text:
        page.write_text(text, encoding="utf-8", newline="\n")
    assert page.read_text(encoding="utf-8") == text


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_and_links(page, tmp_path, monkeypatch):
    git(tmp_path, "init", "shop-api")
    monkeypatch.chdir(tmp_path / "shop-api")
    memory, text = Memory.init(), page.read_text(encoding="utf-8")

    def run(block):
        shown = ""
        for command in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", block[0]):
            done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stderr
            # A shared copy's mark is a hash of where its project is.
            shown += (
                f"$ {command}\n" + re.sub(r"share-id: \w+", "share-id: …", done.stdout).rstrip("\n") + "\n"
            )
        return f"```console\n{shown}```".replace("\n\n$", "\n$").replace("\n\n```", "\n```")

    expect(page, re.sub(r"(?s)```console\n.*?```", run, text))
    for code in re.findall(r"(?s)```python\n(.*?)```", text):
        subprocess.run([sys.executable, "-c", code], check=True)
    for config in re.findall(r"(?s)```yaml\n(.*?)```", text):
        user_config(config) if config.startswith("loop:") else write(memory, "config.yaml", config)
        assert memory.store().config.problems == []
        for key, value in yaml.safe_load(config).items():
            if key == "loop":
                loop = json.loads(json.dumps(dataclasses.asdict(read_settings())))
                assert {name: loop[name] for name in value} == value
            elif key in Settings._fields:
                assert json.loads(json.dumps(getattr(memory.store().settings, key))) == value
    assert [target for _, target, _ in links.find_links(text) if not (page.parent / target).exists()] == []


def contexts(command=cli, parent=None):
    context = click.Context(command, parent, command.name, terminal_width=100, help_option_names=["--help"])
    yield context
    for inner in getattr(command, "commands", {}).values():
        yield from contexts(inner, context)


def test_the_command_reference_is_what_help_prints():
    text = (
        "# Commands\n\nThis page is generated from `--help`. Data goes to standard output and messages to standard error.\n"
        "The exit code is 0 for done, 1 for refused or problems found, and 2 for wrong usage. Every command takes\n"
        "`--dir PATH`, and every one that prints data takes `--json`.\n"
    )
    for context in contexts():
        if not context.command.hidden and (
            not context.parent or not isinstance(context.command, click.Group)
        ):
            usage = re.sub(r"(?m)^  --(?:dir|json|help)\b.*\n?", "", context.get_help())
            text += f"\n## {context.command_path}\n\n```text\n{usage.rstrip().removesuffix('Options:').rstrip()}\n```\n"
    expect(TOP / "docs/commands.md", text)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("format", keys.KNOWN),
        ("settings", Settings._fields),
        ("loop", [field.name for field in dataclasses.fields(LoopSettings)]),
        (
            "python-api",
            [name for name in vars(Memory) if name[0] != "_" and name not in ("store", "notebook")],
        ),
    ],
)
def test_a_page_names_all_that_it_is_about(page, names):
    text = (TOP / f"docs/{page}.md").read_text(encoding="utf-8")
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", text)] == []


def test_the_readmes_demo():
    done = subprocess.run(
        [sys.executable, TOP / "examples/demo.py"], capture_output=True, encoding="utf-8", check=True
    )
    assert "Where you stopped (this branch, Fri 17:40, Codex)" in done.stdout
    assert "- CHANGED: Staging" in done.stdout
    assert "this error (`yamem show ID` opens one).\n- alembic upgrade hung" in done.stdout
