"""status, embed, check, tags, why, review and tidy."""

import sys
import time
from typing import Any

import click

from yamem import output
from yamem.cli.common import command, emit, memory, say, text_of
from yamem.memory import DoubtedNote

SHOWN_PROBLEMS = 100


@command()
def status() -> None:
    """Show whether the memory, its sync and its hooks work."""
    from yamem.hosts.status import host_lines, host_status

    opened = memory()
    found: dict[str, Any] = {**opened.status(), "hosts": host_status(opened)}
    lines: list[str] = []
    for key, value in found.items():
        if key == "hosts":
            lines += host_lines(value)
        elif value:
            listed = (
                ", ".join(f"{name} {n}" for name, n in value.items()) if isinstance(value, dict) else value
            )
            lines.append(f"{key.replace('_', ' ')}: {listed}")
    emit(found, "\n".join(lines))


@command()
@click.option("--multilingual", is_flag=True, help="Prepare for questions in other languages than English.")
def embed(multilingual: bool) -> None:
    """Download the `semantic` model and embed the notes."""
    last, last_at = "", 0.0

    def report(line: str) -> None:
        """A terminal gets one line that changes. A log gets each stage's start, and then a few lines."""
        nonlocal last, last_at
        is_new_stage = line.partition(":")[0] != last.partition(":")[0]
        if sys.stderr.isatty():
            click.echo(("\n" if is_new_stage and last else "\r") + line, nl=False, err=True)
        elif is_new_stage or time.monotonic() - last_at > 10:
            say(line)
            last_at = time.monotonic()
        last = line

    try:
        done = memory().embed(multilingual=multilingual, report=report)
    finally:
        if last and sys.stderr.isatty():
            say("")
    emit(done, f"{done['passages']:,} passages have vectors of {done['model']}; {done['added']:,} are new.")


@command()
def check() -> None:
    """Find what is broken in the files. Exits 1 on errors."""
    opened = memory()
    problems = sorted(opened.check(), key=lambda problem: problem.level)
    opened.warnings = []  # they are among the problems
    broken = [problem for problem in problems if not isinstance(problem, DoubtedNote)]
    errors = sum(problem.level == "error" for problem in broken)
    data = {"errors": errors, "problems": [problem._asdict() for problem in problems]}
    emit(data, "\n".join(map(str, broken[:SHOWN_PROBLEMS])))
    more = f" The first {SHOWN_PROBLEMS} are shown; `--json` has all." if len(broken) > SHOWN_PROBLEMS else ""
    say(f"{output.counted(errors, 'error')}, {output.counted(len(broken) - errors, 'warning')}.{more}")
    if doubted := len(problems) - len(broken):
        say(f"In doubt: {output.counted(doubted, 'note')} (`yamem review`).")
    click.get_current_context().exit(1 if errors else 0)


@command()
@click.option("--scope", help="Only this scope; `all` for any. Default: the focus.")
def tags(scope: str | None) -> None:
    """List the tags, scopes and types in use."""
    found = memory().tags(scope=scope)
    emit(found, output.vocabulary(found))


@command()
@click.argument("id", default="")
@click.option("--session", metavar="ID", help="An earlier session. Default: the latest.")
def why(id: str, session: str | None) -> None:
    """Show what a session was told, or how an entry is read."""
    explanation = memory().why(id, session=session)
    emit(explanation.to_json(), explanation.text)


@command()
@click.option("--since", metavar="DATE", default="7d", help="A date, or a time. Default: 7d.")
def review(since: str) -> None:
    """Show which notes changed lately, and which are in doubt."""
    report = memory().review(since=since)
    emit(report.to_json(), report.text)


@command()
@click.option("--apply", is_flag=True, help="Do the given steps of the last plan, or all that have a diff.")
@click.argument("steps", nargs=-1, type=int, metavar="[N]...")
@click.option("--answer", metavar="JSON", help="The agent's answer to the last batch, or `-`.")
def tidy(apply: bool, steps: tuple[int, ...], answer: str | None) -> None:
    """Plan a clean-up, or apply its steps."""
    if steps and not apply:
        raise click.UsageError("Step numbers go with --apply.")
    if answer is not None and apply:
        raise click.UsageError("Give --answer or --apply, not both.")
    if answer is None:
        plan = memory().tidy(apply=steps or apply)
        emit(plan.to_json(), plan.text)
        return
    done = (opened := memory()).tidy_answer(text_of(answer))
    batch = opened.tidy().batch
    emit(done | {"batch": batch}, output.tidied(opened, done, batch))
