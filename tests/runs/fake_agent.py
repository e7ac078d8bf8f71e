"""An agent that runs each prompt's last line in the shell, without asking. Its argument names a way to fail."""

import json
import subprocess
import sys
from pathlib import Path

MODELS = {
    "id": "model",
    "name": "Model",
    "category": "model",
    "type": "select",
    "currentValue": "small",
    "options": [{"value": "small", "name": "Small"}],
}

fault = sys.argv[1] if sys.argv[1:] else None
if fault == "garbage":
    sys.exit(print("Welcome!\n[1, 2"))

for line in sys.stdin:
    message = json.loads(line)
    method, reply = message["method"], {"result": {}}
    if method == "initialize":
        reply = {
            "result": {
                "protocolVersion": 2 if fault == "newer" else 1,
                "agentCapabilities": {"loadSession": True},
            }
        }
    elif method == "session/new":
        reply = (
            {"error": {"code": -32000, "message": "Not logged in"}}
            if fault == "login"
            else {"result": {"sessionId": "one", "configOptions": [MODELS]}}
        )
    elif method == "session/prompt" and fault == "asks":
        call = {"toolCallId": "1", "kind": "execute", "title": "make"}
        params = {
            "sessionId": "one",
            "toolCall": call,
            "options": [{"optionId": "y", "name": "Yes", "kind": "allow_once"}],
        }
        print(
            json.dumps({"jsonrpc": "2.0", "id": 0, "method": "session/request_permission", "params": params}),
            flush=True,
        )
        answer = next(each for each in map(json.loads, sys.stdin) if "result" in each)
        Path("answer").write_text(answer["result"]["outcome"]["outcome"])
        reply = {"result": {"stopReason": "cancelled"}}
    elif method == "session/prompt":
        task = message["params"]["prompt"][0]["text"].splitlines()[-1]
        subprocess.run(task, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        reply = {"result": {"stopReason": "end_turn"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
