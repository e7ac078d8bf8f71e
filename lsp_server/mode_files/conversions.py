"""Exporting a mode as another program's agent file. What that cannot express is left out, unless wider is allowed."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from lsp_server.diagnostics.patterns import matches_every_path
from lsp_server.mode_files.agent_files import reminders
from lsp_server.mode_files.globs import globs
from lsp_server.model.deny import EVERY_COMMAND, Deny, DenyKey
from lsp_server.model.grants import restriction
from lsp_server.model.modes import Mode
from lsp_server.model.words import one_line, quoted
from lsp_server.syntax import writing

_EDITS = ("write_to_file", "edit_file")
_EVIDENT_WRITES = ("*>*", "tee *", "sed -i*", "cp *", "mv *", "rm *", "touch *")
_OWN_CONFIGURATION = ("*.opencode/*", "*.kilo/*", "*opencode.json*", "*.git/*")
_NOT_EXPORTED = (
    "model",
    "thinkingLevel",
    "useMax",
    "icon",
    "color",
    "autoFix",
    "shouldAutoApplyIfNoEditTool",
)
_SERVER_NAME = re.compile(r"(?!.*__)[\w.@ -]+")
# VS Code writes these as it does servers.
_TOOL_SETS = ("read", "search", "web", "edit", "execute", "agent", "vscode")
_OPENCODE_READERS = {
    "read": "read_file",
    "lsp": "read_file",
    "grep": "search_files",
    "glob": "list_files",
    "list": "list_files",
    "webfetch": "web_fetch",
    "websearch": "web_search",
    "codesearch": "web_search",
    "todowrite": "update_todo_list",
    "question": "ask_question",
    "skill": "skill",
}


class Converted(NamedTuple):
    path: str  # from the workspace root
    text: str
    losses: list[str]


class _Conversion:
    def __init__(
        self, mode: Mode, shared: Sequence[Deny], known_servers: Sequence[str], *, allow_wider: bool
    ) -> None:
        self.mode = mode
        self.denies = [mode.deny, *shared]
        self.known_servers = known_servers
        self.allow_wider = allow_wider
        self.can_ask = False  # before every edit, command and MCP call
        self.losses: list[str] = []
        self.file_regex = mode.file_regex
        if mode.file_regex and matches_every_path(mode.file_regex):
            self.file_regex = None
            self.losses.append("leaves edits outside the workspace to its own prompts")

    def lacks(self, limit: str, withheld: str) -> bool:
        """Record a limit that cannot be expressed. Returns whether to grant the tool all the same."""
        outcome = "is granted without it" if self.allow_wider else "is withheld"
        if (loss := f"cannot express {limit}, so {withheld} {outcome}") not in self.losses:
            self.losses.append(loss)
        return self.allow_wider

    def passes_deny(self, withheld: str, *keys: DenyKey) -> bool:
        """Whether to grant a tool that these lists limit. No target matches files and tools as they do."""
        used = [
            f"deny.{key}"
            for key in keys
            if any(each.under(key) or each.is_unreadable for each in self.denies)
        ]
        if not self.can_ask or withheld == "reading files":
            used += [f"ask.{key}" for key in keys if self.asks_about(key)]
        return not used or self.lacks(" and ".join(used), withheld)

    def asks_about(self, *keys: DenyKey) -> bool:
        return any(each.asked.under(key) for each in self.denies for key in keys)

    def passes_confinement(self) -> bool:
        return not self.mode.requires_confinement or self.lacks("confinement", "the shell")

    def reads(self, names: dict[str, str]) -> list[str]:
        granted = [theirs for theirs, ours in names.items() if all(map(self.mode.has_tool, ours.split()))]
        of_files = [
            theirs for theirs in granted if re.search("read_file|search_files|list_files", names[theirs])
        ]
        if of_files and not self.passes_deny("reading files", "read"):
            return [theirs for theirs in granted if theirs not in of_files]
        return granted

    def edits(self, *, has_paths: bool) -> bool:
        mode = self.mode
        if not any(map(mode.has_tool, (*_EDITS, "apply_diff", "apply_patch"))):
            return False
        if not all(map(mode.has_tool, _EDITS)) and not self.lacks("only some edit tools", "editing"):
            return False
        if not self.passes_deny("editing", "read", "edit"):
            return False
        return has_paths or not self.file_regex or self.lacks(f'"{restriction(mode, "edit")}"', "editing")

    @property
    def limits_writes(self) -> bool:
        return bool(self.file_regex) or not self.mode.edits

    def runs_freely(self) -> bool:
        mode = self.mode
        if not mode.has_tool("execute_command"):
            return False
        if limit := restriction(mode, "command"):
            return self.lacks(f"the limit on commands ({limit})", "the shell")
        if not (self.passes_confinement() and self.passes_deny("the shell", "read", "edit", "command")):
            return False
        return not self.limits_writes or self.lacks("a limit on the files that commands write", "the shell")

    @property
    def has_every_server(self) -> bool:
        """Whether the mode has every MCP server, which no target can name without naming other tools too."""
        return self.has_mcp() and self.mode.mcp_servers is None

    def has_mcp(self) -> bool:
        return self.mode.has_tool("use_mcp_tool") and self.passes_deny("MCP", "mcp")

    def servers(self) -> list[str]:
        if not self.has_mcp():
            return []
        names = self.known_servers if self.mode.mcp_servers is None else self.mode.mcp_servers
        unusable = [name for name in names if not _SERVER_NAME.fullmatch(name) or name in _TOOL_SETS]
        self.losses += [
            f"would misread the name {quoted(name)}, so that MCP server is withheld" for name in unusable
        ]
        return [name for name in names if name not in unusable]

    def _runs_readers_unlisted(self) -> bool:
        """Whether the mode runs commands such as `git diff` only because it may read."""
        mode = self.mode
        if not mode.has_tool("read_file") or EVERY_COMMAND in mode.deny.command:
            return False
        return not mode.has_tool("execute_command") or mode.allowed_commands is not None

    def note_what_is_dropped(self, *, has_all_servers: bool = False) -> None:
        if self.has_every_server and not has_all_servers:
            outcome = "MCP is withheld: name some in allowedMcpServers, or in .roo/mcp.json"
            if self.known_servers:
                outcome = "only those in the project's mcp.json are granted"
            self.losses.append(f'cannot express "every MCP server", so {outcome}')
        unset, definition = Mode("", "").definition(), self.mode.definition()
        self.losses += [f"is not given {key}" for key in _NOT_EXPORTED if definition[key] != unset[key]]
        if self._runs_readers_unlisted():
            self.losses.append("cannot tell which commands only read, so those are withheld")
        if self.mode.has_tool("browser_action"):
            self.losses.append("has no browser group, so that is withheld")
        if self.mode.has_tool("new_task"):
            self.losses.append("cannot keep a subagent in this mode, so subagents are withheld")


def _opencode(conversion: _Conversion) -> dict[str, Any]:
    """Return opencode's front matter. It lays an agent's rules over the user's, and the last match wins.

    So a tool that is granted in full gets no rule at all, and no rule ever says "allow".
    """
    permission: dict[str, Any] = {}
    conversion.can_ask = True
    all_servers = (
        conversion.has_every_server
        and conversion.allow_wider
        and conversion.lacks('"every MCP server"', 'each tool with "_" in its name')
    )
    permission["*_*"] = "ask" if all_servers else "deny"  # an MCP tool is named `server_tool`
    for server in conversion.servers():
        permission[f"{server}_*"] = "ask"
    granted = conversion.reads(_OPENCODE_READERS)
    permission |= {tool: "deny" for tool in _OPENCODE_READERS if tool not in granted}
    permission["task"] = "deny"
    permission["edit"] = _opencode_edits(conversion)
    if commands := _opencode_commands(conversion):
        permission["bash"] = commands
    conversion.note_what_is_dropped(has_all_servers=all_servers)
    conversion.losses.append('still offers your custom tools, except those with "_" in their names')
    return {"mode": "primary", "permission": permission}


def _opencode_edits(conversion: _Conversion) -> str | dict[str, str]:
    mode = conversion.mode
    if not conversion.edits(has_paths=True):
        return "deny"
    paths, is_exact = globs(conversion.file_regex) if conversion.file_regex else (["*"], True)
    if not is_exact and conversion.lacks(
        f'all of "{restriction(mode, "edit")}" as wildcards', "editing the rest"
    ):
        paths = ["*"]
    if not paths:
        return "deny"
    own_configuration = dict.fromkeys(_OWN_CONFIGURATION, "deny")
    if mode.auto_run and "*" in paths and not conversion.asks_about("read", "edit"):
        return own_configuration
    if mode.auto_run:
        conversion.losses.append(
            "cannot allow some files without overriding your own rules, so each edit asks"
        )
    return {"*": "deny"} | dict.fromkeys(paths, "ask") | own_configuration


def _opencode_commands(conversion: _Conversion) -> str | dict[str, str]:
    mode = conversion.mode
    if not mode.has_tool("execute_command") or not conversion.passes_confinement():
        return "deny"
    if not conversion.passes_deny("the shell", "read", "edit"):
        return "deny"
    prefixes = [*mode.denied_commands, *(prefix for deny in conversion.denies for prefix in deny.command)]
    is_limited = conversion.limits_writes or prefixes or restriction(mode, "command")
    if mode.full_auto_run and not (is_limited or conversion.asks_about("read", "edit", "command")):
        return {}
    rules = {"*": "ask" if mode.allowed_commands is None else "deny"}
    for command in mode.allowed_commands or ():
        prefix = " ".join(command.split())
        has_wildcard = "*" in prefix or "?" in prefix
        if prefix and (
            not has_wildcard or conversion.lacks(f"the literal {one_line(prefix)}", "that command")
        ):
            rules[f"{prefix} *"] = "ask"
    denied = [f"*{'*'.join(prefix.split())} *" for prefix in prefixes if prefix.strip()]
    if conversion.limits_writes and not conversion.lacks(
        "a limit on the files that commands write", "writing by command"
    ):
        denied += _EVIDENT_WRITES
    kept = {pattern: rule for pattern, rule in rules.items() if pattern not in denied}
    return kept | dict.fromkeys(denied, "deny")


def _claude(conversion: _Conversion) -> dict[str, Any]:
    tools = conversion.reads(
        {
            "Read": "read_file",
            "Grep": "search_files",
            "Glob": "list_files",
            "WebFetch": "web_fetch",
            "WebSearch": "web_search",
        }
    )
    if conversion.edits(has_paths=False):
        tools += ["Edit", "Write", "NotebookEdit"]
    if conversion.runs_freely():
        tools.append("Bash")
    tools += [f"mcp__{server}" for server in conversion.servers()]
    conversion.note_what_is_dropped()
    # Without any tool listed, Claude Code grants them all.
    return {"name": conversion.mode.slug.lower(), "tools": ", ".join([*tools, "TodoWrite"])}


def _vscode(conversion: _Conversion) -> dict[str, Any]:
    tools = conversion.reads(
        {"read": "read_file", "search": "search_files list_files", "web": "web_fetch web_search"}
    )
    if conversion.edits(has_paths=False):
        tools.append("edit")
    if conversion.runs_freely():
        tools.append("execute")
    tools += [f"{server}/*" for server in conversion.servers()]
    conversion.note_what_is_dropped()
    return {"name": one_line(conversion.mode.name), "tools": [*tools, "todo"]}


TARGETS: dict[str, tuple[str, Callable[[_Conversion], dict[str, Any]]]] = {
    "opencode": (".opencode/agents/{}.md", _opencode),
    "kilo": (".kilo/agents/{}.md", _opencode),
    "claude": (".claude/agents/{}.md", _claude),
    "vscode": (".github/agents/{}.agent.md", _vscode),
}


def convert(
    mode: Mode,
    rules: Iterable[str],
    target: str,
    *,
    shared: Sequence[Deny],
    known_servers: Sequence[str],
    allow_wider: bool,
) -> Converted:
    """Convert a mode. `shared` are the `deny` lists of every mode, and `known_servers` the project's MCP servers."""
    path, describe = TARGETS[target]
    conversion = _Conversion(mode, shared, known_servers, allow_wider=allow_wider)
    header = {
        "description": one_line(mode.when_to_use or mode.description or mode.name, 1_000),
        **describe(conversion),
    }
    parts = (part.strip() for part in (mode.role_definition, mode.custom_instructions or "", *rules))
    body = "\n\n".join(filter(None, parts))
    front_matter = "\n".join([writing.block(header), *reminders.written_for(mode)])
    return Converted(path.format(mode.slug), f"---\n{front_matter}\n---\n\n{body}\n", conversion.losses)
