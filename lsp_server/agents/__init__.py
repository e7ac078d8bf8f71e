"""What differs from one agent to the next. Each has a module here, whose `AGENT` is its record.

To add an agent, write that module and `install/NAME.py`, and put the name in `NAMES`.
"""

from collections.abc import Iterable
from importlib import import_module

from lsp_server.agents.record import Agent, Moment, Payload

NAMES = ("claude", "codex", "cursor", "gemini", "opencode", "vscode")

AGENTS: dict[str, Agent] = {name: import_module(f"{__name__}.{name}").AGENT for name in NAMES}


def _joined(lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(lists).split()))


PATH_KEYS = _joined(agent.path_keys for agent in AGENTS.values())
PATCH_KEYS = _joined(agent.patch_keys for agent in AGENTS.values())
FOLDER_KEYS = _joined(agent.folder_keys for agent in AGENTS.values())
PROTECTED_NAMES = _joined(agent.protected_names for agent in AGENTS.values())
ACP_TITLES = {title: tool for agent in AGENTS.values() for title, tool in agent.acp_titles.items()}


def sender(hook_name: str, payload: Payload) -> Agent:
    """Return the agent that a payload shows to be its sender, or else the one that the hook was installed for."""
    for name in ("", hook_name):  # first those whose payload is unmistakable, whichever hook gets it
        for agent in AGENTS.values():
            if agent.is_sender(payload, name):
                return agent
    return AGENTS[hook_name]


def moment_of(event: str) -> Moment:
    """Return when an event comes. One that we do not know might be a tool call, so it counts as one."""
    for agent in AGENTS.values():
        for moment, events in agent.events.items():
            if event in events.split():
                return moment
    return "tool"
