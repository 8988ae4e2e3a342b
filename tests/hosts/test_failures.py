"""The hook after a command: a failure brings its earlier cure, and a success costs almost nothing."""

import json

import pytest
from conftest import as_json, hook, write, yamem

from yamem.history.command_ends import possible_failure
from yamem.hosts import adapters
from yamem.hosts.call import HookEvent

ERROR = "ImportError: libglaze.so: cannot open shared object file"
CURE = "export KILN_HOME=/opt/kiln"
TELLING_HOSTS = [host for host in adapters.HOSTS if host != "antigravity"]  # it passes on no output


def failure_of(call):
    return possible_failure(call.command, call.result)


def after(host, command, output, code):
    """The hook's event and input, as the host sends them after a command."""
    shared = {"tool_name": "Bash", "tool_input": {"command": command}}
    match host:
        case "claude" if code:
            return "result", shared | {
                "hook_event_name": "PostToolUseFailure",
                "error": f"Exit code {code}\n{output}",
            }
        case "claude":
            return "result", shared | {
                "hook_event_name": "PostToolUse",
                "tool_response": {"stdout": output, "stderr": ""},
            }
        case "codex":
            return "result", shared | {"hook_event_name": "PostToolUse", "tool_response": output}
        case "gemini":
            ending = f"Exit Code: {code}\n" if code else ""
            text = (
                f"<untrusted_context>\nOutput: {output}\n{ending}Process Group PGID: 44\n</untrusted_context>"
            )
            return "tool", shared | {"hook_event_name": "AfterTool", "tool_response": {"llmContent": text}}
        case "opencode" | "pi":
            return "tool", shared | {"hook_event_name": "AfterTool", "output": output, "exit_code": code}
        case "cursor":
            text = json.dumps({"exitCode": code, "output": output})
            return "tool", shared | {"hook_event_name": "postToolUse", "tool_output": text}
    result = {
        "resultType": "success",
        "textResultForLlm": f"{output}\n<shellId: 0 completed with exit code {code}>",
    }
    return "tool", {"toolName": "bash", "toolArgs": {"command": command}, "toolResult": result}


def answer(host, command, output, code):
    event, payload = after(host, command, output, code)
    return json.dumps(hook(host, event, **payload))


@pytest.fixture
def cured(memory):
    memory.remember(f"{ERROR}. Fixed by {CURE}", topic="build")
    return memory


@pytest.mark.parametrize("host", TELLING_HOSTS)
def test_a_failure_brings_its_cure_once(cured, host):
    assert answer(host, "python fire.py", "Segmentation fault", 139) == "{}"
    assert CURE in answer(host, "python fire.py", ERROR, 1)
    assert answer(host, "python fire.py", ERROR, 1) == "{}"


@pytest.mark.parametrize("host", TELLING_HOSTS)
def test_the_output_arrives_without_the_hosts_wrapping(host):
    event, payload = after(host, "make", f"\x1b[31m{ERROR}\x1b[0m\nStop.", 2)
    call = adapters.load(host).read(HookEvent(event), payload)
    assert call.command == "make"
    assert failure_of(call)[:2] == (f"{ERROR}\nStop.", None if host == "codex" else True)


def test_claude_is_answered_under_the_name_of_the_event(cured):
    reply = json.loads(answer("claude", "python fire.py", ERROR, 1))
    assert reply["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure"


@pytest.mark.parametrize("host", sorted(set(TELLING_HOSTS) - {"codex"}))
def test_a_success_is_believed_unless_a_later_step_could_hide_a_failure(cured, host):
    assert answer(host, "python fire.py --only 'a|b' && echo done", ERROR, 0) == "{}"
    assert CURE in answer(host, "python fire.py 2>&1 | tail -5", ERROR, 0)


def test_reading_about_an_error_is_no_failure_but_a_readers_own_complaint_is(cured):
    cured.remember("fatal: detected dubious ownership in repository. Fixed by safe.directory", topic="git")
    assert answer("codex", "cat build.log", ERROR, 0) == "{}"
    assert "safe.directory" in answer(
        "codex", "git status", "fatal: detected dubious ownership in repository", 128
    )


def test_an_interrupted_command_needs_no_cure(cured):
    event, payload = after("claude", "python fire.py", ERROR, 130)
    assert hook("claude", event, is_interrupt=True, **payload) == {}


def test_both_ends_of_a_huge_output_are_kept():
    event, payload = after("claude", "make", "first\n" + "compiling\n" * 500_000 + "last", 2)
    output = failure_of(adapters.load("claude").read(HookEvent(event), payload)).output
    assert (output[:5], output[-4:]) == ("first", "last")
    assert len(output) < 50_000


@pytest.mark.parametrize("host", TELLING_HOSTS)
def test_a_result_in_an_unknown_shape_is_met_with_silence(cured, host):
    for odd in (None, 5, [], {"llmContent": 1}, "{", "[1]"):
        fields = dict.fromkeys(
            ("tool_response", "tool_output", "toolResult", "output", "exit_code", "error"), odd
        )
        assert hook(host, "result", tool_input={"command": "make"}, **fields) == {}


@pytest.mark.parametrize(
    ("host", "path"),
    [
        ("claude", ".claude/settings.json"),
        ("claude", ".claude/settings.local.json"),
        ("codex", ".codex/hooks.json"),
    ],
)
def test_status_names_the_hook_that_an_older_install_lacks(memory, project, host, path):
    yamem("install", host)
    current = json.loads((project / path).read_text())
    older = {event: groups for event, groups in current["hooks"].items() if not event.startswith("Post")}
    write(project, path, json.dumps(current | {"hooks": older}))
    assert f"lacks `yamem hook {host} result`. Run `yamem install {host}`" in yamem("status").stdout
    yamem("install", host)
    assert json.loads((project / path).read_text()) == current
    assert as_json("status")["hosts"][host]["advice"] == []


def test_status_names_an_older_opencode_plugin(memory, project):
    write(project, ".opencode/plugins/yamem.js", "// relays to `yamem hook opencode`\n")
    assert "Run `yamem install opencode`" in yamem("status").stdout
    yamem("install", "opencode")
    assert as_json("status")["hosts"]["opencode"]["advice"] == []
