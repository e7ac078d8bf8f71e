"""What we need to know of an agent, as data."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.agents.replies import ReplyForm
from lsp_server.model.tools import GROUP_OF

Payload = Mapping[str, Any]  # what an agent sends to its hook

Moment = Literal[
    "start",  # of a conversation or a subagent
    "turn",  # a prompt
    "tool",
    "waiting",  # for the user
    "after",  # a tool
    "stop",  # of a turn
    "subagent-end",
    "end",
    "other",  # which we ignore
]

# Claude Code's, which most agents and our plugins have taken over.
USUAL_EVENTS: Mapping[Moment, str] = {
    "start": "SessionStart SubagentStart",
    "turn": "UserPromptSubmit",
    "tool": "PreToolUse",
    "waiting": "Notification",
    "after": "PostToolUse PostToolUseFailure",
    "stop": "Stop",
    "subagent-end": "SubagentStop",
    "end": "SessionEnd",
}

# What a confined command means to an agent's own rules for commands.
Wrapping = Literal[
    "plain",  # it has none
    "shown",  # the line repeats the command after an `exit`, and `install` allows the rest of it
    "in-shell",  # our plugin has the shell start the wrapper, so the text stays. Failing that, it is shown
    "hidden",  # they cannot see into it: its shell lives on, so the line must not end in `exit`
]

HOUSEKEEPING = "housekeeping"  # stands for the agent's tools that work in every mode
FOLDERS = "folders"  # for those that make a folder
RENAMES = "renames"  # for those that edit files which the call does not name


class AgentFolder(NamedTuple):
    """A folder in which an agent keeps the user's own files."""

    default: str  # from the home folder
    variable: str | None = None  # names another place
    inside: str = ""  # the folder's name in that place, if it is not the place itself

    def path(self, home: str, environment: Mapping[str, str]) -> str:
        moved = environment.get(self.variable or "")
        return (f"{moved}/{self.inside}" if moved else f"{home}/{self.default}").rstrip("/")

    def file(self, name: str, *, shared: str) -> "ConfigPath":
        return ConfigPath(self, name, shared)


class ConfigPath(NamedTuple):
    """A file that configures an agent: the user's own, and the one that a project shares. Either may be empty."""

    folder: AgentFolder
    name: str  # from `folder`
    shared: str  # from the project's root

    def paths(self, home: str, environment: Mapping[str, str], root: str) -> tuple[str, str]:
        return f"{self.folder.path(home, environment)}/{self.name}", f"{root}/{self.shared}"


class OffSwitch(NamedTuple):
    """A setting that turns an agent's hooks off."""

    key: str  # with dots
    value: bool
    files: tuple[ConfigPath, ...]  # each overrides those before it


class OwnFiles(NamedTuple):
    """Plans, memories or scratch files, which an agent may write in every mode."""

    folder: AgentFolder | Literal["workspace", "temporary"]
    pattern: str  # for the path from there


class SharedServer(NamedTuple):
    """A server through which all of an agent's terminals work. Its hooks get the first terminal's variables."""

    is_in_use: Callable[[Payload, Mapping[str, str]], bool]  # by a hook's payload and environment
    stop_command: str
    # What makes the agent do without it.
    flag: str = ""
    variables: Mapping[str, str] = {}
    since: tuple[int, ...] = ()  # earlier versions have no such server, and reject the flag


class Subagents(NamedTuple):
    """How an agent starts subagents, and how their calls can be told."""

    # Their calls carry the conversation's id and a name of their own, that id alone, or only an id of their own.
    link: Literal["named", "unnamed", "separate"] = "named"
    type_keys: str = "subagent_type"  # in the input of the tool that starts one
    task_key: str = ""  # of that input. Set if a subagent is briefed through its task
    is_awaited: Callable[[Payload], bool] = lambda input: False  # the tool's result means that it has ended


class SearchTool(NamedTuple):
    """A tool that searches files' contents as `rg --hidden` does."""

    names: str
    glob_keys: str  # that pick files; the first is the current one
    takes_exclusion: bool = True  # as a glob that starts with `!`
    no_ignore_key: str = ""  # makes it search what Git ignores


class Agent(NamedTuple):
    """Lists of names are written as one text, with spaces between them."""

    name: str
    replies: ReplyForm
    events: Mapping[Moment, str]
    tools: Mapping[str, str]  # a name from our catalogue, and the agent's names for that tool
    own_files: tuple[OwnFiles, ...]

    hooks_file: ConfigPath
    servers_file: ConfigPath | None  # where its MCP servers are listed
    protected_names: str  # of files and folders that set its permissions; a last `*` matches any ending
    other_folders: tuple[AgentFolder, ...] = ()  # that configure it too
    off_switch: OffSwitch | None = None
    off_variables: str = ""  # that turn its hooks off
    installed_if: tuple[AgentFolder, ...] = ()  # one of these exists; default: the folder of `hooks_file`

    # The keys of a tool's input. Agents borrow each other's tools, so each key counts for all, an agent's own first.
    path_keys: str = ""
    search_keys: str = ""  # further ones by which a reading tool picks files
    patch_keys: str = ""
    folder_keys: str = ""
    search_tool: SearchTool | None = None
    sending_tools: str = ""  # housekeeping that hands on the files which it is given

    # Whether it sent a payload to the hook that was installed under a name. Some run other agents' hooks.
    is_sender: Callable[[Payload, str], bool] = lambda payload, hook_name: False
    # The record to use for a payload, if the agent speaks in more than one way.
    variant: "Callable[[Payload], Agent | None] | None" = None
    # Our name for a tool, where its input matters.
    by_input: Callable[[str, Payload], str | None] = lambda tool, input: None
    subagents: Subagents = Subagents()
    exit_pattern: str = r"\Aexit_code: (\d+)"  # its last match in a command's result. Without a number, 0
    asking_tools: str = ""  # housekeeping that waits for the user
    can_wait: bool = True  # while the user is asked about a call
    asks_reliably: bool = False  # a reply of "ask" reaches the user, unless the agent approves by itself
    takes_allow: bool = False  # a reply of "allow" skips its own prompt
    namespaces: str = ""  # that it joins to the front of its tools' names
    mcp_prefix: str = "mcp_"  # of a tool that is named after its server
    mcp_separator: str = "_"  # between the server and the tool
    own_servers: str = ""  # MCP servers that come with it
    mcp_event: str | None = None  # a later event for an MCP call, which names the server
    wrapped_shells: str = ""  # tools whose command a hook's reply can replace
    wrapping: Wrapping = "hidden"
    rules_file: ConfigPath | None = None  # in which `install` allows the wrapper
    guarded_folders: str = ""  # in which it refuses a line that it cannot follow
    opaque_shells: str = ""  # tools whose command is for a shell or a program that is not known
    powershells: str = ""  # tools whose command is for PowerShell
    powershells_on_windows: str = ""
    posix_on_windows: str = ""  # tools whose command is for one even there
    harmless_actions: Mapping[str, str] = {}  # tools that are housekeeping with these values of `action`
    typing_tools: str = ""  # that type into a running command
    leaves_plan_by: str = ""  # the tool that ends its own plan mode
    deaf_events: str = ""  # whose reply the model is never given
    tools_of_events: Mapping[str, str] = {}  # events that name no tool, and keep its input at the top
    shared_server: SharedServer | None = None
    acp_titles: Mapping[str, str] = {}  # our names for tools that the Agent Client Protocol has no kind for

    def catalogue_name(self, tool: str) -> str | None:
        names = {tool, *(tool.removeprefix(space).removeprefix("__") for space in self.namespaces.split())}
        return next((ours for ours, theirs in self.tools.items() if names & set(theirs.split())), None)

    @property
    def reported_tools(self) -> str:
        """A regex for the tools after which the hook runs again. Reads are left out, to keep them quick."""
        quiet = {name for ours, theirs in self.tools.items() if _is_quiet(ours) for name in theirs.split()}
        quiet -= {*self.asking_tools.split(), self.leaves_plan_by}
        if not self.mcp_prefix:  # so any other name may be that of an MCP tool
            return f"^(?!({'|'.join(sorted(quiet))})$).*$"
        others = [name for theirs in self.tools.values() for name in theirs.split() if name not in quiet]
        return f"^({'|'.join(others)}|{'MCP:' if self.mcp_event else self.mcp_prefix}.*)$"

    def reports(self, tool: str) -> bool:
        return re.match(self.reported_tools, tool) is not None

    def is_harmless(self, tool: str, input: Payload) -> bool:
        """Whether an input makes a call housekeeping: by its action, or by typing nothing, or only Ctrl-C."""
        if tool in self.typing_tools.split():
            typed = [input[key] for key in ("chars", "input", "command") if input.get(key)]
            return all(isinstance(text, str) and not text.strip("\x03") for text in typed)
        return input.get("action") in self.harmless_actions.get(tool, "").split()

    def user_paths(self, home: str, environment: Mapping[str, str]) -> list[str]:
        """Return the folders and files outside a project that set its permissions."""
        paths = [folder.path(home, environment) for folder in self.other_folders]
        for file in filter(None, (self.hooks_file, self.servers_file)):
            folder = file.folder.path(home, environment)
            paths.append(folder if file.folder.default else f"{folder}/{file.name}")
        return paths


def _is_quiet(tool: str) -> bool:
    return tool == HOUSEKEEPING or GROUP_OF.get(tool) == "read"
