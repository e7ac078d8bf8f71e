"""What we need to know of an agent, as data."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.agents.replies import ReplyForm

Payload = Mapping[str, Any]  # what an agent sends to its hook

# When a hook runs: before a tool, as a conversation starts, at each prompt, or at a time that we ignore.
Moment = Literal["tool", "start", "turn", "other"]

HOUSEKEEPING = "housekeeping"  # stands for the agent's tools that work in every mode


class AgentFolder(NamedTuple):
    """A folder in which an agent keeps the user's own files."""

    default: str  # from the home folder
    variable: str | None = None  # names another folder to use

    def path(self, home: str, environment: Mapping[str, str]) -> str:
        return environment.get(self.variable or "") or f"{home}/{self.default}"


class ConfigPath(NamedTuple):
    """A file that configures an agent: the user's own, and the one that a project shares."""

    folder: AgentFolder
    name: str  # from `folder`
    shared: str  # from the project's root


class SharedServer(NamedTuple):
    """A server through which all of an agent's terminals work. Its hooks get the first terminal's variables."""

    mark: str  # what it adds to its hooks' PATH
    flag: str  # makes the agent do without it
    stop_command: str


def _never(payload: Payload, hook_name: str) -> bool:
    return False


class Agent(NamedTuple):
    """Lists of names are written as one text, with spaces between them."""

    name: str
    replies: ReplyForm
    events: Mapping[Moment, str]
    tools: Mapping[str, str]  # a name from our catalogue, and the agent's names for that tool
    own_files: str  # a pattern for its plans and memories, from `~` or the workspace's `.`
    hooks_file: ConfigPath
    servers_file: ConfigPath | None  # where its MCP servers are listed
    protected_names: str  # of files and folders that set its permissions; a last `*` matches any ending

    # The keys of a tool's input. Agents borrow each other's tools, so each key counts for all, an agent's own first.
    path_keys: str = ""
    patch_keys: str = ""
    folder_keys: str = ""

    # Whether it sent a payload to the hook that was installed under a name. Some run other agents' hooks.
    is_sender: Callable[[Payload, str], bool] = _never
    asks_reliably: bool = False  # a reply of "ask" always reaches the user
    mcp_prefix: str = "mcp_"  # of a tool that is named `server_tool`
    opaque_shells: str = ""  # tools whose command is not for a POSIX shell
    posix_on_windows: str = ""  # tools whose command is for one even there
    polling_tools: str = ""  # tools that only wait for output, if they are given no command
    tools_of_events: Mapping[str, str] = {}  # events that name no tool, and keep its input at the top
    shared_server: SharedServer | None = None
    acp_titles: Mapping[str, str] = {}  # our names for tools that the Agent Client Protocol has no kind for

    def catalogue_name(self, tool: str) -> str | None:
        return next((ours for ours, theirs in self.tools.items() if tool in theirs.split()), None)
