"""outcome, self, review and tidy."""

import click

from yamem.cli.common import command, emit, emit_written, field_option, memory, pairs, text_of


@command()
@click.argument("id")
@click.argument("result", type=click.Choice(["ok", "failed", "noise", "unknown"]))
@click.argument("text", default="")
@field_option
def outcome(id: str, result: str, text: str, fields: tuple[str, ...]) -> None:
    """Record how following an entry turned out."""
    emit_written(memory().outcome(id, result, text_of(text), fields=pairs(fields)))


@command("self")
@click.option("--scope", help="Only this scope; `all` for any. Default: the focus.")
def self_model(scope: str | None) -> None:
    """Show what works and what keeps failing."""
    report = memory().self_model(scope=scope)
    emit(report.to_json(), report.text)


@command()
@click.option("--since", metavar="DATE", default="7d", help="A date, or a time. Default: 7d.")
def review(since: str) -> None:
    """Show what changed and what waits for you."""
    report = memory().review(since=since)
    emit(report.to_json(), report.text)


@command()
@click.option("--apply", is_flag=True, help="Do the given steps of the last plan, or all that have a diff.")
@click.argument("steps", nargs=-1, type=int, metavar="[N]...")
def tidy(apply: bool, steps: tuple[int, ...]) -> None:
    """Plan a clean-up, or apply its steps."""
    if steps and not apply:
        raise click.UsageError("Step numbers go with --apply.")
    plan = memory().tidy(apply=steps or apply)
    emit(plan.to_json(), plan.text)
