"""A short LSP client that shows what agent-modes does, in a temporary workspace."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient

MODES = r"""customModes:
  - slug: docs
    name: Docs
    roleDefinition: You write the documentation.
    groups:
      - read
      - - edit
        - fileRegex: \.md$
      - - command
        - confine: true
"""


def run_confined(workspace: Path, environment: dict[str, str]) -> None:
    for name in ("README.md", "app.py"):
        (workspace / name).touch()
    script = "echo new > README.md && echo README.md was written; echo new > app.py"
    command = [sys.executable, "-m", "lsp_server", "confine", "--", "sh", "-c", script]
    result = subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True)
    print(textwrap.indent(result.stdout + result.stderr, "   "), end="")


def edit_as_agent(workspace: Path, environment: dict[str, str], path: str, text: str) -> None:
    """Append to a file, between the two hooks that an agent runs."""

    def hook(event: str) -> None:
        payload = {
            "hook_event_name": event,
            "session_id": "tour",
            "tool_name": "Edit",
            "tool_input": {"file_path": path},
        }
        command = [sys.executable, "-m", "lsp_server", "hook", "claude"]
        subprocess.run(
            command, input=json.dumps(payload), cwd=workspace, env=environment, text=True, check=True
        )

    hook("PreToolUse")
    with (workspace / path).open("a") as file:
        file.write(text)
    hook("PostToolUse")


async def tour(workspace: Path, home: Path) -> None:
    client = LanguageClient("tour", "1")
    diagnostics: asyncio.Queue[Any] = asyncio.Queue()
    approvals: asyncio.Queue[Any] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: diagnostics.put_nowait(params))
    client.feature("modes/didRequestApproval")(lambda params: approvals.put_nowait(params))
    for unused in (
        "Switch",
        "ChangeList",
        "ChangeMissed",
        "ResolveApproval",
        "Log",
        "SeeAgent",
        "ChangeAgents",
    ):
        client.feature(f"modes/did{unused}")(lambda params: None)
    client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: print(f"   notice: {params.message}"))
    request = client.protocol.send_request_async

    modes_file = workspace / ".roomodes"
    modes_file.write_text(MODES)
    environment = {**os.environ, "HOME": str(home), "AGENT_MODES_HOME": str(home)}
    await client.start_io(sys.executable, "-m", "lsp_server", "serve", env=environment)
    capabilities = types.ClientCapabilities(experimental={"modes": {}})
    await client.initialize_async(types.InitializeParams(capabilities, root_uri=workspace.as_uri()))
    client.initialized(types.InitializedParams())

    print("1. A typo that would let the Docs mode edit every file:")
    typo = types.TextDocumentItem(modes_file.as_uri(), "yaml", 1, MODES.replace("fileRegex", "fileregex"))
    client.text_document_did_open(types.DidOpenTextDocumentParams(typo))
    for each in (await diagnostics.get()).diagnostics:
        print(f"   line {each.range.start.line + 1}: {each.message} [{each.code}]")

    print("\n2. The user picks Docs, and the agent tries two edits:")
    await request("modes/switch", {"mode": "docs"})
    for path in ("README.md", "src/app.py"):
        result = await request("modes/checkTool", {"tool": "write_to_file", "paths": [path]})
        print(f"   {result.decision}: {result.reason}")

    print("\n3. A script tries the same, and the kernel holds it to the mode:")
    run_confined(workspace, environment)

    async def ask_for_agent(*, approve: bool) -> None:
        params = {
            "mode": "agent",
            "reason": "The fix is in src/app.py",
            "timeoutMs": 30_000 if approve else 1_000,
        }
        pending = request("modes/requestSwitch", params)
        prompt = await approvals.get()
        print(f"   prompt: {prompt.title} Newly granted: {'; '.join(prompt.grants)}.")
        if approve:
            await request("modes/answer", {"id": prompt.id, "approve": True})
        result = await pending
        print(f"   {result.outcome}: {result.message}")

    print("\n4. The agent asks for another mode, and nobody answers:")
    await ask_for_agent(approve=False)
    print("\n5. It asks again, and the user says yes:")
    await ask_for_agent(approve=True)

    print("\n6. The agent edits a file, so does the user, and the user undoes the agent's part:")
    app = workspace / "app.py"
    app.write_text("old = 1\n")
    edit_as_agent(workspace, environment, "app.py", "agents = 2\n")
    app.write_text(f"users = 0\n{app.read_text()}")
    print(f"   app.py: {app.read_text().splitlines()}")
    print(f"   {(await request('modes/undo', {'agent': 'tour'})).message}")
    print(f"   app.py: {app.read_text().splitlines()}")

    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as workspace, tempfile.TemporaryDirectory() as home:
        asyncio.run(tour(Path(workspace), Path(home)))
