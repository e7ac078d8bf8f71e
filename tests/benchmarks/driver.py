"""One LSP driver for every server, and the files that it is given."""

import json
import os
import random
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from lsp_server.syntax import writing
from tests.support.site import COMMAND, UNCONFINED, Site
from tests.support.wire import frame

OURS = [COMMAND, "serve"]

_WORDS = "review the code and explain each change before you make it then run tests check docs keep it short".split()  # noqa: SIM905
_CAPABILITIES = {
    "workspace": {"configuration": True},
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True}},
    },
    "experimental": {"modes": {}},
}


@contextmanager
def new_site():
    with tempfile.TemporaryDirectory() as base, Site(base) as site:
        yield site


@contextmanager
def timed(samples):
    start = time.perf_counter()
    yield
    samples.append((time.perf_counter() - start) * 1000)


def modes_file(count, as_json, has_hints=False):
    """About 2 KB a mode. An unconfined shell beside a `fileRegex` gets a hint."""
    chance = random.Random(count)

    def prose(lines):
        return "\n".join(" ".join(chance.choices(_WORDS, k=16)) for _ in range(lines)) + "\n"

    modes = [
        {
            "slug": f"mode-{number}",
            "name": f"🧪 Mode {number}",
            "roleDefinition": prose(4),
            "whenToUse": prose(1).strip(),
            "customInstructions": prose(16),
            "groups": ["read", ["edit", {"fileRegex": rf"^part{number}/.*\.md$"}], "mcp"]
            + ([UNCONFINED] if has_hints else []),
        }
        for number in range(count)
    ]
    data = {"customModes": modes}
    return (json.dumps(data, indent=2, ensure_ascii=False) if as_json else writing.block(data)) + "\n"


class Server:
    def __init__(self, site, command, settings=None):
        self.started, self.settings, self.id, self.version = time.perf_counter(), settings or {}, 0, 0
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = site.enter_context(
            subprocess.Popen(command, cwd=site.root, env=site.environment, **pipes)
        )
        site.callback(self.process.kill)
        self.uri = site.modes_file.as_uri()
        self.call(
            "initialize", {"capabilities": _CAPABILITIES, "rootUri": site.root.as_uri(), "processId": None}
        )
        self.send(method="initialized", params={})

    def send(self, **message):
        self.process.stdin.write(frame(message))
        self.process.stdin.flush()

    def until(self, condition):
        while True:
            length = 0
            while line := self.process.stdout.readline().strip():
                length = int(line.split(b":")[1]) if line.startswith(b"Content-Length") else length
            message = json.loads(self.process.stdout.read(length))
            if "method" in message and "id" in message:
                sections = (
                    message.get("params", {}).get("items", ())
                    if message["method"] == "workspace/configuration"
                    else None
                )
                self.send(
                    id=message["id"],
                    result=sections and [self.settings.get(each.get("section")) for each in sections],
                )
            elif condition(message):
                return message

    def call(self, method, params):
        self.id += 1
        self.send(id=self.id, method=method, params=params)
        return self.until(lambda message: message.get("id") == self.id)["result"]

    def open(self, text):
        document = {"uri": self.uri, "languageId": "yaml", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def replace(self, line, start, end, text):
        self.version += 1
        span = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": span, "text": text}],
        }
        self.send(method="textDocument/didChange", params=params)

    def diagnosed(self, line, end):
        """Waits for the diagnostic that covers a word ending at this place, with or without its quote."""

        def is_right(message):
            found = (
                message["params"]["diagnostics"]
                if message.get("method") == "textDocument/publishDiagnostics"
                else ()
            )
            return any(each["range"]["end"] == {"line": line, "character": end} for each in found)

        self.until(is_right)

    def cpu(self):
        """Seconds, over all threads."""
        tasks = Path(f"/proc/{self.process.pid}/task")
        return (
            sum(int((tasks / name / "schedstat").read_text().split()[0]) for name in os.listdir(tasks)) / 1e9
        )

    def memory(self, field="VmHWM"):
        """Megabytes."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024
