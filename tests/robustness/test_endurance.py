"""A long life leaves the server as it began."""

import os
from pathlib import Path

from hypothesis import settings

from tests.benchmarks.driver import Server
from tests.support.mistakes import VALID
from tests.support.site import COMMAND, PATIENCE, edit, eventually, mode
from tests.support.wire import Wire, frame

ROUNDS = 200 if settings().max_examples <= 100 else 10_000  # of ten messages each


def test_memory_stays_flat_and_no_child_is_left(site):
    site.project_modes(mode("docs", edit(r"^(\w+/)*\w+\.md$")))
    server = Server(site, [COMMAND, "serve"])
    document = {"textDocument": {"uri": server.uri}}
    place = document | {"position": {"line": 3, "character": 6}}

    def live(numbers):
        for number in numbers:
            server.open(VALID)
            server.replace(3, 10, 10, str(number))
            server.call("textDocument/hover", place)
            server.call("textDocument/completion", place)
            server.call("modes/switch", {"mode": ("docs", "plan")[number % 2]})
            server.call("modes/checkTool", {"tool": "edit", "paths": [f"a/{number}.md"]})
            server.call("modes/checkTool", {"tool": "execute_command", "command": f"cat {number}"})
            server.call("modes/requestSwitch", {"mode": "agent", "timeoutMs": 0})
            server.call("modes/list", {})
            server.send(method="textDocument/didClose", params=document)
        return server.memory("VmRSS")

    warm = live(range(ROUNDS // 2))
    assert live(range(ROUNDS // 2, ROUNDS)) < warm + 3
    [worker] = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    server.process.stdin.close()
    server.process.wait(PATIENCE)
    eventually(lambda: not os.path.exists(f"/proc/{worker}"))


def test_burst_of_edits_is_not_checked_edit_by_edit(site):
    wire, uri = Wire(site), site.modes_file.as_uri()
    document = {"uri": uri, "languageId": "yaml", "version": 0, "text": VALID}
    wire.send(frame({"method": "textDocument/didOpen", "params": {"textDocument": document}}))
    place = {"line": 3, "character": 10}
    typed = [{"range": {"start": place, "end": place}, "text": "x"}]
    edits = (
        {
            "method": "textDocument/didChange",
            "params": {"textDocument": {"uri": uri, "version": version}, "contentChanges": typed},
        }
        for version in range(1, 201)
    )
    wire.send(b"".join(map(frame, edits)))
    checked = [0]
    while checked[-1] != 200:
        checked.append(wire.message()["params"]["version"])
    assert len(checked) < 50
