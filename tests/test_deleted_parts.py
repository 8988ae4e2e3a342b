"""A copy of the package from which optional parts were deleted loses only what needs them."""

import os
import shutil

import pytest
from conftest import TOP, write, yamem

from yamem.importers.formats import FORMATS, MODULES


@pytest.fixture
def without(tmp_path):
    """Deletes paths from a copy of the package, and gives the variables that make commands run that copy."""

    def delete(*paths):
        package = shutil.copytree(TOP / "yamem", tmp_path / "copy/yamem")
        for name in ("skill.md", "templates"):
            (shutil.copytree if (TOP / name).is_dir() else shutil.copy)(TOP / name, package.parent / name)
        for path in paths:
            (shutil.rmtree if (package / path).is_dir() else os.remove)(package / path)
        return {"PYTHONPATH": str(package.parent)}

    return delete


def test_a_deleted_folder_costs_only_its_commands(memory, without):
    env = without("loop", "distill", "importers")
    for part, command in {"loop": "loop status", "distill": "distill", "importers": "import notes"}.items():
        assert f"needs yamem/{part}/" in yamem(*command.split(), code=1, **env).stderr
    assert yamem("config", "get", "language", **env).stdout == "en\n"


def test_a_deleted_format_costs_only_itself(memory, project, without):
    env = without("importers/formats/markdown.py", "importers/formats/cline.py")
    write(project, ".serena/memories/style.md", "Indent with tabs.")
    write(project, "notes/bees.md", "The bees swarm in May.")
    assert "Format: Serena" in yamem("import", ".serena/memories", **env).stdout
    assert "no format that can read" in yamem("import", "notes", code=1, **env).stderr


def test_a_deleted_host_costs_only_itself(memory, tmp_path, without):
    env = without("hosts/adapters/cursor.py")
    listing = tmp_path / "copy/yamem/hosts/adapters/__init__.py"
    listing.write_text(listing.read_text().replace('"cursor", ', ""))
    yamem("install", "codex", **env)
    assert "codex" in yamem("status", **env).stdout
    assert "cursor" in yamem("install", "cursor", code=2, **env).stderr


def test_every_format_is_listed_and_loads():
    files = (TOP / "yamem/importers/formats").glob("[!_]*.py")
    assert sorted(MODULES) == sorted(file.stem for file in files)
    assert len(FORMATS) == len(MODULES)
