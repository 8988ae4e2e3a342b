"""`yamem hook HOST EVENT`: reads a host's input and prints the answer. It never fails and never stalls."""

import _thread
import contextlib
import gc
import json
import os
import sys
import time
from types import FrameType

from yamem.errors import YamemError
from yamem.hosts import adapters
from yamem.hosts.call import HookEvent, Json
from yamem.hosts.host import TIMEOUT_SECONDS
from yamem.version import VERSION

#: Every hook does nothing while this environment variable is set.
NO_HOOKS = "YAMEM_NO_HOOKS"
#: With this key in its input, a hook only answers with its version. `yamem status` sends it.
PROBE = "yamem_probe"
#: A hook needs a small part of this. On a starved machine, it uses all the time that the host allows.
DEADLINE_SECONDS = TIMEOUT_SECONDS - 1
#: How long a hook that met its deadline may take to log where it was.
REPORT_SECONDS = 0.2
UNCHECKED = "yamem could not look at its guards in time, because this machine is busy. Try again."


def run_hook(arguments: list[str]) -> None:
    gc.disable()  # the process is over before any garbage could matter
    command, deadline = " ".join(["hook", *arguments[:2]]), time.time() + DEADLINE_SECONDS
    if_late: list[str] = []
    _thread.start_new_thread(_leave_at_deadline, (command, _thread.get_ident(), if_late))
    try:
        host, event = arguments[:2]
        given = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff").strip()
        # Cursor runs Claude Code's hooks with the input appended to the command. It then reaches
        # the `exit 0` and not us, and with no input there is no session to answer.
        if given or host != "claude":
            payload = json.loads(given or "{}")
            flags = [word for word in arguments[2:3] if word.startswith("--")]  # cmd passes `; exit 0` on
            reply = answer(host, event, payload, *flags, deadline=deadline, if_late=if_late)
            if_late.clear()
            sys.stdout.write(reply)
            sys.stdout.flush()
    except BaseException as error:  # any exit but 0 could block the user's prompt
        _report(command, error, str(error) if isinstance(error, YamemError) else type(error).__name__)
    os._exit(0)


def _leave_at_deadline(command: str, main_thread: int, if_late: list[str]) -> None:
    time.sleep(DEADLINE_SECONDS)
    print(*if_late[-1:], end="", flush=True)
    _thread.start_new_thread(_leave_after, (REPORT_SECONDS,))  # the log may be on the disk that hangs
    _report(command, sys._current_frames()[main_thread], "stopped at the deadline")
    os._exit(0)


def _leave_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _report(command: str, cause: BaseException | FrameType, summary: str) -> None:
    with contextlib.suppress(Exception):
        from yamem.store import failure_log

        trace = failure_log.record(command, cause)
        details = f"\n{trace}" if os.environ.get("YAMEM_DEBUG") else f" (see {failure_log.log_file()})"
        print(f"yamem hook: {summary}{details}", file=sys.stderr, flush=True)


def answer(
    named: str,
    event: str,
    payload: Json,
    flag: str = "",
    *,
    deadline: float = 0,
    if_late: list[str] | None = None,
) -> str:
    """What `yamem hook NAMED EVENT FLAG` prints for this input. The flag is `--user`, `--plugin` or none.

    `if_late` is given what to print instead, should the deadline come first.
    """
    hosts = adapters.HOSTS + adapters.ASSISTANTS
    if named not in hosts or event not in list(HookEvent):
        raise YamemError(f"Use `yamem hook {'|'.join(hosts)} {'|'.join(HookEvent)}`.")
    if payload.get(PROBE):
        return json.dumps({PROBE: VERSION})
    if os.environ.get(NO_HOOKS):
        return adapters.load(named).silence
    guests = adapters.RUN_CLAUDES_HOOKS if named == "claude" else {}
    caller = next((name for name, key in guests.items() if key in payload), named)
    host = adapters.load(caller).variant(payload)
    call = host.read(HookEvent(event), payload)
    if not call:
        return host.silence
    # Importing code is most of a hook's time, so it waits until there is work for it.
    if flag:
        from yamem.hosts.handlers import runs_anyway

        if runs_anyway(adapters.load(named), flag, call.cwd):
            return host.silence
    from yamem.hosts.handlers import handle, may_be_guarded

    call = call._replace(deadline=deadline)
    if if_late is not None and event == HookEvent.TOOL and may_be_guarded(call):
        if_late.append(json.dumps(host.question(UNCHECKED)))
    told = handle(host, HookEvent(event), call, borrowed=caller != named, for_all_projects=bool(flag))
    reply = host.reply(call.event, told)
    return json.dumps(reply) if reply else host.silence
