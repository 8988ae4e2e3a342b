"""outcome, run and self."""

import sys

import click

from yamem.cli.common import (
    POSITIVE,
    command,
    emit,
    emit_written,
    field_option,
    memory,
    pairs,
    say,
    scope_option,
    text_of,
)


@command()
@click.argument("id")
@click.argument("result", type=click.Choice(["ok", "failed", "noise", "unknown"]))
@click.argument("text", default="")
@field_option
def outcome(id: str, result: str, text: str, fields: tuple[str, ...]) -> None:
    """Record how following an entry turned out."""
    emit_written(memory().outcome(id, result, text_of(text), fields=pairs(fields)))


@command()
@click.argument("id")
@click.option("--approve", is_flag=True, help="Show the commands, and allow this exact text from now on.")
@click.option("--timeout", type=POSITIVE, metavar="SECONDS", help="For each command. Default: 300.")
def run(id: str, approve: bool, timeout: int | None) -> None:
    """Run an entry's commands and record how they end."""

    def agree(commands: str) -> bool:
        say(commands)
        return not sys.stdin.isatty() or click.confirm("Allow this?", err=True)

    observed = memory().run(id, approve=agree if approve else None, timeout=timeout)
    result = observed.fields["result"]
    emit(observed, "\n".join(filter(None, [observed.fields.get("output"), f"{result}: {observed.title}."])))
    click.get_current_context().exit(0 if result == "ok" else 1)


@command("self")
@scope_option
def self_model(scope: str | None) -> None:
    """Show what works and what keeps failing."""
    report = memory().self_model(scope=scope)
    emit(report.to_json(), report.text)
