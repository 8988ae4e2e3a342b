"""loop run, chat, trial, apply, say, approve, deny, pay, status and stop."""

import re
import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from yamem.cli.common import POSITIVE, Function, Group, emit, memory, put, say, text_of
from yamem.errors import YamemError

if TYPE_CHECKING:
    from yamem.loop.ledgers import Ledgers
    from yamem.loop.runner import Runner


@click.group(cls=Group)
def loop() -> None:
    """Run an agent that lives in this memory."""


def _run_options(function: Function) -> Function:
    for option in reversed(
        [
            click.option("--base-url", metavar="URL", default="", help="Default: OPENAI_BASE_URL."),
            click.option(
                "--model",
                "model_name",
                metavar="M",
                default="",
                help="Default: `loop: models:` in your config.",
            ),
            click.option("--project", is_flag=True, help="Let it work in a copy of the project."),
            click.option("--session-ticks", type=POSITIVE, metavar="N", help="Default: 30."),
            click.option("--max-ticks", type=POSITIVE, metavar="N", help="End this run after N ticks."),
            click.option("--max-tokens", type=POSITIVE, metavar="N", help="End this run after N tokens."),
            click.option(
                "--pause", type=click.FloatRange(min=0), metavar="SECONDS", help="Instead of growing pauses."
            ),
        ]
    ):
        function = option(function)
    return function


def _ledgers() -> "Ledgers":
    from yamem.loop.ledgers import Ledgers

    return Ledgers(memory())


def _harmless(text: str) -> str:
    """Replace control characters, with which a model could disguise a request on the owner's screen."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "?", text)


def _runner(**options: Any) -> "Runner":
    from yamem.loop.runner import Runner

    runner = Runner(memory(), report=lambda line: say(_harmless(line)), **options)

    def stop(*_: object) -> None:
        say("Letting the agent sleep first. Ctrl-C again ends it at once.")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        runner.stopping.set()

    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, stop)
    return runner


@loop.command()
@click.option("--task", default="", help="Do this without pauses, then end.")
@_run_options
def run(task: str, **options: Any) -> None:
    """Run the agent until it is stopped, or until its task ends."""
    runner = _runner(task=text_of(task), **options)
    reason = runner.run()
    told = "\n".join([f"The loop ended: {reason}.", *runner.results])
    emit({"ended": reason, "results": runner.results}, _harmless(told))
    if runner.gave_up:
        raise YamemError("The task is not finished. Run the same command to go on with it.")


def _typed_lines() -> Iterator[str]:
    """Reads without `sys.stdin`'s buffer, because Python aborts at exit if a thread still holds its lock."""
    if sys.stdin:
        encoding = sys.stdin.encoding if sys.stdin.isatty() else "utf-8-sig"
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as unbuffered:
            yield from (line.decode(encoding, errors="replace") for line in unbuffered)


@loop.command(prints_data=False)
@_run_options
def chat(**options: Any) -> None:
    """Talk with the agent, starting it if it is not running."""
    from yamem.loop.chat import converse
    from yamem.loop.status import is_running

    ledgers = _ledgers()
    runner = None if is_running(ledgers.memory) else _runner(**options)

    say("Type a message, /approve N or /deny N. Ctrl-D leaves.")
    if reason := converse(ledgers, runner, _typed_lines(), lambda line: put(_harmless(line))):
        say(f"The loop ended: {reason}.", *map(_harmless, runner.results if runner else ()))


@loop.command()
@click.argument("request", default="")
@click.option("--model", metavar="M", default="", help="Compare this model with the present ones.")
@click.option("--base-url", metavar="URL", default="", help="Default: OPENAI_BASE_URL.")
@click.option("--max-tokens", type=POSITIVE, metavar="N", help="End the trial after N tokens.")
def trial(request: str, model: str, **options: Any) -> None:
    """Replay your probes in scratch copies, as things are and with a proposed change or another model."""
    from yamem.loop.runner import Runner

    comparison = Runner(memory(), report=say, **options).trial(request, model)
    emit(comparison.to_json(), _harmless(comparison.text))


@loop.command(prints_data=False)
@click.option("--yes", is_flag=True, help="Apply them without asking.")
@click.option("--discard", is_flag=True, help="Throw them away.")
def apply(yes: bool, discard: bool) -> None:
    """Show the agent's changes to its copy of the project, and apply them."""
    from yamem.loop.status import is_running
    from yamem.loop.workspace import ProjectCopy

    copy = ProjectCopy(memory())
    if is_running(copy.memory):
        raise YamemError("The agent may still be changing them. Run `yamem loop stop` first.")
    if not (diff := copy.diff("--binary")):
        raise YamemError("The agent has changed nothing in the project.")
    put(_harmless(diff.decode(errors="replace").replace("\r\n", "\n")))
    if discard:
        copy.renew()
    elif yes or (sys.stdin.isatty() and click.confirm("Apply these to the project?", err=True)):
        say(f"Applied to {_harmless(', '.join(copy.apply(diff)))}.")
    else:
        say("Nothing was applied. `--yes` applies them, and `--discard` throws them away.")


@loop.command("say")
@click.argument("text")
def say_to_agent(text: str) -> None:
    """Send the agent a message. It ends any pause."""
    message = _ledgers().say(text_of(text))
    emit(message, message.id)


@loop.command()
@click.argument("id", required=False)
def approve(id: str | None) -> None:
    """Let a waiting request run."""
    ledgers = _ledgers()
    request = ledgers.decide(id, approved=True)
    emit(request, _harmless(f"Approved {request.id}: {request.text}\n{ledgers.trial_of(request)}".strip()))


@loop.command()
@click.argument("id", required=False)
def deny(id: str | None) -> None:
    """Refuse a waiting request."""
    request = _ledgers().decide(id, approved=False)
    emit(request, f"Denied {request.id}.")


@loop.command()
@click.argument("credits", type=POSITIVE, metavar="N")
@click.argument("reason")
def pay(credits: int, reason: str) -> None:
    """Add credits to the agent's wallet."""
    ledgers = _ledgers()
    ledgers.pay(credits, text_of(reason))
    emit({"credits": ledgers.balance()}, f"Balance: {ledgers.balance()} credits.")


@loop.command()
def status() -> None:
    """Show what the agent does, what it spent, and what waits for you."""
    from yamem.loop.status import status

    found = status(memory())
    lines = [
        f"{'Running' if found.running else 'Not running'}, tick {found.tick}. {found.doing}".strip(),
        f"Today: {found.tokens_today:,} of {found.daily_tokens:,} tokens. Credits: {found.credits}. "
        f"Messages it has not read: {found.unread_by_agent}.",
        *(f'Child {name}: yamem --dir "{root}" recall' for name, root in found.children.items()),
        *(f"Message for you: {text}" for text in found.messages[-10:]),
        *(
            f"Request {r.id} from {r.agent} (`yamem loop approve {r.id}`): {r.text}\n{r.trial}".strip()
            for r in found.requests
        ),
    ]
    emit(found, _harmless("\n".join(lines)))


@loop.command()
def stop() -> None:
    """Let the agent sleep, then end the loop."""
    from yamem.loop.status import ask_to_stop

    asked = ask_to_stop(memory())
    emit({"stopping": asked}, "The agent will sleep and stop." if asked else "No loop is running.")
