"""One agent's conversation, as its hook sees it."""

import itertools
import json
import re
import subprocess

from lsp_server.agents import AGENTS
from tests.support.payloads import ENVELOPES, verdict

_CALL_IDS = itertools.count()


class Chat:
    def __init__(self, site, id="one", folder=None, agent="codex", **variables):
        self.site, self.id, self.folder, self.agent = site, id, folder or site.root, agent
        self.environment = site.environment | variables
        self.said = ""

    def payload(self, **fields):
        id = {"conversation_id" if self.agent == "cursor" else "session_id": self.id}
        return json.dumps({**ENVELOPES[self.agent], **id, "cwd": str(self.folder), **fields})

    def send(self, **fields):
        self.said = self.site.run(
            "hook", self.agent, input=self.payload(**fields), env=self.environment, cwd=self.site.home
        ).stdout
        return self.said

    def event(self, moment, **fields):
        return self.send(hook_event_name=AGENTS[self.agent].events[moment].split()[0], **fields)

    def begin(self, tool, input, **more):
        """Make a call that may wait, and return the hook's process."""
        process = self.site.spawn("hook", self.agent, stdin=subprocess.PIPE)
        process.stdin.write(self.payload(tool_name=tool, tool_input=input, **more).encode())
        process.stdin.close()
        return process

    def prompt(self, text):
        return self.send(hook_event_name="UserPromptSubmit", prompt=text)

    def call(self, tool, input, **more):
        fields = {"tool_name": tool, "tool_input": input, "tool_use_id": str(next(_CALL_IDS)), **more}
        return verdict(self.send(**fields), self.agent)

    def write(self, path, text="x", **more):
        if self.agent == "codex":
            return self.call("apply_patch", {"command": f"*** Add File: {path}\n+{text}"}, **more)
        return self.call("Write", {"file_path": str(path), "content": text}, **more)

    def shell(self, command):
        return self.call("Bash", {"command": command})

    @property
    def denial(self):
        return re.search(r"This is denial (\d+)", self.said)[1]
