"""What differs from one agent to the next. Each has a module here, whose `AGENT` is its record.

To add an agent, write that module and `install/NAME.py`, and put the name in `NAMES`.
"""

from collections.abc import Iterable, Mapping
from importlib import import_module

from lsp_server.agents.record import Agent, AgentFolder, Moment, Payload

NAMES = (
    "claude",
    "cline",
    "codex",
    "copilot",
    "cursor",
    "gemini",
    "kilo",
    "opencode",
    "pi",
    "qwen",
    "vscode",
)

AGENTS: dict[str, Agent] = {name: import_module(f"{__name__}.{name}").AGENT for name in NAMES}


def _joined(lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(lists).split()))


PATH_KEYS = _joined(agent.path_keys for agent in AGENTS.values())
SEARCH_KEYS = _joined(agent.search_keys for agent in AGENTS.values())
PATCH_KEYS = _joined(agent.patch_keys for agent in AGENTS.values())
FOLDER_KEYS = _joined(agent.folder_keys for agent in AGENTS.values())
PROTECTED_NAMES = _joined(agent.protected_names for agent in AGENTS.values())
CONFINED_BY_DEFAULT = {name for name, agent in AGENTS.items() if agent.wrapping != "hidden"}
ACP_TITLES = {title: tool for agent in AGENTS.values() for title, tool in agent.acp_titles.items()}

# Helix is no agent, but `install` writes to its folder too. The second is that of Windows.
HELIX_FOLDERS = (
    AgentFolder(".config/helix", "XDG_CONFIG_HOME", inside="helix"),
    AgentFolder(".config/helix", "APPDATA", inside="helix"),
)


def user_paths(home: str, environment: Mapping[str, str]) -> set[str]:
    """Return each agent's configuration outside a project: at its usual place, and where a variable has moved it."""
    paths = set()
    for variables in ({}, environment):
        paths |= {folder.path(home, variables) for folder in HELIX_FOLDERS}
        paths |= {path for agent in AGENTS.values() for path in agent.user_paths(home, variables)}
    return paths


def sender(hook_name: str, payload: Payload) -> Agent:
    """Return the agent that a payload shows to be its sender, or else the one that the hook was installed for."""
    # First those whose payload is unmistakable, whichever hook gets it.
    found = (agent for name in ("", hook_name) for agent in AGENTS.values() if agent.is_sender(payload, name))
    agent = next(found, AGENTS[hook_name])
    return (agent.variant and agent.variant(payload)) or agent


def moment_of(sender: Agent, event: str) -> Moment:
    """Return when an event comes. One that we do not know might be a tool call, so it counts as one."""
    for agent in (sender, *AGENTS.values()):
        for moment, events in agent.events.items():
            if event in events.split():
                return moment
    return "tool"
