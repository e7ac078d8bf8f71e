"""An agent that runs each prompt's last line in the shell, without asking. Its argument names a way to fail."""

import json
import subprocess
import sys

fault = sys.argv[1] if sys.argv[1:] else None
if fault == "garbage":
    sys.exit(print("Welcome!\n[1, 2"))

for line in sys.stdin:
    message = json.loads(line)
    method, reply = message["method"], {"result": {}}
    if method == "initialize":
        reply = {"result": {"agentCapabilities": {"loadSession": True}}}
    elif method == "session/new":
        reply = (
            {"error": {"code": -32000, "message": "Not logged in"}}
            if fault == "login"
            else {"result": {"sessionId": "one"}}
        )
    elif method == "session/prompt":
        task = message["params"]["prompt"][0]["text"].splitlines()[-1]
        subprocess.run(task, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        reply = {"result": {"stopReason": "end_turn"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
