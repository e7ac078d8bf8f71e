"""A scripted model, in three wire formats. Run as a script, it serves one while a command runs.

Usage, inside a network namespace: model.py FOLDER COMMAND...

FOLDER/script.json holds the tool calls to make, one a turn, and FOLDER/helper.json those of a subagent whose task
holds the word SUBTASK. Requests are logged in FOLDER/requests.jsonl.
"""

import json
import re
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

PORTS = (18080, 18081)  # the namespace is ours alone


def gemini(step, id):
    part = (
        {"functionCall": {"id": id, "name": step["name"], "args": step["input"]}}
        if step
        else {"text": "Done."}
    )
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


def responses(step, id):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if step and isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "call_id": id, **step}
    elif step:
        item = {"type": "function_call", "call_id": id, **step, "arguments": json.dumps(step["input"])}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def chat(step, id):
    delta = {"role": "assistant", "content": "Done."}
    if step:
        function = {"name": step["name"], "arguments": json.dumps(step["input"])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}],
        }
    yield {"id": id, "choices": [{"index": 0, "delta": delta}]}
    yield {
        "id": id,
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if step else "stop"}],
    }


def tools_of(request):
    """Codex's newer models get their tools among the messages."""
    items = request["input"] if isinstance(request.get("input"), list) else []
    return request.get("tools") or [tool for item in items for tool in item.get("tools", ())]


class Model(BaseHTTPRequestHandler):
    folder: Path

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(text)
        with (self.folder / "requests.jsonl").open("a") as log:
            log.write(json.dumps({"port": self.server.server_port, "model": self.path, **body}) + "\n")
        # A conversation's history holds the id of each call that was made, so no state is needed here.
        is_helper = "SUBTASK" in text and not re.search(r"step_\d+_", text)
        name, prefix = ("helper.json", "help") if is_helper else ("script.json", "step")
        script = json.loads((self.folder / name).read_text())
        done = max(map(int, re.findall(rf"{prefix}_(\d+)_", text)), default=0)
        step = script[done] if tools_of(body) and done < len(script) else None
        while step and (gate := step.pop("after", None)) and not Path(gate).exists():
            step["after"] = gate
            time.sleep(0.05)
        if step and (denials := re.findall(r'request_exception [\w -]*with id \\*"(\d+)', text)):
            step = json.loads(json.dumps(step).replace("LAST_DENIAL", denials[-1]))
        speak = responses if "responses" in self.path else chat if "chat" in self.path else gemini
        events = [json.dumps(event) for event in speak(step, f"{prefix}_{done + 1}_" if step else "end")]
        is_stream = speak is not gemini or "stream" in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write(
            ("".join(f"data: {event}\n\n" for event in events) if is_stream else events[0]).encode()
        )

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    Model.folder = Path(sys.argv[1])
    for port in PORTS:
        Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Model).serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
