"""A loopback stand-in for the Anthropic, OpenAI and Gemini APIs, around one run of a real client.

python mock_model.py SCRIPT.json OUTPUT.json

The script has `client` (a command in which `{url}` is this server), `env`, `files` to write, and
`commands`, one for each request: a shell command, null for a final answer, or `[tool, arguments]` for another
tool. `answer` is the text of a final answer. Run it in a network namespace.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def tool_call(step, shell, /, **arguments):
    return (shell, arguments) if isinstance(step, str) else step


def anthropic(request, command):
    usage = {"input_tokens": 10, "output_tokens": 1}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": SCRIPT["answer"]}
    if command:
        shell = next((t["name"] for t in request["tools"] if t["name"].lower() in ("bash", "shell")), "")
        name, arguments = tool_call(command, shell, command=command, description="step")
        block = {"type": "tool_use", "id": f"toolu_{len(REQUESTS)}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    message = {"id": f"msg_{len(REQUESTS)}", "type": "message", "role": "assistant", "model": "m"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if command else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def openai(request, command):
    item = {
        "type": "message",
        "role": "assistant",
        "id": "m",
        "content": [{"type": "output_text", "text": SCRIPT["answer"]}],
    }
    if command:
        name, arguments, *space = tool_call(command, "exec_command", cmd=command)
        call = {"call_id": f"c{len(REQUESTS)}", "name": name} | dict(zip(["namespace"], space, strict=False))
        item = {"type": "function_call", "arguments": json.dumps(arguments), **call}
        if isinstance(arguments, str):
            item = {"type": "custom_tool_call", "input": arguments, **call}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r", "usage": usage}},
    ]


def gemini(request, command):
    part = {"text": SCRIPT["answer"]}
    if command:
        name, arguments = tool_call(command, "run_shell_command", command=command)
        part = {"functionCall": {"name": name, "args": arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = anthropic if "/messages" in self.path else openai if "/responses" in self.path else gemini
        is_main = "count" not in self.path and (api is openai or request.get("tools"))
        (REQUESTS if is_main else OTHER_REQUESTS).append(json.dumps(request, ensure_ascii=False))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(request, SCRIPT["commands"].pop(0) if is_main and SCRIPT["commands"] else None):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    REQUESTS, OTHER_REQUESTS = [], []
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    SCRIPT = json.loads(
        Path(sys.argv[1]).read_text().replace("{url}", f"http://127.0.0.1:{server.server_port}")
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for path, text in SCRIPT["files"].items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    done = subprocess.run(
        SCRIPT["client"],
        env=SCRIPT["env"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    result = {"requests": REQUESTS, "code": done.returncode, "stdout": done.stdout, "stderr": done.stderr}
    Path(sys.argv[2]).write_text(json.dumps(result | {"other_requests": OTHER_REQUESTS}))
