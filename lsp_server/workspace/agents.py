"""Agents at work: where each conversation belongs, and what its model is told."""

import json
import os

from lsp_server.model import limits
from lsp_server.model.words import one_line
from lsp_server.store import agents, runs
from lsp_server.store.agents import Conversation, Sighting
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace.host import Host
from lsp_server.workspace.session import Session
from lsp_server.workspace.workspace import Workspace

SERVER_NAME = "agent-modes"
SERVER_TOOLS = ("switch_mode", "current_mode", "list_modes", "check_tool", "task_v2", "apply_agent_diff")

_SIGHTING_SECONDS = 10  # between writes, so that most hook calls only read
_TARGETS_NAMED = 20


def home_of(host: Host, folder: str, session: str) -> Conversation:
    """Where an agent that starts in `folder` belongs. In a run's worktree, that is the run's session."""
    inside = below(os.path.realpath(folder), host.folders.runs)
    if inside and (run := runs.get(host.database, inside.partition("/")[0])):
        return Conversation(run.workspace, run.session, "")
    return Conversation(host.workspace(folder).root, session, "")


def arrive(
    host: Host, id: str | None, folder: str, session: str, agent: str
) -> tuple[Workspace, Conversation]:
    """A conversation stays in the workspace where it was first seen, so that `cd` cannot shed its mode."""
    known = agents.conversation(host.database, id) if id else None
    if known is None:
        home = home_of(host, folder, session)
    else:
        home = known if known.session.startswith(runs.SESSION_PREFIX) else known._replace(session=session)
    workspace, session = host.workspace_at(home.workspace), home.session
    conversation = Conversation(workspace.root, session, agent, known.briefed if known else None)
    seen, now = workspace.session(session).agent_seen, host.clock()
    is_news = seen is None or seen.name != agent
    if is_news or (id and conversation != known) or (seen and abs(now - seen.at) > _SIGHTING_SECONDS):
        with host.database.writing():
            if id:
                agents.put_conversation(host.database, id, conversation)
            agents.put_sighting(host.database, workspace.root, session, Sighting(agent, now))
            if is_news:
                workspace.log(session, "agent", name=agent)
    return workspace, conversation


def announce_call(
    workspace: Workspace, caller: Conversation, tool: str, arguments: dict[str, object]
) -> None:
    """An MCP server is told nothing of who calls it. The hook sees the call first, and leaves word."""
    expiry = workspace.host.clock() + limits.APPROVAL_SECONDS
    agents.announce_call(workspace.database, _call_key(tool, arguments), caller, expiry)


def caller_of(
    host: Host, id: str | None, tool: str, arguments: dict[str, object], default: Conversation
) -> Conversation:
    with host.database.writing():
        likely = (agents.conversation(host.database, id) if id else None) or default
        claimed = agents.claim_call(host.database, _call_key(tool, arguments), *likely[:2], host.clock())
    return claimed if claimed and likely is default else likely


def _call_key(tool: str, arguments: dict[str, object]) -> str:
    named = [arguments.get(key) or None for key in ("mode", "reason", "tool")]
    return disk.digest(json.dumps([tool, *named]).encode())


def briefing(workspace: Workspace, session: Session, room: int) -> str:
    """What the model should know, in at most `room` bytes. The limits come first, so they are never cut."""
    from lsp_server.workspace import instructions

    targets = [mode for mode in workspace.catalog.targets(session.chosen) if mode.slug != session.mode.slug]
    targets.sort(key=lambda mode: mode.slug != "agent")
    offers = [
        f"- {mode.slug}: {one_line(mode.when_to_use or mode.description or mode.name, 100)}"
        for mode in targets
    ]
    if len(offers) > _TARGETS_NAMED:
        offers[_TARGETS_NAMED:] = ["- more, which the list_modes tool gives"]
    parts = [
        "agent-modes checks every tool call against the user's mode. This replaces any earlier mode.",
        instructions.limits(workspace, session),
        f"switch_mode is a tool of the MCP server {SERVER_NAME}. These modes can be asked for:\n"
        + "\n".join(offers),
        f"The role in this mode:\n\n{instructions.guidance(workspace, session, with_agents_md=False).text}",
    ]
    content, rest = "\n\n".join(parts).encode(errors="replace"), "\n[The current_mode tool gives the rest.]"
    return (
        content.decode()
        if len(content) <= room
        else content[: room - len(rest)].decode(errors="ignore") + rest
    )


def is_news(workspace: Workspace, id: str | None, conversation: Conversation, text: str) -> bool:
    """Whether a briefing differs from the conversation's last one. It is then the last one."""
    digest = disk.digest(text.encode())
    if id and digest != conversation.briefed:
        agents.put_conversation(workspace.database, id, conversation._replace(briefed=digest))
    return digest != conversation.briefed
