"""The tools that only the loop has. Each function's signature and docstring are what the model is told."""

import base64
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from yamem.budget import clip, fitting, pages
from yamem.errors import YamemError
from yamem.loop import amendments, children, hooks, upkeep_tools, web, workspace
from yamem.loop.context import ToolContext
from yamem.loop.kinds import MessageState, Perk
from yamem.loop.ledgers import OWNER
from yamem.loop.settings import ALWAYS_ASKED
from yamem.tool_spec import tool

PAGE_BYTES = 6000
FILE_BYTES = 5_000_000
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def _get_messages(context: ToolContext) -> str:
    """Read your unread messages."""
    waiting = context.new_messages()
    lines = [clip(f"From {m.fields['sender']} at {m.fields['created']}: {m.text}", 8000) for m in waiting]
    taken = fitting(lines, 9000)
    context.state.conversation.delivered += (waiting[n].id for n in taken)
    for message in (waiting[n] for n in taken):
        context.state.news += hooks.on_prompt(context.memory, message.text, message.fields["sender"] == OWNER)
    return "\n\n".join(lines[n] for n in taken) or "No unread messages."


def send_message(context: ToolContext, text: str) -> str:
    """Write to your owner, or to your parent if you have one."""
    if context.parent:
        context.parent.say(text, sender=f"your child {context.name}")
    else:
        context.state.effort.interruptions += not context.state.conversation.owes_answer
        context.ledgers.messages.add(text, sender=context.title, to=OWNER, state=MessageState.SENT)
    context.state.conversation.owes_answer = False
    hooks.on_answer(context.memory, text)
    return "Sent."


def _money_balance(context: ToolContext) -> str:
    """Your credits and the latest entries of the ledger."""
    recent = (
        f"{e.fields.get('units')}: {clip(e.title, 100)}" for e in context.ledgers.wallet.entries()[-10:]
    )
    return "\n".join([f"Balance: {context.ledgers.balance()} credits.", *recent])


def _money_spend(context: ToolContext, units: int, purpose: str, type: Perk) -> str:
    """One credit skips one pause, or runs one tick at a higher temperature."""
    context.ledgers.spend(units, purpose, type)
    context.state.bought[Perk(type)] = context.state.bought.get(type, 0) + units
    return f"Spent {units}. Balance: {context.ledgers.balance()} credits."


def _propose(context: ToolContext, target: amendments.Target, text: str, reason: str) -> str:
    """Ask the owner to replace your SOUL.md, one of your prompts, or settings (YAML) with this text."""
    context.state.trial = amendments.amend(context.memory, amendments.Target(target), text)
    return f"The change to {target} is applied. A new prompt or soul is read at the next wake."


def _shell(context: ToolContext, command: str) -> str:
    """Run a command in your sandbox."""
    sandbox, folder = context.sandbox(), context.access.writable()[-1][0]
    before = workspace.stamps_in(folder)
    code, data = sandbox.run(command.replace("\0", ""), FILE_BYTES)
    context.state.news += hooks.after_edits(
        context.memory, workspace.changed(before, workspace.stamps_in(folder))
    )
    context.state.passed = command if code == 0 else ""
    text = data.decode(errors="replace")
    context.state.news += hooks.after_command(context.memory, command, text, failed=code != 0)
    if len(data) > PAGE_BYTES:
        start, end = (
            part.decode(errors="ignore") for part in (data[: PAGE_BYTES // 2], data[-PAGE_BYTES // 2 :])
        )
        text = (
            f"{start}\n… {len(data) - PAGE_BYTES} bytes left out; write to a file and use read_file …\n{end}"
        )
    limits = f"{context.settings.command_seconds} s or {FILE_BYTES} bytes"
    return (f"Stopped at the limit of {limits}." if code is None else f"Exit code {code}.") + f"\n{text}"


def _read(context: ToolContext, path: str) -> bytes:
    """Reads through the sandbox, so that no link in the workspace leads to the host's files."""
    code, data = context.sandbox().run(f"cat -- {shlex.quote(path.replace(chr(0), ''))}", FILE_BYTES)
    if code != 0:
        raise YamemError(
            clip(data.decode(errors="replace"), 300) if code else f"That is over {FILE_BYTES} bytes."
        )
    return data


def _page(text: str, page: int) -> str:
    pieces = pages(text, PAGE_BYTES)
    if not 1 <= page <= len(pieces):
        raise YamemError(f"There is no page {page}: this has {len(pieces)}.")
    return f"Page {page} of {len(pieces)}.\n{pieces[page - 1]}"


def _read_file(context: ToolContext, path: str, page: int = 1) -> str:
    """Read a text file in your sandbox, a page at a time."""
    return _page(_read(context, path).decode(errors="replace"), page)


def _inspect_image(context: ToolContext, path: str, question: str) -> str:
    """Ask about an image in your sandbox."""
    data = _read(context, path)
    kind = next((name for start, name in _IMAGES.items() if data.startswith(start)), "")
    if not kind:
        raise YamemError("That is not a PNG, JPEG, GIF or WebP image.")
    image = {
        "type": "image_url",
        "image_url": {"url": f"data:image/{kind};base64,{base64.b64encode(data).decode()}"},
    }
    # A call of its own, so that the image is not sent again with every later tick.
    seen = context.ask_model({"role": "user", "content": [{"type": "text", "text": question}, image]})
    # Private, because the image may come from a mount that was never meant for the project's git.
    fields = {"source": f"image {path}", "certainty": "claimed", "private": True}
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, f"image.{kind}")).write_bytes(data)
        try:
            context.memory.log(f"{seen}\n\nThe question was: {question}", fields=fields, attach=copy)
        except YamemError as error:
            context.state.news.append(f"What you saw was not logged: {error}")
    return seen


def _web_search(context: ToolContext, query: str) -> str:
    """Search the web."""
    return web.as_data(web.search(context.settings, query))


def _web_fetch(context: ToolContext, url: str, page: int = 1) -> str:
    """Read a public web page, a page of text at a time."""
    return web.as_data(_page(web.fetch(context.settings, url), page))


_READING: list[Callable[..., str]] = [
    _get_messages,
    _money_balance,
    _read_file,
    upkeep_tools.report,
    children.recall_project,
]
_ACTING: list[Callable[..., str]] = [
    send_message, _money_spend, _propose, _shell, _inspect_image, _web_search, _web_fetch,
    children.start_child, children.message_child, children.retire_child, children.report_finding,
    upkeep_tools.apply_tidy, upkeep_tools.undo, upkeep_tools.configure,
]  # fmt: skip
LOOP_TOOLS = {one.name: one for one in (tool(f, read_only=f in _READING) for f in _READING + _ACTING)}
#: A child may not start children, propose changes to itself, or look after the memory for the owner.
PARENTS_ONLY = ("start_child", "message_child", "retire_child", "report", *ALWAYS_ASKED)
CHILDREN_ONLY = ("recall_project", "report_finding")
