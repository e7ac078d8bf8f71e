"""What an agent is told about its mode: role, instructions, rules files and limits."""

import os
from typing import NamedTuple

from lsp_server.model.decoding import BOM, decode
from lsp_server.model.grants import abilities
from lsp_server.model.limits import MIB
from lsp_server.model.words import quoted
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace import rules
from lsp_server.workspace.session import Session
from lsp_server.workspace.workspace import Workspace

_MAX_BYTES = 2 * MIB  # of all rules files together


class Instructions(NamedTuple):
    text: str
    sources: list[str]  # the paths of the files that it draws on


def instructions(workspace: Workspace, session: Session) -> Instructions:
    text, sources = guidance(workspace, session, with_agents_md=True)
    return Instructions(f"{text}\n\n{limits(workspace, session)}", sources)


def guidance(workspace: Workspace, session: Session, *, with_agents_md: bool) -> Instructions:
    """Return all but the limits. An agent that has a hook reads AGENTS.md by itself, if it wants to."""
    mode = session.mode
    parts = [
        mode.role_definition,
        mode.custom_instructions or "",
        *(file.content for file in mode.rules_files),
    ]
    sources = [mode.path] if mode.path else []
    room, home = _MAX_BYTES, workspace.host.folders.home
    for path in rules.files_for(workspace.root, home, mode.slug, with_agents_md=with_agents_md):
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
        elif text := decoded.text.removeprefix(BOM).strip():
            parts.append(f"Rules from {shown}:\n\n{text}")
            sources.append(path)
            room -= len(content)
    return Instructions("\n\n".join(filter(None, map(str.strip, parts))), sources)


def limits(workspace: Workspace, session: Session) -> str:
    granted = abilities(session.deciders)
    lines = [f"The current mode is {quoted(session.mode.slug)}."]
    if session.fell_back_from:
        lines.append(f"The limits of {quoted(session.fell_back_from)}, which is gone, still hold.")
    if granted:
        lines += ["In it you may:", *(f"- {each}" for each in granted)]
    else:
        lines.append("It has no tool groups.")
    lines.append("Anything else is denied.")
    if session.mode.has_tool("switch_mode"):
        lines[-1] += " To do more, ask the user for another mode with the switch_mode tool."
    if trace := trace_file(workspace, session):
        lines.append(f"Have the code under test append runtime traces, one JSON object a line, to {trace}")
    return "\n".join(lines)


def trace_file(workspace: Workspace, session: Session) -> str | None:
    if session.mode.slug != "debug":
        return None
    folder = workspace.host.folders.traces
    if not os.path.isdir(folder) and os.access(workspace.host.folders.state, os.W_OK):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, f"{disk.digest(ascii((workspace.root, session.name)).encode())[:12]}.ndjson")
