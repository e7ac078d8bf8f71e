"""Where an agent's configuration is, and how that agent should start us."""

import os
import re
import shlex
from typing import NamedTuple

from lsp_server.agents.record import Agent, ConfigPath
from lsp_server.model import limits
from lsp_server.model.environment import FOLDER_FLAGS
from lsp_server.model.refusal import Refusal
from lsp_server.system.ourselves import folder_flags, own_command

# Above the longest that the hook takes: the wait for the user, and its own deadline.
TIMEOUT_SECONDS = limits.APPROVAL_SECONDS + 60

# Our command, and what `_shell_line` may put around it.
_OUR_HOOK = re.compile(
    r"(if command -v agent-modes \S+ \S+ then )?"
    rf"(\S*agent-modes\S*|\S+ -P -m lsp_server) hook \w+( ({'|'.join(FOLDER_FLAGS)}) \S+)*"
    r"( \|\| (:|\{ echo \S+ >&2; exit 2; \}))?(; else (:|echo \S+); fi)?"
)


class InstallTarget(NamedTuple):
    agent: Agent
    home: str
    project: str | None  # set for an entry that is committed, and shared with a team

    @property
    def hooks_file(self) -> str:
        return self._path(self.agent.hooks_file)

    @property
    def servers_file(self) -> str:
        assert self.agent.servers_file
        return self._path(self.agent.servers_file)

    def _path(self, file: ConfigPath) -> str:
        if self.project:
            return os.path.normpath(os.path.join(self.project, file.shared))
        return os.path.normpath(os.path.join(file.folder.path(self.home, os.environ), file.name))

    def command(self, *arguments: str) -> list[str]:
        if self.project:
            return ["agent-modes", *arguments]
        return [*own_command(), *arguments, *folder_flags()]

    @property
    def advice_on_failure(self) -> str:
        advice = "agent-modes could not check this call. Run agent-modes doctor."
        if self.project:  # a shared line does nothing where the program is missing
            return advice
        files = dict.fromkeys(
            self._path(file) for file in (self.agent.hooks_file, self.agent.servers_file) if file
        )
        return f"{advice} If you have removed agent-modes, delete its entries from {' and '.join(files)}."

    def briefing_line(self) -> str:
        """Return the shell line of a hook whose failure need stop nothing."""
        return self._shell_line(on_failure=" || :", if_missing=":")

    def guarding_line(self, if_missing: str = ":") -> str:
        """Return the shell line of the hook before a tool. It turns its own crash into the exit code that blocks."""
        complaint = f"echo {shlex.quote(self.advice_on_failure)} >&2"
        return self._shell_line(on_failure=f" || {{ {complaint}; exit 2; }}", if_missing=if_missing)

    def _shell_line(self, *, on_failure: str, if_missing: str) -> str:
        command = self.command("hook", self.agent.name)
        if os.name == "nt":
            return " ".join(map(_for_any_shell, command))
        line = shlex.join(command) + on_failure
        if self.project:
            return f"if command -v agent-modes >/dev/null 2>&1; then {line}; else {if_missing}; fi"
        return line


def is_our_hook(line: object) -> bool:
    """Whether a shell line is what `install` writes, but for its paths and messages. Any other is the user's."""
    try:
        words = shlex.split(line) if isinstance(line, str) else []
    except ValueError:
        return False
    return bool(_OUR_HOOK.fullmatch(" ".join(re.sub(r"\s", "_", word) for word in words)))


def _for_any_shell(word: str) -> str:
    """Quote a word for Windows, where Git Bash eats backslashes and PowerShell only prints a quoted path."""
    if any(char in word for char in '$`%"'):
        message = f"No hook can name {word}, because shells would change it. Use another folder."
        raise Refusal("write-failed", message)
    names = word.replace("\\", "/").split("/")
    return "/".join(name if re.fullmatch(r"[\w.:-]*", name) else f'"{name}"' for name in names)
