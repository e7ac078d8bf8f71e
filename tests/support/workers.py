"""An agent whose calls really happen, between its hooks. The hooks run in this process, on the site's clock."""

import asyncio
import itertools
import json
import subprocess
import time
from contextlib import contextmanager

from lsp_server.agents import AGENTS
from lsp_server.changes import listing, undoing
from lsp_server.changes.selecting import Wanted
from lsp_server.hooks.answering import Answering
from lsp_server.hooks.payloads import event_of

_CALL_IDS = itertools.count()
_IDENTITY = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


class Worker:
    def __init__(self, site, id="one", folder=None, **fields):
        self.site, self.id, self.folder, self.fields = site, id, folder or site.root, fields
        self.said = ""  # all that the hook has replied since the latest call began
        if not fields:
            self.prompt()

    def send(self, event, later=0, **fields):
        self.site.now = time.time() + later
        payload = {
            "hook_event_name": event,
            "session_id": self.id,
            "cwd": str(self.folder),
            **self.fields,
            **fields,
        }
        answering = Answering(event_of(AGENTS["claude"], payload), "claude", "default", lambda seconds: None)
        reply = (answering.reply(self.site.workspace.process) or {}).get("hookSpecificOutput", {})
        self.said += json.dumps(reply).replace('\\"', '"') if reply else ""
        self.rewritten = reply.get("updatedInput", {}).get("command")
        return reply.get("permissionDecision")

    def prompt(self):
        self.send("UserPromptSubmit", prompt="Go on")

    def verdict(self, command):
        """Return what the hook says of a command, which is then refused."""
        self.said = ""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": str(next(_CALL_IDS))}
        verdict = self.send("PreToolUse", **call)
        self.send("PostToolUseFailure", failure_type="permission_denied", **call)
        return verdict

    @contextmanager
    def calling(self, tool, input, seconds=0):
        """Make a call. If the hook has the user asked, they say yes."""
        self.said = ""
        call = {"tool_name": tool, "tool_input": input, "tool_use_id": str(next(_CALL_IDS))}
        assert self.send("PreToolUse", **call) != "deny", self.said
        yield
        self.send("PostToolUse", later=seconds, **call)

    def running(self, command="python3 script.py", seconds=0):
        return self.calling("Bash", {"command": command}, seconds)

    def read(self):
        self.said = ""
        self.send("PreToolUse", tool_name="Read", tool_input={"file_path": "README"})
        return self.said

    def write(self, path, content):
        with self.calling("Write", {"file_path": str(path), "content": ""}):
            self.site.write(self.folder / path, content)

    def shell(self, command):
        with self.running(command):
            shell(self.site, command, self.folder)

    def script(self, command):
        """Run a command from a file, so that its text shows nothing."""
        with self.running("sh script.sh"):
            shell(self.site, command, self.folder)

    def changes(self):
        """Return its changes as lines such as `modified a.py`, with `?` if not sure, and `!` for a breach."""
        files = listing.listed(self.site.workspace, self.id)
        return sorted(
            f"{each.kind} {each.path}{'?' * (not each.is_sure)}{'!' * each.is_breach}" for each in files
        )

    def undo(self, *paths, **wanted):
        return undo(self.site, agent=self.id, paths=paths, **wanted)


def shell(site, command, folder=None):
    options = {"cwd": folder or site.root, "env": site.environment | _IDENTITY, "capture_output": True}
    return subprocess.run(["bash", "-c", command], **options)


def undo(site, **wanted):
    site.now = time.time()
    return asyncio.run(undoing.undo(site.workspace, Wanted(**wanted)))


def snapshot(folder):
    """Return each file's bytes and mode, and each link's target."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            found[name] = path.readlink()
        elif path.is_file() and ".git" not in name.split("/"):
            found[name] = path.read_bytes(), path.stat().st_mode
    return found
