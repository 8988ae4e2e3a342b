"""What is shipped: the wheel, the skill and the examples."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from conftest import TOP, entries, git, write, yamem
from skills_ref import validate

from yamem import Memory

SKILL = (TOP / "skill.md").read_text(encoding="utf-8")


def test_the_skill_is_valid_and_small(project):
    yamem("init", "--no-hosts")
    assert validate(project / ".agents/skills/yamem") == []
    assert len(SKILL.encode()) <= 8000


def test_the_skills_own_samples_read_as_it_says(memory, project):
    write(project, "docker-compose.yml", "5433:5432")
    samples = re.findall(r"```markdown\n(.*?)```", SKILL, re.S)
    for path, sample in zip(
        ["diary/2026-03-04.aa11bb22.md", "backlog.md", "topics/deploys.md"], samples, strict=True
    ):
        fact, box, task = sample.partition("- [ ]")
        write(memory, path, box + task or sample)
        if box:
            write(memory, "MEMORY.md", fact)
    assert memory.check() == []
    assert "worked: CREATE INDEX CONCURRENTLY" in memory.recall("locked").text
    assert "Next: fix the 1-cent error" in memory.wake().text


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(project, tmp_path, source):
    clone = tmp_path / "clone"
    left_out = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "dist")
    shutil.copytree(TOP, clone, symlinks=True, ignore=left_out)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if source == "wheel":
        # With no `--wheel`, the wheel is built from the source archive, so that is tested too.
        run(*uv, "build", "--no-build-isolation", "--python", sys.executable, cwd=clone)
        [package] = (clone / "dist").glob("*.whl")
    else:
        git(clone, "init")
        git(clone, "add", "-A")
        git(clone, "commit", "-m", "release")
        package = f"git+{clone.as_uri()}"
    site = tmp_path / "site"
    run(
        *uv,
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--python",
        sys.executable,
        "--target",
        site,
        package,
    )
    shutil.rmtree(clone, ignore_errors=True)
    # Without `site`, the editable checkout is out of reach; only its dependencies are lent.
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    installed = [sys.executable, "-S", "-m", "yamem"]
    for args in (["init", "--lang", "ru", "--host", "opencode"], ["remember", "a fact"], ["sleep", "a day"]):
        run(*installed, *args, env=env)
    digest = run(*installed, "wake", env=env)
    assert "- a fact" in digest
    assert "Сделано: a day" in digest
    assert (project / ".agents/skills/yamem/SKILL.md").read_text(encoding="utf-8") == SKILL
    assert (site / "yamem/py.typed").exists()


@pytest.mark.parametrize(
    ("name", "query", "found", "next_step"),
    [
        ("developer", "migrations lock", "CONCURRENTLY", "fix the 1-cent error"),
        ("sysadmin", "микротик", "192.168.10.1", "прописать MTU"),
    ],
)
def test_the_example_memories(tmp_path, name, query, found, next_step):
    memory = Memory.open(shutil.copytree(TOP / "examples" / name, tmp_path / name))
    assert [problem for problem in memory.check() if problem.level == "error"] == []
    assert found in memory.recall(query).text
    assert next_step in memory.wake().text
    assert len(entries(memory)) > 10


def test_the_api_example():
    printed = run(sys.executable, "-X", "utf8", TOP / "examples/api.py")
    assert printed.startswith("Billing day is now the 10th. client/acme")


def test_conventions(memory):
    assert re.fullmatch(r"yamem \d+\.\d+\.\d+\n", yamem("--version").stdout)
    assert "No such command" in yamem("wak", code=2).stderr
    completing = {"_YAMEM_COMPLETE": "bash_complete", "COMP_WORDS": "yamem rec", "COMP_CWORD": "1"}
    assert yamem(**completing).stdout == "plain,recall\n"
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run([sys.executable, "-m", "yamem", "wake"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert closed.stderr == b""


def test_sql_stays_in_search():
    sql = re.compile(r"\b(?:SELECT|INSERT INTO|DELETE FROM)\b|index\.select\(|\bCondition\(")
    having = {
        file.parent.name for file in (TOP / "yamem").rglob("*.py") if sql.search(file.read_text("utf-8"))
    }
    assert having == {"search", "semantic", "agent_logs"}  # the last reads OpenCode's own database
