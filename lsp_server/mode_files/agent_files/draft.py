"""What an agent file grants, as it is gathered."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lsp_server.model import tools
from lsp_server.model.deny import DENY_KEYS, EVERY_COMMAND, Deny, DenyKey
from lsp_server.model.modes import Group, Mode

SHELL, MCP = "execute_command", "use_mcp_tool"
READERS = frozenset({"read_file", "search_files", "list_files"})
EDITORS = frozenset({"write_to_file", "edit_file", "apply_patch"})
CHANGING = frozenset({*EDITORS, SHELL, MCP})
_WEB = ("web_search", "web_fetch")
_HELPERS = ("new_task", "ask_question", "update_todo_list", "skill")
# Those that other programs have. A mode with all of these that a group holds gets the whole group.
COMMON = frozenset({*READERS, *EDITORS, SHELL, MCP, *_WEB, *_HELPERS})

# Other agents do the same under these names.
_EQUIVALENTS = {
    "search_files": "codebase_search",
    "edit_file": "apply_diff",
    "apply_patch": "delete_file",
    SHELL: "read_command_output",
}
# Under a fileRegex these count as edits, so `allowedCommands` does not stop them.
_EDITS_BY_COMMAND = ("mkdir", "mv", "rm", "rmdir", "git mv", "git rm")


@dataclass
class Draft:
    tools: set[str] = field(default_factory=set)
    file_regex: str | None = None
    allowed_commands: list[str] | None = None  # None for all
    shell_only_reads: bool = False
    servers: list[str] | None = None  # None for all
    denied: dict[DenyKey, list[str]] = field(default_factory=lambda: {key: [] for key in DENY_KEYS})
    asked: dict[DenyKey, list[str]] = field(default_factory=lambda: {key: [] for key in DENY_KEYS})
    ceiling: set[str] | None = None  # no tool beyond these
    losses: list[str] = field(default_factory=list)

    def withhold(self, names: Iterable[str], why: str) -> None:
        """Take tools away. That is a loss only if the draft had any of them."""
        if taken := self.tools & set(names):
            self.tools -= taken
            self.losses.append(why)

    def cap(self, names: Iterable[str]) -> None:
        """Grant no tool beyond these, not even as part of a group."""
        self.ceiling = set(names) if self.ceiling is None else self.ceiling & set(names)

    def keep_edits_inside(self) -> None:
        self.file_regex = self.file_regex or ".*"

    def as_keys(self) -> dict[str, Any]:
        """Return the keys of a mode that say what it grants."""
        granted = self._granted()
        deny = self._deny(granted)
        if self.shell_only_reads:  # a mode that may read runs such commands without the `command` group
            granted -= {SHELL, _EQUIVALENTS[SHELL]}
        groups = tuple(
            self._group(name)
            for name in tools.GROUPS
            if name != "modes" and granted & set(tools.GROUPS[name])
        )
        whole = Mode("", "", groups=groups)
        is_narrower = any(whole.has_tool(tool) for tool in COMMON - granted) or self.ceiling is not None
        enabled = [tool for tool in tools.GROUP_OF if tool in granted] or ["attempt_completion"]
        mode = whole._replace(enabled_tools=tuple(enabled) if is_narrower else (), deny=deny)
        if MCP in granted and self.servers:
            mode = mode._replace(allowed_mcp_servers=tuple(dict.fromkeys(self.servers)))
        return mode.as_written()

    def _granted(self) -> set[str]:
        granted = set(self.tools)
        if self.allowed_commands == [] or EVERY_COMMAND in self.denied["command"]:
            granted.discard(SHELL)
        if (
            self.shell_only_reads and self.allowed_commands
        ):  # a mode cannot allow only the listed ones that read
            granted.discard(SHELL)
        if self.servers == []:
            granted.discard(MCP)
        granted |= {_EQUIVALENTS[tool] for tool in granted & _EQUIVALENTS.keys()}
        return granted if self.ceiling is None else granted & self.ceiling

    def _group(self, name: str) -> Group:
        if name == "edit":
            return Group(name, file_regex=self.file_regex)
        if name == "command" and self.allowed_commands is not None:
            return Group(name, allowed_commands=tuple(dict.fromkeys(self.allowed_commands)))
        return Group(name)

    def _deny(self, granted: set[str]) -> Deny:
        denied = {key: list(entries) for key, entries in self.denied.items()}
        if SHELL not in granted:  # reading would still bring `cat`, and a fileRegex `mv`
            denied["command"] = [EVERY_COMMAND] if "read_file" in granted or self.file_regex else []
        elif self.file_regex and self.allowed_commands is not None:
            allowed = tuple(f"{prefix} " for prefix in self.allowed_commands)
            denied["command"] += [each for each in _EDITS_BY_COMMAND if not f"{each} ".startswith(allowed)]
        if MCP not in granted:
            denied["mcp"] = []
        return as_lists(denied).with_ask(as_lists(self.asked))


def as_lists(entries: Mapping[DenyKey, Iterable[str]]) -> Deny:
    return Deny.from_definition({str(key): list(dict.fromkeys(each)) for key, each in entries.items()})
