"""What an agent is told about its mode: role, instructions, rules files and limits."""

import os
from typing import NamedTuple

from lsp_server.catalog import rules_files
from lsp_server.conversations.subagents import SUBAGENT_ADVICE
from lsp_server.enforcement.context import need_of, tries_commands
from lsp_server.model.decoding import BOM, decode
from lsp_server.model.deny import DENY_KEYS
from lsp_server.model.grants import abilities
from lsp_server.model.limits import MIB
from lsp_server.model.sessions import Session
from lsp_server.model.tools import SERVER_NAME
from lsp_server.model.words import one_line, quoted
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace.workspace import Workspace

_MAX_BYTES = 2 * MIB  # of all rules files together
_TARGETS_NAMED = 20
_OPENING = (
    "agent-modes checks every tool call against the user's mode. This replaces what it told you earlier. "
    "It grants nothing: your own permissions, and any plan mode of your own, still apply on top of it."
)
_DENIED = {"read": "reading and editing", "edit": "editing", "command": "commands", "mcp": "MCP tools"}
_CONFINED = (
    "The limits on files hold for commands too, and for all that they start. "
    "They may also write what Git ignores, caches, and the temporary folder."
)
_TRYING = (
    "You may also try a command, such as a test. It runs without the network, and beyond those limits can "
    "change only build output and caches. If one is denied, ask for another mode."
)
_THE_REST = "\n[The current_mode tool gives the rest.]"


class Instructions(NamedTuple):
    text: str
    sources: list[str]  # the paths of the files that it draws on


def instructions(workspace: Workspace, session: Session) -> Instructions:
    text, sources = _guidance(workspace, session, with_agents_md=True)
    return Instructions(f"{text}\n\n{_limits(workspace, session)}", sources)


def briefing(workspace: Workspace, session: Session, room: int, *, is_planning: bool) -> str:
    """Return what a hook tells the model, in at most `room` bytes. The limits come first, so they are never cut.

    `is_planning` says that the agent is in a plan mode of its own.
    """
    role = "The role once your own plan mode has ended" if is_planning else "The role in this mode"
    parts = [
        _OPENING,
        _limits(workspace, session, is_planning=is_planning),
        "" if session.subagent else _offers(workspace, session),
        f"{role}:\n\n{_guidance(workspace, session, with_agents_md=False).text}",
    ]
    content = "\n\n".join(filter(None, parts)).encode(errors="replace")
    if len(content) <= room:
        return content.decode()
    return content[: room - len(_THE_REST)].decode(errors="ignore") + _THE_REST


def _offers(workspace: Workspace, session: Session) -> str:
    targets = [
        mode for mode in workspace.state().catalog.targets(session.chosen) if mode.slug != session.mode.slug
    ]
    targets.sort(key=lambda mode: mode.slug != "agent")
    lines = [f"switch_mode is a tool of the MCP server {SERVER_NAME}. These modes can be asked for:"]
    for mode in targets[:_TARGETS_NAMED]:
        lines.append(f"- {mode.slug}: {one_line(mode.when_to_use or mode.description or mode.name, 100)}")
    if len(targets) > _TARGETS_NAMED:
        lines.append("- more, which the list_modes tool gives")
    return "\n".join(lines)


def _guidance(workspace: Workspace, session: Session, *, with_agents_md: bool) -> Instructions:
    """Return all but the limits. An agent that has a hook reads AGENTS.md by itself, if it wants to."""
    mode = session.mode
    parts = [
        mode.role_definition,
        mode.custom_instructions or "",
        *(file.content for file in mode.rules_files),
    ]
    sources = [mode.path] if mode.path else []
    room, home = _MAX_BYTES, workspace.process.folders.home
    for path in rules_files.files_for(workspace.root, home, mode.slugs, with_agents_md=with_agents_md):
        shown = below(path, workspace.root) or path
        try:
            content = disk.read(path, room)
        except OSError as error:
            parts.append(f"The rules in {shown} could not be read: {error.strerror}.")
            continue
        decoded = decode(content)
        if decoded.is_binary:
            parts.append(f"{shown} is left out of the rules, because it is not text.")
        elif len(content) > room:
            parts.append(f"The rules in {shown} are left out: rules are limited to {_MAX_BYTES // MIB} MiB.")
        elif text := decoded.text.lstrip(BOM).strip():
            parts.append(f"Rules from {shown}:\n\n{text}")
            sources.append(path)
            room -= len(content)
    return Instructions("\n\n".join(filter(None, map(str.strip, parts))), sources)


def _limits(workspace: Workspace, session: Session, *, is_planning: bool = False) -> str:
    granted = abilities(session.deciders)
    lines = [f"The current mode is {quoted(session.mode.slug)}."]
    if session.fell_back_from:
        lines.append(f"The limits of {quoted(session.fell_back_from)}, which is gone, still hold.")
    if is_planning:
        lines.append("You are also in your own plan mode, whose limits hold for as long as it lasts.")
    if granted:
        heading = (
            "Once that has ended, this mode allows no more than to:" if is_planning else "In it you may:"
        )
        lines += [heading, *(f"- {each}" for each in granted)]
    else:
        lines.append("It has no tool groups.")
    for group in dict.fromkeys(group for mode in session.deciders for group in mode.groups):
        if group.description:
            lines.append(f"About the limit on {group.name}: {one_line(group.description, 300)}")
    for source in workspace.state().deny_sources:
        lines += [
            f"In every mode, {_DENIED[key]}: {words}"
            for key in DENY_KEYS
            for words in filter(None, [source.deny.in_words(key), source.deny.asking_in_words(key)])
        ]
    if need_of(workspace.state(), session) != "none":
        lines.append(_CONFINED)
    if tries_commands(workspace.state(), session):
        lines.append(_TRYING)
    lines.append("Anything else is denied.")
    if session.subagent:
        lines[-1] += f" {SUBAGENT_ADVICE}"
    elif session.mode.has_tool("switch_mode"):
        lines[-1] += " To do more, ask the user for another mode with the switch_mode tool."
    if trace := trace_file(workspace, session):
        lines.append(f"Have the code under test append runtime traces, one JSON object a line, to {trace}")
    return "\n".join(lines)


def trace_file(workspace: Workspace, session: Session) -> str | None:
    if session.mode.slug != "debug":
        return None
    folder = workspace.process.folders.traces
    if not os.path.isdir(folder) and os.access(workspace.process.folders.state, os.W_OK):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, f"{disk.digest(ascii((workspace.root, session.name)).encode())[:12]}.ndjson")
